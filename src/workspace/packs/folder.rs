//! Reads the files of a pack. A pack is untrusted, so none of its paths and links may lead out of it.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use serde::{Deserialize, Serialize};

use super::spec::{Spec, entry_file};
use super::{FILE_NAME, RECORD};
use crate::base::diagnostics::{Fault, YamlFile};
use crate::base::machine::Machine;
use crate::base::{digest, files};
use crate::model::artifact::Files;
use crate::place::sources::Sources;

pub struct Folder<'a> {
    pub sources: Sources<'a>,
    /// What messages call it.
    pub shown: &'a str,
}

/// What `pack deploy` leaves in a pack, so that `apply` need not run its code.
#[derive(Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Record {
    /// Of the pack's files at that time.
    pub digest: String,
    /// The folder is a copy, which a later deploy may replace.
    pub copied: bool,
    /// The source of each role that Python exported.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub roles: Option<Vec<String>>,
}

/// False for a file that is left in a pack's folder without belonging to the pack.
pub fn belongs(path: &str) -> bool {
    path != RECORD && !path.ends_with(".pyc")
}

pub fn digest_of(files: &Files) -> String {
    let own = files.iter().filter(|(path, _)| belongs(path));
    digest::of_value(&own.map(|(path, blob)| (path.clone(), blob.hash())).collect())
}

impl<'a> Folder<'a> {
    pub fn new(real: &'a Path, shown: &'a str, machine: &'a Machine) -> Folder<'a> {
        Folder { sources: Sources::new(real, true, machine), shown }
    }

    pub fn name(&self, path: &str) -> String {
        if self.shown.is_empty() {
            path.to_owned()
        } else {
            format!("{}/{path}", self.shown.trim_end_matches('/'))
        }
    }

    pub fn real(&self, path: &str) -> Result<PathBuf> {
        let real = self.sources.real(&self.sources.root.join(path));
        real.ok().with_context(|| format!("{} leads outside the pack", self.name(path)))
    }

    pub fn text(&self, path: &str) -> Result<String> {
        files::read_text(&self.real(path)?, &self.name(path))
    }

    /// The visible names in one of its folders, sorted; none if there is no such folder.
    pub fn children(&self, folder: &str) -> Result<Vec<String>> {
        let entries = match std::fs::read_dir(self.real(folder)?) {
            Err(error) if files::is_absent(&error) => return Ok(Vec::new()),
            entries => entries.with_context(|| self.name(folder))?,
        };
        let names = entries.map(|entry| Ok(entry?.file_name().to_string_lossy().into_owned()));
        let mut names = names.collect::<Result<Vec<_>>>()?;
        names.retain(|name| !name.starts_with('.'));
        names.sort();
        Ok(names.into_iter().map(|name| format!("{folder}/{name}")).collect())
    }

    /// All of its files, with each link read as what it leads to.
    pub fn files(&self) -> Result<Files> {
        let mut files = self
            .sources
            .files(self.sources.root)
            .with_context(|| format!("the pack {} cannot be read", self.shown))?;
        files.retain(|path, _| belongs(path));
        Ok(files)
    }

    /// Its `adapter.yaml`, once all that it names is found.
    pub fn spec(&self) -> Result<Spec> {
        ensure!(self.real(FILE_NAME)?.exists(), "{} is not a pack: it holds no {FILE_NAME}", self.shown);
        let source = YamlFile::parse(&self.name(FILE_NAME), self.text(FILE_NAME)?)?;
        let spec = Spec::parse(&source)?;
        let missing = |at: &[String], path: &str, is_there: fn(&Path) -> bool| {
            let fault = Fault::new(at, format!("the pack holds no {path}"))
                .hint("paths start at the pack's folder, and links must stay inside it");
            (!self.real(path).is_ok_and(|real| is_there(&real))).then_some(fault)
        };
        let entrypoints = spec.entrypoints().into_iter();
        let mut faults: Vec<Fault> =
            entrypoints.filter_map(|(at, it)| missing(&at, entry_file(it)?, Path::is_file)).collect();
        let at = ["exports", "agents"].map(String::from);
        faults.extend(spec.role_folder().and_then(|folder| missing(&at, folder, Path::is_dir)));
        source.refuse(faults).map(|()| spec)
    }

    pub fn record(&self) -> Result<Option<Record>> {
        let read = || {
            serde_json::from_str(&self.text(RECORD)?)
                .with_context(|| format!("{} is damaged; delete it, and deploy again", self.name(RECORD)))
        };
        self.real(RECORD)?.exists().then(read).transpose()
    }
}
