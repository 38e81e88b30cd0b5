//! Paths into plain values, and the few ways in which the engine combines them.

use serde_json::{Map, Value};

use super::diff::Addition;
pub use super::merge::{Missing, cancel, merge, parents, resolve};
use super::yaml::tagged;

/// The JSON pointer of a path.
pub fn pointer<S: AsRef<str>>(path: impl IntoIterator<Item = S>) -> String {
    let mut pointer = String::new();
    path.into_iter().for_each(|key| push_key(&mut pointer, key.as_ref()));
    pointer
}

fn push_key(pointer: &mut String, key: &str) {
    pointer.push('/');
    match key.contains(['~', '/']) {
        true => pointer.push_str(&key.replace('~', "~0").replace('/', "~1")),
        false => pointer.push_str(key),
    }
}

/// The path of a JSON pointer.
pub fn path(pointer: &str) -> Vec<String> {
    pointer.split('/').skip(1).map(|key| key.replace("~1", "/").replace("~0", "~")).collect()
}

pub fn get<'a>(root: &'a Value, path: &[String]) -> Option<&'a Value> {
    path.iter().try_fold(root, |value, key| match value {
        Value::Array(items) => items.get(key.parse::<usize>().ok()?),
        other => other.get(key),
    })
}

pub fn get_mut<'a>(root: &'a mut Value, path: &[String]) -> Option<&'a mut Value> {
    path.iter().try_fold(root, |value, key| match value {
        Value::Array(items) => items.get_mut(key.parse::<usize>().ok()?),
        other => other.get_mut(key),
    })
}

/// Sets the value at `path`. Whatever is on the way and is not a map becomes one.
pub fn set(root: &mut Value, path: &[String], new: Value) {
    let slot = path.iter().fold(root, |value, key| {
        if !value.is_object() || tagged(value).is_some() {
            *value = Value::Object(Map::new());
        }
        &mut value[key]
    });
    *slot = new;
}

pub fn remove(root: &mut Value, path: &[String]) -> Option<Value> {
    let (key, parent) = path.split_last()?;
    match get_mut(root, parent)? {
        Value::Object(map) => map.shift_remove(key),
        Value::Array(items) => {
            key.parse().ok().filter(|&index| index < items.len()).map(|index| items.remove(index))
        }
        _ => None,
    }
}

/// Removes the value at `path`, and the maps below `root` that this leaves empty.
pub fn remove_and_prune(root: &mut Value, mut path: &[String]) {
    while remove(root, path).is_some() {
        path = &path[..path.len() - 1];
        if !get(root, path).is_some_and(is_empty_collection) {
            break;
        }
    }
}

pub fn is_empty_collection(value: &Value) -> bool {
    value.as_object().is_some_and(Map::is_empty) || value.as_array().is_some_and(Vec::is_empty)
}

/// The values below nested maps, by JSON pointer. A list is one value, and an empty map is none.
pub fn leaves(value: &Value) -> Vec<(String, &Value)> {
    fn gather<'a>(value: &'a Value, pointer: &mut String, found: &mut Vec<(String, &'a Value)>) {
        let Some(map) = value.as_object().filter(|_| tagged(value).is_none()) else {
            return found.push((pointer.clone(), value));
        };
        let length = pointer.len();
        for (key, inner) in map {
            push_key(pointer, key);
            gather(inner, pointer, found);
            pointer.truncate(length);
        }
    }
    let mut found = Vec::new();
    gather(value, &mut String::new(), &mut found);
    found
}

/// The JSON pointers of the empty maps below `value`, which [`leaves`] passes over.
pub fn empty_maps(value: &Value) -> Vec<String> {
    let mut found = Vec::new();
    for (key, inner) in value.as_object().into_iter().flatten() {
        if inner.as_object().is_some_and(Map::is_empty) {
            found.push(pointer([key]));
        }
        found.extend(empty_maps(inner).into_iter().map(|rest| pointer([key]) + &rest));
    }
    found
}

/// Each plain value in `value`, those in lists included, by JSON pointer.
pub fn scalars(value: &Value) -> Vec<(String, &Value)> {
    let members: Vec<(String, &Value)> = match value {
        Value::Object(map) => map.iter().map(|(key, inner)| (pointer([key]), inner)).collect(),
        Value::Array(items) => items.iter().enumerate().map(|(at, item)| (format!("/{at}"), item)).collect(),
        _ => return vec![(String::new(), value)],
    };
    let mut found = Vec::new();
    for (step, member) in members {
        found.extend(scalars(member).into_iter().map(|(rest, scalar)| (format!("{step}{rest}"), scalar)));
    }
    found
}

pub(super) fn collect(members: &[Addition<'_>]) -> Value {
    let keyed: Option<Map<String, Value>> =
        members.iter().map(|(key, value)| Some(((*key)?.to_owned(), (*value).clone()))).collect();
    keyed.map_or_else(|| members.iter().map(|(_, value)| (*value).clone()).collect(), Value::Object)
}

/// The paths that exist and match `pattern`, in which `*` stands for any key or item.
pub fn expand(root: &Value, pattern: &[String]) -> Vec<Vec<String>> {
    let step = |paths: Vec<Vec<String>>, key: &String| {
        let children = |path: Vec<String>| {
            let keys = match get(root, &path) {
                Some(Value::Array(items)) if key == "*" => {
                    (0..items.len()).map(|index| index.to_string()).collect()
                }
                Some(Value::Object(map)) if key == "*" => map.keys().cloned().collect(),
                Some(Value::Object(map)) if map.contains_key(key) => vec![key.clone()],
                _ => Vec::new(),
            };
            keys.into_iter().map(move |key| [&path[..], &[key]].concat())
        };
        paths.into_iter().flat_map(children).collect()
    };
    pattern.iter().fold(vec![Vec::new()], step)
}
