//! Hands each piece to its reader, and gathers the results.

use super::paste::{self, Pasted};
use super::sniff;
use std::collections::HashMap;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use super::patterns::Patterns;
use super::sniff::recognise;
use super::sources::objects::{self, FileShape};
use super::sources::{self, alerts, audit, dates, etcd_info, kernel, last_error};
use super::store::batch::{Batch, Known, PackedBatch};
use super::store::packed::Observations;
use super::store::parsed::{File, Parsed};
use super::{journal, tree};
use crate::input;
use crate::input::{Chunk, Piece, Sink};
use crate::model::{FileId, FileStats, Loss, Member, Problem, Role};
use crate::secrets::Secrets;

/// Parses each piece on the thread that brings it, and gathers the results.
pub struct Parser<'p> {
    patterns: &'p Patterns,
    secrets: Secrets,
    gathered: Mutex<Gathered>,
}

struct Reading {
    batch: Batch,
    /// The objects that are pasted among its lines.
    pasted: Option<Pasted>,
}

#[derive(Default)]
struct Gathered {
    parsed: Parsed,
    observations: Observations,
    /// Members are told apart by address: two in one archive can share a path.
    files: HashMap<usize, FileId>,
    known: Known,
    /// Pasted output, which is joined at the end. What only lies about in a folder counts if there is no gather.
    pastes: Vec<(Arc<Member>, Pasted)>,
    /// Objects from the end of bootstrap. They are older than a gather's own, and count only if there is none.
    provisional: Vec<(Arc<Member>, Batch, PackedBatch)>,
}

impl Gathered {
    fn merge(&mut self, member: &Arc<Member>, batch: Batch, packed: PackedBatch) {
        let Gathered { parsed, observations, files, known, .. } = self;
        let file = *files.entry(Arc::as_ptr(member) as usize).or_insert_with(|| {
            parsed.files.push(File { member: Arc::clone(member), stats: FileStats::default() });
            FileId(parsed.files.len() as u32 - 1)
        });
        observations.pieces.push(batch.merge_into(parsed, known, file, packed));
    }

    fn join_pastes(&mut self, has_gather: bool, secrets: Secrets) {
        let (mut pastes, stray): (Vec<_>, Vec<_>) = std::mem::take(&mut self.pastes)
            .into_iter()
            .partition(|(member, _)| member.is_named || !has_gather);
        self.parsed.superseded.extend(stray.into_iter().map(|(member, _)| member));
        pastes.sort_by_cached_key(|(member, pasted)| (member.input, member.path.clone(), pasted.place()));
        let (members, texts): (Vec<_>, Vec<_>) = pastes.into_iter().unzip();
        for (member, mut batch) in members.iter().zip(paste::join(texts, secrets)) {
            let packed = batch.pack();
            self.merge(member, batch, packed);
        }
    }

    fn finish(mut self, secrets: Secrets) -> (Parsed, Observations) {
        let Parsed { extras, files, .. } = &self.parsed;
        let has_gather = files.iter().any(|file| file.stats.gathered_at.is_some())
            || (!extras.objects.pods.is_empty() && !extras.conditions.is_empty());
        for (member, batch, packed) in std::mem::take(&mut self.provisional) {
            if has_gather { self.parsed.superseded.push(member) } else { self.merge(&member, batch, packed) }
        }
        self.join_pastes(has_gather, secrets);
        let mut parsed = Parsed { symbols: self.known.interner.symbols, ..self.parsed };
        parsed.files.iter_mut().for_each(|file| file.stats.aged_lines.sort_unstable());
        parsed.problems.sort();
        parsed.problems.dedup();
        (parsed, self.observations)
    }
}

impl<'p> Parser<'p> {
    pub fn new(patterns: &'p Patterns, secrets: Secrets) -> Parser<'p> {
        Parser { patterns, secrets, gathered: Mutex::default() }
    }

    pub fn finish(self) -> (Parsed, Observations) {
        self.gathered.into_inner().unwrap_or_else(PoisonError::into_inner).finish(self.secrets)
    }

    fn lock(&self) -> MutexGuard<'_, Gathered> {
        self.gathered.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// What the piece says, and the objects in it that a whole gather's would supersede.
    fn parse(&self, member: &Member, piece: Piece<'_>) -> Reading {
        let mut batch = Batch::new(self.secrets);
        match (piece, &member.role) {
            (Piece::Lines(chunk), Role::Journal) => return self.text(member, &chunk),
            (Piece::Lines(chunk), Role::AuditLog) => audit::read(&chunk, &mut batch),
            (Piece::Lines(chunk), _) => journal::read_other_log(&chunk, member, self.patterns, &mut batch),
            (Piece::Tail(text, before), Role::ContainerLog(log)) => {
                batch.text.before = Some(before);
                batch.stats.ends_mid_line = text.ends_with(['\0', '\u{fffd}']);
                last_error::read(text, 0, log, &mut batch)
            }
            (Piece::Tail(..), _) => {}
            (Piece::Whole(text), Role::KernelLog) => kernel::read_dmesg(text, 0, &mut batch),
            (Piece::Whole(text), Role::Alerts) => self.answer(member, text, alerts::read(text, &mut batch)),
            (Piece::Whole(text), Role::EtcdInfo) => {
                self.answer(member, text, etcd_info::read(text, &mut batch))
            }
            (Piece::Whole(text), Role::Timestamp) => dates::read_timestamp(text, &mut batch),
            (Piece::Whole(text), Role::HostDate { utc }) => dates::read_host_date(text, *utc, &mut batch),
            (Piece::Whole(text), Role::ObjectsOrJournal) => return self.objects_or_text(member, text),
            (Piece::Whole(text), _) => {
                batch = self.objects(member, text).unwrap_or_else(|error| self.unparsed(member, &error))
            }
        }
        Reading { batch, pasted: None }
    }

    fn text(&self, member: &Member, chunk: &Chunk<'_>) -> Reading {
        let mut batch = Batch::new(self.secrets);
        let pasted = journal::read(chunk, member, self.patterns, &mut batch);
        Reading { batch, pasted }
    }

    /// A paste may only look like objects.
    fn objects_or_text(&self, member: &Member, text: &str) -> Reading {
        let error = match (!sniff::is_paste(text)).then(|| self.objects(member, text)) {
            Some(Ok(batch)) if batch.stats.objects > 0 || member.is_promised => {
                return Reading { batch, pasted: None };
            }
            Some(Err(limit @ tree::Error::Limit(_))) => {
                return Reading { batch: self.unparsed(member, &limit), pasted: None };
            }
            outcome => outcome.and_then(Result::err),
        };
        // A gather has many documents of other kinds. They are no logs.
        if error.is_none() && !member.is_named && !sniff::is_paste(text) && !sniff::is_fragment(text) {
            return Reading { batch: Batch::default(), pasted: None };
        }
        let reading = self.text(member, &Chunk::whole(text));
        let is_mended = reading.pasted.is_some() && reading.batch.stats.pasted_objects == 0;
        if let Some(error) = error.filter(|_| reading.batch.stats.entries == 0 && !is_mended) {
            self.unparsed(member, &error);
        }
        reading
    }

    /// When the server that a gather asks is down, the file is empty or holds an error in words.
    fn answer(&self, member: &Member, text: &str, result: serde_json::Result<()>) {
        match result {
            Ok(()) => {}
            Err(error) if text.trim_start().starts_with(['{', '[']) => {
                self.unparsed(member, &tree::Error::Syntax { format: "JSON", line: error.line() });
            }
            Err(_) => self.problem(member.problem("holds no answer".to_owned(), Loss::Empty)),
        }
    }

    fn unparsed(&self, member: &Member, error: &tree::Error) -> Batch {
        let loss = if matches!(error, tree::Error::Limit(_)) { Loss::Unknown } else { Loss::Member };
        self.problem(member.problem(error.to_string(), loss));
        Batch::default()
    }

    fn objects(&self, member: &Member, text: &str) -> Result<Batch, tree::Error> {
        let (mut batch, shape) = objects::read(text, self.secrets)?;
        let problem = match shape {
            FileShape::Whole => None,
            FileShape::Cut => Some(("is cut short: a list or an object is incomplete", Loss::Member)),
            // A support bundle has a list for every namespace.
            FileShape::NoObject if matches!(text.trim(), "[]" | "null") => None,
            FileShape::NoObject => Some(("holds no object", Loss::Empty)),
        };
        if let Some((message, loss)) = problem.filter(|_| member.is_promised) {
            self.problem(member.problem(message.to_owned(), loss));
        }
        let listed = input::whole_list(&member.path).filter(|_| shape == FileShape::Whole);
        batch.extras.objects.lists.extend(listed);
        batch.stats.ends_mid_line = shape == FileShape::Whole && !text.ends_with(['\n', '}', ']']);
        batch.stats.garbled = u64::from(text.ends_with('\0'));
        Ok(batch)
    }

    fn keep(&self, member: &Arc<Member>, mut batch: Batch, is_provisional: bool) {
        let packed = batch.pack();
        let mut gathered = self.lock();
        if is_provisional {
            gathered.provisional.push((Arc::clone(member), batch, packed));
        } else {
            gathered.merge(member, batch, packed);
        }
    }
}

impl Sink for Parser<'_> {
    fn recognise(&self, head: &str) -> Option<Role> {
        recognise(head)
    }

    fn is_node_log(&self, text: &str) -> bool {
        sniff::has_node_wording(text)
    }

    fn accept(&self, member: &Arc<Member>, piece: Piece<'_>) {
        if let (Piece::Whole(text), Role::SavedReport) = (&piece, &member.role) {
            return self.lock().parsed.saved_reports.push((member.input, (*text).to_owned()));
        }
        if matches!(piece, Piece::Tail(..)) {
            self.lock().parsed.container_logs.push(Arc::clone(member));
        }
        let Reading { mut batch, pasted } = self.parse(member, piece);
        // Prose around objects is not a log that went unread.
        if (pasted.is_some()
            || !batch.extras.clues.is_empty()
            || member.role == Role::ObjectsOrJournal && batch.stats.prose == 1)
            && batch.stats.entries == 0
        {
            batch.stats.prose = 0;
        }
        if !batch.is_empty() || member.is_promised {
            self.keep(member, batch, member.is_of_bundle);
        }
        if let Some(pasted) = pasted {
            self.lock().pastes.push((Arc::clone(member), pasted));
        }
    }

    fn problem(&self, problem: Problem) {
        self.lock().parsed.problems.push(problem);
    }
}

/// Whether a source claims a log that is no journal.
pub fn is_read_whole(member: &Member) -> bool {
    sources::of_member(member).is_some()
}
