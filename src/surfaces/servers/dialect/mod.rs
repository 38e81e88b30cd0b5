//! One host's way of spelling a server, compiled from its descriptor.
//!
//! The same shape is filled to write an entry and matched to read one. Writing does its best, and
//! the entry is then read back: whatever did not survive is what the host cannot take.

mod check;
mod gaps;
mod oauth;
mod read;
mod shape;
mod text;
mod write;

use regex_lite::Regex;
use serde_json::{Map, Value};

pub use check::faults;
pub use gaps::Gap;
use shape::{Hole, Pick, Shape};
use text::Spelling;

use crate::descriptor::Servers;
use crate::document::value;
use crate::model::artifact::Slot;
use crate::model::server::{Field, Server, Transport};

pub struct Dialect<'a> {
    at: &'a [String],
    shapes: Vec<(Transport, Shape)>,
    spelling: Spelling<'a>,
    names: Option<Regex>,
    commands: Option<Regex>,
    inherits_env: bool,
}

/// An entry, read.
#[derive(Clone, Debug, Default)]
pub struct Reading {
    pub server: Server,
    /// The keys that the shape does not explain.
    pub extra: Map<String, Value>,
    /// Its list of allowed tools is empty, which means "none" to some hosts and "all" to others.
    pub allows_no_tool: bool,
}

fn pattern(source: &Option<String>) -> Option<Regex> {
    Regex::new(source.as_ref()?).ok()
}

impl<'a> Dialect<'a> {
    /// The dialect of `host`, or of one of its files that has its own. Parts that do not compile
    /// are left out; validation reports them.
    pub fn new(host: &'a Servers, file: Option<&'a Servers>) -> Dialect<'a> {
        let own = file.unwrap_or(host);
        let shapes = own.shapes().into_iter().flat_map(|(transport, shapes)| {
            shapes.iter().map(move |shape| (transport, Shape::compile_map(shape, &mut Vec::new())))
        });
        Dialect {
            at: &own.at,
            shapes: shapes.collect(),
            spelling: Spelling::new(own.secret.as_ref()),
            names: pattern(&host.names),
            commands: pattern(&host.commands),
            inherits_env: host.inherits_env,
        }
    }

    pub fn accepts_name(&self, name: &str) -> bool {
        self.names.as_ref().is_none_or(|names| names.is_match(name))
    }

    /// The path to the name inside an item, if servers are kept in a list.
    fn name_path(&self) -> Option<Vec<String>> {
        self.shapes.first()?.1.name_path()
    }

    /// Where the server of this name stands in its file.
    pub fn slot(&self, name: &str) -> Slot {
        match self.name_path() {
            Some(key) => Slot::Item { list: self.at.to_vec(), key, id: name.to_owned() },
            None => Slot::Entry([self.at, &[name.to_owned()]].concat()),
        }
    }

    /// Every server entry of a document, by name.
    pub fn entries<'v>(&self, root: &'v Value) -> Vec<(String, &'v Value)> {
        let containers = value::expand(root, self.at).into_iter().filter_map(|path| value::get(root, &path));
        match self.name_path() {
            Some(key) => {
                let named = |item: &'v Value| Some((value::get(item, &key)?.as_str()?.to_owned(), item));
                containers.filter_map(Value::as_array).flatten().filter_map(named).collect()
            }
            None => containers
                .filter_map(Value::as_object)
                .flatten()
                .map(|(name, it)| (name.clone(), it))
                .collect(),
        }
    }

    /// The nearest that this host comes to `server`. See [`Dialect::gaps`] for what is missing.
    pub fn write(&self, server: &Server) -> Option<Value> {
        let (_, shape) = self.shapes.iter().find(|(transport, _)| *transport == server.transport)?;
        write::entry(shape, server, &self.spelling)
    }

    /// What an entry means to this host. `likely` decides between transports that look alike.
    pub fn read(&self, name: &str, entry: &Value, likely: Transport) -> Result<Reading, String> {
        let fits = self.shapes.iter().filter_map(|(transport, shape)| {
            Some((
                (shape.distance(entry)?, *transport != likely, *transport == Transport::Sse),
                *transport,
                shape,
            ))
        });
        let (_, transport, shape) = fits.min_by_key(|fit| fit.0).ok_or("it has none of the host's shapes")?;
        let server = Server { name: name.to_owned(), transport, ..Server::default() };
        read::entry(shape, entry, server, &self.spelling)
    }

    /// What the host starts for an entry. Two entries that give the same differ only in spelling,
    /// or in keys that the shape does not explain.
    pub fn meaning(&self, name: &str, entry: &Value) -> Option<Reading> {
        let mut reading = self.read(name, entry, Transport::Http).ok()?;
        reading.server.env.retain(|key, text| !self.inherits_env || text.as_variable() != Some(key));
        reading.server.env_file = reading.server.rooted_env_file();
        reading.server.oauth.take_if(|oauth| *oauth == Default::default());
        Some(reading)
    }

    /// How the host's reading of `entry` falls short of `wanted`.
    pub fn gaps(&self, wanted: &Server, entry: Option<&Value>) -> Vec<Gap> {
        if let Some(names) = self.names.as_ref().filter(|_| !self.accepts_name(&wanted.name)) {
            return vec![Gap::Name(names.to_string())];
        }
        if let Some(rule) = &self.commands {
            let command = wanted.command.to_string();
            if !command.is_empty() && !rule.is_match(&command) {
                return vec![Gap::Command(rule.to_string(), command.contains(' '))];
            }
        }
        match entry.map(|entry| self.read(&wanted.name, entry, wanted.transport)) {
            Some(Ok(reading)) => {
                let mut read = reading.server;
                // A host that has keys for a login also logs in without them.
                if wanted.oauth.is_some()
                    && read.oauth.is_none()
                    && self.has_hole(wanted.transport, |hole| matches!(hole, Hole::OAuth(_)))
                {
                    read.oauth = Some(Default::default());
                }
                gaps::between(wanted, &read, self.inherits_env)
            }
            Some(Err(why)) => vec![Gap::Misread(why)],
            None => vec![Gap::Transport(wanted.transport)],
        }
    }

    fn has_hole(&self, transport: Transport, is_wanted: impl Fn(&Hole) -> bool) -> bool {
        let shape = self.shapes.iter().find(|(known, _)| *known == transport);
        shape.is_some_and(|(_, shape)| shape.holes().iter().any(|(_, hole)| is_wanted(hole)))
    }

    /// True if a program's entry can ask for variables by their names alone.
    pub fn passes_variables_by_name(&self) -> bool {
        self.has_hole(Transport::Stdio, |hole| *hole == Hole::Pairs(Field::Env, Pick::Passthrough))
    }

    /// The fields that switch an entry off, if the host has any.
    pub fn off_switch(&self, transport: Transport) -> Option<Value> {
        let (_, shape) = self.shapes.iter().find(|(known, _)| *known == transport)?;
        write::off_switch(shape)
    }
}
