//! A pod's spans and events as items.

use std::collections::BTreeSet;

use crate::model::{Kind, PodSource, SpanKind, Time, Window};
use crate::report::documents::timeline::{PodEvent, PodSpan, PodTimeline};
use crate::report::formats::html::explore::exploration::{Exploration, PodFacts};
use crate::report::formats::html::explore::item::{Item, Lane, Look};
use crate::report::formats::html::explore::scope::MOST_EVENTS_OF_POD;

/// The events that are drawn larger than the rest.
const TURNS: [Kind; 3] =
    [Kind::DeleteRequested, Kind::Removed { source: PodSource::Api }, Kind::ManifestWritten];

/// A pod with several containers has a lane for each. Their spans and failures are drawn in the pod's lane too.
pub fn items(index: usize, life: &PodTimeline, facts: &PodFacts, exploration: &Exploration) -> Vec<Item> {
    let events = &life.events[..life.events.len().min(MOST_EVENTS_OF_POD)];
    let containers: BTreeSet<&String> =
        life.spans.iter().filter_map(|span| span.container.as_ref()).collect();
    let container_lane = |name: &Option<String>| {
        let name = name.as_ref().filter(|name| containers.len() > 1 && containers.contains(name))?;
        Some(Lane::Container(index, name.clone()))
    };
    let mut items = Vec::new();
    for span in life.spans.iter().filter(|span| span.event.is_none_or(|event| event < events.len())) {
        let Some(item) = span_item(Lane::Pod(index), span, events, facts) else { continue };
        items.extend(container_lane(&span.container).map(|lane| Item { lane, ..item.clone() }));
        items.push(item);
    }
    for event in events {
        let Some(time) = exploration.time_of(&event.citation) else { continue };
        let own = container_lane(&event.container);
        let of_pod = (own.is_none() || event.is_trouble).then_some(Lane::Pod(index));
        items.extend(own.into_iter().chain(of_pod).map(|lane| event_item(lane, event, time)));
    }
    items
}

fn span_item(lane: Lane, span: &PodSpan, events: &[PodEvent], facts: &PodFacts) -> Option<Item> {
    let container = span.container.clone().unwrap_or_default();
    let failed = facts.failed_runs.iter().find(|run| (run.from, &run.container) == (span.from, &container));
    let (look, name) = span_look(span.kind)?;
    let (look, name) = match failed.filter(|_| span.kind == SpanKind::Running).map(|run| run.code) {
        _ if span.end_inferred && facts.went_down.contains(&span.to) => {
            (look, format!("{name} until the node went down"))
        }
        Some(Some(code)) => (Look::Failed, format!("ran and failed with exit code {code}")),
        Some(None) => (Look::Failed, "ran and failed".to_owned()),
        None => (look, name.to_owned()),
    };
    let item = Item::new(lane, look, Window::new(span.from, span.to), name);
    let opening =
        span.event.and_then(|event| events.get(event)).filter(|event| item.holds(event.citation.time));
    // A span can start at a later repeat of its event, whose line was not kept. Then its end is cited.
    let closing = || events.iter().find(|event| !span.end_inferred && event.citation.time == Some(span.to));
    let line = opening.or_else(closing);
    Some(Item {
        detail: container,
        is_open: span.end_inferred,
        line: line.map(|event| event.citation.clone()),
        ..item
    })
}

fn span_look(kind: SpanKind) -> Option<(Look, &'static str)> {
    Some(match kind {
        SpanKind::Ready | SpanKind::Cni => return None,
        SpanKind::Scheduling => (Look::Wait, "waiting to be scheduled"),
        SpanKind::WaitingForVolumes => (Look::Wait, "waiting for volumes"),
        SpanKind::WaitingForNetwork => (Look::Wait, "waiting for the pod network"),
        SpanKind::Sandbox => (Look::Sandbox, "creating the sandbox"),
        SpanKind::ImagePull => (Look::Pull, "pulling the image"),
        SpanKind::Running => (Look::Run, "running"),
        SpanKind::Unready => (Look::Unready, "not Ready"),
        SpanKind::BackOff => (Look::Trouble, "CrashLoopBackOff"),
        SpanKind::Terminating => (Look::Stop, "Terminating"),
        SpanKind::FinishingStart => (Look::Stop, "deleted, but still starting"),
        SpanKind::PreStop => (Look::Stop, "running the preStop hook"),
        SpanKind::SignalToExit => (Look::Stop, "stopping after the stop signal"),
        SpanKind::NetworkTeardown => (Look::Stop, "removing the pod network"),
        SpanKind::Unmount => (Look::Stop, "unmounting volumes"),
        SpanKind::ContainerRemoval => (Look::Stop, "removing containers"),
        SpanKind::ApiRemoval => (Look::Stop, "waiting for removal from the API"),
    })
}

fn event_item(lane: Lane, event: &PodEvent, time: Time) -> Item {
    let look = match event.is_trouble {
        true => Look::Alarm,
        false if TURNS.iter().any(|turn| turn.name() == event.kind) => Look::Turn,
        false => Look::Event,
    };
    let repeats = (event.count > 1).then(|| format!("{} times", event.count));
    let detail: Vec<String> =
        [event.container.clone(), event.detail.clone(), repeats].into_iter().flatten().collect();
    let item = Item::new(lane, look, Window::at(time), event.kind.replace('-', " "));
    Item { detail: detail.join(", "), line: Some(event.citation.clone()), ..item }
}
