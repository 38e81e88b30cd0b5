//! Writes a pack as a host's own plugin, over an earlier conversion if there is one.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use serde::Serialize;

use super::bundle::Bundle;
use super::layout::{Layout, marketplace};
use super::tree;
use crate::base::diagnostics::Usage;
use crate::base::files;
use crate::descriptor::Host;
use crate::descriptor::plugins::{Export, Package};
use crate::model::artifact::{Blob, Files};
use crate::model::remark::{Remarks, Weight};
use crate::place::Workspace;
use crate::plugin::{self, RECEIPT, Receipt, Step};

#[derive(Clone, Debug, Default)]
pub struct ConvertOptions {
    /// A host's id.
    pub target: String,
    pub output: PathBuf,
    /// Leave out what the target cannot carry, rather than refuse.
    pub allow_lossy: bool,
    /// Replace files of the output that were edited or are not ours.
    pub force: bool,
}

#[derive(Debug, Serialize)]
pub struct Conversion {
    pub target: String,
    pub adapter_id: String,
    pub version: String,
    pub output: PathBuf,
    /// False if it was refused.
    pub written: bool,
    pub skills: Vec<String>,
    /// What the target cannot carry, whole or in part.
    pub omitted: BTreeSet<Export>,
    /// How to install it. Nothing is run.
    pub install: Vec<Step>,
    pub remarks: Remarks,
}

/// The skips as reasons why nothing is written.
pub(super) fn refused(mut skips: Remarks) -> Remarks {
    skips.0.iter_mut().filter(|it| it.kind == Weight::Skip).for_each(|it| it.kind = Weight::Conflict);
    skips.add(Weight::Error, None, "", "nothing was written; --allow-lossy goes on without these");
    skips
}

pub fn convert(workspace: &Workspace, folder: &Path, options: &ConvertOptions) -> Result<Conversion> {
    let host = workspace.catalog.find(&options.target)?;
    let package = package_of(host).ok_or_else(|| {
        let able: Vec<&str> =
            workspace.catalog.hosts().filter(|it| package_of(it).is_some()).map(Host::id).collect();
        Usage(format!("no plugin layout is known for `{}`; choose from: {}", host.id(), able.join(", ")))
    })?;
    let output = files::follow(&workspace.machine.cwd, &options.output)?;
    let source = super::locate(workspace, folder)?;
    ensure!(
        !output.starts_with(&source) && !source.starts_with(&output),
        "the output and the pack must not lie in one another"
    );
    let bundle = Bundle::open(workspace, folder)?;
    let pack = &bundle.pack;
    let Layout { files, skills, omitted, remarks, .. } = Layout::of(host, package, &bundle)?;
    let written = omitted.is_empty() || options.allow_lossy;
    let receipt = Receipt {
        target: host.id().to_owned(),
        name: pack.id().to_owned(),
        marketplace: marketplace(pack.id()),
        version: pack.version().to_owned(),
        skills,
        files: files.iter().map(|(path, blob)| (path.clone(), blob.hash())).collect(),
    };
    let mut install = Vec::new();
    if written {
        install = plugin::install_steps(workspace, host, &plugin::Subject::converted(&receipt, &output))?;
        write(&output, files, &receipt, options.force)?;
    }
    let Receipt { target, name: adapter_id, version, skills, .. } = receipt;
    let remarks = if written { remarks } else { refused(remarks) };
    Ok(Conversion { target, adapter_id, version, output, written, skills, omitted, install, remarks })
}

fn package_of(host: &Host) -> Option<&Package> {
    host.descriptor.plugins.as_deref()?.package.as_ref()
}

/// Replaces an earlier conversion, and keeps whatever else the folder holds.
fn write(output: &Path, new: Files, receipt: &Receipt, force: bool) -> Result<()> {
    let shown = output.display();
    let earlier = Receipt::read(output)?;
    let is_empty = std::fs::read_dir(output)
        .map_or(true, |mut all| all.all(|it| it.is_ok_and(|it| it.file_name() == ".git")));
    ensure!(earlier.is_some() || is_empty, "{shown} is neither empty nor an earlier conversion");
    let (earlier, before) = (earlier.unwrap_or_default().files, tree::read(output)?);
    let mut after = before.clone();
    after.retain(|path, blob| earlier.get(path) != Some(&blob.hash()));
    let edited: Vec<&str> = new
        .iter()
        .filter(|(path, blob)| after.get(*path).is_some_and(|it| it != *blob))
        .map(|(path, _)| path.as_str())
        .collect();
    ensure!(
        edited.is_empty() || force,
        "{shown} holds changes that no conversion made, in {}; --force replaces them",
        edited.join(", ")
    );
    after.extend(new);
    after.insert(RECEIPT.to_owned(), Blob::text(serde_json::to_string_pretty(receipt)? + "\n", None));
    tree::carry_out(tree::changes(output, &before, &after)?)
}
