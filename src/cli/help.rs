//! Completions and the man page, from the one definition of the command line.

use anyhow::Result;
use clap::CommandFactory;
use clap_mangen::Man;

use super::args::Cli;
use super::output::Output;
use crate::surfaces::own_program::PROGRAM;

pub fn completions(shell: clap_complete::Shell, out: &mut Output) -> Result<()> {
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut Cli::command(), PROGRAM, &mut script);
    out.raw(&String::from_utf8(script)?);
    Ok(())
}

/// One page, with a section for each command.
pub fn man(out: &mut Output) -> Result<()> {
    let (mut page, mut command) = (Vec::new(), Cli::command().disable_help_subcommand(true));
    command.build();
    let top = Man::new(command.clone());
    top.render_title(&mut page)?;
    top.render_name_section(&mut page)?;
    top.render_synopsis_section(&mut page)?;
    top.render_options_section(&mut page)?;
    top.render_extra_section(&mut page)?;
    let mut page = String::from_utf8(page)?;
    command.get_subcommands().try_for_each(|inner| section(PROGRAM, inner, &mut page))?;
    out.raw(&page);
    Ok(())
}

fn section(parent: &str, command: &clap::Command, page: &mut String) -> Result<()> {
    let name = format!("{parent} {}", command.get_name());
    // The options of every command stand once, at the top.
    let own = command.clone().mut_args(|arg| {
        let is_shown_above = arg.is_global_set() || arg.get_id() == "help";
        if is_shown_above { arg.hide(true) } else { arg }
    });
    let man = Man::new(own.bin_name(&name));
    let mut text = Vec::new();
    man.render_synopsis_section(&mut text)?;
    man.render_description_section(&mut text)?;
    man.render_options_section(&mut text)?;
    *page += &format!(".SH \"{}\"\n", name.to_uppercase());
    page.extend(
        String::from_utf8(text)?
            .lines()
            .map(|line| format!("{}\n", if line.starts_with(".SH") { ".PP" } else { line })),
    );
    command
        .get_subcommands()
        .filter(|inner| !inner.is_hide_set())
        .try_for_each(|inner| section(&name, inner, page))
}
