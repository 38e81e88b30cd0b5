//! Finds out what was ours when a project's lock has been deleted.

use std::sync::Arc;

use super::books::{self, Book};
use super::lock::{FileRecord, Lock, Record, is_hash};
use super::lock_text;
use super::state::State;
use super::store::{self, Opened};
use crate::model::artifact::Slot;
use crate::place::disk::Disk;

pub enum Loss {
    /// There was no lock, or we took it away ourselves.
    None,
    /// The backup of the last write has it. These are the records that are still true.
    Recovered(Lock),
    /// Git has one, and this machine does not know what it said.
    Unknown,
}

pub fn investigate(book: &Book, disk: &Disk<'_>) -> Loss {
    let workspace = disk.workspace;
    if book.blob.is_some() {
        return Loss::None;
    }
    let last = State::history(&workspace.machine, &workspace.root).next().and_then(Result::ok);
    let written = last.and_then(|(_, changes)| changes.into_iter().find(|change| change.path == book.path));
    match written.map(|change| change.after) {
        Some(None) => Loss::None,
        Some(Some(blob)) => match lock_text::parse(blob.bytes(), "") {
            Ok(parsed) => still_true(parsed.lock, disk),
            Err(_) => Loss::Unknown,
        },
        None if workspace.git.tracks(&book.path) => Loss::Unknown,
        None => Loss::None,
    }
}

/// The folder may hold another branch or another project by now.
fn still_true(mut lock: Lock, disk: &Disk<'_>) -> Loss {
    books::reveal_items(&mut lock, disk);
    for (key, file) in &mut lock.files {
        let standing = standing(key, file, disk).unwrap_or_default();
        Arc::make_mut(file).artifacts = standing;
    }
    lock.files.retain(|_, file| !file.artifacts.is_empty());
    if lock.files.is_empty() { Loss::None } else { Loss::Recovered(lock) }
}

/// The records of a file whose fields are all as we left them.
fn standing(key: &str, file: &FileRecord, disk: &Disk<'_>) -> anyhow::Result<Vec<Record>> {
    let slots: Vec<&Slot> = file.artifacts.iter().map(|record| &record.at).collect();
    let fields: Vec<&String> = file.artifacts.iter().flat_map(|record| record.fields.keys()).collect();
    let open = || Opened::read(disk.real(key)?, key.to_owned(), None);
    let store = store::open(open, || disk.unfollowed(key), file, &slots, &fields)?;
    let stands = |record: &&Record| {
        store.get(&record.at).map(|content| content.fields()).is_some_and(|now| {
            record.fields.iter().all(|(field, hash)| !is_hash(hash) || now.get(field) == Some(hash))
        })
    };
    Ok(file.artifacts.iter().filter(stands).cloned().collect())
}
