//! Redacts every string of any document, so that a new field is covered without a word here.

use std::collections::HashSet;
use std::hash::BuildHasher;
use std::io;

use foldhash::quality::RandomState;
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::ser::{CharEscape, Formatter};
use serde_json::{Map, Serializer, Value};

use super::derived::Context;
use super::redactor::{Privacy, Redactor};
use crate::error::Error;
use crate::model::is_listed;

/// Fields that hold one of this tool's own words, which a machine could be named after.
const OWN_WORDS: &str = "rule kind severity confidence state status cause source outcome longest_part \
    operand verdict part_of caused_by";

const BATCH: usize = 4096;

type Mend = fn(&Context, &str) -> String;

/// Fields that are made of the words of the fields beside them.
const DERIVED: [(&str, Mend); 2] = [("signature", Context::signature), ("wording", Context::wording)];

impl Redactor {
    pub fn document<T: Serialize + DeserializeOwned>(&mut self, document: T) -> Result<T, Error> {
        let is_redacting = self.privacy == Privacy::Redact;
        let mut must_change = is_redacting;
        if self.privacy == Privacy::MaskSecrets {
            each_batch(&document, &mut |texts| must_change = must_change || self.would_change(texts))?;
        }
        if !must_change {
            return Ok(document);
        }
        self.learn_from(&document)?;
        let mut value = serde_json::to_value(document).map_err(failed)?;
        self.value(&mut value);
        if let Some(redacted) = value.get_mut("redacted").filter(|_| is_redacting) {
            *redacted = true.into();
        }
        serde_json::from_value(value).map_err(failed)
    }

    /// Notes the secrets in one part of an output, before any part is rewritten.
    pub fn learn_from(&mut self, document: &impl Serialize) -> Result<(), Error> {
        if self.privacy > Privacy::ShowSecrets {
            each_batch(document, &mut |texts| self.learn(texts))?;
        }
        self.known.compile()
    }

    fn value(&mut self, value: &mut Value) {
        match value {
            Value::String(text) => *text = self.text(text),
            Value::Array(items) => items.iter_mut().for_each(|item| self.value(item)),
            Value::Object(fields) => self.object(fields),
            _ => {}
        }
    }

    fn object(&mut self, fields: &mut Map<String, Value>) {
        let derived = DERIVED.iter().find_map(|(key, mend)| Some((*key, mend, fields.get(*key)?.as_str()?)));
        let Some((key, mend, text)) = derived.map(|(key, mend, text)| (key, mend, text.to_owned())) else {
            return self.fields(fields);
        };
        fields.remove(key);
        let before = text_of(fields);
        self.fields(fields);
        let after = text_of(fields);
        let is_untouched = self.privacy != Privacy::Redact && before == after;
        let mended = if is_untouched { text } else { mend(&Context::new(&before, &after), &text) };
        fields.insert(key.to_owned(), self.text(&mended).into());
    }

    fn fields(&mut self, fields: &mut Map<String, Value>) {
        for (key, field) in fields.iter_mut() {
            if !(field.as_str().is_some_and(is_identifier) && is_listed(OWN_WORDS, key)) {
                self.value(field);
            }
        }
        // A map may have names from the input as its keys.
        if !fields.keys().all(|key| is_identifier(key)) {
            let renamed = std::mem::take(fields).into_iter().map(|(key, field)| (self.text(&key), field));
            *fields = renamed.collect();
        }
    }
}

/// Shows `visit` the distinct strings of a document, enough at a time for all cores.
fn each_batch(document: &impl Serialize, visit: &mut dyn FnMut(&[&str])) -> Result<(), Error> {
    let (mut batch, mut seen) = (Vec::new(), HashSet::<u64, RandomState>::default());
    let mut flush = |batch: &mut Vec<String>| {
        visit(&std::mem::take(batch).iter().map(String::as_str).collect::<Vec<_>>())
    };
    let mut take = |text: &str| {
        batch.extend(seen.insert(seen.hasher().hash_one(text)).then(|| text.to_owned()));
        if batch.len() == BATCH {
            flush(&mut batch);
        }
    };
    let collector = Collector { current: String::new(), take: &mut take };
    document.serialize(&mut Serializer::with_formatter(io::sink(), collector)).map_err(failed)?;
    flush(&mut batch);
    Ok(())
}

/// Takes the strings from a serializer, as a tree of a large document would take many times its memory.
struct Collector<'t> {
    current: String,
    take: &'t mut dyn FnMut(&str),
}

impl Formatter for Collector<'_> {
    fn write_string_fragment<W: ?Sized + io::Write>(&mut self, _: &mut W, fragment: &str) -> io::Result<()> {
        self.current.push_str(fragment);
        Ok(())
    }

    fn write_char_escape<W: ?Sized + io::Write>(&mut self, _: &mut W, escape: CharEscape) -> io::Result<()> {
        self.current.push(match escape {
            CharEscape::Quote => '"',
            CharEscape::ReverseSolidus => '\\',
            CharEscape::Solidus => '/',
            CharEscape::Backspace => '\x08',
            CharEscape::FormFeed => '\x0c',
            CharEscape::LineFeed => '\n',
            CharEscape::CarriageReturn => '\r',
            CharEscape::Tab => '\t',
            CharEscape::AsciiControl(byte) => byte.into(),
        });
        Ok(())
    }

    fn end_string<W: ?Sized + io::Write>(&mut self, _: &mut W) -> io::Result<()> {
        (self.take)(&self.current);
        self.current.clear();
        Ok(())
    }
}

fn failed(error: serde_json::Error) -> Error {
    Error::Usage(format!("cannot redact: {error}"))
}

fn is_identifier(text: &str) -> bool {
    text.bytes().all(|byte| matches!(byte, b'a'..=b'z' | b'-' | b'_'))
}

fn text_of(fields: &Map<String, Value>) -> String {
    fields.values().flat_map(strings).collect::<Vec<_>>().join(" ")
}

fn strings(value: &Value) -> Vec<&str> {
    let (mut strings, mut pending) = (Vec::new(), vec![value]);
    while let Some(value) = pending.pop() {
        match value {
            Value::String(text) => strings.push(text.as_str()),
            Value::Array(items) => pending.extend(items),
            Value::Object(fields) => pending.extend(fields.values()),
            _ => {}
        }
    }
    strings
}
