//! Descriptors that were written for an earlier version mean what they meant.

use serde_json::{Value, json};

use crate::support::Sandbox;

fn shown(descriptor: &str) -> Value {
    let sandbox = Sandbox::new();
    sandbox.write("@config/descriptors/mine.yaml", descriptor);
    let id = descriptor.lines().find_map(|line| line.strip_prefix("id: ")).unwrap();
    sandbox.ok(&format!("show {id} --json")).never_says("error").json()
}

#[test]
fn the_tools_of_hooks_and_sessions_come_before_the_inherited_ones() {
    let host = shown(
        "id: pi\nhooks: { tools: { shell: [bash, run], write: [write] } }\n\
         sessions: { tools: [{ name: look, kind: read, subject: input.at }] }\n",
    );
    let first = json!([
        {"name": ["run"], "kind": "shell"},
        {"name": "look", "kind": "read", "subject": "input.at"},
        {"name": ["bash", "powershell"], "kind": "shell", "subject": "input.command"},
    ]);
    assert_eq!(json!(host["tools"].as_array().unwrap()[..3]), first);
}

#[test]
fn a_block_from_another_host_brings_that_hosts_tools() {
    let host = shown("id: mine\nname: Mine\nhome: ~/.mine\nextends: { sessions: pi }\n");
    assert_eq!(host["tools"][0]["name"], json!(["bash", "powershell"]));
}
