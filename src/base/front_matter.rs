//! Markdown that opens with YAML between `---` lines.

use anyhow::Result;
use serde_json::Value;

use super::diagnostics::{Fault, Problem, Problems, YamlFile};
use crate::document::{Document, Format, yaml};

pub struct FrontMatter {
    /// The YAML, with the file's own line numbers.
    pub source: YamlFile,
    pub body: String,
}

fn is_fence(line: &str) -> bool {
    line.trim_end() == "---"
}

/// `text` with LF line ends, if its first line ends in a bare CR.
fn with_line_feeds(text: &str) -> Option<String> {
    let end = &text[text.find(['\r', '\n'])?..];
    (!end.trim_start_matches('\r').starts_with('\n')).then(|| text.replace("\r\n", "\n").replace('\r', "\n"))
}

/// True for a line such as `globs: x`. Keys are lowercase, which tells them from a sentence.
fn is_field(line: &str) -> bool {
    let key = line.split_once(':').map_or("", |(key, _)| key);
    key.starts_with(char::is_lowercase) && key.chars().all(|c| c.is_alphanumeric() || "-_".contains(c))
}

/// `text` with each line of its front matter mended on its own.
fn with_values_quoted(text: &str) -> String {
    let mut fences = 0;
    let mend = |line: &str| {
        fences += usize::from(is_fence(line));
        match line.trim() {
            _ if fences != 1 => line.to_owned(),
            // Formatters put the end of a list under its key, where YAML wants it further in.
            "]" | "}" => format!("  {line}"),
            _ => with_value_quoted(line),
        }
    };
    text.split_inclusive('\n').map(mend).collect()
}

/// `text` with a description that goes on for lines, unindented, as one quoted value. People put
/// dialogues there, so what looks like a key between `<example>` tags is still part of it.
fn with_description_whole(text: &str) -> String {
    const KEY: &str = "description:";
    let mut lines = text.split_inclusive('\n').peekable();
    let mut mended = String::new();
    while let Some(line) = lines.next_if(|it| !it.starts_with(KEY)) {
        mended.push_str(line);
    }
    let is_in_front_matter = mended.lines().filter(|it| is_fence(it)).count() == 1;
    let Some(first) = lines.next().filter(|_| is_in_front_matter) else { return text.to_owned() };
    let mut description = first[KEY.len()..].to_owned();
    let is_in_example = |text: &str| text.matches("<example>").count() > text.matches("</example>").count();
    while let Some(line) = lines.next_if(|it| !is_fence(it) && (is_in_example(&description) || !is_field(it)))
    {
        description.push_str(line);
    }
    if description.trim_start().starts_with(['[', '{', '"', '\'']) || is_in_example(&description) {
        return text.to_owned();
    }
    // The lines after it keep their numbers.
    let line_ends = "\n".repeat(description.lines().count());
    format!(
        "{mended}{KEY} {}{line_ends}{}",
        Value::from(description.trim().replace('\r', "")),
        lines.collect::<String>()
    )
}

/// `line` with its value or its list item in quotes, if that is not valid YAML as it stands.
fn with_value_quoted(line: &str) -> String {
    let content = line.trim_start();
    let value = content
        .strip_prefix("- ")
        .or_else(|| content.split_once(": ").filter(|_| is_field(content)).map(|it| it.1));
    let Some(value) = value.filter(|_| yaml::parse(content).is_err()) else { return line.to_owned() };
    let (start, value) = (&line[..line.len() - value.len()], value.trim());
    // What opens a quote or a list and does not close it may go on in the next line.
    let is_open = [('"', '"'), ('\'', '\''), ('[', ']')]
        .iter()
        .any(|(open, close)| value.strip_prefix(*open).is_some_and(|rest| !rest.contains(*close)));
    if is_open {
        return line.to_owned();
    }
    let without_comment =
        if value.starts_with('*') { value.split(" #").next().unwrap_or(value) } else { value };
    format!("{start}{}\n", Value::from(without_comment.trim_end()))
}

/// `text` less its front matter.
pub fn body_of(text: &str) -> String {
    FrontMatter::lenient("", text).map_or_else(|_| text.to_owned(), |front| front.body)
}

impl FrontMatter {
    /// A file that does not open with `---` is all body.
    pub fn parse(name: &str, text: &str) -> Result<FrontMatter> {
        if let Some(mended) = with_line_feeds(text).filter(|it| it.lines().next().is_some_and(is_fence)) {
            let message = "its lines end in a bare carriage return, so hosts find no front matter";
            let hint = Some("save the file with LF or CRLF line ends".to_owned());
            return Err(Problems(vec![Problem::new(name, &mended, 0..3, message, hint)]).into());
        }
        let blank = text.len() - text.trim_start_matches(['\r', '\n']).len();
        let mut lines = text[blank..].split_inclusive('\n');
        let Some(opening) = lines.next().filter(|line| is_fence(line)) else {
            return Ok(FrontMatter { source: YamlFile::parse(name, String::new())?, body: text.to_owned() });
        };
        let end =
            blank + opening.len() + lines.take_while(|line| !is_fence(line)).map(str::len).sum::<usize>();
        if end == text.len() {
            let hint = Some("end it with a line of `---`".to_owned());
            return Err(
                Problems(vec![Problem::new(name, text, 0..3, "the front matter never ends", hint)]).into()
            );
        }
        let body = text[end..].split_once('\n').map_or("", |(_, body)| body);
        Ok(FrontMatter { source: YamlFile::parse(name, text[..end].to_owned())?, body: body.to_owned() })
    }

    /// As [`FrontMatter::parse`], but a value that is not valid YAML, such as `*.ts` or text with
    /// `: `, is taken as text. Hosts read their files so. Any line end will do.
    pub fn lenient(name: &str, text: &str) -> Result<FrontMatter> {
        let mended = with_line_feeds(text);
        let text = mended.as_deref().unwrap_or(text);
        let front = FrontMatter::parse(name, text).or_else(|error| {
            let mendings = [with_values_quoted(text), with_values_quoted(&with_description_whole(text))];
            mendings.iter().find_map(|it| FrontMatter::parse(name, it).ok()).ok_or(error)
        });
        // A text can also open with a horizontal rule.
        let has_a_field = || {
            text.lines().skip_while(|it| !is_fence(it)).skip(1).take_while(|it| !is_fence(it)).any(is_field)
        };
        match front {
            Ok(front) if front.source.root.value().is_object() => Ok(front),
            Ok(front) if front.source.root.value().is_null() => Ok(front),
            Ok(front) if has_a_field() => {
                let fault = Fault::new::<&str>(&[], "the front matter is not a list of keys and values");
                front.source.refuse(vec![fault.hint("write each on a line, as `key: value`")]).map(|()| front)
            }
            Err(error) if has_a_field() => Err(error),
            _ => Ok(FrontMatter { source: YamlFile::parse(name, String::new())?, body: text.to_owned() }),
        }
    }

    /// The fields; `name` and `description` are text, whatever they look like.
    pub fn fields(&self) -> Value {
        let mut fields = self.source.root.value();
        for (key, text) in ["name", "description"].into_iter().filter_map(|key| Some((key, self.text(key)?)))
        {
            fields[key] = text.into();
        }
        fields
    }

    /// The scalar under `key` as it was typed, so that `true` and `1.10` stay text.
    pub fn text(&self, key: &str) -> Option<String> {
        let mut node = self.source.root.members.iter().find(|member| member.key == key)?.node.clone();
        node.scalars_as_typed(&self.source.text);
        if let Value::String(text) = node.value() { Some(text) } else { None }
    }
}

/// Markdown with `fields` as its front matter. The `bare` fields get no quotes.
pub fn join(fields: &Value, bare: &[String], body: &str) -> Result<String> {
    let mut front = String::new();
    for (key, value) in fields.as_object().into_iter().flatten() {
        front += &match value
            .as_str()
            .filter(|text| !text.contains(char::is_control) && (bare.contains(key) || is_prose(text)))
        {
            Some(text) => format!("{key}: {text}\n"),
            None => Document::create(Format::Yaml, &serde_json::json!({ key: value }))?,
        };
    }
    Ok(if front.is_empty() && !body.starts_with("---") {
        format!("{body}\n")
    } else {
        format!("---\n{front}---\n{body}\n")
    })
}

/// Several words that YAML reads as they stand. Hosts with simple parsers would keep the quotes.
fn is_prose(text: &str) -> bool {
    let is_plain = text.chars().all(|c| c.is_alphanumeric() || " ,.-_/()'?!;".contains(c));
    is_plain && text.starts_with(char::is_alphabetic) && text.trim_end().contains(' ') && !text.ends_with(' ')
}
