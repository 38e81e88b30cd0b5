//! A small host for the tests of `run` and `verify`. It is this test program, started again.

use std::io::{BufRead, BufReader, Read, Write};
use std::process::{Command, Stdio};

use serde_json::{Value, json};

use crate::support::Sandbox;

/// A sandbox that knows the host `fake`, with `more` merged over its descriptor.
pub fn sandbox(more: Value) -> Sandbox {
    let mut descriptor = json!({
        "id": "fake", "name": "Fake",
        "servers": {
            "project": ".fake/mcp.json", "user": "~/.fake/mcp.json", "at": ["servers"], "secret": "<NAME>", "inherits_env": true,
            "stdio": {"command": "{{ command }}", "args": "{{ args }}", "env": "{{ env }}", "off": "{{ disabled }}"},
        },
        "skills": {"project": ".fake/skills", "user": "~/.fake/skills"},
        "instructions": {"project": "FAKE.md", "user": "~/FAKE.md"},
        "run": {
            "command": [std::env::current_exe().unwrap(), "--ignored", "--exact", "--nocapture", "fake_host::main"],
            "prompt": ["--", "{{ prompt }}"],
            "login": "Sign in first",
        },
        "live": {"env": {"FAKE_MODEL": "{{ model_url }}"}},
    });
    adapters::document::value::merge(&mut descriptor, &more);
    let sandbox = Sandbox::new().with_path();
    sandbox.write("@config/descriptors/fake.yaml", descriptor.to_string());
    sandbox
}

fn expand(text: &Value) -> String {
    std::env::vars().fold(text.as_str().unwrap().to_owned(), |text, (name, value)| {
        text.replace(&format!("<{name}>"), &value)
    })
}

/// Starts a server, and returns what its tool says.
fn call(entry: &Value) -> Value {
    let mut command = Command::new(expand(&entry["command"]));
    command.args(entry["args"].as_array().into_iter().flatten().map(expand));
    command.envs(entry["env"].as_object().into_iter().flatten().map(|(name, text)| (name, expand(text))));
    let mut server = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
    let (mut input, mut output) =
        (server.stdin.take().unwrap(), BufReader::new(server.stdout.take().unwrap()).lines());
    let hello = json!({"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": {"name": "fake", "version": "1"}});
    let mut last = Value::Null;
    for (id, (method, params)) in
        [("initialize", hello), ("tools/list", json!({})), ("tools/call", json!({"name": "echo"}))]
            .into_iter()
            .enumerate()
    {
        writeln!(input, "{}", json!({"jsonrpc": "2.0", "id": id, "method": method, "params": params}))
            .unwrap();
        last = serde_json::from_str(&output.next().unwrap().unwrap()).unwrap();
        if id == 0 {
            writeln!(input, "{}", json!({"jsonrpc": "2.0", "method": "notifications/initialized"})).unwrap();
        }
    }
    drop(input);
    server.wait().unwrap();
    last["result"]["content"][0]["text"].take()
}

fn ask_model(url: &str, body: &Value) {
    let mut stream = std::net::TcpStream::connect(url.trim_start_matches("http://")).unwrap();
    let body = body.to_string();
    write!(stream, "POST /v1/chat/completions HTTP/1.0\r\nContent-Length: {}\r\n\r\n{body}", body.len())
        .unwrap();
    stream.read_to_end(&mut Vec::new()).unwrap();
}

#[test]
#[ignore = "it is started by other tests"]
fn main() {
    let (prompt, home) = (std::env::args().next_back().unwrap(), std::env::var("HOME").unwrap());
    if let Ok(said) = std::env::var("FAKE_FAILURE") {
        eprintln!("{said}");
        std::process::exit(3);
    }
    if let Some(line) = prompt.lines().find_map(|line| line.strip_prefix("sh: ")) {
        Command::new("sh").args(["-c", line]).status().unwrap();
    }
    let mut context = vec![json!(prompt)];
    let mut tools = Vec::new();
    for root in [".", &home] {
        let read = |name: &str| std::fs::read_to_string(format!("{root}/{name}")).unwrap_or_default();
        let skills = std::fs::read_dir(format!("{root}/.fake/skills")).into_iter().flatten();
        let skills = skills.map(|skill| std::fs::read_to_string(skill.unwrap().path().join("SKILL.md")).ok());
        context.extend([json!(skills.collect::<Vec<_>>()), json!(read("FAKE.md"))]);
        // Like some real hosts, it sends the names of all files.
        let listing = walkdir::WalkDir::new(root).into_iter().flatten();
        context.extend(listing.map(|entry| json!(entry.path().to_str())));
        if let Ok(name) = std::env::var("FAKE_ALSO_READS") {
            context.push(json!(read(&name)));
        }
        if let Some((name, arguments)) = prompt.strip_prefix('/').and_then(|call| call.split_once(' ')) {
            context.push(json!(read(&format!(".fake/commands/{name}.md")).replace("<ALL>", arguments)));
        }
        let config: Value = serde_json::from_str(&read(".fake/mcp.json")).unwrap_or_default();
        for (name, entry) in
            config["servers"].as_object().into_iter().flatten().filter(|(_, entry)| entry["off"] != true)
        {
            tools.push(json!({"function": {"name": format!("{name}_echo")}}));
            context.push(call(entry));
        }
    }
    match std::env::var("FAKE_MODEL") {
        Ok(url) => ask_model(&url, &json!({"messages": context, "tools": tools})),
        Err(_) => println!("{}", json!(context)),
    }
}
