//! Splits a stream into lines in one reused buffer, which grows only for a longer line.

use std::cell::RefCell;
use std::io::{self, Read};

use crate::sessions::reading::Harm;
use crate::sessions::rules::Fold;

/// The longest line, row or JSON document.
pub const MAX_RECORD_BYTES: usize = 256 << 20;
/// Small enough to stay in the processor's cache between the read and the scan.
const BUFFER_BYTES: usize = 128 << 10;
/// A look at the start of a file seldom needs more.
const FIRST_READ_BYTES: usize = 32 << 10;

/// True if it read to the end, and the last line was whole.
pub fn feed(input: impl Read, fold: &mut Fold<'_>) -> io::Result<bool> {
    thread_local!(static BUFFER: RefCell<Vec<u8>> = RefCell::new(vec![0; BUFFER_BYTES]));
    BUFFER.with_borrow_mut(|buffer| {
        let result = split(input, buffer, fold);
        buffer.truncate(BUFFER_BYTES);
        buffer.shrink_to_fit();
        result
    })
}

fn split(mut input: impl Read, buffer: &mut Vec<u8>, fold: &mut Fold<'_>) -> io::Result<bool> {
    // The start of a line that is not whole yet lies at the front of the buffer.
    let mut held = 0;
    let mut is_too_long = false;
    let mut room = FIRST_READ_BYTES;
    loop {
        if held > MAX_RECORD_BYTES {
            if !is_too_long {
                fold.lose_line(Harm::TooLong);
            }
            (held, is_too_long) = (0, true);
        }
        if buffer.len() < held + room {
            buffer.resize(held + room, 0);
        }
        let filled = held + input.read(&mut buffer[held..held + room])?;
        if filled == held {
            if held > 0 && !is_too_long {
                let _ = fold.feed(&buffer[..held]);
            }
            return Ok(held == 0 && !is_too_long);
        }
        let mut start = 0;
        for end in memchr::memchr_iter(b'\n', &buffer[held..filled]).map(|at| held + at) {
            if !std::mem::take(&mut is_too_long) && fold.feed(&buffer[start..end]).is_break() {
                return Ok(false);
            }
            start = end + 1;
        }
        if start > 0 {
            buffer.copy_within(start..filled, 0);
        }
        held = filled - start;
        room = BUFFER_BYTES.saturating_sub(held).max(FIRST_READ_BYTES);
    }
}
