//! Finds the files that a manifest names, without leaving the project.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context, Result, ensure};
use walkdir::WalkDir;

use super::disk::confine;
use crate::base::files::{self, LITTER};
use crate::base::git::{Absent, Git};
use crate::base::globs;
use crate::base::keys;
use crate::base::machine::{Machine, normalize, slashed};
use crate::base::memo::Memo;
use crate::document::MAX_DEPTH;
use crate::model::artifact::{Blob, Files};

const MAX_FILES: usize = 10_000;
const MAX_BYTES: usize = 256 << 20;
/// How often the links in a skill or pack may lead to one folder.
const MAX_VISITS: usize = 16;

/// A path that a manifest's path or glob matches.
pub struct Match {
    /// As it is named, with no link followed.
    pub path: PathBuf,
    pub key: String,
    /// Its path from where the glob's first wildcard stands; or its name, if it is named outright.
    pub inner: String,
    pub is_named: bool,
    /// Git ignores it, so it is no source for the team. It need not exist.
    pub is_ignored: bool,
}

pub struct Sources<'a> {
    /// The real folder of the manifest.
    pub root: &'a Path,
    /// True for a project, whose manifest is not trusted.
    pub confined: bool,
    pub machine: &'a Machine,
    git: Arc<Git>,
    /// True for one person's manifest.
    reads_ignored: bool,
    /// Where each source, and each folder that holds one, leads.
    followed: Memo<PathBuf>,
}

impl<'a> Sources<'a> {
    pub fn new(root: &'a Path, confined: bool, machine: &'a Machine) -> Sources<'a> {
        let shared = Arc::new(machine.clone());
        let git = if confined { Git::around(root, &shared) } else { Git::none(&shared) };
        Sources::in_repository(root, confined, machine, git.into())
    }

    pub fn in_repository(root: &'a Path, confined: bool, machine: &'a Machine, git: Arc<Git>) -> Sources<'a> {
        Sources { root, confined, machine, git, reads_ignored: false, followed: Memo::default() }
    }

    pub fn with_ignored(self) -> Sources<'a> {
        Sources { reads_ignored: true, ..self }
    }

    /// True if git ignores `path`, or what it leads to, and that keeps it from being a source.
    fn is_ignored(&self, path: &Path) -> bool {
        let path = normalize(path);
        let is_ignored = |path: &Path| self.git.ignores_even_if_absent(path);
        let leads_to_ignored = || self.real(&path).is_ok_and(|real| real != path && is_ignored(&real));
        !self.reads_ignored && self.git.top().is_some() && (is_ignored(&path) || leads_to_ignored())
    }

    /// Fails if git has not checked out something that `glob` could match below the real folder `base`.
    /// Going on would take out what was installed from it.
    fn check_present(&self, base: &Path, glob: &str) -> Result<()> {
        let absent = self.git.absent(base);
        if absent.is_empty() {
            return Ok(());
        }
        let matcher = |glob: &str| globs::parse(glob).map(|it| it.compile_matcher());
        let whole = matcher(glob)?;
        let leads: Vec<_> = keys::ancestors(glob).filter_map(|lead| matcher(lead).ok()).collect();
        for Absent { path, is_submodule, is_folder } in absent {
            let inner = slashed(path.strip_prefix(base).unwrap_or(Path::new("")));
            let could_match = glob.is_empty()
                || inner.is_empty()
                || keys::ancestors(&inner).any(|it| whole.is_match(it))
                || (is_folder && leads.iter().any(|lead| lead.is_match(&inner)));
            let name = self.name(&path);
            ensure!(
                !(could_match && is_submodule),
                "{name} is an empty submodule; run `git submodule update --init`"
            );
            ensure!(
                !could_match,
                "a sparse checkout leaves out {name}; add it with `git sparse-checkout add`"
            );
        }
        Ok(())
    }

    /// What messages call a path.
    pub fn name(&self, path: &Path) -> String {
        path.strip_prefix(self.root).map_or_else(|_| self.machine.show(&self.machine.key(path)), slashed)
    }

    /// `path` with its links followed.
    pub fn real(&self, path: &Path) -> Result<PathBuf> {
        let real = self.follow(path.strip_prefix(self.root).unwrap_or(path));
        let checked = real.and_then(|real| if self.confined { confine(self.root, real) } else { Ok(real) });
        checked.with_context(|| self.name(path))
    }

    fn follow(&self, relative: &Path) -> Result<PathBuf> {
        match (relative.to_str(), relative.parent(), relative.file_name()) {
            (Some(key), Some(folder), Some(name)) => {
                self.followed.get_or_try(key, || self.git.follow(&self.follow(folder)?, Path::new(name)))
            }
            _ => self.git.follow(self.root, relative),
        }
    }

    /// Every file below the real folder `folder`, less what git ignores in it.
    pub fn files(&self, folder: &Path) -> Result<Files> {
        let skips_ignored = !self.git.ignores_as(folder, true);
        let (files, bytes, visits) = Default::default();
        let mut collector = Collector { sources: self, skips_ignored, files, bytes, visits };
        collector.collect(folder, reach(&std::fs::metadata(folder)?), "")?;
        Ok(collector.files)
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
        let glob = globs::parse(&pattern).map(|it| it.compile_matcher());
        glob.is_ok_and(|glob| keys::ancestors(key).any(|it| glob.is_match(it)))
    }

    /// What `pattern` matches, sorted.
    pub fn matches(&self, pattern: &str) -> Result<Vec<Match>> {
        let pattern = pattern.replace('\\', "/");
        let pattern = pattern.trim_end_matches('/');
        let Some(first_sign) = pattern.find(['*', '?', '[', '{']).filter(|_| !self.locate(pattern).exists())
        else {
            let path = self.locate(pattern);
            let is_ignored = self.is_ignored(&path);
            if !is_ignored {
                let real = self.real(&path)?;
                self.check_present(&real, "")?;
                ensure!(real.exists(), "{} does not exist", self.name(&path));
            }
            let key = self.key(&path);
            let inner = keys::file_name(&key).to_owned();
            return Ok(vec![Match { inner, key, path, is_named: true, is_ignored }]);
        };
        let (named, glob) = pattern.split_at(pattern[..first_sign].rfind('/').map_or(0, |slash| slash + 1));
        let named = self.locate(named);
        let base = self.real(&named)?;
        self.check_present(&base, glob)?;
        let is_behind_ignored_link = base != normalize(&named) && self.is_ignored(&named);
        // The usual glob needs no matcher, and compiling one takes a share of a whole run.
        let matcher = (glob != "*").then(|| globs::parse(glob)).transpose()?;
        let matcher = matcher.map(|glob| glob.compile_matcher());
        let depth = if glob.contains("**") { MAX_DEPTH } else { glob.split('/').count() };
        let shows_hidden = glob.starts_with('.') || glob.contains("/.");
        let visible = |entry: &walkdir::DirEntry| {
            shows_hidden || !entry.file_name().as_encoded_bytes().starts_with(b".")
        };
        let mut paths = Vec::new();
        if base.is_dir() {
            let walk = WalkDir::new(&base).min_depth(1).max_depth(depth);
            let mut entries = walk.into_iter().filter_entry(visible);
            while let Some(entry) = entries.next().transpose()? {
                let inner = entry.path().strip_prefix(&base)?;
                let is_folder = entry.file_type().is_dir();
                if is_folder && !self.reads_ignored && self.git.ignores_as(entry.path(), true) {
                    entries.skip_current_dir();
                }
                if matcher.as_ref().is_none_or(|matcher| matcher.is_match(inner)) {
                    let is_ignored = is_behind_ignored_link || self.is_ignored(entry.path());
                    if let Some(Ok(real)) = entry.path_is_symlink().then(|| self.real(entry.path())) {
                        self.check_present(&real, "")?;
                    }
                    let path = named.join(inner);
                    let (key, inner) = (self.key(&path), slashed(inner));
                    paths.push(Match { key, path, inner, is_named: false, is_ignored });
                }
            }
        }
        // A sorted walk would list the folders at its last level too.
        paths.sort_by(|one, other| one.path.cmp(&other.path));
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

struct Collector<'a> {
    sources: &'a Sources<'a>,
    skips_ignored: bool,
    files: Files,
    bytes: usize,
    visits: HashMap<PathBuf, usize>,
}

impl Collector<'_> {
    /// A link is copied as what it leads to, since the copy stands elsewhere. A file keeps only the
    /// permissions that its folders are `open_to`, since the copy's folders are open to all.
    fn collect(&mut self, folder: &Path, open_to: u32, prefix: &str) -> Result<()> {
        ensure!(
            prefix.matches('/').count() < MAX_DEPTH / 2,
            "its folders are nested too deep, or link in a circle"
        );
        let visits = self.visits.entry(folder.to_owned()).or_default();
        *visits += 1;
        ensure!(
            *visits <= MAX_VISITS,
            "its links lead to one folder too often: {}",
            self.sources.name(folder)
        );
        let git = &self.sources.git;
        for entry in std::fs::read_dir(folder)? {
            let (entry, skips_ignored) = (entry?, self.skips_ignored);
            let (mut path, kind) = (entry.path(), entry.file_type()?);
            if skips_ignored && git.ignores_as(&path, kind.is_dir()) {
                continue;
            }
            let name = entry.file_name().into_string().ok().context("a file's name is not UTF-8")?;
            if LITTER.contains(&name.as_str()) {
                continue;
            }
            let relative = format!("{prefix}{name}");
            if kind.is_symlink() || git.link_as_text(&path).is_some() {
                path = self.sources.real(&path)?;
                if skips_ignored && git.ignores_even_if_absent(&path) {
                    continue;
                }
                self.sources.check_present(&path, "")?;
            }
            let metadata = std::fs::metadata(&path).context(relative.clone())?;
            if metadata.is_dir() {
                ensure!(!folder.starts_with(&path), "{relative} links to a folder that holds it");
                self.collect(&path, open_to & reach(&metadata), &format!("{relative}/"))?;
                continue;
            }
            let content =
                files::read_known(&path, &metadata, files::MAX_FILE_BYTES).context(relative.clone())?;
            self.bytes += content.len();
            check_size(self.files.len() + 1, self.bytes)?;
            let mode = files::mode(&metadata).map(|mode| mode & open_to);
            self.files.insert(relative, Blob::File { bytes: content.into(), mode });
        }
        Ok(())
    }
}
