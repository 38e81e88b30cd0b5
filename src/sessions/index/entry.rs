//! One record of the index: the counts that were read from one file.

use anyhow::Result;
use serde::{Deserialize, Serialize};

use crate::sessions::Detail;
use crate::sessions::read::Stamp;
use crate::sessions::reading::{Damage, Part};

/// A record is this and then a list of [`Part`]s, both in postcard. Every later release reads them.
#[derive(Default, Serialize, Deserialize)]
pub struct Head<'a> {
    /// The file, from the user's home.
    pub key: &'a str,
    /// Milliseconds since 1970.
    pub modified: i64,
    /// All of the file was read, and it counts.
    pub is_whole: bool,
    /// A hash of the program and the descriptor that read it.
    #[serde(with = "postcard::fixint::le")]
    pub reader: u64,
    /// The [`Notes`] of that reader, which no other looks into.
    pub notes: &'a [u8],
}

/// What spares a reader from reading the file again. A checkpoint may follow it.
#[derive(Serialize, Deserialize)]
pub struct Notes {
    pub stamp: Stamp,
    /// The file was old enough that it could not change again under the same stamp.
    pub is_settled: bool,
    pub detail: Detail,
    pub is_partial: bool,
    pub damage: Vec<Damage>,
}

pub struct Entry<'a> {
    pub head: Head<'a>,
    pub record: &'a [u8],
    parts: &'a [u8],
}

impl<'a> Entry<'a> {
    pub fn decode(record: &'a [u8]) -> Option<Entry<'a>> {
        let (head, parts) = postcard::take_from_bytes(record).ok()?;
        Some(Entry { head, record, parts })
    }

    pub fn parts(&self) -> Vec<Part> {
        postcard::from_bytes(self.parts).unwrap_or_default()
    }

    /// With the bytes of the checkpoint.
    pub fn notes(&self, reader: u64) -> Option<(Notes, &'a [u8])> {
        if self.head.reader != reader {
            return None;
        }
        postcard::take_from_bytes(self.head.notes).ok()
    }
}

pub fn encode(head: &Head<'_>, parts: &[Part]) -> Result<Vec<u8>> {
    Ok(postcard::to_stdvec(&(head, parts))?)
}
