//! The entries of hooks on the host that they were written for, where no shim is needed.

use std::collections::{BTreeMap, BTreeSet, HashSet};

use minijinja::context;
use serde_json::Value;

use super::find::{Listed, listed};
use super::native::NativeForm;
use super::render::entry_slot;
use crate::base::template;
use crate::descriptor::{Host, Spot, Write};
use crate::document::Document;
use crate::model::Surface;
use crate::model::artifact::{Artifact, Content, Slot};
use crate::model::manifest::Hook;
use crate::place::{Reader, Site};

#[derive(Default)]
pub struct OwnEntries {
    pub artifacts: Vec<Artifact>,
    /// The file that holds each hook in its own host's form, by the hook's place in the manifest.
    files: BTreeMap<usize, String>,
}

impl OwnEntries {
    pub fn new(hooks: &[Hook], readers: &[Reader<'_>], site: &Site<'_>) -> OwnEntries {
        let mut own = OwnEntries::default();
        let ids: BTreeSet<&String> = hooks.iter().filter_map(|hook| hook.payload.as_ref()).collect();
        for host in ids.into_iter().filter_map(|id| site.catalog.get(id)) {
            own.add(host, hooks, readers, site);
        }
        own
    }

    /// The file from which this host runs the hook with no shim, if there is one.
    pub fn file_for(&self, index: usize, reader: &Reader<'_>) -> Option<&String> {
        self.files.get(&index).filter(|file| reader.spots.iter().any(|spot| spot.key == **file))
    }

    fn add(&mut self, host: &Host, wanted: &[Hook], readers: &[Reader<'_>], site: &Site<'_>) -> Option<()> {
        let (form, (hooks, _)) = (NativeForm::of(host)?, host.native_hooks()?);
        let reader = site.reader(host, Surface::Hooks).ok().filter(|it| it.scope == site.scope)?;
        let file = reader.own(site.view)?;
        let is_served = readers.iter().any(|it| it.host.id() == host.id());
        let may_hold_adopted = |spot: &&Spot<'_>| match site.view.is_personal() {
            true => site.view.is_ignored(&spot.key),
            false => spot.place.write != Write::Never,
        };
        for other in reader.spots.iter().filter(|it| it.key != file.key).filter(may_hold_adopted) {
            self.keep_standing(host, other, wanted, is_served, site);
        }
        let mut taken = self.keep_standing(host, file, wanted, is_served, site)?;

        // Another host that runs this file would send its own payload, so a shim must tell them apart.
        let runs_file = |other: &&Reader<'_>| other.spots.iter().any(|spot| spot.key == file.key);
        if !is_served || readers.iter().filter(runs_file).count() > 1 {
            return None;
        }
        for (index, hook) in wanted.iter().enumerate() {
            let is_own = hook.payload.as_deref() == Some(host.id()) && hook.is_for(host.id());
            if !is_own || self.files.contains_key(&index) {
                continue;
            }
            let Some((event, entry)) = form.write(hook) else { continue };
            let list = template::render_all(hooks.at_in(file.place), &context!(event)).ok()?;
            if let Some(slot) = entry_slot(hooks, &list, &entry).filter(|slot| taken.insert(slot.clone())) {
                self.artifacts.push(artifact(host, file, hook, slot, entry));
                self.files.insert(index, file.key.clone());
            }
        }
        Some(())
    }

    /// Notes which hooks one file has already, and keeps those that were adopted. Returns the slots in use there.
    fn keep_standing(
        &mut self,
        host: &Host,
        file: &Spot<'_>,
        wanted: &[Hook],
        is_served: bool,
        site: &Site<'_>,
    ) -> Option<HashSet<Slot>> {
        let (form, (hooks, _)) = (NativeForm::of(host)?, host.native_hooks()?);
        let bytes = site.view.read(&file.key).unwrap_or_default();
        let root =
            Document::parse(file.place.format_of(&file.key)?, &bytes).map_or(Value::Null, |it| it.value());

        let mut taken = HashSet::new();
        let mut seen = HashSet::new();
        for Listed { list, event, entry, .. } in listed(hooks, file.place, &root) {
            // An entry is known by its first command, so a second with the same one is never ours.
            let slot = entry_slot(hooks, &list, entry).filter(|slot| seen.insert(slot.clone()));
            let adopted = slot.as_ref().and_then(|slot| site.view.adopted(&file.key, slot));
            let position = |read: anyhow::Result<Hook>| {
                let read = read.ok()?;
                wanted.iter().position(|hook| form.means_the_same(hook, &read))
            };
            let positions = form.read(&event, adopted.as_ref().unwrap_or(entry)).into_iter().map(position);
            let positions: Vec<Option<usize>> = positions.collect();
            match (&slot, adopted) {
                (Some(slot), Some(adopted)) if is_served => {
                    let is_wanted = |at: &Option<usize>| at.is_some_and(|at| wanted[at].is_for(host.id()));
                    if !positions.iter().all(is_wanted) {
                        continue;
                    }
                    let first = &wanted[positions.first().copied().flatten()?];
                    self.artifacts.push(artifact(host, file, first, slot.clone(), adopted));
                }
                (Some(slot), None) if site.view.owns(&file.key, slot) => continue,
                _ => {}
            }
            taken.extend(slot);
            self.files.extend(positions.into_iter().flatten().map(|index| (index, file.key.clone())));
        }
        Some(taken)
    }
}

fn artifact(host: &Host, file: &Spot<'_>, hook: &Hook, slot: Slot, entry: Value) -> Artifact {
    Artifact {
        format: file.place.format_of(&file.key),
        slot,
        content: Content::Value(entry),
        beside: file.place.beside.clone(),
        ..Artifact::new(file.key.clone(), hook.subject(), host.id())
    }
}
