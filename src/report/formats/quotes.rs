//! Keeps a report from printing the same error twice.

use std::collections::HashSet;

use crate::report::documents::report::Finding;

/// The errors that have been printed so far.
#[derive(Default)]
pub struct Quoted(HashSet<String>);

impl Quoted {
    /// Those of a finding's quotes that its summary and the findings before it have not given.
    pub fn new_in<'f>(&mut self, finding: &'f Finding) -> Vec<&'f str> {
        let is_new = |quote: &&String| {
            let words = quote.split_once(": ").map_or(quote.as_str(), |(_, words)| words);
            // An owner repeats the error of what it owns, behind a reason of its own.
            let is_repeat = words.split_once(": ").is_some_and(|(_, error)| self.0.contains(error));
            self.0.insert(words.to_owned()) && !is_repeat && !finding.summary.contains(words)
        };
        finding.quotes.iter().filter(is_new).map(String::as_str).collect()
    }
}
