//! A scripted HTTP server. Each connection serves one request, and closes when its handler returns.

use std::collections::BTreeMap;
use std::io::{BufRead, BufReader, Read, Write};
use std::net::{SocketAddr, TcpListener, TcpStream};
use std::sync::{Arc, Mutex};

use serde_json::{Value, json};

#[derive(Clone, Debug, Default)]
pub struct Request {
    pub verb: String,
    pub target: String,
    headers: BTreeMap<String, String>,
    pub body: String,
    /// The body as JSON, or null.
    pub message: Value,
}

impl Request {
    fn read(stream: &mut dyn Read) -> Option<Request> {
        let mut reader = BufReader::new(stream);
        let mut head = (&mut reader).lines().map_while(Result::ok).take_while(|line| !line.is_empty());
        let first = head.next()?;
        let [verb, target, _] = first.split(' ').collect::<Vec<_>>()[..] else { return None };
        let header =
            |line: String| line.split_once(": ").map(|(name, value)| (name.to_owned(), value.to_owned()));
        let headers: BTreeMap<String, String> = head.filter_map(header).collect();
        let mut body = String::new();
        let length = headers.get("content-length").map_or(0, |it| it.parse().unwrap());
        reader.take(length).read_to_string(&mut body).ok()?;
        let message = serde_json::from_str(&body).unwrap_or_default();
        Some(Request { verb: verb.to_owned(), target: target.to_owned(), headers, body, message })
    }

    /// Empty if it was not sent.
    pub fn header(&self, name: &str) -> &str {
        self.headers.get(name).map_or("", String::as_str)
    }

    /// The JSON-RPC method, or else the HTTP one.
    pub fn method(&self) -> &str {
        self.message["method"].as_str().unwrap_or(&self.verb)
    }

    /// What a server with no tools answers.
    pub fn answer(&self) -> Value {
        let result = match self.method() {
            "initialize" => json!({
                "protocolVersion": "2025-06-18",
                "capabilities": {"tools": {}},
                "serverInfo": {"name": "mock", "version": "1"},
            }),
            "tools/list" => json!({"tools": []}),
            _ => json!({}),
        };
        json!({"jsonrpc": "2.0", "id": self.message["id"], "result": result})
    }
}

pub trait Stream: Read + Write {}
impl<T: Read + Write> Stream for T {}

pub struct Reply<'a>(&'a mut dyn Stream);

impl Reply<'_> {
    fn write(&mut self, text: &str) {
        let _ = self.0.write_all(text.as_bytes()).and_then(|()| self.0.flush());
    }

    /// Each of `headers` is a whole line.
    pub fn send(&mut self, status: u16, headers: &[&str], body: impl ToString) {
        let (headers, body): (String, _) =
            (headers.iter().map(|it| format!("{it}\r\n")).collect(), body.to_string());
        let length = body.len();
        self.write(&format!(
            "HTTP/1.1 {status} X\r\nconnection: close\r\ncontent-length: {length}\r\n{headers}\r\n{body}"
        ));
    }

    pub fn json(&mut self, status: u16, body: impl ToString) {
        self.send(status, &["content-type: application/json"], body);
    }

    /// Answers as a server with no sessions and no stream of its own.
    pub fn plainly(&mut self, request: &Request) {
        match request.verb.as_str() {
            "POST" if request.message["id"].is_null() => self.send(202, &[], ""),
            "POST" => self.json(200, request.answer()),
            _ => self.send(405, &[], ""),
        }
    }

    pub fn open_events(&mut self) {
        self.write("HTTP/1.1 200 OK\r\nconnection: close\r\ncontent-type: text/event-stream\r\n\r\n");
    }

    pub fn event(&mut self, lines: impl std::fmt::Display) {
        self.write(&format!("{lines}\n\n"));
    }

    /// Keeps the connection until the other side closes it.
    pub fn hold(&mut self) {
        let _ = self.0.read(&mut [0]);
    }
}

pub struct Mock {
    pub address: SocketAddr,
    seen: Arc<Mutex<Vec<Request>>>,
}

impl Mock {
    pub fn plain() -> Mock {
        Mock::new(|request, reply| reply.plainly(request))
    }

    pub fn new(handle: impl Fn(&Request, &mut Reply<'_>) + Send + Sync + 'static) -> Mock {
        Mock::behind(|stream| Box::new(stream), handle)
    }

    /// `open` speaks whatever comes before HTTP on a connection.
    pub fn behind(
        open: impl Fn(TcpStream) -> Box<dyn Stream> + Send + Sync + 'static,
        handle: impl Fn(&Request, &mut Reply<'_>) + Send + Sync + 'static,
    ) -> Mock {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let mock = Mock { address: listener.local_addr().unwrap(), seen: Arc::default() };
        let seen = mock.seen.clone();
        let serve = Arc::new(move |stream| {
            let mut stream = open(stream);
            if let Some(request) = Request::read(&mut stream) {
                seen.lock().unwrap().push(request.clone());
                handle(&request, &mut Reply(&mut stream));
            }
        });
        std::thread::spawn(move || {
            for stream in listener.incoming().flatten() {
                let serve = serve.clone();
                std::thread::spawn(move || serve(stream));
            }
        });
        mock
    }

    pub fn url(&self) -> String {
        format!("http://{}/mcp", self.address)
    }

    pub fn seen(&self) -> Vec<Request> {
        self.seen.lock().unwrap().clone()
    }

    /// The requests with this JSON-RPC or HTTP method.
    pub fn got(&self, method: &str) -> Vec<Request> {
        self.seen().into_iter().filter(|request| request.method() == method).collect()
    }
}

/// An address at which nothing listens.
pub fn closed_address() -> SocketAddr {
    TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap()
}
