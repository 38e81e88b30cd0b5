//! Whether a host is in use, by its program and its marker files. Nothing is launched.

use std::path::{Path, PathBuf};

use serde::Serialize;

use super::Workspace;
use crate::base::files;
use crate::base::machine::is_user_key;
use crate::descriptor::Host;

#[derive(Clone, Debug, Serialize)]
pub struct Detection {
    pub binary: Option<PathBuf>,
    pub marker: Option<String>,
    /// `None` if it cannot be known without launching the host.
    pub version: Option<String>,
}

impl Detection {
    pub fn is_found(&self) -> bool {
        self.binary.is_some() || self.marker.is_some()
    }
}

pub fn detect(host: &Host, workspace: &Workspace) -> Detection {
    let (signs, machine) = (&host.descriptor.detect, &workspace.machine);
    let binary = signs.binaries.iter().find_map(|name| machine.which(name, &machine.cwd));
    let exists = |key: &String| match is_user_key(key) {
        true => machine.absolute(Path::new(key)).exists(),
        false => workspace.project().is_some_and(|root| root.join(key).exists()),
    };
    let marker = signs.paths.iter().filter_map(|spec| host.any_key(spec, machine)).find(exists);
    let version =
        binary.as_ref().zip(signs.npm.as_ref()).and_then(|(binary, package)| npm_version(binary, package));
    Detection { binary, marker: marker.map(|key| machine.show(&key)), version }
}

/// The program lies inside its package, or on Windows beside `node_modules`.
fn npm_version(binary: &Path, package: &str) -> Option<String> {
    #[derive(serde::Deserialize)]
    struct Package {
        version: String,
    }
    let real = dunce::canonicalize(binary).ok()?;
    let beside = real.with_file_name("node_modules").join(package);
    let folder = real.ancestors().find(|folder| folder.ends_with(package)).unwrap_or(&beside);
    let bytes = files::read(&folder.join("package.json"), files::MAX_SOURCE_BYTES).ok()??;
    Some(serde_json::from_slice::<Package>(&bytes).ok()?.version)
}
