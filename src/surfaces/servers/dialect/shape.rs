//! An entry's shape: constants, and holes from a closed set, each of which can be undone.

use serde_json::{Map, Value};

use super::oauth::OAuthHole;
use crate::base::diagnostics::{Fault, suggest};
use crate::model::server::Field;

/// The key whose holes are spread into the map that holds it.
const SPREAD: &str = "...";

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Pick {
    All,
    /// Values with no reference.
    Literals,
    /// The names of variables that are passed on under their own name.
    Passthrough,
    /// For each value that is one whole variable, that variable's name.
    Variables,
}

#[derive(Clone, Debug, PartialEq)]
pub enum ToolForm {
    List,
    /// A map from each tool to this word.
    Keys(String),
    /// This word, if there are any tools.
    Flag(String),
}

#[derive(Clone, Debug, PartialEq)]
pub enum Hole {
    Name { prefix: String, suffix: String },
    Command,
    Args { shell: bool, always: bool },
    Argv,
    Cwd,
    EnvFile,
    OAuth(OAuthHole),
    Url,
    Bearer,
    Pairs(Field, Pick),
    Timeout { ms: bool, text: bool },
    Tools { allow: bool, form: ToolForm },
    Enabled { always: bool },
    Disabled,
}

#[derive(Clone, Debug)]
pub enum Shape {
    Constant(Value),
    Hole(Hole),
    Map { fields: Vec<(String, Shape)>, spread: Vec<Hole> },
}

const FILTERS: [(&str, &[&str]); 20] = [
    ("name", &[]),
    ("command", &[]),
    ("args", &["shell", "always"]),
    ("argv", &[]),
    ("env", &["literals", "passthrough", "variables"]),
    ("env_file", &[]),
    ("cwd", &[]),
    ("url", &[]),
    ("headers", &["literals", "variables"]),
    ("bearer", &[]),
    ("oauth", &["flag(WORD)"]),
    ("oauth.client_id", &["required"]),
    ("oauth.client_secret", &["variable"]),
    ("oauth.scopes", &["spaces"]),
    ("oauth.callback_port", &["url(http://localhost:PORT/PATH)"]),
    ("timeout", &["ms", "string"]),
    ("tools.allow", &["keys(WORD)", "flag(WORD)"]),
    ("tools.deny", &["keys(WORD)", "flag(WORD)"]),
    ("enabled", &["always"]),
    ("disabled", &[]),
];

fn fault(message: impl Into<String>, hint: impl Into<String>) -> Fault {
    Fault::new::<&str>(&[], message).hint(hint)
}

impl Hole {
    fn parse(source: &str) -> Result<Hole, Fault> {
        let parts = source.split_once("{{").and_then(|(prefix, rest)| Some((prefix, rest.split_once("}}")?)));
        let (prefix, (inner, suffix)) =
            parts.ok_or(fault("bad template: `{{` is never closed", "add `}}`"))?;
        let words: Vec<&str> = inner.split('|').map(str::trim).collect();
        let argument = |filter: &str, name: &str| {
            let inner = filter.strip_prefix(name)?.strip_prefix('(')?.strip_suffix(')')?;
            Some(inner.trim_matches(['"', '\'', ' ']).to_owned())
        };
        let pairs = |field: &str, pick: Pick| {
            Hole::Pairs(if field == "env" { Field::Env } else { Field::Headers }, pick)
        };
        let hole = match words[..] {
            ["name"] if !suffix.contains("{{") => {
                return Ok(Hole::Name { prefix: prefix.to_owned(), suffix: suffix.to_owned() });
            }
            ["command"] => Some(Hole::Command),
            ["args", ref filters @ ..]
                if matches!(filters, [] | ["shell" | "always"] | ["shell", "always"]) =>
            {
                Some(Hole::Args { shell: filters.contains(&"shell"), always: filters.contains(&"always") })
            }
            ["argv"] => Some(Hole::Argv),
            ["cwd"] => Some(Hole::Cwd),
            ["env_file"] => Some(Hole::EnvFile),
            ["url"] => Some(Hole::Url),
            ["bearer"] => Some(Hole::Bearer),
            [field @ ("env" | "headers")] => Some(pairs(field, Pick::All)),
            [field @ ("env" | "headers"), "literals"] => Some(pairs(field, Pick::Literals)),
            [field @ ("env" | "headers"), "variables"] => Some(pairs(field, Pick::Variables)),
            ["env", "passthrough"] => Some(Hole::Pairs(Field::Env, Pick::Passthrough)),
            ["timeout", ref filters @ ..]
                if matches!(filters, [] | ["ms"] | ["string"] | ["ms", "string"]) =>
            {
                Some(Hole::Timeout { ms: filters.contains(&"ms"), text: filters.contains(&"string") })
            }
            [field @ ("tools.allow" | "tools.deny"), ref filters @ ..] => {
                let form = match filters {
                    [] => Some(ToolForm::List),
                    [filter] => argument(filter, "keys")
                        .map(ToolForm::Keys)
                        .or(argument(filter, "flag").map(ToolForm::Flag)),
                    _ => None,
                };
                form.map(|form| Hole::Tools { allow: field == "tools.allow", form })
            }
            ["enabled"] => Some(Hole::Enabled { always: false }),
            ["enabled", "always"] => Some(Hole::Enabled { always: true }),
            ["disabled"] => Some(Hole::Disabled),
            _ => OAuthHole::parse(&words, argument).map(Hole::OAuth),
        };
        let Some((field, filters)) = FILTERS.iter().find(|(field, _)| *field == words[0]) else {
            let hint = suggest(words[0], FILTERS.map(|(field, _)| field));
            return Err(fault(format!("unknown template name `{}`", words[0]), hint));
        };
        if !prefix.is_empty() || !suffix.is_empty() {
            return Err(fault("a hole must be the whole value", "only `{{ name }}` can have text around it"));
        }
        hole.ok_or_else(|| {
            let filter =
                words[1..].iter().find(|word| !filters.contains(word)).unwrap_or(&words[words.len() - 1]);
            fault(
                format!("`{field}` has no filter `{filter}` here"),
                suggest(filter, filters.iter().copied()),
            )
        })
    }
}

impl Shape {
    pub fn compile_map(source: &Map<String, Value>, faults: &mut Vec<Fault>) -> Shape {
        let (mut fields, mut spread) = (Vec::new(), Vec::new());
        for (key, value) in source {
            let mut inner = Vec::new();
            if key == SPREAD {
                for item in value.as_array().map_or(std::slice::from_ref(value), Vec::as_slice) {
                    match Hole::parse(item.as_str().unwrap_or("")) {
                        Ok(hole) => spread.push(hole),
                        Err(fault) => inner.push(fault),
                    }
                }
            } else {
                fields.push((key.clone(), Shape::compile(value, &mut inner)));
            }
            faults.extend(inner.into_iter().map(|fault| fault.under(&[key])));
        }
        Shape::Map { fields, spread }
    }

    fn compile(source: &Value, faults: &mut Vec<Fault>) -> Shape {
        match source {
            Value::Object(map) if !map.is_empty() => return Shape::compile_map(map, faults),
            Value::String(text) if text.contains("{{") => match Hole::parse(text) {
                Ok(hole) => return Shape::Hole(hole),
                Err(fault) => faults.push(fault),
            },
            other if other.to_string().contains("{{") || other.to_string().contains("{%") => {
                let hint = "a shape holds constants and holes such as `{{ args }}` or `{{ argv }}`";
                faults.push(fault("bad template: this could not be read back from a host's file", hint));
            }
            _ => {}
        }
        Shape::Constant(source.clone())
    }

    /// Each hole with the keys that lead to it.
    pub fn holes(&self) -> Vec<(Vec<String>, &Hole)> {
        match self {
            Shape::Constant(_) => Vec::new(),
            Shape::Hole(hole) => vec![(Vec::new(), hole)],
            Shape::Map { fields, spread } => {
                let mut holes: Vec<_> = spread.iter().map(|hole| (Vec::new(), hole)).collect();
                for (key, shape) in fields {
                    let inner = shape.holes().into_iter();
                    holes.extend(
                        inner.map(|(path, hole)| ([std::slice::from_ref(key), &path].concat(), hole)),
                    );
                }
                holes
            }
        }
    }

    /// The keys that lead to the first such hole.
    pub fn path_of(&self, wanted: &Hole) -> Option<Vec<String>> {
        match self {
            Shape::Constant(_) => None,
            Shape::Hole(hole) => (hole == wanted).then(Vec::new),
            Shape::Map { spread, .. } if spread.contains(wanted) => Some(Vec::new()),
            Shape::Map { fields, .. } => fields.iter().find_map(|(key, shape)| {
                shape.path_of(wanted).map(|path| [vec![key.clone()], path].concat())
            }),
        }
    }

    pub fn name_path(&self) -> Option<Vec<String>> {
        self.path_of(&Hole::Name { prefix: String::new(), suffix: String::new() })
    }

    /// How many constants `entry` leaves out, or `None` if it cannot be of this shape.
    pub fn distance(&self, entry: &Value) -> Option<usize> {
        match self {
            Shape::Constant(constant) if constant == entry => Some(0),
            Shape::Constant(_) => entry.is_null().then_some(1),
            Shape::Hole(Hole::Command | Hole::Argv | Hole::Url) if entry.is_null() => None,
            Shape::Hole(_) => Some(0),
            Shape::Map { fields, .. } => fields.iter().map(|(key, shape)| shape.distance(&entry[key])).sum(),
        }
    }
}
