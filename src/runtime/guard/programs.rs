//! What common programs do with their arguments: which they run, read, write or delete.

use super::shell::{Input, Shell};
use super::{Verdict, destructive};
use crate::runtime::hook::patched_paths;

/// Programs that run the rest of their line, with their options that take a value.
const WRAPPERS: [(&str, &[&str]); 14] = [
    ("sudo", &["-u", "-g", "-C", "-p"]),
    ("doas", &["-u"]),
    ("env", &["-u"]),
    ("nohup", &[]),
    ("time", &["-o", "-f"]),
    ("nice", &["-n"]),
    ("ionice", &["-c", "-n"]),
    ("timeout", &["-s", "-k"]),
    ("stdbuf", &["-i", "-o", "-e"]),
    ("setsid", &[]),
    ("command", &[]),
    ("exec", &[]),
    ("busybox", &[]),
    ("xargs", &["-I", "-n", "-P", "-L", "-d", "-s"]),
];

const SHELLS: [&str; 6] = ["sh", "bash", "zsh", "dash", "ksh", "ash"];
const INTERPRETERS: [&str; 7] = ["python", "node", "ruby", "perl", "php", "deno", "bun"];

/// Programs that open none of their arguments.
const TALKERS: [&str; 12] =
    ["echo", "printf", "true", "false", ":", "test", "[", "basename", "dirname", "which", "type", "export"];

/// Programs whose first operand is a pattern or a script, unless an option gives it.
const PATTERN_FIRST: [&str; 9] = ["grep", "egrep", "fgrep", "rg", "ag", "sed", "awk", "jq", "yq"];

/// Options whose value is text or a file to leave out, and is never opened.
const NOT_FILES: [&str; 12] = [
    "-m",
    "-am",
    "--message",
    "--title",
    "--body",
    "--grep",
    "--exclude",
    "--exclude-dir",
    "--ignore",
    "-not",
    "--regexp",
    "-S",
];

/// For each program, the options whose value it writes to. The empty name stands for any program.
const OUTPUT_OPTIONS: [(&str, &[&str]); 10] = [
    ("", &["--output", "--output-dir", "--output-file", "--out-dir", "--outfile", "--target-directory"]),
    ("curl", &["-o"]),
    ("wget", &["-O", "-P", "--output-document", "--directory-prefix"]),
    ("sort", &["-o"]),
    ("gcc", &["-o"]),
    ("cc", &["-o"]),
    ("clang", &["-o"]),
    ("unzip", &["-d"]),
    ("cp", &["-t"]),
    ("mv", &["-t"]),
];

/// A command's words, with its program reduced to a bare name.
pub struct Line<'a> {
    pub program: &'a str,
    pub args: &'a [String],
}

impl<'a> Line<'a> {
    pub fn new(argv: &'a [String]) -> Option<Line<'a>> {
        let (program, args) = argv.split_first()?;
        Some(Line { program: program.rsplit(['/', '\\']).next()?.trim_end_matches(".exe"), args })
    }

    /// True if it has the option `-c`, alone or in a cluster, or one of the `long` ones.
    pub fn has(&self, short: &str, long: &[&str]) -> bool {
        self.args.iter().take_while(|arg| *arg != "--").any(|arg| {
            match arg.strip_prefix('-').filter(|it| !it.starts_with('-')) {
                Some(cluster) => {
                    cluster.chars().take_while(char::is_ascii_alphabetic).any(|c| short.contains(c))
                        || long.contains(&arg.as_str())
                }
                None => long.contains(&arg.split('=').next().unwrap_or(arg)),
            }
        })
    }

    /// The words that are neither options nor the values of the `valued` ones.
    pub fn operands(&self, valued: &[&str]) -> Vec<&'a str> {
        let end = self.args.iter().position(|arg| arg == "--").unwrap_or(self.args.len());
        let is_operand = |at: usize| {
            at > end
                || at < end
                    && !self.args[at].starts_with('-')
                    && (at == 0 || !valued.contains(&self.args[at - 1].as_str()))
        };
        (0..self.args.len()).filter(|at| is_operand(*at)).map(|at| self.args[at].as_str()).collect()
    }

    /// The values of these options, given as the next word or after `=`. A short one may end a cluster.
    pub fn values(&self, options: &[&str]) -> Vec<&'a str> {
        let ends_cluster = |arg: &str, option: &str| {
            option.len() == 2 && arg.starts_with('-') && !arg.starts_with("--") && arg.ends_with(&option[1..])
        };
        let value = |(at, arg): (usize, &'a String)| match arg.split_once('=') {
            Some((option, value)) => options.contains(&option).then_some(value),
            None => self
                .args
                .get(at + 1)
                .filter(|_| options.iter().any(|it| it == arg || ends_cluster(arg, it)))
                .map(String::as_str),
        };
        self.args.iter().enumerate().filter_map(value).collect()
    }
}

impl Shell<'_> {
    /// Checks one simple command, and follows what it does to the shell.
    pub fn run(&mut self, argv: &[String], input: &Input) -> Verdict {
        let Some(line) = Line::new(argv) else { return Ok(()) };
        let program = line.program;
        if let Some((_, valued)) = WRAPPERS.iter().find(|(name, _)| *name == program) {
            let is_own = |word: &&&str| word.contains('=') || word.starts_with(|c: char| c.is_ascii_digit());
            let Some(first) = line.operands(valued).iter().find(|word| !is_own(word)).copied() else {
                return Ok(());
            };
            let start = line.args.iter().position(|arg| std::ptr::eq(arg.as_str(), first)).unwrap_or(0);
            let fed = input
                .text
                .iter()
                .filter(|_| program == "xargs")
                .flat_map(|text| text.split_whitespace().map(String::from));
            return self.run(&line.args[start..].iter().cloned().chain(fed).collect::<Vec<_>>(), input);
        }
        destructive::check(&line, input)?;
        if program == "cd" || program == "pushd" || program == "popd" {
            return self.change_folder(&line);
        }
        if TALKERS.contains(&program) {
            return Ok(());
        }
        let is_shell = SHELLS.contains(&program) || ["eval", "source", "."].contains(&program);
        let is_interpreter = INTERPRETERS
            .iter()
            .any(|name| program.trim_end_matches(|c: char| c.is_ascii_digit() || c == '.') == *name);
        let inline = line.values(if is_shell { &["-c"] } else { &["-c", "-e", "-p", "-r", "--eval"] });
        let is_fed = line.operands(&[]).iter().all(|it| it.starts_with(super::words::UNKNOWN))
            || line.has("s", &[]) && is_shell;
        if (is_shell || is_interpreter)
            && is_fed
            && input
                .from
                .iter()
                .filter_map(|it| Line::new(it))
                .any(|it| ["curl", "wget"].contains(&it.program))
        {
            return Err("this runs a download without looking at it".to_owned());
        }
        let code = inline.first().copied().or(input.text.as_deref().filter(|_| is_fed));
        match code {
            _ if program == "eval" => return self.script(&line.args.join(" ")),
            Some(script) if is_shell => return self.script(script),
            // Code in another language is not parsed, but its quoted words may name a denied file.
            Some(code) if is_interpreter => {
                code.split(['"', '\'', '`']).skip(1).step_by(2).try_for_each(|word| self.read(word))?
            }
            _ => {}
        }
        if argv[0].contains('/') {
            self.read(&argv[0])?;
        }
        let mut shell = self.clone();
        if let Some(folder) = line.values(&["-C"]).first().filter(|_| program == "git") {
            shell.cwd = self.path(folder);
        }
        shell.reads(&line)?;
        shell.writes(&line, input)
    }

    fn change_folder(&mut self, line: &Line<'_>) -> Verdict {
        let target = match line.operands(&[]).first() {
            _ if line.program == "popd" || line.args == ["-"] => self.previous.clone(),
            Some(folder) => self.read(folder).map(|()| self.path(folder))?,
            None => Some(self.policy.workspace.machine.home.clone()),
        };
        self.previous =
            std::mem::replace(&mut self.cwd, target.map(|path| crate::base::machine::normalize(&path)));
        Ok(())
    }

    /// Any word may name a file, so each is held against the denied ones.
    fn reads(&self, line: &Line<'_>) -> Verdict {
        if !self.policy.denies_anything()
            || line.program == "git" && line.operands(&["-C"]).first() == Some(&"check-ignore")
        {
            return Ok(());
        }
        let mut texts: Vec<&str> = line.values(&NOT_FILES);
        if PATTERN_FIRST.contains(&line.program) {
            let given = line.values(&["-e"]);
            let first = line
                .operands(
                    &["-A", "-B", "-C", "-m", "-g", "-t", "-f", "-F", "-v"]
                        [..if line.program == "awk" { 9 } else { 7 }],
                )
                .first()
                .copied();
            texts.extend(
                first
                    .filter(|_| given.is_empty() && !line.has("f", &["--file", "--files"]))
                    .into_iter()
                    .chain(given),
            );
        }
        if line.program == "find" && !line.has("", &["-exec", "-execdir", "-delete"]) {
            texts.extend(line.values(&["-name", "-iname", "-path"]));
        }
        let is_text =
            |word: &str| texts.iter().any(|text| word.as_bytes().as_ptr_range().contains(&text.as_ptr()));
        for word in line.args.iter().filter(|word| !is_text(word)) {
            // A path can also follow `=`, `@` or `:`, as in `--file=x`, `-d @x` and `HEAD:x`.
            let is_address = word.contains("://") && !word.starts_with("file://");
            let tails = word.match_indices(['=', '@', ':']).map(|(at, _)| &word[at + 1..]).take(4);
            [word.as_str()]
                .into_iter()
                .chain(tails)
                .filter(|_| !is_address)
                .try_for_each(|path| self.read(path))?;
        }
        Ok(())
    }

    fn writes(&mut self, line: &Line<'_>, input: &Input) -> Verdict {
        let operands = line
            .operands(&["-m", "-t", "-s", "-e", "--exclude"][if line.program == "ln" { 1..2 } else { 0..5 }]);
        let (last, rest) = operands
            .split_last()
            .map_or((&[][..], &[][..]), |(last, rest)| (std::slice::from_ref(last), rest));
        let has_target = line.has("t", &["--target-directory"]) && line.program != "rsync";
        let options = OUTPUT_OPTIONS.iter().filter(|(name, _)| name.is_empty() || *name == line.program);
        let mut written: Vec<&str> = options.flat_map(|(_, options)| line.values(options)).collect();
        let mut deleted: Vec<&str> = Vec::new();
        match line.program {
            "rm" | "rmdir" | "unlink" | "shred" | "trash" => deleted.extend(line.operands(&[])),
            "mv" if has_target => deleted.extend(&operands),
            "mv" | "cp" | "install" | "ln" | "rsync" | "scp" if !has_target && !rest.is_empty() => {
                deleted.extend(rest.iter().filter(|_| line.program == "mv"));
                written.extend(last.iter().filter(|target| !target.contains(':')));
                // Into a folder, each source lands under its own name.
                for name in rest
                    .iter()
                    .filter_map(|source| source.rsplit('/').next())
                    .filter(|_| self.path(last[0]).is_some_and(|it| it.is_dir()))
                {
                    self.write(&format!("{}/{name}", last[0]))?;
                }
            }
            "touch" | "mkdir" | "tee" | "truncate" | "mkfifo" | "gzip" | "gunzip" => {
                written.extend(&operands)
            }
            "chmod" | "chown" | "chgrp" => {
                written.extend(operands.iter().skip(usize::from(operands.len() > 1)))
            }
            "sed" | "perl" if line.has("i", &["--in-place"]) => {
                let scripts = line.values(&["-e"]);
                let files =
                    line.operands(&[]).into_iter().filter(|word| !word.is_empty() && !scripts.contains(word));
                written.extend(files.skip(usize::from(scripts.is_empty())));
            }
            "dd" => written.extend(line.values(&["of"])),
            "zip" => written.extend(operands.first()),
            "tar" => {
                let mode = line.args.first().map_or("", String::as_str);
                let archive = line
                    .values(&["-f", "--file"])
                    .into_iter()
                    .chain(line.args.get(1).map(String::as_str).filter(|_| mode.ends_with('f')));
                match !mode.starts_with("--") && mode.contains('x') || line.has("", &["--extract"]) {
                    true => written.push(line.values(&["-C", "--directory"]).first().unwrap_or(&".")),
                    false => {
                        written.extend(archive.filter(|_| mode.contains('c') || line.has("", &["--create"])))
                    }
                }
            }
            "git" => match line.operands(&["-C", "-c", "-b", "--depth", "--branch", "-m"])[..] {
                ["clone", _, target, ..] | ["init", target, ..] | ["worktree", "add", target, ..] => {
                    written.push(target)
                }
                ["rm" | "mv", ref paths @ ..] if !line.has("", &["--cached"]) => written.extend(paths),
                ["config", _, _, ..] if line.has("", &["--global", "--system"]) => {
                    return Err("this changes git's settings outside the workspace".to_owned());
                }
                [
                    "clone" | "init" | "add" | "commit" | "checkout" | "switch" | "merge" | "rebase" | "pull"
                    | "reset" | "apply",
                    ..,
                ] => written.push("."),
                _ => {}
            },
            "find" => return self.find(line),
            _ => {}
        }
        let patches = line.args.iter().chain(&input.text).filter(|_| line.program.ends_with("patch"));
        written.extend(patches.flat_map(|text| patched_paths(text)));
        deleted.into_iter().try_for_each(|word| self.delete(word))?;
        written.into_iter().filter(|word| *word != "-").try_for_each(|word| self.write(word))
    }

    /// `find` deletes, or runs a command on, what lies below its first words.
    fn find(&mut self, line: &Line<'_>) -> Verdict {
        let starts: Vec<&str> = line
            .args
            .iter()
            .map(String::as_str)
            .take_while(|arg| !arg.starts_with(['-', '(', '!']))
            .collect();
        let is_filtered = line
            .has("", &["-name", "-iname", "-path", "-regex", "-mtime", "-mmin", "-size", "-empty", "-newer"]);
        for start in if starts.is_empty() { vec!["."] } else { starts } {
            let found = format!("{start}/{}", if is_filtered { "found" } else { "*" });
            if line.has("", &["-delete"]) {
                self.delete(&found)?;
            }
            for command in line.args.split(|arg| arg.starts_with("-exec")).skip(1) {
                let words = command
                    .iter()
                    .take_while(|word| *word != ";" && *word != "+")
                    .map(|word| word.replace("{}", &found));
                self.clone().run(&words.collect::<Vec<_>>(), &Input::default())?;
            }
        }
        Ok(())
    }
}
