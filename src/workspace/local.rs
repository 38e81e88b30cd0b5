//! `adapters.local.yaml`: one person's additions to a project, which change no tracked byte.
//!
//! The team's setup is rendered as if nothing ignored existed. The additions are rendered on their
//! own, for personal places, and `overlay` lays them over the team's artifacts.

use std::collections::BTreeSet;

use anyhow::{Result, ensure};
use serde_json::{Value, json};

use super::manifest::ManifestFile;
use super::overlay::Overlay;
use super::render::render;
use super::uses::Uses;
use super::{Request, ignoring};
use crate::document::value;
use crate::model::Scope;
use crate::model::manifest::{HostList, LOCAL_FILE_NAME};
use crate::model::remark::{Remarks, Weight};
use crate::model::server::Text;
use crate::model::setup::Setup;
use crate::place::Workspace;
use crate::reconcile::{Change, Ledger};
use crate::surfaces::Rendered;

/// What a project's manifests say, each under its profile.
#[derive(Default)]
pub struct Setups {
    /// `None` if there is only a personal manifest.
    pub team: Option<Setup>,
    pub personal: Option<Setup>,
    pub profile: Option<String>,
    pub local_profile: Option<String>,
}

impl Setups {
    pub fn all(&self) -> impl Iterator<Item = &Setup> {
        self.team.iter().chain(&self.personal)
    }

    /// The one that chooses the hosts.
    pub fn main(&self) -> &Setup {
        self.all().next().expect("there is a manifest of one kind or the other")
    }

    /// Says which of the team's sources git ignores, unless the personal setup has them.
    fn mention_ignored_sources(&self, remarks: &mut Remarks) {
        let own: BTreeSet<&String> =
            self.personal.iter().flat_map(Setup::sources).map(|it| &it.key).collect();
        for (key, is_named) in
            self.team.iter().flat_map(|it| &it.ignored_sources).filter(|it| !own.contains(&it.0))
        {
            let reason =
                format!("git ignores it, so it is no source for the team; {LOCAL_FILE_NAME} can name it");
            remarks.add(if *is_named { Weight::Skip } else { Weight::Note }, None, key, reason);
        }
    }
}

fn refers_to(server: &Value, secret: &str) -> bool {
    let refers = |text: &str| Text::parse(text).variables().any(|(name, _)| name == secret);
    value::scalars(server).iter().filter_map(|(_, scalar)| scalar.as_str()).any(refers)
}

fn members(map: &Value) -> impl Iterator<Item = (&String, &Value)> {
    map.as_object().into_iter().flatten()
}

/// The servers that `additions` changes become whole ones, so that they can stand on their own.
fn completed(mut additions: Value, team: &Value) -> Value {
    // The schema reports it.
    if !additions.is_object() {
        return additions;
    }
    // One's own way to fetch a secret changes each of the team's servers that needs it.
    for (name, server) in members(&team["servers"]) {
        let is_affected = members(&additions["secrets"]).any(|(secret, _)| refers_to(server, secret));
        if is_affected && additions["servers"].get(name).is_none() {
            value::merge(&mut additions, &json!({"servers": {name: {}}}));
        }
    }
    let servers = additions.get_mut("servers").and_then(Value::as_object_mut);
    for (name, changes) in servers.into_iter().flatten() {
        let Some(mut server) = team["servers"].get(name).cloned() else { continue };
        // The team's entry stays in its file, so taking it away means switching it off.
        value::merge(
            &mut server,
            &if changes.is_null() { json!({"enabled": false}) } else { changes.take() },
        );
        *changes = server;
    }
    let is_needed =
        |(name, _): &(&String, &Value)| members(&additions["servers"]).any(|(_, it)| refers_to(it, name));
    let needed = members(&team["secrets"]).filter(is_needed);
    let mut secrets = Value::Object(needed.map(|(name, source)| (name.clone(), source.clone())).collect());
    additions.get("secrets").into_iter().for_each(|own| value::merge(&mut secrets, own));
    additions["secrets"] = secrets;
    if let Some(way) = team.get("skills_as").filter(|_| additions.get("skills_as").is_none()) {
        additions["skills_as"] = way.clone();
    }
    additions
}

impl Workspace {
    pub(crate) fn local_manifest(&self) -> Result<Option<ManifestFile>> {
        if !self.has_local_manifest() {
            return Ok(None);
        }
        let path = self.root.join(LOCAL_FILE_NAME);
        let real = self.sources().real(&path)?;
        ensure!(
            !self.git.tracks(&path) && !self.git.tracks(&real),
            "git tracks {LOCAL_FILE_NAME}, so it may be someone else's, and it is not used; \
             read it, and if you want it, run `git rm --cached {LOCAL_FILE_NAME}`"
        );
        let mut local = ManifestFile::read(&real, LOCAL_FILE_NAME)?;
        local.is_personal = true;
        Ok(Some(local))
    }

    pub(crate) fn setups(
        &self,
        manifest: &ManifestFile,
        request: &Request,
        ledger: &Ledger<'_>,
    ) -> Result<Setups> {
        let local = self.local_manifest()?;
        let personal = local.as_ref().or(manifest.is_personal.then_some(manifest));
        let Some(personal) = personal else {
            let (team, profile) = self.setup_of(manifest, request, ledger)?;
            return Ok(Setups { team: Some(team), profile, ..Setups::default() });
        };
        let mut additions = personal.value().clone();
        if manifest.is_personal {
            additions = manifest.value().clone();
            value::merge(&mut additions, personal.value());
        }
        ensure!(
            additions.get("use").is_none(),
            "`use:` needs pins in the team's lock, so a personal manifest cannot have it"
        );
        let is_local = |name: &String| additions["profiles"].get(name).is_some();
        let local_profile =
            request.profile.clone().unwrap_or(ledger.lock.local_profile.clone()).filter(is_local);
        let mut setups = Setups { profile: ledger.lock.profile.clone(), local_profile, ..Setups::default() };
        let mut team_value = json!({});
        if !manifest.is_personal {
            // A profile that only the local manifest has leaves the team's choice as it is.
            let is_only_local =
                |name: &String| is_local(name) && !manifest.profiles().contains(&name.as_str());
            let profile = request.profile.clone().filter(|name| !name.as_ref().is_some_and(is_only_local));
            let (team, profile) = self.setup_of(manifest, &Request { profile, ..request.clone() }, ledger)?;
            team_value = manifest.under(profile.as_deref())?;
            (setups.team, setups.profile) = (Some(team), profile);
        }
        let asked = request.profile.clone().flatten().filter(|_| manifest.is_personal);
        let profile = asked.or(setups.local_profile.clone());
        let additions = completed(personal.with_value(additions).under(profile.as_deref())?, &team_value);
        let sources = self.sources().with_ignored();
        let mut setup =
            personal.with_value(additions).setup(None, &self.catalog, &sources, &ledger.personal())?;
        if let Some(name) = profile.filter(|_| request.profile.is_none()) {
            setup.remarks.note("", format!("your profile `{name}` is still on; --no-profile ends it"));
        }
        setups.personal = Some(setup);
        Ok(setups)
    }

    /// All that should be on disk, and the write that keeps the personal files out of git. Afterwards,
    /// git's answers are those that it will give once all that is written.
    pub(crate) fn render_setups(
        &self,
        setups: &Setups,
        uses: &Uses,
        hosts: &BTreeSet<String>,
        ledger: &Ledger<'_>,
        fallback_user: bool,
    ) -> Result<(Rendered, Option<Change>)> {
        let mut out = Rendered::default();
        if let Some(team) = &setups.team {
            let site = self.site(hosts, ledger, fallback_user);
            out = render(team, &site);
            let copies = uses.copies(&out.artifacts, hosts);
            out.artifacts.extend(copies);
            let lists_files = team.gitignore && self.scope == Scope::Project;
            let region =
                lists_files.then(|| ignoring::region(&out.artifacts, ledger, &mut out.remarks)).flatten();
            ignoring::assume_region(region.as_ref(), ledger)?;
            out.artifacts.extend(region);
            ignoring::mind_personal_files(&mut out, &site, ledger);
            setups.mention_ignored_sources(&mut out.remarks);
        }
        let Some(personal) = &setups.personal else { return Ok((out, None)) };
        let (own_hosts, view) = (self.personal_hosts(personal, hosts, ledger), ledger.personal());
        let mut overlay = Overlay::new(&view, fallback_user, &mut out);
        if let Some(team) = setups.team.as_ref().filter(|_| !own_hosts.is_subset(hosts)) {
            overlay.add_hosts(team, &(&own_hosts - hosts));
        }
        overlay.add_setup(personal, &own_hosts);
        let mut files = overlay.finish(setups.team.as_ref(), personal);
        files.extend(self.has_local_manifest().then(|| LOCAL_FILE_NAME.to_owned()));
        Ok((out, self.exclude(&files)?))
    }

    /// The hosts that get the personal setup: those that it names, or else the team's.
    pub(crate) fn personal_hosts(
        &self,
        personal: &Setup,
        team: &BTreeSet<String>,
        ledger: &Ledger<'_>,
    ) -> BTreeSet<String> {
        match personal.hosts {
            Some(HostList::Named(_) | HostList::All(_)) => self.chosen(personal, ledger),
            None => team.clone(),
        }
    }
}
