//! A file of records, each with a checksum, that is only ever replaced as a whole.
//!
//! ```text
//! "adapters usage 1\n", then for each record: length (4 bytes), XXH3 (8 bytes), the record
//! ```

use std::fs;
use std::io::{BufWriter, Write};
use std::ops::Range;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use xxhash_rust::xxh3::xxh3_64;

use crate::base::files;

const NAME: &[u8] = b"adapters usage ";
const HEADER: &[u8] = b"adapters usage 1\n";
const MAX_BYTES: u64 = 4 << 30;

#[derive(Default)]
pub struct Records {
    pub path: PathBuf,
    bytes: Vec<u8>,
    sound: Vec<Range<usize>>,
    pub is_damaged: bool,
}

/// Where the record whose frame starts at `at` stands, and whether its checksum holds.
fn framed(bytes: &[u8], at: usize) -> Option<(Range<usize>, bool)> {
    let (length, rest) = bytes.get(at..)?.split_first_chunk()?;
    let (checksum, rest) = rest.split_first_chunk()?;
    let record = rest.get(..u32::from_le_bytes(*length) as usize)?;
    let start = bytes.len() - rest.len();
    Some((start..start + record.len(), xxh3_64(record) == u64::from_le_bytes(*checksum)))
}

impl Records {
    /// A missing file has no records, and a damaged one has those that are sound.
    pub fn read(path: PathBuf) -> Result<Records> {
        let shown = || path.display().to_string();
        let Some(bytes) = files::read(&path, MAX_BYTES).with_context(shown)? else {
            return Ok(Records { path, ..Records::default() });
        };
        let is_known = bytes.starts_with(HEADER);
        let has_version = bytes.strip_prefix(NAME).and_then(<[u8]>::first).is_some_and(u8::is_ascii_digit);
        let is_later = !is_known && has_version && bytes.len() >= HEADER.len();
        ensure!(!is_later, "{} was written by a later version of adapters", shown());
        let (mut sound, mut is_damaged, mut at) = (Vec::new(), !is_known, HEADER.len());
        while let Some((range, holds)) = framed(&bytes, at) {
            at = range.end;
            is_damaged |= !holds;
            if holds {
                sound.push(range);
            }
        }
        Ok(Records { path, is_damaged: is_damaged || at != bytes.len(), bytes, sound })
    }

    pub fn iter(&self) -> impl Iterator<Item = &[u8]> {
        self.sound.iter().map(|range| &self.bytes[range.clone()])
    }

    /// Where a damaged file is put before it is replaced.
    pub fn set_aside_path(&self) -> PathBuf {
        self.path.with_extension(format!("damaged-{:08x}", xxh3_64(&self.bytes) as u32))
    }

    /// With `must_last`, it returns only once the disk has the new file.
    pub fn replace(&self, records: &[impl AsRef<[u8]>], must_last: bool) -> Result<()> {
        let folder = self.path.parent().unwrap_or(Path::new(""));
        if self.is_damaged {
            fs::copy(&self.path, self.set_aside_path())?;
        }
        if records.is_empty() {
            return fs::remove_file(&self.path)
                .or_else(|it| if files::is_absent(&it) { Ok(()) } else { Err(it.into()) });
        }
        files::create_private(folder)?;
        let mut writer = BufWriter::with_capacity(256 << 10, tempfile::NamedTempFile::new_in(folder)?);
        writer.write_all(HEADER)?;
        for record in records.iter().map(AsRef::as_ref) {
            writer.write_all(&u32::try_from(record.len())?.to_le_bytes())?;
            writer.write_all(&xxh3_64(record).to_le_bytes())?;
            writer.write_all(record)?;
        }
        let file = writer.into_inner()?;
        if must_last {
            file.as_file().sync_all()?;
        }
        file.persist(&self.path)?;
        if must_last && cfg!(unix) {
            fs::File::open(folder)?.sync_all()?;
        }
        Ok(())
    }
}
