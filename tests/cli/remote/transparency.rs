//! Messages pass through a shim as they came.

use serde_json::json;

use super::mock::Mock;
use super::{Shim, assert_has, bridge, request};
use crate::support::Sandbox;

/// What parsing and writing again would change or refuse.
fn awkward() -> String {
    let deep = format!("{}{}", "[".repeat(300), "]".repeat(300));
    format!(
        r#""task":{{"ttl":1}}, "n":[0.7,1.0,1e999,12345678901234567890123],"cut \ud83d":"\ude00 \\ud83d \u00e9","deep":{deep}"#
    )
}

#[test]
fn the_bridge_changes_no_byte_in_either_direction() {
    let call =
        format!(r#"{{"method":"tools/call","params":{{"name":"x",{}}},"id":7,"jsonrpc":"2.0"}}"#, awkward());
    let answer = format!(r#"{{"result":{{{}}},"id":7,"jsonrpc":"2.0","new":true}}"#, awkward());
    for is_streamed in [false, true] {
        let sent = answer.clone();
        let server = Mock::new(move |_, reply| {
            if !is_streamed {
                return reply.json(200, &sent);
            }
            reply.open_events();
            reply.event(format!("data: {sent}"));
        });
        let mut shim = bridge(&format!("{} --deny=y", server.url()));
        shim.send(&call);
        assert_eq!(shim.line(), answer);
        assert_eq!(server.seen()[0].body, call);
    }
}

#[cfg(unix)]
#[test]
fn a_filtering_shim_changes_no_byte_but_the_tools_that_are_off() {
    let sandbox = Sandbox::new().with_path();
    let mut echo = Shim::start(&sandbox, "shim exec --deny=off -- cat");
    let call = format!(r#"{{"id":"\ud83d","method":"tools/call","params":{{"name":"on",{}}}}}"#, awkward());
    echo.send(&call);
    assert_eq!(echo.line(), call);
    let on = format!(r#"{{"name":"on",{}}}"#, awkward());
    let list = |tools: &str| format!(r#"{{"id":2,"result":{{"a":"\ud83d", "tools":[{tools}], "b":0.70}}}}"#);
    echo.send(list(&format!(r#"{{"name":"\u006fff"}},{on}"#)));
    assert_eq!(echo.line(), list(&on));
    echo.send(r#"{"id":3,"method":"tools/call","params":{"name":"\u006fff","a":"\ud83d"}}"#);
    assert_has(&echo.line(), "switched off");
}

#[test]
fn a_reply_of_20_mib_arrives() {
    let server = Mock::new(|_, reply| {
        reply.open_events();
        reply.event(format!(r#"data: {{"id":"ping","result":"{}"}}"#, "x".repeat(20 << 20)));
    });
    let mut shim = bridge(&server.url());
    shim.send(request("ping", "ping"));
    assert!(shim.line().len() > 20 << 20);
}

#[test]
fn an_indented_body_or_a_batch_becomes_one_message_a_line() {
    let server = Mock::new(|request, reply| {
        reply.json(200, format!("{:#}\r\n", json!([{"method": "notifications/progress"}, request.answer()])));
    });
    let mut shim = bridge(&server.url());
    assert_eq!(shim.ask("ping")["method"], "notifications/progress");
    assert_eq!(shim.next()["id"], "ping");
}

#[test]
fn a_servers_error_is_changed_only_where_it_repeats_a_secret() {
    let server = Mock::new(|request, reply| {
        let message = format!("key: 0123456789abcdef01234567 is not {}", request.header("x-key"));
        reply.json(400, json!({"id": request.message["id"], "error": {"code": -7, "message": message}}));
    });
    let mut sandbox = Sandbox::new();
    sandbox.set("KEY", "made-up-value");
    let answer =
        Shim::start(&sandbox, &format!("shim bridge {} --header=X-Key=@{{KEY}}", server.url())).ask("ping");
    assert_eq!(
        answer["error"],
        json!({"code": -7, "message": "key: 0123456789abcdef01234567 is not <hidden>"})
    );
}

#[test]
fn half_an_emoji_stops_no_config_no_tool_call_and_no_server_of_ours() {
    let sandbox = Sandbox::with("claude-code", "servers: { a: { command: a-mcp } }\nguard: {}");
    sandbox.write(".mcp.json", r#"{"note": "cut \ud83d \\ud83d \ud83d\ude00", "mcpServers": {}}"#).apply("");
    assert_has(&sandbox.read(".mcp.json"), r#""cut \ud83d \\ud83d \ud83d\ude00""#);
    assert_eq!(sandbox.value(".mcp.json")["note"], "cut \u{fffd} \\ud83d 😀");

    let call = |command: &str| {
        format!(
            r#"{{"hook_event_name":"PreToolUse","tool_name":"Bash","tool_input":{{"command":"{command}"}}}}"#
        )
    };
    sandbox.feed("guard check --host claude-code", call(r"echo \ud83d")).exits(0).never_says("deny");
    sandbox
        .feed("guard check --host claude-code", call(r"git reset --hard # \ud83d"))
        .never_says("JSON")
        .says("discards work");

    sandbox.skill("notes", "Body.");
    let mut skills = Shim::start(&sandbox, "shim skills notes");
    let hello = json!({"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": {"name": "t", "version": "1"}});
    skills.send(json!({"jsonrpc": "2.0", "id": 0, "method": "initialize", "params": hello}));
    skills.next();
    skills.send(r#"{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"list_skills","arguments":{"a":"\ud83d"}}}"#);
    assert_has(&skills.line(), "Takes notes.");
}
