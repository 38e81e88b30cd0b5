//! What `validate` hands to each surface, to find the faults of a descriptor that a schema cannot.

use std::sync::Arc;

use minijinja::Value;

use crate::base::diagnostics::{Fault, suggest};
use crate::base::machine::{Machine, Os, is_user_key, stays_inside};
use crate::base::template;
use crate::descriptor::{self, Host, PathSpec, Place, Places, Write};
use crate::document::Format;
use crate::model::{Scope, Surface};

pub struct DescriptorCheck<'a> {
    pub host: &'a Host,
    pub faults: Vec<Fault>,
}

/// A place whose path is sound, for a surface to check further.
pub struct CheckedPlace<'a> {
    /// The keys that lead to it in the descriptor.
    pub at: Vec<String>,
    pub path: String,
    pub place: &'a Place,
}

impl<'a> DescriptorCheck<'a> {
    pub fn add(&mut self, at: &[impl ToString], faults: impl IntoIterator<Item = Fault>) {
        self.faults.extend(faults.into_iter().map(|fault| fault.under(at)));
    }

    /// The text that a template gives for the sample `names`, unless it has a fault.
    pub fn template(&mut self, at: &[&str], source: &str, names: &Value) -> Option<String> {
        template::check(source, names).map_err(|fault| self.add(at, [fault])).ok()
    }

    /// Every template in some keys of a block.
    pub fn templates(&mut self, at: &[&str], keys: serde_json::Value, names: &Value) {
        self.add(at, template::check_all(&keys, names));
    }

    /// A template that the key `template` names.
    pub fn template_file(&mut self, at: &[&str], name: &str, names: &Value) {
        let fault = match self.host.template(name) {
            Ok(source) => template::check(&source, names).err(),
            Err(error) => Some(
                Fault::new::<&str>(&[], error.to_string()).hint(suggest(name, template::built_in_names())),
            ),
        };
        self.add(&[at, &["template"]].concat(), fault);
    }

    pub fn pattern(&mut self, at: &[&str], key: &str, source: &Option<String>) {
        if let Some(Err(error)) = source.as_deref().map(regex_lite::Regex::new) {
            self.add(
                at,
                [Fault::new(&[key], format!("bad pattern: {error}")).hint("write a regular expression")],
            );
        }
    }

    /// Renders the path for each system, and returns one rendering.
    pub fn path(&mut self, at: &[&str], spec: &PathSpec, scope: Option<Scope>) -> Option<String> {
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
            for (_, value) in known.iter_mut().filter(|(_, value)| value.is_undefined()) {
                *value = "~".into();
            }
            let path = self.template(at, source, &descriptor::context(known))?;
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

    /// The places of a surface, if the host has that block.
    pub fn places(&mut self, surface: Surface) -> Vec<CheckedPlace<'a>> {
        match Scope::ALL.map(|scope| self.host.places(surface, scope)) {
            [Some((project, _)), Some((user, _))] => self.places_at(&[&surface.name()], [project, user]),
            _ => Vec::new(),
        }
    }

    pub fn places_at(&mut self, block: &[&str], project_and_user: [&'a Places; 2]) -> Vec<CheckedPlace<'a>> {
        let mut checked = Vec::new();
        for (scope, places) in Scope::ALL.into_iter().zip(project_and_user) {
            for (index, spec) in places.iter().enumerate() {
                let (path, place) = spec.parts();
                let (index, mut at) = (index.to_string(), [block, &[scope.name()]].concat());
                if matches!(places, Places::Many(_)) {
                    at.push(&index);
                }
                let under = |key: &'static str| [&at[..], &[key]].concat();
                for hider in &place.hidden_by {
                    self.path(&under("hidden_by"), hider, Some(scope));
                }
                let Some(path) = self.path(&under("path"), path, Some(scope)) else { continue };
                if path.contains('*') && place.write != Write::Never {
                    self.add(
                        &at,
                        [Fault::new(&["path"], "a pattern cannot be written to").hint("add `write: never`")],
                    );
                }
                checked.push(CheckedPlace { at: at.into_iter().map(String::from).collect(), path, place });
            }
        }
        if project_and_user.iter().all(|places| places.is_empty()) {
            let fault = Fault::new(block, format!("`{}` names no place", block.join(".")));
            self.faults.push(fault.at_key().hint("add `project:` or `user:`"));
        }
        checked
    }

    /// The places of a surface whose files are JSON, TOML or YAML.
    pub fn documents(&mut self, surface: Surface) -> Vec<CheckedPlace<'a>> {
        let places = self.places(surface);
        for CheckedPlace { at, path, place } in &places {
            self.format(&[&at[..], &["path".to_owned()]].concat(), path, place.format);
        }
        places
    }

    pub fn format(&mut self, at: &[impl ToString], path: &str, declared: Option<Format>) {
        if declared.or(Format::of_path(path)).is_none() {
            let fault = Fault::new(at, "the extension does not tell this file's format");
            self.faults.push(fault.hint("add `format: json`, `toml` or `yaml`"));
        }
    }
}
