//! Arranges a story's findings from its root to its symptoms.

use std::collections::{HashMap, HashSet};

use itertools::Itertools;

use super::prose;
use crate::report::documents::report::{Finding, ObjectRef};

/// One finding of a story.
pub struct Branch<'f> {
    pub finding: &'f Finding,
    /// 0 directly under the root.
    pub depth: usize,
}

pub struct Chain<'f> {
    /// Each cause is followed by what it led to.
    pub effects: Vec<Branch<'f>>,
    /// What went into the story without being an effect, and what that led to.
    pub included: Vec<Branch<'f>>,
    /// The objects from the root to the furthest effect, as `Pod a → Service b → Route c`. Empty if it is short.
    pub path: String,
    /// The parts that there was no room for.
    pub rest: Vec<&'f Finding>,
}

impl<'f> Chain<'f> {
    /// Shows the `most` worst parts, and the causes between them and the root. `parts` are worst first.
    pub fn new(root: &'f Finding, parts: &[&'f Finding], most: usize) -> Chain<'f> {
        let by_id: HashMap<&str, &Finding> = parts.iter().map(|part| (part.id.as_str(), *part)).collect();
        let mut shown: HashSet<&str> = HashSet::new();
        for part in parts.iter().take(most) {
            let upwards =
                std::iter::successors(Some(*part), |part| by_id.get(part.caused_by.as_deref()?).copied());
            // A saved report may have been edited into a circle.
            upwards.take_while(|part| shown.insert(&part.id)).count();
        }
        let (listed, rest): (Vec<_>, Vec<_>) =
            parts.iter().copied().partition(|part| shown.contains(part.id.as_str()));
        let mut below: HashMap<Option<&str>, Vec<&Finding>> = HashMap::new();
        listed.into_iter().for_each(|part| below.entry(part.caused_by.as_deref()).or_default().push(part));
        let effects = descend(&mut below, Some(&root.id), 0);
        Chain { path: path(root, &effects), effects, included: descend(&mut below, None, 0), rest }
    }

    pub fn path_sentence(&self) -> String {
        if self.path.is_empty() { String::new() } else { format!("From cause to effect: {}", self.path) }
    }

    pub fn rest_sentence(&self) -> String {
        let tally = prose::tally(self.rest.iter().copied(), 6);
        if tally.is_empty() { tally } else { format!("Other related findings: {tally}.") }
    }

    /// Each list that has branches, under its heading.
    pub fn sections(&self) -> impl Iterator<Item = (&'static str, &[Branch<'f>])> {
        let sections = [("This led to:", &self.effects[..]), ("Related findings:", &self.included[..])];
        sections.into_iter().filter(|(_, branches)| !branches.is_empty())
    }
}

fn path(root: &Finding, effects: &[Branch<'_>]) -> String {
    const SHORTEST: usize = 3;
    let (mut line, mut longest): (Vec<&Finding>, Vec<&ObjectRef>) = (vec![root], Vec::new());
    for Branch { finding, depth } in effects {
        line.truncate(depth + 1);
        line.push(finding);
        let hops: Vec<_> =
            line.iter().flat_map(|own| own.via.iter().chain(own.objects.first())).dedup().collect();
        if hops.len() > longest.len() {
            longest = hops;
        }
    }
    let is_told = longest.len() >= SHORTEST && !root.objects.is_empty();
    longest.iter().filter(|_| is_told).map(|object| format!("{} {}", object.kind, object.name)).join(" → ")
}

fn descend<'f>(
    below: &mut HashMap<Option<&'f str>, Vec<&'f Finding>>,
    cause: Option<&'f str>,
    depth: usize,
) -> Vec<Branch<'f>> {
    let mut branches = Vec::new();
    for finding in below.remove(&cause).unwrap_or_default() {
        branches.push(Branch { finding, depth });
        branches.extend(descend(below, Some(&finding.id), depth + 1));
    }
    branches
}
