//! Entries that `import` adopted: they keep their bytes, follow the manifest, and never turn back.

use serde_json::json;

use crate::support::{NEW_SERVER, Sandbox};

const CLAUDE: &str = ".mcp.json";
const CODEX: &str = ".codex/config.toml";
const CURSOR: &str = ".cursor/mcp.json";
const VSCODE: &str = ".vscode/mcp.json";

fn add_hosts(sandbox: &Sandbox, hosts: &str) {
    sandbox.edit("adapters.yaml", "\nhosts: [", &format!("\nhosts: [{hosts}, "));
}

#[test]
fn one_server_in_four_dialects_is_listed_once_and_rewritten_nowhere() {
    let files = [
        (CLAUDE, r#"{"mcpServers":{"db":{"args":["${DB}"],"command":"db","env":{}}}}"#),
        (CURSOR, r#"{"mcpServers":{"db":{"command":"db","args":["${DB}"]}}}"#),
        (VSCODE, r#"{"servers":{"db":{"command":"db","args":["${env:DB}"]}}}"#),
        // It is read first, and differs.
        (CODEX, "[mcp_servers.db]\ncommand = 'old-db'\n"),
    ];
    let sandbox = Sandbox::new();
    for (name, text) in files {
        sandbox.write(name, text);
    }
    sandbox.ok("import");
    assert_eq!(
        sandbox.value("adapters.yaml")["servers"],
        json!({"db": {"command": "db", "args": ["${DB}"], "except": ["codex"]}})
    );
    add_hosts(&sandbox, "gemini");
    sandbox.apply("");
    assert_eq!(sandbox.value(".gemini/settings.json")["mcpServers"]["db"]["command"], "db");
    for command in ["apply", "remove"] {
        sandbox.ok(command);
        files.iter().for_each(|(name, text)| assert_eq!(sandbox.read(name), *text, "after {command}"));
    }
    assert!(!sandbox.exists(".gemini") && !sandbox.exists("adapters.lock"));
}

#[test]
fn an_adopted_entry_follows_the_manifest_and_stays_when_its_host_leaves() {
    let sandbox = Sandbox::new();
    let servers =
        json!({"a": {"command": "a", "env": {"X": "1", "Y": "2"}, "own": 1}, "b": {"command": "b"}});
    sandbox.write(CURSOR, json!({"mcpServers": servers}).to_string()).ok("import");
    sandbox.manifest("cursor", "servers: { a: { command: a, env: { X: '1' } } }").apply("");
    let expected = json!({"mcpServers": {"a": {"type": "stdio", "command": "a", "env": {"X": "1"}}}});
    assert_eq!(sandbox.value(CURSOR), expected);
    sandbox.edit("adapters.yaml", "cursor", "codex").apply("");
    assert_eq!(sandbox.value(CURSOR), expected);
    assert!(!sandbox.read("adapters.lock").contains("cursor"));
}

#[test]
fn a_literal_credential_stays_until_its_variable_holds_it_and_never_comes_back() {
    for (file, text) in [
        (CLAUDE, r#"{"mcpServers": {"s": {"command": "one", "env": {"S_API_KEY": "hunter22"}}}}"#),
        (CODEX, "[mcp_servers.s]\ncommand = 'one'\nargs = ['--api-key', 'hunter22']\n"),
    ] {
        let mut sandbox = Sandbox::new();
        sandbox.write(file, text).ok("import");
        sandbox.apply("").says("until S_API_KEY is set");
        assert_eq!(sandbox.read(file), text);

        sandbox.edit("adapters.yaml", "command: one", "command: two").apply("");
        sandbox.edit(file, "hunter22", "hunter33");
        sandbox.set("S_API_KEY", "hunter22").apply("").says("S_API_KEY holds another");
        assert!(sandbox.read(file).contains("two") && sandbox.read(file).contains("hunter33"));
        assert!(sandbox.read("adapters.lock").contains("\"credential\""));

        sandbox.set("S_API_KEY", "hunter33").ok("plan").never_says("hunter");
        sandbox.apply("");
        sandbox.ok("remove");
        assert!(sandbox.read(file).contains("S_API_KEY") && !sandbox.read(file).contains("hunter"));
    }
}

#[test]
fn what_force_displaced_goes_to_no_other_project() {
    let sandbox = Sandbox::with("codex", NEW_SERVER);
    sandbox.write(CODEX, "[mcp_servers.new]\ncommand = 'private'\n").apply("--force");
    let files = ["adapters.yaml", "adapters.lock", CODEX].map(|name| (name, sandbox.read(name)));
    std::fs::rename(&sandbox.project, sandbox.top.join("earlier")).unwrap();
    for (name, text) in &files {
        sandbox.write(name, text);
    }
    sandbox.run("remove").exits(1).says("came from another project");
    assert!(!sandbox.read(CODEX).contains("private"));
}

#[test]
fn an_input_is_still_asked_for_after_the_server_changes() {
    let server = json!({"command": "true", "args": ["${input:db-name}"], "env": {"K": "${input:api.key}"}});
    let theirs = json!({"inputs": [{"id": "db-name", "type": "promptString"}], "servers": {"db": server}});
    let sandbox = Sandbox::new();
    sandbox.write(VSCODE, theirs.to_string()).ok("import").says("INPUT_API_KEY and INPUT_DB_NAME");
    sandbox.apply("");
    assert_eq!(sandbox.read(VSCODE), theirs.to_string());
    sandbox.run("doctor").never_says("is not set");

    let changed =
        "servers: { db: { command: db, args: [-v, '${INPUT_DB_NAME}'], env: { K: '${INPUT_API_KEY}' } } }";
    sandbox.manifest("vscode, claude-code", changed).apply("");
    let entry = &sandbox.value(VSCODE)["servers"]["db"];
    assert_eq!((&entry["args"], &entry["env"]), (&json!(["-v", "${input:db-name}"]), &server["env"]));
    assert_eq!(sandbox.value(CLAUDE)["mcpServers"]["db"]["env"]["K"], "${INPUT_API_KEY}");
    sandbox.run("doctor").says("needs INPUT_API_KEY");
}

#[cfg(unix)]
#[test]
fn the_workspace_folder_is_found_when_the_server_starts() {
    let args = ["${workspaceFolder}/data", "${userHome}"];
    let theirs = json!({"servers": {"files": {"command": "echo", "args": args}}}).to_string();
    let sandbox = Sandbox::new().with_path();
    sandbox.write(VSCODE, &theirs).write("sub/file", "").ok("import --host vscode,cursor,codex,claude-code");
    sandbox.apply("");
    assert_eq!(sandbox.read(VSCODE), theirs);
    assert_eq!(sandbox.value(CURSOR)["mcpServers"]["files"]["args"], json!(args));
    for entry in
        [&sandbox.value(CODEX)["mcp_servers"]["files"], &sandbox.value(CLAUDE)["mcpServers"]["files"]]
    {
        assert!(entry.get("env_vars").is_none());
        let words = entry["args"].as_array().unwrap().iter().map(|word| word.as_str().unwrap());
        let run = sandbox.ok(&format!("-C sub {}", shlex::try_join(words).unwrap()));
        assert_eq!(run.stdout, "[top]/project/data [top]/home\n");
    }
    sandbox.run("doctor").never_says("workspaceFolder");
}
