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
        let patterns = manifest.agents.iter().map(String::as_str);
        loader.each_source(Surface::Agents, patterns, |loader, found, _| {
            loader.prompt(Surface::Agents, found, manifest)
        });
    }

    fn is_used(&self, setup: &Setup) -> bool {
        !setup.agents.is_empty()
    }

    fn render(&self, setup: &Setup, site: &Site<'_>, out: &mut Rendered) {
        for reader in site.readers(Surface::Agents, &mut out.remarks) {
            super::prompts::render::render(&setup.agents, Surface::Agents, &reader, site, out);
        }
    }

    fn find(&self, layer: &Layer<'_>, host: &Host) -> Vec<Item> {
        layer.in_places(host, Surface::Agents, |spot| layer.prompt_files(host, Surface::Agents, spot))
    }

    fn import(&self, importer: &mut Importer<'_>) -> Result<()> {
        importer.name_prompt_files(self, importer.files_of(Surface::Agents), |_| false);
        Ok(())
    }
}
