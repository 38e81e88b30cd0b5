//! Reads the Markdown source of a role, a command or a scoped rule.

use anyhow::Result;
use serde_json::Value;
use std::path::Path;

use super::{holds, words};
use crate::base::diagnostics::{Fault, nearest, suggest};
use crate::base::files;
use crate::base::front_matter::FrontMatter;
use crate::descriptor::Catalog;
use crate::document::region::normalize;
use crate::model::card::{Card, Tools};
use crate::model::{Access, Surface, Tool};
use crate::surfaces::loader::Loader;

const KEYS: [&str; 9] =
    ["name", "description", "model", "tools", "access", "argument-hint", "globs", "hosts", "extra"];

/// Takes tools away from those that a role would have.
const DISALLOWED: &str = "disallowedTools";

pub fn read(front: &FrontMatter, stem: &str, surface: Surface, catalog: &Catalog) -> Result<Card> {
    let fields = front.fields();
    let mut faults = Vec::new();
    let hosts = catalog.hosts().filter_map(|host| host.descriptor.agents.as_deref()).collect::<Vec<_>>();
    let tools = |key: &str| {
        fields
            .get(key)
            .filter(|it| !it.is_null())
            .map(|names| Tools::of(&words(names), hosts.iter().copied()))
    };
    let mut others = fields.as_object().cloned().unwrap_or_default();
    others.retain(|key, _| !KEYS.contains(&key.as_str()));
    let mut card = Card {
        name: front.text("name").filter(|_| surface != Surface::Instructions).unwrap_or(stem.to_owned()),
        description: front.text("description").map(|text| text.trim().to_owned()),
        model: front.text("model"),
        tools: tools("tools").filter(|_| surface == Surface::Agents),
        hint: front.text("argument-hint").or(fields["argument-hint"]
            .as_array()
            .map(|_| format!("[{}]", words(&fields["argument-hint"]).join(", ")))),
        globs: words(&fields["globs"]),
        body: normalize(&front.body),
        hosts: fields.get("hosts").map(words),
        ..Card::default()
    };
    if let Some(disallowed) = tools(DISALLOWED).filter(|it| !it.kinds.is_empty()) {
        let tools = card.tools.get_or_insert(Tools { kinds: Tool::ALL.into(), others: Vec::new() });
        tools.kinds.retain(|kind| !disallowed.kinds.contains(kind));
    }
    // A role that was written for one host says its access in that host's fields.
    let implied = hosts.iter().flat_map(|cards| &cards.access).find(|(_, given)| holds(&fields, given));
    card.access = implied.map(|(access, _)| *access);
    others.retain(|key, _| implied.is_none_or(|(_, given)| !given.contains_key(key)));
    match fields.get("access").map(|access| serde_json::from_value::<Access>(access.clone())) {
        Some(Ok(access)) => card.access = Some(access),
        Some(Err(_)) => {
            let hint = suggest(fields["access"].as_str().unwrap_or_default(), ["read-only", "workspace"]);
            faults.push(Fault::new(&["access"], "this is not an access").hint(hint));
        }
        None => {}
    }
    match fields.get("extra").map(|extra| serde_json::from_value(extra.clone())) {
        Some(Ok(extra)) => card.extra = extra,
        Some(Err(_)) => faults.push(
            Fault::new(&["extra"], "expected keys and values for each host")
                .hint("write `extra: {HOST: {KEY: VALUE}}`"),
        ),
        None => {}
    }
    for (key, id) in
        card.hosts.iter().flatten().map(|id| ("hosts", id)).chain(card.extra.keys().map(|id| ("extra", id)))
    {
        faults.extend(crate::surfaces::loader::unknown_host(catalog, &[key], id));
    }
    // A mistyped restriction must not pass as some host's own key.
    for (key, meant) in others.keys().filter_map(|key| Some((key, nearest(key, ["access", "tools"])?))) {
        faults.push(
            Fault::new(&[key], format!("unknown key `{key}`"))
                .at_key()
                .hint(format!("did you mean `{meant}`?")),
        );
    }
    if card.name.starts_with(['.', '-'])
        || card.name.is_empty()
        || !card.name.chars().all(|c| c.is_alphanumeric() || "-_.".contains(c))
    {
        faults.push(
            Fault::new(&["name"], format!("`{}` cannot name a file on every host", card.name))
                .hint("use letters, digits and `-`"),
        );
    }
    if card.body.is_empty() {
        faults.push(Fault::new::<&str>(&[], "the file has no text").hint("write it below the front matter"));
    }
    match surface {
        Surface::Agents if card.description.as_ref().is_none_or(String::is_empty) => {
            faults.push(
                Fault::new(&["description"], "a role needs a `description`")
                    .hint("say when the role should be used"),
            );
        }
        Surface::Commands => {
            let first_line = || {
                card.body
                    .lines()
                    .next()
                    .unwrap_or_default()
                    .trim_start_matches(['#', ' '])
                    .chars()
                    .take(100)
                    .collect()
            };
            card.description = card.description.take().or_else(|| Some(first_line()));
        }
        Surface::Instructions => others.retain(|_, value| *value != Value::Bool(false)),
        _ => {}
    }
    front.source.refuse(faults)?;
    Ok(Card { others, ..card })
}

/// True if an instructions file applies only to some files or tasks.
pub fn is_scoped(front: &FrontMatter) -> bool {
    let fields = front.fields();
    fields["alwaysApply"] != true
        && (!words(&fields["globs"]).is_empty() || front.text("description").is_some())
}

/// `card` as it is read from its source file. Fails if that is not valid.
pub fn as_source(card: &Card, surface: Surface, catalog: &Catalog) -> Result<Card> {
    read(&FrontMatter::parse(&card.name, &card.to_source()?)?, &card.name, surface, catalog)
}

impl Loader<'_> {
    pub fn card(&mut self, surface: Surface, path: &Path, outright: bool) -> Result<()> {
        let (name, real) = (self.sources.name(path), self.sources.real(path)?);
        if outright || real.is_file() {
            let front = FrontMatter::lenient(&name, &files::read_text(&real, &name)?)?;
            self.add_card(surface, path, &front)?;
        }
        Ok(())
    }

    pub fn add_card(&mut self, surface: Surface, path: &Path, front: &FrontMatter) -> Result<()> {
        let card =
            read(front, &path.file_stem().unwrap_or_default().to_string_lossy(), surface, self.catalog)?;
        let known: &mut Vec<Card> = self.setup.cards_mut(surface);
        anyhow::ensure!(
            known.iter().all(|it| !it.name.eq_ignore_ascii_case(&card.name)),
            "two files are called `{}`",
            card.name
        );
        known.push(card);
        Ok(())
    }
}
