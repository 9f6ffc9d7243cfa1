//! What a page says of itself: its verdict, what it covers, and what it leaves out.

use serde::Serialize;

use crate::model::{count, list, without_domain};
use crate::report::documents::report::{Filters, Report, Verdict};
use crate::report::formats::html::explore::exploration::Exploration;
use crate::report::formats::html::explore::findings::MOST_FINDINGS;
use crate::report::formats::html::explore::scope::MOST_EVENTS_OF_POD;
use crate::report::formats::{escape, prose};

const WARNINGS_IN_VIEW: usize = 5;
const WARNINGS_IN_NOTES: usize = 100;

#[derive(Serialize)]
pub struct Head {
    title: String,
    verdict: Verdict,
    headline: String,
    about: Vec<String>,
    alerts: Vec<String>,
    notes: Vec<String>,
}

pub fn head(report: &Report, exploration: &Exploration) -> Head {
    let coverage = &report.coverage;
    let warnings = || coverage.warnings.iter().map(prose::warning);
    let about = [prose::headline(report) + ".", prose::coverage(report)];
    let (usual, unusual): (Vec<_>, Vec<_>) =
        coverage.assumptions.iter().cloned().partition(|text| coverage.usual_assumptions.contains(text));
    let incomplete = (!coverage.complete).then(|| prose::INCOMPLETE.to_owned());
    Head {
        title: title(report),
        verdict: report.verdict,
        headline: prose::verdict(report),
        about: about
            .into_iter()
            .chain(without_journals(report))
            .chain(prose::progress(report.cluster.progress.as_ref()))
            .chain(prose::alerts(report))
            .chain(unusual)
            .collect(),
        alerts: (incomplete.into_iter().chain(filters(&report.filters)).chain(left_out(report, exploration)))
            .chain(prose::gaps(report, |gap| gap.prevents_clear))
            .chain(warnings().take(WARNINGS_IN_VIEW))
            .collect(),
        notes: prose::gaps(report, |gap| !gap.prevents_clear)
            .chain(usual)
            .chain(prose::suppressed(report))
            .chain(prose::redacted(report))
            .chain(warnings().skip(WARNINGS_IN_VIEW).take(WARNINGS_IN_NOTES))
            .collect(),
    }
}

/// Most gathers have one file name, so its folder and its time tell one tab from another.
fn title(report: &Report) -> String {
    let input = report.inputs.first().map(|input| {
        let parts: Vec<&str> = input.split('/').filter(|part| !part.is_empty()).collect();
        parts[parts.len().saturating_sub(2)..].join("/")
    });
    let gathered = report.cluster.gathered_at.map(|time| time.format("%F %R"));
    let parts: Vec<String> = input.into_iter().chain(gathered).chain([prose::verdict(report)]).collect();
    format!("mustread: {}", parts.join(" · "))
}

/// Where no node has a journal, the sentence on coverage says so.
fn without_journals(report: &Report) -> Option<String> {
    let nodes = &report.coverage.nodes;
    let bare = nodes.iter().filter(|node| node.journals.is_empty());
    let names: Vec<&str> = bare.filter_map(|node| node.node.as_deref()).map(without_domain).collect();
    (!names.is_empty() && names.len() < nodes.len())
        .then(|| format!("There is no journal for {}.", list(names, 6)))
}

fn filters(filters: &Filters) -> Option<String> {
    let named = [
        ("pod", &filters.pod),
        ("namespace", &filters.namespace),
        ("node", &filters.node),
        ("rule", &filters.rule),
    ];
    let named = named.into_iter().flat_map(|(flag, values)| {
        values.iter().map(move |value| format!("--{flag} {}", escape::shell(value)))
    });
    let times = [("since", filters.since), ("until", filters.until)];
    let times =
        times.into_iter().filter_map(|(flag, time)| Some(format!("--{flag} {}", time?.format("%FT%TZ"))));
    let given: Vec<String> = named.chain(times).collect();
    (!given.is_empty())
        .then(|| format!("This page was made with {}, so it shows only what matches.", given.join(" ")))
}

fn left_out(report: &Report, exploration: &Exploration) -> Option<String> {
    let lives = exploration.timeline.pods.iter();
    let events: usize = lives.map(|life| life.events.len().saturating_sub(MOST_EVENTS_OF_POD)).sum();
    let numbers = [
        (exploration.pods_left_out, "pod"),
        (events + exploration.items_left_out, "event"),
        (report.findings.len().saturating_sub(MOST_FINDINGS), "less severe finding"),
    ];
    let parts: Vec<String> = numbers
        .into_iter()
        .filter(|(number, _)| *number > 0)
        .map(|(number, noun)| count(number, noun))
        .collect();
    (!parts.is_empty()).then(|| {
        format!(
            "To stay small, this page leaves out {}. It keeps the pods of the worst findings first. To see others, make the page again with --namespace, --node or --pod.",
            list(parts, 3)
        )
    })
}
