//! What hosts call: the shims, hooks and the guard.

pub mod guard;
pub mod hook;
pub mod mcp;
pub mod registry;
pub mod server_shim;
pub mod skills_server;
