//! Finds credentials in text, by the name that they are given or by their look.

use std::ops::Range;
use std::sync::LazyLock;

use regex_lite::Regex;
use serde_json::Value;

pub const MASK: &str = "<hidden>";

fn pattern(source: &str) -> Regex {
    Regex::new(source).expect("a fixed pattern")
}

/// Tokens that their issuers mark, and private keys.
static MARKED: LazyLock<Regex> = LazyLock::new(|| {
    pattern(concat!(
        r"\b(?:sk|pk|rk|gh[pousr]|github_pat|glpat|xox[a-z]|hf|npm|ntn|lin_api|tvly|sbp|figd|pplx)[-_][\w-]{12,}",
        r"|\b(?:AKIA|ASIA)[A-Z0-9]{16}\b|\bAIza[\w-]{30,}|\beyJ[\w-]{8,}\.[\w-]{8,}\.[\w-]*",
        r"|-----BEGIN [A-Z ]*PRIVATE KEY-----[^-]*",
    ))
});

/// A URL's password, or its user where that is a token; and what follows an HTTP scheme word.
static PLACED: LazyLock<Regex> = LazyLock::new(|| {
    pattern(r"://[^/:@\s]*:([^/\s]+)@|://([^/:@\s]{16,})@|\b(?:Bearer|Basic) ([\w.~+/=-]{6,})")
});

static NAMED: LazyLock<Regex> = LazyLock::new(|| pattern(r#"([A-Za-z][\w-]*)"?(?:=|: ?)"#));
static LONG_WORD: LazyLock<Regex> = LazyLock::new(|| pattern(r"[A-Za-z0-9]{24,}"));

/// True if a key, flag or variable of this name usually holds a credential.
pub fn is_secret_name(name: &str) -> bool {
    const ENDINGS: [&str; 11] = [
        "key",
        "token",
        "secret",
        "password",
        "passwd",
        "passphrase",
        "credential",
        "credentials",
        "cookie",
        "authorization",
        "signature",
    ];
    const WORDS: [&str; 6] = ["pat", "pass", "pwd", "auth", "sig", "dsn"];
    const ABOUT: [&str; 14] = [
        "file", "path", "dir", "url", "uri", "name", "type", "mode", "var", "vars", "env", "header", "limit",
        "method",
    ];
    let name = name.to_ascii_lowercase();
    let words: Vec<&str> = name.split(|c: char| !c.is_ascii_alphanumeric()).collect();
    let says_secret =
        |word: &&str| WORDS.contains(word) || ENDINGS.iter().any(|ending| word.ends_with(ending));
    words.iter().any(says_secret) && !words.last().is_some_and(|last| ABOUT.contains(last))
}

/// A switch, a path or a reference is no credential, whatever its name.
fn could_be_secret(text: &str) -> bool {
    let harmless = ["", "true", "false", "none", "0", "1", "on", "off", "yes", "no"];
    let is_path = ["./", "~/", "../"].iter().any(|start| text.starts_with(start))
        || text.starts_with('/') && text.contains('.');
    let is_reference = text.contains("${")
        || text.contains("{env:")
        || text.contains("@{")
        || text
            .strip_prefix('$')
            .is_some_and(|name| name.chars().all(|c| c.is_ascii_uppercase() || c == '_'));
    !harmless.iter().any(|word| word.eq_ignore_ascii_case(text)) && !is_path && !is_reference
}

const SCHEMES: [&str; 3] = ["bearer", "basic", "token"];

/// `text` without a `Bearer ` or the like at its end.
pub fn without_scheme(text: &str) -> &str {
    let stem = text.strip_suffix(' ').map(|it| it.trim_end_matches(|c: char| c.is_ascii_alphabetic()));
    stem.filter(|stem| SCHEMES.contains(&text[stem.len()..].trim_end().to_ascii_lowercase().as_str()))
        .unwrap_or(text)
}

/// `span` without a leading `Bearer ` or the like, which is not secret.
fn after_scheme(text: &str, span: Range<usize>) -> Range<usize> {
    let scheme = text[span.clone()].split_once(' ').map(|(scheme, _)| scheme);
    let known = scheme.filter(|it| SCHEMES.contains(&it.to_ascii_lowercase().as_str()));
    span.start + known.map_or(0, |scheme| scheme.len() + 1)..span.end
}

/// The credentials in `text`, which is the value of `name`: in order, and apart.
pub fn find(name: &str, text: &str) -> Vec<Range<usize>> {
    let whole = after_scheme(text, 0..text.len());
    if is_secret_name(name) && could_be_secret(&text[whole.clone()]) {
        return vec![whole];
    }
    // Most texts lack what a pattern needs, and are spared compiling and running it.
    let has_token = text.contains(|c: char| c.is_ascii_digit())
        && (text.contains("-----")
            || text
                .split(|c: char| !c.is_ascii_alphanumeric() && !"_-".contains(c))
                .any(|word| word.len() > 10));
    let has_place =
        text.contains('@') && text.contains("://") || text.contains("Bearer ") || text.contains("Basic ");
    let has_name = text.contains('=') || text.match_indices(':').any(|(at, _)| &text[..at] != "https");
    let has_digits = |found: &regex_lite::Match<'_>| found.as_str().contains(|c: char| c.is_ascii_digit());
    let mut spans: Vec<Range<usize>> = Vec::new();
    if has_token {
        // A commit or an image digest is long and random too, but follows `@`, `#` or `:`.
        let is_random = |found: &regex_lite::Match<'_>| !text[..found.start()].ends_with(['@', '#', ':']);
        let tokens = MARKED.find_iter(text).chain(LONG_WORD.find_iter(text).filter(is_random));
        spans.extend(tokens.filter(has_digits).map(|found| found.range()));
    }
    if has_place {
        let placed = PLACED.captures_iter(text);
        spans.extend(placed.filter_map(|it| Some(it.iter().skip(1).flatten().next()?.range())));
    }
    let named = has_name.then(|| NAMED.captures_iter(text)).into_iter().flatten();
    for named in named.filter(|named| is_secret_name(&named[1])) {
        let start = named.get(0).map_or(0, |it| it.end());
        let start = text.len() - text[start..].trim_start_matches(['"', '\'']).len();
        let start = after_scheme(text, start..text.len()).start;
        let length = text[start..].find(|c: char| c.is_whitespace() || "&;\"'".contains(c));
        spans.push(start..length.map_or(text.len(), |length| start + length));
    }
    spans.retain(|span| could_be_secret(&text[span.clone()]));
    spans.sort_by_key(|span| span.start);
    spans.dedup_by(|next, kept| {
        let overlaps = next.start < kept.end;
        if overlaps {
            kept.end = kept.end.max(next.end);
        }
        overlaps
    });
    spans
}

/// The name that an argument goes by: the flag before it.
pub fn argument_name(previous: Option<&str>) -> &str {
    previous.filter(|flag| flag.starts_with('-') && !flag.contains('=')).unwrap_or("")
}

pub fn mask(name: &str, text: &str) -> String {
    replace(name, text, |_| MASK.to_owned())
}

/// `text` with each credential replaced by what `with` makes of it.
pub fn replace(name: &str, text: &str, mut with: impl FnMut(&str) -> String) -> String {
    let mut masked = String::new();
    let mut done = 0;
    for span in find(name, text) {
        masked.extend([&text[done..span.start], &with(&text[span.clone()])]);
        done = span.end;
    }
    masked + &text[done..]
}

/// `value` with the credentials in all of its strings masked.
pub fn mask_value(name: &str, value: &Value) -> Value {
    match value {
        Value::String(text) => mask(name, text).into(),
        Value::Number(_) if is_secret_name(name) => MASK.into(),
        Value::Array(items) => {
            let name = |index: usize| argument_name(index.checked_sub(1).and_then(|it| items[it].as_str()));
            items.iter().enumerate().map(|(index, item)| mask_value(name(index), item)).collect()
        }
        Value::Object(map) => map.iter().map(|(key, value)| (key.clone(), mask_value(key, value))).collect(),
        other => other.clone(),
    }
}

pub fn holds_credential(name: &str, value: &Value) -> bool {
    mask_value(name, value) != *value
}

/// `old` with each value of a nested map masked unless `new` keeps it. Such maps are variables and
/// headers, where a credential can stand under any name.
pub fn mask_replaced(old: &Value, new: Option<&Value>) -> Value {
    let mut masked = old.clone();
    for (pointer, leaf) in crate::document::value::leaves(old) {
        let is_kept = new.and_then(|new| new.pointer(&pointer)) == Some(leaf);
        if pointer.matches('/').count() > 1 && !is_kept && leaf.as_str().is_some_and(could_be_secret) {
            masked.pointer_mut(&pointer).into_iter().for_each(|leaf| *leaf = MASK.into());
        }
    }
    masked
}

/// A shell line with its credentials masked.
pub fn mask_line(line: &str) -> String {
    let words: Vec<&str> = line.split(' ').collect();
    let name = |index: usize| argument_name(index.checked_sub(1).map(|previous| words[previous]));
    mask(
        "",
        &words.iter().enumerate().map(|(index, word)| mask(name(index), word)).collect::<Vec<_>>().join(" "),
    )
}
