//! Where a report goes, and putting it there whole or not at all.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use jiff::ZonedDateTime;

use crate::base::files;
use crate::place::{Workspace, disk};

const FOLDER: &str = ".adapters/reports";

/// The format and folder that apply where the user names none.
#[derive(Debug)]
pub struct Destination {
    pub format: String,
    folder: String,
}

impl Destination {
    /// A host that is the only one named decides, or else the host whose own format was asked for.
    pub fn new(workspace: &Workspace, hosts: &[String], format: Option<String>) -> Destination {
        let catalog = &workspace.catalog;
        let only = if let [id] = hosts { catalog.get(id) } else { None };
        let own = only.and_then(|host| host.descriptor.report.as_ref()).or_else(|| {
            let canvas = format.as_ref().filter(|format| format.ends_with("-canvas"))?;
            let mut reports = catalog.hosts().filter_map(|host| host.descriptor.report.as_ref());
            reports.find(|report| report.format.as_ref() == Some(canvas))
        });
        Destination {
            format: format.or(own.and_then(|it| it.format.clone())).unwrap_or("html".into()),
            folder: own.and_then(|it| it.folder.clone()).unwrap_or(FOLDER.into()),
        }
    }

    /// The folder for reports made at `now`. A cloned project's links must not lead it elsewhere.
    pub fn folder(
        &self,
        workspace: &Workspace,
        given: Option<&Path>,
        now: &ZonedDateTime,
    ) -> Result<PathBuf> {
        let day = now.date().to_string();
        if let Some(given) = given {
            return Ok(workspace.machine.absolute(given).join(day));
        }
        let real = files::follow(&workspace.root, &Path::new(&self.folder).join(day))?;
        disk::confine(&workspace.root, real).with_context(|| format!("cannot write to {}", self.folder))
    }
}

/// Writes `files` into a new folder in `parent`, which appears in one step, and returns it.
pub fn publish(
    parent: &Path,
    project: &Path,
    now: &ZonedDateTime,
    files: &[(&str, String)],
) -> Result<PathBuf> {
    let is_plain = |c: char| c.is_alphanumeric() || c == '_';
    let slug: String = super::folder_name(project).replace(|c| !is_plain(c), "-").chars().take(40).collect();
    let name = format!("{}-{slug}", now.strftime("%H%M%S"));
    let new: Vec<&Path> = parent.ancestors().take_while(|folder| !folder.exists()).collect();
    let write = || -> std::io::Result<PathBuf> {
        fs::create_dir_all(parent)?;
        let stage = tempfile::Builder::new().prefix(".report-").tempdir_in(parent)?;
        // A folder of its own, since a temporary one may be private to the user.
        let draft = stage.path().join("draft");
        fs::create_dir(&draft)?;
        files.iter().try_for_each(|(name, text)| fs::write(draft.join(name), text))?;
        let (mut folder, mut attempt) = (parent.join(&name), 1);
        loop {
            let is_taken = || folder.symlink_metadata().is_ok();
            if !is_taken() {
                match fs::rename(&draft, &folder) {
                    Ok(()) => return Ok(folder),
                    Err(error) if !is_taken() => return Err(error),
                    // Another run took the name just now.
                    Err(_) => {}
                }
            }
            attempt += 1;
            folder = parent.join(format!("{name}-{attempt}"));
        }
    };
    write()
        .inspect_err(|_| new.iter().for_each(|folder| drop(fs::remove_dir(folder))))
        .with_context(|| format!("cannot write the report to {}", parent.display()))
}
