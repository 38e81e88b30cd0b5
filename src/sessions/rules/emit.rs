//! Turns the events of a rule that fits into rows, and merges the records that repeat one event.

use std::borrow::Cow;

use foldhash::HashMap;

use super::clock::Clock;
use super::field::Scope;
use super::fold::Names;
use super::tools::Tools;
use crate::descriptor::sessions::Field;
use crate::descriptor::sessions::{Call, Child, Outcome, Reply, Rule, SessionFacts, Unique};
use crate::model::ToolKind;
use crate::sessions::Detail;
use crate::sessions::reading::{Body, Count, Part, Reading, Row, hash};

pub struct Emitter<'a> {
    pub reading: Reading,
    tools: &'a Tools,
    pub detail: Detail,
    is_sidecar: bool,
    /// The part that records go to, and in a file of many sessions each one's part.
    current: usize,
    parts: HashMap<String, usize>,
    /// The row of each identity in a part, and of the latest call with each id.
    rows: HashMap<(usize, u64), usize>,
    calls: HashMap<(usize, u64), usize>,
    aliases: HashMap<String, String>,
    pub clock: Clock,
    has_worked: bool,
}

/// One rule on one record.
struct Firing<'a> {
    scope: &'a Scope<'a>,
    unique: Unique,
    agent: u32,
}

impl Firing<'_> {
    fn count(&self, field: &Field) -> Count {
        Count::new(field.get(self.scope).count())
    }

    fn text(&self, field: &Field) -> Option<String> {
        field.get(self.scope).text().map(Cow::into_owned)
    }

    fn id(&self, field: &Field) -> Option<u64> {
        field.bytes(self.scope).map(hash)
    }
}

impl<'a> Emitter<'a> {
    pub fn new(tools: &'a Tools, names: &Names, is_sidecar: bool, detail: Detail) -> Emitter<'a> {
        let Names { session, parent, agent, folder } = names.clone();
        let part = Part { id: session, parent, agent, folder, ..Part::default() };
        Emitter {
            reading: Reading { parts: vec![part], ..Reading::default() },
            tools,
            detail,
            is_sidecar,
            current: 0,
            parts: HashMap::default(),
            rows: HashMap::with_capacity_and_hasher(128, Default::default()),
            calls: HashMap::default(),
            aliases: HashMap::default(),
            clock: Clock::default(),
            has_worked: false,
        }
    }

    fn part(&mut self) -> &mut Part {
        &mut self.reading.parts[self.current]
    }

    /// Sends what follows to the session `id`.
    pub fn enter(&mut self, id: &str) {
        let parts = &mut self.reading.parts;
        self.current = self.parts.get(id).copied().unwrap_or_else(|| {
            parts.push(Part { id: Some(id.to_owned()), folder: parts[0].folder.clone(), ..Part::default() });
            self.parts.insert(id.to_owned(), parts.len() - 1);
            parts.len() - 1
        });
    }

    #[inline]
    pub fn name(&mut self, field: &Field, scope: &Scope<'_>) -> u32 {
        field.bytes(scope).map_or(0, |name| self.part().intern(&name))
    }

    /// True once a fork of this session would have something in common with what has been read.
    pub fn has_begun(&self, needs_cwd: bool) -> bool {
        self.has_worked && (!needs_cwd || self.reading.parts[0].cwd.is_some())
    }

    pub fn emit(&mut self, rule: &Rule, scope: &Scope<'_>, agent: u32) {
        let on = &Firing { scope, unique: rule.unique, agent };
        self.part().is_session = !self.is_sidecar;
        if let Some(facts) = &rule.session {
            self.session(facts, on);
        }
        if let Some(child) = &rule.child {
            self.child(child, on);
        }
        if let Some(prompt) = &rule.prompt {
            let text = (self.detail == Detail::Text).then(|| prompt.text.get(scope).prose("\n"));
            self.add(on, on.id(&prompt.id), Body::Prompt, 0, text.flatten());
        }
        if let Some(reply) = &rule.reply {
            self.reply(reply, on);
        }
        if let Some(call) = &rule.call {
            self.call(call, on);
        }
        if let Some(outcome) = rule.result.as_ref().filter(|_| self.detail > Detail::Totals) {
            self.result(outcome, on);
        }
        if let Some(it) = &rule.compaction {
            let body = Body::Compaction { before: on.count(&it.before), after: on.count(&it.after) };
            self.add(on, on.id(&it.id), body, 0, None);
        }
        if let Some(it) = &rule.context {
            let category = self.name(&it.category, scope);
            self.add(
                on,
                None,
                Body::Context { used: on.count(&it.used), window: on.count(&it.window) },
                category,
                None,
            );
        }
        if let Some((name, model)) =
            rule.alias.as_ref().and_then(|it| on.text(&it.name).zip(on.text(&it.model)))
        {
            self.part().rename(&name, &model);
            self.aliases.insert(name, model);
        }
    }

    fn session(&mut self, facts: &SessionFacts, on: &Firing<'_>) {
        let now = self.clock.now;
        let part = self.part();
        for (known, field) in
            [(&mut part.cwd, &facts.cwd), (&mut part.parent, &facts.parent), (&mut part.role, &facts.role)]
        {
            if known.is_none() && field.is_given() {
                *known = on.text(field);
            }
        }
        let other_than = |own: &Option<String>, field: &Field| {
            let id = field.bytes(on.scope).filter(|id| own.as_deref().map(str::as_bytes) != Some(id))?;
            Some(String::from_utf8_lossy(&id).into_owned())
        };
        part.id = other_than(&part.id, &facts.id).or(part.id.take());
        part.forked_from = other_than(&part.id, &facts.forked_from).or(part.forked_from.take());
        part.started = part.started.or_else(|| facts.started.get(on.scope).time());
        part.is_unfinished = facts.unfinished.get(on.scope).flag().unwrap_or(part.is_unfinished);
        part.last_seen = part.last_seen.max(now);
    }

    fn child(&mut self, child: &Child, on: &Firing<'_>) {
        let (id, role, parent) = (on.text(&child.id), on.text(&child.role), self.part().id.clone());
        let tokens_in_parent = child.tokens_in_parent;
        self.reading.parts.push(Part { id, role, parent, tokens_in_parent, ..Part::default() });
    }

    /// Adds a row, or finds the one that this repeats. Gives its index, and whether it is new.
    fn add(
        &mut self,
        on: &Firing<'_>,
        id: Option<u64>,
        body: Body,
        name: u32,
        text: Option<String>,
    ) -> (usize, bool) {
        let time = if on.unique == Unique::WithTime { self.clock.now } else { 0 };
        let id = id.map_or(0, |id| hash((id, time, std::mem::discriminant(&body))));
        let part = &mut self.reading.parts[self.current];
        let next = part.rows.len();
        let index = if id == 0 { next } else { *self.rows.entry((self.current, id)).or_insert(next) };
        if index == next {
            let text = text.map_or(0, |text| part.keep(text));
            let among_forks = on.unique == Unique::AmongForks;
            part.rows.push(Row { id, among_forks, time: self.clock.now, agent: on.agent, name, text, body });
        }
        (index, index == next)
    }

    fn reply(&mut self, reply: &Reply, on: &Firing<'_>) {
        let lanes = [&reply.input, &reply.cache_read, &reply.cache_write, &reply.output];
        let [mut input, read, write, output] = lanes.map(|lane| lane.get(on.scope).count());
        let cached = read.unwrap_or(0) + write.unwrap_or(0);
        if reply.input_includes_cache.get(on.scope).flag() == Some(true) {
            input = input.map(|input| input.saturating_sub(cached));
        }
        // No model call is free: a host that writes zeros is hiding the counts.
        let is_counted = cached + input.unwrap_or(0) + output.unwrap_or(0) > 0;
        let tokens = [input, read, write, output].map(|lane| Count::new(lane.filter(|_| is_counted)));
        let body = Body::Reply { tokens, window: on.count(&reply.window), is_aside: reply.aside };
        let (id, model) = (on.id(&reply.id), self.name(&reply.model, on.scope));
        self.has_worked |= id.is_some();
        if let (index, false) = self.add(on, id, body, model, None) {
            let row = &mut self.part().rows[index];
            row.name = if model == 0 { row.name } else { model };
            row.body = if is_counted { body } else { row.body };
        }
    }

    fn call(&mut self, call: &Call, on: &Firing<'_>) {
        let meaning = (self.detail >= Detail::Actions).then(|| call.name.get(on.scope).text()).flatten();
        let meaning = meaning.and_then(|name| self.tools.classify(&name, &call.input.get(on.scope)));
        let (kind, subject) = meaning.unwrap_or((ToolKind::Other, None));
        let (id, name) = (on.id(&call.id), self.name(&call.name, on.scope));
        let (index, _) = self.add(on, id, Body::Call { kind, failed: None, exit_code: None }, name, subject);
        if let Some(id) = id.filter(|_| self.detail > Detail::Totals) {
            self.calls.insert((self.current, id), index);
        }
    }

    fn result(&mut self, outcome: &Outcome, on: &Firing<'_>) {
        let Some(&index) = on.id(&outcome.id).and_then(|id| self.calls.get(&(self.current, id))) else {
            return;
        };
        let now = self.clock.now;
        let part = self.part();
        part.last_seen = part.last_seen.max(now);
        if let Body::Call { failed, exit_code, .. } = &mut part.rows[index].body {
            *exit_code = outcome.exit_code.get(on.scope).number().map(|code| code as i64).or(*exit_code);
            // Any sign of failure outweighs a sign of success.
            *failed = (*failed).max(outcome.failed.get(on.scope).flag()).max(exit_code.map(|code| code != 0));
        }
    }

    pub fn finish(mut self) -> Reading {
        for part in &mut self.reading.parts {
            self.aliases.iter().for_each(|(name, model)| part.rename(name, model));
            part.rows.shrink_to_fit();
        }
        self.reading
    }
}
