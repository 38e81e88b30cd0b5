//! Reads `.env` files as editors and Node's `dotenv` do: a value may hold spaces and `$`.
//!
//! The `dotenvy` crate follows the shell instead, and so reads `pa$word` as `pa`.

use regex_lite::Regex;

pub struct Assignment {
    pub name: String,
    pub value: String,
    /// Where the name stands in the text.
    pub offset: usize,
    /// Why other programs would read the value differently, if they would.
    pub doubt: Option<&'static str>,
}

/// Each `NAME=value`, in order. Other lines are passed over.
pub fn parse(text: &str) -> Vec<Assignment> {
    let pattern = concat!(
        r"(?m)^[ \t]*(?:export[ \t]+)?(?<name>[\w.-]+)[ \t]*=[ \t]*",
        r#"(?:(?:'(?<single>[^']*)'|"(?<double>(?:\\(?s:.)|[^"\\])*)")[ \t]*(?:#.*)?\r?$|(?<bare>.*))"#,
    );
    let pattern = Regex::new(pattern).expect("a fixed pattern");
    let assignment = |found: regex_lite::Captures<'_>| {
        let name = found.name("name")?;
        let value = match (found.name("single"), found.name("double"), found.name("bare")) {
            (Some(single), ..) => single.as_str().to_owned(),
            (_, Some(double), _) => unescape(double.as_str()),
            (.., bare) => without_comment(text, bare?).to_owned(),
        };
        let doubt = if found.name("bare").is_some() && value.starts_with(['"', '\'']) {
            Some("its quote is not closed at the end of a line")
        } else if found.name("single").is_none() && value.contains("${") {
            Some("`${` is not filled in here; write the value itself, in single quotes")
        } else {
            None
        };
        let value = value.replace("\r\n", "\n");
        Some(Assignment { name: name.as_str().to_owned(), value, offset: name.start(), doubt })
    };
    pattern.captures_iter(text).filter_map(assignment).collect()
}

/// A `#` opens a comment only after white space.
fn without_comment<'a>(text: &'a str, value: regex_lite::Match<'a>) -> &'a str {
    let mut signs = value.as_str().match_indices('#').map(|(at, _)| at);
    let end = signs.find(|at| text[..value.start() + at].ends_with([' ', '\t']));
    value.as_str()[..end.unwrap_or(value.len())].trim()
}

fn unescape(quoted: &str) -> String {
    let parts =
        quoted.split(r"\\").map(|part| part.replace(r"\n", "\n").replace(r"\r", "\r").replace("\\\"", "\""));
    parts.collect::<Vec<_>>().join(r"\")
}
