//! `permissions replay`: runs the rules over the tool calls in hosts' transcripts.

use std::collections::HashMap;
use std::path::Path;

use anyhow::Result;
use serde::Serialize;

use super::activity::Activity;
use super::explain::policy_of;
use crate::base::secrets;
use crate::base::shell::Surroundings;
use crate::model::ToolKind;
use crate::model::permissions::{Decision, Rule, RuleKind};
use crate::place::Workspace;
use crate::sessions::{self, Detail, Query, What};
use crate::surfaces::permissions::matching::{covers, fits_command};
use crate::workspace::Request;
use crate::workspace::loaded::Loaded;

/// How often a harmless command must have run to be worth a rule.
const MIN_CALLS: usize = 3;
const MAX_SUGGESTIONS: usize = 15;
const MAX_EXAMPLE_CHARS: usize = 100;

#[derive(Debug, Default, Serialize)]
pub struct Replay {
    /// The calls that ran a command, touched a file or used a server: the sum of the next four.
    pub calls: usize,
    pub allow: usize,
    pub ask: usize,
    pub deny: usize,
    pub unmatched: usize,
    /// The calls among `unmatched` whose command or file is not recorded, or cannot be parsed.
    pub unreadable: usize,
    pub sessions: usize,
    /// Each rule that fitted a call, the strictest first.
    pub rules: Vec<RuleCount>,
    pub suggestions: Vec<Suggestion>,
}

#[derive(Debug, Serialize)]
pub struct RuleCount {
    pub rule: String,
    pub decision: Decision,
    pub calls: usize,
    /// The first call that it fitted, with credentials masked.
    pub example: String,
}

/// A command that only looks at things, and that no rule allows yet.
#[derive(Debug, Serialize)]
pub struct Suggestion {
    pub shell: String,
    pub calls: usize,
}

fn example(subject: &str) -> String {
    let masked = secrets::mask_line(subject);
    masked.chars().map(|c| if c.is_control() { ' ' } else { c }).take(MAX_EXAMPLE_CHARS).collect()
}

pub fn replay(workspace: &Workspace, request: &Request, query: Query) -> Result<Replay> {
    let setup = Loaded::new(workspace, request)?.setup;
    let policy = policy_of(workspace, &setup)?;
    let query =
        Query { workspace: workspace.project().map(Path::to_owned), detail: Detail::Actions, ..query };
    let history = sessions::read(workspace, &query)?;
    let machine = &workspace.machine;
    let mut replay = Replay { sessions: history.sessions.len(), ..Replay::default() };
    let mut rules: HashMap<String, RuleCount> = HashMap::new();
    let mut harmless: HashMap<String, usize> = HashMap::new();
    for session in &history.sessions {
        let host = workspace.catalog.find(&session.host)?;
        let cwd = session.workspace.as_deref().map_or(&*workspace.root, Path::new);
        let around = Surroundings { machine, root: &workspace.root, cwd };
        for event in session.events() {
            let What::ToolCall { tool, kind, subject, .. } = event.what else { continue };
            let files = |kind| {
                subject.map(|path| Activity::of_files(kind, &[cwd.join(machine.absolute_or(path))], cwd))
            };
            let activity = match kind {
                ToolKind::Shell => {
                    subject.and_then(|line| Activity::of_line(line, tool.unwrap_or_default(), around).ok())
                }
                ToolKind::Read => files(RuleKind::Read),
                ToolKind::Write | ToolKind::Edit => files(RuleKind::Write),
                ToolKind::Mcp => tool.map(Activity::of_server_tool),
                _ => continue,
            };
            replay.calls += 1;
            replay.unreadable += usize::from(activity.is_none());
            let verdict =
                activity.as_ref().map(|it| policy.judge_with(it, host, false)).transpose()?.flatten();
            let Some(verdict) = verdict else {
                replay.unmatched += 1;
                let is_allowed = |command| {
                    let mut rules = setup.permissions.iter().filter(|rule| rule.kind == RuleKind::Shell);
                    rules.any(|rule| fits_command(rule, command, &machine.home))
                };
                let commands = activity
                    .iter()
                    .flat_map(|it| &it.analysis.commands)
                    .filter(|it| !it.is_wrapped && !is_allowed(it));
                let words: std::collections::HashSet<&String> =
                    commands.filter_map(|it| it.harmless_as.as_ref()).collect();
                words.into_iter().for_each(|words| *harmless.entry(words.clone()).or_default() += 1);
                continue;
            };
            let (decision, rule) = (verdict.decision(), verdict.rule_name());
            *match decision {
                Decision::Allow => &mut replay.allow,
                Decision::Ask => &mut replay.ask,
                Decision::Deny => &mut replay.deny,
            } += 1;
            let shown = if kind == ToolKind::Mcp { tool } else { subject };
            let first = || RuleCount {
                rule: rule.clone(),
                decision,
                calls: 0,
                example: example(shown.unwrap_or_default()),
            };
            rules.entry(rule.clone()).or_insert_with(first).calls += 1;
        }
    }
    replay.rules = rules.into_values().collect();
    replay.rules.sort_by(|a, b| (b.decision, b.calls, &a.rule).cmp(&(a.decision, a.calls, &b.rule)));
    replay.suggestions = suggestions(harmless, &setup.permissions);
    Ok(replay)
}

fn suggestions(harmless: HashMap<String, usize>, rules: &[Rule]) -> Vec<Suggestion> {
    let is_new =
        |words: &str| !rules.iter().any(|it| covers(it, &Rule::new(Decision::Allow, RuleKind::Shell, words)));
    let frequent = harmless.into_iter().filter(|(words, calls)| *calls >= MIN_CALLS && is_new(words));
    let mut suggestions: Vec<Suggestion> =
        frequent.map(|(shell, calls)| Suggestion { shell, calls }).collect();
    suggestions.sort_by(|a, b| (b.calls, &a.shell).cmp(&(a.calls, &b.shell)));
    suggestions.truncate(MAX_SUGGESTIONS);
    suggestions
}
