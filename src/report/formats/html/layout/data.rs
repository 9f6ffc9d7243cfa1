//! All that the report's script is given. `scripts/report/data.js` declares the same types.

use std::collections::HashMap;

use serde::Serialize;

use super::cards::{Card, Cards};
use super::chart::{self, Chart, Packer};
use super::head::{Head, head};
use super::lines::ShownLine;
use crate::model::list;
use crate::report::documents::report::{Period, Report, UnknownErrors};
use crate::report::formats::chain::Chain;
use crate::report::formats::html::explore::exploration::Exploration;

#[derive(Serialize)]
pub struct Data<'r> {
    head: Head,
    #[serde(flatten)]
    chart: Chart,
    year_known: bool,
    /// If nothing has a date, times are shown as ages that count back from this.
    pasted_at: Option<i64>,
    /// What `--since` and `--until` left of the time, if either was given.
    window: Option<[i64; 2]>,
    words: Vec<String>,
    findings: Vec<Card<'r>>,
    unknown_errors: Vec<ErrorCard<'r>>,
}

/// Error lines of one wording that no rule knows.
#[derive(Serialize)]
struct ErrorCard<'r> {
    wording: &'r str,
    count: u64,
    period: [i64; 2],
    pods: String,
    line: usize,
}

/// The page's data, and the lines that it cites by their index.
pub fn build<'r>(report: &'r Report, exploration: &'r Exploration) -> (Data<'r>, Vec<ShownLine>) {
    let placements: HashMap<&str, _> =
        exploration.findings.iter().map(|placed| (placed.id.as_str(), placed)).collect();
    let placed =
        report.findings.iter().filter_map(|finding| Some((finding, *placements.get(finding.id.as_str())?)));
    let placed: Vec<_> = placed.collect();
    let cards: HashMap<&str, usize> =
        placed.iter().map(|(finding, _)| finding.id.as_str()).zip(0..).collect();
    let (chart, mut packer) = chart::pack(exploration, &cards);
    let stories = report.stories().into_iter();
    let mut chains: HashMap<&str, String> =
        stories.map(|(root, parts)| (root.id.as_str(), Chain::new(root, &parts, usize::MAX).path)).collect();
    let findings = placed.into_iter().map(|(finding, placement)| {
        let chain = chains.remove(finding.id.as_str()).unwrap_or_default();
        Cards { report, exploration, indices: &cards, packer: &mut packer }.card(finding, placement, chain)
    });
    let findings = findings.collect();
    let unknown_errors = report.unrecognised.iter().map(|group| error_card(group, &mut packer)).collect();
    let window = window(report, exploration.span).map(|window| packer.period(window));
    let pasted_at = is_undated(report, exploration).then(|| packer.at(exploration.pasted_at));
    let (words, lines) = packer.into_tables();
    let (head, year_known) = (head(report, exploration), report.coverage.year_known);
    let data = Data { head, chart, year_known, pasted_at, window, words, findings, unknown_errors };
    (data, lines.into_iter().map(|line| line.shown(report)).collect())
}

/// A fragment has no span even if a line of it has a date.
fn is_undated(report: &Report, exploration: &Exploration) -> bool {
    let mut lines = report.findings.iter().flat_map(|finding| &finding.evidence);
    report.coverage.span.is_none()
        && lines.all(|line| line.citation.time.and(exploration.time_of(&line.citation)).is_none())
}

fn window(report: &Report, span: Period) -> Option<Period> {
    let (since, until) = (report.filters.since, report.filters.until);
    since.or(until).map(|_| Period { from: since.unwrap_or(span.from), to: until.unwrap_or(span.to) })
}

fn error_card<'r>(group: &'r UnknownErrors, packer: &mut Packer) -> ErrorCard<'r> {
    ErrorCard {
        wording: &group.wording,
        count: group.count,
        period: packer.period(Period { from: group.from, to: group.to }),
        pods: list(group.pods.iter().map(|pod| pod.qualified()), 3),
        line: packer.line(group.example.clone()),
    }
}
