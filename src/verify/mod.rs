//! Proof, not assumption: the levels of the user's own setup, and live checks of a descriptor.

mod agent;
mod client;
mod levels;
mod live;
mod plugin;
mod record;
mod scenario;

use indexmap::IndexMap;
use serde::{Deserialize, Serialize};

pub use levels::{Levels, levels};
pub use live::{LiveOptions, live};
pub use record::{record, records, tier};

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Outcome {
    Pass,
    Fail,
    /// It does not apply, for a reason that is given.
    Skip,
    /// It was not observed.
    Unknown,
}

/// The checks of one host, or of one server on one host.
#[derive(Clone, Debug, Default, Serialize)]
pub struct Report {
    pub host: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub server: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub version: Option<String>,
    pub checks: IndexMap<String, Outcome>,
    /// Why a check did not pass, by its name.
    pub reasons: IndexMap<String, String>,
}

/// An outcome with its reason.
type Judged = (Outcome, String);

const PASS: Judged = (Outcome::Pass, String::new());

fn fail(reason: impl ToString) -> Judged {
    (Outcome::Fail, reason.to_string())
}

fn skip(reason: impl ToString) -> Judged {
    (Outcome::Skip, reason.to_string())
}

fn unknown(reason: impl ToString) -> Judged {
    (Outcome::Unknown, reason.to_string())
}

fn judge(passed: bool, otherwise: impl FnOnce() -> String) -> Judged {
    if passed { PASS } else { fail(otherwise()) }
}

impl Report {
    fn add(&mut self, name: &str, (outcome, reason): Judged) {
        self.checks.insert(name.to_owned(), outcome);
        if !reason.is_empty() {
            self.reasons.insert(name.to_owned(), reason);
        }
    }

    pub fn has(&self, outcome: Outcome) -> bool {
        self.checks.values().any(|found| *found == outcome)
    }
}
