//! The descriptors that a project commits and names in its manifest.
//!
//! A descriptor decides where we write and what we start, and a cloned project is not trusted. So each
//! counts only once this user has approved its content.

use std::collections::BTreeMap;
use std::fmt;
use std::path::PathBuf;
use std::sync::Arc;

use anyhow::{Context, Result};
use serde_json::json;

use super::template_names;
use crate::base::diagnostics::YamlFile;
use crate::base::{digest, files, template};
use crate::descriptor::{Catalog, Host};
use crate::model::Scope;
use crate::place::Workspace;

/// In the user's state folder: an empty file for each approved content, named by its hash.
const APPROVALS: &str = "approved-descriptors";

/// Why a team's host is off.
#[derive(Debug)]
pub struct NotApproved;

impl fmt::Display for NotApproved {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("you have not approved this content; `adapters approve` shows what it would do")
    }
}

impl std::error::Error for NotApproved {}

/// A descriptor that awaits approval.
pub struct Pending {
    /// Its path from the project's root.
    pub name: String,
    pub text: String,
    pub host: Host,
    record: PathBuf,
}

impl Pending {
    pub fn approve(&self) -> Result<()> {
        let write = || {
            let folder = self.record.parent().expect("a record is in a folder");
            folder.parent().map_or(Ok(()), std::fs::create_dir_all)?;
            files::create_private(folder)?;
            std::fs::write(&self.record, "")
        };
        write().with_context(|| format!("cannot write {}", self.record.display()))
    }
}

struct TeamFile {
    path: PathBuf,
    source: YamlFile,
    record: PathBuf,
}

impl Workspace {
    /// The same workspace, with the descriptors that its manifest names. One that the user has not
    /// approved turns its host off.
    pub fn with_team_descriptors(mut self) -> Result<Workspace> {
        let files = self.team_files()?;
        if !files.is_empty() {
            let is_users_own = self.scope == Scope::User;
            let gate = |TeamFile { path, source, record }| {
                (if is_users_own || record.exists() { Ok(source) } else { Err(NotApproved.into()) }, path)
            };
            Arc::make_mut(&mut self.catalog).add(files.into_iter().map(gate).collect());
        }
        Ok(self)
    }

    /// For a workspace that has not been given its team's descriptors: those that await approval.
    pub(crate) fn pending_descriptors(&self) -> Result<Vec<Pending>> {
        let files = self.team_files()?;
        let mut catalog = Catalog::clone(&self.catalog);
        let read_again = |file: &TeamFile| {
            (YamlFile::parse(&file.source.name, file.source.text.clone()), file.path.clone())
        };
        catalog.add(files.iter().map(read_again).collect());
        let mut pending = Vec::new();
        for TeamFile { path, source, record } in files.into_iter().filter(|file| !file.record.exists()) {
            let host = catalog.build(&source, &path)?;
            pending.push(Pending { name: source.name, text: source.text, host, record });
        }
        Ok(pending)
    }

    fn team_files(&self) -> Result<Vec<TeamFile>> {
        // A manifest that is missing or broken is for the command that needs it to report.
        let path = self.check_root().and_then(|()| self.sources().real(&self.manifest_path()));
        let Ok((version, source)) = path.and_then(|path| self.manifest_source(&path)) else {
            return Ok(Vec::new());
        };
        let names = source.root.value()["descriptors"].clone();
        *self.read_ahead.lock().expect("no holder panics") = Some((version, source));
        let names = names.as_array().into_iter().flatten().filter_map(|name| name.as_str());
        let read =
            |name| self.team_file(name).with_context(|| format!("{}: `descriptors`", self.manifest_name()));
        names.map(read).collect()
    }

    fn team_file(&self, name: &str) -> Result<TeamFile> {
        let sources = self.sources();
        let path = sources.real(&self.root.join(name))?;
        let source = YamlFile::read(&path, &sources.name(&path))?;
        // Its templates are programs for a host to run, so they are approved with it.
        let mut content = BTreeMap::from([(String::new(), source.text.replace("\r\n", "\n"))]);
        let own = source.root.value();
        // A file beside it also stands in for a built-in template that it inherits.
        let mut names = template_names(&own);
        names.extend(template::built_in_names().map(|name| -> &str { name }));
        for template in names {
            let beside = sources.real(&path.with_file_name(template))?;
            if beside.is_file() {
                content
                    .insert(template.to_owned(), files::read_text(&beside, template)?.replace("\r\n", "\n"));
            }
        }
        let hash = digest::sha256(json!(content).to_string().as_bytes());
        Ok(TeamFile { path, source, record: self.machine.state_dir().join(APPROVALS).join(hash) })
    }
}
