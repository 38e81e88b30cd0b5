//! A real MCP client: the handshake, the list of tools, and one call.

use std::path::Path;
use std::time::Duration;

use anyhow::{Result, anyhow};
use rmcp::model::ProtocolVersion;
use rmcp::service::{ClientInitializeError, ClientLifecycleMode, ClientServiceExt};
use rmcp::{ErrorData, ServiceError};
use serde_json::{Value, json};
use tokio::io::DuplexStream;

use crate::base::machine::Machine;
use crate::base::process;
use crate::model::server::Server;
use crate::place::Workspace;
use crate::runtime::mcp::{Cause, Launch, Resolved, mended_lines};

/// What a server did. Its text is free of its secrets, except in `call`.
pub struct Contact {
    /// The tools that it lists, or why the handshake failed.
    pub tools: Result<Vec<Value>, String>,
    /// The name of the tool that was called, and its result.
    pub call: Option<(String, Result<Value, String>)>,
    /// What failed, failed for want of a login.
    pub needs_login: bool,
}

impl Contact {
    fn failed(reason: String) -> Contact {
        Contact { tools: Err(reason), call: None, needs_login: false }
    }
}

/// Picks the tool to call, with its arguments, from those that are listed.
pub type Choose<'a> = &'a dyn Fn(&[Value]) -> Option<(String, Value)>;

pub async fn contact(
    server: &Server,
    workspace: &Workspace,
    timeout: Duration,
    choose: Choose<'_>,
) -> Contact {
    let Workspace { machine, root, scope, .. } = workspace;
    let resolved = match Resolved::fetch(server, *scope, machine, root).await {
        Ok(resolved) => resolved,
        Err(error) => return Contact::failed(format!("{error:#}")),
    };
    let visit = Visit { resolved: &resolved, machine, root, timeout, choose };
    // Every older server takes `initialize`, and some crash on anything else, so that comes first.
    let (first, is_declined) = visit.attempt(ClientLifecycleMode::Initialize).await;
    if !is_declined {
        return first;
    }
    let preferred_versions = vec![ProtocolVersion::V_2026_07_28];
    let (second, _) = visit.attempt(ClientLifecycleMode::Discover { preferred_versions }).await;
    if second.tools.is_ok() || second.needs_login { second } else { first }
}

struct Visit<'a> {
    resolved: &'a Resolved,
    machine: &'a Machine,
    root: &'a Path,
    timeout: Duration,
    choose: Choose<'a>,
}

/// The JSON-RPC error that `error` stands for.
fn answered(error: &anyhow::Error) -> Option<&ErrorData> {
    match (error.downcast_ref(), error.downcast_ref()) {
        (Some(ClientInitializeError::JsonRpcError(data)), _) | (_, Some(ServiceError::McpError(data))) => {
            Some(data)
        }
        _ => None,
    }
}

impl Visit<'_> {
    /// Also tells whether the server was reached, and declined this way of opening.
    async fn attempt(&self, lifecycle: ClientLifecycleMode) -> (Contact, bool) {
        let (stderr, handle) = match tempfile::tempfile().and_then(|file| Ok((file.try_clone()?, file))) {
            Ok(files) => files,
            Err(error) => return (Contact::failed(error.to_string()), false),
        };
        let mut contact = Contact::failed(String::new());
        let (near, far) = tokio::io::duplex(1 << 16);
        let (input, output) = tokio::io::split(far);
        let (done, stop) = tokio::sync::oneshot::channel::<()>();
        let talk = async {
            let ended = tokio::time::timeout(self.timeout, self.talk(near, lifecycle, &mut contact)).await;
            drop(done);
            ended.unwrap_or_else(|_| Err(anyhow!("no answer in {} s", self.timeout.as_secs_f64())))
        };
        let launch = Launch { machine: self.machine, folder: self.root, stderr: handle.into() };
        let (talked, relayed) =
            tokio::join!(talk, self.resolved.relay(launch, input, output, async { drop(stop.await) }));

        let Err(error) = talked else {
            if let Some((_, result)) = &mut contact.call
                && let Some(failed) = result.as_ref().ok().filter(|result| result["isError"] == true)
            {
                *result = Err(self.resolved.scrub(&process::tail(&text_of(failed))));
            }
            return (contact, false);
        };
        let answer = answered(&error);
        let cause = answer.and_then(|it| serde_json::from_value(it.data.as_ref()?["shim"].clone()).ok());
        let reason = match (answer, relayed) {
            (Some(answer), _) => answer.message.to_string(),
            (None, Err(ending)) => ending.to_string(),
            (None, Ok(())) => error.to_string(),
        };
        let said = process::captured(&stderr).unwrap_or_default();
        let reason = self.resolved.scrub(format!("{reason}\n{}", process::tail(&said)).trim_end());
        contact.needs_login = cause == Some(Cause::NeedsLogin);
        match &mut contact.call {
            Some((_, result)) => *result = Err(reason),
            None => contact.tools = Err(reason),
        }
        let is_declined = error.is::<ClientInitializeError>() && answer.is_some();
        (contact, is_declined && matches!(cause, None | Some(Cause::Rejected)))
    }

    /// Writes each step into `contact` as it is reached.
    async fn talk(
        &self,
        stream: DuplexStream,
        lifecycle: ClientLifecycleMode,
        contact: &mut Contact,
    ) -> Result<()> {
        let (input, output) = tokio::io::split(stream);
        let client = ().serve_with_lifecycle((mended_lines(input), output), lifecycle).await?;
        let mut tools = Vec::new();
        if client.peer_info().is_some_and(|info| info.capabilities.tools.is_some()) {
            tools.extend(client.list_all_tools().await?.iter().map(|tool| json!(tool)));
        }
        let chosen = (self.choose)(&tools);
        contact.tools = Ok(tools);
        if let Some((name, arguments)) = chosen {
            contact.call = Some((name.clone(), Err(String::new())));
            let request = serde_json::from_value(json!({"name": name, "arguments": arguments}))?;
            contact.call = Some((name, Ok(json!(client.call_tool(request).await?))));
        }
        Ok(())
    }
}

/// All the text of a tool's result.
pub fn text_of(result: &Value) -> String {
    let texts = result["content"]
        .as_array()
        .into_iter()
        .flatten()
        .filter_map(|block| block["text"].as_str().map(String::from));
    texts.chain(result.get("structuredContent").map(Value::to_string)).collect::<Vec<_>>().join("\n")
}
