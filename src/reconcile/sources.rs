//! Keeps a plan away from the user's sources, and from what was installed from an unreadable one.

use std::collections::BTreeSet;

use super::lock::{Lock, Record};
use crate::model::source::Unreadable;

impl Lock {
    /// The keys of the files that hold something of these sources.
    pub fn files_made_from(&self, unreadable: &[Unreadable]) -> BTreeSet<String> {
        // A record that does not name its sources could come from any of its surface.
        let comes_from = |record: &Record, source: &Unreadable| match record.sources.is_empty() {
            true => record.subject.surface() == Some(source.surface),
            false => record.sources.contains(&source.key),
        };
        let is_affected = |record: &Record| unreadable.iter().any(|source| comes_from(record, source));
        let files = self.files.iter().filter(|(_, file)| file.artifacts.iter().any(is_affected));
        files.map(|(key, _)| key.clone()).collect()
    }
}
