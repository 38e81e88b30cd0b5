//! An entry of a host's file of rules, and how it bears on our rules and on other entries.

use serde_json::Value;

use super::matching::same_pattern_key;
use crate::descriptor::Spelling;
use crate::document::value;
use crate::model::artifact::Slot;
use crate::model::permissions::{Decision, Rule, RuleKind};

/// One rule as it stands in a host's file.
#[derive(Clone, Debug, PartialEq)]
pub struct Entry {
    /// [`Slot::Region`] for a line of text.
    pub slot: Slot,
    pub value: Value,
}

impl Entry {
    fn text(&self) -> &str {
        match &self.slot {
            Slot::Item { id, .. } => id,
            slot => slot.keys().last().map_or("", String::as_str),
        }
    }

    /// True if both stand in one list or map, and their wildcards may fit the same call.
    pub fn may_meet(&self, other: &Entry) -> bool {
        let [(start, end), (other_start, other_end)] = [self, other].map(|entry| {
            let mut fixed = entry.text().split(['*', '?']);
            let start = fixed.next().unwrap_or_default();
            (start, fixed.next_back().unwrap_or(start))
        });
        self.holder() == other.holder()
            && (start.starts_with(other_start) || other_start.starts_with(start))
            && (end.ends_with(other_end) || other_end.ends_with(end))
    }

    pub fn position_in(&self, root: &Value) -> Option<usize> {
        match value::get(root, self.holder())? {
            Value::Array(items) => items.iter().position(|item| *item == self.value),
            map => map.as_object()?.keys().position(|key| key == self.text()),
        }
    }

    /// The keys that lead to the list or the map that holds it.
    pub fn holder(&self) -> &[String] {
        match &self.slot {
            Slot::Entry(keys) => &keys[..keys.len().saturating_sub(1)],
            slot => slot.keys(),
        }
    }
}

/// A rule that was found in a host's file.
pub struct Reading<'a> {
    pub rule: Rule,
    pub spelling: &'a Spelling,
    /// The entry fits fewer calls than the rule does.
    pub is_narrower: bool,
    /// How much of the entry is its form's own text. Of two readings, the one that explains more was meant.
    pub explained: usize,
}

/// An entry of a host's file, and the rule that it is, if we have one like it.
pub struct Found<'a> {
    pub entry: Entry,
    /// The entry as people would name it.
    pub text: String,
    pub decision: Decision,
    /// For a shell rule, even one that we have no rule for: its command with the host's wildcards.
    pub command: Option<String>,
    /// The kinds of rule whose form it has, even if we cannot read it.
    pub kinds: Vec<RuleKind>,
    /// Its place in its list or map, where order decides.
    pub position: Option<usize>,
    pub reading: Option<Reading<'a>>,
}

impl Found<'_> {
    pub fn stands_for(&self, rule: &Rule) -> bool {
        let Some(Reading { rule: own, .. }) = &self.reading else { return false };
        let is_same_path = || own.kind.is_about_files() && same_pattern_key(own) == same_pattern_key(rule);
        (own.decision, own.kind) == (rule.decision, rule.kind)
            && (own.pattern == rule.pattern || is_same_path())
    }

    /// True if an entry that we cannot read names the program or server of `rule`, and does not go on
    /// with other words.
    pub fn mentions(&self, rule: &Rule) -> bool {
        fn words(text: &str) -> Vec<&str> {
            text.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty()).collect()
        }
        if !self.kinds.contains(&rule.kind) || is_regex(&self.text) {
            return false;
        }
        let (wanted, all) = (words(&rule.pattern), words(&self.text));
        let fixed = words(self.text.split(['*', '?']).next().unwrap_or_default());
        let Some(start) = fixed.iter().position(|word| Some(word) == wanted.first()) else { return false };
        wanted.iter().zip(&fixed[start..]).all(|(word, own)| word.starts_with(own))
            || wanted.iter().all(|word| all.contains(word))
    }

    /// True if the entry has wildcards that may fit some of the calls that `pattern` fits. A lone `*` is a
    /// default, which other rules are meant to override.
    pub fn may_overlap(&self, pattern: &str) -> bool {
        let text = self.command.as_ref().unwrap_or(&self.text);
        if is_regex(text) {
            return regex_may_fit(text, pattern);
        }
        let start = text.split(['*', '?']).next().unwrap_or_default();
        self.text != "*" && (start.starts_with(pattern) || pattern.starts_with(start.trim_end()))
    }
}

/// Where a host takes a regular expression for a command, it stands between slashes.
pub fn is_regex(command: &str) -> bool {
    command.starts_with('/') && (command.ends_with('/') || command.ends_with("/i"))
}

/// False only if `regex` is held to the start of a line, and opens with other words than `command`.
fn regex_may_fit(regex: &str, command: &str) -> bool {
    let Some(anchored) = regex.strip_prefix("/^") else { return true };
    let spaced = anchored.replace(r"\s+", " ");
    let start = spaced.split(|c: char| !c.is_alphanumeric() && !" -".contains(c)).next().unwrap_or_default();
    let program = command.split(' ').next().unwrap_or(command);
    let opens_alike = start.starts_with(command) || command.starts_with(start.trim_end());
    if anchored.contains('|') { anchored.contains(program) } else { opens_alike }
}
