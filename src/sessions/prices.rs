//! List prices by model: a dated table that ships as data, with the user's own laid over it.

use std::path::Path;

use anyhow::Result;
use indexmap::IndexMap;
use schemars::JsonSchema;
use serde::Deserialize;

use super::history::Tokens;
use crate::base::diagnostics::YamlFile;
use crate::base::machine::Machine;
use crate::base::schema;

const BUILT_IN: &str = include_str!("../../data/prices.json");
const FILE_NAME: &str = "prices.yaml";

/// A price table.
#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Prices {
    /// The day on which the prices were taken.
    pub date: Option<String>,
    /// Where they come from.
    pub source: Option<String>,
    /// The user's tables that lie over this one, with their dates.
    #[serde(skip)]
    pub overrides: Vec<String>,
    /// Prices by the name of the model.
    models: IndexMap<String, Price>,
}

/// US dollars for a million tokens. A reply that used a lane with no price has no known cost.
#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Price {
    /// Input that was not cached.
    #[schemars(range(min = 0))]
    input: Option<f64>,
    /// Input read from the cache.
    #[schemars(range(min = 0))]
    cache_read: Option<f64>,
    /// Input written to the cache.
    #[schemars(range(min = 0))]
    cache_write: Option<f64>,
    /// Output, with reasoning.
    #[schemars(range(min = 0))]
    output: Option<f64>,
}

pub(super) fn dollars(picodollars: u128) -> f64 {
    picodollars as f64 / 1e12
}

impl Price {
    /// Whole numbers, so that sums do not depend on their order.
    pub(super) fn picodollars(&self, tokens: Tokens) -> Option<u128> {
        let prices = [self.input, self.cache_read, self.cache_write, self.output];
        let lanes = tokens
            .lanes()
            .into_iter()
            .zip(prices)
            .filter_map(|(count, price)| Some((count.filter(|&it| it > 0)?, price)));
        lanes.map(|(count, price)| Some(u128::from(count) * u128::from((price? * 1e6 + 0.5) as u64))).sum()
    }
}

impl Prices {
    pub fn built_in() -> Prices {
        serde_json::from_str(BUILT_IN).expect("the tests read the built-in prices")
    }

    /// The built-in table, under the user's `prices.yaml`, under `file`.
    pub fn load(machine: &Machine, file: Option<&Path>) -> Result<Prices> {
        let mut prices = Prices::built_in();
        let own = Some(machine.config_dir().join(FILE_NAME)).filter(|own| own.exists());
        for path in own.into_iter().chain(file.map(|file| machine.absolute(file))) {
            let source = YamlFile::read(&path, &path.display().to_string())?;
            let (table, faults) = schema::read::<Prices>(source.root.value());
            source.refuse(faults)?;
            prices.models.extend(table.models);
            let date = table.date.map_or(String::new(), |date| format!(" of {date}"));
            prices.overrides.push(table.source.unwrap_or(source.name) + &date);
        }
        Ok(prices)
    }

    /// What one reply cost, if that is known.
    pub fn cost_usd(&self, model: &str, tokens: Tokens) -> Option<f64> {
        tokens.total().and(self.find(model)?.picodollars(tokens)).map(dollars)
    }

    /// By the model's name, or by that name without a provider before it or a date after it.
    pub(super) fn find(&self, model: &str) -> Option<&Price> {
        let bare = model.rsplit('/').next().unwrap_or(model);
        let is_date =
            |(_, date): &(&str, &str)| date.len() == 8 && date.bytes().all(|it| it.is_ascii_digit());
        let undated = bare.rsplit_once(['-', '@']).filter(is_date).map(|(name, _)| name);
        [model, bare].into_iter().chain(undated).find_map(|name| self.models.get(name))
    }
}
