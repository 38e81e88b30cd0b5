//! What is pinned stays until `update`, and needs the network only when no copy is at hand.

use serde_json::json;

use super::{PDF, Upstream, cache, files, forget, project};
use crate::support::Sandbox;

#[test]
fn a_pin_holds_until_update_moves_it() {
    let sandbox = project("claude-code");
    let kit = Upstream::new(&sandbox, "kit");
    let url = kit.skill("skills/pdf", "One.").publish();
    sandbox.ok(&format!("add {url}")).says("kit: a collection");
    assert!(sandbox.read("adapters.lock").contains(&kit.git("rev-parse HEAD")));
    assert!(!sandbox.exists(".adapters/use/kit/skills"));

    kit.skill("skills/pdf", "Two.").publish();
    forget(&sandbox);
    sandbox.ok("remove");
    sandbox.apply("");
    sandbox.ok(&format!("add {url}")).says("Nothing to change");
    sandbox.run("update --check").exits(1).says("~ skills/pdf/SKILL.md");
    assert!(sandbox.read(PDF).contains("One."));
    sandbox.run("update kti").exits(1).says("there is no source `kti`");
    sandbox.ok("update kit");
    assert!(sandbox.read(PDF).contains("Two."));
    sandbox.ok("update --check");
}

#[test]
fn a_clone_needs_neither_cache_nor_source() {
    let sandbox = project("claude-code, codex");
    let kit = Upstream::new(&sandbox, "kit");
    kit.skill("skills/pdf", "One.").write("skills/pdf/run", "#!/bin/sh");
    kit.write("skills/mended/SKILL.md", "No front matter.")
        .write("rules/tests.mdc", "---\nglobs: tests/**\n---\nMock nothing.");
    sandbox.chmod("../kit/skills/pdf/run", 0o755).ok(&format!("add {}", kit.publish()));
    kit.vanish();
    forget(&sandbox);
    sandbox.ok("plan --check");
    sandbox.edit("adapters.yaml", "codex", "codex, kiro").apply("");
    assert_eq!(sandbox.mode(".kiro/skills/pdf/run") & 0o100, 0o100);

    // With every copy gone, nothing is taken for removed.
    forget(&sandbox);
    std::fs::remove_dir_all(sandbox.path(".adapters")).unwrap();
    let before = files(&sandbox);
    sandbox.run("apply").exits(1).says("git says");
    assert_eq!(files(&sandbox), before);
}

#[test]
fn other_bytes_than_the_pinned_ones_are_refused() {
    let sandbox = project("claude-code");
    let url = Upstream::new(&sandbox, "kit").skill("skills/pdf", "One.").publish();
    sandbox.ok(&format!("add {url}"));
    let entry = cache(&sandbox).join("sources").read_dir().unwrap().next().unwrap().unwrap();
    std::fs::write(entry.path().join("skills/pdf/SKILL.md"), "Tampered.").unwrap();
    sandbox.apply("");
    assert!(sandbox.read(PDF).contains("One."));
    sandbox.edit("adapters.lock", entry.file_name().to_str().unwrap(), &"0".repeat(64));
    sandbox.run("apply").exits(1).says("not those that the lock pins");
}

#[test]
fn revisions_ranges_and_folders_pick_what_they_say() {
    let sandbox = project("claude-code");
    let kit = Upstream::new(&sandbox, "kit");
    let mut url = String::new();
    for tag in ["v1.2.0", "v1.10.0", "v2.0.0", "v2.1.0-beta"] {
        url = kit.skill("deep/pdf", tag).publish();
        kit.git(&format!("tag -a -m x {tag}"));
    }
    let first = kit.git("rev-parse --short=8 v1.2.0^{commit}");
    for (revision, expected) in [
        ("^1.2", "v1.10.0"),
        ("1.2.x", "v1.2.0"),
        (">=2.0 <3", "v2.0.0"),
        ("main", "beta"),
        (&first, "v1.2.0"),
        ("v2.0.0", "v2.0.0"),
    ] {
        sandbox.ok(&format!("add '{url}#{revision}' --path deep"));
        assert!(sandbox.read(PDF).contains(expected), "{revision}");
    }
    assert_eq!(
        sandbox.value("adapters.yaml")["use"],
        json!([{"from": format!("{url}#v2.0.0"), "path": "deep"}])
    );
    sandbox.run(&format!("add {url}#^3")).exits(1).says("no tag is a version in `^3`");
}

#[test]
fn short_forms_and_pasted_pages_go_through_the_users_git() {
    let sandbox = project("claude-code");
    let kit = Upstream::new(&sandbox, "kit");
    let url = kit.skill("skills/pdf", "Main.").skill("skills/other", "").publish();
    kit.git("checkout -q -b next/one");
    kit.skill("skills/pdf", "Next.").publish();
    kit.git("checkout -q main");
    // Every address leads to a folder, so nothing leaves the machine.
    sandbox.write("~/.gitconfig", format!("[url \"{url}\"]\ninsteadOf = https://github.com/acme/kit\n[url \"{url}/\"]\ninsteadOf = https://\n"));
    sandbox.ok("add acme/kit#main --only pdf");
    assert!(sandbox.read(PDF).contains("Main.") && !sandbox.exists(".claude/skills/other"));
    sandbox.ok("drop kit");
    assert_eq!(files(&sandbox).len(), 3, "{:?}", files(&sandbox));

    sandbox.ok("add https://github.com/acme/kit/tree/next/one/skills/pdf");
    assert!(sandbox.read(PDF).contains("Next."));
    sandbox.ok("undo");
    assert_eq!(sandbox.read("adapters.yaml"), "hosts: [claude-code]\n");
}

#[test]
fn only_add_and_update_make_a_pin() {
    let sandbox = project("claude-code");
    sandbox
        .skill("../private/skills/pdf", "")
        .skill("../other/skills/notes", "")
        .manifest("claude-code", "use: [../private]");
    for command in ["apply", "plan", "add ../other"] {
        sandbox.run(command).exits(1).says("`adapters update private`");
    }
    assert!(!sandbox.exists(".claude"));
    sandbox.ok("update");
    assert!(sandbox.exists(PDF));
}

#[test]
fn the_users_own_sources_stand_beside_their_manifest() {
    let sandbox = project("claude-code");
    let url = Upstream::new(&sandbox, "kit").skill("skills/pdf", "One.").publish();
    sandbox.ok(&format!("add {url} --scope user --host claude-code"));
    forget(&sandbox);
    assert!(sandbox.read(&format!("~/{PDF}")).contains("One."));
    sandbox.apply("--scope user");
}

#[test]
fn runs_share_the_cache() {
    let sandbox = project("claude-code");
    let url = Upstream::new(&sandbox, "kit").skill("skills/pdf", "").publish();
    std::thread::scope(|scope| {
        for number in 0..4 {
            let (sandbox, url) = (&sandbox, &url);
            sandbox.write(&format!("../p{number}/adapters.yaml"), "hosts: [claude-code]");
            scope.spawn(move || sandbox.ok(&format!("-C ../p{number} add {url}")));
        }
    });
    assert_eq!(cache(&sandbox).join("sources").read_dir().unwrap().count(), 1);
}

#[test]
fn a_file_of_a_source_that_the_project_ignores_is_named_until_it_is_added_by_force() {
    let sandbox = Sandbox::in_git("claude-code", "").with_path();
    sandbox.skill("../kit/skills/pdf", "").write("../kit/skills/pdf/dist/run.js", "1");
    let script = ".claude/skills/pdf/dist/run.js";
    sandbox.write(".gitignore", "dist/").ok("add ../kit").says(&format!("{script}: ignored by git"));
    sandbox.git(&format!("add --force {script}"));
    sandbox.apply("").never_says("ignored by git");
    sandbox.clone_is_clean();
}

#[test]
fn drop_takes_out_a_pack() {
    let sandbox = Sandbox::with("claude-code", "packs: [packs/kit]\n");
    let spec =
        "template: {id: kit, version: '1'}\nexports: {skills: skills}\nstructure: {learnable: [skills]}";
    sandbox.write("packs/kit/adapter.yaml", spec).write("packs/kit/ADAPTER.md", "A kit.");
    sandbox.skill("packs/kit/skills/pdf", "").apply("");
    sandbox.ok("drop kit").says("remove");
    assert!(!sandbox.read("adapters.yaml").contains("packs") && !sandbox.exists(".claude/skills"));
}
