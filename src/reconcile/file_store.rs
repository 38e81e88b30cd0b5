//! A whole file, a link, or the files of a folder. No link is ever followed here.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};
use foldhash::HashSet;

use super::change::{self, Change};
use super::lock::FileRecord;
use super::store::Store;
use crate::model::artifact::{self, Blob, Content, Files, Slot};

pub struct FileStore {
    path: PathBuf,
    before: Files,
    after: Files,
    /// If an original is given back, its folders.
    restored: Option<Files>,
    /// The text file that stands where `before` has a link.
    link_as_text: Option<Blob>,
}

/// The folders on the way to a path, from the artifact's own down.
fn folders_of(path: &str) -> impl Iterator<Item = &str> {
    (!path.is_empty()).then_some("").into_iter().chain(artifact::folders_of(path))
}

/// What stands at `path`. Only the `known` files are read, and only their folders are entered.
pub fn survey(path: &Path, known: &[&String]) -> Result<Files> {
    let files: HashSet<&str> = known.iter().map(|file| file.as_str()).collect();
    let folders: HashSet<&str> = known.iter().flat_map(|file| folders_of(file)).chain([""]).collect();
    let mut found = Files::new();
    let mut pending = vec![(String::new(), path.to_owned())];
    while let Some((name, path)) = pending.pop() {
        let is_known = files.contains(name.as_str()) || folders.contains(name.as_str());
        let blob = if is_known {
            change::observe(&path).with_context(|| path.display().to_string())?
        } else {
            Some(Blob::Unread)
        };
        match blob {
            Some(Blob::Folder(_)) if folders.contains(name.as_str()) => {
                for entry in path.read_dir()? {
                    let entry = entry?;
                    let gap = if name.is_empty() { "" } else { "/" };
                    pending
                        .push((format!("{name}{gap}{}", entry.file_name().to_string_lossy()), entry.path()));
                }
            }
            blob => found.extend(blob.map(|blob| (name, blob))),
        }
    }
    Ok(found)
}

fn join(path: &Path, name: &str) -> PathBuf {
    name.split('/').filter(|part| !part.is_empty()).fold(path.to_owned(), |path, part| path.join(part))
}

/// The files and links that were `found` at `path`, and their folders for the sake of their modes.
fn as_original(path: &Path, found: &Files) -> Files {
    let kept = || found.iter().filter(|(_, blob)| matches!(blob, Blob::File { .. } | Blob::Link(_)));
    let folders: BTreeSet<&str> = kept().flat_map(|(name, _)| folders_of(name)).collect();
    let folder = |name: &str| Some((name.to_owned(), change::observe(&join(path, name)).ok()??));
    folders
        .into_iter()
        .filter_map(folder)
        .chain(kept().map(|(name, blob)| (name.clone(), blob.clone())))
        .collect()
}

impl FileStore {
    pub fn open(path: PathBuf, known: &[&String]) -> Result<FileStore> {
        let before = survey(&path, known)?;
        Ok(FileStore { path, after: before.clone(), before, restored: None, link_as_text: None })
    }

    fn join(&self, name: &str) -> PathBuf {
        join(&self.path, name)
    }

    fn differs(&self, name: &str, new: &Blob) -> bool {
        self.before.get(name).is_none_or(|old| {
            // Git keeps only whether a file can be run, so other changes of mode are mostly no drift.
            let mode_differs = match self.restored {
                Some(_) => old.mode() != new.mode(),
                None => {
                    old.is_executable() != new.is_executable()
                        || new.private_mode().is_some() && old.private_mode().is_none()
                }
            };
            old != new && old.hash() != new.hash() || new.mode().is_some() && mode_differs
        })
    }
}

impl Store for FileStore {
    fn get(&self, _: &Slot) -> Option<Content> {
        (!self.after.is_empty()).then(|| Content::Files(self.after.clone()))
    }

    fn set(&mut self, _: &Slot, content: Option<Content>) -> Result<bool> {
        let files = if let Some(Content::Files(files)) = content { files } else { Files::new() };
        let is_unread = |blob: &Blob| matches!(blob, Blob::Unread | Blob::Folder(_));
        let kept = self
            .before
            .iter()
            .filter(|(_, blob)| is_unread(blob))
            .map(|(name, blob)| (name.clone(), blob.clone()));
        let files: Files = files.into_iter().chain(kept).collect();
        if let Some(obstacle) =
            files.keys().flat_map(|name| folders_of(name)).find(|folder| files.contains_key(*folder))
        {
            bail!(
                "{} holds something that is not ours, and that is in the way",
                self.join(obstacle).display()
            );
        }
        self.after = files;
        Ok(self.before.len() != self.after.len()
            || self.after.iter().any(|(name, new)| self.differs(name, new)))
    }

    fn read_as_link(&mut self, target: PathBuf) {
        self.link_as_text = self.before.insert(String::new(), Blob::Link(target));
        self.after = self.before.clone();
    }

    fn snapshot(&self) -> Files {
        as_original(&self.path, &self.before)
    }

    fn give_back(&mut self, slot: &Slot, ours: &[&String], original: &Files) -> Result<bool> {
        let (folders, files) = original.clone().into_iter().partition(|(_, blob)| *blob == Blob::FOLDER);
        self.restored = Some(folders);
        self.set(slot, Content::Files(self.after.clone()).patched(ours, Some(&Content::Files(files))))
    }

    fn finish(self: Box<Self>, _: &mut FileRecord) -> Result<Vec<Change>> {
        let gone = || self.before.iter().filter(|(name, _)| !self.after.contains_key(*name));
        let mut changes: Vec<Change> =
            gone().map(|(name, old)| Change::new(self.join(name), Some(old.clone()), None)).collect();
        let needed: HashSet<&str> = self.after.keys().flat_map(|name| folders_of(name)).collect();
        let mut spent: BTreeSet<&str> =
            gone().flat_map(|(name, _)| folders_of(name)).filter(|it| !needed.contains(it)).collect();
        // An empty folder may stand where the artifact itself goes.
        spent.extend(
            (self.before.is_empty() && self.after.contains_key("") && self.path.is_dir()).then_some(""),
        );
        changes.extend(spent.into_iter().map(|folder| Change::remove_folder(self.join(folder))));
        // What seems to be a folder below one of our links is the link's source.
        let is_missing = |name: &str| self.before.contains_key("") || !self.join(name).is_dir();
        let restored = self
            .restored
            .iter()
            .flatten()
            .filter(|(name, _)| needed.contains(name.as_str()) && is_missing(name));
        changes
            .extend(restored.map(|(name, folder)| Change::new(self.join(name), None, Some(folder.clone()))));
        let written = self.after.iter().filter(|(name, new)| self.differs(name, new));
        changes.extend(written.map(|(name, new)| {
            let (old, mut new) = (self.before.get(name), new.clone());
            if let Blob::File { mode: mode @ None, .. } = &mut new {
                *mode = old.and_then(Blob::mode);
            }
            Change::new(self.join(name), old.cloned(), Some(new))
        }));
        for change in &mut changes {
            if self.link_as_text.is_some() && matches!(change.before, Some(Blob::Link(_))) {
                change.before = self.link_as_text.clone();
            }
        }
        Ok(changes)
    }
}
