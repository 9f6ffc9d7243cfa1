//! Cuts an unpacked member into the pieces that its role calls for.

use std::io::{self, Read};
use std::sync::Arc;

use super::buffer::{Buffer, Resumed};
use super::classify::{self, Handling};
use super::limits::{self, Limit};
use super::region::count_lines;
use super::walk::{Entry, Walker};
use super::{Chunk, LinesBefore, Piece, Region, text};
use crate::model::{ContainerLog, Loss, Member, Role};

/// Whole lines within this distance of a chunk's own come with it, before and after.
pub const CONTEXT_BYTES: usize = 64 << 10;
const SNIFF_BYTES: usize = 64 << 10;
/// How far into a file in a folder the first line of a node's log is sought.
const PREAMBLE_BYTES: usize = 8 << 20;
const TAIL_BYTES: usize = 64 << 10;
/// The reader parses a larger object file itself, so that few are ever held at once.
const QUEUED_OBJECT_BYTES: usize = 32 << 20;

impl Walker<'_, '_> {
    pub fn leaf(
        self,
        entry: &Entry,
        head: &[u8],
        reader: &mut dyn Read,
        region: Option<&Region>,
    ) -> io::Result<()> {
        if head.is_empty()
            && (entry.is_promised()
                || (entry.handling == Handling::Sniff && classify::looks_like_node_log(&entry.path)))
        {
            self.problem(entry, "is empty".to_owned(), Loss::Empty);
            return Ok(());
        }
        // A file can be read from its middle only if it is stored as it is read.
        let region = region.filter(|_| encoding_rs::Encoding::for_bom(head).is_none());
        self.utf8(entry, &mut text::decoder(reader), region)
    }

    fn utf8(self, entry: &Entry, reader: &mut dyn Read, region: Option<&Region>) -> io::Result<()> {
        if let Some(is_chosen) = &self.context.reading.only {
            let member = self.member(entry, Role::OtherLog);
            return if is_chosen(&entry.path) { self.chunks(&member, entry.size, reader) } else { Ok(()) };
        }
        if let Handling::Read(role) = &entry.handling {
            let member = self.member(entry, role.clone());
            // A container's log that is named alone may be a kubelet's, as in a cluster that runs in containers.
            if !entry.is_input || (self.context.reading.claims)(&member) {
                return self.pieces(member, entry.size, reader, region);
            }
        }
        let mut head = Buffer::unpooled();
        let mut sniffed = head.fill(reader, SNIFF_BYTES);
        let reader: &mut dyn Read = if text::has_only_returns(head.bytes()) {
            text::returns_to_newlines(head.bytes_mut());
            &mut text::Newlines(reader)
        } else {
            reader
        };
        let searched = self.context.reading.every_log && classify::looks_like_log(&entry.path);
        // What the user points at is read whole: its first log line may follow any amount of prose.
        let fallback = match entry.is_input {
            true if classify::looks_like_objects(&entry.path) => Some(Role::ObjectsOrJournal),
            true => Some(Role::Journal),
            false => None,
        };
        let recognised = self
            .context
            .sink
            .recognise(&text::of(head.bytes()))
            .filter(|role| entry.is_input || *role != Role::SavedReport);
        let past_preamble = || {
            let is_open = classify::may_be_log(&entry.path);
            while is_open && matches!(sniffed, Ok(false)) && head.bytes().len() < PREAMBLE_BYTES {
                let seen = line_start_before(head.bytes(), head.bytes().len());
                sniffed = head.fill(reader, 2 * head.bytes().len());
                if self.context.sink.is_node_log(&text::of(&head.bytes()[seen..])) {
                    return Some(Role::Journal);
                }
            }
            None
        };
        let Some(role) =
            recognised.or(fallback).or_else(past_preamble).or(searched.then_some(Role::OtherLog))
        else {
            if classify::looks_like_node_log(&entry.path) && !head.bytes().is_empty() {
                self.problem(
                    entry,
                    "is named like a node's log, but was skipped because its first lines are in no known format"
                        .to_owned(),
                    Loss::Skipped,
                );
            }
            return sniffed.map(drop);
        };
        let mut rest = Resumed { failure: sniffed.err(), reader };
        self.pieces(self.member(entry, role), entry.size, &mut head.bytes().chain(&mut rest), None)
    }

    fn pieces(
        self,
        member: Arc<Member>,
        size: Option<u64>,
        reader: &mut dyn Read,
        region: Option<&Region>,
    ) -> io::Result<()> {
        match member.role {
            Role::Objects
            | Role::ObjectsOrJournal
            | Role::Timestamp
            | Role::HostDate { .. }
            | Role::KernelLog
            | Role::Alerts
            | Role::EtcdInfo
            | Role::SavedReport => self.whole(member, size, reader),
            Role::Journal | Role::OtherLog | Role::AuditLog => self.chunks(&member, size, reader),
            Role::ContainerLog(ContainerLog { rotated: true, .. }) => self.chunks(&member, size, reader),
            Role::ContainerLog(_) if !self.reads_whole(&member) => self.tail(member, size, reader, region),
            Role::ContainerLog(_) => {
                let mut tee =
                    Tee { reader, tail: Tail { kept: Buffer::unpooled(), dropped_lines: 0, is_cut: false } };
                self.chunks(&member, size, &mut tee)?;
                self.send_tail(member, tee.tail);
                Ok(())
            }
        }
    }

    fn whole(self, member: Arc<Member>, size: Option<u64>, reader: &mut dyn Read) -> io::Result<()> {
        let mut buffer = self.buffer(size);
        // Half an object could give a false status, so a file that fails is dropped whole.
        let ended =
            buffer.fill(reader, limits::OBJECT_FILE_BYTES + 1).map_err(|error| match error.kind() {
                io::ErrorKind::UnexpectedEof => io::Error::other("it is truncated, so none of it was used"),
                _ => error,
            })?;
        if !ended {
            return Err(Limit::ObjectFile.into());
        }
        self.context.meter.add_lines(count_lines(buffer.bytes()))?;
        let is_large = buffer.bytes().len() > QUEUED_OBJECT_BYTES;
        let context = self.context;
        let parse = move || context.accept(&member, Piece::Whole(&text::of(buffer.bytes())));
        if is_large {
            parse()
        } else {
            self.on_worker(move |_| parse())
        }
        Ok(())
    }

    fn chunks(self, member: &Arc<Member>, size: Option<u64>, reader: &mut dyn Read) -> io::Result<()> {
        let chunk_bytes = self.context.reading.chunk_bytes;
        let mut wanted = chunk_bytes + CONTEXT_BYTES;
        let (mut buffer, mut start, mut lines_before) =
            (self.buffer(size.map(|size| size.min(wanted as u64))), 0, 0);
        loop {
            let filled = buffer.fill(reader, start + wanted);
            let bytes = buffer.bytes();
            let whole_lines = line_start_before(bytes, bytes.len());
            let (end, context_end) = match filled {
                Ok(true) => (bytes.len(), bytes.len()),
                Ok(false) => (line_start_before(bytes, bytes.len() - CONTEXT_BYTES), whole_lines),
                Err(_) => (whole_lines, whole_lines),
            };
            let is_last = !matches!(filled, Ok(false));
            if end <= start {
                if is_last {
                    return filled.map(drop);
                }
                if wanted >= limits::LINE_BYTES + CONTEXT_BYTES {
                    return Err(Limit::Line.into());
                }
                wanted = (wanted * 2).min(limits::LINE_BYTES + CONTEXT_BYTES);
                continue;
            }
            let own = start..end;
            let lines = count_lines(&bytes[own.clone()]);
            self.context.meter.add_lines(lines)?;
            let mut next = if is_last { Buffer::unpooled() } else { self.buffer(None) };
            if !is_last {
                let carried = line_start_after(bytes, end.saturating_sub(CONTEXT_BYTES));
                next.push(&bytes[carried..]);
                (start, wanted) = (end - carried, chunk_bytes + CONTEXT_BYTES);
            }
            let (member, full) = (Arc::clone(member), std::mem::replace(&mut buffer, next));
            self.on_worker(move |walker| {
                let bytes = &full.bytes()[..context_end];
                let text = text::of(bytes);
                let chunk = Chunk { own: text::same_lines(bytes, own, &text), text: &text, lines_before };
                walker.context.accept(&member, Piece::Lines(chunk));
            });
            if is_last {
                return filled.map(drop);
            }
            lines_before += lines;
        }
    }

    fn tail(
        self,
        member: Arc<Member>,
        size: Option<u64>,
        reader: &mut dyn Read,
        region: Option<&Region>,
    ) -> io::Result<()> {
        let kept = self.buffer(size.map(|size| size.min(TAIL_BYTES as u64)));
        let mut tail = Tail { kept, dropped_lines: 0, is_cut: false };
        if let Some(region) = region.filter(|region| region.length > TAIL_BYTES as u64) {
            let skipped = region.length - TAIL_BYTES as u64;
            tail.kept.fill(&mut region.part(skipped, TAIL_BYTES as u64).open()?, TAIL_BYTES)?;
            let bytes = tail.kept.bytes();
            let first = line_start_after(bytes, 1);
            let before = LinesBefore::Uncounted(region.part(0, skipped + first as u64));
            self.context.accept(&member, Piece::Tail(&text::of(&bytes[first..]), before));
            return Ok(());
        }
        while !tail.kept.fill(reader, 8 * TAIL_BYTES)? {
            tail.trim();
        }
        self.send_tail(member, tail);
        Ok(())
    }
}

impl<'a> Walker<'_, 'a> {
    fn send_tail(self, member: Arc<Member>, mut tail: Tail<'a>) {
        self.on_worker(move |walker| {
            tail.trim();
            let bytes = tail.kept.bytes();
            let first = if tail.is_cut { line_start_after(bytes, 1) } else { 0 };
            let before = LinesBefore::Counted(tail.dropped_lines + count_lines(&bytes[..first]));
            walker.context.accept(&member, Piece::Tail(&text::of(&bytes[first..]), before));
        });
    }
}

/// The start of the line that holds position `at`.
fn line_start_before(bytes: &[u8], at: usize) -> usize {
    memchr::memrchr(b'\n', &bytes[..at]).map_or(0, |newline| newline + 1)
}

/// The first start of a line at or after position `at`.
fn line_start_after(bytes: &[u8], at: usize) -> usize {
    if at == 0 {
        return 0;
    }
    let newline = bytes.get(at - 1..).and_then(|rest| memchr::memchr(b'\n', rest));
    newline.map_or(bytes.len(), |newline| at + newline)
}

struct Tail<'a> {
    kept: Buffer<'a>,
    dropped_lines: u64,
    is_cut: bool,
}

impl Tail<'_> {
    fn trim(&mut self) {
        let excess = self.kept.bytes().len().saturating_sub(TAIL_BYTES);
        self.dropped_lines += count_lines(&self.kept.bytes()[..excess]);
        self.is_cut |= excess > 0;
        self.kept.keep_last(TAIL_BYTES);
    }
}

/// Keeps the tail of what passes through.
struct Tee<'r> {
    reader: &'r mut dyn Read,
    tail: Tail<'static>,
}

impl Read for Tee<'_> {
    fn read(&mut self, into: &mut [u8]) -> io::Result<usize> {
        let count = self.reader.read(into)?;
        self.tail.kept.push(&into[..count]);
        if self.tail.kept.bytes().len() > 2 * TAIL_BYTES {
            self.tail.trim();
        }
        Ok(count)
    }
}
