//! A marked region of a text file. Everything outside it is the user's.

use super::text::{Splice, Text, append_block, line_end, next_line, with_blank_line_above};
use super::{Error, Span};

/// The lines before and after a region.
type Markers = [&'static str; 2];

const IN_MARKDOWN: Markers =
    ["<!-- adapters:begin (generated from adapters.yaml; edit the sources) -->", "<!-- adapters:end -->"];
const IN_COMMENTS: Markers = ["# adapters:begin (generated from adapters.yaml; edit that)", "# adapters:end"];

pub struct Marked {
    text: Text,
    markers: Markers,
    /// The region with its markers, and without them.
    spans: Option<(Span, Span)>,
}

/// Text as it is compared and written: `\n` line ends, and no empty lines around it.
pub fn normalize(text: &str) -> String {
    text.replace("\r\n", "\n").trim_start_matches('\n').trim_end().to_owned()
}

pub fn without_markers(text: &str) -> String {
    text.lines().filter(|line| !IN_MARKDOWN.contains(line)).collect::<Vec<_>>().join("\n")
}

fn wrap([begin, end]: Markers, body: &str) -> String {
    format!("{begin}\n{body}\n{end}\n")
}

impl Marked {
    pub fn parse(bytes: &[u8]) -> Result<Marked, Error> {
        let text = Text::new(bytes)?;
        let body = text.body.as_str();
        let find = |marker: &str| -> Vec<usize> {
            let found = body.match_indices(marker).map(|(at, _)| at);
            found.filter(|&at| at == 0 || body[..at].ends_with('\n')).collect()
        };
        let markers =
            if IN_COMMENTS.iter().all(|it| find(it).is_empty()) { IN_MARKDOWN } else { IN_COMMENTS };
        let spans = match (&find(markers[0])[..], &find(markers[1])[..]) {
            ([], []) => None,
            (&[begin], &[end]) if begin < end => {
                let marker_end = end + markers[1].len();
                let ends_line = line_end(body, end) == marker_end;
                let outer = begin..if ends_line { next_line(body, end) } else { marker_end };
                Some((outer, next_line(body, begin)..end))
            }
            (begins, ends) => {
                let at = begins.iter().chain(ends).max().copied().unwrap_or(0);
                let message =
                    "the `adapters:begin` and `adapters:end` lines must stand once each, in that order";
                return Err(Error::at(body, at, message));
            }
        };
        Ok(Marked { text, markers, spans })
    }

    /// The same, as the file `name`. A new region of an ignore file or of a `.rules` file is marked by `#` comments.
    pub fn named(self, name: &str) -> Marked {
        let is_list = name.ends_with("ignore")
            || std::path::Path::new(name).extension().is_some_and(|it| it == "rules");
        if is_list && self.spans.is_none() { Marked { markers: IN_COMMENTS, ..self } } else { self }
    }

    /// The numbers of the region's lines, from zero, with its markers.
    pub fn region_lines(&self) -> Option<Span> {
        let (outer, _) = self.spans.as_ref()?;
        let line_of = |at: usize| self.text.body[..at].matches('\n').count();
        Some(line_of(outer.start)..line_of(outer.end))
    }

    pub fn region(&self) -> Option<String> {
        self.spans.as_ref().map(|(_, inner)| normalize(&self.text.body[inner.clone()]))
    }

    pub fn whole(&self) -> String {
        normalize(&self.text.body)
    }

    /// The user's own text.
    pub fn outside(&self) -> String {
        let body = &self.text.body;
        match &self.spans {
            Some((outer, _)) => normalize(&[&body[..outer.start], &body[outer.end..]].concat()),
            None => normalize(body),
        }
    }

    /// The file with its region set to `body`, or taken out.
    pub fn with_region(self, body: Option<&str>) -> String {
        let text = &self.text.body;
        let splice = match (&self.spans, body) {
            (Some((_, inner)), Some(body)) => Splice::replace(inner.clone(), format!("{body}\n")),
            (Some((outer, _)), None) => Splice::delete(with_blank_line_above(text, outer.start)..outer.end),
            (None, Some(body)) => append_block(text, &wrap(self.markers, body)),
            (None, None) => Splice::insert(0, ""),
        };
        self.with(splice)
    }

    /// The file with all of its text replaced by a region, or by nothing.
    pub fn replaced_by_region(self, body: Option<&str>) -> String {
        let splice = Splice::replace(
            0..self.text.body.len(),
            body.map(|it| wrap(self.markers, it)).unwrap_or_default(),
        );
        self.with(splice)
    }

    /// The file with plain text where its region was, or else at its start.
    pub fn with_plain_text(self, plain: &str) -> String {
        let span = self.spans.as_ref().map_or(0..0, |(outer, _)| outer.clone());
        self.with(Splice::replace(span, format!("{plain}\n")))
    }

    fn with(self, splice: Splice) -> String {
        self.text.spliced(vec![splice]).expect("one splice cannot overlap another").finish()
    }
}
