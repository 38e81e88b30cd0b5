//! Turns a server's literal credentials into references, and names the variables.

use std::collections::BTreeMap;

use crate::base::machine::Machine;
use crate::base::secrets;
use crate::model::server::{Field, Piece, Server, Text, name_length};

/// The value that each new variable stands for. It lives in memory only.
#[derive(Default)]
pub struct Variables(BTreeMap<String, String>);

/// The variables that were introduced, each with the value that it replaced.
pub type Replaced = BTreeMap<String, String>;

fn shout(text: &str) -> String {
    let words = text.split(|c: char| !c.is_ascii_alphanumeric()).filter(|word| !word.is_empty());
    let name = words.collect::<Vec<_>>().join("_").to_ascii_uppercase();
    if name_length(&name) == 0 { format!("MCP_{name}") } else { name }
}

/// For the credential between `before` and `after` in the text called `name`: the variable that it is
/// the whole value of, if any, and a word for what it is.
fn names_for<'a>(field: Field, name: &'a str, before: &'a str, after: &str) -> (Option<&'a str>, &'a str) {
    if before.contains("://") && before.ends_with(':') && after.starts_with('@') {
        return (None, "password");
    }
    let is_variable = |name: &&str| after.is_empty() && name_length(name) == name.len();
    let lead = secrets::without_scheme(before).trim_end_matches([' ', '"', '\'']);
    let inner = lead
        .strip_suffix(['=', ':'])
        .and_then(|lead| lead.rsplit(|c: char| !c.is_ascii_alphanumeric() && !"_-".contains(c)).next())
        .filter(|inner| !inner.is_empty());
    let own = match inner {
        Some(inner) if field == Field::Args && before.ends_with('=') && !before.contains("://") => {
            Some(inner).filter(|it| !it.contains(|c: char| c.is_ascii_lowercase()))
        }
        _ => Some(name).filter(|_| field == Field::Env && before.is_empty()),
    };
    // A flag such as `-e` or `--header` says nothing of the value.
    // And a name such as `WEBHOOK_URL` is that of the whole text, of which this may be a part.
    let is_whole = lead.is_empty() && after.is_empty();
    let outer = Some(name).filter(|name| field != Field::Args && is_whole || secrets::is_secret_name(name));
    let label = inner.or(outer).filter(|it| !it.is_empty() && !it.eq_ignore_ascii_case("authorization"));
    (own.filter(is_variable), label.map_or("token", |label| label.trim_start_matches("X-")))
}

impl Variables {
    pub fn replace_in(&mut self, server: &mut Server, machine: &Machine) -> Replaced {
        let names: Vec<(Field, String)> =
            server.texts().into_iter().map(|(field, name, _)| (field, name.to_owned())).collect();
        let owner = server.name.clone();
        let mut replaced = Replaced::new();
        for ((field, name), text) in names.into_iter().zip(server.texts_mut()) {
            let mut new = Text::default();
            for piece in text.pieces() {
                let Piece::Literal(literal) = piece else {
                    new.push(piece.clone());
                    continue;
                };
                // Beside a reference, the text under a secret name is only its frame.
                let label = if text.as_literal().is_some() { name.as_str() } else { "" };
                let mut done = 0;
                for span in secrets::find(label, literal) {
                    let (own, label) = names_for(field, &name, &literal[..span.start], &literal[span.end..]);
                    let prefixed = shout(&format!("{owner} {label}"));
                    let variable = self.name(own, &prefixed, &literal[span.clone()], machine);
                    replaced.insert(variable.clone(), literal[span.clone()].to_owned());
                    new.push_literal(&literal[done..span.start]);
                    new.push(Piece::Variable { name: variable, default: None });
                    done = span.end;
                }
                new.push_literal(&literal[done..]);
            }
            *text = new;
        }
        replaced
    }

    /// The first name that stands for no other value, here or in the environment.
    fn name(&mut self, own: Option<&str>, prefixed: &str, value: &str, machine: &Machine) -> String {
        let numbered = (2..).map(|number| format!("{prefixed}_{number}"));
        let is_free = |name: &String| {
            self.0.get(name).map(String::as_str).or(machine.var(name)).is_none_or(|it| it == value)
        };
        let name = own
            .map(String::from)
            .into_iter()
            .chain([prefixed.to_owned()])
            .chain(numbered)
            .find(is_free)
            .unwrap_or_default();
        self.0.insert(name.clone(), value.to_owned());
        name
    }
}
