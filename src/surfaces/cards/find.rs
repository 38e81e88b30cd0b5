//! Reads the roles, commands and rules that stand in a host's folders.

use anyhow::Result;
use serde_json::json;

use crate::base::files;
use crate::descriptor::{Host, Spot};
use crate::model::Surface;
use crate::model::artifact::Slot;
use crate::model::card::Card;
use crate::place::View;
use crate::surfaces::finder::Finder;
use crate::surfaces::item::Item;
use crate::surfaces::layer::Layer;

impl Finder<'_> {
    /// Each card in a folder, by its key.
    pub fn cards(
        &self,
        host: &Host,
        surface: Surface,
        spot: &Spot<'_>,
    ) -> Vec<(String, anyhow::Result<Card>)> {
        let Some(cards) = host.cards(surface) else { return Vec::new() };
        let read = |key: &String| {
            Card::read(
                cards,
                surface,
                host.id(),
                key,
                &files::decode(&self.disk.read(key)?.unwrap_or_default(), key)?,
            )
        };
        self.disk
            .matching(&format!("{}/*{}", spot.key, cards.suffix()))
            .into_iter()
            .map(|key| (key.clone(), read(&key)))
            .collect()
    }
}

impl Layer<'_> {
    pub fn cards(&self, host: &Host, surface: Surface, folder: &Spot<'_>) -> Vec<Item> {
        let item = |(key, card): (String, Result<crate::model::card::Card>)| {
            let name = card
                .ok()
                .filter(|_| surface != Surface::Instructions)
                .map_or(self.show(&key), |card| card.name);
            let facts = json!({"server": name, "text": String::from_utf8_lossy(&self.ledger.read(&key).unwrap_or_default())});
            Item { facts, ..self.item(host, surface, &name, &key, &Slot::Files) }
        };
        self.finder.cards(host, surface, folder).into_iter().map(item).collect()
    }
}
