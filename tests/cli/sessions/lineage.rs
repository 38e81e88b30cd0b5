//! Forks, subagents and workspaces: whose tokens they are.

use super::*;

pub fn header(id: &str, day: u8, forked_from: Option<&str>) -> Value {
    let payload = json!({ "id": id, "cwd": "/src/shop", "forked_from_id": forked_from });
    json!({ "timestamp": format!("2026-03-{day:02}T10:00:00Z"), "type": "session_meta", "payload": payload })
}

/// The running total of older Codex releases, and the last call's share of it.
pub fn count(day: u8, total: [u64; 2], last: [u64; 2]) -> Value {
    let usage = |[input, output]: [u64; 2]| json!({ "input_tokens": input, "output_tokens": output });
    let payload = json!({ "type": "token_count", "info": { "total_token_usage": usage(total), "last_token_usage": usage(last) } });
    json!({ "timestamp": format!("2026-03-{day:02}T10:00:01Z"), "type": "event_msg", "payload": payload })
}

/// Enough to make a file that is looked into before it is read.
pub fn filler() -> Value {
    json!({ "type": "progress", "text": "x".repeat(40_000) })
}

#[test]
fn copies_belong_to_the_earlier_session_in_whatever_workspace() {
    let sandbox = Sandbox::new();
    let in_blog =
        |record: Value| changed(record, &[("/cwd", json!("/src/blog")), ("/sessionId", json!("a-fork"))]);
    let parent = [reply("s1", "m1", 1, 10, 1), filler(), reply("s1", "m2", 2, 20, 2)];
    let fork = [parent[0].clone(), parent[2].clone(), reply("", "m3", 3, 40, 4)].map(in_blog);
    sandbox.write(CHAT, lines(&parent)).write("~/.claude/projects/-src-blog/a-fork.jsonl", lines(&fork));
    assert_eq!(sandbox.grouped("--by session"), json!({ "s1": [1, 30, 3], "a-fork": [1, 40, 4] }));
    assert_eq!(sandbox.sums("--workspace /src/blog"), json!([1, 40, 4]));
    assert_eq!(sandbox.sums("--workspace /src/shop"), json!([1, 30, 3]));
    assert_eq!(sandbox.sums("--workspace /src"), json!([2, 70, 7]));
    assert_eq!(sandbox.sums("--workspace /src/sho"), json!([0, 0, 0]));

    fs::remove_file(sandbox.path(CHAT)).unwrap();
    assert_eq!(sandbox.sums("--workspace /src/blog"), json!([1, 40, 4]), "the origin's counts are kept");
    sandbox.ok("sessions forget s1");
    assert_eq!(sandbox.sums("--workspace /src/blog"), json!([1, 70, 7]));
}

#[test]
fn a_fork_that_restamps_its_copies_counts_them_once_and_a_lookalike_counts_in_full() {
    let sandbox = Sandbox::new();
    let write = |id: &str, records: &[Value]| {
        _ = sandbox.write(&format!("~/.codex/sessions/2026/03/01/rollout-{id}.jsonl"), lines(records))
    };
    write("a", &[header("a", 1, None), count(1, [50, 10], [50, 10])]);
    write("b", &[header("b", 2, Some("a")), count(2, [50, 10], [50, 10]), count(2, [57, 11], [7, 1])]);
    write(
        "c",
        &[
            header("c", 3, None),
            header("a", 3, None),
            count(3, [50, 10], [50, 10]),
            count(3, [59, 12], [9, 2]),
        ],
    );
    write("d", &[header("d", 4, None), count(4, [50, 10], [50, 10])]);
    assert_eq!(
        sandbox.grouped("--by session"),
        json!({ "a": [1, 50, 10], "b": [1, 7, 1], "c": [1, 9, 2], "d": [1, 50, 10] })
    );
}

#[test]
fn a_subagent_counts_for_its_parent_wherever_it_ran() {
    let sandbox = Sandbox::new();
    let child = changed(
        header("b", 2, None),
        &[("/payload/parent_thread_id", json!("a")), ("/payload/cwd", json!("/tmp/tree"))],
    );
    sandbox.write(
        "~/.codex/sessions/2026/03/01/rollout-a.jsonl",
        lines(&[header("a", 1, None), count(1, [50, 10], [50, 10])]),
    );
    sandbox.write(
        "~/.codex/archived_sessions/rollout-b.jsonl",
        lines(&[child, count(2, [5, 1], [5, 1]), filler(), count(2, [7, 2], [2, 1])]),
    );
    assert_eq!(sandbox.sums("--workspace /src/shop"), json!([1, 57, 12]));
    assert_eq!(sandbox.sums("--workspace /tmp/tree"), json!([0, 0, 0]));
}

#[test]
fn a_subagent_that_outlasts_its_turn_adds_its_own_tokens() {
    let sandbox = with_samples(&["grok"]);
    let log =
        "~/.grok/sessions/%2Fhome%2Fdev%2Fsrc%2Fshop/1d8bfd3c-bc4c-483e-9bf5-32d452e8d1a0/updates.jsonl";
    let before = sandbox.usage("")["totals"]["replies"].as_u64().unwrap();
    let text = sandbox.read(log);
    let (finished, rest): (Vec<&str>, Vec<&str>) =
        text.lines().partition(|line| line.contains("subagent_finished"));
    sandbox.write(log, [rest, finished].concat().join("\n"));
    assert_eq!(sandbox.usage("")["totals"]["replies"], before + 1);
}

#[test]
fn a_query_for_one_workspace_only_looks_into_the_files_of_others() {
    let sandbox = Sandbox::new();
    let elsewhere = changed(reply("s2", "m2", 1, 5, 5), &[("/cwd", json!("/src/blog"))]);
    sandbox.write(CHAT, lines(&[reply("s1", "m1", 1, 10, 1)]));
    sandbox.write(
        "~/.claude/projects/-src-blog/s2.jsonl",
        lines(&[elsewhere, filler(), reply("s2", "m3", 2, 5, 5)]) + "{torn",
    );
    sandbox.age(CHAT).age("~/.claude/projects/-src-blog/s2.jsonl");
    let usage = sandbox.usage("--workspace /src/shop");
    assert_eq!(
        usage["coverage"][0]["files"],
        json!({ "found": 2, "read": 1, "skipped": 1, "cut_short": 0, "unreadable": 0 })
    );
    assert_eq!(sandbox.sums(""), json!([2, 20, 11]));
}

#[test]
fn a_lossy_folder_name_places_a_session_only_by_an_exact_match_and_says_so() {
    let sandbox = Sandbox::new();
    let prompt = json!({ "type": "message", "role": "user", "content": "work on /src/shop", "timestamp": 1_772_359_200_000u64 });
    for folder in ["src-shop", "src-shop-old"] {
        sandbox.write(
            &format!("~/.workbuddy/projects/{folder}/{folder}.jsonl"),
            lines(std::slice::from_ref(&prompt)),
        );
    }
    let usage = sandbox.usage("--workspace /src/shop --by session");
    assert_eq!((&usage["groups"][0]["key"], &usage["totals"]["sessions"]), (&json!("src-shop"), &json!(1)));
    assert_eq!(
        (&usage["coverage"][0]["inferred"], &usage["coverage"][0]["unplaced"]),
        (&json!(1), &json!(1))
    );
    assert_eq!(sandbox.grouped("--by workspace"), json!({ "none": [2, null, null] }));
}

#[test]
fn the_default_workspace_is_this_project_and_windows_folders_can_be_asked_for() {
    let sandbox = Sandbox::new();
    let ran_in = |id: &str, cwd: Value| lines(&[changed(reply(id, id, 1, 1, 1), &[("/cwd", cwd)])]);
    sandbox.write(CHAT, ran_in("here", json!(sandbox.project.join("api"))));
    sandbox.write("~/.claude/projects/C--src/s2.jsonl", ran_in("there", json!(r"c:\Src\Shop")));
    sandbox.ok("sessions list").says("here").never_says("there");
    sandbox.ok(r"sessions list --workspace 'C:\src'").says(r"C:\Src\Shop").never_says("api");
}
