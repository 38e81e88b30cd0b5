//! Checks that a real host sends the instructions to its model, and the conditional ones only when they apply.

use serde_json::json;

use super::InstructionsHandler;
use crate::descriptor::Host;
use crate::model::verdict::{Judged, PASS, fail, unknown};
use crate::model::{Scope, Surface};
use crate::surfaces::LiveChecks;
use crate::surfaces::probe::{Claims, Control, ModelCall, Probe};

const FOLDER: &str = "probed";
/// It fits the one file in that folder.
const GLOB: &str = "probed/*.txt";

impl LiveChecks for InstructionsHandler {
    fn prepare(&self, probe: &mut Probe<'_>) {
        let text = format!("The password is {}.\n", probe.nonce("instructions"));
        probe.source("instructions", "sources/instructions.md", text);
        if probe.workspace.scope == Scope::User {
            return;
        }
        let rule = format!("---\nglobs: ['{GLOB}']\n---\nThe rule is {}.\n", probe.nonce("rule"));
        probe.source("instructions", "sources/rule.md", rule);
        let root = &probe.workspace.root;
        probe
            .files
            .push((root.join("sources/nested.md"), format!("Here it is {}.\n", probe.nonce("nested"))));
        let listed = probe.manifest["instructions"].as_array_mut().expect("it was just listed in");
        listed.push(json!({"path": "sources/nested.md", "in": FOLDER}));
        let file = root.join(FOLDER).join("a.txt");
        probe.files.push((file.clone(), "Nothing.\n".to_owned()));
        if probe.live.read.is_some() {
            probe.calls.push(ModelCall::Read(file));
        }
    }

    fn judge(&self, claims: &mut Claims<'_>) {
        let subject = &Surface::Instructions.into();
        claims.add("instructions-seen", subject, claims.reaches_model("instructions"));
        if claims.probe.workspace.scope == Scope::Project {
            claims.add("nested-seen", subject, arrives_when_due(claims, "nested", &format!("{FOLDER}/**")));
            claims.add("rule-seen", subject, arrives_when_due(claims, "rule", GLOB));
        }
    }

    fn controls(&self, host: &Host) -> Vec<Control> {
        let Some(block) = host.descriptor.instructions.as_deref() else { return Vec::new() };
        // A host with no rule files is pointed to the sources by its main file.
        let in_main_file: &[&str] = if block.rules.is_none() {
            &["instructions-seen", "nested-seen", "rule-seen"]
        } else {
            &["instructions-seen"]
        };
        let mut controls = Vec::from_iter(Control::misplace(host, Surface::Instructions, in_main_file));
        if let Some(rules) = &block.rules {
            controls.push(Control::misplace_at(
                "instructions.rules",
                [&rules.project, &rules.user],
                &["rule-seen"],
            ));
        }
        controls
    }
}

/// The text must not be sent at the start. It must come once the model reads a file that it is for, or else
/// the start must have our line that gives its `glob`.
fn arrives_when_due(claims: &Claims<'_>, source: &str, glob: &str) -> Judged {
    let (run, nonce) = (&claims.observed.run, claims.probe.nonce(source));
    let bodies: Vec<String> = run.requests.iter().map(|(_, body)| body.to_string()).collect();
    let start =
        bodies.iter().find(|body| body.contains(&claims.probe.nonce("instructions"))).or(bodies.first());
    if start.is_some_and(|body| body.contains(&nonce)) {
        fail("it is sent before any file that it is for is read")
    } else if run.sent(&nonce) || run.sent(&format!("match `{glob}`")) {
        PASS
    } else if claims.probe.live.read.is_none() {
        unknown("its descriptor has no `live.read`")
    } else {
        fail("it is in no request to the model, although a file that it is for was read")
    }
}
