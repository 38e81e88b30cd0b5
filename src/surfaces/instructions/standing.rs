//! What of an instruction file a host sends with every request.

use std::sync::Arc;

use super::{folder, rule};
use crate::base::front_matter::FrontMatter;
use crate::base::machine::Machine;
use crate::descriptor::Host;
use crate::model::instruction::Trigger;
use crate::model::{Scope, Surface};
use crate::surfaces::references::Passage;

/// The text, and the keys of the files that it imports; `None` for a rule that waits for a condition.
pub fn standing_text(
    host: &Host,
    key: &str,
    text: &str,
    machine: &Arc<Machine>,
) -> Option<(String, Vec<String>)> {
    let mut folders =
        Scope::ALL.into_iter().flat_map(|scope| host.prompt_spots(Surface::Instructions, scope, machine));
    let is_rule =
        folders.any(|folder| key.trim_start_matches("../").starts_with(&format!("{}/", folder.key)));
    let mut body = text.to_owned();
    if is_rule && let Ok(front) = FrontMatter::lenient(key, text) {
        let (trigger, _) =
            rule::condition(&front.fields(), host.prompt_files(Surface::Instructions), &[]).ok()?;
        if trigger != Trigger::Always {
            return None;
        }
        body = front.body;
    }
    let mut imports = Vec::new();
    if folder::block(host).import.is_some() {
        imports.extend(Passage::new(&body, key).mentions().into_iter().map(|(_, key)| key));
    }
    Some((body, imports))
}
