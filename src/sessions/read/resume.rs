//! Lets a long log be read on from where the last reading ended.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom};

use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64_with_seed;

use crate::sessions::rules::Bookmark;

/// A smaller log is read again sooner than its checkpoint is stored and checked.
pub const FROM_BYTES: u64 = 1 << 20;
const SAMPLES: u64 = 16;
const SAMPLE_BYTES: usize = 1024;

#[derive(Serialize, Deserialize)]
pub struct Checkpoint {
    /// How much of the file was read.
    pub length: u64,
    pub digest: u64,
    pub bookmark: Bookmark,
}

/// A hash of samples from the first `length` bytes, which include both ends. An edit that adds or
/// removes bytes shifts the last sample, so only a replacement of equal length can escape it.
pub fn digest(mut file: &File, length: u64) -> io::Result<u64> {
    let last = length.saturating_sub(SAMPLE_BYTES as u64);
    let (mut sample, mut digest) = ([0; SAMPLE_BYTES], 0);
    for number in 0..=SAMPLES {
        file.seek(SeekFrom::Start(last * number / SAMPLES))?;
        file.read_exact(&mut sample)?;
        digest = xxh3_64_with_seed(&sample, digest);
    }
    Ok(digest)
}
