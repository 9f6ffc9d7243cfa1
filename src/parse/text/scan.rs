//! Small readers of text, and of the forms in which names and ids are written.

use std::borrow::Cow;

use memchr::{memchr, memchr2};

use super::search::find_closing_quote;
use crate::model::is_label_char;

pub use super::search::{find, split_name};

#[inline(always)]
pub fn after<'a>(text: &'a str, marker: &str) -> Option<&'a str> {
    find(text, marker).map(|at| &text[at + marker.len()..])
}

/// Splits before the first byte that `keep` refuses. `keep` must treat all non-ASCII bytes alike.
#[inline(always)]
pub fn span(text: &str, keep: impl Fn(u8) -> bool) -> (&str, &str) {
    text.split_at(text.bytes().position(|byte| !keep(byte)).unwrap_or(text.len()))
}

pub fn number<T: std::str::FromStr>(text: &str) -> Option<T> {
    span(text, |byte| byte.is_ascii_digit()).0.parse().ok()
}

/// The quoted word after `marker`, however many times its quotes were escaped.
#[inline(always)]
pub fn quoted_after<'a>(text: &'a str, marker: &str) -> Option<&'a str> {
    let value = after(text, marker)?.trim_start_matches('\\').strip_prefix('"')?;
    Some(&value[..memchr2(b'"', b'\\', value.as_bytes())?])
}

/// The value of `key` in a Go struct, printed by `%v`, by `%#v` or as JSON.
#[inline(always)]
pub fn struct_field<'a>(text: &'a str, key: &str) -> &'a str {
    let value = after(text, key).unwrap_or_default().trim_start_matches([':', '"', '\\']);
    split_name(value).0
}

/// The length of the quoted string that `text` starts with, quotes included, if it is closed.
#[inline(always)]
pub fn quoted_length(text: &str) -> Option<usize> {
    let opening = if text.starts_with('"') { 0 } else { text.find('"')? };
    let quoted = &text.as_bytes()[opening..];
    let closing = if quoted.starts_with(b"\"\"") { 1 } else { find_closing_quote(quoted)? };
    Some(opening + closing + 1)
}

/// Undoes one layer of Go quoting.
pub fn unescape(text: &str) -> Cow<'_, str> {
    if memchr(b'\\', text.as_bytes()).is_none() {
        return Cow::Borrowed(text);
    }
    let (mut plain, mut rest) = (String::with_capacity(text.len()), text);
    while let Some(at) = memchr(b'\\', rest.as_bytes()) {
        let (before, escape) = (&rest[..at], &rest[at + 1..]);
        plain.push_str(before);
        let coded = |digits: usize| {
            let code = u32::from_str_radix(escape.get(1..=digits)?, 16).ok()?;
            Some((char::from_u32(code)?, digits + 1))
        };
        let (character, length) = match escape.as_bytes().first() {
            Some(b'n') => Some(('\n', 1)),
            Some(b't') => Some(('\t', 1)),
            Some(b'r') => Some(('\r', 1)),
            Some(&byte @ (b'"' | b'\\')) => Some((char::from(byte), 1)),
            Some(b'x') => coded(2),
            Some(b'u') => coded(4),
            _ => None,
        }
        .unwrap_or(('\\', 0));
        plain.push(character);
        rest = &escape[length..];
    }
    plain.push_str(rest);
    Cow::Owned(plain)
}

/// With no early exit, this compiles to vector instructions.
fn all_bytes(text: &str, holds: impl Fn(u8) -> bool) -> bool {
    text.bytes().fold(true, |all, byte| all & holds(byte))
}

/// `text` if it has a UID's shape. A UID that lost a character must not start a second pod.
pub fn uid(text: &str) -> &str {
    let is_whole = text.len() == 32
        || (text.len() == 36 && [8, 13, 18, 23].iter().all(|&at| text.as_bytes()[at] == b'-'));
    if is_whole && all_bytes(text, |byte| byte.is_ascii_alphanumeric() | (byte == b'-')) { text } else { "" }
}

/// A container's or sandbox's id from `cri-o://ID`, bare hex, or any print of the id struct.
pub fn runtime_id(text: &str) -> &str {
    let is_id = |word: &str| {
        word.len() == 64
            || ((12..=24).contains(&word.len())
                && word.bytes().all(|byte| byte.is_ascii_hexdigit() || byte == b'x'))
    };
    let end = text.trim_end_matches(|character: char| !character.is_ascii_alphanumeric());
    let (before, last) = end.split_at_checked(end.len().saturating_sub(64)).unwrap_or_default();
    if last.len() == 64
        && all_bytes(last, |byte| byte.is_ascii_alphanumeric())
        && !before.ends_with(|last: char| last.is_ascii_alphanumeric())
    {
        return last;
    }
    let start = end.bytes().rposition(|byte| !byte.is_ascii_alphanumeric()).map_or(0, |at| at + 1);
    end.get(start..).filter(|word| is_id(word)).unwrap_or_default()
}

/// As much of a pod's identity as one message gives.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct PodRef<'a> {
    pub namespace: &'a str,
    pub name: &'a str,
    pub uid: &'a str,
}

impl<'a> PodRef<'a> {
    /// Reads `namespace/name`, `name_namespace(uid)`, `name_namespace` or a bare name.
    pub fn parse(text: &'a str) -> PodRef<'a> {
        let (first, rest) = split_name(text);
        let (second, tail) = split_name(rest.get(1..).unwrap_or_default());
        match rest.as_bytes().first() {
            Some(b'/') => PodRef { namespace: first, name: second, uid: "" },
            Some(b'_') => {
                let written = tail.strip_prefix('(').map_or("", |tail| split_name(tail).0);
                PodRef { namespace: second, name: first, uid: uid(written) }
            }
            _ => PodRef { name: first, ..PodRef::default() },
        }
    }

    /// Every pod in any release's print of a list.
    pub fn list(text: &'a str) -> impl Iterator<Item = PodRef<'a>> {
        let mut rest = text;
        let words = std::iter::from_fn(move || {
            let is_mark = |byte: u8| matches!(byte, b' ' | b',' | b'[' | b']' | b'"' | b'\\');
            let word = Some(span(rest, is_mark).1).filter(|word| !word.is_empty())?;
            rest = span(split_name(word).1, |byte| !is_mark(byte)).1;
            Some(&word[..word.len() - rest.len()])
        });
        words.map(PodRef::parse).filter(|pod| !pod.namespace.is_empty() && !pod.name.is_empty())
    }

    pub fn with_uid(self, written: &'a str) -> PodRef<'a> {
        PodRef { uid: if self.uid.is_empty() { uid(written) } else { self.uid }, ..self }
    }

    pub fn is_empty(self) -> bool {
        self.name.is_empty() && self.uid.is_empty()
    }
}

/// The runs of at least `least` bytes of which `holds` is true, as it must be only of ASCII. Most other bytes
/// are never looked at.
fn long_runs(text: &str, least: usize, holds: impl Fn(u8) -> bool) -> impl Iterator<Item = &str> {
    let mut start = 0;
    std::iter::from_fn(move || {
        while let Some(other) =
            text.as_bytes().get(start..start + least)?.iter().rposition(|byte| !holds(*byte))
        {
            start += other + 1;
        }
        let run = span(&text[start..], &holds).0;
        start += run.len();
        Some(run)
    })
}

/// The pod and the id that an unfamiliar line is about, by the forms that names and ids take anywhere.
pub fn subject(text: &str) -> (PodRef<'_>, &str) {
    let id = long_runs(text, 64, |byte| byte.is_ascii_hexdigit())
        .find(|word| word.len() == 64)
        .unwrap_or_default();
    let uids =
        || long_runs(text, 32, |byte| is_label_char(byte.into())).map(uid).filter(|uid| !uid.is_empty());
    let keyed = |key: &str| after(text, key).map(|value| value.trim_start_matches(['"', '[', '\\']));
    let printf_pod = || {
        find(text, "(").and_then(|_| uids().next())?;
        let tokens = text.split([' ', '"', '\\', '=', ',']);
        tokens.filter(|token| token.contains('(')).map(PodRef::parse).find(|pod| !pod.uid.is_empty())
    };
    let described = || {
        let tokens = text
            .split([' ', '"', '='])
            .filter(|token| token.matches('/').count() == 2 && !token.contains([':', '@']));
        tokens.map(PodRef::parse).find(|pod| !pod.namespace.is_empty() && !pod.namespace.contains('.'))
    };
    let is_runtime = text.contains("RuntimeService/");
    let named =
        keyed(" pod=").or_else(|| keyed(" pods=")).map(PodRef::parse).filter(|pod| !pod.namespace.is_empty());
    let pod = named.or_else(printf_pod).or_else(|| is_runtime.then(described).flatten()).unwrap_or_default();
    // CRI-O's request ids have a UID's shape and are none.
    let any_uid = || (!is_runtime && pod.is_empty()).then(|| uids().next()).flatten();
    let keyed_uid = keyed(" podUID=").or_else(|| keyed(" podID=")).map(|value| split_name(value).0);
    (pod.with_uid(keyed_uid.or_else(any_uid).unwrap_or_default()), id)
}

/// A structured message's text, and the fields after it.
#[inline(always)]
pub fn split_quoted(body: &str) -> Option<(&str, &str)> {
    let length = body.starts_with('"').then(|| quoted_length(body))??;
    Some((&body[1..length - 1], &body[length..]))
}

#[cfg(test)]
mod tests {
    use super::*;

    const UID: &str = "0a1b2c3d-1111-4222-8333-444455556666";

    #[test]
    fn pod_lists_of_all_eras_read_alike() {
        for list in [
            "[a/x b/y]",
            "[\"a/x\",\"b/y\"]",
            &format!("x_a({UID}):DeletionTimestamp=2020-01-01T00:00:00Z, y_b({UID})"),
        ] {
            let names: Vec<_> = PodRef::list(list).map(|pod| (pod.namespace, pod.name)).collect();
            assert_eq!(names, [("a", "x"), ("b", "y")], "{list}");
        }
    }

    #[test]
    fn ids_are_found_in_every_print_and_damaged_ones_are_not() {
        let id = "ab".repeat(32);
        for form in ["cri-o://ID", "{Type:cri-o ID:ID_}", "{\"cri-o\" \"ID\"}", "ID"] {
            let written = form
                .replace("ID_", &id)
                .replace("/ID", &format!("/{id}"))
                .replace("\"ID\"", &format!("\"{id}\""));
            assert_eq!(runtime_id(if written == "ID" { &id } else { &written }), id);
        }
        assert_eq!(runtime_id(&id[1..]), "");
        assert_eq!(uid(&UID[1..]), "");
    }

    #[test]
    fn unescaping_takes_one_layer() {
        assert_eq!(unescape(r#"a \"b \\\"c\\\"\" \u00e9\q"#), "a \"b \\\"c\\\"\" é\\q");
    }
}
