//! Finding, reading and checking the manifest; hosts and profiles.

use serde_json::json;

use crate::support::{NEW_SERVER, Sandbox};

#[test]
fn init_writes_the_detected_hosts_and_never_overwrites() {
    let sandbox = Sandbox::new();
    sandbox.write("~/.codex/config.toml", "").ok("init");
    assert_eq!(sandbox.value("adapters.yaml"), json!({"hosts": ["codex"]}));
    sandbox.ok("validate");
    sandbox.ok("plan --check");
    sandbox.run("init").exits(1).says("exists already");
    sandbox.ok("init --scope user --host pi,gemini");
    assert_eq!(sandbox.value("@config/adapters.yaml"), json!({"hosts": ["gemini", "pi"]}));
}

#[test]
fn the_nearest_manifest_is_found_up_to_the_repository_and_never_in_the_home() {
    let sandbox = Sandbox::with("cursor", NEW_SERVER);
    sandbox.write("a/b/file", "").write("vendored/.git/HEAD", "").ok("apply -C a/b");
    assert!(sandbox.exists(".cursor/mcp.json") && !sandbox.exists("a/b/.cursor"));
    sandbox.run("apply -C vendored").exits(1).says("no adapters.yaml");
    sandbox.write("~/adapters.yaml", sandbox.read("adapters.yaml")).write("~/src/file", "");
    sandbox.run("apply -C ../home/src").exits(1).says("no adapters.yaml");
    sandbox.run("apply -C ../home").exits(1).says("not a project");
}

#[test]
fn without_hosts_the_lock_decides_and_else_detection() {
    let sandbox = Sandbox::new();
    sandbox.write("adapters.yaml", NEW_SERVER).run("apply").exits(1).says("no host was detected");
    sandbox.write("~/.cursor/x", "").apply("");
    sandbox.write("~/.codex/x", "").apply("");
    assert!(sandbox.exists(".cursor/mcp.json") && !sandbox.exists(".codex"));
}

#[test]
fn a_profile_stays_on_until_it_is_ended() {
    let sandbox = Sandbox::with(
        "codex",
        &format!("{NEW_SERVER}profiles:\n  offline: {{ servers: {{ new: {{ enabled: false }} }} }}\n"),
    );
    sandbox.apply("--profile offline");
    sandbox.ok("plan --check").says("`offline` is still on");
    assert_eq!(sandbox.value(".codex/config.toml")["mcp_servers"]["new"]["enabled"], false);
    sandbox.apply("--no-profile");
    assert_eq!(sandbox.value(".codex/config.toml")["mcp_servers"]["new"], json!({"command": "new-server"}));
    sandbox.run("apply --profile ofline").exits(1).says("did you mean `offline`?");
}

#[test]
fn every_fault_is_reported_with_its_place() {
    let sandbox = Sandbox::with(
        "codx",
        "servers:\n  a: { comand: x }\n  b: { url: example.com, env: { A: b } }\n  c: { command: x, args: -y, timeout: soon }\nskills: [missing]\n",
    );
    let before = sandbox.tree();
    insta::assert_snapshot!(sandbox.run("apply").exits(1).stderr);
    assert_eq!(sandbox.tree(), before);
}

#[test]
fn a_fault_in_a_profile_is_placed_in_the_profile() {
    let sandbox = Sandbox::with(
        "codex",
        &format!("{NEW_SERVER}profiles:\n  a:\n    servers: {{ new: {{ enable: false }} }}\n"),
    );
    sandbox.run("validate").exits(1).says("adapters.yaml:6:23").says("did you mean `enabled`?");
}

#[test]
fn wrong_usage_exits_2() {
    let sandbox = Sandbox::with("codex", "");
    sandbox.run("apply --host codx").exits(2).says("did you mean `codex`?");
    sandbox.run("render nothing").exits(2);
    sandbox.run("apply --nonsense").exits(2);
}

#[test]
fn scalars_reach_the_server_as_typed_and_anchors_work() {
    let servers = "servers:\n  a: &a { command: x, args: [1.10, 007, 0x1F, true, no], env: { PORT: 8080 } }\n  b: { <<: *a, command: y }\n";
    let sandbox = Sandbox::with("cursor", servers);
    sandbox.apply("");
    let expected = json!({"type": "stdio", "command": "y", "args": ["1.10", "007", "0x1F", "true", "no"], "env": {"PORT": "8080"}});
    assert_eq!(sandbox.value(".cursor/mcp.json")["mcpServers"]["b"], expected);
}

#[test]
fn a_manifest_reads_the_same_however_it_was_saved() {
    let clean = "hosts: [codex]\nservers:\n  new:\n    command: née\nskills:\n";
    let utf16: Vec<u8> = format!("\u{feff}{clean}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    let json = "{\n\t\"hosts\": [\"codex\"],\n\t\"servers\": {\"new\": {\"command\": \"née\"},},\n}";
    for saved in [
        format!("\u{feff}{}", clean.replace('\n', "\r\n")).into_bytes(),
        utf16,
        json.into(),
        format!("---\n{clean}...\n").into(),
    ] {
        let sandbox = Sandbox::new();
        sandbox.write("adapters.yaml", saved).apply("");
        assert_eq!(sandbox.read(".codex/config.toml"), "[mcp_servers.new]\ncommand = \"née\"\n");
    }
}

#[test]
fn what_is_ambiguous_or_past_a_limit_is_refused_with_its_cause() {
    let bomb: String =
        (1..30).map(|level| format!("a{level}: &a{level} [*a{0}, *a{0}, *a{0}]\n", level - 1)).collect();
    for (text, cause) in [
        (b"servers: {}\nservers: {}\n".to_vec(), "given twice"),
        (b"hosts: all\n---\nhosts: []\n".to_vec(), "a second YAML document"),
        (b"hosts: all\n# caf\xe9\n".to_vec(), "adapters.yaml:2:6: this is not UTF-8"),
        (format!("a0: &a0 x\n{bomb}").into_bytes(), "aliases expand"),
        (format!("a: {}{}", "[".repeat(100), "]".repeat(100)).into_bytes(), "levels deep"),
        ("#".repeat(5 << 20).into_bytes(), "larger than the limit of 4 MiB"),
    ] {
        Sandbox::new().write("adapters.yaml", text).run("plan").exits(1).says(cause);
    }
}

#[test]
fn text_that_should_be_a_reference_is_noted_and_written_as_typed() {
    const KEY: &str = "sk-FAKE1234567890abcdefghijkl";
    let env = format!("API_KEY: {KEY}, BARE: $DOCS_KEY, PASSWORD: $hunter, RIGHT: '${{TOKEN}}'");
    let rest = format!(
        "servers: {{ s: {{ command: s, env: {{ {env} }} }} }}\nhooks: [{{ event: stop, run: [x, {KEY}] }}]"
    );
    let sandbox = Sandbox::with("claude-code", &rest);
    for line in ["validate", "plan", "apply --strict"] {
        let run = sandbox.ok(line).says("note: server s: `env.API_KEY` holds a literal credential");
        let said = run.says("a reference is `${DOCS_KEY}`").says("hook stop x: `run` holds").stderr;
        assert!(![KEY, "hunter", "RIGHT"].iter().any(|it| said.contains(it)), "{said}");
    }
    assert_eq!(sandbox.value(".mcp.json")["mcpServers"]["s"]["env"]["API_KEY"], KEY);
    sandbox.ok("validate").says("0 instruction files");
}

#[test]
fn a_manifest_that_is_no_map_is_an_error_and_no_crash() {
    for file in ["adapters.yaml", "adapters.local.yaml"] {
        for text in ["[codex]", "codex", "7"] {
            let sandbox = Sandbox::with("codex", "");
            sandbox.write(file, text);
            for command in ["plan", "import", "doctor", "validate", "drop a", "add server a -- sh"] {
                let said = sandbox.run(command).text();
                assert!(!said.contains("panicked"), "{command} with `{text}` in {file}: {said}");
            }
            sandbox.run("apply").exits(1).says("expected keys and values");
        }
    }
}
