//! A diff for people.

use std::collections::HashMap;

use anstyle::Style;

use super::diff::{Change, Diff, Side};
use crate::fleet::errors::Nearness;
use crate::fleet::unusual::UnusualError;
use crate::model::{Severity, count};
use crate::report::documents::report::{Citation, Verdict};
use crate::report::formats::comment::{Markup, StoryWriter};
use crate::report::formats::text::findings::{Detail, story};
use crate::report::formats::text::{BOLD, DIM, Page, abridge};

const STORIES_PER_CHANGE: usize = 2;
/// Without `--all`, the text has this many stories in all, and this many signatures under each heading.
const TOLD_STORIES: usize = 5;
const LISTED_CHANGES: usize = 10;
const LISTED_ERRORS: usize = 10;
const LISTED_PER_WORKLOAD: usize = 3;
const MESSAGE_WIDTH: usize = 280;

fn side(name: &str, side: &Side) -> String {
    let version =
        side.cluster.version.as_ref().map(|version| format!(", OpenShift {version}")).unwrap_or_default();
    format!(
        "{name}: {}{version}{}",
        side.run,
        match (side.complete, side.verdict) {
            (false, _) => "; incomplete, so signatures may be missing",
            (true, Verdict::Inconclusive) => "; inconclusive, so it may not be a healthy run",
            (true, _) => "",
        }
    )
}

fn line(change: &Change) -> String {
    format!(
        "{}{}",
        change.signature,
        if change.other_examined { "" } else { " (the other run had no data for this rule)" }
    )
}

/// Empty for a change that has its findings to tell it.
fn what_is_gone(change: &Change) -> String {
    if change.findings.is_empty() {
        format!("was {}: {}", change.severity, change.summary)
    } else {
        String::new()
    }
}

/// The changes to show under each heading, and a sentence on them all.
fn sections(diff: &Diff, all: bool) -> ([(&'static str, Vec<&Change>); 3], String) {
    let lists = [("New", &diff.new), ("Worse", &diff.worse), ("Gone", &diff.gone)];
    let shown = lists.map(|(name, changes)| {
        (name, changes.iter().filter(|change| all || change.severity > Severity::Info).collect::<Vec<_>>())
    });
    let [new, worse, gone] = [0, 1, 2].map(|index| shown[index].1.len());
    let hidden = diff.new.len() + diff.worse.len() + diff.gone.len() - new - worse - gone;
    let rest = if hidden > 0 {
        format!(
            " {} also {}; --all shows them.",
            count(hidden, "routine signature"),
            if hidden == 1 { "differs" } else { "differ" }
        )
    } else {
        String::new()
    };
    (shown, format!("{new} new, {worse} worse, {gone} gone.{rest}"))
}

/// A sentence on the errors that differ, and those to show.
fn errors<'d>(diff: &'d Diff, all: bool) -> (String, Vec<&'d UnusualError>) {
    let Some(errors) = &diff.errors else {
        return (
            "Error lines could not be compared, because a saved report has no logs. Pass both runs as must-gathers."
                .to_owned(),
            Vec::new(),
        );
    };
    let mut listed = HashMap::<&str, usize>::new();
    let mut is_listed = |found: &'d UnusualError| {
        found.is_notable()
            && *listed.entry(&found.error.workload).and_modify(|count| *count += 1).or_insert(1)
                <= LISTED_PER_WORKLOAD
    };
    let shown: Vec<_> = errors
        .iter()
        .filter(|found| all || is_listed(found))
        .take(if all { usize::MAX } else { LISTED_ERRORS })
        .collect();
    let rest = match errors.len() - shown.len() {
        0 => String::new(),
        rest => format!(" --all shows {rest} more."),
    };
    let lead = match (shown.len(), errors.len()) {
        (_, 0) => "The bad run has no error lines that are not also in the good run.",
        (0, _) => "None of the error lines that only the bad run has is near a problem or keeps repeating.",
        _ => {
            "These error lines are only in the bad run, or are far more frequent there. Those closest to a problem come first."
        }
    };
    (format!("{lead}{rest}"), shown)
}

fn about(UnusualError { error, good_count }: &UnusualError) -> String {
    let before = if *good_count > 0 { format!(" (good run: {good_count})") } else { String::new() };
    let first = error.first_time.map(|time| format!(" from {}", time.clock())).unwrap_or_default();
    let nearness = match error.nearness {
        Nearness::SamePod => ", in a pod with a problem",
        Nearness::SamePlace => ", near a problem",
        Nearness::SameStart => ", when a problem began",
        Nearness::Lasting => ", until the end of the data",
        Nearness::Unrelated => "",
    };
    let Citation { path, line, .. } = &error.example;
    format!("{}{before}{first}{nearness}; {path}:{line}", count(error.count, "line"))
}

fn left_out(number: usize, what: &str) -> String {
    if number == 0 {
        String::new()
    } else {
        format!("--all shows {}.", count(number, &format!("more {what}")))
    }
}

pub fn text(diff: &Diff, detail: Detail) -> String {
    let mut page = Page::default();
    page.cells(&[(Style::new(), &side("good", &diff.good))]);
    page.cells(&[(Style::new(), &side("bad", &diff.bad))]);
    let (sections, footer) = sections(diff, detail.all);
    let most = |usual: usize| if detail.all { usize::MAX } else { usual };
    let mut stories = most(TOLD_STORIES);
    for (name, changes) in sections {
        for change in changes.iter().take(most(LISTED_CHANGES)) {
            let told = &change.findings[..change.findings.len().min(stories).min(most(STORIES_PER_CHANGE))];
            stories -= told.len();
            page.blank();
            page.cells(&[(BOLD, &format!("{name}: ")), (Style::new(), &line(change))]);
            page.paragraph(2, &what_is_gone(change));
            told.iter().for_each(|finding| story(&mut page, finding, &[], diff.bad.year_known, detail));
            page.paragraph(2, &left_out(change.findings.len() - told.len(), "finding"));
        }
        page.paragraph(0, &left_out(changes.len().saturating_sub(most(LISTED_CHANGES)), "signature"));
    }
    let (sentence, errors) = errors(diff, detail.all);
    page.blank();
    page.paragraph(0, &sentence);
    for found in errors {
        page.styled(2, BOLD, &found.error.workload);
        page.paragraph(4, &abridge(&found.error.message, MESSAGE_WIDTH));
        page.styled(4, DIM, &about(found));
    }
    page.blank();
    page.heading(&footer);
    page.finish()
}

pub fn markdown(diff: &Diff, all: bool) -> String {
    let markup = Markup::Markdown;
    let (sections, verdict) = sections(diff, all);
    let head = markup.heading(2, "mustread diff")
        + &markup.paragraph(&verdict)
        + &markup.block(&[side("good", &diff.good), side("bad", &diff.bad)]);
    let changes: Vec<(&str, &Change)> =
        sections.iter().flat_map(|(name, changes)| changes.iter().map(|change| (*name, *change))).collect();
    let section = |(name, change): &(&str, &Change)| {
        let stories = change
            .findings
            .iter()
            .take(STORIES_PER_CHANGE)
            .map(|finding| StoryWriter::new(markup, diff.bad.year_known).story(finding, &[]));
        markup.heading(2, &format!("{name}: {}", line(change)))
            + &markup.paragraph(&what_is_gone(change))
            + &stories.collect::<String>()
            + &markup.paragraph(&match change.findings.len().saturating_sub(STORIES_PER_CHANGE) {
                0 => String::new(),
                rest => format!("The text and JSON formats have {}.", count(rest, "more finding")),
            })
    };
    let (sentence, errors) = errors(diff, all);
    let of_error = |found: &&UnusualError| {
        markup.block(&[
            format!("{}: {}", found.error.workload, about(found)),
            abridge(&found.error.message, MESSAGE_WIDTH).into_owned(),
        ])
    };
    let of_errors = [markup.heading(2, "Error lines") + &markup.paragraph(&sentence)]
        .into_iter()
        .chain(errors.iter().map(of_error));
    markup.fitted(head, changes.iter().map(section).chain(of_errors).collect::<Vec<_>>().into_iter(), "")
}
