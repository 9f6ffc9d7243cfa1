//! Finds the log entries in lines of text, in every form that journalctl, collectors and pasting give.

mod clean;
mod clock;
mod embedded;
pub mod fields;
mod header;
mod json;
mod prefix;
mod record;

use std::borrow::Cow;
use std::cell::RefCell;
use std::ops::Range;

pub use header::{Header, Level};
pub use prefix::{Prefix, PrefixTime};

use prefix::LastWriter;

use super::{Clock, Stamp};
use crate::input::Chunk;
use crate::time::{Duration, Time};

/// A record may reach this far from its line. It is less than a chunk's context, so that no result
/// depends on where chunks end.
const REACH_BYTES: usize = 60 << 10;

/// One log entry.
#[derive(Clone, Copy, Debug)]
pub struct Entry<'a> {
    pub prefix: Prefix<'a>,
    pub header: Option<Header>,
    /// What follows the header, or the prefix if there is no header.
    pub body: &'a str,
    /// Where in its line the entry begins.
    pub offset: usize,
}

/// When a zone was seen, against which clock, and its offset.
type ZoneEvidence = (Time, Clock, Duration);

/// What a line turned out to be.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Shape {
    Entries,
    /// A banner, a blank, or another part of a record. It may give a date.
    Framing(Option<Time>),
    Prose,
}

/// A chunk as text.
pub struct Lines<'a> {
    text: Cow<'a, str>,
    own: Range<usize>,
    decorated: bool,
    writer: RefCell<LastWriter>,
}

/// One of a chunk's own lines.
#[derive(Clone, Copy)]
pub struct Line<'a> {
    pub text: &'a str,
    /// Within the chunk, from 1.
    pub number: u32,
    lines: &'a Lines<'a>,
    /// Where in the chunk this line and the next begin.
    start: usize,
    end: usize,
}

impl<'a> Lines<'a> {
    pub fn of(chunk: &Chunk<'a>) -> Lines<'a> {
        let (decorated, writer) = (clean::may_be_needed(&chunk.bytes[chunk.own.clone()]), RefCell::default());
        if let Ok(text) = simdutf8::basic::from_utf8(chunk.bytes) {
            return Lines { text: Cow::Borrowed(text), own: chunk.own.clone(), decorated, writer };
        }
        let [before, own, after] = [0..chunk.own.start, chunk.own.clone(), chunk.own.end..chunk.bytes.len()]
            .map(|part| String::from_utf8_lossy(&chunk.bytes[part]));
        Lines {
            own: before.len()..before.len() + own.len(),
            text: Cow::Owned([before, own, after].concat()),
            decorated,
            writer,
        }
    }

    pub fn iter(&self) -> impl Iterator<Item = Line<'_>> {
        let (text, mut end, mut number) = (&*self.text, self.own.start, 0);
        std::iter::from_fn(
            #[inline(always)]
            move || {
                let start = end;
                let rest = text.as_bytes().get(start..self.own.end).filter(|rest| !rest.is_empty())?;
                (end, number) = (start + first_line_length(rest), number + 1);
                Some(Line { text: without_ending(&text[start..end]), number, lines: self, start, end })
            },
        )
    }
}

/// With its ending.
#[inline]
fn first_line_length(bytes: &[u8]) -> usize {
    memchr::memchr(b'\n', bytes).map_or(bytes.len(), |newline| newline + 1)
}

#[inline]
fn without_ending(line: &str) -> &str {
    let mut line = line.strip_suffix('\n').unwrap_or(line);
    while let Some(shorter) = line.strip_suffix('\r') {
        line = shorter;
    }
    line
}

fn within_reach<'a>(lines: impl Iterator<Item = &'a str>) -> impl Iterator<Item = &'a str> {
    lines.scan(0, |reach, line| {
        *reach += line.len();
        (*reach <= REACH_BYTES).then(|| without_ending(line))
    })
}

impl<'a> Line<'a> {
    fn before(&self) -> &'a str {
        &self.lines.text[..self.start]
    }

    #[inline]
    fn after(&self) -> &'a str {
        &self.lines.text[self.end..]
    }

    fn following(&self) -> impl Iterator<Item = &'a str> + use<'a> {
        let mut rest = self.after();
        within_reach(std::iter::from_fn(move || {
            let line;
            (line, rest) = rest.split_at(first_line_length(rest.as_bytes()));
            Some(line).filter(|line| !line.is_empty())
        }))
    }

    fn preceding(&self) -> impl Iterator<Item = &'a str> + use<'a> {
        within_reach(self.before().split_inclusive('\n').rev())
    }

    fn previous(&self) -> Option<Line<'a>> {
        let text = self.before().split_inclusive('\n').next_back()?;
        Some(Line {
            text: without_ending(text),
            number: self.number.saturating_sub(1),
            lines: self.lines,
            start: self.start - text.len(),
            end: self.start,
        })
    }

    /// The entry that `text`, this line's or a neighbour's, starts with.
    fn entry_at_start<'t>(&self, text: &'t str) -> Option<Entry<'t>> {
        Entry::at_start_with(
            text,
            #[inline(always)]
            |rest| self.lines.writer.borrow_mut().read(rest),
        )
    }

    /// Calls `visit` for each entry in the line, with a multi-line or wrapped one joined.
    pub fn entries(&self, visit: &mut impl FnMut(&Entry<'_>)) -> Shape {
        let text = if self.lines.decorated { clean::clean(self.text) } else { Cow::Borrowed(self.text) };
        let text = record::unwrap(self, text);
        let mut joined = |entry: &Entry<'_>| match record::join_value(self, entry) {
            Some(body) => visit(&Entry { body: &body, ..*entry }),
            None if entry.header.is_none() && json::is_klog(entry.body) => {
                json::message_entry(entry.prefix, entry.body, entry.offset, visit)
            }
            None => visit(entry),
        };
        if let Some(entry) = &mut self.entry_at_start(&text)
            && !embedded::may_hide_another(entry)
        {
            if entry.header.is_some() {
                entry.body = embedded::without_closing_tags(entry.body);
            }
            joined(entry);
            return Shape::Entries;
        }
        record::framing(&text)
            .or_else(|| record::read_fields(self, &text, &mut joined))
            .or_else(|| json::read(&text, &mut joined).then_some(Shape::Entries))
            .or_else(|| record::is_rejoined(self).then_some(Shape::Framing(None)))
            .unwrap_or_else(|| if embedded::read(&text, &mut joined) { Shape::Entries } else { Shape::Prose })
    }

    /// The further lines of the multi-line value that `entry`, this line's, opens; each with its number.
    pub fn value_lines(&self, entry: &Entry<'_>) -> Vec<(u32, &'a str)> {
        let mut lines = Vec::new();
        if entry.header.is_none() || !self.text.ends_with("=<") {
            return lines;
        }
        for (number, text) in (self.number + 1..).zip(self.following()) {
            let next = Entry::at_start(text);
            if next.is_some_and(|next| {
                (next.prefix.host, next.prefix.pid) != (entry.prefix.host, entry.prefix.pid)
            }) {
                continue;
            }
            let piece = next.map_or(text, |next| next.body);
            if next.is_some_and(|next| next.header.is_some()) {
                break;
            }
            lines.push((number, text));
            if piece.starts_with(" >") && !piece.ends_with("=<") {
                break;
            }
        }
        lines
    }

    /// Whether `entry`, this line's, is part of a value that an earlier line opened.
    pub fn continues_value(&self, entry: &Entry<'_>) -> bool {
        let earlier = self.preceding().filter_map(Entry::at_start);
        let mut own = earlier
            .filter(|other| (other.prefix.host, other.prefix.pid) == (entry.prefix.host, entry.prefix.pid));
        own.find(|other| other.header.is_some()).is_some_and(|opener| opener.body.ends_with("=<"))
    }

    /// The entry of a container's log, where a line holds one and starts with it.
    pub fn container_entry(&self) -> Option<Entry<'a>> {
        Entry::of_container(self.text)
    }
}

impl<'a> Entry<'a> {
    #[inline(always)]
    fn new(prefix: Prefix<'a>, message: &'a str) -> Entry<'a> {
        // MicroShift puts the component's name first.
        match Header::parse(message.strip_prefix("kubelet ").unwrap_or(message)) {
            Some((header, body)) => Entry { prefix, header: Some(header), body, offset: 0 },
            None => Entry { prefix, header: None, body: message, offset: 0 },
        }
    }

    fn at_start(text: &'a str) -> Option<Entry<'a>> {
        Entry::at_start_with(text, Prefix::writer)
    }

    #[inline(always)]
    fn at_start_with(
        text: &'a str,
        writer: impl FnOnce(&'a str) -> Option<(Prefix<'a>, &'a str)>,
    ) -> Option<Entry<'a>> {
        match Prefix::parse_with(text, writer) {
            Some((prefix, message)) => Some(Entry::new(prefix, message)),
            None => Some(Entry::new(Prefix::default(), text)).filter(|entry| entry.header.is_some()),
        }
    }

    pub fn of_container(text: &'a str) -> Option<Entry<'a>> {
        let (time, message) = prefix::container_time(text);
        let entry = Entry::new(Prefix { time, ..Prefix::default() }, message);
        (entry.header.is_some() || time != PrefixTime::None).then_some(entry)
    }

    /// The best time that the entry gives, and what its two clocks show about zones: see `ZoneHint`.
    #[inline(always)]
    pub fn stamp(&self) -> Option<(Stamp, Option<ZoneEvidence>)> {
        let wall = |time: Time| Stamp { time, clock: Clock::Prefix };
        Some(match (self.prefix.time, self.header) {
            (PrefixTime::Wall(prefix), Some(Header::Logrus { time, .. })) => {
                let offset = prefix.zone_against(time).0;
                (Stamp::utc(time), prefix.time().map(|at| (at, Clock::Utc, offset)))
            }
            (PrefixTime::None, Some(Header::Logrus { time, offset, .. })) => {
                (Stamp::utc(time), clock::without_year(time + offset).map(|at| (at, Clock::Prefix, offset)))
            }
            (_, Some(Header::Logrus { time, .. } | Header::Json { time, .. })) => (Stamp::utc(time), None),
            (PrefixTime::Wall(prefix), Some(Header::Klog { time, .. })) => match prefix.zone_against(time) {
                (Duration::ZERO, _) => (wall(time), None),
                (ahead, lag) => {
                    let at = prefix.time().map_or(time + ahead, |prefix| prefix - lag);
                    (wall(at), Some((at, Clock::Process, Duration::ZERO - ahead)))
                }
            },
            (PrefixTime::Utc(prefix), Some(Header::Klog { time, .. })) => (
                Stamp::utc(prefix - prefix::zone_and_lag(prefix.time_of_day() - time.time_of_day(), true).1),
                None,
            ),
            (PrefixTime::None, Some(Header::Klog { time, .. })) => {
                (Stamp { time, clock: Clock::Process }, None)
            }
            (PrefixTime::Wall(prefix), None) => (wall(prefix.time()?), None),
            (PrefixTime::Utc(prefix), None) => (Stamp::utc(prefix), None),
            (PrefixTime::None, None) => return None,
        })
    }

    pub fn pid(&self) -> u32 {
        match self.header {
            Some(Header::Klog { pid: pid @ 1.., .. }) => pid,
            _ => self.prefix.pid,
        }
    }

    /// Goes on from the entry before it, as the lines of a multi-line value or a stack trace do.
    pub fn is_continuation(&self) -> bool {
        self.header.is_none()
            && (self.body.is_empty()
                || self.body.starts_with([' ', '\t', '>'])
                || self.body.starts_with("#011"))
    }
}

#[cfg(test)]
mod tests;
