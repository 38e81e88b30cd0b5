//! Settings, the main agent's access, plugins, and support levels.

use serde_json::json;

use crate::support::Sandbox;

const CLAUDE: &str = ".claude/settings.json";

#[test]
fn settings_join_the_users_own_and_leave_again() {
    let theirs = "{\"permissions\": {\"allow\": [\"Read\"]}, \"theme\": 1}";
    let settings = "settings:\n  claude-code: { model: opus, permissions: { allow: ['Bash(git *)'] }, env: { A: b } }\n  vscode: { chat.useHooks: true }";
    let sandbox = Sandbox::with("claude-code, vscode", settings);
    sandbox.write(CLAUDE, theirs).apply("");
    assert_eq!(
        sandbox.value(CLAUDE),
        json!({"permissions": {"allow": ["Read", "Bash(git *)"]}, "theme": 1, "model": "opus", "env": {"A": "b"}})
    );
    assert_eq!(sandbox.value(".vscode/settings.json"), json!({"chat.useHooks": true}));
    sandbox.ok("remove");
    assert_eq!(sandbox.read(CLAUDE), theirs);
}

#[test]
fn any_setting_is_written_and_a_likely_slip_gets_a_hint() {
    let settings = "settings:\n  claude-code: { modle: opus, includeCoAuthoredBy: false, permissions: { alow: [] }, enabledPlugins: { a.b@c: true } }\n  codex: { notify: [sh, -c, a, -c], tui.theme: x }";
    let sandbox = Sandbox::with("claude-code, codex", settings);
    sandbox
        .apply("")
        .says("did you mean `model`?")
        .says("did you mean `permissions.allow`?")
        .never_says("includeCoAuthoredBy for");
    assert_eq!(
        sandbox.value(CLAUDE),
        json!({"modle": "opus", "includeCoAuthoredBy": false, "permissions": {"alow": []}, "enabledPlugins": {"a.b@c": true}})
    );
    assert_eq!(
        sandbox.value(".codex/config.toml"),
        json!({"notify": ["sh", "-c", "a", "-c"], "tui": {"theme": "x"}})
    );
}

#[test]
fn a_setting_that_would_not_read_back_costs_only_itself() {
    let settings = "settings: { codex: { model: m, list: [1, null], mcp_servers: { a: { command: a } } } }";
    let sandbox = Sandbox::with("codex", settings);
    sandbox.apply("").says("skip: setting list").says("write it under `servers:`");
    assert_eq!(sandbox.read(".codex/config.toml"), "model = \"m\"\n");
}

#[test]
fn a_wrong_type_is_an_error_with_a_hint() {
    for (settings, expected) in [
        ("{ disableAllHooks: 1 }", "expected the type `boolean`"),
        ("{ permissions.defaultMode: fast }", "one of default, plan"),
    ] {
        Sandbox::with("claude-code", &format!("settings:\n  claude-code: {settings}"))
            .run("apply")
            .exits(1)
            .says(expected)
            .says("adapters.yaml:3:");
    }
    Sandbox::with("grok", "settings: { grok: { models.default: x } }")
        .apply("")
        .says("only from the user's file");
}

#[test]
fn the_main_agent_is_made_read_only_or_else_asked_to_be() {
    let sandbox = Sandbox::with("claude-code, codex", "access: read-only");
    sandbox.apply("");
    assert_eq!(sandbox.value(CLAUDE), json!({"permissions": {"defaultMode": "plan"}}));
    assert_eq!(sandbox.read(".codex/config.toml"), "default_permissions = \":read-only\"\n");
    assert!(!sandbox.exists("AGENTS.md"));
    sandbox.manifest("zed", "access: read-only").apply("").says("the instructions ask the model");
    assert!(sandbox.read("AGENTS.md").contains("You are read-only"));
}

#[test]
fn import_takes_every_setting_but_no_credential() {
    let sandbox = Sandbox::new();
    let theirs = r#"{"$schema": "x", "model": "opus", "other": {"a": [1]}, "a.b": 1, "env": {"API_KEY": "hunter22", "MODE": "x"}, "hooks": {}}"#;
    sandbox
        .write(CLAUDE, theirs)
        .write(".vscode/settings.json", r#"{"editor.tabSize": 2, "chat.agent.maxRequests": 9}"#);
    sandbox.ok("import").says("skip: setting env.API_KEY").says("skip: setting a.b");
    assert_eq!(
        sandbox.value("adapters.yaml")["settings"],
        json!({
            "claude-code": {"model": "opus", "other": {"a": [1]}, "env": {"MODE": "x"}},
            "vscode": {"chat.agent.maxRequests": 9},
        })
    );
    sandbox.apply("");
    sandbox.ok("inventory --json").says("other").never_says("hunter22");
    sandbox.ok("remove");
    assert_eq!(sandbox.read(CLAUDE), theirs);
}

#[test]
fn plugins_are_listed() {
    let sandbox = Sandbox::new();
    sandbox
        .write("~/.gemini/extensions/one/gemini-extension.json", "{}")
        .write("~/.codex/config.toml", "[plugins.\"two@mk\"]\nenabled = true");
    sandbox.write(".pi/settings.json", r#"{"packages": ["npm:three", {"source": "npm:four"}]}"#);
    let items = sandbox.ok("inventory --include-user-home --json").json();
    let plugins = items.as_array().unwrap().iter().filter(|item| item["surface"] == "plugins");
    assert_eq!(
        plugins.map(|item| item["name"].as_str().unwrap()).collect::<Vec<_>>(),
        ["two@mk", "one", "npm:three", "npm:four"]
    );
}

#[test]
fn the_matrix_tells_unavailable_from_not_mapped() {
    let cells = Sandbox::new().ok("matrix --json --host codex,pi,kiro").json();
    let level = |host: &str, surface: &str| {
        &cells.as_array().unwrap().iter().find(|it| it["host"] == host && it["surface"] == surface).unwrap()["level"]
    };
    let levels =
        [("codex", "servers"), ("codex", "commands"), ("codex", "agents"), ("pi", "agents"), ("kiro", "run")]
            .map(|(host, surface)| level(host, surface));
    assert_eq!(levels, ["native", "adapter-backed", "instruction-backed", "unavailable", "not-mapped"]);
}

#[test]
fn apply_stops_rather_than_fall_below_a_required_level() {
    for (hosts, required, code) in [
        ("claude-code", "native", 0),
        ("claude-code, pi", "native", 1),
        ("pi", "adapter-backed", 0),
        ("dsh, pi", "conditional", 1),
    ] {
        let sandbox = Sandbox::with(
            hosts,
            &format!("guard: {{}}\nservers: {{ s: {{ command: x }} }}\nrequire: {{ hooks: {required} }}"),
        );
        sandbox.run("apply").exits(code);
        assert_eq!(sandbox.exists("adapters.lock"), code == 0, "{hosts}");
    }
    let shimmed = "servers: { s: { command: x, cwd: sub } }\nrequire: { servers: native }";
    Sandbox::with("claude-code", shimmed)
        .run("apply")
        .exits(1)
        .says("it is adapter-backed, and the manifest requires native");
}
