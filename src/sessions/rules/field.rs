//! What a field or a condition gives for one record.

use std::borrow::Cow;
use std::cell::OnceCell;

use xxhash_rust::xxh3::xxh3_64;

use super::datum::{Datum, plain_text};
use super::scan::{Frame, is_same};
use crate::descriptor::sessions::{Field, Match, Test};
use crate::sessions::reading::combined;

/// All that a field can see.
#[derive(Clone, Copy)]
pub struct Scope<'a> {
    pub frame: Frame<'a>,
    pub variables: &'a [Datum<'static>],
    /// The first expression that could not be worked out, in words.
    pub failure: &'a OnceCell<String>,
}

impl Field {
    #[inline(always)]
    pub(super) fn get<'a>(&self, scope: &Scope<'a>) -> Datum<'a> {
        match self {
            Field::Absent | Field::Written(_) => Datum::Unknown,
            Field::Slot(slot) => Datum::of(scope.frame.raw(*slot)),
            _ => self.work_out(scope),
        }
    }

    fn work_out<'a>(&self, scope: &Scope<'a>) -> Datum<'a> {
        match self {
            Field::Absent | Field::Written(_) | Field::Slot(_) => self.get(scope),
            Field::Flag(flag) => Datum::Flag(*flag),
            Field::Number(number) => Datum::Number(*number as f64),
            Field::Variable(index) => scope.variables[*index].borrowed(),
            Field::Expression(expression) => expression.get(scope),
            Field::First(fields) => {
                fields.iter().map(|it| it.get(scope)).find(Datum::is_known).unwrap_or_default()
            }
            Field::Sum { sum } => {
                let numbers = sum.iter().filter_map(|field| field.get(scope).number());
                numbers.reduce(|sum, number| sum + number).map_or(Datum::Unknown, Datum::Number)
            }
            Field::All { all } => {
                let parts: Vec<_> = all.iter().map(|it| it.get(scope).text().unwrap_or_default()).collect();
                let is_known = parts.iter().any(|part| !part.is_empty());
                if is_known { Datum::Text(parts.join("\0").into()) } else { Datum::Unknown }
            }
            Field::Is { is } if is.0.iter().any(|(field, _)| field.get(scope).is_known()) => {
                Datum::Flag(is.all(scope))
            }
            Field::If { condition, then } if condition.all(scope) => then.get(scope),
            Field::Is { .. } | Field::If { .. } => Datum::Unknown,
        }
    }

    /// The value as a name or an id. These are hashed or compared, and mostly need no decoding.
    #[inline]
    pub(super) fn bytes<'a>(&self, scope: &Scope<'a>) -> Option<Cow<'a, [u8]>> {
        match self {
            Field::Absent => return None,
            Field::First(fields) => return fields.iter().find_map(|field| field.bytes(scope)),
            Field::Slot(slot) => match (scope.frame.raw(*slot), plain_text(scope.frame.raw(*slot))) {
                ([], _) | (_, Some([])) => return None,
                (_, Some(text)) => return Some(text.into()),
                _ => {}
            },
            _ => {}
        }
        Some(match self.get(scope).text()? {
            Cow::Borrowed(text) => text.as_bytes().into(),
            Cow::Owned(text) => text.into_bytes().into(),
        })
    }

    /// The value as an id. The history keeps these hashes, so they must stay as they are.
    #[inline]
    pub(super) fn id(&self, scope: &Scope<'_>) -> Option<u64> {
        match self {
            Field::First(fields) => fields.iter().find_map(|field| field.id(scope)),
            Field::All { all } => {
                let (mut whole, mut is_known) = (0, false);
                for id in all.iter().map(|field| field.id(scope)) {
                    whole = combined(whole, id.unwrap_or(0));
                    is_known |= id.is_some();
                }
                is_known.then_some(whole)
            }
            _ => self.bytes(scope).map(|bytes| xxh3_64(&bytes)),
        }
    }

    /// As a condition: one that is not given holds.
    #[inline]
    pub(super) fn holds(&self, scope: &Scope<'_>) -> bool {
        !self.is_given() || self.get(scope).flag() == Some(true)
    }
}

/// In a JSON string, it stands for itself.
fn is_plain(byte: u8) -> bool {
    byte != b'\\' && byte.is_ascii()
}

/// For how many bytes the inside of a JSON string is plain, and the same as `wanted`.
fn plain_prefix(inner: &[u8], wanted: &str) -> usize {
    inner.iter().zip(wanted.bytes()).take_while(|&(&byte, wanted)| is_plain(byte) && byte == wanted).count()
}

impl Test {
    pub(super) fn fits(&self, datum: &Datum<'_>) -> bool {
        match (self, datum) {
            (_, Datum::Text(text)) => self.fits_text(text),
            (Test::Any(tests), _) => tests.iter().any(|test| test.fits(datum)),
            (Test::Exists { exists }, _) => *exists == (*datum != Datum::Unknown),
            (Test::Flag(wanted), Datum::Flag(flag)) => flag == wanted,
            (Test::Number(wanted), _) => datum.number() == Some(*wanted as f64),
            _ => false,
        }
    }

    /// Most records are told apart by their bytes, and only the rest are decoded.
    #[inline]
    pub(super) fn fits_json(&self, raw: &[u8]) -> bool {
        match (self, raw) {
            (Test::Exists { exists }, _) => *exists != matches!(raw, [] | [b'n', ..]),
            (Test::Any(tests), _) => tests.iter().any(|test| test.fits_json(raw)),
            (_, []) => false,
            // An escape only ever makes text longer.
            (Test::Text(wanted), [b'"', inner @ .., _]) if inner.len() < wanted.len() => false,
            (Test::Text(wanted), [b'"', inner @ .., _]) if inner.len() == wanted.len() => {
                is_same(inner, wanted.as_bytes()) && !inner.contains(&b'\\')
            }
            (Test::Text(wanted), [b'"', inner @ .., _]) => {
                !is_plain(inner[plain_prefix(inner, wanted)]) && self.fits(&Datum::of(raw))
            }
            (Test::Starts { starts }, [b'"', inner @ .., _]) => {
                let same = plain_prefix(inner, starts);
                same == starts.len()
                    || inner.get(same).is_some_and(|&byte| !is_plain(byte)) && self.fits(&Datum::of(raw))
            }
            _ => self.fits(&Datum::of(raw)),
        }
    }
}

impl Match {
    #[inline]
    fn fits((field, test): &(Field, Test), scope: &Scope<'_>) -> bool {
        match field {
            Field::Slot(slot) => test.fits_json(scope.frame.raw(*slot)),
            other => test.fits(&other.get(scope)),
        }
    }

    #[inline(always)]
    pub(super) fn all(&self, scope: &Scope<'_>) -> bool {
        self.0.iter().all(|entry| Match::fits(entry, scope))
    }

    #[inline(always)]
    pub(super) fn any(&self, scope: &Scope<'_>) -> bool {
        self.0.iter().any(|entry| Match::fits(entry, scope))
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), cases: 2048, ..Default::default() })]

        #[test]
        fn comparing_bytes_never_changes_a_match(
            wanted in r#"[a/"\\é]{0,2}"#,
            raw in r#""(a|/|é|\\u0061|\\u00e9|\\/|\\"|\\\\){0,3}"|null|true|1|\[\]|"#,
        ) {
            let exists = Test::Exists { exists: true };
            for test in [Test::Text(wanted.clone()), Test::Starts { starts: wanted }, Test::Number(1), exists] {
                prop_assert_eq!(test.fits_json(raw.as_bytes()), test.fits(&Datum::of(raw.as_bytes())));
            }
        }
    }
}
