//! Makes hidden characters visible. Text that others wrote must not drive the terminal, or hide
//! from a reviewer what a model will read.

use std::borrow::Cow;
use std::fmt::Write;

/// Control, bidirectional, zero-width and tag characters. The joiners that emoji and some scripts
/// need are not among them.
fn is_hidden(c: char) -> bool {
    match c {
        '\n' | '\t' => false,
        '\u{61c}' | '\u{200b}' | '\u{200e}' | '\u{200f}' | '\u{2028}'..='\u{202e}' => true,
        '\u{2060}'..='\u{206f}' | '\u{feff}' | '\u{fff9}'..='\u{fffb}' | '\u{e0000}'..='\u{e0fff}' => true,
        _ => c.is_control(),
    }
}

fn replaced(text: &str, spell: impl Fn(char, &mut String)) -> Cow<'_, str> {
    if !text.contains(is_hidden) {
        return text.into();
    }
    let mut shown = String::with_capacity(text.len());
    for c in text.replace("\r\n", "\n").chars() {
        if is_hidden(c) {
            spell(c, &mut shown);
        } else {
            shown.push(c);
        }
    }
    shown.into()
}

/// `text` with each hidden character spelled out, as in `\u{202e}`.
pub fn text(text: &str) -> Cow<'_, str> {
    replaced(text, |c, shown| shown.extend(c.escape_default()))
}

/// Like [`text`], for what must stay on one line.
pub fn line(line: &str) -> String {
    text(line).replace('\n', "\\n").replace('\t', " ")
}

/// JSON that means the same, with each hidden character as an escape.
pub fn json(json: &str) -> Cow<'_, str> {
    replaced(json, |c, shown| {
        for unit in c.encode_utf16(&mut [0; 2]) {
            write!(shown, "\\u{unit:04x}").expect("a string takes any text");
        }
    })
}

/// A whole JSON file, escaped like [`json`].
pub fn document(value: &serde_json::Value) -> String {
    json(&format!("{value:#}\n")).into_owned()
}
