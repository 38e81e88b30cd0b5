//! Finds a host's files, and hands their records to a fold, whatever holds them.

mod database;
mod discover;
mod frames;
mod lines;

use std::fs;
use std::io::Read;
use std::path::Path;

use anyhow::{Result, ensure};

pub use database::{check_query, write_ahead_log};
pub use discover::{Found, Pattern, discover, glob};
pub use lines::MAX_RECORD_BYTES;

use super::reading::{Harm, Reading};
use super::rules::Fold;
use crate::descriptor::sessions::{Container, Store};
use frames::Frames;

/// Reads one file. A failure is part of the reading, so that it costs no other file.
pub fn read(path: &Path, store: &Store, mut fold: Fold<'_>) -> Reading {
    if let Err(error) = feed(path, store, &mut fold) {
        fold.reading().note(Harm::Unreadable(format!("{error:#}")), 0);
    }
    fold.finish()
}

fn feed(path: &Path, store: &Store, fold: &mut Fold<'_>) -> Result<()> {
    if store.container == Container::Sqlite {
        return database::feed(path, store, fold);
    }
    let file = fs::File::open(path)?;
    if !path.extension().is_some_and(|it| it == "zst" || it == "zstd") {
        return feed_bytes(file, store, fold);
    }
    let mut frames = Frames::new(file)?;
    feed_bytes(&mut frames, store, fold)?;
    for harm in frames.harm {
        if harm == Harm::BadFrame && store.strict.is_some() {
            fold.reading().refuse("a compressed frame has a bad checksum or bad data".into());
        }
        fold.reading().note(harm, 0);
    }
    Ok(())
}

fn feed_bytes(input: impl Read, store: &Store, fold: &mut Fold<'_>) -> Result<()> {
    if store.container != Container::Json {
        return Ok(lines::feed(input, fold)?);
    }
    let mut document = Vec::new();
    input.take(MAX_RECORD_BYTES as u64 + 1).read_to_end(&mut document)?;
    ensure!(document.len() <= MAX_RECORD_BYTES, "larger than the limit of {} MiB", MAX_RECORD_BYTES >> 20);
    let _ = fold.feed(&document);
    ensure!(fold.reading().damage.iter().all(|it| it.harm != Harm::Torn), "not a whole JSON document");
    Ok(())
}
