//! `aiAgentPractice` of `findings.json`: how much is configured on each surface, and where.

use std::collections::BTreeSet;

use serde_json::{Map, Value, json};

use super::assets::is_configured;
use crate::model::Surface;
use crate::surfaces::item::Item;

/// The surfaces that the format knows, under its names.
const SURFACES: [(Surface, &str); 7] = [
    (Surface::Instructions, "Rules"),
    (Surface::Hooks, "Hooks"),
    (Surface::Skills, "Skills"),
    (Surface::Commands, "Commands"),
    (Surface::Agents, "Custom Agents"),
    (Surface::Servers, "MCP"),
    (Surface::Plugins, "Plugins"),
];

pub fn of(items: &[Item]) -> Map<String, Value> {
    let row = |(surface, label): (Surface, &str)| {
        let items: Vec<&Item> =
            items.iter().filter(|it| it.surface == surface && is_configured(it)).collect();
        let scope = |item: &&Item| match item.file.split('/').next() {
            Some("~") => "Global",
            Some("..") => "Inherited",
            _ => "Project",
        };
        let scopes: BTreeSet<&str> = items.iter().map(scope).collect();
        let names: BTreeSet<&str> = items.iter().map(|it| it.name.as_str()).collect();
        let paths: BTreeSet<&str> = items.iter().map(|it| it.file.as_str()).collect();
        (!items.is_empty())
            .then(|| json!({"surface": label, "scopes": scopes, "count": names.len(), "paths": paths}))
    };
    Map::from_iter([
        ("inspectedSurfaces".to_owned(), json!(SURFACES.map(|(_, label)| label))),
        ("coverageRows".to_owned(), SURFACES.into_iter().filter_map(row).collect()),
    ])
}
