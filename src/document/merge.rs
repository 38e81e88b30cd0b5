//! The one merge rule, for overrides, `extends`, profiles and `extra`.

use serde_json::{Map, Value};

/// Lays `over` on `base`, key by key. `null` removes a key; a list replaces a list.
pub fn merge(base: &mut Value, over: &Value) {
    let Value::Object(keys) = over else {
        *base = over.clone();
        return;
    };
    let mut merged = if let Value::Object(map) = base.take() { map } else { Map::new() };
    for (key, value) in keys {
        if value.is_null() {
            merged.shift_remove(key);
        } else {
            merge(merged.entry(key).or_insert(Value::Null), value);
        }
    }
    *base = Value::Object(merged);
}

/// Adds to `over` the `null`s with which merging it over `base` leaves nothing of that.
pub fn cancel(over: &mut Value, base: &Value) {
    let (Value::Object(over), Value::Object(base)) = (over, base) else { return };
    for (key, value) in base {
        cancel(over.entry(key).or_insert(Value::Null), value);
    }
}

/// Each id that `extends` names, with the one block that is taken from it if not all are.
pub fn parents(extends: &Value) -> Vec<(&str, Option<&str>)> {
    let blocks = extends.as_object().into_iter().flatten();
    let blocks = blocks.filter_map(|(block, id)| Some((id.as_str()?, Some(block.as_str()))));
    extends.as_str().map(|id| (id, None)).into_iter().chain(blocks).collect()
}

/// A parent, or a block of one, that `extends` names and that does not exist.
#[derive(Debug)]
pub enum Missing<'a> {
    Host { id: &'a str, block: Option<&'a str> },
    Block { id: &'a str, block: &'a str },
}

/// A descriptor, merged over what it extends and else over the one that it overrides.
pub fn resolve(
    own: &Value,
    overridden: Option<Value>,
    find: impl Fn(&str) -> Option<Value>,
) -> (Value, Vec<Missing<'_>>) {
    // Its own keys come first, and an inherited block after them.
    let mut merged = overridden.unwrap_or_else(|| own.clone());
    let mut missing = Vec::new();
    for (id, block) in parents(&own["extends"]).into_iter().filter(|(id, _)| own["id"] != *id) {
        match (find(id), block) {
            (None, _) => missing.push(Missing::Host { id, block }),
            (Some(parent), None) => merged = parent,
            (Some(parent), Some(block)) => match parent.get(block) {
                Some(inherited) => merged[block] = inherited.clone(),
                None => missing.push(Missing::Block { id, block }),
            },
        }
    }
    merge(&mut merged, own);
    (merged, missing)
}
