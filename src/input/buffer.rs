//! Reused buffers. Their fixed room is what holds the reader back when parsing is slower.

use std::io::{self, Read};
use std::sync::{Condvar, Mutex, PoisonError};

/// A buffer that grew past this is freed on return.
const KEPT_BYTES: usize = 3 << 19;
const FIRST_BYTES: usize = 64 << 10;
/// Most of a gather's files fit in `FIRST_BYTES`. This many take the room of one full buffer.
const SMALL_PER_FULL: usize = 32;
/// A header may lie, so no more than this is set aside on its word.
const TRUSTED_BYTES: u64 = 32 << 20;

pub struct Pool {
    spare: Mutex<Spare>,
    returned: Condvar,
}

struct Spare {
    /// How many more small buffers may be lent.
    room: usize,
    full: Vec<Vec<u8>>,
}

pub struct Buffer<'p> {
    /// Always initialised, so that refilling costs no zeroing.
    space: Vec<u8>,
    filled: usize,
    /// With the room that it takes there.
    home: Option<(&'p Pool, usize)>,
}

impl Pool {
    pub fn new(full_buffers: usize) -> Pool {
        let spare = Spare { room: full_buffers * SMALL_PER_FULL, full: Vec::new() };
        Pool { spare: Mutex::new(spare), returned: Condvar::new() }
    }

    /// Waits for room for a buffer that is likely to hold `bytes`. Workers make room, so a worker must not call this.
    pub fn take(&self, bytes: Option<u64>) -> Buffer<'_> {
        let is_small = bytes.is_some_and(|bytes| bytes < FIRST_BYTES as u64);
        let room = if is_small { 1 } else { SMALL_PER_FULL };
        let spare = self.spare.lock().unwrap_or_else(PoisonError::into_inner);
        let mut spare = self
            .returned
            .wait_while(spare, |spare| spare.room < room)
            .unwrap_or_else(PoisonError::into_inner);
        spare.room -= room;
        let space = if is_small { Vec::new() } else { spare.full.pop().unwrap_or_default() };
        drop(spare);
        let mut buffer = Buffer { space, filled: 0, home: Some((self, room)) };
        // The byte past the end is where a read finds that there is no more.
        buffer.grow(bytes.map_or(0, |bytes| bytes.min(TRUSTED_BYTES) as usize + 1));
        buffer
    }
}

impl Buffer<'_> {
    pub fn unpooled() -> Buffer<'static> {
        Buffer { space: Vec::new(), filled: 0, home: None }
    }

    pub fn bytes(&self) -> &[u8] {
        &self.space[..self.filled]
    }

    pub fn bytes_mut(&mut self) -> &mut [u8] {
        &mut self.space[..self.filled]
    }

    pub fn push(&mut self, bytes: &[u8]) {
        let end = self.filled + bytes.len();
        self.grow(end);
        self.space[self.filled..end].copy_from_slice(bytes);
        self.filled = end;
    }

    /// Keeps only the last `count` bytes.
    pub fn keep_last(&mut self, count: usize) {
        let start = self.filled.saturating_sub(count);
        self.space.copy_within(start..self.filled, 0);
        self.filled -= start;
    }

    /// Reads until it holds `wanted` bytes, and says whether the reader ended first.
    /// What arrived before an error is kept.
    pub fn fill(&mut self, reader: &mut dyn Read, wanted: usize) -> io::Result<bool> {
        while self.filled < wanted {
            if self.filled == self.space.len() {
                self.grow((self.filled * 2).max(FIRST_BYTES).min(wanted));
            }
            let end = wanted.min(self.space.len());
            match reader.read(&mut self.space[self.filled..end]) {
                Ok(0) => return Ok(true),
                Ok(count) => self.filled += count,
                Err(error) if error.kind() == io::ErrorKind::Interrupted => {}
                Err(error) => return Err(error),
            }
        }
        Ok(false)
    }

    fn grow(&mut self, size: usize) {
        if size > self.space.len() {
            self.space.reserve_exact(size - self.space.len());
            self.space.resize(size, 0);
        }
    }
}

impl Drop for Buffer<'_> {
    fn drop(&mut self) {
        let Some((pool, room)) = self.home else { return };
        let mut spare = pool.spare.lock().unwrap_or_else(PoisonError::into_inner);
        spare.room += room;
        if room == SMALL_PER_FULL && self.space.len() <= KEPT_BYTES {
            spare.full.push(std::mem::take(&mut self.space));
        }
        pool.returned.notify_one();
    }
}

/// Goes on where filling a buffer stopped, with the error that stopped it, if one did.
pub struct Resumed<'r> {
    pub failure: Option<io::Error>,
    pub reader: &'r mut dyn Read,
}

impl Read for Resumed<'_> {
    fn read(&mut self, into: &mut [u8]) -> io::Result<usize> {
        self.failure.take().map_or_else(|| self.reader.read(into), Err)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_buffer_holds_more_than_it_was_taken_for_and_gives_its_room_back() {
        let pool = Pool::new(2);
        let mut buffers: Vec<Buffer<'_>> = (0..SMALL_PER_FULL).map(|_| pool.take(Some(3))).collect();
        buffers.push(pool.take(Some(u64::MAX)));
        assert_eq!(pool.spare.lock().unwrap().room, 0);
        assert!(buffers[0].fill(&mut &b"longer than three"[..], usize::MAX).unwrap());
        assert_eq!(buffers[0].bytes(), b"longer than three");
        drop(buffers);
        assert_eq!(pool.spare.lock().unwrap().room, 2 * SMALL_PER_FULL);
    }
}
