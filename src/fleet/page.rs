//! What the sweep page's script is given. Runs are named once, and signatures refer to them by index.

use std::collections::HashMap;

use serde::Serialize;

use super::render::{rate, seen, sweep_headline};
use super::run::GREP_RULE;
use super::sweep::{ReadRun, Signature, Sweep, Unreadable};
use crate::model::Severity;

#[derive(Serialize)]
pub struct SweepPage<'s> {
    headline: String,
    shows_routine: bool,
    runs: &'s [ReadRun],
    unreadable: &'s [Unreadable],
    signatures: Vec<Card<'s>>,
}

#[derive(Serialize)]
struct Card<'s> {
    signature: &'s str,
    severity: Severity,
    /// It counts a pattern of `--grep`, which is no part of a run's verdict.
    is_grep: bool,
    rate: String,
    seen: String,
    summary: &'s str,
    known_issue: Option<&'s str>,
    /// The runs that count under its severity, oldest first.
    counted: Vec<usize>,
    /// For a problem, the runs in which it was only routine.
    routine: Vec<usize>,
}

impl<'s> SweepPage<'s> {
    pub fn new(sweep: &'s Sweep, shows_routine: bool) -> SweepPage<'s> {
        let indices: HashMap<&str, usize> =
            sweep.each_run.iter().enumerate().map(|(index, read)| (read.run.as_str(), index)).collect();
        let card = |total: &'s Signature| {
            let routine = total.occurrences.iter().filter(|run| run.severity == Severity::Info);
            let routine = routine.filter(|_| total.runs_as_problem > 0);
            Card {
                signature: &total.signature,
                severity: total.severity,
                is_grep: total.rule == GREP_RULE,
                rate: rate(total),
                seen: seen(total),
                summary: &total.summary,
                known_issue: total.known_issue.as_deref(),
                counted: total.counted().filter_map(|run| indices.get(run.run.as_str()).copied()).collect(),
                routine: routine.filter_map(|run| indices.get(run.run.as_str()).copied()).collect(),
            }
        };
        SweepPage {
            headline: sweep_headline(sweep),
            shows_routine,
            runs: &sweep.each_run,
            unreadable: &sweep.unreadable,
            signatures: sweep.signatures.iter().map(card).collect(),
        }
    }
}
