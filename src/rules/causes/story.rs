//! Applies the config to the findings, links them into stories, folds repeats, and ranks them.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use itertools::Itertools;

use super::fold::{Judgement, Members, fold};
use super::fold_key::fold_key;
use super::forest::Forest;
use super::{blame, objects};
use crate::config::{Config, Suppression};
use crate::model::{NodeId, Severity, Window, count};
use crate::rules::check::Check;
use crate::rules::draft::Draft;
use crate::timeline::Gap;

#[derive(Default)]
pub struct Judged {
    /// Worst first, each after those above it in its story.
    pub findings: Vec<Judgement>,
    /// How many findings each of the config's suppressions hid.
    pub suppressed: Vec<usize>,
    /// The findings about nodes, before any were folded, in order of time.
    pub node_trouble: Vec<NodeTrouble>,
}

impl Judged {
    /// What is unwell at the end, but has not been for long, stands in the way of an all-clear.
    pub fn gap(&self) -> Option<Gap> {
        let drafts = self.findings.iter().map(|finding| &finding.draft);
        let is_undecided = drafts.clone().all(|draft| draft.severity == Severity::Info);
        let mut young = drafts.filter(|draft| draft.is_too_young && is_undecided);
        let (first, others) = (young.next()?, young.count());
        let more = if others > 0 {
            format!(", and {} like it", count(others, "more finding"))
        } else {
            String::new()
        };
        Some(Gap {
            what: format!(
                "It is too early to tell whether this will recover by itself: {}{more}.",
                first.summary
            ),
            remedy: "Run must-gather again in half an hour.".to_owned(),
            prevents_clear: true,
        })
    }
}

pub struct NodeTrouble {
    /// None for an outage of the whole cluster.
    pub node: Option<NodeId>,
    pub rule: String,
    pub severity: Severity,
    pub window: Window,
}

pub fn tell(drafts: Vec<Draft>, check: &Check<'_>, config: &Config, members: Members) -> Judged {
    let (mut drafts, suppressed) = prepare(drafts, check, config);
    let is_fixed = |draft: &Draft| config.severities.contains_key(&draft.rule);
    objects::add_needs(&mut drafts, check);
    join_mass_outages(&mut drafts);
    let mut forest = Forest::of(&drafts);
    weigh_effects(&mut drafts, &forest, is_fixed);
    forest.raise_roots(&mut drafts, is_fixed);
    objects::tell_paths(&mut drafts, &forest, check);
    blame::name_authors(&mut drafts, &forest, check);
    Judged {
        node_trouble: node_trouble(&drafts),
        findings: ranked(fold(drafts, &forest, members)),
        suppressed,
    }
}

/// Applies the config, and puts the drafts in an order that owes nothing to the order of the rules. Also
/// gives how many findings each suppression hid.
pub fn prepare(mut drafts: Vec<Draft>, check: &Check<'_>, config: &Config) -> (Vec<Draft>, Vec<usize>) {
    let mut hidden = vec![BTreeSet::new(); config.suppressions.len()];
    drafts.retain_mut(|draft| {
        draft.nodes.extend(draft.node);
        draft.severity = config.severities.get(&draft.rule).copied().unwrap_or(draft.severity);
        let suppression =
            config.suppressions.iter().position(|suppression| suppresses(suppression, draft, check));
        if let Some(index) = suppression {
            hidden[index].insert(fold_key(draft));
        }
        suppression.is_none()
    });
    drafts.sort_by_cached_key(|draft| (draft.window().from, draft.rule.clone()));
    (drafts, hidden.iter().map(BTreeSet::len).collect())
}

/// A node's trouble is told node by node, until so many have it that it is one outage.
fn join_mass_outages(drafts: &mut [Draft]) {
    const FEWEST_NODES: usize = 5;
    let key = |draft: &Draft| {
        (draft.pods.is_empty() && draft.node.is_some()).then(|| (draft.signature(), draft.state))
    };
    let nodes =
        drafts.iter().filter_map(|draft| Some((key(draft)?, draft.node))).unique().counts_by(|(key, _)| key);
    for draft in drafts {
        if key(draft).is_some_and(|key| nodes[&key] >= FEWEST_NODES) {
            draft.fold_key.clear();
        }
    }
}

/// Lets each finding that asks for it see what it led to.
fn weigh_effects(drafts: &mut [Draft], forest: &Forest, is_fixed: impl Fn(&Draft) -> bool) {
    let mut effects: BTreeMap<usize, Vec<usize>> = BTreeMap::new();
    for index in 0..drafts.len() {
        for ancestor in forest.ancestors(index).filter(|ancestor| drafts[*ancestor].weigh.is_some()) {
            effects.entry(ancestor).or_default().push(index);
        }
    }
    for (cause, effects) in effects {
        let (draft, effects): (_, Vec<&Draft>) =
            (&drafts[cause], effects.iter().map(|index| &drafts[*index]).collect());
        if let Some(weigh) = draft.weigh {
            let weighed = weigh(draft.clone(), &effects);
            drafts[cause] = Draft {
                severity: if is_fixed(draft) { draft.severity } else { weighed.severity },
                ..weighed
            };
        }
    }
}

/// Among equally severe roots, the one that explains most comes first.
fn ranked(findings: Vec<Judgement>) -> Vec<Judgement> {
    // How many problems each explains, and how many pods or other subjects in all.
    let (mut explained, mut depths) = (vec![(0, 0); findings.len()], vec![0; findings.len()]);
    let mut worst: Vec<Severity> = findings.iter().map(|finding| finding.draft.severity).collect();
    for (index, finding) in findings.iter().enumerate() {
        for ancestor in std::iter::successors(finding.parent, |parent| findings[*parent].parent) {
            explained[ancestor].0 += usize::from(finding.draft.severity > Severity::Info);
            explained[ancestor].1 += finding.draft.pods.len().max(1);
            worst[ancestor] = worst[ancestor].max(finding.draft.severity);
            depths[index] += 1;
        }
    }
    let mut order: Vec<(usize, Judgement)> = findings.into_iter().enumerate().collect();
    order.sort_by_cached_key(|(index, Judgement { draft, .. })| {
        let reach = draft.claims.impairs.iter().map(|impairment| impairment.resource.reach()).max();
        (
            Reverse(worst[*index]),
            depths[*index],
            Reverse(explained[*index].0),
            draft.state,
            Reverse((explained[*index].1, draft.pods.len().max(1))),
            Reverse(reach),
            draft.window().from,
        )
    });
    let mut place = vec![0; order.len()];
    order.iter().enumerate().for_each(|(new, (old, _))| place[*old] = new);
    let moved = |index: Option<usize>| index.map(|index| place[index]);
    order
        .into_iter()
        .map(|(_, finding)| Judgement { parent: moved(finding.parent), root: moved(finding.root), ..finding })
        .collect()
}

fn node_trouble(drafts: &[Draft]) -> Vec<NodeTrouble> {
    let of_nodes = drafts.iter().filter(|draft| draft.pods.is_empty() && !draft.nodes.is_empty());
    let windows = of_nodes.flat_map(|draft| draft.windows.iter().map(move |window| (draft, *window)));
    let mut trouble: Vec<NodeTrouble> = windows
        .map(|(draft, window)| NodeTrouble {
            node: draft.node,
            rule: draft.rule.clone(),
            severity: draft.severity,
            window,
        })
        .collect();
    trouble.sort_by_key(|trouble| trouble.window);
    trouble
}

fn suppresses(suppression: &Suppression, draft: &Draft, check: &Check<'_>) -> bool {
    let of_object =
        draft.objects.first().map(|object| object.namespace.as_str()).filter(|name| !name.is_empty());
    let namespace = draft.pods.first().map(|subject| check.cluster.names_of(subject).0).or(of_object);
    suppression.rule.as_ref().is_none_or(|rule| *rule == draft.rule)
        && suppression
            .namespace
            .as_ref()
            .is_none_or(|glob| namespace.is_some_and(|namespace| glob.is_match(namespace)))
        && suppression.signature.as_ref().is_none_or(|glob| glob.is_match(draft.signature()))
}
