//! Starts git, and marks a throwaway folder as a repository.

use std::path::Path;
use std::process::Command;

use anyhow::{Result, ensure};

use crate::base::machine::Machine;

pub fn command(args: &[&str], machine: &Machine) -> Result<Command> {
    let argv: Vec<String> = ["git"].iter().chain(args).map(|arg| (*arg).to_owned()).collect();
    super::command(&argv, machine)
}

pub fn output(mut command: Command) -> Result<String> {
    let output = command.output()?;
    ensure!(output.status.success(), "git: {}", String::from_utf8_lossy(&output.stderr).trim());
    Ok(String::from_utf8_lossy(&output.stdout).trim_end_matches('\n').to_owned())
}

/// Makes `folder` an empty repository, so that a host looks no higher for a project's files.
pub fn mark_as_root(folder: &Path) -> Result<()> {
    for part in [".git/objects", ".git/refs"] {
        std::fs::create_dir_all(folder.join(part))?;
    }
    Ok(std::fs::write(folder.join(".git/HEAD"), "ref: refs/heads/main\n")?)
}
