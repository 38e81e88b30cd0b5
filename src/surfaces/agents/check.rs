//! What `validate` and `doctor` check of subagents.

use super::AgentsHandler;
use crate::model::Surface;
use crate::surfaces::Checks;
use crate::surfaces::context::ModelContext;
use crate::surfaces::descriptor_check::DescriptorCheck;
use crate::surfaces::doctor::Doctor;

impl Checks for AgentsHandler {
    fn check_descriptor(&self, check: &mut DescriptorCheck<'_>) {
        check.prompt_files(&["agents"], check.host.prompt_files(Surface::Agents));
    }

    fn diagnose(&self, doctor: &mut Doctor<'_>) {
        doctor.hidden_entries(Surface::Agents);
    }

    fn context(&self, context: &mut ModelContext<'_>) {
        context.prompt_files(Surface::Agents);
    }
}
