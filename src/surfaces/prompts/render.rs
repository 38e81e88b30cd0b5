//! A file for each role and command, in the folder of each host that lacks it.

use std::collections::HashSet;

pub use super::write::{ASKS_THE_MODEL, named_keys, tell_of_loss};
use crate::base::keys;
use crate::descriptor::Write;
use crate::model::artifact::{Artifact, Blob};
use crate::model::prompt::{Piece, Prompt};
use crate::model::{Noun, Surface};
use crate::place::{Reader, Site};
use crate::surfaces::Rendered;
use crate::surfaces::references::Passage;

pub fn noun(surface: Surface) -> Noun {
    if surface == Surface::Agents { Noun::Role } else { Noun::Command }
}

impl Prompt {
    /// The same, with its relative links as they should read in `folder`.
    pub(crate) fn moved_to(&self, site: &Site<'_>, folder: &str) -> Prompt {
        let moved =
            |text: &str| Passage::new(text, &self.source.key).with_links_from(site, folder, |_| false);
        let piece = |piece: &Piece| {
            if let Piece::Text(text) = piece { Piece::Text(moved(text)) } else { piece.clone() }
        };
        Prompt { body: moved(&self.body), pieces: self.pieces.iter().map(piece).collect(), ..self.clone() }
    }
}

/// Writes for one host each of `all` that it has neither itself nor a namesake of.
pub fn render(all: &[Prompt], surface: Surface, reader: &Reader<'_>, site: &Site<'_>, out: &mut Rendered) {
    let host = reader.host.id();
    let Some(files) = reader.host.prompt_files(surface) else { return };
    let reads_itself = |prompt: &&Prompt| {
        let reader = reader.within(&prompt.source.folder, site.view);
        // A host that borrows another's folder does not know that one's words for a restriction.
        let is_restricted = prompt.tools.is_some() || prompt.access.is_some();
        let found = reader.finds_file(&prompt.source, files, site.view);
        found.is_some_and(|spot| spot.place.write != Write::Never || !is_restricted)
    };
    let (mut served, mut written): (Vec<&Prompt>, _) =
        (all.iter().filter(reads_itself).collect(), HashSet::new());
    for prompt in all.iter().filter(|prompt| prompt.is_for(host)) {
        if served.iter().any(|it| it.is_namesake_of(prompt)) {
            continue;
        }
        served.push(prompt);
        let subject = noun(surface).named(&prompt.name);
        let reader = reader.within(&prompt.source.folder, site.view);
        let Some(folder) = reader.spots.iter().find(|spot| spot.place.write == Write::Always) else {
            out.remarks.skip(
                host,
                &subject,
                format!("the host has no place for it in {}", prompt.source.folder),
            );
            continue;
        };
        let usual = keys::below(&folder.key, &files.file_name(&prompt.name));
        let is_users_link =
            site.view.exists(&usual) && site.view.real(&usual).as_ref() == Some(&prompt.source.real);
        if is_users_link {
            continue;
        }
        match prompt.moved_to(site, keys::parent(&usual)).for_host(reader.host, surface) {
            Ok(file) if !written.insert((folder.key.clone(), file.name.to_lowercase())) => {
                out.remarks.skip(host, &subject, format!("another one gets the same file, {}", file.name));
            }
            Ok(file) => {
                file.tell(host, &subject, &mut out.remarks);
                let key = keys::below(&folder.key, &file.name);
                out.artifacts.push(
                    Artifact::file(key, Blob::text(file.text, None), subject, host).made_from(&prompt.source),
                );
            }
            Err(reason) => out.remarks.skip(host, &subject, reason),
        }
    }
}
