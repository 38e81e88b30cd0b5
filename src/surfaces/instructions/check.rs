//! What `validate` and `doctor` check of instructions.

use minijinja::context;

use super::InstructionsHandler;
use crate::model::Surface;
use crate::place::View;
use crate::surfaces::Checks;
use crate::surfaces::context::ModelContext;
use crate::surfaces::descriptor_check::DescriptorCheck;
use crate::surfaces::doctor::Doctor;
use crate::surfaces::references::Passage;

impl Checks for InstructionsHandler {
    fn check_descriptor(&self, check: &mut DescriptorCheck<'_>) {
        let Some(instructions) = check.host.descriptor.instructions.as_deref() else { return };
        check.places(Surface::Instructions);
        check.prompt_files(&["instructions", "rules"], instructions.rules.as_ref());
        if let Some(import) = &instructions.import {
            check.template(&["instructions", "import"], import, &context!(path => "a.md"));
        }
    }

    fn diagnose(&self, doctor: &mut Doctor<'_>) {
        let (ledger, setup) = (doctor.ledger, doctor.setup);
        // A host loses nothing by a hidden file that imports the one it reads, or that the manifest has placed.
        doctor.hidden_files(Surface::Instructions, |item| {
            let (text, real) = (ledger.user_text(&item.file), ledger.real(&item.file));
            let mentions = Passage::new(&text, &item.file).mentions();
            let forwards = mentions.iter().any(|(_, key)| Some(key) == item.hidden_by.as_ref());
            let is_source = setup.instructions.iter().any(|it| Some(&it.source.real) == real.as_ref());
            if forwards || is_source { String::new() } else { text }
        });
    }

    fn context(&self, context: &mut ModelContext<'_>) {
        super::context::add(context);
    }
}
