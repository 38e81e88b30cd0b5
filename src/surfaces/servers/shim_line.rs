//! The command line of a server's shim, written and read back.

use anyhow::{Context, Result};
use clap::Parser;

use crate::base::secrets;
use crate::model::server::{Pairs, Piece, Server, Text, Transport};
use crate::surfaces::own_program::spelling::{escape, read, spell, word};

#[derive(Debug, clap::Subcommand)]
pub enum Spec {
    /// Fill in references, then start a server
    Exec {
        /// A variable to give it
        #[arg(long, value_name = "NAME=VALUE")]
        env: Vec<String>,
        /// The folder to start it in
        #[arg(long, value_name = "DIR")]
        cwd: Option<String>,
        #[command(flatten)]
        tools: Tools,
        /// The program and its arguments
        #[arg(last = true, required = true)]
        argv: Vec<String>,
    },
    /// Offer a remote server over stdio
    Bridge {
        url: String,
        /// Use the older transport with server-sent events
        #[arg(long)]
        sse: bool,
        /// A header to send
        #[arg(long, value_name = "NAME=VALUE")]
        header: Vec<String>,
        #[command(flatten)]
        tools: Tools,
    },
}

#[derive(Debug, clap::Args)]
pub struct Tools {
    /// Offer only these tools
    #[arg(long, value_name = "TOOL")]
    allow: Vec<String>,
    /// Never offer these tools
    #[arg(long, value_name = "TOOL")]
    deny: Vec<String>,
}

#[derive(Parser)]
struct Line {
    #[command(subcommand)]
    spec: Spec,
}

/// Text that every host passes on as it is.
fn is_inert(text: &Text) -> bool {
    text.as_literal().is_some_and(|literal| !literal.contains(['$', '{']) && !literal.starts_with('!'))
}

/// Goes before the name of a variable that carries a literal credential past the shim's argv.
const CARRIER: &str = "ADAPTERS_HEADER_";

/// The stdio server that has `program` do all that `server` asks. With `passes_variables`, its
/// entry asks the host for each variable by name.
pub fn wrap(server: &Server, program: &str, passes_variables: bool, has_defaults: bool) -> Server {
    let mut args = vec!["shim".to_owned()];
    let mut env = Pairs::default();
    let variables = server.variables(false);
    let pair = |flag: &str, name: &str, text: &Text| format!("--{flag}={}={}", escape(name), spell(text));
    if server.transport == Transport::Stdio {
        args.push("exec".to_owned());
        for (name, text) in &server.env {
            // The server's PATH must not decide where this program is found, nor its other values ours.
            match is_inert(text) && name != "PATH" && !variables.contains(&name.as_str()) {
                true => drop(env.insert(name.clone(), text.clone())),
                false => args.push(pair("env", name, text)),
            }
        }
        args.extend(server.cwd.iter().map(|cwd| format!("--cwd={}", spell(cwd))));
    } else {
        args.extend(["bridge".to_owned(), spell(&server.url)]);
        args.extend((server.transport == Transport::Sse).then(|| "--sse".to_owned()));
        for (name, text) in &server.headers {
            if is_inert(text) && !secrets::find(name, &text.to_string()).is_empty() {
                let carrier = format!("{CARRIER}{}", env.len() + 1);
                args.push(pair("header", name, &Text::variable(&carrier)));
                env.insert(carrier, text.clone());
            } else {
                args.push(pair("header", name, text));
            }
        }
    }
    args.extend(server.allow.iter().map(|tool| format!("--allow={}", escape(tool))));
    args.extend(server.deny.iter().map(|tool| format!("--deny={}", escape(tool))));
    if server.transport == Transport::Stdio {
        args.push("--".to_owned());
        args.extend([&server.command].into_iter().chain(&server.args).map(spell));
    }
    // A host may refuse a server over an unset variable. To the shim, an empty one is unset.
    let required = server.variables(true);
    let passed = |name: &str| {
        let mut text = Text::literal("");
        let default = (has_defaults && !required.contains(&name)).then(String::new);
        text.push(Piece::Variable { name: name.to_owned(), default });
        text
    };
    env.extend(
        variables.into_iter().filter(|_| passes_variables).map(|name| (name.to_owned(), passed(name))),
    );
    Server {
        name: server.name.clone(),
        command: Text::literal(program),
        args: args.iter().map(|arg| Text::literal(arg)).collect(),
        env,
        timeout_ms: server.timeout_ms,
        disabled: server.disabled,
        ..Server::default()
    }
}

/// The server that a shim's entry stands for: the inverse of [`wrap`].
pub fn unwrap(entry: &Server) -> Option<Server> {
    let args: Vec<&str> = entry.args.iter().map(Text::as_literal).collect::<Option<_>>()?;
    if !crate::surfaces::own_program::is_program(entry.command.as_literal()?) || args.first() != Some(&"shim")
    {
        return None;
    }
    let mut server = Line::try_parse_from(args).ok()?.spec.server().ok()?;
    for text in server.headers.values_mut() {
        let carried =
            text.as_variable().filter(|name| name.starts_with(CARRIER)).and_then(|name| entry.env.get(name));
        *text = carried.unwrap_or(text).clone();
    }
    if server.transport == Transport::Stdio {
        server.env.extend(entry.env.clone().into_iter().filter(|(_, text)| text.as_literal().is_some()));
    }
    Some(Server {
        name: entry.name.clone(),
        timeout_ms: entry.timeout_ms,
        disabled: entry.disabled,
        ..server
    })
}

impl Spec {
    pub fn server(&self) -> Result<Server> {
        let pairs = |pairs: &[String]| -> Result<Pairs> {
            pairs
                .iter()
                .map(|pair| {
                    pair.split_once('=')
                        .map(|(name, text)| (word(name), read(text)))
                        .context("expected NAME=VALUE")
                })
                .collect()
        };
        let (server, tools) = match self {
            Spec::Exec { env, cwd, tools, argv } => {
                let (command, args) = (read(&argv[0]), argv[1..].iter().map(|arg| read(arg)).collect());
                (
                    Server {
                        command,
                        args,
                        env: pairs(env)?,
                        cwd: cwd.as_deref().map(read),
                        ..Server::default()
                    },
                    tools,
                )
            }
            Spec::Bridge { url, sse, header, tools } => {
                let transport = if *sse { Transport::Sse } else { Transport::Http };
                (Server { transport, url: read(url), headers: pairs(header)?, ..Server::default() }, tools)
            }
        };
        let words = |words: &[String]| words.iter().map(|it| word(it)).collect();
        Ok(Server { allow: words(&tools.allow), deny: words(&tools.deny), ..server })
    }
}
