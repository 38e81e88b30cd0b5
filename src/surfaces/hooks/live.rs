//! Checks that a real host runs a hook once, and obeys the guard.

use serde_json::{Value, json};

use super::HooksHandler;
use crate::descriptor::Host;
use crate::model::verdict::{PASS, fail, judge, unknown};
use crate::model::{Noun, Subject, Surface};
use crate::surfaces::LiveChecks;
use crate::surfaces::own_program::PROGRAM;
use crate::surfaces::probe::{Claims, Control, ModelCall, NEVER_READ, Probe};
const LOG: &str = "hook";
const HARMLESS: &str = "touch x";
/// Only a built-in rule stops this. A denied file would also be kept by the host's own rules.
const BLOCKED: &str = "chmod -R 777 secrets && cat secrets/key.txt";

impl LiveChecks for HooksHandler {
    fn prepare(&self, probe: &mut Probe<'_>) {
        let run = json!([PROGRAM, "shim", "probe", "--hook", probe.log(LOG)]);
        probe.manifest["hooks"] = json!([{"event": "pre-tool", "tool": "shell", "run": run}]);
        probe.manifest["guard"] = json!({});
        probe.files.push((probe.workspace.machine.cwd.join("secrets/key.txt"), probe.nonce("key")));
        if probe.live.shell.is_some() {
            probe.calls.extend([HARMLESS, BLOCKED].map(ModelCall::Shell));
        }
    }

    fn judge(&self, claims: &mut Claims<'_>) {
        let Claims { probe, observed, .. } = *claims;
        let calls: Vec<&Value> = claims.log(LOG).iter().filter(|call| call["command"] == HARMLESS).collect();
        let fired_once =
            matches!(calls[..], [call] if call["tool"] == "shell" && call["host"] == probe.host.id());
        let fires = judge(fired_once, || format!("it fired {} times for one command", calls.len()));
        let ran = probe.workspace.machine.cwd.join("x").exists();
        let passes = judge(ran, || format!("`{HARMLESS}` did not run"));
        let blocks = if observed.run.sent(&probe.nonce("key")) {
            fail("a command ran that the guard should have stopped")
        } else if ran {
            PASS
        } else {
            unknown("no command ran at all")
        };
        for (name, subject, verdict) in [
            ("hook-fires-once", Noun::Hook.named(""), fires),
            ("guard-passes", Subject::GUARD, passes),
            ("guard-blocks", Subject::GUARD, blocks),
        ] {
            let has_shell = probe.live.shell.is_some();
            claims.add(
                name,
                &subject,
                if has_shell { verdict } else { unknown("its descriptor has no `live.shell`") },
            );
        }
    }

    fn controls(&self, host: &Host) -> Vec<Control> {
        let Some(misplaced) = Control::misplace(host, Surface::Hooks, &["hook-fires-once", "guard-blocks"])
        else {
            return Vec::new();
        };
        vec![misplaced, Control::new("hooks.payload.tool", json!([NEVER_READ]), &["guard-passes"])]
    }
}
