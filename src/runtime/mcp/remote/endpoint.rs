//! Sends HTTP requests to one server, with its headers, and only ever to that server.

use std::cell::RefCell;
use std::fmt;
use std::sync::Arc;

use anyhow::{Context, Result, bail, ensure};
use reqwest::header::{
    ACCEPT, AUTHORIZATION, CONTENT_TYPE, HeaderMap, HeaderName, HeaderValue, LOCATION, WWW_AUTHENTICATE,
};
use reqwest::{Response, StatusCode, Url};
use rmcp::transport::auth::WWWAuthenticateParams;

use super::network::{self, Network};
use crate::base::machine::Machine;
use crate::base::secrets::MASK;
use crate::runtime::mcp::Resolved;
use crate::runtime::mcp::message::Message;
use crate::runtime::mcp::oauth::Account;
use crate::runtime::mcp::resolved::plain;

const MAX_REDIRECTS: usize = 5;
/// How much of an error page is worth showing.
const MAX_SHOWN_BYTES: usize = 300;

pub struct Endpoint {
    /// It moves to https once the server has redirected there.
    url: RefCell<Url>,
    headers: HeaderMap,
    network: Arc<Network>,
    /// `None` if the server has an `Authorization` header of its own.
    pub account: Option<Arc<Account>>,
    sends_token: bool,
    /// A bare 401 means a missing login, and not a wrong key in some header.
    expects_login: bool,
}

/// The server wants a login that the bridge does not have.
#[derive(Debug)]
pub struct NeedsLogin {
    advice: String,
    /// Its `WWW-Authenticate` header.
    pub challenge: String,
}

impl fmt::Display for NeedsLogin {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.advice)
    }
}

impl std::error::Error for NeedsLogin {}

/// An answer with an HTTP status that is no success.
#[derive(Debug)]
pub struct Rejection {
    pub status: StatusCode,
    body: String,
}

impl fmt::Display for Rejection {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "the server answered {}", self.status)?;
        let error = Message::parse(&self.body).and_then(|it| it.get::<String>(&["error", "message"]));
        let said = error.as_deref().unwrap_or(&self.body).trim();
        if !said.is_empty() && said.len() <= MAX_SHOWN_BYTES && !said.contains(char::is_control) {
            write!(f, ": {said}")?;
        }
        Ok(())
    }
}

impl std::error::Error for Rejection {}

impl Rejection {
    /// The server's own answer to `request`, if the body is one.
    pub fn answer_to(&self, request: &Message) -> Option<Message> {
        Message::parse(&self.body).filter(|it| it.answers().is_some() && it.answers() == request.asks())
    }

    /// The protocol asks for 404 when a session is gone, but many servers answer 400.
    pub fn means_lost_session(&self, sent: &Message) -> bool {
        let body = self.body.to_lowercase();
        let says_so = body.contains("session") || body.contains("not initialized");
        let is_unexplained = sent.asks().is_some() && self.answer_to(sent).is_none();
        match self.status {
            StatusCode::NOT_FOUND => true,
            StatusCode::BAD_REQUEST => says_so || is_unexplained,
            _ => false,
        }
    }
}

/// True if `to` is where `from` is, or that host's https.
fn is_same_server(from: &Url, to: &Url) -> bool {
    let is_upgrade = from.scheme() == "http" && to.scheme() == "https" && from.host() == to.host();
    from.origin() == to.origin() || is_upgrade
}

impl Endpoint {
    pub fn new(resolved: &Resolved, machine: &Machine) -> Result<Endpoint> {
        let server = &resolved.server;
        let mut headers = HeaderMap::new();
        for (name, text) in &server.headers {
            let value = HeaderValue::from_str(plain(text)).ok();
            let value = value.with_context(|| format!("the header {name} is not one line"))?;
            headers.insert(HeaderName::try_from(name)?, value);
        }
        let url = Url::parse(plain(&server.url)).context("the server's address is not a URL")?;
        ensure!(["http", "https"].contains(&url.scheme()), "the server's address is not an HTTP address");
        let network = Arc::new(Network::new(machine));
        let account =
            server.may_log_in().then(|| Account::new(resolved, url.clone(), network.clone(), machine).into());
        let expects_login = server.oauth.is_some() || headers.is_empty();
        Ok(Endpoint { url: RefCell::new(url), headers, network, account, sends_token: true, expects_login })
    }

    pub fn without_token(self) -> Endpoint {
        Endpoint { sends_token: false, ..self }
    }

    pub fn url(&self) -> Url {
        self.url.borrow().clone()
    }

    pub async fn post(&self, url: Url, mut headers: HeaderMap, message: &Message) -> Result<Response> {
        headers.insert(ACCEPT, HeaderValue::from_static("application/json, text/event-stream"));
        headers.insert(CONTENT_TYPE, HeaderValue::from_static("application/json"));
        self.send(reqwest::Method::POST, url, headers, Some(message.text())).await
    }

    /// Asks for a stream of events.
    pub async fn listen(&self, mut headers: HeaderMap) -> Result<Response> {
        headers.insert(ACCEPT, HeaderValue::from_static("text/event-stream"));
        self.send(reqwest::Method::GET, self.url(), headers, None).await
    }

    pub async fn delete(&self, headers: HeaderMap) -> Result<Response> {
        self.send(reqwest::Method::DELETE, self.url(), headers, None).await
    }

    /// Any status but a success is an error.
    async fn send(
        &self,
        method: reqwest::Method,
        url: Url,
        own: HeaderMap,
        body: Option<&str>,
    ) -> Result<Response> {
        let attempt = async |token: Option<&String>| {
            let mut headers = self.headers.clone();
            headers.extend(own.clone());
            if let Some(token) = token {
                headers.insert(AUTHORIZATION, format!("Bearer {token}").try_into()?);
            }
            self.follow(&method, url.clone(), &headers, body).await
        };
        let Some(account) = self.account.as_ref().filter(|_| self.sends_token) else {
            return self.judge(attempt(None).await?, None).await;
        };
        let mut token = account.token().await?;
        let mut response = attempt(token.as_ref()).await?;
        if response.status() == StatusCode::UNAUTHORIZED
            && let Some(old) = &token
            && let Some(new) = account.replace(old).await?
        {
            response = attempt(Some(&new)).await?;
            token = Some(new);
        }
        self.judge(response, token).await
    }

    async fn judge(&self, response: Response, token: Option<String>) -> Result<Response> {
        let status = response.status();
        if status.is_success() {
            return Ok(response);
        }
        let offered = response.headers().get_all(WWW_AUTHENTICATE).iter().filter_map(|it| it.to_str().ok());
        let challenge = offered.collect::<Vec<_>>().join(", ");
        if let Some(account) = &self.account {
            let asked = WWWAuthenticateParams::parse(&challenge, response.url());
            let is_oauth =
                challenge.to_lowercase().contains("bearer") || challenge.is_empty() && self.expects_login;
            if status == StatusCode::UNAUTHORIZED && is_oauth {
                let what = if token.is_some() { "the login has run out" } else { "the server needs a login" };
                bail!(NeedsLogin { advice: format!("{what}; run `{}`", account.command(&[])), challenge });
            }
            if status == StatusCode::FORBIDDEN && asked.is_insufficient_scope() {
                let scopes: Vec<&str> = asked.scope.iter().flat_map(|it| it.split_whitespace()).collect();
                let advice =
                    format!("this needs a login that allows more; run `{}`", account.command(&scopes));
                bail!(NeedsLogin { advice, challenge });
            }
        }
        let body = network::body(response).await.unwrap_or_default();
        bail!(Rejection { status, body: token.iter().fold(body, |body, token| body.replace(token, MASK)) })
    }

    /// Follows redirects by itself, since the library would turn a POST into a GET and drop the token.
    async fn follow(
        &self,
        method: &reqwest::Method,
        mut url: Url,
        headers: &HeaderMap,
        body: Option<&str>,
    ) -> Result<Response> {
        for _ in 0..=MAX_REDIRECTS {
            let mut request =
                self.network.client(&url)?.request(method.clone(), url.clone()).headers(headers.clone());
            if let Some(body) = body {
                request = request.body(body.to_owned());
            }
            let response =
                self.network.execute(request.build().map_err(reqwest::Error::without_url)?).await?;
            let location = response.headers().get(LOCATION).and_then(|it| url.join(it.to_str().ok()?).ok());
            let Some(next) = location.filter(|_| response.status().is_redirection()) else {
                return Ok(response);
            };
            ensure!(
                is_same_server(&url, &next),
                "the server redirects to another site, {}, where its headers are not sent; \
                 if that is right, put the new address in `url`",
                next.origin().ascii_serialization()
            );
            if url == self.url() && url.scheme() != next.scheme() {
                self.url.replace(next.clone());
            }
            url = next;
        }
        bail!("the server redirects more than {MAX_REDIRECTS} times")
    }

    /// The address that the server names for messages, which must be its own.
    pub fn join(base: &Url, address: &str) -> Result<Url> {
        let mut url = base.join(address.trim())?;
        // A server behind a proxy that ends TLS takes its own address for http.
        if base.scheme() == "https" && url.scheme() == "http" {
            let _ = url.set_scheme("https");
        }
        ensure!(is_same_server(base, &url), "the server asks for its messages at another site");
        Ok(url)
    }
}
