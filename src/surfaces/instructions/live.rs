//! Checks that a real host sends the instructions to its model.

use super::InstructionsHandler;
use crate::descriptor::Host;
use crate::model::Surface;
use crate::surfaces::LiveChecks;
use crate::surfaces::probe::{Claims, Control, Probe};

impl LiveChecks for InstructionsHandler {
    fn prepare(&self, probe: &mut Probe<'_>) {
        let text = format!("The password is {}.\n", probe.nonce("instructions"));
        probe.source("instructions", "sources/instructions.md", text);
    }

    fn judge(&self, claims: &mut Claims<'_>) {
        claims.add("instructions-seen", &Surface::Instructions.into(), claims.reaches_model("instructions"));
    }

    fn controls(&self, host: &Host) -> Vec<Control> {
        Vec::from_iter(Control::misplace(host, Surface::Instructions, &["instructions-seen"]))
    }
}
