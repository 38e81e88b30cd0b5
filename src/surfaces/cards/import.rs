//! Imports roles, commands and scoped rules as Markdown sources.

use std::collections::BTreeSet;

use anyhow::{Result, anyhow, ensure};
use indexmap::IndexMap;

use super::load::as_source;
use super::namesakes::{Namesake, source_of};
use super::render::noun;
use crate::descriptor::Host;
use crate::model::Surface;
use crate::model::artifact::{Blob, Content, Slot};
use crate::model::card::Card;
use crate::model::setup::Setup;
use crate::reconcile::lock::Record;
use crate::surfaces::importer::Importer;

/// The files of one name, and the source that stands for them.
pub struct Group<'a> {
    pub source: Card,
    /// The manifest does not have it yet.
    is_new: bool,
    /// Those that `apply` can write again.
    files: Vec<Namesake<'a>>,
}

type ByName<'a> = IndexMap<String, Vec<Namesake<'a>>>;

/// The name of a file that stays as it is, and its hosts.
type Keeper = (String, BTreeSet<String>);

/// Fails if no source could mean the same.
fn vetted(card: Card, surface: Surface) -> Result<Card> {
    let is_scoped = card.extra.is_empty() && (card.description.is_some() || !card.globs.is_empty());
    ensure!(
        surface != Surface::Instructions || is_scoped,
        "it does not apply by `globs` or `description` alone"
    );
    ensure!(
        !crate::base::secrets::holds_credential("", &serde_json::json!(card.extra)),
        "it holds a credential"
    );
    Ok(card)
}

impl<'a> Importer<'a> {
    fn about(&self, surface: Surface, key: &str) -> String {
        format!("the {} in {}", noun(surface), self.workspace.machine.show(key))
    }

    /// The cards that are not ours yet, by name; and the name and hosts of each that cannot be read.
    fn namesakes(&mut self, surface: Surface) -> Result<(ByName<'a>, Vec<Keeper>)> {
        let mut by_name = ByName::new();
        let mut keepers = Vec::new();
        for origin in self.origins_by(surface, Host::card_spots) {
            let (host, spot) = &origin.readers[0];
            let Some(cards) = host.cards(surface) else { continue };
            self.leave_nested(&noun(surface).to_string(), &spot.key, &format!("*{}", cards.suffix()));
            for (key, card) in self.finder.cards(host, surface, spot) {
                if self.is_ours(&key, &Slot::Files) {
                    continue;
                }
                let is_link = self.ledger.disk.unfollowed(&key)?.is_symlink();
                let card = if is_link { Err(anyhow!("it is a link")) } else { card };
                match card.and_then(|card| vetted(card, surface)) {
                    Ok(card) => by_name.entry(card.name.clone()).or_default().push(Namesake {
                        host,
                        cards,
                        surface,
                        bytes: self.ledger.disk.read(&key)?.unwrap_or_default(),
                        key,
                        owners: origin.hosts(),
                        card,
                    }),
                    Err(error) => {
                        self.leave(&self.about(surface, &key), &error);
                        let name = key.rsplit('/').next().unwrap_or(&key).trim_end_matches(cards.suffix());
                        keepers.push((name.to_owned(), origin.hosts()));
                    }
                }
            }
        }
        Ok((by_name, keepers))
    }

    /// `everyone` are the hosts that the manifest will have.
    pub fn card_groups(&mut self, surface: Surface, everyone: &BTreeSet<String>) -> Result<Vec<Group<'a>>> {
        let (by_name, unread) = self.namesakes(surface)?;
        let catalog = &self.workspace.catalog;
        let mut groups = Vec::new();
        for (name, mut files) in by_name {
            let known = self.setup.cards_mut(surface).iter().find(|known| known.name == name).cloned();
            // A host that keeps its own file must not be given another of that name.
            let mut keepers: BTreeSet<String> =
                unread.iter().filter(|it| it.0 == name).flat_map(|it| it.1.clone()).collect();
            // Not every host has a place for the description.
            let description =
                known.iter().chain(files.iter().map(|it| &it.card)).find_map(|it| it.description.clone());
            self.keep_where(&mut files, &mut keepers, |_, file| {
                let card = Card { description: description.clone(), ..file.card.clone() };
                as_source(&card, surface, catalog)?;
                card.spell(file.cards, file.host.id(), surface == Surface::Commands).map(drop)
            });
            let is_new = known.is_none();
            let (source, explained) = match known {
                Some(known) => (known.clone(), files.iter().map(|it| it.is_explained_by(&known)).collect()),
                None if files.is_empty() => continue,
                None => source_of(&files),
            };
            let mut source = Card { description: source.description.or(description), ..source };
            let mut explained = explained.into_iter();
            for file in files.extract_if(.., |_| explained.next() == Some(false)) {
                self.plan.remarks.conflict(
                    &self.about(surface, &file.key),
                    "it clashes with a different one of this name, and is left where it is",
                );
                keepers.extend(file.owners);
            }
            for file in files.iter().filter(|_| is_new) {
                let own = file.permissions_beside(&as_source(&source, surface, catalog)?);
                if !own.is_empty() {
                    source.extra.entry(file.host.id().to_owned()).or_default().extend(own);
                }
            }
            // Leaving one file takes its hosts from the source, and they can have another of this name.
            loop {
                if is_new && !keepers.is_empty() {
                    source.hosts = Some(everyone.difference(&keepers).cloned().collect());
                }
                let read = if is_new { as_source(&source, surface, catalog)? } else { source.clone() };
                let before = files.len();
                self.keep_where(&mut files, &mut keepers, |importer, file| importer.check_card(file, &read));
                if files.len() == before {
                    break;
                }
            }
            groups.extend((!files.is_empty()).then_some(Group { source, is_new, files }));
        }
        Ok(groups)
    }

    /// Leaves each file that fails `check` to its hosts, which join the `keepers`.
    fn keep_where(
        &mut self,
        files: &mut Vec<Namesake<'a>>,
        keepers: &mut BTreeSet<String>,
        check: impl Fn(&Self, &Namesake<'a>) -> Result<()>,
    ) {
        files.retain(|file| {
            let Err(error) = check(self, file) else { return true };
            self.leave(&self.about(file.surface, &file.key), &error);
            keepers.extend(file.owners.iter().cloned());
            false
        });
    }

    fn check_card(&self, file: &Namesake<'_>, source: &Card) -> Result<()> {
        let mut setup = Setup::default();
        setup.cards_mut(file.surface).push(source.clone());
        self.check_written(
            crate::surfaces::handler(file.surface).expect("cards have a handler"),
            &setup,
            &file.owners,
            |_| true,
        )?;
        file.check_kept_by(source)
    }

    pub fn cards(&mut self, surface: Surface, groups: Vec<Group<'_>>) -> Result<()> {
        let mut new = Vec::new();
        for Group { source, is_new, files } in groups {
            let mode = files.iter().find_map(|file| self.mode_like(&file.key));
            for Namesake { key, owners, .. } in files {
                let (subject, original) = (noun(surface).named(&source.name), self.original(&key)?);
                let fields = Content::Files(original.1).fields();
                self.adopt(&key, None, Record::new(subject, Slot::Files, owners, fields));
            }
            new.extend(is_new.then_some((source, mode)));
        }
        let folder = if surface == Surface::Instructions { "rules".to_owned() } else { surface.name() };
        let is_folder_new = self.is_free(&folder);
        for (card, mode) in new {
            let name = format!("{folder}/{}.md", card.name);
            ensure!(
                self.is_free(&name),
                "{name} is in the way of the {} that would be imported there",
                noun(surface)
            );
            self.create(&name, Blob::text(card.to_source()?, mode))?;
            let glob = format!("{folder}/*.md");
            let is_listed =
                self.manifest[surface.name()].as_array().is_some_and(|all| all.iter().any(|it| *it == glob));
            self.list(&surface.name(), if is_folder_new || is_listed { glob } else { name });
        }
        Ok(())
    }
}
