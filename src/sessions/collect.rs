//! Reads one host's history for a query: as few files as give the exact answer, each at most in full.

use std::sync::atomic::Ordering::Relaxed;

use anyhow::{Result, anyhow};
use foldhash::HashSet;
use rayon::prelude::*;

use super::coverage::Coverage;
use super::index::{self, Index, Kept, Stored};
use super::link::{Outline, link};
use super::read::{self, Checkpoint, Discovery, Found};
use super::reading::Reading;
use super::rules::{Fold, Program};
use super::{Detail, Progress, Query, Session, folder, settle};
use crate::base::machine::Machine;
use crate::descriptor::Host;
use crate::descriptor::sessions::Sessions;

/// A smaller file is read whole at once, which costs less than opening it twice.
const PEEK_FROM_BYTES: u64 = 32 << 10;
const LARGE_BYTES: u64 = 256 << 10;

/// A transcript, or what the index kept of one.
#[derive(Default)]
pub struct File {
    pub found: Found,
    pub reading: Reading,
    /// How much of each event is read from it.
    pub detail: Detail,
    /// The transcript is gone.
    pub is_kept: bool,
    /// The index holds all of it as it is now.
    pub is_in_index: bool,
    pub was_read: bool,
    /// A reading of its start, to go on from.
    pub earlier: Option<Box<(Reading, Checkpoint)>>,
    pub checkpoint: Option<Box<Checkpoint>>,
}

impl File {
    fn unread(found: Found, detail: Detail) -> File {
        File { found, detail, reading: Reading { is_partial: true, ..Reading::default() }, ..File::default() }
    }

    fn kept(Kept { modified, part, .. }: Kept) -> File {
        let mut file = File { is_kept: true, ..File::default() };
        file.found.stamp.modified = modified;
        file.reading.parts.push(part);
        file
    }
}

/// A host, and the files that it has.
pub struct Source<'a> {
    pub host: &'a Host,
    pub sessions: &'a Sessions,
    pub discovery: Discovery,
}

struct Collector<'a> {
    program: Program,
    query: &'a Query,
    progress: &'a Progress,
    /// The spellings of the workspace that is asked for; none for all workspaces.
    asked: Vec<String>,
}

/// With `may_save`, the caller holds the lock of the index.
pub fn collect(
    machine: &Machine,
    Source { host, sessions, mut discovery }: Source<'_>,
    query: &Query,
    progress: &Progress,
    mut may_save: bool,
) -> Result<(Vec<Session>, Coverage)> {
    let mut coverage = Coverage::new(host, sessions, &discovery, machine);
    if discovery.files.is_empty() && !index::folder(machine).join(host.id()).exists() {
        return Ok((Vec::new(), coverage));
    }
    let program = Program::compile(sessions, host.tools()).map_err(|faults| {
        anyhow!("the `sessions` block of `{}` is invalid: {}", host.id(), faults[0].message)
    })?;
    let asked = query.workspace.as_ref().map_or_else(Vec::new, |it| folder::spellings(it, machine));
    let collector = Collector { program, query, progress, asked };

    let stored = Stored::read(machine, host.id()).unwrap_or_else(|error| {
        may_save = false;
        coverage.history_problems.push(format!("{error:#}, so deleted transcripts are left out"));
        Stored::default()
    });
    for (path, set_aside) in stored.damaged() {
        let rest = if may_save { format!("; a copy is in {}", set_aside.display()) } else { String::new() };
        let problem = format!("{} is damaged, so deleted transcripts may be left out{rest}", path.display());
        coverage.history_problems.push(problem);
    }
    let mut index = Index::new(&stored, host);
    let found = std::mem::take(&mut discovery.files);
    let mut files: Vec<File> = found.into_par_iter().map(|it| File::unread(it, query.detail)).collect();
    index.restore(&mut files, query.detail, !query.no_cache, machine);
    collector.begin(&mut files);

    let gone = index.newly_gone(&files, &sessions.stores);
    let mut kept = index.kept();
    kept.extend(gone.iter().cloned());
    let is_below =
        |key: &str, root: &str| key.strip_prefix(root).is_some_and(|it| it.is_empty() || it.starts_with('/'));
    kept.retain(|it| discovery.roots.iter().any(|root| is_below(&it.key, root)));
    let is_exclusive = sessions.stores.iter().any(|store| store.exclusive);
    let kept = index::without_repeats(kept, &files, is_exclusive);
    files.extend(kept.into_iter().map(File::kept));

    let outlines = collector.complete(&mut files);
    if may_save {
        coverage.index_error = index.save(&files, &gone).err().map(|error| format!("{error:#}"));
    }
    coverage.count_files(&files, &outlines, sessions, machine);
    let sessions = settle::settle(host.id(), files, outlines, query, &mut coverage);
    Ok((sessions, coverage))
}

impl Collector<'_> {
    /// Reads each file that the index does not cover: for a narrow query, only far enough to place it.
    fn begin(&self, files: &mut [File]) {
        let is_narrow = !self.asked.is_empty() || self.query.session.is_some();
        let is_unread = |file: &&mut File| {
            if is_narrow { file.reading.parts.is_empty() } else { file.reading.is_partial }
        };
        self.read_each(files.iter_mut().filter(is_unread).collect(), is_narrow);
    }

    /// Reads the rest of what the query needs. Gives every session, and whether the query is about it.
    fn complete(&self, files: &mut [File]) -> Vec<(Outline, bool)> {
        loop {
            let outlines = link(files.iter().map(|file| &file.reading), &self.program, &self.asked);
            let outlines: Vec<(Outline, bool)> = outlines
                .into_iter()
                .map(|outline| {
                    let is_asked = self.is_asked(Some(&outline.id), outline.workspace.as_deref());
                    (outline, is_asked)
                })
                .collect();
            let needed = self.needed(files, &outlines);
            if needed.is_empty() {
                return outlines;
            }
            let files = files.iter_mut().enumerate().filter(|(index, _)| needed.contains(index));
            self.read_each(files.map(|(_, file)| file).collect(), false);
        }
    }

    fn is_asked(&self, id: Option<&str>, workspace: Option<&str>) -> bool {
        let is_here = |path: &str| self.asked.iter().any(|asked| folder::contains(asked, path));
        let is_named = |part: &String| id.is_some_and(|id| id.contains(part));
        (self.asked.is_empty() || workspace.is_some_and(is_here))
            && self.query.session.as_ref().is_none_or(is_named)
    }

    /// The files, so far only begun, of the sessions asked for and of any that may share records with them.
    fn needed(&self, files: &[File], outlines: &[(Outline, bool)]) -> HashSet<usize> {
        if !files.iter().any(|file| file.reading.is_partial) {
            return HashSet::default();
        }
        let members =
            |wanted: bool| outlines.iter().filter(move |it| it.1 == wanted).flat_map(|it| &it.0.members);
        let part = |member: &super::link::Member| &files[member.file].reading.parts[member.part];
        let families: HashSet<u64> = members(true).map(|member| member.family).collect();
        let ids: HashSet<u64> = members(true).flat_map(|it| &part(it).rows).map(|row| row.id).collect();
        let is_partial = |member: &&super::link::Member| files[member.file].reading.is_partial;
        let related = members(false).filter(is_partial).filter(|member| {
            // A file can open with records under another session's id.
            let cwd = part(member).cwd.as_deref().map(folder::tidy);
            families.contains(&member.family)
                || part(member).rows.iter().any(|row| row.id != 0 && ids.contains(&row.id))
                || self.is_asked(files[member.file].found.names.session.as_deref(), cwd.as_deref())
        });
        members(true).filter(is_partial).chain(related).map(|member| member.file).collect()
    }

    fn read_each(&self, files: Vec<&mut File>, peek: bool) {
        self.progress.total.fetch_add(files.iter().map(|file| file.found.stamp.size).sum(), Relaxed);
        // The largest first and one by one, so that no thread is left alone with one at the end.
        let (mut large, small): (Vec<_>, Vec<_>) =
            files.into_iter().partition(|it| it.found.stamp.size > LARGE_BYTES);
        large.sort_unstable_by_key(|file| std::cmp::Reverse(file.found.stamp.size));
        large.into_iter().par_bridge().for_each(|file| self.read(file, peek));
        small.into_par_iter().for_each(|file| self.read(file, peek));
    }

    fn read(&self, file: &mut File, peek: bool) {
        let Found { path, store, names, stamp, .. } = &file.found;
        let fold = Fold::new(&self.program, *store, names, stamp.modified, file.detail);
        let fold = fold.peeking(peek && stamp.size > PEEK_FROM_BYTES);
        let earlier = file.earlier.take().map(|it| *it);
        let (mut reading, checkpoint) =
            read::read(&file.found, &self.program.stores[*store].store, fold, earlier);
        reading.is_partial &= reading.refusal().is_none();
        for part in reading.parts.iter_mut().filter(|part| part.is_session && part.id.is_none()) {
            part.id = path.file_prefix().map(|name| name.to_string_lossy().into_owned());
        }
        self.progress.done.fetch_add(stamp.size, Relaxed);
        (file.reading, file.checkpoint, file.was_read) = (reading, checkpoint.map(Box::new), true);
    }
}
