//! A built-in hook that runs before each tool call. It catches accidents, not attackers: it reads
//! what a call says that it will do, and cannot see what a program does once it runs.

mod destructive;
mod policy;
mod programs;
mod shell;
mod status;
mod words;

use anyhow::{Context, Result};

use policy::Policy;
pub use status::{Standing, Wiring, status};

use super::hook::{Incoming, Reply};
use crate::model::{Event, ToolKind};
use crate::place::Workspace;
use crate::surfaces::hooks::line::Caller;

/// The reason to block, as an error, so that the first one found ends the search.
type Verdict<T = ()> = Result<T, String>;

/// Reads a host's payload on stdin, and answers in that host's way.
pub fn check(workspace: &Workspace, caller: &Caller) -> Reply {
    caller.answer(workspace, Event::PreTool, |Incoming { workspace, host, call, root }| {
        call.tool.as_ref().context("the payload names no tool")?;
        let policy = Policy::load(workspace, host, root, &call.cwd)?;
        let verdict = match call.kind.and_then(ToolKind::in_hooks) {
            Some(ToolKind::Shell) => {
                let line = call.command.as_ref().context("the payload holds no command")?;
                policy.read(&call.workdir).and_then(|()| shell::check(line, &call.workdir, &policy))
            }
            Some(ToolKind::Write) if call.paths.is_empty() => {
                anyhow::bail!("the payload names no file to write")
            }
            Some(ToolKind::Write) => call.paths.iter().try_for_each(|path| policy.write(path)),
            _ => call.paths.iter().try_for_each(|path| policy.read(path)),
        };
        Ok(verdict.err().map(|reason| {
            format!("adapters guard: {reason}. If it is really needed, ask the user to do it.")
        }))
    })
}
