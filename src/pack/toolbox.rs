//! A pack's tools, held to their schemas both ways, for an MCP client or a custom agent loop.

use std::fs::File;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use anyhow::{Context, Result, anyhow, ensure};
use serde_json::{Value, json};

use super::python::Python;
use super::{Pack, Tool, locate, without_own_secrets};
use crate::base::diagnostics::{Usage, suggest};
use crate::base::machine::Machine;
use crate::base::{files, secrets};
use crate::place::Workspace;
use crate::runtime::mcp::serve::{self, Tools};
use crate::workspace::packs::Folder;
use crate::workspace::packs::spec::Spec;

const DEFAULT_TIMEOUT: Duration = Duration::from_secs(600);

pub struct Toolbox {
    folder: PathBuf,
    spec: Spec,
    tools: Vec<Tool>,
    /// Values for the parameters that a caller cannot send.
    bound: Value,
    python: Mutex<Python>,
    audit: Option<File>,
    /// How long one call may take.
    pub timeout: Duration,
}

fn conform(schema: &Option<Value>, value: &Value, what: &str) -> Result<()> {
    let Some(schema) = schema else { return Ok(()) };
    let validator = jsonschema::draft202012::new(schema).map_err(|error| anyhow!("{error}"))?;
    let describe = |error: jsonschema::ValidationError<'_>| match error.instance_path().as_str() {
        "" => error.masked().to_string(),
        at => format!("{at}: {}", error.masked()),
    };
    let faults: Vec<String> = validator.iter_errors(value).take(10).map(describe).collect();
    ensure!(faults.is_empty(), "ValueError: the {what} does not fit its schema: {}", faults.join("; "));
    Ok(())
}

impl Toolbox {
    /// None of the pack's code runs before the first call.
    pub fn new(pack: &Pack, workspace: &Workspace) -> Toolbox {
        Toolbox::of(&pack.folder, pack.spec.clone(), &workspace.machine)
    }

    /// Reads `adapter.yaml` alone, so that a fault in a role does not take the tools away. A host
    /// may start in a subfolder, so a relative `folder` is also looked for from the project's root.
    pub fn open(workspace: &Workspace, folder: &Path) -> Result<Toolbox> {
        let from_root = workspace.root.join(folder);
        let real = locate(workspace, folder).or_else(|error| locate(workspace, &from_root).or(Err(error)))?;
        let spec = Folder::new(&real, &folder.to_string_lossy(), &workspace.machine).spec()?;
        Ok(Toolbox::of(&real, spec, &workspace.machine))
    }

    fn of(folder: &Path, spec: Spec, machine: &Arc<Machine>) -> Toolbox {
        let (tools, python) = (spec.exports.tools.clone(), Mutex::new(Python::new(folder, machine)));
        Toolbox {
            folder: folder.to_owned(),
            spec,
            tools,
            bound: json!({}),
            python,
            audit: None,
            timeout: DEFAULT_TIMEOUT,
        }
    }

    /// The learner's tools instead, which work on `candidate`.
    pub(super) fn for_learner(self, candidate: &Path) -> Toolbox {
        let bound = json!({"_adapter": candidate, "_root": self.folder});
        Toolbox { tools: self.spec.evolver_tools.clone(), bound, ..self }
    }

    /// Appends a line of JSON to `log` for each call, with credentials masked.
    pub fn audited(self, log: &Path) -> Result<Toolbox> {
        let real = files::follow(Path::new(""), &std::path::absolute(log)?)?;
        ensure!(!real.starts_with(&self.folder), Usage("the audit log must be outside the pack".to_owned()));
        let mut options = File::options();
        #[cfg(unix)]
        std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
        let opened = std::fs::create_dir_all(real.parent().unwrap_or(&real))
            .and_then(|()| options.create(true).append(true).open(&real));
        Ok(Toolbox { audit: Some(opened.with_context(|| log.display().to_string())?), ..self })
    }

    /// An error is meant for the model to read.
    pub fn call(&self, name: &str, arguments: &Value) -> Result<Value> {
        let result = self.checked_call(name, arguments);
        if let Some(mut log) = self.audit.as_ref() {
            let masked = |value: &Value| secrets::mask_value("", &without_own_secrets(value));
            let (status, key, outcome) = match &result {
                Ok(value) => ("ok", "result", masked(value)),
                Err(error) => ("error", "error", masked(&format!("{error:#}").into())),
            };
            let line = json!({
                "time": jiff::Timestamp::now().to_string(), "pid": std::process::id(),
                "adapter": self.spec.template.id, "version": self.spec.template.version,
                "tool": name, "arguments": masked(arguments), "status": status, key: outcome,
            });
            log.write_all(format!("{line}\n").as_bytes())
                .context("the call was made, but the audit log cannot be written")?;
        }
        result
    }

    fn checked_call(&self, name: &str, arguments: &Value) -> Result<Value> {
        let hint = || suggest(name, self.tools.iter().map(|tool| tool.name.as_str()));
        let tool = self.tools.iter().find(|tool| tool.name == name);
        let tool = tool.with_context(|| format!("ValueError: unknown tool `{name}`; {}", hint()))?;
        conform(&tool.input_schema, arguments, "input")?;
        let mut python = self.python.lock().expect("no holder panics");
        let result = python.call_by_name(&tool.entrypoint, arguments, &self.bound, self.timeout)?;
        conform(&tool.output_schema, &result, "output").map(|()| result)
    }

    /// Serves MCP on stdin and stdout until the client closes them.
    pub fn serve(self) -> Result<()> {
        serve::stdio(Arc::new(self))
    }
}

impl Tools for Toolbox {
    fn is_structured(&self) -> bool {
        true
    }

    fn identity(&self) -> (String, String) {
        (self.spec.name().to_owned(), self.spec.template.version.clone())
    }

    fn list(&self) -> Vec<Value> {
        self.tools.iter().map(Tool::listing).collect()
    }

    fn call(&self, name: &str, arguments: &Value) -> Result<String> {
        Ok(Toolbox::call(self, name, arguments)?.to_string())
    }
}
