//! A pack with all of its files and the roles that its Python exports: what is copied elsewhere.

use std::path::Path;
use std::time::Duration;

use anyhow::{Context, Result, bail};
use serde::Deserialize;
use serde_json::json;

use super::python::Python;
use super::{Pack, locate};
use crate::base::front_matter;
use crate::model::artifact::{Blob, Files};
use crate::place::Workspace;
use crate::workspace::packs::Folder;

pub const LOAD_TIMEOUT: Duration = Duration::from_secs(60);
/// Keeps a folder in being, since neither git nor a copy holds an empty one.
pub const KEEP: &str = ".gitkeep";

#[derive(Clone)]
pub struct Bundle {
    pub pack: Pack,
    pub files: Files,
    /// The source of each role that Python exported, if the pack exports them so.
    pub exported: Option<Vec<String>>,
}

#[derive(Deserialize)]
struct ExportedRole {
    name: String,
    description: String,
    body: Option<String>,
    /// A file of the pack that holds the body.
    instructions: Option<String>,
}

impl Bundle {
    pub fn open(workspace: &Workspace, folder: &Path) -> Result<Bundle> {
        Bundle::read(workspace, &locate(workspace, folder)?, &folder.to_string_lossy())
    }

    pub fn read(workspace: &Workspace, real: &Path, shown: &str) -> Result<Bundle> {
        let folder = Folder::new(real, shown, &workspace.machine);
        let spec = folder.spec()?;
        let mut files = folder.files()?;
        if let Some(roles) =
            spec.role_folder().filter(|roles| !files.keys().any(|it| Path::new(it).starts_with(roles)))
        {
            files.insert(format!("{roles}/{KEEP}"), Blob::text(String::new(), None));
        }
        let export = |entrypoint: &str| {
            let roles = exported_roles(&folder, entrypoint, Python::new(real, &workspace.machine));
            roles.with_context(|| format!("{} does not give the roles", folder.name(entrypoint)))
        };
        let exported = spec.role_exporter().map(export).transpose()?;
        let pack =
            Pack::with_roles(&folder, spec, exported.as_deref().unwrap_or_default(), &workspace.catalog)?;
        Ok(Bundle { pack, files, exported })
    }
}

fn exported_roles(folder: &Folder<'_>, entrypoint: &str, mut python: Python) -> Result<Vec<String>> {
    let roles: Vec<ExportedRole> = serde_json::from_value(python.call(entrypoint, &[], LOAD_TIMEOUT)?)?;
    let source = |ExportedRole { name, description, body, instructions }| {
        let body = match (body, instructions) {
            (Some(body), _) => body,
            (_, Some(file)) => folder.text(&file)?,
            _ => bail!("`{name}` has neither `body` nor `instructions`"),
        };
        front_matter::join(&json!({"name": name, "description": description}), &[], &body)
    };
    roles.into_iter().map(source).collect()
}
