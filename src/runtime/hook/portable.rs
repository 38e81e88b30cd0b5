//! Runs the user's hook program with the same input on every host.

use std::io::{Seek, Write};
use std::process::Stdio;

use anyhow::{Context, Result};
use serde_json::json;

use super::{BLOCK, Incoming, Reply};
use crate::base::machine::normalize;
use crate::base::process;
use crate::base::words::word;
use crate::model::server::Server;
use crate::model::{Event, ToolKind};
use crate::place::Workspace;
use crate::runtime::mcp::Resolved;
use crate::surfaces::hooks::line::HookLine;
use crate::surfaces::own_program::spelling;

impl HookLine {
    pub fn run(&self, workspace: &Workspace) -> Reply {
        let mut said = String::new();
        let mut reply = self.caller.answer(workspace, self.event, |incoming| self.call(incoming, &mut said));
        reply.stderr.insert_str(0, &said);
        reply
    }

    fn call(
        &self,
        Incoming { workspace, host, call, root }: &Incoming<'_>,
        said: &mut String,
    ) -> Result<Option<String>> {
        let is_tool_event = matches!(self.event, Event::PreTool | Event::PostTool);
        let tool = call
            .kind
            .and_then(ToolKind::in_hooks)
            .map(|kind| word(&kind))
            .or(call.tool.clone())
            .filter(|_| is_tool_event);
        let is_wanted = |wanted: &String| [&tool, &call.tool].contains(&&Some(spelling::word(wanted)));
        if !self.tool.is_empty() && !self.tool.iter().any(is_wanted) {
            return Ok(None);
        }
        let paths: Vec<_> = call.paths.iter().filter(|_| is_tool_event).map(|path| normalize(path)).collect();
        let payload = json!({
            "event": self.event, "host": host.id(), "tool": tool, "command": call.command, "paths": paths, "cwd": call.cwd, "raw": call.raw,
        });
        let mut input = tempfile::tempfile()?;
        input.write_all(format!("{payload}\n").as_bytes())?;
        input.rewind()?;
        let args = self.argv[1..].iter().map(|arg| spelling::read(arg)).collect();
        let program = Resolved::new(
            &Server { command: spelling::read(&self.argv[0]), args, ..Server::default() },
            &workspace.machine,
        )?;
        // What the program prints must not reach the host, which would take it for a reply.
        let mut command = program.command(&workspace.machine, root)?;
        let errors = tempfile::tempfile()?;
        command.stdin(input).stdout(Stdio::null()).stderr(errors.try_clone()?);
        let status = command.status().context("cannot start the hook's program")?;
        let stderr = process::captured(&errors)?.trim().to_owned();
        match status.code() {
            Some(code) if code == i32::from(BLOCK) => {
                return Ok(Some(if stderr.is_empty() { "a hook blocked this".to_owned() } else { stderr }));
            }
            Some(0) => {}
            _ => *said = format!("adapters: the hook's program failed ({status}): {stderr}\n"),
        }
        Ok(None)
    }
}
