//! What every surface needs to read its part of a manifest.

use std::collections::HashSet;
use std::sync::Arc;

use anyhow::Result;

use crate::base::diagnostics::{Fault, Problems};
use crate::base::keys;
use crate::base::machine::Machine;
use crate::base::memo::Memo;
use crate::descriptor::Catalog;
use crate::descriptor::Host;
use crate::model::setup::Setup;
use crate::model::source::{Source, Unreadable};
use crate::model::{Scope, Surface};
use crate::place::View;
use crate::place::known::{KnownPlaces, Located};
use crate::place::sources::{Match, Sources};

pub fn unknown_host(catalog: &Catalog, at: &[&str], id: &str) -> Option<Fault> {
    let is_known = catalog.ids().any(|known| known == id) || catalog.is_broken(id);
    let hint = || {
        if id == "all" { "write `hosts: all`, without brackets".to_owned() } else { catalog.suggest(id) }
    };
    (!is_known).then(|| Fault::new(at, format!("unknown host `{id}`")).hint(hint()))
}

pub struct Loader<'a> {
    pub catalog: &'a Catalog,
    pub sources: &'a Sources<'a>,
    /// Tells our own copies from the user's files.
    pub view: &'a dyn View,
    /// Every path and glob by which the manifest names a source.
    pub patterns: Vec<&'a str>,
    /// The host for which a role or command is written, if it stands in no host's place.
    pub dialect: Option<&'a Host>,
    pub faults: Vec<Fault>,
    /// Faults inside the packs that the manifest names.
    pub problems: Vec<anyhow::Error>,
    pub setup: Setup,
    /// The settings of each host, by its id, once a source has needed them.
    pub(super) hosts_settings: Memo<Arc<serde_json::Value>>,
    places: std::collections::BTreeMap<Surface, KnownPlaces<'a>>,
}

impl<'a> Loader<'a> {
    pub fn new(catalog: &'a Catalog, sources: &'a Sources<'a>, view: &'a dyn View) -> Loader<'a> {
        let (patterns, faults, problems, setup, hosts_settings, places) = Default::default();
        Loader {
            catalog,
            sources,
            view,
            patterns,
            dialect: None,
            faults,
            problems,
            setup,
            hosts_settings,
            places,
        }
    }

    pub fn check_hosts(&mut self, at: &[&str], ids: &[String]) {
        for (index, id) in ids.iter().enumerate() {
            self.faults.extend(unknown_host(self.catalog, &[at, &[&index.to_string()]].concat(), id));
        }
    }

    pub fn scope(&self) -> Scope {
        if self.sources.confined { Scope::Project } else { Scope::User }
    }

    /// The host's place that `key` stands in, if any.
    pub fn locate(&mut self, surface: Surface, key: &str) -> Option<Located<'a>> {
        let (catalog, sources, scope) = (self.catalog, self.sources, self.scope());
        let all = || KnownPlaces::of(surface, catalog, scope, &Arc::new(Machine::clone(sources.machine)));
        self.places.entry(surface).or_insert_with(all).locate(key)
    }

    /// Where a match stands, given the place that it is in.
    pub fn source(&self, found: &Match, located: Option<&Located<'_>>) -> Result<Source> {
        Ok(Source {
            key: found.key.clone(),
            real: self.sources.real(&found.path)?,
            folder: located.map(|it| it.folder.clone()).unwrap_or_default(),
            host: located.map(|it| it.place.owner()).or(self.dialect).map(|host| host.id().to_owned()),
        })
    }

    /// Each path that a list of globs matches, once, with the index of its glob.
    fn matches<'p>(&mut self, key: &str, patterns: impl Iterator<Item = &'p str>) -> Vec<(usize, Match)> {
        let mut all = Vec::new();
        for (index, pattern) in patterns.enumerate() {
            match self.sources.matches(pattern) {
                Ok(found) if found.is_empty() => {
                    self.setup.remarks.note(key, format!("`{pattern}` matches nothing"))
                }
                Ok(found) => all.extend(found.into_iter().map(|it| (index, it))),
                Err(error) => self.fault(key, index, &error),
            }
        }
        let mut seen = HashSet::new();
        all.retain(|(_, found)| seen.insert(found.key.clone()));
        for (_, found) in all.extract_if(.., |(_, found)| found.is_ignored) {
            if self.view.made_from(&found.key).is_none() {
                self.setup.ignored_sources.push((found.key, found.is_named));
            }
        }
        all
    }

    fn fault(&mut self, key: &str, index: usize, error: &anyhow::Error) {
        let fault = Fault::new(&[key, &index.to_string()], format!("{error:#}"));
        self.faults.push(fault.hint(
            "paths start at the manifest's folder; if it was moved or deleted, change or remove this entry",
        ));
    }

    /// Gives `load` each match. If it fails, so does the manifest.
    pub fn each_match(
        &mut self,
        key: &str,
        patterns: &[String],
        mut load: impl FnMut(&mut Self, &std::path::Path, bool) -> Result<()>,
    ) {
        for (index, found) in self.matches(key, patterns.iter().map(String::as_str)) {
            match load(self, &found.path, found.is_named) {
                Err(error) if error.is::<Problems>() => self.problems.push(error),
                Err(error) => self.fault(key, index, &error),
                Ok(()) => {}
            }
        }
    }

    /// Gives `load` each source, with the index of its glob. One that fails costs only itself.
    pub fn each_source<'p>(
        &mut self,
        surface: Surface,
        patterns: impl Iterator<Item = &'p str>,
        mut load: impl FnMut(&mut Self, &Match, usize) -> Result<()>,
    ) {
        let all = self.matches(&surface.name(), patterns);
        for (index, found) in &all {
            // A manifest that leads out of the project is at fault itself.
            if let Err(error) = self.sources.real(&found.path) {
                self.fault(&surface.name(), *index, &error);
                continue;
            }
            if let Some(made_from) = self.view.made_from(&found.key) {
                if self.is_copy(found, &made_from, &all) {
                    continue;
                }
                self.setup.former_copies.push(found.key.clone());
            }
            if let Err(error) = load(self, found, *index) {
                self.setup.unreadable.push(Unreadable {
                    surface,
                    key: found.key.clone(),
                    error: error.into(),
                });
            }
        }
    }

    /// A glob over a host's folder also matches what we wrote there. That becomes a source only
    /// when the manifest has moved on from its own source and that one is gone, as it is then the last copy.
    fn is_copy(&self, found: &Match, made_from: &[String], all: &[(usize, Match)]) -> bool {
        if found.is_named {
            return false;
        }
        if made_from.is_empty() {
            // The lock does not say, so any other of its name is taken for its source.
            let stem = |key: &str| keys::file_name(key).split('.').next().map(String::from);
            return self.patterns.len() > 1
                || all.iter().any(|(_, it)| it.key != found.key && stem(&it.key) == stem(&found.key));
        }
        let is_named = |key: &str| self.patterns.iter().any(|pattern| self.sources.covers(pattern, key));
        made_from.iter().any(|key| self.view.exists(key) || is_named(key))
    }
}
