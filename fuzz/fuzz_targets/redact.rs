//! Any text is redacted without a panic, and a known host that stands alone after it does not survive.

#![no_main]

use std::cell::RefCell;

const HOST: &str = "zq7-master.lab.example.net";

type Redact = Box<dyn FnMut(&str) -> String>;

thread_local! {
    static REDACT: RefCell<Redact> = RefCell::new(Box::new(mustread::internals::redactor(&[HOST]).unwrap()));
}

libfuzzer_sys::fuzz_target!(|text: &str| {
    let redacted = REDACT.with_borrow_mut(|redact| redact(&format!("{text} {HOST}")));
    assert!(!redacted.ends_with(HOST), "{redacted}");
});
