//! Follows one command, by what `data/programs.yaml` says of its program.

use std::path::{Path, PathBuf};

use anyhow::Result;

use super::arguments::{Argument, Arguments};
use super::programs::{Input, Prints, Program, Role, bare_name};
use super::{Command, DOWNLOAD, Dialect, Effect, Harm, Output, Shell, Target, UNKNOWN};
use crate::base::machine::{Os, normalize};
use crate::base::patch::patched_paths;

/// Tasks and scripts with one of these words in their name are checks.
const CHECKS: [&str; 14] = [
    "test",
    "tests",
    "check",
    "checks",
    "lint",
    "clippy",
    "vet",
    "build",
    "typecheck",
    "verify",
    "nextest",
    "analyze",
    "spec",
    "ci",
];

fn names_check(word: &str) -> bool {
    word.split([':', '-', '_', '.']).any(|part| CHECKS.contains(&part))
}

/// One command with its program's entry.
struct Invocation<'a> {
    words: &'a [String],
    program: &'a Program,
    /// The case that fits, or else the program itself.
    case: &'a Program,
    arguments: Arguments<'a>,
    input: &'a Output,
}

impl<'a> Invocation<'a> {
    fn new(words: &'a [String], program: &'a Program, input: &'a Output) -> Invocation<'a> {
        let said = || {
            let fed = if let Output::Text(text) = input { text.as_str() } else { "" };
            let tidy = |text: &str| text.split_whitespace().collect::<Vec<_>>().join(" ").to_lowercase();
            words[1..].iter().map(String::as_str).chain([&words[1..].join(" "), fed]).map(tidy).collect()
        };
        let general = Arguments::parse(&words[1..], program, program);
        match program.cases.iter().find(|case| general.fit(case, said)) {
            Some(case) => Invocation {
                words,
                program,
                case,
                arguments: Arguments::parse(&words[1..], program, case),
                input,
            },
            None => Invocation { words, program, case: program, arguments: general, input },
        }
    }

    /// The operands after the words that picked the case.
    fn operands(&self) -> &[Argument<'a>] {
        self.arguments.operands.get(self.case.words.split_whitespace().count()..).unwrap_or_default()
    }

    /// Every operand and every option's value, with its role.
    fn roles(&self) -> Vec<(Role, Argument<'a>)> {
        let Invocation { case, arguments, .. } = self;
        let is_given = |role: Role| role != Role::Text && arguments.value(role).is_some();
        let first = case.first.filter(|role| !is_given(Role::Pattern) && !is_given(*role));
        let operands = self.operands();
        let has_source = operands.len() > 1 || is_given(case.operands);
        let last = case.last.filter(|role| has_source && !is_given(*role));
        let role = |index: usize| match (first, last) {
            (Some(first), _) if index == 0 => first,
            (_, Some(last)) if index + 1 == operands.len() => last,
            _ => case.operands,
        };
        let operands = operands.iter().enumerate().map(|(index, operand)| (role(index), *operand));
        arguments.values.iter().copied().chain(operands).collect()
    }

    /// `argument` and all words after it.
    fn rest(&self, argument: Argument<'_>) -> Vec<String> {
        [&[argument.text.to_owned()], &self.words[argument.index + 2..]].concat()
    }

    fn summary(&self, is_wrapped: bool) -> Command {
        let name = bare_name(&self.words[0]);
        let operands = || self.arguments.operands.iter().map(|operand| operand.text);
        let is_task = |word: &str| names_check(word) || Program::named(word, Dialect::Posix).checks;
        let runs_check = self.program.runs_tasks && !self.case.installs && operands().take(4).any(is_task);
        // A bare `test` is the shell's own.
        let is_script = name.contains('.') || self.words[0].contains('/') && !self.words[0].starts_with('/');
        let bare_words: Vec<String> = [name].into_iter().chain(operands()).map(String::from).collect();
        let subcommands = self.case.words.split_whitespace().count();
        let is_harmless = self.case.harmless && self.case.with.is_empty() && self.words[0] == name;
        Command {
            words: self.words.to_vec(),
            harmless_as: bare_words.get(..=subcommands).filter(|_| is_harmless).map(|words| words.join(" ")),
            bare_words,
            is_wrapped,
            is_check: self.case.checks || runs_check || is_script && names_check(name),
            repairs: self.case.repairs,
        }
    }
}

impl Shell<'_> {
    /// Records one simple command, and follows what it does to the shell.
    pub(super) fn run(&mut self, words: &[String], input: &Output) -> Result<Output> {
        let Some(first) = words.first() else { return Ok(Output::Unknown) };
        let program = Program::named(bare_name(first), self.dialect);
        let call = Invocation::new(words, &program, input);
        self.found.borrow_mut().commands.push(call.summary(self.is_wrapped));
        if let Some(harm) = call.case.harm.filter(|_| !call.arguments.has("--help --version")) {
            self.record(Effect::Harm(harm));
        }
        if first.contains('/') {
            self.read(first);
        }
        match call.case.operands {
            Role::Enter | Role::Leave => {
                self.change_folder(&call);
                return Ok(Output::Unknown);
            }
            Role::Search => return self.find(&words[1..]),
            _ => {}
        }
        let mut shell = Shell { is_wrapped: true, ..self.inner()? };
        if let Some(folder) = call.arguments.value(Role::Folder) {
            shell.cwd = self.path(folder.text);
        }
        let output = shell.follow(&call)?;
        Ok(output.unwrap_or_else(|| shell.printed(&call)))
    }

    /// Records what the command does with each argument. If it starts another, returns that one's output.
    fn follow(&mut self, call: &Invocation<'_>) -> Result<Option<Output>> {
        let roles = call.roles();
        let sources: Vec<&str> = roles
            .iter()
            .filter(|(role, _)| matches!(role, Role::Read | Role::Move))
            .map(|it| it.1.text)
            .collect();
        let mut has_program = false;
        for &(role, argument) in &roles {
            let line = || call.rest(argument).join(" ");
            match role {
                Role::Command => return self.start(call, call.rest(argument)).map(Some),
                Role::Script if call.case.operands == role => {
                    return self.script(&line(), Dialect::Posix).map(Some);
                }
                Role::Script => return self.script(argument.text, Dialect::Posix).map(Some),
                Role::PowerShell => return self.script(&line(), Dialect::PowerShell).map(Some),
                Role::Cmd => return self.script(&line(), Dialect::Cmd).map(Some),
                Role::Code => {
                    has_program = true;
                    self.code(argument.text);
                }
                Role::Destination | Role::Mirror => self.copy(&sources, argument.text, role == Role::Mirror),
                Role::Delete if call.arguments.value(Role::Narrow).is_some() => {
                    self.delete(&format!("{}/{UNKNOWN}", argument.text.trim_end_matches('*')));
                }
                _ => self.apply(role, argument.text),
            }
        }
        if call.operands().is_empty() {
            call.case.by_default.iter().for_each(|operand| self.apply(call.case.operands, operand));
        }
        if call.case.writes_here {
            self.write(".");
        }
        if !has_program {
            self.consume_input(call)?;
        }
        Ok(None)
    }

    /// Starts the command that a wrapper is given.
    fn start(&mut self, call: &Invocation<'_>, mut words: Vec<String>) -> Result<Output> {
        if call.program.input != Some(Input::Arguments) {
            return self.run(&words, call.input);
        }
        let fed: Vec<String> = match call.input {
            Output::Text(text) => text.split_whitespace().map(String::from).collect(),
            other => other.clone().words(),
        };
        match call.arguments.value(Role::Placeholder) {
            Some(placeholder) => self.run_for_each(&words, placeholder.text, &fed)?,
            None => {
                words.extend(fed);
                self.run(&words, &Output::Unknown)?;
            }
        }
        Ok(Output::Unknown)
    }

    /// Runs `words` once for each name, which takes the place of `placeholder`.
    pub(super) fn run_for_each(&self, words: &[String], placeholder: &str, names: &[String]) -> Result<()> {
        for name in names {
            let words: Vec<String> = words.iter().map(|word| word.replace(placeholder, name)).collect();
            Shell { is_wrapped: true, ..self.inner()? }.run(&words, &Output::Unknown)?;
        }
        Ok(())
    }

    fn consume_input(&mut self, call: &Invocation<'_>) -> Result<()> {
        let file = call.operands().first().filter(|operand| operand.text != "-" && !call.arguments.has("-s"));
        match (call.program.input, call.input, file) {
            (_, Output::Text(text), _) if call.case.operands == Role::Patch => self.apply(Role::Patch, text),
            (Some(Input::Operands), Output::Names(names), None) => {
                names.iter().for_each(|name| self.apply(call.case.operands, name));
            }
            (None | Some(Input::Arguments | Input::Operands), ..) => {}
            (_, Output::Download, None) => self.record(Effect::Harm(Harm::RunDownload)),
            (_, _, Some(file)) if file.text.starts_with(DOWNLOAD) => {
                self.record(Effect::Harm(Harm::RunDownload))
            }
            // A script that is started through its interpreter is a command like any other.
            (_, _, Some(file)) if call.case.operands == Role::Guess => {
                self.run(&call.rest(*file), &Output::Unknown)?;
            }
            (Some(Input::Script), Output::Text(text), None) => drop(self.script(text, Dialect::Posix)?),
            (Some(Input::PowerShell), Output::Text(text), None) => {
                drop(self.script(text, Dialect::PowerShell)?)
            }
            (Some(Input::Code), Output::Text(text), None) => self.code(text),
            _ => {}
        }
        Ok(())
    }

    fn printed(&self, call: &Invocation<'_>) -> Output {
        let path = |path: &Path| Output::Text(path.to_string_lossy().into_owned());
        let operands = || call.operands().iter().map(|operand| operand.text);
        match call.case.prints {
            Some(Prints::Arguments) => Output::Text(operands().collect::<Vec<_>>().join(" ")),
            Some(Prints::Input) if call.roles().iter().all(|(role, _)| *role != Role::Read) => {
                call.input.clone()
            }
            Some(Prints::Names) if call.arguments.value(Role::Narrow).is_none() => {
                let listed = call.roles().into_iter().filter(|(role, _)| *role == Role::List);
                let is_folder = |word: &str| self.path(word).is_some_and(|path| path.is_dir());
                let names = |word: &str| if is_folder(word) { format!("{word}/*") } else { word.to_owned() };
                let names: Vec<String> = listed.map(|(_, operand)| names(operand.text)).collect();
                Output::Names(if names.is_empty() { vec!["*".to_owned()] } else { names })
            }
            Some(Prints::Folder) => self.cwd.as_deref().map_or(Output::Unknown, path),
            Some(Prints::Root) => path(self.around.root),
            Some(Prints::Temporary) => path(&std::env::temp_dir().join("new")),
            Some(Prints::Download) => Output::Download,
            _ => Output::Unknown,
        }
    }

    fn change_folder(&mut self, call: &Invocation<'_>) {
        let folder = call.roles().into_iter().find(|(role, _)| *role == Role::Enter).map(|it| it.1.text);
        let target = match folder {
            _ if call.case.operands == Role::Leave => self.previous.clone(),
            Some("-") => self.previous.clone(),
            Some(folder) => {
                self.read(folder);
                self.path(folder)
            }
            None => Some(self.around.machine.home.clone()),
        };
        self.previous = std::mem::replace(&mut self.cwd, target.map(|path| normalize(&path)));
    }

    /// Records the effect of a word whose role needs no other word.
    fn apply(&self, role: Role, word: &str) {
        match role {
            Role::Guess => self.guess(word),
            Role::Read => self.read(word),
            Role::Source if word.starts_with(DOWNLOAD) => self.record(Effect::Harm(Harm::RunDownload)),
            Role::Source => self.read(word),
            Role::Filter if !word.starts_with('!') => self.read(word),
            Role::Form => word.split_once('@').into_iter().for_each(|(_, file)| self.read(file)),
            Role::Write => self.write(word),
            Role::Edit => {
                self.read(word);
                self.write(word);
            }
            Role::Delete => self.delete(word),
            Role::Move => {
                self.read(word);
                self.delete(word);
            }
            Role::Discard => self.discard(word),
            Role::Worktree => self.record(Effect::AddWorktree(self.target(word))),
            Role::Patch => patched_paths(word).into_iter().for_each(|path| self.write(path)),
            Role::Address => match word.strip_prefix("file://") {
                Some(path) => self.read(path),
                None => self.record(Effect::Fetch(word.to_owned())),
            },
            _ => {}
        }
    }

    /// A word of unknown meaning counts as a file if it looks like one. `secrets` in `vault secrets list`
    /// does not, even beside a folder of that name.
    fn guess(&self, word: &str) {
        if word.contains("://") {
            return self.apply(Role::Address, word);
        }
        // These leave a file out, as in `git add ':!.env'`.
        if word.starts_with('!') || word.starts_with(":!") || word.starts_with(":^") || word.starts_with(":(")
        {
            return;
        }
        // A path can also stand beside `=`, `@` or `:`, as in `key=@x`, `HEAD:x` and `x:/mount`.
        let parts = word.split(['=', '@', ':']).filter(|part| part.len() < word.len()).take(5);
        for part in [word].into_iter().chain(parts) {
            if part.contains(['/', '.']) || self.path(part).is_some_and(|path| path.is_file()) {
                self.read(part);
            }
        }
    }

    /// Code in another language is not parsed, but its quoted words may name a file.
    fn code(&self, code: &str) {
        if code.starts_with(DOWNLOAD) {
            self.record(Effect::Harm(Harm::RunDownload));
        }
        code.split(['"', '\'', '`']).skip(1).step_by(2).for_each(|word| self.guess(word));
    }

    fn copy(&self, sources: &[&str], destination: &str, deletes_others: bool) {
        let is_remote =
            destination.split_once(':').is_some_and(|(host, _)| host.len() > 1 && !host.contains('/'));
        if is_remote {
            return;
        }
        self.write(destination);
        if deletes_others && sources.iter().any(|source| source.ends_with('/')) {
            self.delete(&format!("{}/*", destination.trim_end_matches('/')));
        }
        // In a folder, each source lands under its own name.
        if self.path(destination).is_some_and(|path| path.is_dir()) {
            let names = sources.iter().filter_map(|source| source.rsplit('/').next());
            for name in names.filter(|name| !name.contains(['*', '?']) && *name != "..") {
                self.write(&format!("{destination}/{name}"));
            }
        }
    }

    /// Losing the changes to one file or folder is a choice. Losing all of them is an accident.
    fn discard(&self, word: &str) {
        let target = self
            .target(word.strip_prefix(":/").map_or(word, |rest| if rest.is_empty() { "." } else { rest }));
        let path = normalize(&target.emptied_folder().unwrap_or(target.path()));
        if word == "."
            || self.around.root.starts_with(&path)
            || self.cwd.as_ref().is_some_and(|it| it.starts_with(&path))
        {
            self.record(Effect::Harm(Harm::DiscardChanges));
        }
    }

    /// `None` if it cannot be known where the word leads.
    pub(super) fn path(&self, word: &str) -> Option<PathBuf> {
        if word.is_empty() || word.starts_with([UNKNOWN, DOWNLOAD]) || word.contains('\n') {
            return None;
        }
        let has_drive = word.get(1..3) == Some(":/");
        match word.as_bytes() {
            _ if has_drive && Os::CURRENT != Os::Windows => Some(Path::new("/").join(word)),
            // Git Bash writes `C:\x` as `/c/x`, and the temporary folder as `/tmp`.
            [b'/', drive, b'/', ..] if Os::CURRENT == Os::Windows && drive.is_ascii_alphabetic() => {
                Some(format!("{}:{}", word[1..2].to_uppercase(), &word[2..]).into())
            }
            _ if Os::CURRENT == Os::Windows && word.starts_with("/tmp/") => {
                Some(std::env::temp_dir().join(&word[5..]))
            }
            _ if has_drive || word.starts_with('/') => Some(word.into()),
            _ => Some(self.cwd.as_ref()?.join(word)),
        }
    }

    /// A word whose folder is unknown is taken to be in the workspace, so that its name still counts.
    fn target(&self, word: &str) -> Target {
        match (self.path(word), &self.cwd) {
            (Some(path), Some(cwd)) if path == cwd.join(word) => {
                Target { folder: cwd.clone(), word: word.to_owned() }
            }
            (Some(path), _) => Target { folder: PathBuf::new(), word: path.to_string_lossy().into_owned() },
            (None, _) => Target {
                folder: self.around.root.join(UNKNOWN.to_string()),
                word: word.replace("..", "").trim_start_matches('/').to_owned(),
            },
        }
    }

    pub(super) fn read(&self, word: &str) {
        if !word.is_empty() && word != "-" {
            self.record(Effect::Read(self.target(word)));
        }
    }

    pub(super) fn write(&self, word: &str) {
        if word != "-" && !is_sink(word) {
            self.record(Effect::Write(self.target(word)));
        }
    }

    pub(super) fn delete(&self, word: &str) {
        // With an empty variable, this is the root of the disk.
        if word.starts_with(UNKNOWN) && ["/", "/*"].contains(&word.trim_start_matches(UNKNOWN)) {
            self.record(Effect::Harm(Harm::EmptyVariable));
        }
        self.record(Effect::Delete(self.target(word)));
    }
}

/// True for a file that takes output and is nobody's.
pub(super) fn is_sink(word: &str) -> bool {
    let sinks =
        ["/dev/null", "/dev/stdout", "/dev/stderr", "/dev/tty", "/dev/fd", "/dev/tcp", "/proc/self/fd"];
    word.eq_ignore_ascii_case("nul") || sinks.iter().any(|sink| Path::new(word).starts_with(sink))
}
