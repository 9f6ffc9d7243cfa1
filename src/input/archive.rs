//! Walks tar and zip archives, and notices when one is cut short.

use std::cell::Cell;
use std::fs::File;
use std::io::{self, BufRead, BufReader, Read, Seek, SeekFrom};

use super::Region;
use super::limits::{self, Limit};
use super::walk::{Entry, Fault, Walker};

const BLOCK: u64 = 512;

impl Walker<'_, '_> {
    pub fn tar(self, archive: &Entry, reader: &mut dyn Read, region: Option<&Region>) -> io::Result<()> {
        let bytes = match region {
            Some(region) => Bytes::File(
                BufReader::with_capacity(4 * BLOCK as usize, region.open()?.into_inner()),
                region.length,
            ),
            None => Bytes::Stream(BufReader::with_capacity(128 << 10, reader)),
        };
        let (position, allowance) = (Cell::new(0), Cell::new(0));
        let mut tar = tar::Archive::new(TarBytes { bytes, position: &position, allowance: &allowance });
        // This reads on to the very end: through joined archives, and past gzip's checksum.
        tar.set_ignore_zeros(true);
        let mut members = tar.entries_with_seek()?;
        let mut data_end = 0;
        loop {
            self.context.meter.check()?;
            // The crate holds a long name or a PAX header in memory, whatever its size.
            allowance.set(limits::TAR_HEADER_BYTES);
            let Some(member) = members.next() else { break };
            let mut member = member.map_err(tar_error)?;
            allowance.set(usize::MAX);
            let (kind, start, size) =
                (member.header().entry_type(), member.raw_file_position(), member.size());
            data_end = if kind.is_gnu_sparse() { start } else { start.saturating_add(size) };
            let entry = archive.member(&String::from_utf8_lossy(&member.path_bytes()), size);
            if kind.is_symlink() || kind.is_hard_link() {
                self.link(&entry);
            } else if self.wants(&entry) {
                match region {
                    Some(region) if kind.is_file() && data_end <= region.length => {
                        self.region(entry, region.part(start, size))
                    }
                    _ if kind.is_file() => self.stream(&entry, &mut Exactly(&mut member, size)),
                    _ if kind.is_gnu_sparse() => {
                        self.stream(&entry, &mut self.context.meter.expanded(&mut member))
                    }
                    _ => {}
                }
            }
        }
        let has_end_marker = position.get() / BLOCK > data_end.div_ceil(BLOCK);
        if !has_end_marker {
            return Err(io::ErrorKind::UnexpectedEof.into());
        }
        if is_more_than_padding(data_end, position.get()) {
            return Err(io::Error::new(
                io::ErrorKind::InvalidData,
                "it ends in zeros, as an interrupted download does; everything before them was read",
            ));
        }
        Ok(())
    }

    /// A zip's index is at its end, so a streamed one is first kept in an unnamed temporary file.
    pub fn zip(self, archive: &Entry, reader: &mut dyn Read, region: Option<&Region>) -> io::Result<()> {
        let (mut file, received) = match region.filter(|region| region.offset == 0) {
            Some(region) => {
                self.context.meter.add_stored(region.length);
                (File::open(&region.file)?, Ok(0))
            }
            None => {
                let mut file = tempfile::tempfile()?;
                let received = io::copy(reader, &mut file);
                (file, received)
            }
        };
        // An index that leaves out the start is not this zip's: it is that of a zip inside one that was cut.
        if let Some(mut zip) =
            zip::ZipArchive::new(BufReader::new(&file)).ok().filter(|zip| zip.offset() == 0)
        {
            for index in 0..zip.len() {
                self.context.meter.check()?;
                let name = zip.name_for_index(index).and_then(Result::ok).unwrap_or_default().into_owned();
                match zip.by_index(index) {
                    Ok(member) => self.zip_member(archive, member),
                    Err(error) => self.settle(&archive.member(&name, 0), Err(Fault::Container(error.into()))),
                }
            }
            return received.map(drop);
        }
        // With no index, each member's own header still leads to the next.
        file.rewind()?;
        let mut stream = BufReader::new(file);
        while let Ok(Some(member)) = zip::read::read_zipfile_from_stream(&mut stream) {
            self.context.meter.check()?;
            self.zip_member(archive, member);
        }
        received.and(Err(io::ErrorKind::UnexpectedEof.into()))
    }

    fn zip_member<R: Read>(self, archive: &Entry, mut member: zip::read::ZipFile<'_, R>) {
        let size = member.size();
        let entry = archive.member(&String::from_utf8_lossy(member.name_raw()), size);
        if member.is_symlink() {
            self.link(&entry);
        } else if member.is_file() && self.wants(&entry) {
            let mut content =
                Noted { reader: self.context.meter.expanded(Exactly(&mut member, size)), failed: false };
            let result = self.open(&entry, &mut content, None).map_err(|fault| match fault {
                Fault::Content(error) if content.failed => Fault::Container(error),
                other => other,
            });
            self.settle(&entry, result);
        }
    }
}

/// The crate's own errors quote raw header bytes and have no kind.
fn tar_error(error: io::Error) -> io::Error {
    if error.kind() != io::ErrorKind::Other || Limit::behind(&error).is_some() {
        error
    } else if ["entire block", "EOF", "no future member"].iter().any(|sign| error.to_string().contains(sign))
    {
        io::ErrorKind::UnexpectedEof.into()
    } else {
        io::Error::new(io::ErrorKind::InvalidData, "a tar header is damaged; everything before it was read")
    }
}

/// tar ends with two blocks of zeros, and fills its last record: twenty blocks, unless it was told otherwise.
fn is_more_than_padding(data_end: u64, length: u64) -> bool {
    const LARGEST_RECORD: u64 = 1 << 20;
    let record = (length & length.wrapping_neg()).clamp(20 * BLOCK, LARGEST_RECORD);
    length.saturating_sub(data_end.next_multiple_of(BLOCK)) >= record + 2 * BLOCK
}

/// Fails where a member is shorter or longer than its header says.
struct Exactly<R>(R, u64);

impl<R: Read> Read for Exactly<R> {
    fn read(&mut self, into: &mut [u8]) -> io::Result<usize> {
        let count = self.0.read(into)?;
        if count == 0 && self.1 > 0 && !into.is_empty() {
            return Err(io::ErrorKind::UnexpectedEof.into());
        }
        let left = self.1.checked_sub(count as u64);
        self.1 =
            left.ok_or_else(|| io::Error::new(io::ErrorKind::InvalidData, "longer than its header says"))?;
        Ok(count)
    }
}

/// Remembers whether an error came from the archive and not from what is in the member.
struct Noted<R> {
    reader: R,
    failed: bool,
}

impl<R: Read> Read for Noted<R> {
    fn read(&mut self, into: &mut [u8]) -> io::Result<usize> {
        self.reader.read(into).inspect_err(|_| self.failed = true)
    }
}

enum Bytes<'r> {
    File(BufReader<File>, u64),
    Stream(BufReader<&'r mut dyn Read>),
}

/// A tar's bytes, in which a skip copies nothing and a skip past the end is an error.
struct TarBytes<'r, 'c> {
    bytes: Bytes<'r>,
    position: &'c Cell<u64>,
    allowance: &'c Cell<usize>,
}

impl Read for TarBytes<'_, '_> {
    fn read(&mut self, into: &mut [u8]) -> io::Result<usize> {
        let count = match &mut self.bytes {
            Bytes::File(file, length) => file.take(length.saturating_sub(self.position.get())).read(into)?,
            Bytes::Stream(stream) => stream.read(into)?,
        };
        self.allowance.set(self.allowance.get().checked_sub(count).ok_or(Limit::TarHeader)?);
        self.position.set(self.position.get() + count as u64);
        Ok(count)
    }
}

impl Seek for TarBytes<'_, '_> {
    fn seek(&mut self, to: SeekFrom) -> io::Result<u64> {
        let SeekFrom::Current(distance @ 0..) = to else { return Err(io::ErrorKind::Unsupported.into()) };
        let target = self.position.get().saturating_add(distance.unsigned_abs());
        match &mut self.bytes {
            Bytes::File(_, length) if target > *length => return Err(io::ErrorKind::UnexpectedEof.into()),
            Bytes::File(file, _) => file.seek_relative(distance)?,
            Bytes::Stream(stream) => {
                let mut left = distance.unsigned_abs();
                while left > 0 {
                    let step = left.min(stream.fill_buf()?.len() as u64);
                    if step == 0 {
                        return Err(io::ErrorKind::UnexpectedEof.into());
                    }
                    stream.consume(step as usize);
                    left -= step;
                }
            }
        }
        self.position.set(target);
        Ok(target)
    }
}
