//! What each host is configured to send with every request. It is worked out from files, not seen.

use std::cmp::Reverse;
use std::collections::BTreeSet;
use std::path::PathBuf;

use serde::Serialize;

use super::Window;
use super::assets::{State, is_configured};
use super::evidence::Evidence;
use crate::base::files;
use crate::base::front_matter::FrontMatter;
use crate::descriptor::Host;
use crate::model::Surface;
use crate::place::Workspace;
use crate::sessions::{History, Session, What};
use crate::surfaces::item::Item;
use crate::surfaces::{instructions, prompts};

/// About right for English and for code.
const BYTES_PER_TOKEN: u64 = 4;

#[derive(Debug, Serialize)]
pub struct Overhead {
    pub host: String,
    /// Estimated, for the sources whose size is known.
    pub tokens: u64,
    /// The largest first.
    pub sources: Vec<Piece>,
    /// Rules that are sent only for some files or tasks.
    pub conditional_rules: u64,
    /// Seen: the median size of a session's first request, with the host's own prompt and tools.
    pub first_request: Option<u64>,
    /// Seen: requests in the sessions that still have transcripts, without those of subagents.
    pub requests: u64,
}

/// An instruction file, or the name and description of a skill or role. Only a running server
/// tells the size of its tools, so that is unknown.
#[derive(Debug, Serialize)]
pub struct Piece {
    pub surface: Surface,
    pub name: String,
    pub tokens: Option<u64>,
}

/// Something that no session used, and what went into requests for it.
#[derive(Debug, Serialize)]
pub struct Idle {
    pub kind: super::activity::Kind,
    pub name: String,
    /// The hosts that have it, and would have recorded a use.
    pub hosts: Vec<String>,
    pub tokens: Option<u64>,
    pub requests: u64,
}

fn path(workspace: &Workspace, key: &str) -> PathBuf {
    workspace.root.join(workspace.machine.absolute_or(key))
}

fn read(workspace: &Workspace, key: &str) -> Option<String> {
    files::read_text(&path(workspace, key), key).ok()
}

fn piece(surface: Surface, name: &str, bytes: Option<usize>) -> Piece {
    Piece { surface, name: name.to_owned(), tokens: bytes.map(|it| (it as u64).div_ceil(BYTES_PER_TOKEN)) }
}

impl Overhead {
    fn add(&mut self, item: &Item, host: &Host, workspace: &Workspace, seen: &mut BTreeSet<PathBuf>) {
        let description = match item.surface {
            Surface::Instructions => return self.add_instructions(&item.file, host, workspace, seen),
            Surface::Skills => {
                let key = format!("{}/{}", item.file, crate::model::skill::FILE_NAME);
                read(workspace, &key)
                    .and_then(|text| FrontMatter::lenient(&key, &text).ok()?.text("description"))
            }
            Surface::Agents => {
                read(workspace, &item.file).and_then(|it| prompts::role_description(host, &item.file, &it))
            }
            Surface::Servers => None,
            _ => return,
        };
        self.sources.push(piece(item.surface, &item.name, description.map(|it| item.name.len() + it.len())));
    }

    /// Adds a file, and those that it imports. One that has several names counts once.
    fn add_instructions(
        &mut self,
        key: &str,
        host: &Host,
        workspace: &Workspace,
        seen: &mut BTreeSet<PathBuf>,
    ) {
        let mut pending = vec![key.to_owned()];
        while let Some(key) = pending.pop() {
            let real = path(workspace, &key).canonicalize().unwrap_or_default();
            let Some(text) = seen.insert(real).then(|| read(workspace, &key)).flatten() else {
                continue;
            };
            match instructions::standing_text(host, &key, &text, &workspace.machine) {
                Some((body, imports)) => {
                    self.sources.push(piece(Surface::Instructions, &key, Some(body.len())));
                    pending.extend(imports);
                }
                None => self.conditional_rules += 1,
            }
        }
    }
}

/// The size of each request that the session itself made.
fn requests(session: &Session) -> impl Iterator<Item = Option<u64>> {
    session.events().filter(|event| event.agent.is_none()).filter_map(|event| match event.what {
        What::Reply { context, .. } => Some(context),
        _ => None,
    })
}

pub fn by_host(
    workspace: &Workspace,
    hosts: &[String],
    items: &[Item],
    history: &History,
    window: Window,
) -> Vec<Overhead> {
    let overhead = |host: &Host| {
        let sessions = history.sessions.iter().filter(|it| it.host == host.id());
        let fresh = sessions.clone().filter(|it| it.forked_from.is_none() && it.started >= window.since);
        let mut firsts: Vec<u64> = fresh.filter_map(|it| requests(it).next()?).collect();
        firsts.sort_unstable();
        let mut overhead = Overhead {
            host: host.id().to_owned(),
            tokens: 0,
            sources: Vec::new(),
            conditional_rules: 0,
            first_request: firsts.get(firsts.len() / 2).copied(),
            requests: sessions.filter(|it| !it.transcript_deleted).flat_map(requests).count() as u64,
        };
        let mut seen = BTreeSet::new();
        for item in items.iter().filter(|item| item.host == host.id() && is_configured(item)) {
            overhead.add(item, host, workspace, &mut seen);
        }
        overhead.sources.sort_by_key(|it| Reverse(it.tokens));
        overhead.tokens = overhead.sources.iter().filter_map(|it| it.tokens).sum();
        overhead
    };
    hosts.iter().filter_map(|id| workspace.catalog.get(id)).map(overhead).collect()
}

/// Servers first, since their tools are mostly the largest; then by what was spent.
pub fn idle(evidence: &Evidence<'_>) -> Vec<Idle> {
    let mut all = Vec::new();
    for asset in evidence.assets.iter().filter(|asset| asset.cells.iter().all(|cell| cell.uses == 0)) {
        let mut idle =
            Idle { kind: asset.kind, name: asset.name.clone(), hosts: Vec::new(), tokens: None, requests: 0 };
        for (_, host) in
            asset.cells.iter().zip(&evidence.hosts).filter(|(cell, _)| cell.state == State::Unused)
        {
            let Some(overhead) = evidence.overhead.iter().find(|it| it.host == *host) else { continue };
            let source = overhead
                .sources
                .iter()
                .find(|it| it.surface == asset.kind.surface() && it.name == asset.name);
            idle.tokens = idle.tokens.max(source.and_then(|it| it.tokens));
            idle.hosts.push(host.clone());
            idle.requests += overhead.requests;
        }
        if !idle.hosts.is_empty() {
            all.push(idle);
        }
    }
    all.sort_by_key(|it| Reverse(it.tokens.map_or(u64::MAX, |tokens| tokens * it.requests)));
    all
}
