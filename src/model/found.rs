//! What `import` did with one file in a host's place.

use serde::Serialize;

use super::Surface;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Fate {
    /// The manifest names it, and it stays where it is.
    Source,
    /// Its entries were copied into the manifest, or we wrote it.
    Adopted,
    /// Other hosts do not get it.
    Left,
}

#[derive(Clone, Debug, Serialize)]
pub struct Found {
    pub surface: Surface,
    pub path: String,
    pub outcome: Fate,
    pub reason: Option<String>,
}
