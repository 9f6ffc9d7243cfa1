//! Searches within one line, 16 bytes at a time.
//!
//! Most end within a few dozen bytes, where setting up `memmem` costs more than the search. With it, a journal
//! takes 12% more instructions.

use wide::u8x16;

const LANES: usize = 16;

/// The first place that `holds`, of those that have `reach` more bytes after them.
///
/// `may_hold` is given the bytes of 16 places, and marks at least the places that do.
#[inline(always)]
fn first(
    bytes: &[u8],
    reach: usize,
    may_hold: impl Fn(&[u8]) -> u8x16,
    holds: impl Fn(usize) -> bool,
) -> Option<usize> {
    let width = LANES + reach;
    let Some(last) = bytes.len().checked_sub(width) else {
        return (0..bytes.len().saturating_sub(reach)).find(|&at| holds(at));
    };
    let mut start = 0;
    loop {
        let mut marks = may_hold(&bytes[start..start + width]).to_bitmask();
        while marks != 0 {
            let at = start + marks.trailing_zeros() as usize;
            if holds(at) {
                return Some(at);
            }
            marks &= marks - 1;
        }
        if start >= last {
            return None;
        }
        start = last.min(start + LANES);
    }
}

#[inline(always)]
fn block(bytes: &[u8]) -> u8x16 {
    u8x16::from(bytes.first_chunk::<LANES>().copied().unwrap_or_default())
}

#[inline(always)]
fn marks(bytes: &[u8], byte: u8) -> u8x16 {
    block(bytes).simd_eq(u8x16::splat(byte))
}

#[inline(always)]
pub fn find(text: &str, needle: &str) -> Option<usize> {
    let (text, needle) = (text.as_bytes(), needle.as_bytes());
    let (&head, &tail, reach) = (needle.first()?, needle.last()?, needle.len() - 1);
    let may_hold = |part: &[u8]| marks(part, head) & marks(&part[reach..], tail);
    first(text, reach, may_hold, |at| text[at] == head && text[at..].starts_with(needle))
}

/// Whether two colons stand as they do in `08:50:14`.
#[inline(always)]
pub fn may_hold_time(bytes: &[u8]) -> bool {
    let Some(later) = bytes.get(3..).filter(|later| later.len() >= LANES) else {
        return bytes.windows(4).any(|four| matches!(four, [b':', _, _, b':']));
    };
    let both = |(one, other): (&[u8; LANES], &[u8; LANES])| marks(one, b':') & marks(other, b':');
    let last = bytes[..later.len()].last_chunk().zip(later.last_chunk()).map_or(u8x16::ZERO, both);
    // Few do, so stopping at the first would cost more than it saves.
    bytes.as_chunks().0.iter().zip(later.as_chunks().0).map(both).fold(last, |any, marks| any | marks).any()
}

/// The first quote from position 2 on that no backslash escapes.
#[inline(always)]
pub fn find_closing_quote(bytes: &[u8]) -> Option<usize> {
    let may_hold = |part: &[u8]| marks(&part[2..], b'"') & (marks(part, b'\\') | !marks(&part[1..], b'\\'));
    let backslashes = |end: usize| bytes[..end].iter().rev().take_while(|&&byte| byte == b'\\').count();
    first(bytes, 2, may_hold, |at| bytes[at + 2] == b'"' && backslashes(at + 2) % 2 == 0).map(|at| at + 2)
}

pub fn is_name_byte(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || byte == b'-' || byte == b'.'
}

/// Splits after the name or id that `text` starts with.
#[inline]
pub fn split_name(text: &str) -> (&str, &str) {
    split_word(text, &[])
}

/// The same, for a word that may also have the ASCII bytes `further`.
#[inline(always)]
pub fn split_word<'a>(text: &'a str, further: &[u8]) -> (&'a str, &'a str) {
    let bytes = text.as_bytes();
    let may_end = |part: &[u8]| {
        let within = |low: u8, high: u8| (block(part) - u8x16::splat(low)).simd_le(u8x16::splat(high - low));
        let of_name = within(b'a', b'z') | within(b'0', b'9') | within(b'-', b'.') | within(b'A', b'Z');
        !further.iter().fold(of_name, |of_word, byte| of_word | marks(part, *byte))
    };
    let ends = |at: usize| !is_name_byte(bytes[at]) && !further.contains(&bytes[at]);
    text.split_at(first(bytes, 0, may_end, ends).unwrap_or(bytes.len()))
}

/// With no early exit, this compiles to vector instructions.
pub fn is_printable(text: &str) -> bool {
    text.bytes().fold(true, |printable, byte| printable & matches!(byte, b' '..=b'~'))
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(ProptestConfig {
            rng_seed: proptest::test_runner::RngSeed::Fixed(1),
            failure_persistence: None,
            ..ProptestConfig::with_cases(3000)
        })]

        #[test]
        fn each_search_agrees_with_a_plain_one(
            start in "[a-zA-Z0-9.-]{0,40}",
            rest in r#"[ab"\\ ,/:@\[`{é]{0,60}"#,
            needle in r#"[ab"\\é]{1,4}"#,
        ) {
            let text = start + &rest;
            let bytes = text.as_bytes();
            prop_assert_eq!(find(&text, &needle), text.find(&needle));
            prop_assert_eq!(split_name(&text).0.len(), text.bytes().take_while(|&byte| is_name_byte(byte)).count());
            prop_assert_eq!(may_hold_time(bytes), bytes.windows(4).any(|four| four[0] == b':' && four[3] == b':'));
            let is_escaped = |at: usize| (at - text[..at].trim_end_matches('\\').len()) % 2 == 1;
            let closing = (2..bytes.len()).find(|&at| bytes[at] == b'"' && !is_escaped(at));
            prop_assert_eq!(find_closing_quote(bytes), closing);
        }
    }
}
