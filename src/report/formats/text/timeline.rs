//! `timeline` as text: a chart, where each pod's time went, and all their events in one order.

use std::collections::HashMap;

use super::rows::Row;
use super::{DIM, Page, chart};
use crate::model::{Confidence, Duration, SpanKind, Window};
use crate::report::documents::timeline::{PodTimeline, Timeline};
use crate::report::formats::node_prefix::NodePrefix;
use crate::report::formats::text::{overview, rows};
use crate::timeline::GraceSource;

/// Past this many lines, pods that were not chosen by name are folded.
const UNFOLDED_LINES: usize = 100;
const LINES_PER_POD: usize = 6;
const CHARTED: usize = 40;
const CHARTED_WHEN_FOLDED: usize = 12;

/// How much is told.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Extent {
    /// The pods were asked for by name, and each is told in full.
    Pods,
    /// A summary, and the rest folded if it is long.
    Overview,
    /// A summary, and every event.
    All,
}

pub fn render(timeline: &Timeline, extent: Extent) -> String {
    let of_pods = timeline.pods.iter().flat_map(|life| &life.events).map(|event| &event.citation);
    let cited =
        of_pods.chain(timeline.nodes.iter().flat_map(|node| &node.events).map(|event| &event.citation));
    let prefix = NodePrefix::of(timeline.nodes.iter().filter_map(|node| node.name.as_deref()));
    let mut page = Page::citing(cited.map(|citation| citation.path.as_str())).with_prefix(prefix);
    if timeline.pods.is_empty() && timeline.nodes.iter().all(|node| node.events.is_empty()) {
        page.paragraph(0, "No pod or node events match.");
        return page.finish();
    }
    super::pods::identified(&mut page, &timeline.identified);
    let mut pods = labelled(&timeline.pods);
    pods.sort_by_key(|(_, life)| life.pod.first_seen);
    if extent != Extent::Pods {
        overview::summary(&mut page, timeline);
        pods.retain(|(_, life)| !life.events.is_empty());
    }
    let of_nodes = timeline.nodes.iter().map(|node| node.events.len());
    let lines: usize = pods.iter().map(|(_, life)| LINES_PER_POD + life.events.len()).chain(of_nodes).sum();
    if extent == Extent::Overview && lines > UNFOLDED_LINES {
        folded(&mut page, timeline, pods)
    } else {
        in_full(&mut page, timeline, &pods)
    }
    page.blank();
    page.note_prefix();
    page.finish()
}

fn in_full(page: &mut Page, timeline: &Timeline, pods: &[(String, &PodTimeline)]) {
    chart::draw(page, timeline, pods, CHARTED);
    for (label, life) in pods {
        page.blank();
        summary(page, label, life);
    }
    let of_nodes =
        timeline.nodes.iter().flat_map(|node| node.events.iter().map(move |event| Row::of_node(node, event)));
    let of_pods =
        pods.iter().flat_map(|(label, life)| life.events.iter().map(move |event| Row::of_pod(label, event)));
    let of_owners = timeline.objects.iter().flat_map(|owner| {
        owner
            .events
            .iter()
            .map(|event| Row::of_object(format!("{} {}", owner.object.kind, owner.object.name), event))
    });
    rows::print(page, of_nodes.chain(of_pods).chain(of_owners).collect(), timeline.year_known);
}

fn folded(page: &mut Page, timeline: &Timeline, mut pods: Vec<(String, &PodTimeline)>) {
    let rows = overview::rows(timeline, &pods);
    pods.sort_by_key(|(_, life)| !overview::has_trouble(life));
    chart::draw(page, timeline, &pods, CHARTED_WHEN_FOLDED);
    rows::print(page, rows, timeline.year_known);
    page.blank();
    page.styled(
        0,
        DIM,
        "Routine steps are hidden, and similar events share a row. --all or --pod shows every event.",
    );
}

/// Each pod under its short name, with a number where several share it.
fn labelled(pods: &[PodTimeline]) -> Vec<(String, &PodTimeline)> {
    let short = |life: &PodTimeline| life.pod.short_name().to_owned();
    let (mut totals, mut numbers) = (HashMap::<String, usize>::new(), HashMap::<String, usize>::new());
    pods.iter().for_each(|life| *totals.entry(short(life)).or_default() += 1);
    let label = |life: &PodTimeline| {
        let number = numbers.entry(short(life)).and_modify(|number| *number += 1).or_insert(1);
        if totals[&short(life)] > 1 { format!("{} #{number}", short(life)) } else { short(life) }
    };
    pods.iter().map(label).zip(pods).collect()
}

fn summary(page: &mut Page, label: &str, life: &PodTimeline) {
    let pod = &life.pod;
    let number = label.rsplit_once(" #").map(|(_, number)| format!(" (#{number})")).unwrap_or_default();
    page.heading(&format!("{}/{}{number}", pod.namespace.as_deref().unwrap_or("?"), pod.name));
    let about = [
        pod.uid.as_ref().map(|uid| format!("UID {uid}")),
        pod.node.as_ref().map(|node| format!("on {node}")),
        pod.r#static.then(|| "static".to_owned()),
        Some(pod.status.clone()),
    ];
    page.styled(2, DIM, &about.into_iter().flatten().collect::<Vec<_>>().join(", "));

    // Containers run side by side, so the time of a kind is the time in which any had it.
    let mut kinds: Vec<SpanKind> = Vec::new();
    life.spans.iter().for_each(|span| kinds.extend(Some(span.kind).filter(|kind| !kinds.contains(kind))));
    let spent = kinds.iter().map(|kind| {
        let spans = || life.spans.iter().filter(|span| span.kind == *kind);
        let total = Window::merged(spans().map(|span| Window::new(span.from, span.to)), Duration::ZERO)
            .iter()
            .fold(Duration::ZERO, |total, window| total + window.length());
        format!(
            "{} {total}{}",
            kind.in_words(),
            if spans().any(|span| span.end_inferred) { " (no end seen)" } else { "" }
        )
    });
    let spent = spent.collect::<Vec<_>>().join(", ");
    page.paragraph(2, &if spent.is_empty() { spent } else { format!("Time spent: {spent}.") });

    let mut sentences = Vec::from_iter(pod.deleted_by.as_ref().map(|owner| format!("Deleted by {owner}.")));
    sentences.extend(pod.deleted_because.as_ref().map(|why| {
        let line = why.evidence.as_ref().map(|line| format!(" ({})", page.place(line)));
        format!("It was removed because {}{}.", rows::because(why), line.unwrap_or_default())
    }));
    if let Some(grace) = &pod.grace {
        let source = match (grace.source, grace.confidence) {
            (_, Confidence::Observed) => "",
            (GraceSource::Assumed, _) => ", assumed",
            _ => ", inferred from its owner's template",
        };
        sentences.push(format!("Grace period {}{source}.", Duration::from_seconds(grace.seconds)));
    }
    if let Some(slow) = &pod.slow_stop {
        let took = pod
            .stop_seconds
            .filter(|_| !pod.r#static)
            .map_or("took longer than that".to_owned(), |seconds| {
                format!("took {}", Duration::from_seconds(seconds))
            });
        sentences.push(format!(
            "Stopping it {took}; the longest step was {} ({}).",
            slow.longest_part.in_words(),
            Duration::from_seconds(slow.longest_seconds)
        ));
        if let Some((call, line)) = slow.timed_out_call.as_ref().zip(slow.evidence.as_ref()) {
            sentences.push(format!(
                "As that step or the stop ended, a call to the node's container runtime timed out: {call} ({}).",
                page.place(line)
            ));
        }
    }
    page.paragraph(2, &sentences.join(" "));
}
