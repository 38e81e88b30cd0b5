//! Finds the files that a manifest names, without leaving the project.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use globset::GlobBuilder;
use walkdir::WalkDir;

use super::disk::confine;
use crate::base::files::{self, LITTER};
use crate::base::keys;
use crate::base::machine::{Machine, normalize, slashed};
use crate::document::MAX_DEPTH;
use crate::model::artifact::{Blob, Files};

const MAX_FILES: usize = 10_000;
const MAX_BYTES: usize = 256 << 20;

/// A path that a manifest's path or glob matches.
pub struct Match {
    /// As it is named, with no link followed.
    pub path: PathBuf,
    pub key: String,
    /// Its path from where the glob's first wildcard stands; or its name, if it is named outright.
    pub inner: String,
    pub is_named: bool,
}

pub struct Sources<'a> {
    /// The real folder of the manifest.
    pub root: &'a Path,
    /// True for a project, whose manifest is not trusted.
    pub confined: bool,
    pub machine: &'a Machine,
}

impl Sources<'_> {
    /// What messages call a path.
    pub fn name(&self, path: &Path) -> String {
        path.strip_prefix(self.root).map_or_else(|_| self.machine.show(&self.machine.key(path)), slashed)
    }

    /// `path` with its links followed.
    pub fn real(&self, path: &Path) -> Result<PathBuf> {
        let real = files::follow(self.root, path.strip_prefix(self.root).unwrap_or(path));
        let checked = real.and_then(|real| if self.confined { confine(self.root, real) } else { Ok(real) });
        checked.with_context(|| self.name(path))
    }

    /// Every file below the real folder `folder`.
    pub fn files(&self, folder: &Path) -> Result<Files> {
        let mut files = Files::new();
        let open_to = reach(&std::fs::metadata(folder)?);
        collect((folder, open_to), "", self, &mut files, &mut 0).map(|()| files)
    }

    pub fn key(&self, path: &Path) -> String {
        let path = normalize(path);
        match path.strip_prefix(self.root) {
            Ok(inside) if self.confined => slashed(inside),
            _ => self.machine.key(&path),
        }
    }

    fn locate(&self, path: &str) -> PathBuf {
        if path.starts_with('~') { self.machine.absolute(Path::new(path)) } else { self.root.join(path) }
    }

    /// True if `pattern` would match `key`, or a folder above it, were it there.
    pub fn covers(&self, pattern: &str, key: &str) -> bool {
        let pattern = self.key(&self.locate(&pattern.replace('\\', "/")));
        let glob = GlobBuilder::new(&pattern).literal_separator(true).build().map(|it| it.compile_matcher());
        glob.is_ok_and(|glob| keys::ancestors(key).any(|it| glob.is_match(it)))
    }

    /// What `pattern` matches, sorted.
    pub fn matches(&self, pattern: &str) -> Result<Vec<Match>> {
        let pattern = pattern.replace('\\', "/");
        let pattern = pattern.trim_end_matches('/');
        let Some(first_sign) = pattern.find(['*', '?', '[', '{']).filter(|_| !self.locate(pattern).exists())
        else {
            let path = self.locate(pattern);
            ensure!(self.real(&path)?.exists(), "{} does not exist", self.name(&path));
            let key = self.key(&path);
            return Ok(vec![Match { inner: keys::file_name(&key).to_owned(), key, path, is_named: true }]);
        };
        let (named, glob) = pattern.split_at(pattern[..first_sign].rfind('/').map_or(0, |slash| slash + 1));
        let named = self.locate(named);
        let base = self.real(&named)?;
        // The usual glob needs no matcher, and compiling one takes a share of a whole run.
        let matcher =
            (glob != "*").then(|| GlobBuilder::new(glob).literal_separator(true).build()).transpose()?;
        let matcher = matcher.map(|glob| glob.compile_matcher());
        let depth = if glob.contains("**") { MAX_DEPTH } else { glob.split('/').count() };
        let shows_hidden = glob.starts_with('.') || glob.contains("/.");
        let visible = |entry: &walkdir::DirEntry| {
            shows_hidden || !entry.file_name().as_encoded_bytes().starts_with(b".")
        };
        let mut paths = Vec::new();
        if base.is_dir() {
            for entry in WalkDir::new(&base)
                .min_depth(1)
                .max_depth(depth)
                .sort_by_file_name()
                .into_iter()
                .filter_entry(visible)
            {
                let entry = entry?;
                let inner = entry.path().strip_prefix(&base)?;
                if matcher.as_ref().is_none_or(|matcher| matcher.is_match(inner)) {
                    let path = named.join(inner);
                    paths.push(Match { key: self.key(&path), path, inner: slashed(inner), is_named: false });
                }
            }
        }
        Ok(paths)
    }
}

pub fn check_size(files: usize, bytes: usize) -> Result<()> {
    let mebibytes = MAX_BYTES >> 20;
    ensure!(
        files <= MAX_FILES && bytes <= MAX_BYTES,
        "a skill or pack holds at most {MAX_FILES} files and {mebibytes} MiB"
    );
    Ok(())
}

/// The permissions of those who may enter a folder.
fn reach(folder: &std::fs::Metadata) -> u32 {
    let mode = files::mode(folder).filter(|_| cfg!(unix)).unwrap_or(0o777);
    [0o070, 0o007].into_iter().filter(|class| mode & class & 0o111 != 0).fold(0o700, |all, class| all | class)
}

/// A link is copied as what it leads to, since the copy stands elsewhere. A file keeps only the
/// permissions that its folders are `open_to`, since the copy's folders are open to all.
fn collect(
    (folder, open_to): (&Path, u32),
    prefix: &str,
    sources: &Sources<'_>,
    files: &mut Files,
    bytes: &mut usize,
) -> Result<()> {
    ensure!(
        prefix.matches('/').count() < MAX_DEPTH / 2,
        "its folders are nested too deep, or link in a circle"
    );
    for entry in std::fs::read_dir(folder)? {
        let entry = entry?;
        let name = entry.file_name().into_string().ok().context("a file's name is not UTF-8")?;
        if LITTER.contains(&name.as_str()) {
            continue;
        }
        let relative = format!("{prefix}{name}");
        let path = if entry.file_type()?.is_symlink() { sources.real(&entry.path())? } else { entry.path() };
        let metadata = std::fs::metadata(&path).context(relative.clone())?;
        if metadata.is_dir() {
            ensure!(!folder.starts_with(&path), "{relative} links to a folder that holds it");
            collect((&path, open_to & reach(&metadata)), &format!("{relative}/"), sources, files, bytes)?;
            continue;
        }
        let content = files::read_known(&path, &metadata, files::MAX_FILE_BYTES).context(relative.clone())?;
        *bytes += content.len();
        check_size(files.len() + 1, *bytes)?;
        let mode = files::mode(&metadata).map(|mode| mode & open_to);
        files.insert(relative, Blob::File { bytes: content.into(), mode });
    }
    Ok(())
}
