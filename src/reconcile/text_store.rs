//! The managed region of a text file.

use anyhow::Result;

use super::change::Change;
use super::lock::FileRecord;
use super::store::{Opened, Store};
use crate::document::region::Marked;
use crate::model::artifact::{Blob, Content, Files, Slot};

pub struct TextStore {
    file: Opened,
    bytes: Vec<u8>,
    /// The whole text was adopted, and counts as the region until it is first written.
    unmarked: bool,
}

impl TextStore {
    pub fn open(file: Opened, unmarked: bool) -> Result<TextStore> {
        Marked::parse(file.bytes()).map_err(|error| error.in_file(&file.name))?;
        Ok(TextStore { bytes: file.bytes().to_vec(), file, unmarked })
    }

    fn replace(&mut self, bytes: Vec<u8>) -> bool {
        self.unmarked = false;
        std::mem::replace(&mut self.bytes, bytes) != self.bytes
    }
}

impl Store for TextStore {
    fn get(&self, _: &Slot) -> Option<Content> {
        let marked = Marked::parse(&self.bytes).ok()?;
        if self.unmarked { Some(marked.whole()).filter(|text| !text.is_empty()) } else { marked.region() }
            .map(Content::Text)
    }

    fn set(&mut self, slot: &Slot, content: Option<Content>) -> Result<bool> {
        if !self.unmarked && self.get(slot) == content {
            return Ok(false);
        }
        let body = if let Some(Content::Text(body)) = &content { Some(body.as_str()) } else { None };
        let marked = Marked::parse(&self.bytes)?;
        let text = if self.unmarked { marked.replaced_by_region(body) } else { marked.with_region(body) };
        Ok(self.replace(text.into_bytes()))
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
        let is_all_ours = self.unmarked || now.outside().is_empty();
        Ok(self.replace(if is_all_ours {
            original.to_vec()
        } else {
            now.with_plain_text(&was.outside()).into_bytes()
        }))
    }

    fn finish(self: Box<Self>, record: &mut FileRecord) -> Result<Vec<Change>> {
        let is_same = self.bytes == self.file.bytes();
        Ok(if is_same { Vec::new() } else { self.file.change(self.bytes, vec![Slot::Region], record) })
    }
}
