//! Finds the files of a host's stores, and reads ids out of their paths. It opens none of them.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use foldhash::{HashMap, HashSet};
use globset::{Glob, GlobBuilder, GlobSet, GlobSetBuilder};
use indexmap::IndexMap;

use crate::base::files::is_absent;
use crate::base::machine::{Machine, slashed};
use crate::descriptor::Host;
use crate::descriptor::sessions::Store;
use crate::model::Scope;
use crate::sessions::rules::Names;

const HOLES: [&str; 4] = ["<session>", "<parent>", "<agent>", "<folder>"];
const MAX_DEPTH: usize = 16;

pub fn glob(source: &str) -> Result<Glob, String> {
    let glob = GlobBuilder::new(source).literal_separator(true).backslash_escape(true).build();
    glob.map_err(|error| error.kind().to_string())
}

/// A glob with named holes.
pub struct Pattern {
    pub glob: Glob,
    /// For each of `HOLES`: the part of the path that holds it, and the bytes before and after it there.
    holes: [Option<(usize, usize, usize)>; 4],
}

impl Pattern {
    pub fn new(source: &str) -> Result<Pattern, String> {
        let mut holes = [None; 4];
        for (index, part) in source.split('/').enumerate().filter(|(_, part)| part.contains('<')) {
            let found = HOLES.iter().enumerate().find_map(|(hole, it)| Some((hole, part.split_once(it)?)));
            let (hole, (before, after)) =
                found.ok_or_else(|| format!("the holes are {}", HOLES.join(", ")))?;
            let is_fixed = !format!("{before}{after}").contains(['*', '?', '[', '{', '<', '\\']);
            if !is_fixed || source.split('/').take(index).any(|it| it == "**") {
                return Err("a hole takes only plain text beside it, and no `**` before it".into());
            }
            holes[hole] = Some((index, before.len(), after.len()));
        }
        if source.split('/').any(|part| matches!(part, "" | "." | "..")) {
            return Err("it must lead down from the store's `root`".into());
        }
        let plain = HOLES.iter().fold(source.to_owned(), |source, hole| source.replace(hole, "*"));
        Ok(Pattern { glob: glob(&plain)?, holes })
    }

    /// What the holes stand for in a path that matches.
    pub fn names(&self, relative: &str) -> Names {
        let [session, parent, agent, folder] = self.holes.map(|hole| {
            let (index, before, after) = hole?;
            let part = relative.split('/').nth(index)?;
            part.get(before..part.len().checked_sub(after)?).map(String::from)
        });
        Names { session, parent, agent, folder }
    }

    /// Globs for the folders that lead to its files.
    fn folders(&self) -> impl Iterator<Item = Glob> {
        let source = self.glob.glob();
        source.match_indices('/').filter_map(|(at, _)| glob(&source[..at]).ok())
    }
}

pub struct Found {
    pub path: PathBuf,
    pub store: usize,
    pub names: Names,
    /// The position of its glob in the store.
    rank: usize,
}

#[derive(Default)]
pub struct Discovery {
    pub roots: Vec<PathBuf>,
    pub files: Vec<Found>,
    /// Files that only repeat others.
    pub repeats: usize,
    pub unreadable: Vec<(PathBuf, String)>,
}

pub fn discover(host: &Host, stores: &[Store], machine: &Arc<Machine>) -> Discovery {
    let mut by_root: IndexMap<PathBuf, Vec<usize>> = IndexMap::new();
    for (index, store) in stores.iter().enumerate() {
        let home = host.descriptor.home.iter().filter(|_| store.root.is_empty());
        for key in store.root.iter().chain(home).filter_map(|spec| host.key(spec, Scope::User, machine)) {
            by_root.entry(machine.absolute(Path::new(&key))).or_default().push(index);
        }
    }
    let mut discovery = Discovery::default();
    for (root, indexes) in &by_root {
        match root.metadata() {
            Ok(metadata) if metadata.is_dir() => discovery.walk(root, indexes, stores),
            Ok(_) => discovery.files.push(Found {
                path: root.clone(),
                store: indexes[0],
                names: Names::default(),
                rank: 0,
            }),
            Err(error) if is_absent(&error) => {}
            Err(error) => discovery.unreadable.push((root.clone(), error.to_string())),
        }
    }
    discovery.roots = by_root.into_keys().collect();
    discovery.files.sort_unstable_by(|a, b| {
        (a.store, a.rank, a.path.as_os_str()).cmp(&(b.store, b.rank, b.path.as_os_str()))
    });
    if stores.iter().any(|store| store.exclusive) {
        discovery.drop_superseded(stores);
    }
    discovery
}

fn set_of(globs: impl IntoIterator<Item = Glob>) -> GlobSet {
    let mut set = GlobSetBuilder::new();
    globs.into_iter().for_each(|glob| _ = set.add(glob));
    set.build().unwrap_or_default()
}

/// The `N` of `.vN.` in a file's name.
fn version(path: &Path) -> Option<u64> {
    path.file_name()?.to_str()?.split('.').find_map(|piece| piece.strip_prefix('v')?.parse().ok())
}

impl Discovery {
    fn walk(&mut self, root: &Path, indexes: &[usize], stores: &[Store]) {
        let patterns = indexes.iter().flat_map(|&store| {
            stores[store]
                .files
                .iter()
                .enumerate()
                .filter_map(move |(rank, it)| Some((store, rank, Pattern::new(it).ok()?)))
        });
        let patterns: Vec<(usize, usize, Pattern)> = patterns.collect();
        let files = set_of(patterns.iter().map(|(.., pattern)| pattern.glob.clone()));
        let folders =
            set_of(patterns.iter().flat_map(|(.., pattern)| pattern.folders()).collect::<HashSet<_>>());
        let skips: Vec<GlobSet> =
            stores.iter().map(|it| set_of(it.skip.iter().filter_map(|it| glob(it).ok()))).collect();
        let below = |path: &Path| slashed(path.strip_prefix(root).unwrap_or(path));
        let walk =
            walkdir::WalkDir::new(root).follow_links(true).min_depth(1).max_depth(MAX_DEPTH).into_iter();
        for entry in walk.filter_entry(|it| !it.file_type().is_dir() || folders.is_match(below(it.path()))) {
            match entry {
                Ok(entry) if entry.file_type().is_dir() => {}
                Ok(entry) => {
                    let relative = below(entry.path());
                    let Some(&first) = files.matches(&relative).first() else { continue };
                    let (store, rank, ref pattern) = patterns[first];
                    if skips[store].is_match(&relative) {
                        self.repeats += 1;
                    } else {
                        self.files.push(Found {
                            names: pattern.names(&relative),
                            path: entry.into_path(),
                            store,
                            rank,
                        });
                    }
                }
                Err(error) => {
                    let path = error.path().unwrap_or(root);
                    let matters =
                        path == root || files.is_match(below(path)) || folders.is_match(below(path));
                    let reason = error.io_error().filter(|_| matters);
                    self.unreadable.extend(reason.map(|reason| (path.to_owned(), reason.to_string())));
                }
            }
        }
    }

    fn drop_superseded(&mut self, stores: &[Store]) {
        let key = |file: &Found| Some((file.names.session.clone()?, file.names.agent.clone()));
        let standing = |file: &Found| (file.store, file.rank, std::cmp::Reverse(version(&file.path)));
        let mut best = HashMap::default();
        for file in self.files.iter().filter(|file| !stores[file.store].sidecar) {
            let known = best.entry(key(file)).or_insert_with(|| standing(file));
            *known = standing(file).min(*known);
        }
        let count = self.files.len();
        self.files.retain(|file| {
            let is_best = |key| best.get(&Some(key)).is_none_or(|best| *best == standing(file));
            !stores[file.store].exclusive || key(file).is_none_or(is_best)
        });
        self.repeats += count - self.files.len();
    }
}
