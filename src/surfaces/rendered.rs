//! What rendering makes of a surface.

use crate::model::Subject;
use crate::model::artifact::Artifact;
use crate::model::remark::Remarks;

#[derive(Debug, Default)]
pub struct Rendered {
    pub artifacts: Vec<Artifact>,
    pub remarks: Remarks,
    /// A committed file calls this program.
    pub needs_program: bool,
    /// Files, each with a subject, where a conflict bars any write.
    pub frozen: Vec<(String, Subject)>,
    /// Where a host falls below the level that the manifest requires.
    pub shortfalls: Remarks,
}

impl Rendered {
    pub fn extend(&mut self, part: Rendered) {
        self.artifacts.extend(part.artifacts);
        self.remarks.extend(part.remarks);
        self.frozen.extend(part.frozen);
        self.needs_program |= part.needs_program;
    }
}
