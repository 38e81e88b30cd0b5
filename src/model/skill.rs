//! A skill: a folder of files around a `SKILL.md`.

use std::path::PathBuf;

use super::artifact::Files;

pub const FILE_NAME: &str = "SKILL.md";

#[derive(Clone, Debug)]
pub struct Skill {
    pub name: String,
    pub description: String,
    /// The real path of its source.
    pub folder: PathBuf,
    pub files: Files,
}
