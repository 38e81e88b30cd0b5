//! A real MCP client: the handshake, the list of tools, and one call.

use std::path::Path;
use std::time::Duration;

use anyhow::{Result, anyhow};
use rmcp::ServiceExt;
use serde_json::{Value, json};

use crate::base::machine::Machine;
use crate::base::process;
use crate::model::server::Server;
use crate::runtime::mcp::Resolved;

/// What a server did. Its text is free of its secrets, except in `call`.
pub struct Contact {
    /// The tools that it lists, or why the handshake failed.
    pub tools: Result<Vec<Value>, String>,
    /// The name of the tool that was called, and its result.
    pub call: Option<(String, Result<Value, String>)>,
}

/// `choose` picks the tool to call, with its arguments, from those that are listed.
pub async fn contact(
    server: &Server,
    (machine, root): (&Machine, &Path),
    timeout: Duration,
    choose: impl Fn(&[Value]) -> Option<(String, Value)>,
) -> Contact {
    let mut contact = Contact { tools: Err(String::new()), call: None };
    let prepared = Resolved::new(server, machine).and_then(|resolved| Ok((resolved, tempfile::tempfile()?)));
    let (resolved, stderr) = match prepared {
        Ok(prepared) => prepared,
        Err(error) => return Contact { tools: Err(format!("{error:#}")), call: None },
    };
    let (near, far) = tokio::io::duplex(1 << 16);
    let (input, output) = tokio::io::split(far);
    let relay = async {
        resolved.relay((machine, root, stderr.try_clone()?.into()), input, output).await?;
        Err(anyhow!("the server ended without an answer"))
    };
    let talk = async {
        let client = ().serve(near).await?;
        let tools: Vec<Value> = match client.peer_info().is_some_and(|info| info.capabilities.tools.is_some())
        {
            true => client.list_all_tools().await?.iter().map(|tool| json!(tool)).collect(),
            false => Vec::new(),
        };
        let chosen = choose(&tools);
        contact.tools = Ok(tools);
        if let Some((name, arguments)) = chosen {
            contact.call = Some((name.clone(), Err(String::new())));
            let result = client
                .call_tool(serde_json::from_value(json!({"name": name, "arguments": arguments}))?)
                .await?;
            contact.call = Some((name, Ok(json!(result))));
        }
        Ok(())
    };
    let ended: Result<()> = tokio::select! {
        biased;
        ended = relay => ended,
        ended = talk => ended,
        () = tokio::time::sleep(timeout) => Err(anyhow!("no answer in {} s", timeout.as_secs_f64())),
    };
    if let Err(error) = ended {
        let said = process::tail(&process::captured(&stderr).unwrap_or_default());
        let reason = resolved.scrub(format!("{error}\n{said}").trim_end());
        match &mut contact.call {
            Some((_, result)) => *result = Err(reason),
            None => contact.tools = Err(reason),
        }
    }
    if let Some((_, result)) = &mut contact.call
        && let Some(failed) = result.as_ref().ok().filter(|result| result["isError"] == true)
    {
        *result = Err(resolved.scrub(&process::tail(&text_of(failed))));
    }
    contact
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
