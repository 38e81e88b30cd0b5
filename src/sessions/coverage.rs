//! How far a result can be trusted: what was found, left out or damaged, and what a host never records.

use std::path::{Path, PathBuf};

use serde::Serialize;

use super::collect::File;
use super::link::Outline;
use super::read::{Discovery, MAX_RECORD_BYTES};
use super::reading::{Damage, Harm};
use crate::base::machine::Machine;
use crate::base::words::word;
use crate::descriptor::Host;
use crate::descriptor::sessions::{Container, Context, Reply, Rule, Sessions, Store};
use crate::model::ToolKind;

/// The most that a file with no session in it is expected to hold.
const BOOKKEEPING_BYTES: u64 = 64 << 10;

/// One host's part in a result.
#[derive(Clone, Debug, Default, Serialize)]
pub struct Coverage {
    pub host: String,
    /// The folders that were searched.
    pub roots: Vec<String>,
    pub files: Files,
    pub sessions: u64,
    /// Events that an earlier session or file holds too, and that count there.
    pub copies: u64,
    /// Sessions placed by the lossy name of their folder.
    pub inferred: u64,
    /// Sessions whose workspace is not known. No query for one workspace includes them.
    pub unplaced: u64,
    /// Sessions that record no time, and go by their file's.
    pub undated: u64,
    /// Sessions of which some transcript is deleted, and counts as it was last read.
    pub kept: u64,
    /// Sessions in which the model worked and no token counts were found.
    pub uncounted: u64,
    /// Sessions with a prompt and no sign of an answer. What they used is unknown too.
    pub unanswered: u64,
    /// Files in which no record fits the descriptor. They are among the skipped ones.
    pub unrecognised: u64,
    pub unreadable_lines: u64,
    pub problems: Vec<Trouble>,
    /// Facts that this host's transcripts never hold.
    pub unrecorded: Vec<Fact>,
    /// Facts that only its sidecar files hold, which a session may lack.
    pub sometimes_recorded: Vec<Fact>,
    /// What else they leave out, in the descriptor's words.
    pub caveats: Vec<String>,
    /// Why the counts of deleted transcripts may be missing.
    pub history_problems: Vec<String>,
    #[serde(skip)]
    pub index_error: Option<String>,
}

/// Each file that was found is in one of the other counts.
#[derive(Clone, Debug, Default, Serialize)]
pub struct Files {
    pub found: u64,
    /// Read whole.
    pub read: u64,
    /// Of other workspaces or sessions, or holding no session, or repeating another file.
    pub skipped: u64,
    /// Read, but for the damaged parts.
    pub cut_short: u64,
    /// Not read, or refused by a strict format.
    pub unreadable: u64,
}

/// What is wrong with one file.
#[derive(Clone, Debug, Serialize)]
pub struct Trouble {
    pub file: String,
    /// Where it first shows.
    pub line: Option<u64>,
    pub reason: String,
}

/// Something that a transcript can tell. Where a host does not, its absence proves nothing.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Fact {
    Tokens,
    Models,
    Prompts,
    ToolCalls,
    ToolResults,
    ExitCodes,
    Compactions,
    ContextSize,
    ContextWindow,
    Commands,
    Edits,
    Skills,
    Roles,
    Servers,
}

impl Fact {
    /// The facts in words, with commas between them; `None` if there are none.
    pub(crate) fn listed(facts: &[Fact]) -> Option<String> {
        let words: Vec<String> = facts.iter().map(|fact| word(fact).replace('_', " ")).collect();
        (!words.is_empty()).then(|| words.join(", "))
    }
}

/// The facts that no rule gives, in the stores that count.
fn unrecorded(host: &Host, sessions: &Sessions, counts: fn(&Store) -> bool) -> Vec<Fact> {
    let rule =
        |test: &dyn Fn(&Rule) -> bool| sessions.stores.iter().any(|it| counts(it) && it.has_rule(test));
    let context = |test: fn(&Context) -> bool| rule(&|rule| rule.context.as_deref().is_some_and(test));
    let reply = |test: fn(&Reply) -> bool| rule(&|rule| rule.reply.as_deref().is_some_and(test));
    let tool = |kind: ToolKind| {
        host.tools().iter().any(|tool| tool.kind.in_sessions() == kind && tool.subject.is_given())
    };
    let facts = [
        (Fact::Tokens, reply(|it| it.input.is_given() || it.output.is_given())),
        (Fact::Models, reply(|it| it.model.is_given())),
        (Fact::Prompts, rule(&|it| it.prompt.is_some())),
        (Fact::ToolCalls, rule(&|it| it.call.is_some())),
        (Fact::ToolResults, rule(&|it| it.result.is_some())),
        (Fact::ExitCodes, rule(&|it| it.result.as_ref().is_some_and(|it| it.exit_code.is_given()))),
        (Fact::Compactions, rule(&|it| it.compaction.is_some())),
        (
            Fact::ContextSize,
            reply(|it| it.input.is_given() && !it.aside) || context(|it| !it.category.is_given()),
        ),
        (Fact::ContextWindow, reply(|it| it.window.is_given()) || context(|it| it.window.is_given())),
        (Fact::Commands, tool(ToolKind::Shell)),
        (Fact::Edits, tool(ToolKind::Edit)),
        (Fact::Skills, tool(ToolKind::Skill)),
        (Fact::Roles, tool(ToolKind::Agent)),
        (Fact::Servers, tool(ToolKind::Mcp)),
    ];
    facts.into_iter().filter(|(_, is_recorded)| !is_recorded).map(|(fact, _)| fact).collect()
}

fn shown(path: &Path, machine: &Machine) -> String {
    machine.show(&machine.key(path))
}

fn explained(Damage { harm, count, .. }: &Damage) -> String {
    let some = |noun: &str| format!("{count} {noun}{}", if *count == 1 { " is" } else { "s are" });
    match harm {
        Harm::Torn => format!("{} cut short or not JSON", some("line")),
        Harm::TooLong => format!("{} over the limit of {} MiB", some("line"), MAX_RECORD_BYTES >> 20),
        Harm::Gap => "records are missing here; those after the gap are left out".into(),
        Harm::TornFrame => "the last compressed frame is cut short".into(),
        Harm::BadFrame => format!("{} damaged", some("compressed frame")),
        Harm::Refused(reason) => format!("refused: {reason}"),
        Harm::Rule(reason) | Harm::Unreadable(reason) => reason.clone(),
    }
}

impl Coverage {
    /// True if every session would show it.
    pub fn records(&self, fact: Fact) -> bool {
        !self.unrecorded.contains(&fact) && !self.sometimes_recorded.contains(&fact)
    }

    pub(super) fn new(
        host: &Host,
        sessions: &Sessions,
        discovery: &Discovery,
        machine: &Machine,
    ) -> Coverage {
        let never = unrecorded(host, sessions, |_| true);
        let mut sometimes_recorded = unrecorded(host, sessions, |store| !store.sidecar);
        sometimes_recorded.retain(|fact| !never.contains(fact));
        let (repeats, unreadable) = (discovery.repeats as u64, discovery.unreadable.len() as u64);
        let trouble = |(path, reason): &(PathBuf, String)| Trouble {
            file: shown(path, machine),
            line: None,
            reason: reason.clone(),
        };
        Coverage {
            files: Files { found: repeats + unreadable, skipped: repeats, unreadable, ..Files::default() },
            problems: discovery.unreadable.iter().map(trouble).collect(),
            host: host.id().to_owned(),
            roots: discovery.roots.iter().map(|root| machine.show(root)).collect(),
            unrecorded: never,
            sometimes_recorded,
            caveats: sessions.caveats.clone(),
            ..Coverage::default()
        }
    }

    /// True if something could not be read, so that finding nothing proves nothing.
    pub fn has_losses(&self) -> bool {
        !self.problems.is_empty() || !self.history_problems.is_empty()
    }

    pub(super) fn count_files(
        &mut self,
        files: &[File],
        outlines: &[(Outline, bool)],
        sessions: &Sessions,
        machine: &Machine,
    ) {
        // For each file that holds a session: whether any that it holds was asked for.
        let mut is_asked = vec![None; files.len()];
        for (outline, asked) in outlines {
            for file in outline.members.iter().map(|member| member.file) {
                // A file that was refused before it named its folder could be of any workspace.
                let may_be = outline.workspace.is_none() && files[file].reading.refusal().is_some();
                is_asked[file] = is_asked[file].max(Some(*asked || may_be));
            }
        }
        let understands_some = files.iter().zip(&is_asked).any(|(file, it)| !file.is_kept && it.is_some());
        for (file, is_asked) in files.iter().zip(is_asked).filter(|(file, _)| !file.is_kept) {
            let store = &sessions.stores[file.found.store];
            let refusal = file.reading.refusal();
            let damage = refusal.map_or(&file.reading.damage[..], std::slice::from_ref);
            let names_a_folder = store.sidecar && file.found.names.folder.is_some();
            self.files.found += 1;
            let tally = match is_asked {
                Some(false) => {
                    self.files.skipped += 1;
                    continue;
                }
                _ if refusal.is_some() => &mut self.files.unreadable,
                _ if !damage.is_empty() => &mut self.files.cut_short,
                None if !names_a_folder => &mut self.files.skipped,
                _ => &mut self.files.read,
            };
            *tally += 1;
            // Hosts leave small files that hold only bookkeeping, and databases with no rows.
            let should_hold_one = !store.sidecar
                && store.container != Container::Sqlite
                && file.found.stamp.size > if understands_some { BOOKKEEPING_BYTES } else { 0 };
            if is_asked.is_none() && damage.is_empty() && should_hold_one {
                self.unrecognised += 1;
                let reason = "no record in it is in a format that the descriptor knows".to_owned();
                self.problems.push(Trouble { file: shown(&file.found.path, machine), line: None, reason });
            }
            for damage in damage {
                self.unreadable_lines +=
                    if matches!(damage.harm, Harm::Torn | Harm::TooLong) { damage.count } else { 0 };
                let line = Some(damage.line).filter(|&line| line > 0);
                self.problems.push(Trouble {
                    file: shown(&file.found.path, machine),
                    line,
                    reason: explained(damage),
                });
            }
        }
    }
}
