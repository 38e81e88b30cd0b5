//! TOML. `toml_edit` parses it and spells its scalars. Its own writer is not used, because it
//! changes line ends and regroups dotted keys.

use serde_json::Value;
use toml_edit::{InlineTable, Item, Key, Table, TableLike};

use super::diff::{Addition, Change, Edit, Step, additions};
use super::flow::Syntax;
use super::text::{Splice, append_block, indent_at, line_end, line_start, next_line, with_blank_line_above};
use super::tree::{Member, Node, Shape, Style};
use super::{Error, Spliced};

pub const SYNTAX: Syntax = Syntax {
    line_comment: "#",
    block_comments: false,
    assign: " = ",
    padding: " ",
    key: |key| Key::new(key).to_string(),
    scalar: |value| match value {
        // A JSON string is a one-line TOML string, once DEL is escaped.
        Value::String(text) if text.contains(['\n', '\r']) => {
            Some(value.to_string().replace('\x7f', "\\u007f"))
        }
        Value::String(text) => Some(toml_edit::Value::from(text).to_string()),
        Value::Array(_) | Value::Object(_) => None,
        other => Some(other.to_string()),
    },
};

pub fn parse(text: &str) -> Result<Node, Error> {
    let document = toml_edit::Document::parse(text).map_err(|error| {
        let message = format!("invalid TOML: {}", error.message().replace('\n', "; "));
        Error::at(text, error.span().map_or(0, |span| span.start), message)
    })?;
    Ok(Node { span: 0..0, style: Style::Section, ..table(document.as_table()) })
}

fn members(table: &dyn TableLike) -> Vec<Member> {
    let member = |(key, item): (&str, &Item)| {
        let node = match item {
            Item::None => return None,
            Item::Value(inner) => value(inner),
            Item::Table(inner) => self::table(inner),
            Item::ArrayOfTables(tables) => Node {
                span: tables.span().unwrap_or_default(),
                shape: Shape::List,
                style: Style::Implicit,
                members: tables.iter().map(self::table).map(Member::item).collect(),
            },
        };
        Some(Member { key: key.to_owned(), lead: table.key(key)?.span().unwrap_or_default(), node })
    };
    table.iter().filter_map(member).collect()
}

fn table(table: &Table) -> Node {
    let style = match (table.is_dotted(), table.is_implicit()) {
        (true, _) => Style::Dotted,
        (_, true) => Style::Implicit,
        _ => Style::Section,
    };
    let start = table.span().map_or(0, |span| span.start);
    Node { span: start..start, shape: Shape::Map, style, members: members(table) }
}

fn inline_table(table: &InlineTable) -> Node {
    let style = if table.is_dotted() { Style::Dotted } else { Style::Flow };
    Node { span: table.span().unwrap_or_default(), shape: Shape::Map, style, members: members(table) }
}

fn value(value: &toml_edit::Value) -> Node {
    let span = value.span().unwrap_or_default();
    let scalar = match value {
        toml_edit::Value::InlineTable(inner) => return inline_table(inner),
        toml_edit::Value::Array(items) => {
            let members = items.iter().map(self::value).map(Member::item).collect();
            return Node { span, shape: Shape::List, style: Style::Flow, members };
        }
        toml_edit::Value::String(text) => text.value().as_str().into(),
        toml_edit::Value::Integer(number) => (*number.value()).into(),
        toml_edit::Value::Float(number) => (*number.value()).into(),
        toml_edit::Value::Boolean(flag) => (*flag.value()).into(),
        toml_edit::Value::Datetime(time) => time.value().to_string().into(),
    };
    Node::scalar(span, scalar)
}

pub fn splices<'a>(text: &'a str, edit: &Edit<'_>, empty_spelling: Option<&str>) -> Spliced<'a> {
    let node = edit.node();
    // Dotted keys belong to the nearest table that is spelled in another way.
    let home = edit.trail.iter().rposition(|step| step.node.style != Style::Dotted).unwrap_or(0);
    let prefix: String = edit.trail[home + 1..].iter().map(|step| (SYNTAX.key)(&step.key) + ".").collect();
    let spell = |new: &Addition<'_>| format!("{prefix}{}", SYNTAX.member(*new));
    let home = edit.trail[home].node;
    let splices = match &edit.change {
        Change::Replace(value) if node.style == Style::Flow => {
            vec![Splice::replace(node.span.clone(), SYNTAX.inline(value))]
        }
        // The next round adds the value again, in its new kind.
        Change::Replace(_) => delete(text, &[&Member::item(node.clone())]),
        Change::Append(new) if home.style == Style::Flow => {
            if node.is_vacant() && SYNTAX.comments(text, node.span.clone(), node).is_empty() {
                let filled = Splice::replace(node.span.clone(), SYNTAX.inline(&super::value::collect(new)));
                return (vec![filled], Some(&text[node.span.clone()]));
            }
            let last = bracketed(text, home).last().map(Member::span);
            SYNTAX.append(text, home, last, |_| new.iter().map(spell).collect())
        }
        Change::Append(new) => return append_lines(text, edit, new, spell),
        Change::Remove(doomed) if home.style == Style::Flow => {
            match empty_spelling.filter(|_| SYNTAX.comments(text, node.span.clone(), node).is_empty()) {
                Some(spelling) => vec![Splice::replace(node.span.clone(), spelling)],
                None => {
                    let gone = assignments(doomed.iter().map(|&index| &node.members[index]));
                    let all = bracketed(text, home);
                    let is_gone = |index: &usize| gone.iter().any(|it| it.node.span == all[*index].node.span);
                    SYNTAX.remove(
                        text,
                        home.span.start,
                        &all,
                        &(0..all.len()).filter(is_gone).collect::<Vec<_>>(),
                    )
                }
            }
        }
        Change::Remove(doomed) => {
            delete(text, &doomed.iter().map(|&index| &node.members[index]).collect::<Vec<_>>())
        }
    };
    (splices, None)
}

/// The `key = value` pairs that spell these members, in the order of the text.
fn assignments<'a>(members: impl IntoIterator<Item = &'a Member>) -> Vec<&'a Member> {
    let mut found = Vec::new();
    for member in members {
        match member.node.style {
            Style::Flow => found.push(member),
            Style::Dotted => found.extend(assignments(&member.node.members)),
            _ => {}
        }
    }
    found.sort_by_key(|member| member.node.span.start);
    found
}

/// What stands between the commas of `node`; a dotted key counts from its first part.
fn bracketed(text: &str, node: &Node) -> Vec<Member> {
    let mut end = node.span.start + 1;
    let widen = |member: &Member| {
        let lead = SYNTAX.next_member(text, end)..member.lead.end;
        end = member.node.span.end;
        Member { lead, ..member.clone() }
    };
    assignments(&node.members).into_iter().map(widen).collect()
}

fn is_table_list(value: &Value) -> bool {
    value.as_array().is_some_and(|items| !items.is_empty() && items.iter().all(Value::is_object))
}

fn append_lines<'a>(
    text: &'a str,
    edit: &Edit<'_>,
    new: &[Addition<'_>],
    spell: impl Fn(&Addition<'_>) -> String,
) -> Spliced<'a> {
    let (node, path) = (edit.node(), header_path(&edit.trail));
    let last = assignments(&node.members).last().copied();
    // An entry's own fields stay on lines under its header. Tables above that level get headers.
    let holds_entries = edit.trail.len() <= 2 || node.style == Style::Implicit;
    let (tables, lines): (Vec<Addition<'_>>, Vec<Addition<'_>>) =
        new.iter().partition(|(_, value)| holds_entries && (value.is_object() || is_table_list(value)));
    let indent = last.map_or("", |member| indent_at(text, member.lead.start));
    let lines: String = lines.iter().map(|new| format!("{indent}{}\n", spell(new))).collect();
    let mut splices = Vec::new();
    let mut blocks = Vec::new();
    match last {
        _ if lines.is_empty() => {}
        Some(member) => splices.push(Splice::insert(next_line(text, member.node.span.end), &lines)),
        None if edit.parent().is_none() => splices.push(Splice::insert(0, &lines)),
        None if node.style == Style::Section => {
            splices.push(Splice::insert(next_line(text, node.span.start), &lines));
        }
        None => blocks.push(format!("[{}]\n{lines}", path.join("."))),
    }
    for (key, value) in tables {
        let path = [path.clone(), key.map(SYNTAX.key).into_iter().collect()].concat();
        sections(&path, value, key.is_none(), &mut blocks);
    }
    if !blocks.is_empty() {
        let gap = if text.is_empty() && !splices.is_empty() { "\n" } else { "" };
        splices.push(append_block(text, &format!("{gap}{}", blocks.join("\n"))));
    }
    (splices, None)
}

fn header_path(trail: &[Step<'_>]) -> Vec<String> {
    let keyed = trail.windows(2).filter(|pair| !pair[0].node.is_list());
    keyed.map(|pair| (SYNTAX.key)(&pair[1].key)).collect()
}

fn sections(path: &[String], value: &Value, is_item: bool, blocks: &mut Vec<String>) {
    let members = additions(value);
    let only_tables = members.iter().all(|(_, value)| value.is_object() || is_table_list(value));
    if is_item || members.is_empty() || !only_tables {
        let (open, close) = if is_item { ("[[", "]]") } else { ("[", "]") };
        let lines: String = members.into_iter().map(|new| SYNTAX.member(new) + "\n").collect();
        blocks.push(format!("{open}{}{close}\n{lines}", path.join(".")));
        return;
    }
    for (key, value) in members {
        let path = [path.to_vec(), key.map(SYNTAX.key).into_iter().collect()].concat();
        sections(&path, value, key.is_none(), blocks);
    }
}

/// Deletes every header and line that spells these members, wherever they stand.
fn delete(text: &str, members: &[&Member]) -> Vec<Splice> {
    let mut splices = Vec::new();
    let mut pending = members.to_vec();
    while let Some(member) = pending.pop() {
        let node = &member.node;
        if node.style == Style::Flow {
            splices.push(SYNTAX.delete_lines(text, member.lead.start, member));
            continue;
        }
        if node.style == Style::Section {
            let header = &text[node.span.start..line_end(text, node.span.start)];
            let comment = header_comment(header);
            let start = line_start(text, node.span.start);
            let end = next_line(text, start);
            splices.push(match comment {
                Some(comment) => Splice::replace(start..end, format!("{comment}\n")),
                None => Splice::delete(with_blank_line_above(text, start)..end),
            });
        }
        pending.extend(&node.members);
    }
    // A first section has no empty line above it, so the next one's goes instead.
    splices.sort_by_key(|splice| splice.span.start);
    let opening = splices.iter().take_while(|splice| splice.text.is_empty());
    let end = opening.fold(0, |end, splice| if splice.span.start == end { splice.span.end } else { end });
    let opens_with_header = text.starts_with('[');
    if opens_with_header && end > 0 && end < text.len() && line_end(text, end) == end {
        splices.push(Splice::delete(end..next_line(text, end)));
    }
    splices
}

/// The comment after a header. A quoted key may hold `#`, so the header ends where it first parses.
fn header_comment(line: &str) -> Option<&str> {
    let mut marks = line.match_indices('#').map(|(at, _)| at);
    marks.find(|&at| toml_edit::Document::parse(&line[..at]).is_ok()).map(|at| &line[at..])
}
