//! The holes of a shape that hold a server's OAuth client: how each is named, written and read.

use serde_json::{Value, json};

use super::text::Spelling;
use crate::model::credentials::OAuth;
use crate::model::server::{Field, Text};

/// Stands for the callback port in a redirect address.
const PORT: &str = "PORT";

#[derive(Clone, Debug, PartialEq)]
pub enum OAuthHole {
    /// This value, if the server logs in.
    Switch(Value),
    /// With `is_required`, the map that holds it is left out when there is no id.
    ClientId {
        is_required: bool,
    },
    ClientSecret,
    /// The name of the variable that holds the secret.
    ClientSecretVariable,
    Scopes {
        as_text: bool,
    },
    CallbackPort,
    /// An address with `PORT` in it.
    CallbackUrl(String),
}

impl OAuthHole {
    /// `argument` gives what stands in the brackets of a filter of some name.
    pub fn parse(words: &[&str], argument: impl Fn(&str, &str) -> Option<String>) -> Option<OAuthHole> {
        Some(match words {
            ["oauth"] => OAuthHole::Switch(true.into()),
            ["oauth", filter] => OAuthHole::Switch(argument(filter, "flag")?.into()),
            ["oauth.client_id"] => OAuthHole::ClientId { is_required: false },
            ["oauth.client_id", "required"] => OAuthHole::ClientId { is_required: true },
            ["oauth.client_secret"] => OAuthHole::ClientSecret,
            ["oauth.client_secret", "variable"] => OAuthHole::ClientSecretVariable,
            ["oauth.scopes"] => OAuthHole::Scopes { as_text: false },
            ["oauth.scopes", "spaces"] => OAuthHole::Scopes { as_text: true },
            ["oauth.callback_port"] => OAuthHole::CallbackPort,
            ["oauth.callback_port", filter] => {
                OAuthHole::CallbackUrl(argument(filter, "url").filter(|url| url.contains(PORT))?)
            }
            _ => return None,
        })
    }

    pub fn write(&self, oauth: &OAuth, spelling: &Spelling<'_>) -> Option<Value> {
        Some(match self {
            OAuthHole::Switch(value) => value.clone(),
            OAuthHole::ClientId { .. } => spelling.write(Field::ClientId, oauth.client_id.as_ref()?),
            OAuthHole::ClientSecret => spelling.write(Field::ClientSecret, oauth.client_secret.as_ref()?),
            OAuthHole::ClientSecretVariable => oauth.client_secret.as_ref()?.as_variable()?.into(),
            OAuthHole::Scopes { .. } if oauth.scopes.is_empty() => return None,
            OAuthHole::Scopes { as_text: true } => oauth.scopes.join(" ").into(),
            OAuthHole::Scopes { as_text: false } => json!(oauth.scopes),
            OAuthHole::CallbackPort => oauth.callback_port?.into(),
            OAuthHole::CallbackUrl(url) => url.replace(PORT, &oauth.callback_port?.to_string()).into(),
        })
    }

    /// `oauth` with what `value` says, or `None` if the value is of another form and stays the host's own.
    pub fn read(&self, value: &Value, mut oauth: OAuth, spelling: &Spelling<'_>) -> Option<OAuth> {
        let text = |field: Field| spelling.read(field, value).ok().filter(|text| !text.pieces().is_empty());
        match self {
            OAuthHole::Switch(on) => return (value == on).then_some(oauth),
            OAuthHole::ClientId { .. } => oauth.client_id = Some(text(Field::ClientId)?),
            OAuthHole::ClientSecret => oauth.client_secret = Some(text(Field::ClientSecret)?),
            OAuthHole::ClientSecretVariable => oauth.client_secret = Some(Text::variable(value.as_str()?)),
            OAuthHole::Scopes { as_text } => {
                let list = || {
                    Some(value.as_array()?.iter().map(Value::as_str).collect::<Option<Vec<_>>>()?.join(" "))
                };
                let all = if *as_text { value.as_str()?.to_owned() } else { list()? };
                oauth.scopes = all.split_whitespace().map(String::from).collect();
            }
            OAuthHole::CallbackPort => oauth.callback_port = Some(port(&value.to_string())?),
            OAuthHole::CallbackUrl(url) => {
                let (before, after) = url.split_once(PORT)?;
                oauth.callback_port = Some(port(value.as_str()?.strip_prefix(before)?.strip_suffix(after)?)?);
            }
        }
        Some(oauth)
    }
}

fn port(text: &str) -> Option<u16> {
    text.parse().ok().filter(|port| *port != 0)
}
