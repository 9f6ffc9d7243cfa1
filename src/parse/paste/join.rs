//! Joins what all the pasted texts show of each object, once every one is read.

use std::collections::{BTreeSet, HashMap, HashSet};

use super::build::Object;
use super::collected::{Collected, Seen, Statement};
use super::namespaces;
use crate::input::LinesBefore;
use crate::model::{Clock, Origin, Part, Shown, is_name_of_kind, known_kind};
use crate::parse::sources::objects::Reader;
use crate::parse::store::batch::Batch;
use crate::parse::store::raw::RawObservation;
use crate::parse::tree::Value;
use crate::secrets::Secrets;

/// One text, with what the forms found in it.
pub struct Pasted {
    pub(super) text: String,
    pub(super) lines_before: u64,
    pub(super) collected: Collected,
}

const MOST_KINDS: usize = 100;

type Key = [String; 3];
/// Later variants outweigh earlier ones: what was not only expected, what shows more, what comes later.
type Rank = (bool, Shown, usize, usize);

impl Pasted {
    pub fn place(&self) -> u64 {
        self.lines_before
    }
}

fn key(kind: &str, object: &crate::parse::tree::Node<'_>) -> Key {
    [kind, object.get("namespace").text(), object.get("name").text()].map(str::to_owned)
}

fn key_of(object: &Object) -> Key {
    key(object.get("kind").text(), object.get("metadata"))
}

/// A batch for each text. Of an object that is shown several times, the fullest sighting tells its life.
pub fn join(mut texts: Vec<Pasted>, secrets: Secrets) -> Vec<Batch> {
    add_unscheduled(&mut texts);
    name_kinds(&mut texts);
    namespaces::fill_in(
        texts.iter_mut().map(|pasted| (pasted.text.as_str(), &mut pasted.collected.objects)).collect(),
    );
    let mut best: HashMap<Key, Rank> = HashMap::new();
    for (text, pasted) in texts.iter().enumerate() {
        for (index, seen) in pasted.collected.objects.iter().enumerate() {
            let rank = (!seen.is_expected, seen.shown, text, index);
            best.entry(key_of(&seen.object)).and_modify(|kept| *kept = rank.max(*kept)).or_insert(rank);
        }
    }
    let batch = |(text, pasted): (usize, &Pasted)| {
        let is_best = |index: usize, seen: &Seen| matches!(best[&key_of(&seen.object)], (.., own, at) if (own, at) == (text, index));
        read(pasted, is_best, secrets)
    };
    texts.iter().enumerate().map(batch).collect()
}

/// A command names a custom kind in the plural, and a description of it has the kind itself.
fn name_kinds(texts: &mut [Pasted]) {
    let objects = texts.iter().flat_map(|pasted| &pasted.collected.objects);
    let kinds: BTreeSet<String> = objects.map(|seen| seen.object.get("kind").text().to_owned()).collect();
    let renamed: HashMap<&str, &String> = kinds
        .iter()
        .filter(|kind| known_kind(kind).is_none_or(|known| known != *kind))
        .take(MOST_KINDS)
        .filter_map(|word| {
            Some((
                word.as_str(),
                kinds.iter().find(|kind| kind.len() < word.len() && is_name_of_kind(word, kind))?,
            ))
        })
        .collect();
    for seen in texts.iter_mut().flat_map(|pasted| &mut pasted.collected.objects) {
        if let Some(kind) = renamed.get(seen.object.get("kind").text()) {
            seen.object.field("kind", 0).value = Value::Text((*kind).clone().into());
        }
    }
}

/// A pod that the scheduler turned down, and of which nothing else is told, is still Pending.
fn add_unscheduled(texts: &mut [Pasted]) {
    let objects = || texts.iter().flat_map(|pasted| &pasted.collected.objects).map(|seen| &seen.object);
    let has_pods = objects().any(|object| object.get("kind").text() == "Pod");
    let others = objects()
        .filter(|event| !matches!(event.get("reason").text(), "FailedScheduling" | "NotTriggerScaleUp"));
    let placed: HashSet<Key> = others.map(|event| key("Pod", event.get("involvedObject"))).collect();
    for Pasted { collected, .. } in texts.iter_mut().filter(|_| !has_pods) {
        let waiting = std::mem::take(&mut collected.unscheduled)
            .into_iter()
            .filter(|pod| !placed.contains(&key_of(pod)));
        collected.objects.extend(waiting.map(|object| Seen {
            shown: Shown::Name,
            is_expected: false,
            object,
        }));
    }
}

fn read(
    Pasted { text, lines_before, collected }: &Pasted,
    is_best: impl Fn(usize, &Seen) -> bool,
    secrets: Secrets,
) -> Batch {
    let mut reader = Reader::new(text, secrets);
    for (index, seen @ Seen { shown, is_expected, object }) in collected.objects.iter().enumerate() {
        let before = reader.batch.stats.objects;
        reader.shown = Shown::Row.max(*shown);
        if is_best(index, seen) || object.name().is_empty() || (*shown == Shown::Whole && !is_expected) {
            reader.object(object);
        } else if !is_expected && *shown != Shown::Name {
            reader.record(object.get("kind").text(), object);
            reader.batch.stats.pasted += 1;
        }
        if *shown != Shown::Whole {
            reader.batch.stats.pasted += reader.batch.stats.objects - before;
        }
    }
    let mut aged = collected.aged.clone();
    for Statement { at, host, stamp, kind, unit, detail } in &collected.statements {
        let (number, line, focus) = reader.line_at(*at);
        let (batch, seen) =
            (&mut reader.batch, RawObservation::new(*kind).part(Part::Unit(unit)).detail(detail));
        let stream = batch.stream(host, Origin::OtherUnit, 0);
        batch.stats.entries += 1;
        batch.stats.pasted += 1;
        aged.extend((stamp.clock == Clock::Age).then_some(number));
        batch.active(stream, *stamp, false);
        batch.at(stream, *stamp, number, line, focus).see(seen);
    }
    let mut batch = reader.batch;
    // People trim the tables that they paste. A file with one command and its output is as it was printed.
    let is_as_printed = collected.commands == 1
        && !collected.prompt.is_filtered
        && text.starts_with('$')
        && collected.is_among_others;
    batch.extras.objects.lists.extend(collected.lists.iter().filter(|_| is_as_printed).cloned());
    batch.text.before = Some(LinesBefore::Counted(*lines_before));
    batch.stats.aged_lines = aged.into_iter().map(|row| lines_before + u64::from(row)).collect();
    batch
}
