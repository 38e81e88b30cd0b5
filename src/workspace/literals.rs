//! Notes literal text that was probably meant to be a reference. No note holds a value.

use serde_json::json;

use crate::base::secrets;
use crate::base::words::word;
use crate::model::Noun;
use crate::model::remark::Remarks;
use crate::model::server::{Field, Text, name_length};
use crate::model::setup::Setup;

const SPREAD: &str = "which is written into hosts' files as it is";
const ADVICE: &str = "use a reference such as `${NAME}`";

fn remark(place: &str, name: &str, text: &Text) -> Option<String> {
    let bare = text.as_literal().and_then(|it| it.strip_prefix('$'));
    if let Some(bare) = bare.filter(|it| !it.is_empty() && name_length(it) == it.len()) {
        // A password can start with `$` too.
        let shown = if bare.chars().all(|c| c.is_ascii_uppercase() || c == '_') { bare } else { "NAME" };
        return Some(format!(
            "{place} has `${shown}`, which is passed as typed; a reference is `${{{shown}}}`"
        ));
    }
    (!secrets::find(name, &text.to_string()).is_empty())
        .then(|| format!("{place} holds a literal credential, {SPREAD}; {ADVICE}"))
}

pub fn notes(setup: &Setup) -> Remarks {
    let mut notes = Remarks::default();
    for wanted in &setup.servers {
        let subject = Noun::Server.named(&wanted.server.name);
        for (field, name, text) in wanted.server.texts() {
            let place = match secrets::mask("", name) {
                name if matches!(field, Field::ClientId | Field::ClientSecret) => format!("`oauth.{name}`"),
                name if name.is_empty() || field == Field::Args => format!("`{}`", word(&field)),
                name => format!("`{}.{name}`", word(&field)),
            };
            remark(&place, name, text).into_iter().for_each(|reason| notes.note(&subject, reason));
        }
        for (host, _) in wanted.extra.iter().filter(|(_, it)| secrets::holds_credential("", &json!(it))) {
            notes.note(&subject, format!("`extra.{host}` holds a literal credential, {SPREAD}"));
        }
    }
    for hook in &setup.hooks {
        for (index, word) in hook.run.iter().enumerate() {
            let name =
                secrets::argument_name(index.checked_sub(1).map(|previous| hook.run[previous].as_str()));
            let reason = remark("`run`", name, &Text::parse(word));
            reason
                .into_iter()
                .for_each(|reason| notes.note(&secrets::mask("", &hook.subject().to_string()), reason));
        }
    }
    for setting in setup.settings.iter().filter(|it| secrets::holds_credential(&it.key, &it.value)) {
        let subject = format!("setting {} of {}", setting.key, setting.host);
        notes.note(&subject, format!("it holds a literal credential, {SPREAD}"));
    }
    notes
}
