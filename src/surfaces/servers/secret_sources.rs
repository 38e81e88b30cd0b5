//! The manifest's `secrets:`, checked and handed to the servers that refer to them.

use std::collections::BTreeMap;
use std::path::Path;

use anyhow::{Context, Result, bail, ensure};
use indexmap::IndexMap;
use serde_json::{Value, json};

use super::load::time_fault;
use crate::base::diagnostics::Fault;
use crate::base::digest::number_value;
use crate::base::dotenv;
use crate::base::machine::Machine;
use crate::base::{files, secrets};
use crate::model::credentials::SecretSource;
use crate::model::finding::{Finding, FindingKind};
use crate::model::manifest::SecretSpec;
use crate::model::server::{Folder, Server, Text, name_length};
use crate::surfaces::loader::Loader;

fn convert(name: &str, spec: &SecretSpec) -> Result<SecretSource, Fault> {
    let whole = |message: &str, hint: &str| Err(Fault::new::<&str>(&[], message).at_key().hint(hint));
    if name.is_empty() || name_length(name) != name.len() || Folder::named(name).is_some() {
        return whole("this is not a variable's name", "use letters, digits and `_`, as in `${NAME}`");
    }
    let timeout_ms = spec.timeout.as_ref().map(|it| it.milliseconds().ok_or_else(time_fault)).transpose()?;
    match (&spec.run[..], &spec.file) {
        ([], Some(_)) if timeout_ms.is_some() => {
            Err(Fault::new(&["timeout"], "a file has no `timeout`").hint("it limits `run`"))
        }
        ([], Some(file)) if !file.trim().is_empty() => Ok(SecretSource::File(Text::parse(file))),
        ([program, ..], None) if !program.trim().is_empty() => Ok(SecretSource::Command {
            argv: spec.run.iter().map(|word| Text::parse(word)).collect(),
            timeout_ms,
        }),
        _ => whole(
            "a secret needs either `run` or `file`",
            "write `{ run: [gh, auth, token] }` or `{ file: .env }`",
        ),
    }
}

/// A secret as the manifest spells it.
pub fn to_spec(source: &SecretSource) -> Value {
    match source {
        SecretSource::File(path) => json!({"file": path.to_string()}),
        SecretSource::Command { argv, timeout_ms } => {
            let mut spec = json!({"run": argv.iter().map(Text::to_string).collect::<Value>()});
            if let Some(ms) = timeout_ms {
                spec["timeout"] = number_value(*ms as f64 / 1000.0);
            }
            spec
        }
    }
}

/// The first of `secrets` that these words of a command line refer to.
fn first_secret<'a>(words: &'a [Text], secrets: &BTreeMap<String, SecretSource>) -> Option<&'a str> {
    words.iter().flat_map(Text::variables).map(|(name, _)| name).find(|name| secrets.contains_key(*name))
}

/// A secret may stand in a server's `env`, `url`, `headers` and `oauth`, and nowhere that others can read.
fn exposures(server: &Server) -> Vec<Fault> {
    let places = [
        ("command", std::slice::from_ref(&server.command)),
        ("args", &server.args),
        ("cwd", server.cwd.as_slice()),
        ("env_file", server.env_file.as_slice()),
    ];
    let fault = |(key, words): (&str, &[Text])| {
        let name = first_secret(words, &server.secrets)?;
        let message = format!("the secret {name} would show here to every user of the machine");
        Some(Fault::new(&["servers", &server.name, key], message).hint("pass it in `env`"))
    };
    places.into_iter().filter_map(fault).collect()
}

impl Loader<'_> {
    /// Gives each server that is loaded the secrets that it refers to.
    pub fn secrets(&mut self, specs: &IndexMap<String, SecretSpec>) {
        if specs.is_empty() {
            return;
        }
        let mut sources = BTreeMap::new();
        for (name, spec) in specs {
            match convert(name, spec) {
                Ok(source) => drop(sources.insert(name.clone(), source)),
                Err(fault) => self.faults.push(fault.under(&["secrets", name])),
            }
        }
        for wanted in &mut self.setup.servers {
            let used =
                wanted.server.variables(false).into_iter().filter_map(|name| sources.get_key_value(name));
            wanted.server.secrets = used.map(|(name, source)| (name.clone(), source.clone())).collect();
            self.faults.extend(exposures(&wanted.server));
        }
        for (name, source) in &sources {
            if let Some(other) = first_secret(source.texts(), &sources) {
                let fault =
                    Fault::new(&["secrets", name], format!("a secret cannot refer to the secret {other}"));
                self.faults.push(fault.at_key().hint("put both steps in one script"));
            }
            if !self.setup.servers.iter().any(|wanted| wanted.server.secrets.contains_key(name)) {
                self.setup
                    .remarks
                    .note("secrets", format!("no server refers to `${{{name}}}`, so it is never fetched"));
            }
        }
    }
}

/// What would keep the shim from fetching. Nothing is run.
pub fn findings(server: &Server, machine: &Machine, root: &Path) -> Vec<Finding> {
    // An unset variable is a finding of its own.
    let path = |text: &Text| {
        let text = text.filled(|name| Some(Folder::named(name)?.path(machine, root).display().to_string()));
        Some(machine.absolute_or(&text.resolve(|name| machine.var(name)).ok()?))
    };
    let check = |(name, source): (&String, &SecretSource)| {
        let first = path(source.texts().first()?)?;
        if let SecretSource::File(_) = source {
            let error = read_secret(&root.join(first), name).err()?;
            return Some((
                format!("the secret {name} cannot be read: {error:#}"),
                "put it in that file, as NAME=value",
            ));
        }
        let program = first.to_string_lossy();
        let message =
            format!("the secret {name} comes from `{}`, which is not found", secrets::mask("", &program));
        let fix = "install it or put it on the PATH; each argument is an item of its own in `run`";
        machine.which(&program, root).is_none().then_some((message, fix))
    };
    let mut problems: Vec<_> = server.secrets.iter().filter_map(check).collect();
    if let Some(Err(error)) = server.env_file.as_ref().and_then(path).map(|it| read_env_file(&root.join(it)))
    {
        problems.push((
            format!("server {} cannot read its `env_file`: {error:#}", server.name),
            "create that file",
        ));
    }
    problems
        .into_iter()
        .map(|(message, fix)| Finding::new(FindingKind::MissingSecret, message, fix))
        .collect()
}

/// The text of a `.env` file.
pub fn read_env_file(path: &Path) -> Result<String> {
    files::read_text(path, &path.display().to_string())
}

/// The value of `name` in a `.env` file. No error holds a value.
pub fn read_secret(path: &Path, name: &str) -> Result<String> {
    let (text, file) = (read_env_file(path)?, path.display().to_string());
    let found = dotenv::parse(&text).into_iter().rfind(|it| it.name == name);
    let found = found.with_context(|| format!("{file} has no line `{name}=...`"))?;
    let line = text[..found.offset].matches('\n').count() + 1;
    if let Some(doubt) = found.doubt {
        bail!("{file}:{line}: {doubt}");
    }
    ensure!(!found.value.is_empty(), "{file}:{line}: its value is empty");
    Ok(found.value)
}
