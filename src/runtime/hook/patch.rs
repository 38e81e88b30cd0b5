//! The patches with which some hosts' agents change files, several at a time.

use crate::base::patch::{MARKS, marked_path};
use crate::model::ToolKind;

/// What a patch does to one file.
pub struct FileChange<'a> {
    pub kind: ToolKind,
    pub path: &'a str,
    /// The lines that it replaces, and those that replace them.
    pub old: String,
    pub new: String,
}

pub fn read(patch: &str) -> Vec<FileChange<'_>> {
    let mut changes: Vec<FileChange<'_>> = Vec::new();
    for line in patch.lines() {
        if let Some(path) = marked_path(line) {
            let kind = if line.trim().starts_with(&MARKS.add) { ToolKind::Write } else { ToolKind::Edit };
            changes.push(FileChange { kind, path, old: String::new(), new: String::new() });
        } else if let Some((change, (sign, text))) = changes.last_mut().zip(line.split_at_checked(1)) {
            if sign == "-" || sign == " " {
                change.old.extend([text, "\n"]);
            }
            if sign == "+" || sign == " " {
                change.new.extend([text, "\n"]);
            }
        }
    }
    changes
}

pub fn write(FileChange { kind, path, old, new }: &FileChange<'_>) -> String {
    let signed =
        |sign: char, text: &str| text.lines().map(|line| format!("{sign}{line}\n")).collect::<String>();
    let heading = if *kind == ToolKind::Write {
        format!("{}{path}", MARKS.add)
    } else {
        format!("{}{path}\n@@", MARKS.update)
    };
    format!("{}\n{heading}\n{}{}{}", MARKS.opening, signed('-', old), signed('+', new), MARKS.closing)
}
