//! Roles, commands and rules are all kept as one file each, of some fields and a text.

use std::collections::BTreeMap;

use indexmap::IndexMap;
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Map, Value};

use super::{Places, Search};
use crate::base::schema::OneOrMany;
use crate::base::template;
use crate::document::Format;
use crate::model::Access;
use crate::model::instruction::Trigger;

/// Where a host keeps its roles, its commands or its rules, and how it spells one.
#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct PromptFiles {
    /// Every folder that the host reads in a project. The first is written.
    pub project: Places,
    /// Every folder that the host reads for the user. The first is written.
    pub user: Places,
    /// Where the host looks for the project folders.
    pub search: Option<Search>,
    /// The host reads the folders inside those too. Otherwise `git/sum` is written as `git-sum`.
    pub subfolders: bool,
    /// What follows the name in a file's name; `.md` by default. Markdown gets front matter, and so
    /// does YAML whose shape has no `prompt`.
    pub suffix: Option<String>,
    /// More suffixes that the host reads. They are never written.
    pub other_suffixes: Vec<String>,
    /// A pattern that a name must match.
    pub names: Option<String>,
    /// The fields. Its holes are `name`, `description`, `model`, `tools`, `denied`, `hint`, `globs`
    /// and, in a file that is not Markdown, `prompt`.
    pub shape: Map<String, Value>,
    /// A map in the host's settings, by name, that gives more fields to such a file.
    pub in_settings: Option<InSettings>,
    /// Fields that are written without quotes, even where that is not valid YAML.
    pub bare: Vec<String>,
    /// Other keys of a source that the host understands. They are passed on as they are.
    pub keeps: Vec<String>,
    /// A pattern for the model names that the host takes. Another is left out.
    pub models: Option<String>,
    /// A tool name of no known kind is passed on as it is.
    pub keeps_tools: bool,
    /// Fields that take tools away from a role: a list of names, or a map in which each name
    /// that is not `true` or `allow` counts as taken away.
    pub denied_by: Vec<String>,
    /// The fields that give a role each access.
    pub access: BTreeMap<Access, Map<String, Value>>,
    /// Other fields that mean each access. They are read, and never written.
    pub access_aliases: BTreeMap<Access, Vec<Map<String, Value>>>,
    /// Fields with which a file is switched off or kept from the agent. No other host gets such a file.
    pub off_by: Vec<Map<String, Value>>,
    /// The host enforces the fields of `access`. Otherwise only a tool list does, or else the role's text.
    pub enforces_access: bool,
    /// What stands for a command's arguments.
    pub arguments: Option<String>,
    /// `$1` stands for the first argument, `$2` for the second, and so on.
    pub positional: bool,
    /// Other ways to name one argument, with `INDEX` for its number, and the number of the first.
    pub indexed: IndexMap<String, usize>,
    /// The field that gives the arguments names, so that `$issue` stands for one of them.
    pub argument_names: Option<String>,
    /// Patterns for what only this host fills in, and the words that other hosts get for each.
    pub placeholders: IndexMap<String, String>,
    /// What stands for the output of a shell line, with `COMMAND` for the line. The first is
    /// written. One that opens with a space counts only at the start of a word.
    pub shell: OneOrMany<String>,
    /// What stands for the text of a file, with `PATH` for its path.
    pub file: Option<String>,
    /// Other text that the host would run or expand. A file that would hold any is skipped.
    pub special: Vec<String>,
    /// The fields that give a rule each trigger. Without `always`, a rule that always holds goes
    /// into the host's main file.
    pub triggers: BTreeMap<Trigger, Map<String, Value>>,
    /// When the host sends a rule that has none of those fields, no globs and no description.
    pub default_trigger: Trigger,
    /// What stands before a link's target that starts at the project's root.
    pub root_link: Option<String>,
}

/// Where a host's settings describe or restrict its roles or commands.
#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
#[schemars(extend("required" = ["at"]))]
pub struct InSettings {
    /// The keys that lead to the map.
    pub at: Vec<String>,
    /// The field by which an entry names its file, if that need not have the entry's name.
    pub file: Option<String>,
}

impl PromptFiles {
    pub fn suffix(&self) -> &str {
        self.suffix.as_deref().unwrap_or(".md")
    }

    /// The format of a file that holds its text in a field. `None` for front matter and then the text.
    pub(crate) fn format(&self) -> Option<Format> {
        let has_text_field = || Value::Object(self.shape.clone()).to_string().contains("prompt");
        Format::of_path(self.suffix()).filter(|format| *format != Format::Yaml || has_text_field())
    }

    /// `path` less its suffix, if the host reads such a file.
    pub fn stem<'p>(&self, path: &'p str) -> Option<&'p str> {
        path.strip_suffix(self.suffix())
            .or_else(|| self.other_suffixes.iter().find_map(|it| path.strip_suffix(it)))
    }

    /// `text` with this host's own placeholders put in words.
    pub fn in_words(&self, text: &str) -> String {
        self.placeholders.iter().fold(text.to_owned(), |text, (pattern, words)| match regex_lite::Regex::new(
            pattern,
        ) {
            Ok(pattern) => pattern.replace_all(&text, words.as_str()).into_owned(),
            Err(_) => text,
        })
    }

    /// The field of the shape that is made of `hole`.
    pub fn field_for(&self, hole: &str) -> Option<&str> {
        let is_made_of = |source: &Value| {
            let expression = source.as_str().and_then(template::expression).unwrap_or_default();
            expression.split(|c: char| !c.is_alphanumeric()).find(|word| !word.is_empty()) == Some(hole)
        };
        self.shape.iter().find(|(_, source)| is_made_of(source)).map(|(key, _)| key.as_str())
    }

    /// The path of the file for `name`, inside one of the host's folders.
    pub fn file_name(&self, name: &str) -> String {
        let name = if self.subfolders { name.to_owned() } else { name.replace('/', "-") };
        format!("{name}{}", self.suffix())
    }
}
