//! Reads the servers that stand in a host's files.

use std::path::Path;

use serde_json::Value;

use super::dialect::Reading;
use super::listing::listed;
use super::place::ServerFile;
use super::shim_line;
use crate::base::machine::is_user_key;
use crate::base::{secrets, template};
use crate::descriptor::Write;
use crate::descriptor::{Host, Spot};
use crate::document::{Format, value};
use crate::model::Scope;
use crate::model::Surface;
use crate::model::artifact::Slot;
use crate::model::server;
use crate::model::server::{Server, Transport};
use crate::place::personal::LocalServers;
use crate::surfaces::finder::Finder;
use crate::surfaces::item::Item;
use crate::surfaces::item::Status;
use crate::surfaces::layer::Layer;

pub struct FoundServer {
    pub name: String,
    pub format: Format,
    pub slot: Slot,
    pub entry: Value,
    /// With a shim read as the server that it stands for.
    pub reading: Result<Reading, String>,
    pub as_written: Option<server::Server>,
    /// The key outside its entry that keeps it, or some of its tools, from the model.
    pub restricted_by: Option<String>,
}

impl Finder<'_> {
    /// A switch in one person's file counts only `with_personal`.
    pub fn servers(
        &self,
        host: &Host,
        scope: Scope,
        spot: &Spot<'_>,
        with_personal: bool,
    ) -> Vec<FoundServer> {
        let Some(servers) = host.descriptor.servers.as_deref().filter(|_| self.disk.exists(&spot.key)) else {
            return Vec::new();
        };
        let file = ServerFile::new(servers, spot);
        let spots = host.spots(Surface::Servers, scope, &self.disk.workspace.machine);
        let own =
            spots.iter().find(|own| own.place.write == Write::Always && spot.place.write == Write::Never);
        let own = ServerFile::new(servers, own.unwrap_or(spot));
        let counts = |file: &str| with_personal || !self.disk.is_private(file);
        let settings = host.spots(Surface::Settings, scope, &self.disk.workspace.machine);
        let is_listed_off = |name: &str| {
            let switch = servers
                .disable
                .as_ref()
                .and_then(|it| listed(it, (host, scope, &own), &self.disk.workspace.machine, (name, "")));
            switch.is_some_and(|it| {
                // A switch in the team's settings can stand in one person's too.
                let is_a_setting = settings.iter().any(|spot| spot.key == it.file);
                let personal =
                    settings.iter().filter(|spot| with_personal && is_a_setting && spot.place.personal);
                let mut files = personal.map(|spot| &spot.key).chain([&it.file]).filter(|file| counts(file));
                files.any(|file| it.slot.get(&self.document(file, it.format)) == Some(&it.value))
            })
        };
        let root = self.document(&file.key, file.format);
        let can_restrict = |it: &&Spot<'_>| !servers.restrictions.is_empty() && counts(&it.key);
        let roots: Vec<_> = spots.iter().filter(can_restrict).map(|it| self.document_of(it)).collect();
        let is_local = scope == Scope::Project && is_user_key(&spot.key);
        let local = is_local.then(|| LocalServers::of(host, self.disk.workspace)).flatten();
        let part = value::get(&root, local.as_ref().map_or(&[], |it| &it.at)).unwrap_or(&Value::Null);
        let slot = |slot: Slot| local.as_ref().map_or(slot.clone(), |local| local.slot(&slot));
        let found = file.dialect.entries(part).into_iter().map(|(name, entry)| {
            let mut reading = file.dialect.read(&name, entry, Transport::Http);
            let as_written = reading.as_ref().ok().map(|reading| reading.server.clone());
            if let Ok(Reading { server, .. }) = &mut reading {
                server.disabled |= is_listed_off(&name);
                *server = shim_line::unwrap(server).unwrap_or_else(|| std::mem::take(server));
            }
            FoundServer {
                format: file.format,
                slot: slot(file.dialect.slot(&name)),
                entry: entry.clone(),
                reading,
                as_written,
                restricted_by: servers
                    .restrictions
                    .iter()
                    .find_map(|it| roots.iter().find_map(|root| it.key_for(&name, root))),
                name,
            }
        });
        found.collect()
    }
}

impl Layer<'_> {
    pub fn servers(&self, host: &Host, spot: &Spot<'_>) -> Vec<Item> {
        let item = |found: FoundServer| {
            let item = self.item(host, Surface::Servers, &found.name, &spot.key, &found.slot);
            let server = found.reading.ok().map(|reading| reading.server);
            with_entry(Item { as_written: found.as_written, ..item }, &found.entry, server)
        };
        self.finder.servers(host, self.scope, spot, true).into_iter().map(item).collect()
    }

    pub fn local_servers(&self, host: &Host, project: &Path) -> Vec<Item> {
        let read = || {
            let local = host.descriptor.servers.as_ref()?.local.as_ref()?;
            let names = minijinja::context!(project => project.to_str()?);
            let (key, servers) = self.finder.look_up(host, local, &names).pop()?;
            let at = template::render_all(&local.at, &names).ok()?;
            let item = |(name, entry): (&String, &Value)| {
                let slot = Slot::Entry([&at[..], std::slice::from_ref(name)].concat());
                with_entry(
                    Item { scope: "local", ..self.item(host, Surface::Servers, name, &key, &slot) },
                    entry,
                    None,
                )
            };
            Some(servers.as_object()?.iter().map(item).collect())
        };
        read().unwrap_or_default()
    }
}

fn with_entry(item: Item, entry: &Value, server: Option<Server>) -> Item {
    // A shim's arguments are judged as the server that they spell.
    let holds_credential = match (&server, &item.as_written) {
        (Some(server), Some(written)) if written.command != server.command => server.holds_credential(),
        _ => secrets::holds_credential("", entry),
    };
    Item {
        status: if server.as_ref().is_some_and(|server| server.disabled) {
            Status::Disabled
        } else {
            Status::Active
        },
        entry: Some(secrets::mask_value("", &secrets::mask_replaced(entry, None))),
        holds_credential,
        server,
        ..item
    }
}
