//! The sessions that are long enough to be worth a review. Only a reader can tell how they ended.

use std::cmp::Reverse;

use serde_json::{Value, json};

use super::activity::{Activity, LONG_SESSION, LongSession};
use super::charts::minutes;
use crate::base::words::count;

/// The most that the format allows.
const MAX_SAMPLES: usize = 4;

/// No session was reviewed, so no model's results can be set against another's.
pub fn outcome_review(activity: &Activity<'_>) -> Value {
    json!({
        "status": if activity.long.is_empty() { "not-applicable" } else { "required" },
        "reviewedCandidateCount": 0,
        "reviewedActiveLongCount": 0,
        "comparableModelOutcomeEvidence": false,
        "recommendation": "controlled-a-b-required",
    })
}

/// Asks for a review of the longest. They go by host and start, since a report holds no session's id.
pub fn review_lead(activity: &Activity<'_>) -> Option<Value> {
    let mut longest: Vec<&LongSession<'_>> = activity.long.iter().collect();
    longest.sort_by_key(|it| Reverse(it.seconds));
    let most = minutes(longest.first()?.seconds);
    longest.truncate(MAX_SAMPLES);
    let line = |it: &&LongSession<'_>| {
        let started = it.session.started.strftime("%Y-%m-%d %H:%M");
        format!("\n- {}, from {started} UTC: {} active minutes", it.session.host, minutes(it.seconds))
    };
    let total = activity.long.len();
    Some(json!({
        "id": "long-sessions",
        "title": format!("{} to review", count(total as u64, "long session")),
        "reason": format!(
            "{total} of {} had {} active minutes or more; the longest had {most}. Length alone is no fault.",
            count(activity.totals.sessions, "session"),
            minutes(LONG_SESSION),
        ),
        "expectedOutcome": "For each session: its task, how it ended, and what slowed it.",
        "aiFixPrompt": format!(
            "Find each of these with `adapters sessions list --timezone UTC`, and read it with \
             `adapters sessions show ID --text`. Say what its task was, how it ended, and what slowed it.{}",
            longest.iter().map(line).collect::<String>(),
        ),
        "sampleCoverage": {"shown": longest.len(), "total": total, "complete": longest.len() == total},
    }))
}
