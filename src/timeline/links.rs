//! Leads from ids and UIDs to pod names, so that a line with only one of them lands on its pod.

use foldhash::HashMap;

use super::NodeId;
use super::event::{Placer, Sighting};
use crate::parse::{Observation, Symbol, Symbols};
use crate::time::Time;

/// A namespace and a name.
pub type Key = (Symbol, Symbol);

/// Where damaged lines disagree, the earliest wins.
pub struct Links<'a> {
    symbols: &'a Symbols,
    ids: HashMap<Symbol, Owner>,
    /// Up to 4.6 the static pods of several nodes can share a UID.
    uids: HashMap<Symbol, Vec<(Option<NodeId>, Time, Key)>>,
}

/// The pod that a container or a sandbox is of, with when that was first stated.
#[derive(Default)]
struct Owner {
    name: Option<(Time, Key)>,
    uid: Option<(Time, Symbol)>,
}

fn key_of(seen: &Observation) -> Option<Key> {
    (seen.namespace.is_some() && seen.name.is_some()).then_some((seen.namespace, seen.name))
}

fn is_earlier(symbols: &Symbols, (time, key): (Time, Key), (old_time, old): (Time, Key)) -> bool {
    let text = |key: Key| (symbols.get(key.0), symbols.get(key.1));
    time < old_time || (time == old_time && text(key) < text(old))
}

fn owners(placer: Placer<'_, '_>) -> HashMap<Symbol, Owner> {
    let (symbols, mut owners) = (&placer.parsed.symbols, HashMap::<Symbol, Owner>::default());
    for Sighting { seen, time, uid, .. } in placer.about_pods(|seen| seen.id.is_some()) {
        let owner = owners.entry(seen.id).or_default();
        if let Some(key) = key_of(seen)
            && owner.name.is_none_or(|old| is_earlier(symbols, (time, key), old))
        {
            owner.name = Some((time, key));
        }
        let precedes = |(old_time, old): (Time, Symbol)| {
            time < old_time || (time == old_time && symbols.get(uid) < symbols.get(old))
        };
        if uid.is_some() && owner.uid.is_none_or(precedes) {
            owner.uid = Some((time, uid));
        }
    }
    owners
}

impl<'a> Links<'a> {
    pub fn new(placer: Placer<'_, 'a>) -> Links<'a> {
        let mut links =
            Links { symbols: &placer.parsed.symbols, ids: HashMap::default(), uids: HashMap::default() };
        let (ids, mut unplaced) = rayon::join(|| owners(placer), || links.link_named_uids(placer));
        links.ids = ids;
        unplaced.retain(|sighting| match links.name_of_id(sighting.seen.id) {
            Some(key) => {
                links.link_uid(sighting, key);
                false
            }
            None => sighting.seen.name.is_some(),
        });
        links.link_bare_names(unplaced, placer);
        links
    }

    /// Returns the sightings that have a UID and no namespace, and may yet tell whose the UID is.
    fn link_named_uids(&mut self, placer: Placer<'_, 'a>) -> Vec<Sighting<'a>> {
        let mut unplaced = Vec::new();
        for sighting in placer.about_pods(|seen| seen.uid.is_some()) {
            let seen = sighting.seen;
            if let Some(key) = key_of(seen) {
                self.link_uid(&sighting, key);
            } else if !seen.namespace.is_some()
                && (seen.id.is_some() || (seen.name.is_some() && !self.uids.contains_key(&seen.uid)))
            {
                unplaced.push(sighting);
            }
        }
        unplaced
    }

    fn link_uid(&mut self, &Sighting { uid, node, time, .. }: &Sighting<'_>, key: Key) {
        let names = self.uids.entry(uid).or_default();
        match names.iter_mut().find(|(other, ..)| *other == node) {
            Some(old) if is_earlier(self.symbols, (time, key), (old.1, old.2)) => *old = (node, time, key),
            Some(_) => {}
            None => names.push((node, time, key)),
        }
    }

    /// Volume lines before 1.23 give a name and a UID but no namespace. The pod is the one of that name that
    /// the node last heard of, as installers share their names across namespaces.
    fn link_bare_names(&mut self, mut bare: Vec<Sighting<'a>>, placer: Placer<'_, 'a>) {
        bare.retain(|sighting| !self.uids.contains_key(&sighting.uid));
        if bare.is_empty() {
            return;
        }
        let mut namespaces: HashMap<_, Vec<(Time, Symbol)>> =
            bare.iter().map(|bare| ((bare.seen.name, bare.node), Vec::new())).collect();
        let names: foldhash::HashSet<Symbol> = bare.iter().map(|bare| bare.seen.name).collect();
        let may_tell = |seen: &Observation| {
            seen.namespace.is_some() && !seen.uid.is_some() && names.contains(&seen.name)
        };
        for Sighting { seen, node, time, .. } in placer.about_pods(may_tell) {
            if let Some(heard) = namespaces.get_mut(&(seen.name, node)) {
                heard.push((time, seen.namespace));
            }
        }
        for heard in namespaces.values_mut() {
            heard.sort_by_key(|(time, namespace)| (*time, self.symbols.get(*namespace)));
        }
        for sighting in bare {
            let heard = &namespaces[&(sighting.seen.name, sighting.node)];
            let nearest = heard.partition_point(|(time, _)| *time <= sighting.time).saturating_sub(1);
            let namespace = heard.get(nearest).map_or(Symbol::NONE, |(_, namespace)| *namespace);
            self.link_uid(&sighting, (namespace, sighting.seen.name));
        }
    }

    fn name_of_id(&self, id: Symbol) -> Option<Key> {
        self.ids.get(&id)?.name.map(|(_, key)| key)
    }

    /// Gives a sighting that has no UID the one that its id leads to.
    #[inline]
    pub fn with_uid<'s>(&self, sighting: Sighting<'s>) -> Sighting<'s> {
        if sighting.uid.is_some() || !sighting.seen.id.is_some() {
            return sighting;
        }
        let uid = self.ids.get(&sighting.seen.id).and_then(|owner| owner.uid);
        Sighting { uid: uid.map_or(Symbol::NONE, |(_, uid)| uid), ..sighting }
    }

    /// The name that a sighting is about.
    #[inline]
    pub fn name_of(&self, sighting: &Sighting<'_>) -> Option<Key> {
        let by_uid = || {
            let names = self.uids.get(&sighting.uid)?;
            names
                .iter()
                .find(|(node, ..)| *node == sighting.node)
                .or_else(|| names.iter().min_by_key(|(node, time, _)| (*time, *node)))
                .map(|(.., key)| *key)
        };
        key_of(sighting.seen).or_else(|| self.name_of_id(sighting.seen.id)).or_else(by_uid)
    }
}
