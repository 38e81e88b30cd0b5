//! A source's files in memory, with no link that leads anywhere.

use std::borrow::Cow;
use std::collections::BTreeSet;
use std::path::Path;
use std::sync::Arc;

use anyhow::{Context, Result, ensure};

use crate::base::files::LITTER;
use crate::base::git::Git;
use crate::base::keys;
use crate::base::machine::{Machine, slashed};
use crate::model::artifact::{Blob, Files};
use crate::reconcile::observe;

const MAX_FILES: usize = 100_000;
const MAX_BYTES: usize = 512 << 20;
/// How many links may lead one to the next.
const MAX_LINKS: usize = 8;

pub fn check_size(files: usize, bytes: usize) -> Result<()> {
    ensure!(
        files <= MAX_FILES && bytes <= MAX_BYTES,
        "a source holds at most {MAX_FILES} files and {} MiB",
        MAX_BYTES >> 20
    );
    Ok(())
}

/// The files and links of a folder, less what git ignores there.
pub fn read_folder(folder: &Path, machine: &Arc<Machine>) -> Result<Files> {
    let folder =
        dunce::canonicalize(folder).ok().filter(|it| it.is_dir()).context("there is no such folder")?;
    let git = Git::around(&folder, machine);
    // A folder that another repository ignores as a whole was named on purpose.
    let git = if git.ignores(&folder) { Git::none(machine) } else { git };
    let (mut files, mut bytes) = (Files::new(), 0);
    for path in git.files(&folder) {
        let key = slashed(path.strip_prefix(&folder)?);
        let blob = match observe(&path).context(key.clone())? {
            Some(blob @ Blob::Link(_)) => blob,
            Some(ref blob @ Blob::File { ref bytes, .. }) => {
                Blob::File { bytes: bytes.clone(), mode: blob.is_executable().then_some(0o755) }
            }
            _ => continue,
        };
        bytes += blob.bytes().len();
        files.insert(key, blob);
        check_size(files.len(), bytes)?;
    }
    Ok(files)
}

/// The files inside `folder`, by their whole paths.
pub fn below<'f>(files: &'f Files, folder: &str) -> impl Iterator<Item = (&'f String, &'f Blob)> + use<'f> {
    let opening = keys::below(folder, "");
    files.range(opening.clone()..).take_while(move |(path, _)| path.starts_with(&opening))
}

/// The files inside `folder`, by their paths from there.
pub fn inside(files: &Files, folder: &str) -> Files {
    let start = keys::below(folder, "").len();
    below(files, folder).map(|(path, blob)| (path[start..].to_owned(), blob.clone())).collect()
}

pub fn folders(files: &Files) -> BTreeSet<&str> {
    files.keys().flat_map(|path| keys::ancestors(path).skip(1)).collect()
}

/// Puts what each link leads to in its place. One that leaves the source, or leads nowhere, stays a link.
pub fn follow_links(mut files: Files) -> Result<Files> {
    files.retain(|path, _| !path.split('/').any(|part| LITTER.contains(&part)));
    let mut bytes: usize = files.values().map(|blob| blob.bytes().len()).sum();
    let is_link = |blob: &Blob| matches!(blob, Blob::Link(_));
    for _ in 0..MAX_LINKS {
        let links: Vec<(String, Blob)> =
            files.clone().into_iter().filter(|(_, blob)| is_link(blob)).collect();
        let mut has_followed = false;
        for (path, link) in links {
            let Blob::Link(target) = link else { continue };
            let target = keys::resolve(keys::parent(&path), &slashed(&target)).filter(|_| !target.has_root());
            let Some(target) = target else { continue };
            let mut copies = inside(&files, &target);
            copies.extend(files.get(&target).map(|blob| (String::new(), blob.clone())));
            // A link among them is followed first, from where it stands.
            if copies.is_empty() || copies.values().any(is_link) {
                continue;
            }
            bytes += copies.values().map(|blob| blob.bytes().len()).sum::<usize>();
            check_size(files.len() + copies.len(), bytes)?;
            files.remove(&path);
            let place =
                |inner: String| if inner.is_empty() { path.clone() } else { keys::below(&path, &inner) };
            files.extend(copies.into_iter().map(|(inner, blob)| (place(inner), blob)));
            has_followed = true;
        }
        if !has_followed {
            break;
        }
    }
    Ok(files)
}

/// A file's text, as our loaders would decode it.
pub fn decoded(blob: &Blob) -> Cow<'_, str> {
    encoding_rs::UTF_8.decode(blob.bytes()).0
}

/// The same, unless the file is binary.
pub fn text_of(blob: &Blob) -> Option<Cow<'_, str>> {
    let has_a_bom = encoding_rs::Encoding::for_bom(blob.bytes()).is_some();
    (has_a_bom || memchr::memchr(0, blob.bytes()).is_none()).then(|| decoded(blob))
}
