//! Arguments and printing for `run`.

use std::time::Duration;

use anyhow::Result;

use super::output::{Output, joined, say};
use crate::model::manifest::Timeout;
use crate::place::Workspace;
use crate::run::RunOptions;

pub fn duration(text: &str) -> Result<Duration, &'static str> {
    Timeout::Text(text.to_owned())
        .milliseconds()
        .map(Duration::from_millis)
        .ok_or("write seconds, or a time such as 500ms or 5m")
}

#[derive(clap::Args)]
pub struct RunArgs {
    host: String,
    /// The prompt, or `-` to read it from stdin
    prompt: String,
    /// End the host and all that it started after this long
    #[arg(long, value_parser = duration, default_value = "10m", value_name = "TIME")]
    timeout: Duration,
    /// Act as this role of the manifest
    #[arg(long, value_name = "NAME")]
    role: Option<String>,
    /// Fail if the run changes a file that matches none of these
    #[arg(long, num_args = 1.., value_name = "GLOB")]
    paths: Vec<String>,
    /// More arguments for the host
    #[arg(last = true)]
    args: Vec<String>,
}

pub fn run(
    workspace: &Workspace,
    RunArgs { host, prompt, timeout, role, paths, args }: RunArgs,
    out: &mut Output,
) -> Result<()> {
    let prompt = if prompt == "-" { std::io::read_to_string(std::io::stdin())? } else { prompt };
    let answer = workspace.run(&host, &prompt, &RunOptions { timeout, role, paths, args })?;
    out.line(answer.text.trim_end());
    if let Some(changes) = &answer.changes {
        out.line(format_args!(
            "\nchanged: {}\ndigest: {}",
            if changes.paths.is_empty() { "nothing".to_owned() } else { joined(&changes.paths) },
            changes.digest
        ));
        if !changes.outside.is_empty() {
            out.failed = true;
            say(format_args!("error: the run changed what it may not: {}", joined(&changes.outside)));
        }
    }
    out.data(&answer)
}
