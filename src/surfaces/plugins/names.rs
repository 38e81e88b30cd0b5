//! The names that the templates of a descriptor's `plugins` block can use.

use minijinja::value::Serde;
use serde::Serialize;
use serde_json::Value;

use crate::descriptor::plugins::PluginScope;

/// For the steps that manage a plugin. A step that uses a name which is not known cannot be filled in.
#[derive(Serialize)]
pub struct StepNames {
    #[serde(skip_serializing_if = "String::is_empty")]
    pub name: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub marketplace: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub source: Option<String>,
    pub scope: PluginScope,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub home: Option<String>,
}

/// For the files of a plugin that is made from a pack.
#[derive(Serialize)]
pub struct PackageNames<'a> {
    pub id: &'a str,
    pub name: &'a str,
    pub version: &'a str,
    pub marketplace: &'a str,
    pub server: &'a str,
    pub program: &'a str,
    pub context: &'a str,
    pub tools: Vec<ToolNames<'a>>,
    pub skills: &'a [String],
    pub roles: &'a [String],
}

#[derive(Default, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct ToolNames<'a> {
    pub name: &'a str,
    /// With the server's name before it.
    pub qualified: String,
    pub description: &'a str,
    pub input_schema: Value,
}

impl StepNames {
    pub fn context(&self) -> minijinja::Value {
        Serde(self).into()
    }
}

impl PackageNames<'_> {
    pub fn context(&self) -> minijinja::Value {
        Serde(self).into()
    }
}
