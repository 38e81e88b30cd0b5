//! Random histories of edits, imports, merges and clones. After each, a clone is clean, nothing
//! personal is tracked, and `remove` leaves no orphan.

use std::fs;

use proptest::prelude::*;

use crate::support::Sandbox;
use crate::support::layouts::seeded;

/// Stands in everything that one person has.
const PRIVATE: &str = "hunter";
const HOSTS: [&str; 4] =
    ["claude-code, codex", "claude-code, cursor, gemini", "codex, opencode", "pi, qwen-code"];
const IGNORED: &str = "*.env\n*.override.md\n*.local.*\nmine/\n*.jsonc\n.cursorrules\n.agents/skills/own\n";
const OWN_FILES: [&str; 9] = [
    "AGENTS.override.md",
    "CLAUDE.local.md",
    ".cursorrules",
    ".claude/settings.local.json",
    "opencode.jsonc",
    "skills/s0/keys.env",
    "skills/mine/SKILL.md",
    ".agents/skills/own/SKILL.md",
    "rules/mine/r.md",
];

/// A change to what the team commits.
#[derive(Clone, Debug)]
enum Edit {
    Skill(u8, u8),
    DropSkill(u8),
    Rule(u8, u8),
}

#[derive(Clone, Debug)]
enum Move {
    Edit(Edit),
    Merge(Edit, Edit),
    Hosts(usize),
    ToggleGitignore,
    /// A host's own command adds a server to its file.
    ImportServer(u8),
    /// These change nothing that the team commits.
    OwnFile(usize),
    OwnManifest,
    OwnMachine,
    LoseLock,
    /// Work goes on in a teammate's clone.
    HandOver,
}

fn moves() -> impl Strategy<Value = Vec<Move>> {
    let edit = || {
        prop_oneof![
            (0..3u8, 0..9u8).prop_map(|(name, text)| Edit::Skill(name, text)),
            (1..3u8).prop_map(Edit::DropSkill),
            (0..2u8, 0..9u8).prop_map(|(name, text)| Edit::Rule(name, text)),
        ]
    };
    let one = prop_oneof![
        2 => edit().prop_map(Move::Edit),
        3 => (edit(), edit()).prop_map(|(theirs, ours)| Move::Merge(theirs, ours)),
        1 => (0..HOSTS.len()).prop_map(Move::Hosts),
        1 => Just(Move::ToggleGitignore),
        1 => (0..3u8).prop_map(Move::ImportServer),
        4 => (0..OWN_FILES.len()).prop_map(Move::OwnFile),
        2 => Just(Move::OwnManifest),
        1 => Just(Move::OwnMachine),
        1 => Just(Move::LoseLock),
        1 => Just(Move::HandOver),
    ];
    prop::collection::vec(one, 7)
}

fn edit(sandbox: &Sandbox, edit: &Edit) {
    match edit {
        Edit::Skill(name, text) => {
            _ = sandbox.skill(&format!("skills/s{name}"), &format!("Generated {text}."))
        }
        Edit::DropSkill(name) => _ = fs::remove_dir_all(sandbox.path(&format!("skills/s{name}"))),
        Edit::Rule(name, text) => {
            _ = sandbox.write(&format!("rules/r{name}.md"), format!("Generated {name} {text}.\n"))
        }
    }
    sandbox.ok("apply");
    sandbox.commit();
}

/// A person settles the conflicts in sources, and leaves those in generated files to `apply`.
fn merge(sandbox: &Sandbox, theirs: &Edit, ours: &Edit) {
    sandbox.git("checkout -B side");
    edit(sandbox, theirs);
    sandbox.git("checkout main");
    edit(sandbox, ours);
    sandbox.try_git("merge side");
    for path in sandbox.git("diff --name-only --diff-filter=U -- skills rules").lines() {
        sandbox.try_git(&format!("checkout --theirs {path}"));
    }
}

fn write_own_file(sandbox: &Sandbox, name: &str) {
    let text = match name.rsplit('.').next() {
        Some("json" | "jsonc") => format!(r#"{{"model": "{PRIVATE}"}}"#),
        _ if name.ends_with("SKILL.md") => format!("---\nname: own\ndescription: Mine.\n---\n{PRIVATE}"),
        _ => PRIVATE.to_owned(),
    };
    if !sandbox.exists(name) {
        sandbox.write(name, text);
    }
}

fn change_manifest(sandbox: &Sandbox, key: &str, change: impl Fn(&serde_json::Value) -> serde_json::Value) {
    let mut manifest = sandbox.value("adapters.yaml");
    manifest[key] = change(&manifest[key]);
    sandbox.write("adapters.yaml", serde_yaml::to_string(&manifest).unwrap());
}

fn make(mut sandbox: Sandbox, step: &Move) -> Sandbox {
    match step {
        Move::Edit(change) => edit(&sandbox, change),
        Move::Merge(theirs, ours) => merge(&sandbox, theirs, ours),
        Move::Hosts(index) => change_manifest(&sandbox, "hosts", |_| HOSTS[*index].split(", ").collect()),
        Move::ToggleGitignore => change_manifest(&sandbox, "gitignore", |old| (*old != true).into()),
        Move::ImportServer(name) => {
            let mut file =
                if sandbox.exists(".mcp.json") { sandbox.value(".mcp.json") } else { serde_json::json!({}) };
            file["mcpServers"][format!("added{name}")] =
                serde_json::json!({"type": "stdio", "command": "added"});
            sandbox.write(".mcp.json", format!("{file:#}")).ok("import");
        }
        Move::OwnFile(index) => write_own_file(&sandbox, OWN_FILES[*index]),
        Move::OwnManifest => {
            let local = format!("servers: {{{PRIVATE}: {{command: x}}}}\ninstructions: [mine/me.md]\n");
            sandbox.write("mine/me.md", PRIVATE).write("adapters.local.yaml", local);
        }
        Move::OwnMachine => {
            let bin = sandbox.write("~/bin/cursor", "").write("~/.gemini/settings.json", "{}").path("~/bin");
            sandbox.set("PATH", bin).set("TEAM_KEY", PRIVATE).set("CODEX_HOME", "~/elsewhere");
        }
        Move::LoseLock => _ = fs::remove_file(sandbox.path("adapters.lock")),
        Move::HandOver => sandbox = sandbox.cloned(""),
    }
    sandbox.ok("apply");
    if matches!(step, Move::OwnFile(_) | Move::OwnManifest | Move::OwnMachine | Move::HandOver) {
        assert_eq!(sandbox.git("status --porcelain"), "", "after {step:?}");
    }
    sandbox.ok("plan --check");
    sandbox.commit();
    sandbox
}

proptest! {
    #![proptest_config(ProptestConfig { max_shrink_iters: 0, ..seeded(8) })]

    #[test]
    fn what_is_committed_depends_only_on_what_is_committed(hosts in 0..HOSTS.len(), moves in moves()) {
        let rest = "skills: [skills/*]\ninstructions: ['rules/**/*.md']\nservers: {team: {command: x, env: {K: '${TEAM_KEY}'}}}";
        let mut sandbox = Sandbox::in_git(HOSTS[hosts], rest);
        sandbox.write(".gitignore", IGNORED).write("rules/r0.md", "Generated.\n");
        edit(&sandbox, &Edit::Skill(0, 0));
        for step in &moves {
            sandbox = make(sandbox, step);
        }
        sandbox.try_git(&format!("log --all --exit-code --oneline -p -S {PRIVATE}")).exits(0).never_says(PRIVATE);
        for sandbox in [sandbox.clone_is_clean(), sandbox] {
            sandbox.ok("remove");
            let is_source = |name: &str| ["project/skills", "project/rules", "project/.git"].iter().any(|it| name.replace('\\', "/").starts_with(it));
            let orphans = sandbox.tree().into_iter().filter(|(name, text)| !is_source(name) && text.contains("Generated"));
            prop_assert_eq!(orphans.map(|(name, _)| name).collect::<Vec<_>>(), Vec::<String>::new());
        }
    }
}
