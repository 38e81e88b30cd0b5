//! `add server`, by command, by address and from a registry on loopback.

use serde_json::{Value, json};

use crate::support::Sandbox;

#[test]
fn a_server_is_added_and_dropped() {
    let mine = "# ours\nhosts: [claude-code]\n";
    let sandbox = Sandbox::new();
    sandbox.write("adapters.yaml", mine).ok("add server docs --env KEY -- npx -y docs");
    sandbox.ok("add server web --url https://example.com --header 'Authorization: Bearer ${T}'");
    let servers = &sandbox.value(".mcp.json")["mcpServers"];
    assert_eq!(
        [&servers["docs"]["env"]["KEY"], &servers["web"]["headers"]["Authorization"]],
        ["${KEY}", "Bearer ${T}"]
    );
    sandbox.run("add server docs -- other").exits(1).says("`adapters drop docs`");
    sandbox
        .run("add server s --env API_KEY=hunter22x -- s")
        .exits(1)
        .says("a credential")
        .never_says("hunter");
    sandbox.run("drop doc").exits(1).says("did you mean `docs`?");
    sandbox.ok("drop docs");
    sandbox.ok("drop web");
    assert_eq!((sandbox.read("adapters.yaml").as_str(), sandbox.exists(".mcp.json")), (mine, false));
}

fn answer(url: &str) -> (u16, Value) {
    let package = json!({
        "registryType": "npm", "identifier": "files-mcp", "version": "1.2.0", "transport": {"type": "stdio"},
        "packageArguments": [{"type": "named", "name": "--root", "isRequired": true}, {"type": "positional", "value": "serve"}],
        "environmentVariables": [{"name": "KEY", "isSecret": true}, {"name": "MODE", "default": "fast"}, {"name": "RARE"}],
    });
    let header = json!({"name": "Authorization", "value": "Bearer {token}", "variables": {"token": {"isSecret": true}}});
    let remote = json!({"type": "sse", "url": "https://example.com/sse", "headers": [header]});
    let listed = |name: &str, next: &str| json!({"servers": [{"server": {"name": name}}], "metadata": {"nextCursor": next}});
    match url.strip_prefix("/v0.1/servers").unwrap() {
        "/io.acme%2Ffiles/versions/latest" => {
            (200, json!({"server": {"name": "io.acme/files", "packages": [package]}}))
        }
        "/io.acme%2Fweb/versions/2.0" => {
            (200, json!({"server": {"name": "io.acme/web", "remotes": [remote]}}))
        }
        "/io.acme%2Fcrate/versions/latest" => {
            (200, json!({"server": {"name": "io.acme/crate", "packages": [{"registryType": "cargo"}]}}))
        }
        "/broken/versions/latest" => (500, json!({})),
        "?search=files&version=latest" => (200, listed("io.acme/files", "2")),
        // The last page names itself as the next.
        "?search=files&version=latest&cursor=2" => (200, listed("io.other/files", "2")),
        search if search.starts_with('?') => (200, json!({"servers": []})),
        _ => (404, json!({})),
    }
}

#[test]
fn a_server_comes_from_the_registry() {
    let registry = tiny_http::Server::http("127.0.0.1:0").unwrap();
    let mut sandbox = Sandbox::with("claude-code", "");
    sandbox.set("ADAPTERS_REGISTRY", format!("http://{}", registry.server_addr()));
    std::thread::spawn(move || {
        for request in registry.incoming_requests() {
            let (status, body) = answer(request.url());
            request
                .respond(tiny_http::Response::from_string(body.to_string()).with_status_code(status))
                .unwrap();
        }
    });
    for (name, expected) in [
        ("io.acme/files", "--allow-code"),
        ("files", "io.other/files"),
        ("nothing", "it has no server `nothing`"),
        ("broken", "it answered 500"),
        ("io.acme/crate", "no package of npm"),
    ] {
        sandbox.run(&format!("add server {name}")).exits(1).says(expected);
    }
    sandbox.ok("add server io.acme/files --allow-code");
    sandbox.ok("add server io.acme/web@2.0 --allow-code");
    assert_eq!(
        sandbox.value("adapters.yaml")["servers"],
        json!({
            "files": {
                "command": "npx", "args": ["-y", "files-mcp@1.2.0", "--root", "${FILES_ROOT}", "serve"],
                "env": {"KEY": "${KEY}", "MODE": "${MODE:-fast}"},
            },
            "web": {"url": "https://example.com/sse", "transport": "sse", "headers": {"Authorization": "Bearer ${WEB_TOKEN}"}},
        })
    );
}
