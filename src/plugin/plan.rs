//! The steps that would install, update or remove one plugin in one host. They are never run.

use anyhow::{Result, ensure};
use serde::Serialize;
use serde_json::json;

use super::status::{Installation, Row, Target, rows_of};
use super::steps::{HomeBinding, Step, steps};
use super::{Diagnostic, Query, Subject, misuse};
use crate::base::digest;
use crate::base::words::word;
use crate::descriptor::Host;
use crate::descriptor::plugins::{Absence, Lifecycle, Operation};
use crate::place::Workspace;

#[derive(Clone, Copy, Debug, PartialEq, Serialize, clap::ValueEnum)]
#[serde(rename_all = "lowercase")]
pub enum Action {
    Install,
    Update,
    Remove,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum PlanState {
    /// Every step is a program to start.
    Ready,
    /// It is so already.
    Noop,
    /// Some step needs a person.
    Manual,
    Blocked,
}

#[derive(Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Plan {
    /// A hash of the rest.
    pub plan_id: String,
    pub action: Action,
    pub target: Target,
    pub state: PlanState,
    pub current_observation: Row,
    /// A hash of that observation. The plan holds while a new one gives the same.
    pub precondition_digest: String,
    pub steps: Vec<Step>,
    pub verification_steps: Vec<Step>,
    /// The steps that would take the change back, where they are known.
    pub recovery: Vec<Step>,
    /// `None` if there are no steps.
    pub activation: Option<Activation>,
    pub blockers: Vec<Diagnostic>,
    pub notes: Vec<Diagnostic>,
    pub effects: &'static str,
}

#[derive(Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Activation {
    pub new_session_required: bool,
    pub instruction: &'static str,
}

pub fn plan(workspace: &Workspace, action: Action, query: &Query) -> Result<Plan> {
    ensure!(
        query.hosts.len() == 1,
        misuse("EXPLICIT_HOST_REQUIRED", "a plan is for one host; name it with --host")
    );
    let host = &query.hosts(workspace)?[0];
    let forms = query.forms(host)?;
    let names: Vec<&str> = forms.iter().flatten().map(|(name, _)| name.as_str()).collect();
    let message = format!("{} has several surfaces; choose with --surface: {}", host.id(), names.join(", "));
    ensure!(forms.len() == 1, misuse("AMBIGUOUS_HOST_SURFACE", message));
    let lifecycle = forms[0].map(|(_, lifecycle)| lifecycle);
    let scope = query.scope.or(lifecycle.and_then(|it| it.scopes.first().copied()));
    let subject = query.subject.clone().unwrap_or_default();
    let mut rows = rows_of(workspace, host, forms[0], scope, Some(&subject));
    ensure!(
        rows.len() == 1,
        misuse("AMBIGUOUS_PLUGIN", "several marketplaces have this plugin; name it as NAME@MARKETPLACE")
    );
    let row = rows.remove(0);
    let mut plan = Plan {
        plan_id: String::new(),
        action,
        target: row.target.clone(),
        state: PlanState::Noop,
        precondition_digest: digest::sha256(json!(row).to_string().as_bytes()),
        notes: row.diagnostics.iter().filter(|it| it.code == "PLUGIN_DISABLED").cloned().collect(),
        current_observation: row,
        steps: Vec::new(),
        verification_steps: Vec::new(),
        recovery: Vec::new(),
        activation: None,
        blockers: Vec::new(),
        effects: "none",
    };
    match lifecycle {
        Some(lifecycle) => plan.work_out(workspace, (host, lifecycle), subject, query)?,
        None => {
            let Diagnostic { code, message, .. } = Diagnostic::unsupported(host);
            plan.block(code, message)
        }
    }
    plan.plan_id = digest::sha256(json!(plan).to_string().as_bytes());
    Ok(plan)
}

impl Plan {
    fn block(&mut self, code: &'static str, message: impl ToString) {
        self.blockers.push(Diagnostic::error(code, message));
        (self.state, self.activation) = (PlanState::Blocked, None);
        [&mut self.steps, &mut self.verification_steps, &mut self.recovery].into_iter().for_each(Vec::clear);
    }

    /// Why the action cannot be planned at all.
    fn obstacle(&self, operation: &Operation) -> Option<(&'static str, String)> {
        let row = &self.current_observation;
        let unread = row.diagnostics.iter().find(|it| it.code == "INVENTORY_COLLECTION_FAILED");
        let action = word(&self.action);
        Some(match (operation, unread, row.installation) {
            (Operation::Absent(Absence::Unavailable), ..) => {
                ("LIFECYCLE_OPERATION_UNAVAILABLE", format!("no way to {action} a plugin is known here"))
            }
            (Operation::Absent(Absence::NotApplicable), ..) => {
                ("LIFECYCLE_OPERATION_NOT_APPLICABLE", format!("there is nothing to {action} here"))
            }
            (Operation::Absent(Absence::Stale), ..) => {
                ("HOST_CONTRACT_STALE", format!("the known way to {action} a plugin no longer holds"))
            }
            (_, Some(unread), _) => (unread.code, unread.message.clone()),
            (.., Installation::Unknown) if self.action != Action::Install => {
                ("INSTALLATION_STATE_UNOBSERVED", "what the host has installed is not known".to_owned())
            }
            (.., Installation::NotInstalled) if self.action == Action::Update => {
                ("PLUGIN_NOT_INSTALLED", "it is not installed at this scope".to_owned())
            }
            _ => return None,
        })
    }

    fn work_out(
        &mut self,
        workspace: &Workspace,
        (host, lifecycle): (&Host, &Lifecycle),
        mut subject: Subject,
        query: &Query,
    ) -> Result<()> {
        let operation = match self.action {
            Action::Install => &lifecycle.install,
            Action::Update => &lifecycle.update,
            Action::Remove => &lifecycle.remove,
        };
        let is_named = matches!(operation, Operation::Absent(_)) || query.subject.is_some();
        ensure!(
            is_named,
            misuse("PLUGIN_REQUIRED", "name the plugin, or give a --source that `pack convert` wrote")
        );
        if let Some((code, message)) = self.obstacle(operation) {
            self.block(code, message);
            return Ok(());
        }
        let is_so_already = matches!(
            (self.action, self.current_observation.installation),
            (Action::Install, Installation::Installed | Installation::Bundled)
                | (Action::Remove, Installation::NotInstalled)
        );
        let enables = self.action == Action::Install
            && lifecycle.install_enables
            && self.current_observation.enablement == "disabled";
        if is_so_already && !enables {
            return Ok(());
        }
        subject.marketplace = self.current_observation.marketplace.clone();
        self.steps = steps(workspace, host, operation, &subject, self.target.scope)?;
        self.verification_steps = steps(workspace, host, &lifecycle.verify, &subject, self.target.scope)?;
        let inverse = match self.action {
            Action::Install => Some(&lifecycle.remove),
            Action::Remove => Some(&lifecycle.install),
            Action::Update => None,
        };
        // The inverse may need a name or source that this action did not.
        self.recovery = inverse
            .and_then(|it| steps(workspace, host, it, &subject, self.target.scope).ok())
            .unwrap_or_default();
        let machine = &workspace.machine;
        let programs: Option<Vec<String>> =
            self.steps.iter().map(|step| step.argv()?.first().cloned()).collect();
        self.state = if programs.is_some() { PlanState::Ready } else { PlanState::Manual };
        self.activation = Some(Activation {
            new_session_required: true,
            instruction: "start a new session to be sure that the host has seen the change",
        });
        // The catalog's host still has the `home` that --host-home replaces.
        let unmoved = workspace.catalog.get(host.id()).filter(|_| programs.is_some());
        let variable = unmoved.and_then(|host| host.home_variable(machine.os));
        match (&query.host_home, variable) {
            (None, _) => {}
            (Some(_), None) => self
                .block("ISOLATED_HOST_HOME_UNREPRESENTABLE", "these steps cannot be pointed at another home"),
            (Some(home), Some(variable)) => {
                let binding = HomeBinding {
                    kind: "environment",
                    variable,
                    value: machine.absolute(home).display().to_string(),
                };
                self.steps
                    .iter_mut()
                    .chain(&mut self.verification_steps)
                    .chain(&mut self.recovery)
                    .for_each(|step| step.home_binding = Some(binding.clone()));
            }
        }
        if let Some(missing) = programs.iter().flatten().find(|it| machine.which(it, &machine.cwd).is_none())
        {
            self.block("HOST_EXECUTABLE_NOT_FOUND", format!("`{missing}` is not on the PATH"));
        }
        Ok(())
    }
}
