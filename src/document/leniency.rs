//! What we read in a file that a stricter parser would not.

use jsonc_parser::{CollectOptions, ParseOptions};
use schemars::JsonSchema;
use serde::Deserialize;

use super::json::OPTIONS;

/// Something that strict JSON does not allow.
#[derive(Clone, Copy, Debug, PartialEq, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Leniency {
    /// A byte order mark at the start of the file.
    Bom,
    /// `//` and `/* */`.
    Comments,
    /// A comma before a closing bracket.
    TrailingCommas,
}

impl Leniency {
    /// True if the file cannot be read without it.
    pub fn is_needed_by(self, text: &str) -> bool {
        let body = text.trim_start_matches('\u{feff}');
        let stricter = match self {
            Leniency::Bom => return body != text,
            Leniency::Comments => ParseOptions { allow_comments: false, ..OPTIONS },
            Leniency::TrailingCommas => ParseOptions { allow_trailing_commas: false, ..OPTIONS },
        };
        let parses = |options| jsonc_parser::parse_to_ast(body, &CollectOptions::default(), options).is_ok();
        parses(&OPTIONS) && !parses(&stricter)
    }

    pub fn described(self) -> &'static str {
        match self {
            Leniency::Bom => "a byte order mark (BOM)",
            Leniency::Comments => "comments",
            Leniency::TrailingCommas => "a comma before a closing bracket",
        }
    }
}
