//! Entries for servers that this program runs from source folders: a pack's tools, or skills.

use std::path::Path;

use crate::base::machine::slashed;
use crate::descriptor::Host;
use crate::model::server::{Server, Text};
use crate::model::setup::{Setup, WantedServer};
use crate::model::{Scope, Surface};
use crate::place::Site;
use crate::surfaces::{Rendered, own_program};

/// The name of the server in a host's file.
pub const SKILLS_SERVER: &str = "adapters-skills";

/// The subcommand that serves a pack's tools.
pub const SERVE_PACK: [&str; 2] = ["pack", "serve"];

/// A server whose words are all meant as they stand.
pub fn program_server(name: &str, program: &str, args: impl IntoIterator<Item = String>) -> Server {
    let args = args.into_iter().map(|arg| Text::literal(&arg)).collect();
    Server { name: name.to_owned(), command: Text::literal(program), args, ..Server::default() }
}

/// The manifest's servers, and then each pack's.
pub fn render_with_packs(setup: &Setup, site: &Site<'_>, out: &mut Rendered) {
    if setup.served_packs.is_empty() {
        return super::render::render(&setup.servers, site, out);
    }
    let is_plain = |wanted: &&WantedServer| !setup.served_packs.contains_key(&wanted.server.name);
    super::render::render(&setup.servers.iter().filter(is_plain).cloned().collect::<Vec<_>>(), site, out);
    for (name, folder) in &setup.served_packs {
        render(name, SERVE_PACK, &[folder], site, out);
    }
}

/// A project's file names the folders from its root, and a user's file in full.
pub fn render(name: &str, subcommand: [&str; 2], folders: &[&Path], site: &Site<'_>, out: &mut Rendered) {
    for scope in Scope::ALL {
        let is_there = |host: &&Host| site.reader(host, Surface::Servers).is_ok_and(|it| it.scope == scope);
        let hosts: Vec<&Host> = site.hosts.iter().copied().filter(is_there).collect();
        // Hosts share files, so all get the program's name as the neediest needs it.
        let Some(neediest) = hosts.iter().max_by_key(|host| host.descriptor.desktop) else { continue };
        let spell = |folder: &&Path| match folder.strip_prefix(site.root) {
            Ok(inside) if scope == Scope::Project => slashed(inside),
            _ => folder.to_string_lossy().into_owned(),
        };
        let args = subcommand.map(String::from).into_iter().chain(folders.iter().map(spell));
        let server = program_server(name, &own_program::program(neediest, scope, site.machine), args);
        out.needs_program |= scope == Scope::Project;
        super::render::render(&[WantedServer { server, ..WantedServer::default() }], &site.with(hosts), out);
    }
}
