//! The machine, files, git, diagnostics, templates and secrets. Nothing here knows of hosts.

pub mod conflicts;
pub mod diagnostics;
pub mod digest;
pub mod dotenv;
pub mod files;
pub mod front_matter;
pub mod git;
pub mod globs;
pub mod keys;
pub mod machine;
pub mod markdown;
pub mod memo;
pub mod parallel;
pub mod patch;
pub mod process;
pub mod schema;
pub mod secrets;
pub mod shell;
pub mod template;
pub mod visible;
pub mod words;
