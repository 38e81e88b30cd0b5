//! The entries of `data/programs.yaml`.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use serde::Deserialize;

use super::{Dialect, Harm};

// `ANY`, `PROGRAMS` and `WINDOWS`: the entries as JSON, sorted by name, so that a check parses only those it needs.
include!(concat!(env!("OUT_DIR"), "/programs.rs"));

/// What a program does with an argument.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Role {
    /// Not known. It is taken to be read if it looks like a path.
    #[default]
    Guess,
    Text,
    /// Text that takes the place of the `first` operand, as with `grep -e`.
    Pattern,
    /// Only its name or size is looked at.
    List,
    /// It picks some of the files that the operands name.
    Narrow,
    Read,
    /// Read, and run by the shell.
    Source,
    /// A glob of files to read, unless it starts with `!`.
    Filter,
    /// Text, in which `@FILE` is read.
    Form,
    Write,
    /// Read and written.
    Edit,
    Delete,
    /// Read and deleted.
    Move,
    /// The other operands are copied to it, or into it.
    Destination,
    /// A destination whose other files are deleted.
    Mirror,
    /// Its changes that are not committed are lost.
    Discard,
    Worktree,
    Patch,
    Address,
    /// The program works in this folder.
    Folder,
    /// The shell goes to this folder.
    Enter,
    /// The shell goes back to the folder before.
    Leave,
    /// The arguments are those of `find`.
    Search,
    /// It and all after it are another command.
    Command,
    /// What stands for each word of the input in that command.
    Placeholder,
    /// A POSIX shell line.
    Script,
    /// It and all after it are a line for PowerShell.
    PowerShell,
    /// It and all after it are a line for `cmd`.
    Cmd,
    /// A program in another language.
    Code,
}

/// What a program does with its standard input.
#[derive(Clone, Copy, Debug, PartialEq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Input {
    /// Its words are added to the command that the program starts.
    Arguments,
    /// Its words stand in for missing operands.
    Operands,
    /// These three are run, unless an argument gives the program something else to run.
    Script,
    PowerShell,
    Code,
}

/// What a program prints.
#[derive(Clone, Copy, Debug, PartialEq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Prints {
    Arguments,
    Input,
    /// The names of all files in its operands, or in the working folder.
    Names,
    Folder,
    /// The project's folder.
    Root,
    /// A new path in the temporary folder.
    Temporary,
    Download,
}

/// A program, or one of its `cases`. Lists of options are separated by spaces.
#[derive(Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Program {
    /// The options that take a value, by the value's role. A case adds to its program's.
    pub options: BTreeMap<Role, String>,
    /// `-abc` is one option and not three, and case does not matter.
    pub long_options: bool,
    /// Its first argument may be options without a dash, as in `tar xf`.
    pub options_without_dash: bool,
    pub input: Option<Input>,
    /// It is a check when an operand names one, as in `make test`.
    pub runs_tasks: bool,
    /// The first that fits replaces all keys below this one.
    pub cases: Vec<Program>,

    /// A case fits if the first operands are these words. Each may have `|` and a last `*`.
    pub words: String,
    /// And if one of these options is given.
    pub with: String,
    /// And if none of these is.
    pub without: String,
    /// And if this regular expression is found in the arguments or the input, in lowercase.
    pub says: String,

    /// The role of the operands after `words`.
    pub operands: Role,
    /// The role of the first of them, if it differs.
    pub first: Option<Role>,
    /// The role of the last of two or more, if it differs.
    pub last: Option<Role>,
    /// The operand that it takes when it is given none.
    pub by_default: Option<String>,
    pub writes_here: bool,
    pub prints: Option<Prints>,
    pub harm: Option<Harm>,
    /// It only looks at things, whatever its arguments.
    pub harmless: bool,
    pub checks: bool,
    /// Its operands are packages, and not tasks.
    pub installs: bool,
    pub repairs: bool,
}

fn parse(json: &str) -> Program {
    serde_json::from_str(json).expect("a test reads every entry")
}

fn entry(table: &[(&str, &'static str)], name: &str) -> Option<&'static str> {
    table.binary_search_by_key(&name, |(known, _)| known).ok().map(|index| table[index].1)
}

/// The program's name without its folder and its extension.
pub fn bare_name(word: &str) -> &str {
    let name = word.rsplit(['/', '\\']).next().unwrap_or(word);
    [".exe", ".cmd", ".bat"].iter().find_map(|ending| name.strip_suffix(ending)).unwrap_or(name)
}

/// True for a name that PowerShell or `cmd` has, and that no POSIX program is known to have.
pub fn is_windows_only(name: &str) -> bool {
    let is_distinct =
        name.contains('-') || ["rd", "del", "erase", "xcopy", "iex", "iwr", "irm"].contains(&name);
    is_distinct && entry(WINDOWS, &name.to_lowercase()).is_some()
}

impl Program {
    /// What all programs have in common.
    pub fn any() -> &'static Program {
        static COMMON: LazyLock<Program> = LazyLock::new(|| parse(ANY));
        &COMMON
    }

    pub fn named(name: &str, dialect: Dialect) -> Program {
        let lowercase = name.to_lowercase();
        if let Some(json) = entry(WINDOWS, &lowercase).filter(|_| dialect != Dialect::Posix) {
            return Program { long_options: true, ..parse(json) };
        }
        // `python3.12` is `python`, `mkfs.ext4` is `mkfs`, and `prisma@5` is `prisma`.
        let unversioned = lowercase.trim_end_matches(|c: char| c.is_ascii_digit() || c == '.');
        let stem = lowercase.split_once('@').map_or("", |(stem, _)| stem);
        let family = if lowercase.starts_with("mkfs.") { "mkfs" } else { stem };
        [&lowercase, unversioned, family]
            .iter()
            .find_map(|it| entry(PROGRAMS, it))
            .map(parse)
            .unwrap_or_default()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_entry_is_valid_and_no_name_has_two() {
        for table in [PROGRAMS, WINDOWS] {
            assert_eq!(table.windows(2).find(|pair| pair[0].0 >= pair[1].0), None);
            for case in table.iter().flat_map(|(_, json)| parse(json).cases) {
                regex_lite::Regex::new(&case.says).unwrap();
            }
        }
        assert!(!Program::any().options.is_empty());
    }
}
