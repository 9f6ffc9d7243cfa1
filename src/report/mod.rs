//! Stage 5: turns findings and timelines into documents, and documents into each format.
//!
//! Only this stage resolves handles to text, and only it knows escaping and layout. Every renderer works from
//! a finished document, so that `redact` need rewrite only that.

mod case;
mod filter;
mod identify;
mod moment;
pub mod redact;
mod selection;

/// What each command has to say, in the shape of its JSON.
pub mod documents {
    mod explanation;
    mod findings;
    mod history;
    mod lives;
    mod owners;
    mod progress;
    pub mod report;
    pub mod revisions;
    pub mod timeline;
}

/// The ways to print a document.
pub mod formats {
    pub mod catalogue;
    pub mod chain;
    mod cited;
    pub mod comment;
    pub mod escape;
    pub mod html;
    pub mod intervals;
    pub mod junit;
    mod markup;
    mod next;
    pub mod node_prefix;
    pub mod prose;
    mod quotes;
    pub mod text;
}

pub use case::{Case, non_empty};
pub use documents::report::SCHEMA_VERSION;
pub use filter::Filter;
pub use identify::Identified;
pub use moment::Moment;
pub use selection::Selection;
