//! Arguments and printing for `add`, `update` and `drop`.

use std::io::IsTerminal;

use anyhow::{Result, bail, ensure};
use serde_json::{Value, json};

use super::args::Options;
use super::output::{Output, count, say};
use crate::base::diagnostics::Usage;
use crate::model::uses::UseDetails;
use crate::place::Workspace;
use crate::runtime::registry;
use crate::workspace::Request;
use crate::workspace::uses::edit::{Moved, Proposal};

#[derive(clap::Args)]
#[command(args_conflicts_with_subcommands = true, subcommand_negates_reqs = true)]
pub struct Add {
    #[command(subcommand)]
    server: Option<AddCommand>,
    /// OWNER/REPO on GitHub, a git URL or a folder; `#` and a branch, tag, commit or range may follow
    #[arg(required = true)]
    source: Option<String>,
    /// Take only the plugin, skill, role, command, rule or server of this name; repeat it, or use commas
    #[arg(long, value_name = "NAME", value_delimiter = ',')]
    only: Vec<String>,
    /// Take only this folder of it
    #[arg(long, value_name = "DIR")]
    path: Option<String>,
    #[command(flatten)]
    common: Common,
}

#[derive(clap::Subcommand)]
enum AddCommand {
    /// Add an MCP server by its command, by its address, or by its name in the registry
    Server(AddServer),
}

#[derive(clap::Args)]
struct AddServer {
    /// What to call it; with no command or address, its whole name in the registry
    name: String,
    /// The address of a remote server
    #[arg(long, conflicts_with = "command")]
    url: Option<String>,
    /// A header to send to it, such as 'Authorization: Bearer ${TOKEN}'
    #[arg(long, value_name = "NAME: VALUE", requires = "url")]
    header: Vec<String>,
    /// A variable to give the program; with no value, the host's own
    #[arg(long, value_name = "NAME[=VALUE]", requires = "command")]
    env: Vec<String>,
    /// The registry to ask, in place of $ADAPTERS_REGISTRY or the official one
    #[arg(long, value_name = "URL", conflicts_with_all = ["url", "command"])]
    registry: Option<String>,
    #[command(flatten)]
    common: Common,
    /// The program and its arguments
    #[arg(last = true)]
    command: Vec<String>,
}

#[derive(clap::Args)]
struct Common {
    /// Say yes to what starts a program or widens what an agent may do
    #[arg(long)]
    allow_code: bool,
    #[command(flatten)]
    options: Options,
}

#[derive(clap::Args)]
pub struct Update {
    /// Only this source
    name: Option<String>,
    /// Write nothing, and exit 1 if a pin is behind
    #[arg(long)]
    check: bool,
    #[command(flatten)]
    common: Common,
}

fn describe(moved: &Moved) -> Vec<String> {
    let short = |id: &str| id.chars().take(12).collect::<String>();
    let before = moved.before.as_deref().map(|it| format!("{} -> ", short(it))).unwrap_or_default();
    let heading =
        format!("{}: {} from {}, {before}{}", moved.name, moved.kind, moved.from, short(&moved.after));
    [heading].into_iter().chain(moved.files.iter().map(|line| format!("  {line}"))).collect()
}

/// Shows what needs a yes, and fails without one.
fn approve(name: &str, lines: &[String], allow_code: bool) -> Result<()> {
    if lines.is_empty() {
        return Ok(());
    }
    say(format_args!("{name} starts programs, or widens what an agent may do:"));
    lines.iter().for_each(|line| say(format_args!("  {}", line.replace(char::is_control, "?"))));
    if allow_code {
        return Ok(());
    }
    let is_at_a_terminal = std::io::stdin().is_terminal() && std::io::stderr().is_terminal();
    ensure!(is_at_a_terminal, "nothing was written; if you trust {name}, run this again with --allow-code");
    say("Allow it? [y/N]");
    let mut answer = String::new();
    std::io::stdin().read_line(&mut answer)?;
    ensure!(["y", "yes"].contains(&answer.trim().to_lowercase().as_str()), "nothing was written");
    Ok(())
}

fn carry_out(
    workspace: &Workspace,
    proposal: &Proposal,
    request: &Request,
    allow_code: bool,
    out: &mut Output,
) -> Result<()> {
    for moved in &proposal.moved {
        // This comes before the question, so it cannot wait with the result.
        match moved.needs_approval.is_empty() {
            true => describe(moved).iter().for_each(|line| out.line(line)),
            false => describe(moved).iter().for_each(say),
        }
        approve(&moved.name, &moved.needs_approval, allow_code)?;
    }
    super::sync::written(&workspace.accept(proposal, request)?, out)
}

pub fn add(workspace: &Workspace, args: Add, out: &mut Output) -> Result<()> {
    if let Some(AddCommand::Server(server)) = args.server {
        return add_server(workspace, server, out);
    }
    let request = args.common.options.request();
    let source = UseDetails { from: args.source.unwrap_or_default(), path: args.path, only: args.only };
    carry_out(workspace, &workspace.propose_source(source, &request)?, &request, args.common.allow_code, out)
}

fn add_server(workspace: &Workspace, args: AddServer, out: &mut Output) -> Result<()> {
    let (mut name, mut spec) = (args.name, Value::Null);
    if let Some((command, words)) = args.command.split_first() {
        spec["command"] = json!(command);
        if !words.is_empty() {
            spec["args"] = json!(words);
        }
        for pair in &args.env {
            let (name, value) = pair
                .split_once('=')
                .map_or((&**pair, format!("${{{pair}}}")), |(name, it)| (name, it.to_owned()));
            spec["env"][name] = value.into();
        }
    } else if let Some(url) = args.url {
        spec["url"] = url.into();
        for header in &args.header {
            let Some((name, value)) = header.split_once(':') else {
                bail!(Usage("write a header as 'Name: value'".to_owned()))
            };
            spec["headers"][name.trim()] = value.trim().into();
        }
    } else {
        let listed = registry::look_up(&name, args.registry.as_deref(), &workspace.machine)?;
        approve(&name, &[format!("servers.{}: {}", listed.name, listed.spec)], args.common.allow_code)?;
        (name, spec) = (listed.name, listed.spec);
    }
    let request = args.common.options.request();
    carry_out(workspace, &workspace.propose_server(&name, spec, &request)?, &request, false, out)
}

pub fn update(workspace: &Workspace, args: Update, out: &mut Output) -> Result<()> {
    let request = args.common.options.request();
    let proposal = workspace.propose_update(args.name.as_deref(), &request)?;
    if !args.check {
        return carry_out(workspace, &proposal, &request, args.common.allow_code, out);
    }
    proposal.moved.iter().flat_map(describe).for_each(|line| out.line(line));
    match proposal.moved.len() {
        0 => out.line("Every pin is up to date."),
        number => {
            out.line(format_args!("{} behind. `adapters update` moves the pins.", count(number, "source")))
        }
    }
    out.failed |= !proposal.moved.is_empty();
    out.data(&proposal.moved)
}

pub fn drop(workspace: &Workspace, name: &str, request: &Request, out: &mut Output) -> Result<()> {
    carry_out(workspace, &workspace.propose_drop(name, request)?, request, false, out)
}
