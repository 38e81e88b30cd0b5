//! Runs the agent on tasks, each in a fresh workspace, and has the judge score what it did.

use std::path::Path;
use std::sync::Mutex;
use std::time::Instant;

use anyhow::Result;
use serde::{Deserialize, Serialize};
use serde_json::json;

use super::host_folder::HostFolder;
use super::settings::Settings;
use super::spending::Spending;
use super::tasks::Task;
use crate::base::machine::Machine;
use crate::base::process::{self, Finished};
use crate::base::secrets;
use crate::model::artifact::{Blob, Files};
use crate::pack::bundle::Bundle;
use crate::pack::structure::CARD;
use crate::pack::tree::Scratch;
use crate::place::Workspace;
use crate::run;

pub const EVOLVER: &str = "EVOLVER.md";

/// What is needed to run and to judge.
#[derive(Clone, Copy)]
pub struct Bench<'a> {
    pub workspace: &'a Workspace,
    pub settings: &'a Settings,
    /// The folder of the settings, in which the user's commands start.
    pub base: &'a Path,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Judgement {
    pub score: f64,
    pub feedback: Option<serde_json::Value>,
}

#[derive(Debug, Serialize)]
pub struct Rollout {
    pub id: String,
    pub input: String,
    pub output: Option<String>,
    pub judge: Judgement,
    /// `ok`, `agent-failed` or `judge-failed`. A failure scores 0.
    pub status: &'static str,
    pub error: Option<String>,
    pub cost_usd: Option<f64>,
    pub tokens: Option<u64>,
    pub wall_s: f64,
    #[serde(skip)]
    pub spending: Spending,
}

pub fn mean(rollouts: &[Rollout]) -> f64 {
    rollouts.iter().map(|it| it.judge.score).sum::<f64>() / rollouts.len() as f64
}

pub fn spent(rollouts: &[Rollout]) -> Spending {
    rollouts.iter().map(|it| it.spending).sum()
}

/// Why one of the user's commands failed.
pub fn failure(finished: &Finished) -> Option<String> {
    (finished.code != Some(0)).then(|| {
        format!("it {}\n{}", finished.ending(), secrets::mask("", &process::tail(&finished.output())))
    })
}

impl Bench<'_> {
    /// Starts one of the user's commands, with `path` as its last argument.
    pub fn command(&self, argv: &[String], path: &Path) -> Result<Finished> {
        let mut command =
            run::command(argv, &Machine::clone(&self.workspace.machine).at(self.base).with_own_program()?)?;
        command.arg(path);
        process::run(command, self.settings.timeout())
    }

    /// In the order of `tasks`. Without `pack`, the agent runs bare.
    pub fn roll_out(&self, pack: Option<&Files>, tasks: &[Task]) -> Result<Vec<Rollout>> {
        let copy = pack.map(Scratch::holding).transpose()?;
        let mut bundle =
            copy.as_ref().map(|copy| Bundle::read(self.workspace, &copy.path, "")).transpose()?;
        // These are not for the acting agent's eyes.
        bundle.iter_mut().for_each(|it| it.files.retain(|path, _| path != EVOLVER && path != CARD));
        let (queue, done) = (Mutex::new(tasks.iter().enumerate()), Mutex::new(Vec::new()));
        let next = || queue.lock().expect("no holder panics").next();
        std::thread::scope(|threads| {
            for _ in 0..self.settings.agent.concurrency.unwrap_or(4).min(tasks.len()) {
                threads.spawn(|| {
                    while let Some((index, task)) = next() {
                        let rollout = self.attempt(bundle.as_ref(), task);
                        if rollout.is_err() {
                            while next().is_some() {}
                        }
                        done.lock().expect("no holder panics").push((index, rollout));
                    }
                });
            }
        });
        let mut done = done.into_inner().expect("no holder panics");
        done.sort_by_key(|(index, _)| *index);
        done.into_iter().map(|(_, rollout)| rollout).collect()
    }

    fn attempt(&self, bundle: Option<&Bundle>, task: &Task) -> Result<Rollout> {
        let start = Instant::now();
        let host_folder = HostFolder::new(self.workspace, &self.settings.agent)?;
        let files = task.files.iter().map(|(path, text)| (path.clone(), Blob::text(text.clone(), None)));
        host_folder.set_up(&files.collect(), bundle, &json!({}))?;
        let server = bundle.map(|it| it.pack.spec.server()).unwrap_or_default();
        let said = host_folder.run(&task.input, &server, self.settings.timeout())?;
        let judged = match &said.text {
            Ok(output) => {
                self.judge(task, output, host_folder.path())?.map_err(|error| ("judge-failed", error))
            }
            Err(error) => Err(("agent-failed", error.clone())),
        };
        let (judge, status, error) = match judged {
            Ok(judgement) => (judgement, "ok", None),
            Err((status, error)) => (Judgement::default(), status, Some(error)),
        };
        Ok(Rollout {
            id: task.id.clone(),
            input: task.input.clone(),
            output: said.text.ok(),
            judge,
            status,
            error,
            cost_usd: said.spending.known_usd(),
            tokens: said.spending.known_tokens(),
            wall_s: start.elapsed().as_secs_f64(),
            spending: Spending { rollouts: 1, ..said.spending },
        })
    }

    fn judge(&self, task: &Task, output: &str, workspace: &Path) -> Result<Result<Judgement, String>> {
        let case = json!({"task": task.record, "output": output, "workspace": workspace});
        let scratch =
            Scratch::holding(&[("case.json".to_owned(), Blob::text(case.to_string(), None))].into())?;
        let finished = self.command(&self.settings.judge.command, &scratch.path.join("case.json"))?;
        let read = |text: &str| {
            let bare = serde_json::from_str(text).map(|score| Judgement { score, feedback: None });
            bare.or_else(|_| serde_json::from_str::<Judgement>(text)).ok()
        };
        let printed = finished.stdout.trim();
        let judgement = read(printed).or_else(|| read(printed.lines().last()?));
        Ok(failure(&finished).map_or_else(
            || judgement.ok_or("it printed neither a number nor {score, feedback}".to_owned()),
            Err,
        ))
    }
}
