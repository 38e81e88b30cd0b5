//! Carries rmcp's requests to a server's authorization server, over the user's network.

use std::sync::Arc;
use std::time::Duration;

use anyhow::{Result, ensure};
use oauth2::{HttpRequest, HttpResponse};
use reqwest::Url;
use rmcp::transport::auth::{
    AuthError, AuthorizationManager, AuthorizationMetadata, InMemoryCredentialStore, OAuthAddressPolicy,
    OAuthHttpClient, OAuthHttpClientFuture, OAuthHttpRequest,
};

use crate::runtime::mcp::remote::network::{self, Network, is_loopback};

const TIMEOUT: Duration = Duration::from_secs(30);

#[derive(Clone)]
pub struct Authority {
    pub server: Url,
    pub network: Arc<Network>,
}

impl Authority {
    /// A manager that keeps its tokens in `memory`.
    pub async fn manager(&self, memory: &InMemoryCredentialStore) -> Result<AuthorizationManager> {
        let mut manager =
            AuthorizationManager::new_with_oauth_http_client(self.server.clone(), Arc::new(self.clone()))
                .await?;
        manager.set_credential_store(memory.clone());
        Ok(manager)
    }

    /// The authorization server's addresses, and whether they were published and not just guessed.
    pub async fn discover(
        &self,
        manager: &AuthorizationManager,
        challenge: Option<&str>,
    ) -> Result<(AuthorizationMetadata, bool)> {
        let is_the_servers =
            |issuer: &str| Url::parse(issuer).is_ok_and(|it| it.origin() == self.server.origin());
        match manager.resolve_metadata_from_challenge(challenge).await {
            Ok(found) => Ok((found.metadata, found.source.is_discovered())),
            // Under protocol version 2025-03-26 the metadata stands at the server's root, even where
            // the issuer is one of its paths.
            Err(AuthError::AuthorizationServerMismatch { expected_issuer, received_issuer })
                if Url::parse(&expected_issuer).ok() == self.server.join("/").ok()
                    && is_the_servers(&received_issuer) =>
            {
                let url = self.server.join("/.well-known/oauth-authorization-server")?;
                let response = self.send(reqwest::Request::new(reqwest::Method::GET, url)).await?;
                let metadata: AuthorizationMetadata = serde_json::from_str(&network::body(response).await?)?;
                ensure!(metadata.issuer == Some(received_issuer), "the server names two different issuers");
                Ok((metadata, true))
            }
            Err(error) => Err(error.into()),
        }
    }

    /// The server names every address of a login. It must not lead us to this machine, or off https.
    pub fn check_address(&self, url: &Url) -> Result<()> {
        let server = &self.server;
        let origin = url.origin().ascii_serialization();
        let may_be_plain = is_loopback(url) || server.scheme() == "http" && !is_loopback(server);
        ensure!(
            url.scheme() == "https" || url.scheme() == "http" && may_be_plain,
            "the server names an address for its login that is not https: {origin}"
        );
        let policy = OAuthAddressPolicy::new(server).allowing_private_addresses();
        ensure!(
            policy.allows_url(url) && (is_loopback(server) || !is_loopback(url)),
            "the server names a local address for its login: {origin}"
        );
        Ok(())
    }

    /// It follows no redirect: rmcp follows those of discovery itself, and no other request may go on.
    pub async fn send(&self, mut request: reqwest::Request) -> Result<reqwest::Response> {
        self.check_address(request.url())?;
        *request.timeout_mut() = Some(TIMEOUT);
        self.network.execute(request).await
    }

    async fn exchange(&self, request: HttpRequest) -> Result<HttpResponse> {
        let response = self.send(request.try_into()?).await?;
        let mut answer = HttpResponse::default();
        (*answer.status_mut(), *answer.headers_mut()) = (response.status(), response.headers().clone());
        *answer.body_mut() = network::body(response).await?.into_bytes();
        Ok(answer)
    }
}

impl OAuthHttpClient for Authority {
    fn execute(&self, request: OAuthHttpRequest) -> OAuthHttpClientFuture<'_> {
        Box::pin(async move { Ok(self.exchange(request.request).await?) })
    }
}
