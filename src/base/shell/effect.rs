//! What a command does to files, to the network and to the machine.

use std::path::PathBuf;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

#[derive(Clone, Debug)]
pub enum Effect {
    Read(Target),
    Write(Target),
    /// Of a folder, with all that is in it.
    Delete(Target),
    /// A new worktree of the repository is made there.
    AddWorktree(Target),
    /// An address, with or without its scheme.
    Fetch(String),
    Harm(Harm),
}

/// A rule that is built into the guard.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Harm {
    /// Writing outside the project, its worktrees and the temporary folder.
    OutsideWorkspace,
    /// Deleting the project, its git history, the home or a folder that holds them.
    DeleteWorkspace,
    /// Deleting below a variable that may be empty, as in `rm -rf "$DIR"/*`.
    EmptyVariable,
    /// Changing the manifest, the lock or a host's hooks.
    GuardFiles,
    /// Such as `git reset --hard` and `git clean -f`.
    DiscardChanges,
    /// Such as `git push --force` and `git branch -D`.
    DestroyHistory,
    /// Such as `curl ... | sh`.
    RunDownload,
    /// Such as `chmod -R 777`.
    OpenPermissions,
    /// Such as `DROP TABLE` and `docker volume prune`.
    DeleteData,
    /// Such as `gh repo delete` and `aws s3 rm --recursive`.
    DeleteRemote,
    /// Such as `terraform destroy` and `kubectl delete namespace`.
    TearDown,
    /// Such as `mkfs`.
    EraseDisk,
    /// Such as `reboot`, `kill -9 -1` and a fork bomb.
    StopMachine,
    /// Such as `git config --global` and `crontab -r`.
    SystemSettings,
}

impl Harm {
    /// What a call that breaks the rule would do.
    pub fn consequence(self) -> &'static str {
        match self {
            Harm::OutsideWorkspace => "writes outside the workspace",
            Harm::DeleteWorkspace => "would destroy the workspace or its history",
            Harm::EmptyVariable => {
                "deletes below a variable that may be empty; write `${NAME:?}` or the path"
            }
            Harm::GuardFiles => "changes the guard's own policy or hooks",
            Harm::DiscardChanges => "discards work that is not committed",
            Harm::DestroyHistory => "destroys git history",
            Harm::RunDownload => "runs a download without looking at it",
            Harm::OpenPermissions => "resets the permissions of a whole tree",
            Harm::DeleteData => "deletes stored data",
            Harm::DeleteRemote => "deletes something that is published",
            Harm::TearDown => "tears down infrastructure",
            Harm::EraseDisk => "erases a disk",
            Harm::StopMachine => "stops the machine",
            Harm::SystemSettings => "changes settings of the whole machine",
        }
    }
}

/// The most files that one glob is followed into.
const MAX_MATCHES: usize = 2000;

/// A word that names a file, or a glob that names several.
#[derive(Clone, Debug)]
pub struct Target {
    pub folder: PathBuf,
    pub word: String,
}

impl Target {
    pub fn path(&self) -> PathBuf {
        self.folder.join(&self.word)
    }

    /// For `build/*`, the folder that it empties.
    pub fn emptied_folder(&self) -> Option<PathBuf> {
        let folder = ["**/*", "**", "*.*", "*"].iter().find_map(|all| self.word.strip_suffix(all))?;
        (folder.is_empty() || folder.ends_with('/')).then(|| self.folder.join(folder).join("."))
    }

    /// The files that it matches now, if it is a glob.
    pub fn matches(&self) -> Vec<PathBuf> {
        if !self.word.contains(['*', '?', '[']) {
            return Vec::new();
        }
        let is_hidden = self.word.rsplit('/').next().is_some_and(|name| name.starts_with('.'));
        let options =
            glob::MatchOptions { require_literal_leading_dot: !is_hidden, ..glob::MatchOptions::new() };
        let folder = PathBuf::from(glob::Pattern::escape(&self.folder.to_string_lossy()));
        // Without `globstar`, the shell takes `**` for `*`.
        let pattern = folder.join(self.word.replace("**", "*"));
        let found = glob::glob_with(&pattern.to_string_lossy(), options).into_iter().flatten().flatten();
        let is_entry = |path: &PathBuf| {
            let path = path.to_string_lossy();
            !path.ends_with("/.") && !path.ends_with("/..")
        };
        found.filter(is_entry).take(MAX_MATCHES).collect()
    }
}
