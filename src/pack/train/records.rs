//! What a run writes down as it goes, one line of JSON at a time, so that it can resume.

use std::path::Path;

use anyhow::{Context, Result};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::spending::Spending;
use crate::base::files;
use crate::model::artifact::Blob;
use crate::reconcile::{Change, observe};

/// How a run began. A resumed run must fit it.
#[derive(Debug, Serialize, Deserialize)]
pub struct Beginning {
    pub commit: String,
    /// A hash of what decides the batches and the held-out tasks.
    pub data: String,
    pub scripted: bool,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct StepRecord {
    pub step: usize,
    pub epoch: usize,
    pub mean_score: f64,
    /// On the validation tasks, at the end of an epoch.
    pub val_score: Option<f64>,
    /// `unchanged`, `accepted`, `repaired` or `failed`.
    pub outcome: String,
    pub summary: String,
    /// The head of the run's branch after it.
    pub commit: String,
    pub stop: bool,
    pub rollouts: Spending,
    pub learner: Spending,
}

/// The version that scored highest on the validation tasks, which a run ends on.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Best {
    pub epoch: usize,
    /// The last step that it includes.
    pub step: usize,
    pub val_score: f64,
    pub commit: String,
}

/// One version's result on the held-out tasks.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Evaluation {
    pub adapter: String,
    pub commit: Option<String>,
    pub tasks: usize,
    pub repeats: usize,
    pub mean_score: f64,
    /// The share of tasks that scored 1 or more at least once.
    pub solved: f64,
    /// Rollouts that scored 0 because the agent or the judge failed.
    pub failures: usize,
    pub spending: Spending,
}

impl Evaluation {
    pub const COLUMNS: [&str; 7] =
        ["Adapter", "Tasks", "Repeats", "Mean score", "Solved at least once", "Failed runs", "Cost (USD)"];

    pub fn cells(&self) -> Vec<String> {
        let cost = self.spending.known_usd().map_or("unknown".to_owned(), |usd| format!("{usd:.2}"));
        let (mean, solved) = (format!("{:.2}", self.mean_score), format!("{:.0}%", self.solved * 100.0));
        vec![
            self.adapter.clone(),
            self.tasks.to_string(),
            self.repeats.to_string(),
            mean,
            solved,
            self.failures.to_string(),
            cost,
        ]
    }
}

/// A file that is missing has no records.
pub fn read<T: DeserializeOwned>(path: &Path) -> Result<Vec<T>> {
    let bytes = files::read(path, files::MAX_FILE_BYTES)?.unwrap_or_default();
    serde_json::Deserializer::from_slice(&bytes)
        .into_iter()
        .collect::<Result<_, _>>()
        .with_context(|| path.display().to_string())
}

/// The file is replaced whole, so no interruption leaves half a line.
pub fn append(path: &Path, record: &impl Serialize) -> Result<()> {
    let before = observe(path)?;
    let text = format!(
        "{}{}\n",
        String::from_utf8_lossy(before.as_ref().map_or(&[], Blob::bytes)),
        serde_json::to_string(record)?
    );
    Change { durable: true, ..Change::new(path.to_owned(), before, Some(Blob::text(text, None))) }.make()
}
