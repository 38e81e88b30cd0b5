//! What an adopted entry keeps: its own spelling, and its literal credentials until variables hold them.

use std::collections::BTreeMap;

use regex_lite::Regex;
use serde_json::{Map, Value};

use super::dialect::Dialect;
use super::shim_line;
use crate::base::machine::Machine;
use crate::base::secrets;
use crate::document::value;
use crate::model::server::{Field, Piece, Server, Text};

/// The value of each variable of `wanted`, if `standing` is that text with values in their place.
fn values_in(wanted: &Text, standing: &Text) -> Option<Vec<(String, String)>> {
    let (mut pattern, mut names) = (String::new(), Vec::new());
    for piece in wanted.pieces() {
        match piece {
            Piece::Literal(literal) => pattern += &regex_lite::escape(&Text::literal(literal).to_string()),
            Piece::Variable { name, .. } => {
                pattern += "(.+?)";
                names.push(name.clone());
            }
        }
    }
    let standing = standing.to_string();
    let found = Regex::new(&format!("(?s)^{pattern}$")).ok()?.captures(&standing)?;
    let values = found.iter().skip(1).flatten().map(|value| Text::parse(value.as_str()));
    let literal = |(name, value): (String, Text)| Some((name, value.as_literal()?.to_owned()));
    Some(names.into_iter().zip(values).filter_map(literal).collect())
}

/// The literal credentials of `standing` that `wanted` has a reference for, by variable, less those
/// that the variable holds. Any other may be the only copy, or newer than the variable's.
pub fn credentials_to_keep(
    wanted: &Server,
    standing: &Server,
    machine: &Machine,
) -> BTreeMap<String, String> {
    let mut literals = standing.texts();
    literals.retain(|(_, name, text)| !secrets::find(name, &text.to_string()).is_empty());
    let mut kept = BTreeMap::new();
    for (field, name, text) in wanted.texts() {
        if text.variables().next().is_none() {
            continue;
        }
        let in_same_place = |(other_field, other_name, _): &(Field, &str, &Text)| {
            *other_field == field && other_name.eq_ignore_ascii_case(name)
        };
        // Arguments can share a name, so each literal is used once, in order.
        let found = literals.iter().enumerate().filter(|(_, literal)| in_same_place(literal));
        let mut found = found.filter_map(|(index, (_, _, literal))| Some((index, values_in(text, literal)?)));
        if let Some((index, values)) = found.next() {
            literals.remove(index);
            kept.extend(values.into_iter().filter(|(name, value)| machine.var(name) != Some(value)));
        }
    }
    // The user has said where these are kept.
    kept.retain(|name, _| !wanted.secrets.contains_key(name));
    kept
}

/// What to tell the user of a credential that is kept.
pub fn why_kept(variable: &str, machine: &Machine) -> String {
    match machine.var(variable) {
        None => format!("it keeps its literal credential until {variable} is set"),
        Some(_) => format!(
            "it keeps its literal credential, because {variable} holds another; \
             delete it there to use the variable"
        ),
    }
}

/// An adopted entry, and the dialects of the hosts that it serves.
pub struct AdoptedEntry<'a> {
    pub name: &'a str,
    pub entry: Value,
    pub dialects: Vec<&'a Dialect<'a>>,
}

impl AdoptedEntry<'_> {
    pub fn server(&self) -> Option<Server> {
        let server = self.dialects.iter().find_map(|it| it.meaning(self.name, &self.entry))?.server;
        Some(shim_line::unwrap(&server).unwrap_or(server))
    }

    /// What each host starts for `entry`, and the keys that none of their shapes explains.
    fn meaning(&self, entry: &Value) -> Option<(Vec<Server>, Map<String, Value>)> {
        let readings: Vec<_> =
            self.dialects.iter().map(|it| it.meaning(self.name, entry)).collect::<Option<_>>()?;
        let mut extra = readings.first()?.extra.clone();
        extra.retain(|key, _| readings.iter().all(|reading| reading.extra.contains_key(key)));
        Some((readings.into_iter().map(|reading| reading.server).collect(), extra))
    }

    /// `wanted`, spelled as the adopted entry is wherever that means the same.
    pub fn respell(&self, mut wanted: Value) -> Value {
        let Some(meaning) = self.meaning(&wanted) else { return wanted };
        let means_the_same = |entry: &Value| self.meaning(entry).as_ref() == Some(&meaning);
        if means_the_same(&self.entry) {
            return self.entry.clone();
        }
        let own = value::scalars(&self.entry);
        let places: Vec<String> = value::scalars(&wanted).into_iter().map(|(pointer, _)| pointer).collect();
        // An item of a list may have moved.
        let holder = |pointer: &str| pointer.trim_end_matches(|c: char| c.is_ascii_digit()).to_owned();
        for place in places {
            for (_, scalar) in own.iter().filter(|(pointer, _)| holder(pointer) == holder(&place)) {
                let mut respelled = wanted.clone();
                respelled.pointer_mut(&place).into_iter().for_each(|old| *old = (*scalar).clone());
                if means_the_same(&respelled) {
                    wanted = respelled;
                    break;
                }
            }
        }
        wanted
    }
}
