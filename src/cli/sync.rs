//! Prints the commands that lead from a manifest to hosts' files, and back.

use anyhow::Result;
use foldhash::fast::RandomState;
use indexmap::IndexMap;
use serde_json::{Value, json};

use super::output::{Output, count, joined, some_of};
use crate::base::machine::slashed;
use crate::base::words::word;
use crate::model::remark::{Remark, Remarks, Weight};
use crate::model::{Noun, Subject};
use crate::place::Workspace;
use crate::reconcile::{Action, Plan, State, Step};
use crate::workspace::Request;

/// Past this many steps, a summary has a row for each folder rather than each file.
const MAX_ROWS: usize = 30;
/// Longer diffs than this are shown only on request.
const MAX_DIFF_LINES: usize = 80;

fn data(plan: &Plan, out: &mut Output) -> Result<()> {
    remarks(plan, out);
    if out.json { out.data(&as_json(plan)) } else { Ok(()) }
}

fn as_json(plan: &Plan) -> Value {
    json!({"changed": !plan.changes.is_empty(), "steps": plan.steps, "remarks": plan.remarks})
}

fn remarks(plan: &Plan, out: &mut Output) {
    for step in plan.hand_edits.iter().map(|edit| &edit.step) {
        out.line(format_args!("\nedited by hand: {} in {}", step.subject, step.file));
        show_diff(step, out);
    }
    // How a host is served is news only when something is written for it.
    let is_news = |it: &&Remark| it.kind != Weight::Note || it.level.is_none() || !plan.changes.is_empty();
    out.remarks(&Remarks(plan.remarks.0.iter().filter(is_news).cloned().collect()));
}

fn show_diff(step: &Step, out: &mut Output) {
    for line in step.diff.iter().flat_map(|diff| diff.lines()) {
        out.line(format!("  {line}").trim_end());
    }
}

fn writes(plan: &Plan) -> Vec<&Step> {
    plan.steps.iter().filter(|step| step.action.writes()).collect()
}

/// What awaits a step in the host is prepared, not installed.
fn is_prepared(step: &Step) -> bool {
    step.manual && step.action == Action::Add
}

fn action(step: &Step) -> String {
    if is_prepared(step) { "prepare".to_owned() } else { word(&step.action) }
}

/// A row for each place and action.
fn summary(steps: &[&Step], out: &mut Output) {
    let mut places: IndexMap<_, (&Step, Vec<&Subject>), RandomState> = IndexMap::default();
    for step in steps {
        let name = &step.subject.name;
        let place = step.file.strip_suffix(name).filter(|folder| folder.ends_with('/')).unwrap_or(&step.file);
        // Each role, command and rule is a file of its own, and a project can have hundreds.
        let has_own_file = matches!(step.subject.noun, Noun::Role | Noun::Command | Noun::Rule);
        let place = place
            .rfind('/')
            .filter(|_| has_own_file && steps.len() > MAX_ROWS)
            .map_or(place, |at| &place[..=at]);
        let (_, subjects) =
            places.entry((step.action, is_prepared(step), place)).or_insert((step, Vec::new()));
        subjects.extend((subjects.last() != Some(&&step.subject)).then_some(&step.subject));
    }
    let row = |((_, _, place), (first, subjects)): ((_, _, &str), (_, Vec<&Subject>))| {
        vec![action(first), place.to_owned(), some_of(&subjects)]
    };
    out.table(&places.into_iter().map(row).collect::<Vec<_>>());
}

fn nothing_written(plan: &Plan) -> String {
    match plan.remarks.0.iter().filter(|remark| remark.kind > Weight::Skip).count() {
        0 => "Nothing to change.".to_owned(),
        number => format!("Nothing can be changed because of {}.", count(number, "problem")),
    }
}

pub fn plan(
    workspace: &Workspace,
    request: &Request,
    check: bool,
    all_diffs: bool,
    out: &mut Output,
) -> Result<()> {
    let nested = if check { workspace.nested() } else { Vec::new() };
    // The top of a repository need not have a manifest of its own.
    let is_project = nested.is_empty() || workspace.manifest_path().exists();
    let plan = if is_project { workspace.plan(request)? } else { Plan::default() };
    if is_project {
        show(&plan, check, all_diffs, out);
    }
    let mut result = if out.json { as_json(&plan) } else { json!({}) };
    let mut below = Vec::new();
    for project in &nested {
        let folder = slashed(project.root.strip_prefix(&workspace.root)?);
        out.line(format_args!("\nIn {folder} (`adapters -C {folder} apply`):"));
        // A profile is a name in one manifest.
        let plan = project.plan(&Request { profile: None, ..request.clone() }).unwrap_or_else(|error| {
            let mut failed = Plan::default();
            failed.remarks.error(&error);
            failed
        });
        show(&plan, check, all_diffs, out);
        let mut planned = as_json(&plan);
        planned["folder"] = folder.into();
        if !plan.changes.is_empty() {
            result["changed"] = true.into();
        }
        below.push(planned);
    }
    if !below.is_empty() {
        result["nested"] = below.into();
    }
    out.data(&result)
}

fn show(plan: &Plan, check: bool, all_diffs: bool, out: &mut Output) {
    let mut steps = writes(plan);
    let lines: usize =
        steps.iter().map(|step| 1 + step.diff.as_ref().map_or(0, |it| it.lines().count())).sum();
    if all_diffs || lines <= MAX_DIFF_LINES {
        for step in &steps {
            out.line(format_args!(
                "{} {} in {} ({})",
                action(step),
                step.subject,
                step.file,
                joined(&step.hosts)
            ));
            show_diff(step, out);
        }
    } else {
        // What is taken away comes last, where it is seen.
        steps.sort_by_key(|step| step.action == Action::Remove);
        summary(&steps, out);
        out.line(format_args!("\nThe diffs have {lines} lines; `adapters plan --diff` shows them."));
    }
    match (steps.len(), plan.changes.is_empty()) {
        (0, true) => out.line(nothing_written(plan)),
        (0, false) => out.line("Only the lock is out of date. `adapters apply` refreshes it."),
        (number, _) => {
            out.line(format_args!("\n{} to make. `adapters apply` writes them.", count(number, "change")))
        }
    }
    if check && !plan.is_behind && !plan.changes.is_empty() {
        out.line("Git ignores all of these files, so the check passes.");
    }
    out.failed |= check && plan.is_behind;
    remarks(plan, out);
}

pub fn written(plan: &Plan, out: &mut Output) -> Result<()> {
    let steps = writes(plan);
    summary(&steps, out);
    match (steps.len(), plan.changes.is_empty()) {
        (0, true) => out.line(nothing_written(plan)),
        (0, false) => out.line("Refreshed the lock."),
        (number, _) => out.line(format_args!("Made {}.", count(number, "change"))),
    }
    data(plan, out)
}

pub fn init(workspace: &Workspace, hosts: &[String], out: &mut Output) -> Result<()> {
    let hosts = workspace.init(hosts)?;
    let name = workspace.manifest_name();
    match hosts.is_empty() {
        true => out.line(format_args!("Wrote {name}. No host was detected, so name some under `hosts:`.")),
        false => out.line(format_args!("Wrote {name} for {}.", joined(&hosts))),
    }
    out.data(&json!({"manifest": name, "hosts": hosts}))
}

pub fn undo(workspace: &Workspace, out: &mut Output) -> Result<()> {
    let mut remarks = Remarks::default();
    let undone = workspace.undo(&mut remarks)?;
    match &undone {
        Some(write) => out.line(format_args!("Reverted the `{}` of {}.", write.command, write.time)),
        None => out.line("Nothing to undo."),
    }
    out.remarks(&remarks);
    out.data(&json!({"undone": undone, "remarks": remarks}))
}

pub fn history(workspace: &Workspace, out: &mut Output) -> Result<()> {
    let writes = State::history(&workspace.machine, &workspace.root)
        .map(|found| Ok(found?.0))
        .collect::<Result<Vec<_>>>()?;
    let writes: Vec<_> = writes.into_iter().filter(|write| write.command != "undo").collect();
    let row = |write: &crate::reconcile::Write| {
        vec![
            write.time.clone(),
            write.command.clone(),
            count(write.files.len(), "file"),
            if write.undone { "undone" } else { "" }.to_owned(),
        ]
    };
    out.table(&writes.iter().map(row).collect::<Vec<_>>());
    if writes.is_empty() {
        out.line("Nothing has been written.");
    }
    out.data(&writes)
}

pub fn render(workspace: &Workspace, host: &str, request: &Request, out: &mut Output) -> Result<()> {
    let (files, remarks) = if workspace.manifest_path().symlink_metadata().is_err() {
        workspace.render_sample(host, request)?
    } else {
        workspace.render(host, request)?
    };
    for (index, file) in files.iter().enumerate() {
        out.line(format_args!("{}==> {} <==", if index == 0 { "" } else { "\n" }, file.path));
        match (&file.content, &file.link) {
            (Some(content), _) => out.line(content.trim_end_matches('\n')),
            (_, Some(target)) => out.line(format_args!("(a link to {target})")),
            _ => out.line("(not text)"),
        }
    }
    out.remarks(&remarks);
    out.data(&files)
}
