//! Splits a command's arguments into options, their values and operands.

use super::programs::{Program, Role};

/// An option's value or an operand.
#[derive(Clone, Copy)]
pub struct Argument<'a> {
    pub text: &'a str,
    /// The place of its word among the arguments.
    pub index: usize,
}

#[derive(Default)]
pub struct Arguments<'a> {
    /// Every option that is given, with a cluster such as `-rf` also taken apart.
    flags: Vec<String>,
    pub values: Vec<(Role, Argument<'a>)>,
    pub operands: Vec<Argument<'a>>,
}

fn is_cmd_switch(word: &str) -> bool {
    word.strip_prefix('/').is_some_and(|name| {
        let name = name.split(':').next().unwrap_or(name);
        name.len() == 1 && name.chars().all(|c| c.is_ascii_alphabetic())
    })
}

/// The options of a program and of one of its cases.
struct Options<'p> {
    program: &'p Program,
    case: &'p Program,
}

impl Options<'_> {
    fn role(&self, option: &str) -> Option<Role> {
        let tables = [self.case, self.program, Program::any()];
        let known = || {
            let lists = tables.iter().flat_map(|it| &it.options);
            lists.flat_map(|(role, names)| names.split(' ').map(move |name| (*role, name)))
        };
        // PowerShell takes the start of an option's name for the whole.
        let may_be_short = self.program.long_options && option.len() > 3;
        let shortened = || known().find(|(_, name)| may_be_short && name.starts_with(option));
        known().find(|(_, name)| *name == option).or_else(shortened).map(|(role, _)| role)
    }
}

impl<'a> Arguments<'a> {
    /// Options end where another command starts, since the rest are that command's.
    pub fn parse(words: &'a [String], program: &Program, case: &Program) -> Arguments<'a> {
        let options = Options { program, case };
        let own_operands = case.words.split_whitespace().count() + usize::from(case.first.is_some());
        let starts_command = case.operands == Role::Command;
        let runs_file = program.input.is_some() && !program.long_options && case.operands == Role::Guess;
        let mut parsed = Arguments::default();
        let mut has_options = true;
        let mut index = 0;
        while let Some(word) = words.get(index) {
            let is_option = word.len() > 1 && word.starts_with('-')
                || program.long_options && is_cmd_switch(word)
                || program.options_without_dash && index == 0
                || word.split_once('=').is_some_and(|(name, _)| options.role(name).is_some());
            if has_options && word == "--" {
                has_options = false;
            } else if has_options && is_option {
                index = parsed.option(words, index, &options);
                let rest_is_other =
                    |(role, _): &(Role, _)| matches!(role, Role::Command | Role::PowerShell | Role::Cmd);
                if parsed.values.last().is_some_and(rest_is_other) {
                    break;
                }
            } else if !(word.is_empty() || starts_command && word.contains('=')) {
                parsed.operands.push(Argument { text: word, index });
                if starts_command && parsed.operands.len() > own_operands {
                    break;
                }
                has_options &= !runs_file;
            }
            index += 1;
        }
        parsed
    }

    /// Reads the option at `index`, and returns the index of the last word that belongs to it.
    fn option(&mut self, words: &'a [String], index: usize, options: &Options<'_>) -> usize {
        let word = &words[index];
        let (name, attached) =
            word.split_once('=').map_or((word.as_str(), None), |(name, it)| (name, Some(it)));
        let name = if options.program.long_options { name.to_lowercase() } else { name.to_owned() };
        let mut valued = options.role(&name).map(|role| (role, attached));
        if valued.is_none() && !options.program.long_options && !word.starts_with("--") {
            let letters = word.strip_prefix('-');
            for (at, letter) in letters.unwrap_or(word).char_indices() {
                let flag = format!("-{letter}");
                let role = options.role(&flag);
                self.flags.push(flag);
                match (role, letters) {
                    (Some(role), Some(letters)) => {
                        let rest = &letters[at + letter.len_utf8()..];
                        // A shell's `-c` takes the next word, wherever it stands in its cluster.
                        valued = Some((role, Some(rest).filter(|it| !it.is_empty() && role != Role::Script)));
                        break;
                    }
                    (Some(role), None) => valued = Some((role, None)),
                    (None, _) if !letter.is_ascii_alphanumeric() => break,
                    (None, _) => {}
                }
            }
        }
        self.flags.push(name);
        match (valued, attached) {
            (Some((role, Some(text))), _) => self.values.push((role, Argument { text, index })),
            (Some((role, None)), _) => {
                let next = words.get(index + 1).map(|text| (role, Argument { text, index: index + 1 }));
                self.values.extend(next);
                return index + 1;
            }
            (None, Some(text)) if !matches!(options.case.operands, Role::Text | Role::List) => {
                self.values.push((Role::Guess, Argument { text, index }));
            }
            (None, _) => {}
        }
        index
    }

    /// True if one of `options`, which are separated by spaces, is given.
    pub fn has(&self, options: &str) -> bool {
        options.split(' ').any(|option| self.flags.iter().any(|flag| flag == option))
    }

    pub fn value(&self, role: Role) -> Option<Argument<'a>> {
        self.values.iter().find(|(known, _)| *known == role).map(|(_, value)| *value)
    }

    /// True if the conditions of `case` hold. `said` gives the arguments and the input as one text.
    pub fn fit(&self, case: &Program, said: impl Fn() -> Vec<String>) -> bool {
        let is_word = |(index, choices): (usize, &str)| {
            self.operands.get(index).is_some_and(|operand| {
                choices.split('|').any(|choice| match (choice.strip_suffix('*'), choice.strip_prefix('*')) {
                    (Some(start), _) => operand.text.starts_with(start),
                    (_, Some(end)) => operand.text.ends_with(end),
                    _ => operand.text == choice,
                })
            })
        };
        let is_said = || {
            regex_lite::Regex::new(&case.says)
                .is_ok_and(|pattern| said().iter().any(|it| pattern.is_match(it)))
        };
        case.words.split_whitespace().enumerate().all(is_word)
            && (case.with.is_empty() || self.has(&case.with))
            && !self.has(&case.without)
            && (case.says.is_empty() || is_said())
    }
}
