//! `run`, the levels of `verify`, and the machinery of `verify --live`.
#![cfg(unix)]

use serde_json::{Value, json};

use crate::fake_host::sandbox;
use crate::support::Sandbox;

fn with(checks: &Value, outcome: &str) -> Vec<String> {
    checks
        .as_object()
        .unwrap()
        .iter()
        .filter(|(_, it)| *it == outcome)
        .map(|(name, _)| name.clone())
        .collect()
}

fn live(more: Value, code: i32) -> Value {
    sandbox(more).run("verify --live --host fake --json").exits(code).json()[0]["checks"].take()
}

#[test]
fn a_right_descriptor_passes_at_both_scopes_and_leaves_nothing() {
    let sandbox = sandbox(json!({}));
    let before = sandbox.tree();
    let checks =
        sandbox.ok("verify --live --host fake --json").says("starting fake:").json()[0]["checks"].take();
    let claims = "runs stdio-handshake http-handshake secret-arrives values-arrive tool-call disabled-stays-off skill-seen instructions-seen nested-seen rule-seen command-seen";
    let expected: Vec<String> = ["project", "user"]
        .iter()
        .flat_map(|scope| claims.split(' ').map(move |it| format!("{scope}/{it}")))
        .filter(|it| !["user/nested-seen", "user/rule-seen"].contains(&it.as_str()))
        .collect();
    assert_eq!(with(&checks, "pass"), expected);
    assert_eq!((&checks["user/read-back"], &checks["user/role-seen"]), (&json!("unknown"), &json!("skip")));
    assert_eq!(sandbox.tree(), before);
}

#[test]
fn each_wrong_fact_fails_its_own_check() {
    for (wrong, failing) in [
        (json!({"servers": {"secret": "%NAME%"}}), vec!["secret-arrives"]),
        (
            json!({"servers": {"stdio": {"off": null, "disabled": "{{ disabled }}"}}}),
            vec!["disabled-stays-off"],
        ),
        (json!({"instructions": {"project": "OTHER.md"}}), vec!["instructions-seen"]),
        (json!({"skills": {"project": ".fake/other"}}), vec!["skill-seen", "command-seen"]),
        (
            json!({"servers": {"at": ["other"]}}),
            vec!["stdio-handshake", "http-handshake", "secret-arrives", "values-arrive", "tool-call"],
        ),
    ] {
        let failed = with(&live(wrong, 1), "fail");
        assert_eq!(
            failed.iter().filter_map(|name| name.strip_prefix("project/")).collect::<Vec<_>>(),
            failing
        );
    }
}

#[test]
fn controls_pass_only_where_a_wrong_claim_is_noticed() {
    let controls = |more: Value, code: i32, outcome: &str| {
        let report = sandbox(more).run("verify --live --controls --host fake --json").exits(code).json();
        let names = with(&report[0]["checks"], outcome);
        names.iter().filter_map(|name| name.strip_prefix("project/control:")).collect::<Vec<_>>().join(" ")
    };
    assert_eq!(controls(json!({}), 0, "pass"), "servers servers.secret servers.stdio skills instructions");
    // A host that reads the source itself would pass `instructions-seen` whatever its descriptor says.
    let reads_source = json!({"live": {"env": {"FAKE_ALSO_READS": "sources/instructions.md"}}});
    assert_eq!(controls(reads_source, 1, "fail"), "instructions");
}

#[test]
fn a_command_is_held_to_its_arguments_only_where_the_descriptor_claims_them() {
    for (folder, arguments, outcome) in [
        ("commands", None, "pass"),
        ("commands", Some("<ALL>"), "pass"),
        ("commands", Some("%ALL%"), "fail"),
        ("other", None, "fail"),
    ] {
        let more = json!({
            "commands": {"project": format!(".fake/{folder}"), "user": format!("~/.fake/{folder}"), "arguments": arguments},
            "live": {"command": "/{{ name }} {{ arguments }}"},
        });
        let checks = live(more, i32::from(outcome == "fail"));
        assert_eq!([&checks["project/command-seen"], &checks["user/command-seen"]], [outcome; 2]);
    }
}

#[test]
fn only_a_known_login_gate_or_a_missing_host_is_a_skip() {
    assert_eq!(
        with(&live(json!({"live": {"env": {"FAKE_FAILURE": "Sign in first"}}}), 0), "skip"),
        ["project/runs", "user/runs"]
    );
    assert_eq!(
        with(&live(json!({"run": {"command": ["not-installed"]}}), 0), "skip"),
        ["project/runs", "user/runs"]
    );
    let broken = sandbox(json!({"live": {"env": {"FAKE_FAILURE": "bad flag"}}}));
    broken.run("verify --live --host fake").exits(1).says("exited with 3").says("bad flag");
}

#[test]
fn the_users_environment_does_not_reach_a_live_run() {
    sandbox(json!({})).set("FAKE_FAILURE", "leaked").ok("verify --live --host fake");
}

#[test]
fn tiers_follow_records_and_overrides() {
    let sandbox = sandbox(json!({}));
    sandbox.ok("verify --live --host fake,codex --record records.json");
    assert!(sandbox.value("records.json")["fake"]["passed"].as_str().unwrap().contains("user/tool-call"));
    let surfaces = json!(["servers", "skills", "instructions", "commands", "run"]);
    assert_eq!(sandbox.value("records.json")["fake"]["surfaces"], surfaces);
    sandbox.write("@config/descriptors/codex.yaml", "id: codex\nname: Mine");
    let records: Value = serde_json::from_str(include_str!("../../data/live.json")).unwrap();
    for row in sandbox.ok("list --json").json().as_array().unwrap() {
        let id = row["id"].as_str().unwrap();
        let allowed = if row["origin"] != "built-in" {
            3..=3
        } else if records.get(id).is_some() {
            1..=2
        } else {
            2..=2
        };
        assert!(allowed.contains(&row["tier"].as_i64().unwrap()), "{row}");
    }
}

const PROBE: &str = "{ command: adapters, args: [shim, probe, log], env: { PROBE_ANSWER: '${WORD}' } }";

fn project(servers: &str) -> Sandbox {
    let mut sandbox = sandbox(json!({}));
    sandbox.set("WORD", "xyzzy42").manifest("fake", &format!("servers: {{ {servers} }}"));
    sandbox
}

fn levels(sandbox: &Sandbox, flags: &str) -> Vec<String> {
    let rows = sandbox.run(&format!("verify --json {flags}")).json();
    let row = |row: &Value| {
        row["checks"]
            .as_object()
            .unwrap()
            .values()
            .map(|it| it.as_str().unwrap())
            .collect::<Vec<_>>()
            .join(" ")
    };
    rows.as_array().unwrap().iter().map(row).collect()
}

#[test]
fn the_six_levels_are_independent_and_unknown_until_observed() {
    let sandbox = project(&format!("good: {PROBE}"));
    assert_eq!(levels(&sandbox, ""), ["pass fail pass unknown unknown unknown"]);
    sandbox.apply("");
    sandbox.ok("verify").says("starting good: adapters shim probe log");
    assert_eq!(levels(&sandbox, "--call"), ["pass pass pass pass unknown unknown"]);
    assert_eq!(levels(&sandbox, "--call missing"), ["pass pass pass fail unknown unknown"]);
    assert_eq!(
        levels(&sandbox, "--agent --nonce xyzzy42 --image-nonce xyzzy42"),
        ["pass pass pass pass pass unknown"]
    );
    // A nonce that the prompt holds, or that the tool does not return, would prove nothing.
    assert_eq!(
        levels(&sandbox, r#"--agent --nonce xyzzy42 --args '{"text": "xyzzy42"}'"#),
        ["pass pass pass pass unknown unknown"]
    );
    assert_eq!(levels(&sandbox, "--agent --nonce plugh42"), ["pass pass pass pass unknown unknown"]);
    sandbox.ok("remove");
    assert_eq!(levels(&sandbox, "--agent --nonce xyzzy42"), ["pass fail pass pass fail unknown"]);
}

#[test]
fn a_failing_server_shows_its_stderr_without_its_secret() {
    let crash = "crash: { command: sh, args: [-c, 'echo no key $KEY >&2; exit 4'], env: { KEY: '${WORD}' } }";
    let others = "hang: { command: sleep, args: [600] }, unset: { command: sh, env: { A: '${NOPE}' } }, off: { command: sh, enabled: false }";
    let sandbox = project(&format!("{crash}, {others}"));
    sandbox.apply("");
    let run = sandbox.run("verify --timeout 2").exits(1).never_says("xyzzy42").never_says("starting off");
    run.says("no key <hidden>").says("no answer in 2 s").says("NOPE is not set");
}

#[test]
fn run_gives_the_prompt_as_one_argument_and_refuses_what_cannot_run() {
    let sandbox = sandbox(json!({}));
    sandbox.ok("run fake 'a \"b\" $(c) {{ d }}'").says(r#"a \"b\" $(c) {{ d }}"#);
    sandbox.feed("run fake -", "--from stdin").exits(0).says(" --from stdin");
    sandbox.run("run claude-desktop hello").exits(1).says("no headless mode");
}

#[cfg(target_os = "linux")]
#[test]
fn a_timeout_ends_the_whole_process_tree() {
    let sandbox = sandbox(json!({}));
    sandbox
        .run("run fake --timeout 3 'sh: setsid sleep 600 & echo $! > pid; sleep 600'")
        .exits(1)
        .says("timed out");
    let is_alive = || {
        std::fs::read_to_string(format!("/proc/{}/stat", sandbox.read("pid").trim()))
            .is_ok_and(|stat| !stat.contains(") Z"))
    };
    assert!((0..500).any(|_| {
        std::thread::sleep(std::time::Duration::from_millis(10));
        !is_alive()
    }));
}

#[test]
fn a_run_is_held_to_its_role_and_paths_and_its_digest_names_only_the_change() {
    let repository = || {
        let sandbox = sandbox(json!({"run": {"litter": [".fake"]}}));
        sandbox.manifest("fake", "agents: [roles/*.md]").write("src/a.txt", "a").write("dirty.txt", "");
        sandbox.write("roles/writer.md", "---\ndescription: x\naccess: workspace\n---\nWrite well.");
        sandbox.write("roles/reader.md", "---\ndescription: x\naccess: read-only\n---\nRead well.");
        assert!(
            std::process::Command::new("git")
                .args(["init", "-q"])
                .current_dir(&sandbox.project)
                .status()
                .unwrap()
                .success()
        );
        sandbox
    };
    let run = |role: &str, line: &str| {
        repository().run(&format!("run fake 'sh: {line}' --json --role {role} --paths 'src/**'"))
    };
    let first = run("writer", "echo b > src/a.txt").exits(0).says("Write well.").json();
    assert_eq!(first["changes"]["paths"], json!(["src/a.txt"]));
    assert_eq!(
        run("writer", "mkdir .fake; date > .fake/log; printf b\\\\n > src/a.txt").exits(0).json()["changes"],
        first["changes"]
    );
    assert_ne!(run("writer", "echo c > src/a.txt").json()["changes"]["digest"], first["changes"]["digest"]);
    run("writer", "rm dirty.txt").exits(1).says("may not: dirty.txt");
    run("reader", "echo b > src/a.txt").exits(1).says("may not: src/a.txt");
}

#[cfg(unix)]
#[test]
fn an_interrupt_counts_while_a_host_runs_and_after_it() {
    let mut sandbox = sandbox(json!({"run": {"command": ["sh", "-c"], "prompt": ["{{ prompt }}"]}}));
    sandbox.run("run fake 'kill -INT $PPID; sleep 20'").exits(1).says("interrupted");

    // The changes are read with git once the host has ended.
    let git = which::which("git").unwrap();
    assert!(
        std::process::Command::new(&git)
            .args(["init", "-q"])
            .arg(&sandbox.project)
            .status()
            .unwrap()
            .success()
    );
    let script =
        format!("#!/bin/sh\n[ -e ran ] && kill -INT $PPID && sleep 2\nexec {} \"$@\"\n", git.display());
    sandbox.write("~/bin/git", script).chmod("~/bin/git", 0o755);
    let path = format!("{}:{}", sandbox.path("~/bin").display(), std::env::var("PATH").unwrap());
    sandbox.set("PATH", path).run("run fake 'touch ran; exit' --paths ran").exits(130);
}

#[cfg(unix)]
#[test]
fn another_home_hides_each_variable_that_could_lead_back_to_the_real_one() {
    let run = json!({"command": ["sh", "-c"], "prompt": ["{{ prompt }}"]});
    let mut sandbox = sandbox(json!({"home": "{{ env.FAKE_HOME|default('~/.fake', true) }}", "run": run}));
    sandbox.set("FAKE_HOME", "/real");
    assert_eq!(sandbox.ok("run fake 'echo at=$FAKE_HOME'").stdout, "at=/real\n");
    assert_eq!(sandbox.ok("--home ../home run fake 'echo at=$FAKE_HOME'").stdout, "at=\n");
}

#[test]
fn a_server_that_the_host_cannot_take_fails_the_first_level() {
    let sandbox = sandbox(json!({"servers": {"names": "^[a-z]+$"}}));
    sandbox.manifest("fake", "servers: { a/b: { command: sh } }").run("verify").exits(1);
    assert_eq!(levels(&sandbox, ""), ["fail skip skip skip skip skip"]);
}
