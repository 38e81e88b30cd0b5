//! Skills: validation, the choice of folders, copies and links.

use crate::support::Sandbox;

const SKILLS: &str = "skills: [skills/*]\n";

fn installed(sandbox: &Sandbox) -> Vec<String> {
    let files = sandbox.tree().into_keys().map(|path| path.replace('\\', "/"));
    files
        .filter_map(|path| {
            Some(path.strip_prefix("project/.")?.strip_suffix("/skills/notes/SKILL.md")?.to_owned())
        })
        .collect()
}

#[test]
fn the_fewest_folders_reach_every_host() {
    for (hosts, folders) in [
        ("cursor", vec!["cursor"]),
        ("codex, gemini, pi, cursor", vec!["agents"]),
        ("claude-code, cursor, opencode, copilot-cli", vec!["claude"]),
        ("claude-code, codex, kiro", vec!["agents", "claude", "kiro"]),
    ] {
        let sandbox = Sandbox::with(hosts, SKILLS);
        sandbox.skill("skills/notes", "").apply("");
        assert_eq!(installed(&sandbox), folders, "{hosts}");
    }
}

#[test]
fn a_skill_that_no_host_could_load_is_refused_with_its_line() {
    for (text, expected) in [
        ("", "is empty"),
        ("---\nname: notes\n", "never ends"),
        ("---\nname: notes\ndescription: [a\n---\n", "SKILL.md:"),
    ] {
        let sandbox = Sandbox::with("codex", SKILLS);
        sandbox.write("skills/notes/SKILL.md", text).run("apply").exits(1).says(expected);
        assert!(!sandbox.exists(".agents"));
    }
}

#[test]
fn a_copy_follows_its_source_and_drops_a_bom() {
    let sandbox = Sandbox::with("codex", SKILLS);
    sandbox
        .write("skills/notes/SKILL.md", "\u{feff}---\r\nname: notes\r\ndescription: true\r\n---\r\n")
        .write("skills/README.md", "");
    sandbox.write("skills/notes/a/b.bin", [0, 13, 10, 255]).write("skills/notes/.DS_Store", "").apply("");
    assert!(sandbox.read(".agents/skills/notes/SKILL.md").starts_with("---"));
    assert_eq!(std::fs::read(sandbox.path(".agents/skills/notes/a/b.bin")).unwrap(), [0, 13, 10, 255]);
    std::fs::remove_dir_all(sandbox.path("skills/notes/a")).unwrap();
    sandbox.write("skills/notes/a", "now a file").apply("");
    assert_eq!(sandbox.read(".agents/skills/notes/a"), "now a file");
    assert!(!sandbox.exists(".agents/skills/notes/.DS_Store"));
}

#[test]
fn a_different_skill_of_the_same_name_is_never_overwritten() {
    let sandbox = Sandbox::with("codex", SKILLS);
    sandbox.skill("skills/notes", "ours").skill(".agents/skills/notes", "theirs");
    let before = sandbox.tree();
    sandbox.apply("--force").says("ours is `adapters-notes`");
    assert!(sandbox.read(".agents/skills/notes/SKILL.md").contains("theirs"));
    assert!(
        sandbox.read(".agents/skills/adapters-notes/SKILL.md").starts_with("---\nname: adapters-notes\n")
    );
    sandbox.ok("remove");
    assert_eq!(sandbox.tree(), before);
}

#[test]
fn an_edited_copy_survives_whole_and_an_added_file_survives_alone() {
    let sandbox = Sandbox::with("codex", SKILLS);
    sandbox.skill("skills/notes", "").write("skills/notes/run.sh", "").skill("skills/other", "").apply("");
    sandbox
        .edit(".agents/skills/notes/SKILL.md", "Takes", "Keeps")
        .write(".agents/skills/other/mine.txt", "");
    sandbox.run("remove").exits(1).says("`SKILL.md` was edited").says("kept `mine.txt`");
    assert!(sandbox.exists(".agents/skills/notes/run.sh") && sandbox.exists(".agents/skills/other/mine.txt"));
    assert!(!sandbox.exists(".agents/skills/other/SKILL.md"));
}

#[cfg(unix)]
mod links {
    use super::*;

    #[test]
    fn modes_are_kept_and_followed() {
        let sandbox = Sandbox::with("codex", SKILLS);
        sandbox
            .skill("skills/notes", "")
            .write("skills/notes/run.sh", "")
            .chmod("skills/notes/run.sh", 0o750)
            .apply("");
        assert_eq!(sandbox.mode(".agents/skills/notes/run.sh"), 0o750);
        sandbox.chmod("skills/notes/run.sh", 0o644).apply("");
        assert_eq!(sandbox.mode(".agents/skills/notes/run.sh"), 0o644);
    }

    #[test]
    fn a_link_inside_a_linked_folder_resolves_from_the_real_folder() {
        let sandbox = Sandbox::new();
        sandbox.write("~/code/dotfiles/claude/skills/.keep", "").skill("~/.agents/skills/notes", "");
        sandbox.link("~/.claude/skills", sandbox.path("~/code/dotfiles/claude/skills"));
        sandbox.user_manifest("claude-code, codex", "skills: [~/.agents/skills/notes]");
        let before = sandbox.tree();
        sandbox.apply("--scope user");
        assert!(sandbox.read("~/.claude/skills/notes/SKILL.md").contains("name: notes"));
        assert!(
            sandbox.path("~/.claude/skills").is_symlink()
                && sandbox.path("~/.claude/skills/notes").is_symlink()
        );
        sandbox.ok("remove --scope user");
        assert_eq!(sandbox.tree(), before);
    }

    #[test]
    fn a_host_that_may_not_follow_links_gets_copies() {
        let sandbox = Sandbox::new();
        sandbox.skill("@config/skills/notes", "").user_manifest("codex", SKILLS).apply("--scope user");
        assert!(sandbox.path("~/.agents/skills/notes").is_symlink());
        sandbox.user_manifest("codex, cursor", SKILLS).apply("--scope user");
        assert!(
            !sandbox.path("~/.agents/skills/notes").is_symlink()
                && sandbox.exists("~/.agents/skills/notes/SKILL.md")
        );
        assert!(sandbox.exists("@config/skills/notes/SKILL.md"));
        sandbox.ok("undo --scope user");
        assert!(sandbox.path("~/.agents/skills/notes").is_symlink());
        sandbox.ok("render codex --scope user --os windows").never_says("a link");
    }

    #[test]
    fn copies_and_links_turn_into_each_other() {
        let sandbox = Sandbox::with("codex", SKILLS);
        sandbox.skill("skills/notes", "").write("skills/notes/a/b", "").apply("");
        let copied = sandbox.tree();
        sandbox.manifest("codex", "skills: [skills/*]\nskills_as: link").apply("");
        assert_eq!(
            std::fs::read_link(sandbox.path(".agents/skills/notes")).unwrap().to_str(),
            Some("../../skills/notes")
        );
        sandbox.manifest("codex", SKILLS).ok("undo");
        assert_eq!(sandbox.tree(), copied);
    }

    #[test]
    fn folders_that_are_linked_together_get_one_copy() {
        let sandbox = Sandbox::with("claude-code, codex", SKILLS);
        sandbox.skill("skills/notes", "").link(".claude/skills", "../.agents/skills").apply("");
        assert_eq!(installed(&sandbox), ["agents"]);
        assert!(sandbox.exists(".claude/skills/notes/SKILL.md"));
    }
}

#[test]
fn ours_hides_no_namesake_in_another_folder_that_the_host_reads() {
    let sandbox = Sandbox::with("gemini, codex", SKILLS);
    sandbox.skill("skills/notes", "Ours.").skill(".gemini/skills/notes", "Mine.");
    sandbox
        .apply("")
        .says(".gemini/skills holds a different skill of this name, so ours is `adapters-notes` in");
    assert_eq!(installed(&sandbox), ["gemini"]);
    assert!(sandbox.read(".agents/skills/adapters-notes/SKILL.md").contains("Ours."));
    sandbox.ok("plan --check");
}

#[test]
fn plan_shows_the_lines_that_change_in_a_copy() {
    let sandbox = Sandbox::with("codex", SKILLS);
    sandbox.skill("skills/notes", "Old.\nAPI_KEY=sk-0123456789abcdefghijklmn").apply("");
    sandbox.skill("skills/notes", "New.").ok("plan").says("- Old.").says("+ New.").never_says("0123456789");
}

#[cfg(unix)]
#[test]
fn linked_folders_are_one_place_and_the_choice_settles() {
    let sandbox = Sandbox::with("codex, cursor", SKILLS);
    sandbox
        .skill("skills/notes", "")
        .write(".agents/skills/.keep", "")
        .link(".claude/skills", "../.agents/skills");
    sandbox.apply("");
    sandbox.ok("plan --check");
    assert!(sandbox.exists(".agents/skills/notes") && !sandbox.exists(".codex"));
}

#[test]
fn a_namesake_that_comes_later_is_spoken_of() {
    let sandbox = Sandbox::with("gemini, codex", SKILLS);
    sandbox.skill("skills/notes", "Ours.").apply("");
    sandbox
        .skill(".gemini/skills/notes", "Mine.")
        .apply("")
        .says("different skill of this name in .gemini/skills");
}

#[cfg(unix)]
#[test]
fn what_is_private_stays_private_in_copies() {
    let sandbox = Sandbox::new();
    let (folder, file) = ("~/.claude/skills/notes/own", "~/.claude/skills/notes/own/diary.md");
    sandbox.skill("~/.claude/skills/notes", "").write(file, "").chmod(file, 0o644).chmod(folder, 0o700);
    sandbox.write("~/.claude/CLAUDE.md", "Mine.\n").chmod("~/.claude/CLAUDE.md", 0o600);
    sandbox.ok("import --scope user --host claude-code");
    sandbox.edit("@config/adapters.yaml", "[claude-code]", "[claude-code, zed]").apply("--scope user");
    for copy in ["~/.agents/skills/notes/own/diary.md", "~/.config/zed/AGENTS.md"] {
        assert_eq!(sandbox.mode(copy), 0o600, "{copy}");
    }
}

#[cfg(unix)]
#[test]
fn a_copy_turns_private_with_its_source() {
    let sandbox = Sandbox::with("codex", SKILLS);
    sandbox.skill("skills/notes", "").chmod("skills/notes/SKILL.md", 0o644).apply("");
    sandbox.chmod("skills/notes/SKILL.md", 0o600).apply("");
    assert_eq!(sandbox.mode(".agents/skills/notes/SKILL.md"), 0o600);
}
