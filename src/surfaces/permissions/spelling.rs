//! Spells a rule in a host's dialect, and reads it back from the same templates.

use std::collections::BTreeMap;

use serde_json::{Value, json};

use super::entry::{Entry, Found, Reading, is_regex};
use super::load::pattern_problem;
use super::matching::has_exception;
use crate::base::globs::alternatives;
use crate::base::template;
use crate::descriptor::{Order, Permissions, RuleEntry, Spelling};
use crate::document::value;
use crate::model::artifact::Slot;
use crate::model::permissions::{Anchor, Decision, PathPattern, Rule, RuleKind};

/// The names that a spelling's text can use.
pub const HOLES: [&str; 11] =
    ["command", "words", "regex", "program", "first", "rest", "path", "host", "server", "tool", "one_tool"];

type Holes = BTreeMap<&'static str, String>;

fn fill_text(source: &str, holes: &Holes) -> Option<String> {
    template::render(source, &minijinja::Value::from(holes.clone())).ok()
}

/// A template to be read backwards: its literal parts, and the hole after each but the last.
pub struct Reverse {
    literals: Vec<String>,
    holes: Vec<&'static str>,
}

impl Reverse {
    /// Letters alone pass unchanged through the filters that a template may use.
    const MARK: &str = "QQQ";

    pub fn new(source: &str, names: &[&'static str]) -> Option<Reverse> {
        let marks = names.iter().map(|name| (*name, format!("{0}{name}{0}", Reverse::MARK))).collect();
        let marked = fill_text(source, &marks)?;
        let parts = || marked.split(Reverse::MARK);
        let known = |name: &str| names.iter().copied().find(|it| *it == name);
        let holes = parts().skip(1).step_by(2).map(known).collect::<Option<_>>()?;
        Some(Reverse { literals: parts().step_by(2).map(String::from).collect(), holes })
    }

    /// What each hole must be for the template to give `text`.
    pub fn read(&self, text: &str) -> Option<Holes> {
        let (first, later) = self.literals.split_first()?;
        let mut rest = text.strip_prefix(first.as_str())?;
        let mut found = Holes::new();
        for (index, (hole, after)) in self.holes.iter().zip(later).enumerate() {
            let is_last = index + 1 == later.len();
            let (value, tail) =
                if is_last { (rest.strip_suffix(after.as_str())?, "") } else { rest.split_once(after)? };
            found.insert(hole, value.to_owned());
            rest = tail;
        }
        rest.is_empty().then_some(found)
    }
}

impl Spelling {
    pub fn is_for(&self, decision: Decision) -> bool {
        self.only.is_empty() || self.only.contains(&decision)
    }

    /// `None` if the host has no way to start a path where `pattern` starts.
    fn holes(&self, pattern: &str) -> Option<Holes> {
        let text = |name: &'static str, value: &str| (name, value.to_owned());
        Some(match self.kind {
            RuleKind::Shell => {
                let words =
                    json!(pattern.split(' ').collect::<Vec<_>>()).to_string().replace("\",\"", "\", \"");
                let mut holes = Holes::from([
                    text("command", pattern),
                    ("words", words),
                    ("regex", regex_lite::escape(pattern)),
                ]);
                match pattern.split_once(' ') {
                    Some((first, rest)) => holes.extend([text("first", first), text("rest", rest)]),
                    None => holes.extend([text("program", pattern)]),
                }
                holes
            }
            RuleKind::Read | RuleKind::Write => {
                let PathPattern { anchor, glob } = PathPattern::parse(pattern);
                [("path", fill_text(self.paths.get(&anchor)?.first()?, &[("glob", glob)].into())?)].into()
            }
            RuleKind::Web => [text("host", pattern)].into(),
            RuleKind::Tools => {
                let (server, tool) = pattern.split_once('/')?;
                let mut holes = Holes::from([text("server", server), text("tool", tool)]);
                holes.extend((tool != "*").then(|| text("one_tool", tool)));
                holes
            }
        })
    }

    /// The inverse of [`Spelling::holes`].
    fn pattern(&self, holes: &Holes) -> Option<String> {
        let hole = |name: &str| holes.get(name).cloned();
        let pattern = match self.kind {
            RuleKind::Shell => {
                let words = || serde_json::from_str::<Vec<String>>(&hole("words")?.replace('\'', "\"")).ok();
                let listed =
                    || words().filter(|all| all.iter().all(|it| !it.contains(' '))).map(|it| it.join(" "));
                let unescaped = || {
                    let regex = hole("regex")?;
                    Some(regex.replace('\\', "")).filter(|plain| regex_lite::escape(plain) == regex)
                };
                let joined = || Some(format!("{} {}", hole("first")?, hole("rest")?));
                hole("command")
                    .or(hole("program"))
                    .or_else(listed)
                    .or_else(unescaped)
                    .or_else(joined)
                    .filter(|it| !is_regex(it))?
            }
            RuleKind::Read | RuleKind::Write => self.path_pattern(&hole("path")?)?,
            RuleKind::Web => hole("host")?,
            RuleKind::Tools => {
                format!("{}/{}", hole("server")?, hole("tool").or(hole("one_tool")).unwrap_or("*".to_owned()))
            }
        };
        pattern_problem(self.kind, &pattern).is_none().then_some(pattern)
    }

    fn path_pattern(&self, path: &str) -> Option<String> {
        let forms = self.paths.iter().flat_map(|(anchor, forms)| forms.iter().map(|form| (*anchor, form)));
        let readings = forms.filter_map(|(anchor, form)| {
            Some((anchor, Reverse::new(form, &["glob"])?.read(path)?.remove("glob")?))
        });
        // `//etc` also starts with `/`, so the form that explains the most is the one that was meant.
        let (anchor, glob) = readings.min_by_key(|(_, glob)| glob.len())?;
        Some(match anchor {
            Anchor::Anywhere if glob == path || !glob.contains('/') => glob,
            Anchor::Anywhere => format!("**/{glob}"),
            anchor => PathPattern { anchor, glob }.to_string(),
        })
    }
}

/// One entry that a rule needs.
pub struct Spelled<'a> {
    pub spelling: &'a Spelling,
    pub entry: Entry,
}

/// No host takes exceptions. Without them an allow would be wider, and a deny would be in the way.
pub fn depends_on_exception(rule: &Rule) -> bool {
    !rule.exceptions.is_empty() && (rule.decision == Decision::Allow || has_exception(rule))
}

impl Permissions {
    fn entry_of<'a>(&'a self, spelling: &'a Spelling) -> &'a RuleEntry {
        spelling.entry.as_ref().unwrap_or(&self.entry)
    }

    fn entry(&self, spelling: &Spelling, decision: Decision, text: &str) -> Option<Entry> {
        let word = self.decisions.get(&decision)?;
        let context = minijinja::context!(rule => text, decision => minijinja::value::Serde(word));
        if let Some(line) = &spelling.line {
            return Some(Entry { slot: Slot::Region, value: template::render(line, &context).ok()?.into() });
        }
        let shape = self.entry_of(spelling);
        let keys = template::render_all(&shape.at, &context).ok()?;
        if is_map(shape) {
            return Some(Entry { slot: Slot::Entry(keys), value: word.clone() });
        }
        let value =
            shape.item.as_ref().map_or(Ok(text.into()), |item| template::fill(item, &context)).ok()?;
        Some(Entry { slot: Slot::Item { list: keys, key: rule_path(shape), id: text.to_owned() }, value })
    }

    pub fn is_decision(&self, value: &Value) -> bool {
        self.decisions.values().any(|word| word == value)
    }

    /// The strictest decision that a value names anywhere. One that names none may be the strictest of all.
    fn decision_in(&self, value: &Value) -> Option<Decision> {
        let scalars = value::scalars(value);
        let named = self.decisions.iter().rfind(|(_, word)| scalars.iter().any(|(_, it)| it == word));
        named.or(self.decisions.last_key_value()).map(|(decision, _)| *decision)
    }

    /// The entries that make up `rule`. None if the host cannot take all of it.
    pub fn spell(&self, rule: &Rule) -> Vec<Spelled<'_>> {
        if depends_on_exception(rule) {
            return Vec::new();
        }
        let spellings = || self.rules.iter().filter(|it| it.kind == rule.kind && it.is_for(rule.decision));
        let mut all = Vec::new();
        for pattern in alternatives(&rule.pattern) {
            let before = all.len();
            let PathPattern { anchor, glob } = PathPattern::parse(&pattern);
            let allows_one_name =
                rule.decision == Decision::Allow && anchor == Anchor::Project && !glob.contains('/');
            let narrow_enough = spellings().filter(|it| !(allows_one_name && it.names_fit_anywhere));
            all.extend(narrow_enough.filter_map(|spelling| {
                let text = fill_text(&spelling.text, &spelling.holes(&pattern)?)?;
                Some(Spelled { spelling, entry: self.entry(spelling, rule.decision, &text)? })
            }));
            if all.len() == before {
                return Vec::new();
            }
        }
        all
    }

    /// Every rule that stands in a structured file, or in the text of a file of lines.
    pub fn read(&self, root: &Value) -> Vec<Found<'_>> {
        let mut found: indexmap::IndexMap<(Slot, String), Found<'_>> = indexmap::IndexMap::new();
        for spelling in self.rules.iter().filter(|spelling| !spelling.write_only) {
            let same = [&spelling.text].into_iter().chain(&spelling.wider).map(|form| (form, false));
            let forms: Vec<(Reverse, bool)> = same
                .chain(spelling.narrower.iter().map(|form| (form, true)))
                .filter_map(|(form, is_narrower)| Some((Reverse::new(form, &HOLES)?, is_narrower)))
                .collect();
            for &decision in self.decisions.keys() {
                for (text, entry, is_plain) in self.entries_in(root, spelling, decision) {
                    let has_form = forms.iter().any(|(form, _)| form.read(&text).is_some());
                    let position = self.order.and_then(|_| entry.position_in(root));
                    let mut readings = forms.iter().filter(|_| is_plain && spelling.is_for(decision));
                    let reading = readings.find_map(|(form, is_narrower)| {
                        let rule = Rule::new(decision, spelling.kind, &spelling.pattern(&form.read(&text)?)?);
                        let explained = form.literals.iter().map(String::len).sum();
                        Some(Reading { rule, spelling, is_narrower: *is_narrower, explained })
                    });
                    let command = forms.iter().find_map(|(form, _)| form.read(&text)?.remove("command"));
                    let key = (entry.slot.clone(), entry.value.to_string());
                    let known = found.entry(key).or_insert(Found {
                        entry,
                        text,
                        decision,
                        command: None,
                        kinds: Vec::new(),
                        position,
                        reading: None,
                    });
                    known.kinds.extend(has_form.then_some(spelling.kind));
                    known.command = known.command.take().or(command);
                    known.reading =
                        reading.into_iter().chain(known.reading.take()).max_by_key(|it| it.explained);
                }
            }
        }
        found.into_values().collect()
    }

    /// The text of each entry that has this decision, and whether the entry holds no more than ours would.
    fn entries_in(
        &self,
        root: &Value,
        spelling: &Spelling,
        decision: Decision,
    ) -> Vec<(String, Entry, bool)> {
        let (shape, word) = (self.entry_of(spelling), &self.decisions[&decision]);
        let entry = |text: &str| self.entry(spelling, decision, text);
        if let Some(pattern) = spelling.finds.as_deref().and_then(|it| regex_lite::Regex::new(it).ok()) {
            let rules = pattern.captures_iter(root.as_str().unwrap_or_default()).filter_map(|groups| {
                let written = groups.name("decision").map(|it| it.as_str());
                let known = written.map_or(groups.name("rule").map(|_| Decision::Allow), |written| {
                    self.decisions.iter().find(|(_, word)| **word == written).map(|(decision, _)| *decision)
                });
                // A decision that cannot be read may be the strictest.
                let text = groups.name("rule").or(groups.get(0))?.as_str();
                let is_meant = known.unwrap_or(Decision::Deny) == decision;
                is_meant.then(|| Some((text.to_owned(), entry(text)?, known.is_some())))?
            });
            return rules.collect();
        }
        let Some(example) = entry("rule") else { return Vec::new() };
        let keys = example.slot.keys();
        if is_map(shape) {
            let map = value::get(root, &keys[..keys.len() - 1]).and_then(Value::as_object);
            let default = map.and_then(|map| map.iter().enumerate().find(|(_, (text, _))| *text == "*"));
            let read = |(index, (text, value)): (usize, (&String, &Value))| {
                let is_overridden = self.order == Some(Order::LastMatch)
                    && default.is_some_and(|(at, (_, default))| at > index && default != value);
                let is_meant = self.decision_in(value) == Some(decision);
                let entry = Entry { value: value.clone(), ..is_meant.then(|| entry(text))?? };
                Some((text.clone(), entry, value == word && !is_overridden))
            };
            return map.into_iter().flatten().enumerate().filter_map(read).collect();
        }
        let items = value::get(root, keys).and_then(Value::as_array).into_iter().flatten();
        let read = |item: &Value| {
            let text = value::get(item, &rule_path(shape))?.as_str()?;
            let entry = entry(text)?;
            let is_meant =
                value::leaves(&entry.value).iter().all(|(at, leaf)| item.pointer(at) == Some(leaf));
            let is_plain = entry.value == *item;
            is_meant.then(|| (text.to_owned(), Entry { value: item.clone(), ..entry }, is_plain))
        };
        items.filter_map(read).collect()
    }
}

fn is_rule_hole(source: &str) -> bool {
    template::expression(source) == Some("rule")
}

fn is_map(shape: &RuleEntry) -> bool {
    shape.at.last().is_some_and(|key| is_rule_hole(key))
}

/// Where the rule stands inside a list's item.
fn rule_path(shape: &RuleEntry) -> Vec<String> {
    shape.item.as_ref().and_then(|item| template::path_to_hole(item, "rule")).unwrap_or_default()
}

/// True if the shape has a place for a rule.
pub fn holds_rule(shape: &RuleEntry) -> bool {
    !shape.at.is_empty() && (shape.item.is_none() || !rule_path(shape).is_empty())
}
