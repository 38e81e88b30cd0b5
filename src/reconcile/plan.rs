//! Walks every file that is wanted or owned, and gathers the steps and writes of one command.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use anyhow::Result;
use foldhash::HashSet;
use serde::Serialize;

use super::change::Change;
use super::folders;
use super::ledger::Ledger;
use super::lock::{FileRecord, Lock, Record};
use super::originals::Original;
use super::planner::Planner;
use super::rules::Action;
use crate::base::parallel;
use crate::model::Subject;
use crate::model::artifact::{Artifact, Content};
use crate::model::found::Found;
use crate::model::remark::Remarks;

/// Whose claims a command may change, and how.
#[derive(Clone, Debug, Default)]
pub struct Selection {
    pub hosts: HashSet<String>,
    /// Those that the manifest still serves. What was adopted from any other is left as it stands.
    pub chosen: BTreeSet<String>,
    /// Files, each with a subject, where a conflict bars any write.
    pub frozen: Vec<(String, Subject)>,
    /// Files that stay as they are, with what the lock says of them.
    pub untouched: BTreeSet<String>,
    pub force: bool,
    /// Give each step its diff.
    pub diffs: bool,
}

#[derive(Clone, Debug, Serialize)]
pub struct Step {
    pub action: Action,
    pub file: String,
    pub subject: Subject,
    pub hosts: BTreeSet<String>,
    /// It does nothing until the user takes a step in the host.
    pub manual: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reason: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub diff: Option<String>,
}

/// A generated copy or region that someone has edited.
#[derive(Debug)]
pub struct HandEdit {
    pub step: Step,
    /// What its sources make now.
    pub wanted: Content,
    pub found: Content,
    /// The fields that differ.
    pub fields: Vec<String>,
    pub sources: BTreeSet<String>,
    /// The edit was made to something other than `wanted`.
    pub has_new_source: bool,
}

impl HandEdit {
    pub(super) fn new(
        step: Step,
        wanted: &Artifact,
        found: Content,
        record: &Record,
        fields: Vec<String>,
    ) -> HandEdit {
        let now = wanted.content.fields();
        let has_new_source = fields.iter().any(|field| record.fields.get(field) != now.get(field));
        HandEdit {
            step,
            wanted: wanted.content.clone(),
            found,
            fields,
            sources: wanted.sources.clone(),
            has_new_source,
        }
    }
}

#[derive(Debug, Default)]
pub struct Plan {
    pub steps: Vec<Step>,
    pub remarks: Remarks,
    /// What `import` did with each file in a host's place.
    pub found: Vec<Found>,
    /// In the order in which they are made.
    pub changes: Vec<Change>,
    pub originals: Vec<Original>,
    pub hand_edits: Vec<HandEdit>,
    /// `plan --check` fails. A change to what git ignores need not make it so.
    pub is_behind: bool,
}

impl Plan {
    /// The plan that makes the disk hold `artifacts`. `lock` is the ledger's, with its new heading.
    pub fn make(
        ledger: &Ledger<'_>,
        mut lock: Lock,
        artifacts: &[Artifact],
        selection: &Selection,
    ) -> Result<Plan> {
        let mut wanted: BTreeMap<String, Vec<&Artifact>> =
            lock.files.keys().map(|key| (key.clone(), Vec::new())).collect();
        for artifact in
            artifacts.iter().filter(|artifact| artifact.hosts.iter().any(|it| selection.hosts.contains(it)))
        {
            wanted.entry(artifact.file.clone()).or_default().push(artifact);
        }
        wanted.retain(|key, _| !selection.untouched.contains(key));
        let wanted = Vec::from_iter(wanted);
        let planner = Planner { ledger, selection };
        let plan_file = |(key, wanted): &(String, Vec<&Artifact>)| {
            let old = lock.files.get(key);
            let (new, part) = planner.file(key, old.map_or(&FileRecord::default(), |old| old), wanted)?;
            Ok((old.filter(|old| ***old == new).cloned().unwrap_or_else(|| Arc::new(new)), part))
        };
        let planned: Vec<Result<_>> = parallel::map(&wanted, artifacts.len().max(wanted.len()), plan_file);
        let mut plan = Plan::default();
        plan.steps.reserve(planned.iter().flatten().map(|(_, part)| part.steps.len()).sum());
        // A new file often needs a new folder too.
        plan.changes.reserve(planned.iter().flatten().map(|(_, part)| part.changes.len() * 2).sum());
        for ((key, wanted), planned) in wanted.into_iter().zip(planned) {
            match planned {
                Ok((record, part)) => {
                    plan.changes.extend(part.changes);
                    plan.steps.extend(part.steps);
                    plan.originals.extend(part.originals);
                    plan.hand_edits.extend(part.hand_edits);
                    plan.remarks.extend(part.remarks);
                    match record.artifacts.is_empty() {
                        true => lock.files.remove(&key),
                        false => lock.files.insert(key, record),
                    };
                }
                Err(error) => {
                    let hosts =
                        wanted.iter().flat_map(|artifact| &artifact.hosts).map(|host| Some(host.as_str()));
                    for host in hosts.chain([None]) {
                        plan.remarks.error_in(ledger.disk.workspace.machine.show(&key), host, &error);
                    }
                }
            }
        }
        if !plan.changes.is_empty() || lock.files.len() != ledger.lock.files.len() {
            folders::account(&ledger.disk, &mut lock, &mut plan.changes);
        }
        plan.changes.extend(ledger.changes(&lock)?);
        plan.changes.sort_by_cached_key(Change::order);
        plan.is_behind = ledger.is_behind(&plan.changes);
        Ok(plan)
    }

    /// The same plan, with `earlier` said first.
    pub fn after(self, earlier: Remarks) -> Plan {
        Plan { remarks: earlier.followed_by(self.remarks), ..self }
    }

    /// Adds the lock's own writes, last.
    pub fn finish(&mut self, ledger: &Ledger<'_>, lock: &Lock) -> Result<()> {
        self.changes.extend(ledger.changes(lock)?);
        self.add_missing_folders();
        Ok(())
    }

    pub fn add_missing_folders(&mut self) {
        folders::add_missing(&mut self.changes);
        self.changes.sort_by_cached_key(Change::order);
    }
}
