//! What a schema cannot check in a descriptor: templates, patterns, paths and shapes.

use std::sync::Arc;

use minijinja::{Value, context};

use crate::base::diagnostics::Fault;
use crate::base::machine::{Machine, Os, is_user_key, stays_inside};
use crate::base::template;
use crate::descriptor::context as names;
use crate::descriptor::{Host, Listing, PathSpec, Places, Servers, Write};
use crate::document::Format;
use crate::model::{Level, Scope, Surface};
use crate::surfaces::servers::dialect;

pub fn faults(host: &Host) -> Vec<Fault> {
    let mut check = Check { host, faults: Vec::new() };
    let descriptor = &host.descriptor;
    if let Some(home) = &descriptor.home {
        check.path(&["home"], home, Some(Scope::User));
    }
    for (index, path) in descriptor.detect.paths.iter().enumerate() {
        check.path(&["detect", "paths", &index.to_string()], path, None);
    }
    for surface in host.surfaces() {
        let places = |scope: Scope| host.places(surface, scope).map(|(places, _)| places);
        if let Some((project, user)) = places(Scope::Project).zip(places(Scope::User)) {
            check.places(&[&surface.name()], surface, [project, user]);
        }
    }
    if let Some(rules) = host.cards(Surface::Instructions) {
        check.places(&["instructions", "rules"], Surface::Instructions, [&rules.project, &rules.user]);
    }
    check.faults.extend(super::check_blocks::faults(host));
    for (index, installed) in descriptor.plugins.iter().flat_map(|plugins| &plugins.installed).enumerate() {
        check.path(&["plugins", "installed", &index.to_string(), "path"], &installed.path, None);
    }
    if let Some(servers) = &descriptor.servers {
        check.servers(servers);
    }
    if let Some(import) = descriptor.instructions.as_ref().and_then(|it| it.import.as_ref()) {
        check.template(&["instructions", "import"], import, &context!(path => "a.md"));
    }
    if let Some(sessions) = &descriptor.sessions {
        match sessions.fault() {
            Some(fault) => check.faults.push(fault.under(&["sessions"])),
            None => check.faults.extend(crate::sessions::faults(host, sessions)),
        }
    }
    for (surface, support) in &descriptor.support {
        if support.level == Level::Unavailable && host.maps(*surface) {
            let fault =
                Fault::new(&["support", &surface.name()], "this surface is mapped, so it is available");
            check.faults.push(fault.hint("remove one of the two"));
        }
    }
    for (index, trust) in host.trust().iter().enumerate() {
        for (nth, grant) in trust.granted_by.iter().enumerate() {
            let at = ["trust", &index.to_string(), "granted_by", &nth.to_string()];
            grant.file.iter().for_each(|file| drop(check.path(&at, file, None)));
            for source in grant.at.iter().map(String::as_str).chain(grant.is.as_str()) {
                check.template(&at, source, &context!(project => "/a", server => "a", text => "a", file => "/a/b", event => "a", index => 0, command => "a", timeout => 1));
            }
        }
    }
    check.faults
}

struct Check<'a> {
    host: &'a Host,
    faults: Vec<Fault>,
}

impl Check<'_> {
    fn template(&mut self, at: &[&str], source: &str, context: &Value) -> Option<String> {
        template::check(source, context).map_err(|fault| self.faults.push(fault.under(at))).ok()
    }

    /// Renders the path for each system, and returns one rendering.
    fn path(&mut self, at: &[&str], spec: &PathSpec, scope: Option<Scope>) -> Option<String> {
        if scope == Some(Scope::Project) && matches!(spec, PathSpec::BySystem(_)) {
            let fault = Fault::new(at, "a project path must be the same on every system");
            self.faults.push(fault.hint("project files are committed and shared; give one path"));
        }
        let mut rendered = None;
        for os in Os::ALL {
            let Some(source) = spec.on(os) else { continue };
            let machine = Arc::new(Machine::imagined(os, &[]));
            let mut known = self.host.path_names(scope.unwrap_or(Scope::User), &machine);
            known.retain(|(name, _)| at != ["home"] || *name != "home");
            // A home that one system lacks only means that the path does not exist there.
            known
                .iter_mut()
                .filter(|(_, value)| value.is_undefined())
                .for_each(|(_, value)| *value = "~".into());
            let path = self.template(at, source, &names(known))?;
            let trimmed = path.trim_start_matches("./").trim_end_matches('/');
            let in_git = trimmed.split(['/', '\\']).any(|part| part.eq_ignore_ascii_case(".git"));
            let fault = match scope {
                Some(Scope::Project) if !stays_inside(trimmed) || in_git => {
                    Fault::new(at, "this project path leaves the project's own files").hint(
                        "make it relative, without `..` or `.git`; a path in the home goes under `user`",
                    )
                }
                Some(Scope::User) if !path.is_empty() && !is_user_key(&path) => {
                    Fault::new(at, "a user path must not be relative")
                        .hint("start it with `~/` or `{{ config_dir }}`")
                }
                _ => {
                    rendered = Some(path);
                    continue;
                }
            };
            self.faults.push(fault);
            return None;
        }
        rendered
    }

    fn places(&mut self, block: &[&str], surface: Surface, both: [&Places; 2]) {
        for (scope, places) in Scope::ALL.into_iter().zip(both) {
            for (index, spec) in places.iter().enumerate() {
                let (path, place) = spec.parts();
                let index =
                    (places.len() > 1 || matches!(places, Places::Many(_))).then(|| index.to_string());
                let under = |key: &'static str| {
                    [block, &[scope.name()], index.as_deref().as_slice(), &[key]].concat()
                };
                place
                    .hidden_by
                    .iter()
                    .for_each(|path| drop(self.path(&under("hidden_by"), path, Some(scope))));
                self.faults.extend(
                    place
                        .dialect
                        .iter()
                        .flat_map(|servers| dialect::faults(servers))
                        .map(|fault| fault.under(&under("dialect"))),
                );
                let at = under("path");
                let Some(path) = self.path(&at, path, Some(scope)) else { continue };
                if path.contains('*') && place.write != Write::Never {
                    self.faults
                        .push(Fault::new(&at, "a pattern cannot be written to").hint("add `write: never`"));
                }
                let host = &self.host.descriptor;
                match surface {
                    Surface::Servers => self.format(
                        &at,
                        &path,
                        place.format.or(host.servers.as_ref().and_then(|it| it.format)),
                    ),
                    Surface::Hooks if host.hooks.as_ref().is_some_and(|hooks| hooks.template.is_some()) => {}
                    Surface::Hooks | Surface::Settings => self.format(&at, &path, place.format),
                    _ => {}
                }
            }
        }
        if both.iter().all(|places| places.is_empty()) {
            let fault = Fault::new(block, format!("`{}` names no place", block.join(".")));
            self.faults.push(fault.at_key().hint("add `project:` or `user:`"));
        }
    }

    fn format(&mut self, at: &[&str], path: &str, declared: Option<Format>) {
        if declared.or(Format::of_path(path)).is_none() {
            let fault = Fault::new(at, "the extension does not tell this file's format");
            self.faults.push(fault.hint("add `format: json`, `toml` or `yaml`"));
        }
    }

    fn servers(&mut self, servers: &Servers) {
        self.faults.extend(dialect::faults(servers).into_iter().map(|fault| fault.under(&["servers"])));
        if let Some(local) = &servers.local {
            self.path(&["servers", "local", "path"], &local.path, Some(Scope::User));
            local.at.iter().for_each(|key| {
                drop(self.template(&["servers", "local", "at"], key, &context!(project => "/a")))
            });
        }
        if let Some(listing) = &servers.disable {
            self.listing(&["servers", "disable"], listing, &context!(name => "a"));
        }
        if let Some(listing) = &servers.deny_tool {
            self.listing(&["servers", "deny_tool"], listing, &context!(name => "a", tool => "b"));
        }
    }

    fn listing(&mut self, at: &[&str], listing: &Listing, context: &Value) {
        let under = |key: &'static str| [at, &[key]].concat();
        for scope in Scope::ALL {
            let Some(spec) = scope.pick(&listing.project, &listing.user) else { continue };
            if let Some(path) = self.path(&under(scope.name()), spec, Some(scope)) {
                self.format(&under(scope.name()), &path, None);
            }
        }
        listing.at.iter().for_each(|key| drop(self.template(&under("at"), key, context)));
        listing.item.iter().for_each(|item| drop(self.template(&under("item"), item, context)));
        if listing.item.is_some() == listing.value.is_some() {
            self.faults
                .push(Fault::new(at, "give either `item` or `value`").at_key().hint("`item` joins a list"));
        }
    }
}
