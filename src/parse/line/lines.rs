//! A chunk as lines, each of which can look at its neighbours.

use std::cell::RefCell;
use std::ops::Range;

use super::clean;
use super::entry::Entry;
use super::last_head::LastHead;
use crate::input::Chunk;
use crate::model::Time;

/// A record may reach this far from its line. It is less than a chunk's context, so that no result
/// depends on where chunks end.
const REACH_BYTES: usize = 60 << 10;

/// So much is searched for decoration at a time, which leaves it in the processor's cache for its lines.
const WINDOW_BYTES: usize = 16 << 10;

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
    text: &'a str,
    own: Range<usize>,
    last_head: RefCell<LastHead>,
}

/// One of a chunk's own lines.
#[derive(Clone, Copy)]
pub struct Line<'a> {
    pub text: &'a str,
    /// Within the chunk, from 1.
    pub number: u32,
    /// It may hold colour codes, entities or typographic quotes.
    pub(super) may_be_decorated: bool,
    lines: &'a Lines<'a>,
    /// Where in the chunk this line and the next begin.
    start: usize,
    end: usize,
}

impl<'a> Lines<'a> {
    pub fn of(chunk: &Chunk<'a>) -> Lines<'a> {
        Lines { text: chunk.text, own: chunk.own.clone(), last_head: RefCell::default() }
    }

    pub fn iter(&self) -> impl Iterator<Item = Line<'_>> {
        let (text, mut end, mut number) = (self.text, self.own.start, 0);
        let (mut searched, mut may_be_decorated) = (0, false);
        std::iter::from_fn(
            #[inline(always)]
            move || {
                let start = end;
                let rest = text.as_bytes().get(start..self.own.end).filter(|rest| !rest.is_empty())?;
                (end, number) = (start + first_line_length(rest), number + 1);
                if end > searched {
                    searched = (end + WINDOW_BYTES).min(self.own.end);
                    may_be_decorated = clean::may_be_needed(&text.as_bytes()[start..searched]);
                }
                Some(Line {
                    text: without_ending(&text[start..end]),
                    number,
                    may_be_decorated,
                    lines: self,
                    start,
                    end,
                })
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
    pub(super) fn before(&self) -> &'a str {
        &self.lines.text[..self.start]
    }

    #[inline]
    pub(super) fn after(&self) -> &'a str {
        &self.lines.text[self.end..]
    }

    pub fn following(&self) -> impl Iterator<Item = &'a str> + use<'a> {
        let mut rest = self.after();
        within_reach(std::iter::from_fn(move || {
            let line;
            (line, rest) = rest.split_at(first_line_length(rest.as_bytes()));
            Some(line).filter(|line| !line.is_empty())
        }))
    }

    pub(super) fn preceding(&self) -> impl Iterator<Item = &'a str> + use<'a> {
        within_reach(self.before().split_inclusive('\n').rev())
    }

    pub(super) fn previous(&self) -> Option<Line<'a>> {
        let text = self.before().split_inclusive('\n').next_back()?;
        Some(Line {
            text: without_ending(text),
            number: self.number.saturating_sub(1),
            may_be_decorated: true,
            lines: self.lines,
            start: self.start - text.len(),
            end: self.start,
        })
    }

    /// The entry that `text`, this line's or a neighbour's, starts with.
    pub fn entry_at_start<'t>(&self, text: &'t str) -> Option<Entry<'t>> {
        self.lines.last_head.borrow_mut().read(text)
    }
}
