//! Arguments and printing for `verify`.

use std::path::PathBuf;
use std::time::Duration;

use anyhow::Result;
use serde_json::Value;

use super::args::{Hosts, Variant};
use super::output::{Output, joined, say};
use super::running::duration;
use crate::base::words::word;
use crate::place::Workspace;
use crate::verify::{self, Levels, LiveOptions, Outcome, Report};

fn object(text: &str) -> Result<Value, &'static str> {
    serde_json::from_str(text).ok().filter(Value::is_object).ok_or("write a JSON object")
}

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    hosts: Hosts,
    #[command(flatten)]
    variant: Variant,
    /// How long a server may take, or with --live a host [default: 30s, or 2m]
    #[arg(long, value_parser = duration, value_name = "TIME")]
    timeout: Option<Duration>,
    /// Only this server
    #[arg(long = "server", value_name = "NAME", conflicts_with = "live")]
    servers: Vec<String>,
    /// Call this tool; with no name, one that is marked read-only and takes no arguments
    #[arg(long, value_name = "TOOL", num_args = 0..=1, default_missing_value = "", conflicts_with = "live")]
    call: Option<String>,
    /// The tool's arguments
    #[arg(long = "args", value_name = "JSON", value_parser = object, default_value = "{}")]
    arguments: Value,
    /// Also ask each host's agent to call the tool, which spends your tokens
    #[arg(long, conflicts_with = "live")]
    agent: bool,
    /// Text that only the tool's result holds, for the agent to repeat
    #[arg(long, value_name = "TEXT", requires = "agent")]
    nonce: Option<String>,
    /// Text that only the tool's image shows, for the agent to repeat
    #[arg(long, value_name = "TEXT", requires = "agent")]
    image_nonce: Option<String>,
    /// Test the descriptors instead: run each real host in a throwaway home, against a mock model
    #[arg(long)]
    live: bool,
    /// With --live, apply for all hosts, so that each also meets the others' files
    #[arg(long, requires = "live")]
    among_all: bool,
    /// With --live, also make each claim of the descriptor wrong in turn, and require that its check notices
    #[arg(long, requires = "live")]
    controls: bool,
    /// With --live, keep the throwaway folders
    #[arg(long, requires = "live")]
    keep: bool,
    /// With --live, update the records in FILE
    #[arg(long, requires = "live", value_name = "FILE")]
    record: Option<PathBuf>,
}

pub fn run(workspace: &Workspace, args: Args, out: &mut Output) -> Result<()> {
    let announce = |line: &str| say(line);
    let reports = if args.live {
        let options = LiveOptions {
            timeout: args.timeout.unwrap_or(Duration::from_secs(120)),
            among_all: args.among_all,
            controls: args.controls,
            keep: args.keep,
        };
        let named = workspace.named(&args.hosts.ids)?;
        let hosts = workspace.catalog.hosts().filter(|host| {
            if named.is_empty() { host.descriptor.live.is_some() } else { named.contains(host.id()) }
        });
        let reports = hosts
            .map(|host| verify::live(workspace, host, &options, announce))
            .collect::<Result<Vec<_>>>()?;
        args.record.iter().try_for_each(|file| {
            verify::record(&workspace.machine.cwd.join(file), &reports, &workspace.catalog)
        })?;
        reports.iter().for_each(|report| by_scope(report, out));
        reports
    } else {
        let Args { servers, arguments, agent, nonce, image_nonce, .. } = args;
        let (call, timeout) =
            (args.call.or(agent.then(String::new)), args.timeout.unwrap_or(Duration::from_secs(30)));
        let options = Levels {
            servers,
            call,
            arguments,
            agent,
            nonce,
            image_nonce,
            timeout,
            agent_timeout: timeout.max(Duration::from_secs(300)),
        };
        let reports = verify::levels(workspace, &args.variant.request(args.hosts), &options, announce)?;
        by_server(&reports, out);
        reports
    };
    out.failed |=
        reports.iter().any(|report| report.has(Outcome::Fail) || out.strict && report.has(Outcome::Skip));
    reasons(&reports, out);
    out.data(&reports)
}

fn by_scope(report: &Report, out: &mut Output) {
    let title = format!("{} {}", report.host, report.version.as_deref().unwrap_or("(version unknown)"));
    let mut rows = vec![vec![title, "project".to_owned(), "user".to_owned()]];
    let checks: indexmap::IndexSet<&str> =
        report.checks.keys().filter_map(|name| Some(name.split_once('/')?.1)).collect();
    for check in checks {
        let outcome =
            |scope: &str| report.checks.get(&format!("{scope}/{check}")).map_or("-".to_owned(), word);
        rows.push(vec![format!("  {check}"), outcome("project"), outcome("user")]);
    }
    out.table(&rows);
}

fn by_server(reports: &[Report], out: &mut Output) {
    let Some(first) = reports.first() else { return out.line("No host is chosen.") };
    let heading = ["host", "server"]
        .into_iter()
        .chain(first.checks.keys().map(String::as_str))
        .map(str::to_uppercase)
        .collect();
    let row = |it: &Report| {
        [it.host.clone(), it.server.clone().unwrap_or("-".to_owned())]
            .into_iter()
            .chain(it.checks.values().map(word))
            .collect()
    };
    out.table(&[heading].into_iter().chain(reports.iter().map(row)).collect::<Vec<Vec<String>>>());
}

/// Each reason once, with all the hosts and checks that it is given for.
fn reasons(reports: &[Report], out: &mut Output) {
    let mut grouped: indexmap::IndexMap<_, [indexmap::IndexSet<String>; 2]> = indexmap::IndexMap::new();
    for (report, (check, reason)) in
        reports.iter().flat_map(|report| report.reasons.iter().map(move |reason| (report, reason)))
    {
        let [hosts, checks] =
            grouped.entry((word(&report.checks[check]), &report.server, reason)).or_default();
        hosts.insert(
            report
                .version
                .as_ref()
                .map_or(report.host.clone(), |version| format!("{} {version}", report.host)),
        );
        checks.insert(check.clone());
    }
    for ((outcome, server, reason), [hosts, checks]) in grouped {
        let server = server.as_ref().map(|server| format!(" of {server}")).unwrap_or_default();
        out.aside(format_args!(
            "{outcome}: {}{server} for {}: {}",
            joined(&checks),
            joined(&hosts),
            reason.replace('\n', "\n    ")
        ));
    }
}
