//! Stage 2: turns bytes into typed observations, each with a handle to its line.
//!
//! Only this stage knows line formats and each release's wording. It reports stamps and host names as
//! written; what they mean is for `timeline` to settle.

mod batch;
mod cause;
mod conditions;
mod errors;
mod fold;
mod journal;
mod kind;
mod kubelet;
pub mod line;
mod objects;
mod observation;
mod operator;
mod runtime;
mod scan;
mod search;
mod sniff;
mod stamps;
mod symbols;
mod systemd;
mod tail;
mod text;
pub mod tree;

use std::collections::HashMap;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

pub use batch::Extras;
pub use cause::Cause;
pub use conditions::{Condition, ConditionKind};
pub use errors::{slug, without_numbers};
pub use kind::{Blocker, Kind, Phase, PodSource, Probe, Scope, Wait};
pub use kubelet::{pleg_stuck_for, says_kubelet_is_starting};
pub use objects::model::*;
pub use observation::{
    Activity, Clock, FileId, FileStats, Observation, Source, Stamp, Stream, StreamId, ZoneHint,
};
pub use sniff::recognise;
pub use symbols::{Symbol, Symbols};
pub use tail::LastError;
pub use text::{LineRef, Place, TextStore};

use crate::input::{Member, Piece, Problem, Role, Sink};
use batch::Batch;

/// The user's own patterns.
#[derive(Clone, Debug, Default)]
pub struct Patterns {
    /// Tried on journal lines; a match becomes `Kind::Custom` with the pattern's index.
    pub custom: Vec<regex::Regex>,
    /// Counted on the lines of every log.
    pub grep: Vec<regex::Regex>,
}

/// Everything that was read. No order in it means anything.
#[derive(Default)]
pub struct Parsed {
    pub files: Vec<File>,
    pub streams: Vec<Stream>,
    /// One list for each piece that was parsed.
    pub observations: Vec<Vec<Observation>>,
    pub extras: Extras,
    pub symbols: Symbols,
    pub text: TextStore,
    pub problems: Vec<Problem>,
    /// Inputs that are `mustread`'s own JSON, unparsed.
    pub saved_reports: Vec<(usize, Vec<u8>)>,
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

    /// Orders lines by input, path and position, whatever order they were read in.
    pub fn line_order(&self, line: LineRef) -> (usize, &str, u64) {
        let (file, number) = self.text.position(line);
        let member = &self.file(file).member;
        (member.input, &member.path, number)
    }
}

/// Parses each piece on the thread that brings it, and gathers the results.
pub struct Parser<'p> {
    patterns: &'p Patterns,
    gathered: Mutex<Gathered>,
}

#[derive(Default)]
struct Gathered {
    parsed: Parsed,
    /// Members are told apart by address: two in one archive can share a path.
    files: HashMap<usize, FileId>,
    streams: HashMap<Stream, StreamId>,
}

impl<'p> Parser<'p> {
    pub fn new(patterns: &'p Patterns) -> Parser<'p> {
        Parser { patterns, gathered: Mutex::default() }
    }

    pub fn finish(self) -> Parsed {
        let mut parsed = self.gathered.into_inner().unwrap_or_else(PoisonError::into_inner).parsed;
        parsed.problems.sort();
        parsed.problems.dedup();
        parsed
    }

    fn lock(&self) -> MutexGuard<'_, Gathered> {
        self.gathered.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn parse(&self, member: &Member, piece: Piece<'_>) -> Batch {
        let mut batch = Batch::default();
        match (piece, &member.role) {
            (Piece::Lines(chunk), role) => journal::read(&chunk, role, self.patterns, &mut batch),
            (Piece::Tail(bytes, before), role) => tail::read(bytes, before, role, &mut batch),
            (Piece::Whole(bytes), Role::Timestamp) => stamps::read_timestamp(bytes, &mut batch),
            (Piece::Whole(bytes), Role::HostDate { utc }) => stamps::read_host_date(bytes, *utc, &mut batch),
            (Piece::Whole(bytes), role) => match objects::read(bytes) {
                Ok(objects) => batch = objects,
                Err(error) => {
                    let incomplete = matches!(error, tree::Error::Limit(_));
                    if *role == Role::ObjectsOrJournal && !incomplete {
                        let chunk = crate::input::Chunk::whole(bytes);
                        journal::read(&chunk, &Role::Journal, self.patterns, &mut batch);
                    }
                    if batch.stats.entries == 0 {
                        let (input, path) = (member.input, member.path.clone());
                        self.problem(Problem { input, path, message: error.to_string(), incomplete });
                    }
                }
            },
        }
        batch
    }
}

impl Sink for Parser<'_> {
    fn recognise(&self, head: &[u8]) -> Option<Role> {
        recognise(head)
    }

    fn accept(&self, member: &Arc<Member>, piece: Piece<'_>) {
        if let (Piece::Whole(bytes), Role::SavedReport) = (&piece, &member.role) {
            return self.lock().parsed.saved_reports.push((member.input, bytes.to_vec()));
        }
        let mut batch = self.parse(member, piece);
        if batch.is_empty() {
            return;
        }
        let block = batch.compress_text();
        let mut gathered = self.lock();
        let Gathered { parsed, files, streams } = &mut *gathered;
        let file = *files.entry(Arc::as_ptr(member) as usize).or_insert_with(|| {
            parsed.files.push(File { member: Arc::clone(member), stats: FileStats::default() });
            FileId(parsed.files.len() as u32 - 1)
        });
        batch.merge_into(parsed, streams, file, block);
    }

    fn problem(&self, problem: Problem) {
        self.lock().parsed.problems.push(problem);
    }
}
