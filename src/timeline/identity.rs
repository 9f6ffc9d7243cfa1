//! Sorts observations by whom they are about: a pod's name, a node or a rollout.

use foldhash::HashMap;
use rayon::prelude::*;

use super::event::{Placer, Sighting};
use super::links::{Key, Links};
use crate::parse::{Kind, LastError, Observation, PodObject, Scope};

/// Everything that is about one namespace and name.
#[derive(Default)]
pub struct Name<'a> {
    pub namespace: &'a str,
    pub name: &'a str,
    observations: Vec<&'a Observation>,
    pub objects: Vec<&'a PodObject>,
    pub last_errors: Vec<&'a LastError>,
}

pub struct Sorted<'a> {
    /// By namespace and name.
    pub names: Vec<Name<'a>>,
    /// Also what is about a pod that cannot be told, if it matters anyway.
    pub nodes: Vec<Sighting<'a>>,
    pub rollouts: Vec<Sighting<'a>>,
    /// Each time that a kubelet added a pod.
    pub additions: Vec<Sighting<'a>>,
}

/// One piece's share of `Sorted`.
#[derive(Default)]
struct Share<'a> {
    pods: HashMap<Key, Vec<&'a Observation>>,
    nodes: Vec<Sighting<'a>>,
    rollouts: Vec<Sighting<'a>>,
    additions: Vec<Sighting<'a>>,
}

impl<'a> Sorted<'a> {
    pub fn new(placer: Placer<'_, 'a>, links: &Links<'a>) -> Sorted<'a> {
        let parsed = placer.parsed;
        let shares: Vec<Share<'a>> =
            parsed.observations.par_iter().map(|piece| Share::new(piece, placer, links)).collect();
        let mut pods: HashMap<Key, Vec<_>> = HashMap::default();
        let (mut nodes, mut rollouts, mut additions) = (Vec::new(), Vec::new(), Vec::new());
        for share in shares {
            share.pods.into_iter().for_each(|(key, seen)| pods.entry(key).or_default().extend(seen));
            nodes.extend(share.nodes);
            rollouts.extend(share.rollouts);
            additions.extend(share.additions);
        }

        let blank = |(namespace, name)| Name { namespace, name, ..Name::default() };
        let named = |((namespace, name), observations): (Key, _)| {
            let text = (parsed.symbols.get(namespace), parsed.symbols.get(name));
            (text, Name { observations, ..blank(text) })
        };
        let mut names: HashMap<(&str, &str), Name<'a>> = pods.into_iter().map(named).collect();
        for object in &parsed.extras.objects.pods {
            let name = names.entry((&object.namespace, &object.name.value));
            name.or_insert_with_key(|text| blank(*text)).objects.push(object);
        }
        for error in &parsed.extras.last_errors {
            if let Some(name) = names.get_mut(&(error.log.namespace.as_str(), error.log.pod.as_str())) {
                name.last_errors.push(error);
            }
        }
        let mut names: Vec<Name<'a>> = names.into_values().collect();
        names.par_sort_unstable_by_key(|name| (name.namespace, name.name));
        Sorted { names, nodes, rollouts, additions }
    }

    /// Each pod name's namespace, or none if it has several.
    pub fn namespaces(&self) -> HashMap<&'a str, Option<&'a str>> {
        let mut namespaces = HashMap::default();
        for name in &self.names {
            namespaces.entry(name.name).and_modify(|only| *only = None).or_insert(Some(name.namespace));
        }
        namespaces
    }
}

impl<'a> Name<'a> {
    /// Made on demand, as those of all pods at once would take as much memory as their timelines.
    pub fn sightings(&self, placer: Placer<'_, 'a>, links: &Links<'a>) -> Vec<Sighting<'a>> {
        let mut sightings = Vec::with_capacity(self.observations.len());
        let placed = self.observations.iter().filter_map(|seen| placer.place(seen));
        sightings.extend(placed.map(|sighting| links.with_uid(sighting)));
        sightings
    }
}

impl<'a> Share<'a> {
    fn new(piece: &'a [Observation], placer: Placer<'_, 'a>, links: &Links<'a>) -> Share<'a> {
        let mut share = Share::default();
        for sighting in piece.iter().filter_map(|seen| placer.place(seen)) {
            let sighting = links.with_uid(sighting);
            let kind = sighting.seen.kind;
            match (kind.scope(), links.name_of(&sighting)) {
                (Scope::Rollout, _) => share.rollouts.push(sighting),
                (Scope::Pod, Some(key)) => {
                    share.pods.entry(key).or_default().push(sighting.seen);
                    share.additions.extend(matches!(kind, Kind::Added { .. }).then_some(sighting));
                }
                (Scope::Pod, None)
                    if !matches!(kind, Kind::IllegalPhase { .. } | Kind::Custom(_) | Kind::Unrecognised) => {}
                _ => share.nodes.push(sighting),
            }
        }
        share
    }
}
