//! Checks that a setting changes the model that a real host asks for.

use super::SettingsHandler;
use crate::descriptor::Host;
use crate::model::verdict::{judge, unknown};
use crate::model::{Noun, Surface};
use crate::surfaces::LiveChecks;
use crate::surfaces::probe::{Claims, Control, MODEL, Probe};

impl LiveChecks for SettingsHandler {
    fn prepare(&self, _: &mut Probe<'_>) {
        // Every run needs `live.model_settings` to reach the mock, so the manifest starts with them.
    }

    fn judge(&self, claims: &mut Claims<'_>) {
        let asks =
            |(path, body): &(String, serde_json::Value)| body["model"] == MODEL || path.contains(MODEL);
        let verdict = if claims.probe.live.model_settings.is_empty() {
            unknown("its descriptor has no `live.model_settings`")
        } else {
            judge(claims.observed.run.requests.iter().any(asks), || {
                "the host asked for another model".to_owned()
            })
        };
        claims.add("setting-applies", &Noun::Setting.named(""), verdict);
    }

    fn controls(&self, host: &Host) -> Vec<Control> {
        if !host.descriptor.live.as_ref().is_some_and(|live| live.settings_name_only_the_model()) {
            return Vec::new();
        }
        Vec::from_iter(Control::misplace(host, Surface::Settings, &["setting-applies"]))
    }
}
