//! Arguments for `report`, and where its result is printed.

use std::path::{Path, PathBuf};

use anyhow::Result;
use jiff::ZonedDateTime;
use jiff::tz::TimeZone;

use super::args::Hosts;
use super::output::Output;
use super::sessions::{period, progress};
use crate::base::visible;
use crate::place::Workspace;
use crate::report::{self, Destination, Findings, Report, Subject, Templates, Window};

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    hosts: Hosts,
    /// From this day, time or span ago, in UTC: 2026-03-01, 7d; by default 30 days
    #[arg(long, value_name = "WHEN")]
    since: Option<String>,
    /// Up to the end of this day, or up to this time or span ago
    #[arg(long, value_name = "WHEN")]
    until: Option<String>,
    /// Also count what the user's home configures
    #[arg(long)]
    include_user_home: bool,
    /// html, markdown, or a host's canvas as ID-canvas; by default that of a single --host, or html
    #[arg(long)]
    format: Option<String>,
    /// Write below DIR; `-` prints the page and writes no file
    #[arg(short, long, value_name = "DIR")]
    output: Option<PathBuf>,
    /// Let the templates in DIR stand in for the built-in ones of the same name
    #[arg(long, value_name = "DIR")]
    templates: Option<PathBuf>,
    /// Print the evidence as JSON, for an agent to write findings from
    #[arg(long, conflicts_with_all = ["format", "output", "templates", "findings"])]
    bundle: bool,
    /// Validate the findings in FILE, and show them instead of the computed ones
    #[arg(long, value_name = "FILE")]
    findings: Option<PathBuf>,
}

pub fn run(workspace: &Workspace, args: Args, out: &mut Output) -> Result<()> {
    let machine = &workspace.machine;
    // All that can be wrong with the arguments comes before the long read.
    let (since, until) = period::period(args.since.as_deref(), args.until.as_deref(), &TimeZone::UTC)?;
    let window = Window::new(since, until)?;
    let subject = Subject { hosts: args.hosts.ids, window, with_home: args.include_user_home };
    let query = subject.query(workspace)?;
    let templates = Templates::new(args.templates.map(|folder| machine.absolute(&folder)))?;
    let destination = Destination::new(workspace, &subject.hosts, args.format);
    let format = templates.format(&destination.format)?;
    let read = |file: PathBuf| Findings::read(&machine.absolute(&file), &file.display().to_string());
    let written = args.findings.map(read).transpose()?;

    let history = query.map(|query| progress::read(workspace, &query)).transpose()?.unwrap_or_default();
    let report = Report::new(workspace, &subject, &history, written)?;
    if args.bundle {
        out.raw(&visible::document(&report.bundle()));
        return Ok(());
    }
    let files = report.files(&format, &templates)?;
    let mut result = report.findings();
    if args.output.as_deref() == Some(Path::new("-")) {
        if let Some((_, page)) = files.last().filter(|_| !out.json) {
            out.raw(page);
        }
        return out.data(&result);
    }
    let now = ZonedDateTime::now();
    let parent = destination.folder(workspace, args.output.as_deref(), &now)?;
    let folder = report::publish(&parent, &workspace.root, &now, &files)?;
    let folder = folder.strip_prefix(&machine.cwd).unwrap_or(&folder);
    let paths: Vec<String> = files.iter().map(|(name, _)| folder.join(name).display().to_string()).collect();
    out.line(result["summary"]["overview"].as_str().unwrap_or_default());
    paths.iter().for_each(|path| out.line(format_args!("Wrote {path}")));
    result["files"] = paths.into();
    out.data(&result)
}
