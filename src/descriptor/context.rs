//! The `context:` block of a descriptor: what a host lists for its model before the first prompt.

use schemars::JsonSchema;
use serde::Deserialize;

use super::Host;
use crate::model::Surface;

/// What a host lists for its model, by name and description. What is left out here is sent only on demand.
/// A limit on an instruction file is that place's `limit`.
#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Budgets {
    /// Skills.
    pub skills: Option<ListBudget>,
    /// Commands. They follow the skills in one list, and so get what the skills leave of `total_bytes`.
    pub commands: Option<ListBudget>,
    /// Subagents.
    pub agents: Option<ListBudget>,
    /// Of several instruction files with the same text, the host sends one.
    pub drops_repeats: bool,
    /// The host follows `@` imports, and sends such a file again although it has sent it already.
    pub repeats_imports: bool,
}

/// How much of a list the host sends.
#[derive(Clone, Copy, Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct ListBudget {
    /// The most characters of one description. With 0, only names are sent.
    pub description_chars: Option<usize>,
    /// The most bytes of the whole list. Once they are used up, an entry has only its name.
    pub total_bytes: Option<usize>,
    /// What the host's own wording adds to each entry that has a description, which counts towards that.
    pub entry_bytes: usize,
}

impl Host {
    /// `None` if the host does not list that surface. One whose budgets were never measured is taken
    /// to list its skills and subagents whole.
    pub fn list_budget(&self, surface: Surface) -> Option<ListBudget> {
        let whole = Some(ListBudget::default());
        let (skills, commands, agents) = match self.descriptor.context.as_deref() {
            Some(budgets) => (budgets.skills, budgets.commands, budgets.agents),
            None => (whole, None, whole),
        };
        let lists = [(Surface::Skills, skills), (Surface::Commands, commands), (Surface::Agents, agents)];
        lists.into_iter().find(|(listed, _)| *listed == surface)?.1
    }

    /// True if the host lists skills by their names alone.
    pub(crate) fn lists_only_skill_names(&self) -> bool {
        self.list_budget(Surface::Skills).is_some_and(|budget| budget.description_chars == Some(0))
    }
}
