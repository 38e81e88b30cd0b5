//! Compares two of one host's files as they stand, since reading them as cards can hide a difference.

use std::collections::BTreeSet;

use anyhow::Result;
use serde_json::{Map, Value};

use super::{hole, read, words};
use crate::descriptor::Cards;
use crate::document::region::normalize;

pub struct Written<'a> {
    cards: &'a Cards,
    fields: Value,
    pub prompt: String,
}

/// What makes `to` of `from` when it is merged over it.
fn patch(from: &Value, to: &Value) -> Value {
    let Some((old, new)) = from.as_object().zip(to.as_object()) else { return to.clone() };
    let gone = old.keys().filter(|key| !new.contains_key(*key)).map(|key| (key.clone(), Value::Null));
    new.iter().map(|(key, value)| (key.clone(), patch(&from[key], value))).chain(gone).collect()
}

impl<'a> Written<'a> {
    pub fn parse(cards: &'a Cards, file: &str, text: &str) -> Result<Written<'a>> {
        let (fields, body) = read::parts(cards, file, text)?;
        let field = cards.shape.iter().find(|(_, source)| hole(source) == Some("prompt"));
        let prompt = normalize(field.and_then(|(key, _)| fields[key].as_str()).unwrap_or(&body));
        Ok(Written { cards, fields, prompt })
    }

    /// The `extra` with which this file would allow just what `other` does. Empty if it does so now.
    pub fn to_allow_as(&self, other: &Written<'_>) -> Map<String, Value> {
        let Cards { shape, access, .. } = self.cards;
        let lists = shape.iter().filter(|(_, source)| matches!(hole(source), Some("tools" | "denied")));
        let names = |list: &Value| {
            (list.is_string() || list.is_array()).then(|| words(list).into_iter().collect::<BTreeSet<_>>())
        };
        let differs = |(key, _): &(&String, &Value)| {
            let (own, other) = (&self.fields[key], &other.fields[key]);
            own != other && (names(own).is_none() || names(own) != names(other))
        };
        let keys = lists.chain(access.values().flatten()).filter(differs);
        keys.map(|(key, _)| (key.clone(), patch(&self.fields[key], &other.fields[key]))).collect()
    }
}
