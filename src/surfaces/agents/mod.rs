//! Roles, which hosts also call agents or subagents.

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

pub struct AgentsHandler;

impl Handler for AgentsHandler {
    fn load(&self, manifest: &Manifest, loader: &mut Loader<'_>) {
        loader.each_match("agents", &manifest.agents, |loader, path, is_named| {
            loader.card(Surface::Agents, path, is_named)
        });
    }

    fn is_used(&self, setup: &Setup) -> bool {
        !setup.agents.is_empty()
    }

    fn render(&self, setup: &Setup, site: &Site<'_>, out: &mut Rendered) {
        super::cards::render::render(&setup.agents, Surface::Agents, site, out);
    }

    fn find(&self, layer: &Layer<'_>, host: &Host) -> Vec<Item> {
        layer.in_places(host, Surface::Agents, |spot| layer.cards(host, Surface::Agents, spot))
    }

    fn import(&self, importer: &mut Importer<'_>) -> Result<()> {
        let groups = importer.card_groups(Surface::Agents, &importer.all_hosts.clone())?;
        importer.cards(Surface::Agents, groups)
    }
}
