//! Imports skills. A plain folder is copied beside the manifest; one that links lead to stays put.

use std::collections::{BTreeSet, HashSet};
use std::path::{Path, PathBuf};

use anyhow::Result;

use crate::model::artifact::{Artifact, Blob, Content, Slot};
use crate::model::card::Card;
use crate::model::setup::Setup;
use crate::model::skill::Skill;
use crate::model::{Noun, Subject};
use crate::model::{Scope, Surface};
use crate::reconcile::lock::Record;
use crate::reconcile::survey;
use crate::surfaces::cards::render::as_skill;
use crate::surfaces::importer::Importer;

const FOLDER: &str = "skills";

fn are_equal(one: &Skill, other: &Skill) -> bool {
    Content::Files(one.files.clone()).fields() == Content::Files(other.files.clone()).fields()
}

impl Importer<'_> {
    /// A skill that is only one of the `commands`, as a host with none gets it, is no source.
    pub fn skills<'c>(&mut self, commands: impl Iterator<Item = &'c Card>) -> Result<()> {
        let commands: Vec<Card> = commands.cloned().chain(self.setup.commands.clone()).collect();
        let commands: Vec<(&Card, Skill)> =
            commands.iter().filter_map(|it| Some((it, as_skill(it).ok()?))).collect();
        let (disk, sources) = (&self.ledger.disk, self.workspace.sources());
        let mut found = Vec::new();
        for origin in self.origins(Surface::Skills) {
            for group in disk.matching(&format!("{}/*", origin.key)) {
                let is_hidden = group[origin.key.len()..].starts_with("/.");
                if !is_hidden && !disk.exists(&format!("{group}/{}", crate::model::skill::FILE_NAME)) {
                    self.leave_nested("skill", &group, crate::model::skill::FILE_NAME);
                }
            }
            for (key, _) in self
                .finder
                .skills(&origin.key)
                .into_iter()
                .filter(|(key, opens)| *opens && !self.is_ours(key, &Slot::Files))
            {
                found.push((disk.unfollowed(&key)?, disk.real(&key)?, key, origin.hosts()));
            }
        }
        let is_linked = |path: &Path, real: &Path, key: &str| {
            path != real || self.workspace.scope == Scope::Project && disk.key_of(real, key) != key
        };
        let pinned: HashSet<PathBuf> = found
            .iter()
            .filter(|(path, real, key, _)| is_linked(path, real, key))
            .map(|it| it.1.clone())
            .collect();
        let is_folder_new = self.is_free(FOLDER)
            || self.manifest[FOLDER].as_array().is_some_and(|all| all.iter().any(|it| it == "skills/*"));
        for (path, real, key, hosts) in found {
            let about = format!("the skill in {}", self.workspace.machine.show(&key));
            let skill = match Skill::read(&real, &sources) {
                Ok(Some(skill)) => skill,
                Ok(None) => continue,
                Err(error) => {
                    self.leave(&about, &error);
                    continue;
                }
            };
            let is_given_so = |command: &Card| {
                let setup = Setup { commands: vec![command.clone()], ..Setup::default() };
                let is_skill = |it: &Artifact| matches!(&it.content, Content::Files(all) if all.contains_key(crate::model::skill::FILE_NAME));
                hosts.iter().any(|host| {
                    self.check_written(
                        &crate::surfaces::commands::CommandsHandler,
                        &setup,
                        &[host.clone()].into(),
                        is_skill,
                    )
                    .is_ok()
                })
            };
            let command = commands
                .iter()
                .find(|(card, it)| are_equal(it, &skill) && !pinned.contains(&real) && is_given_so(card));
            if let Some((card, _)) = command {
                self.adopt_folder(&key, Noun::Command.named(&card.name), hosts, path, &skill)?;
                continue;
            }
            let alone = Setup { skills: vec![skill.clone()], ..Setup::default() };
            if let Err(error) = self.check_written(&super::SkillsHandler, &alone, &hosts, |_| true) {
                self.leave(&about, &error);
                continue;
            }
            let (subject, copy) = (Noun::Skill.named(&skill.name), format!("{FOLDER}/{}", skill.name));
            match self.setup.skills.iter().find(|known| known.name == skill.name) {
                Some(known) if known.folder == real => continue,
                Some(known) if are_equal(known, &skill) => {}
                None if pinned.contains(&real) => self.list(FOLDER, sources.name(&real)),
                None if self.is_free(&copy) => {
                    skill
                        .files
                        .iter()
                        .try_for_each(|(name, blob)| self.create(&format!("{copy}/{name}"), blob.clone()))?;
                    self.list(FOLDER, if is_folder_new { format!("{FOLDER}/*") } else { copy });
                }
                _ => {
                    self.plan.remarks.conflict(
                        &about,
                        "it clashes with a different skill of this name, and is left where it is",
                    );
                    continue;
                }
            }
            if pinned.contains(&real) {
                self.report(&key, &subject, hosts);
            } else {
                self.adopt_folder(&key, subject, hosts, path, &skill)?;
            }
            self.setup.skills.push(skill);
        }
        Ok(())
    }

    fn adopt_folder(
        &mut self,
        key: &str,
        subject: Subject,
        hosts: BTreeSet<String>,
        path: PathBuf,
        skill: &Skill,
    ) -> Result<()> {
        let mut files = survey(&path, &skill.files.keys().collect::<Vec<_>>())?;
        files.retain(|_, blob| matches!(blob, Blob::File { .. } | Blob::Link(_)));
        let record = Record::new(subject, Slot::Files, hosts, Content::Files(files.clone()).fields());
        self.adopt(key, None, record);
        Ok(())
    }
}
