//! Six levels for each host and server of the user's own setup. Each is judged on its own evidence.

use std::time::Duration;

use anyhow::{Result, bail};
use serde_json::Value;

use super::agent::agent;
use super::client::{Choose, Contact, contact};
use super::{Judged, Outcome, PASS, Report, fail, skip, unknown};
use crate::base::diagnostics::Usage;
use crate::base::{process, secrets};
use crate::descriptor::Host;
use crate::model::Surface;
use crate::model::remark::{Remark, Weight};
use crate::model::server::{Server, Transport};
use crate::model::{Noun, Subject};
use crate::place::Workspace;
use crate::reconcile::{Action, Plan, Step};
use crate::runtime::mcp::describe_fetching;
use crate::workspace::Request;
use crate::workspace::inventory::inventory_of;

const AFTER_WRITING: [&str; 4] = ["handshake", "tool-call", "agent-answer", "agent-image"];

/// How far to go.
#[derive(Clone, Debug, Default)]
pub struct Levels {
    /// Only these servers.
    pub servers: Vec<String>,
    /// The tool to call. Empty picks one that is marked read-only and needs no arguments.
    pub call: Option<String>,
    pub arguments: Value,
    /// Ask the host's agent too, which spends tokens.
    pub agent: bool,
    /// What only the tool's text holds.
    pub nonce: Option<String>,
    /// What only the tool's image shows.
    pub image_nonce: Option<String>,
    pub timeout: Duration,
    pub agent_timeout: Duration,
}

/// `announce` is told of each program before it is started, and of each address before it is called.
pub fn levels(
    workspace: &Workspace,
    request: &Request,
    options: &Levels,
    announce: impl Fn(&str),
) -> Result<Vec<Report>> {
    let ledger = workspace.ledger(false)?;
    let (setup, _) = workspace.setup(request, &ledger)?;
    let names = || setup.servers.iter().map(|wanted| wanted.server.name.as_str());
    if let Some(name) = options.servers.iter().find(|name| names().all(|known| known != *name)) {
        bail!(Usage(format!(
            "unknown server `{name}`; {}",
            crate::base::diagnostics::suggest(name, names())
        )));
    }
    let ids = workspace.hosts_for(request, &setup, &ledger)?;
    let plan = workspace.plan_apply(request, false)?;
    let (items, _) =
        inventory_of(&[Surface::Servers], workspace, &ids, &workspace.root, request.fallback_user)?;

    // A server is contacted once, however many hosts have it, unless a host's file says otherwise.
    let mut distinct: Vec<Server> = Vec::new();
    let mut rows = Vec::new();
    for host in ids.iter().filter_map(|id| workspace.catalog.get(id)) {
        let start = rows.len();
        let own = Share::of(&plan, host);
        let winners: Vec<_> = items.iter().filter(|it| it.wins && it.host == host.id()).collect();
        for wanted in setup.servers.iter().filter(|it| it.is_for(host.id())) {
            let name = &wanted.server.name;
            if !options.servers.is_empty() && !options.servers.contains(name) {
                continue;
            }
            let mut report = own.written(Some(name));
            let on_disk = winners.iter().find(|it| it.name == *name);
            let edited = on_disk
                .and_then(|item| item.server.as_ref())
                .filter(|_| report.checks["written"] == Outcome::Fail);
            let server = edited.unwrap_or(&wanted.server);
            let is_off = server.disabled || report.checks["written"] == Outcome::Skip;
            let index = (!is_off)
                .then(|| distinct.iter().position(|known| known == server).unwrap_or(distinct.len()));
            distinct.extend((index == Some(distinct.len())).then(|| server.clone()));
            let reason = if server.disabled { "it is switched off" } else { "the host does not get it" };
            AFTER_WRITING.iter().filter(|_| is_off).for_each(|level| report.add(level, skip(reason)));
            rows.push((host, report, index));
        }
        if rows.len() == start {
            let mut report = own.written(None);
            AFTER_WRITING.iter().for_each(|level| report.add(level, unknown("the host has no server")));
            rows.push((host, report, None));
        }
    }

    for server in &distinct {
        describe_fetching(server).iter().chain([&describe(server)]).for_each(|line| announce(line));
    }
    let choose = |tools: &[Value]| {
        let is_safe = |tool: &&Value| {
            tool["annotations"]["readOnlyHint"] == true
                && tool["inputSchema"]["required"].as_array().is_none_or(Vec::is_empty)
        };
        let wanted = options.call.as_ref()?;
        let tool = if wanted.is_empty() {
            tools.iter().find(is_safe)
        } else {
            tools.iter().find(|tool| tool["name"] == *wanted)
        }?;
        Some((tool["name"].as_str()?.to_owned(), options.arguments.clone()))
    };
    let contacts = contact_all(workspace, &distinct, options.timeout, &choose)?;
    let is_offered = contacts.iter().any(|contact| contact.call.is_some());
    for (host, report, index) in &mut rows {
        let Some(contact) = index.map(|index| &contacts[index]) else { continue };
        report.add("handshake", contact.tools.as_ref().map_or_else(|why| failure(contact, why), |_| PASS));
        report.add("tool-call", tool_call(contact, options, is_offered));
        let [answer, image] =
            agent(workspace, host, report.server.as_deref().unwrap_or_default(), contact, options, &announce);
        report.add("agent-answer", answer);
        report.add("agent-image", image);
    }
    Ok(rows.into_iter().map(|(_, report, _)| report).collect())
}

/// The tools of each server, or why it could not be asked.
pub fn list_tools(
    workspace: &Workspace,
    servers: &[Server],
    timeout: Duration,
) -> Result<Vec<Result<Vec<Value>, String>>> {
    Ok(contact_all(workspace, servers, timeout, &|_| None)?
        .into_iter()
        .map(|contact| contact.tools)
        .collect())
}

fn contact_all(
    workspace: &Workspace,
    servers: &[Server],
    timeout: Duration,
    choose: Choose<'_>,
) -> Result<Vec<Contact>> {
    let each = servers.iter().map(|server| contact(server, workspace, timeout, choose));
    process::block_on(async {
        tokio::select! {
            contacts = futures::future::join_all(each) => Ok(contacts),
            () = process::interrupted() => bail!("interrupted"),
        }
    })
}

pub fn describe(server: &Server) -> String {
    if server.transport != Transport::Stdio {
        return format!("connecting to {}: {}", server.name, secrets::mask("", &server.url.to_string()));
    }
    let words: Vec<String> =
        [&server.command].into_iter().chain(&server.args).map(ToString::to_string).collect();
    format!("starting {}: {}", server.name, secrets::mask_line(&words.join(" ")))
}

/// What a plan says of one host.
struct Share<'a> {
    host: &'a Host,
    steps: Vec<&'a Step>,
    remarks: Vec<&'a Remark>,
}

impl<'a> Share<'a> {
    fn of(plan: &'a Plan, host: &'a Host) -> Share<'a> {
        let steps = plan.steps.iter().filter(|step| step.hosts.contains(host.id())).collect();
        let remarks = plan.remarks.0.iter().filter(|remark| remark.hosts.contains(host.id())).collect();
        Share { host, steps, remarks }
    }

    /// The first two levels, for one server or else for all that the host gets.
    fn written(&self, server: Option<&String>) -> Report {
        let subject = server.map(|name| Noun::Server.named(name));
        let is_about = |about: &Subject| subject.as_ref().is_none_or(|subject| about == subject);
        let steps: Vec<&Step> = self.steps.iter().copied().filter(|step| is_about(&step.subject)).collect();
        let remarks = || self.remarks.iter();
        let skipped = remarks().find(|it| {
            it.kind == Weight::Skip
                && server.is_some()
                && (is_about(&it.subject) || it.subject.noun == Noun::All(Surface::Servers))
        });
        let unreadable = remarks().find(|it| it.kind == Weight::Error);
        let stale = steps.iter().find(|step| !matches!(step.action, Action::Keep | Action::Leave));
        let mut report =
            Report { host: self.host.id().to_owned(), server: server.cloned(), ..Report::default() };
        let shortfall = remarks()
            .find(|it| it.kind == Weight::Conflict && is_about(&it.subject) && self.steps.is_empty());
        let refusal = skipped.filter(|it| is_about(&it.subject)).or(shortfall);
        if refusal.is_some() || skipped.is_some() || steps.is_empty() && unreadable.is_none() {
            let reason = refusal
                .or(skipped)
                .map_or("the manifest gives the host nothing for it", |remark| &remark.reason);
            report.add("generated", if refusal.is_some() { fail(reason) } else { skip(reason) });
            report.add("written", skip(reason));
            return report;
        }
        report.add("generated", if steps.is_empty() { unknown("its file cannot be read") } else { PASS });
        report.add(
            "written",
            match (stale, unreadable.filter(|_| steps.is_empty() || server.is_none())) {
                (Some(step), _) => fail(format!(
                    "{} in {} differs from the manifest; see `adapters plan`",
                    step.subject, step.file
                )),
                (_, Some(error)) => fail(&error.reason),
                _ if steps.iter().any(|step| step.manual) => {
                    unknown("it must be imported in the host's own window")
                }
                _ => PASS,
            },
        );
        report
    }
}

/// A server that wants a login may well work in a host that has one.
fn failure(contact: &Contact, reason: &str) -> Judged {
    if contact.needs_login { unknown(reason) } else { fail(reason) }
}

fn tool_call(contact: &Contact, options: &Levels, is_offered: bool) -> Judged {
    match (&contact.call, options.call.as_deref()) {
        (Some((_, Ok(_))), _) => PASS,
        (Some((tool, Err(why))), _) => failure(contact, &format!("{tool}: {why}")),
        (_, None) => unknown(""),
        _ if contact.tools.is_err() => unknown("there was no handshake"),
        (_, Some("")) => unknown("no tool is marked read-only and takes no arguments; name one with --call"),
        (_, Some(tool)) if is_offered => unknown(format!("it has no tool `{tool}`")),
        (_, Some(tool)) => fail(format!("it has no tool `{tool}`")),
    }
}
