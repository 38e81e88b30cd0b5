//! Arguments and printing for `plugin`.

use std::path::PathBuf;
use std::time::Instant;

use anyhow::Result;
use clap::ArgMatches;
use clap::parser::ValueSource;
use serde_json::{Value, json};

use super::args::Hosts;
use super::output::Output;
use crate::base::words::word;
use crate::model::Scope;
use crate::place::Workspace;
use crate::plugin::{self, Action, Diagnostic, PlanState, PluginScope, Query, Row, Subject, Verification};

#[derive(clap::Args)]
pub struct Args {
    #[command(subcommand)]
    command: Command,
}

#[derive(clap::Subcommand)]
enum Command {
    /// Show what the hosts' files say of their plugins
    Status(Selection),
    /// The same, but exit 1 if a plugin is broken, or the named one is not installed
    Verify(Selection),
    /// Print the steps for one host; they are never run
    Plan {
        #[arg(value_enum)]
        action: Action,
        #[command(flatten)]
        selection: Selection,
    },
}

#[derive(clap::Args)]
struct Selection {
    /// NAME or NAME@MARKETPLACE
    plugin: Option<String>,
    /// Where it is installed from. The output of `pack convert` also gives its name and version
    #[arg(long)]
    source: Option<String>,
    #[command(flatten)]
    hosts: Hosts,
    /// One form of the host, such as cli or desktop
    #[arg(long, value_name = "NAME")]
    surface: Option<String>,
    /// The scope that is yours alone in this project
    #[arg(long)]
    local: bool,
    /// Let DIR stand in for the host's own folder
    #[arg(long, value_name = "DIR")]
    host_home: Option<PathBuf>,
    #[command(flatten)]
    scope: TypedScope,
}

/// The global `--scope`, if it was typed. Its default does not suit plugins, which are mostly the user's.
struct TypedScope(Option<Scope>);

impl clap::FromArgMatches for TypedScope {
    fn from_arg_matches(matches: &ArgMatches) -> Result<Self, clap::Error> {
        let is_typed = matches.value_source("scope") == Some(ValueSource::CommandLine);
        Ok(TypedScope(matches.get_one("scope").copied().filter(|_| is_typed)))
    }

    fn update_from_arg_matches(&mut self, matches: &ArgMatches) -> Result<(), clap::Error> {
        TypedScope::from_arg_matches(matches).map(|scope| *self = scope)
    }
}

impl clap::Args for TypedScope {
    fn augment_args(command: clap::Command) -> clap::Command {
        command
    }

    fn augment_args_for_update(command: clap::Command) -> clap::Command {
        command
    }
}

impl Selection {
    fn query(self, workspace: &Workspace) -> Result<Query> {
        let scope = self.scope.0.map(|scope| scope.pick(PluginScope::Project, PluginScope::User));
        Ok(Query {
            hosts: self.hosts.ids,
            surface: self.surface,
            scope: self.local.then_some(PluginScope::Local).or(scope),
            host_home: self.host_home,
            subject: Subject::find(workspace, self.plugin.as_deref(), self.source.as_deref())?,
        })
    }
}

const OK: &str = "ok";
const PARTIAL: &str = "partial";
const FAILED: &str = "failed";

/// A command's status, its data and its diagnostics.
type Outcome = (&'static str, Value, Vec<Diagnostic>);

pub fn run(workspace: &Workspace, args: Args, out: &mut Output) -> Result<()> {
    let start = Instant::now();
    let (command, outcome) = match args.command {
        Command::Status(selection) => ("plugin status", status(workspace, selection, false, out)),
        Command::Verify(selection) => ("plugin verify", status(workspace, selection, true, out)),
        Command::Plan { action, selection } => ("plugin plan", plan(workspace, action, selection, out)),
    };
    let (status, data, diagnostics) = match &outcome {
        Ok(outcome) => outcome.clone(),
        Err(error) => (FAILED, Value::Null, vec![Diagnostic::of(error)]),
    };
    out.failed |= status == FAILED || out.strict && status == PARTIAL;
    out.data(&json!({
        "schemaVersion": "1", "command": command, "status": status, "data": data, "artifacts": [], "diagnostics": diagnostics,
        "meta": {"durationMs": start.elapsed().as_millis() as u64, "sideEffects": "read-only"},
    }))?;
    outcome.map(drop)
}

fn status(workspace: &Workspace, selection: Selection, verifies: bool, out: &mut Output) -> Result<Outcome> {
    let query = selection.query(workspace)?;
    let rows = plugin::status(workspace, &query)?;
    let is_telling =
        |row: &&Row| !query.hosts.is_empty() || row.host_discovery == "present" || !row.evidence.is_empty();
    table(&rows.iter().filter(is_telling).collect::<Vec<_>>(), out);
    let count = |which: Verification| rows.iter().filter(|row| row.verification == which).count();
    let (partial, failed) = (count(Verification::Partial), count(Verification::Failed));
    let is_missing = query.misses(&rows);
    let mut diagnostics = Vec::new();
    if verifies && is_missing {
        diagnostics.push(Diagnostic::error("PLUGIN_NOT_INSTALLED", "it is not installed"));
        out.aside("error: PLUGIN_NOT_INSTALLED: it is not installed");
    }
    let status = match failed {
        _ if verifies && (failed > 0 || is_missing) || failed > 0 && failed == rows.len() => FAILED,
        0 if !verifies => OK,
        _ => PARTIAL,
    };
    let mut data = json!({"kind": if verifies { "verification" } else { "status" }, "plugin": query.subject, "rows": rows});
    if verifies {
        data["summary"] = json!({"targets": rows.len(), "passed": count(Verification::Passed), "partial": partial, "failed": failed});
    }
    Ok((status, data, diagnostics))
}

fn table(rows: &[&Row], out: &mut Output) {
    if rows.is_empty() {
        return out.line("No host with plugins was found.");
    }
    let mut lines = vec![
        ["HOST", "SURFACE", "SCOPE", "PLUGIN", "VERSION", "INSTALLATION", "ENABLEMENT", "VERIFICATION"]
            .map(String::from)
            .to_vec(),
    ];
    for row in rows {
        let or_dash = |text: &Option<String>| text.clone().unwrap_or("-".to_owned());
        let name =
            or_dash(&row.plugin) + &row.marketplace.as_ref().map(|it| format!("@{it}")).unwrap_or_default();
        let differs = if row.version.relation == "different" { " (not the source's)" } else { "" };
        for it in row.diagnostics.iter().filter(|it| it.severity == "error") {
            out.aside(format_args!("error: {}: {name} in {}: {}", it.code, row.target.host_id, it.message));
        }
        lines.push(vec![
            row.target.host_id.clone(),
            or_dash(&row.target.surface_id),
            word(&row.target.scope),
            name,
            or_dash(&row.version.observed) + differs,
            word(&row.installation),
            row.enablement.to_owned(),
            word(&row.verification),
        ]);
    }
    out.table(&lines);
    out.line("Files cannot show that a session has loaded a plugin, so `partial` is the best result.");
}

fn plan(workspace: &Workspace, action: Action, selection: Selection, out: &mut Output) -> Result<Outcome> {
    let plan = plugin::plan(workspace, action, &selection.query(workspace)?)?;
    let status = match plan.state {
        PlanState::Blocked => FAILED,
        PlanState::Manual => PARTIAL,
        PlanState::Ready | PlanState::Noop => OK,
    };
    if plan.state == PlanState::Noop {
        out.line(format_args!(
            "Nothing to do: it is {}.",
            word(&plan.current_observation.installation).replace('-', " ")
        ));
    }
    for (title, steps) in
        [("Nothing was run. The steps are:", &plan.steps), ("Then check with:", &plan.verification_steps)]
    {
        steps.first().into_iter().for_each(|_| out.line(title));
        steps.iter().for_each(|step| out.line(format_args!("  {step}")));
    }
    plan.notes.iter().for_each(|it| out.aside(format_args!("note: {}", it.message)));
    plan.activation.iter().for_each(|it| out.aside(format_args!("note: {}", it.instruction)));
    plan.blockers.iter().for_each(|it| out.aside(format_args!("blocked: {}: {}", it.code, it.message)));
    let mut data = json!(plan);
    data["kind"] = "plan".into();
    Ok((status, data, plan.blockers))
}
