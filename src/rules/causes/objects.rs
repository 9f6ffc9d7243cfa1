//! Lets harm follow the links between objects, so that no rule has to know them.

use foldhash::HashSet;

use super::claims::{Fit, Need};
use super::forest::Forest;
use crate::graph::{Edge, Path, missing_service_in, named_in};
use crate::model::{Duration, ObjectId, ObjectName, State};
use crate::rules::check::Check;
use crate::rules::draft::Draft;

/// What is broken now may have last shown it a back-off ago.
const STATED_LINK: Fit = Fit::Within(Duration::mins(10));

/// Lists each finding's objects, and makes what lasts need all that those need.
pub fn add_needs(drafts: &mut [Draft], check: &Check<'_>) {
    for draft in drafts {
        list_objects(draft, check);
        if draft.state == State::Recovered {
            continue;
        }
        let home = draft.objects.first().map(|subject| subject.namespace.clone()).unwrap_or_default();
        let missing = draft.quotes.iter().find_map(|quote| missing_service_in(check.graph, quote, &home));
        draft
            .detail
            .extend(missing.map(|service| format!("The error mentions {service}, which does not exist.")));
        for path in paths(draft, check, &home) {
            let fit = if path.is_guess { Fit::Onset } else { STATED_LINK };
            draft.claims.needs.push(Need { resource: check.resource_of(path.source), fit, path: Some(path) });
        }
    }
}

fn list_objects(draft: &mut Draft, check: &Check<'_>) {
    let pods = draft.pods.iter().map(|pod| check.cluster.names_of(pod));
    let pods = pods.map(|(namespace, name)| ObjectName::new("Pod", namespace, name));
    let node = check.cluster.node_name(draft.node).map(|name| ObjectName::new("Node", "", name));
    let mut all: Vec<ObjectName> = draft.objects.drain(..).chain(pods).collect();
    // A finding that is labelled with its node is about the node, whatever pods it lists.
    let is_of_node = draft.node.is_some() && draft.label == check.host(draft.node);
    all.splice(0..0, node.filter(|_| is_of_node || all.is_empty()));
    let mut seen = HashSet::default();
    all.retain(|object| seen.insert(object.clone()));
    draft.objects = all;
}

/// What its error names comes first, as that says most.
fn paths(draft: &Draft, check: &Check<'_>, home: &str) -> Vec<Path> {
    let graph = check.graph;
    let subject = draft.objects.first().and_then(|subject| graph.named(subject));
    // The rules know when a node is why one of its pods fails.
    let is_own_node = |id: &ObjectId| !draft.pods.is_empty() && graph.object(*id).record.is("Node");
    let named = draft
        .quotes
        .iter()
        .flat_map(|quote| named_in(graph, quote, home))
        .map(|to| Edge { to, is_guess: false });
    let stated = subject.into_iter().flat_map(|id| graph.object(id).needs.iter().copied());
    let mut paths = graph.upstream(named.chain(stated).filter(|edge| !is_own_node(&edge.to)), subject);

    paths.sort_by_key(|path| path.is_guess);
    paths
}

/// Notes on each finding how its cause reached it.
pub fn tell_paths(drafts: &mut [Draft], forest: &Forest, check: &Check<'_>) {
    for (draft, link) in drafts.iter_mut().zip(&forest.0) {
        let Some(path) = link.as_ref().and_then(|link| link.path.as_ref()) else { continue };
        draft.via = path.via.iter().map(|id| check.graph.object(*id).name().clone()).collect();
        if path.is_guess {
            let source = check.graph.object(path.source).name();
            draft.detail.push(format!(
                "It reports no cause. It depends on {source}, which is only a guess at the cause."
            ));
        }
    }
}
