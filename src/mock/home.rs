//! A throwaway home and project in which a real host talks to the mock model.

use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, Result};
use minijinja::context;
use serde_json::{Value, json};

use super::model::MockModel;
use crate::base::machine::Machine;
use crate::base::process::{self, Finished};
use crate::base::template;
use crate::descriptor::{Host, Live, Run};
use crate::document::{Document, Format, value};
use crate::model::Scope;
use crate::place::Workspace;
use crate::run;
use crate::surfaces::probe::{MODEL, ROLE, SECRET};

pub struct MockHome<'a> {
    pub host: &'a Host,
    pub run: &'a Run,
    pub live: &'a Live,
    pub mock: MockModel,
    pub workspace: Workspace,
    /// The names that the templates of `live` have.
    pub context: minijinja::Value,
    pub top: PathBuf,
    _folder: tempfile::TempDir,
}

/// The environment of a throwaway home: nothing of the user's but the PATH.
fn cleared_environment(top: &Path, outer: &Machine) -> Vec<(String, String)> {
    let temporary = top.join("tmp").display().to_string();
    let mut env = vec![("LANG", "C.UTF-8".to_owned()), ("TERM", "dumb".to_owned())];
    env.extend(["TMPDIR", "TEMP", "TMP"].map(|name| (name, temporary.clone())));
    // Windows programs do not start without the last three.
    let kept = ["PATH", "SystemRoot", "ComSpec", "PATHEXT"];
    env.extend(kept.into_iter().filter_map(|name| Some((name, outer.var(name)?.to_owned()))));
    env.into_iter().map(|(name, value)| (name.to_owned(), value)).collect()
}

impl<'a> MockHome<'a> {
    /// With `keep`, its folder outlasts it.
    pub fn new(outer: &Workspace, host: &'a Host, scope: Scope, keep: bool) -> Result<MockHome<'a>> {
        let run = run::headless(host)?;
        let live = host.descriptor.live.as_deref();
        let live = live.with_context(|| {
            format!("the descriptor of {} does not say how to point it at the mock model", host.id())
        })?;
        let folder = tempfile::Builder::new().prefix("adapters-live-").disable_cleanup(keep).tempdir()?;
        let top = dunce::canonicalize(folder.path())?;
        let (home, project) = (top.join("home"), top.join("home/project"));
        std::fs::create_dir(top.join("tmp"))?;
        run::git::mark_as_root(&project)?;
        let mock = MockModel::start()?;
        let context = context!(model_url => mock.url.as_str(), model => MODEL, project => project.to_string_lossy().as_ref());
        let mut env = cleared_environment(&top, &outer.machine);
        env.push((SECRET.to_owned(), super::nonce("secret-")));
        for (name, source) in &live.env {
            env.push((name.clone(), template::render(source, &context)?));
        }
        let machine = Machine::throwaway(home, project.clone(), env).with_own_program()?;
        let root = scope.pick(project, machine.config_dir());
        let workspace = Workspace::new(machine.into(), outer.catalog.clone(), scope, root);
        Ok(MockHome { host, run, live, mock, workspace, context, top, _folder: folder })
    }

    pub fn start(&self, argv: &[String], timeout: Duration) -> Result<Finished> {
        process::run(run::command(argv, &self.workspace.machine)?, timeout)
    }

    /// The arguments that point the host at the mock, and that approve calls to its shell and to `server`.
    pub fn args(&self, server: &str) -> Result<Vec<String>> {
        let context = context!(server, ..self.context.clone());
        template::render_all(&self.live.args, &context)
    }

    pub fn prompt(&self, server: &str, more: &[String], prompt: &str, timeout: Duration) -> Result<Finished> {
        run::start(self.run, &[&self.args(server)?, more].concat(), prompt, &self.workspace.machine, timeout)
    }

    /// Writes what the model was sent, a request to a line, beside the home; and returns it.
    pub fn save_requests(&self) -> Result<String> {
        let requests: String =
            self.mock.seen().exchanges.iter().map(|exchange| format!("{}\n", exchange.body)).collect();
        std::fs::write(self.top.join("requests.jsonl"), &requests)?;
        Ok(requests)
    }

    /// The settings for a manifest that make the host ask for the mock's model.
    pub fn model_settings(&self) -> Result<Value> {
        template::fill(&json!(self.live.model_settings), &self.context)
    }

    /// Writes the files that point the host at the mock and make it trust the project.
    pub fn point_at_the_mock(&self, role_text: &str) -> Result<()> {
        let context = context!(role => ROLE, role_text, ..self.context.clone());
        for (name, keys) in &self.live.files {
            self.merge_into(name, &template::fill(keys, &context)?)?;
        }
        Ok(())
    }

    pub fn merge_into(&self, name: &str, keys: &Value) -> Result<()> {
        let path = self.workspace.machine.absolute(Path::new(name));
        anyhow::ensure!(path.starts_with(&self.top), "{name} is outside the throwaway home");
        let bytes = std::fs::read(&path).unwrap_or_default();
        let document = Document::parse(Format::of_path(name).unwrap_or(Format::Json), &bytes)?;
        let mut merged = document.value();
        value::merge(&mut merged, keys);
        std::fs::create_dir_all(path.parent().context("no folder")?)?;
        Ok(std::fs::write(path, document.rewrite(&merged, &mut Default::default())?)?)
    }
}
