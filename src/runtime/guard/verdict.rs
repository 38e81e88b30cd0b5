//! What the guard decides about a call, and how it says why.

use crate::base::shell::Harm;
use crate::base::words::word;
use crate::model::Scope;
use crate::model::permissions::{Decision, Rule};

/// The rule that decides a call.
pub enum Verdict<'p> {
    Rule {
        rule: &'p Rule,
        scope: Scope,
        /// The manifest that has it.
        file: String,
        /// The command, file, address or tool that it fits.
        what: String,
        /// A host that only compares text would see that it fits.
        is_literal: bool,
    },
    BuiltIn {
        harm: Harm,
        /// The manifest that turns the guard on.
        file: String,
        what: String,
    },
}

impl Verdict<'_> {
    pub fn decision(&self) -> Decision {
        match self {
            Verdict::Rule { rule, .. } => rule.decision,
            Verdict::BuiltIn { .. } => Decision::Deny,
        }
    }

    pub fn rule_name(&self) -> String {
        match self {
            Verdict::Rule { rule, .. } => rule.to_string(),
            Verdict::BuiltIn { harm, .. } => format!("guard: {}", word(harm)),
        }
    }

    /// What was found, which rule fired, and how to change it.
    pub fn reason(&self) -> String {
        match self {
            Verdict::Rule { rule, file, what, .. } => {
                let outcome = match rule.decision {
                    Decision::Allow => "is allowed by",
                    Decision::Ask => "needs the user's approval, by",
                    Decision::Deny => "is denied by",
                };
                format!("{what} {outcome} `{rule}`. The user can change that rule in {file}.")
            }
            Verdict::BuiltIn { harm, file, what } => format!(
                "{what} {}. The user can turn that rule off with `guard: {{ disable: [{}] }}` in {file}.",
                harm.consequence(),
                word(harm)
            ),
        }
    }
}
