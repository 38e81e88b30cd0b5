//! `pack deploy`, and `packs:` in the manifest.

use serde_json::json;

use super::{PACK, tool, with_example};
use crate::support::Sandbox;

const DEPLOY: &str = "pack deploy ../changelog --host claude-code,codex";

#[test]
fn a_pack_reaches_each_host_and_one_undo_takes_it_all_back() {
    let sandbox = with_example();
    let before = sandbox.tree();
    let said = sandbox.ok(DEPLOY).text();
    insta::assert_snapshot!([said, sandbox.read("AGENTS.md"), sandbox.read(".codex/config.toml")].join("\n"));
    assert_eq!(
        sandbox.value("adapters.yaml"),
        json!({"hosts": ["claude-code", "codex"], "packs": ["packs/changelog"]})
    );
    sandbox.ok("plan --check");
    sandbox.ok(DEPLOY).says("Nothing to change");
    sandbox.ok("undo");
    assert_eq!(sandbox.tree(), before);
}

#[test]
fn it_shares_a_project_and_can_be_taken_out() {
    let sandbox = with_example();
    let manifest = "# Ours.\r\nhosts: [claude-code] # for now\r\nservers:\r\n  docs: { command: docs }\r\n";
    sandbox.write("adapters.yaml", manifest).write("CLAUDE.md", "Mine.\n").apply("");
    let own = [sandbox.read("CLAUDE.md"), sandbox.read(".mcp.json")];
    sandbox
        .pack("../tiny", json!({"tools": [tool("one")]}), "")
        .write("../tiny/ADAPTER.md", "\u{feff}# Tiny\r\n```\r\n# code\r\n```\r\n");
    sandbox.ok("pack deploy ../tiny");
    sandbox.ok("pack deploy ../changelog");
    sandbox.ok("plan --check");
    assert!(sandbox.read("adapters.yaml").starts_with(manifest));
    assert!(sandbox.read("CLAUDE.md").contains("## tiny\n\n### Tiny\n```\n# code\n```"));
    assert_eq!(sandbox.value(".mcp.json")["mcpServers"].as_object().unwrap().len(), 3);

    sandbox.write("adapters.yaml", manifest).apply("");
    assert_eq!([sandbox.read("CLAUDE.md"), sandbox.read(".mcp.json")], own);
    assert!(!sandbox.exists(".claude"));
}

#[test]
fn a_refusal_names_each_export_and_writes_nothing() {
    let sandbox = with_example();
    let before = sandbox.tree();
    insta::assert_snapshot!(sandbox.run("pack deploy ../changelog --host pi,claude-desktop").exits(1).stderr);
    assert_eq!(sandbox.tree(), before);
    sandbox.ok("pack deploy ../changelog --host pi --allow-lossy").says("skip: agents for pi");
}

#[test]
fn a_new_version_replaces_the_copy_but_not_a_hand_edit() {
    let sandbox = with_example();
    sandbox.ok(DEPLOY);
    std::fs::remove_dir_all(sandbox.path("../changelog/skills")).unwrap();
    std::fs::remove_file(sandbox.path("../changelog/agents/entry-reviewer.md")).unwrap();
    sandbox.ok(DEPLOY).says("so the pack has no skills");
    assert!(
        !sandbox.exists("packs/changelog/skills")
            && !sandbox.exists(".claude/skills")
            && !sandbox.exists(".claude/agents")
    );
    sandbox.ok("plan --check");

    sandbox.write("packs/changelog/ADAPTER.md", "Mine.");
    sandbox.run(DEPLOY).exits(1).says("packs/changelog holds changes that no deploy made");
    sandbox.ok(&format!("{DEPLOY} --force"));
    sandbox.ok("undo");
    assert_eq!(sandbox.read("packs/changelog/ADAPTER.md"), "Mine.");
}

#[test]
fn only_pack_commands_run_its_code() {
    let sandbox = Sandbox::with("claude-code", "packs: [tiny]\n").with_path();
    let code = "open('ran', 'w')\ndef roles(): return [{'name': 'a_b', 'description': 'true', 'instructions': 'role.txt'}]\n";
    sandbox.pack("tiny", json!({"agents": {"entrypoint": "code.py:roles"}, "tools": [tool("roles")]}), code);
    sandbox.write("tiny/role.txt", "Be brief.").write("tiny/ADAPTER.md", "Ask `a_b`.");
    sandbox.ok("apply").says("run `adapters pack deploy tiny`");
    ["plan", "validate", "doctor", "inventory", "verify"]
        .iter()
        .for_each(|command| drop(sandbox.run(command)));
    assert!(!sandbox.exists("ran"));

    sandbox.ok("pack deploy tiny");
    std::fs::remove_file(sandbox.path("ran")).unwrap();
    assert!(
        sandbox.read(".claude/agents/a-b.md").ends_with("Be brief.\n")
            && sandbox.read("CLAUDE.md").contains("`a-b`")
    );
    sandbox.ok("plan --check").never_says("frozen");
    sandbox.write("tiny/role.txt", "Be long.").ok("plan").says("changed since they were frozen");
    assert!(!sandbox.exists("ran") && !sandbox.exists("packs") && !sandbox.exists("tiny/__pycache__"));
}

#[test]
fn a_users_file_names_the_pack_in_full() {
    let sandbox = with_example();
    sandbox.ok("pack deploy ../changelog --host claude-code --scope user");
    let args = &sandbox.value("~/.claude.json")["mcpServers"]["changelog"]["args"];
    assert_eq!(args[2], sandbox.path("@config/packs/changelog").to_str().unwrap());
    sandbox.ok("plan --check --scope user");
}

#[test]
fn nothing_leads_out_of_a_pack() {
    for link in ["ADAPTER.md", "tools.py", "skills/write-entry/notes.md", "agents/spy.md", "other.txt"] {
        let sandbox = with_example();
        sandbox.write("~/private.md", "---\ndescription: Private.\n---\nPRIVATE");
        let _ = std::fs::remove_file(sandbox.path(&format!("{PACK}/{link}")));
        sandbox.link(&format!("{PACK}/{link}"), sandbox.path("~/private.md"));
        let before = sandbox.tree();
        sandbox.run(DEPLOY).exits(1).says(link);
        assert_eq!(sandbox.tree(), before);
    }
    let sandbox = with_example();
    sandbox.manifest("codex", "packs: [../changelog]\n").run("apply").exits(1).says("outside the project");
    sandbox
        .manifest("codex", "")
        .link("packs", &sandbox.home)
        .run(DEPLOY)
        .exits(1)
        .says("outside the project");
    sandbox.run("-C ../changelog pack deploy . --host codex").exits(1).says("into itself");
}

#[test]
fn a_name_that_is_taken_is_an_error() {
    let sandbox = with_example();
    sandbox.manifest("codex", "skills: [skills/*]\n").skill("skills/write-entry", "Mine.");
    sandbox.run(DEPLOY).exits(1).says("the pack changelog has a skill `write-entry`, and that name is taken");
}

#[test]
fn a_skill_with_loose_front_matter_is_copied_mended() {
    let sandbox = with_example();
    sandbox.write("../changelog/skills/bare/SKILL.md", "---\ndescription: Use when: always\n---\nText.\n");
    sandbox.ok(DEPLOY).says("skills/bare: it has no `name`");
    assert_eq!(
        sandbox.read(".claude/skills/bare/SKILL.md"),
        "---\ndescription: \"Use when: always\"\nname: bare\n---\nText.\n"
    );
}

#[test]
fn faults_in_a_pack_have_their_file_and_line() {
    let said = [
        ("version: \"1.0.0\"", "version: 1.0"),
        ("check: check.py:check", "serve: {}"),
        ("tools.py:measure", "../tools.py:measure"),
        ("tools.py:measure", "gone.py:measure"),
        ("{ entry: { type: string } }", "{ entry: { anyOf: [$ref: other.json] } }"),
        ("{ type: string }", "{ type: text }"),
        ("max_bytes", "max_size"),
    ]
    .map(|(from, to)| with_example().edit("../changelog/adapter.yaml", from, to).run(DEPLOY).exits(1).stderr);
    insta::assert_snapshot!(said.concat());
}
