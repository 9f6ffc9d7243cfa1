//! Folds the repeats among one piece's observations, so that memory follows events and not lines.

use std::hash::BuildHasher;
use std::mem::discriminant;

use foldhash::fast::RandomState;
use hashbrown::HashTable;
use hashbrown::hash_table::Entry;

use super::packed::Packed;
use crate::model::{Observation, Stamp, Symbol, Time};

#[derive(Default)]
pub struct Folded {
    observations: Vec<Observation>,
    indices: HashTable<u32>,
    hasher: RandomState,
}

impl Folded {
    pub fn reserve(&mut self, count: usize) {
        self.observations.reserve(count);
        self.indices.reserve(count, |&index| hash(&self.hasher, &self.observations[index as usize]));
    }

    /// Returns its place, and the observation there if the new line is the earliest, and so stands for all.
    #[inline(always)]
    pub fn add(&mut self, new: Observation) -> (u32, Option<&mut Observation>) {
        let Folded { observations, indices, hasher } = self;
        let entry = indices.entry(
            hash(hasher, &new),
            |&index| folds_with(&observations[index as usize], &new),
            |&index| hash(hasher, &observations[index as usize]),
        );
        let place = match entry {
            Entry::Occupied(place) => *place.get(),
            Entry::Vacant(slot) => {
                let place = *slot.insert(observations.len() as u32).get();
                observations.push(new);
                return (place, observations.last_mut());
            }
        };
        let earlier = &mut observations[place as usize];
        count_in(earlier, new.first, new.last, new.count);
        // A log can run backwards.
        let is_earliest = new.first < earlier.first;
        earlier.first = earlier.first.min(new.first);
        (place, is_earliest.then_some(earlier))
    }

    /// Counts one more line at each of the places, if `add` would do just that for all of them.
    #[inline(always)]
    pub fn repeat(&mut self, places: &[u32], Stamp { time, clock }: Stamp) -> bool {
        let folds = |place: &u32| {
            let Observation { kind, first, clock: own, .. } = self.observations[*place as usize];
            own == clock && first <= time && kind.period(first) == kind.period(time)
        };
        let all_fold = places.iter().all(folds);
        if all_fold {
            places.iter().for_each(|place| count_in(&mut self.observations[*place as usize], time, time, 1));
        }
        all_fold
    }

    pub fn is_empty(&self) -> bool {
        self.observations.is_empty()
    }

    pub fn pack(self) -> Packed {
        Packed::new(&self.observations)
    }
}

#[inline(always)]
fn count_in(earlier: &mut Observation, first: Time, last: Time, count: u32) {
    let is_copy = first == earlier.first || first == earlier.last;
    earlier.count = if is_copy { earlier.count.max(count) } else { earlier.count.saturating_add(count) };
    earlier.last = earlier.last.max(last);
}

#[inline(always)]
fn subject(seen: &Observation) -> [Symbol; 6] {
    [seen.namespace, seen.name, seen.uid, seen.id, seen.part.name(), seen.node]
}

fn folds_with(one: &Observation, other: &Observation) -> bool {
    let key = |seen: &Observation| {
        (
            seen.kind,
            seen.kind.period(seen.first),
            seen.stream,
            subject(seen),
            seen.shape,
            seen.wording,
            seen.clock,
        )
    };
    key(one) == key(other)
}

/// A few fields tell nearly all observations apart.
#[inline(always)]
fn hash(hasher: &RandomState, seen: &Observation) -> u64 {
    let mix = |mixed: u64, symbol: &Symbol| mixed.rotate_left(11) ^ symbol.index() as u64;
    let subject = subject(seen).iter().fold(u64::from(seen.shape), mix);
    hasher.hash_one((seen.kind.period(seen.first), subject, discriminant(&seen.kind), seen.stream))
}
