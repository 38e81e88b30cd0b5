//! References and literal text in a host's own syntax, both ways.

use regex_lite::Regex;
use serde_json::{Value, json};

use crate::descriptor::{Escape, Secret};
use crate::document::yaml;
use crate::model::server::{ASKED_PREFIX, Field, Folder, Piece, Text, reference};

pub struct Spelling<'a> {
    secret: Option<&'a Secret>,
    names: Option<Regex>,
    /// The characters that can open a reference, an escape or a special text; `None` if any can.
    signs: Option<Vec<char>>,
}

fn forms(secret: &Secret) -> impl Iterator<Item = &String> {
    secret.syntax.iter().chain(&secret.with_default).chain(&secret.also)
}

fn signs(secret: &Secret) -> Option<Vec<char>> {
    let references = forms(secret).map(|form| form.chars().next().filter(|_| !form.starts_with("NAME")));
    let specials = secret.special.iter().flat_map(|special| special.escape.iter().chain([&special.text]));
    let others = specials.chain(secret.folders.values()).chain(&secret.asks);
    references.chain(others.map(|text| text.chars().next())).collect()
}

/// Reads a folder, or something that the host asks for, at the start of `text`.
fn built_in<'t>(secret: &Secret, text: &'t str) -> Option<(Piece, &'t str)> {
    let variable = |name: String| Piece::Variable { name, default: None };
    for (folder, form) in secret.folders.iter().filter(|(_, form)| !form.is_empty()) {
        if let Some(rest) = text.strip_prefix(form) {
            return Some((variable(folder.name().to_owned()), rest));
        }
    }
    let (open, close) = secret.asks.as_ref()?.split_once("NAME")?;
    let (id, rest) = text.strip_prefix(open)?.split_once(close).filter(|(id, _)| !id.is_empty())?;
    let name = id.replace(|c: char| !c.is_ascii_alphanumeric(), "_").to_ascii_uppercase();
    Some((variable(format!("{ASKED_PREFIX}{name}")), rest))
}

impl<'a> Spelling<'a> {
    pub fn new(secret: Option<&'a Secret>) -> Spelling<'a> {
        let names = secret.and_then(|secret| super::pattern(&secret.names));
        Spelling { secret, names, signs: secret.map_or(Some(Vec::new()), signs) }
    }

    /// Splits `text` before the first character that the host may give a meaning.
    fn plain_start<'t>(&self, text: &'t str) -> (&'t str, &'t str) {
        text.split_at(self.signs.as_deref().map_or(0, |signs| text.find(signs).unwrap_or(text.len())))
    }

    fn expanding(&self, field: Field) -> Option<&'a Secret> {
        self.secret.filter(|secret| secret.fields.is_empty() || secret.fields.contains(&field))
    }

    fn specials(&self, field: Field) -> Vec<&'a Escape> {
        let applies = |special: &&Escape| match special.fields.is_empty() {
            true => self.expanding(field).is_some(),
            false => special.fields.contains(&field),
        };
        self.secret.iter().flat_map(|secret| &secret.special).filter(applies).collect()
    }

    /// Text is escaped only if the host would not read it right as it is.
    pub fn write(&self, field: Field, text: &Text) -> Value {
        if let Some(plain) = text.as_literal().filter(|literal| self.plain_start(literal).1.is_empty()) {
            return plain.into();
        }
        let tagged = self.secret.and_then(|secret| secret.tagged.as_ref());
        let spell = |escaped: bool| match (tagged, text.as_literal()) {
            (Some(_), Some(literal)) => literal.into(),
            (Some(it), None) => {
                json!({ &it.tag: format!("{0}{1}{0}", it.quote, self.spell(field, text, escaped)) })
            }
            (None, _) => Value::from(self.spell(field, text, escaped)),
        };
        Some(spell(false))
            .filter(|plain| self.read(field, plain).as_ref() == Ok(text))
            .unwrap_or_else(|| spell(true))
    }

    fn spell(&self, field: Field, text: &Text, escaped: bool) -> String {
        let specials = if escaped { self.specials(field) } else { Vec::new() };
        let mut spelled = String::new();
        for piece in text.pieces() {
            match piece {
                Piece::Literal(literal) => {
                    let mut rest = literal.as_str();
                    while let Some(next) = rest.chars().next() {
                        let here = |it: &&&Escape| {
                            rest.starts_with(&it.text) && (!it.at_start || spelled.is_empty())
                        };
                        let escape = specials
                            .iter()
                            .filter(here)
                            .find_map(|it| Some((it.escape.as_ref()?, it.text.len())));
                        let length = escape.map_or(next.len_utf8(), |(_, length)| length);
                        spelled.push_str(escape.map_or(&rest[..length], |(escape, _)| escape));
                        rest = &rest[length..];
                    }
                }
                Piece::Variable { name, default } => {
                    let secret = self.expanding(field);
                    if let Some(folder) = Folder::named(name) {
                        spelled.push_str(secret.and_then(|it| it.folders.get(&folder)).unwrap_or(name));
                        continue;
                    }
                    let form = secret.and_then(|it| {
                        if default.is_some() { &it.with_default } else { &it.syntax }.as_deref()
                    });
                    // With no syntax for it the reference is lost, which reading it back shows.
                    let (open, close) = form.and_then(|form| form.split_once("NAME")).unwrap_or_default();
                    spelled.extend([open, name, &close.replace("DEFAULT", default.as_deref().unwrap_or(""))]);
                }
            }
        }
        spelled
    }

    /// What the host makes of `value`. The error never quotes the value.
    pub fn read(&self, field: Field, value: &Value) -> Result<Text, String> {
        let tagged = self.secret.and_then(|secret| secret.tagged.as_ref());
        match (value, tagged.zip(yaml::tagged(value))) {
            (_, Some((tagged, (tag, expression)))) if tag == tagged.tag => {
                let quoted =
                    expression.strip_prefix(&tagged.quote).and_then(|it| it.strip_suffix(&tagged.quote));
                match (quoted, tagged.bare.as_ref().and_then(|form| reference(form, expression))) {
                    (Some(inner), _) => self.scan(field, inner),
                    (_, Some((Piece::Variable { name, .. }, ""))) => Ok(Text::variable(&name)),
                    _ => Err(format!("it holds a `{tag}` expression")),
                }
            }
            (Value::String(text), _) if tagged.is_some() => Ok(Text::literal(text)),
            (Value::String(text), _) => self.scan(field, text),
            (Value::Number(_) | Value::Bool(_), _) => Ok(Text::literal(&value.to_string())),
            _ => Err("a value that must be text is not".to_owned()),
        }
    }

    fn scan(&self, field: Field, source: &str) -> Result<Text, String> {
        let (plain, mut rest) = self.plain_start(source);
        let mut text = Text::literal(plain);
        let specials = if rest.is_empty() { Vec::new() } else { self.specials(field) };
        let forms = || self.expanding(field).into_iter().flat_map(forms);
        let is_known = |(piece, _): &(Piece, &str)| match (piece, &self.names) {
            (Piece::Variable { name, .. }, Some(names)) => names.is_match(name),
            _ => true,
        };
        while let Some(next) = rest.chars().next() {
            let here = || specials.iter().filter(|it| !it.at_start || rest.len() == source.len());
            let unescaped = here().find_map(|it| {
                Some((Piece::Literal(it.text.clone()), rest.strip_prefix(it.escape.as_ref()?)?))
            });
            let found = unescaped.or_else(|| built_in(self.expanding(field)?, rest));
            let found = found.or_else(|| forms().filter_map(|form| reference(form, rest)).find(is_known));
            if let Some((piece, after)) = found {
                // Hosts disagree on what a default that is not plain text means.
                if matches!(&piece, Piece::Variable { default: Some(it), .. } if it.contains(['$', '\\'])) {
                    return Err("the host would expand the default of a reference".to_owned());
                }
                text.push(piece);
                rest = after;
            } else if let Some(special) = here().find(|it| !it.harmless && rest.starts_with(&it.text)) {
                return Err(format!("the host gives `{}` a meaning of its own", special.text));
            } else {
                text.push_literal(&rest[..next.len_utf8()]);
                rest = &rest[next.len_utf8()..];
            }
            let (plain, after) = self.plain_start(rest);
            text.push_literal(plain);
            rest = after;
        }
        Ok(text)
    }
}
