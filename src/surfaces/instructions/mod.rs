//! Standing instructions and rules.

mod check;
mod import;
mod live;
mod load;
mod place;
mod render;

use anyhow::Result;

use super::importer::Importer;
use super::item::Item;
use super::layer::Layer;
use super::loader::Loader;
use super::{Handler, Rendered};
use crate::descriptor::Host;
use crate::model::Surface;
use crate::model::artifact::Slot;
use crate::model::manifest::Manifest;
use crate::model::setup::Setup;
use crate::place::Site;
use crate::place::View;

pub struct InstructionsHandler;

impl Handler for InstructionsHandler {
    fn load(&self, manifest: &Manifest, loader: &mut Loader<'_>) {
        loader.each_match("instructions", &manifest.instructions, Loader::instruction);
    }

    fn is_used(&self, setup: &Setup) -> bool {
        !setup.instructions.is_empty() || !setup.rules.is_empty() || setup.access.is_some()
    }

    fn render(&self, setup: &Setup, site: &Site<'_>, out: &mut Rendered) {
        let asked = super::settings::render::unenforced_access(setup, site);
        if !setup.instructions.is_empty() || !setup.rules.is_empty() || asked.is_some() {
            render::render(setup, asked, site, out);
        }
    }

    fn find(&self, layer: &Layer<'_>, host: &Host) -> Vec<Item> {
        let surface = Surface::Instructions;
        let folders = host.card_spots(surface, layer.scope, &layer.ledger.disk.workspace.machine);
        let rules = folders.iter().flat_map(|folder| layer.cards(host, surface, folder));
        let files = layer.in_places(host, surface, |spot| {
            let is_imported = spot.hidden_by.iter().any(|from| {
                layer.ledger.read(from).is_some_and(|text| {
                    place::imports(host, from, &String::from_utf8_lossy(&text), &spot.key)
                })
            });
            let keys = layer
                .ledger
                .matching(&spot.key)
                .into_iter()
                .filter(|key| layer.ledger.read(key).is_some_and(|bytes| !bytes.trim_ascii().is_empty()));
            keys.map(|key| Item {
                is_imported,
                ..layer.item(host, surface, &layer.show(&key), &key, &Slot::Region)
            })
            .collect()
        });
        rules.chain(files).collect()
    }

    fn import(&self, importer: &mut Importer<'_>) -> Result<()> {
        importer.instructions()?;
        let groups = importer.card_groups(Surface::Instructions, &importer.all_hosts.clone())?;
        importer.cards(Surface::Instructions, groups)
    }
}
