//! Text for a terminal, 100 columns wide.
//!
//! It always carries colour codes, which the command strips when it is not writing to a terminal. So every
//! piece of an input's text must pass through `escape::plain`, as all of `Page`'s methods make it do.

mod chart;
pub mod findings;
mod overview;
mod page;
pub mod pods;
pub mod revisions;
mod rows;
pub mod timeline;

pub use page::{BOLD, DIM, Page, abridge, shorten, style_of};
