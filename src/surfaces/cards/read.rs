//! Reads a card back from one host's spelling.

use anyhow::Result;
use minijinja::context;
use minijinja::value::Serde;
use serde_json::Value;

use super::{ARGUMENTS, ONLY_TOOLS, holds, hole, matches, words};
use crate::base::front_matter::FrontMatter;
use crate::base::template;
use crate::descriptor::Cards;
use crate::document::region::normalize;
use crate::document::{Document, Format, value};
use crate::model::card::{Card, Tools};
use crate::model::{Access, Surface};

/// The tools that a field of denied ones leaves, if it says nothing else.
fn undenied(cards: &Cards, source: &Value, found: &Value) -> Option<Tools> {
    let denied = found.as_object().map_or_else(|| words(found), |map| map.keys().cloned().collect());
    let left = cards.tools.iter().filter(|(_, names)| !names.iter().any(|name| denied.contains(name)));
    let tools = Tools { kinds: left.map(|(kind, _)| *kind).collect(), others: Vec::new() };
    let is_known = |name: &String| cards.tools.values().flatten().any(|it| it == name);
    let spelled = template::fill(source, &context!(denied => Serde(&denied))).ok()?;
    (spelled == *found && denied.iter().all(is_known) && !denied.is_empty() && !tools.kinds.is_empty())
        .then_some(tools)
}

/// A file's fields, and the text below them.
pub(super) fn parts(cards: &Cards, file: &str, text: &str) -> Result<(Value, String)> {
    Ok(match Format::of_path(cards.suffix()) {
        Some(format) => (
            Document::parse(format, text.as_bytes()).map_err(|error| error.in_file(file))?.value(),
            String::new(),
        ),
        None => FrontMatter::lenient(file, text).map(|front| (front.fields(), front.body))?,
    })
}

impl Card {
    /// Reads a host's own file. What the shape does not explain becomes that host's `extra`.
    pub fn read(cards: &Cards, surface: Surface, host: &str, file: &str, text: &str) -> Result<Card> {
        let (mut fields, body) = parts(cards, file, text)?;
        let name = file.rsplit('/').next().unwrap_or(file).trim_end_matches(cards.suffix()).to_owned();
        let mut card = Card { name, body, ..Card::default() };
        card.access = cards.access.iter().find(|(_, given)| holds(&fields, given)).map(|(access, _)| *access);
        for (key, source) in &cards.shape {
            let Some(found) = fields.get(key).cloned() else { continue };
            let text = found.as_str().map(String::from);
            match hole(source) {
                _ if found.is_null() => {}
                Some("name") => card.name = text.unwrap_or(card.name),
                Some("description") => card.description = text,
                Some("model") if text.as_ref().is_some_and(|model| matches(&cards.models, model)) => {
                    card.model = text
                }
                Some("hint") if text.is_some() => card.hint = text,
                Some("prompt") => card.body = text.unwrap_or_default(),
                Some("globs") => card.globs = words(&found),
                Some("tools") => match Tools::of(&words(&found), [cards].into_iter()) {
                    tools if tools.others.is_empty() || cards.keeps_tools => card.tools = Some(tools),
                    tools => {
                        card.tools = Some(tools).filter(|tools| !tools.kinds.is_empty());
                        continue;
                    }
                },
                Some("denied") if card.tools.is_none() => match undenied(cards, source, &found) {
                    Some(tools) => card.tools = Some(tools),
                    None => continue,
                },
                None if *source == found => {}
                _ => continue,
            }
            value::remove(&mut fields, std::slice::from_ref(key));
        }
        let mut extra = fields.as_object().cloned().unwrap_or_default();
        extra.retain(|key, found| {
            card.access.is_none_or(|access| cards.access[&access].get(key) != Some(found))
        });
        card.extra.extend((!extra.is_empty()).then(|| (host.to_owned(), extra)));
        card.body =
            normalize(&cards.arguments.iter().fold(card.body, |body, all| body.replace(all, ARGUMENTS)));
        match surface {
            Surface::Agents => card.take_back_restrictions(cards),
            Surface::Commands => card.take_back_arguments(cards),
            _ => {}
        }
        Ok(card)
    }

    /// The inverse of [`Card::instructed_body`].
    fn take_back_restrictions(&mut self, cards: &Cards) {
        while let Some((body, last)) = self.body.rsplit_once("\n\n") {
            let access =
                [Access::ReadOnly, Access::Workspace].into_iter().find(|it| it.instruction() == last);
            let names = last.strip_prefix(ONLY_TOOLS).and_then(|names| names.strip_suffix('.'));
            let tools = names.map(|names| Tools::of(&words(&names.into()), [].into_iter()));
            // A sentence of the user's own can start the same way.
            let is_ours = |it: &Tools| it.instruction() == last && !it.others.concat().contains(' ');
            match (access, tools.filter(is_ours)) {
                (Some(access), _) if self.access.is_none_or(|it| it == access) => self.access = Some(access),
                (_, Some(tools))
                    if self.tools.as_ref().is_none_or(|it| it.native(cards) == tools.native(cards)) =>
                {
                    self.tools = Some(tools)
                }
                _ => return,
            }
            self.body.truncate(body.len());
        }
    }

    /// The inverse of [`Card::body_with_arguments`].
    fn take_back_arguments(&mut self, cards: &Cards) {
        let Some((body, _)) = self.body.rsplit_once("\n\n") else { return };
        let bare = Card { body: body.to_owned(), ..Card::default() };
        if bare.body_with_arguments(cards.arguments.as_ref().map(|_| ARGUMENTS), cards.positional)
            == self.body
        {
            self.body = bare.body;
        }
    }
}
