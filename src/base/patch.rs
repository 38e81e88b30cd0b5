//! The marks of the patches with which agents change several files at a time.

use std::sync::LazyLock;

use serde::Deserialize;

#[derive(Deserialize)]
pub struct Marks {
    pub opening: String,
    pub closing: String,
    /// Each of these stands before a file's path.
    pub add: String,
    pub update: String,
    others: Vec<String>,
}

pub static MARKS: LazyLock<Marks> = LazyLock::new(|| {
    serde_json::from_str(include_str!("../../data/patch-format.json")).expect("the tests read the marks")
});

pub fn is_patch(text: &str) -> bool {
    text.trim_start().starts_with(&MARKS.opening)
}

/// The file that this line of a patch adds, changes, moves or deletes.
pub fn marked_path(line: &str) -> Option<&str> {
    [&MARKS.add, &MARKS.update]
        .into_iter()
        .chain(&MARKS.others)
        .find_map(|mark| line.trim().strip_prefix(mark))
}

pub fn patched_paths(text: &str) -> Vec<&str> {
    text.lines().filter_map(marked_path).collect()
}
