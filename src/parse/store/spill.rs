//! Keeps bytes that are seldom wanted again: the first in memory, and the rest in a temporary file with no name.

use std::borrow::Cow;
use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::sync::{Mutex, PoisonError};

/// An ordinary gather needs less, and so never touches the disk.
const HELD_BYTES: usize = 4 << 20;

pub struct Spill {
    /// How much more it holds in memory.
    room: usize,
    file: Option<Mutex<File>>,
    open: fn() -> io::Result<File>,
}

pub enum Stored {
    Held(Box<[u8]>),
    Filed { at: u64, length: usize },
}

impl Default for Spill {
    fn default() -> Spill {
        Spill { room: HELD_BYTES, file: None, open: tempfile::tempfile }
    }
}

impl Spill {
    /// What the disk does not take stays in memory.
    pub fn put(&mut self, bytes: &[u8]) -> Stored {
        if bytes.len() > self.room
            && let Ok(at) = self.append(bytes)
        {
            return Stored::Filed { at, length: bytes.len() };
        }
        self.room = self.room.saturating_sub(bytes.len());
        Stored::Held(bytes.into())
    }

    fn append(&mut self, bytes: &[u8]) -> io::Result<u64> {
        let file = match &mut self.file {
            Some(file) => file,
            none => none.insert(Mutex::new((self.open)()?)),
        };
        let file = file.get_mut().unwrap_or_else(PoisonError::into_inner);
        let at = file.seek(SeekFrom::End(0))?;
        file.write_all(bytes).map(|()| at)
    }

    pub fn get<'s>(&self, shelved: &'s Stored) -> io::Result<Cow<'s, [u8]>> {
        let (at, mut bytes) = match shelved {
            Stored::Held(bytes) => return Ok(Cow::Borrowed(bytes)),
            Stored::Filed { at, length } => (*at, vec![0; *length]),
        };
        let file = self.file.as_ref().ok_or(io::ErrorKind::NotFound)?;
        let mut file = file.lock().unwrap_or_else(PoisonError::into_inner);
        file.seek(SeekFrom::Start(at))?;
        file.read_exact(&mut bytes).map(|()| Cow::Owned(bytes))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Puts ten things on a spill with room for three, and says how many went to the file.
    fn filed_with(open: fn() -> io::Result<File>) -> usize {
        let mut spill = Spill { room: 30, file: None, open };
        let shelved: Vec<Stored> = (0..10).map(|byte| spill.put(&[byte; 10])).collect();
        for (byte, shelved) in shelved.iter().enumerate().rev() {
            assert_eq!(*spill.get(shelved).unwrap(), [byte as u8; 10]);
        }
        shelved.iter().filter(|shelved| matches!(shelved, Stored::Filed { .. })).count()
    }

    #[test]
    fn what_has_no_room_comes_back_from_the_file() {
        assert_eq!(filed_with(tempfile::tempfile), 7);
    }

    #[test]
    fn nothing_is_lost_if_the_file_cannot_be_made_or_written() {
        assert_eq!(filed_with(|| Err(io::ErrorKind::PermissionDenied.into())), 0);
        assert_eq!(filed_with(|| File::open(std::env::current_exe()?)), 0);
    }
}
