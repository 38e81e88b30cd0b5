//! Prints what `import` found, and what became of it.

use anyhow::Result;
use indexmap::IndexMap;
use serde_json::json;

use super::output::{Output, some_of};
use crate::base::{keys, words};
use crate::model::found::{Fate, Found};
use crate::model::manifest::{self, HostList, LOCAL_FILE_NAME};
use crate::model::skill::FILE_NAME;
use crate::model::{Subject, Surface};
use crate::place::Workspace;
use crate::reconcile::{Action, Plan};

/// More hosts than this are counted, not named.
const MAX_HOSTS: usize = 12;

/// A row for each folder of sources, each file of entries, and each reason for leaving files.
fn rows(plan: &Plan) -> Vec<Vec<String>> {
    let mut sources: IndexMap<(Surface, &str), Vec<&str>> = IndexMap::new();
    let mut left: IndexMap<(&str, &str), Vec<&str>> = IndexMap::new();
    for Found { surface, path, outcome, reason } in &plan.found {
        let reason = reason.as_deref().unwrap_or_default();
        // A skill is one thing, however many files it has.
        let thing = if *surface == Surface::Skills {
            path.strip_suffix(FILE_NAME).map(|it| it.trim_end_matches('/'))
        } else {
            Some(&**path)
        };
        match (outcome, thing) {
            (Fate::Source, Some(thing)) => {
                sources.entry((*surface, keys::parent(thing))).or_default().push(thing)
            }
            (Fate::Left, _) => left.entry((keys::parent(path), reason)).or_default().push(path),
            (Fate::Source | Fate::Adopted, _) => {}
        }
    }
    let mut entries: IndexMap<&str, Vec<&Subject>> = IndexMap::new();
    for step in plan.steps.iter().filter(|step| step.action == Action::Adopt) {
        let subjects = entries.entry(&step.file).or_default();
        subjects.extend((!subjects.contains(&&step.subject)).then_some(&step.subject));
    }
    let place = |folder: &str, paths: &[&str]| match paths {
        [only] => (*only).to_owned(),
        _ if folder.is_empty() => paths.join(", "),
        _ => format!("{folder}/ ({})", paths.len()),
    };
    let sources = sources
        .iter()
        .map(|((surface, folder), paths)| ["source".to_owned(), place(folder, paths), surface.name()]);
    let entries =
        entries.iter().map(|(file, subjects)| ["adopted".to_owned(), (*file).to_owned(), some_of(subjects)]);
    let left = left
        .iter()
        .map(|((folder, reason), paths)| ["left".to_owned(), place(folder, paths), (*reason).to_owned()]);
    sources.chain(entries).chain(left).map(Vec::from).collect()
}

fn written_manifests(workspace: &Workspace, plan: &Plan) -> String {
    let writes = |name: &str| plan.changes.iter().any(|change| change.path.ends_with(name));
    match (writes(manifest::FILE_NAME), writes(LOCAL_FILE_NAME)) {
        (_, false) => workspace.manifest_name(),
        (true, true) => format!("{}, and what is personal in {LOCAL_FILE_NAME}", workspace.manifest_name()),
        (false, true) => LOCAL_FILE_NAME.to_owned(),
    }
}

pub fn imported(workspace: &Workspace, plan: &Plan, out: &mut Output) -> Result<()> {
    out.table(&rows(plan));
    if plan.changes.is_empty() {
        out.line("Nothing new to import.");
    } else if plan.found.is_empty() && plan.steps.is_empty() {
        out.line(format_args!(
            "Found nothing to import. Wrote a starter {} in {}.",
            manifest::FILE_NAME,
            workspace.machine.show(&workspace.machine.key(&workspace.root))
        ));
    } else {
        let (name, flag) = (written_manifests(workspace, plan), workspace.scope.flag());
        if let Ok(Some(HostList::Named(hosts))) = workspace.manifest().and_then(|it| Ok(it.typed()?.hosts))
            && !hosts.is_empty()
        {
            out.line(format_args!("Hosts: {}.", words::some(&hosts, MAX_HOSTS)));
        }
        out.line(format_args!("Wrote {name}. No host's file has changed; next, run `adapters plan{flag}`."));
    }
    out.remarks(&plan.remarks);
    let changed = !plan.changes.is_empty();
    out.data(&json!({"changed": changed, "steps": plan.steps, "remarks": plan.remarks, "found": plan.found}))
}
