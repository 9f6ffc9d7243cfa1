//! Finds the log entries in lines of text, in every form that journalctl, collectors and pasting give.

mod clean;
mod clock;
mod embedded;
mod entries;
mod entry;
pub mod fields;
mod header;
mod json;
mod last_head;
mod lines;
mod prefix;
mod record;
#[cfg(test)]
mod tests;
pub mod zap;

pub use entry::Entry;
pub use header::{Header, Level};
pub use lines::{Line, Lines, Shape};
pub use prefix::{Prefix, PrefixTime};

pub use clean::clean;
pub use clock::{date_and_time, numeric_zone};
