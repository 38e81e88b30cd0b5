//! Lays one person's artifacts over the team's, and turns away any that would show in git.

use std::collections::{BTreeSet, HashMap};

use super::render::render;
use crate::base::keys;
use crate::base::machine::is_user_key;
use crate::descriptor::{Host, Spot, Write};
use crate::model::artifact::{Artifact, Content, Slot};
use crate::model::remark::{Remark, Weight};
use crate::model::setup::Setup;
use crate::model::{Noun, Scope, Subject, Surface};
use crate::place::personal::{LocalServers, own_place, refusal};
use crate::place::{View, Workspace};
use crate::reconcile::Ledger;
use crate::surfaces::Rendered;

pub struct Overlay<'a> {
    workspace: &'a Workspace,
    /// It sees what git ignores.
    ledger: &'a Ledger<'a>,
    fallback_user: bool,
    out: &'a mut Rendered,
    /// The indexes in `out` of the artifacts for each file and slot.
    taken: HashMap<(String, Slot), Vec<usize>>,
    /// How many of the first artifacts in `out` are the team's.
    teams_artifacts: usize,
    /// The personal files that git does not ignore yet.
    to_exclude: BTreeSet<String>,
}

impl<'a> Overlay<'a> {
    /// `out` holds the team's artifacts.
    pub fn new(ledger: &'a Ledger<'a>, fallback_user: bool, out: &'a mut Rendered) -> Overlay<'a> {
        let mut taken: HashMap<_, Vec<usize>> = HashMap::new();
        for (index, artifact) in out.artifacts.iter().enumerate() {
            taken.entry((artifact.file.clone(), artifact.slot.clone())).or_default().push(index);
        }
        Overlay {
            workspace: ledger.disk.workspace,
            ledger,
            fallback_user,
            teams_artifacts: out.artifacts.len(),
            out,
            taken,
            to_exclude: BTreeSet::new(),
        }
    }

    /// Gives the team's setup to hosts that only this person uses.
    pub fn add_hosts(&mut self, team: &Setup, hosts: &BTreeSet<String>) {
        let mut rendered = render(team, &self.workspace.site(hosts, self.ledger, self.fallback_user));
        // The rest has been said already. A host that reads the team's file lacks nothing.
        rendered.remarks.0.retain_mut(|remark| {
            remark.hosts.retain(|id| !self.reads_teams_file(id, remark.subject.surface()));
            !remark.hosts.is_empty()
        });
        self.lay(rendered);
        self.teams_artifacts = self.out.artifacts.len();
    }

    pub fn add_setup(&mut self, personal: &Setup, hosts: &BTreeSet<String>) {
        let guards = self.out.artifacts.iter().filter(|artifact| artifact.subject == Subject::GUARD);
        let guarded_by_team = guards.flat_map(|artifact| artifact.hosts.iter().cloned()).collect();
        let personal = &Setup { guarded_by_team, ..personal.clone() };
        // A file that stands in for the team's repeats their text, so no other host may be sent to it.
        let (replacing, adding) = hosts.iter().cloned().partition(|id| self.replaces_teams_file(id));
        for hosts in [adding, replacing].iter().filter(|hosts: &&BTreeSet<String>| !hosts.is_empty()) {
            let mut rendered = render(personal, &self.workspace.site(hosts, self.ledger, self.fallback_user));
            let said = &self.out.remarks.0;
            let is_said = |new: &Remark| {
                said.iter().any(|old| {
                    (&old.subject, &old.hosts, &old.reason) == (&new.subject, &new.hosts, &new.reason)
                })
            };
            rendered.remarks.0.retain(|remark| !is_said(remark));
            self.lay(rendered);
        }
    }

    /// Takes the team's server or hook out of an ignored file whose host has the user's own version of it.
    /// Returns the personal files that git does not ignore yet.
    pub fn finish(self, team: Option<&Setup>, personal: &Setup) -> BTreeSet<String> {
        let own_servers =
            personal.servers.iter().map(|it| (Noun::Server.named(&it.server.name), &it.except[..]));
        let mut replaced: Vec<(Subject, &[String])> = own_servers.collect();
        for own in &personal.hooks {
            let teams = team.iter().flat_map(|team| &team.hooks).filter(|it| own.is_own_version_of(it));
            replaced.extend(teams.map(|it| (it.subject(), own.hosts.as_deref().unwrap_or_default())));
        }
        let gives_way = |artifact: &Artifact| {
            let is_replaced = |(subject, hosts): &(Subject, &[String])| {
                *subject == artifact.subject && artifact.hosts.iter().all(|host| hosts.contains(host))
            };
            replaced.iter().any(is_replaced) && self.ledger.is_ignored(&artifact.file)
        };
        self.out.artifacts.extract_if(..self.teams_artifacts, |artifact| gives_way(artifact)).for_each(drop);
        self.to_exclude
    }

    /// True if the host's personal instruction file hides its usual one.
    fn replaces_teams_file(&self, id: &str) -> bool {
        let Some(host) = self.workspace.catalog.get(id) else { return false };
        let spots = host.spots(Surface::Instructions, Scope::Project, &self.workspace.machine);
        own_place(&spots, self.ledger).is_some_and(|own| {
            spots.iter().any(|spot| spot.place.write == Write::Always && spot.hidden_by.contains(&own.key))
        })
    }

    fn reads_teams_file(&self, id: &str, surface: Option<Surface>) -> bool {
        let Some((host, surface)) = self.workspace.catalog.get(id).zip(surface) else { return false };
        let spots = host.spots(surface, Scope::Project, &self.workspace.machine);
        let is_written = |key: &String| self.taken.keys().any(|(file, _)| file == key);
        spots.iter().any(|spot| !spot.place.fragile && is_written(&spot.key))
    }

    fn lay(&mut self, mut rendered: Rendered) {
        let mut accepted = Vec::new();
        let mut refused_switches = Vec::new();
        for mut artifact in std::mem::take(&mut rendered.artifacts) {
            let is_teams_too = self.is_teams_too(&artifact);
            self.redirect(&mut artifact);
            // What the user had in both files stays in both.
            if is_teams_too && !self.is_adopted_as_personal(&artifact.file, &artifact.slot) {
                continue;
            }
            if self.may_hold(&artifact) {
                accepted.push(artifact);
                continue;
            }
            for host in &artifact.hosts {
                self.out.remarks.skip(host, &artifact.subject, refusal(&artifact.file, self.ledger));
            }
            if artifact.subject.noun == Noun::ServerSwitch {
                refused_switches.push(artifact);
            }
        }
        for artifact in accepted {
            // Without the entry that limits it, a server could do more than was meant.
            let limits_it = |switch: &Artifact| {
                artifact.subject == Noun::Server.named(&switch.subject.name) && switch.hosts == artifact.hosts
            };
            if !refused_switches.iter().any(limits_it) {
                self.accept(artifact);
            }
        }
        self.out.remarks.extend(rendered.remarks);
        self.out.shortfalls.extend(rendered.shortfalls);
        self.out.frozen.extend(rendered.frozen);
    }

    fn standing(&self, file: &str, slot: &Slot) -> Option<&Artifact> {
        Some(&self.out.artifacts[*self.taken.get(&(file.to_owned(), slot.clone()))?.first()?])
    }

    fn is_teams_too(&self, artifact: &Artifact) -> bool {
        self.standing(&artifact.file, &artifact.slot).is_some_and(|teams| teams.content == artifact.content)
            && !self.ledger.disk.is_ignored_for(artifact)
    }

    fn is_adopted_as_personal(&self, key: &str, slot: &Slot) -> bool {
        let is_personal = is_user_key(key) || self.ledger.is_ignored(key);
        is_personal && self.ledger.lock.record(key, slot).is_some_and(|it| it.is_adopted())
    }

    fn hosts_of(&self, artifact: &Artifact) -> Vec<&'a Host> {
        artifact.hosts.iter().filter_map(|id| self.workspace.catalog.get(id)).collect()
    }

    /// Moves an entry to the file that its host keeps for one person.
    fn redirect(&self, artifact: &mut Artifact) {
        let Workspace { machine, git, .. } = self.workspace;
        let ([host], Content::Value(_)) = (&self.hosts_of(artifact)[..], &artifact.content) else { return };
        let local = LocalServers::of(host, self.workspace).filter(|_| artifact.subject.noun == Noun::Server);
        // Outside git, nothing tells our own manifest from one that came with a download.
        if let Some(local) = local.filter(|_| git.top().is_some() || self.fallback_user) {
            let slot = local.slot(&artifact.slot);
            if self.ledger.owns(&local.key, &slot) || !self.ledger.is_ignored(&artifact.file) {
                (artifact.file, artifact.slot) = (local.key, slot);
                artifact.beside.clear();
            }
            return;
        }
        for surface in [Surface::Settings, Surface::Hooks] {
            let spots = host.spots(surface, Scope::Project, machine);
            if !spots.iter().any(|spot| spot.key == artifact.file) {
                continue;
            }
            let is_adopted = |spot: &&Spot<'_>| self.is_adopted_as_personal(&spot.key, &artifact.slot);
            let adopted_in = spots.iter().filter(is_adopted).min_by_key(|spot| spot.key != artifact.file);
            if let Some(spot) = adopted_in.or(own_place(&spots, self.ledger)) {
                artifact.file = spot.key.clone();
                return;
            }
        }
    }

    fn may_hold(&mut self, artifact: &Artifact) -> bool {
        let disk = &self.ledger.disk;
        if is_user_key(&artifact.file) || disk.is_ignored_for(artifact) {
            return true;
        }
        let is_free = disk.is_personal_place(&artifact.file) && !self.ledger.is_tracked(&artifact.file);
        if is_free {
            self.to_exclude.insert(artifact.file.clone());
        }
        is_free
    }

    fn accept(&mut self, mut artifact: Artifact) {
        let earlier =
            self.taken.get(&(artifact.file.clone(), artifact.slot.clone())).cloned().unwrap_or_default();
        let standing = earlier.first().map(|index| &self.out.artifacts[*index]);
        match (standing.map(|it| &it.content), &artifact.content) {
            (Some(standing), new) if standing == new => {}
            (Some(Content::Text(standing)), Content::Text(new)) => {
                artifact.content = Content::Text(format!("{standing}\n\n{new}"));
                artifact
                    .sources
                    .extend(earlier.iter().flat_map(|it| self.out.artifacts[*it].sources.clone()));
            }
            (None, Content::Text(_)) => self.fit_to_teams_text(&mut artifact),
            (Some(_), Content::Files(_)) if artifact.subject.name.is_empty() => {
                let reason = format!("it is personal, and the team's fill {}", artifact.file);
                artifact
                    .hosts
                    .iter()
                    .for_each(|host| self.out.remarks.skip(host, &artifact.subject, &reason));
                return;
            }
            _ => {}
        }
        for index in earlier {
            let replaced = &mut self.out.artifacts[index];
            (replaced.content, replaced.sources) = (artifact.content.clone(), artifact.sources.clone());
        }
        let place = (artifact.file.clone(), artifact.slot.clone());
        self.taken.entry(place).or_default().push(self.out.artifacts.len());
        self.out.artifacts.push(artifact);
    }

    /// A personal instruction file repeats the team's region if it hides that, and else none of it.
    fn fit_to_teams_text(&mut self, artifact: &mut Artifact) {
        let hosts = self.hosts_of(artifact);
        let Content::Text(text) = &mut artifact.content else { return };
        let (folder, name) = (keys::parent(&artifact.file), keys::file_name(&artifact.file));
        let mut seen = BTreeSet::new();
        for host in hosts {
            for spot in host.spots(Surface::Instructions, Scope::Project, &self.workspace.machine) {
                let key = keys::below(folder, &spot.key);
                let teams = self.standing(&key, &Slot::Region).cloned();
                let is_hidden = spot.hidden_by.iter().any(|it| it == name) && !spot.place.fragile;
                if is_hidden && (teams.is_some() || self.ledger.exists(&key)) {
                    let reason = format!(
                        "{} stands in for {key}; run `adapters apply` when that changes",
                        artifact.file
                    );
                    self.out.remarks.add(Weight::Note, Some(host.id()), Surface::Instructions, reason);
                }
                let Some(Artifact { content: Content::Text(teams), sources, .. }) = teams else { continue };
                if !seen.insert(key) {
                    continue;
                }
                let own: Vec<&str> = text
                    .split("\n\n")
                    .filter(|it| !it.starts_with('@') || !teams.lines().any(|line| line == *it))
                    .collect();
                *text = own.join("\n\n");
                if is_hidden {
                    *text = format!("{teams}\n\n{text}");
                    artifact.sources.extend(sources);
                }
            }
        }
    }
}
