//! Expands a POSIX shell word as far as can be known without running anything. Globs are left alone.

use std::path::Path;

use anyhow::Result;
use brush_parser::ParserOptions;
use brush_parser::ast::Word;
use brush_parser::word::{
    self, BraceExpressionMember as Member, BraceExpressionOrText as Brace, Parameter, ParameterExpr,
    TildeExpr, WordPiece, WordPieceWithSource,
};

use super::posix::patiently;
use super::{Dialect, Shell, UNKNOWN};

/// The most words that one word is followed into.
const MAX_WORDS: usize = 2000;

/// Each of `starts` followed by each of `ends`.
fn product(starts: &[String], ends: &[String]) -> Vec<String> {
    starts
        .iter()
        .flat_map(|start| ends.iter().map(move |end| format!("{start}{end}")))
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
        product(&words, &choices)
    })
}

impl Shell<'_> {
    /// The words that `source` becomes. The commands inside it are followed on the way.
    pub(super) fn expand(&self, source: &str) -> Result<Vec<String>> {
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
            words.extend(self.pieces(&source, &pieces)?);
        }
        Ok(words)
    }

    /// Follows the commands inside words that name no file.
    pub(super) fn commands_in<'w>(&self, words: impl IntoIterator<Item = &'w Word>) -> Result<()> {
        let mut words = words.into_iter().filter(|word| may_run(&word.value));
        words.try_for_each(|word| self.expand(&word.value).map(drop))
    }

    /// The same for text in which quotes protect nothing: a here-document, or arithmetic.
    pub(super) fn commands_in_text(&self, text: &str) -> Result<()> {
        if !may_run(text) {
            return Ok(());
        }
        let pieces = patiently(text, |text| word::parse_heredoc(text, &ParserOptions::default()).ok())?;
        self.pieces(text, &pieces).map(drop)
    }

    pub(super) fn variable(&self, name: &str) -> Option<Vec<String>> {
        let machine = self.around.machine;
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

    /// The values that a word of these pieces may have.
    fn pieces(&self, source: &str, pieces: &[WordPieceWithSource]) -> Result<Vec<String>> {
        let mut values = vec![String::new()];
        for piece in pieces {
            let choices = match &piece.piece {
                WordPiece::Text(text)
                | WordPiece::SingleQuotedText(text)
                | WordPiece::AnsiCQuotedText(text) => Some(vec![text.clone()]),
                WordPiece::EscapeSequence(text) => Some(vec![text.replacen('\\', "", 1)]),
                WordPiece::DoubleQuotedSequence(inner) | WordPiece::GettextDoubleQuotedSequence(inner) => {
                    Some(self.pieces(source, inner)?)
                }
                WordPiece::TildeExpansion(TildeExpr::WorkingDir) => self.variable("PWD"),
                WordPiece::TildeExpansion(TildeExpr::UserHome(user)) => {
                    self.variable("HOME").map(|home| vec![format!("{}/../{user}", home[0])])
                }
                WordPiece::TildeExpansion(_) => self.variable("HOME"),
                WordPiece::ParameterExpansion(ParameterExpr::UseDefaultValues {
                    parameter: Parameter::Named(name),
                    default_value,
                    ..
                }) => {
                    self.variable(name).or(default_value.as_deref().map(|it| self.expand(it)).transpose()?)
                }
                WordPiece::ParameterExpansion(expression) => {
                    // Without its `$`, only what stands inside it is found.
                    self.commands_in_text(
                        source.get(piece.start_index + 1..piece.end_index).unwrap_or_default(),
                    )?;
                    match expression {
                        ParameterExpr::Parameter { parameter: Parameter::Named(name), .. } => {
                            self.variable(name)
                        }
                        // Whatever `${NAME:?}` is, it is not empty.
                        ParameterExpr::IndicateErrorIfNullOrUnset {
                            parameter: Parameter::Named(name),
                            ..
                        } => self.variable(name).or(Some(vec![format!("{UNKNOWN}{name}")])),
                        _ => None,
                    }
                }
                WordPiece::CommandSubstitution(script) | WordPiece::BackquotedCommandSubstitution(script) => {
                    Some(self.script(script, Dialect::Posix)?.words())
                }
                WordPiece::ArithmeticExpression(expression) => {
                    self.commands_in_text(&expression.value)?;
                    None
                }
            };
            values = product(&values, &choices.unwrap_or(vec![UNKNOWN.into()]));
        }
        Ok(values)
    }
}
