//! Any bytes as a journal, through every stage.

#![no_main]

use mustread::internals::{parse_journal, render};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    render(&parse_journal(bytes));
});
