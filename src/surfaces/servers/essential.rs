//! Keys of one host's `extra` that a server cannot work without, and the hosts that they rule out.

use serde_json::Value;

use crate::descriptor::{Catalog, Host};
use crate::document::value;
use crate::model::setup::WantedServer;

/// The first essential key that `host` is given for this server.
fn essential_key(wanted: &WantedServer, host: &Host) -> Option<String> {
    let extra = Value::Object(wanted.extra.get(host.id())?.clone());
    let mut keys = host.descriptor.servers.as_ref()?.essential.iter();
    let key = keys.find(|key| value::get(&extra, &key.at).is_some_and(|found| *found != key.unless))?;
    Some(key.at.join("."))
}

/// Why the server would not work on `host`, which is to get it through a bridge or not.
pub fn obstacle(wanted: &WantedServer, host: &Host, is_bridged: bool, catalog: &Catalog) -> Option<String> {
    if let Some(key) = essential_key(wanted, host) {
        return is_bridged.then(|| format!("it needs a shim on this host, and a shim does not know `{key}`"));
    }
    // Whoever names the hosts has said that it works there.
    if wanted.hosts.is_some() {
        return None;
    }
    wanted.extra.keys().filter_map(|id| catalog.get(id)).find_map(|owner| {
        Some(format!(
            "it relies on `{}`, which is {}'s own; use `secrets:` or `oauth:` instead, \
             or list the hosts on which it works in its `hosts`",
            essential_key(wanted, owner)?,
            owner.descriptor.name,
        ))
    })
}
