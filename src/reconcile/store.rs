//! What the ownership rules need from a file, whatever its kind.

use std::path::PathBuf;

use anyhow::{Context, Result};

use super::change::{self, Change};
use super::document_store::DocumentStore;
use super::file_store::FileStore;
use super::lock::FileRecord;
use super::text_store::TextStore;
use crate::model::artifact::{Artifact, Blob, Content, Files, Slot};

pub trait Store {
    fn get(&self, slot: &Slot) -> Option<Content>;

    /// Puts `content` in the slot, or empties it. Returns whether that changes the disk.
    fn set(&mut self, slot: &Slot, content: Option<Content>) -> Result<bool>;

    /// Adds those of `keys` that the file lacks.
    fn add_beside(&mut self, _keys: &serde_json::Map<String, serde_json::Value>) {}

    /// Moves these entries to the end of their maps, by rank, unless they stand so already.
    fn put_last(&mut self, _ranked: &[(u8, &Slot)]) {}

    /// Takes the file for the link that git holds, on a system where links are checked out as text.
    fn read_as_link(&mut self, _target: PathBuf) {}

    /// What is on disk, to be kept as an original.
    fn snapshot(&self) -> Files;

    /// Replaces the `ours` fields with what the slot held in `original`.
    fn give_back(&mut self, slot: &Slot, ours: &[&String], original: &Files) -> Result<bool>;

    /// The writes to make. What they create is noted in `record`.
    fn finish(self: Box<Self>, record: &mut FileRecord) -> Result<Vec<Change>>;
}

/// A file as it was read.
pub struct Opened {
    pub path: PathBuf,
    /// What messages call it.
    pub name: String,
    pub before: Option<Blob>,
    /// The mode that it gets if it is created.
    pub new_mode: Option<u32>,
}

impl Opened {
    pub fn read(path: PathBuf, name: String, new_mode: Option<u32>) -> Result<Opened> {
        let before = change::observe(&path).context(name.clone())?;
        anyhow::ensure!(matches!(before, None | Some(Blob::File { .. })), "{name}: not a regular file");
        Ok(Opened { path, name, before, new_mode })
    }

    pub fn bytes(&self) -> &[u8] {
        self.before.as_ref().map_or(&[], Blob::bytes)
    }

    pub fn snapshot(&self) -> Files {
        self.before.iter().map(|blob| (String::new(), blob.clone())).collect()
    }

    /// The write that makes the file hold `bytes`. One that we created goes when it is blank.
    pub fn change(self, bytes: Vec<u8>, slots: Vec<Slot>, record: &mut FileRecord) -> Vec<Change> {
        record.created |= self.before.is_none();
        let mode = self.before.as_ref().map_or(self.new_mode, Blob::mode);
        let is_spent = record.created
            && String::from_utf8_lossy(&bytes).trim_start_matches('\u{feff}').trim().is_empty();
        let after = (!is_spent).then(|| Blob::File { bytes: bytes.into(), mode });
        let change = Change {
            durable: true,
            format: record.format,
            slots,
            ..Change::new(self.path, self.before, after)
        };
        if change.before == change.after { Vec::new() } else { vec![change] }
    }
}

/// Opens the store that holds `slots`. `fields` are all that we own or want there.
pub fn open(
    file: impl FnOnce() -> Result<Opened>,
    folder: impl FnOnce() -> Result<PathBuf>,
    record: &FileRecord,
    slots: &[&Slot],
    fields: &[&String],
) -> Result<Box<dyn Store>> {
    Ok(match (slots.first(), record.format) {
        (Some(Slot::Files), _) => Box::new(FileStore::open(folder()?, fields)?),
        (Some(Slot::Region), _) => Box::new(TextStore::open(file()?, record.artifacts.first())?),
        (_, format) => {
            Box::new(DocumentStore::open(file()?, format.context("the lock gives no format")?, slots)?)
        }
    })
}

/// The slots of the artifacts whose order matters, the lowest rank first.
pub fn ranked<'a>(artifacts: &[&'a Artifact]) -> Vec<(u8, &'a Slot)> {
    let mut ranked: Vec<_> = artifacts.iter().filter_map(|it| Some((it.rank?, &it.slot))).collect();
    ranked.sort_by_key(|(rank, _)| *rank);
    ranked
}

/// The files that the artifacts of one key make, were nothing else there.
pub fn alone(artifacts: &[&Artifact]) -> Result<Files> {
    let first = artifacts.first().context("no artifact")?;
    if let Content::Files(files) = &first.content {
        return Ok(files.clone());
    }
    let mut record = FileRecord { format: first.format, ..FileRecord::default() };
    let file = || Ok(Opened { path: PathBuf::new(), name: first.file.clone(), before: None, new_mode: None });
    let mut store = open(
        file,
        || Ok(PathBuf::new()),
        &record,
        &artifacts.iter().map(|it| &it.slot).collect::<Vec<_>>(),
        &[],
    )?;
    for artifact in artifacts {
        store.add_beside(&artifact.beside);
        store.set(&artifact.slot, Some(artifact.content.clone()))?;
    }
    store.put_last(&ranked(artifacts));
    Ok(store
        .finish(&mut record)?
        .into_iter()
        .filter_map(|change| Some((String::new(), change.after?)))
        .collect())
}
