//! What an agent may do without asking, must ask for, and may never do.

use std::fmt;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Noun, Subject};
use crate::base::machine::is_user_key;

/// What a rule decides, from the loosest to the strictest.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Decision {
    Allow,
    Ask,
    Deny,
}

impl Decision {
    pub const ALL: [Decision; 3] = [Decision::Allow, Decision::Ask, Decision::Deny];

    pub fn name(self) -> &'static str {
        match self {
            Decision::Allow => "allow",
            Decision::Ask => "ask",
            Decision::Deny => "deny",
        }
    }
}

/// What a rule is about.
#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize, JsonSchema,
)]
#[serde(rename_all = "lowercase")]
pub enum RuleKind {
    #[default]
    Shell,
    Read,
    Write,
    Web,
    Tools,
}

impl RuleKind {
    pub const ALL: [RuleKind; 5] =
        [RuleKind::Shell, RuleKind::Read, RuleKind::Write, RuleKind::Web, RuleKind::Tools];

    pub fn name(self) -> &'static str {
        match self {
            RuleKind::Shell => "shell",
            RuleKind::Read => "read",
            RuleKind::Write => "write",
            RuleKind::Web => "web",
            RuleKind::Tools => "tools",
        }
    }

    pub fn is_about_files(self) -> bool {
        matches!(self, RuleKind::Read | RuleKind::Write)
    }
}

/// One list of rules for every host. The strictest rule that fits a call wins.
#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Permissions {
    /// What runs without a prompt.
    pub allow: RuleLists,
    /// What needs the user's approval each time.
    pub ask: RuleLists,
    /// What never runs.
    pub deny: RuleLists,
}

/// The rules of one decision.
#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct RuleLists {
    /// Whole words at the start of any command in a line, such as `git push`.
    pub shell: Vec<String>,
    /// Files to read, as in `.gitignore`. `~/` starts at the home, and `//` at the root of the disk.
    pub read: Vec<String>,
    /// Files to create, change or delete, written in the same way.
    pub write: Vec<String>,
    /// A host and its subdomains, such as `docs.rs`.
    pub web: Vec<String>,
    /// `SERVER/TOOL`, or `SERVER/*`.
    pub tools: Vec<String>,
}

impl Permissions {
    /// Every list, the loosest first.
    pub fn lists(&self) -> impl Iterator<Item = (Decision, RuleKind, &[String])> {
        Decision::ALL.into_iter().zip([&self.allow, &self.ask, &self.deny]).flat_map(|(decision, lists)| {
            let RuleLists { shell, read, write, web, tools } = lists;
            let lists = RuleKind::ALL.into_iter().zip([shell, read, write, web, tools]);
            lists.map(move |(kind, patterns)| (decision, kind, patterns.as_slice()))
        })
    }
}

/// The key of the manifest that a rule is written under.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum RuleKey {
    #[default]
    Permissions,
    Guard,
    Access,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Rule {
    pub decision: Decision,
    pub kind: RuleKind,
    pub pattern: String,
    /// Files that it leaves out: the patterns with `!` that follow it in its list.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub exceptions: Vec<String>,
    pub key: RuleKey,
}

impl Rule {
    pub fn new(decision: Decision, kind: RuleKind, pattern: &str) -> Rule {
        let pattern = match kind {
            RuleKind::Shell => pattern.split_whitespace().collect::<Vec<_>>().join(" "),
            RuleKind::Web => pattern.trim().to_lowercase(),
            RuleKind::Read | RuleKind::Write | RuleKind::Tools => pattern.trim().to_owned(),
        };
        Rule { decision, kind, pattern, exceptions: Vec::new(), key: RuleKey::Permissions }
    }

    /// The rules of one list. As in `.gitignore`, `!` takes files out of the rules before it.
    pub fn of_list(decision: Decision, kind: RuleKind, patterns: &[String]) -> Vec<Rule> {
        let mut rules: Vec<Rule> = Vec::new();
        for pattern in patterns {
            match pattern.strip_prefix('!').filter(|_| kind.is_about_files()) {
                Some(exception) => {
                    rules.iter_mut().for_each(|rule| rule.exceptions.push(exception.to_owned()))
                }
                None => rules.push(Rule::new(decision, kind, pattern)),
            }
        }
        rules
    }

    /// The rules that a glob of `guard.deny` stands for. There, one slash starts at the root of the disk.
    pub fn of_guard(glob: &str) -> [Rule; 2] {
        let pattern = if glob.starts_with('/') { format!("/{glob}") } else { glob.to_owned() };
        [RuleKind::Read, RuleKind::Write]
            .map(|kind| Rule { key: RuleKey::Guard, ..Rule::new(Decision::Deny, kind, &pattern) })
    }

    /// What `access: read-only` stands for.
    pub fn read_only() -> Rule {
        Rule { key: RuleKey::Access, ..Rule::new(Decision::Deny, RuleKind::Write, "/**") }
    }

    /// A plan and its remarks name a rule's list, so that a hundred rules take one line.
    pub fn subject(&self) -> Subject {
        Noun::Permission.named(format!("{}.{}", self.decision.name(), self.kind.name()))
    }

    /// The server and the tool of a rule about tools.
    pub fn server_and_tool(&self) -> Option<(&str, &str)> {
        self.pattern.split_once('/').filter(|_| self.kind == RuleKind::Tools)
    }
}

/// The rule as the user finds it in the manifest.
impl fmt::Display for Rule {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Rule { decision, kind, pattern, .. } = self;
        match self.key {
            RuleKey::Permissions => write!(f, "permissions.{}.{}: {pattern}", decision.name(), kind.name()),
            RuleKey::Guard => write!(f, "guard.deny: {}", pattern.strip_prefix('/').unwrap_or(pattern)),
            RuleKey::Access => f.write_str("access: read-only"),
        }
    }
}

/// Where a pattern of files starts.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Anchor {
    /// It is a name at any depth.
    Anywhere,
    Project,
    Home,
    /// The root of the disk.
    Absolute,
}

/// A pattern of files, in one form for all the ways to write it. A folder stands for all that is in it.
#[derive(Clone, Debug, PartialEq)]
pub struct PathPattern {
    pub anchor: Anchor,
    pub glob: String,
}

impl PathPattern {
    pub fn parse(pattern: &str) -> PathPattern {
        let starts =
            [("//", Anchor::Absolute), ("~/", Anchor::Home), ("/", Anchor::Project), ("./", Anchor::Project)];
        let marked = starts.iter().find_map(|(start, anchor)| Some((*anchor, pattern.strip_prefix(start)?)));
        let (anchor, glob) = marked.unwrap_or(match pattern.trim_end_matches('/') {
            path if is_user_key(path) && !path.starts_with(['~', '\\']) => (Anchor::Absolute, pattern),
            path if path.contains('/') => (Anchor::Project, pattern),
            _ => (Anchor::Anywhere, pattern),
        });
        match (anchor, glob.strip_suffix('/'), glob.strip_prefix("**/")) {
            (Anchor::Anywhere, Some(folder), _) => {
                PathPattern { anchor: Anchor::Project, glob: format!("**/{folder}/**") }
            }
            (_, Some(folder), _) => PathPattern { anchor, glob: format!("{folder}/**") },
            (Anchor::Project, _, Some(name)) if !name.contains('/') => {
                PathPattern { anchor: Anchor::Anywhere, glob: name.to_owned() }
            }
            _ => PathPattern { anchor, glob: glob.to_owned() },
        }
    }
}

impl fmt::Display for PathPattern {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let start = match self.anchor {
            Anchor::Anywhere => "",
            Anchor::Project if self.glob.contains('/') => "",
            Anchor::Project => "/",
            Anchor::Home => "~/",
            Anchor::Absolute => "//",
        };
        write!(f, "{start}{}", self.glob)
    }
}
