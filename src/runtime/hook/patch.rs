//! The patches with which some hosts' agents change files, several at a time.

use crate::model::ToolKind;

pub const OPENING: &str = "*** Begin Patch";
const ADD: &str = "*** Add File: ";
const MARKS: [&str; 4] = [ADD, "*** Update File: ", "*** Delete File: ", "*** Move to: "];

/// What a patch does to one file.
pub struct FileChange<'a> {
    pub kind: ToolKind,
    pub path: &'a str,
    /// The lines that it replaces, and those that replace them.
    pub old: String,
    pub new: String,
}

fn marked_path(line: &str) -> Option<&str> {
    MARKS.iter().find_map(|mark| line.trim().strip_prefix(mark))
}

pub fn read(patch: &str) -> Vec<FileChange<'_>> {
    let mut changes: Vec<FileChange<'_>> = Vec::new();
    for line in patch.lines() {
        if let Some(path) = marked_path(line) {
            let kind = if line.trim().starts_with(ADD) { ToolKind::Write } else { ToolKind::Edit };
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
    let heading =
        if *kind == ToolKind::Write { format!("{ADD}{path}") } else { format!("{}{path}\n@@", MARKS[1]) };
    format!("{OPENING}\n{heading}\n{}{}*** End Patch", signed('-', old), signed('+', new))
}
