//! What becomes of the words of trouble in a paste that no reader has a form for.

use super::check::Check;
use super::draft::Draft;
use crate::model::{Clue, Severity, State, Window, times};
use crate::timeline::is_wrapper;

/// Adds them to one rule's drafts, in place of any that says nothing.
pub fn add_last_resort(rule: &str, check: &Check<'_>, drafts: &mut Vec<Draft>) {
    let Some((best, others)) = check.cluster.clues.split_first() else { return };
    drafts.retain(|draft| !is_wordless(draft) || is_wrapper(&best.words));
    drafts.push(Draft { is_last_resort: true, ..report(rule, check, best, others) });
}

fn is_wordless(draft: &Draft) -> bool {
    draft.quotes.iter().all(|quote| is_wrapper(quote))
}

fn report(rule: &str, check: &Check<'_>, best: &Clue, others: &[&Clue]) -> Draft {
    let draft = Draft::new(rule, Window::at(check.cluster.calendar.end))
        .summary(format!("the pasted output has an error{}", headline(&best.words)))
        .say("mustread has no rule for this error, and picked the line by its words.")
        .say_if(best.count > 1, format!("It appears {}.", times(best.count)))
        .quote("The error", &best.words)
        .fact("lines", best.count)
        .field(best.line, "the error")
        .inferred_if(true);
    let draft = others.iter().copied().fold(draft, with_clue);
    check.sign_with(draft, &best.words).cause("excerpt").graded(State::Unknown, Severity::Warning)
}

/// A status says what is wrong, and a line beside it may say why. `drafts` are worst first.
pub fn add_to_lead<'d>(mut drafts: impl Iterator<Item = &'d mut Draft>, check: &Check<'_>) {
    let Some(lead) =
        drafts.next().filter(|lead| is_wordless(lead)).filter(|lead| lead.severity > Severity::Info)
    else {
        return;
    };
    let mut told: Vec<String> = drafts.flat_map(|draft| draft.quotes.clone()).collect();
    told.extend(lead.quotes.iter().chain(&lead.detail).cloned());
    let is_news =
        |clue: &&Clue| !told.iter().any(|told| told.contains(&clue.words)) && !is_wrapper(&clue.words);
    *lead = check.cluster.clues.iter().copied().filter(is_news).fold(lead.clone(), with_clue);
}

fn with_clue(mut draft: Draft, clue: &Clue) -> Draft {
    draft.quotes.push(format!("Also in the pasted output: {}", clue.words));
    let label = std::mem::take(&mut draft.label);
    Draft { label, ..draft.field(clue.line, "another error") }
}

/// The end of a summary: the error, or as many of its last clauses as fit. It is quoted whole in any case.
pub fn headline(error: &str) -> String {
    const BYTES: usize = 240;
    let starts = [0].into_iter().chain(error.match_indices(": ").map(|(at, _)| at + 2));
    let fitting = starts.map(|start| &error[start..]).find(|end| end.len() <= BYTES);
    fitting.filter(|end| *end == error || !is_wrapper(end)).map(|end| format!(": {end}")).unwrap_or_default()
}
