//! JSON may hold half of a surrogate pair, such as `"\ud83d"`, which JavaScript makes when it cuts a
//! string inside an emoji. A Rust string cannot, so JSON parsers refuse the whole text.

use std::borrow::Cow;

/// The length of `\uXXXX`.
const ESCAPE: usize = 6;

/// `json` with each lone half spelled `\ufffd`. Everything keeps its offset.
pub fn mend(json: &str) -> Cow<'_, str> {
    let unit = |at: usize| u16::from_str_radix(json.get(at..at + ESCAPE)?.strip_prefix("\\u")?, 16).ok();
    let mut mended = Cow::Borrowed(json);
    let mut next = 0;
    for at in memchr::memchr_iter(b'\\', json.as_bytes()) {
        if at < next {
            continue;
        }
        next = at + 2;
        match unit(at) {
            Some(0xD800..=0xDBFF) if matches!(unit(at + ESCAPE), Some(0xDC00..=0xDFFF)) => {
                next = at + 2 * ESCAPE
            }
            Some(0xD800..=0xDFFF) => mended.to_mut().replace_range(at..at + ESCAPE, "\\ufffd"),
            _ => {}
        }
    }
    mended
}
