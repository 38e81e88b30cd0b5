//! Secrets that a shim fetches from a command or a `.env` file.

use serde_json::{Value, json};

use super::mock::Mock;
use super::{JUNIE, Shim};
use crate::support::Sandbox;

/// A project whose server writes down the `PROBE_` variables that it gets.
fn project(keys: &str, secret: &str) -> Sandbox {
    let server = format!("{{ command: adapters, args: [shim, probe, '${{userHome}}/log'], {keys} }}");
    Sandbox::with("junie", &format!("servers: {{ far: {server} }}\nsecrets: {{ {secret} }}")).with_path()
}

const USES_KEY: &str = "env: { PROBE_A: '${KEY}' }";

fn variables(sandbox: &Sandbox, file: &str) -> Value {
    Shim::of_entry(sandbox.write("~/log", ""), file).greeted().close();
    serde_json::from_str::<Value>(sandbox.read("~/log").lines().next().unwrap()).unwrap()["env"].take()
}

#[test]
fn a_command_runs_only_when_the_server_starts_and_its_value_reaches_no_file() {
    let server = Mock::plain();
    let manifest = format!(
        "servers: {{ far: {{ url: '{}', headers: {{ X-Key: 'a ${{API_KEY}}' }} }} }}\n\
         secrets: {{ API_KEY: {{ run: [./vault.sh, 'two words', '', 1.10], timeout: 1m }} }}",
        server.url()
    );
    let mut sandbox = Sandbox::with("junie, codex, claude-code", &manifest).with_path();
    sandbox.write("vault.sh", "#!/bin/sh\necho >ran; printf '%s|' made-up \"$@\"; printf '\\r\\n'\n");
    sandbox.chmod("vault.sh", 0o755).write("sub/file", "").apply("").says("the secret API_KEY is fetched");
    sandbox.run("doctor --host junie").exits(0);
    assert!(!sandbox.exists("ran"));

    // It outranks the environment, and is found from a subfolder.
    sandbox.set("API_KEY", "stale").project.push("sub");
    Shim::of_entry(&sandbox, &format!("../{JUNIE}")).works("ping");
    sandbox.project.pop();
    assert_eq!(server.seen()[0].header("x-key"), "a made-up|two words||1.10|");
    sandbox.ok("verify").says("running ./vault.sh").never_says("made-up|");
    assert!(sandbox.tree().values().all(|content| !content.contains("made-up|")));

    let other = Sandbox::new();
    other.write(JUNIE, sandbox.read(JUNIE)).ok("import");
    let expected = json!({"API_KEY": {"run": ["./vault.sh", "two words", "", "1.10"], "timeout": 60}});
    assert_eq!(other.value("adapters.yaml")["secrets"], expected);
    other.apply("");
    assert_eq!(other.read(JUNIE), sandbox.read(JUNIE));
}

#[test]
fn a_command_that_fails_is_named_with_the_cause_and_without_what_it_printed() {
    for (secret, cause) in [
        ("run: [sh, -c, 'printf made; printf up; echo locked >&2; exit 4']", "`sh` failed: it exited with 4"),
        ("run: [sh, -c, 'echo locked >&2; sleep 60'], timeout: 100ms", "it did not finish in 0.1 s"),
        ("run: ['true']", "`true` printed nothing"),
        ("run: ['yes']", "more than 1 MiB"),
        ("run: [no such vault]", "`no such vault` is not found"),
    ] {
        let sandbox = project(USES_KEY, &format!("KEY: {{ {secret} }}"));
        sandbox.ok("apply");
        sandbox.run("verify").exits(1).says("cannot fetch the secret KEY").says(cause).never_says("madeup");
        sandbox.run("doctor").exits(i32::from(cause.contains("not found")));
    }
}

#[test]
fn a_file_is_read_as_people_write_it() {
    let sandbox = project(USES_KEY, "KEY: { file: .env }");
    sandbox.ok("apply");
    for (file, value) in [
        ("\u{feff}KEY=a b\r\nOTHER=1\r\n", "a b"),
        ("OWNER=O'Neil\nnot a line\n# KEY=old\nKEY=first\n  export KEY = pa$$word#1 # why\n", "pa$$word#1"),
        ("KEY='${A} \\n \"' # why", "${A} \\n \""),
        ("KEY=\"one\r\nKEY=two\\nthree \\\"\\\\n\"\r\n", "one\nKEY=two\nthree \"\\n"),
    ] {
        assert_eq!(variables(sandbox.write(".env", file), JUNIE)["PROBE_A"], value);
    }
    for (file, cause) in [
        ("OTHER=made-up", ".env has no line `KEY=...`"),
        ("\nKEY= # none", ".env:2: its value is empty"),
        ("KEY=\"made-up\nA=1", ".env:1: its quote is not closed"),
        ("KEY=made-up${A}", ".env:1: `${` is not filled in"),
    ] {
        sandbox.write(".env", file).run("doctor").exits(1).says(cause).never_says("made-up");
    }
}

#[test]
fn a_users_own_secret_is_found_beside_their_manifest() {
    let sandbox = project(USES_KEY, "KEY: { file: keys.env }");
    sandbox
        .write("@config/adapters.yaml", sandbox.read("adapters.yaml"))
        .write("@config/keys.env", "KEY=mine");
    sandbox.write("keys.env", "KEY=the project's").ok("apply --scope user");
    assert_eq!(variables(&sandbox, "~/.junie/mcp/mcp.json")["PROBE_A"], "mine");
}

#[test]
fn an_env_file_reaches_a_host_that_has_no_key_for_it() {
    let entry = json!({
        "command": "adapters", "args": ["shim", "probe", "${userHome}/log"],
        "env": {"PROBE_A": "own"}, "envFile": "${workspaceFolder}/.env",
    });
    let sandbox = Sandbox::with("vscode, junie", "").with_path();
    let original = json!({"servers": {"far": entry}}).to_string();
    sandbox.write(".vscode/mcp.json", &original).ok("import");
    sandbox.apply("");
    assert_eq!(sandbox.read(".vscode/mcp.json"), original);
    sandbox.run("doctor").exits(1).says("cannot read its `env_file`");
    sandbox.write(".env", "PROBE_A=file\nPROBE_B=old\nPROBE_B=new");
    assert_eq!(variables(&sandbox, JUNIE), json!({"PROBE_A": "own", "PROBE_B": "new"}));

    sandbox.manifest("vscode", "servers: { near: { command: a, env_file: .env } }").apply("");
    assert_eq!(sandbox.value(".vscode/mcp.json")["servers"]["near"]["envFile"], "${workspaceFolder}/.env");
}

#[test]
fn a_secret_that_cannot_work_is_refused_with_its_place() {
    for (keys, secret, message) in [
        (USES_KEY, "KEY: {}", "either `run` or `file`"),
        (USES_KEY, "KEY: { run: [a], file: b }", "either `run` or `file`"),
        (USES_KEY, "KEY: { run: gh auth token }", "adapters.yaml:3"),
        (USES_KEY, "KEY: { run: [a], timeout: soon }", "not a time"),
        (USES_KEY, "my-key: { file: .env }", "not a variable's name"),
        (USES_KEY, "KEY: { run: [a, '${KEY}'] }", "cannot refer to the secret KEY"),
    ] {
        project(keys, secret).run("apply").exits(1).says(message).says("adapters.yaml:3");
    }
    let exposed = "servers: { a: { command: a, args: ['--key=${KEY}'] } }\nsecrets: { KEY: { file: .env } }";
    Sandbox::with("junie", exposed).run("apply").exits(1).says("pass it in `env`");
    project("", "KEY: { file: .env }").ok("plan").says("no server refers to `${KEY}`");
}
