//! Logging in through the browser, and logging out.

use std::path::PathBuf;
use std::time::Duration;

use anyhow::{Context, Result, anyhow, ensure};
use reqwest::Url;
use reqwest::header::CONTENT_TYPE;
use rmcp::transport::auth::{
    AuthError, AuthorizationManager, AuthorizationRequest, AuthorizationSession, CredentialStore,
    InMemoryCredentialStore,
};

use super::browser::{self, Callback};
use super::{Account, Tokens};
use crate::base::machine::Machine;
use crate::runtime::mcp::Resolved;
use crate::runtime::mcp::remote::challenge;
use crate::runtime::mcp::remote::endpoint::Endpoint;
use crate::runtime::mcp::resolved::plain;

/// What the user sees on the page that asks for consent.
const CLIENT_NAME: &str = env!("CARGO_PKG_NAME");

pub struct LoginOptions {
    /// Scopes to ask for, besides the usual ones and those granted before.
    pub more_scopes: Vec<String>,
    /// Go on although the authorization server does not say who it is.
    pub allow_missing_issuer: bool,
    /// How long the user may take in the browser.
    pub timeout: Duration,
}

impl Resolved {
    /// `tell` takes lines for the user. Returns the file that holds the tokens, unless the keychain does.
    pub async fn login(
        &self,
        machine: &Machine,
        options: &LoginOptions,
        tell: impl Fn(&str),
    ) -> Result<Option<PathBuf>> {
        let steps = async {
            let endpoint = Endpoint::new(self, machine)?;
            let account =
                endpoint.account.clone().context("its `Authorization` header takes the place of a login")?;
            let challenge = challenge::ask(endpoint, self.server.transport).await?;
            let tokens = account.authorize(challenge.as_deref(), machine, options, tell).await?;
            let _lock = account.store.lock().await?;
            account.store.create(&tokens).await
        };
        steps.await.map_err(|error| self.login_error(&error))
    }

    /// Forgets the login, and asks the authorization server to revoke it. False if there was none.
    pub async fn logout(&self, machine: &Machine, tell: impl Fn(&str)) -> Result<bool> {
        let account = Endpoint::new(self, machine)?.account;
        let Some(account) = account.filter(|it| it.store.exists()) else { return Ok(false) };
        let _lock = account.store.lock().await?;
        let tokens = account.store.load().await;
        account.store.delete().await?;
        if let Ok(Some(tokens)) = tokens
            && let Err(error) = account.revoke(&tokens).await
        {
            tell(&format!("note: the tokens were not revoked, and last until they expire: {error:#}"));
        }
        Ok(true)
    }

    fn login_error(&self, error: &anyhow::Error) -> anyhow::Error {
        let lacks_issuer =
            matches!(error.downcast_ref(), Some(AuthError::AuthorizationServerMissingIssuer { .. }));
        let hint = if lacks_issuer { "; if you trust this server, add --allow-missing-issuer" } else { "" };
        anyhow!("{}{hint}", self.scrub(&format!("{error:#}")))
    }
}

impl Account {
    async fn scopes(&self, manager: &AuthorizationManager, more: &[String]) -> Vec<String> {
        let mut scopes: indexmap::IndexSet<String> = self.oauth.scopes.iter().cloned().collect();
        if scopes.is_empty() {
            scopes.extend(manager.select_initial_scopes(&[]).await);
        }
        if !more.is_empty() {
            let earlier = self.store.load().await.ok().flatten();
            scopes.extend(earlier.into_iter().flat_map(|it| it.credentials.granted_scopes));
            scopes.extend(more.iter().cloned());
        }
        scopes.into_iter().collect()
    }

    /// Finds the authorization server, registers there if need be, and has the user consent.
    async fn authorize(
        &self,
        challenge: Option<&str>,
        machine: &Machine,
        options: &LoginOptions,
        tell: impl Fn(&str),
    ) -> Result<Tokens> {
        let memory = InMemoryCredentialStore::new();
        let mut manager = self.authority.manager(&memory).await?;
        manager.set_allow_missing_issuer(options.allow_missing_issuer);
        manager.set_allow_missing_response_issuer(options.allow_missing_issuer);
        let (metadata, is_published) = self.authority.discover(&manager, challenge).await?;
        ensure!(challenge.is_some() || is_published, "the server asks for no login");
        let revocation = metadata.additional_fields.get("revocation_endpoint");
        let revocation_endpoint = revocation.and_then(|it| it.as_str()).map(String::from);
        manager.set_metadata(metadata);

        let callback = Callback::listen(self.oauth.callback_port)?;
        let scopes = self.scopes(&manager, &options.more_scopes).await;
        let mut request = AuthorizationRequest::new(callback.url.as_str()).with_initial_scope_selection();
        let mut registered_secret = None;
        if let Some(id) = &self.oauth.client_id {
            request.client_id = Some(plain(id).to_owned());
            request.client_secret = self.oauth.client_secret.as_ref().map(|it| plain(it).to_owned());
        } else {
            let scopes: Vec<&str> = scopes.iter().map(String::as_str).collect();
            let client = manager.register_client(CLIENT_NAME, callback.url.as_str(), &scopes).await.context(
                "the server does not let a client register itself; give it one of yours in `oauth.client_id`",
            )?;
            registered_secret.clone_from(&client.client_secret);
            (request.client_id, request.client_secret) = (Some(client.client_id), client.client_secret);
        }
        let session = AuthorizationSession::new(manager, request.with_scopes(scopes))
            .await
            .map_err(|(_, error)| error)?;

        let page: Url = session.get_authorization_url().parse()?;
        self.authority.check_address(&page)?;
        tell(&format!("Log in at this address:\n\n  {page}\n"));
        if let Err(error) = browser::open(&page, machine) {
            tell(&format!("No browser was opened: {error:#}"));
        }
        tell("If the browser is on another machine, paste here the address that it ends at.");
        let arrival =
            tokio::time::timeout(options.timeout, callback.wait(&page)).await.ok().with_context(|| {
                format!(
                    "the browser did not come back to {} in {} s",
                    callback.url,
                    options.timeout.as_secs_f64()
                )
            })??;
        session.handle_callback_url(arrival.as_str()).await?;
        let credentials = memory.load().await?.context("no token was issued")?;
        Ok(Tokens { credentials, registered_secret, revocation_endpoint })
    }

    /// RFC 7009. Revoking the refresh token takes the access tokens with it.
    async fn revoke(&self, tokens: &Tokens) -> Result<()> {
        let (Some(endpoint), Some(token)) =
            (&tokens.revocation_endpoint, tokens.refresh().or(tokens.access()))
        else {
            return Ok(());
        };
        let (url, id): (Url, _) = (endpoint.parse()?, &tokens.credentials.client_id);
        let mut form = oauth2::url::form_urlencoded::Serializer::new(String::new());
        form.append_pair("token", token).append_pair("client_id", id);
        let mut request = self.authority.network.client(&url)?.post(url).body(form.finish());
        if let Some(secret) = self.client_secret(tokens) {
            request = request.basic_auth(id, Some(secret));
        }
        let request = request.header(CONTENT_TYPE, "application/x-www-form-urlencoded").build()?;
        let status = self.authority.send(request).await?.status();
        ensure!(status.is_success(), "the server answered {status}");
        Ok(())
    }
}
