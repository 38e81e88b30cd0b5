//! Reads a descriptor that was written for an earlier version. The user's file is never changed.

use serde_json::{Value, json};

use crate::descriptor::{Catalog, ToolEntry};
use crate::document::value;
use crate::model::ToolKind;

/// Moves the former keys of a merged descriptor to where they are now. `extends` is the file's own.
pub fn to_current(descriptor: &mut Value, extends: &Value, catalog: &Catalog) {
    if descriptor.is_object() {
        gather_tools(descriptor, extends, catalog);
    }
}

/// Takes a key out if it has the right form. Any other is left for the schema to refuse.
fn take(descriptor: &mut Value, block: &str, key: &str, fits: fn(&Value) -> bool) -> Option<Value> {
    let keys = descriptor.get_mut(block)?.as_object_mut()?;
    if keys.get(key).is_some_and(fits) { keys.shift_remove(key) } else { None }
}

fn items(list: Option<&Value>) -> Vec<Value> {
    list.and_then(Value::as_array).cloned().unwrap_or_default()
}

/// `hooks.tools` and `sessions.tools` are now the one table `tools`.
fn gather_tools(descriptor: &mut Value, extends: &Value, catalog: &Catalog) {
    let mut table = items(take(descriptor, "sessions", "tools", Value::is_array).as_ref());
    table.extend(items(descriptor.get("tools")));
    // A block that is taken from another host needs that host's tools.
    for (parent, block) in value::parents(extends) {
        let Some(parent) = catalog.get(parent) else { continue };
        if matches!(block, Some("hooks" | "sessions")) {
            let parent: Value = serde_json::from_str(&parent.json).expect("a host's JSON is ours");
            for entry in items(parent.get("tools")) {
                if !table.contains(&entry) {
                    table.push(entry);
                }
            }
        }
    }

    let known: Vec<ToolEntry> =
        table.iter().filter_map(|it| serde_json::from_value(it.clone()).ok()).collect();
    let kind_in_hooks = |name: &str| known.iter().find(|entry| entry.covers(name))?.kind.in_hooks();
    let is_lists = |kinds: &Value| kinds.as_object().is_some_and(|kinds| kinds.values().all(Value::is_array));
    let by_kind = take(descriptor, "hooks", "tools", is_lists).unwrap_or_default();
    for (kind, names) in by_kind.as_object().into_iter().flatten() {
        let wanted: Option<ToolKind> = serde_json::from_value(json!(kind)).ok();
        let mut names = items(Some(names));
        names.retain(|name| wanted.is_none() || name.as_str().and_then(kind_in_hooks) != wanted);
        if !names.is_empty() {
            table.insert(0, json!({"name": names, "kind": kind}));
        }
    }
    if !table.is_empty() && descriptor.get("tools").is_none_or(Value::is_array) {
        descriptor["tools"] = table.into();
    }
}
