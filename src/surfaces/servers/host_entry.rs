//! What one host needs for one server: an entry in its own dialect, or else a shim's.

use std::borrow::Cow;

use serde_json::Value;

use super::dialect::Gap;
use super::launch::fails_on_windows;
use super::listing::{Listed, listed};
use super::place::{Placement, ServerFile};
use super::shim_line::{self, Passing};
use crate::base::machine::{self, Os};
use crate::descriptor::Listing;
use crate::model::Scope;
use crate::model::credentials::SecretSource;
use crate::model::server::{Folder, Server, Text};
use crate::place::Site;
use crate::surfaces::own_program;

/// What one host would have in its file for a server, if it shared the file with no other.
pub struct HostEntry<'a> {
    pub placement: &'a Placement<'a>,
    /// What its entry must say; the listings say the rest.
    server: Cow<'a, Server>,
    pub entry: Value,
    pub listings: Vec<Listed>,
    /// Why a shim stands in, if one does.
    pub shimmed: Option<String>,
}

impl<'a> HostEntry<'a> {
    /// The host's own spelling where that says it all.
    pub fn new(
        server: &'a Server,
        placement: &'a Placement<'a>,
        site: &Site<'_>,
    ) -> Result<HostEntry<'a>, Gap> {
        // A project's file is the same on every system.
        if placement.scope == Scope::User
            && site.machine.os == Os::Windows
            && let Some(why) = fails_on_windows(server, placement.servers)
        {
            return HostEntry::shimmed(server, placement, site, why);
        }
        match HostEntry::native(anchored(server, placement, site), placement, site) {
            Err(gap @ Gap::Name(_)) => Err(gap),
            // Leaving it out is a surer way to have it off.
            Err(gap) if server.disabled => Err(gap),
            Err(gap) => HostEntry::shimmed(server, placement, site, gap.to_string()).map_err(|_| gap),
            host_entry => host_entry,
        }
    }

    pub fn shimmed(
        server: &Server,
        placement: &'a Placement<'a>,
        site: &Site<'_>,
        why: String,
    ) -> Result<HostEntry<'a>, Gap> {
        let program = own_program::program(placement.host, placement.scope, site.machine);
        let server = anchored(server, placement, site);
        let has_defaults = placement.servers.secret.as_ref().is_some_and(|it| it.with_default.is_some());
        let passing = if has_defaults {
            Passing::WithDefaults
        } else if placement.own().dialect.passes_variables_by_name() {
            Passing::ByName
        } else {
            Passing::References
        };
        let attempt = |passing: Option<Passing>| {
            HostEntry::native(
                Cow::Owned(shim_line::wrap(&server, site.scope, &program, passing)),
                placement,
                site,
            )
        };
        // A host that can neither be asked for a variable nor is known to pass all on may still do so.
        let host_entry = match placement.servers.inherits_env {
            true => attempt(None),
            false => attempt(Some(passing))
                .or_else(|_| attempt(Some(Passing::References)))
                .or_else(|_| attempt(None)),
        }?;
        Ok(HostEntry { shimmed: Some(why), ..host_entry })
    }

    fn native(
        mut server: Cow<'a, Server>,
        placement: &'a Placement<'a>,
        site: &Site<'_>,
    ) -> Result<HostEntry<'a>, Gap> {
        let dialect = &placement.own().dialect;
        let name = server.name.clone();
        let mut listings = Vec::new();
        let mut entry = dialect.write(&server);
        let gaps = dialect.gaps(&server, entry.as_ref());
        if let Some(gap) =
            gaps.iter().find(|gap| ![Gap::Switch, Gap::Deny].contains(gap) && gap.minor_key().is_none())
        {
            return Err(gap.clone());
        }
        if gaps.contains(&Gap::Switch) {
            listings
                .push(listing(placement, &placement.servers.disable, site, (&name, "")).ok_or(Gap::Switch)?);
            server.to_mut().disabled = false;
        }
        if gaps.contains(&Gap::Deny) {
            for tool in std::mem::take(&mut server.to_mut().deny) {
                listings.push(
                    listing(placement, &placement.servers.deny_tool, site, (&name, &tool))
                        .ok_or(Gap::Deny)?,
                );
            }
        }
        if !listings.is_empty() {
            entry = dialect.write(&server);
        }
        Ok(HostEntry { placement, entry: entry.unwrap_or_default(), server, listings, shimmed: None })
    }

    /// What `entry` lacks that the server can do without.
    pub fn minor_losses(&self, entry: &Value) -> Vec<(&'static str, Gap)> {
        if self.server.timeout_ms.is_none() && self.server.oauth.is_none() {
            return Vec::new();
        }
        let gaps = self.placement.own().dialect.gaps(&self.server, Some(entry));
        gaps.into_iter().filter_map(|gap| Some((gap.minor_key()?, gap))).collect()
    }

    pub fn is_met_by(&self, file: &ServerFile<'_>, entry: &Value) -> bool {
        file.dialect.gaps(&self.server, Some(entry)).iter().all(|gap| gap.minor_key().is_some())
    }
}

pub fn listing(
    placement: &Placement<'_>,
    listing: &Option<Listing>,
    site: &Site<'_>,
    about: (&str, &str),
) -> Option<Listed> {
    listed(listing.as_ref()?, (placement.host, placement.scope, placement.own()), site.machine, about)
}

/// The one entry that suits most of the hosts that share a file, and whether it suits each.
pub fn common_entry(host_entries: &[HostEntry<'_>]) -> (Value, Vec<bool>) {
    if host_entries.iter().all(|host_entry| host_entry.entry == host_entries[0].entry) {
        return (host_entries[0].entry.clone(), vec![true; host_entries.len()]);
    }
    let joined = |first: &HostEntry<'_>| {
        let mut entry = first.entry.as_object().cloned().unwrap_or_default();
        for (key, value) in host_entries.iter().filter_map(|other| other.entry.as_object()).flatten() {
            entry.entry(key).or_insert_with(|| value.clone());
        }
        Value::Object(entry)
    };
    let mut best = (Value::Null, Vec::new());
    let count = |suited: &[bool]| suited.iter().filter(|suited| **suited).count();
    let mut distinct: Vec<&HostEntry<'_>> = Vec::new();
    for host_entry in host_entries {
        distinct.extend(distinct.iter().all(|known| known.entry != host_entry.entry).then_some(host_entry));
    }
    let mut tried = Vec::new();
    for entry in
        distinct.iter().map(|host_entry| joined(host_entry)).chain(distinct.iter().map(|it| it.entry.clone()))
    {
        if tried.contains(&entry) {
            continue;
        }
        let suits = |host_entry: &HostEntry<'_>| {
            host_entry.entry == entry || host_entry.is_met_by(host_entry.placement.own(), &entry)
        };
        let suited: Vec<bool> = host_entries.iter().map(suits).collect();
        if count(&suited) > count(&best.1) {
            best = (entry.clone(), suited);
        }
        if count(&best.1) == host_entries.len() {
            break;
        }
        tried.push(entry);
    }
    best
}

/// True if the server names a folder, a program or a file by a path that starts at the manifest's folder.
pub fn is_anchored_to_manifest(server: &Server) -> bool {
    let is_relative = |path: &Text| path.as_literal().is_some_and(|it| !machine::is_user_key(it));
    let is_beside =
        server.cwd.is_none() && server.command.as_literal().is_some_and(|it| it.starts_with("./"));
    is_beside || server.cwd.iter().chain(&server.env_file).any(is_relative)
}

/// A user's file is read from any folder, so a folder, program or `.env` file beside the manifest gets its
/// absolute path there. Arguments stay as typed.
fn anchored<'a>(server: &'a Server, placement: &Placement<'_>, site: &Site<'_>) -> Cow<'a, Server> {
    let (mut anchored, root) = (Cow::Borrowed(server), site.root);
    if placement.scope != site.scope {
        let project = |name: &str| {
            (Folder::named(name) == Some(Folder::WorkspaceFolder))
                .then(|| root.to_string_lossy().into_owned())
        };
        anchored.to_mut().texts_mut().for_each(|text| *text = text.filled(project));
        let sources = anchored.to_mut().secrets.values_mut();
        sources.flat_map(SecretSource::texts_mut).for_each(|text| *text = text.filled(project));
    }
    let absolute = |path: &str| Text::literal(&machine::normalize(&root.join(path)).to_string_lossy());
    match (server.cwd.as_ref().map(Text::as_literal), server.command.as_literal()) {
        _ if placement.scope == Scope::Project => {}
        (Some(Some(cwd)), _) if !machine::is_user_key(cwd) => anchored.to_mut().cwd = Some(absolute(cwd)),
        (None, Some(path)) if path.starts_with("./") => anchored.to_mut().command = absolute(path),
        _ => {}
    }
    // Editors do not say where a relative path starts.
    if placement.scope == Scope::Project && server.env_file.is_some() {
        anchored.to_mut().env_file = server.rooted_env_file();
    }
    if placement.scope == Scope::User && (server.env_file.is_some() || !server.secrets.is_empty()) {
        let Server { env_file, secrets, .. } = anchored.to_mut();
        let paths = secrets.values_mut().filter_map(|source| match source {
            SecretSource::File(path) => Some(path),
            SecretSource::Command { argv, .. } => argv.first_mut().filter(|it| it.to_string().contains('/')),
        });
        for path in paths.chain(env_file) {
            if let Some(relative) = path.as_literal().filter(|it| !machine::is_user_key(it)) {
                *path = absolute(relative);
            }
        }
    }
    anchored
}
