//! The most that a host takes of something, in each unit.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::base::words::word;

/// What a limit counts.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Unit {
    Characters,
    Bytes,
    /// Folders, one inside the other.
    Levels,
}

/// For each unit, the most that the host takes.
#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[schemars(inline)]
pub struct Limits(BTreeMap<Unit, usize>);

impl Limits {
    /// Why the host would refuse something of these sizes, if it would.
    pub fn refusal(&self, sizes: &[(Unit, usize)]) -> Option<String> {
        sizes.iter().find_map(|(unit, size)| {
            let most = self.0.get(unit).filter(|most| size > *most)?;
            Some(format!("has {size} {}, and the host takes {most}", word(unit)))
        })
    }
}
