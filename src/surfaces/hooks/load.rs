//! Checks the hooks and the guard of a manifest.

use crate::base::diagnostics::Fault;
use crate::model::Event;
use crate::model::manifest::Manifest;
use crate::surfaces::loader::Loader;

impl Loader<'_> {
    pub fn hooks(&mut self, manifest: &Manifest) {
        for (index, hook) in manifest.hooks.iter().enumerate() {
            let index = index.to_string();
            self.check_hosts(&["hooks", &index, "hosts"], hook.hosts.as_deref().unwrap_or_default());
            if hook.timeout.as_ref().is_some_and(|timeout| !timeout.suits_a_hook()) {
                self.faults.push(
                    Fault::new(&["hooks", &index, "timeout"], "this is not a time of up to 5m")
                        .hint("some hosts allow a hook no more"),
                );
            }
            if !hook.tool.is_empty() && !matches!(hook.event, Event::PreTool | Event::PostTool) {
                self.faults.push(
                    Fault::new(&["hooks", &index, "tool"], "this event has no tool")
                        .hint("remove `tool`, or use `pre-tool`"),
                );
            }
        }
        for (index, source) in manifest.guard.iter().flat_map(|guard| &guard.deny).enumerate() {
            let fault = |error| {
                Fault::new(&["guard", "deny", &index.to_string()], format!("bad glob: {error}"))
                    .hint("write one such as `secrets/**`")
            };
            self.faults.extend(crate::base::globs::pattern_fault(source).map(fault));
        }
        if self.sources.confined && manifest.guard.as_ref().is_some_and(|guard| !guard.allow_roots.is_empty())
        {
            let fault = Fault::new(&["guard", "allow_roots"], "a project can only tighten the guard");
            self.faults.push(fault.at_key().hint("move `allow_roots` to the user's manifest"));
        }
        for name in manifest
            .profiles
            .iter()
            .filter(|(_, profile)| profile.contains_key("guard"))
            .map(|(name, _)| name)
        {
            self.faults.push(
                Fault::new(&["profiles", name, "guard"], "a profile cannot change the guard")
                    .at_key()
                    .hint("move it to the top"),
            );
        }
        self.setup.hooks = manifest.hooks.clone();
        self.setup.guard = manifest.guard.clone();
    }
}
