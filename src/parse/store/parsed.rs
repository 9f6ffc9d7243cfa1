//! The result of parsing.

use std::sync::Arc;

use itertools::Itertools;

use super::lines::TextStore;
use crate::model::{
    Activity, CitedLines, Clue, Condition, ErrorTally, FileId, FileStats, LastError, LineRef, Loss, Member,
    Objects, Origin, Place, Problem, Stream, StreamId, Symbols, Time, ZoneHint,
};

/// Everything that was read besides observations, which do not live as long. No order in it means anything.
#[derive(Default)]
pub struct Parsed {
    pub files: Vec<File>,
    pub streams: Vec<Stream>,

    pub extras: Extras,
    pub symbols: Symbols,
    pub text: TextStore,
    pub problems: Vec<Problem>,
    /// Inputs that are `mustread`'s own JSON, unparsed.
    pub saved_reports: Vec<(usize, String)>,
    /// Files whose objects were set aside, as a whole gather has its own.
    pub superseded: Vec<Arc<Member>>,
    /// Every container's log, also those in which nothing was of note.
    pub container_logs: Vec<Arc<Member>>,
}

pub struct File {
    pub member: Arc<Member>,
    pub stats: FileStats,
}

impl Parsed {
    pub fn file(&self, id: FileId) -> &File {
        &self.files[id.0 as usize]
    }

    pub fn stream(&self, id: StreamId) -> &Stream {
        &self.streams[id.0 as usize]
    }

    pub fn has_events(&self) -> bool {
        self.streams.iter().any(|stream| stream.source == Origin::Event)
    }

    pub fn has_pastes(&self) -> bool {
        self.files.iter().any(|file| file.stats.pasted > 0)
    }

    /// Turns the ages in objects into times. Observations keep theirs, as they have a clock.
    pub fn count_ages_from(&mut self, now: Time) {
        let settle = |time: &mut Time| *time = if time.is_age() { now + (*time - Time(0)) } else { *time };
        self.extras.objects.each_time(settle);
        self.extras.conditions.iter_mut().flat_map(|condition| &mut condition.since).for_each(settle);
    }

    /// Orders lines by input, path and position, whatever order they were read in.
    pub fn line_order(&self, line: LineRef) -> (usize, &str, u64) {
        let (file, number) = self.text.position(line);
        let member = &self.file(file).member;
        (member.input, &member.path, number)
    }
}

/// What pieces say that is no observation.
#[derive(Default)]
pub struct Extras {
    pub activity: Vec<Activity>,
    pub zone_hints: Vec<ZoneHint>,
    pub conditions: Vec<Condition>,
    pub last_errors: Vec<LastError>,
    pub objects: Objects,
    pub error_tallies: Vec<ErrorTally>,
    pub clues: Vec<Clue>,
    /// For a grep pattern's index: how many lines of a piece matched, and the first.
    pub grep_matches: Vec<(usize, u64, LineRef)>,
}

impl CitedLines for Parsed {
    fn resolve(&self, lines: &[LineRef]) -> Vec<Option<Place>> {
        let mut places = self.text.resolve(lines);
        for place in places.iter_mut().flatten() {
            place.is_aged = self.file(place.file).stats.aged_lines.binary_search(&place.line).is_ok();
        }
        places
    }

    fn losses(&self) -> Vec<Problem> {
        let problem = |(file, reason): (FileId, String)| {
            self.member(file).problem(format!("its lines cannot be quoted because {reason}"), Loss::Member)
        };
        self.text.losses().into_iter().map(problem).sorted().dedup().collect()
    }

    fn member(&self, file: FileId) -> &Member {
        &self.file(file).member
    }
}
