//! The last resort for a short text that someone chose: words of trouble that a program wrote, in any form.
//!
//! No form is known here. Each row is judged by whether a person or a program wrote it, and by its words.

mod authors;
mod trouble;

use std::cmp::Reverse;

use itertools::Itertools;

use super::command::is_command;
use super::errors::is_slip;
use super::row::Row;
use crate::model::Clue;
use crate::parse::harmless::is_harmless;
use crate::parse::line::Entry;
use crate::parse::store::batch::Batch;
use crate::parse::text::causes::cause_in;
use crate::parse::text::errors;
use crate::secrets::Secrets;
use authors::{Within, fields, is_phrase, is_written_by_hand};
use trouble::{is_failure, is_success, is_wait};

/// A longer text was not chosen line by line.
const MOST_ROWS: usize = 600;
const MOST_CLUES: usize = 3;
/// A program that says this often that it waits is stuck.
const STUCK: usize = 3;

struct Candidate<'r> {
    row: &'r Row<'r>,
    words: String,
}

/// `taken` says for each row whether a form has read it.
pub fn record(rows: &[Row<'_>], taken: &[bool], batch: &mut Batch) {
    if rows.len() > MOST_ROWS {
        return;
    }
    let mut alike = candidates(rows, taken, batch.secrets)
        .into_iter()
        .into_group_map_by(|own| errors::template(&own.words));
    alike.retain(|_, all| is_failure(&all[0].words) || all.len() >= STUCK);
    let best = alike.into_values().sorted_by_cached_key(|all| {
        let Candidate { row, words } = &all[0];
        let says_why = (words.contains(": "), cause_in(words).is_some());
        (!is_failure(words), errors::is_wrapper(words), Reverse(says_why), row.at, words.clone())
    });
    for (rank, all) in best.take(MOST_CLUES).enumerate() {
        let Candidate { row, words } = &all[0];
        let focus = words.get(..16).and_then(|start| row.written.find(start)).unwrap_or(0);
        let (line, words) = (
            batch.text.keep(row.number, row.written, focus),
            batch.quote(&errors::core(words).split_whitespace().join(" ")),
        );
        batch.extras.clues.push(Clue { rank, line, words, count: all.len() as u64 });
    }
}

fn candidates<'r>(rows: &'r [Row<'r>], taken: &[bool], secrets: Secrets) -> Vec<Candidate<'r>> {
    // Every log has lines of trouble. Only words around them show that these were chosen.
    let are_logs_chosen = rows.iter().any(|row| row.is_fence() || is_command(row) || is_written_by_hand(row));
    let (mut found, mut within, mut since_command) = (Vec::new(), Within::Prose, 0);
    for (index, row) in rows.iter().enumerate() {
        // A part of the row may lack the key that gives a secret away.
        let words = secrets.apply(row.words());
        let is_command = is_command(row);
        let spans = match row.entry() {
            Some(entry) => Vec::from_iter(unless_routine(&entry).filter(|_| are_logs_chosen)),
            None if taken[index] => {
                of_object(&words, &rows[index.saturating_sub(3)..rows.len().min(index + 4)])
            }
            None if is_command || (row.has_entries() && !are_logs_chosen) => Vec::new(),
            None => within.output_in(row, &words),
        };
        let telling = spans
            .into_iter()
            .filter(|span| span.contains(' ') && !is_slip(span) && (is_failure(span) || is_wait(span)));
        found.extend(telling.map(|words| Candidate { row, words }));
        since_command = if is_command { found.len() } else { since_command };
        found.truncate(if is_success(&words) { since_command } else { found.len() });
        within = within.after(row);
    }
    found
}

fn unless_routine(entry: &Entry<'_>) -> Option<String> {
    let message = entry.message();
    (!["kubelet", "crio", entry.prefix.ident].iter().any(|unit| is_harmless(unit, &message)))
        .then_some(message)
}

/// Of what a form has read, only a sentence in a table and the message of a status may say more than its rules found.
fn of_object(words: &str, near: &[Row<'_>]) -> Vec<String> {
    let is_status = |row: &Row<'_>| row.words().trim_start_matches('"').to_lowercase().starts_with("status");
    let cells: Vec<&str> = words.split("  ").map(str::trim).filter(|cell| !cell.is_empty()).collect();
    match cells.split_first() {
        Some((first, others @ [_, ..])) if !first.ends_with(':') && !cells.contains(&"Normal") => {
            others.iter().filter(|cell| is_phrase(cell)).map(|cell| (*cell).to_owned()).collect()
        }
        _ if near.iter().any(is_status) => fields(words),
        _ => Vec::new(),
    }
}
