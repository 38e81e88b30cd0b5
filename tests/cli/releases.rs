//! Homes and projects that an earlier release wrote still apply, undo and remove.
//! `scripts/record-release` recorded them, on Linux.
#![cfg(target_os = "linux")]

use std::collections::BTreeMap;
use std::fs;

use serde_json::{Value, json};
use sha2::{Digest, Sha256};

use crate::support::Sandbox;

const STATE: &str = "home/.local/state/";

/// What the release left, laid out in a new sandbox.
struct Recorded {
    sandbox: Sandbox,
    /// The files before the release ran.
    before: BTreeMap<String, Value>,
    scope: &'static str,
}

/// The state folder names its files after the hashes of paths.
fn hash_of(path: &str) -> String {
    Sha256::digest(path)[..8].iter().map(|byte| format!("{byte:02x}")).collect()
}

fn recorded(name: &str) -> Recorded {
    let file = format!("{}/tests/releases/cba3346/{name}.json", env!("CARGO_MANIFEST_DIR"));
    let record: Value = serde_json::from_slice(&fs::read(file).unwrap()).unwrap();
    let (old_top, after) = (record["top"].as_str().unwrap(), record["after"].as_object().unwrap());
    let mut sandbox = Sandbox::new();
    // Backups hold the length of each file, so a path inside one must keep its length.
    let top = format!("{:x<1$}", format!("{}/", sandbox.top.display()), old_top.len());
    sandbox.top = top.clone().into();
    (sandbox.home, sandbox.project) = (sandbox.top.join("home"), sandbox.top.join("project"));
    fs::create_dir_all(sandbox.project.join(".git")).unwrap();

    let paths = after.keys().flat_map(|name| std::path::Path::new(name).ancestors());
    let hashes =
        |path: &std::path::Path| [old_top, &top].map(|top| hash_of(&format!("{top}/{}", path.display())));
    let hashes: Vec<[String; 2]> = paths.map(hashes).collect();
    for (name, file) in after {
        let name = hashes.iter().fold(name.clone(), |name, [old, new]| name.replace(old, new));
        let path = format!("{top}/{name}");
        sandbox.write(&path, file["text"].as_str().unwrap().replace(old_top, &top));
        sandbox.chmod(&path, file["mode"].as_u64().unwrap() as u32);
    }
    let before = serde_json::from_value(record["before"].clone()).unwrap();
    Recorded { sandbox, before, scope: if name == "home" { "--scope user" } else { "" } }
}

impl Recorded {
    fn run(&self, command: &str) -> &Recorded {
        self.sandbox.ok(&format!("{command} {}", self.scope));
        self
    }

    #[track_caller]
    fn is_as_before(&self) {
        let mut files = BTreeMap::new();
        for entry in walkdir::WalkDir::new(&self.sandbox.top).into_iter().map(Result::unwrap) {
            let path = entry.path().to_str().unwrap();
            let name = entry.path().strip_prefix(&self.sandbox.top).unwrap().to_str().unwrap();
            if !entry.file_type().is_dir() && !name.starts_with(STATE) && !name.starts_with("project/.git/") {
                let file = json!({"text": self.sandbox.read(path), "mode": self.sandbox.mode(path)});
                files.insert(name.to_owned(), file);
            }
        }
        assert_eq!(files, self.before);
    }
}

#[test]
fn undo_takes_back_each_write() {
    recorded("project").run("undo").is_as_before();
    recorded("home").run("undo").is_as_before();
    recorded("imported").run("undo").run("undo").is_as_before();
}

#[test]
fn remove_gives_back_what_was_displaced_with_or_without_an_apply_first() {
    for name in ["project", "home"] {
        recorded(name).run("remove").is_as_before();
        let recorded = recorded(name);
        recorded.sandbox.apply(recorded.scope);
        recorded.run("remove").is_as_before();
    }
}

#[test]
fn what_was_written_is_still_ours_to_change() {
    let Recorded { sandbox, .. } = recorded("project");
    sandbox.edit("adapters.yaml", "docs-mcp", "newer-mcp").edit(
        "skills/notes/SKILL.md",
        "Take notes",
        "Keep notes",
    );
    sandbox.edit("docs/agents.md", "first", "last").apply("");
    let servers = &sandbox.value(".mcp.json")["mcpServers"];
    assert_eq!([&servers["docs"]["command"], &servers["mine"]["command"]], ["newer-mcp", "mine"]);
    assert!(sandbox.read(".claude/skills/notes/SKILL.md").contains("Keep notes."));
    let text = sandbox.read("AGENTS.md");
    assert!(text.starts_with("Mine.\n") && text.contains("tests last") && !text.contains("tests first"));
}

#[test]
fn what_was_imported_stays_with_its_host_after_remove() {
    for applies_first in [false, true] {
        let Recorded { sandbox, .. } = recorded("imported");
        if applies_first {
            sandbox.apply("");
        }
        sandbox.ok("remove");
        assert_eq!(sandbox.read("CLAUDE.md"), "Mine.\n");
        assert!(sandbox.read(".claude/skills/notes/SKILL.md").contains("Take notes."));
        assert_eq!(sandbox.value(".mcp.json")["mcpServers"]["docs"]["command"], "old-docs");
        assert_eq!(sandbox.read(".codex/config.toml"), "# Mine.\n[mcp_servers.mine]\ncommand = \"mine\"\n");
        assert!(!sandbox.exists("AGENTS.md") && !sandbox.exists(".agents"));
    }
}

#[test]
fn an_interrupted_write_is_rolled_back() {
    let recorded = recorded("project");
    // A write's last step renames its journal to a backup.
    let backup = fs::read_dir(recorded.sandbox.path("@state/backups")).unwrap().next().unwrap().unwrap();
    fs::rename(backup.path(), recorded.sandbox.path("@state/journal")).unwrap();
    recorded.sandbox.run("plan").says("rolled back an interrupted `apply`");
    recorded.is_as_before();
}
