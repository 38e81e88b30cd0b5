//! Joins the inventory, `doctor` and the transcripts, and says what none of them shows.

use std::collections::BTreeSet;

use anyhow::Result;

use super::activity::Activity;
use super::assets::{self, Asset, State};
use super::overhead::{self, Overhead};
use super::{Subject, folder_name};
use crate::base::words::count;
use crate::model::finding::{Finding, FindingKind};
use crate::place::Workspace;
use crate::sessions::{Coverage, Fact, History, Session};
use crate::surfaces::item::Item;
use crate::workspace::Request;
use crate::workspace::doctor;
use crate::workspace::inventory;
use crate::workspace::loaded::Loaded;

pub struct Evidence<'a> {
    pub workspace: &'a Workspace,
    pub project: String,
    pub hosts: Vec<String>,
    /// The hosts that have sessions in the window.
    pub active: BTreeSet<&'a str>,
    pub items: Vec<Item>,
    pub problems: Vec<Finding>,
    pub activity: Activity<'a>,
    pub assets: Vec<Asset>,
    pub overhead: Vec<Overhead>,
    pub gaps: Vec<String>,
}

impl<'a> Evidence<'a> {
    /// A source that fails is a gap, and does not stop the others.
    pub fn gather(workspace: &'a Workspace, subject: &Subject, history: &'a History) -> Result<Evidence<'a>> {
        let sessions: Vec<&Session> = history.sessions.iter().collect();
        let active: BTreeSet<&str> = sessions.iter().map(|session| session.host.as_str()).collect();
        let mut hosts = workspace.named(&subject.hosts)?;
        let request = &Request::default();
        let loaded = Loaded::new(workspace, request);
        let mut set_up = match &loaded {
            Ok(loaded) => loaded.hosts(request),
            Err(_) => Loaded::without_manifest(workspace).and_then(|bare| bare.hosts(request)),
        }
        .unwrap_or_default();
        if subject.hosts.is_empty() {
            hosts.extend(set_up.iter().cloned());
        }
        hosts.extend(active.iter().map(|host| host.to_string()));
        let mut hosts: Vec<String> = hosts.into_iter().collect();
        hosts.sort_by_key(|host| !active.contains(host.as_str()));

        // The errors themselves quote files, which can hold secrets.
        let mut gaps = Vec::new();
        let mut items = match inventory::inventory(workspace, &hosts, &workspace.root, subject.with_home) {
            Ok((items, _)) => items,
            Err(_) => {
                gaps.push("The setup could not be read; `adapters inventory` says why.".to_owned());
                Vec::new()
            }
        };
        items.retain(|item| hosts.contains(&item.host));
        // A host that the project is not set up for has nothing to drift from.
        set_up.retain(|host| subject.hosts.contains(host));
        let diagnosis = match set_up.is_empty() && !subject.hosts.is_empty() {
            true => Ok(Vec::new()),
            false => {
                loaded.and_then(|it| doctor::doctor(&it, &Request { hosts: set_up, ..Request::default() }))
            }
        };
        let mut problems = diagnosis.unwrap_or_else(|_| {
            gaps.push("Drift and other faults are unobserved; `adapters doctor` says why.".to_owned());
            Vec::new()
        });
        // `doctor` looks neither at the home nor at a host that the manifest leaves out.
        for item in items.iter().filter(|item| item.holds_credential) {
            let found = item.credential_finding("replace it with a reference to a variable");
            let is_same = |it: &Finding| {
                it.kind == FindingKind::LiteralCredential
                    && it.subject == found.subject
                    && it.file == found.file
            };
            if !problems.iter().any(is_same) {
                problems.push(Finding { hosts: BTreeSet::from([item.host.clone()]), ..found });
            }
        }

        let (mut idle, mut unread) = (Vec::new(), Vec::new());
        for host in &hosts {
            match history.coverage.iter().find(|it| it.host == *host) {
                None => unread.push(host.as_str()),
                Some(_) if !active.contains(host.as_str()) => idle.push(host.as_str()),
                Some(_) => {}
            }
        }
        gaps.extend(history.coverage.iter().flat_map(self::gaps));
        if sessions.is_empty() {
            gaps.push(
                "No session ran in this workspace in this period, so all use is unobserved.".to_owned(),
            );
        } else if !idle.is_empty() {
            gaps.push(format!("No session in this period, so use is unobserved on {}.", idle.join(", ")));
        }
        if !unread.is_empty() {
            gaps.push(format!("Transcripts cannot be read, so use is unobserved on {}.", unread.join(", ")));
        }
        if !subject.with_home {
            gaps.push(
                "What the home folder configures is left out; `--include-user-home` adds it.".to_owned(),
            );
        }

        let activity = Activity::of(&sessions, history);
        let assets = assets::grid(&hosts, &items, &activity, history);
        let overhead = overhead::by_host(workspace, &hosts, &items, history, subject.window);
        let project = folder_name(&workspace.root);
        Ok(Evidence { workspace, project, hosts, active, items, problems, activity, assets, overhead, gaps })
    }

    /// The hosts that used it, and those that have it and ran but would have recorded no use.
    pub fn may_have_used(&self, asset: &Asset) -> impl Iterator<Item = &String> {
        let may_have = |(cell, host): &(&assets::Cell, &String)| {
            cell.uses > 0 || cell.state == State::Unobserved && self.active.contains(host.as_str())
        };
        asset.cells.iter().zip(&self.hosts).filter(may_have).map(|(_, host)| host)
    }

    pub fn is_unused(&self, asset: &Asset) -> bool {
        asset.cells.iter().any(|cell| cell.state == State::Unused)
            && self.may_have_used(asset).next().is_none()
    }
}

/// What one host's transcripts leave out. It gives counts only, since files are named after sessions.
pub fn gaps(coverage: &Coverage) -> Vec<String> {
    let host = &coverage.host;
    let mut gaps = Vec::new();
    for (number, noun, what) in [
        (coverage.files.unreadable, "transcript", "could not be read"),
        (coverage.files.cut_short, "transcript", "could be read only in part"),
        (coverage.unrecognised, "transcript", "in an unknown format"),
        (coverage.kept, "session", "known only by counts, since the transcript is deleted"),
        (coverage.history_problems.len() as u64, "file", "of earlier usage could not be read"),
        (coverage.unplaced, "session", "of no known workspace, left out"),
        (coverage.undated, "session", "dated by file time"),
    ] {
        gaps.extend((number > 0).then(|| format!("{host}: {} {what}.", count(number, noun))));
    }
    if coverage.sessions > 0 {
        for (how, facts) in [
            ("does not record:", &coverage.unrecorded),
            ("only sometimes records:", &coverage.sometimes_recorded),
        ] {
            gaps.extend(Fact::listed(facts).map(|facts| format!("{host} {how} {facts}.")));
        }
        gaps.extend(coverage.caveats.iter().map(|caveat| format!("{host}: {caveat}")));
    }
    gaps
}
