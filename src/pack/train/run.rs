//! One training run's state: its folder, its branch, and the steps that it has taken.

use std::fs::File;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use serde_json::json;

use super::records::{self, Beginning, Best, Evaluation, StepRecord};
use super::repository::Repository;
use super::rollout::Bench;
use super::spending::Spending;
use super::tasks::{Splits, Task};
use super::{Ending, Summary};
use crate::base::digest;
use crate::model::artifact::Files;
use crate::pack::bundle::Bundle;
use crate::pack::check::Checker;
use crate::pack::tree;

pub const STEPS: &str = "steps.jsonl";
pub const EVALUATIONS: &str = "evaluations.jsonl";
pub const BEST: &str = "best.json";
pub const SUMMARY: &str = "summary.json";
/// Marks the commit of a candidate that failed the check.
pub const INVALID: &str = "[invalid:";

pub struct Run<'a> {
    pub bench: Bench<'a>,
    pub name: String,
    pub folder: PathBuf,
    pub checker: Checker<'a>,
    pub splits: Splits,
    pub repository: Repository<'a>,
    pub start: String,
    pub head: String,
    pub steps: Vec<StepRecord>,
    pub evaluations: Vec<Evaluation>,
    /// Known once a run with validation tasks has ended.
    pub best: Option<Best>,
    pub progress: &'a dyn Fn(&str),
    _lock: File,
}

impl<'a> Run<'a> {
    /// Starts the run, or takes it up after its last full step.
    pub fn open(
        bench: Bench<'a>,
        template: Bundle,
        splits: Splits,
        output: &Path,
        progress: &'a dyn Fn(&str),
    ) -> Result<Run<'a>> {
        let (settings, pack) = (bench.settings, &template.pack);
        let name = settings
            .trainer
            .run_name
            .clone()
            .unwrap_or_else(|| format!("{}-{}", settings.evolver.name(), pack.id()));
        let checker = Checker::new(bench.workspace, template.files.clone())?;
        must_pass(&checker, &template.files, "the template")?;
        let folder = output.join(&name);
        std::fs::create_dir_all(&folder).with_context(|| folder.display().to_string())?;
        let beginnings = folder.join("run.json");
        let is_unused = folder.read_dir()?.all(|entry| entry.is_ok_and(|it| it.file_name() == "lock"));
        ensure!(is_unused || beginnings.exists(), "{} holds something that is not a run", folder.display());
        let lock = File::options().create(true).append(true).open(folder.join("lock"))?;
        ensure!(lock.try_lock().is_ok(), "the run {name} is in progress elsewhere");
        let repository = Repository::open(output.join("trees").join(pack.id()), &bench.workspace.machine)?;
        let root = repository.root(&template.files, &format!("{}@{}", pack.id(), pack.version()))?;

        let ids = |tasks: Vec<&Task>| tasks.iter().map(|task| task.id.clone()).collect::<Vec<_>>();
        let batches: Vec<_> = splits.batches(&settings.data, 1).into_iter().map(ids).collect();
        let data = digest::of_value(&json!([
            batches,
            ids(splits.val.iter().collect()),
            ids(splits.test.iter().collect())
        ]));
        let (steps, evaluations) =
            (records::read(&folder.join(STEPS))?, records::read(&folder.join(EVALUATIONS))?);
        let best = records::read(&folder.join(BEST))?.pop();
        let mut run = Run {
            best,
            bench,
            name,
            folder,
            checker,
            splits,
            repository,
            head: root.clone(),
            start: root,
            steps,
            evaluations,
            progress,
            _lock: lock,
        };
        match records::read::<Beginning>(&beginnings)?.pop() {
            Some(begun) => {
                ensure!(
                    begun.data == data && begun.scripted == run.is_scripted(),
                    "the run {} began with other tasks, batches or models; give the settings another `run_name`",
                    run.name
                );
                run.start = begun.commit;
            }
            None => {
                ensure!(
                    run.repository.find(&format!("refs/heads/{}", run.name)).is_none(),
                    "the repository already has a branch {}; give the settings another `run_name`",
                    run.name
                );
                run.start =
                    settings.start_from.as_deref().map_or(Ok(run.start.clone()), |from| run.import(from))?;
                records::append(
                    &beginnings,
                    &Beginning { commit: run.start.clone(), data, scripted: run.is_scripted() },
                )?;
            }
        }
        let last = run.steps.last().map_or(run.start.clone(), |step| step.commit.clone());
        let finished =
            run.repository.find(&format!("refs/tags/{}/final", run.name)).filter(|_| run.is_finished());
        run.head = finished.clone().unwrap_or(last);
        if finished.is_none() {
            run.publish()?;
        }
        Ok(run)
    }

    /// The commit and files of a git ref, or the files of a folder. They must pass the check.
    pub fn version(&self, what: &str, from: &Path) -> Result<(Option<String>, Files)> {
        let (commit, files) = match self.repository.find(what) {
            Some(commit) if self.repository.subject(&commit)?.contains(INVALID) => {
                bail!("`{what}` is a candidate that failed the check")
            }
            Some(commit) => (Some(commit.clone()), self.repository.files(&commit)?),
            None if from.join(what).is_dir() => {
                (None, Bundle::open(self.bench.workspace, &from.join(what))?.files)
            }
            None => bail!("`{what}` is neither a folder nor a ref of {}", self.repository.folder.display()),
        };
        must_pass(&self.checker, &files, what).map(|()| (commit, files))
    }

    fn import(&self, from: &str) -> Result<String> {
        let (commit, files) = self.version(from, self.bench.base)?;
        if let Some(commit) = commit {
            return Ok(commit);
        }
        let commit = self.repository.commit(&files, Some(&self.start), "import a starting folder")?;
        self.repository.branch(&format!("import/{}", self.name), &commit).map(|()| commit)
    }

    /// Points the run's branch and its copy of the pack at the head.
    pub fn publish(&self) -> Result<()> {
        self.repository.branch(&self.name, &self.head)?;
        tree::write(&self.folder.join("pack"), &self.repository.files(&self.head)?)
    }

    pub fn is_finished(&self) -> bool {
        self.folder.join(SUMMARY).exists()
    }

    pub fn is_scripted(&self) -> bool {
        self.bench.settings.agent.script.is_some() || self.bench.settings.evolver.script.is_some()
    }

    /// By the steps; evaluation is outside the budget.
    pub fn spent(&self) -> Spending {
        self.steps.iter().flat_map(|step| [step.rollouts, step.learner]).sum()
    }

    /// Takes the steps that are left. Returns the reason if the budget ends them early.
    pub fn take_steps(&mut self) -> Result<Option<String>> {
        let settings = self.bench.settings;
        self.warnings().iter().for_each(|warning| (self.progress)(&format!("warning: {warning}")));
        if !self.steps.is_empty() {
            (self.progress)(&format!("resuming {} after step {}", self.name, self.steps.len()));
        }
        let per_epoch = self.splits.batches(&settings.data, 1).len();
        let total = per_epoch * settings.trainer.epochs.unwrap_or(1);
        for index in self.steps.len()..total {
            if self.steps.last().is_some_and(|step| step.stop) {
                break;
            }
            let (epoch, ends_epoch) = (index / per_epoch + 1, (index + 1) % per_epoch == 0);
            let batch = self.splits.batches(&settings.data, epoch).swap_remove(index % per_epoch);
            let batch: Vec<Task> = batch.into_iter().cloned().collect();
            let needed = batch.len() + if ends_epoch { self.splits.val.len() } else { 0 };
            if let Some(reason) = settings.trainer.budget.refusal(&self.spent(), needed) {
                return Ok(Some(reason));
            }
            (self.progress)(&format!(
                "step {} of {total} (epoch {epoch}): {} rollouts",
                index + 1,
                batch.len()
            ));
            self.step(&batch, epoch, ends_epoch)?;
        }
        Ok(None)
    }

    /// What could make the scores mean less than they seem to.
    pub fn warnings(&self) -> Vec<String> {
        let settings = self.bench.settings;
        let mut warnings = Vec::from_iter(
            self.splits.test.is_empty().then(|| "no tasks are held out, so nothing is evaluated".to_owned()),
        );
        let real = [&settings.agent, &settings.evolver].into_iter().filter(|actor| actor.script.is_none());
        for host in real.filter_map(|actor| self.bench.workspace.catalog.get(actor.host.as_ref()?)) {
            let gated: indexmap::IndexSet<String> =
                host.trust().iter().flat_map(|trust| &trust.gates).map(|it| it.name()).collect();
            let gated = Vec::from_iter(gated).join(", ");
            warnings.extend((!gated.is_empty()).then(|| {
                format!(
                    "{} may leave out a fresh workspace's {gated} unless `args` or `settings` approve them",
                    host.id()
                )
            }));
        }
        warnings.dedup();
        warnings
    }

    pub fn summary(&self, ending: Ending) -> Summary {
        Summary {
            run: self.name.clone(),
            ending,
            scripted: self.is_scripted(),
            steps: self.steps.len(),
            commit: self.head.clone(),
            repository: self.repository.folder.clone(),
            pack: self.folder.join("pack"),
            best: self.best.clone(),
            spending: self.spent(),
            evaluations: self.evaluations.clone(),
        }
    }
}

fn must_pass(checker: &Checker<'_>, files: &Files, what: &str) -> Result<()> {
    let issues: Vec<String> =
        checker.issues(files, files)?.iter().map(|it| format!("{}: {}", it.path, it.problem)).collect();
    ensure!(issues.is_empty(), "{what} does not pass `pack check`:\n{}", issues.join("\n"));
    Ok(())
}
