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
    /// Its source lists the tools that it may use, and so keeps servers' tools and subagents from it too.
    pub lists_its_tools: bool,
    pub access: Option<Access>,
    /// What a command's arguments are.
    pub hint: Option<String>,
    /// The text as it was typed.
    pub body: String,
    /// A command's text, divided at what a host fills in.
    pub pieces: Vec<Piece>,
    /// Its text calls the first argument `$0` rather than `$1`.
    pub counts_from_zero: bool,
    /// `None` means every chosen host.
    pub hosts: Option<Vec<String>>,
    /// Its own host has it switched off.
    pub is_off: bool,
    /// Keys of the source that only some hosts understand.
    pub others: Map<String, Value>,
    /// Those of them whose whole meaning is in `tools`.
    pub keys_in_tools: Vec<String>,
    /// Those of them that take away a tool of no known kind.
    pub denying_keys: Vec<String>,
    /// The kinds of which those keys take away some uses, as `Bash(git push:*)` does.
    pub partly_denied: BTreeSet<ToolKind>,
    /// For each host id, fields that are merged into its file as they are.
    pub extra: IndexMap<String, Map<String, Value>>,
    pub source: Source,
}

impl Prompt {
    /// True if the two are one role or command to their users. `git/sum` and `git-sum` are, unless one host has both.
    pub fn is_namesake_of(&self, other: &Prompt) -> bool {
        let is_same_name = is_same_name(&self.name, &other.name, self.source.host == other.source.host);
        is_same_name && self.source.folder == other.source.folder
    }

    pub fn is_for(&self, host: &str) -> bool {
        !self.is_off && super::is_chosen(host, self.hosts.as_deref(), &[])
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

/// Hosts differ in case and in what they put between words. With `is_exact`, only case is passed over.
pub(super) fn is_same_name(one: &str, other: &str, is_exact: bool) -> bool {
    let plain = |c: char| if is_exact || c.is_alphanumeric() { c.to_ascii_lowercase() } else { '-' };
    one.chars().map(plain).eq(other.chars().map(plain))
}
