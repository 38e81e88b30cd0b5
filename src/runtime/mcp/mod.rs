//! Speaks MCP: relays messages to a server of any transport, and serves small sets of tools.

mod fetch;
mod message;
mod oauth;
mod program;
mod relay;
mod remote;
mod resolved;
pub mod serve;

pub use message::mended_lines;
pub use oauth::LoginOptions;
pub use relay::{Cause, Launch};
pub use remote::network::Network;
pub use resolved::{Resolved, describe_fetching, project_root};
