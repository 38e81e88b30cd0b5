//! The rule language: compiled once for a host, then folded over the records of each file.

mod clock;
mod compile;
mod datum;
mod emit;
mod expression;
mod field;
mod fold;
mod quotes;
mod reply;
mod scan;
mod tools;

pub use compile::Program;
pub use fold::{Bookmark, Fold, Names};
