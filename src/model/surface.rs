//! The kinds of thing that hosts take, whose files hold them, and how fully a host supports them.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::base::words::word;

/// One kind of thing that a host takes or gives.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Surface {
    Servers,
    Skills,
    Instructions,
    Agents,
    Commands,
    Hooks,
    Permissions,
    Settings,
    Plugins,
    Run,
    Sessions,
}

impl Surface {
    pub const ALL: [Surface; 11] = {
        use Surface::*;
        [
            Servers,
            Skills,
            Instructions,
            Agents,
            Commands,
            Hooks,
            Permissions,
            Settings,
            Plugins,
            Run,
            Sessions,
        ]
    };

    /// True if its things are files of the user's, rather than entries in a file that a host shares.
    pub fn has_source_files(self) -> bool {
        matches!(self, Surface::Instructions | Surface::Skills | Surface::Agents | Surface::Commands)
    }

    pub fn name(self) -> String {
        word(&self)
    }
}

/// Whose files: one project's, or the user's.
#[derive(
    Clone,
    Copy,
    Debug,
    Default,
    PartialEq,
    Eq,
    Hash,
    PartialOrd,
    Ord,
    Serialize,
    Deserialize,
    JsonSchema,
    clap::ValueEnum,
)]
#[serde(rename_all = "lowercase")]
pub enum Scope {
    #[default]
    Project,
    User,
}

impl Scope {
    pub const ALL: [Scope; 2] = [Scope::Project, Scope::User];

    pub fn name(self) -> &'static str {
        self.pick("project", "user")
    }

    /// What follows a command to keep it in this scope.
    pub(crate) fn flag(self) -> &'static str {
        self.pick("", " --scope user")
    }

    pub fn pick<T>(self, project: T, user: T) -> T {
        if self == Scope::Project { project } else { user }
    }
}

/// How fully a host supports a surface, from the least to the most.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Level {
    /// The host has no such thing.
    #[default]
    Unavailable,
    /// It works only after a step that the user takes.
    Conditional,
    /// The model is asked to comply; nothing enforces it.
    InstructionBacked,
    /// `adapters` supplies what the host lacks.
    AdapterBacked,
    /// The host's own feature.
    Native,
}
