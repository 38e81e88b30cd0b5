//! Works out what a shell line would do, without running it: which commands it starts, and what
//! they read, write, delete and fetch. What each program does is data, in `data/programs.yaml`.

mod arguments;
mod commands;
mod effect;
mod find;
mod posix;
mod programs;
mod windows;
mod words;

use std::cell::RefCell;
use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use anyhow::Result;

pub use effect::{Effect, Harm, Target};

use super::machine::{Machine, Os};

/// Stands for text that only running the line would tell.
const UNKNOWN: char = '\u{1}';
/// Stands for text that the line downloads.
const DOWNLOAD: char = '\u{2}';

/// The language of a line.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Dialect {
    Posix,
    PowerShell,
    Cmd,
}

/// Where a line is run.
#[derive(Clone, Copy)]
pub struct Surroundings<'a> {
    pub machine: &'a Machine,
    /// The project's folder.
    pub root: &'a Path,
    pub cwd: &'a Path,
}

/// One program that a line starts.
#[derive(Debug, Default)]
pub struct Command {
    /// Its words as the program gets them, but with globs left alone.
    pub words: Vec<String>,
    /// The same without the program's folder and without options: `git push` for `/bin/git -C a push`.
    pub bare_words: Vec<String>,
    /// Another command of the line starts it, as `sudo` and `sh -c` do.
    pub is_wrapped: bool,
    /// If it only looks at things: the first words that say so, such as `git log`.
    pub harmless_as: Option<String>,
    /// It runs tests, a linter, a type checker or a build.
    pub is_check: bool,
    /// It is needed to get out of a merge, or to mend a manifest.
    pub repairs: bool,
}

#[derive(Debug, Default)]
pub struct Analysis {
    pub commands: Vec<Command>,
    pub effects: Vec<Effect>,
    /// It has more than plain commands joined by `&&`, `||`, `;` and `|`.
    pub is_complex: bool,
    /// It sends output to a file, or gives a command a variable.
    pub changes_context: bool,
}

/// What a command prints, as far as that can be known.
#[derive(Clone, Debug, Default, PartialEq)]
enum Output {
    #[default]
    Unknown,
    Text(String),
    /// The names of files, or globs that stand for them.
    Names(Vec<String>),
    Download,
}

impl Output {
    /// The words that it becomes in a substitution.
    fn words(self) -> Vec<String> {
        match self {
            Output::Unknown => vec![UNKNOWN.into()],
            Output::Text(text) => vec![text],
            Output::Names(names) => names,
            Output::Download => vec![DOWNLOAD.into()],
        }
    }
}

/// What a shell knows at one point of a line. A subshell is a clone.
#[derive(Clone)]
struct Shell<'a> {
    around: Surroundings<'a>,
    found: &'a RefCell<Analysis>,
    dialect: Dialect,
    /// `None` after a `cd` to a folder that only running the line would tell.
    cwd: Option<PathBuf>,
    previous: Option<PathBuf>,
    /// The values that each variable may have. A loop's variable has several.
    variables: Rc<HashMap<String, Vec<String>>>,
    depth: usize,
    is_wrapped: bool,
}

/// How deep shells, wrappers and substitutions may stand inside each other.
const MAX_DEPTH: usize = 32;
const MAX_LINE_BYTES: usize = 4 << 20;
const TOO_LARGE: &str = "this command is too long or too deeply nested to check";

impl Shell<'_> {
    /// A shell inside this one.
    fn inner(&self) -> Result<Self> {
        anyhow::ensure!(self.depth < MAX_DEPTH, TOO_LARGE);
        Ok(Shell { depth: self.depth + 1, ..self.clone() })
    }

    /// Follows a script that runs in a shell of its own.
    fn script(&self, text: &str, dialect: Dialect) -> Result<Output> {
        anyhow::ensure!(text.len() <= MAX_LINE_BYTES, TOO_LARGE);
        if text.trim_start().starts_with(DOWNLOAD) {
            self.record(Effect::Harm(Harm::RunDownload));
        }
        let mut shell = Shell { dialect, ..self.inner()? };
        match dialect {
            Dialect::Posix => shell.posix(text),
            Dialect::PowerShell | Dialect::Cmd => shell.windows(text),
        }
    }

    fn record(&self, effect: Effect) {
        self.found.borrow_mut().effects.push(effect);
    }

    fn set(&mut self, name: String, values: Vec<String>) {
        Rc::make_mut(&mut self.variables).insert(name, values);
    }
}

/// Reads `line` in one dialect. It fails if the line cannot be parsed.
pub fn analyse_as(line: &str, dialect: Dialect, around: Surroundings<'_>) -> Result<Analysis> {
    let found = RefCell::default();
    let shell = Shell {
        around,
        found: &found,
        dialect,
        cwd: Some(around.cwd.to_owned()),
        previous: None,
        variables: Rc::default(),
        depth: 0,
        is_wrapped: false,
    };
    shell.script(line, dialect)?;
    Ok(found.take())
}

/// Reads `line` in the dialect that it is written in. Hosts do not say which shell they will use.
pub fn analyse(line: &str, around: Surroundings<'_>) -> Result<Analysis> {
    let is_windows = around.machine.os == Os::Windows;
    let posix = analyse_as(line, Dialect::Posix, around);
    let is_posix = posix.as_ref().is_ok_and(|analysis| {
        let has_windows_paths = is_windows && windows::has_backslash_path(line);
        !has_windows_paths && !analysis.commands.iter().any(windows::is_windows_only)
    });
    if is_posix {
        return posix;
    }
    let other = analyse_as(line, windows::dialect_of(line), around);
    let is_recognised = other.as_ref().is_ok_and(|it| it.commands.iter().any(windows::is_windows_only));
    if posix.is_ok() || is_windows || is_recognised { other } else { posix }
}

/// True if the line runs tests, a linter, a type checker or a build.
pub fn is_check(line: &str) -> bool {
    let machine = Machine::imagined(Os::Linux, &[]);
    let around = Surroundings { machine: &machine, root: &machine.cwd, cwd: &machine.cwd };
    analyse(line, around).is_ok_and(|analysis| analysis.commands.iter().any(|command| command.is_check))
}
