//! The lock, the manifest and its setup, read once for all that looks at them.

use anyhow::Result;

use super::Request;
use super::manifest::ManifestFile;
use crate::model::setup::Setup;
use crate::place::Workspace;
use crate::reconcile::{Ledger, Plan};

pub struct Loaded<'a> {
    pub workspace: &'a Workspace,
    pub ledger: Ledger<'a>,
    manifest: Option<ManifestFile>,
    /// Empty where there is no manifest.
    pub setup: Setup,
}

impl<'a> Loaded<'a> {
    /// `request` names the profile.
    pub fn new(workspace: &'a Workspace, request: &Request) -> Result<Loaded<'a>> {
        let mut loaded = Loaded::without_manifest(workspace)?;
        if workspace.manifest_path().exists() || workspace.has_local_manifest() {
            let manifest = loaded.manifest.insert(workspace.manifest()?);
            loaded.setup = workspace.setup_of(manifest, request, &loaded.ledger)?.0;
        }
        Ok(loaded)
    }

    pub fn without_manifest(workspace: &'a Workspace) -> Result<Loaded<'a>> {
        Ok(Loaded { workspace, ledger: workspace.ledger(false)?, manifest: None, setup: Setup::default() })
    }

    pub fn hosts(&self, request: &Request) -> Result<Vec<String>> {
        self.workspace.hosts_for(request, &self.setup, &self.ledger)
    }

    /// What `apply` would do, if there is a manifest.
    pub fn plan(&self, request: &Request) -> Result<Option<Plan>> {
        self.manifest
            .as_ref()
            .map(|manifest| self.workspace.plan_manifest(manifest, request, false))
            .transpose()
    }
}
