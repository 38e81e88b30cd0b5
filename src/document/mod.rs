//! Lossless edits of JSON(C), TOML, YAML and text regions. Nothing here touches the disk.
//!
//! A [`Document`] is parsed into a tree of byte spans. The caller changes its plain value, and
//! [`Document::rewrite`] splices only the differences into the original text. Every insertion has an
//! exact inverse, and the result is parsed again before it is returned.

mod diff;
mod flow;
mod json;
mod leniency;
mod merge;
pub mod region;
pub(crate) mod surrogates;
mod text;
mod toml;
mod tree;
pub mod value;
pub mod yaml;
mod yaml_block;

use std::collections::BTreeMap;
use std::fmt;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use diff::{Change, Edit};
pub use leniency::Leniency;
use text::{Splice, Text};
pub use tree::{Node, Span};

/// The deepest nesting that any document may have.
pub const MAX_DEPTH: usize = 64;

/// Additions and removals take a round each, and a last round proves the result.
const MAX_ROUNDS: usize = 6;

/// How empty collections were spelled before they were filled, by JSON pointer.
pub type EmptySpellings = BTreeMap<String, String>;

/// The syntax of a structured file.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Format {
    /// JSON. Comments and trailing commas are kept, and never added.
    Json,
    /// The same as `json`.
    Jsonc,
    /// TOML.
    Toml,
    /// YAML.
    Yaml,
}

impl Format {
    pub fn of_path(path: &str) -> Option<Format> {
        match path.rsplit_once('.')?.1 {
            "json" | "jsonc" => Some(Format::Json),
            "toml" => Some(Format::Toml),
            "yaml" | "yml" => Some(Format::Yaml),
            _ => None,
        }
    }

    fn syntax(self) -> &'static flow::Syntax {
        match self {
            Format::Json | Format::Jsonc => &json::SYNTAX,
            Format::Toml => &toml::SYNTAX,
            Format::Yaml => &yaml::SYNTAX,
        }
    }

    /// `value` on one line, in this syntax.
    pub fn inline(self, value: &Value) -> String {
        self.syntax().inline(value)
    }

    /// A key and its value on one line, in this syntax.
    pub fn inline_field(self, (key, value): (&String, &Value)) -> String {
        self.syntax().member((Some(key), value))
    }
}

/// A fault and where it is. It never quotes the text, which may hold a credential.
#[derive(Clone, Debug, PartialEq)]
pub struct Error {
    pub offset: usize,
    pub line: usize,
    pub column: usize,
    pub message: String,
}

impl Error {
    pub fn at(text: &str, offset: usize, message: impl Into<String>) -> Error {
        let offset = text.floor_char_boundary(offset);
        let before = &text[..offset];
        Error {
            offset,
            line: before.matches('\n').count() + 1,
            column: before[text::line_start(text, offset)..].chars().count() + 1,
            message: message.into(),
        }
    }

    fn too_deep(text: &str, offset: usize) -> Error {
        Error::at(text, offset, format!("nested more than {MAX_DEPTH} levels deep"))
    }

    /// The fault as `file:line:column: message`.
    pub fn in_file(&self, file: &str) -> anyhow::Error {
        anyhow::anyhow!("{file}:{self}")
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:{}: {}", self.line, self.column, self.message)
    }
}

impl std::error::Error for Error {}

/// A parsed structured file. A blank one has the value `null`.
pub struct Document {
    format: Format,
    text: Text,
    root: Node,
    focus: Option<Vec<String>>,
}

impl Document {
    pub fn parse(format: Format, bytes: &[u8]) -> Result<Document, Error> {
        Document::of_text(format, Text::new(bytes)?, None)
    }

    /// Like [`Document::parse`], but collections under top-level keys outside `focus` may read as `null`.
    /// A host's state file can hold megabytes beside the one key that matters.
    pub fn parse_keys(format: Format, bytes: &[u8], focus: Vec<String>) -> Result<Document, Error> {
        Document::of_text(format, Text::new(bytes)?, Some(focus))
    }

    fn of_text(format: Format, text: Text, focus: Option<Vec<String>>) -> Result<Document, Error> {
        let root = match format {
            Format::Json | Format::Jsonc => json::parse(&text.body, focus.as_deref())?,
            Format::Toml => toml::parse(&text.body)?,
            Format::Yaml => yaml::parse(&text.body)?,
        };
        Ok(Document { format, text, root, focus })
    }

    /// The text of a new file that holds `value`.
    pub fn create(format: Format, value: &Value) -> Result<String, Error> {
        Document::parse(format, b"")?.rewrite(value, &mut EmptySpellings::new())
    }

    pub fn value(&self) -> Value {
        self.root.value()
    }

    /// An error placed at the value that `path` leads to.
    pub fn error_at(&self, path: &[String], message: impl Into<String>) -> Error {
        Error::at(&self.text.body, self.root.locate(path).1.start, message)
    }

    /// True if the two differ in layout alone: they have the same value and the same comments.
    pub fn says_the_same_as(&self, other: &Document) -> bool {
        self.value() == other.value() && self.sorted_comments() == other.sorted_comments()
    }

    fn sorted_comments(&self) -> Vec<&str> {
        let body = &self.text.body;
        let mut comments = self.format.syntax().comments(body, 0..body.len(), &self.root);
        comments.sort_unstable();
        comments
    }

    /// The text changed just enough to hold `target`.
    pub fn rewrite(mut self, target: &Value, empty_spellings: &mut EmptySpellings) -> Result<String, Error> {
        let unsafe_edit = "this layout cannot be edited without touching what is around it";
        let mut place = 0;
        for _ in 0..MAX_ROUNDS {
            let edits = diff::edits(&self.root, target);
            let Some(first) = edits.first() else {
                return Ok(self.text.finish());
            };
            place = first.node().span.start;
            let mut splices = Vec::new();
            for edit in &edits {
                splices.extend(self.splices(edit, empty_spellings)?);
            }
            let refusal = || Error::at(&self.text.body, place, unsafe_edit);
            let text = self.text.spliced(splices).ok_or_else(refusal)?;
            // JSON can spell any value, and an empty file has nothing that an edit could harm.
            if self.text.body.is_empty() && self.format == Format::Json {
                return Ok(text.finish());
            }
            self = Document::of_text(self.format, text, self.focus.take()).map_err(|_| refusal())?;
        }
        Err(Error::at(&self.text.body, place, unsafe_edit))
    }

    fn splices(&self, edit: &Edit<'_>, empty_spellings: &mut EmptySpellings) -> Result<Vec<Splice>, Error> {
        let body = &self.text.body;
        if let Some(alias) = edit.trail.iter().find(|step| step.node.style == tree::Style::Alias) {
            let message = "this value is shared through a YAML alias; write it out in full";
            return Err(Error::at(body, alias.node.span.start, message));
        }
        let empty_spelling = match &edit.change {
            Change::Remove(doomed) if doomed.len() == edit.node().members.len() => {
                empty_spellings.remove(&edit.pointer())
            }
            _ => None,
        };
        let (splices, filled) = match self.format {
            Format::Json | Format::Jsonc => json::splices(body, edit, empty_spelling.as_deref()),
            Format::Toml => toml::splices(body, edit, empty_spelling.as_deref()),
            Format::Yaml => yaml_block::splices(body, edit, empty_spelling.as_deref()),
        };
        if let Some(spelling) = filled {
            empty_spellings.insert(edit.pointer(), self.text.portable(spelling));
        }
        Ok(splices)
    }
}

/// The splices of one edit and, if it filled an empty collection, how that was spelled.
type Spliced<'a> = (Vec<Splice>, Option<&'a str>);
