//! The fifteen checks, and the five scores that follow from their states.

use serde::Serialize;

use super::assets::{self, is_loaded};
use super::counted;
use super::evidence::Evidence;
use super::findings::{Dimension, DimensionId, Finding};
use crate::model::Surface;
use crate::surfaces::item::Item;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
pub enum State {
    Missing,
    Present,
    Wired,
    Exercised,
    #[serde(rename = "Outcome-supported")]
    OutcomeSupported,
    Unobserved,
    #[serde(rename = "Not applicable")]
    NotApplicable,
}

impl State {
    pub fn points(self) -> Option<u64> {
        match self {
            State::Missing => Some(0),
            State::Present => Some(40),
            State::Wired => Some(60),
            State::Exercised => Some(75),
            State::OutcomeSupported => Some(90),
            State::Unobserved | State::NotApplicable => None,
        }
    }

    /// For a habit that `done` of `all` episodes show.
    fn habit(done: u64, all: u64) -> State {
        match (done, all) {
            (_, 0) => State::Unobserved,
            (0, _) => State::Missing,
            _ if done * 2 >= all => State::Exercised,
            _ => State::Present,
        }
    }
}

#[derive(Debug, Serialize)]
pub struct Check {
    pub dimension: DimensionId,
    pub id: &'static str,
    pub state: State,
    pub evidence: String,
}

pub fn checks(evidence: &Evidence<'_>) -> Vec<Check> {
    use DimensionId::*;
    use State::*;
    let totals = evidence.activity.totals;
    let hosts = evidence.hosts.len() as u64;
    let hosts_with = |test: &dyn Fn(&Item) -> bool| {
        let has =
            |host: &&String| evidence.items.iter().any(|it| it.host == **host && is_loaded(it) && test(it));
        evidence.hosts.iter().filter(has).count() as u64
    };
    let reach = |some: u64, none: State, what: &str| {
        let state = match some {
            _ if hosts == 0 => Unobserved,
            0 => none,
            _ if some == hosts => Wired,
            _ => Present,
        };
        (state, format!("{what} on {some} of {}.", counted(hosts, "host")))
    };
    let habit = |done: u64, all: u64, which: &str, what: &str| match all {
        0 => (Unobserved, format!("No episode {which} was seen.")),
        _ => (State::habit(done, all), format!("{done} of {} {which} {what}.", counted(all, "episode"))),
    };
    let unseen = |why: &str| (Unobserved, why.to_owned());

    let context = hosts_with(&|it| matches!(it.surface, Surface::Instructions | Surface::Skills));
    let context = reach(context, Missing, "Instructions or skills load");
    let start = reach(hosts_with(&|it| it.surface == Surface::Instructions), Missing, "Instructions load");
    // Without the guard, a host may still have limits of its own.
    let guard = reach(hosts_with(&|it| it.guards.is_some()), Unobserved, "The guard is hooked in");
    let is_used = |asset: &&assets::Asset| asset.cells.iter().any(|cell| cell.uses > 0);
    let operation = match (evidence.assets.iter().filter(is_used).count(), evidence.assets.len()) {
        (_, 0) => (NotApplicable, "No server, skill or role is configured.".to_owned()),
        (used, all) => (
            if used > 0 { Exercised } else { Present },
            format!("{used} of {all} configured servers, skills and roles were seen in use."),
        ),
    };
    let checked = habit(totals.checked, totals.edited, "with edits", "ran a check after the last edit");
    let repair = habit(totals.repaired, totals.failing, "with a failed check", "went on to edit");
    let mut again = habit(totals.rechecked, totals.repaired, "with a repair", "checked again");
    if State::habit(totals.recovered, totals.repaired) == Exercised {
        again = (OutcomeSupported, format!("{} The check then passed in {}.", again.1, totals.recovered));
    }
    let accepted =
        habit(totals.passed, totals.judged, "with a last check of known result", "ended on a pass");
    let rollback = match evidence.workspace.root.ancestors().any(|folder| folder.join(".git").exists()) {
        true => (Present, "The project is in a Git repository.".to_owned()),
        false => unseen("No Git repository was found."),
    };
    let prompts = "It would take reading the prompts.";
    let judgement = "It takes judgement across sessions.";
    [
        (TaskUnderstanding, "goal-understanding", unseen(prompts)),
        (TaskUnderstanding, "relevant-context", context),
        (TaskUnderstanding, "scope-boundary", unseen(prompts)),
        (ControlledExecution, "instruction-led-start", start),
        (ControlledExecution, "supported-operation", operation),
        (ControlledExecution, "permission-boundary", guard),
        (ChangeValidation, "relevant-check", checked),
        (ChangeValidation, "failure-repair", repair),
        (ChangeValidation, "validate-again", again),
        (ReliableDelivery, "acceptance-evidence", accepted),
        (ReliableDelivery, "high-risk-approval", unseen("Approvals are not read from transcripts.")),
        (ReliableDelivery, "rollback-recovery", rollback),
        (LearningCapture, "lifecycle-repeat-detection", unseen(judgement)),
        (LearningCapture, "loop-engineering", unseen(judgement)),
        (LearningCapture, "later-validation", unseen(judgement)),
    ]
    .into_iter()
    .map(|(dimension, id, (state, evidence))| Check { dimension, id, state, evidence })
    .collect()
}

/// Each score is the mean of the checks that were observed.
pub fn scored(checks: &[Check], findings: &[Finding]) -> Vec<Dimension> {
    let dimension = |id: DimensionId| {
        let observed = checks.iter().filter(|it| it.dimension == id);
        let (points, evidence): (Vec<u64>, Vec<&str>) =
            observed.filter_map(|it| Some((it.state.points()?, it.evidence.as_str()))).unzip();
        let count = points.len() as u64;
        let related = findings.iter().filter(|finding| finding.dimension_refs.contains(&id));
        Dimension {
            id,
            label: id.label().to_owned(),
            score: (points.iter().sum::<u64>() + count / 2).checked_div(count),
            summary: if count == 0 { "None of its checks was observed.".into() } else { evidence.join(" ") },
            finding_refs: related.map(|finding| finding.id.clone()).collect(),
            score_reason: Some(format!("{count} of 3 checks observed.")),
            score_confidence: None,
            score_evidence_refs: Vec::new(),
        }
    };
    DimensionId::ALL.into_iter().map(dimension).collect()
}
