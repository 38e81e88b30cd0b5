//! A role or a command as the user means it, in no host's spelling.

use std::collections::BTreeSet;

use indexmap::IndexMap;
use serde_json::{Map, Value};

use super::source::Source;
use super::{Access, ToolKind};

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Prompt {
    /// A command in a subfolder has slashes in its name.
    pub name: String,
    pub description: Option<String>,
    pub model: Option<String>,
    /// `None` allows every tool.
    pub tools: Option<Tools>,
    pub access: Option<Access>,
    /// What a command's arguments are.
    pub hint: Option<String>,
    /// The text as it was typed.
    pub body: String,
    /// A command's text, divided at what a host fills in.
    pub pieces: Vec<Piece>,
    /// `None` means every chosen host.
    pub hosts: Option<Vec<String>>,
    /// Keys of the source that only some hosts understand.
    pub others: Map<String, Value>,
    /// Those of them that take away a tool of no known kind.
    pub denying_keys: Vec<String>,
    /// For each host id, fields that are merged into its file as they are.
    pub extra: IndexMap<String, Map<String, Value>>,
    pub source: Source,
}

impl Prompt {
    pub fn is_for(&self, host: &str) -> bool {
        self.hosts.as_ref().is_none_or(|hosts| hosts.iter().any(|it| it == host))
    }
}

#[derive(Clone, Debug, PartialEq)]
pub enum Piece {
    Text(String),
    /// All that the user typed after the command.
    Arguments,
    /// One word of that, counted from zero.
    Argument(usize),
    /// The output of this shell line.
    Shell(Vec<Piece>),
    /// The text of the file at this path.
    File(String),
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Tools {
    pub kinds: BTreeSet<ToolKind>,
    /// Names of no known kind.
    pub others: Vec<String>,
}
