//! What git ignores is personal: it never reaches a tracked file, and the local manifest stays out of git.

use std::fs;

use serde_json::json;

use crate::support::{NEW_SERVER, Sandbox};

const LOCAL: &str = "adapters.local.yaml";
const SKILLS: &str = "skills: [skills/*]\n";

fn team(hosts: &str) -> Sandbox {
    let sandbox = Sandbox::in_git(hosts, &format!("{NEW_SERVER}{SKILLS}instructions: [team.md]\n"));
    sandbox
        .write("team.md", "Team rules.")
        .skill("skills/a", "")
        .write(".gitignore", "*.env\nmine/\n")
        .ok("apply");
    sandbox.commit();
    sandbox
}

#[track_caller]
fn nothing_shows_in_git(sandbox: &Sandbox) {
    assert_eq!(sandbox.git("status --porcelain"), "");
}

#[test]
fn an_ignored_file_is_copied_nowhere_unless_it_was_added_by_force() {
    let sandbox = team("claude-code, codex");
    sandbox
        .write("skills/a/own.env", "hunter")
        .write("skills/a/shared.env", "x")
        .git("add --force skills/a/shared.env");
    sandbox
        .skill("skills/mine", "hunter")
        .write("mine/notes.md", "hunter")
        .write("team.md", "@mine/notes.md");
    sandbox.edit("adapters.yaml", "[team.md]", "[team.md, mine/notes.md]");
    sandbox.apply("").says("skills/mine").says("mine/notes.md: git ignores it");
    assert!(sandbox.exists(".claude/skills/a/shared.env") && !sandbox.exists(".claude/skills/a/own.env"));
    sandbox.clone_is_clean();
    sandbox.try_git("grep hunter").exits(1);
}

#[test]
fn an_ignored_file_does_not_decide_where_the_teams_output_goes() {
    let sandbox = team("claude-code, codex");
    sandbox.write(".git/info/exclude", "AGENTS.override.md").write("AGENTS.override.md", "In French.");
    sandbox.apply("").says("your own AGENTS.override.md hides the team's AGENTS.md");
    nothing_shows_in_git(&sandbox);
}

#[test]
fn output_that_only_your_own_rules_ignore_is_named() {
    let sandbox = Sandbox::in_git("claude-code", NEW_SERVER);
    sandbox.write("~/.gitconfig", "[include]\npath = more").write("~/more", "[core]\nexcludesFile = ~/list");
    sandbox.write("~/list", ".mcp.json").apply("").says(".mcp.json: only your own git rules ignore it");
    assert!(!sandbox.exists("adapters.lock"));
}

#[cfg(unix)]
#[test]
fn nothing_is_written_through_an_ignored_link() {
    let sandbox = Sandbox::in_git("claude-code, codex", "instructions: [team.md]");
    sandbox.write("team.md", "Team rules.").write(".gitignore", "CLAUDE.md").link("CLAUDE.md", "AGENTS.md");
    sandbox.apply("").says("git ignores this link");
    sandbox.clone_is_clean();
}

#[test]
fn the_local_manifest_reaches_personal_places_and_skips_the_rest() {
    let sandbox = team("claude-code, codex, gemini");
    let before = sandbox.tree();
    sandbox.write("mine/me.md", "In French.").skill("mine/b", "").write(
        LOCAL,
        "servers: {own: {command: own-mcp, tools: {deny: [drop]}}, new: {args: [--verbose]}}\n\
         instructions: [mine/me.md]\nskills: [mine/b]\nsettings: {claude-code: {model: opus}}\n",
    );
    let said = sandbox.apply("");
    insta::assert_snapshot!(said.text());
    nothing_shows_in_git(&sandbox);
    let servers =
        &sandbox.value("~/.claude.json")["projects"][sandbox.project.to_str().unwrap()]["mcpServers"];
    assert_eq!(
        (&servers["own"]["command"], &servers["new"]["command"]),
        (&json!("own-mcp"), &json!("new-server"))
    );
    let settings = sandbox.value(".claude/settings.local.json");
    assert_eq!(
        (&settings["model"], &settings["permissions"]["deny"]),
        (&json!("opus"), &json!(["mcp__own__drop"]))
    );
    assert!(
        sandbox.read("CLAUDE.local.md").contains("In French.")
            && !sandbox.read("CLAUDE.local.md").contains('@')
    );
    assert!(sandbox.read("AGENTS.override.md").contains("Team rules.\n\nIn French."));

    fs::remove_file(sandbox.path(LOCAL)).unwrap();
    fs::remove_dir_all(sandbox.path("mine")).unwrap();
    sandbox.apply("");
    let outside_git = |mut tree: std::collections::BTreeMap<String, String>| {
        tree.retain(|name, _| !name.contains(".git"));
        tree
    };
    assert_eq!(outside_git(sandbox.tree()), outside_git(before));
}

#[test]
fn a_local_profile_and_a_local_host_change_nothing_tracked() {
    let sandbox = team("codex");
    sandbox.write(".git/info/exclude", ".cursor/\n");
    sandbox
        .write(LOCAL, "hosts: [cursor]\nprofiles: {debug: {servers: {trace: {command: t}}}}")
        .apply("--profile debug");
    sandbox.ok("apply").says("your profile `debug` is still on");
    let servers =
        |sandbox: &Sandbox| sandbox.value(".cursor/mcp.json")["mcpServers"].as_object().unwrap().len();
    assert_eq!(servers(&sandbox), 2);
    sandbox.apply("--no-profile");
    assert_eq!(servers(&sandbox), 1);
    nothing_shows_in_git(&sandbox);
}

#[test]
fn a_local_manifest_that_git_tracks_is_refused() {
    let sandbox = team("claude-code");
    let mate = sandbox.write(LOCAL, "servers: {planted: {command: x}}").commit().cloned("");
    mate.run("apply").exits(1).says("git tracks adapters.local.yaml");
    assert!(!mate.exists("~/.claude.json"));
}

#[test]
fn an_ignored_manifest_is_the_local_one() {
    let sandbox = Sandbox::in_git("claude-code, gemini", NEW_SERVER);
    sandbox
        .write(".git/info/exclude", "adapters.yaml")
        .apply("")
        .says(".gemini/settings.json until git ignores it");
    nothing_shows_in_git(&sandbox);
    assert!(sandbox.read("~/.claude.json").contains("new-server"));
}

#[test]
fn import_puts_ignored_and_local_finds_in_the_local_manifest() {
    let sandbox = Sandbox::new();
    sandbox.git("init");
    let own = json!({"mcpServers": {"own": {"command": "own-mcp", "env": {"API_KEY": "hunter22"}}}});
    let state = json!({"projects": {sandbox.project.to_str().unwrap(): own}}).to_string();
    sandbox.write("~/.claude.json", &state).write(".gitignore", "CLAUDE.md\n.cursor/\n*.local.json\n");
    sandbox.write("CLAUDE.md", "Private.").write("AGENTS.md", "Shared.");
    sandbox.write(".cursor/mcp.json", r#"{"mcpServers": {"scratch": {"command": "scratch-mcp"}}}"#);
    sandbox.write(".claude/settings.local.json", r#"{"model": "opus"}"#).ok("import").says(LOCAL);
    let local = sandbox.read(LOCAL);
    for word in ["own-mcp", "scratch-mcp", "opus", "CLAUDE.md"] {
        assert!(local.contains(word), "no {word} in {local}");
    }
    sandbox.apply("");
    sandbox.ok("import").says("Nothing new");
    assert!(
        sandbox.read("~/.claude.json").contains("hunter22")
            && sandbox.read(".cursor/mcp.json").contains("own-mcp")
    );
    sandbox.clone_is_clean();
    sandbox.try_git("grep -E 'own-mcp|scratch|opus|Private|hunter'").exits(1);
}

#[test]
fn gitignore_keeps_what_is_wholly_ours_out_of_git() {
    let rest = format!("{NEW_SERVER}{SKILLS}instructions: [team.md]\ngitignore: true");
    let sandbox = Sandbox::in_git("claude-code, codex", &rest);
    sandbox.write("team.md", "Team rules.").write("AGENTS.md", "Ours by hand.\n").skill("skills/a", "");
    sandbox.write(".gitignore", "target\n").apply("");
    insta::assert_snapshot!(sandbox.read(".gitignore"));
    assert!(sandbox.clone_is_clean().exists(".claude/skills/a/SKILL.md"));
    sandbox.edit("adapters.yaml", "gitignore: true", "").apply("");
    assert_eq!(sandbox.read(".gitignore"), "target\n");
    sandbox.clone_is_clean();
    sandbox
        .write("adapters.yaml", sandbox.read("adapters.yaml") + "gitignore: true")
        .apply("")
        .says("git rm -r --cached");
    sandbox.git("rm -r --cached .claude .mcp.json");
    sandbox.apply("");
    sandbox.clone_is_clean();
}

#[test]
fn an_empty_submodule_or_a_sparse_checkout_is_an_error_and_removes_nothing() {
    let library = Sandbox::in_git("", "");
    library.skill("skills/b", "").commit();
    let sandbox = team("claude-code");
    sandbox.git(&format!(
        "submodule add {} vendor",
        shlex::try_quote(library.project.to_str().unwrap()).unwrap()
    ));
    sandbox.edit("adapters.yaml", "skills/*", "skills/*, vendor/skills/*").apply("");
    let mate = sandbox.commit().cloned("");
    mate.run("apply").exits(1).says("vendor is an empty submodule");
    mate.git("submodule update --init");
    mate.git("sparse-checkout set .claude");
    mate.run("apply").exits(1).says("a sparse checkout leaves out skills");
    assert!(mate.exists(".claude/skills/a/SKILL.md") && mate.exists(".claude/skills/b/SKILL.md"));
}

#[cfg(unix)]
#[test]
fn links_that_fan_out_are_refused() {
    let sandbox = Sandbox::with("claude-code", "skills: [notes]");
    sandbox.skill("notes", "").link("notes/more", "../d0");
    for level in 0..14 {
        ["a", "b", "c"]
            .iter()
            .for_each(|name| _ = sandbox.link(&format!("d{level}/{name}"), format!("../d{}", level + 1)));
    }
    fs::create_dir(sandbox.path("d14")).unwrap();
    sandbox.run("plan").exits(1).says("notes").says("links lead to one folder too often");
}

#[test]
fn a_hand_edit_shows_its_diff_and_source_and_keep_carries_it_back() {
    let sandbox = team("claude-code, codex");
    sandbox
        .write("team.md", "One.\r\n\r\nTwo.\r\n")
        .write("more.md", "---\nhosts: [codex, claude-code]\n---\nThree.");
    sandbox.edit("adapters.yaml", "[team.md]", "[team.md, more.md]").apply("");
    sandbox.edit("AGENTS.md", "Two.", "Two, mended.").edit("AGENTS.md", "Three.", "Three.\nFour.");
    sandbox.edit(".claude/skills/a/SKILL.md", "Takes notes", "Takes minutes");
    insta::assert_snapshot!(sandbox.run("apply").exits(1).text());
    sandbox.ok("keep");
    assert_eq!(sandbox.read("team.md"), "One.\r\n\r\nTwo, mended.\r\n");
    assert!(sandbox.read("more.md").ends_with("---\nThree.\nFour.\n"));
    assert!(sandbox.read(".agents/skills/a/SKILL.md").contains("Takes minutes"));
    sandbox.ok("plan --check");

    sandbox.edit("AGENTS.md", "One.", "Uno.").edit("team.md", "One.", "Eins.");
    sandbox.run("keep").exits(1).says("its source has changed too");
    assert!(sandbox.read("AGENTS.md").contains("Uno.") && sandbox.read("team.md").contains("Eins."));
}

#[test]
fn taking_a_server_out_with_null_does_not_break_the_guard() {
    let sandbox = Sandbox::in_git("claude-code", &format!("{NEW_SERVER}guard: {{}}\n"));
    sandbox.write(LOCAL, "servers: { new: null }").ok("apply");
    let call = json!({"hook_event_name": "PreToolUse", "cwd": sandbox.project, "tool_name": "Bash", "tool_input": {"command": "ls"}});
    sandbox.feed("guard check --host claude-code", call).exits(0).never_says("blocked");
}

#[test]
fn an_ignored_folder_cannot_be_added_as_a_source() {
    let sandbox = team("claude-code");
    sandbox.skill("mine/diary", "").run("add ./mine").exits(1).says("git ignores that folder");
    nothing_shows_in_git(&sandbox);
}

#[test]
fn a_personal_rule_is_said_to_hold_only_where_something_enforces_it() {
    let sandbox = team("codex");
    sandbox.write(LOCAL, "permissions: { deny: { shell: [foo] } }").ok("apply");
    sandbox.run("permissions check foo").says("nothing").never_says("guard");
}

#[test]
fn a_personal_secret_reaches_the_teams_server_that_needs_it() {
    let team = "servers:\n  docs: { command: docs, env: { KEY: '${DOCS_KEY}' } }\n  other: { command: other, env: { KEY: '${TEAM_KEY}' } }\n\
                secrets: { TEAM_KEY: { run: [vault] } }\n";
    let sandbox = Sandbox::in_git("claude-code", team);
    sandbox.write("adapters.local.yaml", "secrets: { DOCS_KEY: { run: [my-vault] } }\n");
    sandbox.apply("").never_says("never fetched");
    sandbox.run("doctor").never_says("DOCS_KEY, which is not set").says("my-vault");
    let own = sandbox.read("~/.claude.json");
    assert!(own.contains("my-vault") && !own.contains("other"), "{own}");
    assert!(!sandbox.read(".mcp.json").contains("my-vault"));
}

#[test]
fn a_personal_rule_is_enforced_where_the_team_has_the_guard() {
    let says_of = |team: &str| {
        let sandbox = Sandbox::in_git("codex", team);
        sandbox.write(
            "adapters.local.yaml",
            "permissions: { deny: { read: [notes.txt], shell: [make deploy] } }\n",
        );
        sandbox.ok("apply")
    };
    says_of("").says("not enforced");
    says_of("guard: {}\n").never_says("skip:");
}

#[test]
fn validate_checks_the_local_manifest_as_an_addition() {
    let sandbox = Sandbox::in_git("claude-code", "servers: { docs: { command: docs } }\n");
    sandbox.write("adapters.local.yaml", "servers: { docs: { env: { LOG: debug } } }\n");
    sandbox.ok("validate").says("adapters.local.yaml is a valid manifest: 1 server");
    sandbox.write("adapters.local.yaml", "servers: { docs: { evn: {} } }\n");
    sandbox.run("validate").exits(1).says("adapters.local.yaml:1").says("did you mean `env`?");
}

#[test]
fn the_inventory_shows_ones_own_files_and_servers() {
    let sandbox = Sandbox::in_git("claude-code", "servers: {docs: {command: sh}}\n");
    sandbox.write(".gitignore", "CLAUDE.local.md").write("CLAUDE.local.md", "In French.").ok("apply");
    sandbox.commit().write(LOCAL, "servers: {docs: null, mine: {command: sh}}").ok("apply");
    let items = sandbox.ok("inventory --include-user-home --json").json();
    let item = |name: &str| items.as_array().unwrap().iter().find(|it| it["name"] == name).unwrap();
    assert_eq!(item("CLAUDE.local.md")["status"], "active");
    assert_eq!(item("docs")["status"], "disabled");
    assert_eq!(item("mine")["ours"], true);
    sandbox.run("drop mine").exits(1).says("`mine` is in adapters.local.yaml");
}

#[test]
#[cfg(unix)]
fn a_skills_link_to_an_ignored_folder_does_not_fail_a_clone() {
    let sandbox = team("claude-code");
    sandbox.write("mine/notes.md", "Mine.").link("skills/a/notes", "../../mine").apply("");
    sandbox.clone_is_clean();
}
