//! How a server gets its credentials: by a login, or from where the user keeps them.

use super::server::Text;

/// A remote server's OAuth login. With nothing set, the client registers itself.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct OAuth {
    pub client_id: Option<Text>,
    pub client_secret: Option<Text>,
    /// Empty asks for what the server names.
    pub scopes: Vec<String>,
    pub callback_port: Option<u16>,
}

/// Where the shim fetches a variable's value when the server starts.
#[derive(Clone, Debug, PartialEq)]
pub enum SecretSource {
    /// What this program prints.
    Command { argv: Vec<Text>, timeout_ms: Option<u64> },
    /// The line of its name in this `.env` file.
    File(Text),
}

impl SecretSource {
    /// The program and its arguments, or the file.
    pub fn texts(&self) -> &[Text] {
        match self {
            SecretSource::Command { argv, .. } => argv,
            SecretSource::File(path) => std::slice::from_ref(path),
        }
    }

    pub fn texts_mut(&mut self) -> &mut [Text] {
        match self {
            SecretSource::Command { argv, .. } => argv,
            SecretSource::File(path) => std::slice::from_mut(path),
        }
    }
}
