//! How a descriptor points at values inside a file that is only read.

use schemars::JsonSchema;
use serde::Deserialize;

use super::PathSpec;
use crate::document::Format;

/// Values inside a file.
#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
#[schemars(extend("required" = ["path"]))]
pub struct Location {
    /// The file. A relative one is in the project, and `*` may stand in its last part.
    pub path: PathSpec,
    /// The file's format, if its extension does not tell.
    pub format: Option<Format>,
    /// The keys that lead to the values. Each is a template, and `*` stands for any key or item.
    pub at: Vec<String>,
}
