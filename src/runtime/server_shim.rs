//! Stands between a host and a server: fills in references at launch, sets the folder, filters
//! tools, and bridges stdio to HTTP.

use std::process::Stdio;

use anyhow::{Context, Result};

use super::mcp::Resolved;
use crate::base::machine::Machine;
use crate::base::process;
use crate::model::server::Transport;
use crate::surfaces::servers::shim_line::Spec;

impl Spec {
    /// Serves on stdin and stdout until the host closes them.
    pub fn run(&self, machine: &Machine) -> Result<()> {
        let server = self.server()?;
        let resolved = Resolved::new(&server, machine)?;
        #[cfg(unix)]
        if server.transport == Transport::Stdio && server.allow.is_empty() && server.deny.is_empty() {
            let error = resolved.command(machine, &machine.cwd).and_then(|mut command| -> Result<()> {
                Err(std::os::unix::process::CommandExt::exec(&mut command)).context("cannot start the server")
            });
            return error.map_err(|error| anyhow::anyhow!("{}", resolved.scrub(&format!("{error:#}"))));
        }
        process::block_on(async {
            tokio::select! {
                ended = resolved.relay((machine, &machine.cwd, Stdio::inherit()), tokio::io::stdin(), tokio::io::stdout()) => ended,
                () = process::interrupted() => Ok(()),
            }
        })
    }
}
