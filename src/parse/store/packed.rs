//! Observations, packed for the time between parsing and building timelines. Most are about the same pod as
//! others, and say only that something happened, so a subject is kept once and the rest only where there is any.

use std::ops::Range;

use foldhash::HashMap;

use crate::model::{Clock, Duration, Kind, LineRef, Observation, Part, StreamId, Symbol, Time};

/// All observations, in no order that means anything.
#[derive(Clone, Default)]
pub struct Observations {
    pub pieces: Vec<Packed>,
}

/// The observations of one piece, by subject.
#[derive(Clone, Default)]
pub struct Packed {
    block: u32,
    /// Each with the end of its rows.
    subjects: Box<[(Subject, u32)]>,
    rows: Box<[Row]>,
    /// The first is that of every row that has none.
    details: Box<[Details]>,
}

/// Who said something about whom.
#[derive(Clone, Copy)]
struct Subject {
    stream: StreamId,
    clock: Clock,
    namespace: Symbol,
    name: Symbol,
    uid: Symbol,
    id: Symbol,
    node: Symbol,
}

#[derive(Clone, Copy)]
#[repr(Rust, packed)] // With the other packed types, this saves 3% of the peak memory.
struct Row {
    kind: Kind,
    first: Time,
    line: u32,
    part: Part<Symbol>,
    details: u32,
}

#[derive(Clone, Copy, PartialEq)]
struct Details {
    length: Duration,
    count: u32,
    wording: u16,
    shape: u32,
    detail: Symbol,
    figure: f64,
}

impl Details {
    const NONE: Details =
        Details { length: Duration::ZERO, count: 1, wording: 0, shape: 0, detail: Symbol::NONE, figure: 0.0 };

    fn of(&Observation { first, last, count, wording, shape, detail, figure, .. }: &Observation) -> Details {
        Details { length: last - first, count, wording, shape, detail, figure }
    }
}

impl Observations {
    pub fn iter(&self) -> impl Iterator<Item = Observation> {
        self.pieces.iter().flat_map(Packed::iter)
    }

    /// The first observation of each group.
    pub fn firsts(&self) -> impl Iterator<Item = Observation> {
        self.pieces.iter().flat_map(|piece| piece.groups().filter_map(|group| piece.group(group).next()))
    }
}

/// What the observations of one group have in common. Yearless times are in order only within a year, so a
/// group stays within a day.
fn group_key(seen: &Observation) -> [u64; 4] {
    let pair = |high: Symbol, low: Symbol| (high.index() as u64) << 32 | low.index() as u64;
    let class = [
        seen.clock as u8,
        seen.kind.scope() as u8,
        u8::from(seen.kind.is_unrecognised()) | u8::from(matches!(seen.kind, Kind::Custom(_))) << 1,
        seen.first.0.div_euclid(Duration::DAY.0) as u8,
    ];
    [
        pair(seen.name, seen.id),
        pair(seen.namespace, seen.uid),
        u64::from(seen.stream.0) << 32 | u64::from(u32::from_be_bytes(class)),
        seen.node.index() as u64,
    ]
}

impl Packed {
    pub fn new(observations: &[Observation]) -> Packed {
        let mut groups = HashMap::with_capacity_and_hasher(observations.len(), Default::default());
        let mut number = |seen: &Observation| {
            let next = groups.len() as u64;
            *groups.entry(group_key(seen)).or_insert(next)
        };
        // Each one's group, and below that its place. Plain numbers sort much quicker than keys.
        let mut sorted: Vec<u64> =
            observations.iter().zip(0..).map(|(seen, place)| number(seen) << 32 | place).collect();
        sorted.sort_unstable();
        let observation = |numbers: &u64| &observations[*numbers as u32 as usize];

        let (mut subjects, mut details) = (Vec::with_capacity(groups.len()), vec![Details::NONE]);
        let mut rows = Vec::with_capacity(sorted.len());
        for group in sorted.chunk_by_mut(|one, other| one >> 32 == other >> 32) {
            group.sort_unstable_by_key(|numbers| observation(numbers).first);
            for seen in group.iter().map(observation) {
                let own = Some(Details::of(seen)).filter(|own| *own != Details::NONE);
                let place = own.map_or(0, |_| details.len() as u32);
                details.extend(own);
                let Observation { kind, first, line, part, .. } = *seen;
                rows.push(Row { kind, first, line: line.index, part, details: place });
            }
            let Observation { stream, clock, namespace, name, uid, id, node, .. } = *observation(&group[0]);
            subjects.push((Subject { stream, clock, namespace, name, uid, id, node }, rows.len() as u32));
        }
        // A copy leaves the heap whole, where shrinking would leave a hole.
        let block = observations.first().map_or(0, |seen| seen.line.block);
        Packed { block, subjects: subjects.into(), rows: rows.into(), details: details[..].into() }
    }

    /// Turns the piece's own numbers into those of the whole.
    pub fn renumber(&mut self, symbols: &[Symbol], streams: &[StreamId]) {
        let global = |symbol: Symbol| symbols[symbol.index()];
        for (Subject { stream, namespace, name, uid, id, node, .. }, _) in &mut self.subjects {
            *stream = streams[stream.0 as usize];
            [namespace, name, uid, id, node].into_iter().for_each(|symbol| *symbol = global(*symbol));
        }
        self.rows.iter_mut().for_each(|row| row.part = row.part.map(global));
        self.details.iter_mut().for_each(|own| own.detail = global(own.detail));
    }

    pub fn iter(&self) -> impl Iterator<Item = Observation> {
        self.groups().flat_map(|group| self.group(group))
    }

    /// The observations of a group have one stream, subject and scope, and are all or none unrecognised or custom.
    pub fn groups(&self) -> Range<u32> {
        0..self.subjects.len() as u32
    }

    /// Earliest first.
    #[inline(always)]
    pub fn group(&self, group: u32) -> impl ExactSizeIterator<Item = Observation> {
        let (Subject { stream, clock, namespace, name, uid, id, node }, end) = self.subjects[group as usize];
        let start = group.checked_sub(1).map_or(0, |before| self.subjects[before as usize].1);
        self.rows[start as usize..end as usize].iter().map(
            #[inline(always)]
            move |&Row { kind, first, line, part, details }| {
                let Details { length, count, wording, shape, detail, figure } =
                    self.details[details as usize];
                let (last, line) = (first + length, LineRef { block: self.block, index: line });
                Observation {
                    kind,
                    first,
                    last,
                    clock,
                    count,
                    wording,
                    shape,
                    stream,
                    line,
                    namespace,
                    name,
                    uid,
                    id,
                    part,
                    node,
                    detail,
                    figure,
                }
            },
        )
    }
}
