//! Remembers what each recent message came to. Two lines in five repeat one from the same minute word for word,
//! and counting such an echo in place of reading it saves 6% of a journal's instructions.

use std::hash::{BuildHasher, Hash};

use arrayvec::ArrayVec;
use foldhash::quality::RandomState;

use super::raw::Outcome;

const SLOTS: usize = 1 << 10;

/// The places, among a piece's observations, of those that one line gave. Few lines give more.
pub type Recorded = ArrayVec<u32, 3>;

/// A hash of a message and its writer, with a seed that no input can know.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Key(u64);

pub struct Echo {
    pub key: Key,
    pub outcome: Outcome,
    pub recorded: Recorded,
}

/// A message takes the place of whichever had its slot.
#[derive(Default)]
pub struct Echoes {
    slots: Vec<Option<Echo>>,
    hasher: RandomState,
}

impl Echoes {
    #[inline(always)]
    pub fn key(&self, message: impl Hash) -> Key {
        Key(self.hasher.hash_one(message))
    }

    #[inline(always)]
    pub fn get(&self, key: Key) -> Option<&Echo> {
        self.slots.get(key.0 as usize % SLOTS)?.as_ref().filter(|echo| echo.key == key)
    }

    #[inline(always)]
    pub fn remember(&mut self, echo: Echo) {
        if self.slots.is_empty() {
            self.slots.resize_with(SLOTS, || None);
        }
        let slot = echo.key.0 as usize % SLOTS;
        self.slots[slot] = Some(echo);
    }
}
