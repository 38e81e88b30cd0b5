//! Carries a hand edit of a generated copy back to the source that it was made from.

use std::collections::{BTreeMap, HashMap};
use std::ops::Range;
use std::path::PathBuf;

use anyhow::{Context, Result, bail, ensure};
use similar::{Algorithm, DiffTag, capture_diff_slices};

use super::Request;
use crate::base::keys;
use crate::descriptor::is_from_used_source;
use crate::document::region::Marked;
use crate::model::artifact::{Blob, Content, Slot};
use crate::model::remark::{Remark, Remarks, Weight};
use crate::place::Workspace;
use crate::place::disk::Disk;
use crate::reconcile::lock::Record;
use crate::reconcile::{Action, Change, HandEdit, Ledger, Plan, Step, observe};

/// What the history calls the `apply` that follows a `keep`.
pub const SECOND_WRITE: &str = "keep and apply";

impl Workspace {
    /// Writes each hand edit into its source, and then applies, so that every host gets it.
    pub fn keep(&self, request: &Request) -> Result<Plan> {
        let carried = self.write("keep", || self.plan_keep(request))?;
        if carried.changes.is_empty() {
            return Ok(carried);
        }
        let mut applied = self.write(SECOND_WRITE, || self.plan_apply(request, false))?;
        // An edit that could not be carried back has been told of, with the reason.
        let is_told = |remark: &Remark| carried.remarks.0.iter().any(|it| it.subject == remark.subject);
        applied.remarks.0.retain(|remark| remark.kind != Weight::Conflict || !is_told(remark));
        applied.steps.splice(0..0, carried.steps);
        applied.changes.extend(carried.changes);
        Ok(applied.after(carried.remarks))
    }

    fn plan_keep(&self, request: &Request) -> Result<Plan> {
        let ledger = self.ledger_to_write(false, request.reclaim)?;
        let mut plan = Plan::default();
        let mut changes: BTreeMap<PathBuf, Change> = BTreeMap::new();
        let Plan { hand_edits, steps, .. } = self.plan_apply(request, false)?;
        for edit in &hand_edits {
            let carried = carry(edit, &ledger.disk).and_then(|carried| {
                for (key, change) in &carried {
                    let agrees = changes.get(&change.path).is_none_or(|known| known.after == change.after);
                    ensure!(agrees, "another copy has a different edit, which went into {key}");
                }
                Ok(carried)
            });
            match carried {
                Ok(carried) => {
                    for (key, change) in carried {
                        let step = Step {
                            action: Action::Update,
                            file: self.machine.show(&key),
                            ..edit.step.clone()
                        };
                        if changes.insert(change.path.clone(), change).is_none() {
                            plan.steps.push(Step { reason: None, diff: None, ..step });
                        }
                    }
                }
                Err(error) => {
                    let about = format!("{} in {}", edit.step.subject, edit.step.file);
                    let sources =
                        Vec::from_iter(edit.sources.iter().map(|key| self.machine.show(key))).join(" or ");
                    plan.remarks
                        .conflict(&about, format!("move the edit to {sources} by hand, because {error:#}"));
                }
            }
        }
        plan.changes.extend(changes.into_values());
        mention_added_files(&ledger, &mut plan.remarks);
        // No `apply` follows that would tell of the edits which have no source to go back to.
        if plan.changes.is_empty() {
            let is_told = |step: &Step| {
                hand_edits.iter().any(|it| (&it.step.file, &it.step.subject) == (&step.file, &step.subject))
            };
            for step in steps.iter().filter(|step| step.action == Action::Conflict && !is_told(step)) {
                plan.remarks.conflict(
                    &format!("{} in {}", step.subject, step.file),
                    step.reason.as_deref().unwrap_or_default(),
                );
            }
        }
        Ok(plan)
    }
}

/// A file that was added to a copy may be a tool's output, so it is left to the user.
fn mention_added_files(ledger: &Ledger<'_>, remarks: &mut Remarks) {
    let disk = &ledger.disk;
    for (folder, file) in &ledger.lock.files {
        let is_copied_folder = |it: &&Record| it.at == Slot::Files && !it.fields.contains_key("");
        let Some(record) = file.artifacts.iter().find(is_copied_folder) else { continue };
        let Some(source) = record.sources.first() else { continue };
        let show = |key: &str| disk.workspace.machine.show(key);
        for key in disk.files_below(folder) {
            let is_ours = keys::inside(folder, &key).is_some_and(|name| record.fields.contains_key(name));
            if !is_ours && (!disk.is_ignored(&key) || disk.is_ignored(folder)) {
                let reason = format!("only this copy has it; for every host, move it into {}", show(source));
                remarks.add(Weight::Skip, None, &show(&key), reason);
            }
        }
    }
}

/// The writes to the sources, each with its key.
fn carry(edit: &HandEdit, disk: &Disk<'_>) -> Result<Vec<(String, Change)>> {
    ensure!(!edit.has_new_source, "its source has changed too");
    let mut changes = Vec::new();
    for field in &edit.fields {
        let bytes = |content: &Content| match content {
            Content::Text(text) => format!("{text}\n").into_bytes(),
            Content::Files(files) => files.get(field).map_or(Vec::new(), |blob| blob.bytes().to_vec()),
            Content::Value(_) => Vec::new(),
        };
        let mut sources = Vec::new();
        // What comes from `use:` is someone else's to change.
        for key in edit.sources.iter().filter(|key| !is_from_used_source(key)) {
            let is_folder = disk.real(key)?.is_dir();
            let key = if is_folder && !field.is_empty() { keys::below(key, field) } else { key.clone() };
            let path = disk.real(&key)?;
            if let Some(blob @ Blob::File { .. }) = observe(&path)? {
                sources.push((key, path, blob));
            }
        }
        ensure!(!sources.is_empty(), "this file is generated, and is no copy of one there");
        let texts: Vec<&[u8]> = sources.iter().map(|(_, _, blob)| blob.bytes()).collect();
        let edited = with_edits(&bytes(&edit.wanted), &bytes(&edit.found), &texts)?;
        for ((key, path, before), bytes) in sources.into_iter().zip(edited) {
            let after = Blob::File { bytes: bytes.into(), mode: before.mode() };
            if after != before {
                let is_personal = disk.is_personal_place(&edit.step.file) && disk.is_ignored(&edit.step.file);
                ensure!(
                    !is_personal || disk.is_ignored(&key),
                    "it is in a personal file, and {key} is the team's"
                );
                changes.push((key, Change { durable: true, ..Change::new(path, Some(before), Some(after)) }));
            }
        }
    }
    ensure!(!changes.is_empty(), "its source says that already");
    Ok(changes)
}

/// A source's lines, and which of them each line of the generated text came from.
struct Traced<'a> {
    lines: Vec<&'a str>,
    origins: HashMap<usize, usize>,
    edits: Vec<(Range<usize>, &'a [&'a str])>,
}

impl<'a> Traced<'a> {
    fn new(source: &'a str, generated: &[&str]) -> Traced<'a> {
        // Our own region in a source is no part of it.
        let region = Marked::parse(source.as_bytes()).ok().and_then(|it| it.region_lines()).unwrap_or(0..0);
        let own = |(at, line): (usize, &'a str)| if region.contains(&at) { "\n" } else { line };
        let comparable: Vec<&str> =
            source.trim_start_matches('\u{feff}').lines().enumerate().map(own).collect();
        let same = capture_diff_slices(Algorithm::Patience, generated, &comparable);
        let same = same.iter().filter(|op| op.tag() == DiffTag::Equal);
        let origins = same.flat_map(|op| op.old_range().zip(op.new_range())).collect();
        Traced { lines: source.split_inclusive('\n').collect(), origins, edits: Vec::new() }
    }

    /// The source's lines that stand for `range` of the generated text. `anchor` is a line with text in or
    /// beside the range, since a blank line could come from anywhere.
    fn locate(&self, range: &Range<usize>, anchor: usize) -> Option<Range<usize>> {
        let origin = *self.origins.get(&anchor)?;
        let shifted = |line: usize| (origin + line).checked_sub(anchor);
        let is_whole = range.clone().all(|line| self.origins.get(&line).copied() == shifted(line));
        let end = self.lines.len();
        is_whole.then(|| shifted(range.start).unwrap_or(0).min(end)..shifted(range.end).unwrap_or(0).min(end))
    }

    fn edited(mut self) -> Vec<u8> {
        let line_end =
            if self.lines.first().is_some_and(|line| line.ends_with("\r\n")) { "\r\n" } else { "\n" };
        self.edits.sort_by_key(|(range, _)| range.start);
        let (mut text, mut done) = (String::new(), 0);
        for (range, new) in &self.edits {
            text.extend(self.lines[done.min(range.start)..range.start].iter().copied());
            if !text.is_empty() && !text.ends_with('\n') {
                text += line_end;
            }
            text.extend(new.iter().flat_map(|line| [line, line_end]));
            done = range.end;
        }
        text.extend(self.lines[done..].iter().copied());
        text.into_bytes()
    }
}

/// Each of `sources`, with the changes that lead from `generated` to `found`.
fn with_edits(generated: &[u8], found: &[u8], sources: &[&[u8]]) -> Result<Vec<Vec<u8>>> {
    if sources == [generated] {
        return Ok(vec![found.to_vec()]);
    }
    let text = |bytes| str::from_utf8(bytes).context("it is not UTF-8 text");
    let old: Vec<&str> = text(generated)?.lines().collect();
    let new: Vec<&str> = text(found)?.lines().collect();
    let mut traced = sources.iter().map(|it| Ok(Traced::new(text(it)?, &old))).collect::<Result<Vec<_>>>()?;
    for op in
        capture_diff_slices(Algorithm::Patience, &old, &new).iter().filter(|op| op.tag() != DiffTag::Equal)
    {
        let range = op.old_range();
        let has_text = |line: &usize| !old[*line].trim().is_empty();
        let anchors = [
            range.clone().find(has_text),
            (0..range.start).rfind(has_text),
            (range.end..old.len()).find(has_text),
        ];
        let mut places = Vec::new();
        for anchor in anchors.into_iter().flatten() {
            places.extend(
                traced.iter().enumerate().filter_map(|(at, it)| Some((at, it.locate(&range, anchor)?))),
            );
            if !places.is_empty() {
                break;
            }
        }
        match &places[..] {
            [(source, place)] => traced[*source].edits.push((place.clone(), &new[op.new_range()])),
            [] => bail!("line {} is not copied from there as it stands", range.start + 1),
            _ => bail!("line {} stands in more than one source", range.start + 1),
        }
    }
    Ok(traced.into_iter().map(Traced::edited).collect())
}
