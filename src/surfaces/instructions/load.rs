//! Reads the instruction files that a manifest names.

use std::path::Path;

use anyhow::Result;

use crate::base::files;
use crate::base::front_matter::FrontMatter;
use crate::document::region::{Marked, normalize};
use crate::model::Surface;
use crate::model::setup::Instruction;
use crate::surfaces::cards::load as cards;
use crate::surfaces::loader::Loader;

impl Loader<'_> {
    pub fn instruction(&mut self, path: &Path, outright: bool) -> Result<()> {
        let (name, path) = (self.sources.name(path), self.sources.real(path)?);
        if outright || path.is_file() {
            let text = files::read_text(&path, &name)?;
            let front = FrontMatter::lenient(&name, &text).ok().filter(|front| front.fields().is_object());
            if let Some(front) = front.as_ref().filter(|front| cards::is_scoped(front)) {
                return self.add_card(Surface::Instructions, &path, front);
            }
            let text = front.map_or(text, |front| normalize(&front.body));
            // A source can be a host's file too, and our region in it is not a source.
            let text = Marked::parse(text.as_bytes()).map_err(|error| error.in_file(&name))?.outside();
            self.setup.instructions.extend((!text.is_empty()).then_some(Instruction { path, text }));
        }
        Ok(())
    }
}
