//! Finds the one source behind the files that several hosts have for a role, command or rule.
//!
//! Hosts can say different parts of a card, so their files are never compared with each other. A
//! source explains a file if, spelled for that host, it reads back as the file does.

use std::collections::BTreeSet;

use anyhow::{Result, ensure};
use serde_json::{Map, Value};

use super::Written;
use crate::descriptor::{Cards, Host};
use crate::model::card::{Card, Tools};
use crate::model::{Surface, Tool};

/// One host's file, as it reads.
pub struct Namesake<'a> {
    pub host: &'a Host,
    pub cards: &'a Cards,
    pub surface: Surface,
    pub key: String,
    /// The hosts whose file it is.
    pub owners: BTreeSet<String>,
    pub bytes: Vec<u8>,
    pub card: Card,
}

/// Equal but for what a file may leave out.
fn are_alike(given: &Card, found: &Card) -> bool {
    let agree =
        |one: &Option<String>, other: &Option<String>| one.is_none() || other.is_none() || one == other;
    (&given.body, &given.globs, given.access, &given.tools, &given.extra)
        == (&found.body, &found.globs, found.access, &found.tools, &found.extra)
        && agree(&given.description, &found.description)
        && agree(&given.model, &found.model)
}

impl Namesake<'_> {
    fn spelled(&self, source: &Card) -> Option<String> {
        Some(source.spell(self.cards, self.host.id(), self.surface == Surface::Commands).ok()?.text)
    }

    /// What the host would get of `source`.
    fn as_given(&self, source: &Card) -> Card {
        let file = format!("{}{}", source.name, self.cards.suffix());
        let read = |text: String| Card::read(self.cards, self.surface, self.host.id(), &file, &text).ok();
        self.spelled(source).and_then(read).unwrap_or_else(|| source.clone())
    }

    pub fn is_explained_by(&self, source: &Card) -> bool {
        let given = self.as_given(source);
        // Spelling can add to a file that was written by hand, as a list of tools to an access.
        are_alike(&given, &self.card) || are_alike(&given, &self.as_given(&self.card))
    }

    /// The file that the host would get of `source`, and the one that it has.
    fn both(&self, source: &Card) -> Result<(Written<'_>, Written<'_>)> {
        let given = source.spell(self.cards, self.host.id(), self.surface == Surface::Commands)?.text;
        let found = crate::base::files::decode(&self.bytes, &self.key)?;
        Ok((Written::parse(self.cards, &self.key, &given)?, Written::parse(self.cards, &self.key, &found)?))
    }

    /// The `extra` that `source` needs for the host to allow just what it does now.
    pub fn permissions_beside(&self, source: &Card) -> Map<String, Value> {
        self.both(source).map(|(given, found)| given.to_allow_as(&found)).unwrap_or_default()
    }

    /// Fails unless the host's file for `source` would do what this one does.
    pub fn check_kept_by(&self, source: &Card) -> Result<()> {
        let (given, found) = self.both(source)?;
        ensure!(given.to_allow_as(&found).is_empty(), "its source would change what it may do");
        ensure!(
            self.surface != Surface::Commands || given.prompt == found.prompt,
            "a source would take some of its text for arguments"
        );
        Ok(())
    }

    /// `source` with what only this host says, if that explains the file.
    fn joined_to(&self, source: &Card) -> Option<Card> {
        let (id, given) = (self.host.id(), self.as_given(source));
        let mut own = self.card.extra.get(id).cloned().unwrap_or_default();
        own.retain(|key, value| given.extra.get(id).and_then(|it| it.get(key)) != Some(value));
        if let Some(model) = self.card.model.as_deref().filter(|_| self.card.model != given.model) {
            own.shift_insert(0, "model".to_owned(), model.into());
        }
        let mut joined = source.clone();
        if !own.is_empty() {
            joined.extra.entry(id.to_owned()).or_default().extend(own);
        }
        self.is_explained_by(&joined).then_some(joined)
    }

    /// False if its list of tools leaves out one that the host has for `kind`.
    fn allows(&self, kind: &Tool) -> bool {
        let Some(tools) = &self.card.tools else { return true };
        let listed = tools.native(self.cards);
        self.cards.tools.get(kind).into_iter().flatten().all(|name| listed.contains(name))
    }
}

fn distinct<T: PartialEq>(all: impl Iterator<Item = T>) -> Vec<T> {
    all.fold(Vec::new(), |mut kept, item| {
        kept.extend((!kept.contains(&item)).then_some(item));
        kept
    })
}

/// The tools that some list has and none rules out. No single host need have a name for each.
fn common_tools(all: &[Namesake<'_>]) -> Option<Tools> {
    let mut tools = all.iter().filter_map(|it| it.card.tools.clone()).reduce(|mut sum, more| {
        sum.kinds.extend(more.kinds);
        Tools { others: distinct(sum.others.into_iter().chain(more.others)), ..sum }
    })?;
    tools.kinds.retain(|kind| all.iter().all(|it| it.allows(kind)));
    Some(tools)
}

/// The source that explains the first file and the most others, and whether it explains each.
pub fn source_of(all: &[Namesake<'_>]) -> (Card, Vec<bool>) {
    let cards = || all.iter().map(|it| &it.card);
    let base = Card {
        description: cards().find_map(|it| it.description.clone()),
        hint: cards().find_map(|it| it.hint.clone()),
        extra: Default::default(),
        ..all[0].card.clone()
    };
    let tool_lists = distinct(cards().map(|it| it.tools.clone()).chain([common_tools(all)]));
    let mut best = (all[0].card.clone(), (0..all.len()).map(|index| index == 0).collect::<Vec<_>>());
    let mut most = (0, 0);
    for access in distinct(cards().map(|it| it.access)) {
        for tools in &tool_lists {
            let mut source = Card { access, tools: tools.clone(), ..base.clone() };
            let explained: Vec<bool> =
                all.iter().map(|it| it.joined_to(&source).map(|joined| source = joined).is_some()).collect();
            // Of two that mean the same, the better leaves more files as they are.
            let is_kept =
                |it: &&Namesake<'_>| it.spelled(&source).is_some_and(|text| text.as_bytes() == it.bytes);
            let count = (explained.iter().filter(|it| **it).count(), all.iter().filter(is_kept).count());
            if explained[0] && count > most {
                (best, most) = ((source, explained), count);
            }
        }
    }
    best
}
