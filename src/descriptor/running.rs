//! The `run:` and `live:` blocks of a descriptor.

use std::collections::BTreeMap;

use indexmap::IndexMap;
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Map, Value};

use crate::base::schema::OneOrMany;
use crate::model::Access;

/// How to give a host one prompt without a terminal. Each argument is a template, and stays one argument.
#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
#[schemars(extend("required" = ["command", "prompt"]))]
pub struct Run {
    /// The program and its first arguments.
    #[schemars(length(min = 1))]
    pub command: Vec<String>,
    /// The last arguments, which hold `{{ prompt }}`.
    pub prompt: Vec<String>,
    /// Arguments that hold a run to a role's access.
    pub access: BTreeMap<Access, Vec<String>>,
    /// Globs of files that the host writes in a project for itself. They are no part of a run's change.
    pub litter: Vec<String>,
    /// A pattern for what the host prints when it needs a login.
    pub login: Option<String>,
}

/// How to run a host against the mock model. Its templates have `model_url`, `model` and `project`.
#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Live {
    /// Variables that point the host at the mock.
    pub env: IndexMap<String, String>,
    /// Arguments that do so, and that approve tool calls. Here templates also have the `server` that is called.
    pub args: Vec<String>,
    /// For each path in the throwaway home, keys to merge into that file. Here templates also
    /// have the probe `role` and its file's `role_text`.
    pub files: IndexMap<String, Value>,
    /// `extra` for each probe server.
    pub server_extra: Map<String, Value>,
    /// A command that lists the servers that the host has loaded.
    pub read_back: Vec<String>,
    /// How the model calls `tool` of `server`, if the host does not offer it by name. In a list, the last is the call
    /// itself, and those before it load the tool.
    pub call: OneOrMany<Call>,
    /// How the model reads the file `path`, which makes the host load what applies to it.
    pub read: Option<Call>,
    /// How the model runs the shell line `command`.
    pub shell: Option<Call>,
    /// The prompt that calls the command `name` with `arguments`, if that works without a terminal.
    /// In a list, the prompt is last and the others are arguments.
    pub command: OneOrMany<String>,
    /// Settings that make the host ask for `model`, which shows that settings arrive.
    pub model_settings: Map<String, Value>,
    /// How to start the host so that it runs only what a rule allows.
    pub asking: Option<Asking>,
    /// A pattern for the requests whose tokens the host leaves out of its transcripts.
    pub unrecorded: Option<String>,
    /// What the check of a converted pack needs beside the steps under `plugins`.
    pub plugin: LivePlugin,
}

/// A run in which the host would ask about a command. With nobody to ask, it refuses.
#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Asking {
    /// Arguments in place of `live.args`.
    pub args: Vec<String>,
    /// Settings that make the host ask, if it does not by default.
    pub settings: Map<String, Value>,
}

impl Live {
    /// False where the settings also choose the provider, so that a host without them could turn to a real one.
    pub(crate) fn settings_name_only_the_model(&self) -> bool {
        self.model_settings.values().all(|value| value == "{{ model }}")
    }
}

/// How to try a plugin in the host. Its templates have the plugin's `name` and `source`.
#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct LivePlugin {
    /// A command with which the host itself checks a plugin.
    pub validate: Vec<String>,
    /// Keys to merge into files of the throwaway home, where no command installs a plugin.
    pub files: IndexMap<String, Value>,
    /// What the host calls the server `probe_pack`, if not that.
    pub server: Option<String>,
}

/// A tool call for the mock model to make.
#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
#[schemars(extend("required" = ["tool", "args"]))]
pub struct Call {
    /// The end of the tool's name, as the host offers it; a template.
    pub tool: String,
    /// Its arguments; each text is a template. A map among them stands for a server's tool's own arguments.
    pub args: Value,
}
