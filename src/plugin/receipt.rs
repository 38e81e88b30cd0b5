//! The record that `pack convert` leaves in a plugin's folder.

use std::collections::BTreeMap;
use std::path::Path;

use anyhow::{Context, Result};
use serde::{Deserialize, Serialize};

use crate::base::files;

pub const RECEIPT: &str = ".adapters-plugin.json";

/// What a conversion leaves in its output, for the next one and for `plugin` commands.
#[derive(Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Receipt {
    pub target: String,
    pub name: String,
    pub marketplace: String,
    pub version: String,
    pub skills: Vec<String>,
    /// The hash of each file that was written.
    pub files: BTreeMap<String, String>,
}

impl Receipt {
    pub fn read(output: &Path) -> Result<Option<Receipt>> {
        let path = output.join(RECEIPT);
        let bytes = files::read(&path, files::MAX_SOURCE_BYTES)?;
        bytes
            .map(|bytes| serde_json::from_slice(&bytes))
            .transpose()
            .with_context(|| path.display().to_string())
    }
}
