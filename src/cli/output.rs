//! Buffered output, tables, and the exit status that remarks lead to.

use std::fmt::{Display, Write as _};
use std::io::Write as _;

use anyhow::Result;
use indexmap::IndexMap;
use serde::Serialize;

pub use crate::base::words::count;

use crate::base::diagnostics::Problems;
use crate::base::visible;
use crate::model::Subject;
use crate::model::remark::{Remark, Remarks, Weight};

/// More subjects than this in one place are counted, not named.
const MAX_NAMED: usize = 4;

pub struct Output {
    pub json: bool,
    pub strict: bool,
    pub failed: bool,
    text: String,
    remarks: String,
    /// The exit status that a host expects of a hook.
    code: Option<u8>,
}

pub fn say(line: impl Display) {
    let _ = std::io::stderr().write_all(visible::text(&format!("{line}\n")).as_bytes());
}

pub fn error(error: &anyhow::Error) {
    match error.downcast_ref::<Problems>() {
        Some(problems) => say(format_args!("{problems}\n")),
        None => say(format_args!("error: {error:#}")),
    }
}

pub fn joined<'a>(words: impl IntoIterator<Item = &'a String>) -> String {
    words.into_iter().map(String::as_str).collect::<Vec<_>>().join(", ")
}

fn all_of(subjects: &[&Subject]) -> String {
    subjects.iter().map(ToString::to_string).collect::<Vec<_>>().join(", ")
}

pub fn some_of(subjects: &[&Subject]) -> String {
    let more = subjects.len().saturating_sub(MAX_NAMED);
    let named = all_of(&subjects[..subjects.len() - more]);
    if more == 0 { named } else { format!("{named} and {more} more") }
}

impl Output {
    pub fn new(json: bool, strict: bool) -> Output {
        Output { json, strict, failed: false, text: String::new(), remarks: String::new(), code: None }
    }

    /// A line for people. It is left out under `--json`.
    pub fn line(&mut self, line: impl Display) {
        if !self.json {
            self.text += &visible::text(&format!("{line}\n"));
        }
    }

    /// Text that is the result in either mode.
    pub fn raw(&mut self, text: &str) {
        self.text += text;
    }

    /// The result for programs. It is left out unless `--json` is given.
    pub fn data(&mut self, result: &impl Serialize) -> Result<()> {
        if self.json {
            writeln!(self.text, "{}", visible::json(&serde_json::to_string_pretty(result)?))?;
        }
        Ok(())
    }

    pub fn table(&mut self, rows: &[Vec<String>]) {
        let rows: Vec<Vec<String>> =
            rows.iter().map(|row| row.iter().map(|cell| visible::line(cell)).collect()).collect();
        let width = |column: usize| {
            rows.iter().filter_map(|row| row.get(column)).map(|cell| cell.chars().count()).max().unwrap_or(0)
        };
        let widths: Vec<usize> = (0..rows.first().map_or(0, Vec::len)).map(width).collect();
        for row in rows {
            let cells: String =
                row.iter().zip(&widths).map(|(cell, width)| format!("{cell:width$}  ")).collect();
            self.line(cells.trim_end());
        }
    }

    pub fn remarks(&mut self, remarks: &Remarks) {
        self.failed |= remarks.fails(self.strict);
        let mut sorted: Vec<_> = remarks.0.iter().collect();
        sorted.sort_by_key(|remark| remark.kind);
        // What is said of many things is said once. Each problem keeps its own line.
        let mut groups: IndexMap<_, (&Remark, Vec<&Subject>)> = IndexMap::new();
        for remark in sorted {
            let apart = (remark.kind > Weight::Skip || remark.subject.is_empty()).then_some(&remark.subject);
            let key = (remark.kind, &remark.hosts, &remark.reason, apart);
            groups.entry(key).or_insert((remark, Vec::new())).1.push(&remark.subject);
        }
        for (first, subjects) in groups.into_values() {
            let named = if first.kind == Weight::Note { some_of(&subjects) } else { all_of(&subjects) };
            self.remarks += &format!("{}\n", Remark { subject: Subject::from(&named), ..first.clone() });
        }
    }

    /// A line for stderr, after the result.
    pub fn aside(&mut self, line: impl Display) {
        self.remarks += &format!("{line}\n");
    }

    pub fn reply(&mut self, reply: crate::runtime::hook::Reply) -> Result<()> {
        (self.text, self.remarks, self.code) = (reply.stdout, reply.stderr, Some(reply.code));
        Ok(())
    }

    /// Prints it all, and returns the exit status. A closed pipe is no failure.
    pub fn finish(self) -> u8 {
        let written =
            std::io::stdout().write_all(self.text.as_bytes()).and_then(|()| std::io::stdout().flush());
        if !self.remarks.is_empty() {
            say(self.remarks.trim_end());
        }
        let lost = written.err().filter(|error| error.kind() != std::io::ErrorKind::BrokenPipe);
        let is_lost =
            lost.inspect(|error| say(format_args!("error: cannot print the result: {error}"))).is_some();
        self.code.unwrap_or(u8::from(is_lost || self.failed))
    }
}
