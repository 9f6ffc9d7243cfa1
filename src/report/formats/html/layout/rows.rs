//! The tree of lanes: their order, their labels, and what the filter knows each by.

use std::collections::{HashMap, HashSet};

use serde::Serialize;

use crate::model::{Time, without_domain};
use crate::report::documents::timeline::PodSummary;
use crate::report::formats::html::explore::exploration::Exploration;
use crate::report::formats::html::explore::item::{Group, Lane, Topic};

#[derive(Clone, Copy, Default, Serialize)]
#[serde(rename_all = "lowercase")]
enum Role {
    #[default]
    Heading,
    /// What a node or the cluster did or suffered, which is shown beside the pods that it may have hit.
    Context,
    Subject,
    Container,
}

#[derive(Default, Serialize)]
pub struct Row {
    role: Role,
    label: String,
    /// What tells it from others of its label.
    #[serde(skip_serializing_if = "String::is_empty")]
    note: String,
    /// The row above it in the tree.
    parent: Option<usize>,
    #[serde(skip_serializing_if = "Option::is_none")]
    node: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    namespace: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pod: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    uid: Option<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    ids: Vec<String>,
}

pub struct Rows {
    pub rows: Vec<Row>,
    pub index: HashMap<Lane, usize>,
}

/// Its group, its node, its part of that group, its start, its name, its pod, and its container.
type Position<'l> = (u8, &'l str, u8, Option<Time>, &'l str, usize, &'l str);

/// Makes a row of each lane, and of those above it.
pub fn arrange<'l>(lanes: impl Iterator<Item = &'l Lane>, exploration: &Exploration) -> Rows {
    let tree = Tree { exploration, lives: lives(exploration) };
    let given: HashSet<&Lane> = lanes.collect();
    let with_parents = |lane: &Lane| std::iter::successors(Some(lane.clone()), |lane| tree.parent(lane));
    let all: HashSet<Lane> = given.into_iter().flat_map(with_parents).collect();
    let mut all: Vec<Lane> = all.into_iter().collect();
    all.sort_by(|one, other| tree.position(one).cmp(&tree.position(other)));
    let index: HashMap<Lane, usize> = all.iter().cloned().zip(0..).collect();
    let row = |lane| Row {
        parent: tree.parent(lane).and_then(|parent| index.get(&parent).copied()),
        ..tree.row(lane)
    };
    Rows { rows: all.iter().map(row).collect(), index }
}

/// For each pod that shares its name with another: which life of that name it is, from 1.
fn lives(exploration: &Exploration) -> Vec<Option<usize>> {
    let names = exploration
        .timeline
        .pods
        .chunk_by(|a, b| (&a.pod.namespace, &a.pod.name) == (&b.pod.namespace, &b.pod.name));
    names.flat_map(|lives| (1..=lives.len()).map(move |life| (lives.len() > 1).then_some(life))).collect()
}

struct Tree<'e> {
    exploration: &'e Exploration,
    lives: Vec<Option<usize>>,
}

impl<'e> Tree<'e> {
    fn pod(&self, index: usize) -> &'e PodSummary {
        &self.exploration.timeline.pods[index].pod
    }

    fn node_of(&self, pod: usize) -> &'e str {
        self.pod(pod).node.as_deref().unwrap_or_default()
    }

    fn parent(&self, lane: &Lane) -> Option<Lane> {
        match lane {
            Lane::Group(_) | Lane::Node(_) => None,
            Lane::Cluster(_) => Some(Lane::Group(Group::Cluster)),
            Lane::Operator(_) => Some(Lane::Group(Group::Operators)),
            Lane::Rollout { .. } => Some(Lane::Group(Group::Rollouts)),
            Lane::OfNode(node, _) => Some(Lane::Node(node.clone())),
            Lane::Pod(pod) => Some(Lane::Node(self.node_of(*pod).to_owned())),
            Lane::Container(pod, _) => Some(Lane::Pod(*pod)),
        }
    }

    fn position<'l>(&'l self, lane: &'l Lane) -> Position<'l> {
        const NODES: u8 = 3;
        let of_topic = |group: u8, node: &'l str, topic: &'l Topic| match topic {
            Topic::History(name) => (group, node, 1, None, name.as_str(), 0, ""),
            Topic::Rule(name) => (group, node, 2, None, name.as_str(), 0, ""),
        };
        let of_pod = |pod: usize, container| {
            (NODES, self.node_of(pod), 3, self.pod(pod).first_seen, "", pod, container)
        };
        match lane {
            Lane::Group(group) => (heading(*group).0, "", 0, None, "", 0, ""),
            Lane::Cluster(topic) => of_topic(heading(Group::Cluster).0, "", topic),
            Lane::Operator(name) => (heading(Group::Operators).0, "", 1, None, name, 0, ""),
            Lane::Rollout { operand, node, .. } => {
                (heading(Group::Rollouts).0, "", 1, None, operand, 0, node)
            }
            Lane::Node(node) => (NODES, node, 0, None, "", 0, ""),
            Lane::OfNode(node, topic) => of_topic(NODES, node, topic),
            Lane::Pod(pod) => of_pod(*pod, ""),
            Lane::Container(pod, name) => of_pod(*pod, name),
        }
    }

    fn row(&self, lane: &Lane) -> Row {
        let row = |role: Role, label: &str| Row { role, label: label.to_owned(), ..Row::default() };
        match lane {
            Lane::Group(group) => row(Role::Heading, heading(*group).1),
            Lane::Cluster(Topic::History(name) | Topic::Rule(name)) => row(Role::Context, name),
            Lane::Operator(name) => row(Role::Subject, name),
            Lane::Rollout { operand, namespace, node } => Row {
                node: Some(node.clone()),
                namespace: Some(namespace.clone()),
                note: format!("on {}", node_label(node)),
                ..row(Role::Subject, operand)
            },
            Lane::Node(node) => Row { node: Some(node.clone()), ..row(Role::Heading, node_label(node)) },
            Lane::OfNode(node, Topic::History(name) | Topic::Rule(name)) => {
                Row { node: Some(node.clone()), ..row(Role::Context, name) }
            }
            Lane::Pod(pod) => self.pod_row(*pod),
            Lane::Container(pod, name) => {
                Row { node: Some(self.node_of(*pod).to_owned()), ..row(Role::Container, name) }
            }
        }
    }

    fn pod_row(&self, index: usize) -> Row {
        let pod = self.pod(index);
        let life = self.lives.get(index).copied().flatten().map(|life| format!("#{life}"));
        Row {
            role: Role::Subject,
            label: pod.short_name().to_owned(),
            note: pod.namespace.iter().cloned().chain(life).collect::<Vec<_>>().join(" "),
            parent: None,
            node: Some(self.node_of(index).to_owned()),
            namespace: pod.namespace.clone(),
            pod: Some(pod.name.clone()),
            uid: pod.uid.clone(),
            ids: self.exploration.pods.get(index).map(|facts| facts.ids.clone()).unwrap_or_default(),
        }
    }
}

/// Its place from the top, and its label.
fn heading(group: Group) -> (u8, &'static str) {
    match group {
        Group::Cluster => (0, "Cluster"),
        Group::Operators => (1, "Operator conditions"),
        Group::Rollouts => (2, "Static pod revisions"),
    }
}

fn node_label(name: &str) -> &str {
    if name.is_empty() { "Unknown node" } else { without_domain(name) }
}
