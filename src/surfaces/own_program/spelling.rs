//! Text in a shim's arguments, spelled so that no host changes it: `@{NAME}` is a reference, and
//! the signs that any host expands are percent-encoded.

use percent_encoding::percent_decode_str;

use crate::model::server::{Piece, Text, reference};

const SIGNS: [char; 4] = ['$', '%', '{', '}'];

pub fn escape(literal: &str) -> String {
    let mut escaped = String::with_capacity(literal.len());
    for (at, c) in literal.char_indices() {
        match SIGNS.contains(&c) || at == 0 && c == '~' {
            true => escaped += &format!("%{:02X}", u32::from(c)),
            false => escaped.push(c),
        }
    }
    escaped
}

pub fn spell(text: &Text) -> String {
    let piece = |piece: &Piece| match piece {
        Piece::Literal(literal) => escape(literal),
        Piece::Variable { name, default: None } => format!("@{{{name}}}"),
        Piece::Variable { name, default: Some(default) } => format!("@{{{name}:-{}}}", escape(default)),
    };
    text.pieces().iter().map(piece).collect()
}

pub fn read(mut source: &str) -> Text {
    let mut text = Text::default();
    while let Some(at) = source.find("@{") {
        let found =
            reference("@{NAME}", &source[at..]).or_else(|| reference("@{NAME:-DEFAULT}", &source[at..]));
        let Some((Piece::Variable { name, default }, rest)) = found else { break };
        text.push_literal(&word(&source[..at]));
        text.push(Piece::Variable { name, default: default.as_deref().map(word) });
        source = rest;
    }
    text.push_literal(&word(source));
    text
}

/// The inverse of [`escape`].
pub fn word(source: &str) -> String {
    percent_decode_str(source).decode_utf8_lossy().into_owned()
}
