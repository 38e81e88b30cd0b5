//! Starts a program from its argv, and ends its whole process tree when time is up.

use std::io::{Read, Seek};
use std::process::Stdio;
use std::sync::LazyLock;
use std::time::Duration;

use anyhow::{Context, Result, bail};
use process_wrap::tokio::{ChildWrapper, CommandWrap};
use tokio::sync::watch;

/// How much of each output stream is kept.
const MAX_OUTPUT_BYTES: u64 = 64 << 20;

#[derive(Clone, Debug, Default)]
pub struct Finished {
    /// `None` if a signal or the timeout ended it.
    pub code: Option<i32>,
    pub timed_out: bool,
    pub stdout: String,
    pub stderr: String,
}

impl Finished {
    pub fn ending(&self) -> String {
        match self.code {
            _ if self.timed_out => "timed out".to_owned(),
            Some(code) => format!("exited with {code}"),
            None => "was killed".to_owned(),
        }
    }

    pub fn output(&self) -> String {
        format!("{}{}", self.stdout, self.stderr)
    }
}

/// Runs a future on this thread. Reads that are still waiting when it ends are abandoned.
pub fn block_on<T>(future: impl Future<Output = Result<T>>) -> Result<T> {
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
    let result = runtime.block_on(future);
    runtime.shutdown_background();
    result
}

/// A running program. Dropping it ends the program and all that it started.
pub struct Tree(pub Box<dyn ChildWrapper>);

impl Tree {
    pub fn spawn(command: std::process::Command) -> Result<Tree> {
        let program = command.get_program().to_string_lossy().into_owned();
        let mut command = CommandWrap::from(tokio::process::Command::from(command));
        #[cfg(unix)]
        command.wrap(process_wrap::tokio::ProcessGroup::leader());
        #[cfg(windows)]
        command.wrap(process_wrap::tokio::KillOnDrop).wrap(process_wrap::tokio::JobObject);
        Ok(Tree(command.spawn().with_context(|| format!("cannot start {program}"))?))
    }

    /// Waits for the program itself, and not for what it leaves running.
    pub async fn wait(&mut self) -> Result<Option<i32>> {
        Ok(self.0.inner_mut().wait().await?.code())
    }
}

impl Drop for Tree {
    fn drop(&mut self) {
        #[cfg(target_os = "linux")]
        for pid in self.0.id().map(descendants).unwrap_or_default() {
            let pid = i32::try_from(pid).ok().and_then(rustix::process::Pid::from_raw);
            let _ = pid.map(|pid| rustix::process::kill_process(pid, rustix::process::Signal::KILL));
        }
        let _ = self.0.start_kill();
    }
}

/// Hosts put their shells in groups of their own, which a signal to the group misses.
#[cfg(target_os = "linux")]
fn descendants(root: u32) -> Vec<u32> {
    let parent = |entry: std::io::Result<std::fs::DirEntry>| {
        let pid: u32 = entry.ok()?.file_name().to_str()?.parse().ok()?;
        let status = std::fs::read_to_string(format!("/proc/{pid}/stat")).ok()?;
        Some((pid, status.rsplit_once(") ")?.1.split(' ').nth(1)?.parse::<u32>().ok()?))
    };
    let all: Vec<(u32, u32)> = std::fs::read_dir("/proc").into_iter().flatten().filter_map(parent).collect();
    let mut found = vec![root];
    let mut next = 0;
    while let Some(&pid) = found.get(next) {
        found.extend(all.iter().filter(|(_, parent)| *parent == pid).map(|(child, _)| *child));
        next += 1;
    }
    found.split_off(1)
}

/// Listens for the rest of the process's life, because a signal's handler is never taken back.
fn listen() -> std::io::Result<watch::Sender<bool>> {
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
    let _context = runtime.enter();
    #[cfg(unix)]
    let signals = {
        use tokio::signal::unix::{SignalKind, signal};
        (signal(SignalKind::interrupt())?, signal(SignalKind::terminate())?)
    };
    #[cfg(windows)]
    let signals = (tokio::signal::windows::ctrl_c()?, tokio::signal::windows::ctrl_break()?);
    let stop = watch::Sender::new(false);
    let (sender, (mut interrupt, mut terminate)) = (stop.clone(), signals);
    std::thread::Builder::new().spawn(move || {
        loop {
            let code = runtime.block_on(async {
                tokio::select! { _ = interrupt.recv() => 130, _ = terminate.recv() => 143 }
            });
            // With no program to end first, the signal does what it would without a handler.
            if sender.send(true).is_err() {
                std::process::exit(code);
            }
        }
    })?;
    Ok(stop)
}

/// Ends once this process has been asked to stop. A [`Tree`] is in another group, and is not asked.
pub fn interrupted() -> impl Future<Output = ()> {
    static STOP: LazyLock<Option<watch::Sender<bool>>> = LazyLock::new(|| listen().ok());
    let stop = STOP.as_ref().map(watch::Sender::subscribe);
    async move {
        match stop {
            Some(mut stop) => drop(stop.wait_for(|is_asked| *is_asked).await),
            None => std::future::pending().await,
        }
    }
}

/// What a temporary file has been given. Unlike a pipe, a file does not wait for stray writers.
pub fn captured(mut file: &std::fs::File) -> Result<String> {
    let mut bytes = Vec::new();
    file.rewind()?;
    file.take(MAX_OUTPUT_BYTES).read_to_end(&mut bytes)?;
    Ok(String::from_utf8_lossy(&bytes).into_owned())
}

/// Runs `command` to its end, with no input.
pub fn run(mut command: std::process::Command, timeout: Duration) -> Result<Finished> {
    let (stdout, stderr) = (tempfile::tempfile()?, tempfile::tempfile()?);
    command.stdin(Stdio::null()).stdout(stdout.try_clone()?).stderr(stderr.try_clone()?);
    let (code, timed_out) = block_on(async {
        let wait = async { Tree::spawn(command)?.wait().await };
        tokio::select! {
            biased;
            () = interrupted() => bail!("interrupted"),
            code = wait => Ok((code?, false)),
            () = tokio::time::sleep(timeout) => Ok((None, true)),
        }
    })?;
    Ok(Finished { code, timed_out, stdout: captured(&stdout)?, stderr: captured(&stderr)? })
}

/// The end of a program's output, without colour codes, for a message.
pub fn tail(output: &str) -> String {
    let lines: Vec<&str> = output.lines().filter(|line| !line.trim().is_empty()).collect();
    let last =
        lines[lines.len().saturating_sub(12)..].iter().map(|line| &line[..line.floor_char_boundary(400)]);
    anstream::adapter::strip_str(&last.collect::<Vec<_>>().join("\n")).to_string()
}
