//! One reply in each of the four wire protocols, whole or as a stream of events.

use serde_json::{Value, json};

/// The lanes do not overlap.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Tokens {
    pub input: u64,
    pub cache_read: u64,
    pub cache_write: u64,
    pub output: u64,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Protocol {
    Messages,
    Responses,
    ChatCompletions,
    GenerateContent,
}

pub struct OfferedTool {
    namespace: Option<String>,
    name: String,
}

impl OfferedTool {
    pub fn full_name(&self) -> String {
        format!("{}{}", self.namespace.as_deref().unwrap_or_default(), self.name)
    }
}

pub struct Reply {
    pub id: String,
    pub call: Option<(OfferedTool, Value)>,
    /// What is said where there is no call.
    pub text: String,
    pub tokens: Tokens,
}

/// The tools that a request offers, in any protocol.
pub fn offered(request: &Value) -> Vec<OfferedTool> {
    fn gather(tools: &Value, namespace: Option<&str>, found: &mut Vec<OfferedTool>) {
        for tool in tools.as_array().into_iter().flatten() {
            let name = tool["function"]["name"].as_str().or(tool["name"].as_str());
            match tool.get("functionDeclarations").or(tool.get("tools")) {
                Some(inner) => gather(inner, name, found),
                None => found.extend(name.map(|name| OfferedTool {
                    namespace: namespace.map(String::from),
                    name: name.to_owned(),
                })),
            }
        }
    }
    let mut found = Vec::new();
    gather(&request["tools"], None, &mut found);
    request["input"]
        .as_array()
        .into_iter()
        .flatten()
        .for_each(|item| gather(&item["tools"], None, &mut found));
    found
}

fn with(mut base: Value, changes: Value) -> Value {
    base.as_object_mut()
        .zip(changes.as_object())
        .into_iter()
        .for_each(|(base, changes)| base.extend(changes.clone()));
    base
}

impl Protocol {
    pub fn of(path: &str) -> Option<Protocol> {
        let endings = [
            ("/messages", Protocol::Messages),
            ("/responses", Protocol::Responses),
            ("/chat/completions", Protocol::ChatCompletions),
            ("generatecontent", Protocol::GenerateContent),
        ];
        endings
            .into_iter()
            .find(|(ending, _)| path.to_lowercase().ends_with(ending))
            .map(|(_, protocol)| protocol)
    }

    /// Whether the response is a stream, and its body.
    pub fn respond(self, path: &str, request: &Value, reply: &Reply) -> (bool, String) {
        let (whole, events) = match self {
            Protocol::Messages => reply.messages(request),
            Protocol::Responses => reply.responses(request),
            Protocol::ChatCompletions => reply.chat_completions(request),
            Protocol::GenerateContent => reply.generate_content(path, request),
        };
        if request["stream"] != true && !path.contains(":stream") {
            return (false, whole.to_string());
        }
        let frame = |event: &Value| match event["type"].as_str() {
            Some(name) => format!("event: {name}\ndata: {event}\n\n"),
            None => format!("data: {event}\n\n"),
        };
        let end = if self == Protocol::ChatCompletions { "data: [DONE]\n\n" } else { "" };
        (true, events.iter().map(frame).collect::<String>() + end)
    }
}

impl Reply {
    fn id(&self, kind: &str) -> String {
        format!("{kind}_{}", self.id)
    }

    /// Three of the protocols count cached tokens as part of the prompt.
    fn prompt_tokens(&self) -> u64 {
        self.tokens.input + self.tokens.cache_read
    }

    fn total_tokens(&self) -> u64 {
        self.prompt_tokens() + self.tokens.output
    }

    fn messages(&self, request: &Value) -> (Value, Vec<Value>) {
        let Tokens { input, cache_read, cache_write, output } = self.tokens;
        let (block, emptied, delta, stop) = match &self.call {
            Some((tool, arguments)) => (
                json!({"type": "tool_use", "id": self.id("toolu"), "name": tool.name, "input": arguments}),
                json!({"input": {}}),
                json!({"type": "input_json_delta", "partial_json": arguments.to_string()}),
                "tool_use",
            ),
            None => (
                json!({"type": "text", "text": self.text}),
                json!({"text": ""}),
                json!({"type": "text_delta", "text": self.text}),
                "end_turn",
            ),
        };
        let usage = json!({
            "input_tokens": input, "cache_read_input_tokens": cache_read, "cache_creation_input_tokens": cache_write, "output_tokens": output,
        });
        let message = json!({
            "id": self.id("msg"), "type": "message", "role": "assistant", "model": request["model"],
            "content": [block], "stop_reason": stop, "usage": usage,
        });
        let opening =
            json!({"content": [], "stop_reason": null, "usage": with(usage, json!({"output_tokens": 1}))});
        let events = vec![
            json!({"type": "message_start", "message": with(message.clone(), opening)}),
            json!({"type": "content_block_start", "index": 0, "content_block": with(block, emptied)}),
            json!({"type": "content_block_delta", "index": 0, "delta": delta}),
            json!({"type": "content_block_stop", "index": 0}),
            json!({"type": "message_delta", "delta": {"stop_reason": stop}, "usage": {"output_tokens": output}}),
            json!({"type": "message_stop"}),
        ];
        (message, events)
    }

    fn responses(&self, request: &Value) -> (Value, Vec<Value>) {
        let item = match &self.call {
            Some((tool, arguments)) => json!({
                "type": "function_call", "id": self.id("fc"), "call_id": self.id("call"),
                "name": tool.name, "namespace": tool.namespace, "arguments": arguments.to_string(),
            }),
            None => json!({
                "type": "message", "id": self.id("msg"), "role": "assistant", "status": "completed",
                "content": [{"type": "output_text", "text": self.text, "annotations": []}],
            }),
        };
        let response = json!({
            "id": self.id("resp"), "object": "response", "created_at": jiff::Timestamp::now().as_second(),
            "model": request["model"], "status": "completed", "output": [item],
            "usage": {
                "input_tokens": self.prompt_tokens(), "input_tokens_details": {"cached_tokens": self.tokens.cache_read},
                "output_tokens": self.tokens.output, "output_tokens_details": {"reasoning_tokens": 0},
                "total_tokens": self.total_tokens(),
            },
        });
        let opening = with(response.clone(), json!({"status": "in_progress", "output": [], "usage": null}));
        let events = vec![
            json!({"type": "response.created", "response": opening}),
            json!({"type": "response.output_item.added", "output_index": 0, "item": item}),
            json!({"type": "response.output_item.done", "output_index": 0, "item": item}),
            json!({"type": "response.completed", "response": response}),
        ];
        (response, events)
    }

    fn chat_completions(&self, request: &Value) -> (Value, Vec<Value>) {
        let (message, finish) = match &self.call {
            Some((tool, arguments)) => {
                let function = json!({"name": tool.name, "arguments": arguments.to_string()});
                let call =
                    json!({"index": 0, "id": self.id("call"), "type": "function", "function": function});
                (json!({"role": "assistant", "content": null, "tool_calls": [call]}), "tool_calls")
            }
            None => (json!({"role": "assistant", "content": self.text}), "stop"),
        };
        let usage = json!({
            "prompt_tokens": self.prompt_tokens(), "prompt_tokens_details": {"cached_tokens": self.tokens.cache_read},
            "completion_tokens": self.tokens.output, "total_tokens": self.total_tokens(),
        });
        let head = json!({
            "id": self.id("chatcmpl"), "object": "chat.completion.chunk",
            "created": jiff::Timestamp::now().as_second(), "model": request["model"],
        });
        let chunks = [
            json!({"choices": [{"index": 0, "delta": message, "finish_reason": null}]}),
            json!({"choices": [{"index": 0, "delta": {}, "finish_reason": finish}]}),
            json!({"choices": [], "usage": usage}),
        ];
        let choices = json!([{"index": 0, "message": message, "finish_reason": finish}]);
        let whole =
            with(head.clone(), json!({"object": "chat.completion", "choices": choices, "usage": usage}));
        (whole, chunks.map(|chunk| with(head.clone(), chunk)).to_vec())
    }

    fn generate_content(&self, path: &str, request: &Value) -> (Value, Vec<Value>) {
        let part = match &self.call {
            Some((tool, arguments)) => json!({"functionCall": {"name": tool.name, "args": arguments}}),
            None if request["generationConfig"]["responseMimeType"] == "application/json" => {
                json!({"text": "{}"})
            }
            None => json!({"text": self.text}),
        };
        let response = json!({
            "responseId": self.id, "modelVersion": path.rsplit('/').next().and_then(|last| last.split(':').next()),
            "candidates": [{"index": 0, "finishReason": "STOP", "content": {"role": "model", "parts": [part]}}],
            "usageMetadata": {
                "promptTokenCount": self.prompt_tokens(), "cachedContentTokenCount": self.tokens.cache_read,
                "candidatesTokenCount": self.tokens.output, "totalTokenCount": self.total_tokens(),
            },
        });
        (response.clone(), vec![response])
    }
}
