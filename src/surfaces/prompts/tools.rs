//! A role's tools: from hosts' names to kinds, and back.

use indexmap::IndexSet;
use serde_json::Value;

use super::words;
use crate::base::words::word;
use crate::descriptor::PromptFiles;
use crate::model::ToolKind;
use crate::model::prompt::Tools;

/// In a list or map of tools, it stands for all of them.
pub const EVERY_TOOL: &str = "*";

impl Tools {
    pub fn all() -> Tools {
        Tools { kinds: ToolKind::ALL.into(), others: Vec::new() }
    }

    /// Sorts names into kinds. The names of the `own` dialect come first, then the kinds' own
    /// words, and then the names of the `others`.
    pub(super) fn of(names: &[String], own: Option<&PromptFiles>, others: &[&PromptFiles]) -> Tools {
        let mut tools = Tools::default();
        for name in names {
            let in_dialect = |files: &PromptFiles| -> Vec<ToolKind> {
                let all = files.tools.iter().chain(&files.tool_aliases);
                all.filter(|(_, names)| names.contains(name)).map(|(kind, _)| *kind).collect()
            };
            let is_its_word =
                |kind: &ToolKind| word(kind).replace('-', "").eq_ignore_ascii_case(&name.replace('-', ""));
            let by_word = ToolKind::ALL.into_iter().filter(is_its_word).collect();
            let mut readings = own
                .map(in_dialect)
                .into_iter()
                .chain([by_word])
                .chain(others.iter().map(|it| in_dialect(it)));
            match readings.find(|kinds| !kinds.is_empty()) {
                Some(kinds) => tools.kinds.extend(kinds),
                None => tools.others.push(name.clone()),
            }
        }
        tools
    }

    /// The names that one host has for these kinds.
    pub(super) fn names_in(&self, files: &PromptFiles) -> IndexSet<String> {
        self.kinds.iter().filter_map(|kind| files.tools.get(kind)).flatten().cloned().collect()
    }

    /// What the model is told where the host does not enforce them.
    pub(super) fn instruction(&self) -> String {
        let names: Vec<String> = self.kinds.iter().map(word).chain(self.others.iter().cloned()).collect();
        if names.is_empty() {
            "Use no tools.".to_owned()
        } else {
            format!("Use only these tools: {}.", names.join(", "))
        }
    }

    pub(super) fn only_read(&self) -> bool {
        self.others.is_empty() && !self.kinds.iter().any(|kind| kind.changes_things())
    }
}

/// The names that a field takes away, and those that it leaves. A tool that is allowed only in
/// part, or only after a question, counts as taken away, since other hosts could not hold it to that.
pub fn denied_and_allowed(field: &Value) -> (Vec<String>, Vec<String>) {
    fn is_allowed(verdict: &Value) -> bool {
        verdict == true
            || verdict == "allow"
            || verdict.as_object().is_some_and(|it| it.values().all(is_allowed))
    }
    match field.as_object() {
        Some(map) => map.keys().cloned().partition(|name| !is_allowed(&map[name])),
        None => (words(field), Vec::new()),
    }
}
