//! Reaches a server over HTTP.

pub mod challenge;
pub mod endpoint;
mod events;
pub mod network;
mod routing;
mod sse;
mod streamable;

use std::time::Duration;

use anyhow::Result;

use super::message::{INITIALIZE, INITIALIZED, Message};
use super::relay::{Incoming, Outgoing};
use super::{Cause, Resolved};
use crate::base::machine::Machine;
use crate::model::server::Transport;
use endpoint::{Endpoint, NeedsLogin, Rejection};

/// Carries messages until the client has no more. A connection that breaks is made again.
pub async fn carry(
    resolved: &Resolved,
    machine: &Machine,
    outgoing: Outgoing,
    incoming: Incoming,
) -> Result<()> {
    let endpoint = Endpoint::new(resolved, machine)?;
    match resolved.server.transport {
        Transport::Sse => sse::carry(&endpoint, outgoing, incoming).await,
        _ => streamable::carry(&endpoint, outgoing, incoming).await,
    }
    Ok(())
}

pub fn cause_of(error: &anyhow::Error) -> Cause {
    if error.is::<NeedsLogin>() {
        Cause::NeedsLogin
    } else if error.is::<Rejection>() {
        Cause::Rejected
    } else {
        Cause::Unreachable
    }
}

/// The client's own opening messages, which open a new session when the server has lost the old one.
#[derive(Clone, Default)]
struct Handshake {
    initialize: Option<Message>,
    initialized: Option<Message>,
}

impl Handshake {
    fn includes(message: &Message) -> bool {
        message.is(INITIALIZE) || message.is(INITIALIZED)
    }

    /// Keeps `message` if it is one of them.
    fn remember(&mut self, message: &Message) {
        if message.is(INITIALIZE) {
            *self = Handshake { initialize: Some(message.clone()), initialized: None };
        } else if message.is(INITIALIZED) {
            self.initialized = Some(message.clone());
        }
    }
}

/// How long to wait before opening a stream again, after this many attempts that brought nothing.
fn backoff(attempts: u32) -> Duration {
    Duration::from_secs(1 << attempts.min(5))
}
