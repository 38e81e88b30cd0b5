//! Reads the tasks and their splits, and deals the training tasks into batches.

use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use indexmap::IndexMap;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::settings::Data;
use crate::base::diagnostics::{Problem, Problems};
use crate::base::machine::stays_inside;
use crate::base::{digest, files};

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Task {
    pub id: String,
    /// The prompt.
    pub input: String,
    /// Text files to put in its workspace.
    pub files: IndexMap<String, String>,
    /// The whole line, for the judge.
    pub record: Value,
}

/// No task is in two of them.
pub struct Splits {
    pub train: Vec<Task>,
    pub val: Vec<Task>,
    pub test: Vec<Task>,
}

impl Task {
    fn parse(line: &str) -> Result<Task, String> {
        let record: Value =
            serde_json::from_str(line).map_err(|error| format!("this is not one JSON object: {error}"))?;
        let id = match record.get("id").or(record.get("task_id")) {
            Some(Value::String(id)) if !id.trim().is_empty() => id.trim().to_owned(),
            Some(Value::Number(id)) => id.to_string(),
            _ => return Err("a task needs an `id`".to_owned()),
        };
        let input = record
            .get("input")
            .or(record.get("prompt"))
            .and_then(Value::as_str)
            .filter(|text| !text.trim().is_empty())
            .ok_or("a task needs text under `input`")?;
        let files: Option<IndexMap<String, String>> =
            serde_json::from_value(record["files"].clone()).map_err(|_| "`files` must map paths to text")?;
        let files = files.unwrap_or_default();
        let is_refused = |path: &&String| {
            !stays_inside(path) || path.split(['/', '\\']).any(|part| part.eq_ignore_ascii_case(".git"))
        };
        match files.keys().find(is_refused) {
            Some(path) => Err(format!("`{path}` is not a file of the workspace")),
            None => Ok(Task { id, input: input.to_owned(), files, record }),
        }
    }
}

/// Gives `read` each line that is not blank, and reports the first that it refuses.
fn each_line(base: &Path, file: &Path, mut read: impl FnMut(&str) -> Result<(), String>) -> Result<()> {
    let name = file.display().to_string();
    let bytes = files::read(&base.join(file), files::MAX_FILE_BYTES)?;
    let text = files::decode(&bytes.ok_or_else(|| anyhow::anyhow!("{name}: no such file"))?, &name)?;
    let mut start = 0;
    for line in text.split_inclusive(['\n', '\r']) {
        if let Some(Err(message)) = Some(line.trim()).filter(|it| !it.is_empty()).map(&mut read) {
            return Err(Problems(vec![Problem::new(&name, &text, start..start + 1, &message, None)]).into());
        }
        start += line.len();
    }
    Ok(())
}

impl Splits {
    /// Without a list of its own, training gets the tasks that are not held out.
    pub fn read(base: &Path, data: &Data) -> Result<Splits> {
        let mut all: IndexMap<String, Option<Task>> = IndexMap::new();
        each_line(base, &data.tasks, |line| {
            let task = Task::parse(line)?;
            all.insert(task.id.clone(), Some(task))
                .map_or(Ok(()), |_| Err("an earlier task has this id".to_owned()))
        })?;
        let mut take = |list: &Option<PathBuf>| {
            let mut tasks = Vec::new();
            let mut add = |id: &str| match all.get_mut(id) {
                Some(task) => task
                    .take()
                    .map(|task| tasks.push(task))
                    .ok_or(format!("`{id}` is listed twice; a task is in one split at most")),
                None if id.starts_with('#') => Ok(()),
                None => Err(format!("no task has the id `{id}`")),
            };
            list.iter().try_for_each(|list| each_line(base, list, &mut add)).map(|()| tasks)
        };
        let (test, val, listed) = (take(&data.test)?, take(&data.val)?, take(&data.train)?);
        let train = if data.train.is_some() { listed } else { all.into_values().flatten().collect() };
        ensure!(!train.is_empty(), "no task is left to train on");
        Ok(Splits { train, val, test })
    }

    /// The same on every system, so that a run can resume.
    pub fn batches(&self, data: &Data, epoch: usize) -> Vec<Vec<&Task>> {
        let mut tasks: Vec<&Task> = self.train.iter().collect();
        if data.shuffle != Some(false) {
            tasks.sort_by_cached_key(|task| {
                digest::sha256(format!("{} {epoch} {}", data.shuffle_seed, task.id).as_bytes())
            });
        }
        tasks.chunks(data.step_size.unwrap_or(8)).map(<[_]>::to_vec).collect()
    }
}
