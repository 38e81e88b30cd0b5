//! Reads `--timezone`, `--since` and `--until`.

use anyhow::Result;
use jiff::civil::DateTime;
use jiff::fmt::temporal::DateTimeParser;
use jiff::tz::TimeZone;
use jiff::{Span, Timestamp};

use crate::base::diagnostics::Usage;

pub fn zone(name: Option<&str>) -> Result<TimeZone> {
    let Some(name) = name else { return Ok(TimeZone::system()) };
    let unknown =
        |_| Usage(format!("unknown time zone `{name}`; write one such as UTC, Asia/Tokyo or +05:30"));
    Ok(DateTimeParser::new().parse_time_zone(name).map_err(unknown)?)
}

/// A day stands for its start, or with `is_end` for the start of the next.
fn moment(text: &str, is_end: bool, zone: &TimeZone) -> Option<Timestamp> {
    if let Ok(exact) = text.parse() {
        return Some(exact);
    }
    let local = match text.parse::<DateTime>() {
        Ok(time) if text.contains(['T', 't', ' ']) => time,
        Ok(time) if is_end => time.date().tomorrow().ok()?.into(),
        Ok(time) => time,
        Err(_) => {
            let now = Timestamp::now().to_zoned_datetime(zone.clone());
            return Some(now.checked_sub(text.parse::<Span>().ok()?.abs()).ok()?.timestamp());
        }
    };
    zone.to_timestamp(local).ok()
}

pub fn period(
    since: Option<&str>,
    until: Option<&str>,
    zone: &TimeZone,
) -> Result<(Option<Timestamp>, Option<Timestamp>)> {
    let read = |flag: &str, text: Option<&str>| {
        let bad =
            |text| Usage(format!("cannot read `{flag} {text}`; write 2026-03-01, 2026-03-01T09:00 or 7d"));
        text.map(|text| moment(text, flag == "--until", zone).ok_or_else(|| bad(text))).transpose()
    };
    match (read("--since", since)?, read("--until", until)?) {
        (Some(since), Some(until)) if since >= until => {
            Err(Usage("--since must come before --until".into()).into())
        }
        period => Ok(period),
    }
}
