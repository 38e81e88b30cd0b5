//! The evidence report: what is configured, what was used, and what to fix.
//!
//! ```text
//! history ─ activity ─┬─ assets, overhead ─> evidence ─ rules, dimensions ─> findings ─ privacy ─ render ─ publish
//! inventory, doctor ──┘
//! ```

mod activity;
mod assets;
mod canvas;
mod charts;
mod dimensions;
mod evidence;
mod findings;
mod long_sessions;
mod overhead;
mod practice;
mod privacy;
mod publish;
mod render;
mod rules;
mod snapshot;
mod spending;

use std::path::Path;

use anyhow::Result;
use jiff::Timestamp;
use jiff::tz::TimeZone;
use serde_json::{Value, json};

use activity::Activity;
use evidence::Evidence;
pub use findings::Findings;
use privacy::Scrubber;
pub use publish::{Destination, publish};
pub use render::{Format, Templates};

use crate::base::diagnostics::Usage;
use crate::base::visible;
use crate::place::Workspace;
use crate::sessions::{Detail, History, Prices, Query, Session};

/// The period that a report covers. Its days are in UTC.
#[derive(Clone, Copy, Debug)]
pub struct Window {
    pub since: Timestamp,
    /// The last moment in it.
    pub until: Timestamp,
}

impl Window {
    /// Without a start, it is 30 days long, the last of which may have only begun.
    pub fn new(since: Option<Timestamp>, before: Option<Timestamp>) -> Result<Window> {
        let until = match before {
            Some(before) => Timestamp::from_millisecond(before.as_millisecond() - 1)?,
            None => Timestamp::now(),
        };
        let since = match since {
            Some(since) => since,
            None => Timestamp::from_second((day(until) - 29) * DAY)?,
        };
        if since > until {
            return Err(Usage("--since must not be in the future".into()).into());
        }
        Ok(Window { since, until })
    }

    fn json(self) -> Value {
        json!({ "since": date(day(self.since)), "until": date(day(self.until)) })
    }
}

const DAY: i64 = 86_400;

/// Days since 1970.
fn day(time: Timestamp) -> i64 {
    time.as_second().div_euclid(DAY)
}

fn date(day: i64) -> String {
    let start = Timestamp::from_second(day * DAY).unwrap_or(Timestamp::MIN);
    TimeZone::UTC.to_datetime(start).date().to_string()
}

fn folder_name(folder: &Path) -> String {
    folder.file_name().map_or("project".into(), |name| name.to_string_lossy().into_owned())
}

/// What a report is about.
#[derive(Clone, Debug)]
pub struct Subject {
    /// Host ids; none means those that the project uses, and those that ran in it.
    pub hosts: Vec<String>,
    pub window: Window,
    /// Also count what is configured in the user's home.
    pub with_home: bool,
}

impl Subject {
    /// The sessions to read; `None` if none of the hosts has transcripts that can be read.
    pub fn query(&self, workspace: &Workspace) -> Result<Option<Query>> {
        let is_readable =
            |id: &String| workspace.catalog.get(id).is_some_and(|host| host.descriptor.sessions.is_some());
        let hosts: Vec<String> = workspace.named(&self.hosts)?.into_iter().filter(is_readable).collect();
        let until = Timestamp::from_millisecond(self.window.until.as_millisecond() + 1)?;
        Ok((self.hosts.is_empty() || !hosts.is_empty()).then(|| Query {
            hosts,
            workspace: Some(workspace.root.clone()),
            since: Some(self.window.since),
            until: Some(until),
            detail: Detail::Actions,
            ..Query::default()
        }))
    }
}

/// A report's data, with all that is private taken out.
pub struct Report {
    /// What templates get.
    page: Value,
}

impl Report {
    /// With `written`, those findings stand in for the computed ones.
    pub fn new(
        workspace: &Workspace,
        subject: &Subject,
        history: &History,
        written: Option<Findings>,
    ) -> Result<Report> {
        let evidence = Evidence::gather(workspace, subject, history)?;
        let checks = dimensions::checks(&evidence);
        let findings = written.unwrap_or_else(|| rules::findings(&evidence, &checks));
        let sessions: Vec<&Session> = history.sessions.iter().collect();
        let mut page = charts::of(&evidence.activity, &sessions, subject.window);
        page["project"] = json!(evidence.project);
        page["summary"] = json!(findings.summary);
        page["findings"] = json!(findings.findings);
        page["checks"] = json!(checks);
        page["hosts"] = json!(evidence.hosts);
        page["assets"] = json!(evidence.assets);
        page["cost"] = spending::of(history, subject.window, &Prices::load(&workspace.machine, None)?);
        page["overhead"] = json!(evidence.overhead);
        page["idle"] = json!(overhead::idle(&evidence));
        page["gaps"] = json!(evidence.gaps);
        page["context_usage"] = snapshot::context_usage(&sessions, &evidence.activity);
        page["canvas"] = canvas::of(&page, &evidence.activity, &checks);
        Scrubber::new(workspace, history).scrub(&mut page);
        Ok(Report { page })
    }

    /// The content of `findings.json`.
    pub fn findings(&self) -> Value {
        json!({ "summary": self.page["summary"], "findings": self.page["findings"] })
    }

    /// The evidence, for an agent to write findings from.
    pub fn bundle(&self) -> Value {
        canvas::bundle(&self.page, self.findings())
    }

    /// The names and texts of a format's files. The one to open is the last.
    pub fn files(&self, format: &Format, templates: &Templates) -> Result<Vec<(&'static str, String)>> {
        let mut files = vec![("findings.json", visible::document(&self.findings()))];
        let page = |template: &str| templates.render(template, &self.page);
        match format {
            Format::Markdown => files.push(("report.md", page("report.md")?)),
            Format::Html => {
                files.extend([("report.md", page("report.md")?), ("report.html", page("report.html")?)]);
            }
            Format::Canvas(template) => files.extend([
                ("canvas.json", visible::document(&self.page["canvas"])),
                ("report.canvas.tsx", page(template)?),
            ]),
        }
        Ok(files)
    }
}

/// The page of one session in `history`.
pub fn session_page(
    workspace: &Workspace,
    history: &History,
    session: &Session,
    templates: &Templates,
) -> Result<String> {
    let activity = Activity::of(&[session], history);
    let mut page = charts::of(&activity, &[session], Window { since: session.started, until: session.ended });
    page["project"] = json!(folder_name(Path::new(session.workspace.as_deref().unwrap_or_default())));
    page["hosts"] = json!([session.host]);
    let coverage = history.coverage.iter().filter(|it| it.host == session.host);
    page["gaps"] = json!(coverage.flat_map(evidence::gaps).collect::<Vec<_>>());
    Scrubber::new(workspace, history).scrub(&mut page);
    templates.render("session.html", &page)
}
