//! Fetches a secret from a command or a file. Its value passes through pipes and memory only.

use std::path::Path;
use std::process::{Command, Stdio};
use std::time::Duration;

use anyhow::{Context, Result, bail, ensure};
use tokio::io::{AsyncRead, AsyncReadExt, AsyncWriteExt};

use crate::base::machine::Machine;
use crate::base::process::{self, Tree};
use crate::base::secrets;
use crate::model::credentials::SecretSource;
use crate::model::server::Text;
use crate::surfaces::servers::secret_sources::read_secret;

/// Long enough to unlock a password manager.
pub const USUAL_TIMEOUT: Duration = Duration::from_secs(30);
const MAX_OUTPUT_BYTES: usize = 1 << 20;
/// How long to go on reading after the exit, when an agent that the command started holds its pipes.
const LAST_OUTPUT: Duration = Duration::from_millis(200);

/// `fill` gives a text of the source with its references filled in. Relative paths start at `root`.
pub async fn fetch(
    name: &str,
    source: &SecretSource,
    fill: impl Fn(&Text) -> Result<String>,
    (machine, root): (&Machine, &Path),
) -> Result<String> {
    let words = source.texts().iter().map(fill).collect::<Result<Vec<_>>>()?;
    let first = machine.absolute_or(&words[0]);
    let SecretSource::Command { timeout_ms, .. } = source else {
        return read_secret(&root.join(first), name);
    };
    let shown = secrets::mask("", &words[0]);
    let program = machine.which(&first.to_string_lossy(), root).with_context(|| {
        format!("`{shown}` is not found; a desktop app may have a shorter PATH, so try its full path")
    })?;
    let mut command = Command::new(program);
    command.args(&words[1..]).current_dir(root);
    let timeout = timeout_ms.map_or(USUAL_TIMEOUT, Duration::from_millis);
    let printed = output_of(command, "", timeout).await.with_context(|| format!("`{shown}` failed"))?;
    let value = printed.trim_start_matches('\u{feff}').trim_end_matches(['\r', '\n']);
    ensure!(!value.trim().is_empty(), "`{shown}` printed nothing");
    Ok(value.to_owned())
}

async fn collect(pipe: impl AsyncRead + Unpin, bytes: &mut Vec<u8>) -> Result<()> {
    pipe.take(MAX_OUTPUT_BYTES as u64 + 1).read_to_end(bytes).await?;
    ensure!(bytes.len() <= MAX_OUTPUT_BYTES, "it printed more than {} MiB", MAX_OUTPUT_BYTES >> 20);
    Ok(())
}

/// What `command` prints when it is given `input`. An error shows the end of its error output only.
pub async fn output_of(mut command: Command, input: &str, timeout: Duration) -> Result<String> {
    command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
    let mut tree = Tree::spawn(command)?;
    let pipes = tree.0.stdin().take().zip(tree.0.stdout().take()).zip(tree.0.stderr().take());
    let ((mut stdin, stdout), stderr) = pipes.context("no pipes")?;
    let (mut printed, mut said) = (Vec::new(), Vec::new());
    let exchange = async {
        let _ = stdin.write_all(input.as_bytes()).await;
        drop(stdin);
        tokio::try_join!(collect(stdout, &mut printed), collect(stderr, &mut said))
    };
    let finish = async {
        let mut exchange = std::pin::pin!(exchange);
        tokio::select! {
            exchanged = &mut exchange => exchanged.map(drop)?,
            _ = tree.wait() => drop(tokio::time::timeout(LAST_OUTPUT, exchange).await.ok().transpose()?),
        }
        tree.wait().await
    };
    let ending = match tokio::time::timeout(timeout, finish).await.ok().transpose()? {
        Some(Some(0)) => return String::from_utf8(printed).ok().context("what it printed is not UTF-8 text"),
        Some(Some(code)) => format!("it exited with {code}"),
        Some(None) => "it was killed".to_owned(),
        None => format!("it did not finish in {} s", timeout.as_secs_f64()),
    };
    let said = secrets::mask("", &process::tail(&String::from_utf8_lossy(&said)));
    bail!("{}", format!("{ending}\n{said}").trim_end())
}
