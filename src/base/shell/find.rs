//! `find`, whose arguments are a small language of their own.

use anyhow::Result;

use super::{Output, Shell, UNKNOWN};

/// Tests that pick files by something other than their name.
const NARROWING: [&str; 9] =
    ["-path", "-ipath", "-regex", "-mtime", "-mmin", "-size", "-empty", "-newer", "-xtype"];

/// Globs that stand for what `find` would find.
fn found(arguments: &[String]) -> Vec<String> {
    let words: Vec<&str> =
        arguments.iter().map(String::as_str).skip_while(|it| ["-L", "-H"].contains(it)).collect();
    let mut starts: Vec<&str> =
        words.iter().copied().take_while(|it| !it.starts_with(['-', '(', '!'])).collect();
    if starts.is_empty() {
        starts.push(".");
    }
    let tests = words.split(|word| word.starts_with("-exec")).next().unwrap_or_default();
    let is_negated = |at: usize| at > 0 && ["!", "-not"].contains(&tests[at - 1]);
    let is_pruned = |at: usize| tests.get(at + 2..at + 4) == Some(&["-prune", "-o"]);
    let picking = || (0..tests.len()).filter(|at| !is_negated(*at) && !is_pruned(*at));
    let named = picking().filter(|at| ["-name", "-iname"].contains(&tests[*at]));
    let mut names: Vec<String> = named.filter_map(|at| Some((*tests.get(at + 1)?).to_owned())).collect();
    if names.is_empty() {
        let is_narrowed = picking().any(|at| NARROWING.contains(&tests[at]));
        names.push(if is_narrowed { UNKNOWN.into() } else { "*".to_owned() });
    }
    starts.iter().flat_map(|start| names.iter().map(move |name| format!("{start}/{name}"))).collect()
}

impl Shell<'_> {
    /// Records what `find` deletes, and what it runs on the files that it finds.
    pub(super) fn find(&self, arguments: &[String]) -> Result<Output> {
        let found = found(arguments);
        if arguments.iter().any(|word| word == "-delete") {
            found.iter().for_each(|glob| self.delete(glob));
        }
        for action in arguments.split(|word| word.starts_with("-exec")).skip(1) {
            let command = action.split(|word| word == ";" || word == "+").next().unwrap_or_default();
            self.run_for_each(command, "{}", &found)?;
        }
        Ok(Output::Names(found))
    }
}
