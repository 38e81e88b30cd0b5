//! What a rule fits: commands, files, addresses and other rules.

use std::path::{Path, PathBuf};

use glob::{MatchOptions, Pattern};

use crate::base::files;
use crate::base::globs::alternatives;
use crate::base::machine::{Machine, Os, slashed};
use crate::base::shell::Command;
use crate::model::permissions::{Anchor, Decision, PathPattern, Rule, RuleKind};

/// Equal for two rules that differ only in their decision, or in how their pattern is written.
pub fn same_pattern_key(rule: &Rule) -> (RuleKind, String) {
    let is_path = rule.kind.is_about_files();
    (rule.kind, if is_path { PathPattern::parse(&rule.pattern).to_string() } else { rule.pattern.clone() })
}

/// True if `wide` surely fits every call that `narrow` fits.
pub fn covers(wide: &Rule, narrow: &Rule) -> bool {
    if wide.kind != narrow.kind || !wide.exceptions.is_empty() {
        return false;
    }
    let (outer, inner) = (wide.pattern.as_str(), narrow.pattern.as_str());
    match wide.kind {
        RuleKind::Shell => {
            inner.strip_prefix(outer).is_some_and(|rest| rest.is_empty() || rest.starts_with(' '))
        }
        RuleKind::Web => fits_host(outer, inner),
        RuleKind::Tools => {
            outer == inner || outer.strip_suffix('*').is_some_and(|server| inner.starts_with(server))
        }
        RuleKind::Read | RuleKind::Write => {
            let (outer, inner) = (PathPattern::parse(outer), PathPattern::parse(inner));
            let folder = outer.glob.trim_end_matches("/**");
            outer.anchor == inner.anchor && Path::new(&inner.glob).starts_with(folder)
        }
    }
}

/// True if an exception of the rule is seen to take something out of it.
pub fn has_exception(rule: &Rule) -> bool {
    let machine = Machine::imagined(Os::Linux, &[]);
    let root = machine.home.join("project");
    let files = FileSet::new(&rule.pattern, &root, &machine);
    rule.exceptions.iter().any(|exception| {
        let example = base_of(&PathPattern::parse(exception), &root, &machine).unwrap_or(root.clone());
        files.contains(&example.join(PathPattern::parse(exception).glob))
    })
}

pub fn fits_command(rule: &Rule, command: &Command, home: &Path) -> bool {
    let is_word = |wanted: &str, word: &String| match wanted.strip_prefix('~') {
        Some(rest) => Path::new(word) == home.join(rest.trim_start_matches('/')),
        None => wanted == word,
    };
    let starts = |words: &mut dyn Iterator<Item = &String>| {
        rule.pattern.split(' ').all(|wanted| words.next().is_some_and(|word| is_word(wanted, word)))
    };
    let with_bare_program = &mut command.bare_words.iter().take(1).chain(&command.words[1..]);
    // `git -C web push` is a `git push` too, but an option can also make an allowed command do something else.
    starts(&mut command.words.iter())
        || rule.decision != Decision::Allow
            && (starts(with_bare_program) || starts(&mut command.bare_words.iter()))
}

pub fn fits_host(pattern: &str, host: &str) -> bool {
    host.strip_suffix(pattern).is_some_and(|rest| rest.is_empty() || rest.ends_with('.'))
}

/// The host of an address, which may lack its scheme.
pub fn host_of(address: &str) -> Option<String> {
    let url = if address.contains("://") { address.to_owned() } else { format!("https://{address}") };
    Some(reqwest::Url::parse(&url).ok()?.host_str()?.trim_end_matches('.').to_owned())
}

/// The folder that a pattern starts from, unless it is a name at any depth.
fn base_of(pattern: &PathPattern, root: &Path, machine: &Machine) -> Option<PathBuf> {
    match pattern.anchor {
        Anchor::Anywhere => None,
        Anchor::Project => Some(root.to_owned()),
        Anchor::Home => Some(machine.home.clone()),
        Anchor::Absolute => Some("/".into()),
    }
}

/// One glob of a [`FileSet`].
struct Glob {
    /// The part before the first wildcard, as it is named and as it really is. Empty for a name at any depth.
    bases: Vec<PathBuf>,
    /// What follows that part, if anything does.
    rest: Option<Pattern>,
}

/// The files that a pattern stands for in one project.
pub struct FileSet {
    globs: Vec<Glob>,
    root: PathBuf,
    options: MatchOptions,
}

impl FileSet {
    pub fn new(pattern: &str, root: &Path, machine: &Machine) -> FileSet {
        let compile = |source: String| {
            let pattern = PathPattern::parse(&source);
            // A folder's own name stands for all that is in it.
            let glob = if pattern.glob == "**" { "" } else { pattern.glob.trim_end_matches("/**") };
            let Some(start) = base_of(&pattern, root, machine) else {
                return Some(Glob { bases: Vec::new(), rest: Some(Pattern::new(&pattern.glob).ok()?) });
            };
            let wildcard = glob.find(['*', '?', '[']);
            let (plain, rest) =
                glob.split_at(wildcard.map_or(glob.len(), |at| glob[..at].rfind('/').map_or(0, |it| it + 1)));
            let mut bases = vec![start.join(plain)];
            bases.extend(files::follow(&start, Path::new(plain)).ok().filter(|real| *real != bases[0]));
            Some(Glob { bases, rest: if rest.is_empty() { None } else { Some(Pattern::new(rest).ok()?) } })
        };
        let options = MatchOptions {
            case_sensitive: machine.os == Os::Linux,
            require_literal_separator: true,
            ..MatchOptions::new()
        };
        FileSet {
            globs: alternatives(pattern).into_iter().filter_map(compile).collect(),
            root: root.to_owned(),
            options,
        }
    }

    /// `path` is absolute, and has no `..`.
    pub fn contains(&self, path: &Path) -> bool {
        self.globs.iter().any(|Glob { bases, rest }| {
            let fits = |text: &str| rest.as_ref().is_none_or(|rest| rest.matches_with(text, self.options));
            if bases.is_empty() {
                // The folders that hold the project are not in it, whatever they are called.
                let shared = path.iter().zip(&self.root).take_while(|(one, other)| one == other).count();
                return path.iter().skip(shared).any(|name| fits(&name.to_string_lossy()));
            }
            let mut below = bases.iter().filter_map(|base| self.below(base, path));
            below.any(|inside| inside.ancestors().any(|part| fits(&slashed(part))))
        })
    }

    /// The rest of `path` after `base`, with case ignored where the system ignores it.
    fn below(&self, base: &Path, path: &Path) -> Option<PathBuf> {
        let mut parts = path.iter();
        let is_same = |wanted: &std::ffi::OsStr| {
            parts.next().is_some_and(|it| {
                it == wanted || !self.options.case_sensitive && it.eq_ignore_ascii_case(wanted)
            })
        };
        base.iter().all(is_same).then(|| parts.collect())
    }

    /// True if deleting `folder` takes a file or folder that the pattern names outright.
    pub fn lies_in(&self, folder: &Path) -> bool {
        self.globs.iter().flat_map(|glob| &glob.bases).any(|base| base.starts_with(folder) && base.exists())
    }
}
