//! A login and the bridge's needs, in each host's own spelling.

use serde_json::{Value, json};

use crate::support::Sandbox;

const URL: &str = "https://chat.example/mcp";
/// As long and as random as a credential, and none.
const ID: &str = "4f9Kq2Lm8Zx7Cv6Bn5Md4Sa3Wp2Er1Ty";

const FILES: [(&str, &str, &str); 13] = [
    ("claude-code", ".mcp.json", "mcpServers"),
    ("cline", "~/.cline/data/settings/cline_mcp_settings.json", "mcpServers"),
    ("codex", ".codex/config.toml", "mcp_servers"),
    ("copilot-cli", ".mcp.json", "mcpServers"),
    ("cursor", ".cursor/mcp.json", "mcpServers"),
    ("droid", ".factory/mcp.json", "mcpServers"),
    ("gemini", ".gemini/settings.json", "mcpServers"),
    ("grok", ".grok/config.toml", "mcp_servers"),
    ("kimi-code", ".kimi-code/mcp.json", "mcpServers"),
    ("opencode", "opencode.json", "mcp"),
    ("pi", ".pi/mcp.json", "mcpServers"),
    ("qwen-code", ".qwen/settings.json", "mcpServers"),
    ("vscode", ".vscode/mcp.json", "servers"),
];

#[test]
fn each_host_gets_a_login_in_its_own_keys_or_the_bridge_and_it_imports_back() {
    let logins = json!({
        "any": true,
        "public": {"client_id": ID, "callback_port": 4567},
        "scoped": {"scopes": ["read", "write"]},
        "private": {"client_id": ID, "client_secret": "${SECRET}", "scopes": ["read"]},
    });
    let logins = logins.as_object().unwrap();
    let servers: Value =
        logins.iter().map(|(name, oauth)| (name.clone(), json!({"url": URL, "oauth": oauth}))).collect();
    let mut table = String::new();
    for (host, file, key) in FILES {
        let scope = if file.starts_with('~') { "--scope user" } else { "" };
        let manifest = if scope.is_empty() { "adapters.yaml" } else { "@config/adapters.yaml" };
        let mut sandbox = Sandbox::new().with_path();
        sandbox.write(manifest, json!({"hosts": [host], "servers": servers}).to_string());
        let said = sandbox.apply(scope).text();
        sandbox.set("SECRET", "x").run(&format!("doctor {scope}")).never_says("credential");
        let other = Sandbox::new();
        other
            .write(manifest, format!("hosts: [{host}]\n"))
            .write(file, sandbox.read(file))
            .ok(&format!("import {scope}"));
        for (name, oauth) in logins {
            let entry = &sandbox.value(file)[key][name];
            let shown = if entry["command"].is_null() { entry.to_string() } else { "bridge".to_owned() };
            table += &format!("{host} {name}: {}\n", shown.replace(ID, "ID").replace(URL, "URL"));
            let (mut expected, imported) = (oauth.clone(), &other.value(manifest)["servers"][name]["oauth"]);
            if name == "public" && said.contains("the callback port of server public") {
                expected.as_object_mut().unwrap().remove("callback_port");
            }
            assert!(
                *imported == expected || name == "any" && imported.is_null(),
                "{host} {name}: {imported}"
            );
        }
    }
    insta::assert_snapshot!(table);
}

#[test]
fn one_login_in_several_spellings_is_one_server_and_stays_as_written() {
    let files = [
        (".mcp.json", json!({"type": "http", "url": URL, "oauth": {"clientId": ID, "callbackPort": 4567}})),
        (".cursor/mcp.json", json!({"url": URL, "auth": {"CLIENT_ID": ID}})),
    ];
    let sandbox = Sandbox::with("claude-code, cursor", "");
    for (file, entry) in &files {
        sandbox.write(file, json!({"mcpServers": {"chat": entry}}).to_string());
    }
    sandbox.ok("import").never_says("credential");
    let expected = json!({"url": URL, "oauth": {"client_id": ID, "callback_port": 4567}});
    assert_eq!(sandbox.value("adapters.yaml")["servers"]["chat"], expected);
    sandbox.apply("").says("skip: the callback port of server chat for cursor");
    for (file, entry) in &files {
        assert_eq!(sandbox.value(file)["mcpServers"]["chat"], *entry);
    }

    sandbox.edit("adapters.yaml", "cursor", "cursor, copilot-cli").apply("");
    let shared = &sandbox.value(".mcp.json")["mcpServers"]["chat"];
    assert_eq!([&shared["oauth"]["clientId"], &shared["oauthClientId"]], [ID; 2]);
}

#[test]
fn import_puts_no_bridge_before_a_host_that_did_without() {
    let sandbox = Sandbox::with("gemini, junie", "");
    let (plain, switched_on) = (json!({"url": URL}), json!({"httpUrl": URL, "oauth": {"enabled": true}}));
    let files = [(super::JUNIE, plain), (".gemini/settings.json", switched_on)];
    for (file, entry) in &files {
        sandbox.write(file, json!({"mcpServers": {"chat": entry}}).to_string());
    }
    sandbox.ok("import");
    sandbox.apply("");
    for (file, entry) in &files {
        assert_eq!(sandbox.value(file)["mcpServers"]["chat"], *entry);
    }
}

#[test]
fn a_literal_client_secret_becomes_a_reference_and_a_hosts_own_keys_stay() {
    let servers = json!({
        "chat": {"type": "remote", "url": URL, "oauth": {"clientId": "a", "clientSecret": "made-up-value"}},
        "open": {"type": "remote", "url": URL, "oauth": false},
    });
    let sandbox = Sandbox::with("opencode, claude-code", "");
    sandbox
        .write("opencode.json", json!({"mcp": servers}).to_string())
        .ok("import")
        .says("CHAT_CLIENT_SECRET");
    sandbox.apply("");
    assert_eq!(sandbox.value("opencode.json")["mcp"], servers);
    assert!(!(sandbox.read("adapters.yaml") + &sandbox.read(".mcp.json")).contains("made-up-value"));
}

#[test]
fn a_key_that_only_one_host_understands_keeps_the_server_from_the_others() {
    let entry = json!({"type": "http", "url": URL, "headersHelper": "./headers.sh"});
    let sandbox = Sandbox::with("claude-code, codex", "");
    sandbox.write(".mcp.json", json!({"mcpServers": {"chat": entry}}).to_string()).ok("import");
    sandbox.apply("").says("server chat for codex: it relies on `headersHelper`");
    assert!(!sandbox.exists(".codex/config.toml"));
    assert_eq!(sandbox.value(".mcp.json")["mcpServers"]["chat"], entry);

    let plan = |hosts: &str, keys: &str| {
        Sandbox::with(hosts, &format!("servers: {{ chat: {{ url: '{URL}', {keys} }} }}")).ok("plan")
    };
    let helper = "extra: { claude-code: { headersHelper: x } }";
    plan("codex", &format!("{helper}, hosts: [codex]")).never_says("headersHelper");
    plan("claude-code", &format!("{helper}, tools: {{ allow: [a] }}"))
        .says("a shim does not know `headersHelper`");
    plan("codex", "extra: { gemini: { authProviderType: google_credentials } }").says("`authProviderType`");
    plan("codex", "extra: { gemini: { authProviderType: dynamic_discovery } }")
        .never_says("authProviderType");
}

#[test]
fn a_bridge_asks_for_the_proxy_variables_where_an_unset_one_does_no_harm() {
    let servers = format!("servers: {{ far: {{ url: '{URL}', transport: sse, tools: {{ deny: [x] }} }} }}");
    let sandbox = Sandbox::with("codex, cursor, vscode", &servers);
    sandbox.apply("");
    let names = &sandbox.value(".codex/config.toml")["mcp_servers"]["far"]["env_vars"];
    for name in ["HTTPS_PROXY", "no_proxy", "NODE_EXTRA_CA_CERTS"] {
        assert!(names.as_array().unwrap().contains(&name.into()));
        assert_eq!(
            sandbox.value(".cursor/mcp.json")["mcpServers"]["far"]["env"][name],
            format!("${{{name}:-}}")
        );
    }
    sandbox.run("doctor").never_says("PROXY");
}

#[test]
fn a_login_that_cannot_work_is_refused_with_its_place() {
    for (server, message) in [
        (json!({"command": "a", "oauth": true}), "a program has no `oauth`"),
        (
            json!({"url": URL, "oauth": true, "headers": {"authorization": "${A}"}}),
            "takes the place of a login",
        ),
        (json!({"url": URL, "oauth": {"client_secret": "${A}"}}), "add `client_id`"),
        (json!({"url": URL, "oauth": {"callback_port": 70000}}), "65535"),
        (json!({"url": URL, "oauth": {"clientId": "a"}}), "`client_id`"),
    ] {
        let sandbox = Sandbox::with("codex", &format!("servers: {{ a: {server} }}"));
        sandbox.run("apply").exits(1).says(message).says("adapters.yaml:2");
    }
}
