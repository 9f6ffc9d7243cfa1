//! The lines that observations came from, kept compressed until a report cites them.

use std::borrow::Cow;
use std::io;
use std::sync::atomic::{AtomicU32, Ordering};
use std::sync::{Mutex, PoisonError};

use foldhash::HashMap;
use rayon::prelude::*;

use super::spill::{Spill, Stored};
use crate::input::{LinesBefore, text};
use crate::model::{FileId, LineRef, Place, boundary};
use crate::parse::text::search::find;
use crate::secrets::Secrets;

/// A longer line is cited in part.
const CITED_BYTES: usize = 1024;
/// Few lines are ever cited, so up to this length a line is kept whole, and masked and cut only then.
const KEPT_BYTES: usize = 4096;

/// The kept lines of one piece.
pub struct TextBuilder {
    /// Its own from the start, so that no handle ever points into another piece.
    block: u32,
    secrets: Secrets,
    text: String,
    numbers: Vec<u32>,
    focuses: Vec<(u32, usize)>,
    pub before: Option<LinesBefore>,
}

/// The same, with the text compressed.
pub struct Block<Text = Vec<u8>> {
    number: u32,
    compressed: Text,
    /// Each kept line's number within the piece, from 1.
    numbers: Box<[u32]>,
    /// For the index of each line that is still to be cut, where the part that matters begins.
    focuses: Box<[(u32, usize)]>,
    secrets: Secrets,
    before: LinesBefore,
}

#[derive(Default)]
pub struct TextStore {
    blocks: HashMap<u32, (FileId, Block<Stored>)>,
    spill: Spill,
    /// The files of the blocks that could not be read again, each with the reason.
    losses: Mutex<Vec<(FileId, String)>>,
}

/// Moves the focus of a long line on, if the part that is kept would stop short of the end of its `error`.
pub fn focus_on(error: &str, line: &str, focus: usize) -> usize {
    const ENDING: usize = 24;
    if line.len() <= CITED_BYTES || focus >= CITED_BYTES / 4 {
        return focus;
    }
    let ending = &error[boundary(error, error.len().saturating_sub(ENDING))..];
    match find(line, ending).map(|at| at + ending.len()) {
        Some(end) if end + ENDING > CITED_BYTES => (end - CITED_BYTES * 2 / 3).max(CITED_BYTES / 4),
        _ => focus,
    }
}

/// What gives a secret away may lie outside the part, so more than that is masked.
fn cited_part(line: &str, focus: usize, secrets: Secrets) -> String {
    const AROUND: usize = 16 * CITED_BYTES;
    const ROOM: usize = CITED_BYTES - 2 * '…'.len_utf8();
    let (from, focus) = (boundary(line, focus.saturating_sub(AROUND)), boundary(line, focus));
    let near = secrets.apply(&line[from..boundary(line, focus + AROUND)]);
    let focus = match near {
        Cow::Borrowed(_) => focus - from,
        Cow::Owned(_) => secrets.apply(&line[from..focus]).len(),
    };
    let latest = near.len().saturating_sub(CITED_BYTES / 2);
    let start = if focus < CITED_BYTES / 4 { 0 } else { boundary(&near, focus.min(latest)) };
    let (is_late, is_long) = (from + start > 0, near.len() > ROOM || line.len() > AROUND);
    let mark = |is_cut: bool| if is_cut { "…" } else { "" };
    [mark(is_late), &near[start..boundary(&near, start + ROOM)], mark(is_late || is_long)].concat()
}

impl Default for TextBuilder {
    fn default() -> TextBuilder {
        TextBuilder::new(Secrets::default())
    }
}

impl TextBuilder {
    pub fn new(secrets: Secrets) -> TextBuilder {
        static NEXT: AtomicU32 = AtomicU32::new(1);
        let block = NEXT.fetch_add(1, Ordering::Relaxed);
        TextBuilder {
            block,
            secrets,
            text: String::new(),
            numbers: Vec::new(),
            focuses: Vec::new(),
            before: None,
        }
    }
    pub fn reserve(&mut self, bytes: usize) {
        self.text.reserve(bytes);
    }

    /// Keeps `line`, or of a long one the part that begins at `focus`.
    pub fn keep(&mut self, number: u32, line: &str, focus: usize) -> LineRef {
        let index = self.numbers.len() as u32;
        if line.len() > KEPT_BYTES {
            self.text.push_str(&cited_part(line, focus, self.secrets));
        } else {
            self.focuses.extend((line.len() > CITED_BYTES).then_some((index, focus)));
            self.text.push_str(line);
        }
        self.text.push('\n');
        self.numbers.push(number);
        LineRef { block: self.block, index }
    }

    pub fn compress(self) -> Block {
        Block {
            number: self.block,
            compressed: lz4_flex::compress_prepend_size(self.text.as_bytes()),
            numbers: self.numbers.into(),
            focuses: self.focuses.into(),
            secrets: self.secrets,
            before: self.before.unwrap_or(LinesBefore::Counted(0)),
        }
    }
}

impl TextStore {
    pub fn push(
        &mut self,
        file: FileId,
        Block { number, compressed, numbers, focuses, secrets, before }: Block,
    ) {
        let block =
            Block { number, compressed: self.spill.put(&compressed), numbers, focuses, secrets, before };
        self.blocks.insert(number, (file, block));
    }

    pub fn losses(&self) -> Vec<(FileId, String)> {
        self.losses.lock().unwrap_or_else(PoisonError::into_inner).clone()
    }

    /// The line's file, and a number that orders it within that file.
    pub fn position(&self, line: LineRef) -> (FileId, u64) {
        let (file, block) = &self.blocks[&{ line.block }];
        let before = if let LinesBefore::Counted(lines) = block.before { lines } else { 0 };
        (*file, before + u64::from(block.numbers[line.index as usize]))
    }

    /// Opens each block once.
    pub fn resolve(&self, lines: &[LineRef]) -> Vec<Option<Place>> {
        let mut asked: Vec<(LineRef, usize)> = lines.iter().copied().zip(0..).collect();
        asked.sort_unstable_by_key(|(line, _)| line.block);
        let blocks = asked.par_chunk_by(|(one, _), (other, _)| one.block == other.block);
        let found: Vec<Vec<(usize, Place)>> = blocks.filter_map(|asked| self.resolve_block(asked)).collect();
        let mut places = vec![None; lines.len()];
        found.into_iter().flatten().for_each(|(at, place)| places[at] = Some(place));
        places
    }

    /// A block's lines, and how many lines of the file precede its piece.
    fn open(&self, block: &Block<Stored>) -> Result<(Vec<u8>, u64), String> {
        let unpack =
            |bytes: Cow<'_, [u8]>| lz4_flex::decompress_size_prepended(&bytes).map_err(io::Error::other);
        let text = self.spill.get(&block.compressed).and_then(unpack);
        let text =
            text.map_err(|error| format!("the temporary file with its lines could not be read: {error}"))?;
        match &block.before {
            LinesBefore::Counted(lines) => Ok((text, *lines)),
            LinesBefore::Uncounted(region) => match region.count_lines() {
                Ok(lines) => Ok((text, lines)),
                Err(error) => Err(format!("it could not be read a second time: {error}")),
            },
        }
    }

    fn resolve_block(&self, asked: &[(LineRef, usize)]) -> Option<Vec<(usize, Place)>> {
        let (file, block) = &self.blocks[&{ asked.first()?.0.block }];
        let note = |reason| self.losses.lock().unwrap_or_else(PoisonError::into_inner).push((*file, reason));
        let (text, before) = self.open(block).map_err(note).ok()?;
        let starts: Vec<usize> =
            [0].into_iter().chain(memchr::memchr_iter(b'\n', &text).map(|end| end + 1)).collect();

        let place = |index: usize| {
            let line = text::of(&text[starts[index]..starts[index + 1] - 1]);
            let focus = block.focuses.binary_search_by_key(&(index as u32), |(own, _)| *own);
            let text = focus.map_or_else(
                |_| line.to_string(),
                |at| cited_part(&line, block.focuses[at].1, block.secrets),
            );
            Place { file: *file, line: before + u64::from(block.numbers[index]), text, is_aged: false }
        };
        Some(asked.iter().map(|&(line, at)| (at, place(line.index as usize))).collect())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_long_line_is_cited_by_a_part_that_holds_the_entry() {
        for length in [KEPT_BYTES / 4, KEPT_BYTES] {
            let line = format!("{}ENTRY{}", "é".repeat(length), "z".repeat(length));
            let mut builder = TextBuilder::default();
            let handle = builder.keep(7, &line, 2 * length);
            let mut store = TextStore::default();
            store.push(FileId(0), builder.compress());
            let Place { line, text, .. } = store.resolve(&[handle]).remove(0).unwrap();
            assert_eq!(line, 7);
            assert!(text.starts_with("…ENTRY") && text.ends_with('…') && text.len() <= CITED_BYTES);
        }
    }
}
