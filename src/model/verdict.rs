//! How a check of `verify` came out.

use serde::{Deserialize, Serialize};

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

/// An outcome with its reason.
pub type Judged = (Outcome, String);

pub const PASS: Judged = (Outcome::Pass, String::new());

pub fn fail(reason: impl ToString) -> Judged {
    (Outcome::Fail, reason.to_string())
}

pub fn skip(reason: impl ToString) -> Judged {
    (Outcome::Skip, reason.to_string())
}

pub fn unknown(reason: impl ToString) -> Judged {
    (Outcome::Unknown, reason.to_string())
}

pub fn judge(passed: bool, otherwise: impl FnOnce() -> String) -> Judged {
    if passed { PASS } else { fail(otherwise()) }
}
