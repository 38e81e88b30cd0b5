//! Short hashes of meaning: they survive a host's reformatting and git's change of line ends.

use serde_json::Value;
use sha2::{Digest, Sha256};

pub fn sha256(bytes: &[u8]) -> String {
    hex(&Sha256::digest(bytes))
}

fn hex(bytes: &[u8]) -> String {
    let digit = |nibble: u8| char::from(b"0123456789abcdef"[usize::from(nibble)]);
    let mut hex = String::with_capacity(bytes.len() * 2);
    hex.extend(bytes.iter().flat_map(|byte| [digit(byte >> 4), digit(byte & 15)]));
    hex
}

/// CRLF and LF hash alike, except in a binary file.
pub fn of_bytes(bytes: &[u8]) -> String {
    hex(&of_lines(bytes)[..8])
}

/// The same at full length, where a collision could be sought.
pub fn sha256_of_lines(bytes: &[u8]) -> String {
    hex(&of_lines(bytes))
}

fn of_lines(bytes: &[u8]) -> [u8; 32] {
    let mut hasher = Sha256::new();
    let mut start = 0;
    if memchr::memchr(0, bytes).is_none() {
        for at in memchr::memchr_iter(b'\r', bytes).filter(|at| bytes.get(at + 1) == Some(&b'\n')) {
            hasher.update(&bytes[start..at]);
            start = at + 1;
        }
    }
    hasher.update(&bytes[start..]);
    hasher.finalize().into()
}

pub fn of_path(path: &std::path::Path) -> String {
    of_bytes(path.as_os_str().as_encoded_bytes())
}

/// The order of keys does not count, and `30` is `30.0`.
pub fn of_value(value: &Value) -> String {
    let of_json = |value: &Value| of_bytes(&serde_json::to_vec(value).unwrap_or_default());
    if value.is_string() {
        return of_json(value);
    }
    let mut canonical = with_integers(value);
    canonical.sort_all_objects();
    of_json(&canonical)
}

/// `value` with each whole number as an integer.
pub fn with_integers(value: &Value) -> Value {
    match value {
        Value::Number(number) if number.is_f64() => number.as_f64().map_or(Value::Null, number_value),
        Value::Array(items) => items.iter().map(with_integers).collect(),
        Value::Object(map) => map.iter().map(|(key, inner)| (key.clone(), with_integers(inner))).collect(),
        other => other.clone(),
    }
}

/// A whole number stays an integer.
pub fn number_value(number: f64) -> Value {
    if number.fract() == 0.0 && number.abs() < 1e15 { (number as i64).into() } else { number.into() }
}
