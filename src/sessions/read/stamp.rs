//! What tells that a file has changed, without opening it.

use std::fs::Metadata;
use std::time::{SystemTime, UNIX_EPOCH};

use serde::{Deserialize, Serialize};

use crate::sessions::reading::hash;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Stamp {
    pub size: u64,
    /// Milliseconds since 1970.
    pub modified: i64,
    /// Stays the same until another file takes this one's place.
    #[serde(with = "postcard::fixint::le")]
    file: u64,
    /// The time in full, and where the system has it the inode's change time.
    #[serde(with = "postcard::fixint::le")]
    change: u64,
}

pub fn milliseconds(time: SystemTime) -> i64 {
    time.duration_since(UNIX_EPOCH).map_or(0, |since| since.as_millis() as i64)
}

impl Stamp {
    pub fn of(metadata: &Metadata) -> Stamp {
        let modified = metadata.modified().unwrap_or(UNIX_EPOCH);
        #[cfg(unix)]
        let (file, change) = {
            use std::os::unix::fs::MetadataExt;
            (
                hash((metadata.dev(), metadata.ino())),
                hash((modified, metadata.ctime(), metadata.ctime_nsec())),
            )
        };
        #[cfg(not(unix))]
        let (file, change) = (hash(metadata.created().ok()), hash(modified));
        Stamp { size: metadata.len(), modified: milliseconds(modified), file, change }
    }

    /// For a file whose content lies partly in another.
    pub fn with(self, other: Stamp) -> Stamp {
        Stamp { modified: self.modified.max(other.modified), change: hash((self, other)), ..self }
    }

    /// True if nothing but appending seems to have happened to the file since.
    pub fn continues(&self, earlier: &Stamp) -> bool {
        self == earlier || self.file == earlier.file && self.size > earlier.size
    }
}
