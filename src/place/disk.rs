//! From keys to real paths. This is the boundary that a cloned project cannot cross.

use std::collections::{BTreeMap, BTreeSet};
use std::fs::{DirEntry, FileType};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, OnceLock};

use anyhow::{Context, Result, ensure};
use foldhash::HashMap;

use super::Workspace;
use crate::base::git::IGNORE_FILE;
use crate::base::machine::{is_user_key, slashed, stays_inside};
use crate::base::memo::Memo;
use crate::base::{files, keys};
use crate::descriptor::USED_FOLDER;
use crate::descriptor::{Holds, Host};
use crate::model::Scope;
use crate::model::artifact::{Artifact, Slot};

/// `real`, if it is one of the project's own files.
pub fn confine(root: &Path, real: PathBuf) -> Result<PathBuf> {
    let inside = real.strip_prefix(root).ok().context("it leads outside the project")?;
    ensure!(inside.iter().all(|part| !part.eq_ignore_ascii_case(".git")), "it leads into .git");
    Ok(real)
}

pub struct Disk<'a> {
    pub workspace: &'a Workspace,
    folders: Memo<PathBuf>,
    aliases: Memo<String>,
    existing: Memo<bool>,
    ignored_links: Memo<Option<String>>,
    private: Memo<bool>,
    personal_places: OnceLock<BTreeSet<String>>,
    /// The first key under which each real path in the home was met.
    first_keys: Mutex<HashMap<PathBuf, String>>,
    declared: OnceLock<BTreeMap<String, Holds>>,
}

impl<'a> Disk<'a> {
    pub fn new(workspace: &'a Workspace) -> Disk<'a> {
        let (folders, aliases, existing) = Default::default();
        Disk {
            workspace,
            folders,
            aliases,
            existing,
            ignored_links: Memo::default(),
            private: Memo::default(),
            personal_places: OnceLock::new(),
            first_keys: Mutex::default(),
            declared: OnceLock::new(),
        }
    }

    /// The real path of `key`, with every link followed.
    pub fn real(&self, key: &str) -> Result<PathBuf> {
        let path = self.unfollowed(key)?;
        let (Some(folder), Some(name)) = (path.parent(), path.file_name()) else { return Ok(path) };
        self.checked(key, self.workspace.git.follow(folder, Path::new(name)))
    }

    /// The real path of `key`, except that it may itself be a link.
    pub fn unfollowed(&self, key: &str) -> Result<PathBuf> {
        let Workspace { machine, root, .. } = self.workspace;
        ensure!(is_user_key(key) || stays_inside(key), "{key}: it leads outside the project");
        let Some((folder, name)) =
            key.rsplit_once('/').filter(|(folder, name)| !folder.is_empty() && *name != "..")
        else {
            return Ok(if is_user_key(key) { machine.absolute(Path::new(key)) } else { root.join(key) });
        };
        let follow = || match is_user_key(key) {
            true => files::follow(root, &machine.absolute(Path::new(folder))),
            false => self.workspace.git.follow(root, Path::new(folder)),
        };
        let mut path = self.folders.get_or_try(folder, || self.checked(key, follow()))?;
        path.push(name);
        Ok(path)
    }

    fn checked(&self, key: &str, real: Result<PathBuf>) -> Result<PathBuf> {
        real.and_then(|real| if is_user_key(key) { Ok(real) } else { confine(&self.workspace.root, real) })
            .with_context(|| {
                format!("{} is behind a link that is not followed", self.workspace.machine.show(key))
            })
    }

    /// The key of a real path on the same side as `like`: in the project, or outside.
    pub fn key_of(&self, real: &Path, like: &str) -> String {
        match real.strip_prefix(&self.workspace.root) {
            Ok(inside) if !is_user_key(like) => slashed(inside),
            _ => self.workspace.machine.key(real),
        }
    }

    /// One key for all the keys that lead to the same place.
    pub fn alias(&self, key: &str) -> String {
        let find = || {
            let real = self.real(key)?;
            if is_user_key(key) {
                let mut first_keys = self.first_keys.lock().expect("no holder panics");
                return Ok(first_keys.entry(real).or_insert_with(|| key.to_owned()).clone());
            }
            let reached = self.key_of(&real, key);
            let is_place = || keys::divisions(&reached).any(|(_, rest)| self.declared().contains_key(rest));
            Ok(if reached != key && is_place() { reached } else { key.to_owned() })
        };
        self.aliases.get_or_try(key, find).unwrap_or_else(|_| key.to_owned())
    }

    pub fn exists(&self, key: &str) -> bool {
        self.existing.get_or_try(key, || Ok(self.unfollowed(key)?.exists())).unwrap_or(false)
    }

    /// True for a project's file or folder that git ignores.
    pub fn is_ignored(&self, key: &str) -> bool {
        !is_user_key(key) && self.unfollowed(key).is_ok_and(|path| self.workspace.git.ignores(&path))
    }

    /// Like [`Disk::is_ignored`], for what need not exist yet.
    pub fn is_ignored_as(&self, key: &str, is_folder: bool) -> bool {
        let git = &self.workspace.git;
        !is_user_key(key) && self.unfollowed(key).is_ok_and(|path| git.ignores_as(&path, is_folder))
    }

    pub fn is_ignored_for(&self, artifact: &Artifact) -> bool {
        self.is_ignored_as(&artifact.file, artifact.is_folder())
    }

    /// The first link on the way to `key` that git ignores; `with_last` lets that be `key` itself.
    pub fn ignored_link(&self, key: &str, with_last: bool) -> Option<String> {
        let Workspace { root, git, .. } = self.workspace;
        let key = if with_last { key } else { keys::parent(key) };
        if git.top().is_none() || is_user_key(key) || key.is_empty() {
            return None;
        }
        let find = || {
            let is_one = root.join(key).is_symlink() && git.ignores_as(&root.join(key), false);
            Ok(self.ignored_link(key, false).or(is_one.then(|| key.to_owned())))
        };
        self.ignored_links.get_or_try(key, find).ok()?
    }

    /// True if a clone would not find at `key` what we find there, because git ignores it or a link to it.
    pub fn is_private(&self, key: &str) -> bool {
        let git = &self.workspace.git;
        if git.top().is_none() || is_user_key(key) {
            return false;
        }
        let is_absent = |real: PathBuf| git.ignores(&real) || self.holds_only_ignored(&real);
        let find = || Ok(self.ignored_link(key, true).is_some() || self.real(key).is_ok_and(is_absent));
        self.private.get_or_try(key, find).unwrap_or(false)
    }

    /// True for a real folder of the project that holds something, but nothing that git would commit.
    pub fn holds_only_ignored(&self, folder: &Path) -> bool {
        let Workspace { root, git, .. } = self.workspace;
        if git.top().is_none() || folder == root || !folder.starts_with(root) || !folder.is_dir() {
            return false;
        }
        let mut entries = git.walk(folder).peekable();
        entries.peek().is_some() && entries.all(|entry| entry.is_ignored)
    }

    /// True if a descriptor names this file, in any folder, as one person's own.
    pub fn is_personal_place(&self, key: &str) -> bool {
        let Workspace { machine, catalog, .. } = self.workspace;
        let places = self.personal_places.get_or_init(|| {
            let spots = |host: &'a Host| {
                host.surfaces().into_iter().flat_map(|it| host.spots(it, Scope::Project, machine))
            };
            catalog.hosts().flat_map(spots).filter(|spot| spot.place.personal).map(|spot| spot.key).collect()
        });
        keys::divisions(key).any(|(_, rest)| places.contains(rest))
    }

    pub fn read(&self, key: &str) -> Result<Option<Vec<u8>>> {
        files::read(&self.real(key)?, files::MAX_FILE_BYTES).with_context(|| self.workspace.machine.show(key))
    }

    /// The keys that exist and match `pattern`, which may have one `*` in its last part.
    pub fn matching(&self, pattern: &str) -> Vec<String> {
        let (folder, name) = pattern.rsplit_once('/').unwrap_or(("", pattern));
        let Some((start, end)) = name.split_once('*') else {
            return self.exists(pattern).then(|| pattern.to_owned()).into_iter().collect();
        };
        let fits = |key: &String| keys::file_name(key).starts_with(start) && key.ends_with(end);
        self.listing(folder).into_iter().map(|(key, _)| key).filter(fits).collect()
    }

    /// The key and kind of all that `folder` holds, sorted.
    fn listing(&self, folder: &str) -> Vec<(String, FileType)> {
        let entries = self.real(folder).ok().and_then(|folder| std::fs::read_dir(folder).ok());
        let describe = |entry: DirEntry| {
            Some((format!("{folder}/{}", entry.file_name().to_str()?), entry.file_type().ok()?))
        };
        let mut listing: Vec<_> = entries.into_iter().flatten().flatten().filter_map(describe).collect();
        listing.sort_unstable_by(|one, other| one.0.cmp(&other.0));
        listing
    }

    /// The key of each file below `folder`, through links too.
    pub fn files_below(&self, folder: &str) -> Vec<String> {
        let Ok(real) = self.real(folder) else { return Vec::new() };
        let (mut files, mut pending) = (Vec::new(), vec![folder.to_owned()]);
        // Links can lead in circles, or many times to one folder.
        let mut entered = foldhash::HashSet::from_iter([real]);
        while let Some(folder) = pending.pop() {
            for (key, kind) in self.listing(&folder) {
                if files::LITTER.contains(&keys::file_name(&key)) {
                    continue;
                }
                let may_be_link = !kind.is_file() || !self.workspace.git.has_links();
                match may_be_link.then(|| self.real(&key)) {
                    Some(Ok(real)) if real.is_dir() => pending.extend(entered.insert(real).then_some(key)),
                    _ => files.push(key),
                }
            }
        }
        files.sort();
        files
    }

    /// Every place in a project that some descriptor lets us write.
    fn declared(&self) -> &BTreeMap<String, Holds> {
        let Workspace { machine, catalog, .. } = self.workspace;
        let used = [(USED_FOLDER.to_owned(), Holds::Files)];
        self.declared.get_or_init(|| {
            let former =
                catalog.hosts().flat_map(|host| host.former_places(machine)).map(|key| (key, Holds::Former));
            former.chain(catalog.hosts().flat_map(|host| host.writable_places(machine))).chain(used).collect()
        })
    }

    /// True if a descriptor names this place for this kind of artifact. Instructions, skills, roles
    /// and commands can have their place in any folder of a project. The home is the user's own.
    pub fn is_declared(&self, key: &str, slot: &Slot) -> bool {
        let is = |key: &str, holds: Holds| {
            self.declared().get(key).is_some_and(|it| [holds, Holds::Former].contains(it))
        };
        let mut in_any_folder = keys::divisions(key).map(|(_, rest)| rest);
        is_user_key(key)
            || match slot {
                Slot::Files if is(key, Holds::File) => true,
                Slot::Files => {
                    in_any_folder.any(|it| keys::ancestors(it).skip(1).any(|it| is(it, Holds::Files)))
                }
                Slot::Region => key == IGNORE_FILE || in_any_folder.any(|it| is(it, Holds::Text)),
                _ => is(key, Holds::Document),
            }
    }

    /// True if `folder` is a declared place, or lies inside one or on the way to one.
    pub fn leads_to_declared(&self, folder: &str) -> bool {
        let leads = |folder: &str| self.declared().keys().any(|key| Path::new(key).starts_with(folder));
        self.is_declared(folder, &Slot::Files) || keys::divisions(folder).any(|(_, rest)| leads(rest))
    }
}
