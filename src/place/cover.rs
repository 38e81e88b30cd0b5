//! The fewest places that reach every reader: a set cover in which one pick can hide another.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use super::Reader;
use crate::descriptor::{Place, Spot, Write};

/// The search keeps its best answer so far after this many steps. Real catalogues need few.
const MAX_STEPS: usize = 2_000;

/// For each picked place, the indexes of the readers that it reaches.
pub type Picks = BTreeMap<String, Vec<usize>>;

/// Smaller is better: places, the user's files that they hide, readers reached twice, and rank.
type Cost = [usize; 4];

struct Search<'a> {
    readers: &'a [Reader<'a>],
    /// The places that exist whatever we do, and whether there is something of the user's to hide.
    present: HashMap<&'a str, bool>,
    steps: usize,
    best: Option<(Cost, BTreeSet<&'a str>)>,
}

/// `presence` is `None` for a place that does not exist, and else whether hiding it loses anything.
/// A reader that no pick can reach is left out.
pub fn cover(readers: &[Reader<'_>], presence: impl Fn(&str) -> Option<bool>) -> Picks {
    let keys =
        readers.iter().flat_map(|it| &it.spots).flat_map(|spot| spot.hidden_by.iter().chain([&spot.key]));
    let keys: BTreeSet<&str> = keys.map(String::as_str).collect();
    let present = keys.into_iter().filter_map(|key| Some((key, presence(key)?))).collect();
    let mut search = Search { readers, present, steps: 0, best: None };
    search.extend(&mut BTreeSet::new());
    let picked = search.best.take().map(|(_, picked)| picked).unwrap_or_default();
    picked.iter().map(|key| ((*key).to_owned(), search.reached_by(key, &picked))).collect()
}

/// The `readers` without the places that they `should_avoid`, as far as each can do without them.
/// A place that one of them must have is open to all.
pub fn avoiding<'a>(readers: &[&Reader<'a>], should_avoid: impl Fn(&str) -> bool) -> Vec<Reader<'a>> {
    let is_usable = |spot: &&Spot<'_>| spot.place.write == Write::Always && !spot.place.fragile;
    let has_no_choice =
        |reader: &&&Reader<'_>| reader.spots.iter().filter(is_usable).all(|it| should_avoid(&it.key));
    let needed: BTreeSet<&String> =
        readers.iter().filter(has_no_choice).flat_map(|it| &it.spots).map(|it| &it.key).collect();
    let narrowed = |reader: &&Reader<'a>| {
        let mut reader = (*reader).clone();
        for spot in reader.spots.iter_mut().filter(|it| should_avoid(&it.key) && !needed.contains(&it.key)) {
            spot.place = Place::read_only();
        }
        reader
    };
    readers.iter().map(narrowed).collect()
}

impl<'a> Search<'a> {
    fn is_visible(&self, spot: &Spot<'_>, picked: &BTreeSet<&str>) -> bool {
        !spot
            .hidden_by
            .iter()
            .any(|key| picked.contains(key.as_str()) || self.present.contains_key(key.as_str()))
    }

    fn reaches(&self, spot: &Spot<'_>, picked: &BTreeSet<&str>) -> bool {
        !spot.place.fragile && self.is_visible(spot, picked)
    }

    fn reached_by(&self, key: &str, picked: &BTreeSet<&str>) -> Vec<usize> {
        let reads = |index: &usize| {
            self.readers[*index].spots.iter().any(|it| it.key == key && self.reaches(it, picked))
        };
        (0..self.readers.len()).filter(reads).collect()
    }

    /// The ranks of the picked places that reach a reader.
    fn ranks(&self, reader: &Reader<'_>, picked: &BTreeSet<&str>) -> Vec<usize> {
        let reaching =
            |(_, spot): &(usize, &Spot<'_>)| picked.contains(spot.key.as_str()) && self.reaches(spot, picked);
        // Places that are links to one another are one place.
        let is_first = |&(rank, spot): &(usize, &Spot<'_>)| {
            !reader.spots[..rank].iter().any(|it| it.key == spot.key && self.reaches(it, picked))
        };
        reader.spots.iter().enumerate().filter(reaching).filter(is_first).map(|(rank, _)| rank).collect()
    }

    fn options(&self, reader: &'a Reader<'a>, picked: &BTreeSet<&str>) -> Vec<&'a str> {
        let writable = |spot: &&Spot<'_>| match spot.place.write {
            Write::Always => true,
            Write::Existing => self.present.contains_key(spot.key.as_str()),
            Write::Never => false,
        };
        reader
            .spots
            .iter()
            .filter(writable)
            .filter(|spot| self.reaches(spot, picked))
            .map(|it| it.key.as_str())
            .collect()
    }

    fn cost(&self, picked: &BTreeSet<&str>) -> Cost {
        let none = BTreeSet::new();
        let is_lost = |spot: &&Spot<'_>| {
            self.present.get(spot.key.as_str()) == Some(&true)
                && self.is_visible(spot, &none)
                && !self.is_visible(spot, picked)
        };
        let ranks: Vec<Vec<usize>> = self.readers.iter().map(|reader| self.ranks(reader, picked)).collect();
        [
            picked.len(),
            self.readers.iter().flat_map(|reader| &reader.spots).filter(is_lost).count(),
            ranks.iter().map(|ranks| ranks.len().saturating_sub(1)).sum(),
            ranks.iter().filter_map(|ranks| ranks.first()).sum(),
        ]
    }

    fn extend(&mut self, picked: &mut BTreeSet<&'a str>) {
        self.steps += 1;
        let waiting = self.readers.iter().filter(|reader| self.ranks(reader, picked).is_empty());
        let choices =
            waiting.map(|reader| self.options(reader, picked)).filter(|options| !options.is_empty());
        let Some(options) = choices.min_by_key(Vec::len) else {
            let cost = self.cost(picked);
            if self.best.as_ref().is_none_or(|(best, _)| cost < *best) {
                self.best = Some((cost, picked.clone()));
            }
            return;
        };
        if self.best.as_ref().is_some_and(|(best, _)| picked.len() >= best[0] || self.steps > MAX_STEPS) {
            return;
        }
        // Of the places that reach the same readers, only the preferred one is tried.
        let mut options: Vec<(Vec<usize>, &str)> =
            options.into_iter().map(|key| (self.reached_by(key, picked), key)).collect();
        let mut seen = BTreeSet::new();
        options.retain(|(reached, key)| seen.insert((reached.clone(), self.present.contains_key(key))));
        options.sort_by_key(|(reached, _)| std::cmp::Reverse(reached.len()));
        for (_, key) in options {
            picked.insert(key);
            self.extend(picked);
            picked.remove(key);
        }
    }
}
