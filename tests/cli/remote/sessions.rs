//! The bridge keeps a session going, and answers each call even when it cannot.

use std::sync::Mutex;
use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};
use std::sync::mpsc::{Sender, channel};

use serde_json::{Value, json};

use super::mock::Mock;
use super::{assert_has, bridge, request, wait_until};

#[test]
fn a_server_without_sessions_is_heard_again_after_its_stream_ends() {
    let server = Mock::new(|request, reply| {
        if request.verb != "GET" {
            return reply.plainly(request);
        }
        reply.open_events();
        let note = json!({"method": "notifications/message", "params": request.header("last-event-id")});
        reply.event(format!("id: e1\nretry: 10\ndata: {note}"));
    });
    let shim = bridge(&server.url()).greeted();
    assert_eq!([&shim.next()["params"], &shim.next()["params"]], ["", "e1"]);
}

#[test]
fn a_lost_session_is_opened_again_once_and_ended_at_the_end() {
    let says_so =
        r#"{"id":"a","error":{"code":-32000,"message":"Bad Request: No valid session ID provided"}}"#;
    for (status, body) in [(404, ""), (400, ""), (400, says_so)] {
        let sessions = AtomicUsize::new(0);
        let server = Mock::new(move |request, reply| match request.method() {
            "initialize" => {
                let id = format!("mcp-session-id: s{}", sessions.fetch_add(1, SeqCst));
                reply.send(200, &[&id], request.answer());
            }
            "ping" if request.header("mcp-session-id") == "s0" => reply.json(status, body),
            _ => reply.plainly(request),
        });
        let mut shim = bridge(&server.url()).greeted();
        shim.send(format!("{}\n{}", request("a", "ping"), request("b", "ping")));
        assert_eq!([&shim.next()["result"], &shim.next()["result"]], [&json!({}); 2], "{status} {body}");
        shim.close();
        assert_eq!([server.got("initialize").len(), server.got("notifications/initialized").len()], [2, 2]);
        let end = &server.got("DELETE")[0];
        assert_eq!([end.header("mcp-session-id"), end.header("mcp-protocol-version")], ["s1", "2025-06-18"]);
    }
}

#[test]
fn a_broken_answer_is_taken_up_again_or_else_an_error_and_never_sent_twice() {
    let server = Mock::new(|request, reply| {
        reply.open_events();
        match request.method() {
            "resumable" => reply.event("id: e1\nretry: 10\ndata: "),
            "GET" if request.header("last-event-id") == "e1" => {
                reply.event(r#"data: {"id":"resumable","result":{}}"#)
            }
            _ => {}
        }
    });
    let mut shim = bridge(&server.url());
    shim.works("resumable");
    assert_has(&shim.error("cut"), "the server closed the connection");
    assert_eq!([server.got("resumable").len(), server.got("cut").len()], [1, 1]);
}

#[test]
fn a_page_that_is_no_answer_is_an_error() {
    let server = Mock::new(|request, reply| match request.method() {
        "a" => reply.send(200, &["content-type: text/html"], "<p>Welcome</p>"),
        "c" => reply.send(202, &[], ""),
        _ => reply.send(503, &[], "back soon"),
    });
    let mut shim = bridge(&server.url());
    assert_has(&shim.error("a"), "not JSON-RPC");
    assert_has(&shim.error("c"), "not JSON-RPC");
    assert_has(&shim.error("b"), "503 Service Unavailable: back soon");
}

#[test]
fn the_older_transport_outlives_its_stream() {
    let streams: Mutex<Vec<Sender<Option<Value>>>> = Mutex::default();
    let server = Mock::new(move |request, reply| {
        if request.verb == "GET" {
            let (sender, answers) = channel();
            streams.lock().unwrap().push(sender);
            let index = streams.lock().unwrap().len() - 1;
            reply.open_events();
            reply.event(format!("event: endpoint\ndata: /{index}"));
            return answers
                .iter()
                .map_while(|it| it)
                .for_each(|answer| reply.event(format!("data: {answer}")));
        }
        let index: usize = request.target[1..].parse().unwrap();
        let stream = streams.lock().unwrap()[index].clone();
        match request.method() {
            "forgotten" if index == 1 => return reply.send(404, &[], ""),
            "hang-up" => stream.send(None).unwrap(),
            "slow" | "notifications/initialized" => {}
            _ => stream.send(Some(request.answer())).unwrap(),
        }
        reply.send(202, &[], "");
    });
    let mut shim = bridge(&format!("{} --sse", server.url())).greeted();
    shim.send(request("slow", "slow"));
    assert_has(&shim.error("hang-up"), "the server closed the connection");
    assert_has(&shim.next()["error"].to_string(), "the server closed the connection");
    shim.works("ping");
    shim.works("forgotten");
    assert_eq!([server.got("initialize").len(), server.got("slow").len()], [3, 1]);
}

#[test]
fn a_request_that_stands_alone_gets_its_headers_and_is_cancelled_by_hanging_up() {
    static HUNG_UP: AtomicUsize = AtomicUsize::new(0);
    let server = Mock::new(|request, reply| {
        if request.method() == "tools/list" {
            let place = json!({"properties": {"city": {"type": "string", "x-mcp-header": "City"}}});
            let tool = json!({"name": "find", "inputSchema": {"properties": {"place": place}}});
            return reply.json(200, json!({"id": 1, "result": {"tools": [tool]}}));
        }
        reply.open_events();
        reply.event(r#"data: {"method":"notifications/progress"}"#);
        reply.hold();
        HUNG_UP.fetch_add(1, SeqCst);
    });
    let meta = json!({"io.modelcontextprotocol/protocolVersion": "2026-07-28"});
    let call = json!({"_meta": meta, "name": "find", "arguments": {"place": {"city": "Köln"}}});
    let mut shim = bridge(&server.url());
    shim.send(json!({"id": 1, "method": "tools/list", "params": {"_meta": meta}}));
    shim.next();
    shim.send(json!({"id": 2, "method": "tools/call", "params": call}));
    shim.next();
    shim.send(json!({"method": "notifications/cancelled", "params": {"requestId": 2}}));
    wait_until(|| HUNG_UP.load(SeqCst) == 1);
    shim.close();
    let [_, call] = &server.seen()[..] else { panic!("{:?}", server.seen()) };
    let headers =
        ["mcp-protocol-version", "mcp-method", "mcp-name", "mcp-param-city"].map(|it| call.header(it));
    assert_eq!(headers, ["2026-07-28", "tools/call", "find", "=?base64?S8O2bG4=?="]);
}
