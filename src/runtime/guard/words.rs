//! Expands a shell word as far as can be known without running anything, and judges it as a path.

use std::path::{Path, PathBuf};

use brush_parser::ParserOptions;
use brush_parser::ast::Word;
use brush_parser::word::{
    self, BraceExpressionMember as Member, BraceExpressionOrText as Brace, Parameter, ParameterExpr,
    TildeExpr, WordPiece, WordPieceWithSource,
};

use super::Verdict;
use super::shell::{Shell, patiently};

/// Stands for text that only running the line would tell.
pub const UNKNOWN: char = '\u{1}';

/// The most words that one word is followed into.
const MAX_WORDS: usize = 2000;

/// One possible value of a word, and whether the shell would take it as a glob.
type Value = (String, bool);

fn product<T: Clone>(left: &[T], right: &[T], join: impl Fn(&T, &T) -> T) -> Vec<T> {
    left.iter()
        .flat_map(|one| right.iter().map(|other| join(one, other)).collect::<Vec<_>>())
        .take(MAX_WORDS)
        .collect()
}

fn may_run(text: &str) -> bool {
    text.contains("$(") || text.contains('`')
}

fn braces(parts: &[Brace]) -> Vec<String> {
    let member = |member: &Member| match member {
        Member::Child(parts) => braces(parts),
        Member::NumberSequence { start, .. } => vec![start.to_string()],
        Member::CharSequence { start, .. } => vec![start.to_string()],
    };
    parts.iter().fold(vec![String::new()], |words, part| {
        let choices = match part {
            Brace::Text(text) => vec![text.clone()],
            Brace::Expr(members) => members.iter().flat_map(member).collect(),
        };
        product(&words, &choices, |one, other| format!("{one}{other}"))
    })
}

impl Shell<'_> {
    /// The words that `source` becomes. The commands inside it are checked on the way.
    pub fn expand(&self, source: &str) -> Verdict<Vec<String>> {
        if source.chars().all(|c| c.is_alphanumeric() || "-_./=:,+@%".contains(c)) {
            return Ok(vec![source.to_owned()]);
        }
        let parse =
            |source: &str| word::parse_brace_expansions(source, &ParserOptions::default()).ok().flatten();
        let spread =
            (source.contains('{') && !source.contains("$(")).then(|| patiently(source, parse).ok()).flatten();
        let mut words = Vec::new();
        for source in spread.map_or(vec![source.to_owned()], |parts| braces(&parts)) {
            let pieces = patiently(&source, |source| word::parse(source, &ParserOptions::default()).ok())?;
            for (text, is_glob) in self.pieces(&source, &pieces, false)? {
                // A glob stays beside its matches: what it is aimed at counts even where nothing is there.
                words.extend(if is_glob { self.matches(&text) } else { Vec::new() });
                words.push(text);
            }
        }
        Ok(words)
    }

    /// Checks the commands inside words that name no file.
    pub fn commands_in<'w>(&self, words: impl IntoIterator<Item = &'w Word>) -> Verdict {
        let mut words = words.into_iter().filter(|word| may_run(&word.value));
        words.try_for_each(|word| self.expand(&word.value).map(drop))
    }

    /// The same for text in which quotes protect nothing: a here-document, or arithmetic.
    pub fn commands_in_text(&self, text: &str) -> Verdict {
        if !may_run(text) {
            return Ok(());
        }
        let pieces = patiently(text, |text| word::parse_heredoc(text, &ParserOptions::default()).ok())?;
        self.pieces(text, &pieces, true).map(drop)
    }

    fn matches(&self, pattern: &str) -> Vec<String> {
        let base =
            self.cwd.as_ref().map(|cwd| glob::Pattern::escape(&cwd.to_string_lossy())).unwrap_or_default();
        let is_hidden = pattern.rsplit('/').next().is_some_and(|name| name.starts_with('.'));
        let options =
            glob::MatchOptions { require_literal_leading_dot: !is_hidden, ..glob::MatchOptions::new() };
        // Without `globstar`, the shell takes `**` for `*`.
        let full = Path::new(&base).join(pattern.replace("**", "*"));
        let found = glob::glob_with(&full.to_string_lossy(), options).into_iter().flatten().flatten();
        let is_real = |path: &String| !path.ends_with("/.") && !path.ends_with("/..");
        found.map(|path| path.to_string_lossy().into_owned()).filter(is_real).take(MAX_WORDS).collect()
    }

    fn variable(&self, name: &str) -> Option<Vec<String>> {
        let machine = &self.policy.workspace.machine;
        let shown = |path: &Path| vec![path.to_string_lossy().into_owned()];
        match name {
            _ if self.variables.contains_key(name) => {
                Some(self.variables[name].clone()).filter(|values| !values.is_empty())
            }
            "HOME" => Some(shown(&machine.home)),
            "PWD" => self.cwd.as_deref().map(shown),
            "OLDPWD" => self.previous.as_deref().map(shown),
            // Only a path is taken from the environment: any other value could be a secret.
            _ => {
                machine.var(name).map(Path::new).filter(|path| path.is_absolute() && path.exists()).map(shown)
            }
        }
    }

    fn pieces(&self, source: &str, pieces: &[WordPieceWithSource], is_quoted: bool) -> Verdict<Vec<Value>> {
        let mut values = vec![(String::new(), false)];
        for piece in pieces {
            let known = |texts: Option<Vec<String>>| {
                texts.unwrap_or(vec![UNKNOWN.into()]).into_iter().map(|text| (text, false)).collect()
            };
            let choices: Vec<Value> = match &piece.piece {
                WordPiece::Text(text) => vec![(text.clone(), !is_quoted && text.contains(['*', '?', '[']))],
                WordPiece::SingleQuotedText(text) | WordPiece::AnsiCQuotedText(text) => {
                    vec![(text.clone(), false)]
                }
                WordPiece::EscapeSequence(text) => vec![(text.replacen('\\', "", 1), false)],
                WordPiece::DoubleQuotedSequence(inner) | WordPiece::GettextDoubleQuotedSequence(inner) => {
                    self.pieces(source, inner, true)?
                }
                WordPiece::TildeExpansion(TildeExpr::WorkingDir) => known(self.variable("PWD")),
                WordPiece::TildeExpansion(TildeExpr::UserHome(user)) => {
                    known(self.variable("HOME").map(|home| vec![format!("{}/../{user}", home[0])]))
                }
                WordPiece::TildeExpansion(_) => known(self.variable("HOME")),
                WordPiece::ParameterExpansion(ParameterExpr::UseDefaultValues {
                    parameter: Parameter::Named(name),
                    default_value,
                    ..
                }) => known(
                    self.variable(name)
                        .or(default_value.as_deref().map(|default| self.expand(default)).transpose()?),
                ),
                WordPiece::ParameterExpansion(expression) => {
                    // Without its `$`, only what stands inside it is found.
                    self.commands_in_text(
                        source.get(piece.start_index + 1..piece.end_index).unwrap_or_default(),
                    )?;
                    known(match expression {
                        ParameterExpr::Parameter { parameter: Parameter::Named(name), .. }
                        | ParameterExpr::IndicateErrorIfNullOrUnset {
                            parameter: Parameter::Named(name),
                            ..
                        } => self.variable(name),
                        _ => None,
                    })
                }
                WordPiece::CommandSubstitution(script) | WordPiece::BackquotedCommandSubstitution(script) => {
                    self.script(script)?;
                    known(match script.trim() {
                        "pwd" => self.variable("PWD"),
                        "git rev-parse --show-toplevel" => {
                            Some(vec![self.policy.root.to_string_lossy().into_owned()])
                        }
                        other => other
                            .starts_with("mktemp")
                            .then(|| vec![std::env::temp_dir().join("new").to_string_lossy().into_owned()]),
                    })
                }
                WordPiece::ArithmeticExpression(expression) => {
                    self.commands_in_text(&expression.value)?;
                    known(None)
                }
            };
            values =
                product(&values, &choices, |one, other| (format!("{}{}", one.0, other.0), one.1 || other.1));
        }
        Ok(values)
    }

    /// `None` if it cannot be known where the word leads.
    pub fn path(&self, word: &str) -> Option<PathBuf> {
        let path = Path::new(word);
        if word.is_empty() || word.starts_with(UNKNOWN) || word.contains('\n') {
            return None;
        }
        if path.is_absolute() { Some(path.to_owned()) } else { Some(self.cwd.as_ref()?.join(path)) }
    }

    /// A word whose folder is unknown is judged as if it were in the workspace, so names still count.
    fn judged(&self, word: &str) -> PathBuf {
        self.path(word).unwrap_or_else(|| {
            self.policy.root.join(UNKNOWN.to_string()).join(word.replace("..", "").trim_start_matches('/'))
        })
    }

    pub fn read(&self, word: &str) -> Verdict {
        if word.is_empty() { Ok(()) } else { self.policy.read(&self.judged(word)) }
    }

    pub fn write(&self, word: &str) -> Verdict {
        self.policy.write(&self.judged(word))
    }

    pub fn delete(&self, word: &str) -> Verdict {
        // With an empty variable, this is the root of the disk.
        if word.starts_with(UNKNOWN) && ["/", "/*"].contains(&word.trim_start_matches(UNKNOWN)) {
            return Err(
                "this deletes below a variable that may be empty; write `${NAME:?}` or the path itself"
                    .to_owned(),
            );
        }
        let everything = word.strip_suffix('*').filter(|folder| folder.is_empty() || folder.ends_with('/'));
        match everything.map(|folder| self.judged(&format!("{folder}."))) {
            Some(folder) if self.policy.root.starts_with(super::policy::real(&folder)) => {
                self.policy.delete(&folder)
            }
            _ => self.policy.delete(&self.judged(word)),
        }
    }
}
