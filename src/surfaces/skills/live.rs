//! Checks that a real host offers a skill to its model.

use super::SkillsHandler;
use crate::descriptor::Host;
use crate::model::{Noun, Surface};
use crate::surfaces::LiveChecks;
use crate::surfaces::probe::{Claims, Control, DECOY, Probe};
const SKILL: &str = "probe-skill";

impl LiveChecks for SkillsHandler {
    fn prepare(&self, probe: &mut Probe<'_>) {
        let description = probe.nonce("skill");
        let text = format!("---\nname: {SKILL}\ndescription: Knows {description}.\n---\nDo nothing.\n");
        probe.files.push((probe.workspace.root.join(format!("sources/{DECOY}/SKILL.md")), String::new()));
        probe.files.push((probe.workspace.root.join(format!("sources/{SKILL}/SKILL.md")), text));
        probe.manifest["skills"] = vec![format!("sources/{SKILL}")].into();
    }

    fn judge(&self, claims: &mut Claims<'_>) {
        let has_only_names = claims.probe.host.lists_only_skill_names();
        let verdict =
            if has_only_names { claims.name_reaches_model(SKILL) } else { claims.reaches_model("skill") };
        claims.add("skill-seen", &Noun::Skill.named(SKILL), verdict);
    }

    fn controls(&self, host: &Host) -> Vec<Control> {
        // A host with no folder for skills gets them from a server of ours.
        let surface = if host.maps(Surface::Skills) { Surface::Skills } else { Surface::Servers };
        Vec::from_iter(Control::misplace(host, surface, &["skill-seen"]))
    }
}
