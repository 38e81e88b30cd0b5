//! What `validate` and `doctor` check of commands.

use super::CommandsHandler;
use crate::model::Surface;
use crate::surfaces::Checks;
use crate::surfaces::context::ModelContext;
use crate::surfaces::descriptor_check::DescriptorCheck;
use crate::surfaces::doctor::Doctor;

impl Checks for CommandsHandler {
    fn check_descriptor(&self, check: &mut DescriptorCheck<'_>) {
        check.prompt_files(&["commands"], check.host.prompt_files(Surface::Commands));
    }

    fn diagnose(&self, doctor: &mut Doctor<'_>) {
        doctor.hidden_entries(Surface::Commands);
    }

    fn context(&self, context: &mut ModelContext<'_>) {
        context.prompt_files(Surface::Commands);
    }
}
