//! Streamable HTTP: each message is a POST, whose response holds the answer or streams it.
//!
//! Up to protocol version 2025-11-25 a handshake opens a session, and a GET brings what the server
//! sends by itself. From 2026-07-28 on, each request stands alone.

use std::cell::{Cell, RefCell};
use std::collections::BTreeMap;
use std::time::Duration;

use anyhow::{Context, Result, bail, ensure};
use futures::StreamExt;
use futures::future::{AbortHandle, abortable};
use futures::stream::FuturesUnordered;
use reqwest::header::{HeaderMap, HeaderValue};
use reqwest::{Response, StatusCode};
use tokio::sync::{Mutex, Notify};

use super::endpoint::{Endpoint, NeedsLogin, Rejection};
use super::events::{self, Events, is_event_stream};
use super::routing::{self, PROTOCOL_VERSION, Routing};
use super::{Handshake, backoff, network};
use crate::runtime::mcp::message::{INITIALIZE, INITIALIZED, Id, LIST_TOOLS, Message};
use crate::runtime::mcp::relay::{Incoming, Outgoing};

pub const SESSION_ID: &str = "mcp-session-id";
/// How often in a row a broken answer is asked for again.
const MAX_RESUMES: u32 = 3;

pub async fn carry(endpoint: &Endpoint, mut outgoing: Outgoing, incoming: Incoming) {
    let connection = Connection {
        endpoint,
        incoming,
        session: RefCell::default(),
        handshake: RefCell::default(),
        routing: RefCell::default(),
        opening: Mutex::new(()),
        opened: Notify::new(),
        is_listening: Cell::new(false),
    };
    let send_all = async {
        let mut sending = FuturesUnordered::new();
        // How to hang up on each request in flight, and whether it stands alone.
        let mut in_flight: BTreeMap<Id, (AbortHandle, bool)> = BTreeMap::new();
        loop {
            let message = tokio::select! {
                biased;
                Some(id) = sending.next() => {
                    if let Some(id) = id {
                        in_flight.remove(&id);
                    }
                    continue;
                }
                message = outgoing.recv() => message,
            };
            let Some(message) = message else { break };
            if let Some((request, stands_alone)) = message.cancels().and_then(|id| in_flight.remove(&id)) {
                request.abort();
                // Without a session, hanging up is how a request is cancelled.
                if stands_alone {
                    continue;
                }
            }
            let (id, version) = (message.asks().cloned(), routing::own_version(&message));
            let stands_alone = version.is_some();
            let (sent, handle) = abortable(connection.send(message, version));
            in_flight.extend(id.clone().map(|id| (id, (handle, stands_alone))));
            sending.push(async move { sent.await.ok().and(id) });
        }
        while sending.next().await.is_some() {}
    };
    tokio::select! { () = send_all => {}, () = connection.listen_in_each_session() => {} }
    let session = connection.session();
    if session.contains_key(SESSION_ID) {
        let _ = endpoint.delete(session).await;
    }
}

struct Connection<'a> {
    endpoint: &'a Endpoint,
    incoming: Incoming,
    /// The headers that name the session and its protocol version.
    session: RefCell<HeaderMap>,
    handshake: RefCell<Handshake>,
    routing: RefCell<Routing>,
    /// Held while a session is being opened. Other requests wait for it, in their order.
    opening: Mutex<()>,
    opened: Notify,
    /// The server may have a stream of its own in this session.
    is_listening: Cell<bool>,
}

/// How far a stream of events has come, so that it can be taken up again.
#[derive(Default)]
struct Position {
    last_id: Option<HeaderValue>,
    /// How long the server wants us to wait before that.
    retry: Option<Duration>,
    /// The attempts since the last event.
    attempts: u32,
}

impl Position {
    async fn pause(&mut self) {
        // Only a stream that brought something is trusted to set a shorter pause.
        let ours = backoff(self.attempts);
        let asked = self.retry.unwrap_or(ours);
        tokio::time::sleep(if self.attempts == 0 { asked } else { asked.max(ours) }).await;
        self.attempts += 1;
    }
}

impl Connection<'_> {
    fn session(&self) -> HeaderMap {
        self.session.borrow().clone()
    }

    /// Sends a message of the client's, and gives it the answer or the reason that there is none.
    async fn send(&self, message: Message, own_version: Option<String>) {
        let result = match own_version {
            Some(version) => self.send_alone(&message, &version).await,
            None if Handshake::includes(&message) => {
                let _opening = self.opening.lock().await;
                self.shake_hands(&message).await
            }
            None => self.send_in_session(&message).await,
        };
        let Some(id) = message.asks() else { return };
        let own_answer = |error: &anyhow::Error| error.downcast_ref::<Rejection>()?.answer_to(&message);
        match result.or_else(|error| own_answer(&error).map(Some).ok_or(error)) {
            Ok(Some(answer)) => self.incoming.deliver(answer).await,
            Ok(None) => {}
            Err(error) => self.incoming.fail(id, &error).await,
        }
    }

    async fn send_alone(&self, message: &Message, version: &str) -> Result<Option<Message>> {
        let headers = self.routing.borrow().headers(message, version);
        let answer = self.exchange(message, headers).await?;
        if let Some(answer) = answer.as_ref().filter(|_| message.is(LIST_TOOLS)) {
            self.routing.borrow_mut().learn(answer);
        }
        Ok(answer)
    }

    async fn send_in_session(&self, message: &Message) -> Result<Option<Message>> {
        // The handshake may itself be waiting for an answer of the client's.
        if message.method().is_none() {
            return self.exchange(message, self.session()).await;
        }
        drop(self.opening.lock().await);
        let session = self.session();
        let posted = self.endpoint.post(self.endpoint.url(), session.clone(), message).await;
        let rejection = posted.as_ref().err().and_then(|error| error.downcast_ref::<Rejection>());
        if session.contains_key(SESSION_ID) && rejection.is_some_and(|it| it.means_lost_session(message)) {
            // The server has not acted on the message, so it is safe to send again.
            self.renew(&session).await.context("the server lost the session")?;
            return self.exchange(message, self.session()).await;
        }
        self.receive(message, posted?, session).await
    }

    async fn shake_hands(&self, message: &Message) -> Result<Option<Message>> {
        self.handshake.borrow_mut().remember(message);
        if message.is(INITIALIZED) {
            let sent = self.exchange(message, self.session()).await;
            self.is_listening.set(true);
            self.opened.notify_one();
            return sent;
        }
        let response = self.endpoint.post(self.endpoint.url(), HeaderMap::new(), message).await?;
        let mut session = HeaderMap::new();
        if let Some(id) = response.headers().get(SESSION_ID) {
            session.insert(SESSION_ID, id.clone());
        }
        self.session.replace(session.clone());
        let answer = self.receive(message, response, session).await?;
        if let Some(version) = answer.as_ref().and_then(|it| it.get::<String>(&["result", "protocolVersion"]))
        {
            self.session.borrow_mut().insert(PROTOCOL_VERSION, version.try_into()?);
        }
        Ok(answer)
    }

    /// Opens a new session in place of `lost`, unless another request has done so.
    async fn renew(&self, lost: &HeaderMap) -> Result<()> {
        let _opening = self.opening.lock().await;
        if self.session() != *lost {
            return Ok(());
        }
        let Handshake { initialize, initialized } = self.handshake.borrow().clone();
        for message in initialize.iter().chain(&initialized) {
            self.shake_hands(message).await?;
        }
        Ok(())
    }

    async fn exchange(&self, message: &Message, headers: HeaderMap) -> Result<Option<Message>> {
        let response = self.endpoint.post(self.endpoint.url(), headers.clone(), message).await?;
        self.receive(message, response, headers).await
    }

    /// The answer to `sent`. Whatever else the response holds goes straight to the client.
    async fn receive(
        &self,
        sent: &Message,
        response: Response,
        headers: HeaderMap,
    ) -> Result<Option<Message>> {
        let Some(id) = sent.asks() else { return Ok(None) };
        // The answer then comes on the stream that the server sends by itself.
        if response.status() == StatusCode::ACCEPTED && self.is_listening.get() && !sent.is(INITIALIZE) {
            return Ok(None);
        }
        if is_event_stream(&response) {
            return self.receive_streamed(id, response, headers).await.map(Some);
        }
        let messages = Message::parse_all(&network::body(response).await?);
        ensure!(
            !messages.is_empty(),
            "the answer is not JSON-RPC; check that the address is an MCP server's"
        );
        self.pick_answer(messages, Some(id))
            .await
            .context("the server's answer is not for this request")
            .map(Some)
    }

    async fn receive_streamed(&self, id: &Id, response: Response, headers: HeaderMap) -> Result<Message> {
        let mut position = Position::default();
        let mut read = self.read(response, Some(id), &mut position).await;
        while read.is_err() && position.last_id.is_some() && position.attempts < MAX_RESUMES {
            position.pause().await;
            read = match self.open_stream(headers.clone(), &position).await {
                Ok(response) => self.read(response, Some(id), &mut position).await,
                Err(error) if error.is::<Rejection>() => {
                    bail!("the connection ended before the answer, and {error}")
                }
                Err(error) => Err(error),
            };
        }
        read.context("the server gave no answer")
    }

    async fn pick_answer(&self, messages: Vec<Message>, wanted: Option<&Id>) -> Option<Message> {
        let mut answer = None;
        for message in messages {
            if wanted.is_some() && message.answers() == wanted {
                answer = Some(message);
            } else {
                self.incoming.deliver(message).await;
            }
        }
        answer
    }

    /// Passes a stream's messages to the client, until the wanted answer comes or the stream ends.
    async fn read(
        &self,
        response: Response,
        wanted: Option<&Id>,
        position: &mut Position,
    ) -> Result<Message> {
        let mut stream = Events::new(response);
        loop {
            let event = stream.next().await?;
            position.attempts = 0;
            position.retry = event.retry.map(Duration::from_millis).or(position.retry);
            if let Some(id) = &event.id {
                position.last_id = HeaderValue::from_str(id).ok().filter(|id| !id.is_empty());
            }
            if let Some(answer) = self.pick_answer(events::messages(&event), wanted).await {
                stream.finish();
                return Ok(answer);
            }
        }
    }

    async fn open_stream(&self, mut headers: HeaderMap, position: &Position) -> Result<Response> {
        if let Some(id) = &position.last_id {
            headers.insert("last-event-id", id.clone());
        }
        self.endpoint.listen(headers).await
    }

    async fn listen_in_each_session(&self) {
        self.opened.notified().await;
        loop {
            tokio::select! {
                () = self.opened.notified() => {}
                () = self.listen() => {
                    self.is_listening.set(false);
                    self.opened.notified().await;
                }
            }
        }
    }

    /// Brings what the server sends by itself. Returns if the server offers no such stream.
    async fn listen(&self) {
        let is_for_good = |rejection: &Rejection| {
            let passing = [StatusCode::CONFLICT, StatusCode::TOO_MANY_REQUESTS];
            let is_unsupported = rejection.status == StatusCode::NOT_IMPLEMENTED;
            is_unsupported || rejection.status.is_client_error() && !passing.contains(&rejection.status)
        };
        let mut position = Position::default();
        loop {
            match self.open_stream(self.session(), &position).await {
                Ok(response) if !is_event_stream(&response) => return,
                Ok(response) => drop(self.read(response, None, &mut position).await),
                Err(error) if error.downcast_ref().is_some_and(is_for_good) => return,
                // Each attempt would use up a refresh token.
                Err(error) if error.is::<NeedsLogin>() => return,
                Err(_) => {}
            }
            position.pause().await;
        }
    }
}
