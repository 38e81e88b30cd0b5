//! What agents do: their kinds of tool, their access, and the events around a call.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// A kind of tool.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Tool {
    Read,
    Grep,
    Glob,
    Shell,
    Write,
    Edit,
    WebFetch,
    WebSearch,
}

impl Tool {
    pub const ALL: [Tool; 8] = {
        use Tool::*;
        [Read, Grep, Glob, Shell, Write, Edit, WebFetch, WebSearch]
    };

    pub fn changes_things(self) -> bool {
        matches!(self, Tool::Shell | Tool::Write | Tool::Edit)
    }
}

/// What an agent may change.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Access {
    /// Nothing.
    ReadOnly,
    /// Files in the workspace.
    Workspace,
}

impl Access {
    /// What the model is told where the host does not enforce it.
    pub fn instruction(self) -> &'static str {
        match self {
            Access::ReadOnly => {
                "You are read-only: do not create, change or delete any file, and run no command that does."
            }
            Access::Workspace => "Change only files inside the workspace.",
        }
    }
}

/// When a hook runs.
#[derive(
    Clone,
    Copy,
    Debug,
    Default,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    Serialize,
    Deserialize,
    JsonSchema,
    clap::ValueEnum,
)]
#[serde(rename_all = "kebab-case")]
pub enum Event {
    /// Before a tool call, which the hook can block.
    #[default]
    PreTool,
    /// After a tool call.
    PostTool,
    /// When the user sends a prompt.
    Prompt,
    /// When a session starts.
    SessionStart,
    /// When a session ends.
    SessionEnd,
    /// When the agent has finished its turn.
    Stop,
    /// Before the context is compacted.
    PreCompact,
}

/// What a tool call does.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Deed {
    Shell,
    Read,
    Write,
}
