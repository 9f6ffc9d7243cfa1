//! The one way of error text, wherever it was found. Its wrappers are dropped, it is cut down to be quoted, and
//! what varies in it is masked, so that `timeline/errors.rs` can group the occurrences.

mod brief;
mod mask;
mod wrappers;

pub use brief::{brief, without_struct};
pub use mask::{Mask, slug, template};
pub use wrappers::{core, gives_reason, is_vague, is_wrapper, registry_of, scheduler_reasons};
