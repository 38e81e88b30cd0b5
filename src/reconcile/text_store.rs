//! The managed region of a text file.

use anyhow::Result;

use super::change::Change;
use super::lock::{FileRecord, Record};
use super::store::{Opened, Store};
use crate::document::region::Marked;
use crate::model::artifact::{Blob, Content, Files, Slot};

pub struct TextStore {
    file: Opened,
    bytes: Vec<u8>,
    /// The whole text counts as the region until it is first written.
    is_whole: bool,
}

/// True if a version 1 `import` adopted this whole text, and no `apply` has put markers around it.
pub fn is_adopted_whole(record: &Record, marked: &Marked) -> bool {
    record.was_moved() && Content::Text(marked.whole()).fields() == record.fields
}

impl TextStore {
    pub fn open(file: Opened, record: Option<&Record>) -> Result<TextStore> {
        let marked = Marked::parse(file.bytes()).map_err(|error| error.in_file(&file.name))?;
        let is_whole = record.is_some_and(|record| is_adopted_whole(record, &marked));
        Ok(TextStore { bytes: file.bytes().to_vec(), file, is_whole })
    }
}

impl Store for TextStore {
    fn get(&self, _: &Slot) -> Option<Content> {
        let marked = Marked::parse(&self.bytes).ok()?;
        if self.is_whole { Some(marked.whole()) } else { marked.region() }.map(Content::Text)
    }

    fn set(&mut self, slot: &Slot, content: Option<Content>) -> Result<bool> {
        if !self.is_whole && self.get(slot) == content {
            return Ok(false);
        }
        let body = if let Some(Content::Text(body)) = &content { Some(body.as_str()) } else { None };
        let marked = Marked::parse(&self.bytes)?.named(&self.file.name);
        let text = if self.is_whole { marked.replaced_by_region(body) } else { marked.with_region(body) };
        (self.bytes, self.is_whole) = (text.into_bytes(), false);
        Ok(true)
    }

    fn snapshot(&self) -> Files {
        self.file.snapshot()
    }

    fn give_back(&mut self, slot: &Slot, _: &[&String], original: &Files) -> Result<bool> {
        let original = original.get("").map_or(&[][..], Blob::bytes);
        let (was, now) = (Marked::parse(original)?, Marked::parse(&self.bytes)?);
        if let Some(region) = was.region() {
            return self.set(slot, Some(Content::Text(region)));
        }
        // The original is a text that a version 1 `import` moved.
        let restored = match self.is_whole || now.outside().is_empty() {
            true => original.to_vec(),
            false => now.with_plain_text(&was.outside()).into_bytes(),
        };
        Ok(std::mem::replace(&mut self.bytes, restored) != self.bytes)
    }

    fn finish(self: Box<Self>, record: &mut FileRecord) -> Result<Vec<Change>> {
        let is_same = self.bytes == self.file.bytes();
        Ok(if is_same { Vec::new() } else { self.file.change(self.bytes, vec![Slot::Region], record) })
    }
}
