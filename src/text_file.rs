//! Small files that people write: a config, or a list of runs.

use std::io::{self, Read};

/// Windows editors add a byte order mark, or save UTF-16.
pub fn read(source: impl Read) -> io::Result<String> {
    io::read_to_string(encoding_rs_io::DecodeReaderBytesBuilder::new().strip_bom(true).build(source))
}
