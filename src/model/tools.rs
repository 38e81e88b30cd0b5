//! What agents do: their kinds of tool, their access, and the events around a call.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// What a tool does.
#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize, JsonSchema,
)]
#[serde(rename_all = "kebab-case")]
pub enum ToolKind {
    /// Reads a file.
    Read,
    /// Searches the text of files.
    Grep,
    /// Lists files.
    Glob,
    /// Runs a command.
    Shell,
    /// Writes a whole file.
    Write,
    /// Changes a file.
    Edit,
    /// Fetches a URL.
    WebFetch,
    /// Searches the web.
    WebSearch,
    /// Loads a skill.
    Skill,
    /// Starts a subagent.
    Agent,
    /// Calls a tool of an MCP server.
    Mcp,
    /// Anything else.
    #[default]
    Other,
}

impl ToolKind {
    /// The kinds that a subagent's `tools` can list.
    pub const ALL: [ToolKind; 8] = {
        use ToolKind::*;
        [Read, Grep, Glob, Shell, Write, Edit, WebFetch, WebSearch]
    };

    pub fn changes_things(self) -> bool {
        self == ToolKind::Shell || self.writes_files()
    }

    pub fn writes_files(self) -> bool {
        matches!(self, ToolKind::Write | ToolKind::Edit)
    }

    /// The wider kind that a hook is told. For any other tool it is told the host's own name.
    pub fn in_hooks(self) -> Option<ToolKind> {
        use ToolKind::*;
        match self {
            Shell => Some(Shell),
            Read | Grep | Glob => Some(Read),
            Write | Edit => Some(Write),
            WebFetch | WebSearch | Skill | Agent | Mcp | Other => None,
        }
    }

    /// The wider kind that a call has in a session.
    pub fn in_sessions(self) -> ToolKind {
        use ToolKind::*;
        match self {
            Write | Edit => Edit,
            Grep | Glob | WebFetch | WebSearch => Other,
            Read | Shell | Skill | Agent | Mcp | Other => self,
        }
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

impl Event {
    pub fn has_a_tool(self) -> bool {
        matches!(self, Event::PreTool | Event::PostTool)
    }
}
