//! What the sessions cost, by day and model.

use std::collections::BTreeMap;

use jiff::tz::TimeZone;
use serde_json::{Value, json};

use super::{Window, charts, date, day};
use crate::sessions::{By, Group, History, Prices};

/// A chart has a colour for this many models, and one more for all the rest.
const COLOURED: usize = 4;

/// `usd` is always the known part of a cost, and `null` where none of it is known.
pub fn of(history: &History, window: Window, prices: &Prices) -> Value {
    let usage = history.usage(By::Model, &TimeZone::UTC, prices);
    let mut models: Vec<&Group> = usage.groups.iter().filter(|it| it.totals.replies > 0).collect();
    models
        .sort_by(|a, b| b.totals.priced_usd.unwrap_or(-1.0).total_cmp(&a.totals.priced_usd.unwrap_or(-1.0)));
    let colour = |model: Option<&str>| {
        models.iter().take(COLOURED).position(|it| it.key.as_deref() == model).unwrap_or(COLOURED)
    };

    let mut pricer = prices.pricer();
    let mut by_day: BTreeMap<i64, [f64; COLOURED + 1]> = BTreeMap::new();
    for event in history.sessions.iter().flat_map(|session| session.events()) {
        if let Some(usd) = pricer.cost_usd(&event) {
            by_day.entry(day(event.time)).or_default()[colour(event.model)] += usd;
        }
    }
    let days = history.usage(By::Day, &TimeZone::UTC, prices).groups;
    let days: BTreeMap<String, Option<f64>> =
        days.into_iter().filter_map(|it| Some((it.key?, it.totals.priced_usd))).collect();
    let day_row = |day: i64| {
        let usd = days.get(&date(day)).copied().unwrap_or(Some(0.0));
        json!({"date": date(day), "usd": usd, "by_colour": by_day.get(&day).copied().unwrap_or_default()})
    };
    let model_row = |it: &&Group| {
        json!({
            "name": it.key, "colour": colour(it.key.as_deref()), "usd": it.totals.priced_usd,
            "replies": it.totals.replies, "tokens": it.totals.tokens,
        })
    };
    let totals = &usage.totals;
    json!({
        "usd": totals.priced_usd.filter(|_| totals.sessions > 0),
        "is_complete": totals.cost_usd.is_some() && totals.uncounted_sessions == 0,
        "prices_date": prices.date,
        "unpriced_models": usage.unpriced_models,
        "uncounted_sessions": totals.uncounted_sessions,
        "replies": totals.replies,
        "uncounted_replies": totals.uncounted_replies,
        "tokens": totals.tokens,
        "models": models.iter().map(model_row).collect::<Value>(),
        "days": charts::days(window).map(day_row).collect::<Value>(),
    })
}
