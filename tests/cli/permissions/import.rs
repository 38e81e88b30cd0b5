//! Hosts' own lists and ignore files come into the manifest, and reach the other hosts.

use serde_json::json;

use super::RULES;
use crate::support::Sandbox;

#[test]
fn lists_and_ignore_files_are_carried_and_not_rewritten() {
    let sandbox = Sandbox::new();
    let settings = json!({"permissions": {
        "allow": ["Bash(npm test:*)", "Bash(pnpm build*)", "Bash(make clean)", "WebFetch(domain:docs.rs)", "Skill(notes)", "mcp__wiki"],
        "deny": ["Read(./.env)", "Read(//etc/shadow)", "Bash(rm -rf /)"],
    }});
    let codex = "prefix_rule(\n    pattern = [\"git\", \"push\"],\n    decision = \"prompt\",\n    justification = \"Ask\",\n)\n\
                 prefix_rule(pattern=[\"gh\", [\"pr\", \"run\"]])\n";
    sandbox
        .write(".claude/settings.json", settings.to_string())
        .write(".codex/rules/default.rules", codex)
        .write(".cursorignore", "\u{feff}# Keys\r\n*.pem\r\n!test.pem\r\nvault/\r\n");
    let said = sandbox.ok("import").text();
    let permissions = json!({
        "allow": {"shell": ["npm test", "pnpm build"], "tools": ["wiki/*"]},
        "ask": {"shell": ["git push"]},
        "deny": {"shell": ["rm -rf /"], "read": ["*.pem", "!test.pem", "vault/", "/.env", "//etc/shadow"]},
    });
    assert_eq!(sandbox.value("adapters.yaml")["permissions"], permissions);
    for left in ["Bash(make clean)", "WebFetch(domain:docs.rs)", "Skill(notes)", "[\"pr\", \"run\"]"] {
        assert!(said.contains(left), "{left} is not named in {said}");
    }

    sandbox.ok("apply --host claude-code,codex,cursor,gemini,opencode");
    assert_eq!(
        sandbox.value(".claude/settings.json")["permissions"]["allow"],
        settings["permissions"]["allow"]
    );
    assert!(!sandbox.read(".codex/rules/adapters.rules").contains("push"));
    assert!(sandbox.read(".geminiignore").contains("*.pem\n!test.pem\nvault/\n/.env\n"));
    assert_eq!(sandbox.value("opencode.json")["permission"]["bash"]["git push *"], "ask");
}

#[test]
fn what_is_written_for_a_host_reads_back_as_the_same_rules() {
    for host in [
        "claude-code",
        "codebuddy",
        "qwen-code",
        "grok",
        "opencode",
        "droid",
        "devin",
        "antigravity",
        "vscode",
    ] {
        let written = Sandbox::with(host, RULES);
        let plan = written.ok("apply --json").json();
        let step =
            plan["steps"].as_array().unwrap().iter().find(|it| it["subject"] == "permission allow.shell");
        let file = step.unwrap()["file"].as_str().unwrap();
        let read = Sandbox::new();
        read.write(file, written.read(file)).ok(&format!("import --host {host}")).never_says("do not get");
        assert_eq!(
            read.value("adapters.yaml")["permissions"]["allow"]["shell"],
            json!(["npm test", "ls"]),
            "{host}"
        );
        read.ok("apply");
        assert_eq!(read.value(file)["permissions"], written.value(file)["permissions"], "{host}");
    }
}

#[test]
fn the_stricter_of_two_hosts_rules_is_carried() {
    let sandbox = Sandbox::new();
    sandbox
        .write(".claude/settings.json", r#"{"permissions": {"allow": ["Bash(git push *)"]}}"#)
        .write(".qwen/settings.json", r#"{"permissions": {"deny": ["Bash(git push *)"]}}"#);
    sandbox.ok("import").says("another rule is stricter");
    assert_eq!(sandbox.value("adapters.yaml")["permissions"], json!({"deny": {"shell": ["git push"]}}));
    sandbox.ok("apply");
}

#[test]
fn an_exception_that_rests_on_order_stays_with_its_host() {
    let sandbox = Sandbox::new();
    let own = r#"{"permission": {"bash": {"git *": "deny", "git status *": "allow"}}}"#;
    sandbox.write("opencode.json", own).ok("import").says("depends on the order");
    sandbox.ok("apply");
    assert_eq!(sandbox.read("opencode.json"), own);
}

#[test]
fn an_allow_is_not_carried_without_the_entry_that_limits_it() {
    let sandbox = Sandbox::new();
    let own = r#"{"permissions": {"allow": ["Bash(git:*)", "Bash(ls:*)"], "deny": ["Bash(git * --force)"]}}"#;
    sandbox.write(".claude/settings.json", own).ok("import").says("a stricter entry that limits it");
    assert_eq!(sandbox.value("adapters.yaml")["permissions"], json!({"allow": {"shell": ["ls"]}}));
    sandbox.ok("apply");
    assert_eq!(sandbox.read(".claude/settings.json"), own);
}
