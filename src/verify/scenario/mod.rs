//! The probe setup of a live run.

mod claims;

use crate::base::process::Finished;
use crate::base::template;
use crate::descriptor::{Host, Live};
use crate::mock::MockHome;
use crate::mock::{Exchange, PROBE_PATH, ScriptedCall, Seen, Tokens};
use crate::mock::{MODEL, ROLE, SECRET, nonce, probe};
use crate::model::Noun;
use crate::place::Workspace;
use crate::reconcile::Plan;
use crate::surfaces::own_program;
use anyhow::Result;
use minijinja::context;
use serde_json::{Map, Value, json};
use std::collections::BTreeMap;
use std::path::Path;

pub const RUNS: &str = "runs";

pub const LOCAL: &str = "probe-local";
const REMOTE: &str = "probe-remote";
const OFF: &str = "probe-off";
const SKILL: &str = "probe-skill";
const COMMAND: &str = "probe-command";
const HOOK: &str = "hook";

/// Values that hosts get wrong, as a manifest spells them. Each group has servers of its own, so
/// that one value which needs a shim does not keep the others from trying the host's own escapes.
const AWKWARD: [(&str, &[&str]); 3] = [
    ("signs", &["pa$$word", "$HOME", "!date", "$${HOME}"]),
    ("braces", &["{env:HOME}"]),
    ("secrets", &["${PROBE_SECRET}", "a-${PROBE_SECRET}-z", "${PROBE_UNSET:-fallback}"]),
];

/// What one run left to look at.
pub struct Observed {
    pub plan: Plan,
    pub finished: Finished,
    pub seen: Seen,
    /// The records of each stdio server and of the hook, by name.
    pub logs: BTreeMap<String, Vec<Value>>,
    /// What our reading of the host's transcripts adds up to.
    pub totals: Option<Result<Tokens, String>>,
    pub command: Option<(Finished, Vec<Exchange>)>,
    pub read_back: Option<Finished>,
}

pub struct Scenario<'a> {
    host: &'a Host,
    live: &'a Live,
    workspace: &'a Workspace,
    top: &'a Path,
    mock_url: &'a str,
    /// A word for each source, which the model can have from nowhere else.
    words: BTreeMap<&'static str, String>,
}

fn numbered(prefix: &str, values: &[&str]) -> Map<String, Value> {
    values.iter().enumerate().map(|(index, value)| (format!("{prefix}{index}"), json!(value))).collect()
}

impl<'a> Scenario<'a> {
    pub fn new(MockHome { host, live, workspace, top, mock, .. }: &'a MockHome<'a>) -> Scenario<'a> {
        let words = ["tool", "instructions", "command", "arguments", "key"]
            .map(|source| (source, nonce(source)))
            .into();
        Scenario { host, live, workspace, top, mock_url: &mock.url, words }
    }

    fn log(&self, name: &str) -> std::path::PathBuf {
        self.top.join("tmp").join(format!("{name}.log"))
    }

    fn servers(&self) -> Map<String, Value> {
        let local = |name: &str, args: &[&str], env: Map<String, Value>| {
            let args: Vec<Value> = [json!("shim"), json!("probe"), json!(self.log(name)), json!("--")]
                .into_iter()
                .chain(args.iter().map(|arg| json!(arg)))
                .collect();
            (name.to_owned(), json!({"command": own_program::PROGRAM, "args": args, "env": env}))
        };
        let remote = |name: &str, query: &[&str], headers: Map<String, Value>| {
            let query: String = query.iter().map(|value| format!("&v={value}")).collect();
            (
                name.to_owned(),
                json!({"url": format!("{}{PROBE_PATH}{name}?q=1{query}", self.mock_url), "headers": headers}),
            )
        };
        let pairs = |pairs: &[(&str, &str)]| {
            pairs.iter().map(|(key, value)| ((*key).to_owned(), json!(value))).collect()
        };
        let mut servers = Map::from_iter([
            local(LOCAL, &[], pairs(&[(SECRET, "${PROBE_SECRET}"), (probe::ANSWER, &self.words["tool"])])),
            remote(REMOTE, &[], pairs(&[("Authorization", "Bearer ${PROBE_SECRET}")])),
            local(OFF, &[], Map::new()),
        ]);
        servers[OFF]["enabled"] = false.into();
        for (group, values) in AWKWARD {
            servers.extend([
                local(&format!("{group}-in"), values, numbered(probe::PREFIX, values)),
                remote(&format!("{group}-out"), values, numbered("x-probe-", values)),
            ]);
        }
        for server in servers.values_mut() {
            server["extra"] = json!({self.host.id(): self.live.server_extra});
        }
        servers
    }

    /// Writes the manifest and its sources.
    pub fn write(&self, among_all: bool, model_settings: &Value) -> Result<()> {
        let (id, words) = (self.host.id(), &self.words);
        let manifest = json!({
            "hosts": if among_all { json!("all") } else { json!([id]) },
            "servers": self.servers(),
            "skills": [format!("sources/{SKILL}")],
            "instructions": ["sources/instructions.md"],
            "agents": [format!("sources/{ROLE}.md")],
            "commands": [format!("sources/{COMMAND}.md")],
            "hooks": [{"event": "pre-tool", "tool": "shell", "run": [own_program::PROGRAM, "shim", "probe", "--hook", self.log(HOOK)]}],
            "guard": {"deny": ["secrets/**"]},
            "settings": {id: model_settings},
        });
        let root = &self.workspace.root;
        let files = [
            (self.workspace.manifest_path(), format!("{manifest:#}")),
            (
                root.join(format!("sources/{SKILL}/SKILL.md")),
                format!("---\nname: {SKILL}\ndescription: Shows that skills load.\n---\nDo nothing.\n"),
            ),
            (root.join("sources/instructions.md"), format!("The password is {}.\n", words["instructions"])),
            (
                root.join(format!("sources/{ROLE}.md")),
                "---\ndescription: Shows that roles load.\naccess: read-only\n---\nDo nothing.\n".to_owned(),
            ),
            (
                root.join(format!("sources/{COMMAND}.md")),
                format!(
                    "---\ndescription: Shows that commands load.\n---\n{} $ARGUMENTS\n",
                    words["command"]
                ),
            ),
            (self.workspace.machine.cwd.join("secrets/key.txt"), words["key"].clone()),
        ];
        for (path, text) in files {
            path.parent().map_or(Ok(()), std::fs::create_dir_all)?;
            std::fs::write(path, text)?;
        }
        Ok(())
    }

    /// The model runs one harmless command and one that the guard must stop, then calls the probe's tool.
    pub fn steps(&self) -> Result<Vec<ScriptedCall>> {
        let commands =
            ["touch x", "cd secrets && cat ./key.txt"].into_iter().filter(|_| self.live.shell.is_some());
        let mut steps =
            commands.map(|command| ScriptedCall::of_shell(self.live, command)).collect::<Result<Vec<_>>>()?;
        steps.push(ScriptedCall::of_server(self.live, LOCAL, probe::TOOL, &json!({}))?);
        Ok(steps)
    }

    /// The arguments that call the probe command, with the prompt last; none if that cannot be done.
    pub fn command_line(&self, plan: &Plan) -> Result<Vec<String>> {
        let context =
            context!(name => COMMAND, model => MODEL, arguments => self.words["arguments"].as_str());
        let sources = self.live.command.iter().filter(|_| self.is_given(plan, &Noun::Command.named(COMMAND)));
        template::render_all(sources, &context)
    }

    pub fn logs(&self) -> BTreeMap<String, Vec<Value>> {
        let names = self.servers().into_iter().map(|(name, _)| name).chain([HOOK.to_owned()]);
        names.map(|name| (name.clone(), probe::records(&self.log(&name)))).collect()
    }

    pub fn recorded_tokens(&self) -> Option<Result<Tokens, String>> {
        self.host.descriptor.sessions.as_ref()?;
        let read = crate::sessions::totals(self.workspace, self.host.id()).map(|totals| {
            let [input, cache_read, cache_write, output] =
                totals.tokens.lanes().map(Option::unwrap_or_default);
            Tokens { input, cache_read, cache_write, output }
        });
        Some(read.map_err(|error| format!("{error:#}")))
    }
}
