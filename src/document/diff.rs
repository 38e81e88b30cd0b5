//! Finds the smallest edits that turn a parsed tree into a wanted value.

use serde_json::{Map, Value};

use super::tree::{Member, Node, Shape};
use super::{Span, value};

/// One node on the way from the root to an edit.
#[derive(Clone)]
pub struct Step<'a> {
    /// The key, or the index as text. Empty for the root.
    pub key: String,
    pub lead: Span,
    pub node: &'a Node,
}

/// A new member, with its key unless it goes into a list.
pub type Addition<'a> = (Option<&'a str>, &'a Value);

pub enum Change<'a> {
    Replace(&'a Value),
    Append(Vec<Addition<'a>>),
    /// Indexes of members, ascending.
    Remove(Vec<usize>),
}

pub struct Edit<'a> {
    /// From the root to the edited node.
    pub trail: Vec<Step<'a>>,
    pub change: Change<'a>,
}

impl<'a> Edit<'a> {
    pub fn last(&self) -> &Step<'a> {
        &self.trail[self.trail.len() - 1]
    }

    pub fn node(&self) -> &'a Node {
        self.last().node
    }

    pub fn parent(&self) -> Option<&Step<'a>> {
        self.trail.iter().nth_back(1)
    }

    pub fn pointer(&self) -> String {
        value::pointer(self.trail[1..].iter().map(|step| &step.key))
    }
}

/// The edits for one round. Removals wait until nothing is left to add, so that a collection is
/// never empty in between and no two edits meet.
pub fn edits<'a>(root: &'a Node, target: &'a Value) -> Vec<Edit<'a>> {
    let trail = vec![Step { key: String::new(), lead: 0..0, node: root }];
    let mut walk = Walk { trail, edits: Vec::new() };
    walk.compare(root, target);
    let (removals, others): (Vec<_>, Vec<_>) =
        walk.edits.into_iter().partition(|edit| matches!(edit.change, Change::Remove(_)));
    if others.is_empty() { removals } else { others }
}

/// The members of a collection, as additions.
pub fn additions(value: &Value) -> Vec<Addition<'_>> {
    match value {
        Value::Object(map) => map.iter().map(|(key, value)| (Some(key.as_str()), value)).collect(),
        Value::Array(items) => items.iter().map(|item| (None, item)).collect(),
        _ => Vec::new(),
    }
}

struct Walk<'a> {
    trail: Vec<Step<'a>>,
    edits: Vec<Edit<'a>>,
}

impl<'a> Walk<'a> {
    fn emit(&mut self, change: Change<'a>) {
        self.edits.push(Edit { trail: self.trail.clone(), change });
    }

    fn compare(&mut self, node: &'a Node, target: &'a Value) {
        let (added, removed) = match (&node.shape, target) {
            (Shape::Scalar(old), new) if old == new => return,
            (Shape::Scalar(Value::Null), new) if value::is_empty_collection(new) => return,
            (Shape::Map, Value::Object(map)) => self.compare_maps(node, map),
            (Shape::List, Value::Array(items)) => self.compare_lists(&node.members, items),
            _ => return self.emit(Change::Replace(target)),
        };
        if !added.is_empty() {
            self.emit(Change::Append(added));
        }
        if !removed.is_empty() {
            self.emit(Change::Remove(removed));
        }
    }

    fn descend(&mut self, key: String, member: &'a Member, target: &'a Value) {
        self.trail.push(Step { key, lead: member.lead.clone(), node: &member.node });
        self.compare(&member.node, target);
        self.trail.pop();
    }

    fn compare_maps(
        &mut self,
        node: &'a Node,
        target: &'a Map<String, Value>,
    ) -> (Vec<Addition<'a>>, Vec<usize>) {
        let mut removed = Vec::new();
        let mut present = foldhash::HashSet::default();
        for (index, member) in node.members.iter().enumerate().rev() {
            if member.is_merge() || !present.insert(member.key.as_str()) {
                continue;
            }
            match target.get(&member.key) {
                Some(value) => self.descend(member.key.clone(), member, value),
                None => removed.push(index),
            }
        }
        removed.reverse();
        let merged = node.merged();
        let added = target
            .iter()
            .filter(|(key, value)| !present.contains(key.as_str()) && merged.get(*key) != Some(value))
            .map(|(key, value)| (Some(key.as_str()), value));
        (added.collect(), removed)
    }

    /// Items that stay keep their bytes; an item that is no longer wanted is changed into the next
    /// new one, or else removed.
    fn compare_lists(
        &mut self,
        members: &'a [Member],
        target: &'a [Value],
    ) -> (Vec<Addition<'a>>, Vec<usize>) {
        let old: Vec<Value> = members.iter().map(|member| member.node.value()).collect();
        let mut removed = Vec::new();
        let mut wanted = target;
        // Where the next wanted item stands, so that a long run of removals searches for it once.
        let mut next_at = None;
        for (index, member) in members.iter().enumerate() {
            if next_at.is_none_or(|at| at < index) {
                next_at = wanted.first().and_then(|next| (index..old.len()).find(|at| old[*at] == *next));
            }
            match wanted.first() {
                Some(_) if next_at == Some(index) => {}
                Some(next) if next_at.is_none() => self.descend(index.to_string(), member, next),
                _ => {
                    removed.push(index);
                    continue;
                }
            }
            wanted = &wanted[1..];
        }
        (wanted.iter().map(|item| (None, item)).collect(), removed)
    }
}
