//! Commands and a bug's headings, which change how the rows after them are read.

use super::collected::Collected;
use super::command::{Prompt, output_length};
use super::row::Row;

const EXPECTATIONS: [&str; 4] =
    ["expected result", "expected behavio", "what you expected", "what did you expect"];
const HEADINGS: [&str; 8] = [
    "additional ",
    "actual ",
    "comment ",
    "how ",
    "steps to",
    "anything else",
    "--- additional",
    "current behavio",
];

/// Takes no row, as a rule: a command is prose, which shows that the lines around it are a selection.
pub fn read(rows: &[Row<'_>], collected: &mut Collected) -> Option<usize> {
    let words = rows[0].words();
    let heading = words.trim_start_matches(['#', '*', ' ']);
    let starts = |start: &&str| heading.get(..start.len()).is_some_and(|own| own.eq_ignore_ascii_case(start));
    if EXPECTATIONS.iter().any(starts) {
        collected.is_expectation = true;
    } else if HEADINGS.iter().any(starts) || words.starts_with("##") || words.starts_with("**") {
        collected.is_expectation = false;
    }
    collected.prompt = Prompt::of(&rows[0])?;
    (collected.commands, collected.table) = (collected.commands + 1, None);
    // What they hold is the user's own, and says nothing of the cluster.
    let is_private = matches!(collected.prompt.kind(), Some("Secret" | "ConfigMap"))
        && collected.prompt.verb == "describe";
    Some(if is_private { 1 + output_length(&rows[1..]) } else { 0 })
}
