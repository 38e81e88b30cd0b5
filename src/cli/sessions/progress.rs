//! Shows a bar on the terminal once a scan has gone on for a while.

use std::io::IsTerminal;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::Duration;

use anyhow::Result;
use indicatif::{ProgressBar, ProgressStyle};

use crate::place::Workspace;
use crate::sessions::{self, History, Progress, Query};

const TICK: Duration = Duration::from_millis(300);

pub fn read(workspace: &Workspace, query: &Query) -> Result<History> {
    if !std::io::stderr().is_terminal() {
        return sessions::read(workspace, query);
    }
    let style = ProgressStyle::with_template("Reading transcripts {wide_bar} {bytes} of {total_bytes}")?;
    let progress = &Progress::default();
    let (running, stopped) = mpsc::channel::<()>();
    std::thread::scope(|scope| {
        scope.spawn(move || {
            let bar = ProgressBar::no_length().with_style(style);
            while stopped.recv_timeout(TICK) == Err(RecvTimeoutError::Timeout) {
                bar.set_length(progress.total.load(Relaxed));
                bar.set_position(progress.done.load(Relaxed));
            }
            bar.finish_and_clear();
        });
        let history = sessions::read_watched(workspace, query, progress);
        drop(running);
        history
    })
}
