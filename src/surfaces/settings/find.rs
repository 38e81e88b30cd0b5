//! Reads the settings that stand in a host's files.

use serde_json::{Value, json};

use crate::base::secrets;
use crate::descriptor::{Host, Spot};
use crate::document::value;
use crate::model::Surface;
use crate::model::artifact::Slot;
use crate::surfaces::finder::Finder;
use crate::surfaces::item::Item;
use crate::surfaces::layer::Layer;

impl Finder<'_> {
    /// The keys of the host's catalogue that a file sets.
    pub fn settings(&self, host: &Host, spot: &Spot<'_>) -> Vec<(String, Value)> {
        let Some(catalogue) = host.descriptor.settings.as_deref().filter(|_| self.disk.exists(&spot.key))
        else {
            return Vec::new();
        };
        let root = self.document_of(spot);
        let set = catalogue.keys.iter().filter_map(|(key, kind)| {
            Some((key, value::get(&root, &catalogue.path(key)).filter(|it| kind.check(it).is_ok())?))
        });
        set.map(|(key, setting)| (key.clone(), setting.clone())).collect()
    }
}

impl Layer<'_> {
    pub fn settings(&self, host: &Host, spot: &Spot<'_>) -> Vec<Item> {
        let item = |(key, setting): (String, Value)| {
            let path =
                host.descriptor.settings.as_ref().map(|catalogue| catalogue.path(&key)).unwrap_or_default();
            let slot = super::render::parts(&path, &setting).pop().map_or(Slot::Files, |(slot, _)| slot);
            let masked = secrets::mask_replaced(&json!({ "": setting }), None)[""].take();
            Item {
                entry: Some(secrets::mask_value(&key, &masked)),
                holds_credential: secrets::holds_credential(&key, &setting),
                ..self.item(host, Surface::Settings, &key, &spot.key, &slot)
            }
        };
        self.finder.settings(host, spot).into_iter().map(item).collect()
    }
}
