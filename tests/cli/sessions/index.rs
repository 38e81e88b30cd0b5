//! The index follows every change, and survives being corrupt or shared.

use super::*;

impl Sandbox {
    pub(super) fn index_folder(&self) -> PathBuf {
        self.path(&format!(
            "{}/adapters/usage",
            adapters::Machine::imagined(adapters::Os::CURRENT, &[]).folders.state
        ))
    }

    pub(super) fn index_files(&self) -> Vec<PathBuf> {
        let files = files_below(&self.index_folder()).into_iter();
        files.filter(|file| file.extension().is_some_and(|it| it == "bin")).collect()
    }
}

#[test]
fn it_follows_appends_and_rewrites() {
    let sandbox = Sandbox::new();
    let write = |records: &[Value]| sandbox.write(CHAT, lines(records)).age(CHAT).sums("");
    assert_eq!(write(&[reply("s1", "m1", 1, 10, 1)]), json!([1, 10, 1]));
    assert_eq!(sandbox.index_files().len(), 1);
    assert_eq!(write(&[reply("s1", "m1", 1, 10, 1), reply("s1", "m2", 1, 20, 2)]), json!([1, 30, 3]));
    if cfg!(unix) {
        assert_eq!(
            write(&[reply("s1", "m1", 1, 90, 1), reply("s1", "m2", 1, 20, 2)]),
            json!([1, 110, 3]),
            "same size and date"
        );
    }
}

/// Every line is in reach of a resumed reading's state: a reply in two lines, a call and its result.
fn long_log() -> Vec<Value> {
    let call = json!([{ "type": "tool_use", "id": "c1", "name": "Bash" }]);
    let result = json!({ "content": [{ "type": "tool_result", "tool_use_id": "c1", "is_error": true }] });
    vec![
        reply("s1", "m1", 1, 10, 1),
        json!({ "type": "progress", "text": "x".repeat(1 << 20) }),
        changed(reply("s1", "m2", 1, 20, 1), &[("/message/content", call)]),
        reply("s1", "m2", 2, 20, 9),
        json!({ "type": "user", "message": result }),
        reply("s1", "m3", 2, 40, 4),
    ]
}

#[test]
fn a_log_that_grows_gives_what_a_fresh_reading_does_wherever_it_was_cut() {
    let sandbox = Sandbox::new();
    let log = long_log();
    let text = lines(&log[..5]) + "{torn\n" + &lines(&log[5..]);
    let ends = text.match_indices('\n').skip(1).flat_map(|(at, _)| [at - 3, at + 1]);
    for end in ends {
        sandbox.write(CHAT, &text[..end]);
        assert_eq!(sandbox.usage("--by tool"), sandbox.usage("--by tool --no-cache"), "at byte {end}");
    }
    let totals = &sandbox.usage("--by tool")["totals"];
    assert_eq!((sums(totals), &totals["failed_tool_calls"]), (json!([1, 70, 14]), &json!(1)));
}

#[test]
fn only_the_new_end_of_a_long_log_is_read_unless_its_start_has_changed() {
    let sandbox = Sandbox::new();
    let text = lines(&long_log());
    assert_eq!(sandbox.write(CHAT, &text).sums(""), json!([1, 70, 14]));
    // A tear between the sampled places shows only to a reader that goes over it again.
    let mut text = text + &lines(&[reply("s1", "m4", 3, 100, 1)]);
    text.replace_range(30_000..30_001, "\n");
    let usage = sandbox.write(CHAT, &text).usage("");
    assert_eq!(
        (sums(&usage["totals"]), &usage["coverage"][0]["problems"]),
        (json!([1, 170, 15]), &json!([]))
    );
    let text = text.replacen(":10,", ":90,", 1) + &lines(&[reply("s1", "m5", 3, 1000, 1)]);
    assert_eq!(sandbox.write(CHAT, text).sums(""), json!([1, 1250, 16]));
}

#[test]
fn it_follows_the_descriptor() {
    let sandbox = Sandbox::new();
    sandbox.write(CHAT, lines(&[reply("s1", "m1", 1, 10, 1)])).age(CHAT);
    assert_eq!(sandbox.sums(""), json!([1, 10, 1]));
    let block = "{ stores: [{ files: 'projects/*/*.jsonl', rules: [{ reply: { input: 7, output: 8 } }] }] }";
    sandbox.write("@config/descriptors/claude-code.yaml", format!("id: claude-code\nsessions: {block}\n"));
    assert_eq!(sandbox.sums(""), json!([1, 7, 8]));
}

#[test]
fn a_corrupt_one_is_rebuilt_and_a_sound_one_left_alone() {
    let sandbox = with_samples(&["claude-code", "codex"]);
    let right = sandbox.usage("");
    let state = || {
        sandbox.index_files().iter().map(|it| it.metadata().unwrap().modified().unwrap()).collect::<Vec<_>>()
    };
    let before = state();
    assert_eq!((sandbox.usage(""), state()), (right.clone(), before));
    for (number, file) in sandbox.index_files().iter().enumerate() {
        let mut bytes = fs::read(file).unwrap();
        match number % 3 {
            0 => bytes.truncate(number),
            _ => *bytes.iter_mut().nth_back(number + 5).unwrap() ^= 1,
        }
        fs::write(file, bytes).unwrap();
    }
    assert_eq!(sandbox.usage("")["groups"], right["groups"]);
    assert_eq!(sandbox.usage(""), right);
}

#[test]
fn processes_can_share_it() {
    let sandbox = with_samples(&["claude-code", "codex", "grok"]);
    let right = sandbox.usage("--no-cache");
    assert!(sandbox.index_files().is_empty());
    std::thread::scope(|scope| (0..6).for_each(|_| _ = scope.spawn(|| assert_eq!(sandbox.usage(""), right))));
    assert_eq!(sandbox.usage(""), right);
}

#[test]
fn one_that_cannot_be_written_costs_only_a_note() {
    let sandbox = with_samples(&["pi"]);
    sandbox.write(sandbox.index_folder().to_str().unwrap(), "in the way");
    let run = sandbox.ok("sessions usage --all-workspaces --json --strict").says("index cannot be written");
    assert_eq!(sums(&run.json()["totals"]), json!([4, 19197, 531]));
}

#[cfg(unix)]
#[test]
fn only_its_user_can_read_it() {
    let sandbox = with_samples(&["pi"]);
    sandbox.usage("");
    let mode = |path: &Path| sandbox.mode(path.to_str().unwrap());
    assert_eq!((mode(&sandbox.index_folder()), mode(&sandbox.index_files()[0])), (0o700, 0o600));
}

#[test]
fn a_database_is_read_while_its_host_is_writing() {
    let sandbox = with_samples(&["opencode"]);
    let name = "~/.local/share/opencode/opencode.db";
    assert_eq!(sandbox.sums(""), json!([4, 19386, 558]));
    let host = rusqlite::Connection::open(sandbox.path(name)).unwrap();
    let insert = |id: u8| {
        let data = json!({ "role": "assistant", "tokens": { "input": 1000, "output": id } });
        format!("INSERT INTO message SELECT 'm{id}', id, 1798880999000, 0, '{data}' FROM session LIMIT 1;")
    };
    host.execute_batch(&format!("{} BEGIN IMMEDIATE; {}", insert(1), insert(2))).unwrap();
    let bytes = || [name, &format!("{name}-wal")].map(|name| fs::read(sandbox.path(name)).unwrap());
    let before = bytes();
    assert_eq!(sandbox.sums(""), json!([4, 20386, 559]));
    assert!(bytes() == before);
    host.execute_batch("COMMIT").unwrap();
    assert_eq!(sandbox.sums(""), json!([4, 21386, 561]));
}
