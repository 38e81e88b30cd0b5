//! What every surface needs to add its finds to the manifest.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;

use anyhow::{Context, Result, bail};
use serde_json::Value;

use super::finder::Finder;
use super::{Handler, Rendered};
use crate::descriptor::{Host, Spot, Write};
use crate::document::Format;
use crate::model::artifact::{Artifact, Blob, Files, Slot};
use crate::model::remark::Weight;
use crate::model::setup::Setup;
use crate::model::{Subject, Surface};
use crate::place::{Empty, Workspace};
use crate::reconcile::lock::{Displaced, Lock, Record};
use crate::reconcile::{Action, Change, Ledger, Plan, Step, observe};

/// Adds `item` to one of a manifest's lists, once.
pub fn list(manifest: &mut Value, key: &str, item: impl Into<Value>) {
    let (mut items, item) = (manifest[key].as_array().cloned().unwrap_or_default(), item.into());
    if !items.contains(&item) {
        items.push(item);
        manifest[key] = items.into();
    }
}

pub type Spots<'a> = fn(
    &'a Host,
    Surface,
    crate::model::Scope,
    &std::sync::Arc<crate::base::machine::Machine>,
) -> Vec<Spot<'a>>;

/// A place that exists, and the hosts whose own it is.
pub struct Origin<'a> {
    pub key: String,
    pub readers: Vec<(&'a Host, Spot<'a>)>,
}

impl Origin<'_> {
    pub fn hosts(&self) -> BTreeSet<String> {
        self.readers.iter().map(|(host, _)| host.id().to_owned()).collect()
    }
}

pub struct Importer<'a> {
    pub workspace: &'a Workspace,
    pub ledger: &'a Ledger<'a>,
    pub finder: Finder<'a>,
    /// What the manifest says so far.
    pub setup: Setup,
    pub manifest: Value,
    /// The hosts to read.
    pub hosts: BTreeSet<String>,
    /// The hosts that the manifest will have.
    pub all_hosts: BTreeSet<String>,
    pub lock: Lock,
    pub plan: Plan,
}

/// How far below a host's folder files are looked for.
const MAX_DEPTH: usize = 8;

impl<'a> Importer<'a> {
    /// The places of `hosts` that exist, that they read, and that we could write.
    pub fn origins_of(
        &self,
        hosts: impl Iterator<Item = &'a Host>,
        surface: Surface,
        spots: Spots<'a>,
    ) -> Vec<Origin<'a>> {
        let Workspace { machine, scope, .. } = self.workspace;
        let mut origins: BTreeMap<String, Vec<_>> = BTreeMap::new();
        for host in hosts {
            for spot in spots(host, surface, *scope, machine) {
                let is_read = surface != Surface::Servers || self.finder.hider(&spot).is_none();
                if spot.place.write != Write::Never && self.ledger.disk.exists(&spot.key) && is_read {
                    origins.entry(self.ledger.disk.alias(&spot.key)).or_default().push((host, spot));
                }
            }
        }
        origins.into_iter().map(|(key, readers)| Origin { key, readers }).collect()
    }

    pub fn origins_by(&self, surface: Surface, spots: Spots<'a>) -> Vec<Origin<'a>> {
        self.origins_of(self.hosts.iter().filter_map(|id| self.workspace.catalog.get(id)), surface, spots)
    }

    pub fn origins(&self, surface: Surface) -> Vec<Origin<'a>> {
        self.origins_by(surface, Host::spots)
    }

    pub fn list(&mut self, key: &str, item: impl Into<Value>) {
        list(&mut self.manifest, key, item);
    }

    pub fn is_ours(&self, key: &str, slot: &Slot) -> bool {
        self.lock.record(key, slot).is_some()
    }

    /// Creates a source file beside the manifest.
    pub fn create(&mut self, name: &str, blob: Blob) -> Result<()> {
        let path = self.workspace.sources().real(&self.workspace.root.join(name))?;
        self.plan.changes.push(Change::new(path, None, Some(blob)));
        Ok(())
    }

    pub fn is_free(&self, name: &str) -> bool {
        let path = self.workspace.root.join(name);
        path.symlink_metadata().is_err()
            && self.plan.changes.iter().all(|change| !change.path.starts_with(&path))
    }

    pub fn report(&mut self, key: &str, subject: &Subject, hosts: BTreeSet<String>) {
        let file = self.workspace.machine.show(key);
        self.plan.steps.push(Step {
            action: Action::Adopt,
            file,
            subject: subject.clone(),
            hosts,
            manual: false,
            reason: None,
            diff: None,
        });
    }

    pub fn adopt(&mut self, key: &str, format: Option<Format>, record: Record) {
        if self
            .plan
            .steps
            .last()
            .is_none_or(|last| (&last.subject, &last.hosts) != (&record.subject, &record.owners))
        {
            self.report(key, &record.subject, record.owners.clone());
        }
        let file = std::sync::Arc::make_mut(self.lock.files.entry(key.to_owned()).or_default());
        file.format = format;
        file.artifacts.retain(|known| known.at != record.at);
        file.artifacts.push(Record { displaced: Some(Displaced::Adopted), ..record });
    }

    /// The mode for a source that is made from this file, which is private if the file is.
    pub fn mode_like(&self, key: &str) -> Option<u32> {
        self.original(key).ok()?.1[""].private_mode().map(|_| 0o600)
    }

    /// A file's real path, and its bytes as an original.
    pub fn original(&self, key: &str) -> Result<(PathBuf, Files)> {
        let path = self.ledger.disk.real(key)?;
        let blob = observe(&path)?.with_context(|| format!("{key} is gone"))?;
        Ok((path, [(String::new(), blob)].into()))
    }

    /// Says in one line why something cannot be a source.
    pub fn leave(&mut self, subject: &str, error: &anyhow::Error) {
        let first = error.downcast_ref::<crate::base::diagnostics::Problems>().and_then(|all| all.0.first());
        let cause = first.map_or_else(|| format!("{error:#}"), |problem| problem.message.clone());
        self.plan.remarks.add(Weight::Skip, None, subject, format!("left where it is: {cause}"));
    }

    /// Fails unless `apply` would give each of the `hosts` something of `setup` that `fits`.
    pub fn check_written(
        &self,
        handler: &dyn Handler,
        setup: &Setup,
        hosts: &BTreeSet<String>,
        fits: impl Fn(&Artifact) -> bool,
    ) -> Result<()> {
        for host in hosts {
            let mut rendered = Rendered::default();
            handler.render(setup, &self.workspace.site(&[host.clone()].into(), &Empty, false), &mut rendered);
            if !rendered.artifacts.iter().any(&fits) {
                match rendered.remarks.0.iter().find(|remark| remark.kind >= Weight::Skip) {
                    Some(remark) => bail!("{}", remark.reason),
                    None => bail!("the manifest would not give {host} the same"),
                }
            }
        }
        Ok(())
    }

    /// Names each match of `pattern` in the subfolders of `folder`, which no descriptor covers.
    pub fn leave_nested(&mut self, noun: &str, folder: &str, pattern: &str) {
        let disk = &self.ledger.disk;
        let is_folder = |key: &String| {
            !key.rsplit('/').next().is_some_and(|name| name.starts_with('.'))
                && disk.real(key).is_ok_and(|path| path.is_dir())
        };
        let mut folders = vec![folder.to_owned()];
        for _ in 0..MAX_DEPTH {
            folders =
                folders.iter().flat_map(|it| disk.matching(&format!("{it}/*"))).filter(is_folder).collect();
            for key in folders.iter().flat_map(|it| disk.matching(&format!("{it}/{pattern}"))) {
                let subject = format!("the {noun} in {}", self.workspace.machine.show(&key));
                self.leave(&subject, &anyhow::anyhow!("subfolders are not imported"));
            }
            // Links can lead in circles.
            folders.retain(|key| disk.unfollowed(key).is_ok_and(|path| !path.is_symlink()));
        }
    }
}
