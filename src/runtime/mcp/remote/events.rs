//! Reads a response as server-sent events.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Duration;

use anyhow::{Result, anyhow};
use futures::StreamExt;
use futures::stream::BoxStream;
use reqwest::Response;
use reqwest::header::CONTENT_TYPE;
use sse_stream::{Sse, SseStream};

use crate::runtime::mcp::message::{Message, check_size};

pub struct Events(BoxStream<'static, Result<Sse>>);

pub fn is_event_stream(response: &Response) -> bool {
    let kind = response.headers().get(CONTENT_TYPE).and_then(|it| it.to_str().ok());
    kind.is_some_and(|kind| kind.to_lowercase().starts_with("text/event-stream"))
}

/// The messages that an event holds.
pub fn messages(event: &Sse) -> Vec<Message> {
    match event.event.as_deref() {
        None | Some("" | "message") => Message::parse_all(event.data.as_deref().unwrap_or_default()),
        Some(_) => Vec::new(),
    }
}

impl Events {
    pub fn new(response: Response) -> Events {
        // The bytes since the last event, which the parser holds.
        let held = Arc::new(AtomicUsize::new(0));
        let counter = held.clone();
        let bytes = response.bytes_stream().map(move |chunk| {
            let chunk = chunk.map_err(|_| std::io::Error::other("the connection broke"))?;
            check_size(counter.fetch_add(chunk.len(), Ordering::Relaxed)).map_err(std::io::Error::other)?;
            std::io::Result::Ok(chunk)
        });
        let events = SseStream::from_bytes_stream(bytes).map(move |event| {
            held.store(0, Ordering::Relaxed);
            event.map_err(|error| match error {
                sse_stream::Error::Body(cause) => anyhow!("{cause}"),
                other => anyhow!("the server's event stream is malformed: {other}"),
            })
        });
        Events(events.boxed())
    }

    /// The end of the stream is an error too, since the caller wanted more.
    pub async fn next(&mut self) -> Result<Sse> {
        self.0.next().await.unwrap_or_else(|| Err(anyhow!("the server closed the connection")))
    }

    /// Reads what is left in the background, so that the connection can serve the next call.
    pub fn finish(mut self) {
        tokio::spawn(tokio::time::timeout(Duration::from_secs(1), async move {
            while self.next().await.is_ok() {}
        }));
    }
}
