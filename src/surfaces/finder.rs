//! Reads hosts' files for the surfaces to look into.

use std::cell::RefCell;
use std::collections::HashMap;
use std::rc::Rc;

use serde_json::Value;

use crate::descriptor::Spot;
use crate::document::{Document, Format};
use crate::model::remark::Remarks;
use crate::place::disk::Disk;

/// Reads each file once, however many hosts read it.
pub struct Finder<'a> {
    pub disk: &'a Disk<'a>,
    documents: RefCell<HashMap<String, Rc<Value>>>,
    pub remarks: RefCell<Remarks>,
}

impl<'a> Finder<'a> {
    pub fn new(disk: &'a Disk<'a>) -> Finder<'a> {
        Finder { disk, documents: RefCell::default(), remarks: RefCell::default() }
    }

    /// A file that is missing is `null`. So is one that does not parse, which is reported.
    pub fn document(&self, key: &str, format: Format) -> Rc<Value> {
        let name = self.disk.workspace.machine.show(key);
        let read = || {
            let bytes = self.disk.read(key)?.unwrap_or_default();
            anyhow::Ok(Document::parse(format, &bytes).map_err(|error| error.in_file(&name))?.value())
        };
        let read = || {
            read()
                .map_err(|error| self.remarks.borrow_mut().error_in(name.clone(), None, &error))
                .unwrap_or_default()
                .into()
        };
        self.documents.borrow_mut().entry(key.to_owned()).or_insert_with(read).clone()
    }

    /// The file that keeps the host from reading this place, if any.
    pub fn hider<'s>(&self, spot: &'s Spot<'_>) -> Option<&'s String> {
        spot.hidden_by
            .iter()
            .find(|key| self.disk.exists(key) && self.disk.alias(key) != self.disk.alias(&spot.key))
    }

    pub fn document_of(&self, spot: &Spot<'_>) -> Rc<Value> {
        self.document(&spot.key, spot.place.format_of(&spot.key).unwrap_or(Format::Json))
    }
}
