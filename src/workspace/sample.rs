//! A small setup of every surface, to try a descriptor on before there is a manifest.

use anyhow::Result;

use super::Request;
use super::sync::NativeFile;
use crate::model::remark::Remarks;
use crate::place::Workspace;

static SAMPLE: include_dir::Dir<'static> = include_dir::include_dir!("$CARGO_MANIFEST_DIR/templates/sample");

impl Workspace {
    /// Like [`Workspace::render`], for the sample setup in an empty folder.
    pub(crate) fn render_sample(&self, host: &str, request: &Request) -> Result<(Vec<NativeFile>, Remarks)> {
        let folder = tempfile::tempdir()?;
        SAMPLE.extract(folder.path())?;
        let (files, mut remarks) =
            self.at(self.scope, dunce::canonicalize(folder.path())?).render(host, request)?;
        remarks.note("", "there is no manifest, so this shows a sample setup");
        Ok((files, remarks))
    }
}
