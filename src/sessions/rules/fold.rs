//! Applies a store's rules to the records of one file, in order, and mends what a crash left.

use std::cell::OnceCell;
use std::ops::ControlFlow;

use serde::{Deserialize, Serialize};

use super::compile::{Program, Rules};
use super::datum::Datum;
use super::emit::{Emitter, Memory};
use super::field::Scope;
use super::scan::{Frame, Slot};
use crate::descriptor::sessions::{Container, Rule, Strict};
use crate::sessions::Detail;
use crate::sessions::reading::{Harm, Reading};

/// How many places in a torn line are tried as the start of a whole record.
const MAX_RESCUES: usize = 16;

/// What a file's path says.
#[derive(Clone, Debug, Default)]
pub struct Names {
    pub session: Option<String>,
    pub parent: Option<String>,
    pub agent: Option<String>,
    pub folder: Option<String>,
}

impl Names {
    /// The variables that a file starts with.
    pub const VARIABLES: [&str; 2] = ["session", "modified"];
}

pub struct Fold<'a> {
    rules: &'a Rules,
    slots: Vec<Slot>,
    state: State<'a>,
    /// Stop once it is clear where the session ran and how it began.
    peek: bool,
    line: u64,
    /// In a strict format: the number that the next record must have, and the first damaged line.
    sequence: u64,
    damaged_at: Option<u64>,
}

/// All that a fold needs, beside its reading, to go on where it stopped.
#[derive(Serialize, Deserialize)]
pub struct Bookmark {
    variables: Vec<Datum<'static>>,
    fired: Vec<bool>,
    memory: Memory,
    now: i64,
    line: u64,
    sequence: u64,
    damaged_at: Option<u64>,
}

struct State<'a> {
    variables: Vec<Datum<'static>>,
    failure: OnceCell<String>,
    fired: Vec<bool>,
    out: Emitter<'a>,
}

impl<'a> Fold<'a> {
    pub fn new(program: &'a Program, store: usize, names: &Names, modified: i64, detail: Detail) -> Fold<'a> {
        let rules = &program.stores[store];
        let session = names.session.clone().map_or(Datum::Unknown, |id| Datum::Text(id.into()));
        let mut variables = vec![session, Datum::Number(modified as f64)];
        variables.resize(rules.variables, Datum::Unknown);
        let out = Emitter::new(&program.tools, names, rules.store.sidecar, detail);
        let state = State { variables, failure: OnceCell::new(), fired: vec![false; rules.count], out };
        Fold { rules, slots: Vec::new(), state, peek: false, line: 0, sequence: 0, damaged_at: None }
    }

    pub fn peeking(self, peek: bool) -> Fold<'a> {
        let store = &self.rules.store;
        let is_one_log = store.container == Container::Jsonl && !store.sidecar && !store.session.is_given();
        Fold { peek: peek && is_one_log, ..self }
    }

    /// Goes on from where an earlier fold of the same rules over the same file stopped.
    pub fn resume(&mut self, reading: Reading, bookmark: Bookmark) {
        let Bookmark { variables, fired, memory, now, line, sequence, damaged_at } = bookmark;
        let given = Names::VARIABLES.len();
        self.state.variables.splice(given.., variables.into_iter().skip(given));
        self.state.fired = fired;
        self.state.out.resume(reading, memory);
        self.state.out.clock.now = now;
        (self.peek, self.line, self.sequence, self.damaged_at) = (false, line, sequence, damaged_at);
    }

    /// Ends the fold so that another can go on from here. A bookmark is stored, so there is none
    /// while a variable holds what could be a prompt or a command.
    pub fn pause(mut self) -> (Reading, Option<Bookmark>) {
        let is_prose = |value: &Datum<'_>| match value {
            Datum::Text(text) => text.contains(char::is_whitespace),
            Datum::Json(json) => json.iter().any(u8::is_ascii_whitespace),
            _ => false,
        };
        let State { variables, fired, out, .. } = &mut self.state;
        let bookmark = (!variables.iter().any(is_prose)).then(|| Bookmark {
            variables: std::mem::take(variables),
            fired: std::mem::take(fired),
            memory: out.take_memory(),
            now: out.clock.now,
            line: self.line,
            sequence: self.sequence,
            damaged_at: self.damaged_at,
        });
        (self.finish(), bookmark)
    }

    pub fn reading(&mut self) -> &mut Reading {
        &mut self.state.out.reading
    }

    /// Takes the next line, row or document. Breaks when no more is needed.
    pub fn feed(&mut self, line: &[u8]) -> ControlFlow<()> {
        self.line += 1;
        if self.rules.store.container != Container::Text {
            self.records(line);
        } else if let Ok(text) = serde_json::to_vec(String::from_utf8_lossy(line).trim_end()) {
            self.records(&[br#"{"line":"#, &text[..], b"}"].concat());
        }
        let out = &mut self.state.out;
        out.reading.is_partial = self.peek && out.has_begun(self.rules.records_cwd);
        let is_done = out.reading.is_partial || out.reading.refusal().is_some();
        if is_done { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
    }

    /// Passes over a line that cannot be read.
    pub fn lose_line(&mut self, harm: Harm) {
        self.line += 1;
        self.damage(harm);
    }

    fn damage(&mut self, harm: Harm) {
        let line = self.line;
        self.reading().note(harm, line);
        if self.rules.store.strict.is_some() {
            self.damaged_at.get_or_insert(line);
        }
    }

    /// A line is one record, unless a writer died in it and the next one went on in the same line.
    fn records(&mut self, mut rest: &[u8]) {
        while let Some(start) = rest.iter().position(|&byte| byte != 0 && !byte.is_ascii_whitespace()) {
            rest = &rest[start..];
            rest = rest.strip_prefix("\u{feff}".as_bytes()).map_or(rest, <[u8]>::trim_ascii_start);
            let end = match self.rules.shape.scan(rest, &mut self.slots) {
                Ok(end) if matches!(rest[0], b'{' | b'[') => {
                    self.record(rest);
                    end
                }
                _ if rest.is_empty() => return,
                Ok(at) | Err(at) => {
                    self.damage(Harm::Torn);
                    let is_log = self.rules.store.container == Container::Jsonl;
                    let next = is_log.then(|| memchr::memchr(0, rest).or_else(|| self.rescue(rest, at)));
                    next.flatten().unwrap_or(rest.len())
                }
            };
            rest = &rest[end..];
        }
    }

    /// Where a whole record starts that ends the torn `line`: at the tear, or with the same first key.
    fn rescue(&mut self, line: &[u8], tear: usize) -> Option<usize> {
        let at_tear = line.get(..=tear).and_then(|before| memchr::memrchr(b'{', before));
        let opening = memchr::memchr(b':', line).map(|colon| &line[..=colon]);
        let alike = opening.into_iter().flat_map(|opening| memchr::memmem::find_iter(line, opening));
        let end = line.trim_ascii_end().len();
        let mut starts = at_tear.into_iter().chain(alike).filter(|&start| start > 0).take(MAX_RESCUES);
        starts.find(|&start| self.rules.shape.scan(&line[start..], &mut self.slots) == Ok(end - start))
    }

    fn record(&mut self, text: &[u8]) {
        let store = &self.rules.store;
        if store.strict.as_ref().is_some_and(|strict| !self.is_in_order(strict, text)) {
            return;
        }
        let frame = Frame::new(text, &self.slots);
        let State { variables, failure, out, .. } = &mut self.state;
        let scope = Scope { frame, variables, failure };
        if store.session.is_given() {
            let Some(id) = store.session.get(&scope).text() else { return };
            out.enter(&id);
        }
        out.clock.set(&store.time.get(&scope));
        let agent = out.name(&store.agent, &scope);
        self.state.apply(&store.rules, frame, agent);
    }

    fn is_in_order(&mut self, strict: &Strict, text: &[u8]) -> bool {
        let State { variables, failure, .. } = &self.state;
        let scope = Scope { frame: Frame::new(text, &self.slots), variables, failure };
        let commits = strict.commit.all(&scope);
        if let Some(number) = strict.sequence.get(&scope).count() {
            let expected = self.sequence;
            self.sequence = number + strict.span.get(&scope).count().unwrap_or(1);
            if number != expected && self.damaged_at.is_none() {
                self.damage(Harm::Gap);
            }
        }
        if let Some(line) = self.damaged_at.filter(|_| commits) {
            self.reading()
                .refuse(format!("line {line} is damaged or out of order, and the log goes on after it"));
        }
        self.damaged_at.is_none()
    }

    pub fn finish(self) -> Reading {
        let mut reading = self.state.out.finish();
        if let Some(failure) = self.state.failure.into_inner() {
            reading.note(Harm::Rule(failure), 0);
        }
        reading
    }
}

impl State<'_> {
    fn apply(&mut self, rules: &[Rule], frame: Frame<'_>, agent: u32) {
        for rule in rules {
            let scope = Scope { frame, variables: &self.variables, failure: &self.failure };
            let is_spent = rule.once && self.fired[rule.bound.number]
                || !rule.bound.adds_to_totals && self.out.detail == Detail::Totals;
            if is_spent || !rule.matches.all(&scope) || rule.unless.any(&scope) || !rule.when.holds(&scope) {
                continue;
            }
            self.fired[rule.bound.number] = true;
            if let Some(reason) = rule.refuse.bytes(&scope) {
                self.out.reading.refuse(String::from_utf8_lossy(&reason).chars().take(200).collect());
            }
            self.out.clock.set(&rule.time.get(&scope));
            let agent = if rule.agent.is_given() { self.out.name(&rule.agent, &scope) } else { agent };
            if rule.bound.has_events {
                self.out.emit(rule, &scope, agent);
            }
            for (field, &variable) in rule.set.values().zip(&rule.bound.variables) {
                let scope = Scope { frame, variables: &self.variables, failure: &self.failure };
                let value = field.get(&scope);
                if value != self.variables[variable] {
                    self.variables[variable] = value.into_owned();
                }
            }
            match rule.bound.list {
                Some(list) => frame.items(list).for_each(|item| self.apply(&rule.rules, item, agent)),
                None if rule.rules.is_empty() => {}
                None => self.apply(&rule.rules, frame, agent),
            }
        }
    }
}
