//! The entries that `import` adopted, as they stand now. A surface keeps one that means what it wants.

use std::collections::HashMap;

use serde_json::Value;

use super::ledger::Ledger;
use super::lock::Record;
use crate::document::{Document, value};
use crate::model::artifact::{Content, Slot};

/// The entries of each file.
pub struct Adopted(HashMap<String, HashMap<Slot, Value>>);

/// The entry less the fields that are not ours, such as those that its host has added.
fn our_part(record: &Record, root: &Value) -> Option<Value> {
    let mut entry = record.at.get(root)?.clone();
    for field in Content::Value(entry.clone()).fields().into_keys() {
        if !record.fields.contains_key(&field) {
            value::remove_and_prune(&mut entry, &value::path(&field));
        }
    }
    Some(entry)
}

impl Adopted {
    /// A file that does not parse has none here. Planning reports it.
    pub fn read(ledger: &Ledger<'_>) -> Adopted {
        let mut files = HashMap::new();
        for (key, file) in &ledger.lock.files {
            let records: Vec<&Record> = file.artifacts.iter().filter(|record| record.is_adopted()).collect();
            let Some(format) = file.format.filter(|_| !records.is_empty()) else { continue };
            let focus = records.iter().filter_map(|record| record.at.keys().first().cloned()).collect();
            let bytes = ledger.disk.read(key).ok().flatten().unwrap_or_default();
            let Ok(document) = Document::parse_keys(format, &bytes, focus) else { continue };
            let root = document.value();
            let entries = records.iter().filter_map(|it| Some((it.at.clone(), our_part(it, &root)?)));
            files.insert(key.clone(), entries.collect());
        }
        Adopted(files)
    }

    pub fn entry(&self, key: &str, slot: &Slot) -> Option<Value> {
        self.0.get(key)?.get(slot).cloned()
    }
}
