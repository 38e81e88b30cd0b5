//! Names the skills that stand in hosts' folders.

use std::collections::HashSet;

use indexmap::IndexMap;

use super::load::FILE_NAMES;
use crate::base::keys;
use crate::model::Surface;
use crate::model::skill::FILE_NAME;
use crate::surfaces::importer::Importer;
use crate::surfaces::naming::Candidate;

impl Importer<'_> {
    pub fn skills(&mut self) {
        let files = self.files_of(Surface::Skills);
        let main_files = files
            .iter()
            .filter(|it| it.inner.contains('/') && FILE_NAMES.contains(&keys::file_name(&it.key)));
        let folders: HashSet<String> = main_files.map(|it| keys::parent(&it.key).to_owned()).collect();
        let mut candidates: IndexMap<String, Candidate<'_>> = IndexMap::new();
        for file in files {
            // A hidden folder holds a host's own bundled skills, or its cache.
            if file.inner.starts_with('.') {
                self.leave_file(&file, "it is hidden");
                continue;
            }
            // A skill can hold another as an example, so the outermost folder counts.
            let Some(key) = keys::ancestors(&file.key).filter(|it| folders.contains(*it)).last() else {
                let is_broken = !self.ledger.disk.real(&file.key).is_ok_and(|it| it.exists());
                let reason = if is_broken {
                    "it is a link that leads nowhere, or out of the project"
                } else if keys::ancestors(&file.key)
                    .any(|it| self.ledger.disk.exists(&keys::below(it, FILE_NAME)))
                {
                    "git ignores it, so copies of its skill lack it"
                } else {
                    "it is in no folder that has a SKILL.md"
                };
                self.leave_file(&file, reason);
                continue;
            };
            let new = || Candidate {
                key: key.to_owned(),
                glob: Some(format!("{}/*", keys::parent(key))),
                files: Vec::new(),
            };
            candidates.entry(key.to_owned()).or_insert_with(new).files.push(file.clone());
        }
        self.name_sources(&super::SkillsHandler, candidates.into_values().collect());
    }
}
