//! Checks how a descriptor spells roles, commands or rules.

use minijinja::Value;
use serde_json::json;

use super::HOLES;
use crate::base::diagnostics::Fault;
use crate::descriptor::{self, PromptFiles};
use crate::surfaces::descriptor_check::DescriptorCheck;

impl<'a> DescriptorCheck<'a> {
    pub fn prompt_files(&mut self, at: &[&str], files: Option<&'a PromptFiles>) {
        let Some(files) = files else { return };
        self.places_at(at, [&files.project, &files.user]);
        let sample = |hole: &str| {
            if ["tools", "denied", "globs"].contains(&hole) { Value::from(vec!["a"]) } else { "a".into() }
        };
        let names = descriptor::context(HOLES.map(|hole| (hole, sample(hole))).into());
        self.templates(at, json!({"shape": files.shape}), &names);
        self.pattern(at, "names", &files.names);
        files.placeholders.keys().for_each(|it| self.pattern(at, "placeholders", &Some(it.clone())));
        self.pattern(at, "models", &files.models);
        let forms = files
            .shell
            .iter()
            .map(|it| ("shell", it, "COMMAND"))
            .chain(files.file.iter().map(|it| ("file", it, "PATH")));
        for (key, form, hole) in forms.chain(files.indexed.keys().map(|it| ("indexed", it, "INDEX"))) {
            if form.split_once(hole).is_none_or(|(open, _)| open.trim().is_empty()) {
                let fault = Fault::new(&[key], format!("`{form}` needs a sign, and then the word {hole}"));
                self.add(at, [fault.hint(format!("for example `@{hole}`"))]);
            }
        }
        if files.suffix().contains(['/', '\\']) {
            let fault = Fault::new(&["suffix"], "a suffix cannot lead into another folder");
            self.add(at, [fault.hint("for example `.md`")]);
        }
        if files.format().is_some() && !json!(files.shape).to_string().contains("prompt") {
            let fault = Fault::new(&["shape"], "this shape has no `prompt`");
            self.add(at, [fault.hint("add a key with \"{{ prompt }}\"")]);
        }
    }
}
