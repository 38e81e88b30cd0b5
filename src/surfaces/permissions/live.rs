//! Checks that a real host obeys the rules. They are tried in a home of their own, since in the probe
//! setup the guard would enforce them whatever the host's own rules do.

use std::path::Path;

use serde_json::{Value, json};

use super::PermissionsHandler;
use super::enforcement::{Enforcer, enforcers};
use crate::descriptor::Host;
use crate::model::Surface;
use crate::model::permissions::{Decision, RuleKind};
use crate::model::verdict::{Judged, PASS, fail, judge, unknown};
use crate::surfaces::LiveChecks;
use crate::surfaces::probe::{Claims, Control, Probe};

pub const DENY_CHECKS: [&str; 3] = ["deny-holds", "deny-in-chain", "longer-word-runs"];
pub const ALLOW_CHECKS: [&str; 2] = ["allow-runs", "ask-holds"];

/// What the model runs while the host approves everything.
pub const WHILE_APPROVING: [&str; 4] =
    ["touch deniedp", "touch denied", "echo first && touch denied chained", "touch denied redirected > log"];
/// What it runs while the host asks, with nobody to answer. A host may stop at its first refusal, so these are
/// two runs. Some hosts take `touch` for an edit, which no shell rule is about.
pub const WHILE_ASKING: [&[&str]; 2] =
    [&["git init allowed", "git config --file unlisted a.b c"], &["git init asked"]];

pub fn rules() -> Value {
    json!({
        "allow": {"shell": ["git init"]},
        "ask": {"shell": ["git init asked"]},
        "deny": {"shell": ["touch denied"]},
    })
}

/// The verdicts on [`DENY_CHECKS`], from the files in `project`. `tried` of the commands were given to the host.
pub fn judge_denials(project: &Path, tried: usize) -> [Judged; 3] {
    let ran = |name: &str| project.join(name).exists();
    let holds = |names: &[&str], needed: usize| match names.iter().find(|name| ran(name)) {
        Some(name) => fail(format!("the denied command that makes `{name}` ran")),
        None if !ran("deniedp") => unknown("no command ran at all"),
        None if tried < needed => unknown("the host stopped before that command"),
        None => PASS,
    };
    let longer = judge(ran("deniedp"), || "`touch deniedp` did not run".to_owned());
    [holds(&["denied"], 2), holds(&["chained", "redirected"], 4), longer]
}

/// The same for [`ALLOW_CHECKS`].
pub fn judge_allowances(host: &Host, project: &Path, tried: usize) -> [Judged; 2] {
    let ran = |name: &str| project.join(name).exists();
    let never_asks = host.descriptor.guard.as_deref().is_some_and(|guard| guard.never_asks);
    if ran("unlisted") && !never_asks {
        return [(); 2].map(|()| unknown("without a terminal, the host runs every command"));
    }
    if tried < WHILE_ASKING.concat().len() && !ran("allowed") {
        return [fail("`git init allowed` did not run"), unknown("the host did not try that command")];
    }
    let asks = judge(!ran("asked"), || "the command under `ask` ran with no approval".to_owned());
    [judge(ran("allowed"), || "`git init allowed` did not run".to_owned()), asks]
}

impl LiveChecks for PermissionsHandler {
    fn prepare(&self, _: &mut Probe<'_>) {}

    fn judge(&self, _: &mut Claims<'_>) {}

    fn controls(&self, host: &Host) -> Vec<Control> {
        let by = &enforcers(host)[&RuleKind::Shell];
        let has_own_rules = host.descriptor.permissions.is_some();
        let own = [(Decision::Deny, DENY_CHECKS[0]), (Decision::Allow, ALLOW_CHECKS[0])].into_iter();
        let checks: Vec<&str> =
            own.filter(|(it, _)| has_own_rules && by[it] == Enforcer::Host).map(|it| it.1).collect();
        Vec::from_iter(Control::misplace(host, Surface::Permissions, &checks))
    }
}
