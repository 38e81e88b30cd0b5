//! Other people's work, as a manifest names it and as the lock pins it.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// A source, alone or with details.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(untagged)]
#[schemars(inline)]
pub enum UseEntry {
    From(String),
    Detailed(UseDetails),
}

/// A repository or folder of someone else's, and the part of it to take.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct UseDetails {
    /// `OWNER/REPO` on GitHub, a git URL or a folder. `#` and a branch, tag, commit or range of
    /// versions may follow.
    pub from: String,
    /// A folder inside it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub path: Option<String>,
    /// Only the plugins, skills, roles, commands, rules and servers of these names.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub only: Vec<String>,
}

impl UseEntry {
    pub fn details(self) -> UseDetails {
        match self {
            UseEntry::From(from) => UseDetails { from, ..UseDetails::default() },
            UseEntry::Detailed(details) => details,
        }
    }
}

impl UseDetails {
    /// As a manifest spells it.
    pub fn to_value(&self) -> serde_json::Value {
        match self.path.is_none() && self.only.is_empty() {
            true => self.from.clone().into(),
            false => serde_json::json!(self),
        }
    }
}

/// What a source held when `add` or `update` last looked.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Pin {
    pub source: UseDetails,
    /// `None` for a folder.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub commit: Option<String>,
    /// The SHA-256 of all that is taken from it.
    pub hash: String,
    /// The SHA-256 of what starts a program or widens permissions, to which someone said yes.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub approved: Option<String>,
}

/// By the source's name.
pub type Pins = std::collections::BTreeMap<String, Pin>;
