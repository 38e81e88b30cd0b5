//! `add`, `update` and `drop`. Each first makes a proposal, which writes nothing in the project.

use std::path::Path;

use anyhow::{Context, Result, bail, ensure};
use serde::Serialize;
use serde_json::Value;

use super::git::{Fetch, revision_and_path};
use super::origin::{Location, Origin, split_page, tidy_folder};
use super::package::CONTENTS;
use super::{Named, Resolver, Used, Uses, cache, entries, review};
use crate::base::diagnostics::{YamlFile, suggest};
use crate::base::machine::slashed;
use crate::base::{files, keys, secrets};
use crate::document::{Document, EmptySpellings, Format, value};
use crate::model::Scope;
use crate::model::artifact::Blob;
use crate::model::manifest::LOCAL_FILE_NAME;
use crate::model::uses::Pin;
use crate::model::uses::UseDetails;
use crate::place::Workspace;
use crate::reconcile::{Change, Plan, observe};
use crate::surfaces::importer::list;
use crate::workspace::Request;
use crate::workspace::import::starter;
use crate::workspace::manifest::ManifestFile;

/// A source whose pin is new, or has moved.
#[derive(Debug, Serialize)]
pub struct Moved {
    pub name: String,
    pub from: String,
    pub kind: String,
    /// The commit, or for a folder the hash, that was pinned before.
    pub before: Option<String>,
    pub after: String,
    /// Each file that comes, goes or changes, after `+`, `-` or `~`. Empty if what was there is not known.
    pub files: Vec<String>,
    /// What starts a program or widens what an agent may do, unless that is as it was approved.
    pub needs_approval: Vec<String>,
}

/// A change to the manifest and its pins.
pub struct Proposal {
    command: &'static str,
    /// The manifest's file when this was made.
    before: Option<Blob>,
    manifest: ManifestFile,
    text: String,
    pub moved: Vec<Moved>,
}

fn pinned_as(pin: &Pin) -> String {
    pin.commit.clone().unwrap_or(pin.hash.clone())
}

impl Workspace {
    /// Adds a source under `use:`. One that is there keeps its pin, unless it is asked for in another way.
    pub fn propose_source(&self, source: UseDetails, request: &Request) -> Result<Proposal> {
        let mut source = self.as_the_manifest_names(source)?;
        let origin =
            Origin::of(&source).with_context(|| format!("cannot use {}", secrets::mask("", &source.from)))?;
        let edit = |manifest: &mut Value| {
            let mut all = manifest["use"].as_array().cloned().unwrap_or_default();
            let details = |entry: &Value| entries(&vec![entry.clone()].into()).pop();
            let is_same = |it: &UseDetails| Origin::of(it).is_ok_and(|it| it.is_same_place(&origin));
            match all.iter_mut().find_map(|entry| Some((details(entry).filter(is_same)?, entry))) {
                Some((known, entry)) => {
                    if !source.only.is_empty() {
                        source.only.retain(|name| !known.only.contains(name));
                        source.only.splice(0..0, known.only);
                    }
                    *entry = source.to_value();
                }
                None => all.push(source.to_value()),
            }
            manifest["use"] = all.into();
            Ok(())
        };
        let renews = |named: &Named| {
            let is_asked_for = !named.through.is_empty() || named.origin.is_same_place(&origin);
            is_asked_for && named.earlier.as_ref().is_none_or(|pin| pin.source != named.source)
        };
        self.propose("add", request, edit, &renews)
    }

    /// `spec` is the server as a manifest spells it.
    pub fn propose_server(&self, name: &str, spec: Value, request: &Request) -> Result<Proposal> {
        ensure!(
            !secrets::holds_credential("", &spec),
            "this would put a credential into the manifest; write a reference such as '${{NAME}}' in its place"
        );
        let edit = |manifest: &mut Value| {
            let known = &manifest["servers"][name];
            ensure!(
                known.is_null() || *known == spec,
                "the manifest has another server `{name}`; `adapters drop {name}` takes it out"
            );
            value::set(manifest, &["servers".to_owned(), name.to_owned()], spec);
            Ok(())
        };
        self.propose("add", request, edit, &|_| false)
    }

    /// Pins one source anew, with those that it uses; or all.
    pub fn propose_update(&self, name: Option<&str>, request: &Request) -> Result<Proposal> {
        self.manifest()?;
        let is_called = |named: &Named, name: &str| named.name == name || named.source.from == name;
        let renews = |named: &Named| {
            name.is_none_or(|name| is_called(named, name) || named.through.iter().any(|it| it == name))
        };
        let proposal = self.propose("update", request, |_| Ok(()), &renews)?;
        let all =
            || proposal.manifest.uses.get().into_iter().flat_map(|uses| &uses.0).map(|used| &used.named);
        if let Some(name) = name.filter(|name| !all().any(|named| is_called(named, name))) {
            bail!("there is no source `{name}`; {}", suggest(name, all().map(|named| named.name.as_str())));
        }
        Ok(proposal)
    }

    /// Takes a source, a server or a pack out of the manifest.
    pub fn propose_drop(&self, name: &str, request: &Request) -> Result<Proposal> {
        self.manifest()?;
        let ledger = self.ledger(false)?;
        let resolver = Resolver { workspace: self, ledger: &ledger, renews: &|_| false };
        let is_personal = self.local_manifest()?.is_some_and(|it| it.value()["servers"].get(name).is_some());
        let edit = |manifest: &mut Value| {
            let mut known: Vec<Named> = Vec::new();
            for source in entries(&manifest["use"]) {
                known.extend(resolver.name(source, Vec::new(), &known).ok());
            }
            let called = known.iter().find(|it| it.name == name).map_or(name, |it| &it.source.from);
            let position = |entry: &Value| {
                let source = entries(&vec![entry.clone()].into()).pop();
                source.is_some_and(|it| {
                    it.from == called && known.iter().all(|other| other.name != name || other.source == it)
                })
            };
            let source = manifest["use"].as_array().and_then(|all| all.iter().position(position));
            let is_pack = |folder: &Value| {
                let folder = folder.as_str().unwrap_or_default().trim_end_matches('/');
                folder == name.trim_end_matches('/') || keys::file_name(folder) == name
            };
            let pack = manifest["packs"].as_array().and_then(|all| all.iter().position(is_pack));
            let path = match (source, manifest["servers"].get(name)) {
                (Some(_), Some(_)) if called != name => bail!(
                    "a source and a server are both called `{name}`; drop the source as {called}, or edit the manifest"
                ),
                (Some(index), _) => ["use".to_owned(), index.to_string()],
                (None, Some(_)) => ["servers".to_owned(), name.to_owned()],
                (None, None) if let Some(index) = pack => ["packs".to_owned(), index.to_string()],
                (None, None) if is_personal => {
                    bail!("`{name}` is in {LOCAL_FILE_NAME}; delete it there, and run `adapters apply`")
                }
                (None, None) => {
                    let servers = manifest["servers"].as_object().into_iter().flat_map(|all| all.keys());
                    let names = known.iter().map(|it| &it.name).chain(servers).map(String::as_str);
                    bail!("the manifest has no source, server or pack `{name}`; {}", suggest(name, names));
                }
            };
            value::remove(manifest, &path);
            if value::is_empty_collection(&manifest[&path[0]]) {
                value::remove(manifest, &path[..1]);
            }
            Ok(())
        };
        self.propose("drop", request, edit, &|_| false)
    }

    /// A folder is typed from the working folder, and a page's address does not say where its branch's name ends.
    fn as_the_manifest_names(&self, mut source: UseDetails) -> Result<UseDetails> {
        let typed = self.machine.absolute(Path::new(&source.from));
        let is_folder = Origin::of(&source).is_ok_and(|it| matches!(it.location, Location::Folder(_)));
        if let Some((repository, rest)) = split_page(&source.from).filter(|_| Origin::of(&source).is_ok()) {
            let (revision, path) =
                revision_and_path(rest, &Fetch::new(repository, &self.machine)?.references()?);
            source.path = (!path.is_empty()).then(|| path.to_owned()).or(source.path);
            source.from = format!("{repository}#{revision}");
        } else if is_folder || typed.is_dir() {
            let real = dunce::canonicalize(&typed)
                .ok()
                .with_context(|| format!("there is no folder {}", source.from))?;
            source.from =
                match pathdiff::diff_paths(&real, &self.root).filter(|_| self.scope == Scope::Project) {
                    Some(relative) => tidy_folder(&slashed(&relative)),
                    None => self.machine.key(&real),
                };
        }
        Ok(source)
    }

    fn propose(
        &self,
        command: &'static str,
        request: &Request,
        edit: impl FnOnce(&mut Value) -> Result<()>,
        renews: &(dyn Fn(&Named) -> bool + Sync),
    ) -> Result<Proposal> {
        let (ledger, name) = (self.ledger(false)?, self.manifest_name());
        let before = observe(&self.sources().real(&self.manifest_path())?)?;
        let named = self.named(&request.hosts)?;
        let bytes = match &before {
            Some(blob) => blob.bytes().to_vec(),
            None => {
                let hosts = if named.is_empty() {
                    self.detected().map(|it| it.id().to_owned()).collect()
                } else {
                    named.clone()
                };
                // A base may yet name the hosts.
                if hosts.is_empty() { Vec::new() } else { starter(&hosts)?.into_bytes() }
            }
        };
        let document = Document::parse(Format::Yaml, &bytes).map_err(|error| error.in_file(&name))?;
        let mut written = document.value();
        ensure!(written.is_object() || written.is_null(), "{name} must hold keys and values");
        if written["hosts"].is_array() {
            named.into_iter().for_each(|host| list(&mut written, "hosts", host));
        }
        edit(&mut written)?;
        let text =
            document.rewrite(&written, &mut EmptySpellings::new()).map_err(|error| error.in_file(&name))?;
        let manifest = ManifestFile::new(YamlFile::parse(&name, files::decode(text.as_bytes(), &name)?)?);
        let uses: Uses = Resolver { workspace: self, ledger: &ledger, renews }.resolve(manifest.value())?;
        let moved = uses.0.iter().filter(|used| used.named.earlier.as_ref() != Some(&used.pin));
        let moved = moved.map(|used| self.describe(used)).collect();
        manifest.uses.get_or_init(|| uses);
        Ok(Proposal { command, before, manifest, text, moved })
    }

    fn describe(&self, Used { named, pin, package, .. }: &Used) -> Moved {
        let earlier = named.earlier.as_ref();
        let mut files = Vec::new();
        if let Some((old, _)) = earlier.and_then(|pin| cache::get(&self.machine, &pin.hash)) {
            files.extend(
                old.files
                    .keys()
                    .filter(|path| !package.files.contains_key(*path))
                    .map(|path| format!("- {path}")),
            );
            for (path, blob) in package.files.iter().filter(|(path, _)| *path != CONTENTS) {
                match old.files.get(path) {
                    None => files.push(format!("+ {path}")),
                    Some(old) if old.hash() != blob.hash() => files.push(format!("~ {path}")),
                    Some(_) => {}
                }
            }
        }
        let is_approved = pin.approved.is_none() || earlier.is_some_and(|it| it.approved == pin.approved);
        Moved {
            name: named.name.clone(),
            from: named.source.from.clone(),
            kind: package.contents.kind.clone(),
            before: earlier.map(pinned_as),
            after: pinned_as(pin),
            files,
            needs_approval: if is_approved { Vec::new() } else { review::code(package, &self.catalog).lines },
        }
    }

    /// Writes the manifest, the pins and the hosts' files in one write, or nothing if any of it fails.
    /// Calling this is the yes to all that [`Moved::needs_approval`].
    pub fn accept(&self, proposal: &Proposal, request: &Request) -> Result<Plan> {
        let request = Request { hosts: Vec::new(), ..request.clone() };
        self.write(proposal.command, || {
            let path = self.sources().real(&self.manifest_path())?;
            let before = observe(&path)?;
            ensure!(
                before == proposal.before,
                "{} has changed meanwhile; run the command again",
                self.manifest_name()
            );
            let mut plan = self.plan_manifest(&proposal.manifest, &request, false)?;
            if plan.remarks.fails(false) {
                plan.remarks.note("", "nothing was written");
                return Ok(Plan::default().after(plan.remarks));
            }
            let after = Some(Blob::text(proposal.text.clone(), before.as_ref().and_then(Blob::mode)));
            if after != before {
                plan.changes.push(Change { durable: true, ..Change::new(path, before, after) });
                plan.add_missing_folders();
            }
            Ok(plan)
        })
    }
}
