//! A built-in hook that runs before each tool call. It enforces the permission rules that a host cannot,
//! and catches accidents. It reads what a call says that it will do, and cannot see what a program does
//! once it runs, so it does not stop an attacker.

mod activity;
mod boundary;
mod built_in;
mod explain;
mod manifests;
mod policy;
mod replay;
mod status;
mod verdict;

use anyhow::{Context, Result};
use serde_json::Value;

use activity::Activity;
pub use explain::{HostVerdict, explain};
use policy::Policy;
pub use replay::{Replay, replay};
pub use status::{Standing, Wiring, status};
use verdict::Verdict;

use super::hook::{Incoming, Reply};
use crate::base::template;
use crate::descriptor::Host;
use crate::model::Event;
use crate::model::permissions::Decision;
use crate::place::Workspace;
use crate::surfaces::hooks::line::Caller;

/// What the guard tells the host.
enum Answer {
    /// The host goes on as it would without the guard.
    NoOpinion,
    Refuse(String),
    /// A reply that makes the host ask, or keeps it from asking.
    Print(Value),
}

/// Reads a host's payload on stdin, and answers in that host's way.
pub fn check(workspace: &Workspace, caller: &Caller) -> Reply {
    let mut printed = None;
    let reply = caller.answer(workspace, Event::PreTool, |incoming| {
        Ok(match answer(incoming)? {
            Answer::NoOpinion => None,
            Answer::Refuse(reason) => Some(reason),
            Answer::Print(reply) => {
                printed = Some(reply);
                None
            }
        })
    });
    printed.map_or(reply, |reply| Reply { stdout: format!("{reply}\n"), ..Reply::default() })
}

fn answer(Incoming { workspace, host, call, root, .. }: &Incoming<'_>) -> Result<Answer> {
    call.tool.as_ref().context("the payload names no tool")?;
    let policy = Policy::load(workspace, root, &call.cwd)?;
    let activity = match Activity::of_call(call, host, root, &workspace.machine) {
        // Only a rule that restricts could be missed, so without one a line need not be understood.
        Err(_) if !policy.restricts() => return Ok(Answer::NoOpinion),
        activity => activity?,
    };
    let Some(verdict) = policy.judge(&activity, host)? else { return Ok(Answer::NoOpinion) };
    let guard = host.descriptor.guard.as_deref();
    let print = |shape: &Value| {
        template::fill(shape, &minijinja::context!(reason => verdict.reason())).map(Answer::Print)
    };
    match verdict.decision() {
        Decision::Deny => Ok(Answer::Refuse(format!(
            "adapters guard: {} If it is really needed, ask the user to do it.",
            verdict.reason()
        ))),
        Decision::Ask => match guard.and_then(|it| it.ask.as_ref()) {
            Some(shape) => print(shape),
            None if host_asks(&verdict, &activity, host) => Ok(Answer::NoOpinion),
            None => Ok(Answer::Refuse(format!(
                "adapters guard: {} {} cannot be made to ask about this call, so ask the user to do it.",
                verdict.reason(),
                host.descriptor.name
            ))),
        },
        Decision::Allow => guard.and_then(|it| it.approve.as_ref()).map_or(Ok(Answer::NoOpinion), print),
    }
}

/// True if a rule of the host's own makes it ask about this call.
fn host_asks(verdict: &Verdict<'_>, activity: &Activity, host: &Host) -> bool {
    let (Verdict::Rule { rule, scope, is_literal, .. }, Some(permissions)) =
        (verdict, &host.descriptor.permissions)
    else {
        return false;
    };
    let spelled = permissions.spell(rule);
    let is_plain_call = *is_literal && activity.kind == Some(rule.kind) && !activity.analysis.is_complex;
    !scope.pick(&permissions.project, &permissions.user).is_empty()
        && !spelled.is_empty()
        && (is_plain_call || spelled.iter().all(|it| !it.spelling.partial))
}
