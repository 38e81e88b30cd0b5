//! Small pieces of wording that many messages share.

use std::fmt;

use serde::Serialize;
use serde_json::Value;

/// How a unit variant is spelled in files.
pub fn word(variant: &impl Serialize) -> String {
    match serde_json::to_value(variant) {
        Ok(Value::String(word)) => word,
        _ => String::new(),
    }
}

/// A number with its noun, such as "2 files".
pub fn count<N: fmt::Display + PartialEq + From<u8>>(number: N, noun: &str) -> String {
    format!("{number} {noun}{}", if number == N::from(1) { "" } else { "s" })
}
