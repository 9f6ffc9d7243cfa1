//! All that is known of one cluster, and the order in which it is worked out.

use itertools::Itertools;

use super::changes::Changes;
use super::clock::calendar::Calendar;
use super::clock::zones::ClockOptions;
use super::coverage::Coverage;
use super::event::Event;
use super::machines::node::{self, Node};
use super::machines::resolve::{self, Machines};
use super::notes::Note;
use super::operators::{self, OperatorTrouble};
use super::placing::{PlacedEvent, Placer, merge};
use super::pods::calls::add_deletions;
use super::pods::lives;
use super::pods::pod::Pod;
use super::pods::streaks::{self, Streak};
use super::pods::{assemble, fate, identity, links};
use super::rollout::{self, OperandEvent, Rollout};
use super::state::ClusterState;
use crate::model::{
    Clue, ContainerLog, Duration, Kind, LineRef, NodeId, Objects, Operand, PodId, StreamId, Subject, Time,
    Window, first_label, provides_network,
};
use crate::parse::Observations;
use crate::parse::{Parsed, registry_of, slug};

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
    pub operand_events: Vec<OperandEvent<'a>>,
    /// API servers becoming ready and beginning to stop, in order.
    pub api_servers: Vec<Event<'a>>,
    pub operators: Vec<OperatorTrouble<'a>>,
    /// What controllers and etcd say, in order.
    pub notes: Vec<Note<'a>>,
    /// The objects that are no pod's and no node's.
    pub objects: &'a Objects,
    /// In no order.
    pub container_logs: Vec<&'a ContainerLog>,
    /// Errors that are about no pod and come from no known node.
    pub unplaced_errors: Vec<UnplacedError<'a>>,
    /// The most telling first. Notes beside a whole gather add nothing to it.
    pub clues: Vec<&'a Clue>,
    /// The pods of the network plugin whose node is not known, as in a table.
    pub unplaced_network_pods: Vec<PodId>,
    /// The pods of workloads whose every pod fails.
    pub failing_streaks: Vec<Streak>,
    pub changes: Changes<'a>,
    pub coverage: Coverage,
    pub calendar: Calendar<'a>,
    machines: Machines,
    parsed: &'a Parsed,
    /// Each pod name's namespace, or none if it has several.
    namespaces: foldhash::HashMap<&'a str, Option<&'a str>>,
}

pub struct UnplacedError<'a> {
    /// Of the object that an Event is about.
    pub namespace: &'a str,
    pub event: Event<'a>,
}

/// From the kubelet's decision to reclaim a resource to its victim's end.
const LONGEST_EVICTION: Duration = Duration::mins(5);

fn unplaced_errors<'a>(parsed: &'a Parsed, events: Vec<PlacedEvent<'a>>) -> Vec<UnplacedError<'a>> {
    merge(parsed, events)
        .iter()
        .map(|unplaced| UnplacedError {
            namespace: parsed.symbols.get(unplaced.namespace),
            event: unplaced.event,
        })
        .collect()
}

impl<'a> Cluster<'a> {
    pub fn build(parsed: &'a Parsed, observations: Observations, options: &ClockOptions) -> Cluster<'a> {
        let calendar = Calendar::new(parsed, &observations, options);
        let state = ClusterState::new(parsed, &observations, &calendar);
        let (machines, names) = resolve::resolve(parsed, &observations, &calendar);
        let placer = Placer { parsed, calendar: &calendar, machines: &machines };
        let links = links::Links::new(&observations, placer);
        let sorted = identity::Sorted::new(observations, placer, links);
        let (namespaces, unplaced_errors) =
            (sorted.namespaces(), unplaced_errors(parsed, sorted.unplaced_errors));
        let mut nodes = node::build(placer, names, sorted.nodes);
        let context = fate::Context::new(parsed, &calendar, &state, &machines, &nodes, sorted.additions);
        let mut pods = assemble::all_pods(sorted.names, placer, &context);
        let changes = Changes::new(&parsed.extras.objects.audit);
        add_deletions(&mut pods, &changes);
        let mut unplaced_network_pods = Vec::new();
        for (id, pod) in (0..).map(PodId).zip(&pods) {
            let of_network = provides_network(pod.namespace, pod.name).then_some(id);
            match pod.node.map(|node| &mut nodes[node.0 as usize]) {
                Some(node) => {
                    node.pods.push(id);
                    node.network_pods.extend(of_network);
                }
                None => unplaced_network_pods.extend(of_network),
            }
        }
        let (api_servers, notes): (Vec<_>, Vec<_>) = merge(parsed, sorted.rollouts)
            .into_iter()
            .partition(|note| matches!(note.event.kind, Kind::ApiServerReady | Kind::ApiServerStopping));
        let (rollouts, operand_events) = rollout::build(parsed, &machines, &pods, notes);
        let operators = operators::troubles(parsed, &calendar, &state);
        let coverage = Coverage::new(parsed, &calendar, &state, &nodes);
        let api_servers = api_servers.into_iter().map(|note| note.event).collect();
        let clues = parsed.extras.clues.iter().filter(|_| state.gathered_at.is_none());
        Cluster {
            unplaced_errors,
            unplaced_network_pods,
            clues: clues.sorted_by_key(|clue| (clue.rank, parsed.line_order(clue.line))).collect(),
            notes: super::notes::build(parsed, sorted.cluster, &pods),
            changes,
            objects: &parsed.extras.objects,
            container_logs: parsed
                .container_logs
                .iter()
                .filter_map(|member| member.container_log())
                .collect(),
            failing_streaks: streaks::failing(&pods, &nodes, state.snapshot),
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
            parsed,
        }
    }

    /// The first by input, path and place, whatever order they were read in.
    pub fn first_line(&self, lines: impl Iterator<Item = LineRef>) -> Option<LineRef> {
        lines.min_by_key(|line| self.parsed.line_order(*line))
    }

    /// Its input, its path and its number.
    pub fn line_order(&self, line: LineRef) -> (usize, &str, u64) {
        self.parsed.line_order(line)
    }

    pub fn node(&self, id: NodeId) -> &Node<'a> {
        &self.nodes[id.0 as usize]
    }

    pub fn pod(&self, id: PodId) -> &Pod<'a> {
        &self.pods[id.0 as usize]
    }

    /// Its namespace and its name.
    pub fn names_of<'s>(&'s self, subject: &'s Subject) -> (&'s str, &'s str) {
        match subject {
            Subject::Life(id) => (self.pod(*id).namespace, self.pod(*id).name),
            Subject::Named { namespace, name } => (namespace, name),
        }
    }

    pub fn each_pod(&self) -> impl Iterator<Item = (PodId, &Pod<'a>)> {
        self.pods.iter().enumerate().map(|(index, pod)| (PodId(index as u32), pod))
    }

    pub fn each_node(&self) -> impl Iterator<Item = (NodeId, &Node<'a>)> {
        self.nodes.iter().enumerate().map(|(index, node)| (NodeId(index as u32), node))
    }

    /// The lives of one name, oldest first.
    pub fn lives(&self, namespace: &str, name: &str) -> impl DoubleEndedIterator<Item = PodId> + use<> {
        lives::all(&self.pods, namespace, name)
    }

    /// The life that the name had at `time`, or else its first.
    pub fn life_by_time(&self, namespace: &str, name: &str, time: Time) -> Option<PodId> {
        lives::at(&self.pods, namespace, name, time)
    }

    /// The life that has this UID, or else the one that the name had at `time`.
    pub fn life_at(&self, namespace: &str, name: &str, uid: &str, time: Time) -> Option<PodId> {
        self.lives(namespace, name)
            .rfind(|id| self.pod(*id).uid == Some(uid) || self.pod(*id).mirror_uids.contains(&uid))
            .or_else(|| self.life_by_time(namespace, name, time))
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
            .chain(self.objects.audit.span)
            .chain(self.notes.iter().map(|note| note.event.window()))
            .chain(self.state.snapshot.map(Window::at))
            .reduce(Window::union)
    }

    /// The namespace of the pods called `name`, if there is just one.
    pub fn namespace_of(&self, name: &str) -> Option<&'a str> {
        self.namespaces.get(name).copied().flatten()
    }

    /// The resource that a pod was evicted for at `time`, and its node's line that says so.
    pub fn evicted_for(&self, pod: &Pod<'a>, time: Time) -> (&'a str, Option<&Event<'a>>) {
        let before = pod
            .node
            .map_or(&[][..], |node| self.node(node).during(Window::new(time - LONGEST_EVICTION, time)));
        let pressure = before.iter().rfind(|event| event.kind == Kind::EvictionPressure);
        let stated = pod.all(|kind| kind == Kind::Evicted).find(|event| event.part().is_named());
        (stated.or(pressure).map_or("", |event| event.part().name()), pressure)
    }

    /// What an operand's operator said of no node in particular.
    pub fn said_of(&self, operand: Operand) -> impl Iterator<Item = &Event<'a>> {
        self.operand_events.iter().filter(move |said| said.operand == Some(operand)).map(|said| &said.event)
    }

    /// The root of an error as a few words for a signature, without the names of its pod and node.
    pub fn signature_words(&self, error: &str, pod: &str, node: Option<NodeId>) -> String {
        let node = self.node_name(node).unwrap_or_default();
        slug(error, &[pod, node, first_label(node)])
    }

    /// The node whose journal a stream is part of.
    pub fn node_of(&self, stream: StreamId) -> Option<NodeId> {
        self.machines.node_of(stream)
    }

    pub fn node_named(&self, name: &str) -> Option<NodeId> {
        self.machines.named(name)
    }

    /// The registry that an error of a pull names.
    pub fn registry_in<'e>(&self, error: &'e str) -> Option<&'e str> {
        registry_of(error)
    }

    /// The pods of one namespace.
    pub fn pods_in(&self, namespace: &str) -> impl Iterator<Item = (PodId, &Pod<'a>)> + use<'_, 'a> {
        let start = self.pods.partition_point(|pod| pod.namespace < namespace);
        let end = self.pods.partition_point(|pod| pod.namespace <= namespace);
        (start..end).map(|index| (PodId(index as u32), &self.pods[index]))
    }

    /// The name of a node, if it has one.
    pub fn node_name(&self, node: Option<NodeId>) -> Option<&str> {
        node.map(|node| self.node(node).name.as_str()).filter(|name| !name.is_empty())
    }
}
