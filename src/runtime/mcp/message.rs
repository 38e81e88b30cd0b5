//! One JSON-RPC message, kept as the text that it came in.
//!
//! Parsing and writing it again would drop unknown fields and round numbers, so a shim only looks.

use std::collections::HashMap;
use std::ops::Range;

use anyhow::{Result, ensure};
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::value::RawValue;
use serde_json::{Value, json};
use tokio::io::{AsyncBufRead, AsyncBufReadExt, AsyncRead, AsyncReadExt, AsyncWriteExt, BufReader};

use crate::document::surrogates::mend;

/// About the longest string that Node can hold, so no message that a host could read is refused.
const MAX_BYTES: usize = 512 << 20;

pub const INITIALIZE: &str = "initialize";
pub const INITIALIZED: &str = "notifications/initialized";
pub const LIST_TOOLS: &str = "tools/list";
pub const CALL_TOOL: &str = "tools/call";

/// A request's id, as JSON.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Id(String);

impl Id {
    fn new(raw: &RawValue) -> Id {
        // A server may answer with other escapes than it was asked with.
        let text = serde_json::from_str::<String>(raw.get());
        Id(text.map_or_else(|_| raw.get().to_owned(), |text| json!(text).to_string()))
    }
}

#[derive(Clone)]
pub struct Message {
    /// Valid JSON, on one line.
    text: String,
    id: Option<Id>,
    method: Option<String>,
}

impl Message {
    /// `None` if `text` is not one JSON object.
    pub fn parse(text: &str) -> Option<Message> {
        #[derive(Deserialize)]
        struct Head {
            id: Option<Box<RawValue>>,
            method: Option<String>,
        }
        let text = text.trim_start_matches('\u{feff}').trim();
        if !text.starts_with('{') {
            return None;
        }
        let Head { id, method } = serde_json::from_str(&mend(text)).ok()?;
        // In valid JSON a line break stands only between tokens.
        let has_breaks = memchr::memchr2(b'\r', b'\n', text.as_bytes()).is_some();
        let text = if has_breaks { text.replace(['\r', '\n'], "") } else { text.to_owned() };
        Some(Message { text, id: id.as_deref().map(Id::new), method })
    }

    /// The messages in what a server sent: one, a batch, or none if it is a banner.
    pub fn parse_all(text: &str) -> Vec<Message> {
        match serde_json::from_str::<Vec<&RawValue>>(text) {
            Ok(batch) => batch.iter().filter_map(|item| Message::parse(item.get())).collect(),
            Err(_) => Message::parse(text).into_iter().collect(),
        }
    }

    /// An answer that holds `error`.
    pub fn error(id: Option<&Id>, error: &Value) -> Message {
        let spelled = id.map_or("null", |id| &id.0);
        let text = format!(r#"{{"jsonrpc":"2.0","id":{spelled},"error":{error}}}"#);
        Message { text, id: id.cloned(), method: None }
    }

    pub fn text(&self) -> &str {
        &self.text
    }

    pub fn into_line(self) -> String {
        self.text + "\n"
    }

    pub fn method(&self) -> Option<&str> {
        self.method.as_deref()
    }

    pub fn is(&self, method: &str) -> bool {
        self.method() == Some(method)
    }

    /// Its id, if it is a request.
    pub fn asks(&self) -> Option<&Id> {
        self.method.as_ref().and(self.id.as_ref())
    }

    /// The id of the request that it answers.
    pub fn answers(&self) -> Option<&Id> {
        if self.method.is_none() { self.id.as_ref() } else { None }
    }

    /// The id of the request that it takes back.
    pub fn cancels(&self) -> Option<Id> {
        if !self.is("notifications/cancelled") {
            return None;
        }
        Some(Id::new(&self.get::<Box<RawValue>>(&["params", "requestId"])?))
    }

    /// Where the value under these keys stands in the text.
    fn span(&self, keys: &[&str]) -> Option<Range<usize>> {
        let whole = mend(&self.text);
        let mut part: &str = &whole;
        for key in keys {
            part = serde_json::from_str::<HashMap<String, &RawValue>>(part).ok()?.remove(*key)?.get();
        }
        let start = part.as_ptr().addr() - whole.as_ptr().addr();
        Some(start..start + part.len())
    }

    /// The text of the value under these keys.
    pub fn raw(&self, keys: &[&str]) -> Option<&str> {
        Some(&self.text[self.span(keys)?])
    }

    pub fn get<T: DeserializeOwned>(&self, keys: &[&str]) -> Option<T> {
        serde_json::from_str(&mend(self.raw(keys)?)).ok()
    }

    /// Puts `json` in place of the value under these keys, and leaves all else as it is.
    pub fn replace(&mut self, keys: &[&str], json: &str) {
        if let Some(span) = self.span(keys) {
            self.text.replace_range(span, json);
        }
    }
}

pub fn check_size(bytes: usize) -> Result<()> {
    ensure!(bytes <= MAX_BYTES, "a message is larger than the limit of {} MiB", MAX_BYTES >> 20);
    Ok(())
}

/// Reads lines of a bounded length. A call that is dropped halfway loses nothing.
pub struct Lines<R> {
    reader: R,
    line: Vec<u8>,
}

impl<R: AsyncRead + Unpin> Lines<BufReader<R>> {
    pub fn new(reader: R) -> Self {
        Lines { reader: BufReader::with_capacity(1 << 16, reader), line: Vec::new() }
    }
}

impl<R: AsyncBufRead + Unpin> Lines<R> {
    pub async fn next(&mut self) -> Result<Option<String>> {
        let room = (MAX_BYTES + 1).saturating_sub(self.line.len());
        (&mut self.reader).take(room as u64).read_until(b'\n', &mut self.line).await?;
        check_size(self.line.len())?;
        let line = std::mem::take(&mut self.line);
        Ok((!line.is_empty()).then(|| String::from_utf8_lossy(&line).into_owned()))
    }
}

/// `reader` without lone surrogates, over which rmcp would drop a message and never answer it.
pub fn mended_lines(reader: impl AsyncRead + Unpin + Send + 'static) -> tokio::io::DuplexStream {
    let (near, mut far) = tokio::io::duplex(1 << 16);
    tokio::spawn(async move {
        let mut lines = Lines::new(reader);
        while let Some(line) = lines.next().await? {
            far.write_all(mend(&line).as_bytes()).await?;
        }
        anyhow::Ok(())
    });
    near
}
