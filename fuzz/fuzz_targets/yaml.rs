//! The quick YAML reader either declines a text, or reads it as the library does.

#![no_main]

libfuzzer_sys::fuzz_target!(|text: &str| {
    assert_eq!(mustread::internals::yaml_difference(text), None);
});
