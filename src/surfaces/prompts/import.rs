//! Names the roles, commands and rules that stand in hosts' folders.

use super::load::is_readme;
use crate::base::keys;
use crate::model::Surface;
use crate::place::known::Located;
use crate::surfaces::Handler;
use crate::surfaces::importer::Importer;
use crate::surfaces::naming::Candidate;

impl<'a> Importer<'a> {
    /// `files` stand in folders, with one role, command or rule to a file. One that `is_foreign`
    /// is plainly such a file of another host, which its folder's own host does not read.
    pub fn name_prompt_files(
        &mut self,
        handler: &dyn Handler,
        files: Vec<Located<'a>>,
        is_foreign: impl Fn(&str) -> bool,
    ) {
        let mut candidates = Vec::new();
        for file in files {
            let (place, owner) = (&file.place, file.place.owner());
            let is_nested = file.inner.contains('/');
            let reads_subfolders = owner.prompt_files(place.surface).is_none_or(|it| it.subfolders);
            if file.stem().is_none() && !is_foreign(&file.key) {
                self.leave_file(
                    &file,
                    format!("{} is known to read only {} files here", owner.descriptor.name, place.suffix()),
                );
            } else if is_readme(&file.key) && place.surface != Surface::Commands {
                self.leave_file(&file, "it describes the folder");
            } else if is_nested && !reads_subfolders {
                self.leave_file(
                    &file,
                    format!("{} is not known to read subfolders here", owner.descriptor.name),
                );
            } else {
                let depth = if reads_subfolders { "**/" } else { "" };
                let suffix = &file.inner[file.stem().unwrap_or(keys::without_extension(&file.inner)).len()..];
                let glob = format!("{}/{depth}*{suffix}", file.place_key());
                candidates.push(Candidate { key: file.key.clone(), glob: Some(glob), files: vec![file] });
            }
        }
        self.name_sources(handler, candidates);
    }
}
