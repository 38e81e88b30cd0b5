//! A server that the shim starts and talks to over stdio. It never outlives the shim.

use std::process::{Command, Stdio};
use std::time::Duration;

use anyhow::{Context, Result, bail};
use tokio::io::AsyncWriteExt;

use super::message::{Lines, Message};
use super::relay::{Incoming, Outgoing};
use crate::base::process::Tree;

/// How long to go on reading after the server's exit, when something that it started holds the pipe.
const LAST_OUTPUT: Duration = Duration::from_millis(500);

pub struct Program {
    tree: Tree,
    #[cfg(unix)]
    group: group::Group,
}

impl Program {
    pub fn start(mut command: Command, stderr: Stdio) -> Result<Program> {
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(stderr);
        let tree = Tree::spawn(command)?;
        Ok(Program {
            #[cfg(unix)]
            group: group::Group::watch(&tree)?,
            tree,
        })
    }

    /// Carries messages until the server exits.
    pub async fn carry(&mut self, mut outgoing: Outgoing, incoming: Incoming) -> Result<()> {
        let child = &mut self.tree.0;
        let (mut stdin, stdout) = child.stdin().take().zip(child.stdout().take()).context("no pipes")?;
        let write = async move {
            while let Some(message) = outgoing.recv().await {
                let _ = stdin.write_all(message.into_line().as_bytes()).await;
            }
            drop(stdin);
            std::future::pending().await
        };
        let read = async {
            let mut lines = Lines::new(stdout);
            let mut has_exited = false;
            loop {
                let line = tokio::select! {
                    biased;
                    line = lines.next() => line?,
                    _ = self.tree.wait(), if !has_exited => { has_exited = true; continue }
                    () = tokio::time::sleep(LAST_OUTPUT), if has_exited => None,
                };
                let Some(line) = line else { break };
                for message in Message::parse_all(&line) {
                    incoming.deliver(message).await;
                }
            }
            match tokio::time::timeout(LAST_OUTPUT, self.tree.wait()).await {
                Ok(Ok(Some(0))) => Ok(()),
                Ok(Ok(Some(code))) => bail!("the server exited with {code}"),
                Ok(_) => bail!("the server was killed"),
                Err(_) => bail!("the server closed its output"),
            }
        };
        tokio::select! { ended = write => ended, ended = read => ended }
    }

    /// Asks the server and all that it started to end, and kills what does not. Windows has no way to ask.
    pub async fn stop(self) {
        #[cfg(unix)]
        self.group.terminate(self.tree).await;
    }
}

#[cfg(unix)]
mod group {
    use rustix::process::{Pid, Signal, kill_process_group, test_kill_process_group};

    use super::*;

    /// The time between SIGTERM and SIGKILL.
    const GRACE: Duration = Duration::from_secs(2);

    /// Waits for its input to end, which happens even if the shim is killed, and then ends the group.
    const WATCHDOG: &str =
        r#"read _; kill -s TERM -- "-$1" && { command -p sleep "$2"; kill -s KILL -- "-$1"; }"#;

    /// The server's process group.
    pub struct Group {
        id: Pid,
        _watchdog: Tree,
    }

    impl Group {
        pub fn watch(server: &Tree) -> Result<Group> {
            let id =
                server.0.id().and_then(|id| Pid::from_raw(id.try_into().ok()?)).context("no process id")?;
            let mut watchdog = Command::new("/bin/sh");
            watchdog.args(["-c", WATCHDOG, "watchdog"]);
            watchdog.args([id.as_raw_nonzero().to_string(), GRACE.as_secs().to_string()]);
            watchdog.stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::null());
            Ok(Group { id, _watchdog: Tree::spawn(watchdog)? })
        }

        /// Dropping `server` at the end kills what is left.
        pub async fn terminate(self, mut server: Tree) {
            let _ = kill_process_group(self.id, Signal::TERM);
            let all_gone = async {
                let _ = server.wait().await;
                while test_kill_process_group(self.id).is_ok() {
                    tokio::time::sleep(Duration::from_millis(10)).await;
                }
            };
            let _ = tokio::time::timeout(GRACE, all_gone).await;
        }
    }
}
