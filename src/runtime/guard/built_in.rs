//! The guard's built-in rules: which are on, and which a call breaks.

use std::path::{Path, PathBuf};

use super::activity::{paths_of, real_entry};
use super::boundary::real;
use super::manifests::Source;
use super::policy::Policy;
use super::verdict::Verdict;
use crate::base::shell::{Effect, Harm};
use crate::descriptor::Host;
use crate::model::manifest::FILE_NAME;
use crate::place::LOCK_NAME;
use crate::surfaces::permissions::enforcement::has_access_setting;

impl Policy<'_> {
    /// The manifest that has this built-in rule on.
    fn wants(&self, harm: Harm, host: &Host) -> Option<&Source> {
        let keeps_inside = |source: &Source| {
            harm == Harm::OutsideWorkspace
                && source.access.is_some_and(|it| !has_access_setting(host, it, source.scope))
        };
        let is_on = |source: &&Source| match &source.guard {
            Some(guard) => !guard.disable.contains(&harm),
            None => keeps_inside(source),
        };
        self.sources.iter().find(is_on)
    }

    pub fn built_in(&self, effects: &[&Effect], host: &Host, always_guard: bool) -> Option<Verdict<'_>> {
        if !always_guard
            && self.sources.iter().all(|source| source.guard.is_none() && source.access.is_none())
        {
            return None;
        }
        let verdict = |harm: Harm, what: String| {
            let file = self.wants(harm, host).map(|source| self.show(&source.path));
            Some(Verdict::BuiltIn { harm, file: file.or(always_guard.then(|| FILE_NAME.to_owned()))?, what })
        };
        let mut new_worktrees: Vec<PathBuf> = Vec::new();
        for effect in effects {
            let (paths, is_deleted) = match effect {
                Effect::Harm(harm) => match verdict(*harm, "this command".to_owned()) {
                    Some(verdict) => return Some(verdict),
                    None => continue,
                },
                Effect::AddWorktree(target) => {
                    new_worktrees.extend(Some(real(&target.path())).filter(|path| !path.exists()));
                    continue;
                }
                Effect::Read(_) | Effect::Fetch(_) => continue,
                Effect::Write(target) => {
                    (paths_of(target, false).iter().map(|path| real(path)).collect::<Vec<_>>(), false)
                }
                Effect::Delete(target) => {
                    let emptied = target.emptied_folder().map(|folder| real(&folder));
                    let is_vital = |folder: &PathBuf| {
                        self.boundary.delete(folder, host).contains(&Harm::DeleteWorkspace)
                    };
                    let entries = paths_of(target, false).into_iter().map(|path| real_entry(&path));
                    (emptied.filter(is_vital).into_iter().chain(entries).collect(), true)
                }
            };
            for path in paths.iter().filter(|path| !new_worktrees.iter().any(|it| path.starts_with(it))) {
                let harms = if is_deleted {
                    self.boundary.delete(path, host)
                } else {
                    self.boundary.write(path, host)
                };
                let what =
                    || format!("{} {}", if is_deleted { "deleting" } else { "changing" }, self.show(path));
                let mut harms = harms
                    .into_iter()
                    .filter(|harm| *harm != Harm::GuardFiles || is_deleted || !self.needs_mending(path));
                if let Some(verdict) = harms.find_map(|harm| verdict(harm, what())) {
                    return Some(verdict);
                }
            }
        }
        None
    }

    /// True for a manifest that is broken or in conflict, and for a lock in conflict. Whoever ends a merge must edit them.
    fn needs_mending(&self, path: &Path) -> bool {
        let is_conflicted_lock = || {
            path.ends_with(LOCK_NAME)
                && std::fs::read_to_string(path).is_ok_and(|text| text.contains("\n<<<<<<< "))
        };
        self.broken.as_ref().is_some_and(|(broken, _)| broken == path)
            || self.sources.iter().any(|source| source.is_conflicted && source.path == path)
            || is_conflicted_lock()
    }
}
