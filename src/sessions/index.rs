//! A disposable cache of readings, so that only files that changed are read again.
//!
//! A host's readings are spread over a few shards, each replaced in one rename. One that is missing,
//! corrupt, or made by other rules is as good as empty, so processes need no lock.

use std::fs;
use std::io::Write;
use std::path::PathBuf;
use std::time::{SystemTime, UNIX_EPOCH};

use anyhow::{Context, Result};
use foldhash::HashMap;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::Detail;
use super::reading::{Reading, hash};
use crate::base::files;
use crate::base::machine::Machine;
use crate::descriptor::Host;

const SHARDS: u64 = 16;
const MAX_SHARD_BYTES: u64 = 1 << 30;
/// A file this fresh could change again without its times moving, on a file system with a coarse clock.
const SETTLING_MILLISECONDS: u64 = 2000;

/// What tells that a file has changed.
#[derive(Clone, Copy, Debug, Default, PartialEq, Hash, Serialize, Deserialize)]
pub struct Stamp {
    pub size: u64,
    /// Milliseconds since 1970.
    pub modified: i64,
    /// Finer signs: the time in full, and where the system has them the inode and its change time.
    rest: u64,
}

fn milliseconds(time: SystemTime) -> i64 {
    time.duration_since(UNIX_EPOCH).map_or(0, |since| since.as_millis() as i64)
}

impl Stamp {
    pub fn of(metadata: &fs::Metadata) -> Stamp {
        let modified = metadata.modified().unwrap_or(UNIX_EPOCH);
        #[cfg(unix)]
        let rest = {
            use std::os::unix::fs::MetadataExt;
            hash((modified, metadata.dev(), metadata.ino(), metadata.ctime(), metadata.ctime_nsec()))
        };
        #[cfg(not(unix))]
        let rest = hash((modified, metadata.created().ok()));
        Stamp { size: metadata.len(), modified: milliseconds(modified), rest }
    }

    /// For a file whose content lies partly in another.
    pub fn with(self, other: Stamp) -> Stamp {
        Stamp { modified: self.modified.max(other.modified), rest: hash((self, other)), ..self }
    }
}

/// A reading under the hash of its file's path.
pub type Entry<R> = (u64, Stamp, R);

pub struct Index {
    folder: PathBuf,
    /// Changes with the descriptor, and with the program that reads by it.
    fingerprint: u64,
    opened: i64,
    /// A hash of what each shard held.
    loaded: Vec<u64>,
}

/// Tells whether a shard would be written as it already is.
fn summary<'a>(entries: impl Iterator<Item = (u64, Stamp, &'a Reading)>) -> u64 {
    entries.fold(0, |sum, (key, stamp, reading)| sum.wrapping_add(hash((key, stamp, reading.is_partial))))
}

impl Index {
    pub fn open(machine: &Machine, host: &Host, detail: Detail) -> (Index, HashMap<u64, (Stamp, Reading)>) {
        let program = std::env::current_exe().and_then(fs::metadata).map(|it| Stamp::of(&it)).ok();
        let mut index = Index {
            folder: machine
                .cache_dir()
                .join("sessions")
                .join(host.id())
                .join(format!("{detail:?}").to_lowercase()),
            fingerprint: hash((
                env!("CARGO_PKG_VERSION"),
                program.map(|it| (it.size, it.modified)),
                &host.json,
            )),
            opened: milliseconds(SystemTime::now()),
            loaded: Vec::new(),
        };
        let shards: Vec<_> = (0..SHARDS).into_par_iter().map(|shard| index.load(shard)).collect();
        // A shard that cannot be used is replaced, or removed, whatever there is to write.
        let held = |entries: &Vec<Entry<Reading>>| summary(entries.iter().map(|it| (it.0, it.1, &it.2)));
        index.loaded = shards.iter().map(|shard| shard.as_ref().map_or(u64::MAX, held)).collect();
        (index, shards.into_iter().flatten().flatten().map(|(key, stamp, it)| (key, (stamp, it))).collect())
    }

    fn shard(&self, shard: u64) -> PathBuf {
        self.folder.join(format!("{shard:x}.bin"))
    }

    fn checksum(&self, bytes: &[u8]) -> [u8; 8] {
        hash((self.fingerprint, bytes)).to_le_bytes()
    }

    fn load(&self, shard: u64) -> Option<Vec<Entry<Reading>>> {
        let Some(bytes) = files::read(&self.shard(shard), MAX_SHARD_BYTES).ok()? else {
            return Some(Vec::new());
        };
        let (checksum, body) = bytes.split_first_chunk()?;
        (*checksum == self.checksum(body)).then(|| postcard::from_bytes(body).ok())?
    }

    /// Makes the index hold these entries and no others.
    pub fn save(&self, entries: &[Entry<&Reading>]) -> Result<()> {
        let save = |shard: u64| {
            let belongs = |(key, stamp, _): &&Entry<&Reading>| {
                key % SHARDS == shard && stamp.modified.abs_diff(self.opened) > SETTLING_MILLISECONDS
            };
            let entries: Vec<Entry<&Reading>> = entries.iter().filter(belongs).copied().collect();
            if summary(entries.iter().copied()) == self.loaded[shard as usize] {
                return Ok(());
            } else if entries.is_empty() {
                return fs::remove_file(self.shard(shard))
                    .or_else(|it| if files::is_absent(&it) { Ok(()) } else { Err(it.into()) });
            }
            let body = postcard::to_stdvec(&entries)?;
            crate::base::files::create_private(&self.folder)?;
            let mut file = tempfile::NamedTempFile::new_in(&self.folder)?;
            file.write_all(&self.checksum(&body))?;
            file.write_all(&body)?;
            file.persist(self.shard(shard))?;
            anyhow::Ok(())
        };
        (0..SHARDS)
            .into_par_iter()
            .try_for_each(save)
            .context("the index cannot be written, so the next run is no faster")
    }
}
