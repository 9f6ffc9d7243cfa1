//! Places observations in time and on nodes, and merges their copies.

use std::cmp::Reverse;
use std::hash::{BuildHasher, Hash};

use foldhash::fast::RandomState;
use hashbrown::HashTable;
use itertools::Itertools;

use super::clock::calendar::Calendar;
use super::event::Event;
use super::machines::resolve::Machines;
use crate::model::{Kind, NodeId, Observation, Origin, Scope, Stamp, Symbol, Time};
use crate::parse::Parsed;

/// An event with what it says about whom it concerns.
#[derive(Clone, Copy)]
pub struct PlacedEvent<'a> {
    pub event: Event<'a>,
    pub node: Option<NodeId>,
    pub namespace: Symbol,
    pub name: Symbol,
    /// Its own, or the one that its container's id leads to.
    pub uid: Symbol,
    wording: u16,
}

#[derive(Clone, Copy)]
pub struct Placer<'p, 'a> {
    pub parsed: &'a Parsed,
    pub calendar: &'p Calendar<'a>,
    pub machines: &'p Machines,
}

impl<'a> Placer<'_, 'a> {
    /// None for another program's line that only reads like a kubelet's.
    pub fn place(self, seen: &Observation) -> Option<PlacedEvent<'a>> {
        let is_own = self.parsed.stream(seen.stream).source.is_journal()
            && matches!(seen.kind.scope(), Scope::Pod | Scope::Node);
        let node = if is_own {
            self.machines.node_of(seen.stream)
        } else {
            self.machines.named(self.parsed.symbols.get(seen.node))
        };
        let is_misread = is_own
            && self.is_foreign(seen)
            && !matches!(seen.kind, Kind::Custom(_) | Kind::Unrecognised { .. });
        (!is_misread).then(|| self.place_on(node, seen.uid, seen))
    }

    /// For an observation whose node and UID are known from another of its group.
    #[inline(always)]
    pub fn place_on(self, node: Option<NodeId>, uid: Symbol, seen: &Observation) -> PlacedEvent<'a> {
        let time = self.calendar.settle(seen.stream, Stamp { time: seen.first, clock: seen.clock });
        let event = Event {
            kind: seen.kind,
            time,
            last: time + (seen.last - seen.first),
            count: seen.count,
            source: match self.parsed.stream(seen.stream).source {
                Origin::UnknownKlog => Origin::Kubelet,
                source => source,
            },
            line: seen.line,
            figure: seen.figure,
            shape: seen.shape,
            id_symbol: seen.id,
            part_symbol: seen.part,
            detail_symbol: seen.detail,
            symbols: &self.parsed.symbols,
        };
        PlacedEvent { event, node, namespace: seen.namespace, name: seen.name, uid, wording: seen.wording }
    }

    /// Other programs write klog too. Their errors are not the kubelet's, and their pods are not their node's.
    fn is_foreign(self, seen: &Observation) -> bool {
        self.parsed.stream(seen.stream).source == Origin::UnknownKlog
            && !self.machines.facts(seen.stream).is_kubelet
    }

    pub fn is_about_pod(self, seen: &Observation) -> bool {
        seen.kind.scope() == Scope::Pod && !(seen.kind.is_unrecognised() && self.is_foreign(seen))
    }
}

impl<'a> PlacedEvent<'a> {
    pub fn uid(&self) -> &'a str {
        self.event.symbols.get(self.uid)
    }

    /// What copies have in common.
    #[inline(always)]
    fn identity(&self) -> impl Eq + Hash + use<> {
        let Event { kind, time, source, shape, part_symbol, id_symbol, .. } = self.event;
        let subject = [part_symbol.name(), id_symbol, self.namespace, self.name, self.uid];
        (kind.period(time), kind, subject, self.node, shape, source.is_journal())
    }
}

/// Each event that is a copy of an earlier one, after the place of the first.
fn copies(events: &[PlacedEvent<'_>]) -> Vec<(u32, u32)> {
    let (mut firsts, hasher) = (HashTable::with_capacity(events.len()), RandomState::default());
    let identity = |place: &u32| events[*place as usize].identity();
    let hash = |place: &u32| hasher.hash_one(identity(place));
    let with_first = |place: u32| {
        let entry = firsts.entry(hash(&place), |first| identity(first) == identity(&place), hash);
        (*entry.or_insert(place).get(), place)
    };
    (0..events.len() as u32)
        .map(with_first)
        .filter(|(first, place)| first != place)
        .sorted_unstable()
        .collect()
}

/// Merges copies, and orders the rest by time.
pub fn merge<'a>(parsed: &'a Parsed, mut events: Vec<PlacedEvent<'a>>) -> Vec<PlacedEvent<'a>> {
    let mut copies = copies(&events);
    let mut alike = Vec::new();
    for group in copies.chunk_by(|one, other| one.0 == other.0) {
        let first = group[0].0 as usize;
        alike.clear();
        alike.extend([events[first]].into_iter().chain(group.iter().map(|(_, copy)| events[*copy as usize])));
        events[first] = merge_copies(parsed, &mut alike);
    }
    copies.sort_unstable_by_key(|(_, copy)| Reverse(*copy));
    copies.into_iter().for_each(|(_, copy)| _ = events.swap_remove(copy as usize));

    let whose = |placed: &PlacedEvent<'a>| {
        (placed.uid(), placed.node, parsed.symbols.get(placed.name), parsed.line_order(placed.event.line))
    };
    // Events are large, and this moves each once.
    events.sort_by_cached_key(|placed| placed.event.time);
    for instant in events.chunk_by_mut(|a, b| a.event.time == b.event.time) {
        instant
            .sort_unstable_by(|a, b| a.event.order_against(&b.event).then_with(|| whose(a).cmp(&whose(b))));
    }
    events
}

/// Chunks of one file add their counts; overlapping files, and the several lines that report one occurrence,
/// give the largest.
fn merge_copies<'a>(parsed: &'a Parsed, copies: &mut [PlacedEvent<'a>]) -> PlacedEvent<'a> {
    let earliest = copies.iter().min_by_key(|copy| (copy.event.time, parsed.line_order(copy.event.line)));
    let mut merged = *earliest.unwrap_or(&copies[0]);
    let origin = |copy: &PlacedEvent<'_>| (parsed.text.position(copy.event.line).0.0, copy.wording);
    copies.sort_unstable_by_key(|copy| (origin(copy), copy.event.time));
    for parts in copies.chunk_by(|a, b| origin(a) == origin(b)) {
        let shared = parts.windows(2).filter(|pair| pair[0].event.last == pair[1].event.time).count() as u32;
        let total = parts.iter().fold(0_u32, |sum, part| sum.saturating_add(part.event.count));
        merged.event.count = merged.event.count.max(total.saturating_sub(shared));
    }
    merged.event.last = copies.iter().map(|copy| copy.event.last).fold(merged.event.last, Time::max);
    merged
}
