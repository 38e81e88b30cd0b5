//! Packs: folders of instructions, skills, roles and tools that people share and improve.
//!
//! This is the only module that runs a pack's code. [`Pack::open`] and [`Toolbox`] give a pack's
//! exports to an agent loop of your own; `examples/agent_loop.rs` shows one.

mod bundle;
mod check;
mod convert;
mod deploy;
mod layout;
mod python;
mod structure;
mod toolbox;
pub(crate) mod train;
pub(crate) mod tree;

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use serde_json::Value;

pub use crate::model::prompt::Prompt as Role;
pub use crate::model::skill::Skill;
pub use crate::workspace::packs::Pack;
pub use crate::workspace::packs::spec::Tool;
pub(crate) use check::{Verdict, check};
pub(crate) use convert::{Conversion, ConvertOptions, convert};
pub(crate) use deploy::deploy;
pub(crate) use python::interpreter;
use structure::Issue;
pub use toolbox::Toolbox;

use crate::base::secrets;
use crate::place::Workspace;

/// A shorter value is more likely a switch than a credential.
const MIN_SECRET_BYTES: usize = 8;

impl Pack {
    /// Reads the pack in `folder`. If Python exports its roles, that function is run.
    pub fn open(workspace: &Workspace, folder: &Path) -> Result<Pack> {
        Ok(bundle::Bundle::open(workspace, folder)?.pack)
    }
}

/// The real path of a folder that the user named.
fn locate(workspace: &Workspace, folder: &Path) -> Result<PathBuf> {
    let real = dunce::canonicalize(workspace.machine.cwd.join(folder)).ok().filter(|real| real.is_dir());
    real.with_context(|| format!("{}: no such folder", folder.display()))
}

/// `value` without the credentials of this process's environment, which a tool can echo under any name.
fn without_own_secrets(value: &Value) -> Value {
    let variables =
        std::env::vars_os().filter_map(|(name, value)| name.into_string().ok().zip(value.into_string().ok()));
    let own: Vec<String> = variables
        .filter(|(name, text)| {
            name != "PWD" && secrets::is_secret_name(name) && text.len() >= MIN_SECRET_BYTES
        })
        .map(|(_, text)| text)
        .collect();
    hide(value, &own)
}

fn hide(value: &Value, own: &[String]) -> Value {
    let text =
        |text: &String| own.iter().fold(text.clone(), |text, secret| text.replace(secret, secrets::MASK));
    match value {
        Value::String(plain) => text(plain).into(),
        Value::Array(items) => items.iter().map(|item| hide(item, own)).collect(),
        Value::Object(map) => map.iter().map(|(key, inner)| (text(key), hide(inner, own))).collect(),
        other => other.clone(),
    }
}
