//! The folders that a plan must create, and those of ours that it leaves with nothing to hold.

use std::path::{Path, PathBuf};

use foldhash::{HashMap, HashSet};

use super::change::Change;
use super::lock::Lock;
use crate::model::artifact::{Blob, Slot};
use crate::place::disk::Disk;

struct Survey<'a> {
    gone: HashSet<&'a Path>,
    missing: HashMap<&'a Path, bool>,
}

impl<'a> Survey<'a> {
    /// The disk is not asked about anything below a missing folder.
    fn is_missing(&mut self, folder: &'a Path) -> bool {
        if let Some(&known) = self.missing.get(folder) {
            return known;
        }
        let is_missing = folder
            .parent()
            .is_some_and(|above| self.is_missing(above) || self.gone.contains(folder) || !folder.is_dir());
        self.missing.insert(folder, is_missing);
        is_missing
    }
}

/// The folders that new files need, and that none of `changes` creates.
fn missing(changes: &[Change]) -> Vec<PathBuf> {
    let paths = |keep: fn(&&Change) -> bool| changes.iter().filter(keep).map(|change| change.path.as_path());
    let mut survey = Survey { gone: paths(|it| it.after.is_none()).collect(), missing: HashMap::default() };
    let mut planned: HashSet<&Path> = paths(|it| it.after == Some(Blob::FOLDER)).collect();
    let mut missing = Vec::new();
    for path in paths(|it| it.after.is_some() && it.before.is_none()) {
        let folders = path.ancestors().skip(1).take_while(|it| planned.insert(it) && survey.is_missing(it));
        missing.extend(folders.map(Path::to_owned));
    }
    missing
}

pub fn add_missing(changes: &mut Vec<Change>) {
    let missing = missing(changes);
    changes.extend(missing.into_iter().map(|folder| Change::new(folder, None, Some(Blob::FOLDER))));
}

/// Adds the folders that are missing and notes them in the lock, and takes out those of the lock's
/// that hold nothing of ours.
pub fn account(disk: &Disk<'_>, lock: &mut Lock, changes: &mut Vec<Change>) {
    let known = changes.len();
    add_missing(changes);
    let new: HashSet<&Path> = changes[known..].iter().map(|change| change.path.as_path()).collect();
    let added = changes.iter().filter(|change| change.before.is_none());
    let gaining: HashSet<&Path> = added.flat_map(|change| change.path.ancestors()).collect();
    let mut needed: HashSet<PathBuf> = HashSet::default();
    let mut created = Vec::new();
    for (key, file) in &lock.files {
        let is_whole = file.artifacts.iter().any(|record| record.at == Slot::Files);
        let Ok(path) = (if is_whole { disk.unfollowed(key) } else { disk.real(key) }) else { continue };
        for folder in path.ancestors().skip(1).take_while(|folder| needed.insert(folder.to_path_buf())) {
            // A clone lacks a folder of ignored files, so that counts as one that we create.
            if new.contains(folder) || (gaining.contains(folder) && disk.holds_only_ignored(folder)) {
                created.push(disk.key_of(folder, key));
            }
        }
    }
    lock.folders.retain(|key| match disk.unfollowed(key) {
        Ok(folder) if needed.contains(&folder) => true,
        Ok(folder) if disk.leads_to_declared(key) && disk.key_of(&folder, key) == *key => {
            changes.push(Change::remove_folder(folder));
            false
        }
        _ => false,
    });
    lock.folders.extend(created);
}
