//! Finds which of many lists of phrases a text has one of, in one pass.

use std::ops::Range;

use aho_corasick::{AhoCorasick, AhoCorasickKind};

pub struct Phrases {
    all: AhoCorasick,
    /// For each phrase, the number of its list.
    lists: Vec<usize>,
}

impl Phrases {
    pub fn new<'p>(lists: impl IntoIterator<Item = &'p [&'p str]>) -> Phrases {
        let numbered = lists
            .into_iter()
            .enumerate()
            .flat_map(|(list, own)| own.iter().map(move |phrase| (list, *phrase)));
        let (lists, phrases): (Vec<usize>, Vec<&str>) = numbered.unzip();
        let all = AhoCorasick::builder().kind(Some(AhoCorasickKind::DFA)).prefilter(false).build(phrases);
        Phrases { all: all.expect("the phrases are constants, and the tests compile them"), lists }
    }

    /// The list and the place of each phrase that it has.
    pub fn found_in(&self, text: &str) -> impl Iterator<Item = (usize, Range<usize>)> {
        self.all.find_overlapping_iter(text).map(|found| (self.lists[found.pattern()], found.range()))
    }
}
