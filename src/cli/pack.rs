//! Arguments and printing for `pack`.

use std::path::PathBuf;
use std::time::Duration;

use anyhow::Result;

use super::args::Options;
use super::output::{Output, count, say};
use super::running::duration;
use super::sync;
use crate::pack::train::{self, Ending, TrainOptions};
use crate::pack::{self, Conversion, ConvertOptions, Toolbox, Verdict};
use crate::place::Workspace;

#[derive(clap::Args)]
pub struct Args {
    #[command(subcommand)]
    command: Command,
}

#[derive(clap::Subcommand)]
enum Command {
    /// Copy a pack into the project, name it in the manifest, and apply
    Deploy {
        dir: PathBuf,
        #[command(flatten)]
        options: Options,
        /// Go on even if a host cannot take some of its exports
        #[arg(long)]
        allow_lossy: bool,
    },
    /// Serve a pack's tools over stdio MCP
    Serve {
        dir: PathBuf,
        /// Append a line of JSON to FILE for each call
        #[arg(long, value_name = "FILE")]
        audit_log: Option<PathBuf>,
        /// How long one call may take [default: 10m]
        #[arg(long, value_parser = duration, value_name = "TIME")]
        timeout: Option<Duration>,
    },
    /// Write a pack as a host's own plugin
    Convert {
        dir: PathBuf,
        /// The host
        #[arg(long, value_name = "ID")]
        target: String,
        /// An empty folder, or an earlier conversion
        #[arg(short, long, value_name = "OUT")]
        output: PathBuf,
        /// Leave out what the target cannot carry
        #[arg(long)]
        allow_lossy: bool,
        /// Overwrite hand edits in the output
        #[arg(long)]
        force: bool,
    },
    /// Check a pack's files, limits and code
    Check {
        dir: PathBuf,
        /// Hold it to the rules and the fixed files of this pack
        #[arg(long, value_name = "DIR")]
        template: Option<PathBuf>,
    },
    /// Improve a copy of a pack on tasks, or resume doing so
    Train(Train),
    /// Serve the learner's tools during training
    #[command(hide = true)]
    Evolver { session: PathBuf },
}

#[derive(clap::Args)]
struct Train {
    /// A pack, or a folder whose train.yaml names one
    dir: PathBuf,
    /// The run's settings [default: train.yaml in DIR, or else here]
    #[arg(long, value_name = "FILE")]
    settings: Option<PathBuf>,
    /// Use this host wherever the settings name one
    #[arg(long, value_name = "ID")]
    host: Option<String>,
    /// Keep runs in this folder
    #[arg(short, long, value_name = "OUT")]
    output: Option<PathBuf>,
    /// Take no more steps: evaluate what there is, and write the card
    #[arg(long)]
    finish: bool,
    /// Only score this on the held-out tasks: final, root, none, a git ref or a folder
    #[arg(long, value_name = "WHAT", conflicts_with = "finish")]
    evaluate: Option<String>,
}

pub fn run(workspace: &Workspace, args: Args, out: &mut Output) -> Result<()> {
    match args.command {
        Command::Deploy { dir, options, allow_lossy } => {
            sync::written(&pack::deploy(workspace, &dir, &options.request(), allow_lossy)?, out)
        }
        Command::Serve { dir, audit_log, timeout } => {
            let mut tools = Toolbox::open(workspace, &dir)?;
            tools.timeout = timeout.unwrap_or(tools.timeout);
            match audit_log {
                Some(log) => tools.audited(&workspace.machine.cwd.join(log))?.serve(),
                None => tools.serve(),
            }
        }
        Command::Convert { dir, target, output, allow_lossy, force } => converted(
            &pack::convert(workspace, &dir, &ConvertOptions { target, output, allow_lossy, force })?,
            out,
        ),
        Command::Check { dir, template } => checked(&pack::check(workspace, &dir, template.as_deref())?, out),
        Command::Train(args) => trained(workspace, args, out),
        Command::Evolver { session } => train::serve_learner(workspace, &session),
    }
}

fn converted(conversion: &Conversion, out: &mut Output) -> Result<()> {
    if conversion.written {
        let Conversion { adapter_id, version, target, output, install, .. } = conversion;
        out.line(format_args!(
            "Wrote {adapter_id} {version} as a plugin for {target} in {}.",
            output.display()
        ));
        install.first().into_iter().for_each(|_| out.line("To install it:"));
        install.iter().for_each(|step| out.line(format_args!("  {step}")));
    }
    out.remarks(&conversion.remarks);
    out.data(conversion)
}

fn checked(verdict: &Verdict, out: &mut Output) -> Result<()> {
    for issue in &verdict.issues {
        let place = if issue.path.is_empty() { "the pack" } else { &issue.path };
        out.line(format_args!("{place}: {} (check {})", issue.problem, issue.check));
    }
    out.line(if verdict.passed {
        "The pack passes.".to_owned()
    } else {
        format!("Found {}.", count(verdict.issues.len(), "issue"))
    });
    out.failed |= !verdict.passed;
    out.data(verdict)
}

fn trained(
    workspace: &Workspace,
    Train { dir, settings, host, output, finish, evaluate }: Train,
    out: &mut Output,
) -> Result<()> {
    let summary =
        train::train(workspace, &dir, &TrainOptions { settings, host, output, finish, evaluate }, &|line| {
            say(line)
        })?;
    if !summary.evaluations.is_empty() {
        let heading = train::Evaluation::COLUMNS.map(str::to_uppercase).to_vec();
        out.table(
            &[heading]
                .into_iter()
                .chain(summary.evaluations.iter().map(train::Evaluation::cells))
                .collect::<Vec<_>>(),
        );
    }
    if summary.scripted {
        out.line("Scripted: the model followed a script, so these scores say nothing of a real model.");
    }
    let (run, steps) = (&summary.run, count(summary.steps, "step"));
    match &summary.ending {
        Ending::Finished => out.line(format_args!(
            "{run} is finished after {steps}. The pack and its CARD.md are in {}.",
            summary.pack.display()
        )),
        Ending::Evaluated => {}
        Ending::OutOfBudget(reason) => {
            out.failed |= out.strict;
            out.line(format_args!("{run} is paused after {steps}: {reason}. Raise the budget and run it again, or end it with --finish."))
        }
    }
    out.data(&summary)
}
