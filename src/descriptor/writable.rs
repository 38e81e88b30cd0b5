//! The places in a project that a descriptor lets us write. A lock that names any other is not obeyed.

use std::sync::Arc;

use super::{Catalog, Host, Origin, Scope, Surface, Write};
use crate::base::keys;
use crate::base::machine::Machine;

/// Where a project keeps what each host takes only through its own window.
pub const MANUAL_FOLDER: &str = ".adapters";

/// Beside a manifest: the rules that the guard would not find in it, such as those of a profile.
pub const APPLIED_FILE: &str = ".adapters/permissions.json";

/// Where a project keeps the files of each source that it uses.
pub const USED_FOLDER: &str = ".adapters/use";

/// True for a file that came with a source under `use:`.
pub fn is_from_used_source(key: &str) -> bool {
    keys::inside(USED_FOLDER, key).is_some()
}

/// What a descriptor says that a place holds.
#[derive(Clone, Copy, PartialEq)]
pub enum Holds {
    Document,
    Text,
    /// A folder of our files or folders.
    Files,
    /// One file of ours.
    File,
    /// What we wrote while a host still read it, of any kind.
    Former,
}

impl Host {
    pub(crate) fn writable_places(&self, machine: &Arc<Machine>) -> Vec<(String, Holds)> {
        let hooks_are_code = self.descriptor.hooks.as_ref().is_some_and(|hooks| hooks.template.is_some());
        let mut places = vec![(format!("{MANUAL_FOLDER}/{}", self.id()), Holds::Files)];
        places.extend(self.can_call_guard().then(|| (APPLIED_FILE.to_owned(), Holds::File)));
        for surface in self.surfaces() {
            let holds = match surface {
                Surface::Instructions => Holds::Text,
                Surface::Skills | Surface::Agents | Surface::Commands => Holds::Files,
                Surface::Hooks if hooks_are_code => Holds::File,
                Surface::Servers | Surface::Hooks | Surface::Permissions | Surface::Settings => {
                    Holds::Document
                }
                Surface::Plugins | Surface::Run | Surface::Sessions => continue,
            };
            let spots = self.spots(surface, Scope::Project, machine).into_iter();
            for spot in spots.filter(|spot| spot.place.write != Write::Never) {
                let has_lines = surface == Surface::Permissions && spot.place.format_of(&spot.key).is_none();
                places.push((spot.key, if has_lines { Holds::Text } else { holds }));
            }
        }
        let rules = self.prompt_spots(Surface::Instructions, Scope::Project, machine);
        places.extend(rules.into_iter().map(|spot| (spot.key, Holds::Files)));
        let listings = self.descriptor.servers.iter().flat_map(|it| it.disable.iter().chain(&it.deny_tool));
        let keys = listings.filter_map(|it| self.key(it.project.as_ref()?, Scope::Project, machine));
        places.extend(keys.map(|key| (key, Holds::Document)));
        places
    }

    /// The places that an earlier descriptor let us write. A built-in is that for a file that overrides it.
    pub(crate) fn former_places(&self, machine: &Arc<Machine>) -> Vec<String> {
        let mut places = self.descriptor.former_paths.clone();
        if self.origin == Origin::Overridden
            && let Some(built_in) = Catalog::built_in().get(self.id())
        {
            places.extend(built_in.writable_places(machine).into_iter().map(|(key, _)| key));
        }
        places
    }
}
