//! A sweep for people.

use std::collections::BTreeMap;

use anstyle::Style;

use super::sweep::{Signature, Sweep, count_hour};
use crate::model::{Severity, Time, count, list};
use crate::report::formats::comment::Markup;
use crate::report::formats::text::{BOLD, DIM, Page, style_of};

const CHART_CELLS: i64 = 48;
const LISTED_UNREADABLE: usize = 20;

pub fn sweep_headline(sweep: &Sweep) -> String {
    let hours = sweep.runs_by_hour.keys().next().zip(sweep.runs_by_hour.keys().next_back());
    let span = hours.map(|(first, last)| {
        format!(", gathered {} to {} UTC", first.format("%F %Hh"), last.format("%F %Hh"))
    });
    let damaged = [
        (sweep.incomplete, "incomplete"),
        (sweep.inconclusive, "inconclusive"),
        (sweep.unreadable.len() as u64, "more could not be read"),
    ]
    .into_iter()
    .filter(|(number, _)| *number > 0);
    format!(
        "{} read{}{}.",
        count(sweep.runs, "run"),
        span.unwrap_or_default(),
        damaged.map(|(number, what)| format!("; {number} {what}")).collect::<String>()
    )
}

pub fn rate(total: &Signature) -> String {
    if total.runs_examined == 0 {
        return "No run was searched, because saved reports have no logs".to_owned();
    }
    let counted = total.counted().count() as u64;
    let share = 100.0 * counted as f64 / total.runs_examined as f64;
    let routine = match total.runs.saturating_sub(counted) {
        0 => String::new(),
        more => format!(", and routine in {more} more"),
    };
    format!("{counted} of {} ({share:.1}%){routine}", count(total.runs_examined, "run"))
}

/// When, and in which versions.
pub fn seen(total: &Signature) -> String {
    let first = total.counted().filter_map(|run| run.first_seen).min();
    let last = total.counted().filter_map(|run| run.last_seen).max();
    let when = first
        .zip(last)
        .map(|(first, last)| format!("Seen {} to {}.", first.format("%F %R"), last.format("%F %R")));
    let mut versions: BTreeMap<&str, u64> = BTreeMap::new();
    for version in total.counted().filter_map(|run| run.version.as_deref()) {
        *versions.entry(version).or_default() += 1;
    }
    let versions = (!versions.is_empty()).then(|| {
        format!(
            "Versions: {}.",
            list(versions.iter().map(|(version, runs)| format!("{version} ({runs})")), 3)
        )
    });
    [when, versions].into_iter().flatten().collect::<Vec<_>>().join(" ")
}

fn seen_and_known(total: &Signature) -> String {
    let issue = total.known_issue.as_ref().map(|url| format!(" Known issue: {url}"));
    (seen(total) + &issue.unwrap_or_default()).trim_start().to_owned()
}

/// Runs over the sweep's whole time. A dot is a time with runs but none of these; a blank had no runs.
fn chart(sweep: &Sweep, total: &Signature) -> Option<String> {
    let mut by_hour = BTreeMap::new();
    total.counted().for_each(|run| count_hour(&mut by_hour, run.run_time));
    let (first, last) = (*sweep.runs_by_hour.keys().next()?, *sweep.runs_by_hour.keys().next_back()?);
    let hour = crate::model::Duration::HOUR.0;
    let hours = (last - first).0 / hour / CHART_CELLS + 1;
    let step = if hours < 24 { hours } else { (hours + 23) / 24 * 24 } * hour;
    let cells = |counts: &BTreeMap<Time, u64>| {
        let mut cells = vec![0; ((last - first).0 / step + 1) as usize];
        counts.iter().for_each(|(time, runs)| {
            if let Some(cell) = cells.get_mut(((*time - first).0 / step) as usize) {
                *cell += runs;
            }
        });
        cells
    };
    let (own, all) = (cells(&by_hour), cells(&sweep.runs_by_hour));
    let most = own.iter().copied().max().filter(|most| *most > 0 && first < last)?;
    let bar = |(own, all): (&u64, &u64)| match (own, all) {
        (0, 0) => ' ',
        (0, _) => '·',
        _ => ['▁', '▂', '▃', '▄', '▅', '▆', '▇', '█'][((own * 8).div_ceil(most) - 1) as usize],
    };
    // Where a cell is a day or more, the year says more than the hour.
    let (label, cell) = match step / hour {
        hours @ ..24 => ("%m-%d %Hh", format!("{hours} h")),
        hours => ("%F", count((hours / 24) as u64, "day")),
    };
    Some(format!(
        "{} |{}| {}, at most {most} per {cell}",
        first.format(label),
        own.iter().zip(&all).map(bar).collect::<String>(),
        last.format(label),
    ))
}

fn shown(sweep: &Sweep, all: bool) -> (Vec<&Signature>, String) {
    let (shown, hidden): (Vec<_>, Vec<_>) =
        sweep.signatures.iter().partition(|total| all || total.severity > Severity::Info);
    let rest = if hidden.is_empty() {
        String::new()
    } else {
        format!(" {} hidden; --all shows them.", count(hidden.len(), "routine signature"))
    };
    let footer = format!("{}.{rest}", count(shown.len(), "signature"));
    (shown, footer)
}

pub fn sweep_text(sweep: &Sweep, all: bool) -> String {
    let mut page = Page::default();
    page.heading(&sweep_headline(sweep));
    sweep.unreadable.iter().for_each(|run| {
        page.cells(&[(style_of(Severity::Warning), "unreadable: "), (Style::new(), &run.run)]);
        page.paragraph(2, &run.reason);
    });
    let (shown, footer) = shown(sweep, all);
    for total in shown {
        page.blank();
        page.cells(&[
            (style_of(total.severity), &format!("{}: ", total.severity)),
            (Style::new(), &total.signature),
        ]);
        page.labelled(2, &rate(total), BOLD, &format!(". {}", seen_and_known(total)));
        chart(sweep, total)
            .into_iter()
            .for_each(|chart| page.cells(&[(Style::new(), "  "), (Style::new(), &chart)]));
        page.paragraph(2, &crate::report::formats::text::shorten(&total.summary, 290));
        // A wrapped link cannot be opened or pasted.
        total.examples.iter().for_each(|run| page.cells(&[(Style::new(), "  "), (DIM, run)]));
    }
    page.blank();
    page.paragraph(0, &footer);
    page.finish()
}

pub fn sweep_markdown(sweep: &Sweep, all: bool) -> String {
    let markup = Markup::Markdown;
    let unreadable: Vec<String> = sweep
        .unreadable
        .iter()
        .take(LISTED_UNREADABLE)
        .map(|run| {
            format!("unreadable: {}: {}", run.run, crate::report::formats::text::shorten(&run.reason, 200))
        })
        .collect();
    let head = markup.heading(2, "mustread sweep")
        + &markup.paragraph(&sweep_headline(sweep))
        + &markup.block(&unreadable);
    let (shown, footer) = shown(sweep, all);
    let section = |total: &&Signature| {
        let lines: Vec<String> = chart(sweep, total)
            .into_iter()
            .chain([total.summary.clone()])
            .chain(total.examples.iter().cloned())
            .filter(|line| !line.is_empty())
            .collect();
        markup.heading(3, &format!("{}: {}", total.severity, total.signature))
            + &markup.paragraph(format!("{}. {}", rate(total), seen_and_known(total)).trim())
            + &markup.block(&lines)
    };
    markup.fitted(head, shown.iter().map(section), &markup.paragraph(&footer))
}
