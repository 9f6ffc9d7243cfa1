//! Sorts observations by whom they are about: a pod's name, a node or a rollout.

use std::sync::Arc;

use foldhash::HashMap;
use rayon::prelude::*;

use super::links::{Key, Links};
use crate::model::{Kind, LastError, NodeId, PodObject, PodSource, Scope, Symbol, Time};
use crate::parse::{Observations, Packed};
use crate::timeline::placing::{PlacedEvent, Placer, merge};

/// Everything that is about one namespace and name.
#[derive(Default)]
pub struct Name<'a> {
    pub namespace: &'a str,
    pub name: &'a str,
    pub groups: Vec<Group>,
    pub objects: Vec<&'a PodObject>,
    pub last_errors: Vec<&'a LastError>,
}

/// Observations about one subject. Their piece is freed when the last of its groups has become events.
pub struct Group {
    piece: Arc<Packed>,
    index: u32,
    pub node: Option<NodeId>,
    uid: Symbol,
    /// It is about a pod that cannot be told.
    is_nameless: bool,
}

#[derive(Default)]
pub struct Sorted<'a> {
    /// In the order in which they were first read, which frees the pieces early.
    pub names: Vec<Name<'a>>,
    /// Also what is about a pod that cannot be told, if it matters anyway.
    pub nodes: Vec<Group>,
    /// Errors that are about no pod and come from no known node.
    pub unplaced_errors: Vec<PlacedEvent<'a>>,
    pub rollouts: Vec<PlacedEvent<'a>>,
    pub cluster: Vec<PlacedEvent<'a>>,
    /// Each time that a node's kubelet added a pod from a source.
    pub additions: Vec<(NodeId, PodSource, Time)>,
}

/// What one piece gives, with the groups that are about pods apart.
type Share<'a> = (Sorted<'a>, Vec<(Key, Group)>);

/// So many pieces are sorted at once, so that what lies between them and the names stays small.
const PIECES_AT_ONCE: usize = 64;

impl<'a> Sorted<'a> {
    pub fn new(observations: Observations, placer: Placer<'_, 'a>, links: Links<'a>) -> Sorted<'a> {
        let (mut all, mut places) = (Sorted::default(), HashMap::<Key, usize>::default());
        let mut pieces = observations.pieces.into_iter();
        let mut shares = Vec::new();
        while pieces.len() > 0 || !shares.is_empty() {
            let next: Vec<Packed> = pieces.by_ref().take(PIECES_AT_ONCE).collect();
            let take_in = || shares.into_iter().for_each(|share| all.take_in(share, &mut places, placer));
            let sort = || next.into_par_iter().map(|piece| Sorted::of_piece(piece, placer, &links)).collect();
            shares = rayon::join(take_in, sort).1;
        }
        all.add_objects(placer, &links);
        all
    }

    fn take_in(
        &mut self,
        (share, groups): Share<'a>,
        places: &mut HashMap<Key, usize>,
        placer: Placer<'_, 'a>,
    ) {
        for ((namespace, name), group) in groups {
            let place = *places.entry((namespace, name)).or_insert_with(|| {
                self.open(placer.parsed.symbols.get(namespace), placer.parsed.symbols.get(name))
            });
            self.names[place].groups.push(group);
        }
        self.nodes.extend(share.nodes);
        self.unplaced_errors.extend(share.unplaced_errors);
        self.rollouts.extend(share.rollouts);
        self.cluster.extend(share.cluster);
        self.additions.extend(share.additions);
    }

    fn open(&mut self, namespace: &'a str, name: &'a str) -> usize {
        self.names.push(Name { namespace, name, ..Name::default() });
        self.names.len() - 1
    }

    fn of_piece(piece: Packed, placer: Placer<'_, 'a>, links: &Links<'a>) -> Share<'a> {
        let (piece, mut share) = (Arc::new(piece), Sorted::default());
        let mut groups = Vec::with_capacity(piece.groups().len());
        for index in piece.groups() {
            let Some((seen, first)) =
                piece.group(index).next().and_then(|seen| Some((seen, placer.place(&seen)?)))
            else {
                continue;
            };
            let is_about_pod = placer.is_about_pod(&seen);
            let key = is_about_pod.then(|| links.name_of(&first)).flatten();
            let (uid, is_nameless) = (links.uid_of(&first), is_about_pod && key.is_none());
            let group = Group { piece: Arc::clone(&piece), index, node: first.node, uid, is_nameless };
            match (seen.kind.scope(), key) {
                (Scope::Rollout, _) => share.rollouts.extend(group.events(placer, |_| true)),
                (Scope::Cluster, _) => share.cluster.extend(group.events(placer, |_| true)),
                (_, Some(key)) => {
                    let added = group.events(placer, |kind| matches!(kind, Kind::Added { .. }));
                    share.additions.extend(added.filter_map(addition));
                    groups.push((key, group));
                }
                _ if group.node.is_some() => share.nodes.push(group),
                _ => share.unplaced_errors.extend(group.events(placer, Kind::is_unrecognised)),
            }
        }
        (share, groups)
    }

    fn add_objects(&mut self, placer: Placer<'_, 'a>, links: &Links<'a>) {
        let (symbols, extras) = (&placer.parsed.symbols, &placer.parsed.extras);
        let mut places: HashMap<(&str, &str), usize> =
            self.names.iter().map(|name| (name.namespace, name.name)).zip(0..).collect();
        for object in &extras.objects.pods {
            let (namespace, name) = (object.namespace.as_str(), object.name.value.as_str());
            let place = *places.entry((namespace, name)).or_insert_with(|| self.open(namespace, name));
            self.names[place].objects.push(object);
        }
        for error in &extras.last_errors {
            let linked = links.name_of_id(error.id);
            let name = linked.map(|(namespace, name)| (symbols.get(namespace), symbols.get(name)));
            if let Some(place) = places.get(&name.unwrap_or((&error.log.namespace, &error.log.pod))) {
                self.names[*place].last_errors.push(error);
            }
        }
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

fn addition(placed: PlacedEvent<'_>) -> Option<(NodeId, PodSource, Time)> {
    let Kind::Added { source, .. } = placed.event.kind else { return None };
    Some((placed.node?, source, placed.event.time))
}

impl Group {
    #[inline(always)]
    fn events<'a>(
        &self,
        placer: Placer<'_, 'a>,
        wanted: impl Fn(Kind) -> bool,
    ) -> impl Iterator<Item = PlacedEvent<'a>> {
        let seen = self.piece.group(self.index).filter(move |seen| wanted(seen.kind));
        seen.map(move |seen| placer.place_on(self.node, self.uid, &seen))
    }
}

/// With their copies merged, and in order.
pub fn events_of<'a>(groups: Vec<Group>, placer: Placer<'_, 'a>) -> Vec<PlacedEvent<'a>> {
    let mut events =
        Vec::with_capacity(groups.iter().map(|group| group.piece.group(group.index).len()).sum());
    for group in groups {
        let matters =
            |kind: Kind| !group.is_nameless || kind.info().is_trouble || matches!(kind, Kind::Custom(_));
        group.events(placer, matters).for_each(|event| events.push(event));
    }
    merge(placer.parsed, events)
}
