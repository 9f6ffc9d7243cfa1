//! Searches within one line, 16 bytes at a time.
//!
//! Most end within a few dozen bytes, where a call to `memchr` costs more than the search.

use wide::u8x16;

const LANES: usize = 16;

/// The first of `places` that `holds`. Of the 16 places from a given one, `may_hold` marks at least those that do.
#[inline(always)]
fn first(places: usize, may_hold: impl Fn(usize) -> u8x16, holds: impl Fn(usize) -> bool) -> Option<usize> {
    let Some(last_block) = places.checked_sub(LANES) else { return (0..places).find(|&at| holds(at)) };
    let mut start = 0;
    loop {
        let mut marks = may_hold(start).to_bitmask();
        while marks != 0 {
            let at = start + marks.trailing_zeros() as usize;
            if holds(at) {
                return Some(at);
            }
            marks &= marks - 1;
        }
        if start == last_block {
            return None;
        }
        start = last_block.min(start + LANES);
    }
}

#[inline(always)]
fn block(bytes: &[u8], start: usize) -> u8x16 {
    u8x16::new(bytes[start..].first_chunk().copied().unwrap_or_default())
}

#[inline(always)]
fn marks(bytes: &[u8], start: usize, byte: u8) -> u8x16 {
    block(bytes, start).simd_eq(u8x16::splat(byte))
}

#[inline(always)]
pub fn find_byte(bytes: &[u8], byte: u8) -> Option<usize> {
    first(bytes.len(), |start| marks(bytes, start, byte), |at| bytes[at] == byte)
}

#[inline(always)]
pub fn find_either(bytes: &[u8], one: u8, other: u8) -> Option<usize> {
    let may_hold = |start: usize| marks(bytes, start, one) | marks(bytes, start, other);
    first(bytes.len(), may_hold, |at| bytes[at] == one || bytes[at] == other)
}

#[inline(always)]
pub fn find(text: &str, needle: &str) -> Option<usize> {
    let (text, needle) = (text.as_bytes(), needle.as_bytes());
    let (&head, &tail, reach) = (needle.first()?, needle.last()?, needle.len() - 1);
    let may_hold = |start: usize| marks(text, start, head) & marks(text, start + reach, tail);
    first(text.len().saturating_sub(reach), may_hold, |at| text[at] == head && text[at..].starts_with(needle))
}

/// Whether `bytes` holds one of two words, in one pass.
#[inline(always)]
pub fn has_either(bytes: &[u8], one: &[u8; 4], other: &[u8; 4]) -> bool {
    let may_start =
        |start: usize, word: &[u8; 4]| marks(bytes, start, word[0]) & marks(bytes, start + 3, word[3]);
    let holds = |at: usize| bytes[at..].starts_with(one) || bytes[at..].starts_with(other);
    first(bytes.len().saturating_sub(3), |start| may_start(start, one) | may_start(start, other), holds)
        .is_some()
}

/// The first quote from position 2 on that no backslash escapes.
#[inline]
pub fn find_closing_quote(bytes: &[u8]) -> Option<usize> {
    let may_hold = |start: usize| {
        marks(bytes, start + 2, b'"') & (marks(bytes, start, b'\\') | !marks(bytes, start + 1, b'\\'))
    };
    let backslashes = |end: usize| bytes[..end].iter().rev().take_while(|&&byte| byte == b'\\').count();
    let holds = |at: usize| bytes[at + 2] == b'"' && backslashes(at + 2) % 2 == 0;
    first(bytes.len().saturating_sub(2), may_hold, holds).map(|at| at + 2)
}

pub fn is_name_byte(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || byte == b'-' || byte == b'.'
}

/// Splits after the name or id that `text` starts with.
#[inline]
pub fn split_name(text: &str) -> (&str, &str) {
    let bytes = text.as_bytes();
    let may_end = |start: usize| {
        let within =
            |low: u8, high: u8| (block(bytes, start) - u8x16::splat(low)).simd_le(u8x16::splat(high - low));
        !(within(b'a', b'z') | within(b'0', b'9') | within(b'-', b'.') | within(b'A', b'Z'))
    };
    text.split_at(first(bytes.len(), may_end, |at| !is_name_byte(bytes[at])).unwrap_or(bytes.len()))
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
            prop_assert_eq!(find_byte(bytes, b'/'), text.find('/'));
            prop_assert_eq!(find_either(bytes, b'/', b':'), text.find(['/', ':']));
            prop_assert_eq!(split_name(&text).0.len(), text.bytes().take_while(|&byte| is_name_byte(byte)).count());
            prop_assert_eq!(has_either(bytes, b"ab a", b"b//a"), text.contains("ab a") || text.contains("b//a"));
            let is_escaped = |at: usize| (at - text[..at].trim_end_matches('\\').len()) % 2 == 1;
            let closing = (2..bytes.len()).find(|&at| bytes[at] == b'"' && !is_escaped(at));
            prop_assert_eq!(find_closing_quote(bytes), closing);
        }
    }
}
