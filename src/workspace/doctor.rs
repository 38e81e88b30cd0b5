//! Finds drift and traps, and gives the fix for each. It writes nothing.

use std::collections::BTreeSet;
use std::path::Path;

use anyhow::Result;
use serde::Serialize;

use super::loaded::Loaded;
use super::{Request, inventory, trust};
use crate::base::secrets;
use crate::model::Surface;
use crate::model::remark::{Remarks, Weight};
use crate::model::server::{ASKED_PREFIX, Server, Text};
use crate::model::setup::Setup;
use crate::place::{View, Workspace};
use crate::reconcile::{Action, Ledger, Plan, State};
use crate::surfaces::finder::Finder;
use crate::surfaces::item::{Item, Status};
use crate::surfaces::own_program;
use crate::surfaces::servers::adopted::credentials_to_keep;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Severity {
    /// Something is wrong now.
    Error,
    /// A step is left for the user to take in a host.
    Warning,
}

#[derive(Clone, Debug, Serialize)]
pub struct Finding {
    pub severity: Severity,
    pub kind: &'static str,
    pub message: String,
    pub hosts: BTreeSet<String>,
    pub fix: String,
}

/// Where a program's arguments go, for one whose whole command line was given as its name.
const SERVER_WORDS: &str = "arguments belong in `args`";
const HOOK_WORDS: &str = "each argument is an item of its own in `run`";

struct Doctor<'a> {
    workspace: &'a Workspace,
    ledger: &'a Ledger<'a>,
    setup: &'a Setup,
    items: &'a [Item],
    findings: Vec<Finding>,
}

pub fn doctor(loaded: &Loaded<'_>, request: &Request) -> Result<Vec<Finding>> {
    let Loaded { workspace, ledger, setup, .. } = loaded;
    let hosts = loaded.hosts(request)?;
    let (items, remarks) = inventory::inventory(workspace, &hosts, &workspace.root, false)?;
    let mut doctor = Doctor { workspace, ledger, setup, items: &items, findings: Vec::new() };
    if State::is_interrupted(&workspace.machine) {
        doctor.error(
            "interrupted",
            None,
            "a write was interrupted",
            "run `adapters plan`, which rolls it back",
        );
    }
    if let Some(plan) = loaded.plan(request)? {
        doctor.drift(&plan);
    }
    for wanted in setup.servers.iter().filter(|wanted| hosts.iter().any(|host| wanted.is_for(host))) {
        doctor.program(&format!("server {}", wanted.server.name), &wanted.server, None, SERVER_WORDS);
        let literal = |(_, name, text): &(_, &str, &Text)| !secrets::find(name, &text.to_string()).is_empty();
        if wanted.server.texts().iter().any(literal) {
            let message =
                format!("the manifest holds a literal credential for server {}", wanted.server.name);
            doctor.error(
                "literal-credential",
                None,
                message,
                "replace it with a reference such as ${NAME}, and rotate it",
            );
        }
    }
    doctor.unreadable(&remarks);
    items.iter().for_each(|item| doctor.item(item, setup));
    doctor.programs(setup, &items);
    if !hosts.is_empty() {
        doctor.trust(&items);
    }
    doctor.findings.sort_by_key(|finding| finding.severity);
    Ok(doctor.findings)
}

impl<'a> Doctor<'a> {
    fn add(
        &mut self,
        severity: Severity,
        kind: &'static str,
        host: Option<&str>,
        message: String,
        fix: String,
    ) {
        let known = self.findings.iter().position(|it| it.message == message && it.fix == fix);
        let index = known.unwrap_or_else(|| {
            self.findings.push(Finding { severity, kind, message, hosts: BTreeSet::new(), fix });
            self.findings.len() - 1
        });
        self.findings[index].hosts.extend(host.map(String::from));
    }

    fn error(
        &mut self,
        kind: &'static str,
        host: Option<&str>,
        message: impl Into<String>,
        fix: impl Into<String>,
    ) {
        self.add(Severity::Error, kind, host, message.into(), fix.into());
    }

    fn drift(&mut self, plan: &Plan) {
        let apply = format!("adapters apply{}", self.workspace.scope.flag());
        for step in &plan.steps {
            let (state, fix) = match step.action {
                Action::Keep | Action::Leave | Action::Adopt => continue,
                Action::Conflict => ("differs from the manifest", step.reason.clone().unwrap_or_default()),
                Action::Add => ("is missing", format!("run `{apply}`")),
                Action::Remove | Action::GiveBack => {
                    ("is no longer in the manifest", format!("run `{apply}`"))
                }
                Action::Update | Action::TakeOver => ("is out of date", format!("run `{apply}`")),
            };
            for host in &step.hosts {
                self.error("drift", Some(host), format!("{} in {} {state}", step.subject, step.file), &fix);
            }
        }
        self.unreadable(&plan.remarks);
    }

    fn unreadable(&mut self, remarks: &Remarks) {
        for remark in remarks.0.iter().filter(|remark| remark.kind == Weight::Error) {
            let message = [remark.subject.to_string().as_str(), &remark.reason].join(": ");
            self.error(
                "unreadable",
                None,
                message.trim_start_matches(": "),
                "mend the file; nothing is written to it until then",
            );
        }
    }

    /// The variables that must be set before an imported server loses its literal credential.
    fn awaited(&self, item: &Item) -> Vec<String> {
        let wanted = self.setup.servers.iter().find(|it| it.server.name == item.name);
        let Some((wanted, standing)) = wanted.zip(item.server.as_ref()).filter(|_| item.ours) else {
            return Vec::new();
        };
        credentials_to_keep(&wanted.server, standing, &self.workspace.machine).into_keys().collect()
    }

    /// True if every host that has this server asks its user for the variable.
    fn is_asked_for(&self, server: &Server, variable: &str) -> bool {
        let asks = |item: &Item| {
            let servers =
                self.workspace.catalog.get(&item.host).and_then(|it| it.descriptor.servers.as_ref());
            servers.and_then(|it| it.secret.as_ref()).is_some_and(|secret| secret.asks.is_some())
        };
        let mut own = self.items.iter().filter(|it| it.surface == Surface::Servers && it.name == server.name);
        variable.starts_with(ASKED_PREFIX) && own.all(asks)
    }

    fn program(&mut self, subject: &str, server: &Server, host: Option<&str>, words: &str) {
        let Workspace { machine, root, .. } = self.workspace;
        if server.disabled {
            return;
        }
        // The finding for the literal credential already asks for these.
        let own = self.items.iter().filter(|item| item.name == server.name);
        let awaited: Vec<String> = own.flat_map(|item| self.awaited(item)).collect();
        for name in server.variables(true) {
            if machine.var(name).is_some()
                || awaited.iter().any(|it| it == name)
                || self.is_asked_for(server, name)
            {
                continue;
            }
            let message = format!("{subject} needs {name}, which is not set");
            self.error(
                "unset-variable",
                host,
                message,
                format!("set {name} in the environment that the host starts from"),
            );
        }
        let resolve = |text: &Text| text.resolve(|name| machine.var(name)).ok();
        let folder = root.join(server.cwd.as_ref().and_then(resolve).unwrap_or_default());
        if resolve(&server.command).is_some_and(|command| {
            !command.is_empty() && machine.which(&command, Path::new(&folder)).is_none()
        }) {
            let command = secrets::mask("", &server.command.to_string());
            let message = format!("{subject} starts `{command}`, which is not found");
            self.error(
                "missing-command",
                host,
                message,
                format!("install it or put it on the PATH; {words}"),
            );
        }
    }

    fn item(&mut self, item: &Item, setup: &Setup) {
        let Item { name, file, .. } = item;
        let host = Some(item.host.as_str());
        let flag = self.workspace.scope.flag();
        let is_wanted =
            item.surface == Surface::Servers && setup.servers.iter().any(|it| it.server.name == *name);
        if let Some(server) = item.server.as_ref().filter(|_| item.wins && !item.ours && !is_wanted) {
            self.program(&format!("server {name}"), server, host, SERVER_WORDS);
        }
        self.corrupted(item);
        if item.holds_credential {
            let awaited = self.awaited(item);
            let fix = match (awaited.is_empty(), item.ours) {
                (false, _) => format!("set {}, then run `adapters apply{flag}`", awaited.join(" and ")),
                _ if item.surface != Surface::Servers => "take it out of the file, and rotate it".to_owned(),
                (true, true) => "use a reference such as ${NAME} in the manifest".to_owned(),
                (true, false) => format!("run `adapters import{flag}`, which turns it into a reference"),
            };
            self.error(
                "literal-credential",
                host,
                format!(
                    "{} {name} in {file} holds a literal credential",
                    item.surface.name().trim_end_matches('s')
                ),
                fix,
            );
        }
        match (item.status, &item.hidden_by) {
            (Status::Dangling, _) => {
                let fix = if item.ours {
                    format!("restore its source, or run `adapters apply{flag}`")
                } else {
                    "mend or delete the link".to_owned()
                };
                self.error("dangling-link", host, format!("{file} is a dangling link"), fix);
            }
            (_, Some(hider)) if !self.is_repeated(item, hider) => {
                let gather = format!("run `adapters import{flag}` and `adapters apply{flag}`");
                // Where each file hides the other from some host, moving the text only moves the fault.
                let is_mutual =
                    self.items.iter().any(|it| it.file == *hider && it.hidden_by.as_ref() == Some(file));
                let fix = if is_mutual {
                    gather
                } else {
                    format!("move what {file} holds into {hider}, or {gather}")
                };
                self.error("hidden-file", host, format!("{hider} hides {file}"), fix);
            }
            _ => {}
        }
    }

    /// True if the host loses nothing by not reading the hidden item.
    fn is_repeated(&self, item: &Item, hider: &str) -> bool {
        let hider = self
            .ledger
            .read(hider)
            .map(|bytes| String::from_utf8_lossy(&bytes).replace("\r\n", "\n"))
            .unwrap_or_default();
        match item.surface {
            Surface::Instructions => hider.contains(&self.ledger.user_text(&item.file)),
            _ => hider.contains(&format!("\"{}\"", item.name)),
        }
    }

    fn trust(&mut self, items: &[Item]) {
        let finder = Finder::new(&self.ledger.disk);
        for item in items.iter().filter(|item| item.status == Status::Active) {
            let Some(host) = self.workspace.catalog.get(&item.host) else { continue };
            for gate in trust::missing(&finder, host, item) {
                let (name, gated) = (
                    &host.descriptor.name,
                    gate.gates.iter().map(|surface| surface.name()).collect::<Vec<_>>().join(", "),
                );
                let message = match gate.each {
                    true => format!("{name} does not trust these {gated} yet: they await approval"),
                    false => format!("{name} does not trust this project yet, so its {gated} stay off"),
                };
                self.add(Severity::Warning, "untrusted", Some(&item.host), message, gate.fix.clone());
            }
        }
    }

    /// Secrets that a host changes on their way to a server. Their values are never shown.
    fn corrupted(&mut self, item: &Item) {
        let Workspace { catalog, machine, .. } = self.workspace;
        let Some(host) = catalog.get(&item.host) else { return };
        let traps = host
            .descriptor
            .servers
            .iter()
            .filter_map(|servers| servers.secret.as_ref())
            .flat_map(|secret| &secret.corrupts);
        for trap in traps {
            let texts = item
                .as_written
                .iter()
                .flat_map(Server::texts)
                .filter(|(field, ..)| trap.fields.is_empty() || trap.fields.contains(field));
            let names: Vec<&str> =
                texts.flat_map(|(_, _, text)| text.variables()).map(|(name, _)| name).collect();
            for name in names
                .into_iter()
                .filter(|name| machine.var(name).is_some_and(|value| value.contains(&trap.text)))
            {
                let message = format!(
                    "{name} holds `{}`, which {} corrupts on its way to server {}",
                    trap.text, host.descriptor.name, item.name
                );
                self.error(
                    "corrupted-secret",
                    Some(&item.host),
                    message,
                    format!("issue a secret without `{}`", trap.text),
                );
            }
        }
    }

    /// The programs that hooks and shims need.
    fn programs(&mut self, setup: &Setup, items: &[Item]) {
        for hook in &setup.hooks {
            let [command, args @ ..] = &hook.run.iter().map(|word| Text::parse(word)).collect::<Vec<_>>()[..]
            else {
                continue;
            };
            self.program(
                &hook.subject().to_string(),
                &Server { command: command.clone(), args: args.to_vec(), ..Server::default() },
                None,
                HOOK_WORDS,
            );
        }
        let by_name = |item: &&Item| {
            let is_server = item
                .as_written
                .as_ref()
                .is_some_and(|server| server.command.as_literal() == Some(own_program::PROGRAM));
            is_server
                || item.facts["command"]
                    .as_str()
                    .is_some_and(|line| line.split(' ').next() == Some(own_program::PROGRAM))
        };
        let Workspace { machine, root, .. } = self.workspace;
        if machine.which(own_program::PROGRAM, root).is_some() {
            return;
        }
        for item in items.iter().filter(by_name) {
            self.error(
                "missing-command",
                Some(&item.host),
                "entries call `adapters`, which is not on the PATH",
                "put it there",
            );
        }
    }
}
