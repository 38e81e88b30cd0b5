//! Prints a history as a list, a timeline, sums or coverage.

use std::borrow::Cow;
use std::cmp::Reverse;

use anyhow::Result;
use jiff::Timestamp;
use jiff::tz::TimeZone;
use serde::Serialize;
use serde_json::json;

use super::table::{self, UNKNOWN, cell, figure};
use crate::base::secrets;
use crate::cli::output::{Output, count};
use crate::sessions::{
    By, Coverage, Detail, Event, Fact, Group, History, Prices, Query, Session, ToolKind, Totals, What,
};

/// Ids that start with a time differ only after this many characters.
const SHORT_ID: usize = 13;
/// `sources` names this many damaged files of a host; `--json` has all.
const MOST_PROBLEMS: usize = 20;

pub struct View<'a> {
    pub history: &'a History,
    pub query: &'a Query,
    pub zone: &'a TimeZone,
    pub prices: &'a Prices,
}

#[derive(Serialize)]
struct Listed<'a> {
    #[serde(flatten)]
    session: &'a Session,
    #[serde(flatten)]
    totals: Totals,
}

fn cost(totals: &Totals) -> String {
    match (totals.cost_usd, totals.priced_usd) {
        (Some(cost), _) if cost > 0.0 && cost < 0.005 => "<$0.01".into(),
        (Some(cost), _) => format!("${cost:.2}"),
        (None, Some(part)) => format!(">${part:.2}"),
        (None, None) => UNKNOWN.into(),
    }
}

/// The shortest start of each id that no other shares, cut where the id has a dash.
fn short_id<'a>(id: &'a str, sorted: &[&str]) -> &'a str {
    let is_unique = |start: &&str| {
        let first = sorted.partition_point(|other| other < start);
        sorted.get(first + 1).is_none_or(|next| !next.starts_with(start))
    };
    id.match_indices('-')
        .filter(|(at, _)| *at >= SHORT_ID)
        .map(|(at, _)| &id[..at])
        .find(is_unique)
        .unwrap_or(id)
}

impl View<'_> {
    fn time(&self, time: Timestamp, format: &str) -> String {
        self.zone.to_datetime(time).strftime(format).to_string()
    }

    /// An event's own words, as far as they may be shown.
    pub fn words<'a>(&self, event: &Event<'a>) -> Option<Cow<'a, str>> {
        match event.what {
            What::ToolCall { kind: ToolKind::Skill | ToolKind::Agent | ToolKind::Mcp, subject, .. } => {
                subject.map(Cow::from)
            }
            What::ToolCall { subject: text, .. } | What::Prompt { text, .. }
                if self.query.detail == Detail::Text =>
            {
                text.map(|text| secrets::mask("", text).into())
            }
            _ => None,
        }
    }

    fn is_of_interest(&self, host: &Coverage) -> bool {
        host.files.found > 0 || host.sessions > 0 || host.has_losses() || !self.query.hosts.is_empty()
    }

    /// Says so, if there is nothing to put in a table.
    fn is_empty(&self, out: &mut Output) -> bool {
        if self.history.sessions.is_empty() {
            out.line(match &self.query.workspace {
                Some(folder) => format!("No sessions in {}. Try --all-workspaces.", folder.display()),
                None => "No sessions. `adapters sessions sources` shows where they are looked for.".into(),
            });
        }
        self.history.sessions.is_empty()
    }

    pub fn list(&self, limit: Option<usize>, out: &mut Output) -> Result<()> {
        let mut sessions: Vec<&Session> = self.history.sessions.iter().collect();
        sessions.sort_by_key(|session| Reverse(session.ended));
        let latest = sessions.into_iter().take(limit.unwrap_or(usize::MAX));
        let listed: Vec<Listed> =
            latest.map(|session| Listed { session, totals: session.totals(self.prices) }).collect();
        if out.json || self.is_empty(out) {
            return out.data(&listed);
        }
        let mut ids: Vec<&str> = self.history.sessions.iter().map(|session| session.id.as_str()).collect();
        ids.sort_unstable();
        let rows = listed.iter().map(|Listed { session, totals }| {
            let inferred = if session.workspace_is_inferred { " (inferred)" } else { "" };
            let deleted = if session.transcript_deleted { " (transcript deleted)" } else { "" };
            vec![
                cell(Some(short_id(&session.id, &ids))),
                session.host.clone(),
                self.time(session.ended, "%F %R"),
                figure(totals.prompts),
                figure(totals.tool_calls),
                figure(totals.tokens.total()),
                cost(totals),
                cell(session.workspace.as_deref()) + inferred + deleted,
            ]
        });
        table::print(
            out,
            &["SESSION", "HOST", "LAST ACTIVE", "PROMPTS", "TOOLS", "TOKENS", "COST", "WORKSPACE"],
            3..7,
            rows,
        );
        Ok(())
    }

    pub fn usage(&self, by: By, out: &mut Output) -> Result<()> {
        let Prices { date, source, overrides, .. } = self.prices;
        let mut usage = self.history.usage(by, self.zone, self.prices);
        if by != By::Day {
            usage.groups.sort_by_key(|group| Reverse((group.totals.tokens.total(), group.totals.tool_calls)));
        }
        if out.json || self.is_empty(out) {
            let coverage: Vec<&Coverage> =
                self.history.coverage.iter().filter(|it| self.is_of_interest(it)).collect();
            let prices = json!({ "date": date, "source": source, "overrides": overrides, "unpriced_models": usage.unpriced_models });
            return out.data(&json!({ "totals": usage.totals, "groups": usage.groups, "coverage": coverage, "prices": prices }));
        }
        let key = format!("{by:?}").to_uppercase();
        let all = Group { key: Some("Total".into()), totals: usage.totals };
        let rows = usage.groups.iter().chain([&all]).map(|Group { key, totals }| {
            let rest = match by {
                By::Tool => vec![figure(totals.failed_tool_calls)],
                _ => totals.tokens.lanes().map(figure).into_iter().chain([cost(totals)]).collect(),
            };
            [vec![cell(key.as_deref()), figure(totals.sessions), figure(totals.tool_calls)], rest].concat()
        });
        if by == By::Tool {
            table::print(out, &[&key, "SESSIONS", "CALLS", "FAILED"], 1..4, rows);
            return Ok(());
        }
        table::print(
            out,
            &[&key, "SESSIONS", "TOOLS", "INPUT", "CACHE READ", "CACHE WRITE", "OUTPUT", "COST"],
            1..8,
            rows,
        );
        let own: String = overrides.iter().map(|table| format!(", under {table}")).collect();
        out.line(format_args!(
            "\nCost is the host's own figure, or else at list prices of {}{own}. A `-` is not recorded or not known.",
            cell(date.as_deref())
        ));
        if !usage.unpriced_models.is_empty() {
            let models: Vec<String> = usage.unpriced_models.iter().map(|model| cell(Some(model))).collect();
            out.line(format_args!("No price for {}; add one with --prices.", models.join(", ")));
        }
        let kept: u64 = self.history.coverage.iter().map(|it| it.kept).sum();
        if kept > 0 {
            out.line(format_args!(
                "This includes {} whose transcripts are deleted.",
                count(kept as usize, "session")
            ));
        }
        if all.totals.uncounted_sessions > 0 {
            let sessions = count(all.totals.uncounted_sessions as usize, "session");
            out.line(format_args!("The tokens and cost of {sessions} are unknown, and in no sum."));
        }
        if all.totals.uncounted_replies > 0 {
            out.line(format_args!(
                "The hosts kept no token counts for {}.",
                count(all.totals.uncounted_replies as usize, "model call")
            ));
        }
        Ok(())
    }

    pub fn show(&self, session: &Session, out: &mut Output) -> Result<()> {
        let totals = session.totals(self.prices);
        let mut timeline = session.timeline();
        let words: Vec<_> = timeline.iter().map(|event| self.words(event)).collect();
        for (event, words) in timeline.iter_mut().zip(&words) {
            if let What::Prompt { text, .. } | What::ToolCall { subject: text, .. } = &mut event.what {
                *text = words.as_deref();
            }
        }
        if out.json {
            let mut shown = json!(Listed { session, totals });
            shown["events"] = json!(timeline);
            return out.data(&shown);
        }
        let [input, read, write, output] = totals.tokens.lanes().map(figure);
        let (started, ended) = (self.time(session.started, "%F %T"), self.time(session.ended, "%F %T"));
        let facts = [
            ("Session", Some(format!("{} on {}", cell(Some(&session.id)), session.host))),
            ("Fork of", session.forked_from.as_deref().map(|id| cell(Some(id)))),
            ("Workspace", Some(cell(session.workspace.as_deref()))),
            (
                "Active",
                Some(format!(
                    "{started} to {ended}{}",
                    if session.is_unfinished { ", unfinished" } else { "" }
                )),
            ),
            (
                "Tokens",
                Some(format!("{input} input, {read} cache read, {write} cache write, {output} output")),
            ),
            ("Cost", Some(cost(&totals))),
            ("Transcript", session.transcript_deleted.then(|| "deleted; only its counts were kept".into())),
        ];
        out.table(
            &facts.into_iter().filter_map(|(name, fact)| Some(vec![name.into(), fact?])).collect::<Vec<_>>(),
        );
        let mut day = String::new();
        for event in &timeline {
            let today = self.time(event.time, "%F");
            if day != today {
                out.line(format_args!("\n{today}"));
                day = today;
            }
            let agent = event.agent.map_or(String::new(), |agent| format!("[{}] ", cell(Some(agent))));
            let (kind, details) = described(event);
            let details = details.into_iter().flatten().collect::<Vec<_>>().join(", ").replace('\r', "");
            let line = format!("  {}  {kind:10}  {agent}{details}", self.time(event.time, "%T"));
            out.line(line.trim_end().replace('\n', &format!("\n{:24}", "")));
        }
        Ok(())
    }

    pub fn sources(&self, out: &mut Output) -> Result<()> {
        let hosts = &self.history.coverage;
        let rows = hosts.iter().map(|Coverage { host, files, sessions, roots, .. }| {
            let figures =
                [*sessions, files.found, files.read, files.skipped, files.cut_short, files.unreadable];
            [vec![host.clone()], figures.map(figure).into(), vec![roots.join(", ")]].concat()
        });
        table::print(
            out,
            &["HOST", "SESSIONS", "FILES", "READ", "SKIPPED", "CUT SHORT", "UNREADABLE", "FOLDER"],
            1..7,
            rows,
        );
        for coverage in hosts.iter().filter(|it| self.is_of_interest(it)) {
            out.line(format_args!("\n{}", coverage.host));
            gaps(coverage).for_each(|gap| out.line(format_args!("  {gap}")));
        }
        out.data(hosts)
    }
}

fn occupancy(context: Option<u64>, window: Option<u64>) -> Option<String> {
    let share = context
        .zip(window)
        .and_then(|(context, window)| Some(((context * 100).checked_div(window)?, window)));
    let share =
        share.map_or(String::new(), |(percent, window)| format!(" of {} ({percent}%)", figure(window)));
    context.map(|context| format!("context {}{share}", figure(context)))
}

/// The kind of an event, and what is known of it.
fn described(event: &Event<'_>) -> (&'static str, Vec<Option<String>>) {
    let counted =
        |number: Option<u64>, label: &str| number.map(|number| format!("{} {label}", figure(number)));
    match event.what {
        What::Prompt { text, command } => ("prompt", vec![text.or(command).map(String::from)]),
        What::Reply { tokens, context, window, billing } => {
            let sent = occupancy(context, window)
                .or_else(|| counted(tokens.sent(), "input (not a turn, so no context size)"));
            (
                "reply",
                vec![
                    event.model.map(String::from),
                    billing.tier.map(String::from),
                    sent,
                    counted(tokens.output, "output"),
                ],
            )
        }
        What::ToolCall { tool, subject, failed, exit_code, .. } => {
            let outcome = exit_code.map_or("failed".into(), |code| format!("exit {code}"));
            let call = [tool, subject].into_iter().flatten().collect::<Vec<_>>().join(": ");
            ("tool", vec![Some(call), (failed == Some(true)).then_some(outcome)])
        }
        What::Compaction { before, after } => {
            ("compaction", vec![counted(before, "before"), counted(after, "after")])
        }
        What::Context { category, context, window } => {
            ("measured", vec![category.map(String::from), occupancy(context, window)])
        }
    }
}

/// All that a reader of this host's figures should know, in lines.
fn gaps(coverage: &Coverage) -> impl Iterator<Item = String> {
    let facts =
        [("Not recorded", &coverage.unrecorded), ("Only sometimes recorded", &coverage.sometimes_recorded)];
    let unrecorded =
        facts.into_iter().filter_map(|(how, facts)| Some(format!("{how}: {}.", Fact::listed(facts)?)));
    let counts = [
        (coverage.copies, "event", "repeated from an earlier session, and counted there"),
        (coverage.kept, "session", "counted as last read, from a transcript that is deleted"),
        (coverage.uncounted, "session", "with no token counts"),
        (coverage.unanswered, "session", "with a prompt and no answer on record"),
        (coverage.inferred, "session", "placed only by a lossy folder name"),
        (coverage.unplaced, "session", "of no known workspace"),
        (coverage.undated, "session", "dated only by the time of the file"),
    ];
    let counts = counts.into_iter().filter(|(number, ..)| *number > 0);
    let counts = counts.map(|(number, noun, what)| format!("{} {what}.", count(number as usize, noun)));
    let problems = coverage.problems.iter().take(MOST_PROBLEMS).map(|problem| {
        let line = problem.line.map_or(String::new(), |line| format!(":{line}"));
        cell(Some(&format!("{}{line}: {}", problem.file, problem.reason)))
    });
    let more = coverage.problems.len().checked_sub(MOST_PROBLEMS).filter(|&more| more > 0);
    let more = more.map(|more| format!("And {more} more; --json lists all."));
    unrecorded.chain(coverage.caveats.iter().cloned()).chain(counts).chain(problems).chain(more)
}
