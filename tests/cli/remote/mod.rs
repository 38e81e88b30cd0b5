//! Shims between a host and a server. Every server here is a mock on loopback.

mod dialects;
mod login;
mod mock;
mod networks;
#[cfg(unix)]
mod programs;
#[cfg(unix)]
mod secrets;
mod sessions;
mod transparency;
mod verify;

use std::io::{BufRead, BufReader, Write};
use std::process::{Child, ChildStdin, Stdio};
use std::sync::mpsc::{Receiver, channel};
use std::time::Duration;

use serde_json::{Value, json};

use crate::support::Sandbox;

/// Only a broken shim makes a test wait this long.
const PATIENCE: Duration = Duration::from_secs(60);

/// The file of a host that expands nothing and filters nothing.
const JUNIE: &str = ".junie/mcp/mcp.json";

/// A running shim, from its host's side.
struct Shim {
    child: Child,
    input: Option<ChildStdin>,
    lines: Receiver<String>,
    /// Keeps the folders that it runs in.
    sandbox: Option<Sandbox>,
}

impl Shim {
    fn start(sandbox: &Sandbox, line: &str) -> Shim {
        Shim::spawn(sandbox.command(line))
    }

    fn spawn(mut command: std::process::Command) -> Shim {
        let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        let output = BufReader::new(child.stdout.take().unwrap());
        let (sender, lines) = channel();
        std::thread::spawn(move || output.lines().try_for_each(|line| sender.send(line.unwrap())));
        Shim { input: child.stdin.take(), child, lines, sandbox: None }
    }

    /// Starts the entry `far` of a host's file, as that host would.
    fn of_entry(sandbox: &Sandbox, file: &str) -> Shim {
        let entry = &sandbox.value(file)["mcpServers"]["far"];
        let mut command = sandbox.command("");
        command.args(entry["args"].as_array().unwrap().iter().map(|arg| arg.as_str().unwrap()));
        command.envs(
            entry["env"].as_object().into_iter().flatten().map(|(name, it)| (name, it.as_str().unwrap())),
        );
        Shim::spawn(command)
    }

    fn send(&mut self, line: impl std::fmt::Display) {
        self.input.as_mut().unwrap().write_all(format!("{line}\n").as_bytes()).unwrap();
    }

    #[track_caller]
    fn line(&self) -> String {
        self.lines.recv_timeout(PATIENCE).expect("the shim says nothing")
    }

    #[track_caller]
    fn next(&self) -> Value {
        serde_json::from_str(&self.line()).unwrap()
    }

    #[track_caller]
    fn ask(&mut self, method: &str) -> Value {
        self.send(request(method, method));
        self.next()
    }

    /// The message of the error that `method` is answered with.
    #[track_caller]
    fn error(&mut self, method: &str) -> String {
        let answer = self.ask(method);
        answer["error"]["message"].as_str().unwrap_or_else(|| panic!("no error: {answer}")).to_owned()
    }

    #[track_caller]
    fn works(&mut self, method: &str) {
        let answer = self.ask(method);
        assert!(answer["id"] == method && answer["result"].is_object(), "{answer}");
    }

    #[track_caller]
    fn greeted(mut self) -> Shim {
        self.works("initialize");
        self.send(json!({"jsonrpc": "2.0", "method": "notifications/initialized"}));
        self
    }

    /// Closes its input, as a host does, and waits for it to end.
    fn close(&mut self) {
        self.input = None;
        self.child.wait().unwrap();
    }
}

impl Drop for Shim {
    fn drop(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}

fn request(id: &str, method: &str) -> Value {
    json!({"jsonrpc": "2.0", "id": id, "method": method, "params": {}})
}

fn bridge(url: &str) -> Shim {
    bridge_in(Sandbox::new(), url)
}

fn bridge_in(sandbox: Sandbox, line: &str) -> Shim {
    let mut shim = Shim::start(&sandbox, &format!("shim bridge {line}"));
    shim.sandbox = Some(sandbox);
    shim
}

#[track_caller]
fn assert_has(text: &str, expected: &str) {
    assert!(text.contains(expected), "expected `{expected}` in: {text}");
}

#[track_caller]
fn wait_until(is_done: impl Fn() -> bool) {
    let start = std::time::Instant::now();
    while !is_done() {
        assert!(start.elapsed() < PATIENCE, "it never happened");
        std::thread::sleep(Duration::from_millis(10));
    }
}
