//! The fields that see no record: what a tool call did, and what a workspace's folder is called.

use std::cell::OnceCell;

use super::datum::Datum;
use super::field::Scope;
use super::scan::{Frame, Shape};
use crate::descriptor::ToolEntry;
use crate::descriptor::sessions::Field;
use crate::model::ToolKind;

pub struct Tools {
    pub(super) entries: Vec<ToolEntry>,
    pub(super) slug: Field,
    pub(super) shape: Shape,
}

impl Tools {
    fn within<T>(&self, record: &[u8], work: impl FnOnce(&Scope<'_>) -> Option<T>) -> Option<T> {
        let mut slots = Vec::new();
        self.shape.scan(record, &mut slots).ok()?;
        work(&Scope { frame: Frame::new(record, &slots), variables: &[], failure: &OnceCell::new() })
    }

    /// The kind of a call, and its subject.
    pub(super) fn classify(&self, name: &str, input: &Datum<'_>) -> Option<(ToolKind, Option<String>)> {
        let is_named = |tool: &&ToolEntry| tool.name.as_ref().is_none_or(|test| test.fits_text(name));
        self.entries.iter().find(is_named)?;
        let classify = |input: &[u8]| {
            let name = serde_json::to_vec(name).ok()?;
            self.within(&[br#"{"name":"#, &name[..], br#","input":"#, input, b"}"].concat(), |scope| {
                let tool = self.entries.iter().filter(is_named).find(|tool| tool.when.holds(scope))?;
                Some((tool.kind.in_sessions(), tool.subject.get(scope).prose(" ")))
            })
        };
        let as_value = || classify(input.borrowed().into_json().to_string().as_bytes());
        match input {
            Datum::Json(json) => classify(json),
            Datum::Text(text) if text.starts_with('{') => classify(text.as_bytes()).or_else(as_value),
            _ => as_value(),
        }
    }

    /// The host's name for the folder of a workspace's sessions.
    pub fn slug(&self, workspace: &str) -> Option<String> {
        let record = serde_json::json!({ "path": workspace }).to_string();
        self.within(record.as_bytes(), |scope| self.slug.get(scope).prose(""))
    }
}
