//! The older transport: one stream of events, whose first tells where messages are posted.
//!
//! The stream is the session. When it ends, the calls in flight fail and a new one is opened.

use std::collections::BTreeSet;
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use futures::StreamExt;
use futures::stream::FuturesUnordered;
use reqwest::Url;
use reqwest::header::HeaderMap;
use tokio::time::timeout;

use super::endpoint::{Endpoint, Rejection};
use super::events::{self, Events, is_event_stream};
use super::{Handshake, backoff};
use crate::runtime::mcp::message::{Id, Message};
use crate::runtime::mcp::relay::{Incoming, Outgoing};

/// How long a stream may take to open, or a server to greet, which can include starting it.
const OPENING: Duration = Duration::from_secs(60);
/// How long an open stream may take to name its endpoint, which is the first thing that it does.
const NAMING: Duration = Duration::from_secs(10);

pub async fn carry(endpoint: &Endpoint, outgoing: Outgoing, incoming: Incoming) {
    let mut connection = Connection {
        endpoint,
        outgoing,
        incoming,
        handshake: Handshake::default(),
        in_flight: BTreeSet::new(),
        next: None,
        attempts: 0,
    };
    while connection.wait_for_need().await {
        let Err(error) = connection.serve().await else { return };
        for id in std::mem::take(&mut connection.in_flight) {
            connection.incoming.fail(&id, &error).await;
        }
    }
}

struct Connection<'a> {
    endpoint: &'a Endpoint,
    outgoing: Outgoing,
    incoming: Incoming,
    handshake: Handshake,
    in_flight: BTreeSet<Id>,
    /// The message to send as soon as there is a stream.
    next: Option<Message>,
    /// How many streams were opened since the client last sent something.
    attempts: u32,
}

impl Connection<'_> {
    /// Waits for a message, or until it is time to listen for the server's again. False at the end.
    async fn wait_for_need(&mut self) -> bool {
        if self.next.is_some() {
            return true;
        }
        tokio::select! {
            message = self.outgoing.recv() => {
                self.next = message;
                self.next.is_some()
            }
            () = tokio::time::sleep(backoff(self.attempts)), if self.handshake.initialized.is_some() => {
                self.attempts += 1;
                true
            }
        }
    }

    /// Opens a stream, and reads from it where to post.
    async fn open(&self) -> Result<(Events, Url)> {
        let response = timeout(OPENING, self.endpoint.listen(HeaderMap::new())).await;
        let response = response.ok().context("the server does not answer")??;
        ensure!(is_event_stream(&response), "the server sends no events; its transport may be http, not sse");
        let base = response.url().clone();
        let mut stream = Events::new(response);
        let named = async {
            loop {
                let event = stream.next().await?;
                if event.event.as_deref() == Some("endpoint") {
                    return Endpoint::join(&base, &event.data.unwrap_or_default());
                }
            }
        };
        let url = timeout(NAMING, named).await.ok().with_context(|| {
            format!(
                "the server named no endpoint in {} s; its transport may be http, not sse",
                NAMING.as_secs()
            )
        })??;
        Ok((stream, url))
    }

    /// Repeats the client's handshake on a new stream. The client has its answer already.
    async fn greet_again(&self, stream: &mut Events, url: &Url) -> Result<()> {
        let Handshake { initialize: Some(initialize), initialized: Some(initialized) } = &self.handshake
        else {
            return Ok(());
        };
        self.endpoint.post(url.clone(), HeaderMap::new(), initialize).await?;
        while events::messages(&stream.next().await?).iter().all(|it| it.answers() != initialize.asks()) {}
        self.endpoint.post(url.clone(), HeaderMap::new(), initialized).await.map(drop)
    }

    /// Serves one stream. It is an error if that ends before the client's messages do.
    async fn serve(&mut self) -> Result<()> {
        let first = self.next.take();
        self.in_flight.extend(first.as_ref().and_then(Message::asks).cloned());
        let (mut stream, url) = self.open().await?;
        timeout(OPENING, self.greet_again(&mut stream, &url))
            .await
            .ok()
            .context("the server does not answer")??;

        let (endpoint, url) = (self.endpoint, &url);
        // A message that a new stream was opened for is not worth yet another.
        let post = |message: Message, may_retry: bool| async move {
            let result = endpoint.post(url.clone(), HeaderMap::new(), &message).await;
            (message, may_retry, result)
        };
        let mut is_greeting = first.as_ref().is_some_and(Handshake::includes);
        let mut posts: FuturesUnordered<_> = first.map(|message| post(message, false)).into_iter().collect();
        let mut is_open = true;
        while is_open || !posts.is_empty() {
            tokio::select! {
                biased;
                Some((message, may_retry, result)) = posts.next() => {
                    if Handshake::includes(&message) {
                        is_greeting = false;
                        self.handshake.remember(&message);
                    }
                    if let Err(error) = result {
                        self.not_posted(message, may_retry, error).await?;
                    }
                }
                event = stream.next() => for message in events::messages(&event?) {
                    message.answers().map(|id| self.in_flight.remove(id));
                    self.incoming.deliver(message).await;
                },
                // Nothing may overtake the handshake.
                message = self.outgoing.recv(), if is_open && !is_greeting => match message {
                    Some(message) => {
                        self.attempts = 0;
                        self.in_flight.extend(message.asks().cloned());
                        is_greeting = Handshake::includes(&message);
                        posts.push(post(message, true));
                    }
                    None => is_open = false,
                },
            }
        }
        Ok(())
    }

    /// Fails if the stream is of no more use, and keeps the message for the next one.
    async fn not_posted(&mut self, message: Message, may_retry: bool, error: anyhow::Error) -> Result<()> {
        let Some(id) = message.asks() else { return Ok(()) };
        self.in_flight.remove(id);
        if may_retry && error.downcast_ref::<Rejection>().is_some_and(|it| it.means_lost_session(&message)) {
            self.next = Some(message);
            return Err(error.context("the server lost the session"));
        }
        self.incoming.fail(id, &error).await;
        Ok(())
    }
}
