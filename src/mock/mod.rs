//! A scripted model, a probe MCP server and a throwaway home, so that a real host runs with no account.

mod home;
mod model;
pub mod probe;
mod script;
mod wire;

pub use home::MockHome;
pub use model::{Exchange, ScriptedCall};
pub use script::{Act, Turn, text_of};
pub use wire::Tokens;

/// Text that nothing but its source can know.
pub fn nonce(prefix: &str) -> String {
    format!("{prefix}{:012x}", std::hash::BuildHasher::hash_one(&std::hash::RandomState::new(), prefix) >> 16)
}
