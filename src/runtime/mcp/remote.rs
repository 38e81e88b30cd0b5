//! The two HTTP transports, each as a pair of channels of messages.

use std::time::Duration;

use anyhow::{Context, Result, bail, ensure};
use futures::StreamExt;
use futures::stream::FuturesUnordered;
use reqwest::header::{HeaderMap, HeaderName, HeaderValue};
use rmcp::transport::streamable_http_client::{StreamableHttpClientTransportConfig, StreamableHttpError};
use rmcp::transport::{StreamableHttpClientTransport, Transport};
use serde_json::{Value, json};
use tokio::sync::mpsc::{UnboundedReceiver, UnboundedSender};

use super::{failure, plain};
use crate::model::server::Server;

const MAX_REDIRECTS: usize = 5;
const INITIALIZED: &str = "notifications/initialized";
/// How long the server may take to end its session.
const GRACE: Duration = Duration::from_secs(5);
/// How long an event stream may take to open, which can include starting the server.
const OPENING: Duration = Duration::from_secs(60);
/// How long an open one may take to name its endpoint, which is the first thing that it does.
const NAMING: Duration = Duration::from_secs(10);

fn client(server: &Server) -> Result<reqwest::Client> {
    let mut headers = HeaderMap::new();
    for (name, text) in &server.headers {
        let value = HeaderValue::from_str(plain(text))
            .ok()
            .with_context(|| format!("the header {name} is not one line"))?;
        headers.insert(HeaderName::try_from(name)?, value);
    }
    // The headers hold secrets, which must not follow a redirect to another site.
    let redirects = reqwest::redirect::Policy::custom(|attempt| {
        let stays = attempt.previous()[0].origin() == attempt.url().origin()
            && attempt.previous().len() <= MAX_REDIRECTS;
        if stays { attempt.follow() } else { attempt.stop() }
    });
    let mut builder = reqwest::Client::builder().default_headers(headers).redirect(redirects);
    // Loading the system's certificates takes longer than all the rest.
    if plain(&server.url).starts_with("http://") {
        builder = builder.tls_certs_only([]);
    }
    Ok(builder.build()?)
}

/// The deepest cause. The errors around it repeat the URL, which can hold a secret.
fn cause(error: impl Into<anyhow::Error>) -> anyhow::Error {
    anyhow::anyhow!("{}", error.into().root_cause())
}

pub async fn streamable(
    server: &Server,
    mut outgoing: UnboundedReceiver<Value>,
    incoming: UnboundedSender<Value>,
) -> Result<()> {
    let config = StreamableHttpClientTransportConfig::with_uri(plain(&server.url));
    let mut transport = StreamableHttpClientTransport::with_client(client(server)?, config);
    let mut sending = FuturesUnordered::new();
    let mut last_error = None;
    let mut has_begun = false;
    loop {
        tokio::select! {
            biased;
            Some((id, result)) = sending.next() => if let Err(error) = result {
                let error = match error {
                    StreamableHttpError::Client(error) => cause(reqwest::Error::without_url(error)),
                    other => cause(other),
                };
                let _ = Option::map(id, |id| incoming.send(failure(&id, &error.to_string())));
                last_error = Some(error);
            },
            message = transport.receive() => match message {
                Some(message) => incoming.send(serde_json::to_value(message)?)?,
                None => return Err(last_error.unwrap_or(anyhow::anyhow!("the server closed the connection"))),
            },
            message = outgoing.recv() => {
                let Some(message) = message else { break };
                has_begun = true;
                for message in with_handshake(message) {
                    let id = message.get("id").filter(|_| message.get("method").is_some()).cloned();
                    let sent = transport.send(serde_json::from_value(message)?);
                    sending.push(async move { (id, sent.await) });
                }
            }
        }
    }
    // A transport that still waits for its first message would never close.
    if has_begun {
        tokio::time::timeout(GRACE, transport.close()).await.unwrap_or(Ok(())).map_err(cause)?;
    }
    Ok(())
}

/// What to send for a client's message. rmcp takes whatever follows `initialize` for the end of the
/// handshake and drops its answer, so that end is sent at once, and the client's own is left out.
fn with_handshake(message: Value) -> Vec<Value> {
    match message["method"].as_str() {
        Some("initialize") => vec![message, json!({"jsonrpc": "2.0", "method": INITIALIZED})],
        Some(INITIALIZED) => Vec::new(),
        _ => vec![message],
    }
}

/// The older transport: one stream of events, whose first tells where messages are posted.
pub async fn event_stream(
    server: &Server,
    mut outgoing: UnboundedReceiver<Value>,
    incoming: UnboundedSender<Value>,
) -> Result<()> {
    let client = client(server)?;
    let send = async |request: reqwest::RequestBuilder| {
        request
            .send()
            .await
            .and_then(reqwest::Response::error_for_status)
            .map_err(|error| cause(error.without_url()))
    };
    let opening = send(client.get(plain(&server.url)).header("accept", "text/event-stream"));
    let response =
        tokio::time::timeout(OPENING, opening).await.ok().context("the server does not answer")??;
    let deadline = tokio::time::Instant::now() + NAMING;
    let base = response.url().clone();
    let mut events = std::pin::pin!(sse_stream::SseStream::from_bytes_stream(response.bytes_stream()));
    let mut endpoint = None;
    loop {
        tokio::select! {
            event = events.next() => {
                let event = event.context("the server closed the connection")?.map_err(cause)?;
                let data = event.data.unwrap_or_default();
                if event.event.as_deref() == Some("endpoint") {
                    let url = base.join(&data)?;
                    ensure!(url.origin() == base.origin(), "the server asks for its messages at another site");
                    endpoint = Some(url);
                } else if let Ok(message) = serde_json::from_str(&data) {
                    incoming.send(message)?;
                }
            }
            () = tokio::time::sleep_until(deadline), if endpoint.is_none() => {
                bail!("the server named no endpoint in {} s; its transport may be http, not sse", NAMING.as_secs());
            }
            message = outgoing.recv(), if endpoint.is_some() => {
                let Some((message, url)) = message.zip(endpoint.clone()) else { return Ok(()) };
                if let (Err(error), Some(id)) = (send(client.post(url).json(&message)).await, message.get("id")) {
                    incoming.send(failure(id, &error.to_string()))?;
                }
            }
        }
    }
}
