//! Reads a host's settings. Its catalogue gives the types of those that it knows.

use serde_json::{Map, Value};

use crate::base::diagnostics::Fault;
use crate::descriptor::Settings;
use crate::model::Noun;
use crate::model::remark::Weight;
use crate::model::setup::Setting;
use crate::surfaces::loader::{Loader, unknown_host};

/// Each setting that `given` has, whether by nesting or with dots.
pub fn flatten(
    catalogue: &Settings,
    given: &Map<String, Value>,
    faults: &mut Vec<Fault>,
) -> Vec<(String, Value)> {
    let mut found = Vec::new();
    for (at, value) in super::keys::split(catalogue, given, &[]) {
        let key = at.join(".");
        match catalogue.keys.get(&key).map_or(Ok(()), |kind| kind.check(value)) {
            Ok(()) => found.push((key, value.clone())),
            Err(expected) => faults.push(
                Fault::new(&at, format!("this is not a value for `{key}`"))
                    .hint(format!("expected {expected}")),
            ),
        }
    }
    found
}

/// The key of the catalogue that an unknown one differs from by a slip of the hand.
fn probably_meant<'c>(catalogue: &'c Settings, key: &str) -> Option<&'c String> {
    if catalogue.keys.contains_key(key) {
        return None;
    }
    let allowed = if key.len() > 10 { 2 } else { 1 };
    catalogue.keys.keys().find(|known| strsim::damerau_levenshtein(known, key) <= allowed)
}

impl Loader<'_> {
    pub fn settings(&mut self, id: &str, given: &Map<String, Value>) {
        let mut faults: Vec<Fault> =
            unknown_host(self.catalog, &[], id).map(Fault::at_key).into_iter().collect();
        match self
            .catalog
            .get(id)
            .filter(|_| !given.is_empty())
            .map(|host| host.descriptor.settings.as_deref())
        {
            Some(Some(catalogue)) => {
                for (key, value) in flatten(catalogue, given, &mut faults) {
                    if let Some(known) = probably_meant(catalogue, &key) {
                        let reason = format!(
                            "it is written as typed, but is not in the catalogue; did you mean `{known}`?"
                        );
                        self.setup.remarks.add(Weight::Note, Some(id), Noun::Setting.named(&key), reason);
                    }
                    self.setup.settings.push(Setting { host: id.to_owned(), key, value });
                }
            }
            Some(None) => faults.push(
                Fault::new::<&str>(&[], "no settings are known for this host")
                    .at_key()
                    .hint("add them in an override"),
            ),
            None => {}
        }
        self.faults.extend(faults.into_iter().map(|fault| fault.under(&["settings", id])));
    }
}
