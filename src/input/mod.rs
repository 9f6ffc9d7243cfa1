//! Stage 1: turns paths, streams and URLs into classified members, handed over in pieces.
//!
//! Only this stage knows containers, compression and layouts. It writes nothing to disk but unnamed
//! temporary files, and follows no link that it finds inside an input.

mod archive;
mod buffer;
mod classify;
mod compression;
mod leaf;
pub mod limits;
mod region;
#[cfg(feature = "fetch")]
mod remote;
mod source;
#[cfg(test)]
mod tests;
mod walk;

use std::ops::Range;
use std::sync::Arc;
use std::sync::atomic::AtomicU64;

pub use classify::{ContainerLog, MachineFolder, Role};
pub use region::Region;
pub use source::Input;

use crate::error::Error;

/// One file of an input.
#[derive(Debug)]
pub struct Member {
    pub input: usize,
    /// The path that citations give.
    pub path: String,
    pub role: Role,
    /// Set where the layout says that the file holds one machine's lines.
    pub machine: Option<MachineFolder>,
}

/// A part of a member that can be parsed without any other.
pub enum Piece<'a> {
    Lines(Chunk<'a>),
    Whole(&'a [u8]),
    /// The last whole lines of a container's log.
    Tail(&'a [u8], LinesBefore),
}

/// Whole lines. Those outside `own` belong to the neighbouring chunks and are there as context.
pub struct Chunk<'a> {
    pub bytes: &'a [u8],
    pub own: Range<usize>,
    /// How many lines of the member come before `own`.
    pub lines_before: u64,
}

impl<'a> Chunk<'a> {
    /// A whole member, or the start of one.
    pub fn whole(bytes: &'a [u8]) -> Chunk<'a> {
        Chunk { bytes, own: 0..bytes.len(), lines_before: 0 }
    }
}

/// How many lines precede a tail.
#[derive(Clone, Debug)]
pub enum LinesBefore {
    Counted(u64),
    /// The bytes that were sought past. They are counted only if a line of the tail is cited.
    Uncounted(Region),
}

/// Something that could not be read.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Problem {
    pub input: usize,
    pub path: String,
    pub message: String,
    /// A container is damaged or a limit was reached, so the result is incomplete.
    pub incomplete: bool,
}

/// Receives what is read, from several threads and in no set order.
pub trait Sink: Sync {
    /// The role of a member whose path says nothing, judged by its first bytes.
    fn recognise(&self, head: &[u8]) -> Option<Role>;
    fn accept(&self, member: &Arc<Member>, piece: Piece<'_>);
    fn problem(&self, problem: Problem);
}

/// How to read.
#[derive(Clone, Debug)]
pub struct Reading {
    /// Hand over every log in full, not only the tails of containers' logs.
    pub every_log: bool,
    pub chunk_bytes: usize,
    /// Counts the bytes taken from the inputs.
    pub progress: Arc<AtomicU64>,
    /// The address of Google Cloud Storage, or of what stands in for it.
    pub storage_url: String,
}

pub const DEFAULT_STORAGE_URL: &str = "https://storage.googleapis.com";

impl Default for Reading {
    fn default() -> Reading {
        Reading {
            every_log: false,
            chunk_bytes: 1 << 20,
            progress: Arc::default(),
            storage_url: DEFAULT_STORAGE_URL.to_owned(),
        }
    }
}

/// Reads the inputs once. The calling thread reads; `pool` runs the sink.
pub fn read(
    inputs: &[Input],
    reading: &Reading,
    pool: &rayon::ThreadPool,
    sink: &dyn Sink,
) -> Result<(), Error> {
    inputs.iter().try_for_each(Input::check_exists)?;
    let buffers = buffer::Pool::new(pool.current_num_threads() * 2 + 6);
    for (index, input) in inputs.iter().enumerate() {
        let meter = limits::Meter::new(Arc::clone(&reading.progress));
        let context = walk::Context { input: index, reading, sink, buffers: &buffers, meter: &meter };
        pool.in_place_scope(|scope| input.read(walk::Walker::new(&context, scope)))?;
    }
    Ok(())
}
