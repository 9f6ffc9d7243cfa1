//! Finds the pod name behind every observation, so that a line with only a UID or an id lands on its pod.

use std::collections::BTreeMap;
use std::ops::Range;

use foldhash::HashMap;
use rayon::prelude::*;

use super::event::Sighting;
use super::machines::Machines;
use super::{Calendar, NodeId};
use crate::parse::{Kind, LastError, Observation, Parsed, PodObject, Scope, Source, Stamp, Symbol};
use crate::time::Time;

/// Everything that is about one namespace and name.
pub struct Name<'a> {
    pub namespace: &'a str,
    pub name: &'a str,
    /// Its part of `Sorted::pods`.
    pub sightings: Range<usize>,
    pub objects: Vec<&'a PodObject>,
    pub last_errors: Vec<&'a LastError>,
}

pub struct Sorted<'a> {
    pub names: Vec<Name<'a>>,
    pub pods: Vec<Sighting<'a>>,
    /// Also what is about a pod that cannot be told, if it matters anyway.
    pub nodes: Vec<Sighting<'a>>,
    pub rollouts: Vec<Sighting<'a>>,
}

type Key = (Symbol, Symbol);

/// A value, and when it was first stated.
type Earliest<T> = Option<(Time, T)>;

const NO_POD: u32 = u32::MAX;

/// What leads from ids and UIDs to names. Where damaged lines disagree, the earliest wins.
struct Links<'a> {
    parsed: &'a Parsed,
    /// By an id's symbol.
    ids: Vec<(Earliest<Key>, Earliest<Symbol>)>,
    /// By a UID's symbol. Up to 4.6 the static pods of several nodes can share a UID.
    uids: HashMap<Symbol, Vec<(Option<NodeId>, Time, Key)>>,
}

pub fn sort<'a>(parsed: &'a Parsed, calendar: &Calendar<'_>, machines: &Machines) -> Sorted<'a> {
    let place = |seen: &'a Observation| {
        let time = calendar.settle(seen.stream, Stamp { time: seen.first, clock: seen.clock });
        let (facts, source) = (machines.facts(seen.stream), parsed.stream(seen.stream).source);
        let is_own = source.is_journal() && seen.kind.scope() != Scope::Rollout;
        // Other programs write klog too, and their errors are not the kubelet's.
        let is_foreign = is_own
            && source == Source::UnknownKlog
            && !facts.is_kubelet
            && !matches!(seen.kind, Kind::Custom(_));
        let node = if is_own { facts.node } else { machines.named(parsed.symbols.get(seen.node)) };
        (!is_foreign).then_some(Sighting { seen, time, node, uid: seen.uid })
    };
    let mut all: Vec<Vec<(u32, Sighting<'a>)>> = parsed
        .observations
        .par_iter()
        .map(|piece| {
            let mut placed = Vec::with_capacity(piece.len());
            placed.extend(piece.iter().filter_map(place).map(|sighting| (NO_POD, sighting)));
            placed
        })
        .collect();
    let links = Links::new(
        parsed,
        all.iter()
            .flatten()
            .map(|(_, sighting)| sighting)
            .filter(|sighting| sighting.seen.kind.scope() == Scope::Pod),
    );

    // A counting sort: number the names, count each one's sightings, and then put every sighting in its place.
    let (mut keys, mut sizes, mut nodes, mut rollouts) =
        (HashMap::<Key, u32>::default(), Vec::<usize>::new(), Vec::new(), Vec::new());
    for (number, sighting) in all.iter_mut().flatten() {
        let kind = sighting.seen.kind;
        match (kind.scope(), links.name_of(sighting)) {
            (Scope::Rollout, _) => rollouts.push(*sighting),
            (Scope::Pod, Some(key)) => {
                *number = *keys.entry(key).or_insert(sizes.len() as u32);
                sizes.resize(keys.len(), 0);
                sizes[*number as usize] += 1;
            }
            (Scope::Pod, None)
                if !matches!(kind, Kind::IllegalPhase { .. } | Kind::Custom(_) | Kind::Unrecognised) => {}
            _ => nodes.push(*sighting),
        }
    }
    let mut ends: Vec<usize> =
        sizes.iter().scan(0, |total, size| Some(std::mem::replace(total, *total + size))).collect();
    let mut pods =
        all.iter().flatten().next().map_or(Vec::new(), |(_, filler)| vec![*filler; sizes.iter().sum()]);
    for (number, sighting) in all.into_iter().flatten().filter(|(number, _)| *number != NO_POD) {
        pods[ends[number as usize]] = sighting;
        ends[number as usize] += 1;
    }

    let mut names: BTreeMap<(&str, &str), Name<'a>> = BTreeMap::new();
    let blank = |(namespace, name)| Name {
        namespace,
        name,
        sightings: 0..0,
        objects: Vec::new(),
        last_errors: Vec::new(),
    };
    for ((namespace, name), key) in keys {
        let text = (parsed.symbols.get(namespace), parsed.symbols.get(name));
        let sightings = ends[key as usize] - sizes[key as usize]..ends[key as usize];
        names.insert(text, Name { sightings, ..blank(text) });
    }
    for object in &parsed.extras.objects.pods {
        names
            .entry((&object.namespace, &object.name.value))
            .or_insert_with_key(|text| blank(*text))
            .objects
            .push(object);
    }
    for error in &parsed.extras.last_errors {
        names
            .get_mut(&(error.log.namespace.as_str(), error.log.pod.as_str()))
            .into_iter()
            .for_each(|name| name.last_errors.push(error));
    }
    Sorted { names: names.into_values().collect(), pods, nodes, rollouts }
}

impl<'a> Links<'a> {
    fn new<'s>(parsed: &'a Parsed, sightings: impl Iterator<Item = &'s Sighting<'a>> + Clone) -> Links<'a>
    where
        'a: 's,
    {
        let mut links =
            Links { parsed, ids: vec![(None, None); parsed.symbols.count()], uids: HashMap::default() };
        let text = |symbol| parsed.symbols.get(symbol);
        let is_earlier = |time: Time, key: Key, (old_time, old): (Time, Key)| {
            key != old && (time, text(key.0), text(key.1)) < (old_time, text(old.0), text(old.1))
        };
        for &Sighting { seen, time, node, uid } in sightings.clone() {
            let key = Some((seen.namespace, seen.name))
                .filter(|(namespace, name)| namespace.is_some() && name.is_some());
            if seen.id.is_some() {
                let (name, owner) = &mut links.ids[seen.id.index()];
                if let Some(key) = key.filter(|&key| {
                    name.is_none_or(|old| is_earlier(time, key, old) || (old.1 == key && time < old.0))
                }) {
                    *name = Some((time, key));
                }
                if uid.is_some()
                    && owner.is_none_or(|(old_time, old)| {
                        time < old_time || (time == old_time && text(uid) < text(old))
                    })
                {
                    *owner = Some((time, uid));
                }
            }
            if let Some(key) = key.filter(|_| uid.is_some()) {
                links.link_uid(uid, node, time, key);
            }
        }
        let mut bare: Vec<&Sighting<'a>> = Vec::new();
        for sighting in
            sightings.clone().filter(|sighting| sighting.uid.is_some() && !sighting.seen.namespace.is_some())
        {
            match links.ids[sighting.seen.id.index()].0 {
                Some((_, key)) => links.link_uid(sighting.uid, sighting.node, sighting.time, key),
                None if sighting.seen.name.is_some() && !links.uids.contains_key(&sighting.uid) => {
                    bare.push(sighting)
                }
                None => {}
            }
        }
        links.link_bare_names(bare, sightings);
        links
    }

    fn link_uid(&mut self, uid: Symbol, node: Option<NodeId>, time: Time, key: Key) {
        let (names, text) = (self.uids.entry(uid).or_default(), |key: Key| {
            (self.parsed.symbols.get(key.0), self.parsed.symbols.get(key.1))
        });
        match names.iter_mut().find(|(other, ..)| *other == node) {
            Some(old) if time < old.1 || (time == old.1 && text(key) < text(old.2)) => {
                *old = (node, time, key)
            }
            Some(_) => {}
            None => names.push((node, time, key)),
        }
    }

    /// Volume lines before 1.23 give a name and a UID but no namespace. The pod is the one of that name that
    /// the node last heard of, as installers share their names across namespaces.
    fn link_bare_names<'s>(
        &mut self,
        mut bare: Vec<&Sighting<'a>>,
        sightings: impl Iterator<Item = &'s Sighting<'a>>,
    ) where
        'a: 's,
    {
        bare.retain(|sighting| !self.uids.contains_key(&sighting.uid));
        if bare.is_empty() {
            return;
        }
        let mut namespaces: HashMap<_, Vec<(Time, Symbol)>> =
            bare.iter().map(|bare| ((bare.seen.name, bare.node), Vec::new())).collect();
        for sighting in
            sightings.filter(|sighting| sighting.seen.namespace.is_some() && !sighting.uid.is_some())
        {
            namespaces
                .get_mut(&(sighting.seen.name, sighting.node))
                .into_iter()
                .for_each(|seen| seen.push((sighting.time, sighting.seen.namespace)));
        }
        namespaces.values_mut().for_each(|seen| {
            seen.sort_by_key(|(time, namespace)| (*time, self.parsed.symbols.get(*namespace)))
        });
        for sighting in bare {
            let seen = &namespaces[&(sighting.seen.name, sighting.node)];
            let nearest = seen.partition_point(|(time, _)| *time <= sighting.time).saturating_sub(1);
            let namespace = seen.get(nearest).map_or(Symbol::NONE, |(_, namespace)| *namespace);
            self.link_uid(sighting.uid, sighting.node, sighting.time, (namespace, sighting.seen.name));
        }
    }

    /// The name that a sighting is about. It also gains the UID that its id leads to.
    fn name_of(&self, sighting: &mut Sighting<'_>) -> Option<Key> {
        let seen = sighting.seen;
        let (by_id, owner) = self.ids[seen.id.index()];
        if !sighting.uid.is_some() {
            sighting.uid = owner.map_or(Symbol::NONE, |(_, uid)| uid);
        }
        if seen.namespace.is_some() && seen.name.is_some() {
            return Some((seen.namespace, seen.name));
        }
        let by_uid = || {
            let names = self.uids.get(&sighting.uid)?;
            names
                .iter()
                .find(|(node, ..)| *node == sighting.node)
                .or_else(|| names.iter().min_by_key(|(node, time, _)| (*time, *node)))
                .map(|(.., key)| *key)
        };
        by_id.map(|(_, key)| key).or_else(by_uid)
    }
}
