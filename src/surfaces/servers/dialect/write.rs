//! Fills a shape's holes from a server.

use serde_json::{Map, Value, json};

use super::oauth::OAuthHole;
use super::shape::{Hole, Pick, Shape, ToolForm};
use super::text::Spelling;
use crate::base::digest::number_value;
use crate::document::value;
use crate::model::server::{Field, Piece, Server, Text};

pub const AUTHORIZATION: &str = "Authorization";
pub const BEARER: &str = "Bearer ";

pub fn entry(shape: &Shape, server: &Server, spelling: &Spelling<'_>) -> Option<Value> {
    let has_bearer = !server.headers.is_empty() && shape.path_of(&Hole::Bearer).is_some();
    let bearer = server.headers.iter().filter(|_| has_bearer).find_map(|(key, text)| match text.pieces() {
        [Piece::Literal(scheme), Piece::Variable { name, default: None }]
            if scheme == BEARER
                && text.variables().count() == 1
                && key.eq_ignore_ascii_case(AUTHORIZATION) =>
        {
            Some((key.as_str(), name.as_str()))
        }
        _ => None,
    });
    Writer { server, spelling, bearer }.fill(shape)
}

pub fn off_switch(shape: &Shape) -> Option<Value> {
    let mut switch = Value::Null;
    for (path, hole) in shape.holes() {
        if let Hole::Enabled { .. } | Hole::Disabled = hole {
            value::set(&mut switch, &path, (*hole == Hole::Disabled).into());
        }
    }
    Some(switch).filter(|switch| !switch.is_null())
}

struct Writer<'a> {
    server: &'a Server,
    spelling: &'a Spelling<'a>,
    /// The header that the `bearer` hole takes, and its variable.
    bearer: Option<(&'a str, &'a str)>,
}

impl Writer<'_> {
    fn fill(&self, shape: &Shape) -> Option<Value> {
        let filled = match shape {
            Shape::Constant(constant) => return Some(constant.clone()),
            Shape::Hole(hole @ Hole::Args { always: true, .. }) => return self.hole(hole),
            Shape::Hole(hole) => self.hole(hole)?,
            Shape::Map { fields, spread } => {
                let mut map = Map::new();
                for hole in spread {
                    map.extend(self.hole(hole).and_then(|it| it.as_object().cloned()).unwrap_or_default());
                }
                for (key, shape) in fields {
                    match (self.fill(shape), shape) {
                        (Some(value), _) => drop(map.insert(key.clone(), value)),
                        (None, Shape::Hole(Hole::OAuth(OAuthHole::ClientId { is_required: true }))) => {
                            return None;
                        }
                        (None, _) => {}
                    }
                }
                Value::Object(map)
            }
        };
        Some(filled).filter(|filled| !value::is_empty_collection(filled))
    }

    fn hole(&self, hole: &Hole) -> Option<Value> {
        let server = self.server;
        let text = |field: Field, text: &Text| self.spelling.write(field, text);
        let args = || server.args.iter().map(|arg| text(Field::Args, arg));
        Some(match hole {
            Hole::Name { prefix, suffix } => format!("{prefix}{}{suffix}", server.name).into(),
            Hole::Command => text(Field::Command, &server.command),
            Hole::Args { shell: false, .. } => args().collect(),
            Hole::Args { shell: true, .. } => {
                args().map(|arg| Some(json!(shlex::try_quote(arg.as_str()?).ok()?))).collect::<Option<_>>()?
            }
            Hole::Argv => std::iter::once(text(Field::Command, &server.command)).chain(args()).collect(),
            Hole::Cwd => text(Field::Cwd, server.cwd.as_ref()?),
            Hole::EnvFile => text(Field::EnvFile, server.env_file.as_ref()?),
            Hole::OAuth(hole) => hole.write(server.oauth.as_ref()?, self.spelling)?,
            Hole::Url => text(Field::Url, &server.url),
            Hole::Bearer => self.bearer?.1.into(),
            Hole::Pairs(field, pick) => self.pairs(*field, *pick),
            Hole::Timeout { ms, text } => {
                let number = number_value(server.timeout_ms? as f64 / if *ms { 1.0 } else { 1000.0 });
                if *text { number.to_string().into() } else { number }
            }
            Hole::Tools { allow, form } => {
                let tools =
                    Some(if *allow { &server.allow } else { &server.deny }).filter(|it| !it.is_empty())?;
                match form {
                    ToolForm::List => json!(tools),
                    ToolForm::Keys(word) => tools.iter().map(|tool| (tool.clone(), word.clone())).collect(),
                    ToolForm::Flag(word) => word.clone().into(),
                }
            }
            Hole::Enabled { always } => (*always || server.disabled).then_some(!server.disabled)?.into(),
            Hole::Disabled => server.disabled.then_some(true)?.into(),
        })
    }

    fn pairs(&self, field: Field, pick: Pick) -> Value {
        let all = if field == Field::Env { &self.server.env } else { &self.server.headers };
        let pairs = all.iter().filter(|(key, _)| self.bearer.is_none_or(|(taken, _)| taken != *key));
        let written = |(key, text): (&String, &Text)| (key.clone(), self.spelling.write(field, text));
        match pick {
            Pick::All => pairs.map(written).collect(),
            Pick::Literals => pairs.filter(|(_, text)| text.as_literal().is_some()).map(written).collect(),
            Pick::Passthrough => pairs
                .filter(|(key, text)| text.as_variable() == Some(key))
                .map(|(key, _)| key.clone())
                .collect(),
            Pick::Variables => {
                pairs.filter_map(|(key, text)| Some((key.clone(), text.as_variable()?))).collect()
            }
        }
    }
}
