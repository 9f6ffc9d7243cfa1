//! Folds the repeats and replicas of a finding into one.

use std::collections::BTreeSet;

use foldhash::HashMap;
use itertools::Itertools;
use rayon::prelude::*;

use super::fold_key::fold_key;
use super::forest::Forest;
use crate::model::{Duration, Subject, Window, count, draining, times};
use crate::rules::draft::Draft;

/// A folded finding cites one line for each of this many further members.
const CITED_MEMBERS: usize = 3;

/// A finding with its place in its story. The indices are into the list that holds it.
pub struct Judgement {
    pub draft: Draft,
    pub parent: Option<usize>,
    /// False if the parent only includes it.
    pub is_caused: bool,
    pub root: Option<usize>,
    /// The findings that it folds, as they were. Empty if it is just one, or if no chart needs them.
    pub folded: Vec<Draft>,
}

/// What becomes of the findings that fold into one. Only a chart draws them all.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Members {
    Kept,
    Dropped,
}

/// Findings fold if they are alike, and stand under findings that fold.
pub fn fold(drafts: Vec<Draft>, forest: &Forest, members: Members) -> Vec<Judgement> {
    let keys: Vec<_> = drafts.par_iter().map(fold_key).collect();
    let (mut places, mut by_key) = (Vec::<(Option<usize>, bool, Option<usize>)>::new(), HashMap::default());
    let mut group_of = vec![0; drafts.len()];
    for index in forest.top_down() {
        let link = forest.0[index].as_ref();
        let (parent, is_caused) =
            (link.map(|link| group_of[link.parent]), link.is_some_and(|link| link.is_cause));
        group_of[index] = *by_key.entry((&keys[index], parent, is_caused)).or_insert_with(|| {
            places.push((parent, is_caused, parent.map(|parent| places[parent].2.unwrap_or(parent))));
            places.len() - 1
        });
    }
    let mut sizes = vec![0; places.len()];
    group_of.iter().for_each(|group| sizes[*group] += 1);
    let mut groups: Vec<Vec<Draft>> = sizes.into_iter().map(Vec::with_capacity).collect();
    draining(drafts).zip(group_of).for_each(|(draft, group)| groups[group].push(draft));
    let judge = |(mut folded, (parent, is_caused, root))| {
        let draft = merge(&mut folded)?;
        let folded = if members == Members::Kept { folded } else { Vec::new() };
        Some(Judgement { draft, parent, is_caused, root, folded })
    };
    groups.into_par_iter().zip(places).filter_map(judge).collect()
}

fn merge(members: &mut Vec<Draft>) -> Option<Draft> {
    members.sort_by_cached_key(|member| (member.confidence, member.window().from));
    let total = members.len();
    let mut first = if total == 1 { std::mem::take(members).pop()? } else { members.first()?.clone() };
    first.evidence.sort_by_key(|proof| (proof.time.is_none(), proof.time));
    first.evidence.dedup_by(|a, b| (a.time, &a.who, &a.note) == (b.time, &b.who, &b.note));
    if total == 1 {
        return Some(first);
    }
    let (mut subjects, mut nodes): (BTreeSet<_>, BTreeSet<_>) =
        (first.pods.first().cloned().into_iter().collect(), [first.node].into());
    let mut listed: BTreeSet<Subject> = first.pods.iter().cloned().collect();
    for (index, member) in members.iter().skip(1).enumerate() {
        subjects.extend(member.pods.first().cloned());
        nodes.insert(member.node);
        first.nodes.extend(&member.nodes);
        first.pods.extend(member.pods.iter().filter(|&pod| listed.insert(pod.clone())).cloned());
        first.windows.extend(&member.windows);
        first.evidence.extend(member.evidence.iter().take(usize::from(index < CITED_MEMBERS)).cloned());
    }
    first.evidence.sort_by_key(|proof| (proof.time.is_none(), proof.time));
    first.windows = Window::merged(first.windows, Duration::ZERO);
    first.node = first.node.filter(|_| nodes.len() == 1);
    first.count = total as u32;
    let others = members.iter().skip(1).flat_map(|member| &member.objects).cloned();
    first.objects = first.objects.into_iter().chain(others).unique().collect();
    let objects = members.iter().filter_map(|member| member.objects.first()).unique().count();
    first.summary += &match (subjects.len(), nodes.len()) {
        (pods @ 2.., _) => format!(" (and {})", count(pods - 1, "more pod")),
        (_, nodes @ 2..) => format!(" (and {})", count(nodes - 1, "more node")),
        _ if objects > 1 => format!(" (and {} more like it)", objects - 1),
        _ => format!(" ({})", times(total)),
    };
    Some(first)
}
