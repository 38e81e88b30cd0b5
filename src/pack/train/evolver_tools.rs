//! The MCP server of a learner that is a host: the check, trial runs, the budget and the template's own tools.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context, Result, bail, ensure};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::records;
use super::rollout::{self, Bench};
use super::settings::Settings;
use super::spending::Spending;
use super::tasks::Task;
use crate::model::artifact::{Blob, Files};
use crate::pack::check::{Checker, candidate_in};
use crate::pack::tree::{self, Scratch};
use crate::pack::{Toolbox, Verdict, without_own_secrets};
use crate::place::Workspace;
use crate::runtime::mcp::serve::{self, Tools};

pub const SERVER: &str = "evolver";
const SESSION: &str = "session.json";
const TEMPLATE: &str = "template";
const SPENT: &str = "spent.jsonl";

/// What the server is told by the trainer, through a folder.
#[derive(Serialize, Deserialize)]
pub struct Session {
    settings: Settings,
    base: PathBuf,
    candidate: PathBuf,
    /// The training tasks alone.
    tasks: Vec<Task>,
    spent: Spending,
}

impl Session {
    pub fn new(bench: &Bench<'_>, candidate: &Path, tasks: &[Task], spent: Spending) -> Session {
        let settings = Settings { data: Default::default(), ..bench.settings.clone() };
        Session {
            settings,
            base: bench.base.to_owned(),
            candidate: candidate.to_owned(),
            tasks: tasks.to_vec(),
            spent,
        }
    }

    pub fn open(&self, template: &Files) -> Result<Scratch> {
        let session = (SESSION.to_owned(), Blob::text(serde_json::to_string(self)?, None));
        Scratch::holding(&tree::within(TEMPLATE, template).chain([session]).collect())
    }
}

/// What the learner's trial runs used.
pub fn spent_in(session: &Path) -> Result<Spending> {
    Ok(records::read::<Spending>(&session.join(SPENT))?.into_iter().sum())
}

struct Server {
    workspace: Workspace,
    folder: PathBuf,
    session: Session,
    template: Files,
    own: Toolbox,
}

/// Serves the session that the trainer left in `folder`.
pub fn serve_learner(workspace: &Workspace, folder: &Path) -> Result<()> {
    let session: Session =
        serde_json::from_slice(&std::fs::read(folder.join(SESSION)).context("this is no training session")?)?;
    let own = Toolbox::open(workspace, &folder.join(TEMPLATE))?.for_learner(&session.candidate);
    let template = tree::read(&folder.join(TEMPLATE))?;
    serve::stdio(Arc::new(Server {
        workspace: workspace.clone(),
        folder: folder.to_owned(),
        session,
        template,
        own,
    }))
}

impl Server {
    fn spent(&self) -> Result<Spending> {
        Ok([self.session.spent, spent_in(&self.folder)?].into_iter().sum())
    }

    fn checked(&self) -> Result<(Files, Verdict)> {
        let candidate = candidate_in(&self.session.candidate)?;
        let issues =
            Checker::new(&self.workspace, self.template.clone())?.issues(&candidate, &self.template)?;
        Ok((candidate, issues.into()))
    }

    fn run_agent(&self, id: &Value) -> Result<Value> {
        let Session { settings, base, tasks, .. } = &self.session;
        let task = tasks.iter().find(|task| *id == task.id).context("no training task has this id")?;
        if let Some(reason) = settings.trainer.budget.refusal(&self.spent()?, 1) {
            bail!(reason);
        }
        let (candidate, verdict) = self.checked()?;
        ensure!(verdict.passed, "the pack does not pass check_spec");
        let rollouts = Bench { workspace: &self.workspace, settings, base }
            .roll_out(Some(&candidate), std::slice::from_ref(task))?;
        records::append(&self.folder.join(SPENT), &rollout::spent(&rollouts))?;
        Ok(without_own_secrets(&json!(rollouts[0])))
    }
}

impl Tools for Server {
    fn list(&self) -> Vec<Value> {
        let tool = |name: &str, description: &str, properties: Value| json!({"name": name, "description": description, "inputSchema": {"type": "object", "properties": properties}});
        let built_in = [
            tool(
                "check_spec",
                "Checks pack/ against its template, as will be done when you finish.",
                json!({}),
            ),
            tool(
                "run_agent",
                "Runs the agent with pack/ as it is now on one training task, and judges it.",
                json!({"task": {"type": "string", "description": "The task's id."}}),
            ),
            tool("budget", "Shows the run's limits and what it has used.", json!({})),
        ];
        // Only the text of a result is sent, so no schema of its structure is promised.
        let own = self.own.list().into_iter().map(|mut tool| {
            tool["outputSchema"] = Value::Null;
            tool
        });
        built_in.into_iter().chain(own).collect()
    }

    fn call(&self, name: &str, arguments: &Value) -> Result<String> {
        let result = match name {
            "check_spec" => json!(self.checked()?.1),
            "run_agent" => self.run_agent(&arguments["task"])?,
            "budget" => json!({"limits": self.session.settings.trainer.budget, "used": self.spent()?}),
            _ => self.own.call(name, arguments)?,
        };
        Ok(result.to_string())
    }
}
