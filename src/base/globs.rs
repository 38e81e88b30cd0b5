//! Globs as people write them in a manifest.

use glob::Pattern;
use globset::{Glob, GlobBuilder};

/// `*` and `?` stay inside one name, `**` crosses folders, and `{a,b}` is either.
pub fn parse(source: &str) -> Result<Glob, globset::Error> {
    GlobBuilder::new(source).literal_separator(true).build()
}

pub fn pattern_fault(source: &str) -> Option<&'static str> {
    alternatives(source).iter().find_map(|source| Pattern::new(source).err()).map(|error| error.msg)
}

/// `a.{b,c}` is `a.b` and `a.c`.
pub fn alternatives(source: &str) -> Vec<String> {
    let parts = source.split_once('{').and_then(|(before, rest)| Some((before, rest.split_once('}')?)));
    let Some((before, (choices, after))) = parts else { return vec![source.to_owned()] };
    choices
        .split(',')
        .flat_map(|choice| alternatives(&format!("{before}{choice}{after}")))
        .take(1024)
        .collect()
}

/// The same glob for a matcher that starts at the root: `*.ts` is `**/*.ts`, and `/a/` is `a/**`.
pub fn from_root(glob: &str) -> String {
    let is_anchored = glob.trim_end_matches('/').contains('/') || glob == "**";
    let start = if is_anchored { "" } else { "**/" };
    let end = if glob.ends_with('/') { "**" } else { "" };
    format!("{start}{}{end}", glob.trim_start_matches("./").trim_start_matches('/'))
}
