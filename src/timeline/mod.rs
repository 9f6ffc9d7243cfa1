//! Stage 3: turns observations into nodes, pod lives, rollouts and coverage.
//!
//! Only this stage settles years and zones, decides what is one machine and one pod, and chooses between
//! sources. Everything it returns is in an order that does not depend on how the input arrived.

mod calendar;
mod containers;
mod coverage;
mod event;
mod identity;
mod life;
mod links;
mod lives;
mod machines;
mod node;
mod operators;
mod pod;
mod rollout;
mod spans;
mod state;
mod workload;

use rayon::prelude::*;

pub use calendar::{Calendar, ClockOptions, YEAR_FROM_DATA, Zone};
pub use coverage::Coverage;
pub use event::{Event, Mark};
pub use node::{Node, NodeId};
pub use operators::OperatorTrouble;
pub use pod::{Fate, Grace, GraceSource, Pod, PodId, Run};
pub use rollout::{InstallerRun, Rollout};
pub use spans::{Span, SpanKind, spans};
pub use state::{ClusterState, Stage};
pub use workload::{stable_namespace, workload};

use crate::operand::Operand;
use crate::parse::{Kind, Parsed};
use crate::time::Window;

/// All that is known of one cluster.
pub struct Cluster<'a> {
    pub state: ClusterState<'a>,
    /// By name.
    pub nodes: Vec<Node<'a>>,
    /// By namespace, name and start.
    pub pods: Vec<Pod<'a>>,
    /// By operand and node.
    pub rollouts: Vec<Rollout<'a>>,
    /// Why each revision was made, and what else an operator said of no node in particular.
    pub operand_events: Vec<(Option<Operand>, Event<'a>)>,
    /// API servers becoming ready and beginning to stop, in order.
    pub api_servers: Vec<Event<'a>>,
    pub operators: Vec<OperatorTrouble<'a>>,
    pub coverage: Coverage,
    pub calendar: Calendar<'a>,
    machines: machines::Machines,
    /// Each pod name's namespace, or none if it has several.
    namespaces: foldhash::HashMap<&'a str, Option<&'a str>>,
}

impl<'a> Cluster<'a> {
    pub fn build(parsed: &'a Parsed, options: &ClockOptions) -> Cluster<'a> {
        let calendar = Calendar::new(parsed, options);
        let state = ClusterState::new(parsed);
        let (machines, names) = machines::resolve(parsed, &calendar);
        let placer = event::Placer { parsed, calendar: &calendar, machines: &machines };
        let links = links::Links::new(placer);
        let sorted = identity::Sorted::new(placer, &links);
        let (mut nodes, (namespaces, notes)) = rayon::join(
            || node::build(parsed, &machines, names, &sorted.nodes),
            || (sorted.namespaces(), event::merge(parsed, &sorted.rollouts)),
        );
        let context = life::Context::new(parsed, &calendar, &state, &machines, &nodes, &sorted.additions);
        // Names differ widely in size, so a thread takes few at a time.
        let lives: Vec<_> = sorted
            .names
            .par_iter()
            .with_max_len(64)
            .map(|name| life::pods_of(name, name.sightings(placer, &links), &context))
            .collect();
        let mut pods = Vec::with_capacity(lives.iter().map(Vec::len).sum());
        lives.into_iter().for_each(|lives| pods.extend(lives));
        for (index, pod) in pods.iter().enumerate() {
            pod.node.into_iter().for_each(|node| nodes[node.0 as usize].pods.push(PodId(index as u32)));
        }
        let (api_servers, notes): (Vec<_>, Vec<_>) = notes
            .into_iter()
            .partition(|note| matches!(note.event.kind, Kind::ApiServerReady | Kind::ApiServerStopping));
        let (rollouts, operand_events) = rollout::build(parsed, &machines, &pods, notes);
        let operators = operators::troubles(parsed, &calendar, &state);
        let coverage = Coverage::new(parsed, &calendar, &state, &nodes);
        let api_servers = api_servers.into_iter().map(|note| note.event).collect();
        Cluster {
            namespaces,
            state,
            nodes,
            pods,
            rollouts,
            operand_events,
            api_servers,
            operators,
            coverage,
            calendar,
            machines,
        }
    }

    pub fn node(&self, id: NodeId) -> &Node<'a> {
        &self.nodes[id.0 as usize]
    }

    pub fn pod(&self, id: PodId) -> &Pod<'a> {
        &self.pods[id.0 as usize]
    }

    pub fn each_pod(&self) -> impl Iterator<Item = (PodId, &Pod<'a>)> {
        self.pods.iter().enumerate().map(|(index, pod)| (PodId(index as u32), pod))
    }

    pub fn each_node(&self) -> impl Iterator<Item = (NodeId, &Node<'a>)> {
        self.nodes.iter().enumerate().map(|(index, node)| (NodeId(index as u32), node))
    }

    /// The lives of one name, oldest first.
    pub fn lives(&self, namespace: &str, name: &str) -> impl DoubleEndedIterator<Item = PodId> + use<> {
        let start = self.pods.partition_point(|pod| (pod.namespace, pod.name) < (namespace, name));
        let end = self.pods.partition_point(|pod| (pod.namespace, pod.name) <= (namespace, name));
        (start as u32..end as u32).map(PodId)
    }

    /// From the first to the last thing that is known to have happened.
    pub fn span(&self) -> Option<Window> {
        let journals = self.nodes.iter().flat_map(|node| &node.journals).map(|journal| journal.window);
        let pods = self
            .pods
            .iter()
            .filter(|pod| !pod.events.is_empty())
            .map(|pod| Window::new(pod.first_seen(), pod.seen_until));
        let notes = self.rollouts.iter().flat_map(|rollout| &rollout.notes).map(Event::window);
        let operators = self.operators.iter().map(|trouble| trouble.window);
        journals
            .chain(pods)
            .chain(notes)
            .chain(operators)
            .chain(self.state.snapshot.map(Window::at))
            .reduce(Window::union)
    }

    /// The namespace of the pods called `name`, if there is just one.
    pub fn namespace_of(&self, name: &str) -> Option<&'a str> {
        self.namespaces.get(name).copied().flatten()
    }

    /// The node whose journal a stream is part of.
    pub fn node_of(&self, stream: crate::parse::StreamId) -> Option<NodeId> {
        self.machines.node_of(stream)
    }

    /// The name of a node, if it has one.
    pub fn node_name(&self, node: Option<NodeId>) -> Option<&str> {
        node.map(|node| self.node(node).name.as_str()).filter(|name| !name.is_empty())
    }
}
