//! Peels the layers off a member, and decides which thread does the work.

use std::borrow::Cow;
use std::io::{self, Read};
use std::sync::Arc;

use super::buffer::Resumed;
use super::buffer::{Buffer, Pool};
use super::classify::{self, Handling};
use super::compression::{HEAD_BYTES, Packing};
use super::limits::{self, Limit, Meter};
use super::{Chunk, Piece, Reading, Region, Sink, text};
use crate::model::{ContainerLog, Loss, Member, Role};

/// A file or a compressed member up to this size goes to one worker whole.
const WORKER_BYTES: u64 = 4 << 20;

/// OpenShift CI replaces a file in which it finds a secret with this.
const WITHHELD: &str = "This file contained potentially sensitive information";
const JOIN: &str = "join the parts, as with `cat PARTS | mustread -`";

fn is_binary(head: &[u8]) -> bool {
    head.iter().any(|byte| *byte < 8)
}

pub struct Context<'a> {
    pub input: usize,
    pub reading: &'a Reading,
    pub sink: &'a dyn Sink,
    pub buffers: &'a Pool,
    pub meter: &'a Meter,
}

impl Context<'_> {
    /// Hands a piece over. Only here are the lines of a private key seen together.
    pub fn accept(&self, member: &Arc<Member>, piece: Piece<'_>) {
        let (Piece::Lines(Chunk { text, .. }) | Piece::Whole(text) | Piece::Tail(text, _)) = piece;
        let Cow::Owned(masked) = self.reading.secrets.before_splitting(text) else {
            return self.sink.accept(member, piece);
        };
        let piece = match piece {
            Piece::Lines(chunk) => {
                let own = text::same_lines(text.as_bytes(), chunk.own, &masked);
                Piece::Lines(Chunk { text: &masked, own, lines_before: chunk.lines_before })
            }
            Piece::Whole(_) => Piece::Whole(&masked),
            Piece::Tail(_, before) => Piece::Tail(&masked, before),
        };
        self.sink.accept(member, piece);
    }
}

#[derive(Clone, Copy)]
pub struct Walker<'s, 'a> {
    pub context: &'a Context<'a>,
    /// Absent on a worker, which does everything itself.
    scope: Option<&'s rayon::Scope<'a>>,
}

/// A member that has not been opened yet.
#[derive(Clone)]
pub struct Entry {
    pub path: String,
    pub handling: Handling,
    /// The path with the folders above the input, which the layout may need.
    layout_path: String,
    pub size: Option<u64>,
    layers: usize,
    /// It is an input itself, not something found in one.
    pub is_input: bool,
}

/// Why a member was not read to its end.
pub enum Fault {
    /// Only this member's content is lost.
    Content(io::Error),
    /// An archive is damaged, so what else is lost is unknown.
    Container(io::Error),
}

impl Entry {
    pub fn input(path: &str) -> Entry {
        let handling = match classify::classify(path) {
            named @ Handling::Read(Role::ContainerLog(_)) => named,
            _ => Handling::Sniff,
        };
        Entry { handling, is_input: true, ..Entry::below("", path, None) }
    }

    pub fn below(folder: &str, path: &str, size: Option<u64>) -> Entry {
        let layout_path = format!("{folder}/{path}");
        let handling = classify::classify(&layout_path);
        Entry { path: path.to_owned(), handling, layout_path, size, layers: 0, is_input: false }
    }

    pub fn is_promised(&self) -> bool {
        classify::is_promised(&self.layout_path)
    }

    pub fn member(&self, name: &str, size: u64) -> Entry {
        let name = name.strip_prefix("./").unwrap_or(name);
        let path = if self.is_input { name.to_owned() } else { format!("{}!/{name}", self.path) };
        Entry { layers: self.layers + 1, ..Entry::below("", &path, Some(size)) }
    }
}

impl<'s, 'a> Walker<'s, 'a> {
    pub fn new(context: &'a Context<'a>, scope: &'s rayon::Scope<'a>) -> Self {
        Walker { context, scope: Some(scope) }
    }

    pub fn wants(&self, entry: &Entry) -> bool {
        if let Some(is_chosen) = &self.context.reading.only {
            return is_chosen(&entry.path) || classify::looks_like_archive(&entry.path);
        }
        match &entry.handling {
            Handling::Skip => false,
            Handling::Read(
                role @ (Role::OtherLog | Role::ContainerLog(ContainerLog { rotated: true, .. })),
            ) => self.reads_whole(&self.member(entry, role.clone())),
            _ => entry.size != Some(0) || entry.is_promised() || classify::looks_like_node_log(&entry.path),
        }
    }

    pub fn reads_whole(&self, log: &Member) -> bool {
        self.context.reading.every_log || (self.context.reading.claims)(log)
    }

    /// Reads a member that can be opened at any time, on a worker unless it is large.
    pub fn region(self, entry: Entry, region: Region) {
        let tail_only = matches!(&entry.handling, Handling::Read(role @ Role::ContainerLog(_)) if !self.reads_whole(&self.member(&entry, role.clone())));
        let on_worker = !entry.is_input && (tail_only || region.length <= WORKER_BYTES);
        let read = move |walker: Walker<'_, 'a>| {
            let opened = region.open().map_err(Fault::Content);
            let result = opened
                .and_then(|file| walker.open(&entry, &mut walker.context.meter.stored(file), Some(&region)));
            walker.settle(&entry, result);
        };
        if on_worker { self.on_worker(read) } else { read(self) }
    }

    pub fn stream(self, entry: &Entry, reader: &mut dyn Read) {
        if entry.handling == Handling::Read(Role::Objects) && !self.member(entry, Role::Objects).is_of_bundle
        {
            self.context.meter.meet_objects();
        }
        self.settle(entry, self.open(entry, reader, None));
    }

    pub fn open(self, entry: &Entry, reader: &mut dyn Read, region: Option<&Region>) -> Result<(), Fault> {
        let mut head = Vec::with_capacity(HEAD_BYTES);
        reader.take(HEAD_BYTES as u64).read_to_end(&mut head).map_err(Fault::Content)?;
        let packing = Packing::of(&head);
        if packing != Packing::None && entry.layers >= limits::LAYERS {
            return Err(Fault::Container(Limit::Layers.into()));
        }
        let mut reader = head.as_slice().chain(reader);
        match packing {
            Packing::Compressed(_) if self.can_hand_over(entry) => self.hand_over(entry, &mut reader),
            Packing::None if entry.handling == Handling::Sniff && self.can_hand_over(entry) => {
                self.hand_over(entry, &mut reader)
            }

            Packing::Compressed(compression) => {
                let inner = Entry { layers: entry.layers + 1, size: None, ..entry.clone() };
                self.open(&inner, &mut self.context.meter.expanded(compression.decoder(reader)), None)
            }
            Packing::Tar => self.tar(entry, &mut reader, region).map_err(Fault::Container),
            Packing::Zip => self.zip(entry, &mut reader, region).map_err(Fault::Container),
            // An input of which nothing is read is an error, not an incomplete result.
            Packing::Foreign(name) => {
                self.problem(
                    entry,
                    format!("is packed as {name}, which mustread cannot read; unpack it first"),
                    if entry.is_input { Loss::Skipped } else { Loss::Unknown },
                );
                Ok(())
            }
            Packing::BinaryJournal => {
                let message = "is a binary journal, which mustread cannot read; convert it to text with `journalctl --file`";
                self.problem(entry, message.to_owned(), Loss::Skipped);
                Ok(())
            }
            Packing::None if head.starts_with(WITHHELD.as_bytes()) => {
                let loss = if entry.is_promised() { Loss::Empty } else { Loss::Withheld };
                self.problem(entry, "was withheld by CI because it may contain secrets".to_owned(), loss);
                Ok(())
            }
            Packing::None
                if entry.layers == 0 && classify::looks_like_part(&entry.path) && is_binary(&head) =>
            {
                self.problem(entry, format!("is a later part of a split archive; {JOIN}"), Loss::Skipped);
                Ok(())
            }
            Packing::None => self.leaf(entry, &head, &mut reader, region).map_err(Fault::Content),
        }
    }

    fn can_hand_over(self, entry: &Entry) -> bool {
        self.scope.is_some() && entry.size.is_some_and(|size| size <= WORKER_BYTES)
    }

    /// Leaves a small member to a worker, as unpacking or recognising it would hold the reader up.
    fn hand_over(self, entry: &Entry, reader: &mut dyn Read) -> Result<(), Fault> {
        let mut stored = self.buffer(entry.size);
        let (result, entry) = (stored.fill(reader, usize::MAX), entry.clone());
        let is_cut = result.is_err();
        self.on_worker(move |walker| {
            let failure = is_cut.then(|| io::ErrorKind::UnexpectedEof.into());
            walker.stream(&entry, &mut stored.bytes().chain(Resumed { failure, reader: &mut io::empty() }))
        });
        result.map(drop).map_err(Fault::Content)
    }

    pub fn settle(self, entry: &Entry, result: Result<(), Fault>) {
        let (error, is_container) = match result {
            Ok(()) => return,
            Err(Fault::Content(error)) => (error, entry.is_input),
            Err(Fault::Container(error)) => (error, true),
        };
        let limit = Limit::behind(&error);
        let message = match (limit, error.kind()) {
            (Some(limit), _) => format!("refused: {limit}"),
            (_, io::ErrorKind::UnexpectedEof) if classify::looks_like_part(&entry.path) => {
                format!("cut short: it looks like the first part of a split archive; {JOIN}")
            }
            (_, io::ErrorKind::UnexpectedEof) => "cut short; everything before the cut was read".to_owned(),
            (_, io::ErrorKind::InvalidData | io::ErrorKind::InvalidInput) => format!("corrupt: {error}"),
            _ => format!("could not be read to the end: {error}"),
        };
        self.problem(
            entry,
            message,
            if is_container || limit.is_some() { Loss::Unknown } else { Loss::Member },
        );
    }

    pub fn problem(self, entry: &Entry, message: String, loss: Loss) {
        self.context.sink.problem(self.member(entry, Role::OtherLog).problem(message, loss));
    }

    /// A link is never followed. That is worth a warning only where its name promises evidence.
    pub fn link(self, entry: &Entry) {
        let loss = if entry.is_promised() { Loss::Empty } else { Loss::Skipped };
        if entry.is_promised()
            || (entry.handling != Handling::Skip && classify::looks_like_node_log(&entry.path))
        {
            self.problem(entry, "is a link, and mustread does not follow links".to_owned(), loss);
        }
    }

    pub fn member(self, entry: &Entry, role: Role) -> Arc<Member> {
        Arc::new(Member {
            is_named: entry.is_input,
            ..classify::member(self.context.input, &entry.path, &entry.layout_path, role)
        })
    }

    /// For about so many bytes, if that is known.
    pub fn buffer(self, bytes: Option<u64>) -> Buffer<'a> {
        if self.scope.is_some() { self.context.buffers.take(bytes) } else { Buffer::unpooled() }
    }

    pub fn on_worker(self, work: impl FnOnce(Walker<'_, 'a>) + Send + 'a) {
        let context = self.context;
        match self.scope {
            Some(scope) => scope.spawn(move |_| work(Walker { context, scope: None })),
            None => work(self),
        }
    }
}
