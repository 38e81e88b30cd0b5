//! The grid of what is configured against what was used.

use std::collections::{BTreeMap, BTreeSet};

use serde::Serialize;

use super::activity::{Activity, Kind};
use crate::model::Surface;
use crate::sessions::{Fact, History};
use crate::surfaces::item::{Item, Status};

#[derive(Debug, Serialize)]
pub struct Asset {
    pub kind: Kind,
    pub name: String,
    /// One for each host.
    pub cells: Vec<Cell>,
}

#[derive(Clone, Copy, Debug, Serialize)]
pub struct Cell {
    pub state: State,
    pub uses: u64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum State {
    Used,
    Unused,
    Unobserved,
    Absent,
}

impl Kind {
    pub const ALL: [Kind; 3] = [Kind::Server, Kind::Skill, Kind::Role];

    pub fn noun(self) -> &'static str {
        ["server", "skill", "role"][self as usize]
    }

    pub fn surface(self) -> Surface {
        [Surface::Servers, Surface::Skills, Surface::Agents][self as usize]
    }

    fn fact(self) -> Fact {
        [Fact::Servers, Fact::Skills, Fact::Roles][self as usize]
    }
}

/// It stands where the host looks, and nothing that files show keeps the host from it.
pub fn is_configured(item: &Item) -> bool {
    matches!(item.status, Status::Active | Status::Manual)
}

/// Hosts respell names to make them fit into a tool's name.
fn plain(name: &str) -> String {
    name.to_lowercase().replace(|c: char| !c.is_alphanumeric(), "_")
}

/// True if a call that names no configured asset exactly is likely of `name`: under a prefix, or
/// with the name cut at, or run on past, a separator.
fn resembles(name: &str, subject: &str, tool: &str) -> bool {
    let is_cut = |long: &str, short: &str| long.strip_prefix(short).is_some_and(|rest| rest.starts_with('_'));
    subject.strip_suffix(name).is_some_and(|prefix| prefix.ends_with('_'))
        || (is_cut(name, subject) || is_cut(subject, name)) && tool.contains(&format!("{name}_"))
}

pub fn grid(hosts: &[String], items: &[Item], activity: &Activity<'_>, history: &History) -> Vec<Asset> {
    let mut assets = Vec::new();
    for kind in Kind::ALL {
        let loaded: BTreeSet<(&str, &str)> = (items.iter())
            .filter(|item| item.surface == kind.surface() && is_configured(item))
            .map(|item| (item.name.as_str(), item.host.as_str()))
            .collect();
        let names: BTreeMap<&str, String> = loaded.iter().map(|(name, _)| (*name, plain(name))).collect();
        let mut calls: BTreeMap<_, u64> = BTreeMap::new();
        for (it, count) in activity.uses.iter().filter(|(it, _)| it.kind == kind) {
            *calls.entry((it.host, it.name, it.tool)).or_default() += count;
        }
        let mut uses: BTreeMap<(&str, &str), u64> = BTreeMap::new();
        // A call that names nothing could have been of any of them.
        let mut vague = BTreeSet::new();
        for ((host, subject, tool), count) in calls {
            let Some(subject) = subject.map(plain) else {
                vague.insert(host);
                continue;
            };
            let (tool, is_exact) = (plain(tool), names.values().any(|name| *name == subject));
            let fits = |name: &str| if is_exact { name == subject } else { resembles(name, &subject, &tool) };
            for (name, _) in names.iter().filter(|(_, plain)| fits(plain)) {
                *uses.entry((name, host)).or_default() += count;
            }
        }
        let would_show = |host: &str| {
            let mut coverage = history.coverage.iter().filter(|it| it.host == host);
            !vague.contains(host)
                && coverage
                    .any(|it| it.sessions > it.kept && it.files.unreadable == 0 && it.records(kind.fact()))
        };
        for name in names.into_keys() {
            let cell = |host: &String| {
                let uses = uses.get(&(name, host.as_str())).copied().unwrap_or(0);
                let state = match uses {
                    1.. => State::Used,
                    0 if !loaded.contains(&(name, host.as_str())) => State::Absent,
                    0 if would_show(host) => State::Unused,
                    0 => State::Unobserved,
                };
                Cell { state, uses }
            };
            assets.push(Asset { kind, name: name.to_owned(), cells: hosts.iter().map(cell).collect() });
        }
    }
    assets
}
