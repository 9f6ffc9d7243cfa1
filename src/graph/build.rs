//! The order in which the graph is worked out.

use std::borrow::Cow;
use std::cmp::Reverse;

use super::objects::{Graph, Health, Object};
use super::{health, links, mentions, operators};
use crate::model::{ObjectName, Part, Record};
use crate::timeline::{Cluster, UnplacedError};

pub fn build<'a>(cluster: &Cluster<'a>) -> Graph<'a> {
    let objects = records(cluster).into_iter().map(|record| object(cluster, record)).collect();
    let mut graph = Graph { objects, lists: cluster.objects.lists.iter().collect(), ..Graph::default() };
    for unplaced in &cluster.unplaced_errors {
        if let Some(id) = subject(unplaced).and_then(|name| graph.named(&name)) {
            graph.objects[id.0 as usize].warnings.push(unplaced.event);
        }
    }
    graph.objects.iter_mut().for_each(|object| object.warnings.sort_by_key(|warning| warning.last));
    let aliases = graph.each().flat_map(|(id, object)| {
        let spec = &object.record.spec;
        let is_live = object.pod.is_none_or(|pod| !cluster.pod(pod).has_finished());
        spec.addresses
            .iter()
            .chain(&spec.hooks)
            .filter(move |_| is_live)
            .map(move |alias| (alias.clone(), id))
    });
    graph.aliases = aliases.collect();
    links::add_stated(&mut graph);
    health::judge(&mut graph, cluster);
    let mut edges = mentions::edges(&graph);
    edges.extend(operators::edges(&graph));
    links::add(&mut graph, edges);
    graph
}

fn object<'a>(cluster: &Cluster<'a>, record: Cow<'a, Record>) -> Object<'a> {
    let ObjectName { namespace, name, .. } = &record.name;
    let pod = record
        .is("Pod")
        .then(|| cluster.lives(namespace, name).rfind(|id| cluster.pod(*id).object.is_some()));
    Object {
        pod: pod.flatten(),
        record,
        warnings: Vec::new(),
        health: Health::Silent,
        signs: Vec::new(),
        needs: Vec::new(),
        users: Vec::new(),
        owner: None,
    }
}

fn subject(unplaced: &UnplacedError<'_>) -> Option<ObjectName> {
    let Part::Object(label) = unplaced.event.part() else { return None };
    label.split_once(' ').map(|(kind, name)| ObjectName::new(kind, unplaced.namespace, name))
}

/// One for each object, from all its sightings. An object that only Events name has one too.
fn records<'a>(cluster: &Cluster<'a>) -> Vec<Cow<'a, Record>> {
    let stub = |name: ObjectName, line| Cow::Owned(Record { name, line, ..Record::default() });
    let of_events = cluster
        .unplaced_errors
        .iter()
        .filter_map(|unplaced| Some(stub(subject(unplaced)?, unplaced.event.line)));
    let mut all: Vec<Cow<'a, Record>> =
        cluster.objects.records.iter().map(Cow::Borrowed).chain(of_events).collect();
    let quotas = mentions::quotas_named(cluster).map(|(name, line)| stub(name, line));
    all.extend(quotas);
    all.sort_by(|one, other| {
        key(one)
            .cmp(&key(other))
            .then_with(|| cluster.line_order(other.line).cmp(&cluster.line_order(one.line)))
    });
    all.dedup_by(|other, fullest| {
        let is_same = fullest.name == other.name && (other.group.is_empty() || other.group == fullest.group);
        if is_same && fullest.group.is_empty() {
            fullest.to_mut().fill_from(other);
        }
        is_same
    });
    all
}

/// The fullest sighting of a name comes first, and one of the core group before its namesakes.
fn key(record: &Record) -> impl Ord + '_ {
    let ObjectName { kind, namespace, name } = &record.name;
    (namespace, kind, name, Reverse(record.shown), record.group != "core", &record.group)
}
