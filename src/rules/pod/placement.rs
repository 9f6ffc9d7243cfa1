//! Holds a pod that fits no node against the nodes.

use std::collections::BTreeMap;

use itertools::Itertools;

use crate::model::{Cause, Record, Requirement, Spec, Taint, labels_text, list, quantity, selects};
use crate::rules::check::Check;
use crate::rules::draft::Draft;
use crate::timeline::{Pod, mentions};

const LISTED_NODES: usize = 3;

pub fn with_placement(check: &Check<'_>, draft: Draft, pod: &Pod<'_>, verdict: &str) -> Draft {
    let Some(spec) = check.spec_of(pod).filter(|spec| !spec.containers.is_empty()) else { return draft };
    let nodes: Vec<&Record> = check.graph.of_kind("Node", "").map(|(_, node)| &*node.record).collect();
    let draft = draft
        .when(mentions(verdict, Cause::NodeAffinity), |draft| with_wishes(draft, spec))
        .when(mentions(verdict, Cause::InsufficientResources), |draft| draft.say(requests(spec, &nodes)));
    let mut excluded: BTreeMap<String, Vec<&str>> = BTreeMap::new();
    for node in nodes.iter().filter(|node| node.condition("Ready").is_some()) {
        excluded.entry(exclusion(spec, node).unwrap_or_default()).or_default().push(&node.name.name);
    }
    // Where a node is left, the reason lies in what the scheduler alone knows.
    let are_all_excluded = !excluded.contains_key("") && !mentions(verdict, Cause::VolumeUnbound);
    let sentences = excluded.iter().filter(|_| are_all_excluded).take(4);
    sentences.fold(draft, |draft, (why, names)| draft.say(format!("{why}: {}.", list(names, LISTED_NODES))))
}

/// The scheduler has the same words for a node selector and for node affinity.
fn with_wishes(draft: Draft, spec: &Spec) -> Draft {
    let term = |term: &Vec<Requirement>| {
        term.iter()
            .map(|own| format!("{} {} {}", own.key, own.operator, own.values.join(",")).trim_end().to_owned())
            .join(" and ")
    };
    let draft = draft.with(spec.node_selector.as_ref(), |draft, selector| {
        draft
            .say(format!("Its node selector is {}.", labels_text(&selector.value)))
            .field(selector.line, "its node selector")
    });
    match (&spec.node_selector, spec.affinity.is_empty()) {
        (_, false) => {
            draft.say(format!("Its node affinity requires {}.", spec.affinity.iter().map(term).join(", or ")))
        }
        (None, true) => draft.say("It has no node selector, so the nodes must be failing its node affinity."),
        (Some(_), true) => draft,
    }
}

fn requests(spec: &Spec, nodes: &[&Record]) -> String {
    let each = ["cpu", "memory"].into_iter().filter_map(|resource| {
        let asked =
            spec.containers.iter().filter_map(|container| container.requests.get(resource)).join(" + ");
        let sizes = nodes.iter().filter_map(|node| node.spec.allocatable.get(resource));
        let largest = sizes
            .max_by(|one, other| quantity(one).unwrap_or(0.0).total_cmp(&quantity(other).unwrap_or(0.0)));
        let room = largest
            .map(|largest| format!(" (the largest node has {largest} allocatable)"))
            .unwrap_or_default();
        (!asked.is_empty()).then(|| format!("{resource} {asked}{room}"))
    });
    Some(list(each, 2))
        .filter(|asked| !asked.is_empty())
        .map(|asked| format!("It requests {asked}."))
        .unwrap_or_default()
}

/// The first reason for which the scheduler's filters pass this node over.
fn exclusion(spec: &Spec, node: &Record) -> Option<String> {
    let repels = |taint: &&Taint| {
        taint.effect != "PreferNoSchedule" && !spec.taints.iter().any(|own| own.tolerates(taint))
    };
    if node.spec.is_cordoned {
        return Some("Cordoned".to_owned());
    }
    if let Some(Taint { key, value, effect }) = node.spec.taints.iter().find(repels) {
        let value = value
            .as_ref()
            .filter(|value| !value.is_empty())
            .map(|value| format!("={value}"))
            .unwrap_or_default();
        return Some(format!("Nodes with the taint {key}{value}:{effect}, which the pod does not tolerate"));
    }
    let labels = node.labels.as_ref()?;
    if spec.node_selector.as_ref().is_some_and(|selector| !selects(&selector.value, labels)) {
        return Some("Nodes that do not match its node selector".to_owned());
    }
    let meets = |term: &Vec<Requirement>| term.iter().all(|requirement| requirement.is_met_by(labels));
    (!spec.affinity.is_empty() && !spec.affinity.iter().any(meets))
        .then(|| "Nodes that do not match its node affinity".to_owned())
}
