//! A descriptor's lifecycle steps, filled in for one plugin.

use anyhow::Result;
use serde::Serialize;

use super::{PluginScope, PluginStep, Subject, misuse};
use crate::base::{secrets, template};
use crate::descriptor::Host;
use crate::descriptor::plugins::Operation;
use crate::model::Scope;
use crate::place::Workspace;
use crate::surfaces::plugins::names::StepNames;

#[derive(Clone, Debug, Serialize)]
#[serde(tag = "kind", rename_all = "kebab-case")]
pub enum Payload {
    Shell { argv: Vec<String> },
    HostCommand { command: String },
    Manual { instruction: String },
    DesktopUi { instruction: String },
}

#[derive(Clone, Debug, Serialize)]
pub struct HomeBinding {
    pub kind: &'static str,
    pub variable: String,
    pub value: String,
}

#[derive(Clone, Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Step {
    pub id: String,
    #[serde(flatten)]
    pub payload: Payload,
    /// Where to do it, if that matters.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub cwd: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub home_binding: Option<HomeBinding>,
}

impl Step {
    pub fn argv(&self) -> Option<&[String]> {
        if let Payload::Shell { argv } = &self.payload { Some(argv) } else { None }
    }
}

/// For people. A program's line is quoted for a POSIX shell.
impl std::fmt::Display for Step {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let quote = |word: &str| shlex::try_quote(word).unwrap_or(word.into()).into_owned();
        self.home_binding.iter().try_for_each(|it| write!(f, "{}={} ", it.variable, quote(&it.value)))?;
        match &self.payload {
            Payload::Shell { argv } => {
                write!(f, "{}", argv.iter().map(|it| quote(it)).collect::<Vec<_>>().join(" "))
            }
            Payload::HostCommand { command } => write!(f, "in a session: {command}"),
            Payload::Manual { instruction } => write!(f, "by hand: {instruction}"),
            Payload::DesktopUi { instruction } => write!(f, "in the app: {instruction}"),
        }?;
        self.cwd.iter().try_for_each(|cwd| write!(f, "  # in {cwd}"))
    }
}

pub fn steps(
    workspace: &Workspace,
    host: &Host,
    operation: &Operation,
    subject: &Subject,
    scope: PluginScope,
) -> Result<Vec<Step>> {
    let machine = &workspace.machine;
    let home = host.descriptor.home.as_ref().and_then(|home| host.key(home, Scope::User, machine));
    let without_credentials =
        |source: &String| if source.contains("://") { secrets::mask("", source) } else { source.clone() };
    let names = StepNames {
        name: subject.name.clone(),
        marketplace: subject.marketplace.clone(),
        source: subject.source.as_ref().map(without_credentials),
        scope,
        home: home.map(|key| machine.show(&key)),
    };
    let context = names.context();
    let advice = "these steps need more: name the plugin as NAME@MARKETPLACE, and give its --source";
    let fill =
        |source: &String| template::render(source, &context).map_err(|_| misuse("PLUGIN_REQUIRED", advice));
    let step = |(index, step): (usize, &PluginStep)| {
        let payload = match step {
            PluginStep::Shell(argv) => Payload::Shell {
                argv: argv
                    .iter()
                    .map(fill)
                    .filter(|arg| !arg.as_ref().is_ok_and(String::is_empty))
                    .collect::<Result<_>>()?,
            },
            PluginStep::HostCommand(command) => Payload::HostCommand { command: fill(command)? },
            PluginStep::Manual(text) => Payload::Manual { instruction: fill(text)? },
            PluginStep::DesktopUi(text) => Payload::DesktopUi { instruction: fill(text)? },
        };
        let cwd = matches!(scope, PluginScope::Project | PluginScope::Local)
            .then(|| machine.show(&machine.key(&workspace.root)));
        Ok(Step { id: format!("step-{}", index + 1), payload, cwd, home_binding: None })
    };
    operation.steps().iter().enumerate().map(step).collect()
}

/// The install in the host's usual form and scope, whatever is there now.
pub fn install_steps(workspace: &Workspace, host: &Host, subject: &Subject) -> Result<Vec<Step>> {
    let usual = host.descriptor.plugins.as_ref().and_then(|it| it.lifecycle.values().next());
    let usual = usual.and_then(|lifecycle| Some((lifecycle, *lifecycle.scopes.first()?)));
    usual.map_or(Ok(Vec::new()), |(lifecycle, scope)| {
        steps(workspace, host, &lifecycle.install, subject, scope)
    })
}
