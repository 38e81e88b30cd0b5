//! `adapters.lock`: what we own, and what we created to hold it.
//!
//! Files in the home can be wanted by the user's manifest and, through `--fallback-user`, by
//! projects. A project's claim is an owner `host@/project/root`, kept in the user's state and never
//! in a lock beside a manifest. All claims are joined into one [`Lock`] while planning.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use anyhow::{Result, ensure};
use serde::{Deserialize, Serialize, Serializer};

use crate::document::{self, Format, Hollows};
use crate::model::Subject;
use crate::model::artifact::{Fields, Slot};

pub const FILE_NAME: &str = crate::place::LOCK_NAME;
const VERSION: u32 = 1;

/// Stands for the hash of a field that holds a credential, which must not be guessable from the lock.
pub const CREDENTIAL: &str = "credential";

fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Lock {
    /// Zero in memory.
    pub version: u32,
    #[serde(skip_serializing_if = "is_default")]
    pub hosts: BTreeSet<String>,
    #[serde(skip_serializing_if = "is_default")]
    pub profile: Option<String>,
    /// Folders that we created.
    #[serde(skip_serializing_if = "is_default")]
    pub folders: BTreeSet<String>,
    /// Shared, as a plan compares several locks that differ in few files.
    pub files: BTreeMap<String, Arc<FileRecord>>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct FileRecord {
    #[serde(skip_serializing_if = "is_default")]
    pub format: Option<Format>,
    #[serde(skip_serializing_if = "is_default")]
    pub created: bool,
    /// Keys that we added to hold our entries, as JSON pointers.
    #[serde(skip_serializing_if = "is_default")]
    pub parents: BTreeSet<String>,
    /// Keys that we added because the file must have them.
    #[serde(skip_serializing_if = "is_default")]
    pub beside: BTreeSet<String>,
    #[serde(skip_serializing_if = "is_default")]
    pub hollows: Hollows,
    #[serde(serialize_with = "one_per_line")]
    pub artifacts: Vec<Record>,
}

/// The lock is committed, and so a changed artifact is one changed line.
fn one_per_line<S: Serializer>(records: &[Record], serializer: S) -> Result<S::Ok, S::Error> {
    let lines: Result<Vec<_>, _> = records.iter().map(serde_json::value::to_raw_value).collect();
    lines.map_err(serde::ser::Error::custom)?.serialize(serializer)
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Record {
    pub subject: Subject,
    pub at: Slot,
    pub owners: BTreeSet<String>,
    /// Empty for a moved file that has since been taken out.
    pub fields: Fields,
    #[serde(default, skip_serializing_if = "is_default")]
    pub displaced: Option<Displaced>,
}

impl Record {
    pub fn new(subject: Subject, at: Slot, owners: BTreeSet<String>, fields: Fields) -> Record {
        Record { subject, at, owners, fields, displaced: None }
    }

    pub fn is_adopted(&self) -> bool {
        self.displaced == Some(Displaced::Adopted)
    }

    /// A file or text that a version 1 `import` moved into sources, and of which it kept the original.
    /// What stands there now may be nothing, or only point to another file of ours.
    pub fn was_moved(&self) -> bool {
        self.is_adopted() && matches!(self.at, Slot::Files | Slot::Region)
    }

    /// Forgets the hash of each field of `entry` that holds a credential.
    pub fn hide_credentials(&mut self, entry: &serde_json::Value) {
        for (field, hash) in &mut self.fields {
            let name = field.rsplit('/').next().unwrap_or_default();
            if entry.pointer(field).is_some_and(|leaf| crate::base::secrets::holds_credential(name, leaf)) {
                *hash = CREDENTIAL.to_owned();
            }
        }
    }
}

/// How something of the user's became ours.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Displaced {
    /// By `--force`. It comes back as soon as ours goes.
    Taken,
    /// By `import`. The manifest now stands for it, and it stays as it stands when its hosts are let go.
    Adopted,
}

/// The host of an owner, and the project that it claims a user's file for.
pub fn split_owner(owner: &str) -> (&str, Option<&str>) {
    owner.split_once('@').map_or((owner, None), |(host, project)| (host, Some(project)))
}

impl Lock {
    /// `name` is what errors call the file.
    pub fn parse(bytes: &[u8], name: &str) -> Result<Lock> {
        let text = crate::base::files::decode(bytes, name)?;
        if text.trim().is_empty() {
            return Ok(Lock::default());
        }
        if let Some(at) = text.find("\n<<<<<<<") {
            let message = "an unfinished merge; keep either side, then run `adapters apply`";
            return Err(document::Error::at(&text, at + 1, message).in_file(name));
        }
        let parsed = serde_json::from_str::<Lock>(&text);
        let version = match &parsed {
            Ok(lock) => lock.version.into(),
            Err(_) => serde_json::from_str::<serde_json::Value>(&text)
                .ok()
                .and_then(|it| it["version"].as_u64())
                .unwrap_or(0),
        };
        ensure!(version <= VERSION.into(), "{name} has version {version}, which needs a newer adapters");
        let lock = parsed.map_err(|error| {
            anyhow::anyhow!("{name}:{}:{}: this is not a valid lock", error.line(), error.column())
        })?;
        ensure!(lock.version == VERSION, "{name}:1:1: this is not a valid lock: it has no version");
        Ok(Lock { version: 0, ..lock })
    }

    /// `None` for a lock that says nothing.
    pub fn into_text(self) -> Result<Option<String>> {
        if self == Lock::default() {
            return Ok(None);
        }
        Ok(Some(serde_json::to_string_pretty(&Lock { version: VERSION, ..self })? + "\n"))
    }

    pub fn record(&self, key: &str, slot: &Slot) -> Option<&Record> {
        self.files.get(key)?.artifacts.iter().find(|record| record.at == *slot)
    }

    /// Every host that has a claim.
    pub fn owners(&self) -> impl Iterator<Item = String> {
        let owners = self.files.values().flat_map(|file| &file.artifacts).flat_map(|record| &record.owners);
        owners.map(|owner| split_owner(owner).0.to_owned())
    }

    pub fn join_file(&mut self, key: String, file: Arc<FileRecord>) {
        let Some(known) = self.files.get_mut(&key) else { return drop(self.files.insert(key, file)) };
        let known = Arc::make_mut(known);
        for record in Arc::unwrap_or_clone(file).artifacts {
            match known.artifacts.iter_mut().find(|it| it.at == record.at) {
                Some(same) => same.owners.extend(record.owners),
                None => known.artifacts.push(record),
            }
        }
    }

    /// The files and folders of the claims that `keep` picks by key and owner.
    pub fn part(&self, keep: impl Fn(&str, &str) -> bool) -> Lock {
        let part_of = |(key, file): (&String, &Arc<FileRecord>)| {
            let is_whole = |record: &Record| {
                !record.owners.is_empty() && record.owners.iter().all(|owner| keep(key, owner))
            };
            let mut file = file.clone();
            if !file.artifacts.iter().all(is_whole) || !file.artifacts.is_sorted_by_key(|record| &record.at) {
                let records = &mut Arc::make_mut(&mut file).artifacts;
                records.iter_mut().for_each(|record| record.owners.retain(|owner| keep(key, owner)));
                records.retain(|record| !record.owners.is_empty());
                records.sort_by(|one, other| one.at.cmp(&other.at));
            }
            (!file.artifacts.is_empty()).then(|| (key.clone(), file))
        };
        let mut part = Lock { files: self.files.iter().filter_map(part_of).collect(), ..Lock::default() };
        let side = |key: &String| crate::base::machine::is_user_key(key);
        let sides: BTreeSet<bool> = part.files.keys().map(side).collect();
        part.folders = self.folders.iter().filter(|folder| sides.contains(&side(folder))).cloned().collect();
        part
    }
}
