//! A host's own settings.

mod check;
mod find;
mod import;
mod keys;
mod live;
pub mod load;
pub mod render;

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

pub struct SettingsHandler;

impl Handler for SettingsHandler {
    fn load(&self, manifest: &Manifest, loader: &mut Loader<'_>) {
        loader.setup.access = manifest.access;
        for (id, given) in &manifest.settings {
            loader.settings(id, given);
        }
        loader.check_access();
    }

    fn is_used(&self, setup: &Setup) -> bool {
        !setup.settings.is_empty() || setup.access.is_some()
    }

    fn render(&self, setup: &Setup, site: &Site<'_>, out: &mut Rendered) {
        render::render(setup, site, out);
    }

    fn find(&self, layer: &Layer<'_>, host: &Host) -> Vec<Item> {
        layer.in_places(host, Surface::Settings, |spot| layer.settings(host, spot))
    }

    fn import(&self, importer: &mut Importer<'_>) -> Result<()> {
        importer.settings()
    }
}
