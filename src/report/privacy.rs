//! Takes secrets, session ids and absolute paths out of every text, whoever wrote it.

use std::collections::HashMap;
use std::sync::LazyLock;

use regex_lite::Regex;
use serde_json::Value;

use crate::base::secrets;
use crate::place::Workspace;
use crate::sessions::History;

/// A shorter id could be part of any word.
const SHORTEST_ID: usize = 8;

/// An absolute path has two parts at least, unlike a slash command.
static PATH: LazyLock<Regex> = LazyLock::new(|| {
    let path = r#"(^|[\s"'`(\[=,;:]|file://)(?:/[^\s/"'`]+/|[A-Za-z]:[\\/]|\\\\)[^\s"'`),;]*"#;
    Regex::new(path).expect("a fixed pattern")
});

/// `text` with `short` for `folder`, except where that is only a part of another folder's path.
fn shortened(text: &str, folder: &str, short: &str) -> String {
    let is_in_name = |c: char| !c.is_whitespace() && !"/\\\"'`()[],;:=".contains(c);
    let (mut kept, mut done) = (String::new(), 0);
    for (at, _) in text.match_indices(folder) {
        let end = at + folder.len();
        // A full stop may end the sentence.
        if !text[..at].ends_with(is_in_name) && !text[end..].trim_start_matches('.').starts_with(is_in_name) {
            kept.extend([&text[done..at], short]);
            done = end;
        }
    }
    kept + &text[done..]
}

pub struct Scrubber<'a> {
    /// Folders whose paths stay useful when made relative, and what stands for each.
    folders: Vec<(String, &'static str)>,
    ids: Vec<&'a str>,
    /// Most texts are states and names that come up again.
    done: HashMap<String, String>,
}

impl<'a> Scrubber<'a> {
    pub fn new(workspace: &Workspace, history: &'a History) -> Scrubber<'a> {
        // A folder at the top, such as `/app`, is also the end of many a relative path.
        let folders = [(&workspace.root, "."), (&workspace.machine.home, "~")].into_iter();
        let folders = folders.filter(|(folder, _)| folder.components().count() > 2);
        let ids = history.sessions.iter().map(|session| session.id.as_str());
        Scrubber {
            folders: folders.map(|(folder, short)| (folder.display().to_string(), short)).collect(),
            ids: ids.filter(|id| id.len() >= SHORTEST_ID).collect(),
            done: HashMap::new(),
        }
    }

    pub fn scrub(&mut self, value: &mut Value) {
        match value {
            Value::String(text) => *text = self.text(text),
            Value::Array(items) => items.iter_mut().for_each(|item| self.scrub(item)),
            Value::Object(map) => map.values_mut().for_each(|item| self.scrub(item)),
            _ => {}
        }
    }

    fn text(&mut self, original: &str) -> String {
        if let Some(known) = self.done.get(original) {
            return known.clone();
        }
        let mut text = original.replace(|c: char| c.is_control() && !matches!(c, '\n' | '\t'), " ");
        for (folder, short) in &self.folders {
            text = shortened(&text, folder, short);
        }
        text = PATH.replace_all(&text, "${1}<path>").into_owned();
        for id in &self.ids {
            if text.contains(id) {
                text = text.replace(id, "<session>");
            }
        }
        text = secrets::mask("", &text);
        self.done.insert(original.to_owned(), text.clone());
        text
    }
}
