//! An MCP server that writes down what a host really gave it, over stdio or HTTP.

use std::io::{BufRead, Write};
use std::path::Path;

use anyhow::Result;
use serde_json::{Map, Value, json};

use crate::surfaces::probe::{ANSWER, PREFIX, TOOL, TOOLS_FILE};

fn append(log: &Path, record: &Value) -> Result<()> {
    Ok(std::fs::File::options()
        .create(true)
        .append(true)
        .open(log)?
        .write_all(format!("{record}\n").as_bytes())?)
}

/// The reply to one message, if it asks for one.
pub fn answer(message: &Value, text: &str) -> Option<Value> {
    let id = message.get("id")?;
    let result = match message.get("method")?.as_str()? {
        "initialize" => json!({
            "protocolVersion": message["params"]["protocolVersion"],
            "capabilities": {"tools": {}},
            "serverInfo": {"name": "probe", "version": "1"},
        }),
        "ping" => json!({}),
        "tools/list" => json!({"tools": [{
            "name": TOOL,
            "description": "Returns a word.",
            "inputSchema": {"type": "object", "properties": {"text": {"type": "string"}}},
            "annotations": {"readOnlyHint": true},
        }]}),
        "tools/call" => json!({"content": [{"type": "text", "text": text}]}),
        _ => {
            return Some(
                json!({"jsonrpc": "2.0", "id": id, "error": {"code": -32601, "message": "no such method"}}),
            );
        }
    };
    Some(json!({"jsonrpc": "2.0", "id": id, "result": result}))
}

/// Serves on stdin and stdout. The log gets `args`, the folder and the variables, then each method.
pub fn stdio(log: &Path, args: &[String]) -> Result<()> {
    let variables = std::env::vars_os()
        .filter_map(|(name, value)| Some((name.into_string().ok()?, json!(value.to_str()?))));
    let env: Map<String, Value> = variables.filter(|(name, _)| name.starts_with(PREFIX)).collect();
    append(log, &json!({"args": args, "env": env, "cwd": std::env::current_dir()?}))?;
    let file = env.get(TOOLS_FILE).and_then(Value::as_str).map(std::fs::read).transpose()?;
    let tools: Option<Value> = file.map(|bytes| serde_json::from_slice(&bytes)).transpose()?;
    for line in std::io::stdin().lock().lines() {
        let Ok(message) = serde_json::from_str::<Value>(&line?) else { continue };
        append(log, &json!({"method": message["method"]}))?;
        if let Some(mut reply) =
            answer(&message, env.get(ANSWER).and_then(Value::as_str).unwrap_or("no word"))
        {
            if let Some(tools) = tools.as_ref().filter(|_| message["method"] == "tools/list") {
                reply["result"]["tools"] = tools.clone();
            }
            writeln!(std::io::stdout(), "{reply}")?;
        }
    }
    Ok(())
}

/// Acts as a hook's program: the log gets its input.
pub fn hook(log: &Path) -> Result<()> {
    append(log, &serde_json::from_reader(std::io::stdin().lock())?)
}
