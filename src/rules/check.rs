//! What every rule is given.

use std::collections::BTreeMap;

use itertools::Itertools;

use super::Draft;
use crate::config::Thresholds;
use crate::graph::Graph;
use crate::model::{ContainerSpec, Duration, Kind, NodeId, PodId, Spec, State, Time, Window};
use crate::timeline::{Bootstrap, Cluster, Event, Pod, bootstrap};

pub struct Check<'c> {
    pub cluster: &'c Cluster<'c>,
    pub graph: &'c Graph<'c>,
    pub thresholds: &'c Thresholds,
    pub bootstrap: Option<Bootstrap<'c, 'c>>,
}

/// A pod is synced every minute and a half, so an error of each sync that is silent this long is over.
pub const SYNC_SILENCE: Duration = Duration::mins(3);
/// The API keeps whole seconds, and PLEG looks once a second.
pub const IMPRECISION: Duration = Duration::secs(2);

/// The verb for a state that lasts or lasted.
pub fn has_been(state: State) -> &'static str {
    if state == State::Ongoing { "has been" } else { "was" }
}

/// The same for a state that may have no length.
pub fn is_or_was(state: State, window: Window) -> &'static str {
    if state == State::Ongoing && window.length() < Duration::SECOND { "is" } else { has_been(state) }
}

impl<'c> Check<'c> {
    pub fn new(cluster: &'c Cluster<'c>, graph: &'c Graph<'c>, thresholds: &'c Thresholds) -> Check<'c> {
        Check { cluster, graph, thresholds, bootstrap: bootstrap(&cluster.nodes) }
    }

    pub fn notes_by_node(
        &self,
        wanted: impl Fn(Kind) -> bool,
    ) -> BTreeMap<Option<NodeId>, Vec<&'c Event<'c>>> {
        let mut nodes: BTreeMap<_, Vec<_>> = BTreeMap::new();
        for note in self.cluster.notes.iter().filter(|note| wanted(note.event.kind)) {
            nodes.entry(note.node).or_default().push(&note.event);
        }
        nodes
    }

    /// Runs `judge` on every pod.
    pub fn each_pod<I: IntoIterator<Item = Draft>>(
        &self,
        judge: impl Fn(PodId, &'c Pod<'c>) -> I,
    ) -> Vec<Draft> {
        self.cluster
            .each_pod()
            .flat_map(|(id, pod)| judge(id, pod))
            .map(|draft| draft.compact_copy())
            .collect()
    }

    /// The spec of a pod whose object was gathered.
    pub fn spec_of(&self, pod: &Pod<'_>) -> Option<&'c Spec> {
        Some(&self.graph.object(self.graph.id_of("Pod", pod.namespace, pod.name)?).record.spec)
    }

    /// The spec of one of its containers. An Event in a table may not say which, and then it must be the only one.
    pub fn container_spec(&self, pod: &Pod<'_>, container: &str) -> Option<&'c ContainerSpec> {
        let containers = &self.spec_of(pod)?.containers;
        containers.iter().filter(|spec| container.is_empty() || spec.name == container).exactly_one().ok()
    }

    /// From `since` to when the objects were gathered.
    pub fn until_gathered(&self, since: Option<Time>) -> Window {
        let now = self.cluster.state.snapshot.or(since).unwrap_or_default();
        Window::new(since.unwrap_or(now).min(now), now)
    }

    /// The end of the data: the gather, or else the last thing that anything logged.
    pub fn end(&self) -> Option<Time> {
        let logged = || {
            self.cluster
                .nodes
                .iter()
                .filter_map(|node| Some(node.logged?.to))
                .chain(self.cluster.notes.iter().map(|note| note.event.last))
                .max()
        };
        self.cluster.state.snapshot.or_else(logged)
    }
}
