//! Streams events as rows with one fixed set of columns, so that files from many machines can be pooled.

use std::borrow::Cow;
use std::io::{self, BufWriter, Write};

use jiff::Timestamp;
use serde::Serialize;

use super::views::View;
use crate::base::visible;
use crate::sessions::{Event, Pricer, Session, ToolKind, What};

#[derive(Clone, Copy, Default, PartialEq, clap::ValueEnum)]
pub enum Format {
    /// One JSON object on each line
    #[default]
    Jsonl,
    /// Comma-separated, with a header
    Csv,
}

type Text<'a> = Option<Cow<'a, str>>;

#[derive(Default, Serialize)]
struct Row<'a> {
    host: &'a str,
    session: Text<'a>,
    workspace: Text<'a>,
    time: String,
    event: &'static str,
    agent: Text<'a>,
    model: Text<'a>,
    input: Option<u64>,
    cache_read: Option<u64>,
    cache_write: Option<u64>,
    output: Option<u64>,
    cost_usd: Option<f64>,
    context: Option<u64>,
    context_window: Option<u64>,
    tool: Text<'a>,
    tool_kind: Option<ToolKind>,
    failed: Option<bool>,
    exit_code: Option<i64>,
    subject: Text<'a>,
}

impl<'a> Row<'a> {
    /// The row that opens a session, so that one with no events is there too.
    fn opening(session: &'a Session, time: Timestamp) -> Row<'a> {
        Row {
            host: &session.host,
            session: Some(session.id.as_str().into()),
            workspace: session.workspace.as_deref().map(Cow::from),
            time: format!("{time:.3}"),
            event: "session",
            ..Row::default()
        }
    }

    fn of(view: &View<'_>, pricer: &mut Pricer<'a>, session: &'a Session, event: &Event<'a>) -> Row<'a> {
        let (agent, model) = (event.agent.map(Cow::from), event.model.map(Cow::from));
        let row = Row { agent, model, subject: view.words(event), ..Row::opening(session, event.time) };
        match event.what {
            What::Prompt { .. } => Row { event: "prompt", ..row },
            What::Reply { tokens, context, window: context_window, .. } => {
                let [input, cache_read, cache_write, output] = tokens.lanes();
                let cost_usd = pricer.cost_usd(event);
                Row {
                    event: "reply",
                    input,
                    cache_read,
                    cache_write,
                    output,
                    cost_usd,
                    context,
                    context_window,
                    ..row
                }
            }
            What::ToolCall { tool, kind, failed, exit_code, .. } => Row {
                event: "tool_call",
                tool: tool.map(Cow::from),
                tool_kind: Some(kind),
                failed,
                exit_code,
                ..row
            },
            What::Compaction { before, .. } => Row { event: "compaction", context: before, ..row },
            What::Context { category, context, window } => Row {
                event: "context",
                context,
                context_window: window,
                subject: category.map(Cow::from),
                ..row
            },
        }
    }

    /// A spreadsheet runs a cell that starts with one of these signs, unless a quote comes first.
    fn defused(mut self) -> Row<'a> {
        let Row { session, workspace, agent, model, tool, subject, .. } = &mut self;
        for text in [session, workspace, agent, model, tool, subject].into_iter().flatten() {
            if text.starts_with(['\t', '\r']) || text.trim_start().starts_with(['=', '+', '-', '@']) {
                text.to_mut().insert(0, '\'');
            }
            if let Cow::Owned(shown) = visible::text(text) {
                *text = shown.into();
            }
        }
        self
    }
}

fn write_csv<'a>(mut rows: impl Iterator<Item = Row<'a>>, to: impl Write) -> csv::Result<()> {
    let mut writer = csv::WriterBuilder::new().has_headers(false).from_writer(to);
    // The writer would leave the header out of a table with no rows.
    writer
        .write_record(serde_json::json!(Row::default()).as_object().into_iter().flat_map(|it| it.keys()))?;
    rows.try_for_each(|row| writer.serialize(row.defused()))?;
    Ok(writer.flush()?)
}

fn write_lines<'a>(rows: impl Iterator<Item = Row<'a>>, mut to: impl Write) -> io::Result<()> {
    for row in rows {
        to.write_all(visible::json(&serde_json::to_string(&row)?).as_bytes())?;
        to.write_all(b"\n")?;
    }
    to.flush()
}

pub fn export(view: &View<'_>, format: Format) -> io::Result<()> {
    let rows = view.history.sessions.iter().flat_map(|session| {
        let mut pricer = view.prices.pricer();
        let events =
            session.timeline().into_iter().map(move |event| Row::of(view, &mut pricer, session, &event));
        [Row::opening(session, session.started)].into_iter().chain(events)
    });
    let to = BufWriter::with_capacity(64 << 10, io::stdout().lock());
    let written = match format {
        Format::Jsonl => write_lines(rows, to),
        Format::Csv => write_csv(rows, to).map_err(|error| match error.into_kind() {
            csv::ErrorKind::Io(error) => error,
            other => io::Error::other(format!("{other:?}")),
        }),
    };
    written.or_else(|error| if error.kind() == io::ErrorKind::BrokenPipe { Ok(()) } else { Err(error) })
}
