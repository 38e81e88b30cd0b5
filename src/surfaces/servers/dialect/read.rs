//! Matches a shape against an entry: the inverse of `write`.

use serde_json::{Map, Value};

use super::Reading;
use super::shape::{Hole, Pick, Shape, ToolForm};
use super::text::Spelling;
use super::write::{AUTHORIZATION, BEARER};
use crate::model::server::{Field, Piece, Server, Text};

pub fn entry(
    shape: &Shape,
    entry: &Value,
    server: Server,
    spelling: &Spelling<'_>,
) -> Result<Reading, String> {
    let mut reader = Reader { server, spelling, allows_no_tool: false };
    let extra = reader.take(shape, entry)?.and_then(|rest| rest.as_object().cloned()).unwrap_or_default();
    Ok(Reading { server: reader.server, extra, allows_no_tool: reader.allows_no_tool })
}

struct Reader<'a> {
    server: Server,
    spelling: &'a Spelling<'a>,
    allows_no_tool: bool,
}

/// The part of a value that was not understood.
type Rest = Result<Option<Value>, String>;

fn list(value: &Value) -> Result<&[Value], String> {
    value.as_array().map(Vec::as_slice).ok_or("a value that must be a list is not".to_owned())
}

fn word(value: &Value) -> Result<&str, String> {
    value.as_str().ok_or("a value that must be text is not".to_owned())
}

fn rest(map: Map<String, Value>) -> Option<Value> {
    (!map.is_empty()).then_some(Value::Object(map))
}

impl Reader<'_> {
    fn take(&mut self, shape: &Shape, value: &Value) -> Rest {
        match (shape, value) {
            (Shape::Constant(_), _) | (_, Value::Null) => Ok(None),
            (Shape::Hole(hole), _) => self.hole(hole, value),
            (Shape::Map { fields, spread }, Value::Object(map)) => {
                let mut unread = Map::new();
                for (key, value) in map {
                    let left = match fields.iter().find(|(known, _)| known == key) {
                        Some((_, shape)) => self.take(shape, value)?,
                        None => Some(value.clone()),
                    };
                    unread.extend(left.map(|left| (key.clone(), left)));
                }
                let spread_into =
                    |unread: Option<Value>, hole| unread.map_or(Ok(None), |it| self.hole(hole, &it));
                spread.iter().try_fold(rest(unread), spread_into)
            }
            // Such as `oauth: false`, which stays the host's own.
            (Shape::Map { .. }, _)
                if shape.holes().iter().all(|(_, hole)| matches!(hole, Hole::OAuth(_))) =>
            {
                Ok(Some(value.clone()))
            }
            (Shape::Map { .. }, _) => Err("a value that must be a map is not".to_owned()),
        }
    }

    fn args(&mut self, args: &[Value]) -> Result<(), String> {
        self.server.args =
            args.iter().map(|arg| self.spelling.read(Field::Args, arg)).collect::<Result<_, _>>()?;
        Ok(())
    }

    /// Arguments that the host joins into a shell line, after it has expanded them.
    fn shell_args(&mut self, args: &[Value]) -> Result<(), String> {
        let line = args.iter().map(word).collect::<Result<Vec<_>, _>>()?.join(" ");
        let words = shlex::split(&line).ok_or("its arguments are not valid shell words")?;
        self.args(&words.into_iter().map(Value::from).collect::<Vec<_>>())?;
        match self.server.args.iter().all(|arg| arg.as_literal().is_some()) {
            true => Ok(()),
            false => Err("a variable in its arguments would pass through a shell".to_owned()),
        }
    }

    fn hole(&mut self, hole: &Hole, value: &Value) -> Rest {
        let server = &mut self.server;
        match hole {
            Hole::Name { prefix, suffix } if *value != format!("{prefix}{}{suffix}", server.name) => {
                return Ok(Some(value.clone()));
            }
            Hole::Name { .. } => {}
            Hole::Command => server.command = self.spelling.read(Field::Command, value)?,
            Hole::Args { shell: false, .. } => self.args(list(value)?)?,
            Hole::Args { shell: true, .. } => self.shell_args(list(value)?)?,
            Hole::Argv => {
                let (command, args) = list(value)?.split_first().ok_or("its command is empty")?;
                server.command = self.spelling.read(Field::Command, command)?;
                self.args(args)?;
            }
            Hole::Cwd => server.cwd = Some(self.spelling.read(Field::Cwd, value)?),
            Hole::EnvFile => server.env_file = Some(self.spelling.read(Field::EnvFile, value)?),
            Hole::OAuth(hole) => {
                match hole.read(value, server.oauth.clone().unwrap_or_default(), self.spelling) {
                    Some(oauth) => server.oauth = Some(oauth),
                    None => return Ok(Some(value.clone())),
                }
            }
            Hole::Url => server.url = self.spelling.read(Field::Url, value)?,
            Hole::Bearer => {
                let mut text = Text::literal(BEARER);
                text.push(Piece::Variable { name: word(value)?.to_owned(), default: None });
                server.headers.insert(AUTHORIZATION.to_owned(), text);
            }
            Hole::Pairs(field, pick) => self.pairs(*field, *pick, value)?,
            Hole::Timeout { ms, .. } => {
                let number = value.as_f64().or_else(|| value.as_str()?.parse().ok());
                let Some(number) = number.filter(|number| *number > 0.0) else {
                    return Ok(Some(value.clone()));
                };
                server.timeout_ms = Some((number * if *ms { 1.0 } else { 1000.0 }).round() as u64);
            }
            Hole::Tools { allow, form } => {
                let tools = if *allow { &mut server.allow } else { &mut server.deny };
                match (form, value) {
                    (ToolForm::Flag(flag), _) => return Ok(Some(value.clone()).filter(|value| value != flag)),
                    (ToolForm::Keys(flag), Value::Object(map)) => {
                        let (ours, others): (Map<_, _>, Map<_, _>) =
                            map.clone().into_iter().partition(|(_, it)| it == flag);
                        tools.extend(ours.into_iter().map(|(tool, _)| tool));
                        return Ok(rest(others));
                    }
                    _ if *allow && list(value)?.is_empty() => {
                        self.allows_no_tool = true;
                        return Ok(Some(value.clone()));
                    }
                    _ if *allow && list(value)? == ["*"] => {}
                    _ => {
                        *tools = list(value)?
                            .iter()
                            .map(|it| word(it).map(String::from))
                            .collect::<Result<_, _>>()?
                    }
                }
            }
            Hole::Enabled { .. } => server.disabled |= *value == false,
            Hole::Disabled => server.disabled |= *value == true,
        }
        Ok(None)
    }

    fn pairs(&mut self, field: Field, pick: Pick, value: &Value) -> Result<(), String> {
        let pairs = if field == Field::Env { &mut self.server.env } else { &mut self.server.headers };
        if pick == Pick::Passthrough {
            for name in list(value)? {
                pairs.insert(word(name)?.to_owned(), Text::variable(word(name)?));
            }
            return Ok(());
        }
        for (key, value) in value.as_object().ok_or("a value that must be a map is not")? {
            let text = if pick == Pick::Variables {
                Text::variable(word(value)?)
            } else {
                self.spelling.read(field, value)?
            };
            pairs.insert(key.clone(), text);
        }
        Ok(())
    }
}
