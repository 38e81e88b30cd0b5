//! A role, command or rule as the user means it, in no host's spelling.

use std::collections::BTreeSet;

use indexmap::IndexMap;
use serde_json::{Map, Value};

use super::{Access, Tool};

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Card {
    pub name: String,
    pub description: Option<String>,
    pub model: Option<String>,
    /// `None` allows every tool.
    pub tools: Option<Tools>,
    pub access: Option<Access>,
    /// What a command's arguments are.
    pub hint: Option<String>,
    /// The files that a rule is for.
    pub globs: Vec<String>,
    pub body: String,
    /// `None` means every chosen host.
    pub hosts: Option<Vec<String>>,
    /// Keys of the source that only some hosts understand.
    pub others: Map<String, Value>,
    /// For each host id, fields that are merged into its file as they are.
    pub extra: IndexMap<String, Map<String, Value>>,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Tools {
    pub kinds: BTreeSet<Tool>,
    /// Names of no known kind.
    pub others: Vec<String>,
}
