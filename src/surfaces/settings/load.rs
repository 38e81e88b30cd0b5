//! Checks a host's settings against its catalogue.

use serde_json::{Map, Value};

use crate::base::diagnostics::{Fault, suggest};
use crate::descriptor::Settings;
use crate::model::setup::Setting;
use crate::surfaces::loader::{Loader, unknown_host};

/// Each key of the catalogue that `given` sets, whether by nesting or with dots.
pub fn flatten(
    catalogue: &Settings,
    given: &Map<String, Value>,
    at: &[&str],
    faults: &mut Vec<Fault>,
) -> Vec<(String, Value)> {
    let mut found = Vec::new();
    for (part, value) in given {
        let at = [at, &[part]].concat();
        let key = at.join(".");
        let is_prefix = || catalogue.keys.keys().any(|known| known.starts_with(&format!("{key}.")));
        match (catalogue.keys.get(&key).map(|kind| kind.check(value)), value) {
            (Some(Ok(())), _) => found.push((key, value.clone())),
            (Some(Err(expected)), _) => faults.push(
                Fault::new(&at, format!("this is not a value for `{key}`"))
                    .hint(format!("expected {expected}")),
            ),
            (None, Value::Object(inner)) if is_prefix() => {
                found.extend(flatten(catalogue, inner, &at, faults))
            }
            (None, _) => {
                let hint = suggest(&key, catalogue.keys.keys().map(String::as_str));
                faults.push(Fault::new(&at, format!("unknown setting `{key}`")).at_key().hint(hint));
            }
        }
    }
    found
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
                let setting = |(key, value)| Setting { host: id.to_owned(), key, value };
                self.setup
                    .settings
                    .extend(flatten(catalogue, given, &[], &mut faults).into_iter().map(setting));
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
