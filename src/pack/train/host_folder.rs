//! A fresh workspace in which a host is run once: as the user has it, or against a script.

use std::path::Path;
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use jiff::Timestamp;
use jiff::tz::TimeZone;
use minijinja::context;
use serde_json::{Value, json};

use super::settings::{Actor, Turn};
use super::spending::Spending;
use crate::base::machine::Machine;
use crate::base::template;
use crate::descriptor::Host;
use crate::document::value;
use crate::mock::MockHome;
use crate::mock::{self, Act, ScriptedCall};
use crate::model::Scope;
use crate::model::artifact::Files;
use crate::model::remark::Weight;
use crate::pack::bundle::Bundle;
use crate::pack::deploy;
use crate::pack::tree::{self, Scratch};
use crate::place::Workspace;
use crate::run::{self, HostFailed, RunOptions};
use crate::sessions::{self, By, Prices, Query, Totals};
use crate::workspace::Request;

pub struct HostFolder<'a> {
    actor: &'a Actor,
    host: &'a Host,
    workspace: Workspace,
    model: Model<'a>,
}

enum Model<'a> {
    Real(#[expect(dead_code, reason = "it keeps the folder in being")] Scratch),
    Scripted(Box<MockHome<'a>>),
}

/// What a run said, or why it did not finish; and what it used.
pub struct HostReply {
    pub text: Result<String, String>,
    pub spending: Spending,
}

impl<'a> HostFolder<'a> {
    pub fn new(outer: &'a Workspace, actor: &'a Actor) -> Result<HostFolder<'a>> {
        let host = outer.catalog.find(actor.name())?;
        if actor.script.is_some() {
            let home = MockHome::new(outer, host, Scope::Project, false)?;
            return Ok(HostFolder {
                actor,
                host,
                workspace: home.workspace.clone(),
                model: Model::Scripted(home.into()),
            });
        }
        let scratch = Scratch::holding(&Files::new())?;
        run::git::mark_as_root(&scratch.path)?;
        let machine = Machine::clone(&outer.machine).at(&scratch.path).with_own_program()?.into();
        let workspace = Workspace::new(machine, outer.catalog.clone(), Scope::Project, scratch.path.clone());
        Ok(HostFolder { actor, host, workspace, model: Model::Real(scratch) })
    }

    pub fn path(&self) -> &Path {
        &self.workspace.root
    }

    /// Puts `files` there, and gives the host the pack and the servers. The user's history of writes is not touched.
    pub fn set_up(&self, files: &Files, bundle: Option<&Bundle>, servers: &Value) -> Result<()> {
        let id = self.host.id();
        let mut settings =
            if let Model::Scripted(home) = &self.model { home.model_settings()? } else { json!({}) };
        value::merge(&mut settings, &json!(self.actor.settings));
        tree::write(self.path(), files)?;
        let manifest = json!({"hosts": [id], "servers": servers, "settings": {id: settings}});
        std::fs::write(self.workspace.manifest_path(), format!("{manifest:#}\n"))?;
        // Only a throwaway home may be written to.
        let request = Request { fallback_user: self.actor.script.is_some(), ..Request::default() };
        let plan = match bundle {
            Some(bundle) => deploy::plan(&self.workspace, bundle, &request, self.actor.allow_lossy)?,
            None => self.workspace.plan_apply(&request, false)?,
        };
        let reasons: Vec<String> =
            plan.remarks.0.iter().filter(|it| it.kind > Weight::Skip).map(ToString::to_string).collect();
        ensure!(
            !plan.remarks.fails(false),
            "{id} cannot be set up:\n{}",
            reasons.join("\n").replace("--allow-lossy", "`allow_lossy: true`")
        );
        tree::carry_out(plan.changes)
    }

    /// A script's `tool` is one of `server`'s.
    pub fn run(&self, prompt: &str, server: &str, timeout: Duration) -> Result<HostReply> {
        let mut args = Vec::new();
        if let Model::Scripted(home) = &self.model {
            home.point_at_the_mock("")?;
            let turns = self.actor.script.iter().flatten().map(|turn| played(turn, home, server));
            home.mock.play(turns.collect::<Result<Vec<_>>>()?.concat());
            args = home.args(server)?;
        }
        let access =
            self.actor.access.and_then(|access| self.host.descriptor.run.as_ref()?.access.get(&access));
        args.extend(access.into_iter().flatten().cloned());
        let names = context!(workspace => self.path().to_string_lossy().as_ref());
        args.extend(template::render_all(&self.actor.args, &names)?);
        let started = Timestamp::now();
        let text = match self.workspace.run(
            self.host.id(),
            prompt,
            &RunOptions { timeout, role: None, paths: Vec::new(), args },
        ) {
            Ok(answer) => Ok(answer.text.trim().to_owned()),
            Err(error) => Err(error.downcast::<HostFailed>()?.0),
        };
        Ok(HostReply { text, spending: self.spending(started) })
    }

    /// What the host's transcripts record of this folder, from `since` on.
    fn recorded(&self, since: Timestamp) -> Result<Totals> {
        let query = Query {
            hosts: vec![self.host.id().to_owned()],
            workspace: Some(self.path().to_owned()),
            since: Some(since),
            no_cache: true,
            ..Query::default()
        };
        let prices = Prices::load(&self.workspace.machine, None)?;
        Ok(sessions::read(&self.workspace, &query)?.usage(By::Host, &TimeZone::UTC, &prices).totals)
    }

    fn spending(&self, since: Timestamp) -> Spending {
        let Model::Scripted(home) = &self.model else {
            // A run that left no counted reply has an unknown cost, not none.
            let totals = self.recorded(since).ok().filter(|it| it.replies > 0 && it.uncounted_replies == 0);
            let totals = totals.unwrap_or_default();
            return Spending::of_call(totals.tokens.total(), totals.cost_usd);
        };
        let total = |mock::Tokens { input, cache_read, cache_write, output }| {
            input + cache_read + cache_write + output
        };
        Spending::of_call(Some(home.mock.seen().exchanges.iter().map(|it| total(it.tokens)).sum()), Some(0.0))
    }
}

/// A turn of the settings is several of the mock's where the host has to load a tool first.
fn played(turn: &Turn, home: &MockHome<'_>, server: &str) -> Result<Vec<mock::Turn>> {
    let acts = match (&turn.shell, &turn.tool) {
        (Some(line), _) => vec![Act::Call(ScriptedCall::of_shell(home.live, line)?)],
        (_, Some(tool)) => {
            let calls = ScriptedCall::of_server(home.live, server, tool, &json!(turn.arguments))?;
            calls.into_iter().map(Act::Call).collect()
        }
        _ => vec![Act::Say(turn.say.clone().context("a turn does nothing")?)],
    };
    let when: Vec<_> =
        turn.when.iter().map(|source| regex_lite::Regex::new(source)).collect::<Result<_, _>>()?;
    Ok(acts.into_iter().map(|act| mock::Turn { when: when.clone(), act }).collect())
}
