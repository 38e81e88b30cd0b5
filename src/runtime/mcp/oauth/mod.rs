//! The bridge's OAuth logins. `adapters login` makes one, and every host's bridge uses and renews it.

mod authority;
mod browser;
mod keychain;
mod login;
mod store;

use std::sync::Arc;
use std::time::{SystemTime, UNIX_EPOCH};

use anyhow::{Context, Result};
use oauth2::TokenResponse;
use reqwest::Url;
use rmcp::transport::auth::{
    AuthError, CredentialStore, InMemoryCredentialStore, OAuthClientConfig, StoredCredentials,
};
use serde::{Deserialize, Serialize};

pub use login::LoginOptions;

use super::Resolved;
use super::remote::network::Network;
use super::resolved::plain;
use crate::base::machine::Machine;
use crate::model::Scope;
use crate::model::credentials::OAuth;
use authority::Authority;
use store::Store;

/// A token is renewed this many seconds before it expires.
const EARLY_SECONDS: u64 = 30;

/// What a login leaves behind. It holds secrets, so it has no `Debug`.
#[derive(Clone, Serialize, Deserialize)]
struct Tokens {
    credentials: StoredCredentials,
    /// The secret of a client that registered itself. The manifest's own is never stored.
    registered_secret: Option<String>,
    revocation_endpoint: Option<String>,
}

impl Tokens {
    fn access(&self) -> Option<&String> {
        Some(self.credentials.token_response.as_ref()?.access_token().secret())
    }

    fn refresh(&self) -> Option<&String> {
        Some(self.credentials.token_response.as_ref()?.refresh_token()?.secret())
    }

    fn expires_soon(&self) -> bool {
        let lifetime = self.credentials.token_response.as_ref().and_then(TokenResponse::expires_in);
        let Some((lifetime, received)) =
            lifetime.map(|it| it.as_secs()).zip(self.credentials.token_received_at)
        else {
            return false;
        };
        let now = SystemTime::now().duration_since(UNIX_EPOCH).unwrap_or_default().as_secs();
        now.saturating_sub(received) >= lifetime - EARLY_SECONDS.min(lifetime / 2)
    }
}

/// The user's login to one server, whether or not there is one yet.
pub struct Account {
    /// What `adapters login` takes for this server.
    name: String,
    scope: Scope,
    oauth: OAuth,
    authority: Authority,
    store: Store,
}

impl Account {
    pub(super) fn new(resolved: &Resolved, url: Url, network: Arc<Network>, machine: &Machine) -> Account {
        let Resolved { server, scope, .. } = resolved;
        let oauth = server.oauth.clone().unwrap_or_default();
        // Another client or other scopes make another login, so that none is wider than was asked for.
        let mut scopes: Vec<&str> = oauth.scopes.iter().map(String::as_str).collect();
        scopes.sort_unstable();
        let identity =
            [url.as_str(), oauth.client_id.as_ref().map_or("", plain), &scopes.join(" ")].join("\n");
        let name = if server.name.is_empty() { url.to_string() } else { server.name.clone() };
        Account {
            name,
            scope: *scope,
            store: Store::new(&identity, machine),
            oauth,
            authority: Authority { server: url, network },
        }
    }

    /// The command that logs in, with these scopes besides the usual ones.
    pub(super) fn command(&self, more_scopes: &[&str]) -> String {
        let flags: Vec<String> = more_scopes.iter().map(|scope| format!("--add-scope={scope}")).collect();
        let words = ["adapters", "login", &self.name].into_iter().chain(flags.iter().map(String::as_str));
        let quote = |word: &str| {
            let is_plain = word.chars().all(|c| c.is_ascii_alphanumeric() || "-_=:./".contains(c));
            if is_plain { word.to_owned() } else { shlex::try_quote(word).unwrap_or_default().into_owned() }
        };
        words.map(quote).collect::<Vec<_>>().join(" ") + self.scope.flag()
    }

    fn client_secret(&self, tokens: &Tokens) -> Option<String> {
        tokens.registered_secret.clone().or(self.oauth.client_secret.as_ref().map(|it| plain(it).to_owned()))
    }

    /// The token to send, if the user has logged in.
    pub(super) async fn token(self: &Arc<Self>) -> Result<Option<String>> {
        let Some(tokens) = self.store.load().await? else { return Ok(None) };
        let token = tokens.access().cloned();
        if let Some(old) = token.as_ref().filter(|_| tokens.expires_soon())
            && let Ok(Some(new)) = self.replace(old).await
        {
            return Ok(Some(new));
        }
        // Whether an old token still counts is for the server to say.
        Ok(token)
    }

    /// A token in place of `old`, or `None` if that takes a new login.
    pub(super) async fn replace(self: &Arc<Self>, old: &str) -> Result<Option<String>> {
        let (account, old) = (self.clone(), old.to_owned());
        // A refresh token may work only once, so a call that is cancelled must not cut this short.
        let renewed = tokio::spawn(async move { account.renew(&old).await }).await?;
        renewed.with_context(|| format!("cannot renew the login; if this lasts, run `{}`", self.command(&[])))
    }

    async fn renew(&self, old: &str) -> Result<Option<String>> {
        let _lock = self.store.lock().await?;
        let Some(mut tokens) = self.store.load().await? else { return Ok(None) };
        // Another host's bridge was first.
        if tokens.access().is_some_and(|token| token != old) {
            return Ok(tokens.access().cloned());
        }
        if tokens.refresh().is_none() {
            return Ok(None);
        }
        let memory = InMemoryCredentialStore::new();
        memory.save(tokens.credentials.clone()).await?;
        let mut manager = self.authority.manager(&memory).await?;
        // Discovery must lead to the authority that issued the tokens, which the login has vetted.
        manager.set_allow_missing_issuer(true);
        manager.set_metadata(self.authority.discover(&manager, None).await?.0);
        if !manager.initialize_from_store().await? {
            return Ok(None);
        }
        let mut client =
            OAuthClientConfig::new(&tokens.credentials.client_id, self.authority.server.as_str());
        client.client_secret = self.client_secret(&tokens);
        manager.configure_client(client)?;
        match manager.refresh_token().await {
            Err(AuthError::TokenRefreshRejected(_)) => return self.store.delete().await.map(|()| None),
            refreshed => refreshed?,
        };
        tokens.credentials = memory.load().await?.context("no token was issued")?;
        self.store.update(&tokens).await?;
        Ok(tokens.access().cloned())
    }
}
