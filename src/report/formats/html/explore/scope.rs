//! Which pods and nodes a page draws, and the lane of each.

use std::collections::{BTreeSet, HashMap};

use super::item::{Lane, Topic};
use crate::model::{NodeId, PodId, Subject, Time, Window};
use crate::report::{Case, Filter};
use crate::timeline::Rollout;

/// These keep the page to a few megabytes.
const MOST_EVENTS: usize = 40_000;
pub const MOST_EVENTS_OF_POD: usize = 1000;
pub const MOST_PODS_OF_FINDING: usize = 200;

pub struct Scope<'c> {
    pub case: &'c Case<'c>,
    pub filter: &'c Filter,
    /// In order, as in the timeline.
    pub pods: Vec<PodId>,
    pub pods_left_out: usize,
    pub nodes: BTreeSet<NodeId>,
    /// All that has a time: the cluster's span, and every finding with its lines.
    pub span: Window,
}

impl<'c> Scope<'c> {
    pub fn new(case: &'c Case<'c>, filter: &'c Filter) -> Scope<'c> {
        let chosen = case.chosen_pods(filter);
        let used: BTreeSet<NodeId> = chosen.iter().filter_map(|id| case.cluster.pod(*id).node).collect();
        let nodes = case.cluster.each_node().map(|(id, _)| id);
        let nodes =
            nodes.filter(|id| filter.has_node(Some(*id)) && (!filter.chooses_pods() || used.contains(id)));
        let (total, pods) = (chosen.len(), fitting(case, chosen));
        Scope {
            case,
            filter,
            pods_left_out: total - pods.len(),
            pods,
            nodes: nodes.collect(),
            span: span(case),
        }
    }

    /// Whether what happened there is drawn. None is the cluster as a whole.
    pub fn has_place(&self, node: Option<NodeId>) -> bool {
        node.is_none_or(|node| self.nodes.contains(&node))
    }

    pub fn node_name(&self, node: NodeId) -> String {
        self.case.cluster.node(node).name.clone()
    }

    pub fn pod_lane(&self, pod: PodId) -> Option<Lane> {
        self.pods.binary_search(&pod).ok().map(Lane::Pod)
    }

    pub fn subject_lane(&self, subject: &Subject) -> Option<Lane> {
        match subject {
            Subject::Life(id) => self.pod_lane(*id),
            Subject::Named { .. } => None,
        }
    }

    pub fn topic_lane(&self, node: Option<NodeId>, topic: Topic) -> Lane {
        match node {
            Some(node) => Lane::OfNode(self.node_name(node), topic),
            None => Lane::Cluster(topic),
        }
    }

    pub fn rollout_lane(&self, rollout: &Rollout<'_>) -> Lane {
        Lane::Rollout {
            operand: rollout.operand.name().to_owned(),
            namespace: rollout.operand.namespace().to_owned(),
            node: self.node_name(rollout.node),
        }
    }

    /// From `time` to the end of the data.
    pub fn since(&self, time: Time) -> Window {
        Window::new(time, self.span.to.max(time))
    }
}

/// Where not every pod fits, those of the worst findings come first.
fn fitting(case: &Case<'_>, mut pods: Vec<PodId>) -> Vec<PodId> {
    let mut ranks: HashMap<PodId, usize> = HashMap::new();
    for (rank, finding) in case.judged.findings.iter().enumerate() {
        for subject in finding.draft.pods.iter().take(MOST_PODS_OF_FINDING) {
            if let Subject::Life(id) = subject {
                ranks.entry(*id).or_insert(rank);
            }
        }
    }
    pods.sort_by_key(|id| ranks.get(id).copied().unwrap_or(usize::MAX));
    let mut events = 0;
    pods.retain(|id| {
        events += case.cluster.pod(*id).events.len().clamp(4, MOST_EVENTS_OF_POD);
        events <= MOST_EVENTS
    });
    pods.sort_unstable();
    pods
}

fn span(case: &Case<'_>) -> Window {
    let drafts = || case.judged.findings.iter().map(|finding| &finding.draft);
    let lines = drafts().flat_map(|draft| &draft.evidence).filter_map(|proof| proof.time).map(Window::at);
    let windows = drafts().map(|draft| draft.window()).chain(lines).chain(case.cluster.span());
    let calendar = &case.cluster.calendar;
    let windows = windows.filter(|window| !calendar.is_undated || window.to <= calendar.end);
    windows.reduce(Window::union).unwrap_or(Window::at(calendar.end))
}
