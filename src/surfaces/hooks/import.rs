//! Imports the guard, and the hooks that are in our portable form.

use std::collections::BTreeSet;

use anyhow::{Result, bail, ensure};
use serde_json::{Value, json};

use super::find::FoundHook;
use super::line::Caller;
use super::render::GUARD;
use crate::base::digest::number_value;
use crate::document::value;
use crate::model::Subject;
use crate::model::Surface;
use crate::model::artifact::{Artifact, Content, Slot};
use crate::model::manifest::{Guard, Hook, Timeout};
use crate::model::setup::Setup;
use crate::reconcile::lock::Record;
use crate::surfaces::hooks::line::HookLine;
use crate::surfaces::importer::Importer;
use crate::surfaces::own_program;

/// True if `artifact` is on the same event and has all that the user may have put in the entry.
fn replaces(artifact: &Artifact, found: &FoundHook) -> bool {
    let (Content::Value(entry), Slot::Item { list, .. }) = (&artifact.content, &artifact.slot) else {
        return false;
    };
    // The command differs with the other hosts, and an id is made from the command.
    let is_generated = |leaf: &Value| {
        leaf.as_str()
            .is_some_and(|it| it == found.command || it.starts_with(&format!("{}-", own_program::PROGRAM)))
    };
    let is_kept = |(at, leaf): &(String, &Value)| is_generated(leaf) || entry.pointer(at) == Some(leaf);
    matches!(&found.slot, Slot::Item { list: own, .. } if own == list)
        && value::scalars(&found.entry).iter().all(is_kept)
}

fn spec(hook: &Hook) -> Value {
    let tool = Some(&hook.tool[..]).filter(|tools| !tools.is_empty());
    let timeout =
        hook.timeout.as_ref().and_then(Timeout::milliseconds).map(|ms| number_value(ms as f64 / 1000.0));
    let mut spec = Value::Null;
    value::merge(&mut spec, &json!({"event": hook.event, "tool": tool, "run": hook.run, "timeout": timeout}));
    spec
}

fn check_unconfined(caller: &Caller) -> Result<()> {
    ensure!(caller.project.is_none(), "it belongs to one project");
    Ok(())
}

impl Importer<'_> {
    pub fn hooks(&mut self) -> Result<()> {
        let already = self.setup.hooks.len();
        for origin in self.origins(Surface::Hooks) {
            let (host, spot) = &origin.readers[0];
            for found in self.finder.hooks(host, spot) {
                if found.entry.is_null() || self.is_ours(&origin.key, &found.slot) {
                    continue;
                }
                match self.take_hook(&found, &[host.id().to_owned()].into(), already) {
                    Ok(subject) => {
                        let fields = Content::Value(found.entry).fields();
                        let record = Record::new(subject, found.slot, origin.hosts(), fields);
                        let format = spot.place.format_of(&spot.key);
                        self.adopt(&origin.key, format, record);
                    }
                    Err(error) => {
                        let file = self.workspace.machine.show(&origin.key);
                        self.leave(&format!("a hook on {} in {file}", found.event), &error);
                    }
                }
            }
        }
        let new: Vec<Value> = self.setup.hooks[already..].iter().map(spec).collect();
        new.into_iter().for_each(|spec| self.list("hooks", spec));
        Ok(())
    }

    /// Makes the setup stand for `found`, and returns its subject. Hooks before `already` stay as they are.
    fn take_hook(&mut self, found: &FoundHook, hosts: &BTreeSet<String>, already: usize) -> Result<Subject> {
        let check =
            |setup: Setup| self.check_written(&super::HooksHandler, &setup, hosts, |it| replaces(it, found));
        if let Some(caller) = found.guard() {
            check_unconfined(&caller)?;
            check(Setup { guard: Some(Guard::default()), ..Setup::default() })?;
            self.manifest[GUARD] = self.manifest.get(GUARD).cloned().unwrap_or(json!({}));
            return Ok(Subject::GUARD);
        }
        let Some((hook, caller)) = HookLine::read(&found.command) else {
            bail!("its program expects this host's own payload");
        };
        check_unconfined(&caller)?;
        let is_same =
            |it: &Hook| (it.event, &it.run, &it.tool[..]) == (hook.event, &hook.run, &hook.tool[..]);
        let index = self.setup.hooks.iter().position(is_same);
        let mut hook = index.map_or(hook, |index| self.setup.hooks[index].clone());
        let check = |hook: &Hook| check(Setup { hooks: vec![hook.clone()], ..Setup::default() });
        if let Err(error) = check(&hook) {
            // Any number in the entry may be its timeout, in seconds or in milliseconds.
            let is_open = hook.timeout.is_none() && index.is_none_or(|index| index >= already);
            let numbers = value::scalars(&found.entry).into_iter().filter_map(|(_, leaf)| leaf.as_f64());
            hook = numbers
                .flat_map(|number| [number, number / 1000.0])
                .map(Timeout::Seconds)
                .filter(|timeout| is_open && timeout.suits_a_hook())
                .map(|timeout| Hook { timeout: Some(timeout), ..hook.clone() })
                .find(|hook| check(hook).is_ok())
                .ok_or(error)?;
        }
        let subject = hook.subject();
        match index {
            Some(index) => self.setup.hooks[index] = hook,
            None => self.setup.hooks.push(hook),
        }
        Ok(subject)
    }
}
