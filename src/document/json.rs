//! JSON with comments and trailing commas.

use jsonc_parser::ast;
use jsonc_parser::common::Ranged;
use jsonc_parser::{CollectOptions, ParseOptions};
use serde_json::Value;

use super::diff::{Change, Edit, additions};
use super::flow::Syntax;
use super::text::{Splice, indent_at, next_line, opens_line};
use super::tree::{Member, Node, Shape, Span, Style, refuse_repeated_keys};
use super::{Error, MAX_DEPTH, Spliced};

pub const SYNTAX: Syntax = Syntax {
    line_comment: "//",
    block_comments: true,
    assign: ": ",
    padding: "",
    key: |key| serde_json::to_string(key).unwrap_or_default(),
    scalar: |value| {
        (!value.is_object() && !value.is_array()).then(|| serde_json::to_string(value).unwrap_or_default())
    },
};

pub(super) const OPTIONS: ParseOptions = ParseOptions {
    allow_comments: true,
    allow_trailing_commas: true,
    allow_loose_object_property_names: false,
    allow_missing_commas: false,
    allow_single_quoted_strings: false,
    allow_hexadecimal_numbers: false,
    allow_unary_plus_numbers: false,
    allow_bare_decimal_point_numbers: false,
    allow_non_finite_numbers: false,
    allow_extended_string_escapes: false,
};

pub fn parse(text: &str, focus: Option<&[String]>) -> Result<Node, Error> {
    let text = &*super::surrogates::mend(text);
    let parsed = jsonc_parser::parse_to_ast(text, &CollectOptions::default(), &OPTIONS)
        .map_err(|error| Error::at(text, error.range().start, format!("invalid JSON: {}", error.kind())))?;
    match parsed.value {
        Some(root) => convert(text, root, focus, 0),
        None => Ok(Node::scalar(text.len()..text.len(), Value::Null)),
    }
}

fn span_of(node: &impl Ranged) -> Span {
    node.start()..node.end()
}

fn convert(text: &str, value: ast::Value<'_>, focus: Option<&[String]>, depth: usize) -> Result<Node, Error> {
    let span = span_of(&value);
    if depth > MAX_DEPTH {
        return Err(Error::too_deep(text, span.start));
    }
    let mut members = Vec::new();
    let shape = match value {
        ast::Value::Array(array) => {
            for element in array.elements {
                members.push(Member::item(convert(text, element, None, depth + 1)?));
            }
            Shape::List
        }
        ast::Value::Object(object) => {
            let in_focus = |key: &String| focus.is_none_or(|keys| keys.contains(key));
            for property in object.properties {
                let (lead, key) = (span_of(&property.name), property.name.into_string());
                let is_scalar = !matches!(property.value, ast::Value::Object(_) | ast::Value::Array(_));
                let node = if is_scalar || in_focus(&key) {
                    convert(text, property.value, None, depth + 1)?
                } else {
                    Node::scalar(span_of(&property.value), Value::Null)
                };
                members.push(Member { key, lead, node });
            }
            refuse_repeated_keys(text, members.iter().filter(|member| in_focus(&member.key)))?;
            Shape::Map
        }
        scalar => Shape::Scalar(scalar.into()),
    };
    Ok(Node { span, shape, style: Style::Flow, members })
}

pub fn splices<'a>(text: &'a str, edit: &Edit<'_>, empty_spelling: Option<&str>) -> Spliced<'a> {
    let node = edit.node();
    let first = edit.trail[0].node.members.first().map(|member| member.lead.start);
    let unit = first.filter(|&at| opens_line(text, at)).map_or("  ", |at| indent_at(text, at));
    let has_comments = || !SYNTAX.comments(text, node.span.clone(), node).is_empty();
    let replace = |value: &Value| {
        let lead = edit.last().lead.start;
        let spelled = if edit.parent().is_none() || opens_line(text, lead) {
            pretty(value, indent_at(text, lead), unit)
        } else {
            SYNTAX.inline(value)
        };
        let line_break = if node.span.is_empty() { "\n" } else { "" };
        let was = node.is_vacant().then(|| &text[node.span.clone()]);
        (vec![Splice::replace(node.span.clone(), spelled + line_break)], was)
    };
    match &edit.change {
        Change::Replace(value) => replace(value),
        Change::Append(new) if node.is_vacant() && !has_comments() => replace(&super::value::collect(new)),
        Change::Append(new) => {
            let spell = |indent: Option<&str>| {
                let spelled = new.iter().map(|&(key, value)| match indent {
                    Some(indent) => SYNTAX.keyed(key, pretty(value, indent, unit)),
                    None => SYNTAX.member((key, value)),
                });
                spelled.collect()
            };
            (SYNTAX.append(text, node, node.members.last().map(Member::span), spell), None)
        }
        Change::Remove(doomed) => match empty_spelling.filter(|_| !has_comments()) {
            Some("") if text[node.span.end..].trim().is_empty() => {
                (vec![Splice::delete(node.span.start..next_line(text, node.span.end))], None)
            }
            Some(spelling) => (vec![Splice::replace(node.span.clone(), spelling)], None),
            None => (SYNTAX.remove(text, node.span.start, &node.members, doomed), None),
        },
    }
}

/// One member a line, except in a list of scalars.
fn pretty(value: &Value, indent: &str, unit: &str) -> String {
    let members = additions(value);
    if members.iter().all(|(key, value)| key.is_none() && !value.is_object() && !value.is_array()) {
        return SYNTAX.inline(value);
    }
    let inner = [indent, unit].concat();
    let lines: Vec<String> =
        members.into_iter().map(|(key, value)| SYNTAX.keyed(key, pretty(value, &inner, unit))).collect();
    let (open, close) = if value.is_array() { ("[", "]") } else { ("{", "}") };
    [open, "\n", &inner, &lines.join(&[",\n", &inner].concat()), "\n", indent, close].concat()
}
