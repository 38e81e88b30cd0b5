//! Walks a shell line as the shell would run it, following `cd`, pipes, redirects and substitutions.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::time::Duration;

use brush_parser::ast::{
    AndOr, Assignment, AssignmentName, AssignmentValue, Command, CommandPrefixOrSuffixItem as Item,
    CompoundCommand, CompoundList, ExtendedTestExpr, IoFileRedirectKind, IoFileRedirectTarget, IoRedirect,
    Pipeline, Program, RedirectList, SimpleCommand,
};
use brush_parser::{Parser, ParserOptions};

use super::Verdict;
use super::policy::Policy;

const MAX_LINE_BYTES: usize = 4 << 20;
/// How deep shells and substitutions may stand inside each other.
const MAX_SHELLS: usize = 16;
/// How deep brackets may nest before the parser's own depth is in doubt.
const MAX_BRACKETS: usize = 200;
const PATIENCE: Duration = Duration::from_secs(3);

/// What a shell knows at one point of a line.
#[derive(Clone)]
pub struct Shell<'a> {
    pub policy: &'a Policy<'a>,
    /// `None` after a `cd` to a folder that only running the line would tell.
    pub cwd: Option<PathBuf>,
    pub previous: Option<PathBuf>,
    /// The values that each variable may have. A loop's variable has several.
    pub variables: HashMap<String, Vec<String>>,
    depth: usize,
}

/// What reaches a command's standard input.
#[derive(Clone, Default)]
pub struct Input {
    pub text: Option<String>,
    /// The programs before it in its pipeline.
    pub from: Vec<Vec<String>>,
}

pub fn check(line: &str, cwd: &Path, policy: &Policy<'_>) -> Verdict {
    Shell { policy, cwd: Some(cwd.to_owned()), previous: None, variables: HashMap::new(), depth: 0 }
        .script(line)
}

/// The parser backtracks, so a line with many brackets is parsed against the clock.
pub fn patiently<T: Send + 'static>(text: &str, parse: fn(&str) -> Option<T>) -> Verdict<T> {
    let unreadable =
        || "this command cannot be parsed as a POSIX shell line, so it cannot be checked".to_owned();
    if text.len() < 4096 && text.matches(['(', '{']).count() < 6 {
        return parse(text).ok_or_else(unreadable);
    }
    let deepest = text.chars().scan(0usize, |depth, c| {
        *depth = (*depth + usize::from("({".contains(c))).saturating_sub(usize::from(")}".contains(c)));
        Some(*depth)
    });
    if text.len() > MAX_LINE_BYTES || deepest.max() > Some(MAX_BRACKETS) {
        return Err("this command is too long or too deeply nested to check".to_owned());
    }
    let (sender, receiver) = std::sync::mpsc::channel();
    let text = text.to_owned();
    let thread =
        std::thread::Builder::new().stack_size(256 << 20).spawn(move || drop(sender.send(parse(&text))));
    thread.ok().and_then(|_| receiver.recv_timeout(PATIENCE).ok()?).ok_or_else(unreadable)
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
    /// Checks a script that runs in a shell of its own.
    pub fn script(&self, text: &str) -> Verdict {
        if self.depth > MAX_SHELLS {
            return Err("this command is too deeply nested to check".to_owned());
        }
        let program: Program = patiently(&without_quoted_messages(text), |text| {
            Parser::new(text.as_bytes(), &ParserOptions::default()).parse_program().ok()
        })?;
        let mut shell = Shell { depth: self.depth + 1, ..self.clone() };
        program.complete_commands.iter().try_for_each(|list| shell.list(list))
    }

    fn list(&mut self, list: &CompoundList) -> Verdict {
        for item in &list.0 {
            let rest = item.0.additional.iter().map(|(AndOr::And(pipeline) | AndOr::Or(pipeline))| pipeline);
            [&item.0.first].into_iter().chain(rest).try_for_each(|pipeline| self.pipeline(pipeline))?;
        }
        Ok(())
    }

    fn pipeline(&mut self, pipeline: &Pipeline) -> Verdict {
        let mut input = Input::default();
        for command in &pipeline.seq {
            // Each part of a real pipeline runs in a shell of its own.
            let argv = if pipeline.seq.len() > 1 {
                self.clone().command(command, &mut input)
            } else {
                self.command(command, &mut input)
            }?;
            match argv.split_first() {
                Some((program, words)) if program == "echo" || program == "printf" => {
                    input.text = Some(words.join(" "))
                }
                Some((program, [])) if program == "cat" => {}
                _ => input.text = None,
            }
            input.from.push(argv);
        }
        Ok(())
    }

    /// Returns a simple command's words.
    fn command(&mut self, command: &Command, input: &mut Input) -> Verdict<Vec<String>> {
        let redirects: &Option<RedirectList> = match command {
            Command::Simple(simple) => return self.simple(simple, input),
            Command::Compound(compound, redirects) => self.compound(compound).map(|()| redirects)?,
            Command::ExtendedTest(test, redirects) => self.test(&test.expr).map(|()| redirects)?,
            Command::Function(function) => {
                let (name, body) = (&function.fname.value, function.body.0.to_string().replace(' ', ""));
                if body.contains(&format!("{name}|{name}&")) {
                    return Err("this is a fork bomb".to_owned());
                }
                self.clone().compound(&function.body.0).map(|()| &function.body.1)?
            }
        };
        redirects.iter().flat_map(|list| &list.0).try_for_each(|redirect| self.redirect(redirect, input))?;
        Ok(Vec::new())
    }

    fn test(&self, test: &ExtendedTestExpr) -> Verdict {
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

    /// Checks the commands in an array's items or in its index.
    fn array(&self, assignment: &Assignment) -> Verdict {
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

    fn compound(&mut self, compound: &CompoundCommand) -> Verdict {
        let lists: Vec<&CompoundList> = match compound {
            CompoundCommand::Subshell(subshell) => return self.clone().list(&subshell.list),
            CompoundCommand::Coprocess(coprocess) => {
                return self.clone().command(&coprocess.body, &mut Input::default()).map(drop);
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
                    .collect::<Verdict<Vec<_>>>()?;
                self.variables.insert(clause.variable_name.clone(), values.concat());
                vec![&clause.body.list]
            }
        };
        lists.into_iter().try_for_each(|list| self.list(list))
    }

    fn simple(&mut self, command: &SimpleCommand, input: &mut Input) -> Verdict<Vec<String>> {
        let name = command.word_or_name.clone().map(Item::Word);
        let (before, after) =
            (command.prefix.iter().flat_map(|it| &it.0), command.suffix.iter().flat_map(|it| &it.0));
        let mut argv: Vec<String> = Vec::new();
        for item in before.chain(&name).chain(after) {
            match item {
                Item::IoRedirect(redirect) => self.redirect(redirect, input)?,
                Item::Word(word) => {
                    // `sh -c "$(curl ...)"` runs a download as surely as a pipe does.
                    input.from.extend(
                        word.value
                            .split("$(")
                            .skip(1)
                            .map(|inner| inner.split(' ').map(String::from).collect()),
                    );
                    argv.extend(self.expand(&word.value)?);
                }
                Item::ProcessSubstitution(_, subshell) => {
                    self.clone().list(&subshell.list)?;
                    input.from.push(subshell.list.to_string().split(' ').map(String::from).collect());
                }
                Item::AssignmentWord(assignment, word) => {
                    if let (AssignmentName::VariableName(name), AssignmentValue::Scalar(value)) =
                        (&assignment.name, &assignment.value)
                        && argv.first().is_none_or(|program| {
                            ["export", "local", "declare", "readonly"].contains(&program.as_str())
                        })
                    {
                        let values = self.expand(&value.value)?;
                        self.variables.insert(name.clone(), values);
                    } else if argv.is_empty() {
                        self.array(assignment)?;
                    } else {
                        argv.extend(self.expand(&word.value)?);
                    }
                }
            }
        }
        self.run(&argv, input)?;
        Ok(argv)
    }

    fn redirect(&mut self, redirect: &IoRedirect, input: &mut Input) -> Verdict {
        let (word, writes) = match redirect {
            IoRedirect::File(_, _, IoFileRedirectTarget::ProcessSubstitution(_, subshell)) => {
                return self.clone().list(&subshell.list);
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
                return self.expand(&word.value).map(|texts| input.text = Some(texts.join(" ")));
            }
            IoRedirect::HereDocument(_, document) => {
                input.text = Some(document.doc.value.clone());
                return if document.requires_expansion {
                    self.commands_in_text(&document.doc.value)
                } else {
                    Ok(())
                };
            }
        };
        self.expand(&word.value)?
            .iter()
            .try_for_each(|word| if writes { self.write(word) } else { self.read(word) })
    }
}
