//! One list of what is allowed, asked for and denied. Each rule becomes the host's own where that
//! means the same; otherwise the guard enforces it; otherwise it is a skip.

mod check;
pub mod enforcement;
mod entry;
mod find;
mod import;
pub mod live;
mod load;
pub mod matching;
mod render;
mod rule_file;
pub mod spelling;

use anyhow::Result;

pub use load::rules_of;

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

pub struct PermissionsHandler;

impl Handler for PermissionsHandler {
    fn load(&self, manifest: &Manifest, loader: &mut Loader<'_>) {
        loader.permissions(manifest);
    }

    fn is_used(&self, setup: &Setup) -> bool {
        !setup.permissions.is_empty()
    }

    fn render(&self, setup: &Setup, site: &Site<'_>, out: &mut Rendered) {
        render::render(setup, site, out);
    }

    fn find(&self, layer: &Layer<'_>, host: &Host) -> Vec<Item> {
        layer.in_places(host, Surface::Permissions, |spot| layer.permissions(host, spot))
    }

    fn import(&self, importer: &mut Importer<'_>) -> Result<()> {
        importer.permissions()
    }
}
