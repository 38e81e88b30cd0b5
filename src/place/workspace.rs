//! A manifest's folder with the machine and the hosts around it: where every command starts.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};
use std::time::SystemTime;

use anyhow::{Result, ensure};

use super::detect::detect;
use super::sources::Sources;
use super::{Site, View};
use crate::base::diagnostics::YamlFile;
use crate::base::files;
use crate::base::git::Git;
use crate::base::machine::{Machine, slashed};
use crate::descriptor::{Catalog, Host};
use crate::model::{Scope, manifest};

pub const LOCK_NAME: &str = "adapters.lock";

#[derive(Clone)]
pub struct Workspace {
    pub machine: Arc<Machine>,
    pub catalog: Arc<Catalog>,
    pub scope: Scope,
    /// The real folder of the manifest, or of where it would be.
    pub root: PathBuf,
    /// The repository around a project. The user's own manifest has none.
    pub git: Arc<Git>,
    /// The manifest, if it was read for its `descriptors`, until the command takes it.
    pub(crate) read_ahead: Arc<Mutex<Option<(FileVersion, YamlFile)>>>,
}

/// A file's path, size and time of change.
pub(crate) type FileVersion = (PathBuf, u64, Option<SystemTime>);

/// `cwd` and the folders above it, up to the root of its repository and short of the home.
pub fn upwards(machine: &Machine) -> Vec<&Path> {
    let below_home: Vec<&Path> =
        machine.cwd.ancestors().take_while(|folder| *folder != machine.home).collect();
    let top = below_home.iter().position(|folder| folder.join(".git").exists());
    below_home[..top.map_or(below_home.len(), |top| top + 1)].to_vec()
}

impl Workspace {
    /// The nearest project with a manifest or a lock, or else the working folder; or the user's own.
    pub fn open(machine: Machine, catalog: Catalog, scope: Scope) -> Result<Workspace> {
        let is_project = |folder: &&Path| {
            [manifest::FILE_NAME, manifest::LOCAL_FILE_NAME, LOCK_NAME]
                .iter()
                .any(|it| folder.join(it).symlink_metadata().is_ok())
        };
        let root = match scope {
            Scope::User => files::follow(&machine.cwd, &machine.config_dir())?,
            Scope::Project => {
                upwards(&machine).into_iter().find(is_project).unwrap_or(&machine.cwd).to_owned()
            }
        };
        Ok(Workspace::new(machine.into(), catalog.into(), scope, root))
    }

    pub(crate) fn new(
        machine: Arc<Machine>,
        catalog: Arc<Catalog>,
        scope: Scope,
        root: PathBuf,
    ) -> Workspace {
        let git = match scope {
            Scope::Project => Git::around(&root, &machine),
            Scope::User => Git::none(&machine),
        };
        Workspace { machine, catalog, scope, root, git: git.into(), read_ahead: Arc::default() }
    }

    /// The workspace of another folder on the same machine.
    pub(crate) fn at(&self, scope: Scope, root: PathBuf) -> Workspace {
        Workspace::new(self.machine.clone(), self.catalog.clone(), scope, root)
    }

    /// The folder of the project, unless that would be the home or the user's own manifest's.
    pub fn project(&self) -> Option<&Path> {
        let is_users = self.machine.home.starts_with(&self.root) || self.root == self.machine.config_dir();
        (self.scope == Scope::Project && !is_users).then_some(&self.root)
    }

    pub(crate) fn check_root(&self) -> Result<()> {
        ensure!(
            self.scope == Scope::User || self.project().is_some(),
            "the home folder is not a project; use --scope user"
        );
        Ok(())
    }

    pub(crate) fn sources(&self) -> Sources<'_> {
        Sources::in_repository(&self.root, self.scope == Scope::Project, &self.machine, self.git.clone())
    }

    pub fn manifest_path(&self) -> PathBuf {
        self.root.join(manifest::FILE_NAME)
    }

    pub(crate) fn has_local_manifest(&self) -> bool {
        self.scope == Scope::Project && self.root.join(manifest::LOCAL_FILE_NAME).symlink_metadata().is_ok()
    }

    /// What messages call the manifest: its path from the working folder, or from the home.
    pub(crate) fn manifest_name(&self) -> String {
        match pathdiff::diff_paths(self.manifest_path(), &self.machine.cwd)
            .filter(|_| self.scope == Scope::Project)
        {
            Some(relative) => slashed(&relative),
            None => self.machine.show(&self.machine.key(&self.manifest_path())),
        }
    }

    pub(crate) fn detected(&self) -> impl Iterator<Item = &Host> {
        self.catalog.hosts().filter(|host| detect(host, self).is_found())
    }

    pub(crate) fn named(&self, ids: &[String]) -> Result<BTreeSet<String>> {
        ids.iter().map(|id| Ok(self.catalog.find(id)?.id().to_owned())).collect()
    }

    pub(crate) fn site<'a>(
        &'a self,
        ids: &BTreeSet<String>,
        view: &'a dyn View,
        fallback_user: bool,
    ) -> Site<'a> {
        let hosts = ids.iter().filter_map(|id| self.catalog.get(id)).collect();
        Site {
            hosts,
            catalog: &self.catalog,
            scope: self.scope,
            fallback_user,
            machine: &self.machine,
            root: &self.root,
            view,
        }
    }
}
