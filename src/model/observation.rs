//! What one line or field said, and where and when it says so.

use super::cause::Cause;
use super::ids::{FileId, StreamId};
use super::member::ContainerLog;
use super::part::Part;
use super::time::Window;
use super::{Kind, LineRef, Symbol};
use crate::model::{Duration, Time};

/// What a stamp's time is relative to.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Clock {
    Utc,
    /// No year and no zone, by the clock of the journal's prefix.
    Prefix,
    /// No year and no zone, by the clock of the process that wrote it.
    Process,
    /// It counts back from the time of the gather, which is `Time(0)`.
    Age,
}

/// A time as written. Without a year it is placed in `Stamp::NO_YEAR`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Stamp {
    pub time: Time,
    pub clock: Clock,
}

impl Stamp {
    /// A leap year, so that every date fits.
    pub const NO_YEAR: i32 = 2000;
    pub const NO_YEAR_START: Time = Time(946_684_800_000_000);

    pub fn utc(time: Time) -> Stamp {
        Stamp { time, clock: Clock::Utc }
    }

    /// A date, or an age.
    pub fn of_field(time: Time) -> Stamp {
        Stamp { time, clock: if time.is_age() { Clock::Age } else { Clock::Utc } }
    }
}

/// Who wrote a line.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Origin {
    Runtime,
    Kubelet,
    /// klog lines under a name that may or may not be a kubelet's.
    UnknownKlog,
    /// The rest of a journal.
    OtherUnit,
    ContainerLog,
    Object,
    Event,
}

impl Origin {
    pub fn is_journal(self) -> bool {
        !self.is_api() && self != Origin::ContainerLog
    }

    /// The API keeps whole seconds.
    pub fn is_api(self) -> bool {
        matches!(self, Origin::Object | Origin::Event)
    }

    /// How far its time for a container's start can be from the start, least first.
    pub fn imprecision(self) -> u8 {
        match self {
            Origin::Runtime => 0,
            Origin::Kubelet | Origin::UnknownKlog | Origin::OtherUnit | Origin::ContainerLog => 1,
            Origin::Object => 2,
            Origin::Event => 3,
        }
    }
}

/// The lines of one process in one file.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Stream {
    pub file: FileId,
    pub host: Symbol,
    pub source: Origin,
    pub pid: u32,
}

/// One line's message, or a minute of its repeats.
#[derive(Clone, Copy, Debug)]
pub struct Observation {
    pub kind: Kind,
    pub first: Time,
    pub last: Time,
    pub clock: Clock,
    pub count: u32,
    /// Which of several lines that report one occurrence this is. Counts do not add across them.
    pub wording: u16,
    /// A hash of `detail` without its varying words.
    pub shape: u32,
    pub stream: StreamId,
    pub line: LineRef,
    pub namespace: Symbol,
    pub name: Symbol,
    pub uid: Symbol,
    /// A container's or a sandbox's id.
    pub id: Symbol,
    pub part: Part<Symbol>,
    /// A Node that the message names.
    pub node: Symbol,
    pub detail: Symbol,
    /// A number that the line gives, where its kind says so.
    pub figure: f64,
}

/// When a stream wrote anything at all, within one day.
#[derive(Clone, Copy, Debug)]
pub struct Activity {
    pub stream: StreamId,
    pub clock: Clock,
    pub first: Time,
    pub last: Time,
    pub lines: u64,
    /// It used wording that only a kubelet uses.
    pub speaks_kubelet: bool,
}

/// What a line with two clocks shows about their zones.
#[derive(Clone, Copy, Debug)]
pub struct ZoneHint {
    pub stream: StreamId,
    /// By the prefix's clock.
    pub at: Time,
    /// `Utc`: the prefix is `offset` ahead of UTC. `Process`: the process is `offset` ahead of the prefix.
    /// `Prefix`: there was no prefix, and the process is `offset` ahead of UTC.
    pub against: Clock,
    pub offset: Duration,
}

#[derive(Clone, Debug, Default)]
pub struct FileStats {
    /// Lines that are log entries of any unit.
    pub entries: u64,
    /// Lines that are not.
    pub prose: u64,
    /// Lines that look like pasted objects, and that no reader took.
    pub pasted_objects: u64,
    /// How many objects and services it shows only in part, as tables and descriptions do.
    pub pasted: u64,
    /// The lines that give ages and no dates.
    pub aged_lines: Vec<u64>,
    /// Some of its observations have an age for a time.
    pub has_ages: bool,
    /// Entries whose message is known but whose values are cut off, or that have no time.
    pub damaged: u64,
    /// Entries that are errors.
    pub errors: u64,
    /// Lines with bytes that no text has, as a write that was lost leaves them.
    pub garbled: u64,
    /// Its last line has no ending.
    pub ends_mid_line: bool,
    /// Sync loop and PLEG lines, and CRI-O's for sandboxes and starts, that were understood.
    pub lifecycle_read: u64,
    pub lifecycle_unread: u64,
    /// Other kubelet lines that name a pod and were not understood.
    pub pod_lines_unread: u64,
    pub objects: u64,
    /// The lines of an audit log that were read, those that were not, and the first of those.
    pub calls: u64,
    pub unread_calls: u64,
    pub first_unread_call: Option<u64>,
    /// It is a log that only a sweep's patterns read, such as a build log.
    pub searched: bool,
    /// It is Prometheus's answer, and lists the alerts that fire, if any do.
    pub has_alerts: bool,
    /// From the first to the last time that carried a year.
    pub dated: Option<Window>,
    /// The earliest time in a `timestamp` file.
    pub gathered_at: Option<Time>,
    /// What `date` printed on the host, read as if it were UTC.
    pub host_date: Option<Time>,
}

impl FileStats {
    pub fn add(&mut self, other: &FileStats) {
        self.entries += other.entries;
        self.prose += other.prose;
        self.pasted_objects += other.pasted_objects;
        self.damaged += other.damaged;
        self.pasted += other.pasted;
        self.aged_lines.extend(&other.aged_lines);
        self.has_ages |= other.has_ages;
        self.errors += other.errors;
        self.garbled += other.garbled;
        self.ends_mid_line |= other.ends_mid_line;
        self.lifecycle_read += other.lifecycle_read;
        self.lifecycle_unread += other.lifecycle_unread;
        self.pod_lines_unread += other.pod_lines_unread;
        self.objects += other.objects;
        self.calls += other.calls;
        self.unread_calls += other.unread_calls;
        self.first_unread_call = self.first_unread_call.into_iter().chain(other.first_unread_call).min();
        self.searched |= other.searched;
        self.has_alerts |= other.has_alerts;
        self.dated = self.dated.into_iter().chain(other.dated).reduce(Window::union);
        self.gathered_at = self.gathered_at.or(other.gathered_at);
        self.host_date = self.host_date.or(other.host_date);
    }

    /// Its entries stand amid prose.
    pub fn is_excerpt(&self) -> bool {
        self.prose >= 5 && self.prose * 10 >= self.entries
    }

    /// It has a few entries, and words around them.
    pub fn is_quotation(&self) -> bool {
        const MOST_ENTRIES: u64 = 12;
        self.prose > 0 && self.entries <= MOST_ENTRIES && self.pasted == 0
    }

    pub fn saw_date(&mut self, time: Time) {
        if time.is_age() {
            return;
        }
        self.dated = Some(self.dated.map_or(Window::at(time), |dated| dated.union(Window::at(time))));
    }

    pub fn latest_dated(&self) -> Option<Time> {
        self.dated.map(|dated| dated.to)
    }
}

/// The last real error in one container's log.
pub struct LastError {
    pub log: ContainerLog,
    /// The log's `id`.
    pub id: Symbol,
    pub stream: StreamId,
    pub stamp: Option<Stamp>,
    pub text: String,
    pub cause: Cause,
    /// The process gave up with or after it.
    pub fatal: bool,
    pub line: LineRef,
}

/// The error lines of one template, in one piece of a log.
pub struct ErrorTally {
    pub stream: StreamId,
    /// A journal's unit. Empty in any other log.
    pub unit: String,
    /// The namespace and the name of the pod that the lines are about, if they name one.
    pub pod: Option<(String, String)>,
    pub template: String,
    pub count: u64,
    pub first: Option<Stamp>,
    pub last: Option<Stamp>,
    pub line: LineRef,
    /// The first line, without its time and header.
    pub message: String,
}

/// Words of trouble in a paste, of a form that no reader knows.
pub struct Clue {
    /// Among those of its text, the most telling first.
    pub rank: usize,
    pub line: LineRef,
    pub words: String,
    /// How many lines say much the same.
    pub count: u64,
}
