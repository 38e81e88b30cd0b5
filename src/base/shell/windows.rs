//! Reads the common forms of PowerShell and `cmd` lines: commands, pipes, redirects, variables,
//! quotes and brackets. Any other syntax is taken for words.

use std::iter::Peekable;
use std::str::Chars;

use anyhow::Result;

use super::{Command, DOWNLOAD, Dialect, Output, Shell, UNKNOWN, programs};

type Source<'a> = Peekable<Chars<'a>>;

/// True if only PowerShell or `cmd` would take this command.
pub fn is_windows_only(command: &Command) -> bool {
    let name = &command.words[0];
    let has_option =
        |options: &[&str]| command.words.iter().any(|it| options.contains(&it.to_lowercase().as_str()));
    let is_alias = ["rm", "rmdir", "ls", "dir", "cp"].contains(&name.as_str());
    programs::is_windows_only(name) || is_alias && has_option(&["/s", "-recurse"])
}

/// True if a backslash stands where a POSIX shell would have no use for it, as in `src\main.rs`.
pub fn has_backslash_path(line: &str) -> bool {
    let is_path = |word: &str| {
        !word.contains(['\'', '/'])
            && word
                .split('\\')
                .skip(1)
                .any(|rest| rest.len() > 1 && rest.starts_with(|c: char| c.is_alphanumeric() || c == '.'))
    };
    !line.contains("<<") && line.split_whitespace().any(is_path)
}

pub fn dialect_of(line: &str) -> Dialect {
    let has_variable =
        line.split('%').skip(1).step_by(2).any(|name| !name.is_empty() && name.chars().all(is_name));
    if has_variable && !line.contains('$') { Dialect::Cmd } else { Dialect::PowerShell }
}

fn is_name(c: char) -> bool {
    c.is_alphanumeric() || c == '_'
}

fn take_while(source: &mut Source<'_>, wanted: impl Fn(char) -> bool) -> String {
    std::iter::from_fn(|| source.next_if(|c| wanted(*c))).collect()
}

impl Shell<'_> {
    pub(super) fn windows(&mut self, text: &str) -> Result<Output> {
        self.found.borrow_mut().is_complex |= text.contains(['$', '(', '{', '>', '%']);
        self.statements(&mut text.chars().peekable(), None)
    }

    /// Follows commands up to the `closing` bracket, and returns the output of the last.
    fn statements(&mut self, source: &mut Source<'_>, closing: Option<char>) -> Result<Output> {
        let mut words: Vec<String> = Vec::new();
        let (mut input, mut last) = (Output::Unknown, Output::Unknown);
        let mut assigned: Option<String> = None;
        loop {
            take_while(source, |c| c != '\n' && c.is_whitespace() || c == ',');
            match source.peek().copied() {
                Some('#') if self.dialect == Dialect::PowerShell => drop(take_while(source, |c| c != '\n')),
                Some('>') => self.redirect_output(source)?,
                Some('$') if words.is_empty() && assigned.is_none() && starts_assignment(source) => {
                    let name = take_while(source, |c| c != '=');
                    source.next();
                    self.found.borrow_mut().changes_context = true;
                    assigned = Some(name[1..].trim().to_lowercase());
                }
                end @ (None | Some('\n' | ';' | '|' | '&' | ')' | '}')) => {
                    source.next();
                    let is_pipe = end == Some('|') && source.next_if_eq(&'|').is_none();
                    if !words.is_empty() {
                        last = self.statement(&std::mem::take(&mut words), &input, assigned.is_some())?;
                    }
                    input = if is_pipe { last.clone() } else { Output::Unknown };
                    if let Some(name) = assigned.take_if(|_| !is_pipe) {
                        self.set(name, last.clone().words());
                    }
                    if end.is_none() || end == closing {
                        return Ok(last);
                    }
                }
                Some(_) => {
                    let word = self.word(source)?;
                    // The number in `2>` is no argument.
                    if source.peek() != Some(&'>') || word.len() > 1 {
                        words.push(word);
                    }
                }
            }
        }
    }

    fn statement(&mut self, words: &[String], input: &Output, is_assigned: bool) -> Result<Output> {
        match words {
            [word] if word.starts_with(DOWNLOAD) => Ok(Output::Download),
            [word] if is_assigned && !programs::is_windows_only(word) => Ok(Output::Text(word.clone())),
            _ => self.run(words, input),
        }
    }

    fn redirect_output(&mut self, source: &mut Source<'_>) -> Result<()> {
        take_while(source, |c| c == '>' || c == ' ');
        let is_stream = source.next_if_eq(&'&').is_some();
        let file = self.word(source)?;
        if !is_stream && !super::commands::is_sink(&file) {
            self.found.borrow_mut().changes_context = true;
            self.write(&file);
        }
        Ok(())
    }

    /// One word with its quotes, variables and brackets worked out, and with forward slashes.
    fn word(&mut self, source: &mut Source<'_>) -> Result<String> {
        let is_powershell = self.dialect == Dialect::PowerShell;
        let mut word = String::new();
        let mut is_quoted = false;
        while let Some(c) = source.next_if(|c| is_quoted || !(c.is_whitespace() || ";|&>,)}".contains(*c))) {
            match c {
                '"' => is_quoted = !is_quoted,
                '\'' if is_powershell && !is_quoted => {
                    word += &take_while(source, |c| c != '\'');
                    source.next();
                }
                '`' if is_powershell => word.extend(source.next().filter(|c| *c != '\n')),
                '^' if !is_powershell => word.extend(source.next()),
                '@' if is_powershell && !is_quoted && word.is_empty() => word += &here_string(source),
                '~' if word.is_empty() => word += &self.around.machine.home.to_string_lossy(),
                '$' if is_powershell && source.next_if_eq(&'(').is_some() => {
                    word += &self.group(source, ')')?
                }
                '$' if is_powershell => {
                    let has_braces = source.next_if_eq(&'{').is_some();
                    let name = take_while(source, |c| is_name(c) || c == ':');
                    source.next_if(|c| has_braces && *c == '}');
                    word += &self.windows_variable(&name);
                }
                '%' if !is_powershell => {
                    word += &self.windows_variable(&format!("env:{}", take_while(source, is_name)));
                    source.next_if_eq(&'%');
                }
                '(' if !is_quoted => word += &self.group(source, ')')?,
                '{' if !is_quoted => word += &self.group(source, '}')?,
                other => word.push(other),
            }
        }
        Ok(word.replace('\\', "/"))
    }

    /// Follows what stands in brackets, and gives the word that it becomes.
    fn group(&self, source: &mut Source<'_>, closing: char) -> Result<String> {
        Ok(self.inner()?.statements(source, Some(closing))?.words().swap_remove(0))
    }

    fn windows_variable(&self, name: &str) -> String {
        let lowercase = name.to_lowercase();
        let values = match lowercase.as_str() {
            known if self.variables.contains_key(known) => self.variable(known),
            "null" => Some(vec!["nul".to_owned()]),
            "home" | "env:home" | "env:userprofile" => self.variable("HOME"),
            "pwd" | "env:cd" => self.variable("PWD"),
            "env:temp" | "env:tmp" => Some(vec![std::env::temp_dir().to_string_lossy().into_owned()]),
            other => other.strip_prefix("env:").and_then(|name| self.variable(&name.to_uppercase())),
        };
        values.and_then(|values| values.into_iter().next()).unwrap_or(UNKNOWN.into())
    }
}

fn starts_assignment(source: &Source<'_>) -> bool {
    let mut ahead = source.clone().skip(1).skip_while(|c| is_name(*c) || *c == ':').skip_while(|c| *c == ' ');
    ahead.next() == Some('=')
}

/// After `@`: the text of `@'...'@` or `@"..."@`, or else nothing.
fn here_string(source: &mut Source<'_>) -> String {
    let Some(quote) = source.next_if(|c| *c == '\'' || *c == '"') else { return String::new() };
    let ending = format!("\n{quote}@");
    let mut text = String::new();
    for c in source.by_ref() {
        text.push(c);
        if text.ends_with(&ending) {
            text.truncate(text.len() - ending.len());
            break;
        }
    }
    text
}
