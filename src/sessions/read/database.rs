//! Reads the rows of a SQLite file as records, without changing it, while its host may be writing.

use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Result, bail, ensure};
use percent_encoding::{NON_ALPHANUMERIC, percent_encode};
use rusqlite::types::ValueRef;
use rusqlite::{Connection, OpenFlags, Statement};

use super::MAX_RECORD_BYTES;
use crate::descriptor::sessions::Store;
use crate::sessions::reading::Harm;
use crate::sessions::rules::Fold;

const PATIENCE: Duration = Duration::from_secs(2);

fn beside(path: &Path, suffix: &str) -> PathBuf {
    // SQLite keeps its logs beside the real file, not beside a link to it.
    let mut name = dunce::canonicalize(path).unwrap_or_else(|_| path.to_owned()).into_os_string();
    name.push(suffix);
    name.into()
}

/// The file that holds a database's latest rows.
pub fn write_ahead_log(path: &Path) -> PathBuf {
    beside(path, "-wal")
}

pub fn feed(path: &Path, store: &Store, fold: &mut Fold<'_>) -> Result<()> {
    // Even a reader makes log files, unless it is told that nobody writes. Without a log, nobody does.
    let is_idle = !write_ahead_log(path).exists() && !beside(path, "-journal").exists();
    let name = percent_encode(path.as_os_str().as_encoded_bytes(), NON_ALPHANUMERIC);
    let uri = format!("file:{name}?{}", if is_idle { "immutable=1" } else { "mode=ro" });
    let modified = || path.metadata()?.modified();
    let before = modified()?;
    let flags =
        OpenFlags::SQLITE_OPEN_READ_ONLY | OpenFlags::SQLITE_OPEN_URI | OpenFlags::SQLITE_OPEN_NO_MUTEX;
    let mut connection = Connection::open_with_flags(uri, flags)?;
    connection.busy_timeout(PATIENCE)?;
    let snapshot = connection.transaction()?;
    // Each release of a host has the tables of only some of the queries.
    let mut lacking = Vec::new();
    for query in &store.queries {
        match snapshot.prepare(query) {
            Err(error) if names_missing_table(&error) => lacking.push(error),
            statement => feed_rows(statement?, store, fold)?,
        }
    }
    if let Some(error) = lacking.first().filter(|_| lacking.len() == store.queries.len()) {
        bail!("{error}");
    }
    ensure!(!is_idle || modified()? == before, "its host opened it while it was being read; try again");
    Ok(())
}

fn names_missing_table(error: &rusqlite::Error) -> bool {
    error.to_string().contains("no such table")
}

fn feed_rows(mut statement: Statement<'_>, store: &Store, fold: &mut Fold<'_>) -> Result<()> {
    let column =
        |name: &str| (serde_json::json!(name).to_string(), store.json_columns.iter().any(|it| it == name));
    let columns: Vec<(String, bool)> = statement.column_names().map(column).collect();
    let mut rows = statement.query([])?;
    let mut record = Vec::new();
    while let Some(row) = rows.next()? {
        record.clear();
        for (index, (key, is_json)) in columns.iter().enumerate() {
            record.push(if index == 0 { b'{' } else { b',' });
            record.extend(key.as_bytes());
            record.push(b':');
            match row.get_ref(index)? {
                ValueRef::Text(json) | ValueRef::Blob(json) if *is_json && !json.is_empty() => {
                    record.extend(json)
                }
                ValueRef::Text(text) => serde_json::to_writer(&mut record, &String::from_utf8_lossy(text))?,
                ValueRef::Integer(number) => serde_json::to_writer(&mut record, &number)?,
                ValueRef::Real(number) => serde_json::to_writer(&mut record, &number)?,
                ValueRef::Null | ValueRef::Blob(_) => record.extend(b"null"),
            }
        }
        record.push(b'}');
        if record.len() > MAX_RECORD_BYTES {
            fold.lose_line(Harm::TooLong);
        } else if fold.feed(&record).is_break() {
            break;
        }
    }
    Ok(())
}

/// What is wrong with a query, as far as that shows without the host's tables.
pub fn check_query(query: &str) -> Option<String> {
    let first_word = query.split_whitespace().next().unwrap_or_default().to_ascii_lowercase();
    if !["select", "with"].contains(&first_word.as_str()) {
        return Some("it must be a SELECT".into());
    }
    let error = Connection::open_in_memory().ok()?.prepare(query).err()?;
    (!names_missing_table(&error)).then(|| error.to_string())
}
