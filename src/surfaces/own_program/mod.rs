//! How an entry calls this program, for a shim that gives a host what it lacks.
//!
//! A shim's whole specification stands in the host's entry, so the host's approval of that entry
//! keeps its meaning. No shim reads the manifest.

pub mod spelling;

use crate::base::machine::Machine;
use crate::descriptor::Host;
use crate::model::Scope;

pub const PROGRAM: &str = env!("CARGO_PKG_NAME");

/// How an entry names this program. A desktop app has no useful PATH, so it gets the full path,
/// but never in a project, whose files are committed.
pub fn program(host: &Host, scope: Scope, machine: &Machine) -> String {
    let full = || machine.lasting_path(PROGRAM)?.into_os_string().into_string().ok();
    (host.descriptor.desktop && scope == Scope::User).then(full).flatten().unwrap_or(PROGRAM.to_owned())
}

/// True if `command` names this program.
pub fn is_program(command: &str) -> bool {
    command.rsplit(['/', '\\']).next().is_some_and(|name| name.trim_end_matches(".exe") == PROGRAM)
}

/// The arguments of a hook's shell line, if it calls this program's `subcommand`.
pub fn parse_line<T: clap::Args>(line: &str, subcommand: [&str; 2]) -> Option<T> {
    let words = shlex::split(line)?;
    let [program, first, second, ..] = &words[..] else { return None };
    if !is_program(program) || [first, second] != subcommand {
        return None;
    }
    // The one global option that an entry can carry.
    let command = clap::Command::new(PROGRAM).arg(clap::arg!(--descriptors <DIR> ...));
    T::from_arg_matches(&T::augment_args(command).try_get_matches_from(&words[2..]).ok()?).ok()
}
