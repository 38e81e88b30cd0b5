//! Arguments and printing for `login` and `logout`.

use std::time::Duration;

use anyhow::{Context, Result, bail};
use serde_json::json;

use super::args::{Hosts, Variant};
use super::output::{Output, say};
use super::running::duration;
use crate::base::diagnostics::{Usage, suggest};
use crate::base::{files, process};
use crate::model::Scope;
use crate::model::server::{Server, Text, Transport};
use crate::place::Workspace;
use crate::runtime::mcp::{LoginOptions, Resolved, describe_fetching};
use crate::workspace::loaded::Loaded;

#[derive(clap::Args)]
pub struct Target {
    /// A server of the project's manifest or else of yours, or a URL
    server: String,
    #[command(flatten)]
    variant: Variant,
}

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    target: Target,
    /// Also ask for this OAuth scope
    #[arg(long = "add-scope", value_name = "SCOPE")]
    more_scopes: Vec<String>,
    /// Go on although the authorization server does not say who it is
    #[arg(long)]
    allow_missing_issuer: bool,
    /// How long to wait for the browser
    #[arg(long, value_parser = duration, value_name = "TIME", default_value = "5m")]
    timeout: Duration,
}

impl Target {
    /// The server, with the secrets fetched that it refers to.
    fn resolve(self, workspace: &Workspace) -> Result<Resolved> {
        let name = self.server;
        let resolve = |server: &Server, workspace: &Workspace| {
            if server.transport == Transport::Stdio {
                bail!(Usage(format!("server {name} is a program; only a server with a `url` logs in")));
            }
            describe_fetching(server).iter().for_each(say);
            process::block_on(Resolved::fetch(server, workspace.scope, &workspace.machine, &workspace.root))
        };
        if name.starts_with("https://") || name.starts_with("http://") {
            let server =
                Server { transport: Transport::Http, url: Text::literal(&name), ..Server::default() };
            return resolve(&server, workspace);
        }
        let root = files::follow(&workspace.machine.cwd, &workspace.machine.config_dir())?;
        let user = Workspace::new(workspace.machine.clone(), workspace.catalog.clone(), Scope::User, root);
        let mut known = Vec::new();
        for (workspace, request) in
            [(workspace, self.variant.request(Hosts::default())), (&user, Default::default())]
        {
            for wanted in Loaded::new(workspace, &request)?.setup.servers {
                if wanted.server.name == name {
                    return resolve(&wanted.server, workspace);
                }
                known.push(wanted.server.name);
            }
        }
        let hint = match known.is_empty() {
            true => "run this in the project whose manifest has it".to_owned(),
            false => suggest(&name, known.iter().map(String::as_str)),
        };
        bail!(Usage(format!("unknown server `{name}`; {hint}")))
    }
}

pub fn login(workspace: &Workspace, args: Args, out: &mut Output) -> Result<()> {
    let Args { target, more_scopes, allow_missing_issuer, timeout } = args;
    let (name, options) =
        (target.server.clone(), LoginOptions { more_scopes, allow_missing_issuer, timeout });
    let server = target.resolve(workspace)?;
    let file = process::block_on(server.login(&workspace.machine, &options, |line| say(line)))
        .with_context(|| format!("cannot log in to {name}"))?;
    let place = match &file {
        Some(file) => {
            format!("{}, which only you can read", workspace.machine.show(&workspace.machine.key(file)))
        }
        None => "the system's keychain".to_owned(),
    };
    out.line(format_args!("Logged in to {name}, for every host that reaches it through the bridge."));
    out.line(format_args!("The tokens are in {place}."));
    out.data(&json!({"server": name, "file": file}))
}

pub fn logout(workspace: &Workspace, target: Target, out: &mut Output) -> Result<()> {
    let name = target.server.clone();
    let server = target.resolve(workspace)?;
    let had_login = process::block_on(server.logout(&workspace.machine, |line| say(line)))?;
    out.line(if had_login {
        format!("Logged out of {name}.")
    } else {
        format!("There was no login to {name}.")
    });
    out.data(&json!({"server": name, "had_login": had_login}))
}
