//! Imports point down the layers of `docs/architecture.md`, and never go round in a circle.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use regex_lite::Regex;

/// From the bottom up. A folder may import those before it, and no other.
const ORDER: [&str; 17] = [
    "document",
    "base",
    "model",
    "descriptor",
    "place",
    "reconcile",
    "surfaces",
    "sessions",
    "workspace",
    "runtime",
    "run",
    "mock",
    "plugin",
    "pack",
    "report",
    "verify",
    "cli",
];

/// The first word of each `crate::` path, those in a `{ }` group included.
fn imports_of(source: &str) -> BTreeSet<String> {
    let code: Vec<&str> = source.lines().filter(|line| !line.trim_start().starts_with("//")).collect();
    let paths = Regex::new(r"crate::(\w+|\{[^;]*\})").unwrap();
    let first_words = Regex::new(r"(?:^\{?|,)\s*(\w+)").unwrap();
    let code = code.join("\n");
    let words = |path: &str| first_words.captures_iter(path).map(|it| it[1].to_owned()).collect::<Vec<_>>();
    paths.captures_iter(&code).flat_map(|path| words(&path[1])).collect()
}

/// For each file below `src/`, what it imports.
fn imports() -> BTreeMap<String, BTreeSet<String>> {
    let src = Path::new(env!("CARGO_MANIFEST_DIR")).join("src");
    let files = walkdir::WalkDir::new(&src).into_iter().map(|entry| entry.unwrap().into_path());
    let entry = |path: std::path::PathBuf| {
        let name = path.strip_prefix(&src).unwrap().to_str().unwrap().replace('\\', "/");
        (name, imports_of(&std::fs::read_to_string(&path).unwrap()))
    };
    files.filter(|path| path.is_file()).map(entry).collect()
}

#[test]
fn imports_point_down() {
    let rank = |folder: &str| ORDER.iter().position(|it| *it == folder);
    let mut faults = Vec::new();
    for (file, imported) in imports() {
        if ["lib.rs", "main.rs"].contains(&file.as_str()) {
            continue;
        }
        let Some(own) = file.split_once('/').and_then(|(folder, _)| rank(folder)) else {
            faults.push(format!("{file} is in no layer"));
            continue;
        };
        // A name that `lib.rs` exports has no rank: it would hide which folder it comes from.
        let upwards = imported.iter().filter(|it| rank(it).is_none_or(|other| other > own));
        faults.extend(upwards.map(|it| format!("{file} imports {it}")));
    }
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}
