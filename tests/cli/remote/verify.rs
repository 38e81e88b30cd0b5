//! `verify` says why it cannot reach a server.

use serde_json::{Value, json};

use super::mock::{Mock, closed_address};
use super::{assert_has, networks};
use crate::support::Sandbox;

/// The report on this one server, after checking the exit status.
fn verified(server: Value, flags: &str, code: i32) -> Value {
    let sandbox = Sandbox::with("cursor", &format!("servers: {}", json!({"far": server})));
    sandbox.ok("apply");
    sandbox.run(&format!("verify --json {flags}")).exits(code).json()[0].take()
}

#[test]
fn a_failure_has_its_reason_and_a_login_is_no_failure() {
    let locked = Mock::new(|_, reply| reply.send(401, &["www-authenticate: Bearer"], ""));
    let (_server, secure, _) = networks::secure();
    let closed = format!("http://{}/", closed_address());
    for (server, outcome, reason) in [
        (json!({"url": closed}), "fail", "the connection was refused"),
        (json!({"url": closed, "transport": "sse"}), "fail", "the connection was refused"),
        (json!({"url": secure}), "fail", "unknown certificate"),
        (json!({"url": locked.url(), "headers": {"Authorization": "none"}}), "fail", "401 Unauthorized"),
        (json!({"url": locked.url()}), "unknown", "needs a login"),
        (json!({"url": locked.url(), "transport": "sse"}), "unknown", "needs a login"),
    ] {
        let report = verified(server, "", i32::from(outcome == "fail"));
        assert_eq!(report["checks"]["handshake"], outcome);
        assert_has(report["reasons"]["handshake"].as_str().unwrap(), reason);
    }
}

#[test]
fn a_server_that_has_no_initialize_passes() {
    let server = Mock::new(|request, reply| {
        if request.header("mcp-protocol-version") != "2026-07-28"
            || request.header("mcp-method") != request.method()
        {
            return reply
                .json(400, json!({"id": null, "error": {"code": -32020, "message": "headers are missing"}}));
        }
        let result = match request.method() {
            "server/discover" => {
                r#""supportedVersions":["2026-07-28"],"capabilities":{"tools":{}},"ttlMs":0,"cacheScope":"private""#
            }
            "tools/list" => {
                r#""tools":[{"name":"x","inputSchema":{"type":"object"}}],"ttlMs":0,"cacheScope":"private""#
            }
            _ => r#""content":[{"type":"text","text":"cut \ud83d"}]"#,
        };
        let id = &request.message["id"];
        reply.json(
            200,
            format!(r#"{{"jsonrpc":"2.0","id":{id},"result":{{"resultType":"complete",{result}}}}}"#),
        );
    });
    let report = verified(json!({"url": server.url()}), "--call x", 0);
    assert_eq!([&report["checks"]["handshake"], &report["checks"]["tool-call"]], ["pass"; 2]);
}
