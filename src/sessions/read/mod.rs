//! Finds a host's files, and hands their records to a fold, whatever holds them.

mod database;
mod discover;
mod frames;
mod lines;
mod resume;
mod stamp;

use std::fs::File;
use std::io::{Read, Seek, SeekFrom};
use std::path::Path;

use anyhow::{Result, ensure};

pub use database::check_query;
pub use discover::{Discovery, Found, Pattern, discover, glob};
pub use lines::MAX_RECORD_BYTES;
pub use resume::Checkpoint;
pub use stamp::{Stamp, milliseconds};

use super::reading::{Harm, Reading};
use super::rules::Fold;
use crate::descriptor::sessions::{Container, Store};
use frames::Frames;

/// Reads one file, or what was added to it since an `earlier` reading. A failure is part of the
/// reading, so that it costs no other file.
pub fn read(
    found: &Found,
    store: &Store,
    mut fold: Fold<'_>,
    earlier: Option<(Reading, Checkpoint)>,
) -> (Reading, Option<Checkpoint>) {
    let is_compressed = found.path.extension().is_some_and(|it| it == "zst" || it == "zstd");
    let digest = match store.container {
        Container::Sqlite => database::feed(&found.path, store, &mut fold).map(|()| None),
        _ if is_compressed => feed_frames(&found.path, store, &mut fold).map(|()| None),
        Container::Json => feed_document(found, &mut fold).map(|()| None),
        Container::Jsonl | Container::Text => feed_log(found, &mut fold, earlier),
    };
    match digest {
        Ok(Some(digest)) => {
            let (reading, bookmark) = fold.pause();
            (reading, bookmark.map(|bookmark| Checkpoint { length: found.stamp.size, digest, bookmark }))
        }
        Ok(None) => (fold.finish(), None),
        Err(error) => {
            fold.reading().note(Harm::Unreadable(format!("{error:#}")), 0);
            (fold.finish(), None)
        }
    }
}

/// Reads as far as the file's stamp says, so that the two agree while the host writes on. Gives a
/// digest if a later reading can go on from there.
fn feed_log(
    found: &Found,
    fold: &mut Fold<'_>,
    earlier: Option<(Reading, Checkpoint)>,
) -> Result<Option<u64>> {
    let mut file = File::open(&found.path)?;
    let mut start = 0;
    if let Some((reading, checkpoint)) = earlier {
        if resume::digest(&file, checkpoint.length).is_ok_and(|digest| digest == checkpoint.digest) {
            start = checkpoint.length;
            fold.resume(reading, checkpoint.bookmark);
        }
        file.seek(SeekFrom::Start(start))?;
    }
    let size = found.stamp.size;
    let ends_a_line = lines::feed((&file).take(size - start), fold)?;
    if !ends_a_line || size < resume::FROM_BYTES {
        return Ok(None);
    }
    Ok(resume::digest(&file, size).ok())
}

fn feed_document(found: &Found, fold: &mut Fold<'_>) -> Result<()> {
    feed_whole(File::open(&found.path)?, found.stamp.size, fold)
}

fn feed_frames(path: &Path, store: &Store, fold: &mut Fold<'_>) -> Result<()> {
    let mut frames = Frames::new(File::open(path)?)?;
    if store.container == Container::Json {
        feed_whole(&mut frames, 0, fold)?;
    } else {
        lines::feed(&mut frames, fold)?;
    }
    for harm in frames.harm {
        if harm == Harm::BadFrame && store.strict.is_some() {
            fold.reading().refuse("a compressed frame has a bad checksum or bad data".into());
        }
        fold.reading().note(harm, 0);
    }
    Ok(())
}

fn feed_whole(input: impl Read, likely_size: u64, fold: &mut Fold<'_>) -> Result<()> {
    let mut document = Vec::with_capacity(MAX_RECORD_BYTES.min(likely_size as usize) + 1);
    input.take(MAX_RECORD_BYTES as u64 + 1).read_to_end(&mut document)?;
    ensure!(document.len() <= MAX_RECORD_BYTES, "larger than the limit of {} MiB", MAX_RECORD_BYTES >> 20);
    let _ = fold.feed(&document);
    ensure!(fold.reading().damage.iter().all(|it| it.harm != Harm::Torn), "not a whole JSON document");
    Ok(())
}
