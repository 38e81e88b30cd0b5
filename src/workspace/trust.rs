//! Reads whether the user has given a host the approvals that a project needs. It never gives one.

use std::path::Path;

use minijinja::value::Serde;
use serde_json::{Value, json};

use crate::base::template;
use crate::descriptor::{Grant, Host, Trust};
use crate::model::Scope;
use crate::surfaces::finder::Finder;
use crate::surfaces::item::Item;

/// The approvals that `item` needs and has not been given.
pub fn missing<'a>(finder: &Finder<'_>, host: &'a Host, item: &Item) -> Vec<&'a Trust> {
    let applies = |trust: &&Trust| {
        trust.gates.contains(&item.surface) && (trust.user_too || item.scope == Scope::Project.name())
    };
    let is_granted = |trust: &&Trust| {
        let mut folders =
            finder.disk.workspace.root.ancestors().take(if trust.covers_subfolders { usize::MAX } else { 1 });
        folders.any(|folder| {
            trust.granted_by.iter().any(|grant| shows(finder, host, grant, folder, item).unwrap_or(false))
        })
    };
    host.trust().iter().filter(applies).filter(|trust| !is_granted(trust)).collect()
}

fn shows(finder: &Finder<'_>, host: &Host, grant: &Grant, folder: &Path, item: &Item) -> Option<bool> {
    let machine = &finder.disk.workspace.machine;
    let mut facts = item.facts.clone();
    facts["project"] = json!(folder.to_str()?);
    let context = Serde(&facts).into();
    let yes = template::fill(&grant.is, &context).ok()?;
    if let Some(name) = &grant.env {
        return Some(yes == machine.var(name)?);
    }
    let means_yes = |found: &Value| *found == yes || found.as_array().is_some_and(|all| all.contains(&yes));
    Some(finder.look_up(host, grant.location.as_ref()?, &context).iter().any(|(_, found)| means_yes(found)))
}
