//! `import` and then `apply` take nothing from the host that a thing came from.

use serde_json::{Value, json};

use crate::support::Sandbox;

/// Imports, hears that `file` is left, and checks that `apply` leaves it too.
#[track_caller]
fn is_left(sandbox: &Sandbox, flags: &str, file: &str, text: &str) {
    sandbox.write(file, text).run(&format!("import {flags}")).says(&format!("{file}: it stays where it is"));
    sandbox.run(&format!("apply {flags}")).never_says("error");
    assert!(sandbox.read(file).contains(text), "{}", sandbox.read(file));
}

fn hooks(entry: Value) -> String {
    json!({"hooks": {"PreToolUse": [entry]}}).to_string()
}

#[test]
fn a_hook_keeps_its_timeout_or_is_left() {
    const FILE: &str = ".claude/settings.json";
    let command = "adapters shim hook --host claude-code --event pre-tool -- ./check.sh";
    let ours = json!({"type": "command", "command": command, "timeout": 30});
    let sandbox = Sandbox::new();
    sandbox.write(FILE, hooks(json!({"hooks": [ours]}))).ok("import");
    assert_eq!(sandbox.value("adapters.yaml")["hooks"][0]["timeout"], 30);

    let theirs = json!({"type": "command", "command": "./mine.sh"});
    for entry in [json!({"hooks": [ours, theirs]}), json!({"matcher": "Bash", "hooks": [ours]})] {
        is_left(&Sandbox::new(), "", FILE, &hooks(entry));
    }
    let elsewhere = "hooks: [{event: pre-tool, run: [./check.sh], timeout: 30, hosts: [cursor]}]";
    is_left(&Sandbox::with("claude-code", elsewhere), "", FILE, &hooks(json!({"hooks": [ours]})));
}

#[test]
fn a_known_server_keeps_the_timeout_that_a_host_gave_it() {
    let sandbox = Sandbox::with("gemini", "servers: { db: { command: db } }");
    sandbox.write(".gemini/settings.json", r#"{"mcpServers": {"db": {"command": "db", "timeout": 9000}}}"#);
    sandbox.ok("import");
    sandbox.apply("");
    assert_eq!(sandbox.value(".gemini/settings.json")["mcpServers"]["db"]["timeout"], 9000);
}

#[test]
fn a_role_keeps_the_description_that_its_hosts_settings_give_it() {
    let sandbox = Sandbox::new();
    sandbox.write(
        ".codex/config.toml",
        "[agents.review]\ndescription = 'Reviews diffs.'\nconfig_file = 'agents/r.toml'\n",
    );
    sandbox.write(".codex/agents/r.toml", "developer_instructions = 'You are a subagent.'\n");
    sandbox.ok("import --host codex,claude-code").says("Hosts: claude-code and codex.");
    sandbox.apply("");
    assert!(sandbox.read(".claude/agents/review.md").contains("description: Reviews diffs."));
    sandbox.edit("adapters.yaml", "Reviews diffs.", "Reviews plans.").apply("");
    assert!(sandbox.read(".claude/agents/review.md").contains("description: Reviews plans."));
}

#[test]
fn a_hosts_own_folder_is_no_package() {
    let sandbox = Sandbox::new();
    sandbox.write(".cursor/.cursorrules", "For all.").write(".github/AGENTS.md", "For workflows.");
    sandbox
        .ok("import --host cursor,claude-code")
        .says("Cursor does not read it there; move it to .cursorrules");
    sandbox.apply("");
    assert!(!sandbox.exists(".cursor/CLAUDE.md") && sandbox.exists(".github/CLAUDE.md"));
}

#[test]
fn an_editor_becomes_a_host_only_by_its_agents_settings() {
    for (settings, hosts) in [
        (r#"{"editor.tabSize": 2}"#, "claude-code."),
        (r#"{"chat.useHooks": true}"#, "claude-code and vscode."),
    ] {
        let sandbox = Sandbox::new();
        sandbox.write("CLAUDE.md", "Rules.").write(".vscode/settings.json", settings);
        sandbox.ok("import").says(&format!("Hosts: {hosts}"));
    }
}

#[test]
fn a_variable_for_part_of_a_value_is_not_named_as_the_whole() {
    let sandbox = Sandbox::new();
    let url = ["https://example.com/services/", "q7Rk2LmZp9X", "wT4vBn8YcJ3sD"].concat();
    let servers = json!({"mcpServers": {"chat": {"command": "sh", "env": {"WEBHOOK_URL": url}}}});
    sandbox.write(".mcp.json", servers.to_string()).ok("import --host claude-code");
    assert!(sandbox.read("adapters.yaml").contains("https://example.com/services/${CHAT_TOKEN}"));
}

#[test]
fn a_role_keeps_the_restriction_and_the_switch_in_its_hosts_settings() {
    let sandbox = Sandbox::new();
    let roles = json!({"agent": {"review": {"permission": {"edit": "deny", "bash": "deny"}}, "old": {"disable": true}}});
    sandbox.write("opencode.json", roles.to_string());
    sandbox.write(".opencode/agents/review.md", "Review.").write(".opencode/agents/old.md", "Old.");
    sandbox.ok("import --host opencode,claude-code");
    sandbox.apply("");
    assert!(sandbox.read(".claude/agents/review.md").contains("tools: Read, Grep, Glob\n"));
    assert!(!sandbox.exists(".claude/agents/old.md"));
}
