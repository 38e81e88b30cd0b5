//! The `settings:` block of a descriptor.

use std::collections::BTreeMap;

use indexmap::IndexMap;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use super::{Places, Search};
use crate::base::words::word;
use crate::model::{Access, Scope};

/// Where a host keeps its settings. A manifest may give it any.
#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
#[schemars(extend("required" = ["keys"]))]
pub struct Settings {
    /// Every file that the host reads in a project, the winning one first.
    pub project: Places,
    /// Every file that the host reads for the user, the winning one first.
    pub user: Places,
    /// Where the host looks for the project files.
    pub search: Option<Search>,
    /// The catalogue: keys, with dots between their parts, each with its type or its possible words.
    pub keys: IndexMap<String, SettingType>,
    /// The dots are part of a key, and do not nest.
    pub flat: bool,
    /// The only keys that count in a project, if not all do.
    pub project_keys: Option<Vec<String>>,
    /// In a file that is not the agent's alone: how the keys start that `import` takes.
    pub imports: Vec<String>,
    /// Keys under which the host keeps its own state, which `import` leaves.
    pub state: Vec<String>,
    /// The settings that give the main agent each access.
    pub access: BTreeMap<Access, Map<String, Value>>,
}

/// A type, or the words that a setting may be.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(untagged)]
pub enum SettingType {
    Kind(Kind),
    Words(Vec<String>),
}

/// The type of a setting. The items of a `list` and the keys of a `map` join the user's own.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Kind {
    String,
    Boolean,
    Integer,
    List,
    Map,
    Any,
}

impl SettingType {
    /// `Err` says what was expected.
    pub fn check(&self, value: &Value) -> Result<(), String> {
        let fits = match self {
            SettingType::Words(words) if words.iter().any(|it| value == it) => true,
            SettingType::Words(words) => return Err(format!("one of {}", words.join(", "))),
            SettingType::Kind(Kind::String) => value.is_string(),
            SettingType::Kind(Kind::Boolean) => value.is_boolean(),
            SettingType::Kind(Kind::Integer) => value.is_i64(),
            SettingType::Kind(Kind::List) => {
                value.as_array().is_some_and(|items| items.iter().all(Value::is_string))
            }
            SettingType::Kind(Kind::Map) => value.is_object(),
            SettingType::Kind(Kind::Any) => !value.is_null(),
        };
        match self {
            SettingType::Kind(kind) if !fits => Err(format!("the type `{}`", word(kind))),
            _ => Ok(()),
        }
    }
}

impl Settings {
    /// False for a key that is the editor's, in a file that it shares with its agent.
    pub(crate) fn is_agents(&self, key: &str) -> bool {
        self.imports.is_empty() || self.imports.iter().any(|start| key.starts_with(start))
    }

    /// True if the host heeds this key in a file of this scope.
    pub(crate) fn heeds(&self, key: &String, scope: Scope) -> bool {
        scope == Scope::User || self.project_keys.as_ref().is_none_or(|keys| keys.contains(key))
    }

    /// The path of a key in the host's file.
    pub fn path(&self, key: &str) -> Vec<String> {
        if self.flat { vec![key.to_owned()] } else { key.split('.').map(String::from).collect() }
    }
}
