//! A list item or value outside a server's entry, which switches the server or one tool off.

use std::sync::Arc;

use serde_json::Value;

use super::place::ServerFile;
use crate::base::machine::Machine;
use crate::base::template;
use crate::descriptor::{Host, Listing};
use crate::document::Format;
use crate::model::Scope;
use crate::model::artifact::Slot;

pub struct Listed {
    pub file: String,
    pub format: Format,
    pub slot: Slot,
    pub value: Value,
}

/// Where `listing` puts the server `name`, or its `tool`. `None` if this scope has no such place.
pub fn listed(
    listing: &Listing,
    (host, scope, own): (&Host, Scope, &ServerFile<'_>),
    machine: &Arc<Machine>,
    (name, tool): (&str, &str),
) -> Option<Listed> {
    let (file, format) = match (&listing.project, &listing.user) {
        _ if listing.scope.is_some_and(|only| only != scope) => return None,
        (None, None) => (own.key.clone(), own.format),
        (project, user) => {
            let key = host.key(scope.pick(project, user).as_ref()?, scope, machine)?;
            (key.clone(), Format::of_path(&key)?)
        }
    };
    let fill = |source: &String| template::render(source, &minijinja::context!(name, tool)).ok();
    let keys = listing.at.iter().map(fill).collect::<Option<_>>()?;
    let (slot, value) = match &listing.item {
        Some(item) => (Slot::Item { list: keys, key: Vec::new(), id: fill(item)? }, fill(item)?.into()),
        None => (Slot::Entry(keys), listing.value.clone()?),
    };
    Some(Listed { file, format, slot, value })
}
