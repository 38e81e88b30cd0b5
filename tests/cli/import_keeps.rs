//! `import` and then `apply` take nothing from the host that a thing came from.

use serde_json::{Value, json};

use crate::support::Sandbox;

const EXPLAIN: &str = "prompt = \"Explain {{args}}. Status: !{git status}\"\n";

/// Imports, hears that `file` is left, and checks that `apply` leaves it too.
#[track_caller]
fn is_left(sandbox: &Sandbox, flags: &str, file: &str, text: &str) {
    sandbox.write(file, text).run(&format!("import {flags}")).says(&format!("{file}: left where it is"));
    sandbox.run(&format!("apply {flags}")).never_says("error");
    assert!(sandbox.read(file).contains(text), "{}", sandbox.read(file));
}

#[test]
fn a_card_that_cannot_be_written_again_is_left() {
    is_left(&Sandbox::new(), "--scope user", "~/.gemini/commands/explain.toml", EXPLAIN);
    for (file, text) in [
        (".gemini/commands/price.toml", "prompt = 'It costs $1.'\n"),
        (".gemini/agents/Big.md", "---\ndescription: x\n---\nWork.\n"),
        (".claude/agents/mute.md", "---\ndescription: x\ntools: []\n---\nWork.\n"),
        ("AGENTS.md", "---\ndescription: x\n---\nBe brief.\n"),
    ] {
        is_left(&Sandbox::new(), "", file, text);
    }
}

#[test]
fn a_host_that_keeps_its_own_card_is_not_given_its_namesake() {
    let sandbox = Sandbox::new();
    sandbox.write(".claude/commands/explain.md", "Explain.\n");
    is_left(&sandbox, "", ".gemini/commands/explain.toml", EXPLAIN);
    sandbox.apply("");
    assert!(sandbox.read("commands/explain.md").contains("claude-code"));
}

#[test]
fn a_card_whose_source_is_for_other_hosts_is_left() {
    let sandbox = Sandbox::with("claude-code, cursor", "commands: [fix.md]");
    sandbox.write("fix.md", "---\nhosts: [cursor]\n---\nFix it.\n");
    is_left(&sandbox, "", ".claude/commands/fix.md", "Fix it.\n");
}

#[test]
fn what_lies_in_a_subfolder_is_left() {
    let skill = "---\nname: pdf\ndescription: x\n---\nRead.\n";
    for (file, text) in
        [(".claude/commands/git/commit.md", "Commit.\n"), (".claude/skills/office/pdf/SKILL.md", skill)]
    {
        let sandbox = Sandbox::with("claude-code", "");
        is_left(&sandbox, "", file, text);
        sandbox.ok("inventory").never_says("commit").never_says("pdf");
    }
}

#[test]
fn a_role_may_do_just_what_it_did() {
    for (file, key, front) in [
        (".opencode/agents/a.md", "permission", "permission: {edit: deny, bash: deny}"),
        (".opencode/agents/a.md", "permission", "permission: {edit: deny, bash: deny, task: ask}"),
        (".opencode/agents/a.md", "permission", "permission: {edit: deny, bash: {'git *': allow}}"),
        (".claude/agents/a.md", "tools", "permissionMode: plan"),
        (".claude/agents/a.md", "tools", "permissionMode: plan\ntools: Read, Bash"),
        (".gemini/agents/a.md", "tools", "tools: [glob]"),
    ] {
        let sandbox = Sandbox::new();
        let field = || -> Value {
            serde_yaml::from_str::<Value>(sandbox.read(file).split("---\n").nth(1).unwrap()).unwrap()[key]
                .take()
        };
        sandbox.write(file, format!("---\ndescription: x\n{front}\n---\nPlan.\n"));
        let before = field();
        sandbox.ok("import").says("role a").never_says("left where");
        sandbox.apply("");
        assert_eq!(field(), before, "{front}");
    }
}

#[test]
fn a_role_that_its_known_source_would_restrict_is_left() {
    let sandbox = Sandbox::with("claude-code", "agents: [a.md]");
    sandbox.write("a.md", "---\ndescription: x\naccess: read-only\n---\nPlan.\n");
    is_left(&sandbox, "", ".claude/agents/a.md", "---\ndescription: x\npermissionMode: plan\n---\nPlan.\n");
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
