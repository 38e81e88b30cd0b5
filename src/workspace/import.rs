//! Starts a manifest, and extends it from what the hosts already have.
//!
//! No host's file is changed. What is read is *adopted*: the lock records it as ours and its
//! original is kept, so that the next `apply` replaces it rather than doubling it. What
//! `apply` could not write again for the same host is never adopted, or it would be taken away.

use std::collections::BTreeSet;

use anyhow::{Result, ensure};

use super::Request;
use crate::descriptor::{Host, Spot};
use crate::document::{Document, Format, Hollows};
use crate::model::Surface;
use crate::model::artifact::Blob;
use crate::model::manifest::HostList;
use crate::model::setup::Setup;
use crate::place::Workspace;
use crate::reconcile::{Change, Plan, observe};
use crate::surfaces::finder::Finder;
use crate::surfaces::importer::Importer;

const STARTER: &str = include_str!("../../templates/manifest.yaml");

pub fn starter(hosts: &BTreeSet<String>) -> Result<String> {
    let hosts = Format::Yaml.inline(&hosts.iter().map(String::as_str).collect());
    Ok(crate::base::template::render(STARTER, &minijinja::context!(hosts))? + "\n")
}

impl Workspace {
    /// Writes a starter manifest for `hosts`, or else for the detected ones. Returns those hosts.
    pub fn init(&self, hosts: &[String]) -> Result<BTreeSet<String>> {
        let hosts = if hosts.is_empty() {
            self.detected().map(|host| host.id().to_owned()).collect()
        } else {
            self.named(hosts)?
        };
        self.write("init", || {
            ensure!(observe(&self.manifest_path())?.is_none(), "{} exists already", self.manifest_name());
            let mut plan = Plan::default();
            plan.changes.push(Change::new(
                self.manifest_path(),
                None,
                Some(Blob::text(starter(&hosts)?, None)),
            ));
            plan.add_missing_folders();
            Ok(plan)
        })?;
        Ok(hosts)
    }

    /// Imports from `hosts`, or else from all that have something. Each step is one thing adopted.
    pub fn import(&self, hosts: &[String]) -> Result<Plan> {
        self.write("import", || Importer::run(self, hosts))
    }
}

impl<'a> Importer<'a> {
    fn run(workspace: &Workspace, named: &[String]) -> Result<Plan> {
        let ledger = workspace.ledger(false)?;
        let path = workspace.sources().real(&workspace.manifest_path())?;
        let before = observe(&path)?;
        let plain = Request { profile: Some(None), ..Request::default() };
        let setup = if before.is_some() { workspace.setup(&plain, &ledger)?.0 } else { Setup::default() };
        let chosen = if before.is_some() { workspace.chosen(&setup, &ledger) } else { BTreeSet::new() };
        let text = before.as_ref().map_or(starter(&chosen)?.into_bytes(), |blob| blob.bytes().to_vec());
        let document = Document::parse(Format::Yaml, &text)
            .map_err(|error| error.in_file(&workspace.manifest_name()))?;
        let mut importer = Importer {
            workspace,
            ledger: &ledger,
            finder: Finder::new(&ledger.disk),
            manifest: document.value(),
            hosts: workspace.named(named)?,
            all_hosts: BTreeSet::new(),
            lock: ledger.lock.clone(),
            plan: Plan::default(),
            setup,
        };
        if named.is_empty() {
            importer.hosts =
                workspace.detected().map(|host| host.id().to_owned()).chain(chosen.iter().cloned()).collect();
            importer.add_unclaimed();
        }
        // An existing manifest gains only the hosts that have something which it does not serve yet.
        let fruitful = importer.fruitful_hosts(&chosen);
        let is_choosing = before.is_none() || chosen.is_empty() || !named.is_empty();
        importer.hosts.retain(|host| is_choosing || chosen.contains(host) || fruitful.contains(host));
        let everyone: BTreeSet<String> = chosen.union(&importer.hosts).cloned().collect();
        importer.all_hosts = everyone.clone();
        for (_, handler) in crate::surfaces::all() {
            handler.import(&mut importer)?;
        }
        if !matches!(importer.setup.hosts, Some(HostList::All(_))) {
            everyone.into_iter().for_each(|host| importer.list("hosts", host));
        }

        let Importer { manifest, lock, mut plan, finder, .. } = importer;
        let text = document
            .rewrite(&manifest, &mut Hollows::new())
            .map_err(|error| error.in_file(&workspace.manifest_name()))?;
        let after = Some(Blob::text(text, before.as_ref().and_then(Blob::mode)));
        if after != before {
            plan.changes.push(Change { durable: true, ..Change::new(path, before, after) });
        }
        plan.finish(&ledger, &lock)?;
        Ok(plan.after(finder.remarks.into_inner()))
    }

    /// A place that no detected host reads is taken for the host that ranks it highest.
    fn add_unclaimed(&mut self) {
        let Workspace { machine, scope, catalog, .. } = self.workspace;
        for surface in Surface::ALL {
            for origin in self.origins_of(catalog.hosts(), surface, Host::spots) {
                let rank = |(host, spot): &&(&Host, Spot<'_>)| {
                    (
                        host.spots(surface, *scope, machine).iter().position(|it| it.key == spot.key),
                        spot.place.fragile,
                    )
                };
                if origin.hosts().is_disjoint(&self.hosts) {
                    self.hosts
                        .extend(origin.readers.iter().min_by_key(rank).map(|(host, _)| host.id().to_owned()));
                }
            }
        }
    }

    fn fruitful_hosts(&self, chosen: &BTreeSet<String>) -> BTreeSet<String> {
        let origins = Surface::ALL.into_iter().flat_map(|surface| self.origins(surface));
        origins.map(|origin| origin.hosts()).filter(|hosts| hosts.is_disjoint(chosen)).flatten().collect()
    }
}
