//! Checks how a descriptor spells subagents, commands or scoped rules.

use minijinja::Value;
use serde_json::json;

use super::HOLES;
use crate::base::diagnostics::Fault;
use crate::descriptor::{self, Cards};
use crate::document::Format;
use crate::surfaces::descriptor_check::DescriptorCheck;

impl<'a> DescriptorCheck<'a> {
    pub fn cards(&mut self, at: &[&str], cards: Option<&'a Cards>) {
        let Some(cards) = cards else { return };
        self.places_at(at, [&cards.project, &cards.user]);
        let sample = |hole: &str| {
            if ["tools", "denied", "globs"].contains(&hole) { Value::from(vec!["a"]) } else { "a".into() }
        };
        let names = descriptor::context(HOLES.map(|hole| (hole, sample(hole))).into());
        self.templates(at, json!({"shape": cards.shape}), &names);
        self.pattern(at, "names", &cards.names);
        self.pattern(at, "models", &cards.models);
        if cards.suffix().contains(['/', '\\']) {
            let fault = Fault::new(&["suffix"], "a suffix cannot lead into another folder");
            self.add(at, [fault.hint("for example `.md`")]);
        }
        if Format::of_path(cards.suffix()).is_some() && !json!(cards.shape).to_string().contains("prompt") {
            let fault = Fault::new(&["shape"], "this shape has no `prompt`");
            self.add(at, [fault.hint("add a key with \"{{ prompt }}\"")]);
        }
    }
}
