//! Each sample home gives the totals in its `truth.json`, however its files were saved.

use super::*;

fn each_sample(check: impl Fn(&str, &Sandbox, &Value)) {
    let folders =
        fs::read_dir(sample_folder("")).unwrap().flatten().filter(|it| it.path().join("truth.json").exists());
    let names: Vec<String> = folders.map(|folder| folder.file_name().into_string().unwrap()).collect();
    assert_eq!(names.len(), 19);
    for name in &names {
        let truth =
            serde_json::from_slice(&fs::read(sample_folder(name).join("truth.json")).unwrap()).unwrap();
        check(name, &with_samples(&[name]), &truth);
    }
}

#[track_caller]
fn assert_true(name: &str, usage: &Value, truth: &Value) {
    for key in ["sessions", "tool_calls", "tokens"] {
        assert_eq!(usage["totals"][key], truth[key], "{key} of {name}");
    }
    assert_eq!(usage["coverage"][0]["problems"], json!([]), "{name}");
}

#[test]
fn totals_are_exact_with_and_without_the_index_and_no_file_changes() {
    each_sample(|name, sandbox, truth| {
        let before = sandbox.tree();
        assert_true(name, &sandbox.usage("--no-cache"), truth);
        assert_true(name, &sandbox.usage("--no-cache --by tool"), truth);
        assert_eq!(sandbox.tree(), before, "{name}");
        assert_true(name, &sandbox.usage(""), truth);
        assert_true(name, &sandbox.usage(""), truth);
    });
}

#[test]
fn each_workspace_alone_gives_its_share_of_the_whole() {
    each_sample(|name, sandbox, truth| {
        let whole = sandbox.usage("--by workspace --no-cache");
        let groups = whole["groups"].as_array().unwrap();
        let sessions: Value =
            groups.iter().map(|it| (it["key"].as_str().unwrap(), it["sessions"].clone())).collect();
        assert_eq!(sessions, truth["workspaces"], "{name}");
        for group in groups {
            let alone = sandbox.usage(&format!("--by workspace --workspace {}", group["key"]));
            assert_eq!(alone["groups"], json!([group]), "{name}");
        }
    });
}

#[test]
fn a_bom_crlf_and_spaces_change_nothing() {
    each_sample(|name, sandbox, truth| {
        for file in files_below(&sandbox.home) {
            let Ok(text) = fs::read_to_string(&file) else { continue };
            let respace = |line: &str| match serde_json::from_str::<Value>(line) {
                Ok(record) if record.is_object() => format!(" {record:#}").replace('\n', " "),
                _ => line.to_owned(),
            };
            let text = text.lines().map(respace).collect::<Vec<_>>().join("\r\n");
            fs::write(&file, format!("\u{feff}{text}")).unwrap();
        }
        assert_true(name, &sandbox.usage(""), truth);
    });
}

#[test]
fn every_built_in_block_passes_its_own_samples() {
    let sandbox = Sandbox::new();
    each_sample(|_, _, truth| {
        sandbox.write("host.yaml", format!("id: {}\n", truth["host"])).ok("validate host.yaml");
    });
}

#[test]
fn no_text_of_a_transcript_reaches_the_index_or_the_default_output() {
    let sandbox = with_samples(&["claude-code", "codex", "cursor", "opencode"]);
    let shown = ["usage", "list", "sources", "export"]
        .map(|it| sandbox.ok(&format!("sessions {it} --all-workspaces --json")).text());
    let index: Vec<u8> = sandbox.index_files().iter().flat_map(|file| fs::read(file).unwrap()).collect();
    let asked = sandbox.ok("sessions export --all-workspaces --text").stdout;
    for private in ["Look around and leave a note", "npm test", "notes.txt", "List the files"] {
        assert!(asked.contains(private), "{private}");
        assert!(
            !shown.concat().contains(private) && !String::from_utf8_lossy(&index).contains(private),
            "{private}"
        );
    }
    assert!(!index.is_empty() && !asked.contains("PRIVATE-SNAPSHOT-TEXT"));
}

#[cfg(unix)]
#[test]
fn links_are_followed_and_count_once() {
    let sandbox = Sandbox::new();
    let chats = "~/.cursor/projects/home-dev-src-shop/agent-transcripts";
    sandbox.link("~/.codex", sample_folder("codex/home/.codex"));
    sandbox.write(&format!("{chats}/a.jsonl"), r#"{"role":"user","message":{"content":"hi"}}"#);
    sandbox.link(&format!("{chats}/b.jsonl"), "a.jsonl").link(&format!("{chats}/loop"), "..");
    assert_eq!(sandbox.grouped("--by host"), json!({ "codex": [5, 26100, 780], "cursor": [1, null, null] }));
}
