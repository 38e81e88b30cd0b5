//! Gives a line up as soon as its first values rule out every rule that adds to the totals.
//!
//! Most bytes of a transcript are tool output, in lines that totals have no use for.

use memchr::memmem::Finder;

use super::datum::Datum;
use crate::descriptor::sessions::Rule;
use crate::descriptor::sessions::{Field, Test};

/// A bit for each rule that has an effect.
type Rules = u128;

/// A condition that some rules depend on.
struct Gate {
    test: Test,
    /// False for `unless`.
    must_fit: bool,
    rules: Rules,
}

pub struct Prefilter {
    all: Rules,
    by_slot: Vec<Vec<Gate>>,
    by_variable: Vec<(usize, Gate)>,
    opening: Finder<'static>,
}

impl Prefilter {
    /// `None` if there are more rules than bits.
    pub fn new(rules: &[Rule]) -> Option<Prefilter> {
        let opening = Finder::new(br#"{""#);
        let mut prefilter = Prefilter { all: 0, by_slot: Vec::new(), by_variable: Vec::new(), opening };
        prefilter.add(rules)?;
        Some(prefilter)
    }

    /// Gives the bits of these rules and of those inside them.
    fn add(&mut self, rules: &[Rule]) -> Option<Rules> {
        let before = self.all;
        for rule in rules.iter().filter(|rule| rule.bound.adds_to_totals) {
            let bits = if rule.bound.is_group {
                self.add(&rule.rules)?
            } else {
                let bit = self.all.checked_add(1)?;
                self.all |= bit;
                bit
            };
            for (tests, must_fit) in [(&rule.matches, true), (&rule.unless, false)] {
                for (field, test) in &tests.0 {
                    let gate = Gate { test: test.clone(), must_fit, rules: bits };
                    match *field {
                        Field::Variable(variable) => self.by_variable.push((variable, gate)),
                        Field::Slot(slot) => {
                            self.by_slot.resize_with(self.by_slot.len().max(slot + 1), Vec::new);
                            self.by_slot[slot].push(gate);
                        }
                        _ => {}
                    }
                }
            }
        }
        Some(self.all & !before)
    }

    /// For one line: told each value as it is found, it says whether some rule may still apply.
    pub fn judge(&self, variables: &[Datum<'_>]) -> impl FnMut(usize, &[u8]) -> bool + use<'_> {
        let shut =
            self.by_variable.iter().filter(|(at, gate)| gate.test.fits(&variables[*at]) != gate.must_fit);
        let mut open = shut.fold(self.all, |open, (_, gate)| open & !gate.rules);
        move |slot, raw| {
            for gate in self.by_slot.get(slot).into_iter().flatten() {
                if open & gate.rules != 0 && gate.test.fits_json(raw) != gate.must_fit {
                    open &= !gate.rules;
                }
            }
            open != 0
        }
    }

    /// True if a line has a whole ending, and no other record can start in it after a tear.
    pub fn is_one_record(&self, line: &[u8]) -> bool {
        let first_key = &line[..memchr::memchr(b':', line).unwrap_or(0)];
        let is_value = |at: usize| {
            let before = line[..at].strip_suffix(b"[").unwrap_or(&line[..at]);
            before.ends_with(b"\":") && !before.ends_with(b"\\\":") && !line[at..].starts_with(first_key)
        };
        line.trim_ascii_end().ends_with(b"}") && self.opening.find_iter(&line[1..]).all(|at| is_value(at + 1))
    }
}
