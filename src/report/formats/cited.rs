//! The lines that a comment cites for one story, each under its number.

use super::node_prefix::NodePrefix;
use super::text::abridge;
use super::{escape, prose};
use crate::model::{boundary, count};
use crate::report::documents::report::{Evidence, Finding};

/// A line that has this much of the end of an error shows it.
const ENDING_BYTES: usize = 16;
/// The widths to which cited lines are abridged in turn, until they all fit.
const LINE_CHARACTERS: [usize; 4] = [1024, 700, 500, 360];

pub struct Citations<'f> {
    lines: Vec<&'f Evidence>,
    /// For each line, the error that it is cited for, if the line stops short of it.
    errors: Vec<Option<&'f str>>,
}

impl<'f> Citations<'f> {
    pub fn of(lead: &'f Finding) -> Citations<'f> {
        Citations { lines: lead.evidence.iter().collect(), errors: vec![None; lead.evidence.len()] }
    }

    /// Adds the line whose note is most like the summary, of equals the first, and gives its number.
    pub fn add_best_of(&mut self, finding: &'f Finding) -> Option<usize> {
        let shared = |line: &&Evidence| {
            let words =
                line.note.split([' ', ',']).filter(|word| word.len() > 3 || word.contains(char::is_numeric));
            words.filter(|word| finding.summary.contains(word)).count()
        };
        let line = finding.evidence.iter().rev().max_by_key(shared)?;
        let place = |line: &'f Evidence| (line.citation.input, &line.citation.path, line.citation.line);
        if let Some(index) = self.lines.iter().position(|other| place(other) == place(line)) {
            return Some(index + 1);
        }
        let is_shown = |quote: &str| {
            line.citation.text.contains(&quote[boundary(quote, quote.len().saturating_sub(ENDING_BYTES))..])
        };
        self.errors.push(finding.quotes.first().map(String::as_str).filter(|quote| !is_shown(quote)));
        self.lines.push(line);
        Some(self.lines.len())
    }

    /// Each line under its time, what it is cited for and its place, in `room` bytes.
    pub fn lines(&self, room: usize, year_known: bool, prefix: &NodePrefix) -> Vec<String> {
        let rows = &prose::story(self.lines.iter().copied(), year_known);
        let entry = move |index: usize, width: usize| {
            let ([time, subject, note], citation) = (&rows[index], &self.lines[index].citation);
            let about = format!("{time} {subject}{}{note}", if subject.is_empty() { "" } else { ": " });
            let mut entry = vec![
                format!("[{}] {}", index + 1, abridge(&prefix.dropped(about.trim_start()), width)),
                format!("    {}:{}", citation.path, citation.line),
                format!("    {}", abridge(citation.text.trim_start(), width)),
            ];
            entry.extend(self.errors[index].map(|error| format!("    {}", abridge(error, width / 2))));
            entry
        };
        let entries = |width: usize| (0..rows.len()).map(move |index| entry(index, width));
        let size = |entry: &[String]| entry.iter().map(|line| escape::plain(line).len() + 1).sum::<usize>();
        let fits = |width: &usize| entries(*width).map(|entry| size(&entry)).sum::<usize>() <= room;
        let [.., narrowest] = LINE_CHARACTERS;
        let mut used = 0;
        let shown =
            entries(LINE_CHARACTERS.into_iter().find(fits).unwrap_or(narrowest)).take_while(|entry| {
                used += size(entry);
                used <= room
            });
        let shown: Vec<Vec<String>> = shown.collect();
        let left_out = rows.len() - shown.len();
        let rest =
            (left_out > 0).then(|| format!("({} left out to fit the size limit)", count(left_out, "line")));
        shown.into_iter().flatten().chain(rest).collect()
    }
}
