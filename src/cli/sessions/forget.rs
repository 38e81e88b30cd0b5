//! `sessions forget`: drops the counts that were kept of deleted transcripts.

use anyhow::{Result, ensure};
use serde_json::json;

use super::table::cell;
use super::{only, progress};
use crate::cli::output::{Output, count};
use crate::place::Workspace;
use crate::sessions::{self, Query, Session};

pub fn forget(workspace: &Workspace, query: &Query, dry_run: bool, out: &mut Output) -> Result<()> {
    // A session goes whole or not at all, so it is read whole. Reading also notices what is newly gone.
    let history =
        progress::read(workspace, &Query { since: None, until: None, no_cache: dry_run, ..query.clone() })?;
    let mut chosen: Vec<&Session> = history.sessions.iter().filter(|it| it.transcript_deleted).collect();
    if let Some(id) = &query.session {
        let session = only(&history, id)?;
        ensure!(
            session.transcript_deleted,
            "the transcript of `{id}` still exists, so it would be counted again"
        );
        chosen = vec![session];
    }
    chosen.retain(|session| {
        query.since.is_none_or(|since| since <= session.started)
            && query.until.is_none_or(|until| session.ended < until)
    });
    let is_everything =
        matches!(query, Query { workspace: None, session: None, since: None, until: None, .. });
    if dry_run {
        chosen.iter().for_each(|it| out.line(format_args!("{}  {}", it.host, cell(Some(&it.id)))));
    } else if is_everything {
        sessions::forget_all(workspace, &query.hosts)?;
    } else {
        sessions::forget(workspace, &chosen)?;
    }
    let verb = if dry_run { "Would forget" } else { "Forgot" };
    let place = query.workspace.as_ref().map_or(String::new(), |folder| format!(" in {}", folder.display()));
    out.line(format_args!("{verb} {} with deleted transcripts{place}.", count(chosen.len(), "session")));
    let listed: Vec<_> = chosen.iter().map(|it| json!({ "host": it.host, "id": it.id })).collect();
    out.data(&json!({ "forgotten": listed, "dry_run": dry_run }))
}
