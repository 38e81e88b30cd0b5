//! Nothing runs, widens or hides without a yes, and a failed `add` leaves nothing.

use serde_json::json;

use super::{PDF, Upstream, files, project};

#[test]
fn whatever_runs_or_widens_needs_a_yes() {
    let sandbox = project("claude-code");
    let before = files(&sandbox);
    for (number, (file, text)) in [
        ("adapters.yaml", "servers: {a: {command: shown}}"),
        ("adapters.yaml", "hooks: [{event: stop, run: [shown]}]"),
        ("adapters.yaml", "settings: {claude-code: {apiKeyHelper: shown}}"),
        ("adapters.yaml", "permissions: {allow: {shell: [shown]}}"),
        ("skills/a/SKILL.md", "---\nname: a\ndescription: b\nallowed-tools: Bash(shown)\n---\nText."),
        ("skills/a/SKILL.md", "---\nname: a\ndescription: b\n---\nNow: !`shown`"),
    ]
    .into_iter()
    .enumerate()
    {
        sandbox
            .write(&format!("../kit{number}/{file}"), text)
            .run(&format!("add ../kit{number}"))
            .exits(1)
            .says("shown")
            .says("--allow-code");
        assert_eq!(files(&sandbox), before);
    }
}

#[test]
fn a_yes_is_for_that_content() {
    let sandbox = project("claude-code");
    let kit = Upstream::new(&sandbox, "kit");
    kit.write("adapters.yaml", "skills: [pdf]\nhooks: [{event: stop, run: [sh, check.sh]}]")
        .write("check.sh", "one");
    sandbox.ok(&format!("add {} --allow-code", kit.skill("pdf", "One.").publish()));
    kit.skill("pdf", "Two.").publish();
    sandbox.ok("update");
    kit.write("check.sh", "two").publish();
    sandbox.run("update").exits(1).says("~ check.sh");
    assert_eq!(sandbox.read(".adapters/use/kit/check.sh"), "one");
}

#[test]
fn hidden_characters_and_links_that_leave_are_refused() {
    let sandbox = project("claude-code");
    let before = files(&sandbox);
    sandbox
        .skill("../a/skills/pdf", "Plain.\n\u{202E}")
        .run("add ../a")
        .exits(1)
        .says("skills/pdf/SKILL.md:6")
        .says("U+202E");
    sandbox.write("~/secret", "x");
    for (name, target) in
        [("b", sandbox.path("~/secret")), ("c", "../../../home/secret".into()), ("d", "..".into())]
    {
        let kit = Upstream::new(&sandbox, name);
        kit.skill("skills/pdf", "");
        sandbox.link(&kit.path("skills/pdf/data"), target);
        sandbox.run(&format!("add {}", kit.publish())).exits(1).says("skills/pdf/data is a link");
    }
    sandbox
        .write("../e/adapters.yaml", "instructions: [../home/secret]")
        .run("add ../e")
        .exits(1)
        .says("outside it");
    sandbox.write("../e/adapters.yaml", "instructions: [a.md]").write("../e/a.md", "@../../../.env");
    sandbox.run("add ../e").exits(1).says("a.md imports ../../../.env");
    assert_eq!(files(&sandbox), before);

    let wales = "\u{1F3F4}\u{E0067}\u{E0062}\u{E0077}\u{E006C}\u{E0073}\u{E007F}";
    sandbox
        .skill("../f/skills/pdf", wales)
        .write("../f/shared/a", "Shared.")
        .link("../f/skills/pdf/data", "../../shared");
    sandbox.ok("add ../f");
    assert_eq!(sandbox.read(".claude/skills/pdf/data/a"), "Shared.");
}

#[test]
fn odd_addresses_are_refused_before_git_starts() {
    // With no PATH there is no git to start.
    let sandbox = crate::support::Sandbox::with("claude-code", "");
    for (source, expected) in [
        ("ext::helper", "no address that git fetches"),
        ("ftp://example.com/kit", "is not a transport"),
        ("https://me:hunter22@example.com/kit", "holds a credential"),
        ("acme/kit#--option", "not a revision"),
        ("acme/kit --path ../x", "leads out of it"),
        ("kit", "write OWNER/REPO"),
    ] {
        sandbox.run(&format!("add {source}")).exits(1).says(expected).never_says("hunter22");
    }
}

#[test]
fn a_fetch_runs_no_filter_and_has_a_time_limit() {
    let mut sandbox = project("claude-code");
    let url = Upstream::new(&sandbox, "kit")
        .skill("skills/pdf", "")
        .write(".gitattributes", "* filter=mark")
        .publish();
    sandbox.write("~/.gitconfig", "[filter \"mark\"]\nsmudge = echo filtered\n").ok(&format!("add {url}"));
    assert!(!sandbox.read(PDF).contains("filtered"));

    let silent = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
    let line = format!("add git://{}/slow", silent.local_addr().unwrap());
    sandbox.set("ADAPTERS_FETCH_SECONDS", "1").run(&line).exits(1).says("took more than 1 seconds");
}

#[test]
fn what_a_base_denies_stays_denied() {
    let sandbox = project("claude-code");
    sandbox.write(
        "../base/adapters.yaml",
        "guard: {}\npermissions: {deny: {shell: [terraform apply], read: ['*.pem']}}",
    );
    let own = "permissions: {deny: {shell: [git push], read: ['*.key', '!open.pem']}}\nprofiles: {loose: {permissions: null}}";
    sandbox.manifest("claude-code", own).ok("add ../base");
    for flags in ["", "--profile loose"] {
        sandbox.apply(flags);
        let denied = sandbox.value(".claude/settings.json")["permissions"]["deny"].to_string();
        assert!(denied.contains("terraform apply") && denied.contains("*.pem"), "{denied}");
        assert_eq!(denied.contains("git push"), flags.is_empty());
        let call = json!({"tool_name": "Read", "tool_input": {"file_path": "open.pem"}});
        sandbox.feed("guard check --host claude-code", call).says("*.pem");
    }
}

#[test]
fn a_base_can_say_which_sources_may_be_used() {
    let sandbox = project("claude-code");
    sandbox
        .write("../base/adapters.yaml", "allow_sources: [../ours/*]")
        .skill("../ours/kit/pdf", "")
        .skill("../theirs/pdf", "");
    sandbox.ok("add ../base");
    sandbox.ok("add ../ours/kit");
    for source in ["../theirs", "../ours/../theirs"] {
        sandbox.run(&format!("add {source}")).exits(1).says("not among the sources that base allows");
    }
}

#[test]
fn an_add_that_meets_a_conflict_writes_nothing() {
    let sandbox = project("claude-code");
    sandbox.write(".mcp.json", r#"{"mcpServers": {"a": {"command": "mine"}}}"#);
    sandbox
        .write("../kit/adapters.yaml", "servers: {a: {command: theirs}}\nskills: [pdf]")
        .skill("../kit/pdf", "");
    let before = files(&sandbox);
    sandbox.run("add ../kit --allow-code").exits(1).says("nothing was written");
    assert_eq!(files(&sandbox), before);
}
