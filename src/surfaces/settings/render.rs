//! Settings. A list's items and a map's keys are owned one by one, so the user's own stay.

use anyhow::{Result, ensure};
use serde_json::{Map, Value};

use super::keys::{foreign_paths, written_by_others};
use crate::descriptor::{Host, Settings};
use crate::document::{Document, value};
use crate::model::Noun;
use crate::model::artifact::{Artifact, Blob, Content, Slot};
use crate::model::setup::Setup;
use crate::model::{Level, Surface};
use crate::place::Site;
use crate::reconcile;
use crate::surfaces::Rendered;
use crate::surfaces::permissions::enforcement::guards_access;

/// The artifacts that make up one setting.
pub fn parts(path: &[String], setting: &Value) -> Vec<(Slot, Value)> {
    let leaves = value::leaves(setting)
        .into_iter()
        .map(|(pointer, leaf)| ([path, &value::path(&pointer)].concat(), leaf));
    let split = |(keys, leaf): (Vec<String>, &Value)| match leaf
        .as_array()
        .filter(|items| items.iter().all(Value::is_string))
    {
        Some(items) => {
            let slot = |item: &Value| Slot::Item {
                list: keys.clone(),
                key: Vec::new(),
                id: item.as_str().unwrap_or_default().to_owned(),
            };
            items.iter().map(|item| (slot(item), item.clone())).collect()
        }
        None => vec![(Slot::Entry(keys), leaf.clone())],
    };
    leaves.flat_map(split).collect()
}

/// The same, for a key of a host. A list that the catalogue does not know may be a command line, whose
/// order counts, so it is owned whole.
pub fn parts_of(catalogue: &Settings, key: &str, setting: &Value) -> Vec<(Slot, Value)> {
    let path = catalogue.path(key);
    if catalogue.keys.keys().any(|known| path.starts_with(&catalogue.path(known))) {
        return parts(&path, setting);
    }
    let whole = |(pointer, leaf): (String, &Value)| {
        (Slot::Entry([&path[..], &value::path(&pointer)].concat()), leaf.clone())
    };
    value::leaves(setting).into_iter().map(whole).collect()
}

/// Writes the artifacts into an empty file, and fails unless that reads back the same.
fn read_back(artifacts: &[Artifact]) -> Result<()> {
    let Some(format) = artifacts.first().and_then(|first| first.format) else { return Ok(()) };
    let file = reconcile::alone(&artifacts.iter().collect::<Vec<_>>())?;
    let root = Document::parse(format, file.get("").map_or(&[], Blob::bytes))?.value();
    let is_there = |it: &Artifact| {
        it.slot.get(&root).map(|read| Content::Value(read.clone()).fields()) == Some(it.content.fields())
    };
    ensure!(artifacts.iter().all(is_there), "the host's file would not hold this value as it is");
    Ok(())
}

/// The settings with which a host enforces the main agent's access, if it has any.
fn access_settings<'a>(setup: &Setup, host: &'a Host, site: &Site<'a>) -> Option<&'a Map<String, Value>> {
    let settings = host.descriptor.settings.as_deref()?.access.get(&setup.access?)?;
    site.reader(host, Surface::Settings).is_ok().then_some(settings)
}

/// What the instructions must ask of the model, because some host does not enforce the main agent's access.
pub fn unenforced_access(setup: &Setup, site: &Site<'_>) -> Option<&'static str> {
    let access = setup.access?;
    site.hosts.iter().any(|host| access_settings(setup, host, site).is_none()).then(|| access.instruction())
}

/// The values that the setup's settings put into one of a host's files, each with its keys.
pub fn values_in<'a>(setup: &Setup, host: &'a Host, site: &Site<'a>, key: &str) -> Vec<(Vec<String>, Value)> {
    let reader = site.reader(host, Surface::Settings).ok();
    let is_here = reader.is_some_and(|reader| reader.own(site.view).is_some_and(|file| file.key == key));
    let Some(catalogue) = host.descriptor.settings.as_deref().filter(|_| is_here) else { return Vec::new() };
    let own = setup.settings.iter().filter(|it| it.host == host.id()).map(|it| (&it.key, &it.value));
    let all = own.chain(access_settings(setup, host, site).into_iter().flatten());
    let parts = all.flat_map(|(key, setting)| parts_of(catalogue, key, setting));
    parts
        .filter_map(|(slot, part)| if let Slot::Entry(keys) = slot { Some((keys, part)) } else { None })
        .collect()
}

pub fn render(setup: &Setup, site: &Site<'_>, out: &mut Rendered) {
    for &host in &site.hosts {
        let id = host.id();
        let catalogue = host.descriptor.settings.as_deref();
        let for_access = access_settings(setup, host, site);
        if setup.access.is_some() && for_access.is_none() {
            let (level, reason) = if guards_access(setup, host, site) {
                (Level::AdapterBacked, "no setting of the host enforces it here, so the guard does")
            } else {
                let reason =
                    "no setting of the host enforces it here, so the instructions ask the model to keep it";
                (Level::InstructionBacked, reason)
            };
            out.remarks.degraded(id, level, "the main agent's access", reason);
        }
        let own = setup
            .settings
            .iter()
            .filter(|setting| setting.host == id)
            .map(|setting| (&setting.key, &setting.value));
        let wanted: Vec<(&String, &Value)> = own.chain(for_access.into_iter().flatten()).collect();
        if wanted.is_empty() {
            continue;
        }
        let readers = site.with(vec![host]).readers(Surface::Settings, &mut out.remarks);
        let Some((catalogue, reader)) = catalogue.zip(readers.first()) else { continue };
        let Some(file) = reader.own(site.view) else { continue };
        let foreign = written_by_others(host, foreign_paths(host, &file.key, reader.scope, site));
        let mut written: Vec<Vec<Artifact>> = Vec::new();
        for (key, setting) in wanted {
            let subject = Noun::Setting.named(key);
            if !catalogue.heeds(key, reader.scope) {
                out.remarks.skip(
                    id,
                    &subject,
                    "the host takes it only from the user's file; use --scope user",
                );
                continue;
            }
            let parts = parts_of(catalogue, key, setting);
            let is_used = |path: &Vec<String>| {
                parts.iter().any(|(slot, _)| slot.keys().starts_with(path) || path.starts_with(slot.keys()))
            };
            if let Some((surface, _)) = foreign.iter().find(|(_, path)| is_used(path)) {
                out.remarks.skip(
                    id,
                    &subject,
                    format!("the host keeps its {0} there; write it under `{0}:`", surface.name()),
                );
                continue;
            }
            let artifact = |(slot, part)| Artifact {
                format: file.place.format_of(&file.key),
                slot,
                content: Content::Value(part),
                beside: file.place.beside.clone(),
                ..Artifact::new(file.key.clone(), subject.clone(), id)
            };
            written.push(parts.into_iter().map(artifact).collect());
        }
        // Each is tried alone only to find the one at fault.
        let all_read_back = read_back(&written.concat()).is_ok();
        for artifacts in written {
            match if all_read_back { Ok(()) } else { read_back(&artifacts) } {
                Ok(()) => out.artifacts.extend(artifacts),
                Err(error) => out.remarks.skip(id, &artifacts[0].subject, format!("{error:#}")),
            }
        }
    }
}
