//! Bytes that can be read again: a file in a folder, or a member of an uncompressed tar.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Read, Seek, SeekFrom, Take};
use std::path::Path;
use std::sync::Arc;

#[derive(Clone, Debug)]
pub struct Region {
    pub(super) file: Arc<Path>,
    pub(super) offset: u64,
    pub(super) length: u64,
}

impl Region {
    pub(super) fn whole(file: &Path, length: u64) -> Region {
        Region { file: file.into(), offset: 0, length }
    }

    pub(super) fn part(&self, offset: u64, length: u64) -> Region {
        Region { file: Arc::clone(&self.file), offset: self.offset.saturating_add(offset), length }
    }

    pub(super) fn open(&self) -> io::Result<Take<File>> {
        let mut file = File::open(&self.file)?;
        if self.offset > 0 {
            file.seek(SeekFrom::Start(self.offset))?;
        }
        Ok(file.take(self.length))
    }

    pub fn count_lines(&self) -> io::Result<u64> {
        let mut reader = BufReader::with_capacity(256 << 10, self.open()?);
        let mut lines = 0;
        loop {
            let bytes = reader.fill_buf()?;
            if bytes.is_empty() {
                let is_whole = reader.get_ref().limit() == 0;
                return if is_whole {
                    Ok(lines)
                } else {
                    Err(io::Error::other("the file became shorter while it was being read"))
                };
            }
            lines += count_lines(bytes);
            let length = bytes.len();
            reader.consume(length);
        }
    }
}

pub(super) fn count_lines(bytes: &[u8]) -> u64 {
    memchr::memchr_iter(b'\n', bytes).count() as u64
}
