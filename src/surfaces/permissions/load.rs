//! Checks a manifest's rules, and gathers them from all the keys that can spell one.

use std::collections::{HashMap, HashSet};

use super::matching::{covers, same_pattern_key};
use crate::base::diagnostics::Fault;
use crate::base::globs::pattern_fault;
use crate::model::Access;
use crate::model::manifest::Manifest;
use crate::model::permissions::{Decision, Rule, RuleKind};
use crate::surfaces::loader::Loader;

/// More than any team keeps, and few enough that comparing each with each stays quick.
const MAX_RULES: usize = 5000;

/// The rules of `permissions` and `guard.deny`, as they are written.
pub fn rules_of(manifest: &Manifest) -> Vec<Rule> {
    let listed =
        manifest.permissions.lists().flat_map(|(decision, kind, it)| Rule::of_list(decision, kind, it));
    let guarded = manifest.guard.iter().flat_map(|guard| &guard.deny).flat_map(|glob| Rule::of_guard(glob));
    listed.chain(guarded).collect()
}

/// What is wrong with a pattern, and how to mend it.
pub fn pattern_problem(kind: RuleKind, pattern: &str) -> Option<(String, &'static str)> {
    let problem = |message: &str, hint| Some((message.to_owned(), hint));
    if pattern.trim().is_empty() || pattern.contains(char::is_control) {
        return problem("a rule must be one line of text", "remove it, or write it on one line");
    }
    let is_name =
        |name: &str| !name.is_empty() && name.chars().all(|c| c.is_alphanumeric() || "-_.".contains(c));
    match kind {
        RuleKind::Shell => match pattern.chars().find(|c| "*?()[]{}<>|&;$`'\"\\".contains(*c)) {
            Some('*') => problem("a shell rule takes no `*`", "write only the first words, as in `git push`"),
            Some(sign) => {
                Some((format!("a shell rule takes no `{sign}`"), "write the first words of one command"))
            }
            None if pattern.split_whitespace().next().is_some_and(|program| program.contains('=')) => {
                problem("a shell rule starts with a program", "leave the variable out")
            }
            None => None,
        },
        RuleKind::Read | RuleKind::Write if pattern.contains('\\') => {
            problem("a pattern of files takes no backslash", "write `/` between folders, on every system")
        }
        RuleKind::Read | RuleKind::Write if pattern.split('/').any(|part| part == "..") => {
            problem("a pattern of files cannot have `..`", "start it with `~/` or `//` to leave the project")
        }
        RuleKind::Read | RuleKind::Write => pattern_fault(pattern)
            .map(|error| (format!("bad glob: {error}"), "write one such as `secrets/**`")),
        RuleKind::Web if is_name(pattern.trim()) && !pattern.starts_with('.') => None,
        RuleKind::Web => {
            problem("this is not a host's name", "write one such as `docs.rs`; it covers its subdomains")
        }
        RuleKind::Tools => match pattern.trim().split_once('/') {
            Some((server, tool)) if is_name(server) && (is_name(tool) || tool == "*") => None,
            _ => problem("this does not name a tool", "write SERVER/TOOL, or SERVER/*"),
        },
    }
}

/// Why `rule` contradicts what the manifest says of a server's tools or of `access`.
fn contradiction(rule: &Rule, manifest: &Manifest) -> Option<String> {
    if rule.decision == Decision::Deny {
        return None;
    }
    if rule.kind == RuleKind::Write && manifest.access == Some(Access::ReadOnly) {
        return Some("access: read-only".to_owned());
    }
    let (server, tool) = rule.server_and_tool().filter(|(_, tool)| *tool != "*")?;
    let tools = &manifest.servers.get(server)?.tools;
    if tools.deny.iter().any(|denied| denied == tool) {
        return Some(format!("servers.{server}.tools.deny: {tool}"));
    }
    let is_left_out = tools.allow.as_ref().is_some_and(|offered| !offered.iter().any(|it| it == tool));
    is_left_out.then(|| format!("servers.{server}.tools.allow"))
}

impl Loader<'_> {
    pub fn permissions(&mut self, manifest: &Manifest) {
        if manifest.permissions.lists().map(|(_, _, patterns)| patterns.len()).sum::<usize>() > MAX_RULES {
            let fault = Fault::new(&["permissions"], format!("there are more than {MAX_RULES} rules"));
            return self.faults.push(fault.at_key().hint("a shorter rule covers all that start with it"));
        }
        let mut rules = rules_of(manifest);
        self.check_rules(manifest, &rules);
        let mut seen = HashSet::new();
        rules.retain(|rule| seen.insert((rule.decision, same_pattern_key(rule), rule.exceptions.clone())));

        // A host whose most specific rule wins would otherwise obey the looser one.
        for rule in &rules {
            match rules.iter().find(|other| other.decision > rule.decision && covers(other, rule)) {
                Some(stricter) => {
                    let reason = format!("`{}` has no effect, because `{stricter}` covers it", rule.pattern);
                    self.setup.remarks.note(rule.subject(), reason);
                }
                None => self.setup.permissions.push(rule.clone()),
            }
        }
        self.deny_own_servers_tools();
    }

    fn check_rules(&mut self, manifest: &Manifest, rules: &[Rule]) {
        // The rules come in order of strictness, so the strictest of each pattern is the one that stays.
        let strictest: HashMap<_, &Rule> = rules.iter().map(|rule| (same_pattern_key(rule), rule)).collect();
        for (decision, kind, patterns) in manifest.permissions.lists() {
            for (index, pattern) in patterns.iter().enumerate() {
                let at = ["permissions", decision.name(), kind.name(), &index.to_string()].map(String::from);
                let rule = Rule::new(decision, kind, pattern);
                let twin = strictest.get(&same_pattern_key(&rule)).filter(|twin| twin.decision > decision);
                if let Some((message, hint)) = pattern_problem(kind, pattern) {
                    self.faults.push(Fault::new(&at, message).hint(hint));
                } else if let Some(other) = twin.map(ToString::to_string).or(contradiction(&rule, manifest)) {
                    let fault = Fault::new(&at, format!("this clashes with `{other}`"));
                    self.faults.push(fault.hint("remove one of the two"));
                }
            }
        }
    }

    /// Finds a setting that undoes `access`. The settings must have been loaded.
    pub fn check_access(&mut self) {
        let Some(access) = self.setup.access else { return };
        for setting in &self.setup.settings {
            let catalogue = self.catalog.get(&setting.host).and_then(|it| it.descriptor.settings.as_deref());
            let needed = catalogue.and_then(|it| it.access.get(&access)?.get(&setting.key));
            if needed.is_some_and(|needed| contradicts(needed, &setting.value)) {
                let message = format!("this clashes with the setting `{}` of {}", setting.key, setting.host);
                self.faults.push(Fault::new(&["access"], message).hint("remove one of the two"));
            }
        }
    }

    /// A denied tool of the manifest's own server is the same as one under that server's `tools.deny`.
    fn deny_own_servers_tools(&mut self) {
        let denied = self.setup.permissions.iter().filter(|rule| rule.decision == Decision::Deny);
        for (name, tool) in denied.filter_map(Rule::server_and_tool).filter(|(_, tool)| *tool != "*") {
            for wanted in self.setup.servers.iter_mut().filter(|wanted| wanted.server.name == name) {
                if !wanted.server.deny.iter().any(|known| known == tool) {
                    wanted.server.deny.push(tool.to_owned());
                }
            }
        }
    }
}

/// True if one setting cannot have both values. Lists add up, and so do maps.
fn contradicts(needed: &serde_json::Value, given: &serde_json::Value) -> bool {
    match (needed.as_object(), given.as_object()) {
        (Some(needed), Some(given)) => {
            needed.iter().any(|(key, inner)| given.get(key).is_some_and(|it| contradicts(inner, it)))
        }
        _ => !needed.is_array() && needed != given,
    }
}
