//! A host's own plugins: what its files say of them, and the steps that would change that.
//!
//! Nothing here writes a file or starts a program, so whether a plugin is active is never known.

mod installs;
mod plan;
mod receipt;
mod status;
mod steps;

use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use serde::Serialize;

pub use crate::descriptor::plugins::{PluginScope, PluginStep};
pub use plan::{Action, PlanState, plan};
pub use receipt::{RECEIPT, Receipt};
pub use status::{Row, Verification, status};
pub use steps::{Step, install_steps};

use crate::base::diagnostics::{Usage, suggest};
use crate::base::words::word;
use crate::descriptor::plugins::Lifecycle;
use crate::descriptor::{Host, PathSpec};
use crate::place::Workspace;

/// Which hosts to look at, and for what.
#[derive(Clone, Debug, Default)]
pub struct Query {
    /// None means every host whose plugins are mapped.
    pub hosts: Vec<String>,
    /// One form of the host, such as `cli`.
    pub surface: Option<String>,
    pub scope: Option<PluginScope>,
    /// Stands in for the host's own folder.
    pub host_home: Option<PathBuf>,
    pub subject: Option<Subject>,
}

/// The plugin that is asked about.
#[derive(Clone, Debug, Default, Serialize)]
pub struct Subject {
    pub name: String,
    pub marketplace: Option<String>,
    /// What the host would install it from.
    pub source: Option<String>,
    /// The version and the skills that it should have, if its source tells.
    pub version: Option<String>,
    pub skills: Vec<String>,
}

/// Something to know, under a code for programs.
#[derive(Clone, Debug, Serialize)]
pub struct Diagnostic {
    pub code: &'static str,
    pub severity: &'static str,
    pub message: String,
}

impl Diagnostic {
    pub fn error(code: &'static str, message: impl ToString) -> Diagnostic {
        Diagnostic { code, severity: "error", message: message.to_string() }
    }

    fn note(code: &'static str, message: impl ToString) -> Diagnostic {
        Diagnostic { severity: "info", ..Diagnostic::error(code, message) }
    }

    fn unsupported(host: &Host) -> Diagnostic {
        let message = format!("no way to manage the plugins of {} is known", host.descriptor.name);
        Diagnostic::note("PLUGIN_LIFECYCLE_UNSUPPORTED", message)
    }

    /// What a command failed with.
    pub fn of(error: &anyhow::Error) -> Diagnostic {
        let coded = error.downcast_ref::<Diagnostic>().cloned();
        coded.unwrap_or_else(|| Diagnostic::error("PLUGIN_LIFECYCLE_FAILED", format!("{error:#}")))
    }
}

impl std::fmt::Display for Diagnostic {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(self.code)
    }
}

fn misuse(code: &'static str, message: impl ToString) -> anyhow::Error {
    anyhow::Error::new(Usage(message.to_string())).context(Diagnostic::error(code, message))
}

/// `name@marketplace`, taken apart. A leading `@` belongs to the name.
fn split_name(full: &str) -> (&str, Option<&str>) {
    let parts = full.rsplit_once('@').filter(|(name, _)| !name.is_empty());
    parts.map_or((full, None), |(name, marketplace)| (name, Some(marketplace)))
}

impl Subject {
    /// From `NAME` or `NAME@MARKETPLACE`, from a source that `pack convert` wrote, or from both.
    pub fn find(workspace: &Workspace, name: Option<&str>, source: Option<&str>) -> Result<Option<Subject>> {
        for word in name.iter().chain(&source) {
            let is_plain = !word.is_empty() && !word.starts_with('-') && !word.contains(char::is_control);
            ensure!(
                is_plain,
                misuse("INVALID_PLUGIN", format!("a host would not read `{word}` as a plugin or its source"))
            );
        }
        let folder = source.map(|it| workspace.machine.absolute(Path::new(it))).filter(|it| it.is_dir());
        let receipt = folder.as_deref().map(Receipt::read).transpose()?.flatten();
        let named = name.map(split_name);
        let mut subject =
            match receipt.filter(|it| named.is_none_or(|(name, _)| name == it.name)).zip(folder.as_ref()) {
                Some((receipt, folder)) => Subject::converted(&receipt, folder),
                None if name.is_none() && source.is_none() => return Ok(None),
                None => Subject {
                    source: folder.map(|it| it.display().to_string()).or(source.map(String::from)),
                    ..Subject::default()
                },
            };
        if let Some((name, marketplace)) = named {
            (subject.name, subject.marketplace) =
                (name.to_owned(), marketplace.map(String::from).or(subject.marketplace));
        }
        ensure!(
            !subject.name.is_empty(),
            misuse("PLUGIN_REQUIRED", "this source does not tell its plugin's name; give that too")
        );
        Ok(Some(subject))
    }

    pub(crate) fn converted(receipt: &Receipt, folder: &Path) -> Subject {
        Subject {
            name: receipt.name.clone(),
            marketplace: Some(receipt.marketplace.clone()),
            source: Some(folder.display().to_string()),
            version: Some(receipt.version.clone()),
            skills: receipt.skills.clone(),
        }
    }
}

/// One form of a host, with its name. A host whose lifecycle is not mapped has one with neither.
type Form<'a> = Option<(&'a String, &'a Lifecycle)>;

impl Query {
    fn hosts(&self, workspace: &Workspace) -> Result<Vec<Host>> {
        let catalog = &workspace.catalog;
        for (is_given, code, option) in [
            (self.surface.is_some(), "AMBIGUOUS_SURFACE", "--surface"),
            (self.host_home.is_some(), "AMBIGUOUS_HOST_HOME", "--host-home"),
        ] {
            ensure!(
                !is_given || self.hosts.len() == 1,
                misuse(code, format!("{option} needs exactly one --host"))
            );
        }
        if let Some(id) = self.hosts.iter().find(|id| catalog.get(id).is_none() && !catalog.is_broken(id)) {
            return Err(misuse(
                "UNKNOWN_HOST",
                format!("unknown host `{id}`; {}", suggest(id, catalog.ids())),
            ));
        }
        let hosts: Vec<&Host> = match self.hosts.is_empty() {
            true => catalog.hosts().filter(|host| host.descriptor.plugins.is_some()).collect(),
            false => self.hosts.iter().map(|id| catalog.find(id)).collect::<Result<_>>()?,
        };
        let home = self.host_home.as_ref().map(|it| PathSpec::Everywhere(workspace.machine.key(it)));
        let moved = |host: &Host| {
            let mut moved = host.clone();
            moved.descriptor.home = home.clone().or(moved.descriptor.home);
            moved
        };
        Ok(hosts.into_iter().map(moved).collect())
    }

    /// The forms that have the surface and the scope which are asked for.
    fn forms<'a>(&self, host: &'a Host) -> Result<Vec<Form<'a>>> {
        let mut forms: Vec<_> = host.descriptor.plugins.iter().flat_map(|it| &it.lifecycle).collect();
        if let Some(surface) = &self.surface {
            let hint = suggest(surface, forms.iter().map(|(name, _)| name.as_str()));
            forms.retain(|(name, _)| *name == surface);
            ensure!(
                !forms.is_empty(),
                misuse("UNKNOWN_HOST_SURFACE", format!("{} has no surface `{surface}`; {hint}", host.id()))
            );
        }
        if forms.is_empty() {
            return Ok(vec![None]);
        }
        let scopes: indexmap::IndexSet<String> =
            forms.iter().flat_map(|(_, it)| &it.scopes).map(word).collect();
        forms.retain(|(_, it)| self.scope.is_none_or(|scope| it.scopes.contains(&scope)));
        let message = || {
            format!(
                "{} has plugins only at these scopes: {}",
                host.id(),
                Vec::from_iter(scopes.clone()).join(", ")
            )
        };
        ensure!(!forms.is_empty() || self.hosts.is_empty(), misuse("UNSUPPORTED_SCOPE", message()));
        Ok(forms.into_iter().map(Some).collect())
    }
}
