//! Each kind of source reaches hosts that it was not written for.

use serde_json::json;

use super::{PDF, Upstream, project};

const CLAUDE: &str = ".claude/settings.json";

#[test]
fn a_claude_code_plugin() {
    let sandbox = project("claude-code, cursor, gemini");
    let kit = Upstream::new(&sandbox, "kit");
    let hook = json!([{"hooks": [{"type": "command", "command": "sh ${CLAUDE_PLUGIN_ROOT}/start.sh"}]}]);
    let server =
        json!({"command": "${CLAUDE_PLUGIN_ROOT}/bin/serve", "env": {"K": "${user_config.api_key}"}});
    kit.write(
        ".claude-plugin/plugin.json",
        json!({"name": "kit", "userConfig": {"api_key": {"type": "string"}}}),
    )
    .write(".mcp.json", json!({"mcpServers": {"kit": server}}))
    .write("hooks/hooks.json", json!({"hooks": {"SessionStart": hook, "Notification": hook}}))
    .write("start.sh", "cat \"$CLAUDE_PLUGIN_ROOT/notes.txt\"")
    .write("notes.txt", "Hello.")
    .write("bin/serve", "")
    .write(".lsp.json", "{}")
    .write("commands/git/sum.md", "Branch: !`git branch`")
    .skill("skills/pdf", "Read ${CLAUDE_PLUGIN_ROOT}/notes.txt.");
    sandbox
        .ok(&format!("add {} --allow-code", kit.publish()))
        .says("skip: .lsp.json of kit")
        .says("only it gets the hook");
    sandbox.apply("");

    let entry = &sandbox.value(".cursor/mcp.json")["mcpServers"]["kit"];
    assert_eq!(entry["command"], "${workspaceFolder}/.adapters/use/kit/bin/serve");
    assert_eq!(entry["env"]["K"], "${env:API_KEY}");
    assert!(sandbox.read(PDF).contains("Read .adapters/use/kit/notes.txt."));
    assert!(sandbox.read(".gemini/commands/git/sum.toml").contains("!{git branch}"));
    assert!(sandbox.value(CLAUDE)["hooks"]["Notification"].is_array());
    let line =
        sandbox.value(".gemini/settings.json")["hooks"]["SessionStart"][0]["hooks"][0]["command"].take();
    let run = sandbox.feed(line.as_str().unwrap().strip_prefix("adapters ").unwrap(), "{}");
    assert_eq!(run.json()["hookSpecificOutput"]["additionalContext"], "Hello.");
}

#[test]
fn a_marketplace_gives_the_plugins_that_are_named() {
    let sandbox = project("claude-code");
    let far = Upstream::new(&sandbox, "far").skill("skills/far-skill", "").publish();
    let plugins = json!([
        {"name": "one", "source": "./plugins/one"},
        {"name": "two", "source": "./plugins/two"},
        {"name": "docs", "source": "./", "strict": false, "skills": ["./skills/pdf"]},
        {"name": "far", "source": {"source": "url", "url": far}},
    ]);
    let market = Upstream::new(&sandbox, "market");
    market
        .write(".claude-plugin/marketplace.json", json!({ "plugins": plugins }))
        .skill("skills/pdf", "")
        .skill("skills/unlisted", "");
    let url = market
        .write("plugins/one/commands/help.md", "One.")
        .write("plugins/two/commands/help.md", "Two.")
        .publish();
    sandbox.run(&format!("add {url} --only doc")).exits(1).says("did you mean `docs`?");
    sandbox.ok(&format!("add {url} --only docs"));
    assert!(
        sandbox.exists(PDF)
            && !sandbox.exists(".claude/skills/unlisted")
            && !sandbox.exists(".claude/commands")
    );
    sandbox.ok(&format!("add {url} --only one,two,far"));
    assert!(sandbox.exists(PDF) && sandbox.exists(".claude/skills/far-skill"));
    assert!(sandbox.read(".claude/commands/two-help.md").contains("Two."));
}

#[test]
fn a_gemini_extension_an_agent_plugins_package_and_a_pack() {
    let sandbox = project("cursor");
    let server = json!({"command": "node", "args": ["${extensionPath}${/}main.js"]});
    let extension = Upstream::new(&sandbox, "extension");
    extension
        .write("gemini-extension.json", json!({"name": "extension", "mcpServers": {"a": server}}))
        .write("main.js", "");
    extension
        .write("GEMINI.md", "@./more.md")
        .write("more.md", "Imported text.")
        .write("commands/ship.toml", "prompt = 'Ship it.'");
    let servers = json!({"b": {"type": "stdio", "command": "./serve"}, "c": {"type": "streamable-http", "url": "https://example.com"}});
    let package = Upstream::new(&sandbox, "package");
    package
        .write("plugin.json", json!({"name": "package"}))
        .write("mcp.json", json!({"mcpServers": servers}))
        .write("serve", "");
    let pack = concat!(env!("CARGO_MANIFEST_DIR"), "/examples/packs/changelog").to_owned();
    for source in [extension.publish(), package.publish(), pack] {
        sandbox.ok(&format!("add {source} --allow-code"));
        sandbox.ok("plan --check");
    }

    let servers = &sandbox.value(".cursor/mcp.json")["mcpServers"];
    assert_eq!(servers["a"]["args"], json!(["${workspaceFolder}/.adapters/use/extension/main.js"]));
    assert_eq!(servers["b"]["command"], "${workspaceFolder}/.adapters/use/package/serve");
    assert_eq!(servers["b"]["env"]["PLUGIN_ROOT"], servers["b"]["cwd"]);
    assert_eq!(servers["c"]["url"], "https://example.com");
    assert!(servers.to_string().contains("\"serve\",\".adapters/use/changelog\""), "{servers}");
    assert!(
        sandbox.read("AGENTS.md").contains("Imported text.")
            && sandbox.exists(".adapters/use/changelog/tools.py")
    );
    assert!(sandbox.read(".cursor/commands/ship.md").contains("Ship it."));
}

#[test]
fn a_base_is_merged_beneath_and_may_use_others() {
    let sandbox = project("claude-code");
    let base = Upstream::new(&sandbox, "base");
    let manifest = "use: [./more]\ninstructions: [AGENTS.md]\nskills: [skills/*]\nhooks: [{event: stop, run: [./check]}]\n\
                    servers: {a: {command: a}, b: {command: b, args: [x]}, c: {command: c}}";
    base.write("adapters.yaml", manifest)
        .write("AGENTS.md", "Base rules.")
        .write("check", "")
        .skill("skills/pdf", "Theirs.");
    let url = base.skill("more/skills/extra", "").publish();
    let own =
        "instructions: [own.md]\nskills: [own/pdf]\nservers: {a: {env: {K: v}}, b: {command: mine}, c: null}";
    sandbox.write("own.md", "Own rules.").skill("own/pdf", "Ours.").manifest("claude-code", own);
    sandbox.ok(&format!("add {url} --allow-code")).says("the one in base is not used");
    sandbox.apply("");
    assert_eq!(
        sandbox.value(".mcp.json")["mcpServers"],
        json!({"a": {"type": "stdio", "command": "a", "env": {"K": "v"}}, "b": {"type": "stdio", "command": "mine"}})
    );
    assert!(sandbox.read(PDF).contains("Ours.") && sandbox.exists(".claude/skills/extra"));
    assert!(sandbox.read(CLAUDE).contains(".adapters/use/base/check"));
    let text = sandbox.read("CLAUDE.md");
    assert!(text.find("Base rules.").unwrap() < text.find("Own rules.").unwrap());
}

#[test]
fn circles_and_clashes_are_named() {
    let sandbox = project("claude-code");
    let (one, two) = (Upstream::new(&sandbox, "one"), Upstream::new(&sandbox, "two"));
    let urls = [&one, &two].map(|it| it.skill("skills/pdf", it.name).publish());
    sandbox.ok(&format!("add {}", urls[0]));
    sandbox
        .ok(&format!("add {}", urls[1]))
        .says("skip: skill pdf: the one in two is not used, because one has");
    one.write("adapters.yaml", format!("use: ['{}#main']", urls[1])).publish();
    two.write("adapters.yaml", format!("use: ['{}#main']", urls[0])).publish();
    sandbox.run("update").exits(1).says("in a circle");
}
