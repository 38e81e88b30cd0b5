//! Slash commands.

mod check;
mod live;

use anyhow::Result;

use super::importer::Importer;
use super::item::Item;
use super::layer::Layer;
use super::loader::Loader;
use super::{Handler, Rendered};
use crate::descriptor::Host;
use crate::model::Surface;
use crate::model::manifest::Manifest;
use crate::model::setup::Setup;
use crate::place::Site;

pub struct CommandsHandler;

impl Handler for CommandsHandler {
    fn load(&self, manifest: &Manifest, loader: &mut Loader<'_>) {
        loader.each_match("commands", &manifest.commands, |loader, path, is_named| {
            loader.card(Surface::Commands, path, is_named)
        });
    }

    fn is_used(&self, setup: &Setup) -> bool {
        !setup.commands.is_empty()
    }

    fn render(&self, setup: &Setup, site: &Site<'_>, out: &mut Rendered) {
        let unable = super::cards::render::render(&setup.commands, Surface::Commands, site, out);
        super::skills::render::commands(setup, &site.with(unable), out);
    }

    fn find(&self, layer: &Layer<'_>, host: &Host) -> Vec<Item> {
        layer.in_places(host, Surface::Commands, |spot| layer.cards(host, Surface::Commands, spot))
    }

    fn import(&self, importer: &mut Importer<'_>) -> Result<()> {
        let groups = importer.card_groups(Surface::Commands, &importer.all_hosts.clone())?;
        importer.cards(Surface::Commands, groups)
    }
}
