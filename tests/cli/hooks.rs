//! Portable hooks: one program, one payload, on every host.
#![cfg(unix)]

use serde_json::{Value, json};

use crate::support::{Run, Sandbox};

const HOOK: &str = "hooks: [{ event: pre-tool, tool: shell, run: [./check.sh, \"it's $HOME\"] }]";

/// The hook logs its argument and input, and blocks a command that holds `bad`.
fn project(hosts: &str) -> Sandbox {
    let sandbox = Sandbox::with(hosts, HOOK).with_path();
    let script = "#!/bin/sh\ninput=$(cat)\necho \"$1\" > argument\nprintf '%s\\n' \"$input\" >> log\necho noise\ncase $input in *bad*) echo 'not \"that\"' >&2; exit 2;; esac\n";
    sandbox.write("check.sh", script).chmod("check.sh", 0o755).apply("--fallback-user");
    sandbox
}

/// A shell call as each host sends it.
pub fn shell_payload(host: &str, command: &str, cwd: &std::path::Path) -> Value {
    let usual = |tool: &str| json!({"hook_event_name": "PreToolUse", "cwd": cwd, "tool_name": tool, "tool_input": {"command": command}});
    let with = |mut payload: Value, more: Value| {
        adapters::document::value::merge(&mut payload, &more);
        payload
    };
    match host {
        "claude-code" | "codex" | "kimi-code" | "codebuddy" | "qoder" | "junie" => {
            with(usual("Bash"), json!({"transcript_path": "/t"}))
        }
        "gemini" | "qwen-code" => with(usual("run_shell_command"), json!({"timestamp": "now"})),
        "grok" => with(
            usual("run_terminal_command"),
            json!({"hookEventName": "pre_tool_use", "workspaceRoot": cwd, "timestamp": "now"}),
        ),
        "cursor" => with(usual("Shell"), json!({"cwd": "", "cursor_version": "3", "workspace_roots": [cwd]})),
        "vscode" => with(
            usual("run_in_terminal"),
            json!({"timestamp": "now", "transcript_path": "/t", "tool_use_id": "1"}),
        ),
        "augment" => with(usual("launch-process"), json!({"cwd": null, "workspace_roots": [cwd]})),
        "hermes" => usual("terminal"),
        "trae" => usual("RunCommand"),
        "kiro" => usual("execute_bash"),
        "copilot-cli" => {
            json!({"timestamp": 1, "cwd": cwd, "toolName": "bash", "toolArgs": {"command": command}})
        }
        "opencode" => json!({"tool": "bash", "cwd": cwd, "args": {"command": command}}),
        "pi" => json!({"toolName": "bash", "cwd": cwd, "input": {"command": command}}),
        "windsurf" => {
            json!({"agent_action_name": "pre_run_command", "tool_info": {"command_line": command, "cwd": cwd}})
        }
        "antigravity" => {
            json!({"workspacePaths": [cwd], "toolCall": {"name": "run_command", "args": {"CommandLine": command, "Cwd": cwd}}})
        }
        other => panic!("no payload for {other}"),
    }
}

pub const HOSTS: &str = "claude-code codex kimi-code codebuddy qoder junie gemini qwen-code grok cursor vscode augment hermes trae kiro copilot-cli opencode pi windsurf antigravity";

/// Runs every hook of the event before a tool call that `host` would run.
fn fire(sandbox: &Sandbox, host: &str, payload: &Value) -> Vec<Run> {
    let items = sandbox.ok(&format!("inventory --include-user-home --json --host {host}")).json();
    let hooks = items
        .as_array()
        .unwrap()
        .iter()
        .filter(|item| item["surface"] == "hooks")
        .map(|item| item["name"].as_str().unwrap());
    let lines = hooks.filter(|name| {
        !name.starts_with("pre_") || name.starts_with("pre_run") || name.starts_with("pre_tool")
    });
    lines
        .map(|name| {
            sandbox.feed(
                &name
                    .split_once("adapters ")
                    .unwrap()
                    .1
                    .trim_end_matches("; exit 0")
                    .replace("[top]", sandbox.top.to_str().unwrap()),
                payload,
            )
        })
        .collect()
}

#[test]
fn every_host_gives_the_same_payload_once_and_gets_its_own_refusal() {
    let sandbox = project(&HOSTS.replace(' ', ", "));
    let mut refusals = String::new();
    for host in HOSTS.split(' ') {
        let payload = shell_payload(host, "bad thing", &sandbox.project);
        let runs = fire(sandbox.write("log", ""), host, &payload);
        let expected = json!({"event": "pre-tool", "host": host, "tool": "shell", "command": "bad thing", "paths": [], "cwd": sandbox.project, "raw": payload});
        assert_eq!(
            serde_json::from_str::<Value>(&sandbox.read("log")).unwrap_or_default(),
            expected,
            "{host}"
        );
        let refusal = runs.iter().find(|run| run.stderr == "not \"that\"\n").unwrap();
        let allowed = fire(&sandbox, host, &shell_payload(host, "ls", &sandbox.project)).remove(0).exits(0);
        refusals += &format!(
            "{host}: exit {} {} | allowed: {}\n",
            refusal.code,
            refusal.stdout.trim(),
            allowed.stdout.trim()
        );
    }
    assert_eq!(sandbox.read("argument"), "it's $HOME\n");
    insta::assert_snapshot!(refusals);
}

#[test]
fn a_host_without_its_own_entry_is_served_by_the_one_that_it_runs() {
    let sandbox = project("claude-code");
    let run = fire(&sandbox, "cursor", &shell_payload("cursor", "bad", &sandbox.project)).remove(0).exits(0);
    assert_eq!(run.json()["permission"], "deny");
}

#[test]
fn other_tools_and_other_projects_do_not_fire_it() {
    let sandbox = project("kimi-code");
    fire(&sandbox, "kimi-code", &json!({"tool_name": "Write", "tool_input": {"path": "bad", "content": ""}}))
        .remove(0)
        .exits(0);
    let line = sandbox.value("~/.kimi-code/config.toml")["hooks"][0]["command"].as_str().unwrap().replacen(
        "adapters",
        "-C ../home",
        1,
    );
    sandbox.feed(&line, shell_payload("kimi-code", "bad", &sandbox.home)).exits(0);
    assert!(!sandbox.exists("log"));
}

#[test]
fn the_program_is_the_projects_wherever_the_agent_has_gone() {
    let sandbox = project("codex");
    sandbox
        .write("vendor/adapters.yaml", "")
        .write("vendor/check.sh", "#!/bin/sh\n")
        .chmod("vendor/check.sh", 0o755);
    fire(&sandbox, "codex", &shell_payload("codex", "bad", &sandbox.path("vendor")))
        .remove(0)
        .says("\"deny\"");
    std::fs::remove_file(sandbox.path("check.sh")).unwrap();
    fire(&sandbox, "codex", &shell_payload("codex", "ls", &sandbox.project))
        .remove(0)
        .says("\"deny\"")
        .says("is not found");
}

#[test]
fn the_users_own_hooks_stay_and_keep_what_their_file_needs() {
    let sandbox = project("cursor");
    sandbox
        .edit(".cursor/hooks.json", "\"preToolUse\": [", "\"preToolUse\": [{\"command\": \"mine\"},")
        .ok("import");
    sandbox.ok("remove");
    assert_eq!(
        sandbox.value(".cursor/hooks.json"),
        json!({"version": 1, "hooks": {"preToolUse": [{"command": "mine"}]}})
    );
}

#[test]
fn a_portable_hook_imports_back() {
    let sandbox = Sandbox::new();
    sandbox.write(".codex/hooks.json", project("codex").read(".codex/hooks.json")).ok("import");
    assert_eq!(
        sandbox.value("adapters.yaml")["hooks"],
        json!([{"event": "pre-tool", "tool": ["shell"], "run": ["./check.sh", "it's $HOME"]}])
    );
    sandbox.ok("apply").never_says("hooks.json");
}

#[test]
fn the_hooks_of_a_host_from_another_folder_find_its_descriptor() {
    let sandbox = project("claude-code");
    sandbox.ok("remove");
    sandbox.write("~/hosts/mine.yaml", "{id: mine, name: Mine, extends: claude-code}");
    let flag = format!("--descriptors {}", sandbox.path("~/hosts").display());
    sandbox
        .manifest("mine", &format!("{HOOK}\nguard: {{ deny: [.env] }}"))
        .apply(&flag)
        .says("its path on this machine");
    let entries = sandbox.value(".claude/settings.json")["hooks"]["PreToolUse"].take();
    let blocked = |command: &str| {
        let blocks = |entry: &&Value| {
            let line = entry["hooks"][0]["command"].as_str().unwrap().strip_prefix("adapters ").unwrap();
            assert!(line.contains(&flag), "{line}");
            let run = sandbox.feed(line, shell_payload("claude-code", command, &sandbox.project));
            !run.never_says("unknown host").stderr.is_empty()
        };
        entries.as_array().unwrap().iter().filter(blocks).count()
    };
    assert_eq!(["ls", "bad", "cat .env"].map(blocked), [0, 1, 1]);

    assert_eq!(sandbox.ok(&format!("guard status --json {flag}")).json()[0]["status"], "active");
    let other = Sandbox::new();
    other
        .write(".claude/settings.json", sandbox.read(".claude/settings.json"))
        .ok("import")
        .never_says("skip");
    assert_eq!(other.value("adapters.yaml")["hooks"][0]["run"][0], "./check.sh");
}

#[test]
fn a_hook_does_not_wait_for_what_its_program_leaves_running() {
    let sandbox = project("claude-code");
    let linger = "for i in $(seq 200); do [ -e check.sh ] || exit; sleep 0.1; done; touch late";
    sandbox.write("check.sh", format!("#!/bin/sh\n({linger}) &\necho no >&2\nexit 2\n"));
    let runs = fire(&sandbox, "claude-code", &shell_payload("claude-code", "ls", &sandbox.project));
    assert_eq!((runs[0].stderr.as_str(), sandbox.exists("late")), ("no\n", false));
}

#[test]
fn a_descriptor_in_the_project_is_found_wherever_the_project_is() {
    let mut sandbox = Sandbox::with("mine", "guard: { deny: [.env] }");
    sandbox.write("hosts/mine.yaml", "{id: mine, name: Mine, extends: claude-code}").write("sub/file", "");
    sandbox.apply("--descriptors hosts").never_says("this machine");
    let entry = sandbox.value(".claude/settings.json")["hooks"]["PreToolUse"][0]["hooks"][0].take();
    let line = entry["command"].as_str().unwrap().strip_prefix("adapters ").unwrap();
    assert!(!line.contains(sandbox.top.to_str().unwrap()), "{line}");
    let clone = sandbox.top.join("clone");
    std::fs::rename(&sandbox.project, &clone).unwrap();
    let check =
        |sandbox: &Sandbox, command: &str| sandbox.feed(line, shell_payload("claude-code", command, &clone));

    sandbox.project = clone.join("sub");
    check(&sandbox, "ls").exits(0);
    check(&sandbox, "cat .env").says(".env is denied");
    sandbox.project = sandbox.top.clone();
    check(&sandbox, "ls").exits(2).says("outside the project");
    // A project that the agent has moved into does not get to supply the descriptor.
    sandbox.write("adapters.yaml", "").write("hosts/mine.yaml", "broken");
    check(sandbox.set("CLAUDE_PROJECT_DIR", &clone), "cat .env").says(".env is denied");
}
