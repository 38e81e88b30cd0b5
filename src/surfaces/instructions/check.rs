//! What `validate` and `doctor` check of instructions.

use minijinja::context;

use super::InstructionsHandler;
use crate::model::Surface;
use crate::place::View;
use crate::surfaces::Checks;
use crate::surfaces::descriptor_check::DescriptorCheck;
use crate::surfaces::doctor::Doctor;

impl Checks for InstructionsHandler {
    fn check_descriptor(&self, check: &mut DescriptorCheck<'_>) {
        let Some(instructions) = check.host.descriptor.instructions.as_deref() else { return };
        check.places(Surface::Instructions);
        check.cards(&["instructions", "rules"], instructions.rules.as_ref());
        if let Some(import) = &instructions.import {
            check.template(&["instructions", "import"], import, &context!(path => "a.md"));
        }
    }

    fn diagnose(&self, doctor: &mut Doctor<'_>) {
        let ledger = doctor.ledger;
        doctor.hidden_files(Surface::Instructions, |item| ledger.user_text(&item.file));
    }
}
