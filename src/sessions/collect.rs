//! Reads one host's history for a query: as few files as give the exact answer, each at most in full.

use std::fs;
use std::sync::atomic::Ordering::Relaxed;

use anyhow::{Result, anyhow};
use foldhash::HashSet;
use rayon::prelude::*;

use super::coverage::Coverage;
use super::index::{Index, Stamp};
use super::link::{Outline, link};
use super::read::{self, Found};
use super::reading::{Harm, Reading, hash};
use super::rules::{Fold, Program};
use super::{Detail, Progress, Query, Session, folder, settle};
use crate::descriptor::Host;
use crate::descriptor::sessions::{Container, Sessions};
use crate::place::Workspace;

/// A smaller file is read whole at once, which costs less than opening it twice.
const PEEK_FROM_BYTES: u64 = 32 << 10;

pub struct File {
    pub found: Found,
    pub stamp: Stamp,
    pub reading: Reading,
    key: u64,
}

struct Collector<'a> {
    program: Program,
    query: &'a Query,
    progress: &'a Progress,
    /// The spellings of the workspace that is asked for; none for all workspaces.
    asked: Vec<String>,
}

pub fn collect(
    workspace: &Workspace,
    (host, sessions): (&Host, &Sessions),
    query: &Query,
    progress: &Progress,
) -> Result<(Vec<Session>, Coverage)> {
    let machine = &workspace.machine;
    let discovery = read::discover(host, &sessions.stores, machine);
    let mut coverage = Coverage::new(host, sessions, &discovery.roots, machine);
    discovery.unreadable.iter().for_each(|(path, reason)| coverage.unreadable(path, reason, machine));
    let mut files = stamped(discovery.files, sessions, &mut coverage, workspace);
    coverage.add_repeats(discovery.repeats);

    // Commands and prompts are never cached, so a query for them has no use for the index.
    let index = (!query.no_cache && query.detail <= Detail::Outcomes).then(|| {
        let (index, mut cached) = Index::open(machine, host, query.detail);
        for file in &mut files {
            if let Some((_, reading)) = cached.remove(&file.key).filter(|(stamp, _)| *stamp == file.stamp) {
                file.reading = reading;
            }
        }
        index
    });
    let mut outlines = Vec::new();
    if !files.is_empty() {
        let program = Program::compile(sessions, host.tools()).map_err(|faults| {
            anyhow!("the `sessions` block of `{}` is invalid: {}", host.id(), faults[0].message)
        })?;
        let asked = query.workspace.as_ref().map_or_else(Vec::new, |it| folder::spellings(it, machine));
        outlines = Collector { program, query, progress, asked }.read(&mut files);
    }
    if let Some(index) = index {
        // What the system refused today it may allow tomorrow.
        let is_lasting =
            |file: &&File| !file.reading.damage.iter().any(|it| matches!(it.harm, Harm::Unreadable(_)));
        let entries: Vec<_> =
            files.iter().filter(is_lasting).map(|it| (it.key, it.stamp, &it.reading)).collect();
        coverage.index_error = index.save(&entries).err().map(|error| format!("{error:#}"));
    }
    coverage.count_files(&files, &outlines, sessions, machine);
    let sessions = settle::settle(host.id(), files, outlines, query, &mut coverage);
    Ok((sessions, coverage))
}

/// The regular files among those found, each once however many links lead to it.
fn stamped(
    found: Vec<Found>,
    sessions: &Sessions,
    coverage: &mut Coverage,
    workspace: &Workspace,
) -> Vec<File> {
    let stamp = |found: &Found| {
        let metadata = fs::metadata(&found.path)?;
        // Opening a pipe or a device could block forever.
        anyhow::ensure!(metadata.is_file(), "not a regular file");
        let is_database = sessions.stores[found.store].container == Container::Sqlite;
        let log = is_database.then(|| fs::metadata(read::write_ahead_log(&found.path)).ok()).flatten();
        Ok(log.iter().map(Stamp::of).fold(Stamp::of(&metadata), Stamp::with))
    };
    let stamps: Vec<Result<Stamp>> = found.par_iter().map(stamp).collect();
    let mut seen = HashSet::default();
    let mut files = Vec::with_capacity(found.len());
    for (found, stamp) in found.into_iter().zip(stamps) {
        let key = hash(found.path.as_os_str());
        match stamp {
            Err(error) => coverage.unreadable(&found.path, &error.to_string(), &workspace.machine),
            // Only where a stamp holds the inode does it tell files apart.
            Ok(stamp) if !seen.insert(if cfg!(unix) { hash(stamp) } else { key }) => coverage.add_repeats(1),
            Ok(stamp) => files.push(File {
                found,
                stamp,
                key,
                reading: Reading { is_partial: true, ..Reading::default() },
            }),
        }
    }
    files
}

impl Collector<'_> {
    /// Gives every session, and whether the query is about it.
    fn read(&self, files: &mut [File]) -> Vec<(Outline, bool)> {
        let is_narrow = !self.asked.is_empty() || self.query.session.is_some();
        let is_unread = |file: &&mut File| {
            if is_narrow { file.reading.parts.is_empty() } else { file.reading.is_partial }
        };
        self.read_each(files.iter_mut().filter(is_unread).collect(), is_narrow);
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

    fn read_each(&self, mut files: Vec<&mut File>, peek: bool) {
        self.progress.total.fetch_add(files.iter().map(|file| file.stamp.size).sum(), Relaxed);
        // The largest first, so that no thread is left alone with one at the end.
        files.sort_unstable_by_key(|file| std::cmp::Reverse(file.stamp.size));
        files.into_iter().par_bridge().for_each(|file| {
            let Found { path, store, names, .. } = &file.found;
            let fold = Fold::new(&self.program, *store, names, file.stamp.modified, self.query.detail);
            let fold = fold.peeking(peek && file.stamp.size > PEEK_FROM_BYTES);
            file.reading = read::read(path, &self.program.stores[*store].store, fold);
            file.reading.is_partial &= file.reading.refusal().is_none();
            for part in file.reading.parts.iter_mut().filter(|part| part.is_session && part.id.is_none()) {
                part.id = path.file_prefix().map(|name| name.to_string_lossy().into_owned());
            }
            self.progress.done.fetch_add(file.stamp.size, Relaxed);
        });
    }
}
