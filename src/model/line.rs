//! Handles to the lines that may be cited.

use super::Problem;
use super::ids::FileId;
use super::member::Member;

/// A handle to a kept line.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
// Unaligned, it leaves no padding in the records that there are millions of.
#[repr(Rust, packed)] // With the other packed types, this saves 3% of the peak memory.
pub struct LineRef {
    pub block: u32,
    pub index: u32,
}

/// A value with the line that states it.
#[derive(Clone, Debug, PartialEq)]
pub struct Stated<T> {
    pub value: T,
    pub line: LineRef,
}

/// A resolved handle.
#[derive(Clone)]
pub struct Place {
    pub file: FileId,
    pub line: u64,
    pub text: String,
    /// It gives ages and no dates.
    pub is_aged: bool,
}

/// Turns handles back into lines. Only reports are given one, so no rule can make a citation up.
pub trait CitedLines: Sync {
    /// Each line's place. One whose file can no longer be read has none, as a citation is never guessed.
    fn resolve(&self, lines: &[LineRef]) -> Vec<Option<Place>>;
    fn member(&self, file: FileId) -> &Member;
    /// The files whose lines `resolve` has failed to give so far.
    fn losses(&self) -> Vec<Problem>;
}
