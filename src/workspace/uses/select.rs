//! Picks from a source what was asked for, and the files that it needs.

use std::collections::BTreeSet;

use anyhow::{Result, bail, ensure};
use globset::GlobBuilder;
use serde_json::Value;

use super::package::{CONTENTS, Contents, FILE_KEYS, Package, Part};
use super::tree;
use crate::base::diagnostics::suggest;
use crate::base::keys;
use crate::base::machine::stays_inside;
use crate::document::value::is_empty_collection;
use crate::model::artifact::{Blob, Files};
use crate::model::{manifest, skill};
use crate::place::{LOCK_NAME, sources};

/// A base's restrictions hold whichever of its things are picked.
const RESTRICTIONS: [&str; 4] = ["permissions", "guard", "access", "allow_sources"];

pub fn is_in_path(c: char) -> bool {
    c.is_alphanumeric() || "/._-".contains(c)
}

/// What `only` calls a skill's folder or a file.
fn name_of(path: &str) -> &str {
    let name = keys::file_name(path);
    if name.contains(".md") || name.ends_with(".toml") {
        name.split('.').next().unwrap_or(name)
    } else {
        name
    }
}

struct Selection<'a> {
    files: &'a Files,
    folders: BTreeSet<&'a str>,
    only: &'a [String],
    /// Every name that `only` could have.
    offered: BTreeSet<String>,
    /// Files and folders.
    taken: BTreeSet<String>,
    refused: BTreeSet<String>,
    skills: BTreeSet<String>,
    prompts: BTreeSet<String>,
}

impl Selection<'_> {
    fn matches(&self, key: &str, pattern: &str) -> Result<Vec<String>> {
        let inner =
            keys::resolve("", &pattern.replace('\\', "/")).filter(|_| !pattern.starts_with(['/', '~']));
        let Some(inner) = inner else { bail!("it names {pattern}, which is outside it") };
        let mut found: Vec<&str> =
            if inner.is_empty() || self.files.contains_key(&inner) || self.folders.contains(&*inner) {
                vec![&inner]
            } else {
                let glob = GlobBuilder::new(&inner).literal_separator(true).build()?.compile_matcher();
                let all = self.files.keys().map(String::as_str).chain(self.folders.iter().copied());
                all.filter(|path| glob.is_match(path)).collect()
            };
        if key == "skills" {
            found
                .iter_mut()
                .filter(|it| keys::file_name(it) == skill::FILE_NAME)
                .for_each(|it| *it = keys::parent(it));
        }
        // A link that was not followed is kept, to be refused by name.
        let is_link = |path: &str| matches!(self.files.get(path), Some(Blob::Link(_)));
        found.retain(|path| {
            is_link(path) || self.files.contains_key(*path) != ["skills", "packs"].contains(&key)
        });
        Ok(found.into_iter().map(String::from).collect())
    }

    /// Takes out of a part what was not asked for.
    fn narrow(&mut self, part: &mut Part) -> Result<()> {
        let is_whole = self.only.is_empty() || self.only.contains(&part.name);
        self.offered.insert(part.name.clone());
        let mut manifest = part.manifest.as_object().cloned().unwrap_or_default();
        for key in FILE_KEYS {
            let mut kept = Vec::new();
            for entry in manifest.get(key).and_then(Value::as_array).into_iter().flatten() {
                let mut is_used = false;
                for path in
                    self.matches(key, entry.get("path").unwrap_or(entry).as_str().unwrap_or_default())?
                {
                    self.offered.insert(name_of(&path).to_owned());
                    if is_whole || self.only.iter().any(|name| name == name_of(&path)) {
                        is_used = true;
                        self.skills.extend((key == "skills").then(|| path.clone()));
                        self.prompts.extend(["agents", "commands"].contains(&key).then(|| path.clone()));
                        self.taken.insert(path);
                    } else {
                        self.refused.insert(path);
                    }
                }
                kept.extend(is_used.then(|| entry.clone()));
            }
            manifest.insert(key.to_owned(), kept.into());
        }
        if let Some(servers) = manifest.get_mut("servers").and_then(Value::as_object_mut) {
            self.offered.extend(servers.keys().cloned());
            servers.retain(|name, _| is_whole || self.only.contains(name));
        }
        if !is_whole {
            manifest.retain(|key, _| {
                key == "servers" || FILE_KEYS.contains(&&**key) || RESTRICTIONS.contains(&&**key)
            });
            manifest.get_mut("permissions").and_then(Value::as_object_mut).map(|it| it.shift_remove("allow"));
            part.left.clear();
        }
        manifest.retain(|key, given| key == "guard" || !is_empty_collection(given));
        if !is_whole && !manifest.contains_key("servers") {
            part.programs = None;
        }
        part.manifest = manifest.into();
        Ok(())
    }

    fn covers(places: &BTreeSet<String>, path: &str) -> bool {
        places.contains("") || keys::ancestors(path).any(|it| places.contains(it))
    }

    /// The files that a text imports, and with `links` those that it links to.
    fn named_in(&self, path: &str, blob: &Blob, links: bool) -> Vec<String> {
        let Some(text) = tree::text_of(blob).filter(|_| path.contains(".md")) else { return Vec::new() };
        let starts = text
            .match_indices("](")
            .filter(|_| links)
            .chain(text.match_indices('@'))
            .map(|(at, sign)| at + sign.len());
        let words = starts.filter_map(|at| text[at..].split(|c| !is_in_path(c)).next());
        let targets = words.filter_map(|word| keys::resolve(keys::parent(path), word.trim_end_matches('.')));
        targets.filter(|target| matches!(self.files.get(target), Some(Blob::File { .. }))).collect()
    }
}

/// An `@path` that climbs out of the source. In the project it would lead to the project's own files.
fn import_from_outside(path: &str, blob: &Blob) -> Option<String> {
    let text = tree::decoded(blob);
    let mut imports = text.split_whitespace().filter_map(|word| word.strip_prefix('@'));
    imports.find(|import| keys::resolve(keys::parent(path), import).is_none()).map(String::from)
}

/// True for a file that would make git, or this program, treat the copy as a repository of its own.
fn steers_tools(path: &str) -> bool {
    let name = keys::file_name(path);
    [".gitignore", ".gitattributes", ".gitmodules", manifest::FILE_NAME, LOCK_NAME, CONTENTS].contains(&name)
}

pub fn select(mut contents: Contents, files: &Files, only: &[String], folder: &str) -> Result<Package> {
    let (offered, taken, refused, skills, prompts) = Default::default();
    let mut selection =
        Selection { files, folders: tree::folders(files), only, offered, taken, refused, skills, prompts };
    for part in &mut contents.parts {
        selection.narrow(part)?;
    }
    if let Some(name) = only.iter().find(|name| !selection.offered.contains(*name)) {
        bail!(
            "it has nothing called `{name}`; {}",
            suggest(name, selection.offered.iter().map(String::as_str))
        );
    }
    contents.parts.retain(|part| !is_empty_collection(&part.manifest) || !part.left.is_empty());
    ensure!(!contents.parts.is_empty(), "it holds no manifest, pack, plugin, skill, role or rule");

    let programs: BTreeSet<String> = contents.parts.iter().filter_map(|part| part.programs.clone()).collect();
    let is_taken = |path: &str| {
        let is_beside_programs =
            Selection::covers(&programs, path) && !Selection::covers(&selection.refused, path);
        Selection::covers(&selection.taken, path) || is_beside_programs
    };
    let mut pending: Vec<String> = files.keys().filter(|path| is_taken(path)).cloned().collect();
    let mut free_skills = selection.skills.clone();
    free_skills.retain(|skill| !Selection::covers(&programs, skill));
    let mut chosen = Files::new();
    while let Some(path) = pending.pop() {
        let (blob, is_in_skill) = (&files[&path], Selection::covers(&selection.skills, &path));
        if chosen.contains_key(&path) || steers_tools(&path) && !is_in_skill {
            continue;
        }
        let shown = keys::below(folder, &path);
        let is_gits = path.split('/').any(|part| part.eq_ignore_ascii_case(".git"));
        ensure!(stays_inside(&path) && !is_gits, "{shown:?} cannot be a file's path on every system");
        match blob {
            Blob::File { .. } => {}
            Blob::Link(_) => bail!("{shown} is a link that leads out of the source, or to nothing"),
            _ => {
                contents.parts[0]
                    .left
                    .push((shown, "it is a submodule; add its repository as a source".to_owned()));
                continue;
            }
        }
        let is_prose = !is_in_skill && (path.contains(".md") || selection.taken.contains(&path));
        if let Some(import) = is_prose.then(|| import_from_outside(&path, blob)).flatten() {
            bail!("{shown} imports {import}, which is outside the source");
        }
        // A link to a README must not bring in all that the README links to.
        for target in selection.named_in(&path, blob, is_taken(&path)) {
            if !is_in_skill {
                free_skills.retain(|skill| keys::inside(skill, &target).is_none());
            }
            pending.extend((!Selection::covers(&selection.refused, &target)).then_some(target));
        }
        chosen.insert(path, blob.clone());
    }
    sources::check_size(chosen.len(), chosen.values().map(|blob| blob.bytes().len()).sum())?;
    contents.prompts = selection.prompts;
    let with_hash = |skill: String| {
        let hash = super::package::hash(&tree::inside(&chosen, &skill));
        (skill, hash)
    };
    contents.free_skills = free_skills.into_iter().map(with_hash).collect();
    Package::new(contents, chosen)
}
