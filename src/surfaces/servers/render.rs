//! Server entries, such that every chosen host ends up with what was asked for or with nothing.
//!
//! Hosts read each other's files. So after each host has an entry in its own file, every host is
//! asked what it would see; one that would see a wrong entry gets that entry switched off.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::Value;

use super::adopted::{AdoptedEntry, credentials_to_keep, why_kept};
use super::essential::obstacle;
use super::host_entry::{HostEntry, common_entry, listing};
use super::launch::{fails_on_windows, withheld_variables};
use super::listing::Listed;
use super::place::{Placement, ServerFile, place};
use crate::base::machine::Os;
use crate::base::{parallel, secrets};
use crate::document::{Document, value};
use crate::model::artifact::{Artifact, Content};
use crate::model::remark::{Remarks, Weight};
use crate::model::server::{Server, Text, Transport};
use crate::model::setup::WantedServer;
use crate::model::{Level, Scope, Surface};
use crate::model::{Noun, Subject};
use crate::place::Site;
use crate::surfaces::Rendered;

pub fn render(servers: &[WantedServer], site: &Site<'_>, out: &mut Rendered) {
    let placements = place(&site.readers(Surface::Servers, &mut out.remarks), site.view);
    let mut barred = BTreeSet::new();
    let mut carried = Vec::new();
    for placement in &placements {
        match carry_hidden(placement, servers, site, &mut out.remarks) {
            Some(artifacts) => carried.extend(artifacts),
            None => drop(barred.insert(placement.own().key.clone())),
        }
    }
    let start = out.artifacts.len();
    let parts = parallel::map(servers, servers.len() * placements.len(), |wanted| {
        render_one(wanted, &placements, barred.clone(), site)
    });
    out.artifacts.reserve_exact(parts.iter().map(|part| part.artifacts.len()).sum());
    parts.into_iter().for_each(|part| out.extend(part));
    // A file that stays empty is not created, and then hides nothing.
    carried.retain(|it: &Artifact| out.artifacts[start..].iter().any(|ours| ours.file == it.file));
    out.artifacts.extend(carried);
}

/// Leaves the server out of one file after another, until no host is misled.
fn render_one(
    wanted: &WantedServer,
    placements: &[Placement<'_>],
    mut barred: BTreeSet<String>,
    site: &Site<'_>,
) -> Rendered {
    let subject = &Noun::Server.named(&wanted.server.name);
    let (mut conflicts, mut frozen) = (Remarks::default(), Vec::new());
    loop {
        let mut round =
            Round { wanted, subject, site, placements, entries: BTreeMap::new(), out: Rendered::default() };
        let Err((file, host)) = round.run(&barred) else {
            return Rendered { remarks: conflicts.followed_by(round.out.remarks), frozen, ..round.out };
        };
        let reason = format!("{host} also reads {file}, and could not be kept from starting it wrongly");
        if !wanted.server.disabled {
            conflicts.conflict(subject, format!("{reason}; it is not written there"));
            frozen.push((file.clone(), subject.clone()));
        }
        barred.insert(file);
    }
}

/// Copies of the user's entries that a new file hides from this host; `None` if it cannot be done.
fn carry_hidden(
    placement: &Placement<'_>,
    servers: &[WantedServer],
    site: &Site<'_>,
    remarks: &mut Remarks,
) -> Option<Vec<Artifact>> {
    let own = placement.own();
    let mut artifacts = Vec::new();
    for hidden in &placement.hidden {
        let why = format!("{} hides {} from {}", own.key, hidden.key, placement.host.id());
        let root = site
            .view
            .read(&hidden.key)
            .and_then(|bytes| Document::parse(hidden.format, &bytes).ok())
            .map(|it| it.value());
        let entries = root.as_ref().map(|root| hidden.dialect.entries(root));
        let Some(entries) =
            entries.filter(|all| all.iter().all(|(_, entry)| !secrets::holds_credential("", entry)))
        else {
            let cause = "which holds a credential or does not parse; run `adapters import` first";
            remarks.conflict(Surface::Servers, format!("{} is not written: {why}, {cause}", own.key));
            return None;
        };
        for (name, entry) in
            entries.into_iter().filter(|(name, _)| servers.iter().all(|it| it.server.name != *name))
        {
            remarks.note(Noun::Server.named(&name), format!("{why}, so it is repeated there"));
            artifacts.push(entry_artifact(
                own,
                &name,
                entry.clone(),
                [placement.host.id().to_owned()].into(),
            ));
        }
    }
    Some(artifacts)
}

fn entry_artifact(file: &ServerFile<'_>, name: &str, entry: Value, hosts: BTreeSet<String>) -> Artifact {
    let artifact = Artifact::new(file.key.clone(), Noun::Server.named(name), "");
    Artifact {
        format: Some(file.format),
        slot: file.dialect.slot(name),
        content: Content::Value(entry),
        beside: file.place.beside.clone(),
        hosts,
        ..artifact
    }
}

/// The entry of one file.
struct Entry<'a> {
    file: &'a ServerFile<'a>,
    value: Value,
    serves: Vec<HostEntry<'a>>,
    /// Hosts for which it only switches the server off.
    stops: Vec<&'a str>,
}

/// One attempt to place one server.
struct Round<'a> {
    wanted: &'a WantedServer,
    subject: &'a Subject,
    site: &'a Site<'a>,
    placements: &'a [Placement<'a>],
    entries: BTreeMap<&'a str, Entry<'a>>,
    out: Rendered,
}

impl<'a> Round<'a> {
    /// Fails with a file that must not hold the server, and the host that it would mislead.
    fn run(&mut self, barred: &BTreeSet<String>) -> Result<(), (String, &'a str)> {
        let mut host_entries: BTreeMap<&str, Vec<HostEntry<'a>>> = BTreeMap::new();
        let kept: Vec<&String> =
            self.placements.iter().filter(|it| self.keeps_its_own(it)).map(|it| &it.own().key).collect();
        for placement in self
            .placements
            .iter()
            .filter(|it| self.wanted.is_for(it.host.id()) && !barred.contains(&it.own().key))
        {
            let own = &placement.own().key;
            if kept.contains(&own) {
                let reason = format!(
                    "it shares {} with a host that keeps its own server of this name, and so gets that one",
                    self.site.machine.show(own)
                );
                self.out.remarks.add(Weight::Note, Some(placement.host.id()), self.subject, reason);
                continue;
            }
            match HostEntry::new(&self.wanted.server, placement, self.site) {
                Ok(host_entry) => match self.obstacle(placement, host_entry.shimmed.is_some()) {
                    Some(why) => self.out.remarks.skip(placement.host.id(), self.subject, why),
                    None => host_entries.entry(&placement.own().key).or_default().push(host_entry),
                },
                // Leaving it out is a sure way to have it off.
                Err(_) if self.wanted.server.disabled => {}
                Err(gap) => self.out.remarks.skip(placement.host.id(), self.subject, gap),
            }
        }
        host_entries.into_values().for_each(|host_entries| self.agree(host_entries));
        for placement in self.placements {
            self.keep_right(placement)?;
        }
        self.out.artifacts.reserve_exact(self.entries.len());
        for Entry { file, mut value, serves, stops } in std::mem::take(&mut self.entries).into_values() {
            let name = &self.wanted.server.name;
            let adopted = self.site.view.adopted(&file.key, &file.dialect.slot(name)).map(|entry| {
                let dialects = serves.iter().map(|host_entry| &host_entry.placement.own().dialect).collect();
                AdoptedEntry { name, entry, dialects }
            });
            if let Some(kept) = adopted.as_ref().and_then(|it| self.keep_credentials(it, file, &serves)) {
                value = kept;
                let switch =
                    file.dialect.off_switch(self.wanted.server.transport).filter(|_| !stops.is_empty());
                switch.iter().for_each(|switch| value::merge(&mut value, switch));
            }
            // Other hosts rely on the switch in such an entry, so it is written as it was made.
            let adopted = adopted.filter(|_| stops.is_empty());
            let mut hosts: BTreeSet<String> = stops.into_iter().map(String::from).collect();
            for host_entry in serves {
                let id = host_entry.placement.host.id();
                for (key, gap) in host_entry.minor_losses(&value) {
                    self.out.remarks.add(
                        Weight::Skip,
                        Some(id),
                        &format!("the {key} of {}", self.subject),
                        gap,
                    );
                }
                if let Some(why) = &host_entry.shimmed {
                    self.out.remarks.degraded(
                        id,
                        Level::AdapterBacked,
                        self.subject,
                        format!("a shim stands in, because {why}{}", self.login_advice()),
                    );
                    self.out.needs_program |= host_entry.placement.scope == Scope::Project;
                }
                self.tell_conditions(&host_entry);
                if let Some(extra) = self.wanted.extra.get(id) {
                    value::merge(&mut value, &Value::Object(extra.clone()));
                }
                host_entry
                    .listings
                    .into_iter()
                    .for_each(|listing| self.list(listing, [id.to_owned()].into()));
                hosts.insert(id.to_owned());
            }
            if let Some(adopted) = adopted {
                value = adopted.respell(value);
            }
            self.out.artifacts.push(entry_artifact(file, name, value, hosts));
        }
        Ok(())
    }

    /// Says what the user must still do for the server to start on this host.
    fn tell_conditions(&mut self, host_entry: &HostEntry<'_>) {
        let (id, servers) = (host_entry.placement.host.id(), host_entry.placement.servers);
        let withheld = withheld_variables(self.wanted, id, servers);
        if !withheld.is_empty() {
            let names = withheld.join(", ");
            let reason =
                format!("the host's app does not pass {names} on to a server; add a source under `secrets:`");
            self.out.remarks.degraded(id, Level::Conditional, self.subject, reason);
        }
        if host_entry.shimmed.is_none()
            && self.site.machine.os == Os::Windows
            && let Some(why) = fails_on_windows(&self.wanted.server, servers)
        {
            let reason = format!("{why}; put the server in your own manifest, where a shim starts it");
            self.out.remarks.degraded(id, Level::Conditional, self.subject, reason);
        }
    }

    /// The entry to write in place of the usual one, if the adopted one has credentials to keep.
    fn keep_credentials(
        &mut self,
        adopted: &AdoptedEntry<'_>,
        file: &ServerFile<'_>,
        serves: &[HostEntry<'a>],
    ) -> Option<Value> {
        let machine = self.site.machine;
        let kept = credentials_to_keep(&self.wanted.server, &adopted.server()?, machine);
        if kept.is_empty() {
            return None;
        }
        for variable in kept.keys() {
            let about = format!("{} in {}", self.subject, machine.show(&file.key));
            self.out.remarks.note(&about, why_kept(variable, machine));
        }
        let mut server = self.wanted.server.clone();
        server.texts_mut().for_each(|text| *text = text.filled(|name| kept.get(name).cloned()));
        let host_entries =
            serves.iter().map(|host_entry| HostEntry::new(&server, host_entry.placement, self.site).ok());
        Some(common_entry(&host_entries.collect::<Option<Vec<_>>>()?).0)
    }

    fn obstacle(&self, placement: &Placement<'_>, is_shimmed: bool) -> Option<String> {
        let server = &self.wanted.server;
        if server.disabled {
            return None;
        }
        obstacle(
            self.wanted,
            placement.host,
            is_shimmed && server.transport != Transport::Stdio,
            self.site.catalog,
        )
    }

    /// A bridge cannot use its host's login.
    fn login_advice(&self) -> String {
        match &self.wanted.server {
            server @ Server { oauth: Some(_), .. } => {
                format!("; log in once with `adapters login {}{}`", server.name, self.site.scope.flag())
            }
            server if server.may_log_in() => {
                "; `adapters login` logs it in, if the server asks for that".to_owned()
            }
            _ => String::new(),
        }
    }

    fn list(&mut self, Listed { file, format, slot, value }: Listed, hosts: BTreeSet<String>) {
        let artifact =
            Artifact::new(self.site.view.alias(&file), Noun::ServerSwitch.named(&self.subject.name), "");
        self.out.artifacts.push(Artifact {
            format: Some(format),
            slot,
            content: Content::Value(value),
            hosts,
            ..artifact
        });
    }

    /// Finds one entry for the hosts that share a file: their own spelling, or else a shim's.
    fn agree(&mut self, mut host_entries: Vec<HostEntry<'a>>) {
        let file = host_entries[0].placement.own();
        let disagreement = || format!("the hosts that share {} need it spelled in different ways", file.key);
        let (mut value, mut suited) = common_entry(&host_entries);
        let may_shim =
            || host_entries.iter().all(|host_entry| self.obstacle(host_entry.placement, true).is_none());
        if suited.contains(&false) && !self.wanted.server.disabled && may_shim() {
            let shim = |host_entry: &HostEntry<'a>| {
                HostEntry::shimmed(
                    &self.wanted.server,
                    host_entry.placement,
                    self.site,
                    host_entry.shimmed.clone().unwrap_or_else(disagreement),
                )
            };
            if let Ok(shimmed) = host_entries.iter().map(shim).collect::<Result<Vec<_>, _>>() {
                (value, suited) = common_entry(&shimmed);
                host_entries = shimmed;
            }
        }
        let (serves, missed): (Vec<_>, Vec<_>) =
            host_entries.into_iter().zip(suited).partition(|(_, suited)| *suited);
        for (host_entry, _) in missed.iter().filter(|_| !self.wanted.server.disabled) {
            self.out.remarks.skip(host_entry.placement.host.id(), self.subject, disagreement());
        }
        let serves = serves.into_iter().map(|(host_entry, _)| host_entry).collect();
        self.entries.insert(&file.key, Entry { file, value, serves, stops: Vec::new() });
    }

    /// True for a host that the server is not for, and whose file has one of the user's by that name.
    fn keeps_its_own(&self, placement: &Placement<'_>) -> bool {
        let (own, view) = (placement.own(), self.site.view);
        let slot = own.dialect.slot(&self.wanted.server.name);
        let has_entry = || {
            let document = view.read(&own.key).and_then(|bytes| Document::parse(own.format, &bytes).ok());
            document.is_some_and(|it| slot.get(&it.value()).is_some())
        };
        !self.wanted.is_for(placement.host.id()) && !view.owns(&own.key, &slot) && has_entry()
    }

    /// Makes sure that a host does not start an entry that is not right for it.
    fn keep_right(&mut self, placement: &'a Placement<'a>) -> Result<(), (String, &'a str)> {
        let (id, name, own) = (placement.host.id(), &self.wanted.server.name, placement.own());
        let seen = placement
            .files
            .iter()
            .enumerate()
            .find_map(|(rank, file)| Some((rank, file, self.entries.get(file.key.as_str())?)));
        let Some((rank, file, entry)) = seen else {
            return Ok(());
        };
        let has_one_that_wins = |it: &Placement<'_>| it.own().key == own.key && self.keeps_its_own(it);
        if placement.own < rank && self.placements.iter().any(has_one_that_wins) {
            return Ok(());
        }
        let mut served = self.entries.get(own.key.as_str()).into_iter().flat_map(|entry| &entry.serves);
        let host_entry = served.find(|host_entry| host_entry.placement.host.id() == id);
        let is_off = || {
            file.dialect
                .read(name, &entry.value, self.wanted.server.transport)
                .is_ok_and(|it| it.server.disabled)
        };
        let clash = (file.key.clone(), id);
        match host_entry {
            Some(host_entry) if rank == placement.own || host_entry.is_met_by(file, &entry.value) => {
                return Ok(());
            }
            Some(_) => return Err(clash),
            None if is_off() => return Ok(()),
            // A name that its own file refuses cannot be switched off there, and is only a name.
            None if !own.dialect.accepts_name(name) => {
                return if self.wanted.is_for(id) && !self.wanted.server.disabled {
                    Ok(())
                } else {
                    Err(clash)
                };
            }
            None => {}
        }
        // Whoever writes the entry owns its switch too, so that the two come and go together.
        let writers = entry.serves.iter().map(|host_entry| host_entry.placement.host.id());
        let stops: Vec<&str> = writers.chain([id]).collect();
        let owners = stops.iter().map(|id| (*id).to_owned()).collect();
        let stub = Server {
            name: name.clone(),
            command: Text::literal("disabled"),
            disabled: true,
            ..Server::default()
        };
        if let Some(listing) = listing(placement, &placement.servers.disable, self.site, (name, "")) {
            self.list(listing, owners);
        } else if let Some(value) = own
            .dialect
            .write(&stub)
            .filter(|_| placement.own < rank && own.dialect.off_switch(Transport::Stdio).is_some())
        {
            self.entries.insert(&own.key, Entry { file: own, value, serves: Vec::new(), stops });
        } else {
            let mut value = entry.value.clone();
            value::merge(
                &mut value,
                &file.dialect.off_switch(self.wanted.server.transport).ok_or(clash.clone())?,
            );
            if !entry.serves.iter().all(|host_entry| host_entry.is_met_by(host_entry.placement.own(), &value))
            {
                return Err(clash);
            }
            self.entries.entry(&file.key).and_modify(|entry| {
                entry.value = value;
                entry.stops.push(id);
            });
        }
        if !self.wanted.server.disabled {
            let reason = format!("the host also reads {}, so the server is switched off for it", clash.0);
            self.out.remarks.add(Weight::Note, Some(id), self.subject, reason);
        }
        Ok(())
    }
}
