//! A file for each role, command and scoped rule, in each host's own folder.

use crate::descriptor::{Cards, Host, Spot, Write};
use crate::model::Noun;
use crate::model::Surface;
use crate::model::artifact::{Artifact, Blob};
use crate::model::card::Card;
use crate::model::skill::Skill;
use crate::place::Site;
use crate::surfaces::Rendered;
use crate::surfaces::skills::load::is_name;

/// What people call a card of this surface.
pub fn noun(surface: Surface) -> Noun {
    match surface {
        Surface::Agents => Noun::Role,
        Surface::Commands => Noun::Command,
        _ => Noun::Rule,
    }
}

/// Writes `all` for the hosts that have this surface. Returns the others.
pub fn render<'a>(all: &[Card], surface: Surface, site: &Site<'a>, out: &mut Rendered) -> Vec<&'a Host> {
    let (able, unable): (Vec<&Host>, Vec<&Host>) = match surface {
        Surface::Commands => site.hosts.iter().partition(|host| site.reader(host, surface).is_ok()),
        _ => (site.hosts.clone(), Vec::new()),
    };
    for reader in site.with(able).readers(surface, &mut out.remarks) {
        reader
            .host
            .cards(surface)
            .into_iter()
            .for_each(|cards| write(all, surface, (reader.host, cards, &reader.spots), out));
    }
    unable
}

pub fn write(
    all: &[Card],
    surface: Surface,
    (host, cards, spots): (&Host, &Cards, &[Spot<'_>]),
    out: &mut Rendered,
) {
    let Some(folder) = spots.iter().find(|spot| spot.place.write == Write::Always) else { return };
    for card in all.iter().filter(|card| card.is_for(host.id())) {
        let subject = noun(surface).named(&card.name);
        let spelled = match card.spell(cards, host.id(), surface == Surface::Commands) {
            Ok(spelled) => spelled,
            Err(reason) => {
                out.remarks.skip(host.id(), &subject, reason);
                continue;
            }
        };
        spelled.tell(host.id(), &subject, &mut out.remarks);
        let file = format!("{}/{}{}", folder.key, card.name, cards.suffix());
        out.artifacts.push(Artifact::file(file, Blob::text(spelled.text, None), subject, host.id()));
    }
}

/// A command as a skill, for a host that has no commands.
pub fn as_skill(command: &Card) -> anyhow::Result<Skill> {
    let name = command.name.to_lowercase().replace(['_', '.'], "-");
    anyhow::ensure!(is_name(&name), "the host takes commands as skills, and this cannot be a skill's name");
    let description = command.description.clone().unwrap_or_default();
    let front = serde_json::json!({"name": name, "description": description});
    let text = crate::base::front_matter::join(&front, &[], &command.body_with_arguments(None, false))?;
    Ok(Skill {
        name,
        description,
        folder: Default::default(),
        files: [(crate::model::skill::FILE_NAME.to_owned(), Blob::text(text, None))].into(),
    })
}
