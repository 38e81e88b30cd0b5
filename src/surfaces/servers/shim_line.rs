//! The command line of a server's shim, written and read back.

use std::cell::RefCell;
use std::collections::BTreeMap;

use anyhow::{Context, Result};
use clap::{CommandFactory, FromArgMatches, Parser};

use crate::base::secrets;
use crate::model::Scope;
use crate::model::credentials::{OAuth, SecretSource};
use crate::model::server::{Pairs, Piece, Server, Text, Transport};
use crate::surfaces::own_program;
use crate::surfaces::own_program::spelling::{escape, read, spell, word};

/// What the bridge reads from its environment to find its way through a network.
const NETWORK_VARIABLES: [&str; 9] = [
    "HTTPS_PROXY",
    "HTTP_PROXY",
    "ALL_PROXY",
    "NO_PROXY",
    "https_proxy",
    "http_proxy",
    "all_proxy",
    "no_proxy",
    "NODE_EXTRA_CA_CERTS",
];

/// Goes before the name of a variable that carries a literal credential past the shim's argv.
const CARRIER: &str = "ADAPTERS_HEADER_";

#[derive(Debug, clap::Subcommand)]
pub enum Spec {
    /// Fill in references, then start a server
    Exec {
        /// A variable to give it
        #[arg(long, value_name = "NAME=VALUE")]
        env: Vec<String>,
        /// A .env file whose variables to give it
        #[arg(long, value_name = "FILE")]
        env_file: Option<String>,
        /// The folder to start it in
        #[arg(long, value_name = "DIR")]
        cwd: Option<String>,
        #[command(flatten)]
        common: Common,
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
        login: Login,
        #[command(flatten)]
        common: Common,
    },
}

#[derive(Debug, clap::Args)]
pub struct Login {
    /// The name that `adapters login` knows the server by
    #[arg(long)]
    name: Option<String>,
    /// That name is in the user's own manifest
    #[arg(long, requires = "name")]
    user_scope: bool,
    /// The server logs in with OAuth
    #[arg(long)]
    oauth: bool,
    /// The OAuth client
    #[arg(long, value_name = "ID", allow_hyphen_values = true, requires = "oauth")]
    client_id: Option<String>,
    /// A reference to its secret
    #[arg(long, value_name = "@{NAME}", requires = "client_id")]
    client_secret: Option<String>,
    /// The scopes of the login
    #[arg(long, value_name = "SCOPE ...", value_delimiter = ' ', requires = "oauth")]
    scopes: Vec<String>,
    /// The port that the login comes back to
    #[arg(long, value_name = "PORT", requires = "oauth")]
    callback_port: Option<u16>,
}

#[derive(Debug, clap::Args)]
pub struct Common {
    /// Fetch a secret by running a program
    #[arg(long, value_name = "@{NAME} PROGRAM ARG ...")]
    from_command: Vec<String>,
    /// How long that program may take
    #[arg(long, value_name = "@{NAME} MILLISECONDS")]
    wait_for: Vec<String>,
    /// Fetch a secret from a .env file
    #[arg(long, value_name = "@{NAME} FILE")]
    from_file: Vec<String>,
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

/// How an entry asks its host for variables.
#[derive(Clone, Copy, PartialEq)]
pub enum Passing {
    /// With references, over which the host may refuse a server if one is unset.
    References,
    /// With references that can have a default.
    WithDefaults,
    /// With a list of names, of which the host passes those that are set.
    ByName,
}

/// Text that every host passes on as it is.
fn is_inert(text: &Text) -> bool {
    text.as_literal().is_some_and(|literal| !literal.contains(['$', '{']) && !literal.starts_with('!'))
}

/// The arguments and variables of a shim's entry, as they are put together.
struct Writer {
    args: Vec<String>,
    env: Pairs,
}

impl Writer {
    fn flag(&mut self, flag: &str, value: impl std::fmt::Display) {
        self.args.push(format!("--{flag}={value}"));
    }

    /// `text` as an argument. A literal credential goes into a variable, since all users can see arguments.
    fn carried(&mut self, name: &str, text: &Text) -> String {
        if !is_inert(text) || secrets::find(name, &text.to_string()).is_empty() {
            return spell(text);
        }
        let carrier = format!("{CARRIER}{}", self.env.len() + 1);
        self.env.insert(carrier.clone(), text.clone());
        spell(&Text::variable(&carrier))
    }

    fn exec(&mut self, server: &Server) {
        self.args.push("exec".to_owned());
        let variables = server.variables(false);
        // What the shim only inherits would lose to the file, and reach the programs that fetch secrets.
        let is_fetching = server.env_file.is_some() || !server.secrets.is_empty();
        for (name, text) in &server.env {
            // The server's PATH must not decide where this program is found, nor its other values ours.
            let is_the_servers_alone = name == "PATH" || variables.contains(&name.as_str());
            if is_inert(text) && !is_the_servers_alone && !is_fetching {
                self.env.insert(name.clone(), text.clone());
            } else {
                let value = self.carried(name, text);
                self.flag("env", format_args!("{}={value}", escape(name)));
            }
        }
        server.env_file.iter().for_each(|file| self.flag("env-file", spell(file)));
        server.cwd.iter().for_each(|cwd| self.flag("cwd", spell(cwd)));
    }

    fn bridge(&mut self, server: &Server, scope: Scope) {
        self.args.extend(["bridge".to_owned(), spell(&server.url)]);
        self.args.extend((server.transport == Transport::Sse).then(|| "--sse".to_owned()));
        for (name, text) in &server.headers {
            let value = self.carried(name, text);
            self.flag("header", format_args!("{}={value}", escape(name)));
        }
        if server.may_log_in() {
            self.flag("name", escape(&server.name));
            self.args.extend((scope == Scope::User).then(|| "--user-scope".to_owned()));
        }
        let Some(oauth) = &server.oauth else { return };
        self.args.push("--oauth".to_owned());
        if let Some(id) = &oauth.client_id {
            // In an argument of its own, it is known by its flag for no credential.
            self.args.extend(["--client-id".to_owned(), spell(id)]);
        }
        if let Some(secret) = &oauth.client_secret {
            let value = self.carried("client_secret", secret);
            self.flag("client-secret", value);
        }
        if !oauth.scopes.is_empty() {
            self.flag("scopes", escape(&oauth.scopes.join(" ")));
        }
        oauth.callback_port.iter().for_each(|port| self.flag("callback-port", port));
    }

    fn secret(&mut self, name: &str, source: &SecretSource) {
        let name = spell(&Text::variable(name));
        let words: Vec<String> = source.texts().iter().map(|text| spell(text).replace(' ', "%20")).collect();
        let flag = if let SecretSource::File(_) = source { "from-file" } else { "from-command" };
        self.flag(flag, format_args!("{name} {}", words.join(" ")));
        if let SecretSource::Command { timeout_ms: Some(ms), .. } = source {
            self.flag("wait-for", format_args!("{name} {ms}"));
        }
    }

    fn ask_for_variables(&mut self, server: &Server, passing: Passing) {
        let mut names = server.variables(false);
        if server.transport != Transport::Stdio && passing != Passing::References {
            names.extend(NETWORK_VARIABLES);
        }
        let required = server.variables(true);
        for name in names {
            // To the shim, an empty variable is unset.
            let default = (passing == Passing::WithDefaults && !required.contains(&name)).then(String::new);
            let mut text = Text::default();
            text.push(Piece::Variable { name: name.to_owned(), default });
            self.env.insert(name.to_owned(), text);
        }
    }
}

/// The stdio server that has `program` do all that `server` of the manifest in `scope` asks. With no `passing`, its entry
/// counts on getting the host's environment.
pub fn wrap(server: &Server, scope: Scope, program: &str, passing: Option<Passing>) -> Server {
    let mut line = Writer { args: vec!["shim".to_owned()], env: Pairs::default() };
    match server.transport {
        Transport::Stdio => line.exec(server),
        Transport::Http | Transport::Sse => line.bridge(server, scope),
    }
    server.secrets.iter().for_each(|(name, source)| line.secret(name, source));
    server.allow.iter().for_each(|tool| line.flag("allow", escape(tool)));
    server.deny.iter().for_each(|tool| line.flag("deny", escape(tool)));
    if server.transport == Transport::Stdio {
        line.args.push("--".to_owned());
        line.args.extend([&server.command].into_iter().chain(&server.args).map(spell));
    }
    if let Some(passing) = passing {
        line.ask_for_variables(server, passing);
    }
    Server {
        name: server.name.clone(),
        command: Text::literal(program),
        args: line.args.iter().map(|arg| Text::literal(arg)).collect(),
        env: line.env,
        timeout_ms: server.timeout_ms,
        disabled: server.disabled,
        ..Server::default()
    }
}

/// The server that a shim's entry stands for: the inverse of [`wrap`].
pub fn unwrap(entry: &Server) -> Option<Server> {
    let args: Vec<&str> = entry.args.iter().map(Text::as_literal).collect::<Option<_>>()?;
    if !own_program::is_program(entry.command.as_literal()?) || args.first() != Some(&"shim") {
        return None;
    }
    thread_local! {
        // Making the parser takes longer than a parse, and an inventory reads thousands of lines.
        static PARSER: RefCell<clap::Command> = RefCell::new(Line::command());
    }
    let matches = PARSER.with_borrow_mut(|parser| parser.try_get_matches_from_mut(args)).ok()?;
    let mut server = Line::from_arg_matches(&matches).ok()?.spec.server().ok()?;
    for text in server.texts_mut() {
        let carried =
            text.as_variable().filter(|name| name.starts_with(CARRIER)).and_then(|name| entry.env.get(name));
        *text = carried.unwrap_or(text).clone();
    }
    if server.transport == Transport::Stdio {
        let is_own =
            |(name, text): &(String, Text)| text.as_literal().is_some() && !name.starts_with(CARRIER);
        server.env.extend(entry.env.clone().into_iter().filter(is_own));
    }
    Some(Server {
        name: entry.name.clone(),
        timeout_ms: entry.timeout_ms,
        disabled: entry.disabled,
        ..server
    })
}

fn pairs(pairs: &[String]) -> Result<Pairs> {
    let pair = |pair: &String| pair.split_once('=').map(|(name, text)| (word(name), read(text)));
    pairs.iter().map(pair).collect::<Option<_>>().context("expected NAME=VALUE")
}

fn words(words: &[String]) -> Vec<String> {
    words.iter().map(|it| word(it)).collect()
}

/// The secret that a flag's value opens with, and the rest.
fn about_secret(value: &str) -> Result<(String, &str)> {
    let split = || {
        let (reference, rest) = value.split_once(' ')?;
        Some((read(reference).as_variable()?.to_owned(), rest))
    };
    split().context("expected @{NAME}, a space, and then the rest")
}

impl Common {
    fn secrets(&self) -> Result<BTreeMap<String, SecretSource>> {
        let waits = self.wait_for.iter().map(|it| about_secret(it)).collect::<Result<BTreeMap<_, _>>>()?;
        let mut secrets = BTreeMap::new();
        for value in &self.from_command {
            let (name, argv) = about_secret(value)?;
            let timeout_ms =
                waits.get(&name).map(|ms| ms.parse()).transpose().context("expected milliseconds")?;
            secrets.insert(
                name,
                SecretSource::Command { argv: argv.split(' ').map(read).collect(), timeout_ms },
            );
        }
        for value in &self.from_file {
            let (name, path) = about_secret(value)?;
            secrets.insert(name, SecretSource::File(read(path)));
        }
        Ok(secrets)
    }
}

impl Spec {
    /// Which manifest the server is in.
    pub fn scope(&self) -> Scope {
        match self {
            Spec::Bridge { login: Login { user_scope: true, .. }, .. } => Scope::User,
            _ => Scope::Project,
        }
    }

    pub fn server(&self) -> Result<Server> {
        let text = |value: &Option<String>| value.as_deref().map(read);
        let (server, common) = match self {
            Spec::Exec { env, env_file, cwd, common, argv } => {
                let server = Server {
                    command: read(&argv[0]),
                    args: argv[1..].iter().map(|arg| read(arg)).collect(),
                    env: pairs(env)?,
                    env_file: text(env_file),
                    cwd: text(cwd),
                    ..Server::default()
                };
                (server, common)
            }
            Spec::Bridge { url, sse, header, login, common } => {
                let server = Server {
                    name: word(login.name.as_deref().unwrap_or_default()),
                    transport: if *sse { Transport::Sse } else { Transport::Http },
                    url: read(url),
                    headers: pairs(header)?,
                    oauth: login.oauth.then(|| OAuth {
                        client_id: text(&login.client_id),
                        client_secret: text(&login.client_secret),
                        scopes: words(&login.scopes),
                        callback_port: login.callback_port,
                    }),
                    ..Server::default()
                };
                (server, common)
            }
        };
        Ok(Server {
            secrets: common.secrets()?,
            allow: words(&common.allow),
            deny: words(&common.deny),
            ..server
        })
    }
}
