//! Gets one source's package: from the cache, from the project's own copies, or from where it is.

use std::io::IsTerminal;
use std::path::Path;

use anyhow::{Context, Result, ensure};

use super::git::{Fetch, is_commit};
use super::origin::Location;
use super::package::{Destination, Package};
use super::recognize::Reading;
use super::{Named, Resolver, Used, cache, review, select, tree};
use crate::base::keys;
use crate::base::machine::normalize;
use crate::model::Noun;
use crate::model::manifest::LOCAL_FILE_NAME;
use crate::model::uses::Pin;

impl Resolver<'_> {
    pub(super) fn obtain(&self, named: &Named) -> Result<Used> {
        let machine = &self.workspace.machine;
        if (self.renews)(named) {
            let (package, commit) = self.read_source(named, named.origin.revision.as_deref())?;
            let approved = review::code(&package, &self.workspace.catalog).hash;
            let pin = Pin { source: named.source.clone(), commit, hash: package.hash(), approved };
            let folder = cache::put(machine, &package, &pin.hash)?;
            return Ok(Used { named: named.clone(), pin, package, folder });
        }
        let update = format!(
            "`adapters update{} {}`",
            self.workspace.scope.flag(),
            named.through.first().unwrap_or(&named.name)
        );
        let pin = named.earlier.clone().filter(|pin| pin.source == named.source);
        let pin = pin.with_context(|| {
            format!("the lock has no pin for it as it is written; if you trust it, run {update}")
        })?;
        if let Some((package, folder)) = cache::get(machine, &pin.hash) {
            return Ok(Used { named: named.clone(), pin, package, folder });
        }
        let package = match self.rebuild(named).filter(|package| package.hash() == pin.hash) {
            Some(package) => package,
            None => {
                let is_folder = matches!(named.origin.location, Location::Folder(_));
                ensure!(
                    is_folder || pin.commit.as_deref().is_some_and(is_commit),
                    "its pin has no commit; run {update}"
                );
                let (package, _) = self
                    .read_source(named, pin.commit.as_deref())
                    .context("the project has no whole copy of it")?;
                ensure!(
                    package.hash() == pin.hash,
                    "its files are not those that the lock pins; {update} takes them as they are now"
                );
                package
            }
        };
        let folder = cache::put(machine, &package, &pin.hash)?;
        Ok(Used { named: named.clone(), pin, package, folder })
    }

    /// The package as the project has it: its own folder, and the skills that stand only in hosts' folders.
    fn rebuild(&self, named: &Named) -> Option<Package> {
        let read = |key: &str| cache::read_files(&self.ledger.disk.unfollowed(key).ok()?);
        let Package { contents, mut files } = Package::of(read(&named.key)?).ok()?;
        for (skill, hash) in &contents.free_skills {
            if tree::below(&files, skill).next().is_some() {
                continue;
            }
            let source = keys::below(&named.key, skill);
            let mut copies = self.ledger.lock.files.iter().filter_map(|(key, file)| {
                let record = file
                    .artifacts
                    .first()
                    .filter(|it| it.subject.noun == Noun::Skill && it.sources.contains(&source))?;
                let mut copy = read(key)?;
                copy.retain(|path, _| record.fields.contains_key(path));
                Some(copy)
            });
            let copy = copies.find(|copy| super::package::hash(copy) == *hash)?;
            files.extend(copy.into_iter().map(|(path, blob)| (keys::below(skill, &path), blob)));
        }
        Package::of(files).ok()
    }

    /// The package at a revision, and that revision's commit.
    fn read_source(&self, named: &Named, revision: Option<&str>) -> Result<(Package, Option<String>)> {
        let (machine, origin) = (&self.workspace.machine, &named.origin);
        let (files, commit) = match &origin.location {
            Location::Folder(folder) => {
                let from_home = folder.starts_with('~').then(|| machine.absolute(Path::new(folder)));
                let folder = dunce::canonicalize(from_home.unwrap_or(self.workspace.root.join(folder)))
                    .ok()
                    .context("there is no such folder")?;
                ensure!(folder.join(&origin.path) != self.workspace.root, "a manifest cannot use itself");
                let git = &self.workspace.git;
                ensure!(
                    !git.top().is_some_and(|top| folder.starts_with(top))
                        || !git.ignores(&normalize(&folder.join(&origin.path))),
                    "git ignores that folder, so its files must not reach tracked ones; commit it, or name its files in {LOCAL_FILE_NAME}"
                );
                (tree::read_folder(&folder, machine)?, None)
            }
            Location::Repository(url) => {
                if std::io::stderr().is_terminal() {
                    eprintln!("Fetching {}", origin.address().escape_debug());
                }
                let fetch = Fetch::new(url, machine)?;
                let commit = fetch.commit(revision, &named.name)?;
                (fetch.files(&commit)?, Some(commit))
            }
        };
        let files = tree::inside(&tree::follow_links(files)?, &origin.path);
        ensure!(!files.is_empty(), "it has no files in `{}/`", origin.path);
        let (only, to) = (&named.source.only, Destination { name: &named.name, key: &named.key });
        let mut reading = Reading { files, origin, only, to, catalog: &self.workspace.catalog };
        let package = select::select(reading.contents()?, &reading.files, only, &origin.path)?;
        review::refuse_hidden_text(&package, &origin.path)?;
        Ok((package, commit))
    }
}
