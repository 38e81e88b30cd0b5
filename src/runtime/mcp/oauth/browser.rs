//! Opens the login page, and waits on loopback for the browser to come back.

use std::io::IsTerminal;
use std::process::{Command, Stdio};
use std::sync::Arc;

use anyhow::{Context, Result, anyhow, bail};
use reqwest::Url;
use tokio::sync::mpsc;

use crate::base::machine::Machine;

const PAGE: &str = "adapters has the answer. You can close this page and go back to the terminal.\n";

/// Starts `$BROWSER`, or else the system's own, and does not wait for it.
pub fn open(page: &Url, machine: &Machine) -> Result<()> {
    let Some(line) = machine.var("BROWSER") else { return Ok(open::that_detached(page.as_str())?) };
    let is_path = machine.which(line, &machine.cwd).is_some();
    let mut words = if is_path { vec![line.to_owned()] } else { shlex::split(line).unwrap_or_default() };
    if !words.iter().any(|word| word.contains("%s")) {
        words.push("%s".to_owned());
    }
    let program = machine.which(&words[0], &machine.cwd).context("the program in BROWSER is not found")?;
    let mut command = Command::new(program);
    command.args(words[1..].iter().map(|word| word.replace("%s", page.as_str())));
    command.stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::null()).spawn()?;
    Ok(())
}

/// Where the authorization server sends the browser.
pub struct Callback {
    pub url: Url,
    server: Arc<tiny_http::Server>,
}

fn parameter(url: &Url, name: &str) -> Option<String> {
    url.query_pairs().find(|(key, _)| key == name).map(|(_, value)| value.into_owned())
}

impl Callback {
    /// With no `port`, any free one.
    pub fn listen(port: Option<u16>) -> Result<Callback> {
        let server = tiny_http::Server::http(("127.0.0.1", port.unwrap_or(0)))
            .map_err(|error| anyhow!("cannot listen on port {}: {error}", port.unwrap_or(0)))?;
        let address = server.server_addr().to_ip().context("no port")?;
        // A fixed port belongs to a registered address, and those are commonly spelled with `localhost`.
        let host = if port.is_some() { "localhost" } else { "127.0.0.1" };
        Ok(Callback {
            url: format!("http://{host}:{}/callback", address.port()).parse()?,
            server: server.into(),
        })
    }

    /// The address that the browser arrives at from `page`. It may also be pasted at a terminal.
    pub async fn wait(&self, page: &Url) -> Result<Url> {
        let state = parameter(page, "state");
        // Any program or web page can call this port, but only the login knows its state.
        let is_ours = move |url: &Url| parameter(url, "state") == state;
        let (arrived, mut arrivals) = mpsc::unbounded_channel();
        if std::io::stdin().is_terminal() {
            let (arrived, is_ours) = (arrived.clone(), is_ours.clone());
            std::thread::spawn(move || {
                let mut pasted =
                    std::io::stdin().lines().map_while(Result::ok).filter_map(|it| it.parse().ok());
                pasted.find(is_ours).map(|url| arrived.send(url))
            });
        }
        let (server, base) = (self.server.clone(), self.url.clone());
        std::thread::spawn(move || {
            for request in server.incoming_requests() {
                let Some(url) = base.join(request.url()).ok().filter(&is_ours) else {
                    let _ = request.respond(tiny_http::Response::empty(404));
                    continue;
                };
                let _ = request.respond(tiny_http::Response::from_string(PAGE));
                let _ = arrived.send(url);
            }
        });
        let url = arrivals.recv().await.context("the browser did not come back")?;
        if let Some(error) = parameter(&url, "error") {
            let detail = parameter(&url, "error_description").map(|it| format!(" ({it})"));
            bail!("the login was refused: {error}{}", detail.unwrap_or_default());
        }
        Ok(url)
    }
}

impl Drop for Callback {
    fn drop(&mut self) {
        self.server.unblock();
    }
}
