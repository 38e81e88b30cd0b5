//! Copies a pack into the project, names it in the manifest and applies, all in one write.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use serde_json::Value;

use super::bundle::Bundle;
use super::{Pack, tree};
use crate::base::diagnostics::YamlFile;
use crate::base::files;
use crate::document::{Document, EmptySpellings, Format};
use crate::model::artifact::Blob;
use crate::model::remark::{Remarks, Weight};
use crate::model::setup::Setup;
use crate::place::Workspace;
use crate::reconcile::{Change, Plan, observe};
use crate::surfaces::importer::list;
use crate::workspace::Request;
use crate::workspace::import::starter;
use crate::workspace::manifest::ManifestFile;
use crate::workspace::packs::{RECORD, Record, digest_of};
use crate::workspace::render::render;

/// Where a pack from outside is copied to, beside the manifest.
const FOLDER: &str = "packs";

/// Nothing is written if a host cannot take one of the pack's exports, unless `allow_lossy`.
pub fn deploy(workspace: &Workspace, folder: &Path, request: &Request, allow_lossy: bool) -> Result<Plan> {
    workspace.check_root()?;
    workspace.named(&request.hosts)?;
    let bundle = Bundle::open(workspace, folder)?;
    workspace.write("pack deploy", || plan(workspace, &bundle, request, allow_lossy))
}

pub(super) fn plan(
    workspace: &Workspace,
    bundle: &Bundle,
    request: &Request,
    allow_lossy: bool,
) -> Result<Plan> {
    let (sources, name) = (workspace.sources(), workspace.manifest_name());
    let source = &bundle.pack.folder;
    ensure!(
        !workspace.root.starts_with(source),
        "a pack cannot be deployed into itself; run this in the project that is to use it"
    );
    let (pack, copies) = match source.starts_with(&workspace.root) {
        true => (bundle.pack.clone(), freeze_in_place(bundle)?),
        false => {
            let copy = sources.real(&workspace.root.join(FOLDER).join(bundle.pack.id()))?;
            (
                bundle.pack.clone().moved_to(&copy),
                copy_to(&copy, &sources.name(&copy), bundle, request.force)?,
            )
        }
    };

    let path = sources.real(&workspace.manifest_path())?;
    let before = observe(&path)?;
    let text = match &before {
        Some(blob) => blob.bytes().to_vec(),
        None => starter(&first_hosts(workspace, request)?)?.into_bytes(),
    };
    let edited = |edit: &dyn Fn(&mut Value)| {
        let document = Document::parse(Format::Yaml, &text).map_err(|error| error.in_file(&name))?;
        let mut manifest = document.value();
        ensure!(manifest.is_object() || manifest.is_null(), "{name} must hold keys and values");
        if manifest["hosts"].is_array() {
            request.hosts.iter().for_each(|host| list(&mut manifest, "hosts", host.as_str()));
        }
        edit(&mut manifest);
        document.rewrite(&manifest, &mut EmptySpellings::new()).map_err(|error| error.in_file(&name))
    };
    let key = sources.name(&pack.folder);
    // The copy may not exist yet, so the manifest that is planned from has the pack only as staged.
    let unlisted = edited(&|manifest| {
        let packs = manifest.get_mut("packs").and_then(Value::as_array_mut);
        packs.filter(|_| !pack.folder.exists()).into_iter().for_each(|packs| packs.retain(|it| *it != key));
    })?;
    let mut manifest = ManifestFile::new(YamlFile::parse(&name, files::decode(unlisted.as_bytes(), &name)?)?);
    manifest.staged = Some(pack.clone());

    if !allow_lossy {
        let refusals = refusals(workspace, &manifest, &pack, request)?;
        if !refusals.0.is_empty() {
            return Ok(Plan::default().after(super::convert::refused(refusals)));
        }
    }
    let mut plan = workspace.plan_manifest(&manifest, request, false)?;
    if plan.changes.is_empty() && plan.remarks.fails(false) {
        return Ok(plan);
    }
    let names_it = |pattern: &Value| {
        let matched = pattern.as_str().and_then(|pattern| sources.matches(pattern).ok());
        matched
            .is_some_and(|all| all.iter().any(|it| sources.real(&it.path).is_ok_and(|it| it == pack.folder)))
    };
    let listed = edited(&|manifest| {
        if !manifest["packs"].as_array().is_some_and(|packs| packs.iter().any(names_it)) {
            list(manifest, "packs", key.as_str());
        }
    })?;
    let after = Some(Blob::text(listed, before.as_ref().and_then(Blob::mode)));
    if after != before {
        plan.changes.push(Change { durable: true, ..Change::new(path, before, after) });
    }
    if !copies.is_empty() {
        plan.remarks
            .note("", format!("the pack {} {} is in {key}, and {name} names it", pack.id(), pack.version()));
    }
    plan.changes.extend(copies);
    plan.add_missing_folders();
    Ok(plan)
}

/// The hosts of a manifest that is made for the pack.
fn first_hosts(workspace: &Workspace, request: &Request) -> Result<BTreeSet<String>> {
    let hosts = workspace.hosts_for(request, &Setup::default(), &workspace.ledger(false)?)?;
    ensure!(!hosts.is_empty(), "no host was detected; name one with --host");
    Ok(hosts.into_iter().collect())
}

/// Each export of the pack that one of the hosts would go without.
fn refusals(
    workspace: &Workspace,
    manifest: &ManifestFile,
    pack: &Pack,
    request: &Request,
) -> Result<Remarks> {
    let ledger = workspace.ledger(request.fallback_user)?;
    let hosts = workspace.hosts_for(request, &workspace.setup_of(manifest, request, &ledger)?.0, &ledger)?;
    let site = workspace.site(&hosts.into_iter().collect(), &ledger, request.fallback_user);
    let mut whole = Setup::default();
    pack.clone().add_to(&mut whole, &workspace.sources())?;
    let Setup { servers, served_packs, skills, agents, instructions, .. } = whole;
    let mut exports = vec![
        (super::layout::tools_of(pack), Setup { servers, served_packs, ..Setup::default() }),
        ("context".to_owned(), Setup { instructions, ..Setup::default() }),
    ];
    exports.extend(
        skills
            .into_iter()
            .map(|it| (format!("skill {}", it.name), Setup { skills: vec![it], ..Setup::default() })),
    );
    exports.extend(
        agents
            .into_iter()
            .map(|it| (format!("role {}", it.name), Setup { agents: vec![it], ..Setup::default() })),
    );
    let mut refusals = Remarks::default();
    for (export, alone) in exports {
        for skip in render(&alone, &site).remarks.0.iter().filter(|it| it.kind == Weight::Skip) {
            skip.hosts.iter().for_each(|host| refusals.skip(host, &export, &skip.reason));
        }
    }
    Ok(refusals)
}

fn record(bundle: &Bundle, copied: bool) -> Result<Blob> {
    let record = Record { digest: digest_of(&bundle.files), copied, roles: bundle.exported.clone() };
    Ok(Blob::text(serde_json::to_string_pretty(&record)? + "\n", None))
}

/// A pack that is the project's own gains a file only if there are roles to freeze.
fn freeze_in_place(bundle: &Bundle) -> Result<Vec<Change>> {
    let path: PathBuf = bundle.pack.folder.join(RECORD);
    let (before, after) = (observe(&path)?, Some(record(bundle, false)?));
    let is_stale = bundle.exported.is_some() && before != after && before != Some(record(bundle, true)?);
    Ok(is_stale.then(|| Change::new(path, before, after)).into_iter().collect())
}

fn copy_to(copy: &Path, shown: &str, bundle: &Bundle, force: bool) -> Result<Vec<Change>> {
    let before = tree::read(copy)?;
    let earlier = before.get(RECORD).and_then(|blob| serde_json::from_slice::<Record>(blob.bytes()).ok());
    let found = digest_of(&before);
    let is_untouched =
        earlier.is_some_and(|it| it.copied && it.digest == found) || found == digest_of(&bundle.files);
    ensure!(
        before.is_empty() || is_untouched || force,
        "{shown} holds changes that no deploy made; --force replaces them, and `adapters undo` brings them back"
    );
    let mut after = bundle.files.clone();
    after.insert(RECORD.to_owned(), record(bundle, true)?);
    tree::changes(copy, &before, &after)
}
