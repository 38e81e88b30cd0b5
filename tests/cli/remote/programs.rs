//! How a shim ends the server that it started.

use rustix::process::{Pid, Signal, kill_process};

use super::{Shim, assert_has, request, wait_until};
use crate::support::Sandbox;

/// Notes SIGTERM and goes on, in a child of the program that the shim starts, as under `npx`.
/// It holds the pipe `alive` open for as long as it runs.
const STUBBORN: &str = r#"
(trap 'echo >asked' TERM; exec 3>alive; while :; do sleep 0.1; done) 2>/dev/null &
wait
"#;

#[test]
fn a_server_is_asked_to_end_and_then_killed_however_its_shim_ends() {
    let check = |signal: Option<Signal>| {
        let sandbox = Sandbox::new().with_path();
        sandbox.write("server.sh", STUBBORN);
        assert!(std::process::Command::new("mkfifo").arg(sandbox.path("alive")).status().unwrap().success());
        let mut shim = Shim::start(&sandbox, "shim exec --deny=x -- sh server.sh");
        let mut alive = std::fs::File::open(sandbox.path("alive")).unwrap();
        let reading = std::thread::spawn(move || std::io::copy(&mut alive, &mut std::io::sink()));
        // By its answer, the shim has finished starting.
        shim.send("not JSON");
        shim.line();
        match signal {
            Some(signal) => kill_process(Pid::from_child(&shim.child), signal).unwrap(),
            None => shim.close(),
        }
        wait_until(|| reading.is_finished());
        assert!(sandbox.exists("asked"), "{signal:?}");
    };
    std::thread::scope(|scope| {
        for signal in [None, Some(Signal::TERM), Some(Signal::KILL)] {
            scope.spawn(move || check(signal));
        }
    });
}

#[test]
fn each_call_in_flight_gets_an_error_when_the_server_dies() {
    let sandbox = Sandbox::new().with_path();
    let mut shim = Shim::start(&sandbox, "shim exec --deny=x -- sh -c 'read a; read b; exit 3'");
    shim.send(request("a", "ping"));
    shim.send(request("b", "ping"));
    for id in ["a", "b"] {
        let answer = shim.next();
        assert_eq!(answer["id"], id);
        assert_has(&answer["error"].to_string(), "the server exited with 3");
    }
}
