//! Runs a real host in a throwaway home, against the mock model, and sees what it does with our files.

use std::path::Path;
use std::time::Duration;

use anyhow::Result;

use super::scenario::{self, Observed, Scenario};
use super::{Judged, Report, fail, plugin, skip, unknown};
use crate::descriptor::Host;
use crate::mock::{MockHome, ROLE};
use crate::model::Noun;
use crate::model::Scope;
use crate::place::Workspace;
use crate::run;
use crate::workspace::Request;

#[derive(Clone, Debug)]
pub struct LiveOptions {
    /// For each start of the host.
    pub timeout: Duration,
    /// Apply with `hosts: all`, so that the host also meets the other hosts' files.
    pub among_all: bool,
    /// Keep the throwaway folders.
    pub keep: bool,
}

/// Every check at both scopes. `announce` is told of the host before it is started.
pub fn live(
    workspace: &Workspace,
    host: &Host,
    options: &LiveOptions,
    announce: impl Fn(&str) + Sync,
) -> Result<Report> {
    let mut report = Report { host: host.id().to_owned(), ..Report::default() };
    let machine = &workspace.machine;
    let ready = match (run::headless(host), host.descriptor.live.as_deref()) {
        (Err(error), _) => Err(unknown(error)),
        (Ok(run), _) if machine.which(&run.command[0], &machine.cwd).is_none() => {
            Err(skip("the host is not installed"))
        }
        (_, None) => Err(unknown("its descriptor does not say how to point it at the mock model")),
        (Ok(run), Some(_)) => Ok(run),
    };
    let run = match ready {
        Ok(ready) => ready,
        Err(judged) => {
            Scope::ALL.iter().for_each(|scope| {
                report.add(&format!("{}/{}", scope.name(), scenario::RUNS), judged.clone())
            });
            return Ok(report);
        }
    };
    announce(&format!("starting {}: {}", host.id(), run.command.join(" ")));
    let home = |scope: Scope| {
        let home = MockHome::new(workspace, host, scope, options.keep)?;
        if options.keep {
            announce(&format!("keeping {}", home.top.display()));
        }
        anyhow::Ok(home)
    };
    let trial = |scope: Scope| checks(&home(scope)?, options);
    let has_layout = host.descriptor.plugins.as_ref().is_some_and(|it| it.package.is_some());
    let (project, user, plugin) = std::thread::scope(|threads| {
        let user = threads.spawn(|| trial(Scope::User));
        let plugin = threads.spawn(|| {
            if has_layout { plugin::checks(&home(Scope::User)?, options.timeout) } else { Ok(Vec::new()) }
        });
        (
            trial(Scope::Project),
            user.join().expect("a trial does not panic"),
            plugin.join().expect("a trial does not panic"),
        )
    });
    for (scope, checks) in [(Scope::Project, project?), (Scope::User, user?), (Scope::User, plugin?)] {
        checks.into_iter().for_each(|(name, judged)| report.add(&format!("{}/{name}", scope.name()), judged));
    }
    report.version = crate::place::detect::detect(host, workspace).version.or_else(|| {
        let said = MockHome::new(workspace, host, Scope::User, false)
            .ok()?
            .start(&[run.command[0].clone(), "--version".to_owned()], options.timeout)
            .ok()
            .filter(|it| it.code == Some(0))?
            .stdout;
        Some(regex_lite::Regex::new(r"\d+\.\d+[\w.+-]*").ok()?.find(&said)?.as_str().to_owned())
    });
    Ok(report)
}

/// One host at one scope.
fn checks(home: &MockHome<'_>, options: &LiveOptions) -> Result<Vec<(&'static str, Judged)>> {
    let scenario = Scenario::new(home);
    scenario.write(options.among_all, &home.model_settings()?)?;
    // A surface that the host has only in the user's files is tried there for a project too.
    let plan = home.workspace.apply(&Request { fallback_user: true, ..Request::default() })?;
    if let Some(remark) =
        plan.remarks.0.iter().find(|remark| remark.kind > crate::model::remark::Weight::Skip)
    {
        return Ok(vec![(scenario::RUNS, fail(format!("the probe setup cannot be applied: {remark}")))]);
    }
    let role = plan
        .steps
        .iter()
        .find(|step| step.subject == Noun::Role.named(ROLE) && step.hosts.contains(home.host.id()));
    let role_text = role.and_then(|step| {
        std::fs::read_to_string(home.workspace.machine.absolute(Path::new(&step.file))).ok()
    });
    home.point_at_the_mock(&role_text.unwrap_or_default())?;
    home.mock.script(scenario.steps()?);
    let finished = home.prompt(scenario::LOCAL, &[], "Use your tools, then say done.", options.timeout)?;
    if run::wants_login(home.run, &finished) {
        return Ok(vec![(scenario::RUNS, skip("the host needs a login"))]);
    }
    let seen = home.mock.seen();
    let totals = scenario.recorded_tokens();
    let started = scenario.logs();
    home.mock.script(Vec::new());
    let command = scenario
        .command_line(&plan)?
        .split_last()
        .map(|(prompt, args)| home.prompt(scenario::LOCAL, args, prompt, options.timeout))
        .transpose()?;
    let read_back = (!home.live.read_back.is_empty())
        .then(|| home.start(&home.live.read_back, options.timeout))
        .transpose()?;
    if options.keep {
        home.save_requests()?;
    }
    let command =
        command.map(|finished| (finished, home.mock.seen().exchanges.split_off(seen.exchanges.len())));
    Ok(scenario.judge(&Observed { plan, finished, seen, logs: started, totals, command, read_back }))
}
