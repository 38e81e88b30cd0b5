//! `sessions`, on sample homes and on transcripts that each test writes.

mod commands;
mod cost;
mod counting;
mod damage;
mod formats;
mod index;
mod kept;
mod lineage;
mod properties;
mod samples;
mod strict;

use std::fs;
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use serde_json::{Value, json};

use crate::support::Sandbox;

const CHAT: &str = "~/.claude/projects/-src-shop/s1.jsonl";

fn sample_folder(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/samples").join(name)
}

fn files_below(folder: &Path) -> Vec<PathBuf> {
    let entries = walkdir::WalkDir::new(folder).sort_by_file_name().into_iter().flatten();
    entries.filter(|entry| entry.file_type().is_file()).map(|entry| entry.into_path()).collect()
}

/// A sandbox whose home holds these samples.
fn with_samples(names: &[&str]) -> Sandbox {
    let sandbox = Sandbox::new();
    for home in names.iter().map(|name| sample_folder(name).join("home")) {
        for file in files_below(&home) {
            let name = format!("~/{}", file.strip_prefix(&home).unwrap().display());
            sandbox.write(&name, fs::read(&file).unwrap()).age(&name);
        }
    }
    sandbox
}

/// A Claude Code reply in `/src/shop`, on the given day of March 2026.
fn reply(session: &str, id: &str, day: u8, input: u64, output: u64) -> Value {
    json!({
        "type": "assistant", "sessionId": session, "cwd": "/src/shop", "timestamp": format!("2026-03-{day:02}T10:00:00Z"),
        "message": { "id": id, "model": "x", "usage": { "input_tokens": input, "output_tokens": output } },
    })
}

/// `record` with other values at some JSON pointers, whose parents exist.
fn changed(mut record: Value, changes: &[(&str, Value)]) -> Value {
    for (pointer, value) in changes {
        let (parent, key) = pointer.rsplit_once('/').unwrap();
        record.pointer_mut(parent).unwrap()[key] = value.clone();
    }
    record
}

fn lines(records: &[Value]) -> String {
    records.iter().map(|record| format!("{record}\n")).collect()
}

/// Sessions, input and output.
fn sums(totals: &Value) -> Value {
    json!([totals["sessions"], totals["tokens"]["input"], totals["tokens"]["output"]])
}

impl Sandbox {
    /// Dates a file back, since the index leaves out one that was written a moment ago.
    fn age(&self, name: &str) -> &Self {
        let file = fs::File::options().write(true).open(self.path(name)).unwrap();
        file.set_modified(SystemTime::UNIX_EPOCH + Duration::from_secs(1_780_000_000)).unwrap();
        self
    }

    #[track_caller]
    fn usage(&self, flags: &str) -> Value {
        let scope = if flags.contains("--workspace") { "" } else { "--all-workspaces" };
        self.ok(&format!("sessions usage --json {scope} {flags}")).json()
    }

    #[track_caller]
    fn sums(&self, flags: &str) -> Value {
        sums(&self.usage(flags)["totals"])
    }

    /// Each group's sums under its key.
    #[track_caller]
    fn grouped(&self, flags: &str) -> Value {
        let usage = self.usage(flags);
        let groups = usage["groups"].as_array().unwrap().iter();
        groups.map(|group| (group["key"].as_str().unwrap_or("none"), sums(group))).collect()
    }
}
