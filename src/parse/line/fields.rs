//! Tokenizes the `key=value` pairs of klog and logrus.

use std::borrow::Cow;

use arrayvec::ArrayVec;
use memchr::memchr;

use crate::parse::text::scan::{quoted_length, unescape};

/// No message that is read has more.
const MAX_FIELDS: usize = 12;

#[derive(Clone, Copy)]
struct Field<'a> {
    key: &'a str,
    value: &'a str,
    escaped: bool,
    /// The line ended before the value did.
    cut: bool,
}

#[derive(Default)]
pub struct Fields<'a> {
    fields: ArrayVec<Field<'a>, MAX_FIELDS>,
}

#[inline(always)]
fn is_end(tail: &str) -> bool {
    tail.as_bytes().first().is_none_or(|next| !next.is_ascii_alphanumeric())
}

/// A page that eats backslashes leaves bare quotes in a value. It then ends at one that the next key follows.
#[cold]
fn unescaped_length(value: &str, from: usize) -> usize {
    let is_last = |end: &usize| {
        let tail = &value[*end..];
        tail.is_empty()
            || tail
                .strip_prefix(' ')
                .and_then(|next| next.split_once('='))
                .is_some_and(|(key, _)| key.chars().all(char::is_alphanumeric))
    };
    value[from..].match_indices('"').map(|(at, _)| from + at + 1).find(is_last).unwrap_or(from)
}

impl<'a> Fields<'a> {
    #[inline(always)]
    pub fn parse(mut text: &'a str) -> Fields<'a> {
        let mut fields = Fields::default();
        while let Some(equals) = memchr(b'=', text.as_bytes()).filter(|_| !fields.fields.is_full()) {
            let (key, rest) = (text[..equals].trim_ascii(), &text[equals + 1..]);
            let escaped = rest.starts_with('"');
            let length = match rest.as_bytes().first() {
                Some(b'"') => quoted_length(rest).map(|length| {
                    if is_end(&rest[length..]) { length } else { unescaped_length(rest, length) }
                }),
                Some(b'[' | b'{' | b'&') => bracketed_length(rest),
                _ => Some(memchr(b' ', rest.as_bytes()).unwrap_or(rest.len())),
            };
            let (written, tail) = rest.split_at(length.unwrap_or(rest.len()));
            let value =
                if escaped { &written[1..written.len() - usize::from(length.is_some())] } else { written };
            fields.add(Field { key, value, escaped, cut: length.is_none() });
            text = tail;
        }
        fields
    }

    pub fn of(values: &[(&'a str, &'a str)]) -> Fields<'a> {
        let mut fields = Fields::default();
        values.iter().for_each(|(key, value)| fields.push(key, value));
        fields
    }

    /// Adds a value that needs no unescaping.
    pub fn push(&mut self, key: &'a str, value: &'a str) {
        self.add(Field { key, value, escaped: false, cut: false });
    }

    fn add(&mut self, field: Field<'a>) {
        _ = self.fields.try_push(field);
    }

    #[inline(always)]
    fn field(&self, key: &str) -> Option<&Field<'a>> {
        self.fields.iter().find(|field| field.key == key)
    }

    /// The value as written, if it is whole. Half a name is another name.
    #[inline]
    pub fn whole(&self, key: &str) -> Option<&'a str> {
        self.field(key).filter(|field| !field.cut).map(|field| field.value)
    }

    /// `whole`, or the empty string.
    #[inline]
    pub fn get(&self, key: &str) -> &'a str {
        self.whole(key).unwrap_or_default()
    }

    /// The value unescaped, as much of it as there is.
    pub fn text(&self, key: &str) -> Cow<'a, str> {
        self.field(key).map_or(Cow::Borrowed(""), |field| {
            if field.escaped { unescape(field.value) } else { Cow::Borrowed(field.value) }
        })
    }
}

/// The length of a value up to the bracket that closes its first.
fn bracketed_length(text: &str) -> Option<usize> {
    let bytes = text.as_bytes();
    let start = bytes.iter().position(|byte| matches!(byte, b'[' | b'{' | b' '))?;
    let (open, close) = match bytes[start] {
        b'[' => (b'[', b']'),
        b'{' => (b'{', b'}'),
        _ => return Some(start),
    };
    let (mut depth, mut at, mut in_quotes) = (0_usize, start, false);
    for found in memchr::memchr3_iter(open, close, b'"', &bytes[start..]) {
        at = start + found;
        match bytes[at] {
            b'"' => in_quotes ^= bytes[..at].iter().rev().take_while(|&&byte| byte == b'\\').count() % 2 == 0,
            _ if in_quotes => {}
            byte if byte == open => depth += 1,
            _ => depth = depth.saturating_sub(1),
        }
        if depth == 0 {
            break;
        }
    }
    (depth == 0).then_some(at + 1)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_key_inside_a_value_is_not_a_key() {
        let fields = Fields::parse(r#" err="back-off pod=\"wrong\"" event=&{ID:1 Type:x} pod="a/b" code=3"#);
        assert_eq!(
            [fields.get("pod"), fields.get("event"), fields.get("code")],
            ["a/b", "&{ID:1 Type:x}", "3"]
        );
        assert_eq!(fields.text("err"), "back-off pod=\"wrong\"");
    }

    #[test]
    fn a_cut_value_is_text_but_no_name() {
        let fields = Fields::parse(r#"pod="shop/car"#);
        assert_eq!((fields.whole("pod"), &*fields.text("pod")), (None, "shop/car"));
        assert_eq!(Fields::parse("pods=[shop/car").whole("pods"), None);
    }
}
