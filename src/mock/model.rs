//! The scripted model on loopback, which also serves the probe over HTTP.

use std::collections::VecDeque;
use std::sync::{Arc, Mutex};

use anyhow::{Context, Result, anyhow};
use serde_json::{Value, json};

use super::probe;
use super::script::{self, Act, Turn};
use super::wire::{self, OfferedTool, Protocol, Reply, Tokens};
use crate::surfaces::probe::{PROBE_PATH, Visit};

/// A call that the model makes as soon as a request offers a tool whose name holds all these parts.
#[derive(Clone, Debug)]
pub struct ScriptedCall {
    pub tool: Vec<String>,
    pub arguments: Value,
}

/// One request to the model.
#[derive(Clone, Debug)]
pub struct Exchange {
    pub path: String,
    pub body: Value,
    pub tokens: Tokens,
}

#[derive(Clone, Debug, Default)]
pub struct Seen {
    pub exchanges: Vec<Exchange>,
    pub visits: Vec<Visit>,
    /// The steps that no request has offered a tool for yet.
    pub steps: VecDeque<ScriptedCall>,
    /// What the model does where no step is due: the first of these that fits.
    pub turns: Vec<Turn>,
}

pub struct MockModel {
    pub url: String,
    server: Arc<tiny_http::Server>,
    seen: Arc<Mutex<Seen>>,
}

impl MockModel {
    pub fn start() -> Result<MockModel> {
        let server = Arc::new(
            tiny_http::Server::http("127.0.0.1:0")
                .map_err(|error| anyhow!("cannot listen on loopback: {error}"))?,
        );
        let url = format!("http://{}", server.server_addr().to_ip().context("no address")?);
        let mock = MockModel { url, server: server.clone(), seen: Arc::default() };
        let seen = mock.seen.clone();
        std::thread::spawn(move || {
            for mut request in server.incoming_requests() {
                let body =
                    serde_json::from_reader(std::io::BufReader::new(request.as_reader())).unwrap_or_default();
                let (status, kind, text) = seen.lock().expect("no holder panics").serve(&request, body);
                let header = tiny_http::Header::from_bytes("content-type", kind).expect("a fixed header");
                let _ = request.respond(
                    tiny_http::Response::from_string(text).with_status_code(status).with_header(header),
                );
            }
        });
        Ok(mock)
    }

    /// Replaces the steps that are left.
    pub fn script(&self, steps: Vec<ScriptedCall>) {
        self.seen.lock().expect("no holder panics").steps = steps.into();
    }

    pub fn play(&self, turns: Vec<Turn>) {
        self.seen.lock().expect("no holder panics").turns = turns;
    }

    pub fn seen(&self) -> Seen {
        self.seen.lock().expect("no holder panics").clone()
    }
}

impl Drop for MockModel {
    fn drop(&mut self) {
        self.server.unblock();
    }
}

const JSON: &str = "application/json";

impl Seen {
    /// The call to make, or else the text to say.
    fn next_move(&mut self, request: &Value) -> (Option<(OfferedTool, Value)>, String) {
        let call = |step: &ScriptedCall| {
            let fits = |tool: &OfferedTool| step.tool.iter().all(|part| tool.full_name().contains(part));
            let tool =
                wire::offered(request).into_iter().filter(fits).min_by_key(|tool| tool.full_name().len());
            Some((tool?, step.arguments.clone()))
        };
        if let Some(due) = self.steps.front().and_then(call) {
            self.steps.pop_front();
            return (Some(due), String::new());
        }
        let told = if self.turns.is_empty() { String::new() } else { script::text_of(request) };
        for index in 0..self.turns.len() {
            match self.turns[index].act_on(&told) {
                Some(Act::Say(text)) => return (None, text),
                Some(Act::Call(step)) if call(&step).is_some() => {
                    self.turns.remove(index);
                    return (call(&step), String::new());
                }
                _ => {}
            }
        }
        (None, "done".to_owned())
    }

    fn serve(&mut self, request: &tiny_http::Request, body: Value) -> (u16, &'static str, String) {
        let path = request.url().split('?').next().unwrap_or_default();
        let is_post = *request.method() == tiny_http::Method::Post;
        if path.starts_with(PROBE_PATH) && is_post {
            let reply = probe::answer(&body, "no word");
            let header = |header: &tiny_http::Header| {
                (header.field.to_string().to_lowercase(), json!(header.value.as_str()))
            };
            let url = percent_encoding::percent_decode_str(request.url()).decode_utf8_lossy().into_owned();
            self.visits.push(Visit {
                url,
                headers: request.headers().iter().map(header).collect(),
                method: body["method"].clone(),
            });
            return reply.map_or((202, JSON, String::new()), |reply| (200, JSON, reply.to_string()));
        }
        if path.to_lowercase().replace('_', "").ends_with("counttokens") {
            return (200, JSON, json!({"input_tokens": 100, "totalTokens": 100}).to_string());
        }
        if path.ends_with("/models") {
            return (
                200,
                JSON,
                json!({"object": "list", "data": [{"id": "mock", "object": "model"}], "models": []})
                    .to_string(),
            );
        }
        let Some(protocol) = Protocol::of(path).filter(|_| is_post) else {
            return (
                if path.starts_with(PROBE_PATH) && !path.contains(".well-known") { 405 } else { 404 },
                JSON,
                String::new(),
            );
        };
        let (call, text) = self.next_move(&body);
        // Each reply has its own counts, so that one that is counted twice shows in any total.
        let number = self.exchanges.len() as u64 + 1;
        let cache_write = if protocol == Protocol::Messages { 40 + number } else { 0 };
        let tokens = Tokens {
            input: 900 + 11 * number,
            cache_read: 200 + 5 * number,
            cache_write,
            output: 30 + number,
        };
        let (is_stream, text) =
            protocol.respond(path, &body, &Reply { id: super::nonce(""), call, text, tokens });
        self.exchanges.push(Exchange { path: path.to_owned(), body, tokens });
        (200, if is_stream { "text/event-stream" } else { JSON }, text)
    }
}
