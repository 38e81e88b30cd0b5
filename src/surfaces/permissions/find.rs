//! Reads the rules that stand in a host's lists and ignore files.

use serde_json::Value;

use super::entry::Found;
use crate::base::secrets;
use crate::descriptor::{Host, Spot};
use crate::document::region::Marked;
use crate::model::Surface;
use crate::model::artifact::Slot;
use crate::surfaces::finder::Finder;
use crate::surfaces::item::Item;
use crate::surfaces::layer::Layer;

/// The patterns of an ignore file's text.
pub fn ignored_patterns(text: &str) -> impl Iterator<Item = &str> {
    text.lines().map(str::trim).filter(|line| !line.is_empty() && !line.starts_with('#'))
}

impl Finder<'_> {
    /// The user's text in a file of lines, and ours. A file that cannot be read is reported.
    pub fn texts_of(&self, key: &str) -> [String; 2] {
        let read = || {
            let name = self.disk.workspace.machine.show(key);
            let marked =
                Marked::parse(&self.disk.read(key)?.unwrap_or_default()).map_err(|it| it.in_file(&name))?;
            anyhow::Ok([marked.outside(), marked.region().unwrap_or_default()])
        };
        read().map_err(|error| self.remarks().error(&error)).unwrap_or_default()
    }

    /// The rules in one file, apart from those in our region of a file of lines.
    pub fn rules<'h>(&self, host: &'h Host, spot: &Spot<'h>, key: &str) -> Vec<Found<'h>> {
        let Some(permissions) = host.permissions_in(spot.place) else { return Vec::new() };
        match spot.place.format_of(key) {
            Some(format) => permissions.read(&self.document(key, format)),
            None => {
                let [theirs, _] = self.texts_of(key);
                permissions.read(&Value::String(theirs))
            }
        }
    }
}

impl Layer<'_> {
    pub fn permissions(&self, host: &Host, spot: &Spot<'_>) -> Vec<Item> {
        let Some(permissions) = host.permissions_in(spot.place) else { return Vec::new() };
        let machine = &self.ledger.disk.workspace.machine;
        let is_ignore_file = host.ignore_spots(self.scope, machine).iter().any(|it| it.key == spot.key);
        let name = |found: &Found<'_>| match &found.reading {
            Some(reading) => format!("{}: {}", reading.rule.subject().name, reading.rule.pattern),
            None => found.text.clone(),
        };
        let mut items = Vec::new();
        for key in self.ledger.disk.matching(&spot.key) {
            let item = |name: &str, slot: &Slot| {
                self.item(host, Surface::Permissions, &secrets::mask_line(name), &key, slot)
            };
            if spot.place.format_of(&key).is_some() {
                items.extend(
                    self.finder.rules(host, spot, &key).iter().map(|it| item(&name(it), &it.entry.slot)),
                );
                continue;
            }
            for (text, ours) in self.finder.texts_of(&key).into_iter().zip([false, true]) {
                let names: Vec<String> = if is_ignore_file {
                    ignored_patterns(&text).map(|pattern| format!("deny.read: {pattern}")).collect()
                } else {
                    permissions.read(&Value::String(text)).iter().map(name).collect()
                };
                items.extend(names.iter().map(|name| Item { ours, ..item(name, &Slot::Region) }));
            }
        }
        items
    }
}
