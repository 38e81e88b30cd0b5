//! The ways in which a host's reading of an entry can fall short of what the user asked for.

use std::fmt;

use crate::model::server::{Server, Text, Transport};

#[derive(Clone, Debug, PartialEq)]
pub enum Gap {
    /// The name fails this pattern.
    Name(String),
    /// The command fails this pattern; and whether it holds a space.
    Command(String, bool),
    Transport(Transport),
    Misread(String),
    Reference(String),
    Literal(String),
    Missing(String),
    /// The secret of this name has to be fetched.
    Secret(String),
    Login,
    Timeout,
    CallbackPort,
    Allow,
    Deny,
    /// The server would be on where it should be off, or the reverse.
    Switch,
}

impl Gap {
    /// The key that is lost, if the loss is worth telling but no reason to go without the server.
    pub fn minor_key(&self) -> Option<&'static str> {
        match self {
            Gap::Timeout => Some("timeout"),
            Gap::CallbackPort => Some("callback port"),
            _ => None,
        }
    }
}

impl fmt::Display for Gap {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Gap::Name(pattern) => write!(f, "a server's name must match {pattern}"),
            Gap::Command(_, true) => write!(f, "the host refuses a command with a space"),
            Gap::Command(pattern, _) => write!(f, "a server's command must match {pattern}"),
            Gap::Transport(transport) => write!(f, "the host takes no {} servers", transport.name()),
            Gap::Misread(why) => f.write_str(why),
            Gap::Reference(part) => write!(f, "the host has no way to refer to the variable in {part}"),
            Gap::Literal(part) => write!(f, "the host would not pass {part} on as written"),
            Gap::Missing(part) => write!(f, "the host has no setting for {part}"),
            Gap::Timeout => write!(f, "the host has no timeout for one server, so its default applies"),
            Gap::Secret(name) => write!(f, "the secret {name} is fetched when the server starts"),
            Gap::Login => write!(f, "the host is not known to log in with OAuth"),
            Gap::CallbackPort => {
                write!(f, "the host picks its own, so register its redirect address with your client")
            }
            Gap::Allow => write!(f, "the host has no list of allowed tools"),
            Gap::Deny => write!(f, "the host has no list of denied tools"),
            Gap::Switch => write!(f, "the host has no switch for one server"),
        }
    }
}

pub fn between(wanted: &Server, read: &Server, inherits_env: bool) -> Vec<Gap> {
    if wanted.transport != read.transport {
        return vec![Gap::Transport(wanted.transport)];
    }
    if let Some(name) = wanted.secrets.keys().next() {
        return vec![Gap::Secret(name.clone())];
    }
    let mut gaps = Vec::new();
    let mut compare = |part: &dyn fmt::Display, wanted: &Text, read: Option<&Text>| match read {
        Some(read) if read == wanted => {}
        _ if wanted.as_literal().is_none() => gaps.push(Gap::Reference(format!("`{part}`"))),
        Some(_) => gaps.push(Gap::Literal(format!("`{part}`"))),
        None => gaps.push(Gap::Missing(format!("`{part}`"))),
    };
    compare(&"command", &wanted.command, Some(&read.command));
    compare(&"url", &wanted.url, Some(&read.url));
    wanted.cwd.iter().for_each(|cwd| compare(&"cwd", cwd, read.cwd.as_ref()));
    wanted.args.iter().enumerate().for_each(|(index, arg)| compare(&"args", arg, read.args.get(index)));
    for (key, text) in &wanted.env {
        let inherited = inherits_env && text.as_variable() == Some(key) && !read.env.contains_key(key);
        compare(&format_args!("env.{key}"), text, if inherited { Some(text) } else { read.env.get(key) });
    }
    for (key, text) in &wanted.headers {
        let found = read.headers.iter().find(|(name, _)| name.eq_ignore_ascii_case(key));
        compare(&format_args!("headers.{key}"), text, found.map(|(_, text)| text));
    }
    wanted.env_file.iter().for_each(|file| compare(&"env_file", file, read.env_file.as_ref()));
    match (&wanted.oauth, &read.oauth) {
        (Some(wanted), Some(read)) => {
            wanted.client_id.iter().for_each(|id| compare(&"oauth.client_id", id, read.client_id.as_ref()));
            if let Some(secret) = &wanted.client_secret {
                compare(&"oauth.client_secret", secret, read.client_secret.as_ref());
            }
            gaps.extend((wanted.scopes != read.scopes).then(|| Gap::Missing("`oauth.scopes`".to_owned())));
            gaps.extend((wanted.callback_port != read.callback_port).then_some(Gap::CallbackPort));
        }
        (Some(_), None) => gaps.push(Gap::Login),
        (None, _) => {}
    }
    let others = [
        (wanted.allow != read.allow, Gap::Allow),
        (wanted.deny != read.deny, Gap::Deny),
        (wanted.timeout_ms != read.timeout_ms, Gap::Timeout),
        (wanted.disabled != read.disabled, Gap::Switch),
    ];
    gaps.extend(others.into_iter().filter(|(differs, _)| *differs).map(|(_, gap)| gap));
    gaps.dedup();
    gaps
}
