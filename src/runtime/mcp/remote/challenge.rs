//! Asks a server, without a token, how it wants its clients to log in.

use std::time::Duration;

use anyhow::{Context, Result};
use reqwest::header::HeaderMap;
use serde_json::json;

use super::endpoint::{Endpoint, NeedsLogin, Rejection};
use super::streamable::SESSION_ID;
use crate::model::server::Transport;
use crate::runtime::mcp::message::{INITIALIZE, LIST_TOOLS, Message};

const TIMEOUT: Duration = Duration::from_secs(60);

/// The `WWW-Authenticate` header of the first request that the server turns away, if it does.
pub async fn ask(endpoint: Endpoint, transport: Transport) -> Result<Option<String>> {
    let endpoint = endpoint.without_token();
    let knocked = tokio::time::timeout(TIMEOUT, knock(&endpoint, transport)).await;
    let Err(error) = knocked.ok().context("the server does not answer")? else { return Ok(None) };
    match error.downcast::<NeedsLogin>() {
        Ok(needs) => Ok(Some(needs.challenge)),
        Err(error) if error.is::<Rejection>() => Ok(None),
        Err(error) => Err(error),
    }
}

async fn knock(endpoint: &Endpoint, transport: Transport) -> Result<()> {
    if transport == Transport::Sse {
        return endpoint.listen(HeaderMap::new()).await.map(drop);
    }
    let post = async |method: &str, params, headers| {
        let request = json!({"jsonrpc": "2.0", "id": method, "method": method, "params": params});
        endpoint
            .post(endpoint.url(), headers, &Message::parse(&request.to_string()).context("no message")?)
            .await
    };
    let client = json!({"name": env!("CARGO_PKG_NAME"), "version": env!("CARGO_PKG_VERSION")});
    let hello = json!({"protocolVersion": "2025-11-25", "capabilities": {}, "clientInfo": client});
    let greeting = post(INITIALIZE, hello, HeaderMap::new()).await?;
    // Some servers greet anyone, and ask only when they are put to work.
    let mut session = HeaderMap::new();
    if let Some(id) = greeting.headers().get(SESSION_ID) {
        session.insert(SESSION_ID, id.clone());
    }
    post(LIST_TOOLS, json!({}), session).await.map(drop)
}
