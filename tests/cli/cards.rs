//! Roles, commands and scoped rules.

use serde_json::json;

use crate::support::Sandbox;

fn role(hosts: &str, front: &str) -> Sandbox {
    let sandbox = Sandbox::with(hosts, "agents: [agents/*.md]");
    sandbox.write("agents/reviewer.md", format!("---\n{front}\n---\nFind faults.\n"));
    sandbox
}

fn front_matter(sandbox: &Sandbox, name: &str) -> serde_json::Value {
    serde_yaml::from_str(sandbox.read(name).split("---\n").nth(1).unwrap()).unwrap()
}

#[test]
fn a_role_written_for_one_host_works_unchanged_on_the_others() {
    let front = "name: reviewer\ndescription: Use it when: reviewing\ntools: Read, Bash, mcp__db__query\nmodel: sonnet\ncolor: red";
    let sandbox = role("claude-code, gemini, opencode, codex", front);
    let said = sandbox.apply("").stderr;
    let files = [
        ".claude/agents/reviewer.md",
        ".gemini/agents/reviewer.md",
        ".opencode/agents/reviewer.md",
        ".codex/agents/reviewer.toml",
    ];
    insta::assert_snapshot!(files.map(|file| sandbox.read(file)).join("\n") + "\n" + &said);
}

#[test]
fn access_takes_each_hosts_own_permissions() {
    for (access, mode, profile) in
        [("read-only", "plan", ":read-only"), ("workspace", "acceptEdits", ":workspace")]
    {
        for front in [format!("access: {access}"), format!("permissionMode: {mode}")] {
            let sandbox = role("claude-code, codex", &format!("description: x\n{front}"));
            sandbox.apply("").says("for codex: the host does not enforce its restriction");
            assert_eq!(front_matter(&sandbox, ".claude/agents/reviewer.md")["permissionMode"], mode);
            assert_eq!(sandbox.value(".codex/agents/reviewer.toml")["default_permissions"], profile);
        }
    }
}

#[test]
fn a_restriction_is_never_lost_on_the_way() {
    let sandbox = role("gemini, cursor", "description: x\ndisallowedTools: Write, Edit, Bash");
    sandbox.apply("");
    assert!(
        !sandbox.read(".gemini/agents/reviewer.md").contains("write_file")
            && sandbox.read(".gemini/agents/reviewer.md").contains("read_file")
    );
    assert_eq!(front_matter(&sandbox, ".cursor/agents/reviewer.md")["readonly"], true);
    role("gemini", "description: x\ntools: mcp__db__query")
        .apply("")
        .says("an empty list would allow them all");
    role("gemini", "description: x\nacess: read-only")
        .run("apply")
        .exits(1)
        .says("reviewer.md:3:1")
        .says("did you mean `access`?");
    role("gemini", "description: x\nname: ../../x").run("apply").exits(1).says("cannot name a file");
}

#[test]
fn arguments_take_each_hosts_placeholder_or_become_a_skill() {
    let sandbox = Sandbox::with("claude-code, gemini, codex", "commands: [commands/*.md]");
    sandbox
        .write("commands/fix.md", "---\nargument-hint: [issue]\n---\nFix $1, given \"$ARGUMENTS\".")
        .write("commands/trap.md", "Say !{date}.");
    sandbox.apply("").says("skip: command trap for gemini");
    let files = [".claude/commands/fix.md", ".gemini/commands/fix.toml", ".agents/skills/fix/SKILL.md"];
    insta::assert_snapshot!(files.map(|file| sandbox.read(file)).join("\n"));
}

#[test]
fn punctuation_in_front_matter_comes_back_unchanged() {
    for description in ["Use when: editing TypeScript", "#1 rule", "true"] {
        let sandbox = Sandbox::with("cursor", "instructions: [strict.md]\nagents: [strict.md]");
        sandbox
            .write(
                "strict.md",
                format!("---\ndescription: {}\nglobs: *.ts\n---\nNo any.\n", json!(description)),
            )
            .apply("");
        let rule = sandbox.read(".cursor/rules/strict.mdc");
        assert_eq!(
            rule,
            format!(
                "---\ndescription: {}\nglobs: *.ts\nalwaysApply: false\n---\nNo any.\n",
                json!(description)
            )
        );

        let other = Sandbox::new();
        other
            .write(".cursor/rules/strict.mdc", &rule)
            .write(".cursor/agents/strict.md", sandbox.read(".cursor/agents/strict.md"))
            .ok("import");
        assert_eq!(
            front_matter(&other, "rules/strict.md"),
            json!({"description": description, "globs": ["*.ts"]})
        );
        assert_eq!(front_matter(&other, "agents/strict.md"), json!({"description": description}));
        other.apply("");
        assert_eq!(other.read(".cursor/rules/strict.mdc"), rule);
    }
}

#[test]
fn a_host_with_no_rule_files_is_told_when_a_rule_applies() {
    let sandbox = Sandbox::with("codex", "instructions: [strict.md]");
    sandbox.write("strict.md", "---\nglobs: ['*.{ts,tsx}']\n---\nNo any.\n").apply("");
    assert!(
        sandbox.read("AGENTS.md").contains("only when you work on files that match `*.{ts,tsx}`\n\nNo any.")
    );
}

#[test]
fn roles_and_commands_are_imported_listed_and_given_back() {
    let sandbox = Sandbox::new();
    sandbox.write(
        ".claude/agents/reviewer.md",
        "---\nname: reviewer\ndescription: Reviews.\ntools: Read, Grep\ncolor: red\n---\nFind faults.\n",
    );
    sandbox.write(".gemini/commands/ship.toml", "prompt = 'Ship {{args}}.'\n");
    let before = sandbox.tree();
    sandbox.ok("import");
    assert_eq!(sandbox.read("commands/ship.md"), "Ship $ARGUMENTS.\n");
    sandbox.apply("");
    assert_eq!(front_matter(&sandbox, ".claude/agents/reviewer.md")["color"], "red");
    assert_eq!(
        front_matter(&sandbox, ".gemini/agents/reviewer.md")["tools"],
        json!(["read_file", "grep_search"])
    );
    sandbox.ok("inventory --host gemini").says("agents    reviewer").says("commands  ship");
    sandbox.ok("doctor").says("Gemini CLI does not trust these agents yet");
    sandbox.ok("remove");
    assert!(before.keys().all(|name| sandbox.tree().contains_key(name)) && !sandbox.exists(".gemini/agents"));
}

#[test]
fn bare_carriage_returns_are_mended_in_cards_and_named_in_a_skill() {
    let rendered = |end: &str| {
        let sandbox = Sandbox::with("cursor", "agents: [a.md]\ncommands: [a.md]\ninstructions: [a.md]");
        sandbox.write("a.md", "---\ndescription: Strict.\n---\nOne.\nTwo.\n".replace('\n', end));
        sandbox.ok("render cursor").stdout
    };
    assert_eq!(rendered("\r"), rendered("\n"));
    let sandbox = Sandbox::with("cursor", "skills: [notes]");
    sandbox.skill("notes", "").write("notes/SKILL.md", sandbox.read("notes/SKILL.md").replace('\n', "\r"));
    sandbox.run("apply").exits(1).says("SKILL.md:1:1").says("bare carriage return").never_says("needs a");
}
