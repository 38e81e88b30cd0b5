//! The headers that repeat parts of a request for gateways, from protocol version 2026-07-28 on.

use std::collections::HashMap;

use base64::Engine;
use reqwest::header::{HeaderMap, HeaderName, HeaderValue};
use serde_json::Value;

use crate::runtime::mcp::message::{CALL_TOOL, Message};

pub const PROTOCOL_VERSION: &str = "mcp-protocol-version";

/// For each tool, the arguments that its schema wants in a header: their keys, and the header's name.
#[derive(Default)]
pub struct Routing(HashMap<String, Vec<(Vec<String>, String)>>);

/// The protocol version that a message names for itself. Only those that need no session do.
pub fn own_version(message: &Message) -> Option<String> {
    message.get(&["params", "_meta", "io.modelcontextprotocol/protocolVersion"])
}

impl Routing {
    /// Takes note of the tools in an answer to `tools/list`.
    pub fn learn(&mut self, answer: &Message) {
        for tool in answer.get::<Vec<Value>>(&["result", "tools"]).unwrap_or_default() {
            let name = tool["name"].as_str().unwrap_or_default();
            self.0.insert(name.to_owned(), marked_arguments(&tool["inputSchema"], &[]));
        }
    }

    pub fn headers(&self, message: &Message, version: &str) -> HeaderMap {
        let mut headers = HeaderMap::new();
        let mut add = |name: &str, value: &str| {
            if let (Ok(name), Ok(value)) = (HeaderName::try_from(name), HeaderValue::try_from(encode(value)))
            {
                headers.insert(name, value);
            }
        };
        add(PROTOCOL_VERSION, version);
        let method = message.method().unwrap_or_default();
        add("mcp-method", method);
        let Some(name) = naming_key(method).and_then(|key| message.get::<String>(&["params", key])) else {
            return headers;
        };
        add("mcp-name", &name);
        for (keys, header) in self.0.get(&name).filter(|_| method == CALL_TOOL).into_iter().flatten() {
            let keys: Vec<&str> =
                ["params", "arguments"].into_iter().chain(keys.iter().map(String::as_str)).collect();
            let text = match message.get(&keys) {
                Some(Value::String(text)) => text,
                Some(scalar @ (Value::Number(_) | Value::Bool(_))) => scalar.to_string(),
                _ => continue,
            };
            add(&format!("mcp-param-{header}"), &text);
        }
        headers
    }
}

/// The parameter that says what a request is about.
fn naming_key(method: &str) -> Option<&'static str> {
    match method {
        CALL_TOOL | "prompts/get" => Some("name"),
        "resources/read" | "resources/subscribe" | "resources/unsubscribe" => Some("uri"),
        "tasks/get" | "tasks/update" | "tasks/cancel" => Some("taskId"),
        _ => None,
    }
}

fn marked_arguments(schema: &Value, above: &[String]) -> Vec<(Vec<String>, String)> {
    let mut marked = Vec::new();
    for (key, property) in schema["properties"].as_object().into_iter().flatten() {
        let keys = [above, std::slice::from_ref(key)].concat();
        marked.extend(marked_arguments(property, &keys));
        marked.extend(property["x-mcp-header"].as_str().map(|header| (keys, header.to_owned())));
    }
    marked
}

/// Text that a header cannot hold as it is goes in Base64.
fn encode(text: &str) -> String {
    const OPEN: &str = "=?base64?";
    const CLOSE: &str = "?=";
    let is_printable = text.bytes().all(|byte| (b' '..=b'~').contains(&byte));
    let looks_encoded = text.starts_with(OPEN) && text.ends_with(CLOSE);
    if is_printable && text.trim() == text && !looks_encoded {
        return text.to_owned();
    }
    format!("{OPEN}{}{CLOSE}", base64::prelude::BASE64_STANDARD.encode(text))
}
