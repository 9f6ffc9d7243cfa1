//! Where each kind stands among the events of a pod or a node. Most questions are about a kind that it does
//! not have, or has once.

use std::ops::Range;

use crate::model::Kind;
use crate::timeline::event::Event;

pub struct KindIndex {
    kinds: Box<[Kind]>,
    /// From each kind's first event to its last. Empty where the events are few enough to be looked through.
    ranges: Box<[Range<usize>]>,
}

const FEW_EVENTS: usize = 64;

impl KindIndex {
    pub fn of(events: &[Event<'_>]) -> KindIndex {
        let mut found: Vec<(Kind, Range<usize>)> = Vec::with_capacity(32);
        for (at, event) in events.iter().enumerate() {
            // Each request has an id of its own, which nobody asks for.
            let kind = match event.kind {
                Kind::SandboxRequested { .. } => Kind::SandboxRequested { request: 0 },
                Kind::SandboxReady { .. } => Kind::SandboxReady { request: 0 },
                kind => kind,
            };
            match found.iter_mut().find(|(known, _)| *known == kind) {
                Some((_, range)) => range.end = at + 1,
                None => found.push((kind, at..at + 1)),
            }
        }
        let ranged = if events.len() > FEW_EVENTS { &found[..] } else { &[] };
        KindIndex {
            kinds: found.iter().map(|(kind, _)| *kind).collect(),
            ranges: ranged.iter().map(|(_, range)| range.clone()).collect(),
        }
    }

    pub fn has(&self, wanted: impl Fn(Kind) -> bool) -> bool {
        self.kinds.iter().any(|kind| wanted(*kind))
    }

    /// The wanted ones among the indexed `events`.
    pub fn select<'e, 'a>(
        &self,
        events: &'e [Event<'a>],
        wanted: impl Fn(Kind) -> bool,
    ) -> impl DoubleEndedIterator<Item = &'e Event<'a>> {
        self.narrow(events, &wanted).iter().filter(move |event| wanted(event.kind))
    }

    /// A part of the indexed `events` that holds all the wanted ones.
    fn narrow<'e, 'a>(&self, events: &'e [Event<'a>], wanted: impl Fn(Kind) -> bool) -> &'e [Event<'a>] {
        if self.ranges.is_empty() {
            return if self.has(wanted) { events } else { &[] };
        }
        let ranges = self
            .kinds
            .iter()
            .zip(&self.ranges)
            .filter(|(kind, _)| wanted(**kind))
            .map(|(_, range)| range.clone());
        &events[ranges
            .reduce(|one, other| one.start.min(other.start)..one.end.max(other.end))
            .unwrap_or_default()]
    }
}
