//! Stage 2: turns bytes into typed observations, each with a handle to its line.
//!
//! Only this stage knows line formats and each release's wording. It reports stamps and host names as
//! written; what they mean is for `timeline` to settle.
//!
//! What runs for every line is `inline(always)`, here and in `model` and `timeline`. That saves 3% of a journal's
//! instructions.

mod census;
mod harmless;
mod journal;
pub mod line;
mod parser;
mod paste;
mod patterns;
mod sniff;
mod source;
mod sources;
pub mod tree;
mod unknown;
mod wording;

/// Where what was read is kept.
mod store {
    pub mod batch;
    pub mod echoes;
    pub mod fold;
    pub mod lines;
    pub mod packed;
    pub mod parsed;
    pub mod raw;
    pub mod spill;
}

/// Small readers of running text.
mod text {
    pub mod causes;
    pub mod errors;
    pub mod field_time;
    pub mod phrases;
    pub mod scan;
    pub mod search;
}

pub use parser::{Parser, is_read_whole};
pub use patterns::Patterns;
pub use sniff::{has_node_wording, is_running_text, recognise};
pub use sources::audit::{call_time, is_audit_line, without_bodies};
pub use sources::objects::{ListedEvent, NamedObject, events_in, names_in};
pub use store::packed::{Observations, Packed};
pub use store::parsed::{File, Parsed};
pub use text::causes::{cause_in, mentions};
pub use text::errors::{Mask, is_vague, is_wrapper, registry_of, slug, template};
