//! The managed region of each instruction file.

use super::place as instructions;
use super::place::Placement;
use crate::document::prose::{news, overlap, says};
use crate::model::artifact::{Artifact, Content, Slot};
use crate::model::card::Card;
use crate::model::remark::Weight;
use crate::model::setup::Setup;
use crate::model::{Level, Surface};
use crate::model::{Noun, Subject};
use crate::place::Site;
use crate::surfaces::Rendered;
use crate::surfaces::cards::render as cards;

/// A scoped rule in words, for a host that has no files for such rules.
fn spelled_out(rule: &Card) -> String {
    let files = (!rule.globs.is_empty())
        .then(|| format!("when you work on files that match `{}`", rule.globs.join("`, `")));
    let when =
        files.or(rule.description.as_ref().map(|description| format!("where this fits: {description}")));
    format!("The following applies only {}\n\n{}", when.unwrap_or_default(), rule.body)
}

/// What the `sources` add to a file's `own` text. Single paragraphs are left out only where the
/// sources say all of that text, as they do when it was imported and then given back.
fn unsaid(sources: &[String], own: &str) -> Vec<String> {
    let new = sources.iter().filter(|source| !says(own, source));
    if own.is_empty() || !news(own, sources).is_empty() {
        return new.cloned().collect();
    }
    new.map(|source| news(source, &[own.to_owned()])).filter(|rest| !rest.is_empty()).collect()
}

/// `asked` is a line to add for hosts that do not enforce the main agent's access.
pub fn render(setup: &Setup, asked: Option<&str>, site: &Site<'_>, out: &mut Rendered) {
    let subject = Subject::from(Surface::Instructions);
    let mut readers = site.readers(Surface::Instructions, &mut out.remarks);
    let is_source = |key: &str| {
        site.view.real(key).is_some_and(|real| setup.instructions.iter().any(|it| it.path == real))
    };
    let repeats = |text: &str| setup.instructions.iter().any(|source| overlap(text, &source.text));
    let placements = instructions::place(&mut readers, site.view, is_source, repeats);
    for (index, reader) in readers.iter().enumerate() {
        if !placements.iter().any(|placement| placement.readers.contains(&index)) {
            out.remarks.skip(reader.host.id(), &subject, "another file hides every file that can be written");
        }
    }
    // Rules go into a region only for a host that has no files for them; its other readers then need none.
    let rule_spots = |index: usize| {
        readers[index].host.card_spots(Surface::Instructions, readers[index].scope, site.machine)
    };
    let spells = |placement: &Placement, rule: &Card| {
        let needs_it = |&index: &usize| rule.is_for(readers[index].host.id()) && rule_spots(index).is_empty();
        !placement.by_import && placement.readers.iter().any(needs_it)
    };
    for (index, reader) in readers.iter().enumerate().filter(|_| !setup.rules.is_empty()) {
        let is_told =
            |rule: &Card| placements.iter().any(|it| it.readers.contains(&index) && spells(it, rule));
        let (told, own): (Vec<Card>, Vec<Card>) = setup.rules.iter().cloned().partition(is_told);
        if let Some(rules) = reader.host.cards(Surface::Instructions) {
            cards::write(&own, Surface::Instructions, (reader.host, rules, &rule_spots(index)), out);
        }
        for rule in &told {
            let (id, subject) = (reader.host.id(), Noun::Rule.named(&rule.name));
            let reason = match (rule.is_for(id), rule_spots(index).is_empty()) {
                (false, _) => "the host sees it too, in instructions that it shares with another",
                (true, false) => {
                    "it stands in instructions that the host shares with another, so it gets no file"
                }
                (true, true) => "the instructions say when it applies",
            };
            out.remarks.degraded(id, Level::InstructionBacked, &subject, reason);
        }
    }
    for placement in &placements {
        let key = &placement.key;
        let shown = site.machine.show(key);
        let real = site.view.real(key);
        let own_text = site.view.user_text(key);
        let sources =
            setup.instructions.iter().filter(|it| !placement.by_import && Some(&it.path) != real.as_ref());
        let sources = unsaid(&sources.map(|it| it.text.clone()).collect::<Vec<_>>(), &own_text);
        if sources.iter().any(|source| overlap(&own_text, source)) {
            let reason = format!("{shown} says some of them itself; `adapters import` joins the two");
            out.remarks.note(&subject, reason);
        }
        let carried = placement.carries.iter().map(|hidden| {
            out.remarks.note(
                &subject,
                format!("{shown} hides {hidden} from some hosts, so it repeats that file's text"),
            );
            site.view.user_text(hidden)
        });
        let parts = placement.imports.iter().cloned().chain(carried).chain(sources);
        let rules = setup.rules.iter().filter(|rule| spells(placement, rule)).map(spelled_out);
        let asked = asked.filter(|_| !placement.by_import).map(String::from);
        let text = parts.chain(rules).chain(asked).collect::<Vec<_>>().join("\n\n");
        let is_empty_import = placement.by_import
            && setup.instructions.is_empty()
            && !placements.iter().any(|it| setup.rules.iter().any(|rule| spells(it, rule)))
            && setup.access.is_none();
        if text.is_empty() || is_empty_import {
            continue;
        }
        let reached = || placement.readers.iter().map(|&index| &readers[index]);
        for reader in reached() {
            let limit = reader.spots.iter().find(|spot| spot.key == *key).and_then(|spot| spot.place.limit);
            if let Some(limit) = limit.filter(|&limit| text.len() + own_text.len() > limit) {
                let reason = format!("the host reads only the first {limit} bytes of {shown}");
                out.remarks.add(Weight::Skip, Some(reader.host.id()), "the end of the instructions", reason);
            }
        }
        out.artifacts.push(Artifact {
            hosts: reached().map(|reader| reader.host.id().to_owned()).collect(),
            slot: Slot::Region,
            content: Content::Text(text),
            ..Artifact::new(key.clone(), subject.clone(), "")
        });
    }
}
