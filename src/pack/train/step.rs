//! One step: rollouts, feedback, the learner, the check with its repair, and the record.

use std::time::Instant;

use anyhow::{Result, bail};
use serde_json::{Value, json};

use super::learner::{Learned, Material, REPORT};
use super::records::{self, StepRecord};
use super::rollout::{self, Rollout};
use super::run::{INVALID, Run, STEPS};
use super::spending::Spending;
use super::tasks::Task;
use crate::document::{Document, EmptySpellings, Format};
use crate::model::artifact::{Blob, Files};
use crate::pack::check::portable;
use crate::pack::structure::CARD;
use crate::pack::{Issue, tree, without_own_secrets};
use crate::workspace::packs::FILE_NAME;

pub const MATERIAL: &str = "learning_material";
const STATE: &str = "state";
/// What the check said of a step's candidate.
const ISSUES: &str = "issues.json";

pub fn step_folder(step: usize) -> String {
    format!("step_{step:04}")
}

fn json_file(value: &Value) -> Blob {
    Blob::text(format!("{:#}\n", without_own_secrets(value)), None)
}

fn feedback(step: usize, epoch: usize, rollouts: &[Rollout]) -> Files {
    const UNSAFE: &percent_encoding::AsciiSet = &percent_encoding::NON_ALPHANUMERIC.remove(b'-').remove(b'_');
    let file = |it: &Rollout| {
        (
            format!("tasks/{}.json", percent_encoding::utf8_percent_encode(&it.id, UNSAFE)),
            json_file(&json!(it)),
        )
    };
    let scores: Value = rollouts.iter().map(|it| (it.id.clone(), it.judge.score)).collect();
    let summary =
        json!({"step": step, "epoch": epoch, "mean_score": rollout::mean(rollouts), "scores": scores});
    rollouts.iter().map(file).chain([("summary.json".to_owned(), json_file(&summary))]).collect()
}

impl Run<'_> {
    pub fn step(&mut self, batch: &[Task], epoch: usize, ends_epoch: bool) -> Result<()> {
        let (start, step, trainer) = (Instant::now(), self.steps.len() + 1, &self.bench.settings.trainer);
        let previous = self.repository.files(&self.head)?;
        let rollouts = self.bench.roll_out(Some(&previous), batch)?;
        self.tell_failures(&rollouts)?;
        let mean_score = rollout::mean(&rollouts);
        (self.progress)(&format!("  mean score {mean_score:.2}"));

        let mut earlier = tree::read(&self.folder.join(MATERIAL))?;
        earlier.retain(|path, _| *path < step_folder(step));
        let mut own = feedback(step, epoch, &rollouts);
        let last_issues = earlier.get(&format!("{}/{ISSUES}", step_folder(step - 1))).cloned();
        own.extend(last_issues.map(|blob| ("check_feedback.json".to_owned(), blob)));
        let state = tree::read(&self.folder.join(STATE))?;
        let mut files: Files = [("feedback", &own), ("history", &earlier), (STATE, &state)]
            .into_iter()
            .flat_map(|(at, files)| tree::within(at, files))
            .collect();
        // Only this run's own changes: an earlier run's card holds scores on held-out tasks.
        files.insert(
            "history/changes.diff".to_owned(),
            Blob::text(self.repository.history(&format!("{}..{}", self.start, self.head))?, None),
        );
        let mut shown = previous.clone();
        shown.remove(CARD);
        let spent = [self.spent(), rollout::spent(&rollouts)].into_iter().sum();
        let lesson = self.bench.learn(Material {
            template: &self.checker.template,
            pack: &shown,
            files,
            tasks: &self.splits.train,
            spent,
        })?;

        let (outcome, summary, stop) = match lesson.outcome {
            Err(reason) => ("failed", reason, false),
            Ok(learned) => {
                let title = format!("step {step} (epoch {epoch}) [{}]", self.bench.settings.evolver.name());
                let (outcome, issues) = self.accept(&learned, &previous, &title)?;
                own.extend(
                    (!issues.is_empty())
                        .then(|| (ISSUES.to_owned(), json_file(&json!({"passed": false, "issues": issues})))),
                );
                own.insert(REPORT.to_owned(), Blob::text(learned.report.clone(), None));
                tree::write(&self.folder.join(STATE), &learned.state)?;
                (outcome, learned.summary(), learned.wants_to_stop && trainer.allow_early_stop)
            }
        };
        (self.progress)(&format!("  {outcome}: {summary}"));
        tree::write(&self.folder.join(MATERIAL).join(step_folder(step)), &own)?;

        let validates = ends_epoch && !self.splits.val.is_empty();
        let validated = validates
            .then(|| self.bench.roll_out(Some(&self.repository.files(&self.head)?), &self.splits.val))
            .transpose()?;
        let val_score = validated.as_deref().map(rollout::mean);
        val_score.iter().for_each(|score| (self.progress)(&format!("  validation score {score:.2}")));
        let checkpoints = [
            ("step", step, trainer.save_freq.steps),
            ("epoch", epoch, if ends_epoch { trainer.save_freq.epochs.unwrap_or(1) } else { 0 }),
        ];
        for (unit, number, _) in
            checkpoints.into_iter().filter(|(_, number, every)| number.is_multiple_of(*every))
        {
            self.repository.tag(&format!("{}/ckpt-{unit}-{number}", self.name), &self.head)?;
        }
        let used =
            [rollout::spent(&rollouts), rollout::spent(&validated.unwrap_or_default())].into_iter().sum();
        let rollouts = Spending { seconds: start.elapsed().as_secs_f64(), ..used };
        let (outcome, commit) = (outcome.to_owned(), self.head.clone());
        let record = StepRecord {
            step,
            epoch,
            mean_score,
            val_score,
            outcome,
            summary,
            commit,
            stop,
            rollouts,
            learner: lesson.spending,
        };
        records::append(&self.folder.join(STEPS), &record)?;
        self.steps.push(record);
        self.publish()
    }

    /// A first batch in which nothing works points to the settings, and there is nothing to learn from it.
    pub fn tell_failures(&self, rollouts: &[Rollout]) -> Result<()> {
        let failures: Vec<String> = rollouts
            .iter()
            .filter_map(|it| Some(format!("{}: {}: {}", it.id, it.status, it.error.as_ref()?)))
            .collect();
        if self.steps.is_empty() && failures.len() == rollouts.len() {
            bail!("every rollout failed, so the run stops here; the first was {}", failures[0]);
        }
        failures.iter().for_each(|failure| {
            (self.progress)(&format!("  {}", failure.lines().next().unwrap_or_default()))
        });
        Ok(())
    }

    /// Commits what the learner made, and its repair if it needs one. Scores play no part in this.
    fn accept(
        &mut self,
        learned: &Learned,
        previous: &Files,
        title: &str,
    ) -> Result<(&'static str, Vec<Issue>)> {
        let mut candidate = learned.candidate.clone();
        candidate.remove(CARD);
        candidate.extend(previous.get(CARD).map(|card| (CARD.to_owned(), card.clone())));
        if candidate == *previous {
            return Ok(("unchanged", Vec::new()));
        }
        let issues = self.checker.issues(&candidate, previous)?;
        let mut message = format!("{title}: {}", learned.summary().replace(INVALID, ""));
        if !issues.is_empty() {
            let paths: indexmap::IndexSet<&str> =
                issues.iter().map(|it| if it.path.is_empty() { "the pack" } else { &it.path }).collect();
            let paths = paths.into_iter().take(5).collect::<Vec<_>>().join(", ");
            self.head = self.repository.commit(
                &portable(&candidate),
                Some(&self.head),
                &format!("{message} {INVALID} {paths}]"),
            )?;
            issues.iter().for_each(|it| {
                (self.progress)(&format!("  check {}: {}: {}", it.check, it.path, it.problem))
            });
            candidate = self.checker.repair(candidate, previous, issues.clone())?;
            message = format!("{title}: repair {paths}");
        }
        if candidate != *previous {
            candidate.insert(FILE_NAME.to_owned(), self.with_origin()?);
        }
        self.head = self.repository.commit(&candidate, Some(&self.head), &message)?;
        Ok((if issues.is_empty() { "accepted" } else { "repaired" }, issues))
    }

    /// The template's `adapter.yaml`, saying which template that is.
    fn with_origin(&self) -> Result<Blob> {
        let document = Document::parse(Format::Yaml, self.checker.template[FILE_NAME].bytes())?;
        let (mut manifest, template) = (document.value(), &self.checker.spec.template);
        manifest["origin"] = json!({"template": template.id, "version": template.version});
        Ok(Blob::text(document.rewrite(&manifest, &mut EmptySpellings::new())?, None))
    }
}
