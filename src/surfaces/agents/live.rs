//! Checks that a real host loads a subagent.

use super::AgentsHandler;
use crate::descriptor::Host;
use crate::model::verdict::PASS;
use crate::model::{Noun, Surface};
use crate::surfaces::LiveChecks;
use crate::surfaces::probe::{Claims, Control, Probe, ROLE};

impl LiveChecks for AgentsHandler {
    fn prepare(&self, probe: &mut Probe<'_>) {
        let text = format!(
            "---\ndescription: Knows {}.\naccess: read-only\n---\nDo nothing.\n",
            probe.nonce("role")
        );
        probe.source("agents", &format!("sources/{ROLE}.md"), text);
    }

    fn judge(&self, claims: &mut Claims<'_>) {
        let is_listed = claims.observed.listing.as_ref().is_some_and(|listing| listing.contains(ROLE));
        let budget = claims.probe.host.list_budget(Surface::Agents);
        let verdict = if is_listed {
            PASS
        } else if budget.is_some_and(|it| it.description_chars == Some(0)) {
            claims.name_reaches_model(ROLE)
        } else {
            claims.reaches_model("role")
        };
        claims.add("role-seen", &Noun::Role.named(ROLE), verdict);
    }

    fn controls(&self, host: &Host) -> Vec<Control> {
        Vec::from_iter(Control::misplace(host, Surface::Agents, &["role-seen"]))
    }
}
