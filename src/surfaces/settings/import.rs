//! Imports the settings that a host's catalogue knows.

use anyhow::Result;

use super::render::parts;
use crate::base::secrets;
use crate::document::value;
use crate::model::Noun;
use crate::model::Surface;
use crate::model::artifact::Content;
use crate::model::remark::Weight;
use crate::model::setup::{Setting, Setup};
use crate::reconcile::lock::Record;
use crate::surfaces::importer::Importer;

impl Importer<'_> {
    pub fn settings(&mut self) -> Result<()> {
        for origin in self.origins(Surface::Settings) {
            let (host, spot) = &origin.readers[0];
            let Some(catalogue) = host.descriptor.settings.as_deref() else { continue };
            for (key, setting) in self
                .finder
                .settings(host, spot)
                .into_iter()
                .filter(|(key, _)| catalogue.heeds(key, self.workspace.scope))
                .collect::<Vec<_>>()
            {
                let subject = Noun::Setting.named(&key);
                let parts = parts(&catalogue.path(&key), &setting);
                let at = ["settings".to_owned(), host.id().to_owned(), key.clone()];
                let is_known = self.setup.settings.iter().any(|it| it.host == host.id() && it.key == key)
                    || value::get(&self.manifest, &at).is_some();
                if is_known
                    || parts.is_empty()
                    || parts.iter().any(|(slot, _)| self.is_ours(&origin.key, slot))
                {
                    continue;
                }
                if secrets::holds_credential(&key, &setting) {
                    self.plan.remarks.add(
                        Weight::Skip,
                        Some(host.id()),
                        &subject,
                        "left where it is, because it holds a credential",
                    );
                    continue;
                }
                let wanted = Setting { host: host.id().to_owned(), key: key.clone(), value: setting.clone() };
                let alone = Setup { settings: vec![wanted], ..Setup::default() };
                if let Err(error) = self.check_written(
                    &super::SettingsHandler,
                    &alone,
                    &[host.id().to_owned()].into(),
                    |_| true,
                ) {
                    self.leave(&format!("{subject} in {}", self.workspace.machine.show(&origin.key)), &error);
                    continue;
                }
                value::set(&mut self.manifest, &at, setting);
                for (slot, part) in parts {
                    let record = Record::new(
                        subject.clone(),
                        slot,
                        [host.id().to_owned()].into(),
                        Content::Value(part).fields(),
                    );
                    self.adopt(&origin.key, spot.place.format_of(&spot.key), record);
                }
            }
        }
        Ok(())
    }
}
