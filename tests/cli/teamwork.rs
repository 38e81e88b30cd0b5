//! Ownership survives merges, work trees, a lost lock, a moved project and another project's crash.

use std::fs;

use crate::support::{NEW_SERVER, Sandbox};

const SKILLS: &str = "skills: [skills/*]\n";
const TOKEN: &str = concat!("ghp_", "A1b2C3A1b2C3A1b2C3A1b2C3A1b2C3A1b2C3");

fn team() -> Sandbox {
    let sandbox =
        Sandbox::in_git("claude-code, codex", &format!("{SKILLS}{NEW_SERVER}instructions: [a.md, b.md]"));
    sandbox.write("a.md", "One.\n\nTwo.\n\nThree.\n").write("b.md", "Four.\n").skill("skills/a", "Old.");
    sandbox.ok("apply");
    sandbox.commit();
    sandbox
}

/// Makes a change on each of two branches, applies both, and merges. True if git needed no help.
fn merged(sandbox: &Sandbox, theirs: impl Fn(&Sandbox), ours: impl Fn(&Sandbox)) -> bool {
    sandbox.git("checkout -b side");
    theirs(sandbox);
    sandbox.ok("apply");
    sandbox.commit().git("checkout main");
    ours(sandbox);
    sandbox.ok("apply");
    sandbox.commit().try_git("merge side").code == 0
}

#[test]
fn two_branches_that_add_a_skill_merge_cleanly() {
    let sandbox = team();
    assert!(merged(&sandbox, |it| _ = it.skill("skills/b", ""), |it| _ = it.skill("skills/c", "")));
    sandbox.ok("plan --check");
}

#[test]
fn a_lock_with_merge_markers_keeps_what_either_side_owned() {
    for style in ["merge", "diff3"] {
        let sandbox = team();
        sandbox.git(&format!("config merge.conflictStyle {style}"));
        let theirs = |it: &Sandbox| _ = it.write("skills/a/theirs.md", "1").edit("a.md", "One", "Uno");
        let ours = |it: &Sandbox| _ = it.write("skills/a/ours.md", "2").edit("b.md", "Four", "Vier");
        assert!(!merged(&sandbox, theirs, ours) && sandbox.read("adapters.lock").contains("<<<<<<<"));
        sandbox.run("plan --check").exits(1);
        fs::remove_file(sandbox.path("skills/a/theirs.md")).unwrap();
        sandbox.write("skills/a/ours.md", "3").apply("");
        assert!(
            !sandbox.exists(".claude/skills/a/theirs.md")
                && !sandbox.read("adapters.lock").contains(['<', '|'])
        );
        assert_eq!(sandbox.read(".claude/skills/a/ours.md"), "3");
    }
}

#[test]
fn a_generated_file_with_merge_markers_is_written_anew_from_its_source() {
    let sandbox = team();
    let edit =
        |word: &'static str| move |it: &Sandbox| _ = it.skill("skills/a", word).edit("a.md", "Two", word);
    assert!(!merged(&sandbox, edit("Theirs"), edit("Ours")));
    sandbox.skill("skills/a", "Both").write("a.md", "Both.").apply("");
    for name in ["AGENTS.md", ".claude/skills/a/SKILL.md"] {
        assert!(sandbox.read(name).contains("Both") && !sandbox.read(name).contains("<<<"), "{name}");
    }
}

#[test]
fn a_version_1_lock_with_merge_markers_is_read() {
    let sandbox = Sandbox::with("claude-code", "");
    sandbox.write(".claude/agents/a.md", "x").write(".claude/agents/b.md", "x");
    let file = |name: &str| {
        let record = r#""at":"files","owners":["claude-code"],"fields":{"":"2d711642b726b044"}"#;
        format!(r#"".claude/agents/{name}.md": {{"artifacts": [{{"subject":"role {name}",{record}}}]}}"#)
    };
    let conflict = format!("<<<<<<< HEAD\r\n{}\r\n=======\r\n{}\r\n>>>>>>> side", file("a"), file("b"));
    sandbox
        .write("adapters.lock", format!("{{\"version\": 1, \"files\": {{\r\n{conflict}\r\n}}}}"))
        .apply("");
    assert!(!sandbox.exists(".claude/agents/a.md") && !sandbox.exists(".claude/agents/b.md"));
}

#[test]
fn a_deleted_lock_is_recovered_from_the_last_backup() {
    let sandbox = team();
    fs::remove_file(sandbox.path("adapters.lock")).unwrap();
    sandbox.skill("skills/a", "New.").apply("");
    assert!(sandbox.read(".claude/skills/a/SKILL.md").contains("New."));
    sandbox.ok("remove");
    assert!(!sandbox.exists(".claude") && !sandbox.exists(".mcp.json"));
}

#[test]
fn a_lock_that_is_deleted_after_a_merge_keeps_what_the_other_branch_added() {
    let sandbox = team();
    assert!(merged(&sandbox, |it| _ = it.skill("skills/b", ""), |it| _ = it.skill("skills/c", "")));
    fs::remove_file(sandbox.path("adapters.lock")).unwrap();
    sandbox.apply("");
    sandbox.ok("remove");
    assert!(!sandbox.exists(".claude/skills/b"));
}

#[test]
fn a_clone_reclaims_what_a_deleted_or_damaged_lock_listed() {
    for (damage, flag) in [(None, ""), (Some("{\"version\": 2, \"rows\": [\n[1]]}"), "--reclaim")] {
        let mate = team().cloned("");
        fs::remove_file(mate.path("adapters.lock")).unwrap();
        if let Some(text) = damage {
            mate.write("adapters.lock", text)
                .run("apply")
                .exits(1)
                .says("adapters.lock:2: ")
                .says("--reclaim");
        }
        mate.ok(&format!("apply {flag}"));
        mate.skill("skills/a", "New.").edit("adapters.yaml", "new-server", "next").apply("");
        assert!(
            mate.read(".claude/skills/a/SKILL.md").contains("New.")
                && mate.read(".mcp.json").contains("next")
        );
    }
}

#[test]
fn ignored_output_is_recorded_in_each_work_tree_and_moves_with_it() {
    let mut sandbox = Sandbox::in_git("claude-code, codex", SKILLS);
    sandbox.write(".gitignore", ".claude/\n").skill("skills/a", "Old.").apply("");
    assert!(!sandbox.read("adapters.lock").contains(".claude"));
    sandbox.clone_is_clean();
    sandbox.git("worktree add ../tree");
    sandbox.ok("-C ../tree apply");
    sandbox.ok("-C ../tree remove");
    assert!(!sandbox.exists("../tree/.claude"));

    fs::rename(&sandbox.project, sandbox.top.join("moved")).unwrap();
    sandbox.project = sandbox.top.join("moved");
    fs::remove_file(sandbox.path(".claude/skills/a/SKILL.md")).unwrap();
    sandbox.run("plan --check").exits(1);
    sandbox.skill("skills/a", "New.").apply("");
    sandbox.ok("remove");
    assert!(!sandbox.exists(".claude"));
}

#[test]
fn a_moved_project_takes_its_claims_on_the_users_files_along() {
    let mut sandbox = Sandbox::with("windsurf", NEW_SERVER);
    sandbox.apply("--fallback-user");
    fs::rename(&sandbox.project, sandbox.top.join("moved")).unwrap();
    sandbox.project = sandbox.top.join("moved");
    sandbox.edit("adapters.yaml", "new-server", "next").apply("--fallback-user");
    sandbox.ok("remove");
    assert!(!sandbox.exists("~/.codeium"));
}

#[cfg(unix)]
#[test]
fn a_link_that_was_checked_out_as_text_is_still_a_link() {
    let sandbox =
        Sandbox::in_git("claude-code, codex", &format!("{SKILLS}skills_as: link\ninstructions: [a.md]"));
    sandbox.write("a.md", "Ours.").write("AGENTS.md", "Mine.\n").link("CLAUDE.md", "AGENTS.md");
    sandbox.skill("skills/a", "").apply("");
    let mate = sandbox.commit().cloned("-c core.symlinks=false");
    assert_eq!(mate.read("CLAUDE.md"), "AGENTS.md");
    mate.ok("plan --check");
    mate.ok("remove");
    assert!(!mate.exists(".claude") && mate.read("AGENTS.md") == "Mine.\n");
}

#[test]
fn a_check_covers_the_manifests_below_it() {
    let sandbox = Sandbox::in_git("codex", "");
    let nested = "hosts: [codex]\ninstructions: [rules.md]";
    sandbox.write("api/adapters.yaml", nested).write("api/rules.md", "One.").ok("-C api apply");
    sandbox.write(".gitignore", "vendor/").write("vendor/adapters.yaml", nested).ok("plan --check");
    let failed = sandbox.write("api/rules.md", "Two.").run("plan --check --json").exits(1).json();
    assert_eq!((&failed["changed"], &failed["nested"][0]["folder"]), (&true.into(), &"api".into()));
    fs::remove_file(sandbox.path("adapters.yaml")).unwrap();
    sandbox.run("plan --check").exits(1).says("adapters -C api apply");
}

#[cfg(debug_assertions)]
#[test]
fn an_interrupted_write_in_one_project_never_blocks_another() {
    let sandbox = Sandbox::with("codex", NEW_SERVER);
    sandbox.write("../other/adapters.yaml", format!("hosts: [claude-code]\n{SKILLS}"));
    sandbox.skill("../other/skills/a", "").ok("-C ../other apply");
    sandbox.command("-C ../other remove").env("ADAPTERS_FAULT", "kill:3").output().unwrap();
    fs::rename(sandbox.top.join("other"), sandbox.top.join("away")).unwrap();
    sandbox.apply("").says("is left for the next command there");
    fs::rename(sandbox.top.join("away"), sandbox.top.join("other")).unwrap();
    sandbox.ok("-C ../other plan --check").says("rolled back");
}

#[test]
fn the_lock_holds_no_command_line_and_no_credential() {
    let rule = format!("Bash(GH_TOKEN={TOKEN} gh:*)");
    let rest = format!(
        "hooks: [{{event: stop, run: [./notify, plain-word, {TOKEN}]}}]\n\
         settings: {{claude-code: {{permissions.allow: ['{rule}']}}}}"
    );
    let sandbox = Sandbox::with("claude-code", &rest);
    sandbox.apply("");
    let lock = sandbox.read("adapters.lock");
    assert!(!lock.contains(TOKEN) && !lock.contains("plain-word"), "{lock}");
    sandbox.ok("remove");
    assert!(!sandbox.exists(".claude"));
}

#[test]
fn an_empty_map_comes_and_goes_like_any_value() {
    let server = |extra: &str| {
        format!("servers: {{s: {{url: 'https://example.com/mcp', extra: {{opencode: {{{extra}}}}}}}}}")
    };
    let sandbox = Sandbox::with("opencode", &server(""));
    sandbox.apply("");
    let before = sandbox.read("opencode.json");
    sandbox.manifest("opencode", &server("oauth: {}")).apply("");
    assert_eq!(sandbox.value("opencode.json")["mcp"]["s"]["oauth"], serde_json::json!({}));
    sandbox.manifest("opencode", &server("")).apply("");
    assert_eq!(sandbox.read("opencode.json"), before);
}

#[test]
fn hidden_characters_are_shown_as_escapes() {
    let sandbox = Sandbox::with("claude-code", "instructions: [a.md]");
    let hidden = "gone\u{8}bidi \u{202e} tag \u{e0048} bell \u{7} \u{9b}";
    sandbox.write("a.md", hidden);
    sandbox.ok("plan").says(r"gone\u{8}bidi \u{202e} tag \u{e0048} bell \u{7} \u{9b}");
    let json = sandbox.ok("plan --json").says(r"\u202e tag \udb40\udc48").json();
    assert!(json["steps"][0]["diff"].as_str().unwrap().contains(hidden));
}

#[test]
fn keep_is_one_write_and_tells_once_of_what_it_cannot_carry_back() {
    let sandbox = Sandbox::with("claude-code, codex", "skills: [skills/*]\nagents: [review.md]\n");
    sandbox.skill("skills/a", "Old.").write("review.md", "Review it.").apply("");
    sandbox.edit(".claude/skills/a/SKILL.md", "Old.", "New.").write(".claude/skills/a/more.md", "More.");
    sandbox.edit(".claude/agents/review.md", "name: review", "name: other");
    let said = sandbox.run("keep").exits(1).says("move the edit to review.md by hand");
    said.never_says("`adapters keep`").says(".claude/skills/a/more.md: only this copy has it");
    let writes = sandbox.ok("undo --list --json").json();
    let commands: Vec<_> = writes.as_array().unwrap().iter().map(|it| &it["command"]).collect();
    assert_eq!(commands, ["keep", "apply"]);
}
