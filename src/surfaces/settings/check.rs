//! What `validate` and `doctor` check of settings.

use super::SettingsHandler;
use super::load::flatten;
use crate::base::words::word;
use crate::model::Surface;
use crate::surfaces::Checks;
use crate::surfaces::context::ModelContext;
use crate::surfaces::descriptor_check::DescriptorCheck;
use crate::surfaces::doctor::Doctor;

impl Checks for SettingsHandler {
    fn check_descriptor(&self, check: &mut DescriptorCheck<'_>) {
        let Some(settings) = check.host.descriptor.settings.as_deref() else { return };
        check.documents(Surface::Settings);
        for (access, given) in &settings.access {
            let mut faults = Vec::new();
            flatten(settings, given, &mut faults);
            check.add(&["settings", "access", &word(access)], faults);
        }
    }

    fn diagnose(&self, doctor: &mut Doctor<'_>) {
        doctor.literal_credentials(Surface::Settings);
        doctor.hidden_entries(Surface::Settings);
    }

    fn context(&self, _: &mut ModelContext<'_>) {}
}
