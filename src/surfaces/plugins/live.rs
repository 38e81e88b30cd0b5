//! A plugin is tried in a home of its own, by `verify::plugin`. These are that trial's controls.

use serde_json::json;

use super::PluginsHandler;
use crate::descriptor::Host;
use crate::surfaces::LiveChecks;
use crate::surfaces::probe::{Claims, Control, NEVER_READ, Probe};

impl LiveChecks for PluginsHandler {
    fn prepare(&self, _: &mut Probe<'_>) {}

    fn judge(&self, _: &mut Claims<'_>) {}

    fn controls(&self, host: &Host) -> Vec<Control> {
        let Some(package) = host.descriptor.plugins.as_ref().and_then(|plugins| plugins.package.as_ref())
        else {
            return Vec::new();
        };
        let folders =
            [("skills", &package.skills, "plugin-skill-seen"), ("roles", &package.roles, "plugin-role-seen")];
        let mapped = folders.into_iter().filter(|(_, folder, _)| folder.is_some());
        mapped
            .map(|(key, _, check)| {
                Control::new(&format!("plugins.package.{key}"), json!(NEVER_READ), &[check])
            })
            .collect()
    }
}
