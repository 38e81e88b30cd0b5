//! Whether each host really calls the guard.

use anyhow::Result;
use serde::Serialize;

use crate::model::remark::Remarks;
use crate::model::{Event, Level, Surface};
use crate::place::Workspace;
use crate::surfaces::finder::Finder;
use crate::surfaces::item::{Item, Status};
use crate::workspace::inventory::inventory_of;
use crate::workspace::loaded::Loaded;
use crate::workspace::{Request, trust};

#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Wiring {
    /// The host has nothing that runs before a tool call.
    NoHook,
    /// Its descriptor does not say whether it has.
    Unknown,
    NotWired,
    AwaitingApproval,
    Active,
}

#[derive(Clone, Debug, Serialize)]
pub struct Standing {
    pub host: String,
    pub status: Wiring,
    /// The file that wires it, or what to do.
    pub detail: String,
}

pub fn status(workspace: &Workspace, request: &Request) -> Result<(Vec<Standing>, Remarks)> {
    let loaded = Loaded::new(workspace, request)?;
    let ids = loaded.hosts(request)?;
    let (items, remarks) = inventory_of(&[Surface::Hooks], workspace, &ids, &workspace.root, true)?;
    let finder = Finder::new(&loaded.ledger.disk);
    let standing = |host: &crate::descriptor::Host| {
        let support = host.support(Surface::Hooks);
        let is_here = |item: &&Item| {
            item.guards
                .as_ref()
                .is_some_and(|project| project.as_ref().is_none_or(|it| *it == workspace.root))
        };
        let wired = items.iter().filter(|item| item.host == host.id()).find(is_here);
        let (status, detail) = match (wired, host.descriptor.hooks.as_deref()) {
            (Some(item), _) => match trust::missing(&finder, host, item).first() {
                Some(gate) => (Wiring::AwaitingApproval, gate.fix.clone()),
                None if item.status == Status::Manual => {
                    (Wiring::AwaitingApproval, support.and_then(|it| it.fallback).unwrap_or_default())
                }
                None => (Wiring::Active, item.file.clone()),
            },
            (_, Some(hooks)) if hooks.events.contains_key(&Event::PreTool) => {
                let flag = workspace
                    .scope
                    .pick(if hooks.project.is_empty() { " --fallback-user" } else { "" }, " --scope user");
                let first =
                    if loaded.setup.guard.is_some() { "" } else { "add `guard: {}` to the manifest, and " };
                (Wiring::NotWired, format!("{first}run `adapters apply{flag}`"))
            }
            _ => match support {
                Some(support) if support.level == Level::Unavailable => (Wiring::NoHook, support.reason),
                Some(_) => (Wiring::NoHook, "none of its hooks runs before a tool call".to_owned()),
                None => (Wiring::Unknown, "its hooks are not mapped yet".to_owned()),
            },
        };
        Standing { host: host.id().to_owned(), status, detail }
    };
    Ok((ids.iter().filter_map(|id| workspace.catalog.get(id)).map(standing).collect(), remarks))
}
