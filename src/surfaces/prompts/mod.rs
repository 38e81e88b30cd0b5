//! What roles and commands share: each is one file, read in one host's dialect and written in another's.

mod check;
mod context;
mod find;
pub mod import;
mod in_settings;
pub mod load;
mod read;
pub mod render;
pub mod syntax;
mod tools;
mod write;

use serde_json::{Map, Value};

use crate::document::value;

/// The holes of a descriptor's shape for a role, command or rule.
pub const HOLES: [&str; 8] = ["name", "description", "model", "tools", "denied", "hint", "globs", "prompt"];

/// A list, or one text with commas between its items. A comma in braces belongs to its glob.
pub fn words(value: &Value) -> Vec<String> {
    let Value::String(text) = value else {
        let items = value.as_array().into_iter().flatten();
        return items.filter(|it| it.is_string()).flat_map(words).collect();
    };
    // A list that is not valid YAML, such as `[*.ts, *.tsx]`, arrives as text.
    let text = text.trim();
    let text = text.strip_prefix('[').and_then(|it| it.strip_suffix(']')).unwrap_or(text);
    let mut depth = 0;
    let is_gap = |c: char| {
        depth += i32::from("{(".contains(c)) - i32::from("})".contains(c));
        c == '\n' || c == ',' && depth == 0
    };
    let items = text.split(is_gap).map(|it| it.trim().trim_matches(['"', '\'']));
    items.filter(|it| !it.is_empty()).map(String::from).collect()
}

/// True if `fields` has all that is `given`.
pub fn holds(fields: &Value, given: &Map<String, Value>) -> bool {
    let is_same = |found: &Value, leaf: &Value| {
        found == leaf || found.as_str().is_some_and(|text| text.eq_ignore_ascii_case(&leaf.to_string()))
    };
    let given = Value::Object(given.clone());
    let has = |(at, leaf): &(String, &Value)| fields.pointer(at).is_some_and(|found| is_same(found, leaf));
    !value::is_empty_collection(&given) && value::leaves(&given).iter().all(has)
}

/// The start of a text, for what must have a description and has none.
pub fn first_line(body: &str) -> String {
    let mut lines = body.lines().map(|line| line.trim_start_matches('#').trim());
    lines
        .find(|line| !line.is_empty())
        .unwrap_or_default()
        .chars()
        .take(100)
        .collect::<String>()
        .trim_end()
        .to_owned()
}

/// `name` as hosts take it in a file's name and after a slash.
pub fn slug(name: &str) -> String {
    let words = name.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty());
    words.collect::<Vec<_>>().join("-").to_lowercase()
}
