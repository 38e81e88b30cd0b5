//! Fills in a server's references when it starts, and keeps their values out of messages.

use std::path::Path;
use std::process::Command;

use anyhow::{Context, Result, anyhow};

use crate::base::machine::Machine;
use crate::base::secrets::MASK;
use crate::model::manifest;
use crate::model::server::{Folder, Server, Text};

/// A shorter value is more likely a port or a switch than a credential.
const SHORTEST_SECRET: usize = 8;

/// A server with its references filled in. It holds secrets, so it has no `Debug`.
pub struct Resolved {
    pub(super) server: Server,
    secrets: Vec<String>,
}

pub(super) fn plain(text: &Text) -> &str {
    text.as_literal().unwrap_or_default()
}

/// A variable that the host has passed on. Some pass the reference as it stands when it is unset.
pub(super) fn variable<'a>(machine: &'a Machine, name: &str) -> Option<&'a str> {
    let is_reference = |text: &str| {
        let inner = text.strip_prefix("${").and_then(|it| it.strip_suffix('}'));
        inner.is_some_and(|inner| inner.trim_end_matches(":-").ends_with(name))
    };
    machine.var(name).filter(|text| !is_reference(text))
}

/// The folder that a reference of this name stands for. A host may start in a project's subfolder.
fn folder(name: &str, machine: &Machine) -> Option<String> {
    let path = match Folder::named(name)? {
        Folder::UserHome => &machine.home,
        Folder::WorkspaceFolder => {
            let is_root =
                |it: &&Path| [manifest::FILE_NAME, ".git"].iter().any(|mark| it.join(mark).exists());
            crate::place::upwards(machine).into_iter().find(is_root).unwrap_or(&machine.cwd)
        }
    };
    Some(path.to_string_lossy().into_owned())
}

impl Resolved {
    pub fn new(server: &Server, machine: &Machine) -> Result<Resolved> {
        let lookup = |name: &str| variable(machine, name);
        let mut resolved = server.clone();
        for text in resolved.texts_mut() {
            let unset = |name| {
                anyhow!("the variable {name} is not set; set it in the environment that the host starts from")
            };
            *text = Text::literal(&text.filled(|name| folder(name, machine)).resolve(lookup).map_err(unset)?);
        }
        // An error repeats a URL in its encoded form, in which a secret would not be recognised.
        let url =
            reqwest::Url::parse(plain(&resolved.url)).ok().filter(|_| server.url.as_literal().is_none());
        let values = server.variables(false).into_iter().filter_map(lookup).map(String::from);
        Ok(Resolved { secrets: url.map(String::from).into_iter().chain(values).collect(), server: resolved })
    }

    /// `text` without this server's secrets.
    pub fn scrub(&self, text: &str) -> String {
        crate::base::secrets::mask(
            "",
            &self.secrets.iter().fold(text.to_owned(), |text, secret| text.replace(secret, MASK)),
        )
    }

    /// The command that starts a stdio server from the folder `base`.
    pub fn command(&self, machine: &Machine, base: &Path) -> Result<Command> {
        let server = &self.server;
        let folder =
            server.cwd.as_ref().map(plain).map(|cwd| {
                if cwd.starts_with('~') { machine.absolute(Path::new(cwd)) } else { base.join(cwd) }
            });
        let folder = folder.unwrap_or(base.to_owned());
        anyhow::ensure!(folder.is_dir(), "the folder {} does not exist", folder.display());
        let path = server.env.get("PATH").map(plain).or(machine.var("PATH"));
        let program = which::which_in(plain(&server.command), path, &folder).ok();
        let mut command =
            Command::new(program.with_context(|| format!("`{}` is not found", plain(&server.command)))?);
        command
            .args(server.args.iter().map(plain))
            .envs(server.env.iter().map(|(name, text)| (name, plain(text))));
        command.current_dir(folder);
        Ok(command)
    }

    /// A server's own words, changed only where they repeat a secret.
    pub(super) fn hide_values(&self, text: &str) -> String {
        let secrets = self.secrets.iter().filter(|secret| secret.len() >= SHORTEST_SECRET);
        secrets.fold(text.to_owned(), |text, secret| text.replace(secret, MASK))
    }
}
