//! Each host's own file for servers, and the other files that it reads them from.
//!
//! A host always gets its own file, even if it also reads another host's: that is where its whole
//! dialect works, and an entry there wins over one of the same name elsewhere.

use std::collections::BTreeSet;

use super::dialect::Dialect;
use crate::descriptor::{Host, Place, Servers, Spot, Write};
use crate::document::Format;
use crate::model::Scope;
use crate::place::{Reader, View, own};

/// One file, as one host reads it.
pub struct ServerFile<'a> {
    pub key: String,
    pub format: Format,
    pub place: &'a Place,
    pub dialect: Dialect<'a>,
}

impl<'a> ServerFile<'a> {
    pub fn new(servers: &'a Servers, spot: &Spot<'a>) -> ServerFile<'a> {
        let (path, place) = (spot.key.as_str(), spot.place);
        let format = place.format_of(path).unwrap_or(Format::Json);
        ServerFile {
            key: spot.key.clone(),
            format,
            place,
            dialect: Dialect::new(servers, place.dialect.as_deref()),
        }
    }
}

pub struct Placement<'a> {
    pub host: &'a Host,
    pub servers: &'a Servers,
    pub scope: Scope,
    /// The files that the host will read, the winning one first.
    pub files: Vec<ServerFile<'a>>,
    /// The index of the one that is written for it.
    pub own: usize,
    /// The user's files that the host reads today, and that a file of ours hides.
    pub hidden: Vec<ServerFile<'a>>,
}

impl<'a> Placement<'a> {
    pub fn own(&self) -> &ServerFile<'a> {
        &self.files[self.own]
    }
}

pub fn place<'a>(readers: &[Reader<'a>], view: &dyn View) -> Vec<Placement<'a>> {
    // One host's new file can hide another's choice, so choose until nothing moves.
    let mut written = BTreeSet::new();
    loop {
        let owns = readers
            .iter()
            .filter_map(|reader| own(&visible(reader, view, &written), view).map(|it| it.key.clone()));
        let more: BTreeSet<String> = owns.chain(written.iter().cloned()).collect();
        if more == written {
            break;
        }
        written = more;
    }
    let placement = |reader: &Reader<'a>| {
        let servers = reader.host.descriptor.servers.as_deref()?;
        let spots = visible(reader, view, &written);
        let own_key = &own(&spots, view)?.key;
        let only_we_hide = |spot: &&Spot<'a>| {
            let is_users = |key: &String| view.exists(key) && !view.is_ours(key);
            spot.hidden_by.iter().any(|key| written.contains(key))
                && is_users(&spot.key)
                && !spot.hidden_by.iter().any(is_users)
        };
        Some(Placement {
            host: reader.host,
            servers,
            scope: reader.scope,
            own: spots.iter().position(|spot| spot.key == *own_key)?,
            files: spots.iter().map(|spot| ServerFile::new(servers, spot)).collect(),
            hidden: reader
                .spots
                .iter()
                .filter(only_we_hide)
                .map(|spot| ServerFile::new(servers, spot))
                .collect(),
        })
    };
    readers.iter().filter_map(placement).collect()
}

fn visible<'r, 'a>(reader: &'r Reader<'a>, view: &dyn View, written: &BTreeSet<String>) -> Vec<&'r Spot<'a>> {
    let is_hidden =
        |spot: &Spot<'_>| spot.hidden_by.iter().any(|key| written.contains(key) || view.exists(key));
    let matters = |spot: &Spot<'_>| {
        spot.place.write == Write::Always || written.contains(&spot.key) || view.exists(&spot.key)
    };
    reader.spots.iter().filter(|spot| !is_hidden(spot) && matters(spot)).collect()
}
