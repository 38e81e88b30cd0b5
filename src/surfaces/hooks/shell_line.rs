//! The shell line that starts a hook of ours: quoted for the shell that runs it, and with an ending
//! that decides what happens where `adapters` is not installed.

use anyhow::Result;

use crate::base::machine::Os;
use crate::base::template;
use crate::descriptor::{HookShell, Hooks};
use crate::model::Event;

/// Exits 2 after any failure, in a POSIX shell and in PowerShell alike. In the first, `$true` is empty and `$?`
/// is 0 on success; in the second, both are then 1.
const EXIT_2_ON_FAILURE: &str = "; exit $((2*!!($true-$?)))";

const MISSING: &str =
    "This project requires the program adapters, which checks each tool call. Ask the user to install it.";

/// What becomes of the call if the program cannot be started.
#[derive(Clone, Copy, PartialEq)]
pub enum IfMissing {
    /// The host goes on by itself, usually with a warning.
    HostGoesOn,
    /// The host would refuse the call, so the line must not fail.
    LetThrough,
    Block,
}

/// What fills the holes of a hook's entry.
pub struct Lines {
    pub command: String,
    pub powershell: String,
}

fn is_bare(word: &str) -> bool {
    let is_safe = |c: char| c.is_ascii_alphanumeric() || "_-/=.:+".contains(c);
    // PowerShell splits `-a.b` and `-a:b` in two.
    !word.is_empty() && word.chars().all(is_safe) && !(word.starts_with('-') && word.contains(['.', ':']))
}

/// The signs that no one way of quoting protects in every shell. The shim reads them back from this form.
fn encode(word: &str) -> String {
    let spell = |c: char| {
        if "'\"`\\‘’‚‛“”„".contains(c) {
            percent_encoding::utf8_percent_encode(&c.to_string(), percent_encoding::NON_ALPHANUMERIC)
                .to_string()
        } else {
            c.to_string()
        }
    };
    word.chars().map(spell).collect()
}

/// `argv` with `quote` around each word that needs it. The program and `--descriptors` name real paths.
fn quoted(argv: &[String], quote: char) -> String {
    let spell = |(index, word): (usize, &String)| {
        let is_path = index == 0 || argv[index - 1] == "--descriptors";
        let word = if is_path { word.replace(quote, &format!("{quote}{quote}")) } else { encode(word) };
        if is_bare(&word) { word } else { format!("{quote}{word}{quote}") }
    };
    argv.iter().enumerate().map(spell).collect::<Vec<_>>().join(" ")
}

/// PowerShell takes a quoted program for text, unless `&` stands before it.
fn for_powershell(argv: &[String]) -> String {
    format!("{}{}", if is_bare(&argv[0]) { "" } else { "& " }, quoted(argv, '\''))
}

/// `os` counts only for a line that names a path of this machine, which no committed file does.
pub fn lines(argv: &[String], hooks: &Hooks, event: Event, if_missing: IfMissing, os: Os) -> Result<Lines> {
    let posix = shlex::try_join(argv.iter().map(String::as_str))?;
    let names_path = !is_bare(&argv[0]) || argv.iter().any(|word| word == "--descriptors");
    let call = match hooks.shell {
        HookShell::Posix | HookShell::None => posix,
        _ if names_path && os != Os::Windows => posix,
        HookShell::PosixOrPowershell => for_powershell(argv),
        HookShell::PosixOrCmd => quoted(argv, '"'),
    };
    let reply =
        hooks.deny.get(&event).map(|shape| template::fill(shape, &minijinja::context!(reason => MISSING)));
    let reply = reply.transpose()?.map(|reply| reply.to_string());
    let ending = match (if_missing, hooks.shell, &reply) {
        (IfMissing::HostGoesOn, ..) | (_, HookShell::None, _) => String::new(),
        // Without a reply, the exit status is how the hook refuses, and must be kept.
        (IfMissing::LetThrough, _, None) => String::new(),
        (IfMissing::LetThrough, HookShell::PosixOrCmd, _) => " || exit 0".to_owned(),
        (IfMissing::LetThrough, ..) => "; exit 0".to_owned(),
        (IfMissing::Block, HookShell::PosixOrPowershell, _) => EXIT_2_ON_FAILURE.to_owned(),
        (IfMissing::Block, HookShell::Posix, Some(reply)) => format!(" || echo {}", shlex::try_quote(reply)?),
        (IfMissing::Block, ..) => " || exit 2".to_owned(),
    };
    let can_refuse = matches!(event, Event::PreTool | Event::PostTool | Event::Prompt | Event::Stop);
    let powershell_ending = match (if_missing, reply) {
        (IfMissing::Block, Some(reply)) => format!("; if (-not $?) {{ '{}' }}", reply.replace('\'', "''")),
        (IfMissing::Block, None) => EXIT_2_ON_FAILURE.to_owned(),
        (IfMissing::LetThrough, Some(_)) => "; exit 0".to_owned(),
        // PowerShell would turn the status 2 into 1, which is only a warning.
        (_, None) if can_refuse => "; exit $LASTEXITCODE".to_owned(),
        _ => String::new(),
    };
    Ok(Lines { command: call + &ending, powershell: for_powershell(argv) + &powershell_ending })
}

/// The line without what [`lines`] puts around the call.
pub fn call_in(line: &str) -> &str {
    let line = line.strip_prefix("& ").unwrap_or(line);
    let endings = line.match_indices("; exit ").chain(line.match_indices(" || ")).map(|(at, _)| &line[..at]);
    endings.filter(|call| shlex::split(call).is_some()).min_by_key(|call| call.len()).unwrap_or(line)
}

/// What the ending of one of our lines asks for.
pub fn if_missing_in(line: &str) -> IfMissing {
    if line.ends_with(call_in(line)) {
        IfMissing::HostGoesOn
    } else if line.ends_with(" exit 0") {
        IfMissing::LetThrough
    } else {
        IfMissing::Block
    }
}
