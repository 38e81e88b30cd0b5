//! Shares work among the cores, where there is enough of it.

use rayon::prelude::*;

/// For fewer artifacts than this, starting and waking threads takes longer than they save.
pub const WORTH_THREADS: usize = 200;

/// What `work` gives for each item, in order. `artifacts` is how many all of it deals with.
pub fn map<'a, T: Sync, R: Send>(
    items: &'a [T],
    artifacts: usize,
    work: impl Fn(&'a T) -> R + Send + Sync,
) -> Vec<R> {
    match artifacts < WORTH_THREADS {
        true => items.iter().map(work).collect(),
        false => items.par_iter().map(work).collect(),
    }
}
