//! A quick reader for the block YAML that kubectl writes.
//!
//! It skips unwanted keys by their indentation, and returns `None` at anything else, which the library then
//! reads. `compare` holds the two equal.

use std::borrow::Cow;

use itertools::Itertools;
use memchr::{memchr, memchr2};

use super::node::{Value, is_open, is_wanted, plain_scalar};
use super::{Consumer, Node, library};
use crate::input::limits::{OBJECT_DEPTH, OBJECT_VALUES};
use crate::parse::text::search::{is_printable, split_word};

pub fn read<'a>(text: &'a str, consumer: &mut dyn Consumer<'a>) -> Option<()> {
    if memchr::memchr(b'\r', text.as_bytes()).is_some() {
        return None;
    }
    let mut reader = Reader { text, start: 0, end: 0, column: 0, held: 0, consumer };
    reader.go_to(if text.starts_with("---\n") { 4 } else { 0 });
    let document = Node { at: 0, value: reader.map(0, 0, "")? };
    reader.is_done().then(|| reader.consumer.document(&document))
}

struct Reader<'a, 'c> {
    text: &'a str,
    /// The current line, which is never blank.
    start: usize,
    end: usize,
    /// Where its unread content begins: after the indentation, and after any `- ` that was read.
    column: usize,
    /// How many values of the current object are held.
    held: usize,
    consumer: &'c mut dyn Consumer<'a>,
}

impl<'a> Reader<'a, '_> {
    fn go_to(&mut self, mut start: usize) {
        let bytes = self.text.as_bytes();
        while let Some(rest) = bytes.get(start..).filter(|rest| !rest.is_empty()) {
            let column = rest.iter().position(|byte| *byte != b' ').unwrap_or(rest.len());
            let length = memchr(b'\n', rest).unwrap_or(rest.len());
            if column < length {
                (self.start, self.end, self.column) = (start, start + length, column);
                return;
            }
            start += length + 1;
        }
        (self.start, self.end, self.column) = (bytes.len(), bytes.len(), 0);
    }

    fn next_line(&mut self) {
        self.go_to(self.end + 1);
    }

    fn hold(&mut self) -> Option<()> {
        self.held += 1;
        (self.held < OBJECT_VALUES).then_some(())
    }

    fn is_done(&self) -> bool {
        self.start == self.text.len()
    }

    fn content(&self) -> &'a str {
        &self.text[self.start + self.column..self.end]
    }

    /// Splits `key: rest` or `key:`, for a key of the characters that Kubernetes allows in one.
    fn key(&self) -> Option<(&'a str, &'a str)> {
        let content = self.content();
        // The search is quick only in a long text, and the line's end stops it anyway.
        let key = split_word(&self.text[self.start + self.column..], b"/_").0;
        match &content.as_bytes()[key.len()..] {
            _ if key.is_empty() || key.starts_with(['-', '.']) => None,
            [b':'] => Some((key, "")),
            [b':', b' ', next, ..] if *next != b' ' => Some((key, &content[key.len() + 2..])),
            _ => None,
        }
    }

    fn is_list_item(&self, column: usize) -> bool {
        self.column == column && self.content().starts_with("- ")
    }

    fn map(&mut self, column: usize, depth: usize, parent: &str) -> Option<Value<'a>> {
        let keeps_all = is_open(parent);
        let mut entries = Vec::with_capacity(8);
        loop {
            let (key, rest) = self.key().filter(|_| self.column == column && depth < OBJECT_DEPTH / 2)?;
            let at = self.start;
            if keeps_all || is_wanted(key) {
                self.hold()?;
                let value = if rest.is_empty() {
                    self.nested(column, depth, key)?
                } else {
                    self.scalar(rest, column)?
                };
                entries.push((Cow::Borrowed(key), Node { at, value }));
            } else {
                self.skip(rest, column)?;
            }
            if self.is_done() || self.column < column {
                return Some(Value::Map(entries));
            }
        }
    }

    /// The value of a key that ends its line.
    fn nested(&mut self, column: usize, depth: usize, key: &str) -> Option<Value<'a>> {
        self.next_line();
        if self.column >= column && self.is_list_item(self.column) {
            self.list(self.column, depth + 1, depth == 0 && key == "items")
        } else if self.column > column {
            self.map(self.column, depth + 1, key)
        } else {
            Some(Value::Null)
        }
    }

    fn list(&mut self, column: usize, depth: usize, is_items: bool) -> Option<Value<'a>> {
        let mut items = Vec::new();
        while self.is_list_item(column) {
            self.column += 2;
            let held = self.held;
            self.hold()?;
            let (at, content) = (self.start, self.content());
            let value = if self.key().is_some() {
                self.map(column + 2, depth + 1, "")?
            } else if content.is_empty() || content.starts_with(['#', ' ', '\t', '!', '&']) {
                // The item itself may begin on a later line.
                return None;
            } else {
                self.scalar(content, column)?
            };
            if is_items {
                self.consumer.item(&Node { at, value });
                self.held = held;
            } else {
                items.push(Node { at, value });
            }
        }
        Some(Value::List(items))
    }

    /// Passes a key's value. What could continue outside its indentation, or define an anchor, is refused.
    fn skip(&mut self, rest: &str, column: usize) -> Option<()> {
        let is_refused = rest.starts_with(['[', '{', '&']) && !matches!(rest, "[]" | "{}");
        self.next_line();
        while self.column > column || (rest.is_empty() && self.is_list_item(column)) {
            self.next_line();
        }
        (!is_refused).then_some(())
    }

    /// The scalar that begins with `first`, the end of the current line, and goes on while lines are deeper than `column`.
    fn scalar(&mut self, first: &'a str, column: usize) -> Option<Value<'a>> {
        let (begin, mut end) = (self.end - first.len(), self.end);
        self.next_line();
        while self.column > column {
            end = self.end;
            self.next_line();
        }
        let written = &self.text[begin..end];
        match written {
            "[]" => Some(Value::List(Vec::new())),
            "{}" => Some(Value::Map(Vec::new())),
            _ => simple_scalar(written).or_else(|| library::scalar(&self.text[begin..self.start], column)),
        }
    }
}

/// A scalar with no escapes but `''`, and no blank lines.
fn simple_scalar(written: &str) -> Option<Value<'_>> {
    let within = |quote: char| written.strip_prefix(quote)?.strip_suffix(quote);
    if let Some(text) = within('"') {
        let is_simple = is_printable(text) && memchr2(b'"', b'\\', text.as_bytes()).is_none();
        return is_simple.then_some(Value::Text(Cow::Borrowed(text)));
    }
    let Some(text) = within('\'') else { return folded(written, is_plain).map(plain_scalar) };
    let text = folded(text, |line| is_printable(line) && !line.is_empty() && !line.ends_with(' '))?;
    if !text.contains('\'') {
        return Some(Value::Text(text));
    }
    let mut parts = text.split("''");
    parts.clone().all(|part| !part.contains('\'')).then(|| Value::Text(parts.join("'").into()))
}

/// The lines joined by spaces, if each is simple.
fn folded(text: &str, is_simple: impl Fn(&str) -> bool) -> Option<Cow<'_, str>> {
    let Some(end) = memchr(b'\n', text.as_bytes()) else { return is_simple(text).then_some(text.into()) };
    let further = text[end + 1..].split('\n').map(|line| line.trim_start_matches(' '));
    let lines: Vec<&str> = [&text[..end]].into_iter().chain(further).collect();
    lines.iter().all(|line| is_simple(line)).then(|| lines.join(" ").into())
}

/// Whether a line of a scalar means just what it says.
fn is_plain(line: &str) -> bool {
    let bytes = line.as_bytes();
    let has_meaning = |at: usize| {
        if bytes[at] == b':' {
            matches!(bytes.get(at + 1), None | Some(b' '))
        } else {
            at == 0 || bytes[at - 1] == b' '
        }
    };
    bytes.first().is_some_and(|first| first.is_ascii_alphanumeric() || matches!(first, b'/' | b'('))
        && bytes.last() != Some(&b' ')
        && is_printable(line)
        && !memchr::memchr2_iter(b':', b'#', bytes).any(has_meaning)
}
