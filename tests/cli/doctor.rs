//! `doctor`: each finding with its fix, and no write.

use serde_json::json;

use crate::support::Sandbox;

fn healthy(host: &str) -> Sandbox {
    let program = json!(crate::support::program());
    let mut sandbox = Sandbox::with(
        host,
        &format!("servers: {{ new: {{ command: {program}, env: {{ KEY: '${{KEY}}' }} }} }}"),
    );
    sandbox.set("KEY", "x").apply("");
    sandbox
}

#[test]
fn a_healthy_project_has_no_findings() {
    healthy("cursor").ok("doctor").says("No problems found");
}

#[cfg(unix)]
#[test]
fn each_trap_is_found_with_its_fix_and_nothing_is_written() {
    let sandbox = Sandbox::with(
        "cursor, opencode",
        "servers: { new: { command: not-installed, env: { KEY: '${KEY}', B: '${B:-x}' } } }",
    );
    sandbox.apply("");
    sandbox.edit(
        ".cursor/mcp.json",
        "\"new\": {",
        "\"old\": {\"url\": \"https://h\", \"headers\": {\"X-Key\": \"hunter22\"}}, \"new\": {",
    );
    sandbox.edit(".cursor/mcp.json", "not-installed", "edited").link(".cursor/skills/gone", "nowhere");
    let before = sandbox.write("AGENTS.md", "a").write("CLAUDE.md", "b").tree();
    insta::assert_snapshot!(sandbox.run("doctor").exits(1).stdout);
    assert_eq!(sandbox.tree(), before);
}

#[test]
fn trust_is_read_and_never_granted() {
    let sandbox = healthy("codex");
    sandbox.ok("doctor").says("Codex does not trust this project yet");
    sandbox.run("doctor --strict").exits(1);
    assert!(!sandbox.exists("~/.codex"));
    sandbox.write(
        "~/.codex/config.toml",
        format!("[projects.{}]\ntrust_level = 'trusted'", json!(sandbox.project)),
    );
    sandbox.ok("doctor").says("No problems found");

    let sandbox = healthy("gemini");
    sandbox.write(
        "~/.gemini/trustedFolders.json",
        json!({sandbox.top.to_str().unwrap(): "TRUST_FOLDER"}).to_string(),
    );
    sandbox.ok("doctor").says("No problems found");
}

#[test]
fn an_imported_credential_is_one_error() {
    let sandbox = Sandbox::new();
    let server = json!({"command": crate::support::program(), "env": {"API_KEY": "hunter22"}});
    sandbox.write(".cursor/mcp.json", json!({"mcpServers": {"s": server}}).to_string()).ok("import");
    sandbox.apply("");
    sandbox.run("doctor").exits(1).says("fix: set API_KEY, then").says("1 error,");
}

#[test]
fn a_missing_hook_program_is_explained_in_a_hooks_own_keys() {
    let sandbox = Sandbox::with("cursor", "hooks: [{ event: stop, run: [make check] }]");
    sandbox.run("doctor").exits(1).says("an item of its own in `run`").never_says("`args`");
}

#[test]
fn a_field_that_was_added_for_one_host_is_a_warning() {
    let sandbox = Sandbox::with("codex, cursor", "servers: {docs: {command: sh}}\n").with_path();
    sandbox.apply("");
    sandbox.run("doctor").never_says("unshared");
    sandbox.edit(".cursor/mcp.json", r#""command""#, r#""args": ["-x"], "env": {"MODE": "fast"}, "command""#);
    sandbox
        .run("doctor")
        .says("warning[unshared]: server docs has `args` and `env.MODE` in .cursor/mcp.json");
}

#[test]
fn text_beside_our_region_in_a_hidden_file_must_be_moved() {
    let sandbox = Sandbox::with("claude-code, codex", "instructions: [CLAUDE.md]\n");
    sandbox.write("CLAUDE.md", "Rules.").apply("");
    sandbox.write("AGENTS.md", sandbox.read("AGENTS.md") + "More.\n");
    sandbox.run("doctor").says("fix: move your own text from AGENTS.md into CLAUDE.md\n");
}
