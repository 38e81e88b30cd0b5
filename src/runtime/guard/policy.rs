//! Which paths may be read and written. The user's policy and the project's add up.

use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use anyhow::{Result, ensure};
use glob::{MatchOptions, Pattern};

use super::Verdict;
use crate::base::globs::alternatives;
use crate::base::machine::{Machine, Os, is_user_key, normalize, slashed};
use crate::descriptor::Host;
use crate::model::manifest::Guard;
use crate::place::{Workspace, upwards};
use crate::reconcile::lock;
use crate::workspace::manifest::ManifestFile;

/// Files that take output and are nobody's.
const SINKS: [&str; 6] = ["/dev/null", "/dev/stdout", "/dev/stderr", "/dev/tty", "/dev/fd", "/proc/self/fd"];

/// A `deny` glob. As in `.gitignore`, one with no slash matches a name at any depth.
struct Denial {
    source: String,
    /// The folder that it starts from, unless it matches a name.
    base: Option<PathBuf>,
    pattern: Pattern,
}

impl Denial {
    fn new(source: &str, glob: &str, root: &Path, machine: &Machine) -> Result<Denial> {
        let is_name = !glob.trim_end_matches('/').contains('/');
        // A folder's own name stands for all that is in it.
        let glob = glob.trim_end_matches("/**").trim_end_matches('/').trim_start_matches("./");
        let plain = glob
            .find(['*', '?', '['])
            .map_or(glob.len(), |sign| glob[..sign].rfind('/').map_or(0, |slash| slash + 1));
        let (base, glob) = match glob.strip_prefix("**/") {
            _ if is_name => (None, glob),
            Some(name) if !name.contains('/') => (None, name),
            _ if is_user_key(glob) => {
                (Some(real(&machine.absolute(Path::new(&glob[..plain])))), &glob[plain..])
            }
            _ => (Some(real(&root.join(&glob[..plain]))), &glob[plain..]),
        };
        Ok(Denial { source: source.to_owned(), base, pattern: Pattern::new(glob)? })
    }

    fn covers(&self, path: &Path, root: &Path, os: Os) -> bool {
        let options = MatchOptions {
            case_sensitive: os == Os::Linux,
            require_literal_separator: true,
            ..MatchOptions::new()
        };
        let matches = |text: &str| self.pattern.matches_with(text, options);
        match &self.base {
            Some(base) => path
                .strip_prefix(base)
                .is_ok_and(|inside| inside.ancestors().any(|part| matches(&slashed(part)))),
            // The folders that hold the project are not in it, whatever they are called.
            None => {
                let shared = path.iter().zip(root).take_while(|(one, other)| one == other).count();
                path.iter().skip(shared).any(|name| matches(&name.to_string_lossy()))
            }
        }
    }
}

pub fn real(path: &Path) -> PathBuf {
    crate::base::files::follow(Path::new(""), path).unwrap_or_else(|_| normalize(path))
}

pub struct Policy<'a> {
    pub workspace: &'a Workspace,
    host: &'a Host,
    pub root: &'a Path,
    denials: Vec<Denial>,
    allowed_roots: Vec<PathBuf>,
    /// The policy's files and the calling host's hook files; and every host's.
    own_files: [OnceLock<Vec<PathBuf>>; 2],
}

impl<'a> Policy<'a> {
    pub fn load(workspace: &'a Workspace, host: &'a Host, root: &'a Path, cwd: &Path) -> Result<Policy<'a>> {
        let machine = &workspace.machine;
        let read = |folder: &Path| -> Result<Guard> {
            let path = folder.join(crate::model::manifest::FILE_NAME);
            if path.symlink_metadata().is_err() {
                Ok(Guard::default())
            } else {
                ManifestFile::read(&path, &path.display().to_string())?.guard()
            }
        };
        let user = read(&machine.config_dir())?;
        let allowed_roots = user
            .allow_roots
            .iter()
            .map(|it| real(&machine.config_dir().join(machine.absolute_or(it))))
            .collect();
        let mut policies = vec![(root, user)];
        // A project inside this one can tighten the policy further.
        let inner = Machine::clone(machine).at(cwd);
        for folder in upwards(&inner)
            .into_iter()
            .take_while(|folder| *folder != root && folder.starts_with(root))
            .chain([root])
        {
            let project = if folder == machine.config_dir() { Guard::default() } else { read(folder)? };
            ensure!(
                project.allow_roots.is_empty(),
                "`allow_roots` belongs in the user's manifest, not in {}",
                folder.display()
            );
            policies.push((folder, project));
        }
        let mut denials = Vec::new();
        for (folder, source) in
            policies.iter().flat_map(|(folder, guard)| guard.deny.iter().map(move |source| (folder, source)))
        {
            for glob in alternatives(source) {
                denials.push(Denial::new(source, &glob, folder, machine)?);
            }
        }
        Ok(Policy { workspace, host, root, denials, allowed_roots, own_files: Default::default() })
    }

    pub fn denies_anything(&self) -> bool {
        !self.denials.is_empty()
    }

    /// Both the name that is used and the file that it leads to must be allowed.
    pub fn read(&self, path: &Path) -> Verdict {
        if self.denials.is_empty() {
            return Ok(());
        }
        let paths = [normalize(path), real(path)];
        match self
            .denials
            .iter()
            .find(|denial| paths.iter().any(|path| denial.covers(path, self.root, self.workspace.machine.os)))
        {
            Some(denial) => Err(format!("{} is denied by `{}`", self.show(&paths[0]), denial.source)),
            None => Ok(()),
        }
    }

    pub fn write(&self, path: &Path) -> Verdict {
        if SINKS.iter().any(|sink| normalize(path).starts_with(sink)) {
            return Ok(());
        }
        self.read(path)?;
        self.change(&real(path), false)
    }

    /// Deleting or moving a link leaves what it leads to alone, but takes all that is in a folder.
    pub fn delete(&self, path: &Path) -> Verdict {
        self.read(path)?;
        let is_through = path.as_os_str().as_encoded_bytes().ends_with(b"/");
        let path = path
            .parent()
            .zip(path.file_name())
            .filter(|_| !is_through)
            .map_or(real(path), |(folder, name)| real(folder).join(name));
        let home = &self.workspace.machine.home;
        if self.root.starts_with(&path)
            || home.starts_with(&path)
            || path == self.root.join(".git")
            || self.temporary().contains(&path)
        {
            return Err(format!("this would destroy {}", path.display()));
        }
        match self
            .denials
            .iter()
            .find(|denial| denial.base.as_ref().is_some_and(|base| base.starts_with(&path) && base.exists()))
        {
            Some(denial) => Err(format!("{} holds what `{}` denies", self.show(&path), denial.source)),
            None => self.change(&path, true),
        }
    }

    fn change(&self, path: &Path, takes_contents: bool) -> Verdict {
        let is_own =
            |own: &PathBuf| path.starts_with(own) || takes_contents && own.starts_with(path) && own.exists();
        // Reading every descriptor is slow, and other hosts keep their hooks in hidden folders.
        let is_hidden = path
            .strip_prefix(self.root)
            .unwrap_or(path)
            .iter()
            .any(|name| name.as_encoded_bytes().starts_with(b"."));
        if self.own_files(is_hidden).iter().any(is_own) {
            return Err(format!("{} belongs to the guard's own policy or hooks", self.show(path)));
        }
        // A home that lies in the temporary folder is not temporary.
        let home = &self.workspace.machine.home;
        let is_temporary = |folder: &PathBuf| {
            path.starts_with(folder) && (folder.starts_with(home) || !path.starts_with(home))
        };
        if path.starts_with(self.root)
            || self.allowed_roots.iter().any(|root| path.starts_with(root))
            || self.temporary().iter().any(is_temporary)
        {
            return Ok(());
        }
        Err(format!("{} is outside the workspace", path.display()))
    }

    /// The system's temporary folder; and `/tmp`, unless the workspace's neighbours are there.
    fn temporary(&self) -> Vec<PathBuf> {
        let usual = Some(real(Path::new("/tmp"))).filter(|usual| cfg!(unix) && !self.root.starts_with(usual));
        usual.into_iter().chain([real(&std::env::temp_dir())]).collect()
    }

    fn own_files(&self, of_all_hosts: bool) -> &[PathBuf] {
        self.own_files[usize::from(of_all_hosts)].get_or_init(|| {
            let Workspace { machine, catalog, .. } = self.workspace;
            let hosts: Vec<&Host> = if of_all_hosts { catalog.hosts().collect() } else { vec![self.host] };
            let hooks = hosts.into_iter().flat_map(|host| host.hook_files(machine));
            let keys = [crate::model::manifest::FILE_NAME, lock::FILE_NAME]
                .map(String::from)
                .into_iter()
                .chain(hooks);
            let paths =
                keys.map(|key| self.root.join(machine.absolute_or(&key))).chain([machine.config_dir()]);
            paths.flat_map(|path| [real(&path), path]).collect()
        })
    }

    fn show(&self, path: &Path) -> String {
        path.strip_prefix(self.root).unwrap_or(path).display().to_string()
    }
}
