//! Lays the manifests of sources beneath the project's. What they forbid stays forbidden.

use serde_json::{Value, json};

use super::Uses;
use super::package::FILE_KEYS;
use crate::document::value;
use crate::model::Noun;
use crate::model::remark::{Remarks, Weight};

fn items(list: &Value) -> Vec<Value> {
    list.as_array().cloned().unwrap_or_default()
}

/// The items of `first`, and then those that only `second` has.
fn joined(first: &Value, second: &Value) -> Value {
    let mut all = items(first);
    let mut more = items(second);
    more.retain(|item| !all.contains(item));
    all.append(&mut more);
    all.into()
}

/// Two lists of rules as one. A pattern with `!` makes an exception to those before it, so no
/// exception may follow the other list's rules.
fn joined_rules(upper: &Value, base: &Value) -> Value {
    let is_exception = |item: &Value| item.as_str().is_some_and(|it| it.starts_with('!'));
    let (upper, mut base) = (items(upper), items(base));
    if !upper.iter().any(is_exception) && base.iter().any(is_exception) {
        return [base, upper].concat().into();
    }
    base.retain(|item| !is_exception(item) && (upper.iter().any(is_exception) || !upper.contains(item)));
    [upper, base].concat().into()
}

fn defines_a_server(spec: &Value) -> bool {
    spec.get("command").or(spec.get("url")).is_some()
}

impl Uses {
    fn manifests(&self) -> impl Iterator<Item = (&str, &Value)> {
        self.0.iter().flat_map(|used| {
            used.package.contents.parts.iter().map(|part| (&*used.named.name, &part.manifest))
        })
    }

    /// `own` over the sources' manifests, less the keys that name files and the rules that restrict.
    pub(crate) fn beneath(&self, own: &Value, remarks: &mut Remarks) -> Value {
        let mut merged = own.clone();
        for (name, manifest) in self.manifests() {
            let mut lower = manifest.as_object().cloned().unwrap_or_default();
            lower.retain(|key, _| {
                !FILE_KEYS.contains(&&**key) && !["use", "allow_sources", "permissions"].contains(&&**key)
            });
            let mut lower = Value::Object(lower);
            let upper_servers = merged["servers"].as_object().into_iter().flatten();
            for (server, spec) in upper_servers.filter(|(_, spec)| defines_a_server(spec)) {
                let theirs = value::remove(&mut lower, &["servers".to_owned(), server.clone()]);
                if theirs.is_some_and(|theirs| theirs != *spec) {
                    let weight =
                        if own["servers"].get(server).is_some() { Weight::Note } else { Weight::Skip };
                    remarks.add(
                        weight,
                        None,
                        Noun::Server.named(server),
                        format!("the one in {name} is not used, because another has its name"),
                    );
                }
            }
            let hooks = joined(&merged["hooks"], &lower["hooks"]);
            // A `null` that takes something out must last until the source that has it.
            let removals: Vec<_> = value::leaves(&merged)
                .into_iter()
                .filter(|(_, it)| it.is_null())
                .map(|(at, _)| value::path(&at))
                .collect();
            value::merge(&mut lower, &merged);
            removals.iter().for_each(|path| value::set(&mut lower, path, Value::Null));
            lower["hooks"] = hooks;
            for (kind, allowed) in manifest["permissions"]["allow"].as_object().into_iter().flatten() {
                let path = ["permissions", "allow", kind].map(String::from);
                let all = joined(&lower["permissions"]["allow"][kind], allowed);
                value::set(&mut lower, &path, all);
            }
            merged = lower;
        }
        if self.0.is_empty() {
            return merged;
        }
        let mut without_removals = json!({});
        let profiles = value::remove(&mut merged, &["profiles".to_owned()]);
        value::merge(&mut without_removals, &merged);
        without_removals["profiles"] = if profiles.is_some() { own["profiles"].clone() } else { json!({}) };
        without_removals
    }

    /// Adds what the sources forbid. This comes last, so that no profile takes it out.
    pub(crate) fn restrict(&self, merged: &mut Value) {
        for (_, base) in self.manifests() {
            for (pointer, list) in value::leaves(base).into_iter().filter(|(_, leaf)| leaf.is_array()) {
                let path = value::path(&pointer);
                let is_about_a_gone_server =
                    path[0] == "servers" && merged["servers"].get(&path[1]).is_none();
                if path[1..].iter().any(|key| key == "deny" || key == "ask") && !is_about_a_gone_server {
                    let all = joined_rules(value::get(merged, &path).unwrap_or(&Value::Null), list);
                    value::set(merged, &path, all);
                }
            }
            if let Some(guard) = base.get("guard") {
                let mut disabled = items(&merged["guard"]["disable"]);
                disabled.retain(|rule| items(&guard["disable"]).contains(rule));
                value::merge(
                    merged,
                    &json!({"guard": {"disable": (!disabled.is_empty()).then_some(disabled)}}),
                );
            }
            if base["access"] == "read-only" || merged["access"].is_null() && !base["access"].is_null() {
                merged["access"] = base["access"].clone();
            }
        }
        // The project may be stricter than a source, and that is no clash.
        for (_, base) in self.manifests() {
            for (looser, stricter) in [("allow", "ask"), ("allow", "deny"), ("ask", "deny")] {
                for (kind, theirs) in base["permissions"][looser].as_object().into_iter().flatten() {
                    let barred = items(&merged["permissions"][stricter][kind]);
                    if let Some(Value::Array(list)) =
                        merged.pointer_mut(&format!("/permissions/{looser}/{kind}"))
                    {
                        list.retain(|rule| !(barred.contains(rule) && items(theirs).contains(rule)));
                    }
                }
            }
        }
    }
}
