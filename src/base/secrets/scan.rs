//! Finds credentials inside a longer text: a shell line, a URL, a connection string or a document.

use std::ops::Range;
use std::sync::LazyLock;

use regex_lite::Regex;

use super::names::{self, Hint};
use super::{after_scheme, in_value, values};

type Spans = Vec<Range<usize>>;

fn pattern(source: &str) -> Regex {
    Regex::new(source).expect("a fixed pattern")
}

/// Each pattern's first group is a credential. It runs only on a text that has one of its clues.
static PLACED: [(&[&str], LazyLock<Regex>); 9] = [
    (&["password "], LazyLock::new(|| pattern(r"\blogin \S+\s+password (\S+)"))),
    (&["SG.", "hvs.", "ya29."], LazyLock::new(|| pattern(r"\b((?:SG|hvs|ya29)\.[\w.-]{20,})"))),
    (
        &["PRIVATE KEY"],
        LazyLock::new(|| {
            pattern(r"(-----BEGIN [A-Z ]*PRIVATE KEY[A-Z ]*-----[^-]*(?:-----END [A-Z ]*-----)?)")
        }),
    ),
    (&["eyJ"], LazyLock::new(|| pattern(r"\b(eyJ[\w-]{8,}\.[\w-]{8,}\.[\w-]*)"))),
    (
        &["Bearer ", "Basic "],
        LazyLock::new(|| pattern(r"\b(?:Bearer|Basic) ([\w.~+/-]{2,}[0-9A-Z_=][\w.~+/=-]*)")),
    ),
    (&["@tcp(", "@unix("], LazyLock::new(|| pattern(r"\w:(\S+)@(?:tcp|unix)\("))),
    (&["jdbc:oracle", "sqlplus"], LazyLock::new(|| pattern(r"[: ]\w+/([^\s@/]+)@"))),
    (
        &["mysql", "mariadb"],
        LazyLock::new(|| pattern(r#"\b(?:mysql|mariadb)\w* (?:[^|;&\n]* )?-p['"]?([^\s'"]+)"#)),
    ),
    (
        &["sshpass", "login", "redis-cli", "mongo", "sqlcmd"],
        LazyLock::new(|| {
            pattern(
                r#"\b(?:sshpass|login|redis-cli|mongosh|sqlcmd) (?:[^|;&\n]*? )??-[pPa] ['"]?([^\s'"]*[^\s'"\d][^\s'"]*)"#,
            )
        }),
    ),
];

/// Unsorted, and they may overlap. With `takes_random`, a random word counts wherever it stands.
pub fn spans(text: &str, takes_random: bool) -> Spans {
    let mut spans = Spans::new();
    for (clues, regex) in &PLACED {
        if clues.iter().any(|clue| text.contains(clue)) {
            spans.extend(regex.captures_iter(text).filter_map(|found| Some(found.get(1)?.range())));
        }
    }
    spans.extend(text.match_indices("://").filter_map(|(at, _)| in_address(text, at + "://".len())));
    spans.retain(|span| values::could_be_secret(&text[span.clone()]));

    // Where the last value that a name has explained ends.
    let mut explained = 0;
    for word in runs(text, |c| c.is_ascii_alphanumeric() || c == '_' || c == '-') {
        let name = &text[word.clone()];
        if values::is_marked(name) && values::could_be_secret(name) {
            spans.push(word);
        } else if word.start < explained {
            continue;
        } else if let Some(value) = value_after(text, &word) {
            let found = in_value(name, &text[value.clone()]);
            if found.is_some() || names::hint(name) == Hint::Public {
                explained = value.end;
            }
            spans.extend(found.map(|found| value.start + found.start..value.start + found.end));
        } else if takes_random && is_random_token(text, &word) {
            spans.push(widened(text, word));
        }
    }
    spans
}

/// The longest runs of characters that are `inside`.
fn runs(text: &str, inside: fn(char) -> bool) -> impl Iterator<Item = Range<usize>> {
    let mut done = 0;
    std::iter::from_fn(move || {
        let start = done + text[done..].find(inside)?;
        done = text[start..].find(|c| !inside(c)).map_or(text.len(), |length| start + length);
        Some(start..done)
    })
}

/// No credential is longer, and the bound keeps the search quick on any text.
const MAX_VALUE_BYTES: usize = 8 << 10;

/// The text from `start` up to the first character that `ends` it.
fn until(text: &str, start: usize, ends: impl Fn(char) -> bool) -> Range<usize> {
    let limit = text.floor_char_boundary(start + MAX_VALUE_BYTES);
    start..text[start..limit].find(ends).map_or(limit, |length| start + length)
}

/// The password of the URL whose user or host starts at `start`, or its user where that is a token.
fn in_address(text: &str, start: usize) -> Option<Range<usize>> {
    let rest = &text[until(text, start, |c| c.is_whitespace() || "\"'".contains(c))];
    // People leave `/` and `@` in a password unescaped. The host is what the next `/` follows.
    let first = rest.find('@')?;
    let at = rest[..rest[first..].find(['/', '?']).map_or(rest.len(), |end| first + end)].rfind('@')?;
    let (user, password) = rest[..at].split_once(':').unwrap_or((&rest[..at], ""));
    let is_port = password.split_once(['/', '?']).is_some_and(|(port, _)| port.parse::<u16>().is_ok());
    if user.contains(['/', '?', '[']) || is_port {
        return None;
    }
    if user.len() >= 16 && values::looks_generated(user) && matches!(password, "" | "x" | "x-oauth-basic") {
        return Some(start..start + user.len());
    }
    Some(start + at - password.len()..start + at)
}

/// The value that `name` is given, as in `name=value`, `"name": "value"` and `--name value`.
fn value_after(text: &str, name: &Range<usize>) -> Option<Range<usize>> {
    let word = &text[name.clone()];
    let after = &text[name.end..];
    let sign = after.trim_start_matches(['"', '\'', '\\']).trim_start_matches(' ');
    let (rest, is_prose) = match sign.strip_prefix(['=', ':']) {
        Some(rest) if rest.starts_with(['=', ':']) || rest.starts_with("//") => return None,
        Some(rest) => (rest.trim_start_matches(' '), sign.starts_with(':') || rest.starts_with(' ')),
        None if word.starts_with('-') && after.starts_with(' ') => (after.trim_start_matches(' '), false),
        None => return None,
    };
    if names::hint(word) == Hint::Unknown && !super::is_login_flag(word) {
        return None;
    }
    let rest = rest.strip_prefix('\\').unwrap_or(rest);
    let start = text.len() - rest.len();
    if let Some(quote) = rest.chars().next().filter(|c| "\"'".contains(*c)) {
        return Some(until(text, start + 1, |c| c == quote || c == '\\' || c == '\n'));
    }
    let before = &text[..name.start];
    let unschemed = after_scheme(text, until(text, start, |c| c == '\n')).start;
    // Colons also join the parts of a script's name, a volume or an ARN.
    let is_joined = after.starts_with(':') && start == name.end + 1 && unschemed == start;
    let start = unschemed;
    let mut value = if before.ends_with(';') && after.starts_with('=') {
        until(text, start, |c| ";\"'\n".contains(c))
    } else if word.starts_with('-') {
        until(text, start, |c| c.is_whitespace() || ";\"'".contains(c))
    } else {
        until(text, start, |c| c.is_whitespace() || "&;\"'".contains(c))
    };
    if is_joined && (before.ends_with([':', '/']) || !values::looks_generated(&text[value.clone()])) {
        return None;
    }
    value.end = start + text[value.clone()].trim_end_matches([',', ')']).len();
    // In `the token: see below`, a sentence goes on.
    let is_sentence = is_prose
        && text[value.clone()].chars().all(|c| c.is_alphabetic() || c == '.')
        && text[value.end..].starts_with([' ', ',']);
    let is_next_flag = text[value.clone()].starts_with('-') && after.starts_with(' ');
    (!is_sentence && !is_next_flag).then_some(value)
}

fn is_random_token(text: &str, word: &Range<usize>) -> bool {
    let is_long = |part: &str| part.len() >= 20 && values::looks_random(part);
    let (before, name) = (&text[..word.start], &text[word.clone()]);
    if !name.split(['_', '-']).any(is_long) {
        return false;
    }
    // A commit or a digest is random too, but what stands before it says so.
    let is_digest = before.ends_with(['@', '#'])
        || ["/commit/", "/tree/", "/blob/", "/archive/", "/d/"].iter().any(|it| before.ends_with(it))
        || ["sha256-", "sha384-", "sha512-", "pk_", "0x"].iter().any(|it| name.starts_with(it))
        || (name.len() == 40 && line_before(text, word.start).contains("git ") && before.ends_with(' '));
    let is_in_path =
        || line_before(text, word.start).rsplit([' ', '=', ':']).next().is_some_and(values::is_in_top_folder);
    !is_digest && !is_in_path()
}

/// A random word with the rest of the Base64 text that it is a part of. In a URL, `/` ends it.
fn widened(text: &str, word: Range<usize>) -> Range<usize> {
    let lead = line_before(text, word.start).rsplit(char::is_whitespace).next().unwrap_or_default();
    if lead.contains("://") {
        return word;
    }
    let is_base64 = |c: char| c.is_ascii_alphanumeric() || c == '+' || c == '/';
    let start = word.start - (lead.len() - lead.trim_end_matches(is_base64).len());
    let body = until(text, word.end, |c| !is_base64(c));
    start..until(text, body.end, |c| c != '=').end
}

/// What stands before `at` on its line, within a bound.
fn line_before(text: &str, at: usize) -> &str {
    let near = &text[text.ceil_char_boundary(at.saturating_sub(256))..at];
    near.rsplit('\n').next().unwrap_or_default()
}
