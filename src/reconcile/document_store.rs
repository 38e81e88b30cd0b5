//! Entries and list items in a JSON, TOML or YAML file.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::Result;
use serde_json::{Value, json};

use super::change::Change;
use super::items::Items;
use super::lock::FileRecord;
use super::store::{Opened, Store};
use crate::document::{Document, EmptySpellings, Format, value};
use crate::model::artifact::{Blob, Content, Files, Slot};

pub struct DocumentStore {
    file: Opened,
    format: Format,
    document: Document,
    root: Value,
    items: Items,
    touched: Vec<Slot>,
    /// Entries that went to the end of their map.
    moved: Vec<Vec<String>>,
    new_parents: BTreeSet<String>,
    new_beside: BTreeSet<String>,
    /// The file as it was before something of the user's in it was displaced.
    originals: Vec<Blob>,
}

impl DocumentStore {
    pub fn open(file: Opened, format: Format, slots: &[&Slot]) -> Result<DocumentStore> {
        let focus = slots.iter().filter_map(|slot| slot.keys().first().cloned()).collect();
        let document =
            Document::parse_keys(format, file.bytes(), focus).map_err(|error| error.in_file(&file.name))?;
        let root = document.value();
        Ok(DocumentStore {
            file,
            format,
            document,
            root,
            items: Items::default(),
            touched: Vec::new(),
            moved: Vec::new(),
            new_parents: BTreeSet::new(),
            new_beside: BTreeSet::new(),
            originals: Vec::new(),
        })
    }

    /// Makes the collections on the way to a new artifact, and never replaces a value to do so.
    fn insert(&mut self, slot: &Slot, new: Value) -> Result<()> {
        let keys = slot.keys();
        // Under `*`, the artifact gets a list item of its own to stand in.
        let (keys, new, is_item) = match (slot, keys.iter().position(|key| key == "*")) {
            (Slot::Entry(_), _) => (keys, new, false),
            (_, None) => (keys, new, true),
            (_, Some(star)) => (
                &keys[..star],
                keys[star + 1..].iter().rfold(json!([new]), |inner, key| json!({ key: inner })),
                true,
            ),
        };
        anyhow::ensure!(is_item || !keys.is_empty(), "{}: an entry needs a key", self.file.name);
        let depth = keys.len() - usize::from(!is_item);
        let mut at = &mut self.root;
        for level in 0..=depth {
            let wants_list = is_item && level == depth;
            if at.is_null() {
                *at = if wants_list { json!([]) } else { json!({}) };
            }
            if at.is_array() != wants_list || !at.is_array() && !at.is_object() {
                let kind = if wants_list { "a list" } else { "keys and values" };
                return Err(self
                    .document
                    .error_at(&keys[..level], format!("expected {kind} here"))
                    .in_file(&self.file.name));
            }
            if level < depth {
                if at.get(&keys[level]).is_none() {
                    self.new_parents.insert(value::pointer(&keys[..=level]));
                }
                at = &mut at[&keys[level]];
            }
        }
        match at {
            Value::Array(items) => items.push(new),
            map => map[&keys[depth]] = new,
        }
        self.items.appended(slot, &self.root);
        Ok(())
    }

    fn delete(&mut self, slot: &Slot, path: &[String]) {
        if self.items.take_out(slot) {
            return;
        }
        value::remove(&mut self.root, path);
        if let (Slot::Item { .. }, Some(star)) = (slot, slot.keys().iter().position(|key| key == "*")) {
            let is_spent = |holder: &Value| {
                value::leaves(holder).iter().all(|(_, leaf)| value::is_empty_collection(leaf))
            };
            if value::get(&self.root, &path[..=star]).is_some_and(is_spent) {
                value::remove(&mut self.root, &path[..=star]);
            }
        }
    }

    /// Empties each key that we added and that holds nothing but what we put beside our entries.
    fn empty_parents_of_ours(&mut self, record: &FileRecord) {
        for parent in &record.parents {
            let Some(held) = self.root.pointer_mut(parent).filter(|it| it.is_object()) else { continue };
            let is_ours = |(at, leaf): &(String, &Value)| {
                value::is_empty_collection(leaf)
                    || !leaf.is_array() && record.beside.contains(&format!("{parent}{at}"))
            };
            let leaves = value::leaves(held);
            let has_switch = leaves.iter().any(|(_, leaf)| !value::is_empty_collection(leaf));
            if has_switch && leaves.iter().all(is_ours) {
                *held = json!({});
            }
        }
    }

    /// An original's own bytes, less what has gone since, if that says the same as `edited`.
    fn as_originally_written(&self, edited: &str) -> Option<String> {
        let edited = Document::parse(self.format, edited.as_bytes()).ok()?;
        let wanted = edited.value();
        self.originals.iter().find_map(|original| {
            let document = Document::parse(self.format, original.bytes()).ok()?;
            let had = document.value();
            let only_less = value::leaves(&wanted)
                .iter()
                .all(|(at, leaf)| had.pointer(at) == Some(leaf) || leaf.is_array());
            let text = only_less.then(|| document.rewrite(&wanted, &mut EmptySpellings::new()).ok())??;
            let fits = text.len() <= original.bytes().len();
            (fits && Document::parse(self.format, text.as_bytes()).ok()?.says_the_same_as(&edited))
                .then_some(text)
        })
    }
}

impl Store for DocumentStore {
    fn get(&self, slot: &Slot) -> Option<Content> {
        value::get(&self.root, &self.items.find(slot, &self.root)?).cloned().map(Content::Value)
    }

    fn set(&mut self, slot: &Slot, content: Option<Content>) -> Result<bool> {
        if self.get(slot) == content {
            return Ok(false);
        }
        // An entry may be, or hold, a list that is indexed.
        if matches!(slot, Slot::Entry(_)) {
            self.items.sweep(&mut self.root);
        }
        match (self.items.find(slot, &self.root), content) {
            (Some(path), Some(Content::Value(new))) => {
                value::get_mut(&mut self.root, &path).into_iter().for_each(|old| *old = new.clone())
            }
            (None, Some(Content::Value(new))) => self.insert(slot, new)?,
            (Some(path), None) => self.delete(slot, &path),
            _ => anyhow::bail!("{} is wanted as two kinds of file", self.file.name),
        }
        self.touched.push(slot.clone());
        Ok(true)
    }

    fn add_beside(&mut self, keys: &serde_json::Map<String, Value>) {
        for (pointer, leaf) in
            value::leaves(&Value::Object(keys.clone())).into_iter().filter(|(at, _)| !at.is_empty())
        {
            let path = value::path(&pointer);
            let has_room = (0..path.len()).all(|depth| {
                value::get(&self.root, &path[..depth]).is_none_or(|it| it.is_object() || it.is_null())
            });
            if has_room && value::get(&self.root, &path).is_none() {
                value::set(&mut self.root, &path, leaf.clone());
                // The lock names a key at the top as it is, and a deeper one by its pointer.
                self.new_beside.insert(if let [key] = &path[..] { key.clone() } else { pointer });
            }
        }
    }

    fn put_last(&mut self, ranked: &[(u8, &Slot)]) {
        let is_placed = |(rank, slot): &&(u8, &Slot)| *rank > 0 || self.touched.contains(slot);
        let ranked: Vec<(u8, &Slot)> = ranked.iter().filter(is_placed).copied().collect();
        let parents: BTreeSet<&[String]> =
            ranked.iter().filter_map(|(_, slot)| Some(slot.keys().split_last()?.1)).collect();
        for parent in parents {
            let Some(map) = value::get_mut(&mut self.root, parent).and_then(Value::as_object_mut) else {
                continue;
            };
            let here = || {
                ranked.iter().filter_map(|(rank, slot)| match slot.keys().split_last() {
                    Some((key, keys)) if keys == parent => Some((key, (*rank, *slot))),
                    _ => None,
                })
            };
            let ranks: BTreeMap<_, _> = here().collect();
            if map.keys().map(|key| ranks.get(key).map(|(rank, _)| rank)).is_sorted() {
                continue;
            }
            for (key, (_, slot)) in here() {
                if let Some(entry) = map.shift_remove(key) {
                    map.insert(key.clone(), entry);
                    self.moved.push(slot.keys().to_vec());
                    self.touched.push(slot.clone());
                }
            }
        }
    }

    fn snapshot(&self) -> Files {
        self.file.snapshot()
    }

    fn give_back(&mut self, slot: &Slot, ours: &[&String], original: &Files) -> Result<bool> {
        let bytes = original.get("").map_or(&[][..], Blob::bytes);
        let was = slot.get(&Document::parse(self.format, bytes)?.value()).cloned().map(Content::Value);
        self.originals.extend(original.get("").filter(|blob| !self.originals.contains(blob)).cloned());
        let had = was.as_ref().map(Content::fields).unwrap_or_default();
        let dropped: Vec<&String> = ours.iter().copied().filter(|field| !had.contains_key(*field)).collect();
        self.set(slot, self.get(slot).map_or(was.clone(), |now| now.patched(&dropped, was.as_ref())))
    }

    fn finish(mut self: Box<Self>, record: &mut FileRecord) -> Result<Vec<Change>> {
        if self.touched.is_empty() {
            return Ok(Vec::new());
        }
        self.items.sweep(&mut self.root);
        record.parents.append(&mut self.new_parents);
        record.beside.append(&mut self.new_beside);
        if record.artifacts.is_empty() {
            self.empty_parents_of_ours(record);
        }
        for pointer in record.parents.clone().iter().rev() {
            if self.root.pointer(pointer).is_none_or(value::is_empty_collection) {
                value::remove(&mut self.root, &value::path(pointer));
                record.parents.remove(pointer);
            }
        }
        // The user's own entries may have come to need them, but not ones that were there before.
        if record.artifacts.is_empty() && record.parents.is_empty() {
            let (deeper, top): (Vec<&String>, Vec<&String>) =
                record.beside.iter().partition(|it| it.starts_with('/'));
            top.into_iter().for_each(|key| drop(value::remove(&mut self.root, std::slice::from_ref(key))));
            // A deeper one is a list that the user may have filled since.
            let is_filled = |it: &Value| (it.is_array() || it.is_object()) && !value::is_empty_collection(it);
            if !deeper.iter().any(|pointer| self.root.pointer(pointer).is_some_and(is_filled)) {
                deeper
                    .iter()
                    .for_each(|pointer| value::remove_and_prune(&mut self.root, &value::path(pointer)));
            }
        }
        // A new file has nothing to restore, so its lock entry need not say so.
        let is_new = record.created || self.file.before.is_none();
        record.empty_spellings.extend(is_new.then(Default::default));
        let mut document = std::mem::replace(&mut self.document, Document::parse(self.format, b"")?);
        // An edit leaves a key where it stands, so one that moves is taken out first.
        if !self.moved.is_empty() {
            let mut without = self.root.clone();
            self.moved.iter().for_each(|path| drop(value::remove(&mut without, path)));
            let text = document
                .rewrite(&without, &mut record.empty_spellings)
                .map_err(|it| it.in_file(&self.file.name))?;
            document = Document::parse(self.format, text.as_bytes())?;
        }
        let text = document
            .rewrite(&self.root, &mut record.empty_spellings)
            .map_err(|error| error.in_file(&self.file.name))?;
        record.empty_spellings.retain(|pointer, _| !is_new || !pointer.is_empty());
        let text =
            (!self.originals.is_empty()).then(|| self.as_originally_written(&text)).flatten().unwrap_or(text);
        Ok(self.file.change(text.into_bytes(), self.touched, record))
    }
}
