//! What git tracks and ignores.
//!
//! The repository's files are read directly, so the answers do not depend on the PATH, and no
//! program that a repository's configuration names is started. Each file is read when a question
//! first needs it. Every path here is absolute, with the links in its folders already followed.

use std::ffi::OsString;
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, OnceLock};

use anyhow::{Result, bail};
use foldhash::HashMap;
use gix_config::file::{Metadata, includes, init};
use gix_index::entry::{Flags, Mode};
use ignore::gitignore::{Gitignore, GitignoreBuilder};
use walkdir::WalkDir;

use super::files;
use super::machine::{Machine, slashed};

pub const IGNORE_FILE: &str = ".gitignore";

/// The repository around a project. Outside one, nothing is tracked and nothing is ignored.
pub struct Git {
    machine: Arc<Machine>,
    /// The top folder of the work tree.
    top: Option<PathBuf>,
    /// By their paths as text, which hashes sooner than a path does.
    folders: Mutex<HashMap<OsString, Arc<Folder>>>,
    /// The text to take for some lists of rules, in place of what the disk has.
    assumed: Mutex<Assumed>,
    /// False to go by the rules that a clone has too.
    has_own_lists: bool,
}

type Assumed = HashMap<PathBuf, Vec<u8>>;

/// What is known of one folder of a work tree.
struct Folder {
    repository: Arc<Repository>,
    /// The folder above, unless this is the top of its repository.
    parent: Option<Arc<Folder>>,
    /// Its own `.gitignore`.
    rules: Gitignore,
    /// A rule matches this folder or one above it, so only tracked files in it count.
    is_excluded: bool,
    /// It lies in a nested repository that the outer one ignores, so nothing in it counts.
    is_foreign: bool,
}

struct Repository {
    top: PathBuf,
    git_dir: PathBuf,
    /// Where a linked work tree finds what it shares with the main one.
    common_dir: PathBuf,
    ignores_case: bool,
    has_links: bool,
    is_sparse: bool,
    hash: gix_index::hash::Kind,
    /// `info/exclude`, and then the user's own list.
    excludes: [Gitignore; 2],
    index: OnceLock<Result<gix_index::File, String>>,
    /// The names in the index, sorted, and in lower case where git ignores case.
    tracked: OnceLock<Vec<Vec<u8>>>,
}

impl Git {
    /// The repository that holds `folder`. One at or above the home holds dotfiles, not a project.
    pub fn around(folder: &Path, machine: &Arc<Machine>) -> Git {
        let mut below_home = folder.ancestors().take_while(|it| !machine.home.starts_with(it));
        let top = below_home.find(|it| is_repository(it)).map(Path::to_owned);
        let git = Git { top, ..Git::none(machine) };
        // A project in an ignored folder is no part of that repository.
        if git.ignores_as(folder, true) { Git::none(machine) } else { git }
    }

    /// For files that belong to no project.
    pub fn none(machine: &Arc<Machine>) -> Git {
        Git {
            machine: machine.clone(),
            top: None,
            folders: Mutex::default(),
            assumed: Mutex::default(),
            has_own_lists: true,
        }
    }

    /// The same repository, without the rules that only this clone or this user has.
    pub fn in_a_clone(&self) -> Git {
        let assumed = self.assumed.lock().expect("no holder panics").clone().into();
        Git { top: self.top.clone(), assumed, has_own_lists: false, ..Git::none(&self.machine) }
    }

    /// Answers from now on as if the list of rules at `file` held `bytes`.
    pub fn assume(&self, file: PathBuf, bytes: Vec<u8>) {
        self.assumed.lock().expect("no holder panics").insert(file, bytes);
        self.folders.lock().expect("no holder panics").clear();
    }

    pub fn top(&self) -> Option<&Path> {
        self.top.as_deref()
    }

    /// Drops what was read, so that the next question sees the disk as it is then.
    pub fn forget(&self) {
        self.assumed.lock().expect("no holder panics").clear();
        self.folders.lock().expect("no holder panics").clear();
    }

    /// True if `git add --all` would leave `path` out. It need not exist. A file that was added by
    /// force is not ignored, and neither is a folder that holds one.
    pub fn ignores(&self, path: &Path) -> bool {
        let Some(holder) = self.holder(path) else { return false };
        match [true, false].map(|is_folder| holder.ignores(path, is_folder)) {
            // Only a rule for folders alone needs a look at the disk.
            [as_folder, as_file] if as_folder == as_file => as_file,
            [as_folder, _] if path.symlink_metadata().is_ok_and(|it| it.is_dir()) => as_folder,
            [_, as_file] => as_file,
        }
    }

    /// Like [`Git::ignores`], but a rule for folders alone also holds for one that a clone lacks.
    pub fn ignores_even_if_absent(&self, path: &Path) -> bool {
        self.ignores(path) || self.ignores_as(path, true) && path.symlink_metadata().is_err()
    }

    /// Like [`Git::ignores`], for a caller that knows whether `path` is, or will be, a folder.
    pub fn ignores_as(&self, path: &Path, is_folder: bool) -> bool {
        self.holder(path).is_some_and(|folder| folder.ignores(path, is_folder))
    }

    /// True if the index has `path`, or a file below it.
    pub fn tracks(&self, path: &Path) -> bool {
        self.holder(path).is_some_and(|folder| folder.repository.tracks(path))
    }

    /// Every file and link below `folder`, in order of name. It does not enter what git ignores,
    /// nested repositories, or folders that are links.
    pub fn files<'a>(&'a self, folder: &Path) -> impl Iterator<Item = PathBuf> + use<'a> {
        self.walk(folder).filter(|entry| !entry.is_ignored).map(|entry| entry.path)
    }

    /// Like [`Git::files`], but it also gives each ignored file and folder that it comes to.
    pub fn walk<'a>(&'a self, folder: &Path) -> impl Iterator<Item = Entry> + use<'a> {
        let mut entries = WalkDir::new(folder).min_depth(1).sort_by_file_name().into_iter();
        std::iter::from_fn(move || {
            loop {
                // Git, too, passes over a folder that it may not read.
                let Ok(entry) = entries.next()? else { continue };
                let is_folder = entry.file_type().is_dir();
                let is_gits = entry.file_name() == ".git" || (is_folder && self.is_nested(entry.path()));
                let is_ignored = !is_gits && self.ignores_as(entry.path(), is_folder);
                if is_folder && (is_gits || is_ignored) {
                    entries.skip_current_dir();
                }
                if !is_gits && (is_ignored || !is_folder) {
                    let is_link = entry.path_is_symlink() || self.link_as_text(entry.path()).is_some();
                    return Some(Entry { path: entry.into_path(), is_folder, is_link, is_ignored });
                }
            }
        })
    }

    /// True for the top of a repository inside this one, or of any if there is none.
    fn is_nested(&self, folder: &Path) -> bool {
        self.folder(folder).map_or_else(|| is_repository(folder), |known| known.parent.is_none())
    }

    /// The top of the checkout that this work tree was added to, or else its own.
    pub fn main_top(&self) -> Option<PathBuf> {
        let Repository { top, common_dir, .. } = &*self.folder(self.top()?)?.repository;
        Some(common_dir.parent().filter(|_| common_dir.ends_with(".git")).unwrap_or(top).to_owned())
    }

    /// The folder in which git keeps the state of this work tree.
    pub fn own_folder(&self) -> Option<PathBuf> {
        Some(self.folder(self.top()?)?.repository.git_dir.clone()).filter(|folder| folder.is_dir())
    }

    /// False if git checks links out as text files.
    pub fn has_links(&self) -> bool {
        self.top().and_then(|top| self.folder(top)).is_none_or(|top| top.repository.has_links)
    }

    /// Like [`files::follow`], but a link that was checked out as a text file is a link too.
    pub fn follow(&self, base: &Path, relative: &Path) -> Result<PathBuf> {
        if self.has_links() {
            return files::follow(base, relative);
        }
        files::follow_by(base, relative, |path| fs::read_link(path).ok().or_else(|| self.link_as_text(path)))
    }

    /// The file of rules that hold for this clone alone.
    pub fn exclude_file(&self) -> Option<PathBuf> {
        Some(self.folder(self.top()?)?.repository.common_dir.join("info/exclude"))
    }

    /// Where `path` leads, if git holds it as a link but checked it out as a text file.
    pub fn link_as_text(&self, path: &Path) -> Option<PathBuf> {
        let repository = &self.holder(path)?.repository;
        if repository.has_links || !path.symlink_metadata().ok()?.is_file() {
            return None;
        }
        let entry = repository.index()?.entry_by_path(repository.name(path).as_str().into())?;
        if entry.mode != Mode::SYMLINK {
            return None;
        }
        fs::read_to_string(path).ok().map(PathBuf::from)
    }

    /// What git holds at, above or below `path`, but has not put on the disk.
    pub fn absent(&self, path: &Path) -> Vec<Absent> {
        let Some(folder) = self.folder(path) else { return Vec::new() };
        let repository = &folder.repository;
        let may_lack_files = repository.is_sparse || repository.top.join(".gitmodules").exists();
        let Some(index) = may_lack_files.then(|| repository.index()).flatten() else { return Vec::new() };
        let mut absent = Vec::new();
        for entry in index.entries() {
            let is_submodule = entry.mode == Mode::COMMIT;
            if !is_submodule && !entry.flags.contains(Flags::SKIP_WORKTREE) {
                continue;
            }
            let held = repository.top.join(entry.path(index).to_string());
            if !held.starts_with(path) && !path.starts_with(&held) {
                continue;
            }
            if is_submodule && !is_repository(&held) {
                absent.push(Absent { path: held, is_submodule, is_folder: true });
            } else if !is_submodule && held.symlink_metadata().is_err() {
                absent.push(Absent { path: held, is_submodule, is_folder: entry.mode == Mode::DIR });
            }
        }
        absent
    }

    /// Fails if an answer so far needed an index that could not be read.
    pub fn check(&self) -> Result<()> {
        for folder in self.folders.lock().expect("no holder panics").values() {
            if let Some(Err(reason)) = folder.repository.index.get() {
                let index = folder.repository.git_dir.join("index");
                bail!("cannot tell which files git tracks: {}: {reason}", index.display());
            }
        }
        Ok(())
    }

    fn rules_in(&self, folder: &Path, repository: &Repository) -> Gitignore {
        let file = folder.join(IGNORE_FILE);
        let has_rules = match file.symlink_metadata() {
            // Git does not follow a link of this name.
            Ok(found) => !found.is_symlink(),
            Err(_) => self.assumed.lock().expect("no holder panics").contains_key(&file),
        };
        if has_rules { self.read_rules(folder, &file, repository.ignores_case) } else { Gitignore::empty() }
    }

    /// The rules in `file`, which apply below `folder`.
    fn read_rules(&self, folder: &Path, file: &Path, ignores_case: bool) -> Gitignore {
        let assumed = self.assumed.lock().expect("no holder panics").get(file).cloned();
        let Some(bytes) = assumed.or_else(|| files::read(file, files::MAX_SOURCE_BYTES).ok()?) else {
            return Gitignore::empty();
        };
        let mut builder = GitignoreBuilder::new(folder);
        builder.case_insensitive(ignores_case).ok();
        for line in encoding_rs::UTF_8.decode_with_bom_removal(&bytes).0.lines() {
            // To git, braces are plain characters, and a malformed rule matches nothing.
            builder.add_line(None, &line.replace('{', "[{]").replace('}', "[}]")).ok();
        }
        builder.build().unwrap_or_else(|_| Gitignore::empty())
    }

    fn holder(&self, path: &Path) -> Option<Arc<Folder>> {
        self.folder(path.parent()?)
    }

    fn folder(&self, path: &Path) -> Option<Arc<Folder>> {
        let top = self.top()?;
        if let Some(known) = self.folders.lock().expect("no holder panics").get(path.as_os_str()) {
            return Some(known.clone());
        }
        if !path.starts_with(top) {
            return None;
        }
        let parent = if path == top { None } else { self.holder(path) };
        let folder = match parent {
            Some(parent) if !is_repository(path) => {
                let repository = parent.repository.clone();
                let is_excluded = parent.excludes(path, true);
                let rules = if is_excluded { Gitignore::empty() } else { self.rules_in(path, &repository) };
                Folder { repository, rules, is_excluded, is_foreign: parent.is_foreign, parent: Some(parent) }
            }
            outer => {
                let repository = Arc::new(Repository::open(path, self));
                let is_foreign = outer.is_some_and(|outer| outer.ignores(path, true));
                let rules = self.rules_in(path, &repository);
                Folder { repository, rules, is_excluded: false, is_foreign, parent: None }
            }
        };
        let mut folders = self.folders.lock().expect("no holder panics");
        Some(folders.entry(path.into()).or_insert(folder.into()).clone())
    }
}

/// What [`Git::walk`] comes to. Only an ignored one can be a folder.
pub struct Entry {
    pub path: PathBuf,
    pub is_folder: bool,
    pub is_link: bool,
    pub is_ignored: bool,
}

/// An empty submodule, or what a sparse checkout leaves out.
pub struct Absent {
    pub path: PathBuf,
    pub is_submodule: bool,
    pub is_folder: bool,
}

impl Folder {
    fn ignores(&self, path: &Path, is_folder: bool) -> bool {
        self.is_foreign || (self.excludes(path, is_folder) && !self.repository.tracks(path))
    }

    /// Whether the rules match `path`, which is in this folder. The nearest list with a match decides.
    fn excludes(&self, path: &Path, is_folder: bool) -> bool {
        if self.is_excluded {
            return true;
        }
        let folders = std::iter::successors(Some(self), |folder| folder.parent.as_deref());
        let lists = folders.map(|folder| &folder.rules).chain(&self.repository.excludes);
        let mut verdicts = lists.map(|rules| rules.matched(path, is_folder));
        verdicts.find(|verdict| !verdict.is_none()).is_some_and(|verdict| verdict.is_ignore())
    }
}

impl Repository {
    fn open(top: &Path, git: &Git) -> Repository {
        let machine = &git.machine;
        // In a submodule or a linked work tree, these are files that name the real folder.
        let named_in = |file: &Path, prefix: &str| {
            let text = files::read_text(file, "").ok()?;
            dunce::canonicalize(file.parent()?.join(text.strip_prefix(prefix)?.trim())).ok()
        };
        let git_dir = named_in(&top.join(".git"), "gitdir:").filter(|it| it.join("HEAD").exists());
        let git_dir = git_dir.unwrap_or_else(|| top.join(".git"));
        let common_dir = named_in(&git_dir.join("commondir"), "").filter(|it| it.join("HEAD").exists());
        let common_dir = common_dir.unwrap_or_else(|| git_dir.clone());
        let users_folder = machine.folder_var("XDG_CONFIG_HOME").map(PathBuf::from);
        let users_folder = users_folder.unwrap_or_else(|| machine.home.join(".config")).join("git");

        let mut paths = match machine.folder_var("GIT_CONFIG_GLOBAL") {
            Some(path) => vec![path.into()],
            None => vec![users_folder.join("config"), machine.home.join(".gitconfig")],
        };
        paths.extend([common_dir.join("config"), git_dir.join("config.worktree")]);
        if machine.var("GIT_CONFIG_NOSYSTEM").is_none() {
            paths.insert(0, machine.var("GIT_CONFIG_SYSTEM").unwrap_or("/etc/gitconfig").into());
        }
        let config = read_config(paths, &git_dir, &machine.home);
        let users_list = match config.string("core.excludesFile") {
            Some(path) => top.join(machine.absolute_or(&path.to_string())),
            None => users_folder.join("ignore"),
        };
        let flag = |key: &str| config.boolean(key).ok().flatten();
        let ignores_case = flag("core.ignoreCase") == Some(true);
        let excludes = [common_dir.join("info/exclude"), users_list].map(|file| {
            if git.has_own_lists { git.read_rules(top, &file, ignores_case) } else { Gitignore::empty() }
        });
        Repository {
            top: top.to_owned(),
            git_dir,
            common_dir,
            ignores_case,
            has_links: flag("core.symlinks") != Some(false),
            is_sparse: flag("core.sparseCheckout") == Some(true),
            hash: match config.string("extensions.objectFormat") {
                Some(format) if format == "sha256" => gix_index::hash::Kind::Sha256,
                _ => gix_index::hash::Kind::Sha1,
            },
            excludes,
            index: OnceLock::new(),
            tracked: OnceLock::new(),
        }
    }

    fn index(&self) -> Option<&gix_index::File> {
        let read = || {
            gix_index::File::at_or_default(self.git_dir.join("index"), self.hash, true, Default::default())
                .map_err(|error| error.to_string())
        };
        self.index.get_or_init(read).as_ref().ok()
    }

    /// What the index calls `path`.
    fn name(&self, path: &Path) -> String {
        slashed(path.strip_prefix(&self.top).unwrap_or(path))
    }

    fn tracks(&self, path: &Path) -> bool {
        let folded = |name: &[u8]| if self.ignores_case { name.to_ascii_lowercase() } else { name.to_vec() };
        let tracked = self.tracked.get_or_init(|| {
            let Some(index) = self.index() else { return Vec::new() };
            let mut names: Vec<_> = index.entries().iter().map(|entry| folded(entry.path(index))).collect();
            names.sort_unstable();
            names
        });
        let name = folded(self.name(path).as_bytes());
        let inside = [&name[..], b"/"].concat();
        let next = tracked.get(tracked.partition_point(|other| *other < inside));
        tracked.binary_search(&name).is_ok() || next.is_some_and(|next| next.starts_with(&inside))
    }
}

fn is_repository(folder: &Path) -> bool {
    folder.join(".git").exists()
}

/// The settings of these files together, later ones winning. Git itself reports a broken one.
fn read_config(paths: Vec<PathBuf>, git_dir: &Path, home: &Path) -> gix_config::File {
    let mut includes = includes::Options::follow_without_conditional(Some(home));
    includes.conditional.git_dir = Some(git_dir);
    let options = init::Options { includes, lossy: true, ignore_io_errors: true };
    let existing = paths.into_iter().filter(|path| path.is_file());
    let sources = existing.map(|path| Metadata::from(gix_config::Source::User).at(path));
    gix_config::File::from_paths_metadata(sources, options).ok().flatten().unwrap_or_default()
}
