//! `approve`: shows what a project's own descriptors would do, and records the user's yes.

use std::io::IsTerminal;

use anyhow::{Result, ensure};
use serde_json::json;

use super::hosts::targets_table;
use super::output::{Output, say};
use crate::place::Workspace;
use crate::workspace::validate::targets;

pub fn run(workspace: &Workspace, yes: bool, out: &mut Output) -> Result<()> {
    let pending = workspace.pending_descriptors()?;
    for descriptor in &pending {
        say(format_args!("==> {} <==\n{}", descriptor.name, descriptor.text.trim_end()));
        for (name, text) in &descriptor.host.templates {
            say(format_args!("==> {name} <==\n{}", text.trim_end()));
        }
        say(format_args!("\nWith it, `adapters` may write these for `{}`:", descriptor.host.id()));
        for row in targets_table(&targets(&descriptor.host)) {
            say(row.join("  ").trim_end());
        }
        if let Some(run) = &descriptor.host.descriptor.run {
            say(format_args!("`run` and `verify --live` would start: {}", run.command.join(" ")));
        }
    }
    if !pending.is_empty() && !yes {
        ensure!(
            std::io::stdin().is_terminal(),
            "nothing was approved; with no terminal to ask at, give --yes"
        );
        say("Approve? [y/N]");
        let answer = std::io::stdin().lines().next().transpose()?.unwrap_or_default();
        ensure!(["y", "yes"].contains(&answer.trim().to_lowercase().as_str()), "nothing was approved");
    }
    for descriptor in &pending {
        descriptor.approve()?;
        out.line(format_args!("Approved {}.", descriptor.name));
    }
    if pending.is_empty() {
        out.line("No descriptor awaits approval.");
    }
    out.data(&json!({"approved": pending.iter().map(|it| &it.name).collect::<Vec<_>>()}))
}
