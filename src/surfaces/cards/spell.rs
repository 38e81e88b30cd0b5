//! Writes a card in one host's spelling, and tells what is lost.

use anyhow::{Result, bail};
use minijinja::context;
use minijinja::value::Serde;
use serde_json::{Map, Value};

use super::{hole, matches};
use crate::base::words::word;
use crate::base::{front_matter, template};
use crate::descriptor::Cards;
use crate::document::{Document, Format, value};
use crate::model::Subject;
use crate::model::card::{Card, Tools};
use crate::model::remark::{Remarks, Weight};
use crate::model::{Access, Level, Tool};

/// A card in one host's spelling.
pub struct Spelled {
    pub text: String,
    /// What the host does not get.
    pub dropped: Vec<String>,
    /// Its restriction rests on the model's obedience.
    pub is_advisory: bool,
}

impl Spelled {
    /// Says where the host falls short of the card.
    pub fn tell(&self, host: &str, subject: &Subject, remarks: &mut Remarks) {
        for part in &self.dropped {
            remarks.add(Weight::Note, Some(host), subject, format!("the host does not get {part}"));
        }
        if self.is_advisory {
            let reason = "the host does not enforce its restriction, so its text asks the model to keep it";
            remarks.degraded(host, Level::InstructionBacked, subject, reason);
        }
    }
}

impl Card {
    /// The tools that it may use, once its access is taken into account.
    fn allowed(&self) -> Option<Tools> {
        if self.access != Some(Access::ReadOnly) {
            return self.tools.clone();
        }
        let mut kinds =
            self.tools.clone().map_or([Tool::Read, Tool::Grep, Tool::Glob].into(), |tools| tools.kinds);
        kinds.retain(|kind| !kind.changes_things());
        Some(Tools { kinds, others: Vec::new() })
    }

    /// An error is the reason why the host cannot take it.
    pub fn spell(&self, cards: &Cards, host: &str, is_command: bool) -> Result<Spelled> {
        if !matches(&cards.names, &self.name) {
            bail!("its name must match {}", cards.names.as_deref().unwrap_or_default());
        }
        if let Some(special) = cards.special.iter().find(|special| self.body.contains(*special)) {
            bail!("the host gives `{special}` in its text a meaning of its own");
        }
        let has = |name: &str| cards.shape.values().any(|source| hole(source) == Some(name));
        let mut dropped = Vec::new();
        let model = self.model.clone().filter(|model| has("model") && matches(&cards.models, model));
        dropped.extend(
            (model != self.model && self.model.as_deref() != Some("inherit")).then(|| "its model".to_owned()),
        );

        let allowed = self.allowed();
        let native = |keep: &dyn Fn(&Tool) -> bool| -> indexmap::IndexSet<String> {
            cards.tools.iter().filter(|(kind, _)| keep(kind)).flat_map(|(_, names)| names.clone()).collect()
        };
        let is_allowed = |kind: &Tool| allowed.as_ref().is_none_or(|allowed| allowed.kinds.contains(kind));
        let mut tools = native(&|kind| allowed.is_some() && is_allowed(kind));
        let denied: Vec<String> = native(&|_| true).difference(&native(&is_allowed)).cloned().collect();
        if let Some(allowed) = allowed.as_ref().filter(|_| has("tools")) {
            tools.extend(allowed.others.iter().filter(|_| cards.keeps_tools).cloned());
            let others = allowed.others.iter().filter(|_| !cards.keeps_tools).cloned();
            let lost: Vec<String> = allowed
                .kinds
                .iter()
                .filter(|kind| !cards.tools.contains_key(kind))
                .map(word)
                .chain(others)
                .collect();
            dropped.extend((!lost.is_empty()).then(|| format!("its tools {}", lost.join(", "))));
            anyhow::ensure!(
                !tools.is_empty(),
                "the host has none of its tools, and an empty list would allow them all"
            );
        }
        let lists_tools = has("tools") || has("denied");
        let access = self
            .access
            .or(allowed.as_ref().filter(|it| !lists_tools && it.only_read()).map(|_| Access::ReadOnly));
        let fields = access.and_then(|access| cards.access.get(&access));
        let is_advisory = !lists_tools
            && allowed.is_some()
            && !(cards.enforces_access && fields.is_some() && access == Some(Access::ReadOnly))
            || access == Some(Access::Workspace) && (fields.is_none() || !cards.enforces_access);

        let prompt = match is_command {
            true => self.body_with_arguments(cards.arguments.as_deref(), cards.positional),
            false if is_advisory => self.instructed_body(),
            false => self.body.clone(),
        };
        let context = context!(
            name => self.name.as_str(), description => self.description.clone(), model, tools => Serde(&tools),
            denied => Serde(&denied), hint => self.hint.clone(), globs => Serde(&self.globs), prompt => prompt.as_str(),
        );
        let mut front = template::fill(&Value::Object(cards.shape.clone()), &context)?;
        let (kept, lost): (Map<_, _>, Map<_, _>) =
            self.others.clone().into_iter().partition(|(key, _)| cards.keeps.contains(key));
        dropped.extend(lost.keys().map(|key| format!("its `{key}`")));
        for more in [Some(&kept), fields, self.extra.get(host)].into_iter().flatten() {
            value::merge(&mut front, &Value::Object(more.clone()));
        }
        let text = match Format::of_path(cards.suffix()) {
            Some(format) => Document::create(format, &front)?,
            None => front_matter::join(&front, &cards.bare, &prompt)?,
        };
        Ok(Spelled { text, dropped, is_advisory })
    }
}
