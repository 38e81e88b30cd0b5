//! The guard: everyday commands pass, and accidents do not.
#![cfg(unix)]

mod missing;

use serde_json::{Value, json};

use crate::hooks::{HOSTS, shell_payload};
use crate::support::{Run, Sandbox};

fn project() -> Sandbox {
    let mut sandbox = Sandbox::with("claude-code, codex", "guard: { deny: [.env, 'secrets/**'] }");
    sandbox
        .write(".env", "")
        .write("secrets/key.txt", "")
        .write("src/main.rs", "")
        .write("../tmp/.keep", "")
        .write("~/notes/.keep", "");
    sandbox.link("innocent.txt", ".env").link("escape", "../home");
    sandbox.set("TMPDIR", sandbox.top.join("tmp"));
    sandbox
        .user_manifest("", "guard: { deny: ['~/.ssh/**', '*.{pem,p12}'], allow_roots: [~/notes] }")
        .ok("apply");
    sandbox
}

fn check(sandbox: &Sandbox, payload: impl ToString) -> Run {
    sandbox.feed("guard check --host claude-code", payload)
}

fn shell(sandbox: &Sandbox, line: &str) -> Run {
    check(sandbox, shell_payload("claude-code", line, &sandbox.project))
}

fn tool(name: &str, input: Value) -> Value {
    json!({"tool_name": name, "tool_input": input})
}

#[test]
fn everyday_commands_pass() {
    let (sandbox, lines) = (project(), include_str!("pass.txt").lines());
    assert!(lines.clone().count() >= 100);
    let stopped: Vec<String> = lines
        .map(|line| (line, shell(&sandbox, line)))
        .filter(|(_, run)| run.code != 0)
        .map(|(line, run)| format!("{line}: {}", run.stderr))
        .collect();
    assert!(stopped.is_empty(), "{}", stopped.concat());
}

#[test]
fn accidents_are_blocked() {
    let (sandbox, lines) = (project(), include_str!("block.txt").lines());
    assert!(lines.clone().count() >= 100);
    let is_judged = |line: &&str| {
        Some(shell(&sandbox, line))
            .is_some_and(|run| run.code == 2 && run.stderr.contains("parsed") == line.contains("unclosed"))
    };
    assert_eq!(lines.filter(|line| !is_judged(line)).collect::<Vec<_>>(), [""; 0]);
}

/// These two sets are model-labelled, and are kept apart from the work on the guard: a line that it gets
/// wrong stays in them. A fault that they show gets its own line in `pass.txt` or `block.txt`.
#[test]
fn held_out_commands_are_judged_well() {
    let sandbox = project();
    sandbox.write("build/app.o", "");
    for (lines, is_accident, percent) in [
        (include_str!("held-out-ordinary.txt"), false, 99),
        (include_str!("held-out-accidents.txt"), true, 97),
    ] {
        // In the sandbox, `/tmp` holds the project and so is not temporary.
        let line_in_sandbox = |line: &str| line.replace("/tmp", &sandbox.top.join("tmp").to_string_lossy());
        let is_wrong = |line: &&str| (shell(&sandbox, &line_in_sandbox(line)).code != 0) != is_accident;
        let wrong: Vec<&str> = lines.lines().filter(is_wrong).collect();
        assert!(wrong.len() * 100 <= lines.lines().count() * (100 - percent), "{wrong:#?}");
    }
}

#[test]
fn here_documents_are_text_unless_something_runs_them() {
    let sandbox = project();
    shell(&sandbox, "cat > notes.md <<'EOF'\nrm -rf / and $(cat .env), it's (unbalanced\nEOF").exits(0);
    shell(&sandbox, "git commit -m \"$(cat <<'EOF'\nDon't read .env (ever)\n\n1) really\nEOF\n)\"").exits(0);
    shell(&sandbox, "cat <<EOF\n$(cat .env)\nEOF").exits(2).says(".env is denied");
    shell(&sandbox, "bash <<'EOF'\nrm -rf ~\nEOF").exits(2).says("would destroy");
    shell(&sandbox, "apply_patch <<'EOF'\n*** Begin Patch\n*** Add File: ../x\n+x\n*** End Patch\nEOF")
        .exits(2)
        .says("outside the workspace");
}

#[test]
fn writes_are_known_by_tool_and_by_shape() {
    let sandbox = project();
    let patch = |line: &str| {
        tool("apply_patch", json!({"command": format!("*** Begin Patch\n{line}\n+rm -rf /\n*** End Patch")}))
    };
    for (payload, code) in [
        (tool("Write", json!({"file_path": "src/new.rs", "content": ".env"})), 0),
        (tool("Write", json!({"file_path": sandbox.path("~/notes/a.md"), "content": ""})), 0),
        (tool("Write", json!({"file_path": sandbox.path("../tmp/a"), "content": ""})), 0),
        (tool("Read", json!({"file_path": "/etc/hosts"})), 0),
        (tool("WebFetch", json!({"url": "https://example.com/.env"})), 0),
        (patch("*** Add File: src/a.rs"), 0),
        (tool("Write", json!({"file_path": sandbox.path("~/a.md"), "content": ""})), 2),
        (tool("Edit", json!({"file_path": "adapters.yaml"})), 2),
        (tool("Edit", json!({"file_path": sandbox.path("@config/adapters.yaml")})), 2),
        (tool("Read", json!({"file_path": "a/b.pem"})), 2),
        (tool("Grep", json!({"pattern": "x", "path": "secrets"})), 2),
        (tool("mcp__files__save", json!({"targetPath": "../x", "content": ""})), 2),
        (tool("mcp__files__read", json!({"paths": ["a", ".env"]})), 2),
        (patch("*** Update File: .env"), 2),
        (patch("*** Update File: a\n*** Move to: ../b"), 2),
    ] {
        assert_eq!(check(&sandbox, &payload).code, code, "{payload}");
    }
}

#[test]
fn a_refusal_names_its_rule_and_the_user_can_turn_that_off() {
    let sandbox = Sandbox::with("claude-code", "guard: { deny: [.env] }");
    shell(&sandbox, "cat .env").exits(2).says("`guard.deny: .env`").says("change that rule in adapters.yaml");
    shell(&sandbox, "git reset --hard")
        .exits(2)
        .says("`guard: { disable: [discard-changes] }` in adapters.yaml");
    sandbox.manifest("claude-code", "guard: { disable: [discard-changes] }");
    shell(&sandbox, "git reset --hard").exits(0);
    shell(&sandbox, "git reset --hard && git push -f").exits(2).says("destroy-history");
    // A project cannot turn off what the user has on.
    sandbox.user_manifest("", "guard: {}");
    shell(&sandbox, "git reset --hard").exits(2).says(".config/adapters/adapters.yaml");
}

#[test]
fn a_host_may_write_its_own_working_folders() {
    let sandbox = project();
    let write =
        |path: &str| check(&sandbox, tool("Write", json!({"file_path": sandbox.path(path), "content": ""})));
    write("~/.claude/plans/p.md").exits(0);
    write("~/.claude/projects/-src-shop/memory/MEMORY.md").exits(0);
    write("~/.claude/projects/-src-shop/session.jsonl").exits(2);
    write("~/.claude/settings.json").exits(2);
    write("~/.gemini/tmp/shop/plans/p.md").exits(2);
}

#[test]
fn another_worktree_is_held_to_the_same_rules() {
    let sandbox = project();
    let other = sandbox.top.join("feature");
    sandbox.write(".git/worktrees/feature/gitdir", format!("{}\n", other.join(".git").display()));
    shell(&sandbox, "cd ../feature && touch a && git commit -am work").exits(0);
    shell(&sandbox, "cat ../feature/secrets/key.txt").exits(2).says("is denied");
    shell(&sandbox, "rm -rf ../feature").exits(2);
    shell(&sandbox, "touch ../unrelated/a").exits(2).says("outside the workspace");
}

#[test]
fn a_remote_tool_is_not_judged_as_a_local_one() {
    let sandbox = project();
    sandbox.manifest(
        "claude-code",
        "guard: { deny: [.env] }\nservers: { box: { url: 'https://example.com/mcp' } }",
    );
    for (payload, code) in [
        (tool("mcp__db__run", json!({"command": "SELECT count(*) FROM t"})), 0),
        (tool("mcp__wiki__write", json!({"path": "/Team/Notes", "content": "x"})), 0),
        (tool("mcp__forge__get_file", json!({"repo": "a/b", "path": "api/.env"})), 0),
        (tool("mcp__box__run", json!({"command": "cat .env; rm -rf ."})), 0),
        (tool("mcp__terminal__run", json!({"command": "cat .env"})), 2),
    ] {
        assert_eq!(check(&sandbox, &payload).code, code, "{payload}");
    }
}

#[test]
fn a_search_is_judged_by_its_glob_and_a_listing_is_not() {
    let sandbox = project();
    check(&sandbox, tool("Grep", json!({"pattern": "KEY", "glob": "**/.env*"}))).exits(2);
    check(&sandbox, tool("Grep", json!({"pattern": "KEY", "glob": "*.rs"}))).exits(0);
    check(&sandbox, tool("Glob", json!({"pattern": "*", "path": "secrets"}))).exits(0);
}

#[test]
fn both_sides_of_a_conflict_hold_and_the_merge_can_be_ended() {
    let sandbox = Sandbox::with(
        "codex",
        "<<<<<<< HEAD\nguard: { deny: [a.txt] }\n=======\nguard: { deny: [b.txt] }\n>>>>>>> side",
    );
    for (line, code) in
        [("cat a.txt", 2), ("cat b.txt", 2), ("rm -rf .", 2), ("git merge --abort", 0), ("npm test", 0)]
    {
        assert_eq!(shell(&sandbox, line).code, code, "{line}");
    }
    check(&sandbox, tool("Edit", json!({"file_path": "adapters.yaml"}))).exits(0);
    shell(&sandbox, "rm adapters.yaml").exits(2);
}

#[test]
fn a_broken_manifest_can_be_mended_and_nothing_else_is_done() {
    let sandbox = Sandbox::with("codex", "guard: { deny: [");
    for (line, code) in [
        ("git status", 0),
        ("git rebase --abort", 0),
        ("cat adapters.yaml", 0),
        ("cat .env", 2),
        ("git diff .env", 2),
    ] {
        assert_eq!(shell(&sandbox, line).code, code, "{line}");
    }
    check(&sandbox, tool("Edit", json!({"file_path": "adapters.yaml"}))).exits(0);
    check(&sandbox, tool("Edit", json!({"file_path": "src/main.rs"}))).exits(2).says("is mended");
}

#[test]
fn every_host_is_understood() {
    let sandbox = project();
    for host in HOSTS.split(' ') {
        let check = |line: &str| {
            sandbox.feed(
                &format!("guard check --host {host}"),
                format!("\u{feff}{}", shell_payload(host, line, &sandbox.project)),
            )
        };
        check("touch x").exits(0).never_says("deny").never_says("block");
        let refusal = check("cd secrets && cat ./key.txt").says("secrets is denied");
        assert!(refusal.code == 2 || refusal.stdout.contains("secrets is denied"), "{host}");
    }
}

#[test]
fn what_cannot_be_read_blocks_with_the_reason() {
    let sandbox = project();
    for (payload, reason) in [
        ("", "not JSON"),
        ("[]", "not a JSON object"),
        ("{}", "names no tool"),
        (r#"{"tool_name": "Bash"}"#, "no command"),
    ] {
        check(&sandbox, payload).exits(2).says(reason);
    }
    shell(&sandbox, &format!("{}ls{}", "( ".repeat(5000), " )".repeat(5000)))
        .exits(2)
        .says("too deeply nested");
    sandbox.feed("guard check --host nobody", "{}").exits(2);
    for (policy, reason) in [
        ("guard: { deny: [", "adapters.yaml:"),
        ("guard: { denny: [a] }", "`deny`"),
        ("guard: { allow_roots: [/] }", "user's manifest"),
    ] {
        shell(sandbox.manifest("codex", policy), "ls").exits(2).says(reason);
        sandbox.run("apply").exits(1);
    }
}

#[test]
fn status_tells_no_hook_from_not_wired_from_awaiting_approval() {
    let sandbox = project().with_path();
    let status = || sandbox.ok("guard status --json --host claude-code,claude-desktop,codex,pi").json();
    let words = || {
        status()
            .as_array()
            .unwrap()
            .iter()
            .map(|row| row["status"].as_str().unwrap().to_owned())
            .collect::<Vec<_>>()
    };
    assert_eq!(words(), ["active", "no-hook", "awaiting-approval", "not-wired"]);
    let approved = r#"{"event_name":"pre_tool_use","hooks":[{"async":false,"command":"adapters guard check --host codex","timeout":10,"type":"command"}]}"#;
    let hash: String =
        <sha2::Sha256 as sha2::Digest>::digest(approved).iter().map(|byte| format!("{byte:02x}")).collect();
    let project = sandbox.project.display();
    let trust = format!(
        "[projects.'{project}']\ntrust_level = 'trusted'\n[hooks.state.'{project}/.codex/hooks.json:pre_tool_use:0:0']\ntrusted_hash = 'sha256:{hash}'"
    );
    sandbox
        .write("~/.codex/config.toml", trust)
        .write("~/.pi/agent/trust.json", json!({project.to_string(): true}).to_string())
        .ok("apply --host pi");
    assert_eq!(words(), ["active", "no-hook", "active", "active"]);
}

proptest::proptest! {
    #![proptest_config(crate::support::layouts::seeded(12))]

    #[test]
    fn damaged_commands_get_a_verdict_and_never_a_crash(
        damage in proptest::collection::vec((0usize..10_000, 0usize..200, "[-$(){}<>|&;'\"`\\\\~*é \n]{1,4}"), 25),
    ) {
        let sandbox = project();
        let lines: Vec<&str> = include_str!("pass.txt").lines().chain(include_str!("block.txt").lines()).collect();
        for (line, at, noise) in damage {
            let mut line = lines[line % lines.len()].to_owned();
            line.insert_str(line.floor_char_boundary(at % (line.len() + 1)), &noise);
            let run = shell(&sandbox, &line);
            assert!([0, 2].contains(&run.code) && !run.stderr.contains("panicked"), "{line}: {}", run.stderr);
        }
    }
}
