//! Proof, not assumption: the levels of the user's own setup, and live checks of a descriptor.

mod agent;
mod client;
pub mod context;
mod controls;
mod levels;
mod live;
mod permissions;
mod plugin;
mod record;
mod trial;

use std::collections::BTreeSet;

use indexmap::IndexMap;
use serde::Serialize;

pub use levels::{Levels, levels};
pub use live::{LiveOptions, live};
pub use record::{record, records, tier, tier_of};

use crate::model::Surface;
pub use crate::model::verdict::Outcome;
use crate::model::verdict::{Judged, PASS, fail, judge, skip, unknown};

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
    /// In a live run: the surfaces of which a check passed.
    #[serde(skip)]
    pub surfaces: BTreeSet<Surface>,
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
