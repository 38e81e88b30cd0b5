//! The files that records are kept in. Which one holds a record depends on who may see it.

use std::path::PathBuf;

use anyhow::{Context, Result, bail, ensure};
use foldhash::HashMap;
use std::sync::Arc;

use super::change::{self, Change};
use super::lock::{self, Lock};
use super::lock_text::{self, Damaged, Parsed};
use crate::base::digest;
use crate::base::machine::{Machine, is_user_key, slashed, stays_inside};
use crate::document::{Document, value};
use crate::model::artifact::{Blob, Slot};
use crate::place::disk::Disk;

#[derive(Clone, Copy, PartialEq)]
pub enum Kind {
    /// `adapters.lock` in a project, which is committed.
    Team,
    /// The project's files that git ignores. It is kept in git's own folder, so it moves with the
    /// project and each work tree has one.
    Local,
    User,
    /// The claims of projects on the user's files.
    Shared,
}

#[derive(Clone)]
pub struct LockFile {
    pub kind: Kind,
    pub path: PathBuf,
    /// The file as it was read.
    pub blob: Option<Blob>,
    pub lock: Lock,
    is_untidy: bool,
}

pub fn shared_path(machine: &Machine) -> PathBuf {
    machine.state_dir().join("projects.lock")
}

fn local_path(disk: &Disk<'_>) -> PathBuf {
    let workspace = disk.workspace;
    match workspace.git.top().zip(workspace.git.own_folder()) {
        Some((top, folder)) => {
            let project = slashed(workspace.root.strip_prefix(top).unwrap_or(top));
            folder.join(format!("adapters-{}.json", digest::of_bytes(project.as_bytes())))
        }
        None => {
            workspace.machine.state_dir().join(format!("local-{}.json", digest::of_path(&workspace.root)))
        }
    }
}

impl LockFile {
    /// With `forgives_damage`, a file that is no lock counts as an empty one.
    pub fn read(kind: Kind, disk: &Disk<'_>, forgives_damage: bool) -> Result<LockFile> {
        let machine = &disk.workspace.machine;
        let key = match kind {
            Kind::Team => lock::FILE_NAME.to_owned(),
            Kind::Local => machine.key(&local_path(disk)),
            Kind::User => machine.key(&machine.config_dir().join(lock::FILE_NAME)),
            Kind::Shared => machine.key(&shared_path(machine)),
        };
        let name = machine.show(&key);
        let path = if kind == Kind::Local { local_path(disk) } else { disk.real(&key)? };
        ensure!(kind != Kind::Team || path == disk.workspace.root.join(&key), "{name} must not be a link");
        let blob = change::observe(&path).context(name.clone())?;
        let Parsed { mut lock, is_untidy } =
            match lock_text::parse(blob.as_ref().map_or(&[], Blob::bytes), &name) {
                Err(error) if forgives_damage && error.is::<Damaged>() => {
                    Parsed { lock: Lock::default(), is_untidy: true }
                }
                parsed => parsed?,
            };
        let is_in_project = matches!(kind, Kind::Team | Kind::Local);
        for key in lock.files.keys().chain(&lock.folders) {
            if !(if is_in_project { stays_inside(key) } else { is_user_key(key) }) {
                bail!("{name} names `{key}`, which is outside its scope; nothing was changed");
            }
        }
        reveal_items(&mut lock, disk);
        Ok(LockFile { kind, path, blob, lock, is_untidy })
    }

    /// The write that makes the file say `new`, if it does not yet.
    pub fn change_to(&self, new: Lock) -> Result<Option<Change>> {
        if new == self.lock && !self.is_untidy {
            return Ok(None);
        }
        let is_private = matches!(self.kind, Kind::Local | Kind::Shared);
        let mode = self.blob.as_ref().and_then(Blob::mode).or(is_private.then_some(0o600));
        let after = lock_text::write(new)?.map(|text| Blob::text(text, mode));
        let is_same = match (&after, &self.blob) {
            // The hash is blind to line ends, which git may have changed.
            (Some(after), Some(before)) => after.hash() == before.hash(),
            (after, before) => after == before,
        };
        if is_same {
            return Ok(None);
        }
        Ok(Some(Change { durable: true, ..Change::new(self.path.clone(), self.blob.clone(), after) }))
    }
}

/// Gives each item that the lock knows by a hash its text again, from the file that holds it. One
/// that is no longer there keeps the hash, and so matches nothing.
pub fn reveal_items(lock: &mut Lock, disk: &Disk<'_>) {
    let is_hashed = |slot: &Slot| matches!(slot, Slot::Item { id, .. } if lock_text::is_hashed(id));
    for (key, file) in &mut lock.files {
        let Some(format) = file.format.filter(|_| file.artifacts.iter().any(|it| is_hashed(&it.at))) else {
            continue;
        };
        let bytes = disk.read(key).ok().flatten().unwrap_or_default();
        let Ok(root) = Document::parse(format, &bytes).map(|document| document.value()) else { continue };
        let mut lists = HashMap::default();
        let records = &mut Arc::make_mut(file).artifacts;
        for record in records.iter_mut().filter(|it| is_hashed(&it.at)) {
            let Slot::Item { list, key, id } = &mut record.at else { continue };
            let by_hash = lists.entry((list.clone(), key.clone())).or_insert_with(|| {
                let paths = value::expand(&root, list);
                let items = paths.iter().filter_map(|path| value::get(&root, path)?.as_array()).flatten();
                let ids = items.filter_map(|item| value::get(item, key)?.as_str());
                ids.map(|id| (lock_text::hashed(id), id)).collect::<HashMap<_, _>>()
            });
            if let Some(text) = by_hash.get(id) {
                *id = (*text).to_owned();
            }
        }
        records.sort_by(|one, other| one.at.cmp(&other.at));
    }
}
