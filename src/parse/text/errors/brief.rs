//! Cuts an error down to what a report can quote.

use std::sync::LazyLock;

use regex::{Captures, Regex};

use crate::model::{boundary, built_in};
use crate::parse::text::search::{find, is_printable};

const DETAIL_BYTES: usize = 640;
/// As much of a long id as the runtime's own tools show.
const SHORT_ID: usize = 13;

/// A message on one line and short. What says least goes first: ids and queries, and only then the middle.
/// What is to be shown goes through `Batch::quote`, which masks it first.
pub fn brief(message: &str) -> String {
    let whole = one_line(message);
    if whole.len() <= DETAIL_BYTES {
        return whole;
    }
    let text = &without_bulk(&whole);
    if text.len() <= DETAIL_BYTES {
        return text.clone();
    }
    // A chain of Go errors starts with what failed and ends with why.
    let (head, tail) = (boundary(text, DETAIL_BYTES / 3), boundary(text, text.len() - DETAIL_BYTES * 3 / 5));
    let head = text[..head].rsplit_once(' ').map_or(&text[..head], |(words, _)| words);
    let tail = text[tail..].split_once(' ').map_or(&text[tail..], |(_, words)| words);
    format!("{head} … {tail}")
}

/// Go prints a whole struct, as in `&Container{…}`, between what failed and why.
pub fn without_struct(mut message: String) -> String {
    let dump = |start: usize| {
        let open = start + find(&message[start..], "{")?;
        let is_type =
            message[start + 1..open].bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'.');
        let mut depth = 0;
        let closes = |&at: &usize| {
            depth += if message.as_bytes()[open + at] == b'{' { 1 } else { -1 };
            depth == 0
        };
        let length = memchr::memchr2_iter(b'{', b'}', &message.as_bytes()[open..]).find(closes)?;
        (is_type && length > DETAIL_BYTES).then_some(open + 1..open + length)
    };
    if let Some(fields) = find(&message, "&").filter(|_| message.len() > DETAIL_BYTES).and_then(dump) {
        message.replace_range(fields, "…");
    }
    message
}

fn without_bulk(text: &str) -> String {
    // So many repeats of a class of all Unicode would overflow the cache of the regex's automaton.
    static BULK: LazyLock<Regex> = LazyLock::new(|| built_in(r"[0-9a-f]{32,}|\?[!#-~]{30,}|\{[ -z|~]{200,}"));
    let start = |found: &Captures<'_>| {
        format!("{}…", &found[0][..if found[0].starts_with(['?', '{']) { 1 } else { SHORT_ID }])
    };
    BULK.replace_all(text, start).into_owned()
}

fn one_line(text: &str) -> String {
    if memchr::memchr3(b'\\', b'\n', b'\t', text.as_bytes()).is_none() {
        return text.trim().to_owned();
    }
    let mut pieces = text.split('\\');
    let mut plain = String::with_capacity(text.len()) + pieces.next().unwrap_or_default();
    for piece in pieces {
        plain.extend(piece.strip_prefix('n').map_or(["", piece], |rest| [" ", rest]));
    }
    let is_tidy = is_printable(&plain) && find(&plain, "  ").is_none();
    if is_tidy { plain.trim().to_owned() } else { plain.split_whitespace().collect::<Vec<_>>().join(" ") }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_long_struct_is_left_out_and_the_reason_after_it_stays() {
        let dump = |fields: usize| {
            format!("container &Container{{{}}} start failed: no {{key}}", "Env:{A:b},".repeat(fields))
        };
        assert_eq!(without_struct(dump(100)), "container &Container{…} start failed: no {key}");
        assert_eq!(without_struct(dump(2)), dump(2));
    }
}
