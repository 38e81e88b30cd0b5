//! The fields that a host's settings add to one of its roles or commands.

use std::path::Path;
use std::sync::Arc;

use serde_json::{Value, json};

use crate::descriptor::{Host, InSettings, PromptFiles, Spot};
use crate::document::{Document, value};
use crate::model::Surface;
use crate::model::manifest::Manifest;
use crate::surfaces::loader::Loader;

impl Loader<'_> {
    /// The host's settings as they will be: its files, with what the manifest sets over them.
    fn settings_of(&self, host: &Host, manifest: &Manifest) -> Value {
        let mut settings = Value::Null;
        let spots = host.spots(Surface::Settings, self.scope(), &Arc::new(self.sources.machine.clone()));
        let read = |spot: &Spot<'_>| {
            Document::parse(spot.place.format_of(&spot.key)?, &self.view.read(&spot.key)?).ok()
        };
        for file in spots.iter().rev().filter_map(read).map(|it| it.value()).filter(Value::is_object) {
            value::merge(&mut settings, &file);
        }
        for (key, setting) in manifest.settings.get(host.id()).into_iter().flatten() {
            let nested = key.rsplit('.').fold(setting.clone(), |inner, key| json!({ key: inner }));
            value::merge(&mut settings, &nested);
        }
        settings
    }

    /// The fields that the host's settings give to the file at `key`.
    pub(super) fn fields_in_settings(
        &self,
        host: &Host,
        own: &PromptFiles,
        (key, stem): (&str, &str),
        manifest: &Manifest,
    ) -> Option<Value> {
        let InSettings { at, file } = own.in_settings.as_ref()?;
        let read = || Ok(Arc::new(self.settings_of(host, manifest)));
        let settings = self.hosts_settings.get_or_try(host.id(), read).ok()?;
        let entries = value::get(&settings, at)?.as_object()?;
        let names_it = |entry: &Value| {
            let path = file.as_ref().and_then(|field| entry[field].as_str());
            path.is_some_and(|path| Path::new(key).ends_with(path.trim_start_matches("./")))
        };
        let (name, entry) =
            entries.iter().find(|(_, entry)| names_it(entry)).or(entries.get_key_value(stem))?;
        let mut fields = entry.as_object()?.clone();
        fields.retain(|field, _| Some(field) != file.as_ref());
        fields.extend(own.field_for("name").map(|field| (field.to_owned(), json!(name))));
        Some(fields.into())
    }
}
