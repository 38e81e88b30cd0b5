//! One long-lived Python process that calls a pack's functions. After a crash, the next call starts another.

use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::{Arc, mpsc};
use std::thread::JoinHandle;
use std::time::Duration;

use anyhow::{Context, Result, anyhow, bail};
use serde_json::{Value, json};
use tokio::io::{AsyncBufReadExt, AsyncWriteExt, BufReader};
use tokio::sync::mpsc::{UnboundedReceiver, UnboundedSender, unbounded_channel};

use crate::base::machine::Machine;
use crate::base::process::{self, Tree};

const WORKER: &str = include_str!("../../templates/pack_worker.py");
/// Opens each line of the worker's own, since Python itself may print while it starts.
const REPLY: &[u8] = b"reply ";
/// Names the interpreter, such as that of a virtual environment.
const INTERPRETER: &str = "ADAPTERS_PYTHON";
/// How long the worker may take to close its files.
const GRACE: Duration = Duration::from_millis(500);

pub fn interpreter(machine: &Machine) -> Result<PathBuf> {
    let usual = if cfg!(windows) { ["python", "py"] } else { ["python3", "python"] };
    let names = machine.var(INTERPRETER).map_or(usual.to_vec(), |chosen| vec![chosen]);
    let found = names.iter().find_map(|name| machine.which(name, &machine.cwd));
    found.with_context(|| {
        format!(
            "the pack's code needs Python, and `{}` was not found; install it, or set {INTERPRETER}",
            names[0]
        )
    })
}

pub struct Python {
    root: PathBuf,
    machine: Arc<Machine>,
    worker: Option<Worker>,
}

/// A thread that owns the process. It ends that when `requests` is dropped.
struct Worker {
    requests: UnboundedSender<String>,
    replies: mpsc::Receiver<Vec<u8>>,
    thread: JoinHandle<Result<Option<i32>>>,
}

impl Python {
    /// Nothing is started before the first call.
    pub fn new(root: &Path, machine: &Arc<Machine>) -> Python {
        Python { root: root.to_owned(), machine: machine.clone(), worker: None }
    }

    /// Imports a function without calling it.
    pub fn load(&mut self, entrypoint: &str, timeout: Duration) -> Result<()> {
        self.ask(&json!({"entrypoint": entrypoint}), timeout).map(drop)
    }

    pub fn call(&mut self, entrypoint: &str, args: &[Value], timeout: Duration) -> Result<Value> {
        self.ask(&json!({"entrypoint": entrypoint, "args": args, "kwargs": {}, "bound": {}}), timeout)
    }

    /// Of the `bound` values, the function gets those that it has a parameter for.
    pub fn call_by_name(
        &mut self,
        entrypoint: &str,
        kwargs: &Value,
        bound: &Value,
        timeout: Duration,
    ) -> Result<Value> {
        self.ask(&json!({"entrypoint": entrypoint, "args": [], "kwargs": kwargs, "bound": bound}), timeout)
    }

    fn start(&self) -> Result<Worker> {
        let mut command = Command::new(interpreter(&self.machine)?);
        self.machine.lend_to(&mut command);
        command
            .args(["-c", WORKER])
            .arg(&self.root)
            .current_dir(&self.machine.cwd)
            .env("PYTHONDONTWRITEBYTECODE", "1");
        command.stdin(Stdio::piped()).stdout(Stdio::piped());
        let ((requests, asked), (answered, replies)) = (unbounded_channel(), mpsc::channel());
        let thread = std::thread::spawn(move || process::block_on(relay(command, asked, answered)));
        Ok(Worker { requests, replies, thread })
    }

    fn ask(&mut self, request: &Value, timeout: Duration) -> Result<Value> {
        let worker = match self.worker.take().filter(|worker| !worker.thread.is_finished()) {
            Some(worker) => worker,
            None => self.start()?,
        };
        // If it has just ended, the reply tells.
        let _ = worker.requests.send(format!("{request}\n"));
        match worker.replies.recv_timeout(timeout) {
            Ok(reply) => {
                self.worker = Some(worker);
                serde_json::from_slice::<Result<Value, String>>(&reply)?.map_err(|message| anyhow!(message))
            }
            Err(mpsc::RecvTimeoutError::Timeout) => {
                worker.stop()?;
                bail!("TimeoutError: no result within {timeout:?}, so Python was stopped")
            }
            Err(mpsc::RecvTimeoutError::Disconnected) => {
                let ending = process::Finished { code: worker.stop()?, ..Default::default() }.ending();
                bail!("RuntimeError: Python {ending} during the call")
            }
        }
    }
}

impl Worker {
    fn stop(self) -> Result<Option<i32>> {
        drop(self.requests);
        self.thread.join().expect("the relay does not panic")
    }
}

impl Drop for Python {
    fn drop(&mut self) {
        self.worker.take().map(Worker::stop);
    }
}

/// Passes lines both ways until either side ends. Returns Python's exit status, if it has one.
async fn relay(
    command: Command,
    mut asked: UnboundedReceiver<String>,
    answered: mpsc::Sender<Vec<u8>>,
) -> Result<Option<i32>> {
    let mut tree = Tree::spawn(command)?;
    let (mut stdin, stdout) =
        tree.0.stdin().take().zip(tree.0.stdout().take()).context("no pipes to Python")?;
    let mut lines = BufReader::new(stdout).split(b'\n');
    loop {
        tokio::select! {
            request = asked.recv() => match request {
                Some(request) if stdin.write_all(request.as_bytes()).await.is_ok() => {}
                _ => break,
            },
            line = lines.next_segment() => match line? {
                Some(line) => drop(line.strip_prefix(REPLY).map(|reply| answered.send(reply.to_vec()))),
                None => break,
            },
        }
    }
    drop(stdin);
    tokio::time::timeout(GRACE, tree.wait()).await.unwrap_or(Ok(None))
}
