//! What every surface needs to read its part of a manifest.

use std::path::Path;

use anyhow::Result;

use crate::base::diagnostics::{Fault, Problems, suggest};
use crate::descriptor::Catalog;
use crate::model::setup::Setup;
use crate::place::sources::Sources;

pub fn unknown_host(catalog: &Catalog, at: &[&str], id: &str) -> Option<Fault> {
    let is_known = catalog.ids().any(|known| known == id) || catalog.is_broken(id);
    let hint = || {
        if id == "all" {
            "write `hosts: all`, without brackets".to_owned()
        } else {
            suggest(id, catalog.ids())
        }
    };
    (!is_known).then(|| Fault::new(at, format!("unknown host `{id}`")).hint(hint()))
}

pub struct Loader<'a> {
    pub catalog: &'a Catalog,
    pub sources: &'a Sources<'a>,
    pub faults: Vec<Fault>,
    /// Faults inside the files that the manifest names.
    pub problems: Vec<anyhow::Error>,
    pub setup: Setup,
}

impl Loader<'_> {
    pub fn check_hosts(&mut self, at: &[&str], ids: &[String]) {
        for (index, id) in ids.iter().enumerate() {
            self.faults.extend(unknown_host(self.catalog, &[at, &[&index.to_string()]].concat(), id));
        }
    }

    /// Gives `load` each path that a list of globs matches, once, and whether it was named outright.
    pub fn each_match(
        &mut self,
        key: &str,
        patterns: &[String],
        mut load: impl FnMut(&mut Self, &Path, bool) -> Result<()>,
    ) {
        let mut seen = std::collections::HashSet::new();
        for (index, pattern) in patterns.iter().enumerate() {
            let mut errors = Vec::new();
            match self.sources.matches(pattern) {
                Ok((paths, _)) if paths.is_empty() => {
                    self.setup.remarks.note(key, format!("`{pattern}` matches nothing"))
                }
                Ok((paths, outright)) => {
                    let fresh = paths.iter().filter(|path| seen.insert(path.to_path_buf()));
                    errors.extend(fresh.filter_map(|path| load(self, path, outright).err()));
                }
                Err(error) => errors.push(error),
            }
            for error in errors {
                match error.is::<Problems>() {
                    true => self.problems.push(error),
                    false => self.faults.push(
                        Fault::new(&[key, &index.to_string()], format!("{error:#}"))
                            .hint("paths start at the manifest's folder"),
                    ),
                }
            }
        }
    }
}
