//! `inventory`: what each host has, and which definition wins.

use serde_json::json;

use crate::support::{NEW_SERVER, Sandbox};

#[test]
fn it_lists_ours_and_theirs_and_reads_the_home_only_when_asked() {
    let sandbox = Sandbox::with("claude-code", &format!("{NEW_SERVER}skills: [notes]"));
    sandbox
        .skill("notes", "")
        .skill("~/.claude/skills/notes", "")
        .write("AGENTS.md", "a")
        .write("CLAUDE.md", "b")
        .apply("");
    let local = json!({sandbox.project.to_str().unwrap().replace('\\', "/"): {"mcpServers": {"mine": {"command": "x"}}}});
    let state = json!({"mcpServers": {"new": {"command": "other"}}, "projects": local});
    sandbox.write("~/.claude.json", state.to_string());
    sandbox.ok("inventory").never_says("~/");
    insta::assert_snapshot!(sandbox.ok("inventory --host claude-code --include-user-home").stdout);
}

#[test]
fn a_subfolder_shows_what_each_host_would_find_from_there() {
    let sandbox = Sandbox::with("pi, grok, kiro", NEW_SERVER);
    sandbox.write("AGENTS.md", "root").write("sub/AGENTS.md", "sub").apply("");
    sandbox.write("sub/.grok/config.toml", "[mcp_servers.new]\ncommand = 'deeper'");
    insta::assert_snapshot!(sandbox.ok("inventory --host pi,grok,kiro --cwd sub").stdout);
}

#[test]
fn it_keeps_to_the_hosts_in_use_and_still_hides_nothing() {
    let sandbox = Sandbox::with("claude-code", "");
    sandbox.write("AGENTS.md", "a").skill(".agents/skills/notes", "");
    let hosts = |flags: &str, file: &str| -> Vec<serde_json::Value> {
        let items = sandbox.ok(&format!("inventory --json {flags}")).json();
        items
            .as_array()
            .unwrap()
            .iter()
            .filter(|it| it["file"] == file)
            .map(|it| it["host"].clone())
            .collect()
    };
    assert_eq!(hosts("", "AGENTS.md"), ["claude-code"]);
    assert_eq!(hosts("", ".agents/skills/notes").len(), 1);
    assert_eq!(hosts("--host amp", "AGENTS.md"), ["amp"]);
    sandbox.write("adapters.yaml", "hosts: [");
    assert_eq!(hosts("", "AGENTS.md").len(), 1);
}

#[test]
fn a_list_of_rules_has_one_row_and_a_host_that_is_not_in_use_is_marked() {
    let sandbox = Sandbox::with("claude-code", "");
    sandbox.write(".claude/settings.json", r#"{"model": "opus", "permissions": {"deny": ["Bash(rm *)"]}}"#);
    sandbox.skill(".agents/skills/review", "");
    sandbox.ok("inventory").says("1 rule").says("model").never_says("permissions.deny").says("(not in use)");
}
