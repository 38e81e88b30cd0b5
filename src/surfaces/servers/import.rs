//! Imports servers: equal ones merge, and a host whose server clashes keeps its own.

use std::collections::BTreeSet;

use anyhow::{Result, anyhow};
use serde_json::Value;

use super::credentials::{Replaced, Variables};
use super::dialect::Reading;
use super::find::FoundServer;
use super::load::{is_expressible, to_spec};
use crate::base::secrets;
use crate::document::value;
use crate::model::Surface;
use crate::model::artifact::Content;
use crate::model::remark::Weight;
use crate::model::server::{Server, Text};
use crate::model::setup::{Setup, WantedServer};
use crate::model::{Noun, Subject};
use crate::reconcile::lock::{CREDENTIAL, Record};
use crate::surfaces::Rendered;
use crate::surfaces::importer::{Importer, Origin};

/// An entry that the manifest now stands for.
struct Taken {
    key: String,
    hosts: BTreeSet<String>,
    found: FoundServer,
    replaced: Replaced,
    /// Keys that hold a credential and are no field of ours; they stay the user's.
    left: Vec<String>,
}

/// Equal but for what one of the hosts cannot say, or need not: `inherits_env` is the new one's host's.
fn are_equal(known: &Server, new: &Server, inherits_env: bool) -> bool {
    let is_inherited = |(name, text): &(&String, &Text)| inherits_env && text.as_variable() == Some(name);
    let inherited = known.env.iter().filter(is_inherited).map(|(name, text)| (name.clone(), text.clone()));
    let env = inherited.chain(new.env.clone()).collect();
    let timeout_ms = if known.timeout_ms.is_none() || new.timeout_ms.is_none() {
        known.timeout_ms
    } else {
        new.timeout_ms
    };
    *known == Server { timeout_ms, env, ..new.clone() }
}

impl Importer<'_> {
    /// `everyone` are the hosts that the manifest will have.
    pub(super) fn servers(&mut self, everyone: &BTreeSet<String>) -> Result<()> {
        let already = self.setup.servers.len();
        let mut variables = Variables::default();
        let (mut taken, mut kept) = (Vec::new(), Vec::new());
        for origin in self.origins(Surface::Servers) {
            for (host, found) in self.best_readings(&origin) {
                if self.is_ours(&origin.key, &found.slot) || found.name == super::own_server::SKILLS_SERVER {
                    continue;
                }
                let name = found.name.clone();
                match self.merge(&origin, host, found, &mut variables, already) {
                    Ok(one) => taken.push(one),
                    Err((weight, reason)) => {
                        let subject =
                            format!("server {name} in {}", self.workspace.machine.show(&origin.key));
                        self.plan.remarks.add(weight, None, &subject, reason);
                        kept.push((name, origin.hosts()));
                    }
                }
            }
        }
        for wanted in &mut self.setup.servers[already..] {
            for (_, keepers) in kept.iter().filter(|(name, _)| *name == wanted.server.name) {
                wanted
                    .hosts
                    .get_or_insert_with(|| everyone.iter().cloned().collect())
                    .retain(|host| !keepers.contains(host));
            }
            value::set(
                &mut self.manifest,
                &["servers".to_owned(), wanted.server.name.clone()],
                to_spec(wanted),
            );
        }
        // An entry that we could not write again is not adopted, or `apply` would take it away.
        let servers = Setup { servers: self.setup.servers.clone(), ..Setup::default() };
        let mut rendered = Rendered::default();
        super::render::render(
            &servers.servers,
            &self.workspace.site(everyone, self.ledger, false),
            &mut rendered,
        );
        for one in taken {
            let subject = Noun::Server.named(&one.found.name);
            // An entry that only switches the server off does not count.
            let is_written = |host: &String| {
                servers.servers.iter().any(|it| it.server.name == one.found.name && it.is_for(host))
                    && rendered.artifacts.iter().any(|it| it.subject == subject && it.hosts.contains(host))
            };
            if !one.replaced.is_empty() {
                let list = one.replaced.keys().cloned().collect::<Vec<_>>().join(" and ");
                self.plan.remarks.note(&subject, format!("its credential is now a reference; set {list}"));
            }
            if one.hosts.iter().all(is_written) {
                self.adopt_server(subject, one)?;
            } else {
                let about = format!("{subject} in {}", self.workspace.machine.show(&one.key));
                self.leave(&about, &anyhow!("the manifest has it now, but cannot write it for this host"));
            }
        }
        Ok(())
    }

    /// Each entry of a file, as the host that understands most of it reads it.
    fn best_readings<'o>(&self, origin: &Origin<'o>) -> Vec<(&'o str, FoundServer)> {
        let mut best: indexmap::IndexMap<String, (&str, FoundServer)> = indexmap::IndexMap::new();
        let unexplained =
            |found: &FoundServer| found.reading.as_ref().map_or(usize::MAX, |reading| reading.extra.len());
        for (host, spot) in &origin.readers {
            for found in self.finder.servers(host, self.workspace.scope, spot) {
                if best.get(&found.name).is_none_or(|(_, known)| unexplained(&found) < unexplained(known)) {
                    best.insert(found.name.clone(), (host.id(), found));
                }
            }
        }
        best.into_values().collect()
    }

    fn merge(
        &mut self,
        origin: &Origin<'_>,
        host: &str,
        found: FoundServer,
        variables: &mut Variables,
        already: usize,
    ) -> Result<Taken, (Weight, String)> {
        let skip = |why: &str| (Weight::Skip, format!("left where it is, because {why}"));
        let Reading { mut server, mut extra } = found.reading.clone().map_err(|why| skip(&why))?;
        let replaced = variables.replace_in(&mut server, &self.workspace.machine);
        let left: Vec<String> = extra
            .iter()
            .filter(|(key, it)| secrets::holds_credential(key, it))
            .map(|(key, _)| key.clone())
            .collect();
        extra.retain(|key, _| !left.contains(key));
        let wanted = WantedServer { server, ..WantedServer::default() };
        if !is_expressible(&wanted) {
            return Err(skip("a manifest cannot say the same"));
        }
        let index =
            self.setup.servers.iter().position(|known| known.server.name == found.name).unwrap_or_else(
                || {
                    self.setup.servers.push(wanted.clone());
                    self.setup.servers.len() - 1
                },
            );
        let known = &mut self.setup.servers[index];
        let servers = self.workspace.catalog.get(host).and_then(|host| host.descriptor.servers.as_deref());
        if !are_equal(&known.server, &wanted.server, servers.is_some_and(|it| it.inherits_env))
            || !known.is_for(host)
        {
            return Err((
                Weight::Conflict,
                "it clashes with a different server of this name, and is left where it is".to_owned(),
            ));
        }
        if index < already {
            if known.server.timeout_ms.is_none() && wanted.server.timeout_ms.is_some() {
                let spec = self.manifest.get_mut("servers").and_then(|all| all.get_mut(&found.name));
                spec.ok_or_else(|| skip("the server of this name has no timeout"))?["timeout"] =
                    to_spec(&wanted)["timeout"].take();
                known.server.timeout_ms = wanted.server.timeout_ms;
            }
            let left = left.into_iter().chain(extra.into_iter().map(|(key, _)| key)).collect();
            return Ok(Taken { key: origin.key.clone(), hosts: origin.hosts(), found, replaced, left });
        }
        known.server.timeout_ms = known.server.timeout_ms.or(wanted.server.timeout_ms);
        if !extra.is_empty() {
            known.extra.insert(host.to_owned(), extra);
        }
        Ok(Taken { key: origin.key.clone(), hosts: origin.hosts(), found, replaced, left })
    }

    fn adopt_server(
        &mut self,
        subject: Subject,
        Taken { key, hosts, found, replaced, left }: Taken,
    ) -> Result<()> {
        let mut fields = Content::Value(found.entry.clone()).fields();
        fields.retain(|field, _| value::path(field).first().is_none_or(|key| !left.contains(key)));
        let spelled = |secret: &String| Value::from(secret.as_str()).to_string().trim_matches('"').to_owned();
        for (field, hash) in &mut fields {
            let leaf = found.entry.pointer(field).map(Value::to_string).unwrap_or_default();
            if replaced.values().any(|secret| leaf.contains(&spelled(secret))) {
                *hash = CREDENTIAL.to_owned();
            }
        }
        let record = Record {
            awaits: replaced.into_keys().collect(),
            ..Record::new(subject, found.slot, hosts, fields)
        };
        self.adopt(&key, Some(found.format), record, self.original(&key)?);
        Ok(())
    }
}
