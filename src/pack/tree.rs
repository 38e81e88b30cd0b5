//! A folder as a map of files: read as it stands, and made to hold another map.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use walkdir::WalkDir;

use crate::base::files::LITTER;
use crate::base::machine::{slashed, stays_inside};
use crate::model::artifact::{Blob, Files, folders_of};
use crate::place::sources::check_size;
use crate::reconcile::{Change, Plan, make_all, observe};

/// The files and links below `folder`, if it exists. No link is followed.
pub fn read(folder: &Path) -> Result<Files> {
    let (mut files, mut bytes) = (Files::new(), 0);
    if observe(folder)?.is_none() {
        return Ok(files);
    }
    ensure!(observe(folder)? == Some(Blob::FOLDER), "{} is not a folder", folder.display());
    let is_kept = |entry: &walkdir::DirEntry| LITTER.iter().all(|litter| entry.file_name() != *litter);
    for entry in WalkDir::new(folder).min_depth(1).into_iter().filter_entry(is_kept) {
        let path = entry?.into_path();
        let blob = observe(&path).with_context(|| path.display().to_string())?;
        if let Some(blob) = blob.filter(|blob| *blob != Blob::FOLDER) {
            bytes += blob.bytes().len();
            files.insert(slashed(path.strip_prefix(folder)?), blob);
            check_size(files.len(), bytes)?;
        }
    }
    Ok(files)
}

/// The same files, inside `folder`.
pub fn within<'a>(folder: &'a str, files: &'a Files) -> impl Iterator<Item = (String, Blob)> + 'a {
    files.iter().map(move |(path, blob)| (format!("{folder}/{path}"), blob.clone()))
}

/// The writes that take `folder` from `before` to `after`, apart from new folders.
pub fn changes(folder: &Path, before: &Files, after: &Files) -> Result<Vec<Change>> {
    let mut changes = Vec::new();
    for (path, new) in after {
        let old = before.get(path);
        if old.is_some_and(|old| old == new && old.is_executable() == new.is_executable()) {
            continue;
        }
        ensure!(stays_inside(path), "`{path}` cannot name a file inside a folder on every system");
        ensure!(
            folders_of(path).all(|it| !after.contains_key(it)),
            "a file or link stands in the way of {path}"
        );
        // The source may be read-only, as in a package; the copy is the user's to edit.
        let new = match new {
            Blob::File { bytes, .. } => {
                Blob::File { bytes: bytes.clone(), mode: new.is_executable().then_some(0o755) }
            }
            other => other.clone(),
        };
        changes.push(Change::new(folder.join(path), old.cloned(), Some(new)));
    }
    let mut emptied = BTreeSet::new();
    for (path, old) in before.iter().filter(|(path, _)| !after.contains_key(*path)) {
        changes.push(Change::new(folder.join(path), Some(old.clone()), None));
        emptied.extend(folders_of(path));
    }
    let needed: BTreeSet<&str> = after.keys().flat_map(|path| folders_of(path)).collect();
    changes.extend(emptied.difference(&needed).map(|it| Change::remove_folder(folder.join(it))));
    Ok(changes)
}

/// Makes the changes with no journal, for a folder that holds nothing but our output.
pub fn carry_out(changes: Vec<Change>) -> Result<()> {
    let mut plan = Plan { changes, ..Plan::default() };
    plan.add_missing_folders();
    make_all(&plan.changes).map_err(|it| it.error.context(format!("cannot write {}", it.path.display())))
}

/// Makes `folder` hold `files` and nothing else.
pub fn write(folder: &Path, files: &Files) -> Result<()> {
    std::fs::create_dir_all(folder)?;
    carry_out(changes(folder, &read(folder)?, files)?)
}

/// A temporary folder, which is gone when this is dropped.
pub struct Scratch {
    /// Its real path.
    pub path: PathBuf,
    _folder: tempfile::TempDir,
}

impl Scratch {
    pub fn holding(files: &Files) -> Result<Scratch> {
        let folder = tempfile::Builder::new().prefix("adapters-").tempdir()?;
        let path = dunce::canonicalize(folder.path())?;
        write(&path, files).map(|()| Scratch { path, _folder: folder })
    }
}
