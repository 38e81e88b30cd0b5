//! Sessions and their events, in no host's terms.

use jiff::Timestamp;
use serde::Serialize;

use super::coverage::Coverage;
use super::reading::{Body, Count, Part, Row};
use crate::model::ToolKind;

/// What a [`Query`](super::Query) found.
#[derive(Debug, Default)]
pub struct History {
    /// The earliest first.
    pub sessions: Vec<Session>,
    /// One for each host that was looked at.
    pub coverage: Vec<Coverage>,
}

/// One conversation, with its subagents. A fork is a session, without what it copied.
#[derive(Debug, Serialize)]
pub struct Session {
    pub host: String,
    pub id: String,
    /// The folder that it ran in.
    pub workspace: Option<String>,
    /// The host kept only a lossy name of the folder, and this workspace has that name.
    pub workspace_is_inferred: bool,
    pub forked_from: Option<String>,
    pub started: Timestamp,
    /// Its last activity.
    pub ended: Timestamp,
    /// The host marks the end of each turn, and the last has none.
    pub is_unfinished: bool,
    #[serde(skip)]
    pub(super) records_tokens: bool,
    #[serde(skip)]
    pub(super) parts: Vec<Part>,
}

#[derive(Clone, Copy, Debug, Serialize)]
pub struct Event<'a> {
    pub time: Timestamp,
    /// The role or name of the subagent that it belongs to.
    pub agent: Option<&'a str>,
    /// A reply's model. For other events, that of the reply before, or else of the first.
    pub model: Option<&'a str>,
    #[serde(flatten)]
    pub what: What<'a>,
}

/// What happened. `None` always means that it was not recorded, or not asked for.
#[derive(Clone, Copy, Debug, Serialize)]
#[serde(tag = "event", rename_all = "snake_case")]
pub enum What<'a> {
    /// `text` needs [`Detail::Text`](super::Detail), and can hold secrets.
    Prompt { text: Option<&'a str> },
    /// A model call. `context` is all that was sent to it, and `window` the most that could be.
    Reply { tokens: Tokens, context: Option<u64>, window: Option<u64> },
    /// `kind` and `subject` need [`Detail::Actions`](super::Detail). The subject is a command or a
    /// path, which can hold secrets, or the name of a skill, role or server.
    ToolCall {
        tool: Option<&'a str>,
        kind: ToolKind,
        subject: Option<&'a str>,
        failed: Option<bool>,
        exit_code: Option<i64>,
    },
    /// The tokens in the context before and after.
    Compaction { before: Option<u64>, after: Option<u64> },
    /// The host's own measurement of the context, or of one category in it. It is not spend.
    Context { category: Option<&'a str>, context: Option<u64>, window: Option<u64> },
}

/// Four lanes that do not overlap. Output includes reasoning.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
pub struct Tokens {
    pub input: Option<u64>,
    pub cache_read: Option<u64>,
    pub cache_write: Option<u64>,
    pub output: Option<u64>,
}

impl Tokens {
    pub fn lanes(self) -> [Option<u64>; 4] {
        [self.input, self.cache_read, self.cache_write, self.output]
    }

    /// The sum of the lanes that are known.
    pub fn total(self) -> Option<u64> {
        self.lanes().into_iter().flatten().reduce(u64::saturating_add)
    }
}

impl From<[Option<u64>; 4]> for Tokens {
    fn from([input, cache_read, cache_write, output]: [Option<u64>; 4]) -> Tokens {
        Tokens { input, cache_read, cache_write, output }
    }
}

impl std::ops::AddAssign for Tokens {
    /// A lane stays unknown until some count for it is known.
    fn add_assign(&mut self, other: Tokens) {
        let (ours, theirs) = (self.lanes(), other.lanes());
        let add =
            |lane: usize| theirs[lane].map(|it| it.saturating_add(ours[lane].unwrap_or(0))).or(ours[lane]);
        *self = std::array::from_fn(add).into();
    }
}

pub(super) fn at(milliseconds: i64) -> Timestamp {
    Timestamp::from_millisecond(milliseconds).unwrap_or(Timestamp::MAX)
}

impl Session {
    /// The events in the query's period: those of the session itself, then each subagent's.
    pub fn events(&self) -> impl Iterator<Item = Event<'_>> {
        self.parts.iter().flat_map(Part::events)
    }

    /// The same events, in order of time.
    pub fn timeline(&self) -> Vec<Event<'_>> {
        let mut events: Vec<Event<'_>> = self.events().collect();
        events.sort_by_key(|event| event.time);
        events
    }
}

impl Part {
    pub(super) fn events(&self) -> impl Iterator<Item = Event<'_>> {
        let is_reply = |row: &Row| matches!(row.body, Body::Reply { .. });
        let mut model = self.rows.iter().find(|row| is_reply(row)).and_then(|row| self.name(row.name));
        self.rows.iter().map(move |row| {
            if is_reply(row) {
                model = self.name(row.name);
            }
            let agent = self.agent.as_deref().or(self.name(row.agent));
            Event { time: at(row.time), agent, model, what: self.what(row) }
        })
    }

    fn what(&self, row: &Row) -> What<'_> {
        let (name, text) = (self.name(row.name), self.text(row.text));
        match row.body {
            Body::Prompt => What::Prompt { text },
            Body::Reply { tokens, window, is_aside } => {
                let tokens = Tokens::from(tokens.map(Count::get));
                let sent = Tokens { output: None, ..tokens }.total();
                What::Reply { tokens, context: sent.filter(|_| !is_aside), window: window.get() }
            }
            Body::Call { kind, failed, exit_code } => {
                What::ToolCall { tool: name, kind, subject: text, failed, exit_code }
            }
            Body::Compaction { before, after } => {
                What::Compaction { before: before.get(), after: after.get() }
            }
            Body::Context { used, window } => {
                What::Context { category: name, context: used.get(), window: window.get() }
            }
        }
    }
}
