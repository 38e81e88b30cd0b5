//! The managed region, and the user's own text staying visible.

use crate::support::Sandbox;

fn project(hosts: &str) -> Sandbox {
    let sandbox = Sandbox::with(hosts, "instructions: [instructions.md]");
    sandbox.write("instructions.md", "Be brief.\n");
    sandbox
}

/// The lines of a file, less our markers and empty ones.
fn lines(sandbox: &Sandbox, name: &str) -> Vec<String> {
    sandbox
        .read(name)
        .lines()
        .filter(|line| !line.is_empty() && !line.starts_with("<!--"))
        .map(String::from)
        .collect()
}

#[test]
fn the_text_stands_once_and_other_files_import_it() {
    let sandbox = project("claude-code, codex, gemini, qwen-code, copilot-cli");
    sandbox.apply("");
    assert_eq!(lines(&sandbox, "AGENTS.md"), ["Be brief."]);
    assert_eq!(lines(&sandbox, "CLAUDE.md"), ["@AGENTS.md"]);
    assert_eq!(lines(&sandbox, "GEMINI.md"), ["@AGENTS.md"]);
    assert!(!sandbox.exists("QWEN.md") && !sandbox.exists(".github"));
}

#[test]
fn text_around_the_region_is_the_users() {
    let sandbox = project("codex");
    sandbox.write("AGENTS.md", "# Mine\r\n").apply("");
    sandbox
        .write("AGENTS.md", sandbox.read("AGENTS.md") + "Later.\r\n")
        .write("instructions.md", "Be kind.")
        .apply("");
    assert_eq!(lines(&sandbox, "AGENTS.md"), ["# Mine", "Be kind.", "Later."]);
    sandbox.ok("remove");
    assert_eq!(sandbox.read("AGENTS.md"), "# Mine\r\nLater.\r\n");
}

#[test]
fn a_new_file_imports_the_one_that_it_hides() {
    let sandbox = project("claude-code");
    sandbox.write("AGENTS.md", "Mine.\n").apply("");
    assert_eq!(lines(&sandbox, "CLAUDE.md"), ["@AGENTS.md", "Be brief."]);
    assert_eq!(sandbox.read("AGENTS.md"), "Mine.\n");
}

#[test]
fn a_file_that_would_be_hidden_is_used_or_else_carried() {
    let sandbox = project("opencode");
    sandbox.write("CLAUDE.md", "Mine.\n").apply("");
    assert!(!sandbox.exists("AGENTS.md"));
    sandbox
        .edit("adapters.yaml", "opencode", "opencode, codex, claude-code")
        .apply("")
        .says("AGENTS.md hides CLAUDE.md");
    assert_eq!(lines(&sandbox, "AGENTS.md"), ["Mine.", "Be brief."]);
    assert_eq!(lines(&sandbox, "CLAUDE.md"), ["Mine.", "Be brief."]);
}

#[test]
fn the_file_that_wins_today_gets_the_text() {
    let sandbox = project("codex");
    sandbox.write("AGENTS.override.md", "Mine.\n").apply("");
    assert_eq!(lines(&sandbox, "AGENTS.override.md"), ["Mine.", "Be brief."]);
    assert!(!sandbox.exists("AGENTS.md"));
}

#[test]
fn the_users_own_import_is_relied_on() {
    let sandbox = project("claude-code, codex");
    sandbox.write("CLAUDE.md", "@AGENTS.md\n").write("AGENTS.md", "Mine.\n").apply("");
    assert_eq!(sandbox.read("CLAUDE.md"), "@AGENTS.md\n");
    assert_eq!(lines(&sandbox, "AGENTS.md"), ["Mine.", "Be brief."]);
}

#[test]
fn a_source_that_is_a_hosts_file_is_not_doubled() {
    let sandbox = Sandbox::with("claude-code, codex", "instructions: [AGENTS.md]");
    sandbox.write("AGENTS.md", "Mine.\n").apply("");
    assert_eq!(sandbox.read("AGENTS.md"), "Mine.\n");
    assert_eq!(lines(&sandbox, "CLAUDE.md"), ["@AGENTS.md"]);
}

#[cfg(unix)]
#[test]
fn files_that_are_linked_together_get_the_text_once() {
    let sandbox = project("claude-code, codex");
    sandbox.write("AGENTS.md", "Mine.\n").link("CLAUDE.md", "AGENTS.md").apply("");
    assert_eq!(lines(&sandbox, "CLAUDE.md"), ["Mine.", "Be brief."]);
    assert!(sandbox.path("CLAUDE.md").is_symlink());
}

#[test]
fn an_edited_or_broken_region_is_kept() {
    let sandbox = project("codex");
    sandbox.apply("");
    sandbox.edit("AGENTS.md", "brief", "short").run("apply").exits(1).says("edited by hand");
    sandbox
        .edit("AGENTS.md", "<!-- adapters:end -->", "")
        .run("apply --force")
        .exits(1)
        .says("AGENTS.md:1:1");
    assert_eq!(lines(&sandbox, "AGENTS.md"), ["Be short."]);
}

#[test]
fn text_past_a_hosts_limit_is_spoken_of() {
    let sandbox = project("codex");
    sandbox.write("instructions.md", "word ".repeat(7000)).apply("").says("only the first 32768 bytes");
}

#[test]
fn what_a_file_already_says_is_not_said_again() {
    let sandbox = Sandbox::with("claude-code, codex, gemini", "instructions: [shared.md, more.md]");
    sandbox.write("shared.md", "Shared.\n").write("more.md", "More.\n");
    sandbox.write("CLAUDE.md", "Shared.\n\nMore.\n").write("AGENTS.md", "Shared.\n").apply("");
    assert_eq!(sandbox.read("CLAUDE.md"), "Shared.\n\nMore.\n");
    assert_eq!(lines(&sandbox, "AGENTS.md"), ["Shared.", "More."]);
    assert_eq!(lines(&sandbox, "GEMINI.md"), ["@AGENTS.md"]);
    sandbox.ok("plan --check");
}

#[test]
fn a_rule_for_one_host_stays_in_that_hosts_own_file() {
    let sandbox = Sandbox::with("cursor, codex", "instructions: [one.md]");
    sandbox.write("one.md", "---\nglobs: '*.ts'\nhosts: [cursor]\n---\nFor one.\n").apply("");
    assert!(sandbox.read(".cursor/rules/one.mdc").contains("For one.") && !sandbox.exists("AGENTS.md"));
}

#[test]
fn a_rule_that_would_be_cut_off_is_pointed_to() {
    let sandbox = Sandbox::with("codex", "instructions: [.claude/rules/*.md]");
    sandbox.write(".claude/rules/a.md", "Short.").write(".claude/rules/b.md", "word ".repeat(7000)).apply("");
    assert_eq!(lines(&sandbox, "AGENTS.md"), ["Short.", "- Before any work, read `.claude/rules/b.md`."]);
}

#[cfg(unix)]
#[test]
fn links_at_the_root_do_not_change_where_a_folders_files_are() {
    let sandbox = Sandbox::with("claude-code, codex", "instructions: [AGENTS.md, web/AGENTS.md]");
    sandbox
        .write("docs/agents.md", "Root.\n")
        .link("AGENTS.md", "docs/agents.md")
        .link("CLAUDE.md", "AGENTS.md");
    sandbox.write("web/AGENTS.md", "Web.\n").apply("");
    assert_eq!(lines(&sandbox, "web/CLAUDE.md"), ["@AGENTS.md"]);
    assert_eq!(lines(&sandbox, "CLAUDE.md").len(), 2);
}
