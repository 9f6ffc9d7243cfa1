//! A window of many pods at a glance: what is routine is counted, and what is alike shares a row.

use std::collections::{BTreeMap, BTreeSet};

use itertools::Itertools;

use super::page::{Page, WIDTH, shorten};
use super::rows::Row;
use crate::model::{Duration, Kind, PodSource, Time, count, list, without_domain};
use crate::report::documents::timeline::{NodeTimeline, PodEvent, PodTimeline, Timeline};
use crate::report::formats::prose;

/// Rows are joined over the shortest of these stretches that brings them within their budget.
const STRETCHES: [Duration; 7] = [
    Duration::SECOND,
    Duration::secs(10),
    Duration::secs(30),
    Duration::MINUTE,
    Duration::mins(5),
    Duration::mins(30),
    Duration(i64::MAX),
];
/// A row takes three lines at most. A window of more than five minutes gets more, up to the second figure.
const ROWS_PER_FIVE_MINUTES: usize = 42;
const MOST_ROWS: usize = 200;
/// A node's boots, starts and drains keep their own rows, unless one kind comes more often than this.
const FEW: usize = 8;
const NAMED: usize = 4;

/// The events that stand for a routine step, and what the summary calls it.
const STEPS: [(Kind, &str); 4] = [
    (Kind::Added { source: PodSource::Api, in_batch: false }, "arrived"),
    (Kind::Ready, "became ready"),
    (Kind::DeleteRequested, "deleted"),
    (Kind::Removed { source: PodSource::Api }, "removed"),
];

pub fn has_trouble(life: &PodTimeline) -> bool {
    life.events.iter().any(|event| event.is_trouble || event.is_unplanned_exit())
}

pub fn summary(page: &mut Page, timeline: &Timeline) {
    let those = |holds: &dyn Fn(&PodEvent) -> bool| {
        timeline.pods.iter().filter(|life| life.events.iter().any(holds)).count()
    };
    let steps = STEPS.iter().map(|(kind, verb)| (those(&|event| event.kind == kind.name()), *verb));
    let others = [
        (those(&PodEvent::is_unplanned_exit), "had a container exit unexpectedly"),
        (those(&|event| event.is_trouble), "had errors"),
        (timeline.pods.len() - those(&|_| true), "had no events"),
    ];
    let counts = steps
        .chain(others)
        .filter(|(pods, _)| *pods > 0)
        .map(|(pods, verb)| format!("{pods} {verb}"))
        .join(", ");
    let of_pods = timeline.pods.iter().flat_map(|life| &life.events).map(|event| event.citation.time);
    let times = of_pods
        .chain(timeline.nodes.iter().flat_map(|node| &node.events).map(|event| event.citation.time))
        .flatten();
    let period = times
        .minmax()
        .into_option()
        .map(|(from, to)| format!(", {} UTC", prose::period(from, to, timeline.year_known)));
    page.heading(&format!(
        "{} and {}{}",
        count(timeline.nodes.len(), "node"),
        count(timeline.pods.len(), "pod"),
        period.unwrap_or_default()
    ));
    page.paragraph(0, &if counts.is_empty() { String::new() } else { format!("Pods: {counts}.") });
    timeline.nodes.iter().take(FEW).for_each(|node| page.paragraph(0, &page.own(&of_node(node))));
    page.blank();
}

fn of_node(node: &NodeTimeline) -> String {
    let counts = node.events.iter().filter(|event| !event.is_trouble).counts_by(|event| event.kind.as_str());
    let own = counts
        .into_iter()
        .sorted()
        .map(|(kind, times)| if times > 1 { format!("{kind} ×{times}") } else { kind.to_owned() });
    let rules: BTreeSet<&str> = node.trouble.iter().map(|trouble| trouble.rule.as_str()).collect();
    let parts = [
        node.covered.is_empty().then(|| "no journal".to_owned()),
        Some(list(own, FEW)).filter(|own| !own.is_empty()),
        (!rules.is_empty()).then(|| format!("problems: {}", list(rules, FEW))),
    ];
    let told = parts.into_iter().flatten().join("; ");
    if told.is_empty() {
        told
    } else {
        format!("{}: {told}.", node.name.as_deref().map_or("The node", without_domain))
    }
}

/// A row, and what it must share with others to be joined with them.
struct Candidate<'t> {
    row: Row<'t>,
    kind: &'t str,
    /// Empty for a pod's.
    node: &'t str,
    /// Rows of different sorts are never joined.
    sort: &'t str,
    is_alone: bool,
}

pub fn rows<'t>(timeline: &'t Timeline, pods: &[(String, &'t PodTimeline)]) -> Vec<Row<'t>> {
    let of_pods = pods
        .iter()
        .flat_map(|(label, life)| life.events.iter().filter_map(|event| of_pod_event(label, life, event)));
    let mut candidates: Vec<Candidate<'t>> =
        timeline.nodes.iter().flat_map(of_node_events).chain(of_pods).collect();
    candidates.sort_by_key(|candidate| candidate.row.citation.time);
    let times = candidates.iter().filter_map(|candidate| candidate.row.citation.time).minmax().into_option();
    let (from, to) = times.unwrap_or_default();
    let budget = (ROWS_PER_FIVE_MINUTES * ((to - from).0 / Duration::mins(10).0 + 1) as usize).min(MOST_ROWS);
    let tries = STRETCHES.iter().map(|stretch| groups(&candidates, from, *stretch));
    let groups = tries.find_or_last(|groups| groups.len() <= budget).unwrap_or_default();
    groups.iter().map(|group| joined(group)).collect()
}

fn of_node_events(node: &NodeTimeline) -> impl Iterator<Item = Candidate<'_>> {
    let counts = node.events.iter().counts_by(|event| event.kind.as_str());
    node.events.iter().map(move |event| Candidate {
        row: Row::of_node(node, event),
        kind: &event.kind,
        node: node.name.as_deref().unwrap_or("?"),
        sort: "",
        is_alone: !event.is_trouble && counts[event.kind.as_str()] <= FEW,
    })
}

fn of_pod_event<'t>(label: &str, life: &'t PodTimeline, event: &'t PodEvent) -> Option<Candidate<'t>> {
    let (mut row, is_step) =
        (Row::of_pod(label, event), STEPS.iter().any(|(kind, _)| event.kind == kind.name()));
    if let Some(why) =
        life.pod.deleted_because.as_ref().filter(|_| event.kind == Kind::DeleteRequested.name())
    {
        (row.detail, row.shows_detail) = (super::rows::because(why), true);
    }
    let sort = event.reason.as_ref().map_or("", |reason| &reason.kind);
    (row.is_trouble || is_step).then_some(Candidate {
        row,
        kind: &event.kind,
        node: "",
        sort,
        is_alone: false,
    })
}

fn groups<'c, 't>(
    candidates: &'c [Candidate<'t>],
    start: Time,
    stretch: Duration,
) -> Vec<Vec<&'c Candidate<'t>>> {
    let mut groups: BTreeMap<_, Vec<_>> = BTreeMap::new();
    for (index, candidate) in candidates.iter().enumerate() {
        let slot = candidate.row.citation.time.map(|time| (time - start).0 / stretch.0);
        let key = (slot, candidate.kind, candidate.node, candidate.sort, candidate.is_alone.then_some(index));
        groups.entry(key).or_default().push(candidate);
    }
    groups.into_values().collect()
}

/// The first row stands for its group. Its detail is cut to one line.
fn joined<'t>(group: &[&Candidate<'t>]) -> Row<'t> {
    let (first, last) = (group[0], group[group.len() - 1]);
    let labels: Vec<&str> = group.iter().map(|candidate| candidate.row.label.as_str()).unique().collect();
    let mut row = first.row.clone();
    if group.len() > 1 {
        let until = last.row.citation.time.map(|time| format!(" until {}", time.clock())).unwrap_or_default();
        row.words = format!("{}{until}", super::rows::in_words(first.kind));
    }
    if labels.len() > 1 {
        row.label = count(labels.len(), "pod");
        row.detail = if row.is_trouble && !row.detail.is_empty() {
            format!("{}: {}", labels[0], row.detail)
        } else {
            list(labels, NAMED)
        };
        row.shows_detail = true;
    }
    Row { detail: shorten(&row.detail, WIDTH - 16).into_owned(), ..row }
}
