//! Scores versions on the held-out tasks, and ends a run with its card and its final tag.

use anyhow::{Result, ensure};
use minijinja::context;
use minijinja::value::Serde;
use serde_json::json;

use super::records::{self, Best, Evaluation, StepRecord};
use super::rollout::{self, Rollout};
use super::run::{BEST, EVALUATIONS, Run, SUMMARY};
use super::settings::Actor;
use super::spending::Spending;
use super::step::{MATERIAL, step_folder};
use super::{Ending, Summary};
use crate::base::{secrets, template};
use crate::model::artifact::{Blob, Files};
use crate::pack::structure::CARD;

const FINAL: &str = "final";

impl Run<'_> {
    pub fn finish(mut self) -> Result<Summary> {
        self.go_back_to_the_best()?;
        for (label, commit) in [("start", self.start.clone()), (FINAL, self.head.clone())] {
            let is_known =
                self.evaluations.iter().any(|it| it.adapter == label && it.commit.as_ref() == Some(&commit));
            if !is_known && !self.splits.test.is_empty() {
                self.evaluate(label, Some(commit.clone()), Some(&self.repository.files(&commit)?))?;
            }
        }
        self.commit_card()?;
        let summary = self.summary(Ending::Finished);
        records::append(&self.folder.join(SUMMARY), &summary).map(|()| summary)
    }

    /// Of the versions with the highest validation score, the latest. `None` without validation tasks.
    fn find_the_best(&self) -> Result<Option<Best>> {
        let Some(last) = self.steps.last().filter(|_| !self.splits.val.is_empty()) else { return Ok(None) };
        let scored = |step: &StepRecord, val_score: f64| Best {
            epoch: step.epoch,
            step: step.step,
            val_score,
            commit: step.commit.clone(),
        };
        let mut versions: Vec<Best> =
            self.steps.iter().filter_map(|step| Some(scored(step, step.val_score?))).collect();
        // A run that stopped within an epoch has a last version that was never scored.
        if versions.iter().all(|version| version.commit != last.commit) {
            (self.progress)(&format!("validating step {} on {} tasks", last.step, self.splits.val.len()));
            let rollouts =
                self.bench.roll_out(Some(&self.repository.files(&last.commit)?), &self.splits.val)?;
            self.tell_failures(&rollouts)?;
            versions.push(scored(last, rollout::mean(&rollouts)));
        }
        Ok(versions.into_iter().max_by(|one, other| one.val_score.total_cmp(&other.val_score)))
    }

    /// It is a new commit, so that the branch keeps the later steps too.
    fn go_back_to_the_best(&mut self) -> Result<()> {
        self.best = self.find_the_best()?;
        let Some(best) = &self.best else { return Ok(()) };
        records::append(&self.folder.join(BEST), best)?;
        (self.progress)(&format!(
            "epoch {} has the best validation score, {:.2}",
            best.epoch, best.val_score
        ));
        if best.commit != self.head {
            let (files, message) =
                (self.repository.files(&best.commit)?, format!("go back to epoch {}", best.epoch));
            self.head = self.repository.commit(&files, Some(&self.head), &message)?;
        }
        Ok(())
    }

    /// `what` is `final`, `none`, a git ref or a folder.
    pub fn evaluate_again(&mut self, what: &str) -> Result<()> {
        ensure!(!self.splits.test.is_empty(), "no tasks are held out; list some under `data.test`");
        ensure!(
            what != FINAL || self.is_finished(),
            "the run {} is not finished; --finish ends it",
            self.name
        );
        if what == "none" {
            return self.evaluate(what, None, None);
        }
        let (commit, files) =
            self.version(if what == FINAL { &self.head } else { what }, &self.bench.workspace.machine.cwd)?;
        self.evaluate(what, commit, Some(&files))?;
        if what == FINAL { self.commit_card() } else { Ok(()) }
    }

    fn evaluate(&mut self, label: &str, commit: Option<String>, pack: Option<&Files>) -> Result<()> {
        let (test, repeats) = (&self.splits.test, self.bench.settings.data.repeats.unwrap_or(1));
        (self.progress)(&format!("evaluating {label} on {} held-out tasks", test.len()));
        let tasks: Vec<_> = test.iter().flat_map(|task| std::iter::repeat_n(task.clone(), repeats)).collect();
        let rollouts = self.bench.roll_out(pack, &tasks)?;
        self.tell_failures(&rollouts)?;
        let is_solved = |tries: &&[Rollout]| tries.iter().any(|it| it.judge.score >= 1.0);
        let evaluation = Evaluation {
            adapter: label.to_owned(),
            commit,
            tasks: test.len(),
            repeats,
            mean_score: rollout::mean(&rollouts),
            solved: rollouts.chunks(repeats).filter(is_solved).count() as f64 / test.len() as f64,
            failures: rollouts.iter().filter(|it| it.error.is_some()).count(),
            spending: rollout::spent(&rollouts),
        };
        records::append(&self.folder.join(EVALUATIONS), &evaluation)?;
        self.evaluations.push(evaluation);
        Ok(())
    }

    fn commit_card(&mut self) -> Result<()> {
        let mut files = self.repository.files(&self.head)?;
        files.insert(CARD.to_owned(), Blob::text(self.card()?, None));
        self.head = self.repository.commit(&files, Some(&self.head), &format!("card of {}", self.name))?;
        self.repository.tag(&format!("{}/{FINAL}", self.name), &self.head)?;
        self.publish()
    }

    fn card(&self) -> Result<String> {
        let (settings, template) = (self.bench.settings, &self.checker.spec.template);
        let permissions = |actor: &Actor| {
            let given = json!({"access": actor.access, "args": actor.args, "settings": actor.settings});
            match (&actor.host, &actor.script) {
                (None, _) => "those of the user who ran it".to_owned(),
                (_, Some(_)) => "tool calls were approved, in a throwaway home".to_owned(),
                _ if given == json!({"access": null, "args": [], "settings": {}}) => {
                    "the host's own rules".to_owned()
                }
                _ => format!("the host's own rules, changed by `{}`", secrets::mask_value("", &given)),
            }
        };
        let dollars = |spent: Spending| match spent.calls_of_unknown_cost {
            0 => format!("${:.2}", spent.usd),
            calls if spent.usd == 0.0 => format!("unknown ({calls} calls)"),
            calls => format!("${:.2} and {calls} calls of unknown cost", spent.usd),
        };
        let changes: Vec<_> = self
            .steps
            .iter()
            .filter(|step| self.best.as_ref().is_none_or(|best| step.step <= best.step))
            .filter(|step| ["accepted", "repaired"].contains(&step.outcome.as_str()))
            .collect();
        let rows: Vec<Vec<String>> = self.evaluations.iter().map(Evaluation::cells).collect();
        let names = context!(
            run => self.name.as_str(), template => format!("{}@{}", template.id, template.version), start => self.start.as_str(),
            scripted => self.is_scripted(), agent => settings.agent.name(), evolver => settings.evolver.name(),
            tasks => settings.data.tasks.file_name().unwrap_or_default().to_string_lossy().as_ref(),
            train => self.splits.train.len(), val => self.splits.val.len(), test => self.splits.test.len(),
            epochs => self.steps.last().map_or(0, |step| step.epoch), steps => self.steps.len(),
            rollout_cost => dollars(self.steps.iter().map(|step| step.rollouts).sum()),
            learner_cost => if settings.evolver.host.is_some() { dollars(self.steps.iter().map(|step| step.learner).sum()) } else { "unknown".to_owned() },
            hours => format!("{:.2}", self.spent().seconds / 3600.0),
            agent_permissions => permissions(&settings.agent), learner_permissions => permissions(&settings.evolver),
            best => Serde(&self.best), warnings => self.warnings(), changes => Serde(&changes),
            report => changes.last().map(|step| format!("{MATERIAL}/{}/{}", step_folder(step.step), super::learner::REPORT)),
            columns => Serde(&Evaluation::COLUMNS), rows => Serde(&rows),
        );
        Ok(template::render(include_str!("../../../templates/pack-card.md"), &names)? + "\n")
    }
}
