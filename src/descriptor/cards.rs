//! Roles, commands and scoped rules are all *cards*: one file each, of some fields and a text.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Map, Value};

use super::{Places, Search};
use crate::model::{Access, Tool};

/// Where a host keeps one kind of card, and how it spells one.
#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Cards {
    /// Every folder that the host reads in a project. The first is written.
    pub project: Places,
    /// Every folder that the host reads for the user. The first is written.
    pub user: Places,
    /// Where the host looks for the project folders.
    pub search: Option<Search>,
    /// What follows the name in a file's name; `.md` by default. Markdown gets front matter.
    pub suffix: Option<String>,
    /// A pattern that a name must match.
    pub names: Option<String>,
    /// The fields. Its holes are `name`, `description`, `model`, `tools`, `denied`, `hint`, `globs`
    /// and, in a file that is not Markdown, `prompt`.
    pub shape: Map<String, Value>,
    /// Fields that are written without quotes, even where that is not valid YAML.
    pub bare: Vec<String>,
    /// Other keys of a source that the host understands. They are passed on as they are.
    pub keeps: Vec<String>,
    /// A pattern for the model names that the host takes. Another is left out.
    pub models: Option<String>,
    /// The host's names for each kind of tool.
    pub tools: BTreeMap<Tool, Vec<String>>,
    /// A tool name of no known kind is passed on as it is.
    pub keeps_tools: bool,
    /// The fields that give a role each access.
    pub access: BTreeMap<Access, Map<String, Value>>,
    /// The host enforces those fields. Otherwise only a tool list does, or else the role's text.
    pub enforces_access: bool,
    /// What stands for a command's arguments.
    pub arguments: Option<String>,
    /// `$1`, `$2` and so on work too.
    pub positional: bool,
    /// Text that the host would run or expand. A card that holds any is skipped.
    pub special: Vec<String>,
}

impl Cards {
    pub fn suffix(&self) -> &str {
        self.suffix.as_deref().unwrap_or(".md")
    }
}
