//! A scripted model, a probe MCP server and a throwaway home, so that a real host runs with no account.

mod home;
mod model;
pub mod probe;
mod script;
mod wire;

pub use home::MockHome;
pub use model::{Exchange, PROBE_PATH, ScriptedCall, Seen};
pub use script::{Act, Turn};
pub use wire::Tokens;

/// The model that a host is told to ask for.
pub const MODEL: &str = "probe-model";
/// A variable that is set in every throwaway home.
pub const SECRET: &str = "PROBE_SECRET";
/// The subagent that a descriptor's `live.files` may approve.
pub const ROLE: &str = "probe-role";

/// Text that nothing but its source can know.
pub fn nonce(prefix: &str) -> String {
    format!("{prefix}{:012x}", std::hash::BuildHasher::hash_one(&std::hash::RandomState::new(), prefix) >> 16)
}
