//! Stage 5: turns findings and timelines into documents, and documents into each format.
//!
//! Only this stage resolves handles to text, and only it knows escaping and layout. Every renderer works from
//! a finished document, so that `--redact` need rewrite only that.

pub mod catalogue;
pub mod comment;
pub mod escape;
mod filter;
mod findings;
pub mod html;
pub mod intervals;
pub mod junit;
pub mod model;
mod names;
pub mod prose;
pub mod redact;
pub mod revisions;
pub mod text;
pub mod timeline;

use std::collections::HashMap;

pub use filter::{Filter, Moment, Selection};

use crate::config::Config;
use crate::parse::{LineRef, Parsed, Place};
use crate::rules::Judged;
use crate::time::Time;
use crate::timeline::Cluster;
use model::Citation;

pub const SCHEMA_VERSION: u32 = 1;

/// One cluster, read and judged.
pub struct Case<'a> {
    pub parsed: &'a Parsed,
    pub cluster: &'a Cluster<'a>,
    pub judged: &'a Judged,
    pub config: &'a Config,
    /// As they were given.
    pub inputs: Vec<String>,
}

/// The lines that a document cites, resolved in one batch.
pub struct Cited<'a> {
    parsed: &'a Parsed,
    places: HashMap<LineRef, Place>,
}

impl<'a> Case<'a> {
    pub fn resolve(&self, lines: impl IntoIterator<Item = LineRef>) -> Cited<'a> {
        Cited { parsed: self.parsed, places: self.parsed.text.resolve(lines) }
    }

    /// The names of machines, which `--redact` could not tell by their shape.
    pub fn host_names(&self) -> Vec<String> {
        let hosts = self.cluster.calendar.streams().map(|(.., host)| host);
        let servers =
            self.cluster.api_servers.iter().map(|event| event.part).filter(|name| *name != "bootstrap");
        self.cluster
            .nodes
            .iter()
            .map(|node| node.name.as_str())
            .chain(hosts)
            .chain(servers)
            .map(str::to_owned)
            .collect()
    }
}

impl Cited<'_> {
    pub fn cite(&self, time: Option<Time>, line: LineRef) -> Option<Citation> {
        let place = self.places.get(&line)?;
        let member = &self.parsed.file(place.file).member;
        Some(Citation {
            time,
            input: member.input,
            path: member.path.clone(),
            line: place.line,
            text: place.text.clone(),
        })
    }
}

fn non_empty(text: &str) -> Option<String> {
    (!text.is_empty()).then(|| text.to_owned())
}
