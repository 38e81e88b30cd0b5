//! A role, command or scoped rule as the user means it, and its spelling for one host, both ways.

mod check;
mod find;
mod import;
pub mod load;
mod namesakes;
mod read;
pub mod render;
mod spell;
mod written;

use std::collections::BTreeSet;

use anyhow::Result;
use serde_json::{Map, Value, json};

pub use written::Written;

use crate::base::words::word;
use crate::base::{front_matter, template};
use crate::descriptor::Cards;
use crate::document::value;
use crate::model::Tool;
use crate::model::card::{Card, Tools};

pub const ARGUMENTS: &str = "$ARGUMENTS";
const ONLY_TOOLS: &str = "Use only these tools: ";

/// The holes of a card's shape.
pub const HOLES: [&str; 8] = ["name", "description", "model", "tools", "denied", "hint", "globs", "prompt"];

impl Tools {
    /// Sorts names into kinds, by the kinds' own words and by the names that these hosts use.
    pub fn of<'a>(names: &[String], hosts: impl Iterator<Item = &'a Cards> + Clone) -> Tools {
        let mut tools = Tools::default();
        for name in names {
            let own = Tool::ALL
                .into_iter()
                .filter(|kind| word(kind).replace('-', "").eq_ignore_ascii_case(&name.replace('-', "")));
            let native = |cards: &Cards| {
                cards.tools.iter().filter(|(_, names)| names.contains(name)).map(|(kind, _)| *kind).collect()
            };
            let found = [own.collect()]
                .into_iter()
                .chain(hosts.clone().map(native))
                .find(|kinds: &Vec<Tool>| !kinds.is_empty());
            match found {
                Some(kinds) => tools.kinds.extend(kinds),
                None => tools.others.push(name.clone()),
            }
        }
        tools
    }

    fn names(&self) -> Vec<String> {
        self.kinds.iter().map(word).chain(self.others.iter().cloned()).collect()
    }

    /// The names that one host has for them.
    pub fn native<'a>(&'a self, cards: &'a Cards) -> BTreeSet<&'a String> {
        let known = self.kinds.iter().filter_map(|kind| cards.tools.get(kind)).flatten();
        known.chain(self.others.iter().filter(|_| cards.keeps_tools)).collect()
    }

    /// What the model is told where the host does not enforce them.
    fn instruction(&self) -> String {
        format!("{ONLY_TOOLS}{}.", self.names().join(", "))
    }

    fn only_read(&self) -> bool {
        self.others.is_empty() && !self.kinds.iter().any(|kind| kind.changes_things())
    }
}

/// A list, or one text with commas between its items. A comma in braces belongs to its glob.
pub fn words(value: &Value) -> Vec<String> {
    let mut depth = 0;
    let is_gap = |c: char| {
        depth += i32::from("{(".contains(c)) - i32::from("})".contains(c));
        c == ',' && depth == 0
    };
    match value {
        Value::String(text) => {
            text.split(is_gap).map(str::trim).filter(|it| !it.is_empty()).map(String::from).collect()
        }
        other => other.as_array().into_iter().flatten().filter_map(Value::as_str).map(String::from).collect(),
    }
}

fn matches(pattern: &Option<String>, text: &str) -> bool {
    pattern.as_deref().is_none_or(|pattern| regex_lite::Regex::new(pattern).is_ok_and(|it| it.is_match(text)))
}

/// The hole that a field of a shape is made of.
fn hole(source: &Value) -> Option<&str> {
    let inner = template::expression(source.as_str()?)?;
    inner.split(|c: char| !c.is_alphanumeric()).find(|word| !word.is_empty())
}

impl Card {
    pub fn is_for(&self, host: &str) -> bool {
        self.hosts.as_ref().is_none_or(|hosts| hosts.iter().any(|it| it == host))
    }

    /// Its text, with its restrictions spelled out for the model.
    pub fn instructed_body(&self) -> String {
        let tools = self.tools.as_ref().map(Tools::instruction);
        let rules = self.access.map(|access| access.instruction().to_owned()).into_iter().chain(tools);
        rules.fold(
            self.body.clone(),
            |body, rule| if body.contains(&rule) { body } else { format!("{body}\n\n{rule}") },
        )
    }

    /// Its text for a host whose word for the arguments is `all`, if it has one.
    pub fn body_with_arguments(&self, all: Option<&str>, positional: bool) -> String {
        let is_positional = (1..=9).any(|number| self.body.contains(&format!("${number}"))) && !positional;
        let mut body = self.body.replace(ARGUMENTS, all.unwrap_or(ARGUMENTS));
        match all {
            Some(all) if is_positional => body += &format!("\n\nThe arguments are: {all}"),
            None if is_positional || body.contains(ARGUMENTS) => {
                body += &format!("\n\n{ARGUMENTS} stands for what the user gave with this request.")
            }
            _ => {}
        }
        if is_positional {
            body + " $1 stands for the first word of that, $2 for the second, and so on."
        } else {
            body
        }
    }

    /// The card as a source file.
    pub fn to_source(&self) -> Result<String> {
        let mut front = Value::Null;
        let globs = Some(&self.globs).filter(|it| !it.is_empty());
        let tools = self.tools.as_ref().map(Tools::names);
        let fields = json!({
            "description": self.description, "model": self.model, "tools": tools, "access": self.access,
            "argument-hint": self.hint, "globs": globs, "hosts": self.hosts,
        });
        value::merge(&mut front, &fields);
        // A merge would drop each `null`, which here takes a field out of a host's file.
        if !self.extra.is_empty() {
            front["extra"] = json!(self.extra);
        }
        front_matter::join(&front, &[], &self.body)
    }
}

/// True if `fields` has all that is `given`.
pub fn holds(fields: &Value, given: &Map<String, Value>) -> bool {
    !given.is_empty()
        && value::leaves(&Value::Object(given.clone()))
            .iter()
            .all(|(at, leaf)| fields.pointer(at) == Some(leaf))
}
