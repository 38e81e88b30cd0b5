//! Loads the locks that bear on a workspace as one, and stores them apart again.

use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use anyhow::{Context, Result, ensure};
use serde_json::Value;

use super::adopted::Adopted;
use super::change::{self, Change};
use super::lock::{self, Lock, split_owner};
use super::text_store::is_adopted_whole;
use crate::base::files::{self, LITTER};
use crate::base::machine::{Machine, is_user_key, stays_inside};
use crate::document::region::Marked;
use crate::model::Scope;
use crate::model::artifact::{Blob, Content, Files, Slot};
use crate::place::Workspace;
use crate::place::disk::Disk;
use crate::place::{Occupant, View};

#[derive(Clone, Copy, PartialEq)]
enum Book {
    Project,
    User,
    /// The claims of projects on the user's files.
    Shared,
}

struct Stored {
    book: Book,
    path: PathBuf,
    blob: Option<Blob>,
    lock: Lock,
}

pub struct Ledger<'a> {
    pub disk: Disk<'a>,
    pub lock: Lock,
    stored: Vec<Stored>,
    adopted: OnceLock<Adopted>,
}

impl<'a> Ledger<'a> {
    /// `with_home` also loads what is known of the user's files, which user scope always does.
    pub fn load(disk: Disk<'a>, with_home: bool) -> Result<Ledger<'a>> {
        let workspace = disk.workspace;
        let machine = &workspace.machine;
        let read = |book: Book, key: String| -> Result<Stored> {
            let (path, name) = (disk.real(&key)?, machine.show(&key));
            ensure!(book != Book::Project || path == workspace.root.join(&key), "{name} must not be a link");
            let blob = change::observe(&path).context(name.clone())?;
            let lock = blob.as_ref().map_or(Ok(Lock::default()), |blob| Lock::parse(blob.bytes(), &name))?;
            let mut keys = lock.files.keys().chain(&lock.folders);
            if let Some(key) =
                keys.find(|key| if book == Book::Project { !stays_inside(key) } else { !is_user_key(key) })
            {
                anyhow::bail!("{name} names `{key}`, which is outside its scope; nothing was changed");
            }
            Ok(Stored { book, path, blob, lock })
        };
        let mut stored = Vec::new();
        if workspace.scope == Scope::Project {
            stored.push(read(Book::Project, lock::FILE_NAME.to_owned())?);
        }
        if with_home || workspace.scope == Scope::User {
            stored.push(read(Book::User, machine.key(&machine.config_dir().join(lock::FILE_NAME)))?);
            stored.push(read(Book::Shared, machine.key(&Ledger::shared_path(machine)))?);
        }
        let mut lock = Lock::default();
        (lock.hosts, lock.profile) = (stored[0].lock.hosts.clone(), stored[0].lock.profile.clone());
        for one in &stored {
            lock.folders.extend(one.lock.folders.iter().cloned());
            for (key, file) in &one.lock.files {
                // The user may have linked two of our files together since.
                let is_whole = file.artifacts.iter().any(|record| record.at == Slot::Files);
                let key = match key.rsplit_once('/').filter(|_| is_whole) {
                    Some((folder, name)) => format!("{}/{name}", disk.alias(folder)),
                    None => disk.alias(key),
                };
                lock.join_file(key, file.clone());
            }
        }
        Ok(Ledger { disk, lock, stored, adopted: OnceLock::new() })
    }

    pub fn shared_path(machine: &Machine) -> PathBuf {
        machine.state_dir().join("projects.lock")
    }

    fn is_claimed_by_project(&self, key: &str) -> bool {
        is_user_key(key) && self.disk.workspace.scope == Scope::Project
    }

    /// How this workspace's claim for `host` is written in the record of `key`.
    pub fn owner(&self, key: &str, host: &str) -> String {
        match self.is_claimed_by_project(key) {
            true => format!("{host}@{}", self.disk.workspace.root.display()),
            false => host.to_owned(),
        }
    }

    /// The host of `owner`, if the claim is this workspace's.
    pub fn own_host<'o>(&self, key: &str, owner: &'o str) -> Option<&'o str> {
        let (host, project) = split_owner(owner);
        let is_own = match self.is_claimed_by_project(key) {
            true => self.owner(key, host) == owner,
            false => project.is_none(),
        };
        is_own.then_some(host)
    }

    /// The writes that make the locks on disk say `lock`.
    pub fn changes(&self, lock: &Lock) -> Result<Vec<Change>> {
        let mut changes = Vec::new();
        for (index, Stored { book, path, blob, lock: old }) in self.stored.iter().enumerate() {
            let mut new = lock.part(|key, owner| match book {
                Book::Project => !is_user_key(key),
                _ => is_user_key(key) && split_owner(owner).1.is_some() == (*book == Book::Shared),
            });
            let heading = if index == 0 { lock } else { old };
            if !new.files.is_empty() || heading.profile.is_some() {
                (new.hosts, new.profile) = (heading.hosts.clone(), heading.profile.clone());
            }
            if new != *old {
                let mode = blob.as_ref().and_then(Blob::mode).or((*book == Book::Shared).then_some(0o600));
                let after = new.into_text()?.map(|text| Blob::text(text, mode));
                changes.push(Change { durable: true, ..Change::new(path.clone(), blob.clone(), after) });
            }
        }
        Ok(changes)
    }

    fn holds_the_same(&self, folder: &Path, wanted: &Files) -> bool {
        let known: Vec<&String> = wanted.keys().collect();
        let Ok(mut found) = super::file_store::survey(folder, &known) else { return false };
        found.retain(|path, _| !path.split('/').any(|part| LITTER.contains(&part)));
        Content::Files(found).fields() == Content::Files(wanted.clone()).fields()
    }
}

impl View for Ledger<'_> {
    fn alias(&self, key: &str) -> String {
        self.disk.alias(key)
    }

    fn matching(&self, pattern: &str) -> Vec<String> {
        self.disk.matching(pattern)
    }

    fn is_ours(&self, key: &str) -> bool {
        self.lock.files.get(key).is_some_and(|file| file.created) || self.lock.folders.contains(key)
    }

    fn read(&self, key: &str) -> Option<Vec<u8>> {
        self.disk.read(key).ok()?
    }

    fn user_text(&self, key: &str) -> String {
        let text = self.read(key).and_then(|bytes| files::decode(&bytes, key).ok()).unwrap_or_default();
        let Ok(marked) = Marked::parse(text.as_bytes()) else { return text };
        match self.lock.record(key, &Slot::Region) {
            Some(record) if is_adopted_whole(record, &marked) => String::new(),
            _ => marked.outside(),
        }
    }

    fn owns(&self, key: &str, slot: &Slot) -> bool {
        self.lock.record(key, slot).is_some_and(|record| !record.fields.is_empty())
    }

    fn adopted(&self, key: &str, slot: &Slot) -> Option<Value> {
        self.adopted.get_or_init(|| Adopted::read(self)).entry(key, slot)
    }

    fn real(&self, key: &str) -> Option<PathBuf> {
        self.disk.real(key).ok()
    }

    fn occupant(&self, key: &str, source: &Path, wanted: &Files) -> Occupant {
        let Ok(path) = self.disk.unfollowed(key) else { return Occupant::Free };
        let is_ours = |key: &str| self.owns(key, &Slot::Files);
        if path == source {
            return Occupant::Same;
        }
        if is_ours(key) {
            return Occupant::Ours;
        }
        if key.rsplit_once('/').is_some_and(|(folder, _)| !self.disk.exists(folder))
            || path.symlink_metadata().is_err()
            || path.read_dir().is_ok_and(|mut all| all.next().is_none()) && !path.is_symlink()
        {
            return Occupant::Free;
        }
        match self.disk.real(key) {
            Ok(real)
                if real == source
                    || is_ours(&self.disk.key_of(&real, key))
                    || self.holds_the_same(&real, wanted) =>
            {
                Occupant::Same
            }
            _ => Occupant::Different,
        }
    }
}

impl Workspace {
    pub(crate) fn ledger(&self, with_home: bool) -> Result<Ledger<'_>> {
        self.check_root()?;
        Ledger::load(Disk::new(self), with_home)
    }
}
