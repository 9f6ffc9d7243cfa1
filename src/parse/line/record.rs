//! Entries that take more than one line: klog's multi-line values, wrapped lines, and journalctl's
//! `verbose`, `export` and `json-pretty` records.

use std::borrow::Cow;

use memchr::memchr2;

use super::header::Level;
use super::prefix::{self, PrefixTime};
use super::{Entry, Line, Shape, clean, clock, embedded, json};
use crate::parse::text::scan::{after, span};

const WRAP_WIDTHS: std::ops::RangeInclusive<usize> = 60..=300;
/// How far back a fragment's first line is sought. With `REACH_BYTES`, it stays within a chunk's context.
const WRAPPED_BYTES: usize = 3 << 10;

/// Recognises blank lines, journalctl's banners, and the braces around a pretty record.
pub fn framing(text: &str) -> Option<Shape> {
    let text = text.trim();
    let is_banner = text.starts_with("-- ") && text.ends_with(" --");
    if !is_banner {
        return matches!(text, "" | "{" | "}" | "},").then_some(Shape::Framing(None));
    }
    let stated = [", end at ", ", ends at ", " begin at ", " begins at "]
        .iter()
        .find_map(|marker| after(text, marker));
    let date = stated.and_then(|stated| clock::date_and_time(stated.split_once(' ')?.1));
    Some(Shape::Framing(date.map(|(time, _)| time)))
}

/// The body with each `key=<` value that follows it put back, quoted, on one line.
#[inline]
pub fn join_value(line: &Line<'_>, opener: &Entry<'_>) -> Option<String> {
    match opener.body.strip_suffix("=<") {
        Some(start) => opener.header.map(|_| with_pieces(start, line, opener)),
        None if opener.header?.level() == Level::Error => with_output(line, opener),
        None => None,
    }
}

/// A failed `mount` or `umount` ends its line with the exit status, and gives the reason a few lines on.
fn with_output(line: &Line<'_>, opener: &Entry<'_>) -> Option<String> {
    const COMMAND_LINES: usize = 4;
    opener.body.trim_end_matches(|last: char| last.is_ascii_digit()).strip_suffix("exit status ")?;
    let bodies = line.following().take(COMMAND_LINES).map_while(|text| match line.entry_at_start(text) {
        Some(entry) => {
            (entry.header.is_none() && entry.prefix.pid == opener.prefix.pid).then_some(entry.body)
        }
        None => Some(text),
    });
    let output = bodies.filter_map(|body| body.strip_prefix("Output: ")).next()?;
    Some(format!("{}: {output}", opener.body))
}

fn with_pieces(start: &str, line: &Line<'_>, opener: &Entry<'_>) -> String {
    let mut body = String::with_capacity(1 << 10) + start + "=\"";
    let mut closed = false;
    for text in line.following() {
        let text = clean::clean(text);
        let mut continues = |entry: &Entry<'_>| {
            if closed || (entry.prefix.host, entry.prefix.pid) != (opener.prefix.host, opener.prefix.pid) {
                return;
            }
            closed = entry.header.is_some() || add_piece(&mut body, entry.body);
            if entry.header.is_some() {
                body.push('"');
            }
        };
        if let Some(entry) = &line.entry_at_start(&text) {
            continues(entry);
        } else if let Some(("MESSAGE", value)) = field(&text) {
            continues(&Entry::new(opener.prefix, &value));
        } else if opener.prefix.ident.is_empty() && text.starts_with([' ', '\t']) {
            continues(&Entry { header: None, body: &text, ..*opener });
        } else if !json::read(&text, &mut continues) {
            embedded::read(&text, &mut continues);
        }
        if closed {
            return body;
        }
    }
    body + "\""
}

/// Adds one line of a value, and says whether the entry ends with it.
fn add_piece(body: &mut String, piece: &str) -> bool {
    let Some(keys) = piece.strip_prefix(" >").or_else(|| piece.strip_prefix('>')) else {
        let piece = without_coded_tabs(piece).trim();
        if memchr2(b'\\', b'"', piece.as_bytes()).is_none() {
            body.push_str(piece)
        } else {
            body.push_str(&piece.replace('\\', "\\\\").replace('"', "\\\""))
        }
        body.push_str("\\n");
        return false;
    };
    body.push('"');
    match keys.strip_suffix("=<") {
        Some(keys) => body.extend([keys, "=\""]),
        None => body.push_str(keys),
    }
    !keys.ends_with("=<")
}

/// syslog writes a tab as `#011`.
fn without_coded_tabs(mut text: &str) -> &str {
    while let Some(rest) = text.strip_prefix("#011") {
        text = rest;
    }
    text
}

/// Rejoins a line that a terminal wrapped. It takes a second line of the same width to show that.
#[inline]
pub fn unwrap<'a>(line: &Line<'a>, text: Cow<'a, str>) -> Cow<'a, str> {
    let width = line.text.len();
    let starts_alike = line.after().as_bytes().first_chunk::<3>() == line.text.as_bytes().first_chunk::<3>();
    if starts_alike || !WRAP_WIDTHS.contains(&width) { text } else { with_fragments(line, text) }
}

fn with_fragments<'a>(line: &Line<'a>, text: Cow<'a, str>) -> Cow<'a, str> {
    let width = line.text.len();
    let is_fragment = |text: &str| is_fragment(text, width);
    if Entry::at_start(&text).is_none() || !line.following().next().is_some_and(is_fragment) {
        return text;
    }
    let near = || line.following().take(40).chain(line.preceding().take(40));
    if !near().any(|other| other.len() == width)
        || near().any(|other| other.len() > width && Entry::at_start(other).is_some())
    {
        return text;
    }
    let mut whole = text.into_owned();
    for fragment in line.following().take_while(|next| is_fragment(next)) {
        whole.push_str(fragment);
        if fragment.len() < width {
            break;
        }
    }
    Cow::Owned(whole)
}

fn is_fragment(text: &str, width: usize) -> bool {
    !text.is_empty()
        && text.len() <= width
        && Entry::at_start(text).is_none()
        && !text.starts_with(['\t', '`'])
        && !text.starts_with("-- ")
}

/// Whether `unwrap` has made the line part of an earlier one.
pub fn is_rejoined(line: &Line<'_>) -> bool {
    let width = line.preceding().next().map_or(0, str::len);
    if !WRAP_WIDTHS.contains(&width) || !is_fragment(line.text, width) {
        return false;
    }
    std::iter::successors(line.previous(), Line::previous)
        .take(WRAPPED_BYTES / width)
        .take_while(|earlier| earlier.text.len() == width)
        .find(|earlier| !is_fragment(earlier.text, width))
        .is_some_and(|first| unwrap(&first, Cow::Borrowed(first.text)).len() > width)
}

/// `KEY=value` or `"KEY" : "value",` with a journal field's name.
fn field(text: &str) -> Option<(&str, Cow<'_, str>)> {
    let text = text.trim_start();
    let quoted = text.strip_prefix('"');
    let (key, rest) = span(quoted.unwrap_or(text), |byte| {
        byte.is_ascii_uppercase() || byte.is_ascii_digit() || byte == b'_'
    });
    if key.len() < 3 {
        return None;
    }
    if quoted.is_none() {
        return Some((key, Cow::Borrowed(rest.strip_prefix('=')?)));
    }
    let value = rest.strip_prefix('"')?.trim_start().strip_prefix(':')?.trim().trim_end_matches(',');
    Some((key, Cow::Owned(serde_json::from_str(value).unwrap_or_default())))
}

/// The time in the line that heads a `verbose` record.
fn verbose_time(text: &str) -> Option<PrefixTime> {
    prefix::leading_time(text).filter(|(_, rest)| rest.starts_with(" [")).map(|(time, _)| time)
}

/// Reads a record of one field a line. Its `MESSAGE` line stands for it.
pub fn read_fields(line: &Line<'_>, text: &str, visit: &mut dyn FnMut(&Entry<'_>)) -> Option<Shape> {
    if verbose_time(text).is_some() {
        return Some(Shape::Framing(None));
    }
    let ("MESSAGE", message) = field(text)? else { return Some(Shape::Framing(None)) };
    let mut fields: Vec<_> =
        line.preceding().take(100).map_while(field).take_while(|(key, _)| *key != "MESSAGE").collect();
    let heading = line.preceding().nth(fields.len()).and_then(verbose_time);
    fields.extend(line.following().take(100).map_while(field).take_while(|(key, _)| *key != "MESSAGE"));
    let mut prefix =
        json::journal_prefix(|name| fields.iter().find(|(key, _)| *key == name).map(|(_, value)| &**value));
    prefix.time = heading.unwrap_or(prefix.time);
    json::message_entry(prefix, &message, 0, visit);
    Some(Shape::Entries)
}
