//! Speaks MCP: relays messages to a server of any transport, and serves small sets of tools.

mod message;
mod program;
mod relay;
mod remote;
mod resolved;
pub mod serve;

pub use message::mended_lines;
pub use relay::{Cause, Launch};
pub use resolved::Resolved;
