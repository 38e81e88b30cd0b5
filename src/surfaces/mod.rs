//! One folder for each kind of thing that hosts take, behind one trait. The loose files are what the
//! commands hand to a surface; `cards` and `own_program` are shared by several.

mod agents;
pub mod cards;
mod commands;
pub mod finder;
pub mod hooks;
pub mod importer;
mod instructions;
pub mod item;
pub mod layer;
pub mod loader;
pub mod own_program;
pub mod plugins;
mod rendered;
pub mod servers;
pub mod settings;
pub mod skills;

use anyhow::Result;

pub use rendered::Rendered;

use crate::descriptor::Host;
use crate::model::Surface;
use crate::model::manifest::Manifest;
use crate::model::setup::Setup;
use crate::place::Site;
use importer::Importer;
use item::Item;
use layer::Layer;
use loader::Loader;

/// All that we know of one surface. No method has a default, so the compiler names each that is missing.
pub trait Handler: Sync {
    /// Checks its keys of the manifest, and reads the sources that they name into the setup.
    fn load(&self, manifest: &Manifest, loader: &mut Loader<'_>);

    /// False if the setup has nothing for it to render.
    fn is_used(&self, setup: &Setup) -> bool;

    /// Says what should be on disk for the hosts of `site`.
    fn render(&self, setup: &Setup, site: &Site<'_>, out: &mut Rendered);

    /// What one host has in one folder, for the inventory.
    fn find(&self, layer: &Layer<'_>, host: &Host) -> Vec<Item>;

    /// Adds what the hosts already have to the manifest.
    fn import(&self, importer: &mut Importer<'_>) -> Result<()>;
}

/// `None` for what a host does, rather than takes.
pub fn handler(surface: Surface) -> Option<&'static dyn Handler> {
    Some(match surface {
        Surface::Servers => &servers::ServersHandler,
        Surface::Skills => &skills::SkillsHandler,
        Surface::Instructions => &instructions::InstructionsHandler,
        Surface::Agents => &agents::AgentsHandler,
        Surface::Commands => &commands::CommandsHandler,
        Surface::Hooks => &hooks::HooksHandler,
        Surface::Settings => &settings::SettingsHandler,
        Surface::Plugins => &plugins::PluginsHandler,
        Surface::Run | Surface::Sessions => return None,
    })
}

pub fn all() -> impl Iterator<Item = (Surface, &'static dyn Handler)> {
    Surface::ALL.into_iter().filter_map(|surface| Some((surface, handler(surface)?)))
}
