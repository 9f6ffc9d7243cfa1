use std::cmp::Reverse;
use std::collections::BTreeSet;

use crate::model::{
    Duration, Kind, NodeFunction, NodeId, Origin, Pool, Resource, Severity, State, Time, Window, count, list,
};
use crate::rules::causes::claims::Fit;
use crate::rules::check::{Check, is_or_was};
use crate::rules::draft::Draft;
use crate::rules::requires::Requires;
use crate::rules::rule::{Causes, Rule};
use crate::timeline::Node;

pub static RULE: Rule = Rule {
    id: "pool-stalled",
    title: "A MachineConfigPool cannot update its nodes",
    meaning: "A MachineConfigPool is Degraded, or has been updating for half an hour while one of its nodes is down. An upgrade cannot finish until the master pool is updated and no pool is Degraded.",
    usual_causes: "A node that cannot be drained, rejects its config or does not come back from its reboot; a MachineConfig that cannot be rendered.",
    look_alikes: "A large pool takes hours to update, one node at a time. That is not reported.",
    next: "Run `oc get machineconfigpools,nodes`, and start with the pool's nodes that are cordoned or NotReady.",
    facts: &["pool", "updated", "machines", "nodes", "seconds", "error"],
    causes: Causes::NONE,
    resembles: None,
    requires: Requires::MachineConfig,
    check,
};

/// A node's reboot into a new config takes less, on bare metal too.
const PATIENCE: Duration = Duration::mins(30);

fn check(check: &Check<'_>) -> Vec<Draft> {
    let mut pools: Vec<&Pool> = check.cluster.objects.pools.iter().collect();
    pools.sort_by_key(|pool| (&pool.name, Reverse(pool.updated.value), pool.degraded.is_some()));
    pools.dedup_by_key(|pool| &pool.name);
    pools.into_iter().filter_map(|pool| report(check, pool)).collect()
}

/// The pool's nodes that are Degraded, or have long been down.
fn troubled_nodes(check: &Check<'_>, pool: &Pool, now: Time) -> BTreeSet<NodeId> {
    let is_troubled = |node: &Node<'_>| {
        let Some((object, config)) = node.object.and_then(|object| Some((object, object.config.as_ref()?)))
        else {
            return false;
        };
        let went_down = node
            .all(|kind| matches!(kind, Kind::NodeNotReady(_)))
            .next_back()
            .filter(|_| object.is_ready == Some(false));
        config.pool == pool.name
            && (config.failure.is_some() || went_down.is_some_and(|down| now - down.time >= PATIENCE))
    };
    let named = check.cluster.notes.iter().filter(|note| {
        pool.degraded.as_ref().is_some_and(|degraded| degraded.since == note.event.time)
            && note.event.source == Origin::Object
    });
    let stated = check.cluster.each_node().filter(|(_, node)| is_troubled(node)).map(|(id, _)| id);
    stated.chain(named.filter_map(|note| note.node)).collect()
}

fn report(check: &Check<'_>, pool: &Pool) -> Option<Draft> {
    let now = check.cluster.state.snapshot?;
    let nodes = troubled_nodes(check, pool, now);
    let standing = pool.degraded.as_ref().or(pool
        .updating
        .as_ref()
        .filter(|updating| !nodes.is_empty() && now - updating.since >= PATIENCE))?;
    let (window, word) = (
        Window::new(standing.since, now.max(standing.since)),
        if pool.degraded.is_some() { "Degraded" } else { "updating" },
    );
    let names: Vec<&str> = nodes.iter().map(|node| check.node_name(Some(*node))).collect();
    let draft =
        Draft { label: pool.name.clone(), scope: vec![pool.name.clone()], ..Draft::new(RULE.id, window) }
            .summary(format!(
                "MachineConfigPool {} {} {word}{}, with {} of {} updated",
                pool.name,
                is_or_was(State::Ongoing, window),
                window.for_how_long(),
                pool.updated.value,
                count(pool.machines, "node")
            ))
            .say_if(!names.is_empty(), format!("It is waiting for {}.", list(&names, 3)))
            .quote("The pool says", if names.is_empty() { &standing.message.value } else { "" })
            .fact("pool", pool.name.as_str())
            .fact("updated", pool.updated.value)
            .fact("machines", pool.machines)
            .fact("nodes", names)
            .fact("seconds", window.length().seconds())
            .proof(&pool.name, Some(standing.since), standing.message.line, word)
            .field(pool.updated.line, format!("{} updated", count(pool.updated.value, "node")))
            .impairs(Resource::Pool(pool.name.clone()));
    let needed = [NodeFunction::Update, NodeFunction::Readiness]
        .into_iter()
        .flat_map(|function| nodes.iter().map(move |node| Resource::Node(*node, function)));
    Some(
        needed
            .fold(draft, |draft, resource| draft.needs(resource, Fit::At(now)))
            .graded(State::Ongoing, Severity::Error),
    )
}
