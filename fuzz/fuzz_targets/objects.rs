//! Any bytes as a file of API objects, through every stage.

#![no_main]

use mustread::internals::{parse_objects, render};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    render(&parse_objects(bytes));
});
