//! The file format of journals, backups and originals: one line of JSON, then the files' bytes.

use std::borrow::Cow;
use std::io::{BufRead, BufWriter, Read, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use serde::{Deserialize, Serialize};

use super::change::{Change, create_new};
use crate::document::Format;
use crate::model::artifact::{Blob, Bytes, Slot};

const VERSION: u32 = 1;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Heading {
    pub command: String,
    /// Seconds since 1970.
    pub time: i64,
    /// The folder of the manifest.
    pub root: PathBuf,
}

#[derive(Serialize, Deserialize)]
struct Index<'a> {
    version: u32,
    #[serde(flatten)]
    heading: Heading,
    changes: Vec<Entry<'a>>,
    /// The length of each run of bytes that follows.
    lengths: Vec<usize>,
}

#[derive(Serialize, Deserialize)]
struct Entry<'a> {
    path: Cow<'a, Path>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    before: Option<Stored>,
    after: Option<Stored>,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    durable: bool,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    format: Option<Format>,
    #[serde(default, skip_serializing_if = "<[_]>::is_empty")]
    slots: Cow<'a, [Slot]>,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
enum Stored {
    File { run: usize, mode: Option<u32> },
    Link(PathBuf),
    Folder(Option<u32>),
}

/// Writes the archive whole or not at all, for the user's eyes only.
pub fn write<'a>(path: &Path, heading: &Heading, changes: &'a [Change], sync: bool) -> Result<()> {
    // Copies of one skill share their bytes, and are stored once.
    let mut runs: Vec<Bytes> = Vec::new();
    let mut known = foldhash::HashMap::default();
    let mut store = |blob: &Option<Blob>| {
        blob.as_ref().map(|blob| match blob {
            Blob::File { bytes, mode } => {
                let run = *known.entry((bytes.as_ptr(), bytes.len())).or_insert(runs.len());
                runs.extend((run == runs.len()).then(|| bytes.clone()));
                Stored::File { run, mode: *mode }
            }
            Blob::Link(target) => Stored::Link(target.clone()),
            Blob::Folder(mode) => Stored::Folder(*mode),
            Blob::Unread => Stored::Folder(None),
        })
    };
    let entry = |Change { path, before, after, durable, format, slots }: &'a Change| Entry {
        path: path.into(),
        before: store(before),
        after: store(after),
        durable: *durable,
        format: *format,
        slots: slots.into(),
    };
    let changes = changes.iter().map(entry).collect();
    let index = Index {
        version: VERSION,
        heading: heading.clone(),
        changes,
        lengths: runs.iter().map(|run| run.len()).collect(),
    };

    let partial = path.with_extension("partial");
    let _ = std::fs::remove_file(&partial);
    let mut file = BufWriter::with_capacity(1 << 16, create_new(&partial, Some(0o600))?);
    let partial = tempfile::TempPath::try_from_path(partial)?;
    serde_json::to_writer(&mut file, &index)?;
    file.write_all(b"\n")?;
    runs.iter().try_for_each(|run| file.write_all(run))?;
    let file = file.into_inner()?;
    if sync {
        file.sync_all()?;
    }
    Ok(partial.persist(path)?)
}

pub fn read(path: &Path) -> Result<(Heading, Vec<Change>)> {
    let mut file = std::io::BufReader::new(std::fs::File::open(path)?);
    let mut line = String::new();
    file.read_line(&mut line)?;
    let index: Index<'_> = serde_json::from_str(&line)?;
    ensure!(index.version == VERSION, "it has version {}, which needs a newer adapters", index.version);
    let mut runs: Vec<Bytes> = Vec::new();
    for &length in &index.lengths {
        let mut run = Vec::new();
        ensure!(file.by_ref().take(length as u64).read_to_end(&mut run)? == length, "it is cut short");
        runs.push(run.into());
    }
    let blob = |stored: Stored| -> Result<Blob> {
        Ok(match stored {
            Stored::File { run, mode } => {
                Blob::File { bytes: runs.get(run).context("it is damaged")?.clone(), mode }
            }
            Stored::Link(target) => Blob::Link(target),
            Stored::Folder(mode) => Blob::Folder(mode),
        })
    };
    let change = |Entry { path, before, after, durable, format, slots }: Entry<'_>| {
        Ok(Change {
            path: path.into_owned(),
            before: before.map(blob).transpose()?,
            after: after.map(blob).transpose()?,
            durable,
            format,
            slots: slots.into_owned(),
        })
    };
    Ok((index.heading, index.changes.into_iter().map(change).collect::<Result<_>>()?))
}
