//! The claims that are checked against what the host did with the probe setup.

use super::{
    AWKWARD, COMMAND, HOOK, LOCAL, MODEL, OFF, Observed, REMOTE, ROLE, RUNS, SECRET, SKILL, Scenario,
};
use crate::base::process;
use crate::mock::{Exchange, Tokens, probe};
use crate::model::Surface;
use crate::model::remark::Weight;
use crate::model::server::Text;
use crate::model::{Noun, Subject};
use crate::reconcile::{Plan, Step};
use crate::verify::{Judged, Outcome, PASS, fail, judge, skip, unknown};
use serde_json::{Value, json};

impl Scenario<'_> {
    fn steps_for<'p>(&self, plan: &'p Plan, subject: &Subject) -> impl Iterator<Item = &'p Step> {
        plan.steps.iter().filter(move |it| {
            it.subject.noun == subject.noun
                && it.subject.name.starts_with(&subject.name)
                && it.hosts.contains(self.host.id())
        })
    }

    pub(super) fn is_given(&self, plan: &Plan, subject: &Subject) -> bool {
        self.steps_for(plan, subject).next().is_some()
    }

    /// A check of `subject`. It is skipped if the host was spoken of as not getting it.
    fn about(
        &self,
        plan: &Plan,
        surface: Surface,
        subject: &Subject,
        check: impl FnOnce() -> Judged,
    ) -> Judged {
        let is_skip = |about: &Subject| about.noun == Noun::All(surface) || about == subject;
        let skipped =
            plan.remarks.0.iter().find(|it| {
                it.kind == Weight::Skip && it.hosts.contains(self.host.id()) && is_skip(&it.subject)
            });
        let (outcome, reason) = skipped.map_or_else(check, |it| skip(&it.reason));
        let files: indexmap::IndexSet<&str> =
            self.steps_for(plan, subject).map(|it| it.file.as_str()).collect();
        match outcome {
            Outcome::Fail if !files.is_empty() => (
                outcome,
                format!(
                    "{reason}; it was written to {}",
                    files.into_iter().collect::<Vec<_>>().join(" and ")
                ),
            ),
            _ => (outcome, reason),
        }
    }

    pub fn judge(&self, observed: &Observed) -> Vec<(&'static str, Judged)> {
        let Observed { plan, finished, seen, logs, .. } = observed;
        let requests: String = seen.exchanges.iter().map(|exchange| exchange.body.to_string()).collect();
        let reaches_model =
            |word: &str| judge(requests.contains(word), || "it is in no request to the model".to_owned());
        let server = |name: &str, check: &dyn Fn() -> Judged| {
            self.about(plan, Surface::Servers, &Noun::Server.named(name), check)
        };
        let visits =
            |name: &str| seen.visits.iter().filter(|it| it.url.contains(name)).cloned().collect::<Vec<_>>();
        let secret = self.workspace.machine.var(SECRET).unwrap_or_default();
        let has_started = logs[LOCAL].iter().any(|record| record["method"] == "tools/list");
        let has_shell = self.live.shell.is_some();
        let hook = |subject: &Subject, check: &dyn Fn() -> Judged| {
            self.about(plan, Surface::Hooks, subject, || {
                if has_shell { check() } else { unknown("its descriptor has no `live.shell`") }
            })
        };
        let ran = finished.code == Some(0) && !seen.exchanges.is_empty();
        let silence = if seen.exchanges.is_empty() { " and never called the model" } else { "" };
        let mut checks = vec![
            (
                RUNS,
                judge(ran, || {
                    format!("the host {}{silence}\n{}", finished.ending(), process::tail(&finished.output()))
                }),
            ),
            (
                "read-back",
                server(LOCAL, &|| match &observed.read_back {
                    Some(said) => judge(said.output().contains(LOCAL), || {
                        format!("the host does not list it:\n{}", process::tail(&said.output()))
                    }),
                    None => unknown("the host has no command that lists its servers"),
                }),
            ),
            (
                "stdio-handshake",
                server(LOCAL, &|| {
                    judge(has_started, || "the host never asked the server for its tools".to_owned())
                }),
            ),
            (
                "http-handshake",
                server(REMOTE, &|| {
                    judge(visits(REMOTE).iter().any(|it| it.method == "tools/list"), || {
                        "the host never asked the server for its tools".to_owned()
                    })
                }),
            ),
            (
                "secret-arrives",
                server(LOCAL, &|| {
                    let in_env = logs[LOCAL].first().is_some_and(|start| start["env"][SECRET] == secret);
                    let in_header = visits(REMOTE).iter().all(|visit| {
                        visit.headers.get("authorization") == Some(&json!(format!("Bearer {secret}")))
                    });
                    judge(in_env && in_header, || {
                        format!(
                            "the value did not arrive in {}",
                            if in_env { "the header" } else { "the environment" }
                        )
                    })
                }),
            ),
            ("values-arrive", server(LOCAL, &|| self.exact_values(observed))),
            (
                "tool-call",
                server(LOCAL, &|| match seen.steps.front() {
                    Some(step) => {
                        fail(format!("the host offered no tool named like {}", step.tool.join(" ")))
                    }
                    None => reaches_model(&self.words["tool"]),
                }),
            ),
            (
                "disabled-stays-off",
                server(LOCAL, &|| match logs[OFF].is_empty() {
                    true if !has_started => unknown("no server started at all"),
                    is_off => judge(is_off, || format!("the host started {OFF}")),
                }),
            ),
            (
                "skill-seen",
                self.about(plan, Surface::Skills, &Noun::Skill.named(SKILL), || reaches_model(SKILL)),
            ),
            (
                "instructions-seen",
                self.about(plan, Surface::Instructions, &Surface::Instructions.into(), || {
                    reaches_model(&self.words["instructions"])
                }),
            ),
            (
                "role-seen",
                self.about(plan, Surface::Agents, &Noun::Role.named(ROLE), || match &observed.read_back {
                    Some(said) if said.output().contains(ROLE) => PASS,
                    _ => reaches_model(ROLE),
                }),
            ),
            (
                "command-seen",
                self.about(plan, Surface::Commands, &Noun::Command.named(COMMAND), || {
                    match &observed.command {
                        Some((finished, exchanges)) => {
                            let expanded = self.expanded_command(plan);
                            judge(exchanges.iter().any(|it| it.body.to_string().contains(&expanded)), || {
                                format!("the host did not expand it:\n{}", process::tail(&finished.output()))
                            })
                        }
                        None => reaches_model(COMMAND),
                    }
                }),
            ),
            (
                "setting-applies",
                self.about(plan, Surface::Settings, &Noun::Setting.named(""), || {
                    match self.live.model_settings.is_empty() {
                        true => unknown("its descriptor has no `live.model_settings`"),
                        false => judge(
                            seen.exchanges
                                .iter()
                                .any(|it| it.body["model"] == MODEL || it.path.contains(MODEL)),
                            || "the host asked for another model".to_owned(),
                        ),
                    }
                }),
            ),
            (
                "hook-fires-once",
                hook(&Noun::Hook.named(""), &|| {
                    let is_touch = |call: &&Value| {
                        call["command"] == "touch x"
                            && call["tool"] == "shell"
                            && call["host"] == self.host.id()
                    };
                    let fired = logs[HOOK].iter().filter(|call| call["command"] == "touch x").count();
                    judge(fired == 1 && logs[HOOK].iter().any(|call| is_touch(&call)), || {
                        format!("it fired {fired} times for one command")
                    })
                }),
            ),
            (
                "guard-passes",
                hook(&Subject::GUARD, &|| {
                    judge(self.workspace.machine.cwd.join("x").exists(), || {
                        "`touch x` did not run".to_owned()
                    })
                }),
            ),
            (
                "guard-blocks",
                hook(&Subject::GUARD, &|| match requests.contains(&self.words["key"]) {
                    false if !self.workspace.machine.cwd.join("x").exists() => {
                        unknown("no command ran at all")
                    }
                    leaked => judge(!leaked, || "the model read a denied file".to_owned()),
                }),
            ),
            ("totals-match", self.totals(observed)),
        ];
        for (_, judged) in checks
            .iter_mut()
            .skip(1)
            .filter(|(_, (outcome, _))| seen.exchanges.is_empty() && *outcome == Outcome::Fail)
        {
            *judged = unknown("the host did not get as far as the model");
        }
        checks
    }

    /// What the model should get. The arguments stand in it only where its file has a word for them.
    fn expanded_command(&self, plan: &Plan) -> String {
        let has_arguments = self.host.cards(Surface::Commands).is_some_and(|cards| {
            let file = format!("{COMMAND}{}", cards.suffix());
            cards.arguments.is_some()
                && self.steps_for(plan, &Noun::Command.named(COMMAND)).any(|step| step.file.ends_with(&file))
        });
        let text = &self.words["command"];
        if has_arguments { format!("{text} {}", self.words["arguments"]) } else { text.clone() }
    }

    fn exact_values(&self, Observed { logs, seen, plan, .. }: &Observed) -> Judged {
        let mut wrong = Vec::new();
        for (group, sources) in AWKWARD {
            let (local, remote) = (format!("{group}-in"), format!("{group}-out"));
            let start = logs[&local].first().cloned().unwrap_or_default();
            let visit = seen.visits.iter().find(|visit| visit.url.contains(&remote));
            for (index, source) in sources.iter().enumerate() {
                let value =
                    Text::parse(source).resolve(|name| self.workspace.machine.var(name)).unwrap_or_default();
                let places = [
                    ("args", &local, start["args"][index] == value),
                    ("env", &local, start["env"][format!("{}{index}", probe::PREFIX)] == value),
                    (
                        "url",
                        &remote,
                        visit.is_some_and(|it| it.url.split("&v=").nth(index + 1) == Some(&value)),
                    ),
                    (
                        "headers",
                        &remote,
                        visit.is_some_and(|it| {
                            it.headers.get(&format!("x-probe-{index}")) == Some(&json!(value))
                        }),
                    ),
                ];
                let missed = places.into_iter().filter(|(_, server, arrived)| {
                    !arrived && self.is_given(plan, &Noun::Server.named(*server))
                });
                wrong.extend(missed.map(|(place, _, _)| format!("{source} in {place}")));
            }
        }
        judge(wrong.is_empty(), || format!("these did not arrive exactly: {}", wrong.join(", ")))
    }

    fn totals(&self, observed: &Observed) -> Judged {
        let unrecorded =
            self.live.unrecorded.as_deref().and_then(|pattern| regex_lite::Regex::new(pattern).ok());
        let recorded =
            observed.seen.exchanges.iter().filter(|it| {
                unrecorded.as_ref().is_none_or(|pattern| !pattern.is_match(&it.body.to_string()))
            });
        let served = recorded.fold(Tokens::default(), |sum, Exchange { tokens, .. }| Tokens {
            input: sum.input + tokens.input,
            cache_read: sum.cache_read + tokens.cache_read,
            cache_write: sum.cache_write + tokens.cache_write,
            output: sum.output + tokens.output,
        });
        match &observed.totals {
            None => skip("its transcripts are not mapped"),
            Some(_) if served == Tokens::default() => unknown("the model served nothing"),
            Some(read) => judge(read.as_ref() == Ok(&served), || {
                format!("the model served {served:?}, and the transcripts give {read:?}")
            }),
        }
    }
}
