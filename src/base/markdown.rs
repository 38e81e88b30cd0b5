//! Where a Markdown text refers to other files.

use pulldown_cmark::{Event, LinkType, Parser, Tag};

use crate::document::Span;

/// Where the target of each link, image and link definition, in HTML too, stands, in the order of the text.
pub fn link_targets(text: &str) -> Vec<Span> {
    if !["](", "]:", "src=", "href="].iter().any(|sign| text.contains(sign)) {
        return Vec::new();
    }
    let within = |span: &Span, start: usize, target: &str| {
        let start = span.start + start;
        let at = start + text[start..span.end].find(target)?;
        Some(at..at + target.len())
    };
    let parser = Parser::new(text);
    let mut targets: Vec<Span> = (parser.reference_definitions().iter())
        .filter_map(|(_, it)| within(&it.span, text[it.span.clone()].find("]:")?, &it.dest))
        .collect();
    for (event, span) in parser.into_offset_iter() {
        if let Event::Html(_) | Event::InlineHtml(_) = event {
            let starts = [" src=\"", " href=\""].iter().flat_map(|sign| {
                text[span.clone()].match_indices(sign).map(|(at, sign)| span.start + at + sign.len())
            });
            targets.extend(starts.filter_map(|start| Some(start..start + text[start..span.end].find('"')?)));
        } else if let Event::Start(
            Tag::Link { link_type: LinkType::Inline, dest_url, .. }
            | Tag::Image { link_type: LinkType::Inline, dest_url, .. },
        ) = event
        {
            targets.extend(text[span.clone()].rfind("](").and_then(|start| within(&span, start, &dest_url)));
        }
    }
    targets.retain(|span| !span.is_empty());
    targets.sort_by_key(|span| span.start);
    targets.dedup();
    targets
}

/// Where each word of the form `@path` stands, outside code and comments.
pub fn mentions(text: &str) -> Vec<Span> {
    let starts_word = |at: usize| text[..at].chars().next_back().is_none_or(char::is_whitespace);
    let starts: Vec<usize> =
        text.match_indices('@').map(|(at, _)| at).filter(|&at| starts_word(at)).collect();
    if starts.is_empty() {
        return Vec::new();
    }
    let code: Vec<Span> = (Parser::new(text).into_offset_iter())
        .filter(|(event, span)| match event {
            Event::Code(_) | Event::Start(Tag::CodeBlock(_)) => true,
            Event::InlineHtml(_) | Event::Start(Tag::HtmlBlock) => text[span.clone()].starts_with("<!--"),
            _ => false,
        })
        .map(|(_, span)| span)
        .collect();
    let is_code =
        |at: usize| code.get(code.partition_point(|it| it.end <= at)).is_some_and(|it| it.start <= at);
    let words = starts.into_iter().filter(|&at| !is_code(at));
    words.map(|at| at..at + 1 + path_length(&text[at + 1..])).filter(|span| span.len() > 1).collect()
}

/// How many bytes of `text` are a path. The punctuation after it belongs to the sentence.
pub fn path_length(text: &str) -> usize {
    let is_end = |&(at, c): &(usize, char)| c.is_whitespace() && !text[..at].ends_with('\\');
    let word = &text[..text.char_indices().find(is_end).map_or(text.len(), |(at, _)| at)];
    word.trim_end_matches(['.', ',', ';', ':', '!', '?', ')', '"', '\'', '*']).len()
}
