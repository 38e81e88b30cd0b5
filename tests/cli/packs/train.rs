//! `pack train`, on a small fake host.

use std::process::Command;

use serde_json::{Value, json};

use super::{EXAMPLES, with_example};
use crate::support::Sandbox;

const TRAIN: &str = "pack train ../changelog";
const RUN: &str = "runs/command-changelog";

/// Without a model, the fake host prints what it was told and the files that it sees. The judge looks for a word in that.
fn sandbox(learner: &str, more: Value) -> Sandbox {
    let sandbox = with_example();
    let mut settings = json!({
        "data": {"tasks": "tasks.jsonl", "test": "test.txt", "step_size": 1, "shuffle": false},
        "agent": {"host": "fake"},
        "judge": {"command": ["sh", "judge.sh"]},
        "evolver": {"command": ["sh", "learner.sh"]},
    });
    adapters::document::value::merge(&mut settings, &more);
    let tasks = "{\"id\": \"a/1\", \"input\": \"First.\", \"files\": {\"given.txt\": \"\"}}\r\n\r\n{\"task_id\": 2, \"input\": \"Second.\"}\n{\"id\": \"held\", \"input\": \"UNSEEN\"}";
    sandbox
        .fake_host(json!({}))
        .write("train.yaml", format!("{settings:#}"))
        .write("tasks.jsonl", tasks)
        .write("test.txt", "\u{feff}held\r\n");
    sandbox
        .write("judge.sh", "echo judging; grep -c MAGIC \"$1\"; true")
        .write("learner.sh", format!("here=$PWD; cd \"$1\"\n{learner}"));
    sandbox
}

fn git(sandbox: &Sandbox, output: &str, line: &str) -> String {
    let mut git = Command::new("git");
    git.args(line.split(' '))
        .env_clear()
        .envs(sandbox.env.clone())
        .env("GIT_DIR", sandbox.path(&format!("{output}/trees/changelog")));
    sandbox.finish(git.output().unwrap()).exits(0).stdout
}

fn outcomes(sandbox: &Sandbox) -> Vec<Value> {
    sandbox
        .read(&format!("{RUN}/steps.jsonl"))
        .lines()
        .map(|line| serde_json::from_str::<Value>(line).unwrap()["outcome"].take())
        .collect()
}

#[test]
fn the_scripted_example_moves_the_held_out_score_and_repairs_a_fixed_file() {
    let sandbox = with_example();
    let said = sandbox
        .fake_host(json!({}))
        .ok(&format!("pack train '{EXAMPLES}/training' --host fake --output out"));
    let card = sandbox.read("out/scripted/pack/CARD.md");
    let card: Vec<&str> =
        card.lines().filter(|line| !line.contains("Started from") && !line.contains("hours")).collect();
    let log = git(&sandbox, "out", "log --format=%s%d scripted");
    insta::assert_snapshot!([said.stderr, said.stdout, log, card.join("\n")].join("\n"));
    assert_eq!(
        git(&sandbox, "out", "diff --name-only root scripted/final"),
        "ADAPTER.md\nCARD.md\nadapter.yaml\n"
    );
    sandbox.ok("pack check out/scripted/pack --template ../changelog");
}

#[test]
fn it_works_on_a_copy_and_the_learner_never_sees_a_held_out_task() {
    let sandbox = sandbox(
        "echo MAGIC >> pack/ADAPTER.md; echo x >> state/steps; cp -R . \"$here/seen\"; echo Add a word",
        json!({}),
    );
    let before = sandbox.tree();
    let summary = sandbox.ok(&format!("{TRAIN} --json")).json();
    assert_eq!(
        [&summary["evaluations"][0]["mean_score"], &summary["evaluations"][1]["mean_score"]],
        [0.0, 1.0]
    );
    let after = sandbox.tree();
    assert!(before.iter().all(|(name, content)| after[name] == *content) && !sandbox.exists("@state"));
    assert!(
        after.iter().all(|(name, content)| !name.starts_with("project/seen") || !content.contains("UNSEEN"))
    );
    assert_eq!(sandbox.read("seen/state/steps"), "x\nx\n");
    let output = sandbox.value("seen/history/step_0001/tasks/a%2F1.json")["output"].to_string();
    assert!(
        output.contains("given.txt") && !output.contains("EVOLVER.md") && !output.contains("--may-write")
    );
    assert!(!sandbox.read("seen/feedback/tasks/2.json").contains("given.txt"));
    sandbox.run(TRAIN).exits(1).says("is finished");
    let again = sandbox.ok(&format!("{TRAIN} --evaluate none --json")).json();
    assert_eq!((&again["evaluations"][2]["mean_score"], &again["commit"]), (&json!(0.0), &summary["commit"]));
}

#[test]
fn the_hosts_permissions_change_only_as_the_settings_say() {
    let sandbox = sandbox("", json!({"agent": {"access": "workspace"}}));
    sandbox.ok(TRAIN);
    assert!(sandbox.read(&format!("{RUN}/learning_material/step_0002/tasks/2.json")).contains("--may-write"));
    assert!(sandbox.read(&format!("{RUN}/pack/CARD.md")).contains(r#"changed by `{"access":"workspace""#));
    assert_eq!(outcomes(&sandbox), ["unchanged", "unchanged"]);
}

#[test]
fn a_repair_keeps_what_was_allowed() {
    let edits = "rm pack/check.py; echo a > pack/notes.txt; echo 'a: [' > pack/adapter.yaml; ln -s \"$here/tasks.jsonl\" pack/agents/spy.md
        echo Guess. > pack/ADAPTER.md; echo Forged. > pack/CARD.md; echo Kept. >> pack/skills/write-entry/SKILL.md";
    let sandbox = sandbox(&format!("[ -e feedback/check_feedback.json ] && exit 3\n{edits}"), json!({}));
    sandbox.ok(TRAIN).says("failed: it exited with 3");
    assert_eq!(outcomes(&sandbox), ["repaired", "failed"]);
    assert_eq!(
        git(&sandbox, "runs", "diff --name-only root command-changelog/ckpt-epoch-1"),
        "adapter.yaml\nskills/write-entry/SKILL.md\n"
    );
    sandbox.run(&format!("{TRAIN} --evaluate command-changelog~2")).exits(1).says("failed the check");
}

#[test]
fn a_run_resumes_after_its_budget_or_an_interruption() {
    let learner = "echo MAGIC >> pack/ADAPTER.md; [ -e \"$here/stop\" ] && kill -9 $PPID; true";
    let mut sandbox = sandbox(
        learner,
        json!({"trainer": {"epochs": 2, "budget": {"rollouts": 1}, "save_freq": {"steps": 3}}}),
    );
    let scratch = sandbox.top.clone();
    sandbox
        .set("TMPDIR", scratch)
        .ok(TRAIN)
        .says("paused after 1 step: 1 more would pass the budget of 1 rollouts");
    sandbox.edit("train.yaml", "\"rollouts\": 1", "\"rollouts\": 4").write("stop", "").run(TRAIN).exits(-1);
    std::fs::remove_file(sandbox.path("stop")).unwrap();
    sandbox.write("test.txt", "2").run(TRAIN).exits(1).says("began with other tasks");
    sandbox
        .write("test.txt", "held")
        .ok(TRAIN)
        .says("resuming command-changelog after step 1")
        .says("finished after 4 steps");
    assert_eq!(sandbox.read(&format!("{RUN}/pack/ADAPTER.md")).matches("MAGIC").count(), 4);
    let tags = git(&sandbox, "runs", "tag").replace("command-changelog/", "");
    assert_eq!(tags, "ckpt-epoch-1\nckpt-epoch-2\nckpt-step-3\nfinal\nroot\n");
}

#[test]
fn a_budget_that_cannot_be_measured_is_not_taken_to_hold() {
    let sandbox = sandbox("", json!({"trainer": {"budget": {"usd": 100}}}));
    sandbox.ok(TRAIN).says("paused after 1 step: a call's use is unknown");
    sandbox.ok(&format!("{TRAIN} --finish")).says("finished after 1 step");
}

#[test]
fn another_run_can_start_from_a_version_and_stop_early() {
    let sandbox = sandbox(
        "echo MAGIC >> pack/ADAPTER.md; touch output/stop; ls pack > \"$here/seen\"",
        json!({"trainer": {"allow_early_stop": true}}),
    );
    sandbox.ok(TRAIN).says("finished after 1 step");
    sandbox.edit(
        "train.yaml",
        "\"trainer\": {",
        "\"start_from\": \"command-changelog/final\", \"trainer\": {\"run_name\": \"next\",",
    );
    assert_eq!(sandbox.ok(&format!("{TRAIN} --json")).json()["evaluations"][0]["mean_score"], 1.0);
    assert!(!sandbox.read("seen").contains("CARD.md"));
    sandbox.write("../changelog/EVOLVER.md", "New.").run(TRAIN).exits(1).says("the template has changed");
}

#[test]
fn a_failed_agent_or_judge_scores_nothing() {
    let sandbox = sandbox("", json!({}));
    sandbox.edit("tasks.jsonl", "Second.", "Now crash.").edit("judge.sh", "echo judging", "echo 1; exit 4");
    sandbox.run(TRAIN).exits(1).says("every rollout failed").says("judge-failed: it exited with 4");
    sandbox
        .write("judge.sh", "echo '{\"score\": 1, \"feedback\": \"Good.\"}'")
        .ok(TRAIN)
        .says("2: agent-failed");
    assert_eq!(sandbox.value(&format!("{RUN}/learning_material/step_0002/summary.json"))["mean_score"], 0.0);
}

#[test]
fn a_learner_that_is_a_host_has_the_evolver_tools() {
    let script = json!([
        {"tool": "teach", "arguments": {"word": "MAGIC"}},
        {"tool": "run_agent", "arguments": {"task": "held"}},
        {"when": "no training task has this id", "tool": "run_agent", "arguments": {"task": "2"}},
        {"when": r#""status":"ok""#, "tool": "budget"},
        {"when": [r#""used":\{"rollouts":(?<used>\d+)"#, "never copy an answer"], "say": "Used {{ used }}"},
    ]);
    let sandbox = sandbox(
        "",
        json!({"data": {"step_size": 2}, "evolver": {"command": null, "host": "fake", "script": script}}),
    );
    sandbox.edit(
        "../changelog/adapter.yaml",
        "check:",
        "evolver_tools: [{name: teach, description: Adds a word., entrypoint: tools.py:teach}]\ncheck:",
    );
    sandbox.edit("../changelog/tools.py", "def measure", "def teach(word, _adapter):\n    with open(_adapter + '/ADAPTER.md', 'a') as file: file.write(word)\ndef measure");
    let summary = sandbox.ok(&format!("{TRAIN} --json")).says("accepted: Used 3").json();
    assert_eq!(
        (&summary["spending"]["rollouts"], &summary["evaluations"][1]["mean_score"]),
        (&json!(3), &json!(1.0))
    );
}

#[test]
fn bad_settings_and_tasks_are_refused_before_anything_is_written() {
    for (file, from, to, message) in [
        ("train.yaml", "step_size", "stepsize", "did you mean `step_size`?"),
        ("train.yaml", "\"fake\"", "\"kiro\"", "`kiro` is not a host that can be run so"),
        ("train.yaml", "\"test\":", "\"train\": \"test.txt\", \"test\":", "a task is in one split at most"),
        ("train.yaml", "tasks.jsonl", "../changelog/ADAPTER.md", "the tasks must be outside the pack"),
        ("tasks.jsonl", "\"task_id\": 2", "\"id\": \"a/1\"", "tasks.jsonl:3:1"),
        ("tasks.jsonl", "given.txt", "../up.txt", "not a file of the workspace"),
        ("test.txt", "held", "hold", "no task has the id `hold`"),
        ("../changelog/ADAPTER.md", "`measure`", "no", "the template does not pass"),
    ] {
        let sandbox = sandbox("", json!({}));
        sandbox.edit(file, from, to).run(TRAIN).exits(1).says(message);
        assert!(!sandbox.exists("runs"));
    }
}

#[test]
fn with_validation_tasks_a_run_ends_on_its_best_epoch() {
    // The first epoch learns the word, and the second forgets it.
    let learner =
        "if [ -e state/done ]; then sed /MAGIC/d pack/ADAPTER.md > a; mv a pack/ADAPTER.md; echo Forget
        else echo MAGIC >> pack/ADAPTER.md; echo x > state/done; echo Learn; fi";
    let sandbox = sandbox(learner, json!({"data": {"val": "val.txt"}, "trainer": {"epochs": 2}}));
    let summary = sandbox.write("val.txt", "2\n").ok(&format!("{TRAIN} --json")).json();
    assert_eq!(outcomes(&sandbox), ["accepted", "accepted"]);
    assert_eq!(
        [&summary["best"]["epoch"], &summary["evaluations"][1]["mean_score"]],
        [&json!(1), &json!(1.0)]
    );
    assert!(git(&sandbox, "runs", "show command-changelog/final:ADAPTER.md").contains("MAGIC"));
    assert!(git(&sandbox, "runs", "log --format=%s command-changelog").contains("Forget"));
    sandbox.ok(&format!("{TRAIN} --evaluate final"));
    let card = sandbox.read(&format!("{RUN}/pack/CARD.md"));
    assert!(
        card.contains("This version: epoch 1") && card.contains("Learn") && !card.contains("Forget"),
        "{card}"
    );
}

#[test]
fn a_last_version_that_ends_no_epoch_is_scored_before_the_choice() {
    let settings = json!({"data": {"val": "test.txt", "test": null}, "trainer": {"budget": {"rollouts": 1}}});
    let sandbox = sandbox("echo MAGIC >> pack/ADAPTER.md; echo Learn", settings);
    sandbox.run(TRAIN);
    let best = &sandbox.ok(&format!("{TRAIN} --finish --json")).json()["best"];
    assert_eq!([&best["step"], &best["val_score"]], [&json!(1), &json!(1.0)]);
}
