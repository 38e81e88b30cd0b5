//! Carries messages between a client and a server, unchanged but for the tools that are switched off.
//!
//! Every request gets an answer: the server's, or else an error that says why there is none.

use std::collections::BTreeMap;
use std::path::Path;
use std::process::Stdio;
use std::time::Duration;

use anyhow::{Result, anyhow};
use serde::{Deserialize, Serialize};
use serde_json::json;
use serde_json::value::RawValue;
use tokio::io::{AsyncRead, AsyncWrite, AsyncWriteExt};
use tokio::sync::mpsc;
use tokio::time::Instant;

use super::message::{CALL_TOOL, Id, LIST_TOOLS, Lines, Message};
use super::program::Program;
use super::{Resolved, remote};
use crate::base::machine::Machine;
use crate::model::server::Transport;

/// How long the calls in flight may take once the client's input has ended.
const LAST_ANSWERS: Duration = Duration::from_secs(30);
/// How long the server may then take to end by itself.
const LEAVING: Duration = Duration::from_secs(2);
/// How many of the server's messages wait for a slow client before the server has to.
const BACKLOG: usize = 16;

const INVALID_REQUEST: i32 = -32600;
const INTERNAL_ERROR: i32 = -32603;

/// Where a server is started.
pub struct Launch<'a> {
    pub machine: &'a Machine,
    /// The folder that a relative `cwd` starts from.
    pub folder: &'a Path,
    /// Takes a program's error output.
    pub stderr: Stdio,
}

/// Why the shim answers in the server's place. Its errors have this as `data.shim`.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Cause {
    NeedsLogin,
    /// The server answered with an HTTP error.
    Rejected,
    Unreachable,
}

/// What a transport tells the relay.
enum Report {
    Message(Message),
    /// This request will get no answer.
    Failed(Id, Cause, String),
    Ended(Result<()>),
}

/// The client's messages. They end when no more will come.
pub(super) type Outgoing = mpsc::UnboundedReceiver<Message>;

/// A transport's way to the client.
#[derive(Clone)]
pub(super) struct Incoming(mpsc::Sender<Report>);

impl Incoming {
    pub async fn deliver(&self, message: Message) {
        let _ = self.0.send(Report::Message(message)).await;
    }

    pub async fn fail(&self, id: &Id, error: &anyhow::Error) {
        let _ = self.0.send(Report::Failed(id.clone(), remote::cause_of(error), format!("{error:#}"))).await;
    }
}

impl Resolved {
    /// Relays until either side ends or `stop` does. A program has ended when this returns.
    pub async fn relay(
        &self,
        launch: Launch<'_>,
        input: impl AsyncRead + Unpin,
        output: impl AsyncWrite + Unpin,
        stop: impl Future<Output = ()>,
    ) -> Result<()> {
        let (to_server, outgoing) = mpsc::unbounded_channel();
        let (reports, from_server) = mpsc::channel(BACKLOG);
        let mut program = None;
        let server = async {
            let incoming = Incoming(reports.clone());
            if self.server.transport != Transport::Stdio {
                return remote::carry(self, launch.machine, outgoing, incoming).await;
            }
            let started = Program::start(self.command(launch.machine, launch.folder)?, launch.stderr)?;
            program.insert(started).carry(outgoing, incoming).await
        };
        let server = async {
            let _ = reports.send(Report::Ended(server.await)).await;
            std::future::pending().await
        };
        let client = Client {
            resolved: self,
            output,
            to_server: Some(to_server),
            waiting: BTreeMap::new(),
            has_heard: false,
            last_failure: None,
        };
        let result = tokio::select! {
            biased;
            result = client.serve(input, from_server) => result,
            () = server => Ok(()),
            () = stop => Ok(()),
        };
        if let Some(program) = program {
            program.stop().await;
        }
        result.map_err(|error| anyhow!("{}", self.scrub(&format!("{error:#}"))))
    }

    pub fn filters_tools(&self) -> bool {
        !self.server.allow.is_empty() || !self.server.deny.is_empty()
    }

    /// A tool whose name cannot be read is not offered.
    fn offers(&self, tool: Option<String>) -> bool {
        let (allow, deny) = (&self.server.allow, &self.server.deny);
        tool.is_some_and(|tool| (allow.is_empty() || allow.contains(&tool)) && !deny.contains(&tool))
    }

    /// The list of tools in `answer`, less those that are switched off.
    fn offered_tools(&self, answer: &Message) -> Option<String> {
        let tools: Vec<&RawValue> = serde_json::from_str(answer.raw(&["result", "tools"])?).ok()?;
        let name = |tool: &str| Message::parse(tool)?.get(&["name"]);
        let kept: Vec<&str> =
            tools.iter().map(|tool| tool.get()).filter(|tool| self.offers(name(tool))).collect();
        Some(format!("[{}]", kept.join(",")))
    }
}

/// The client's side of a relay.
struct Client<'a, W> {
    resolved: &'a Resolved,
    output: W,
    to_server: Option<mpsc::UnboundedSender<Message>>,
    /// The method of each request that has no answer yet.
    waiting: BTreeMap<Id, String>,
    /// The server has sent something.
    has_heard: bool,
    last_failure: Option<String>,
}

impl<W: AsyncWrite + Unpin> Client<'_, W> {
    async fn serve(
        mut self,
        input: impl AsyncRead + Unpin,
        mut reports: mpsc::Receiver<Report>,
    ) -> Result<()> {
        let mut lines = Lines::new(input);
        // Set once the input has ended.
        let mut deadline: Option<Instant> = None;
        let ended = loop {
            tokio::select! {
                biased;
                line = lines.next(), if deadline.is_none() => match line? {
                    Some(line) => self.pass_on(&line).await?,
                    None => deadline = Some(Instant::now() + LAST_ANSWERS),
                },
                Some(report) = reports.recv() => match report {
                    Report::Message(message) => self.pass_back(message).await?,
                    Report::Failed(id, cause, reason) => self.fail(&id, cause, reason).await?,
                    Report::Ended(result) => break result,
                },
                () = tokio::time::sleep_until(deadline.unwrap_or_else(Instant::now)), if deadline.is_some() => break Ok(()),
            }
            if let Some(deadline) = &mut deadline {
                // A program is told at once that its input has ended; a connection stays for its answers.
                if self.waiting.is_empty() || self.resolved.server.transport == Transport::Stdio {
                    self.to_server = None;
                }
                if self.waiting.is_empty() {
                    *deadline = (Instant::now() + LEAVING).min(*deadline);
                }
            }
        };
        let reason = match &ended {
            Ok(()) => "the server ended without an answer".to_owned(),
            Err(error) => format!("{error:#}"),
        };
        while let Some(id) = self.waiting.keys().next().cloned() {
            self.fail(&id, Cause::Unreachable, reason.clone()).await?;
        }
        ended?;
        match self.last_failure {
            Some(reason) if !self.has_heard => Err(anyhow!(reason)),
            _ => Ok(()),
        }
    }

    async fn write(&mut self, message: Message) -> Result<()> {
        self.output.write_all(message.into_line().as_bytes()).await?;
        Ok(self.output.flush().await?)
    }

    async fn fail(&mut self, id: &Id, cause: Cause, reason: String) -> Result<()> {
        if self.waiting.remove(id).is_none() {
            return Ok(());
        }
        let message = self.resolved.scrub(&reason);
        self.last_failure = Some(reason);
        let error = json!({"code": INTERNAL_ERROR, "message": message, "data": {"shim": cause}});
        self.write(Message::error(Some(id), &error)).await
    }

    async fn pass_on(&mut self, line: &str) -> Result<()> {
        if line.trim().is_empty() {
            return Ok(());
        }
        let Some(message) = Message::parse(line) else {
            let error = json!({"code": INVALID_REQUEST, "message": "each line must be one JSON-RPC message"});
            return self.write(Message::error(None, &error)).await;
        };
        let resolved = self.resolved;
        if resolved.filters_tools()
            && message.is(CALL_TOOL)
            && !resolved.offers(message.get(&["params", "name"]))
        {
            let error =
                json!({"code": INTERNAL_ERROR, "message": "this tool is switched off in adapters.yaml"});
            return self.write(Message::error(message.asks(), &error)).await;
        }
        if let Some((id, method)) = message.asks().zip(message.method()) {
            self.waiting.insert(id.clone(), method.to_owned());
        } else if let Some(id) = message.cancels() {
            self.waiting.remove(&id);
        }
        if let Some(server) = &self.to_server {
            let _ = server.send(message);
        }
        Ok(())
    }

    async fn pass_back(&mut self, mut message: Message) -> Result<()> {
        self.has_heard = true;
        let Some(id) = message.answers() else { return self.write(message).await };
        // A list that was cancelled may still arrive.
        let may_list_tools = self.waiting.remove(id).is_none_or(|method| method == LIST_TOOLS);
        if may_list_tools
            && self.resolved.filters_tools()
            && let Some(tools) = self.resolved.offered_tools(&message)
        {
            message.replace(&["result", "tools"], &tools);
        }
        // Hosts write errors to their logs.
        if let Some(text) = message.get::<String>(&["error", "message"]) {
            let hidden = self.resolved.hide_values(&text);
            if hidden != text {
                message.replace(&["error", "message"], &json!(hidden).to_string());
            }
        }
        self.write(message).await
    }
}
