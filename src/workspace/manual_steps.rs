//! For a host that takes things only through its own window: the steps for the user to take.

use indexmap::IndexSet;

use crate::descriptor::Host;
use crate::model::Surface;
use crate::model::artifact::{Artifact, Blob};
use crate::place::Site;
use crate::surfaces::Rendered;

/// `waiting` are the files that await a step, with their hosts and surfaces.
pub fn render(waiting: &[(&Host, Surface, String)], site: &Site<'_>, out: &mut Rendered) {
    for host in &site.hosts {
        let waiting: Vec<_> = waiting.iter().filter(|it| std::ptr::eq(it.0, *host)).collect();
        let mut text = String::new();
        for surface in Surface::ALL {
            let files: IndexSet<&String> =
                waiting.iter().filter(|it| it.1 == surface).map(|it| &it.2).collect();
            if let Some(support) = (!files.is_empty()).then(|| host.support(surface)).flatten() {
                let files: String = files.iter().map(|file| format!("- `{file}`\n")).collect();
                text += &format!(
                    "\n## {}\n\nWhy: {}.\n\nDo this: {}.\n\n{files}",
                    surface.name(),
                    support.reason,
                    support.fallback.unwrap_or_default()
                );
            }
        }
        if !text.is_empty() {
            let text = format!(
                "# Steps to take in {}\n\nThese files do nothing until you have taken them.\n{text}",
                host.descriptor.name
            );
            out.artifacts.push(Artifact::file(
                format!("{}/STEPS.md", site.manual_folder(host)),
                Blob::text(text, None),
                "manual steps".into(),
                host.id(),
            ));
        }
    }
}
