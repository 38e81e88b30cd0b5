//! Roles and commands.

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
    let sandbox = role("gemini", "description: x\nname: ../../x");
    sandbox.apply("");
    assert_eq!(front_matter(&sandbox, ".gemini/agents/reviewer.md")["name"], "reviewer");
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
    }
}

#[test]
fn a_command_keeps_its_folder_shell_output_files_and_numbered_arguments() {
    let sandbox =
        Sandbox::with("claude-code, gemini, opencode, cursor, codex", "commands: [.claude/commands/**/*.md]");
    let text =
        "Branch: !`git log -1 $ARGUMENTS`\nFix $0, then $ARGUMENTS[1], by @docs/style.md. Ask @nobody.";
    sandbox.write(".claude/commands/git/sum.md", format!("---\ndescription: Sums up.\n---\n{text}\n"));
    let said = sandbox.write("docs/style.md", "Tabs.").apply("").stderr;
    let files = [
        ".gemini/commands/git/sum.toml",
        ".opencode/commands/git/sum.md",
        ".cursor/commands/git-sum.md",
        ".agents/skills/git-sum/SKILL.md",
    ];
    insta::assert_snapshot!(files.map(|file| sandbox.read(file)).join("\n") + "\n" + &said);
    sandbox.ok("inventory --host gemini").says("git/sum");
    sandbox.ok("remove");
    assert!(!sandbox.exists(".gemini") && sandbox.exists(".claude/commands/git/sum.md"));
}

#[test]
fn a_shell_line_with_braces_or_backticks_arrives_whole() {
    let sandbox = Sandbox::with("gemini, claude-code, opencode", "commands: [.gemini/commands/*.toml]");
    sandbox
        .write(
            ".gemini/commands/a.toml",
            "prompt = 'See !{find . -exec ls {} +} and !{echo `date`} for {{args}}.'",
        )
        .apply("");
    assert!(
        sandbox
            .read(".claude/commands/a.md")
            .contains("See !`find . -exec ls {} +` and ```!\necho `date`\n``` for $ARGUMENTS.")
    );
    assert!(
        sandbox
            .read(".opencode/commands/a.md")
            .contains("and (run `echo `date`` and use its output here) for")
    );
}

#[test]
fn plain_text_never_becomes_something_that_a_host_runs_or_fills_in() {
    for (file, text, host, sign) in [
        (".claude/commands/a.md", "Use `vec!` and `rm -rf x`.", "opencode", "!`"),
        (".gemini/commands/a.toml", "prompt = 'Never type !`rm -rf x`.'", "claude-code", "!`rm -rf x`"),
        (".gemini/commands/a.toml", "prompt = 'It costs $1.'", "opencode", "$1"),
    ] {
        let sandbox = Sandbox::with(host, &format!("commands: [{file}]"));
        sandbox
            .write(file, text)
            .apply("")
            .says(&format!("skip: command a for {host}: the host gives `{sign}"));
    }
}

#[test]
fn a_model_goes_only_to_hosts_that_know_its_id() {
    for (model, on_claude) in [
        ("anthropic/claude-opus-4-6", json!("claude-opus-4-6")),
        ("Claude Sonnet 4", json!(null)),
        ("openai/gpt-5", json!(null)),
    ] {
        let sandbox = Sandbox::with("claude-code", "agents: [.opencode/agents/*.md]");
        sandbox
            .write(".opencode/agents/a.md", format!("---\ndescription: x\nmodel: {model}\n---\nLook."))
            .apply("");
        assert_eq!(front_matter(&sandbox, ".claude/agents/a.md")["model"], on_claude);
    }
}

#[test]
fn what_one_host_denies_a_role_no_other_allows() {
    for (front, lost) in [
        ("permission: {bash: {'git *': allow, '*': ask}}", "run_shell_command"),
        ("tools: {write: false}", "write_file"),
        ("tools: {'*': false, read: true}", "grep_search"),
        ("tools: {'db_*': false}", "db_"),
    ] {
        let sandbox = Sandbox::with("gemini", "agents: [.opencode/agents/*.md]");
        sandbox.write(".opencode/agents/a.md", format!("---\ndescription: x\n{front}\n---\nLook.")).apply("");
        let tools = front_matter(&sandbox, ".gemini/agents/a.md")["tools"].to_string();
        assert!(tools.contains("read_file") && !tools.contains(lost), "{front}: {tools}");
    }
}

#[test]
fn a_role_with_a_title_for_a_name_is_called_by_its_file() {
    let sandbox = Sandbox::with("claude-code, gemini", "agents: [.github/agents/*.md]");
    let text = "---\nname: API Architect\ntools: [codebase, 'edit/editFiles']\n---\n# Designs APIs\n";
    sandbox
        .write(".github/agents/Api.agent.md", text)
        .write(".github/agents/README.md", "Our roles.")
        .apply("");
    let front = front_matter(&sandbox, ".claude/agents/Api.md");
    assert_eq!(
        front,
        json!({"name": "Api", "description": "Designs APIs", "tools": "Read, Grep, Glob, Write, Edit"})
    );
    assert_eq!(front_matter(&sandbox, ".gemini/agents/api.md")["name"], "api");
}

#[test]
fn any_line_end_gives_the_same_files() {
    let rendered = |end: &str| {
        let sandbox = Sandbox::with("cursor", "agents: [a.md]\ncommands: [a.md]\ninstructions: [a.md]");
        sandbox.write("a.md", "---\ndescription: Strict.\n---\nOne.\nTwo.\n".replace('\n', end));
        sandbox.ok("render cursor").stdout
    };
    assert_eq!([rendered("\r"), rendered("\r\n")], [rendered("\n"), rendered("\n")]);
}

#[test]
fn front_matter_is_read_as_loosely_as_hosts_read_it() {
    let example = "Use it: now.\n\n<example>\nContext: a review\nuser: \"Look\"\n<commentary>\nWhy.\n</commentary>\n</example>";
    for (front, description) in [
        (format!("description: {example}\ntools: Read"), example),
        ("description: Looks.\ntools: [\n  'Read',\n]".to_owned(), "Looks."),
    ] {
        let sandbox = role("gemini", &front);
        sandbox.apply("");
        let found = front_matter(&sandbox, ".gemini/agents/reviewer.md");
        assert_eq!([&found["description"], &found["tools"]], [&json!(description), &json!(["read_file"])]);
    }
    role("gemini", "description: <example>\nstray\ntools: Read").run("apply").exits(1).says("reviewer.md:");
}

#[test]
fn a_portable_command_with_a_zero_counts_from_zero() {
    let sandbox = Sandbox::with("opencode, claude-code", "commands: [a.md]");
    sandbox.write("a.md", "From $0 to $1.\n```!\ndate\n```").apply("");
    assert!(sandbox.read(".opencode/commands/a.md").ends_with("From $1 to $2.\n!`date`\n"));
    assert!(sandbox.read(".claude/commands/a.md").ends_with("From $0 to $1.\n!`date`\n"));
}

#[test]
fn a_hosts_own_words_arrive_with_their_meaning() {
    for (key, file, text, written, expected) in [
        (
            "agents",
            ".codex/agents/a.toml",
            "developer_instructions = 'x'\nsandbox_mode = 'read-only'",
            ".gemini/agents/a.md",
            "[read_file,",
        ),
        (
            "commands",
            ".opencode/commands/a.md",
            "---\nagent: plan\n---\nPlan.",
            ".gemini/commands/a.toml",
            "You are read-only",
        ),
        (
            "commands",
            ".claude/commands/a.md",
            "It costs $5.00; awk '{print $2}'",
            ".gemini/commands/a.toml",
            "$0 stands for the first",
        ),
        (
            "commands",
            ".claude/commands/a.md",
            "---\narguments: [pr, why]\n---\nFix $why, $whyever",
            ".gemini/commands/a.toml",
            "Fix $1, $whyever",
        ),
        (
            "commands",
            ".github/prompts/a.prompt.md",
            "In ${workspaceFolder}/src fix ${input:bug:Which?}",
            ".gemini/commands/a.toml",
            "In ./src fix <bug: take it",
        ),
        (
            "skills",
            ".claude/skills/a/SKILL.md",
            "Run ${CLAUDE_SKILL_DIR}/go.sh",
            ".agents/skills/a/SKILL.md",
            "Run .agents/skills/a/go.sh",
        ),
    ] {
        let sandbox = Sandbox::with("gemini", &format!("{key}: [{file}]"));
        sandbox.write(file, text).apply("");
        assert!(sandbox.read(written).contains(expected), "{}", sandbox.read(written));
    }
}

#[test]
fn commands_that_only_a_flat_folder_confuses_are_two() {
    let sandbox = Sandbox::with("gemini, cursor", "commands: [.claude/commands/**/*.md]");
    sandbox
        .write(".claude/commands/a/b.md", "One.")
        .write(".claude/commands/a-b.md", "Two.")
        .write(".claude/commands/empty.md", "");
    sandbox.apply("").says("for cursor: another one gets the same file");
    assert!(sandbox.exists(".gemini/commands/a/b.toml") && sandbox.exists(".gemini/commands/a-b.toml"));
}

#[test]
fn a_limit_on_tools_that_a_host_cannot_keep_is_said() {
    let sandbox = Sandbox::with("claude-code, opencode, codex", "agents: [roles/*]\ncommands: [look.md]\n");
    sandbox
        .write("roles/read.md", "---\ntools: Read\n---\nRead.")
        .write("look.md", "---\nagent: safe\n---\nLook.");
    sandbox.write("roles/local.md", "---\ndisallowedTools: Bash(git push:*)\n---\nBuild.");
    sandbox.write("roles/edit.md", "---\ndisallowedTools: Write\n---\nEdit.");
    let said = sandbox.apply("").says("role edit for opencode: the host does not get its ban on write");
    said.says("command look for claude-code, codex, opencode: the host does not get its `agent`");
    assert!(sandbox.read(".opencode/agents/read.md").contains("Use only these tools: read."));
    assert!(sandbox.read(".opencode/agents/local.md").contains("bash: deny"));
    assert!(!sandbox.read(".claude/agents/local.md").contains("\ntools:"));
}
