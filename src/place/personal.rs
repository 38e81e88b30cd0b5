//! Where one person's additions may go: a host's personal places, and files that git ignores.

use std::path::PathBuf;

use super::{View, Workspace};
use crate::base::keys;
use crate::base::machine::is_user_key;
use crate::base::template;
use crate::descriptor::{Host, Place, Spot, Write};
use crate::model::artifact::Slot;
use crate::model::{Scope, Surface};

/// Why a host gets nothing of the local manifest in `key`.
pub fn refusal(key: &str, view: &dyn View) -> String {
    if view.is_tracked(key) {
        return format!("nothing personal goes into {key}, which git tracks");
    }
    format!(
        "nothing personal goes into {key} until git ignores it; if the team does not need that path, add it to .git/info/exclude"
    )
}

/// The part of a user's file that holds a host's servers for one project.
#[derive(Clone)]
pub struct LocalServers {
    pub key: String,
    /// The keys that lead to what looks like the host's project file.
    pub at: Vec<String>,
}

impl Workspace {
    /// The path by which hosts know the project. All folders and work trees of a repository share it.
    pub(crate) fn name_for_hosts(&self) -> PathBuf {
        self.git.main_top().unwrap_or_else(|| self.root.clone())
    }
}

impl LocalServers {
    pub fn of(host: &Host, workspace: &Workspace) -> Option<LocalServers> {
        let (root, machine) = (workspace.name_for_hosts(), &workspace.machine);
        let servers = host.descriptor.servers.as_ref()?;
        let local = servers.local.as_ref()?;
        let all: Vec<String> =
            template::render_all(&local.at, &minijinja::context!(project => root.to_str()?)).ok()?;
        let at = all[..all.len().checked_sub(1)?].to_vec();
        Some(LocalServers { key: host.key(&local.path, Scope::User, machine)?, at })
    }

    /// Where an entry of the project file stands here.
    pub fn slot(&self, slot: &Slot) -> Slot {
        match slot {
            Slot::Entry(keys) => Slot::Entry([&self.at[..], keys].concat()),
            other => other.clone(),
        }
    }
}

/// The host's own place for one person's things, unless git tracks it or the host may pass it over.
pub fn own_place<'s, 'a>(spots: &'s [Spot<'a>], view: &dyn View) -> Option<&'s Spot<'a>> {
    spots.iter().find(|spot| spot.place.personal && !spot.place.fragile && !view.is_tracked(&spot.key))
}

/// A host's places, with none left to write to that would show in git. Things that get a
/// file each are judged later, one by one.
pub(super) fn open_spots<'a>(
    host: &Host,
    surface: Surface,
    mut spots: Vec<Spot<'a>>,
    view: &dyn View,
) -> Result<Vec<Spot<'a>>, String> {
    let is_writable = |spot: &Spot<'_>| spot.place.write == Write::Always;
    let Some(usual) = spots.iter().position(is_writable) else {
        return Ok(spots);
    };
    let has_local_servers = host.descriptor.servers.as_ref().is_some_and(|it| it.local.is_some());
    let has_folders = matches!(surface, Surface::Skills | Surface::Agents | Surface::Commands);
    let is_open = |key: &str| {
        is_user_key(key) || view.is_ignored(key) || (has_folders && view.is_ignored(&keys::below(key, "any")))
    };
    let personal = own_place(&spots, view).cloned();
    if personal.is_none() && !spots.iter().any(|spot| is_writable(spot) && is_open(&spot.key)) {
        let is_judged_later = has_folders || (surface == Surface::Servers && has_local_servers);
        return if is_judged_later { Ok(spots) } else { Err(refusal(&spots[usual].key, view)) };
    }
    let stand_in = personal.map(|personal| Spot { place: spots[usual].place, ..personal });
    for spot in &mut spots {
        if spot.place.write != Write::Never && (stand_in.is_some() || !is_open(&spot.key)) {
            spot.place = Place::read_only();
        }
    }
    if let Some(stand_in) = stand_in {
        let rank = spots.iter().position(|spot| spot.key == stand_in.key).unwrap_or(usual);
        spots[rank] = stand_in;
    }
    Ok(spots)
}
