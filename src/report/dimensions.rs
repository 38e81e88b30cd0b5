//! The fifteen checks, and the five scores that follow from their states.

use serde::Serialize;

use super::assets::{self, is_configured};
use super::evidence::Evidence;
use super::findings::{Dimension, DimensionId, Finding, Level};
use crate::base::words::count;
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

/// What a check's state rests on.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Basis {
    /// Sessions show it.
    Seen,
    /// Files show it, which does not prove that a host used them.
    Configured,
}

#[derive(Debug, Serialize)]
pub struct Check {
    pub dimension: DimensionId,
    pub id: &'static str,
    pub label: String,
    pub state: State,
    /// `None` for a state that is worth no points.
    pub basis: Option<Basis>,
    pub evidence: String,
}

/// Each check that can be a strength, and that strength in words.
const STRENGTHS: [(&str, &str); 5] = [
    ("supported-operation", "Agents use servers, skills or roles that the project configures."),
    ("relevant-check", "Most tasks that edit code run a check afterwards."),
    ("failure-repair", "A failed check mostly leads to a repair."),
    ("validate-again", "Repairs are mostly checked again."),
    ("acceptance-evidence", "Most checked tasks end on a pass."),
];

/// What sessions showed to work. Being configured is no strength.
pub fn strengths(checks: &[Check]) -> Vec<String> {
    let holds =
        |id: &str| checks.iter().any(|it| it.id == id && it.state.points() >= State::Exercised.points());
    STRENGTHS.iter().filter(|(id, _)| holds(id)).map(|(_, words)| words.to_string()).collect()
}

pub fn checks(evidence: &Evidence<'_>) -> Vec<Check> {
    use Basis::*;
    use DimensionId::*;
    use State::*;
    let totals = evidence.activity.totals;
    let hosts = evidence.hosts.len() as u64;
    let hosts_with = |test: &dyn Fn(&Item) -> bool| {
        let has = |host: &&String| {
            evidence.items.iter().any(|it| it.host == **host && is_configured(it) && test(it))
        };
        evidence.hosts.iter().filter(has).count() as u64
    };
    let reach = |some: u64, none: State, what: &str| {
        let state = match some {
            _ if hosts == 0 => Unobserved,
            0 => none,
            _ if some == hosts => Wired,
            _ => Present,
        };
        (state, Configured, format!("{what} configured for {some} of {}.", count(hosts, "host")))
    };
    let habit = |done: u64, all: u64, which: &str, what: &str| match all {
        0 => (Unobserved, Seen, format!("No episode {which} was seen.")),
        _ => (State::habit(done, all), Seen, format!("{done} of {} {which} {what}.", count(all, "episode"))),
    };
    let unseen = |why: &str| (Unobserved, Seen, why.to_owned());

    let context = hosts_with(&|it| matches!(it.surface, Surface::Instructions | Surface::Skills));
    let context = reach(context, Missing, "Instructions or skills are");
    let start =
        reach(hosts_with(&|it| it.surface == Surface::Instructions), Missing, "Instruction files are");
    // Without the guard, a host may still have limits of its own.
    let guard = reach(hosts_with(&|it| it.guards.is_some()), Unobserved, "The guard is");
    let is_used = |asset: &&assets::Asset| asset.cells.iter().any(|cell| cell.uses > 0);
    let operation = match (evidence.assets.iter().filter(is_used).count(), evidence.assets.len()) {
        (_, 0) => (NotApplicable, Configured, "The project has nothing of this kind to use.".to_owned()),
        (0, all) => (
            Present,
            Configured,
            format!("Of {all} configured servers, skills and roles, none was seen in use."),
        ),
        (used, all) => (
            Exercised,
            Seen,
            format!("{used} of {all} configured servers, skills and roles were seen in use."),
        ),
    };
    let checked = habit(totals.checked, totals.edited, "with edits", "ran a check after the last edit");
    let repair = habit(totals.repaired, totals.failing, "with a failed check", "went on to edit");
    let mut again = habit(totals.rechecked, totals.repaired, "with a repair", "checked again");
    if State::habit(totals.recovered, totals.repaired) == Exercised {
        again =
            (OutcomeSupported, Seen, format!("{} In {} of them, it then passed.", again.2, totals.recovered));
    }
    let accepted =
        habit(totals.passed, totals.judged, "with a last check of known result", "ended on a pass");
    [
        (
            TaskUnderstanding,
            "goal-understanding",
            unseen("A task's goal is in its prompt, which is not read."),
        ),
        (TaskUnderstanding, "relevant-context", context),
        (TaskUnderstanding, "scope-boundary", unseen("Whether edits kept to the task takes reading both.")),
        (ControlledExecution, "instruction-led-start", start),
        (ControlledExecution, "supported-operation", operation),
        (ControlledExecution, "permission-boundary", guard),
        (ChangeValidation, "relevant-check", checked),
        (ChangeValidation, "failure-repair", repair),
        (ChangeValidation, "validate-again", again),
        (ReliableDelivery, "acceptance-evidence", accepted),
        (ReliableDelivery, "high-risk-approval", unseen("Approvals are not read from transcripts.")),
        (ReliableDelivery, "rollback-recovery", unseen("Rollbacks are not read from transcripts.")),
        (LearningCapture, "lifecycle-repeat-detection", unseen("Telling that work repeats takes judgement.")),
        (LearningCapture, "loop-engineering", unseen("No record says why a rule or skill was added.")),
        (LearningCapture, "later-validation", unseen("It takes a later task that can be compared.")),
    ]
    .into_iter()
    .map(|(dimension, id, (state, basis, evidence))| Check {
        dimension,
        id,
        label: id.rsplit_once('-').map_or(id.to_owned(), |(kind, noun)| format!("{kind} {noun}")),
        state,
        basis: state.points().and(Some(basis)),
        evidence,
    })
    .collect()
}

/// A score is the mean of two or more checks, at least one of which sessions show.
pub fn scored(checks: &[Check], findings: &[Finding]) -> Vec<Dimension> {
    let dimension = |id: DimensionId| {
        let own = || checks.iter().filter(move |it| it.dimension == id);
        let points: Vec<u64> = own().filter_map(|it| it.state.points()).collect();
        let (count, seen) = (points.len() as u64, own().filter(|it| it.basis == Some(Basis::Seen)).count());
        let score = (count >= 2 && seen > 0).then(|| (points.iter().sum::<u64>() + count / 2) / count);
        let mut sentences = Vec::new();
        for (basis, words) in
            [(Some(Basis::Seen), "Seen"), (Some(Basis::Configured), "From files only"), (None, "No evidence")]
        {
            let names: Vec<&str> = own().filter(|it| it.basis == basis).map(|it| it.label.as_str()).collect();
            if !names.is_empty() {
                sentences.push(format!("{words}: {}.", names.join(", ")));
            }
        }
        let related = findings.iter().filter(|finding| finding.dimension_refs.contains(&id));
        Dimension {
            id,
            label: id.label().to_owned(),
            score,
            summary: sentences.join(" "),
            finding_refs: related.map(|finding| finding.id.clone()).collect(),
            score_reason: Some(format!("{count} of 3 checks have evidence, {seen} of them from sessions.")),
            score_confidence: score.map(|_| if seen == 3 { Level::Medium } else { Level::Low }),
            score_evidence_refs: own().filter(|it| it.basis.is_some()).map(|it| it.id.to_owned()).collect(),
        }
    };
    DimensionId::ALL.into_iter().map(dimension).collect()
}
