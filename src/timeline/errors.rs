//! Groups errors by their templates, and tells which of them go on to the end of the data.

use std::collections::{BTreeMap, BTreeSet};

use super::event::{Event, occurrences};
use crate::model::{Duration, PodId, Time, Window};
use crate::parse::template;

/// An error lasts if it is in this many of the last `SLOTS` slots of this length. In six healthy gathers, no
/// error that is not a row of a routine table does. The longer slots are for what is retried slowly.
const LASTING: [(Duration, usize); 2] = [(Duration::mins(2), 4), (Duration::mins(5), 6)];
const SLOTS: u32 = 6;

/// A silence this long parts an earlier spell from the last.
const SILENCE: Duration = Duration::mins(7);

/// A controller backs off for at most 1,000 s.
const SLOWEST_RETRY: Duration = Duration::mins(20);
const FEWEST_REPEATS: u64 = 5;
const SHORTEST: Duration = Duration::mins(7);

/// An event, with the pod that it is about.
type Occurrence<'a> = (Option<PodId>, &'a Event<'a>);

/// The occurrences of one error.
pub struct ErrorRun<'a> {
    /// Empty for a known kind of line, which its kind tells from others.
    pub template: String,
    /// In order of time. Never empty.
    pub events: Vec<Occurrence<'a>>,
    pub window: Window,
}

/// One group for each template, among the events that `apart` does not tell apart.
pub fn by_template<'a, K: Ord>(
    events: impl Iterator<Item = Occurrence<'a>>,
    apart: impl Fn(Option<PodId>, &'a Event<'a>) -> K,
) -> Vec<ErrorRun<'a>> {
    let mut templates: foldhash::HashMap<&str, String> = Default::default();
    let mut groups: BTreeMap<_, Vec<_>> = BTreeMap::new();
    for (pod, event) in events {
        let words = if event.kind.is_bare_error() { event.detail() } else { "" };
        let template = templates.entry(words).or_insert_with(|| template(words)).clone();
        groups.entry((apart(pod, event), template)).or_default().push((pod, event));
    }
    let run = |((_, template), mut events): (_, Vec<Occurrence<'a>>)| {
        events.sort_by_key(|(_, event)| event.time);
        let window = events.iter().map(|(_, event)| event.window()).reduce(Window::union)?;
        Some(ErrorRun { template, events, window })
    };
    groups.into_iter().filter_map(run).collect()
}

/// The last spell of each error of each writer.
pub fn error_runs<'a>(events: impl Iterator<Item = Occurrence<'a>>) -> Vec<ErrorRun<'a>> {
    // Many pods that each stumble once over a known step are churn.
    let apart = |pod: Option<PodId>, event: &'a Event<'a>| {
        (event.kind.order(), pod.filter(|_| !event.kind.is_bare_error()), event.part(), event.source.is_api())
    };
    by_template(events, apart).into_iter().filter_map(ErrorRun::last_spell).collect()
}

impl<'a> ErrorRun<'a> {
    fn last_spell(mut self) -> Option<ErrorRun<'a>> {
        let window = *Window::merged(self.events.iter().map(|(_, event)| event.window()), SILENCE).last()?;
        self.events.retain(|(_, event)| event.time >= window.from);
        Some(ErrorRun { window, ..self })
    }

    pub fn pods(&self) -> BTreeSet<PodId> {
        self.events.iter().filter_map(|(pod, _)| *pod).collect()
    }
    pub fn first(&self) -> &'a Event<'a> {
        self.events[0].1
    }

    pub fn last(&self) -> &'a Event<'a> {
        self.events[self.events.len() - 1].1
    }

    pub fn count(&self) -> u64 {
        occurrences(self.events.iter().map(|(_, event)| *event))
    }

    /// Its pod, if every line is about the same one.
    pub fn pod(&self) -> Option<PodId> {
        self.events[0].0.filter(|first| self.events.iter().all(|(pod, _)| *pod == Some(*first)))
    }

    pub fn lasts_until(&self, end: Time) -> bool {
        if self.first().source.is_api() { self.is_counted_until(end) } else { self.fills_slots(end) }
    }

    fn fills_slots(&self, end: Time) -> bool {
        LASTING.iter().any(|&(length, needed)| {
            let slot = |index: u32| Window::new(end - length.times(index + 1), end - length.times(index));
            let is_filled = |index: &u32| {
                self.events.iter().rev().any(|(_, event)| event.window().overlaps(slot(*index)))
            };
            end - self.window.to <= length.times(2) && (0..SLOTS).filter(is_filled).count() >= needed
        })
    }

    /// An Event keeps only its count, its first time and its last, and is written late.
    fn is_counted_until(&self, end: Time) -> bool {
        let (count, length) = (self.count(), self.window.length());
        let pace = Duration(length.0 / count.max(1) as i64);
        count >= FEWEST_REPEATS
            && length >= SHORTEST
            && pace <= SLOWEST_RETRY
            && end - self.window.to <= pace.times(3).clamp(SHORTEST, SLOWEST_RETRY)
    }
}
