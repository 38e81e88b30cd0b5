//! What `validate` and `doctor` check of skills.

use minijinja::context;
use serde_json::json;

use super::SkillsHandler;
use crate::model::Surface;
use crate::surfaces::Checks;
use crate::surfaces::context::ModelContext;
use crate::surfaces::descriptor_check::DescriptorCheck;
use crate::surfaces::doctor::Doctor;

impl Checks for SkillsHandler {
    fn check_descriptor(&self, check: &mut DescriptorCheck<'_>) {
        check.places(Surface::Skills);
        if let Some(archive) =
            check.host.descriptor.skills.as_ref().and_then(|skills| skills.archive.as_ref())
        {
            let names = context!(name => "a", description => "b");
            check.templates(&["skills", "archive", "front_matter"], json!(archive.front_matter), &names);
        }
    }

    fn diagnose(&self, doctor: &mut Doctor<'_>) {
        doctor.hidden_entries(Surface::Skills);
    }

    fn context(&self, context: &mut ModelContext<'_>) {
        super::context::add(context);
    }
}
