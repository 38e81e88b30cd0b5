//! Speaks MCP: relays messages to a server of any transport, and serves small sets of tools.

mod remote;
pub mod serve;

use std::collections::BTreeMap;
use std::path::Path;
use std::process::{Command, Stdio};

use anyhow::{Context, Result, anyhow, bail};
use serde_json::{Value, json};
use tokio::io::{AsyncBufReadExt, AsyncRead, AsyncWrite, AsyncWriteExt, BufReader};
use tokio::sync::mpsc::{UnboundedReceiver, UnboundedSender, unbounded_channel};

use crate::base::machine::Machine;
use crate::base::process::Tree;
use crate::base::secrets::MASK;
use crate::model::manifest;
use crate::model::server::{Folder, Server, Text, Transport};

/// A server with its references filled in. It holds secrets, so it has no `Debug`.
pub struct Resolved {
    server: Server,
    secrets: Vec<String>,
}

fn plain(text: &Text) -> &str {
    text.as_literal().unwrap_or_default()
}

/// The folder that a reference of this name stands for. A host may start in a project's subfolder.
fn folder(name: &str, machine: &Machine) -> Option<String> {
    let path = match Folder::named(name)? {
        Folder::UserHome => &machine.home,
        Folder::WorkspaceFolder => {
            let is_root =
                |it: &&Path| [manifest::FILE_NAME, ".git"].iter().any(|mark| it.join(mark).exists());
            crate::place::upwards(machine).into_iter().find(is_root).unwrap_or(&machine.cwd)
        }
    };
    Some(path.to_string_lossy().into_owned())
}

impl Resolved {
    pub fn new(server: &Server, machine: &Machine) -> Result<Resolved> {
        // A host passes a reference on as it stands when its variable is unset.
        let lookup = |name: &str| {
            let is_reference = |text: &str| {
                let inner = text.strip_prefix("${").and_then(|it| it.strip_suffix('}'));
                inner.is_some_and(|inner| inner.trim_end_matches(":-").ends_with(name))
            };
            machine.var(name).filter(|text| !is_reference(text))
        };
        let mut resolved = server.clone();
        for text in resolved.texts_mut() {
            let unset = |name| {
                anyhow!("the variable {name} is not set; set it in the environment that the host starts from")
            };
            *text = Text::literal(&text.filled(|name| folder(name, machine)).resolve(lookup).map_err(unset)?);
        }
        // An error repeats a URL in its encoded form, in which a secret would not be recognised.
        let url =
            reqwest::Url::parse(plain(&resolved.url)).ok().filter(|_| server.url.as_literal().is_none());
        let values = server.variables(false).into_iter().filter_map(lookup).map(String::from);
        Ok(Resolved { secrets: url.map(String::from).into_iter().chain(values).collect(), server: resolved })
    }

    /// `text` without this server's secrets.
    pub fn scrub(&self, text: &str) -> String {
        crate::base::secrets::mask(
            "",
            &self.secrets.iter().fold(text.to_owned(), |text, secret| text.replace(secret, MASK)),
        )
    }

    /// The command that starts a stdio server from the folder `base`.
    pub fn command(&self, machine: &Machine, base: &Path) -> Result<Command> {
        let server = &self.server;
        let folder =
            server.cwd.as_ref().map(plain).map(|cwd| {
                if cwd.starts_with('~') { machine.absolute(Path::new(cwd)) } else { base.join(cwd) }
            });
        let folder = folder.unwrap_or(base.to_owned());
        anyhow::ensure!(folder.is_dir(), "the folder {} does not exist", folder.display());
        let path = server.env.get("PATH").map(plain).or(machine.var("PATH"));
        let program = which::which_in(plain(&server.command), path, &folder).ok();
        let mut command =
            Command::new(program.with_context(|| format!("`{}` is not found", plain(&server.command)))?);
        command
            .args(server.args.iter().map(plain))
            .envs(server.env.iter().map(|(name, text)| (name, plain(text))));
        command.current_dir(folder);
        Ok(command)
    }

    fn offers(&self, tool: &Value) -> bool {
        let Server { allow, deny, .. } = &self.server;
        (allow.is_empty() || allow.iter().any(|name| tool == name)) && !deny.iter().any(|name| tool == name)
    }

    /// Carries messages between a client's two streams and the server, less the tools that it must
    /// not offer, until either side ends. `stderr` takes a stdio server's.
    pub async fn relay(
        &self,
        (machine, base, stderr): (&Machine, &Path, Stdio),
        input: impl AsyncRead + Unpin,
        mut output: impl AsyncWrite + Unpin,
    ) -> Result<()> {
        let (to_server, outgoing) = unbounded_channel();
        let (incoming, mut from_server) = unbounded_channel();
        let server = async {
            match self.server.transport {
                Transport::Stdio => child(self.command(machine, base)?, stderr, outgoing, incoming).await,
                Transport::Http => remote::streamable(&self.server, outgoing, incoming).await,
                Transport::Sse => remote::event_stream(&self.server, outgoing, incoming).await,
            }
        };
        let client = async {
            let mut lines = BufReader::new(input).lines();
            let mut to_server = Some(to_server);
            let mut is_open = true;
            // The method of each request that has no answer yet, by id.
            let mut waiting = BTreeMap::new();
            loop {
                let reply = tokio::select! {
                    line = lines.next_line(), if is_open => match line? {
                        Some(line) => self.pass_on(&line, &mut waiting, to_server.as_ref()),
                        None => { is_open = false; None }
                    },
                    message = from_server.recv() => {
                        let Some(message) = message else { return anyhow::Ok(()) };
                        Some(self.pass_back(message, &mut waiting))
                    }
                };
                if let Some(reply) = reply {
                    output.write_all(format!("{reply}\n").as_bytes()).await?;
                    output.flush().await?;
                }
                // A program is told at once that its input has ended; a connection stays for its answers.
                to_server.take_if(|_| {
                    !is_open && (waiting.is_empty() || self.server.transport == Transport::Stdio)
                });
            }
        };
        let (served, relayed) = tokio::join!(server, client);
        served.and(relayed).map_err(|error| anyhow!("{}", self.scrub(&format!("{error:#}"))))
    }

    /// Sends a client's line to the server, or else returns the answer to it.
    fn pass_on(
        &self,
        line: &str,
        waiting: &mut BTreeMap<String, Value>,
        server: Option<&UnboundedSender<Value>>,
    ) -> Option<Value> {
        let message = match serde_json::from_str::<Value>(line) {
            Ok(message) if message.is_object() => message,
            _ => {
                return (!line.trim().is_empty())
                    .then(|| failure(&Value::Null, "each line must be one JSON-RPC message"));
            }
        };
        if message["method"] == "tools/call" && !self.offers(&message["params"]["name"]) {
            return Some(failure(&message["id"], "this tool is switched off in adapters.yaml"));
        }
        if let Some((id, method)) = message.get("id").zip(message.get("method")) {
            waiting.insert(id.to_string(), method.clone());
        } else if message["method"] == "notifications/cancelled" {
            waiting.remove(&message["params"]["requestId"].to_string());
        }
        let _ = server?.send(message);
        None
    }

    fn pass_back(&self, mut message: Value, waiting: &mut BTreeMap<String, Value>) -> Value {
        let answered = message
            .get("id")
            .filter(|_| message.get("method").is_none())
            .and_then(|id| waiting.remove(&id.to_string()));
        if let Some(Value::Array(tools)) =
            message.pointer_mut("/result/tools").filter(|_| answered.is_some_and(|it| it == "tools/list"))
        {
            tools.retain(|tool| self.offers(&tool["name"]));
        }
        if let Some(Value::String(text)) = message.pointer_mut("/error/message") {
            *text = self.scrub(text);
        }
        message
    }
}

fn failure(id: &Value, message: &str) -> Value {
    json!({"jsonrpc": "2.0", "id": id, "error": {"code": -32603, "message": message}})
}

async fn child(
    mut command: Command,
    stderr: Stdio,
    mut outgoing: UnboundedReceiver<Value>,
    incoming: UnboundedSender<Value>,
) -> Result<()> {
    command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(stderr);
    let mut tree = Tree::spawn(command)?;
    let (mut stdin, stdout) = tree.0.stdin().take().zip(tree.0.stdout().take()).context("no pipes")?;
    let write = async move {
        while let Some(message) = outgoing.recv().await {
            let _ = stdin.write_all(format!("{message}\n").as_bytes()).await;
        }
        drop(stdin);
        std::future::pending::<()>().await;
    };
    let read = async {
        let mut lines = BufReader::new(stdout).split(b'\n');
        // Servers print banners too, which are no messages.
        while let Ok(Some(line)) = lines.next_segment().await {
            let _ = serde_json::from_slice(&line)
                .ok()
                .filter(Value::is_object)
                .map(|message| incoming.send(message));
        }
    };
    tokio::select! { () = write => {}, () = read => {} }
    match tree.wait().await? {
        Some(0) => Ok(()),
        Some(code) => bail!("the server exited with {code}"),
        None => bail!("the server was killed"),
    }
}
