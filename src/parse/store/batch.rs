//! Collects what one piece says, folds its repeats, and merges it into the whole.

use std::collections::HashMap;
use std::hash::{BuildHasher, Hash};

use foldhash::{HashMap as FastMap, HashSet as FastSet};

use super::echoes::{Echo, Echoes, Recorded};
use super::fold::Folded;
use super::lines::{Block, TextBuilder, focus_on};
use super::packed::Packed;
use super::parsed::{Extras, Parsed};
use super::raw::{Outcome, RawObservation};
use crate::model::{
    Activity, Clock, Duration, FileId, FileStats, Interner, Kind, LineRef, Observation, Origin, Scope, Stamp,
    Stream, StreamId, Symbol, Time, ZoneHint,
};
use crate::parse::text::errors::{self, Mask};
use crate::secrets::Secrets;

#[derive(Default)]
pub struct Batch {
    pub secrets: Secrets,
    pub stats: FileStats,
    pub extras: Extras,
    pub text: TextBuilder,
    pub interner: Interner,
    observations: Folded,
    echoes: Echoes,
    /// By the hash of each detail: its shape, and what it came to if it has been masked and cut.
    details: HashMap<u64, (u32, Option<Symbol>), foldhash::quality::RandomState>,
    streams: Vec<Stream>,
    stream_ids: FastMap<Stream, StreamId>,
    last_stream: StreamId,
    last_subject: [Symbol; 6],
    /// A span of yearless stamps must not cross New Year, so each day has its own activity.
    days: FastMap<(StreamId, Clock, Time), usize>,
    last_day: Option<Day>,
    hinted: FastSet<(StreamId, i64, Duration)>,
}

/// The numbers that the merged batches have given out.
#[derive(Default)]
pub struct Known {
    pub interner: Interner,
    streams: HashMap<Stream, StreamId>,
}

/// An entry of `Batch::days`.
struct Day {
    stream: StreamId,
    clock: Clock,
    midnight: Time,
    index: usize,
}

/// A finished batch's lines and observations.
pub struct PackedBatch {
    text: Block,
    observations: Packed,
}

/// Records observations against one line.
pub struct Recorder<'b> {
    pub batch: &'b mut Batch,
    pub stream: StreamId,
    pub stamp: Stamp,
    /// The last time and the count, where the source has folded repeats itself.
    pub repeated: Option<(Time, u32)>,
    /// Which wording the line has. One occurrence may be reported in several.
    pub wording: u16,
    /// The line has given an observation.
    pub has_seen: bool,
    text: &'b str,
    number: u32,
    focus: usize,
    kept: Option<LineRef>,
    /// None once the line has done more than an echo of it could.
    recorded: Option<Recorded>,
    /// A reader may move `stamp` to a time that the message gives, which an echo cannot do.
    line_stamp: Stamp,
}

impl Batch {
    pub fn new(secrets: Secrets) -> Batch {
        Batch { secrets, text: TextBuilder::new(secrets), ..Batch::default() }
    }

    /// A message as a report may quote it: masked, on one line and short.
    pub fn quote(&self, message: &str) -> String {
        errors::brief(&self.secrets.apply(message))
    }

    /// Makes room for what a journal of this size usually gives, as growing copies and rehashes.
    pub fn expect_journal(&mut self, bytes: usize) {
        self.observations.reserve(bytes / 768);

        self.interner.reserve(bytes / 1024);
        self.text.reserve(bytes / 2);
    }

    #[inline(always)]
    pub fn stream(&mut self, host: &str, source: Origin, pid: u32) -> StreamId {
        let is_last = |last: &Stream| {
            last.pid == pid && last.source == source && self.interner.symbols.is(last.host, host)
        };
        if !self.streams.get(self.last_stream.0 as usize).is_some_and(is_last) {
            self.last_stream = self.find_stream(host, source, pid);
        }
        self.last_stream
    }

    fn find_stream(&mut self, host: &str, source: Origin, pid: u32) -> StreamId {
        let stream = Stream { file: FileId::default(), host: self.interner.intern(host), source, pid };
        *self.stream_ids.entry(stream).or_insert_with(|| {
            self.streams.push(stream);
            StreamId(self.streams.len() as u32 - 1)
        })
    }

    #[inline(always)]
    pub fn active(&mut self, stream: StreamId, stamp: Stamp, speaks_kubelet: bool) {
        let Stamp { time, clock } = stamp;

        let is_last = |day: &&Day| {
            (day.stream, day.clock) == (stream, clock)
                && (0..Duration::DAY.0).contains(&(time.0 - day.midnight.0))
        };
        let index = match self.last_day.as_ref().filter(is_last) {
            Some(day) => day.index,
            None => self.find_day(stream, stamp),
        };
        let activity = &mut self.extras.activity[index];
        (activity.first, activity.last) = (activity.first.min(time), activity.last.max(time));
        activity.lines += 1;
        activity.speaks_kubelet |= speaks_kubelet;
    }

    fn find_day(&mut self, stream: StreamId, Stamp { time, clock }: Stamp) -> usize {
        let (midnight, all) = (time - time.time_of_day(), &mut self.extras.activity);
        let index = *self.days.entry((stream, clock, midnight)).or_insert_with(|| {
            all.push(Activity { stream, clock, first: time, last: time, lines: 0, speaks_kubelet: false });
            all.len() - 1
        });
        self.last_day.insert(Day { stream, clock, midnight, index }).index
    }

    /// A line is often about the pod of the line before, and comparing is quicker than a look-up.
    #[inline(always)]
    fn subject(&mut self, texts: [&str; 6]) -> [Symbol; 6] {
        let mut subject = [Symbol::NONE; 6];
        for (index, text) in texts.into_iter().enumerate().filter(|(_, text)| !text.is_empty()) {
            let last = &mut self.last_subject[index];
            if !self.interner.symbols.is(*last, text) {
                *last = self.interner.intern(text);
            }
            subject[index] = *last;
        }
        subject
    }

    pub fn hint(&mut self, stream: StreamId, at: Time, against: Clock, offset: Duration) {
        let hour = at.0.div_euclid(Duration::HOUR.0);
        if self.hinted.insert((stream, hour, offset)) {
            self.extras.zone_hints.push(ZoneHint {
                stream,
                at: Time(hour * Duration::HOUR.0),
                against,
                offset,
            });
        }
    }

    /// `focus` is where in the line the part that matters begins.
    pub fn at<'b>(
        &'b mut self,
        stream: StreamId,
        stamp: Stamp,
        number: u32,
        text: &'b str,
        focus: usize,
    ) -> Recorder<'b> {
        if stamp.clock == Clock::Utc {
            self.stats.saw_date(stamp.time);
        }
        let recorded = Some(Recorded::new());
        Recorder {
            batch: self,
            stream,
            stamp,
            repeated: None,
            wording: 0,
            has_seen: false,
            text,
            number,
            focus,
            kept: None,
            recorded,
            line_stamp: stamp,
        }
    }

    pub fn is_empty(&self) -> bool {
        let stats = &self.stats;
        stats.entries
            + stats.calls
            + stats.unread_calls
            + stats.objects
            + stats.damaged
            + stats.pasted_objects
            + stats.prose
            == 0
            && stats.gathered_at.or(stats.host_date).is_none()
            && !stats.searched
            && !stats.ends_mid_line
            && self.extras.last_errors.is_empty()
            && self.observations.is_empty()
            && !stats.has_alerts
            && self.extras.objects.etcd.is_empty()
            && self.extras.grep_matches.is_empty()
            && self.extras.error_tallies.is_empty()
            && self.extras.clues.is_empty()
    }

    /// Takes out what is bulky, and packs it.
    pub fn pack(&mut self) -> PackedBatch {
        PackedBatch {
            text: std::mem::take(&mut self.text).compress(),
            observations: std::mem::take(&mut self.observations).pack(),
        }
    }

    pub fn merge_into(
        self,
        all: &mut Parsed,
        Known { interner, streams: known }: &mut Known,
        file: FileId,
        PackedBatch { text, mut observations }: PackedBatch,
    ) -> Packed {
        all.text.push(file, text);
        let symbols = interner.absorb(&self.interner.symbols);
        let global = |local: &Stream| {
            let stream = Stream { file, host: symbols[local.host.index()], ..*local };
            *known.entry(stream).or_insert_with(|| {
                all.streams.push(stream);
                StreamId(all.streams.len() as u32 - 1)
            })
        };
        let streams: Vec<StreamId> = self.streams.iter().map(global).collect();
        let stream = |local: StreamId| streams[local.0 as usize];
        observations.renumber(&symbols, &streams);
        all.files[file.0 as usize].stats.add(&self.stats);

        let (mut mine, extras) = (self.extras, &mut all.extras);
        mine.activity.iter_mut().for_each(|activity| activity.stream = stream(activity.stream));
        mine.zone_hints.iter_mut().for_each(|hint| hint.stream = stream(hint.stream));
        mine.conditions.iter_mut().for_each(|condition| condition.stream = stream(condition.stream));
        for error in &mut mine.last_errors {
            (error.stream, error.id) = (stream(error.stream), symbols[error.id.index()]);
        }
        mine.error_tallies.iter_mut().for_each(|tally| tally.stream = stream(tally.stream));

        extras.activity.append(&mut mine.activity);
        extras.zone_hints.append(&mut mine.zone_hints);
        extras.conditions.append(&mut mine.conditions);
        extras.last_errors.append(&mut mine.last_errors);
        extras.grep_matches.append(&mut mine.grep_matches);
        extras.error_tallies.append(&mut mine.error_tallies);
        extras.clues.append(&mut mine.clues);
        extras.objects.append(mine.objects);
        observations
    }
}

impl Recorder<'_> {
    /// A handle to the line, which is kept from now on.
    pub fn line(&mut self) -> LineRef {
        self.recorded = None;
        *self.kept.get_or_insert_with(|| self.batch.text.keep(self.number, self.text, self.focus))
    }

    /// Gives what `read` does, which must go by nothing but `message` and the stream.
    #[inline(always)]
    pub fn unless_echo(&mut self, message: impl Hash, read: impl FnOnce(&mut Self) -> Outcome) -> Outcome {
        let Batch { echoes, observations, .. } = &mut *self.batch;
        let key = echoes.key((self.stream, message));
        if let Some(echo) = echoes.get(key).filter(|echo| observations.repeat(&echo.recorded, self.stamp)) {
            return echo.outcome;
        }
        let outcome = read(self);
        if let Some(recorded) = self.recorded.take() {
            self.batch.echoes.remember(Echo { key, outcome, recorded });
        }
        outcome
    }

    pub fn see(&mut self, seen: RawObservation<'_>) {
        self.has_seen = true;
        // Changes of state matter one by one, and an Event keeps the time of its first and its last.
        let is_change = seen.kind.scope() != Scope::Pod && !seen.kind.repeats();
        let (first, repeated) = (self.stamp, self.repeated);
        match self.repeated.take_if(|_| is_change) {
            Some((last, count @ 2..)) => {
                let is_counted = matches!(seen.kind, Kind::NodeNotReady(_));
                self.store(if is_counted { seen.figure(count.into()) } else { seen });
                self.stamp.time = last;
                self.store(seen);
            }
            _ => self.store(seen),
        }
        (self.stamp, self.repeated) = (first, repeated);
    }

    fn store(&mut self, seen: RawObservation<'_>) {
        let RawObservation { kind, pod, figure, .. } = seen;
        let Stamp { time, clock } = self.stamp;
        let [namespace, name, uid, id, part, node] =
            self.batch.subject([pod.namespace, pod.name, pod.uid, seen.id, seen.part.name(), seen.node]);
        let (last, count) = self.repeated.unwrap_or((time, 1));

        let Batch { observations, text, interner, secrets, details, stats, .. } = self.batch;
        stats.has_ages |= clock == Clock::Age;
        let (shape, quote) = match seen.detail {
            "" => &mut (0, Some(Symbol::NONE)),
            detail => details
                .entry(details.hasher().hash_one(detail))
                .or_insert_with(|| (Mask::Ids.hash(detail) as u32, None)),
        };
        let observation = Observation {
            kind,
            first: time,
            last,
            clock,
            count,
            // Only a failure is reported in several lines.
            wording: if kind.info().is_trouble { self.wording } else { 0 },
            figure,
            shape: *shape,
            stream: self.stream,
            line: LineRef::default(),
            namespace,
            name,
            uid,
            id,
            part: seen.part.map(|_| part),
            node,
            detail: Symbol::NONE,
        };

        let (place, earliest) = observations.add(observation);
        self.recorded.take_if(|recorded| self.stamp != self.line_stamp || recorded.try_push(place).is_err());
        if let Some(first) = earliest {
            first.detail =
                *quote.get_or_insert_with(|| interner.intern(&errors::brief(&secrets.apply(seen.detail))));
            let detail = interner.symbols.get(first.detail);
            first.figure = figure;
            first.line = match kind.is_link() {
                true => text.keep(self.number, "", 0),
                false => *self.kept.get_or_insert_with(|| {
                    text.keep(self.number, self.text, focus_on(detail, self.text, self.focus))
                }),
            };
        }
    }

    /// Records `seen`, unless the line has lost what says whom it is about.
    pub fn record(&mut self, seen: RawObservation<'_>) -> Outcome {
        if seen.kind.scope() == Scope::Pod && seen.pod.is_empty() && seen.id.is_empty() {
            return Outcome::Damaged;
        }
        self.see(seen);
        Outcome::Read
    }
}
