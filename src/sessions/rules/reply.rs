//! Turns a rule's `reply` into a row: its counts, what it was billed by, and which reply it belongs to.

use super::emit::{Emitter, Firing};
use crate::descriptor::sessions::{Field, Reply, Unique};
use crate::sessions::reading::{Body, Count, MAX_COUNT, Row, Terms};

/// What the models' APIs call their ordinary tier and region.
const ORDINARY: [&[u8]; 5] = [b"standard", b"default", b"auto", b"global", b"not_available"];

type Lanes = [Option<u64>; 4];

/// All of them are unknown if none is above zero. No model call is free: such a host hides its counts.
fn lanes(reply: &Reply, on: &Firing<'_>) -> Lanes {
    let fields = [&reply.input, &reply.cache_read, &reply.cache_write, &reply.output];
    let [mut input, read, write, output] = fields.map(|field| field.get(on.scope).count());
    let cached = read.unwrap_or(0) + write.unwrap_or(0);
    if reply.input_includes_cache.get(on.scope).flag() == Some(true) {
        input = input.map(|input| input.saturating_sub(cached));
    }
    if cached + input.unwrap_or(0) + output.unwrap_or(0) == 0 {
        return [None; 4];
    }
    [input, read, write, output]
}

fn counts(row: &Row) -> [u64; 4] {
    match row.body {
        Body::Reply { tokens, .. } => tokens.map(|lane| lane.get().unwrap_or(0)),
        _ => [0; 4],
    }
}

fn sum<'a>(rows: impl Iterator<Item = &'a Row>) -> [u64; 4] {
    rows.map(counts).fold([0; 4], |sum, row| std::array::from_fn(|lane| sum[lane].saturating_add(row[lane])))
}

/// A reply whose counts stand for more or less than one request.
fn share(tokens: [u64; 4]) -> Body {
    let tokens = tokens.map(|lane| Count::new(Some(lane.min(MAX_COUNT))));
    Body::Reply { tokens, window: Count::default(), is_aside: true, terms: 0 }
}

impl Emitter<'_> {
    pub(super) fn reply(&mut self, reply: &Reply, on: &Firing<'_>) {
        let lanes = lanes(reply, on);
        let (id, model) = (on.id(&reply.id), self.name(&reply.model, on.scope));
        self.memory.has_worked |= id.is_some();
        if reply.running_total {
            return self.fill_from_total(lanes.map(|lane| lane.unwrap_or(0)), id, model, on);
        }
        let (tokens, window) = (lanes.map(Count::new), on.count(&reply.window));
        let body = |terms: u32| Body::Reply { tokens, window, is_aside: reply.aside, terms };
        let identity = match id {
            Some(id) if on.unique == Unique::Reused => self.reused_identity(id, &body(0), reply, on),
            _ => self.identity(on, id, &body(0)),
        };
        let index = self.add_as(on, identity, body(0), model, None);
        let terms = self.terms(reply, on);
        let part = self.part();
        let row = &mut part.rows[index];
        if model != 0 {
            row.name = model;
        }
        // The last counts of a reply hold.
        if lanes == [None; 4] {
            return;
        } else if terms == Terms::default() {
            row.body = body(0);
            return;
        }
        if part.terms.last() != Some(&terms) {
            part.terms.push(terms);
        }
        row.body = body(part.terms.len() as u32);
    }

    fn terms(&mut self, reply: &Reply, on: &Firing<'_>) -> Terms {
        let some = |field: &Field| Count::new(field.get(on.scope).count().filter(|&count| count > 0));
        let nanodollars = reply.cost_usd.get(on.scope).number().map(|dollars| (dollars * 1e9).round() as u64);
        let mut name = |field: &Field| match field.bytes(on.scope) {
            Some(name) if !ORDINARY.contains(&&name[..]) => self.part().intern(&name),
            _ => 0,
        };
        Terms {
            cache_write_1h: some(&reply.cache_write_1h),
            request_size: some(&reply.request_size),
            web_searches: some(&reply.web_searches),
            nanodollars: Count::new(nanodollars.filter(|cost| (1..=MAX_COUNT).contains(cost))),
            tier: name(&reply.tier),
            region: name(&reply.region),
        }
    }

    /// The records of one reply were all sent the same input, and that of the next reply is larger.
    fn reused_identity(&mut self, id: u64, body: &Body, reply: &Reply, on: &Firing<'_>) -> u64 {
        let size = |body: &Body| body.sent().filter(|&size| size > 0);
        let mut identity = self.identity(on, Some(id), body);
        if let Some(last) = self.memory.reused.get(&id).and_then(|&identity| self.row(identity)) {
            let is_other_size = size(&last.body).zip(size(body)).is_some_and(|(one, other)| one != other);
            if !is_other_size || reply.continues.get(on.scope).flag() == Some(true) {
                return last.id;
            } else if last.time == self.clock.now {
                identity = self.identity(on, Some(id ^ size(body).unwrap_or(0)), body);
            }
        }
        self.memory.reused.insert(id, identity);
        identity
    }

    /// Gives what the model's replies so far leave unexplained to the last one that has no input.
    fn fill_from_total(&mut self, total: [u64; 4], id: Option<u64>, model: u32, on: &Firing<'_>) {
        if total == [0; 4] {
            return;
        }
        let is_open = |row: &Row| {
            let is_reply = matches!(row.body, Body::Reply { .. });
            is_reply && row.body.sent().is_none() && (row.name == model || row.name == 0)
        };
        let part = self.part();
        let is_one_request = |terms: u32| part.terms(terms).is_some_and(|it| it.request_size.get().is_some());
        // A request of its own beside the conversation, such as a compaction, is in no total.
        let is_in_total = |row: &&Row| match row.body {
            Body::Reply { is_aside: true, terms, .. } if is_one_request(terms) => false,
            Body::Reply { .. } => row.name == model || is_open(row),
            _ => false,
        };
        let last_open = part.rows.iter().rposition(is_open);
        let mut known = sum(part.rows.iter().filter(is_in_total));
        let has_restarted = total[3] < known[3] || total[..3].iter().sum::<u64>() < known[..3].iter().sum();
        if has_restarted && last_open.is_some() {
            known = sum(part.rows.iter().filter(|row| is_open(row)));
        }
        let rest: [u64; 4] = std::array::from_fn(|lane| total[lane].saturating_sub(known[lane]));
        let Some(last) = last_open else {
            let has_own_counts = |row: &Row| matches!(row.body, Body::Reply { is_aside: false, .. });
            if rest != [0; 4] && !part.rows.iter().any(|row| row.name == model && has_own_counts(row)) {
                self.add_as(on, self.identity(on, id, &share(rest)), share(rest), model, None);
            }
            return;
        };
        for (index, row) in part.rows.iter_mut().enumerate().filter(|(_, row)| is_open(row)) {
            let (own, more) = (counts(row), if index == last { rest } else { [0; 4] });
            row.body = share(std::array::from_fn(|lane| own[lane] + more[lane]));
            row.name = model;
        }
    }
}
