//! The `hooks:` block of a descriptor.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Map, Value};

use super::{Places, Search};
use crate::base::schema::OneOrMany;
use crate::model::Event;

/// How a host is made to call a hook, what it sends, and how it is told to stop.
#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
#[schemars(extend("required" = ["events", "payload"]))]
pub struct Hooks {
    /// Every file whose hooks the host runs in a project, other hosts' included. The first is written.
    pub project: Places,
    /// Every file whose hooks the host runs for the user. The first is written.
    pub user: Places,
    /// Where the host looks for the project files.
    pub search: Option<Search>,
    /// The host's name for each event.
    pub events: BTreeMap<Event, OneOrMany<String>>,
    /// The keys that lead to a list of hooks; each is a template with `event`.
    pub at: Vec<String>,
    /// One item of that list. Its holes are `command`, `event`, `id` and `timeout`, in seconds.
    pub entry: Map<String, Value>,
    /// For a host whose hooks are code, instead of `at` and `entry`: the file name of a template
    /// with `hooks`, built in or beside the descriptor.
    pub template: Option<String>,
    /// A variable in which the host gives a hook the project's folder.
    pub project_var: Option<String>,
    /// Where things are in what the host sends.
    pub payload: Payload,
    /// For each event, what to print to block it, with `reason`. Without one, the hook exits 2.
    pub deny: BTreeMap<Event, Value>,
    /// For each event, what to print to let it go on. Without one, nothing is printed.
    pub allow: BTreeMap<Event, Value>,
}

/// Each place is a list of dotted paths, of which the first that exists counts.
#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
#[schemars(extend("required" = ["tool", "input"]))]
pub struct Payload {
    /// Keys that this host always sends. With `lacks`, they tell it from a host that shares its file.
    pub has: Vec<String>,
    /// Keys that this host never sends.
    pub lacks: Vec<String>,
    /// The tool's name.
    pub tool: Vec<String>,
    /// The tool's input. An empty path is the whole payload.
    pub input: Vec<String>,
    /// The shell line, inside the input; `command` by default.
    pub command: Vec<String>,
    /// The working folder; `cwd` by default.
    pub cwd: Vec<String>,
}
