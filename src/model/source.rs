//! Where an instruction file, a skill, a role or a command stands.

use std::path::PathBuf;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Source {
    /// The key of its file, or of a skill's folder. Relative links start from there.
    pub key: String,
    /// The same, with every link followed.
    pub real: PathBuf,
    /// The folder below the root in which it applies. Empty for the whole project.
    pub folder: String,
    /// The host in whose place it stands, and in whose dialect it is written.
    pub host: Option<String>,
}

/// A source that could not be read. What was installed from it stays.
#[derive(Clone, Debug)]
pub struct Unreadable {
    pub surface: super::Surface,
    pub key: String,
    /// With its file and line, where there is one.
    pub error: std::sync::Arc<anyhow::Error>,
}
