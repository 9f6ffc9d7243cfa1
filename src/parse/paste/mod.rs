//! Reads what people paste from `oc`, `systemctl` and `openshift-install`, among prose, prompts and log lines.
//!
//! Each form has one reader. It turns its rows into the object that they stand for, and the readers of
//! objects do the rest, so a paste gives the findings that the objects would give.

mod build;
mod clues;
mod collected;
mod command;
mod context;
mod describe;
mod document;
mod dump;
mod errors;
mod events;
mod installer;
mod join;
mod namespaces;
mod row;
mod systemctl;
mod table;
mod upgrade;
mod wrapped;

use std::collections::{BTreeMap, HashSet};

use crate::input::Chunk;
use crate::model::Member;
use crate::parse::store::batch::Batch;
use collected::Collected;
use row::Row;

pub use join::{Pasted, join};

/// Reads the form that begins with the first of the rows, and says how many rows it takes.
type Form = fn(&[Row<'_>], &mut Collected) -> Option<usize>;

const FORMS: &[Form] = &[
    context::read,
    dump::read,
    dump::read_logs,
    dump::read_kernel,
    installer::read,
    wrapped::read,
    document::read,
    describe::read,
    events::read_described,
    systemctl::read,
    upgrade::read,
    table::read,
    errors::read,
];

/// What a text holds besides whole log lines.
#[derive(Default)]
pub struct Paste {
    pub objects: Option<Pasted>,
    /// For each line, whether a form took it.
    taken: Vec<bool>,
    /// Log lines that were wrapped, by the number of their first part.
    pub rejoined: BTreeMap<u32, String>,
}

impl Paste {
    pub fn has_taken(&self, number: u32) -> bool {
        self.taken.get(number as usize - 1).is_some_and(|taken| *taken)
    }
}

/// The errors of containers' logs are recorded in `log`.
pub fn read(chunk: &Chunk<'_>, member: &Member, log: &mut Batch) -> Paste {
    let text = &chunk.text[chunk.own.clone()];
    let rows = row::split(text);
    let (mut collected, mut taken) = scan(text, &rows, !member.is_named);
    take_repeats(&rows, &mut taken);
    if member.is_named && chunk.lines_before == 0 && chunk.own.end == chunk.text.len() {
        clues::record(&rows, &taken, log);
    }
    dump::record(&collected.logs, text, log);
    let rejoined = std::mem::take(&mut collected.rejoined);
    let objects = collected.has_objects().then(|| Pasted {
        text: text.to_owned(),
        lines_before: chunk.lines_before,
        collected,
    });
    let mut lines = vec![false; rows.last().map_or(0, |row| row.number as usize)];
    rows.iter().zip(taken).for_each(|(row, taken)| lines[row.number as usize - 1] |= taken);
    Paste { objects, taken: lines, rejoined }
}

/// Whether a file that begins so holds any of the forms.
pub fn is_in(head: &str) -> bool {
    !scan(head, &row::split(head), false).0.is_blank()
}

/// A journal's lines all begin alike, and looking no further at them saves time.
pub fn may_be_in(chunk: &Chunk<'_>) -> bool {
    let bytes = chunk.text[chunk.own.clone()].as_bytes();
    let mut firsts = memchr::memchr_iter(b'\n', bytes).filter_map(|newline| bytes.get(newline + 1));
    chunk.lines_before == 0 || firsts.any(|first| Some(first) != bytes.first() && *first != b'-')
}

fn scan(text: &str, rows: &[Row<'_>], is_among_others: bool) -> (Collected, Vec<bool>) {
    let (mut collected, mut taken, mut next) = (Collected::default(), vec![false; rows.len()], 0);
    (collected.is_of_installer, collected.is_among_others) = (installer::is_in(text), is_among_others);
    while let Some(rest) = rows.get(next..).filter(|rest| !rest.is_empty()) {
        let forms = if rest[0].is_blank() { &[] } else { FORMS };
        let length = forms.iter().find_map(|form| form(rest, &mut collected)).unwrap_or(0);
        taken[next..next + length].fill(true);

        next += length.max(1);
    }
    installer::conclude(&mut collected);
    (collected, taken)
}

/// A comment often quotes a line or two of what was pasted above it.
fn take_repeats(rows: &[Row<'_>], taken: &mut [bool]) {
    const MOST_ROWS: usize = 10_000;
    let read = rows.iter().zip(&*taken).filter(|(_, taken)| **taken).take(MOST_ROWS);
    let read: HashSet<&str> = read.filter(|(row, _)| !row.is_log()).map(|(row, _)| row.words()).collect();
    if !read.is_empty() {
        rows.iter().zip(taken).for_each(|(row, taken)| *taken |= read.contains(row.words()));
    }
}
