//! Walks a POSIX shell line as the shell would run it, following `cd`, pipes, redirects and substitutions.

use std::time::Duration;

use anyhow::{Context, Result, ensure};
use brush_parser::ast::{
    AndOr, Assignment, AssignmentName, AssignmentValue, Command, CommandPrefixOrSuffixItem as Item,
    CompoundCommand, CompoundList, ExtendedTestExpr, IoFileRedirectKind, IoFileRedirectTarget, IoRedirect,
    Pipeline, Program, RedirectList, SimpleCommand,
};
use brush_parser::{Parser, ParserOptions};

use super::commands::is_sink;
use super::{Effect, Harm, Output, Shell, TOO_LARGE};

/// How deep brackets may nest before the parser's own depth is in doubt.
const MAX_BRACKETS: usize = 200;
const PATIENCE: Duration = Duration::from_secs(3);

/// The parser backtracks, so a line with many brackets is parsed against the clock.
pub fn patiently<T: Send + 'static>(text: &str, parse: fn(&str) -> Option<T>) -> Result<T> {
    const UNREADABLE: &str = "this command cannot be parsed as a shell line, so it cannot be checked";
    if text.len() < 4096 && text.matches(['(', '{']).count() < 6 {
        return parse(text).context(UNREADABLE);
    }
    let deepest = text.chars().scan(0usize, |depth, c| {
        *depth = (*depth + usize::from("({".contains(c))).saturating_sub(usize::from(")}".contains(c)));
        Some(*depth)
    });
    ensure!(deepest.max() <= Some(MAX_BRACKETS), TOO_LARGE);
    let (sender, receiver) = std::sync::mpsc::channel();
    let text = text.to_owned();
    let thread =
        std::thread::Builder::new().stack_size(256 << 20).spawn(move || drop(sender.send(parse(&text))));
    thread.ok().and_then(|_| receiver.recv_timeout(PATIENCE).ok()?).context(UNREADABLE)
}

/// Empties each `$(cat <<'END' ... END)`, the usual way to pass a long message. It is only text,
/// but the parser trips over a lone quote or bracket in it.
fn without_quoted_messages(mut rest: &str) -> String {
    const OPENING: &str = "$(cat <<";
    let mut kept = String::new();
    while let Some(start) = rest.find(OPENING) {
        let (before, after) = rest.split_at(start + OPENING.len());
        kept += before;
        rest = after;
        let Some((head, body)) = after.split_once('\n') else { break };
        let delimiter = head.trim_matches(['-', ' ', '\'', '"']);
        let length: usize =
            body.split_inclusive('\n').take_while(|line| line.trim() != delimiter).map(str::len).sum();
        let is_text =
            head.contains(['\'', '"']) || !body[..length].contains("$(") && !body[..length].contains('`');
        if is_text && length < body.len() {
            kept.extend([head, "\n"]);
            rest = &body[length..];
        }
    }
    kept + rest
}

impl Shell<'_> {
    /// Follows a script, and returns what its last command prints.
    pub(super) fn posix(&mut self, text: &str) -> Result<Output> {
        self.found.borrow_mut().is_complex |=
            text.contains(['$', '`', '(', '{', '<', '>', '*', '?', '~', '\\', '\n']);
        let program: Program = patiently(&without_quoted_messages(text), |text| {
            Parser::new(text.as_bytes(), &ParserOptions::default()).parse_program().ok()
        })?;
        program.complete_commands.iter().try_fold(Output::Unknown, |_, list| self.list(list))
    }

    fn list(&mut self, list: &CompoundList) -> Result<Output> {
        let mut output = Output::Unknown;
        for item in &list.0 {
            let rest = item.0.additional.iter().map(|(AndOr::And(pipeline) | AndOr::Or(pipeline))| pipeline);
            for pipeline in [&item.0.first].into_iter().chain(rest) {
                output = self.pipeline(pipeline)?;
            }
        }
        Ok(output)
    }

    fn pipeline(&mut self, pipeline: &Pipeline) -> Result<Output> {
        match &pipeline.seq[..] {
            [command] => self.command(command, Output::Unknown),
            // Each part of a real pipeline runs in a shell of its own.
            parts => parts.iter().try_fold(Output::Unknown, |input, part| self.clone().command(part, input)),
        }
    }

    fn command(&mut self, command: &Command, mut input: Output) -> Result<Output> {
        let redirects: &Option<RedirectList> = match command {
            Command::Simple(simple) => return self.simple(simple, input),
            Command::Compound(compound, redirects) => self.compound(compound).map(|()| redirects)?,
            Command::ExtendedTest(test, redirects) => self.test(&test.expr).map(|()| redirects)?,
            Command::Function(function) => {
                let (name, body) = (&function.fname.value, function.body.0.to_string().replace(' ', ""));
                let is_fork_bomb = body.contains(&format!("{name}|{name}&"));
                if is_fork_bomb {
                    self.record(Effect::Harm(Harm::StopMachine));
                }
                self.clone().compound(&function.body.0).map(|()| &function.body.1)?
            }
        };
        self.found.borrow_mut().is_complex = true;
        for redirect in redirects.iter().flat_map(|list| &list.0) {
            self.redirect(redirect, &mut input)?;
        }
        Ok(Output::Unknown)
    }

    fn test(&self, test: &ExtendedTestExpr) -> Result<()> {
        let mut pending = vec![test];
        while let Some(test) = pending.pop() {
            match test {
                ExtendedTestExpr::And(left, right) | ExtendedTestExpr::Or(left, right) => {
                    pending.extend([&**right, &**left])
                }
                ExtendedTestExpr::Not(inner) | ExtendedTestExpr::Parenthesized(inner) => pending.push(inner),
                ExtendedTestExpr::UnaryTest(_, word) => self.commands_in([word])?,
                ExtendedTestExpr::BinaryTest(_, left, right) => self.commands_in([left, right])?,
            }
        }
        Ok(())
    }

    /// Follows the commands in an array's items or in its index.
    fn array(&self, assignment: &Assignment) -> Result<()> {
        if let AssignmentName::ArrayElementName(_, index) = &assignment.name {
            self.commands_in_text(index)?;
        }
        match &assignment.value {
            AssignmentValue::Scalar(value) => self.commands_in([value]),
            AssignmentValue::Array(items) => {
                self.commands_in(items.iter().flat_map(|(index, item)| index.iter().chain([item])))
            }
        }
    }

    fn compound(&mut self, compound: &CompoundCommand) -> Result<()> {
        let lists: Vec<&CompoundList> = match compound {
            CompoundCommand::Subshell(subshell) => return self.clone().list(&subshell.list).map(drop),
            CompoundCommand::Coprocess(coprocess) => {
                return self.clone().command(&coprocess.body, Output::Unknown).map(drop);
            }
            CompoundCommand::Arithmetic(command) => return self.commands_in_text(&command.expr.value),
            CompoundCommand::ArithmeticForClause(clause) => {
                let parts = [&clause.initializer, &clause.condition, &clause.updater];
                parts.into_iter().flatten().try_for_each(|part| self.commands_in_text(&part.value))?;
                vec![&clause.body.list]
            }
            CompoundCommand::BraceGroup(group) => vec![&group.list],
            CompoundCommand::CaseClause(clause) => {
                let patterns = clause.cases.iter().flat_map(|case| &case.patterns);
                self.commands_in([&clause.value].into_iter().chain(patterns))?;
                clause.cases.iter().filter_map(|case| case.cmd.as_ref()).collect()
            }
            CompoundCommand::WhileClause(clause) | CompoundCommand::UntilClause(clause) => {
                vec![&clause.0, &clause.1.list]
            }
            CompoundCommand::IfClause(clause) => {
                let others = clause
                    .elses
                    .iter()
                    .flatten()
                    .flat_map(|other| other.condition.iter().chain([&other.body]));
                [&clause.condition, &clause.then].into_iter().chain(others).collect()
            }
            CompoundCommand::ForClause(clause) => {
                let values = clause
                    .values
                    .iter()
                    .flatten()
                    .map(|word| self.expand(&word.value))
                    .collect::<Result<Vec<_>>>()?;
                self.set(clause.variable_name.clone(), values.concat());
                vec![&clause.body.list]
            }
        };
        lists.into_iter().try_for_each(|list| self.list(list).map(drop))
    }

    fn simple(&mut self, command: &SimpleCommand, mut input: Output) -> Result<Output> {
        let name = command.word_or_name.clone().map(Item::Word);
        let (before, after) =
            (command.prefix.iter().flat_map(|it| &it.0), command.suffix.iter().flat_map(|it| &it.0));
        let mut argv: Vec<String> = Vec::new();
        for item in before.chain(&name).chain(after) {
            match item {
                Item::IoRedirect(redirect) => self.redirect(redirect, &mut input)?,
                Item::Word(word) => argv.extend(self.expand(&word.value)?),
                Item::ProcessSubstitution(_, subshell) => {
                    // The command gets the name of a pipe, so only a download is worth following.
                    let is_download = self.clone().list(&subshell.list)? == Output::Download;
                    argv.extend(if is_download { Output::Download } else { Output::Unknown }.words());
                }
                Item::AssignmentWord(assignment, word) => {
                    if argv.is_empty() {
                        let mut found = self.found.borrow_mut();
                        (found.is_complex, found.changes_context) = (true, true);
                    }
                    if let (AssignmentName::VariableName(name), AssignmentValue::Scalar(value)) =
                        (&assignment.name, &assignment.value)
                        && argv.first().is_none_or(|program| {
                            ["export", "local", "declare", "readonly"].contains(&program.as_str())
                        })
                    {
                        let values = self.expand(&value.value)?;
                        self.set(name.clone(), values);
                    } else if argv.is_empty() {
                        self.array(assignment)?;
                    } else {
                        argv.extend(self.expand(&word.value)?);
                    }
                }
            }
        }
        self.run(&argv, &input)
    }

    fn redirect(&mut self, redirect: &IoRedirect, input: &mut Output) -> Result<()> {
        let (word, writes) = match redirect {
            IoRedirect::File(_, _, IoFileRedirectTarget::ProcessSubstitution(_, subshell)) => {
                return self.clone().list(&subshell.list).map(|output| *input = output);
            }
            IoRedirect::File(_, kind, IoFileRedirectTarget::Filename(word)) => {
                (word, !matches!(kind, IoFileRedirectKind::Read))
            }
            IoRedirect::File(
                _,
                IoFileRedirectKind::DuplicateOutput,
                IoFileRedirectTarget::Duplicate(word),
            ) if !word.value.chars().all(|c| c.is_ascii_digit() || c == '-') => (word, true),
            IoRedirect::File(_, _, IoFileRedirectTarget::Duplicate(word)) => return self.commands_in([word]),
            IoRedirect::File(..) => return Ok(()),
            IoRedirect::OutputAndError(word, _) => (word, true),
            IoRedirect::HereString(_, word) => {
                return self.expand(&word.value).map(|texts| *input = Output::Text(texts.join(" ")));
            }
            IoRedirect::HereDocument(_, document) => {
                *input = Output::Text(document.doc.value.clone());
                return if document.requires_expansion {
                    self.commands_in_text(&document.doc.value)
                } else {
                    Ok(())
                };
            }
        };
        for file in self.expand(&word.value)? {
            if writes {
                self.found.borrow_mut().changes_context |= !is_sink(&file);
                self.write(&file);
            } else {
                self.read(&file);
            }
        }
        Ok(())
    }
}
