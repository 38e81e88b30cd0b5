//! Descriptors that were written for an earlier version mean what they meant.

use serde_json::{Value, json};

use crate::support::Sandbox;

fn shown(descriptor: &str) -> Value {
    let sandbox = Sandbox::new();
    sandbox.write("@config/descriptors/mine.yaml", descriptor);
    let id = descriptor.lines().find_map(|line| line.strip_prefix("id: ")).unwrap();
    sandbox.ok(&format!("show {id} --json")).never_says("error:").json()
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

#[test]
fn former_limits_formats_and_approvals_move_to_their_keys() {
    let host = shown("id: hermes\nplugins: { package: { max_context_chars: 9, max_context_bytes: 10 } }\n");
    assert_eq!(host["plugins"]["package"]["limits"], json!({"characters": 9, "bytes": 10}));
    let host = shown(
        "id: cursor\nservers: { format: toml, project: a.cfg, user: [{ path: ~/b, format: yaml }, { linux: ~/c }] }\n\
         trust: [{ gates: [servers], fix: ask, granted_by: [{ file: ~/t, format: toml, at: [ok], is: true }] }]\n",
    );
    assert_eq!(host["servers"]["project"], json!({"path": "a.cfg", "format": "toml"}));
    let user = json!([{"path": "~/b", "format": "yaml"}, {"path": {"linux": "~/c"}, "format": "toml"}]);
    assert_eq!(host["servers"]["user"], user);
    assert_eq!(
        host["trust"][0]["granted_by"][0]["in"],
        json!({"path": "~/t", "format": "toml", "at": ["ok"]})
    );
}

/// Users copy a built-in to start from.
#[test]
fn whole_descriptors_of_an_earlier_release_are_valid() {
    let folder = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/releases/cba3346/descriptors");
    let sandbox = Sandbox::with("claude-code, hermes, workbuddy", crate::support::NEW_SERVER);
    sandbox.ok(&format!("--descriptors '{folder}' apply")).never_says("is off");
}
