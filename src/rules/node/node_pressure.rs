use crate::model::{Duration, Kind, NodeFunction, NodeId, Origin, Resource, State, Window};
use crate::rules::check::{Check, has_been};
use crate::rules::draft::Draft;
use crate::rules::episode::SILENCE;
use crate::rules::requires::Requires;
use crate::rules::rule::{Causes, Rule};
use crate::timeline::{Event, Node};

pub static RULE: Rule = Rule {
    id: "node-pressure",
    title: "A node has DiskPressure, MemoryPressure or PIDPressure",
    meaning: "The node's DiskPressure, MemoryPressure or PIDPressure condition is True, or its kubelet keeps trying to reclaim that resource. The node accepts no new pods, and evicts the pods that it is allowed to. This is reported whether or not a pod was evicted.",
    usual_causes: "Logs, images or a pod's files that fill the disk; pods without memory limits; too little reserved for the system.",
    look_alikes: "A pod that exceeds its own limit is evicted or killed even when its node has enough resources.",
    next: "Open a shell on the node with `oc debug node/<node>`, and find what is using up the resource. Use `du` under /host/var for disk, `oc adm top pods -A` for memory, and `ps -eLf` for PIDs.",
    facts: &["seconds"],
    causes: Causes::Own(&["disk", "memory", "pids"]),
    resembles: None,
    requires: Requires::JournalsOrObjects,
    check,
};

/// The kubelet keeps the condition for this long after the last time that a threshold was met.
const TRANSITION: Duration = Duration::mins(6);

fn check(check: &Check<'_>) -> Vec<Draft> {
    let resources = RULE.causes.names();
    let of_node = |(id, node)| resources.iter().flat_map(move |resource| spells(check, id, node, resource));
    check.cluster.each_node().flat_map(of_node).collect()
}

/// The eviction manager calls the disk by the name of the resource that pods request.
fn resource_of<'e>(event: &Event<'e>) -> &'e str {
    match event.part().name() {
        "ephemeral-storage" | "inodes" | "nodefs" | "imagefs" => "disk",
        name => name,
    }
}

fn spells<'c>(check: &Check<'c>, id: NodeId, node: &'c Node<'c>, resource: &'static str) -> Vec<Draft> {
    let events =
        node.all(|kind| matches!(kind, Kind::PressureBegan | Kind::PressureEnded | Kind::EvictionPressure));
    let events: Vec<&Event<'_>> = events.filter(|event| resource_of(event) == resource).collect();
    let spells = events.split_inclusive(|event| event.kind == Kind::PressureEnded);
    spells.filter_map(|spell| report(check, id, resource, spell)).collect()
}

fn report(check: &Check<'_>, id: NodeId, resource: &'static str, spell: &[&Event<'_>]) -> Option<Draft> {
    let ended = spell.last().copied().filter(|last| last.kind == Kind::PressureEnded);
    let signs = &spell[..spell.len() - usize::from(ended.is_some())];
    let (first, last) = (*signs.first()?, signs.iter().map(|sign| sign.last).max()?);
    let stated = signs.iter().copied().find(|sign| sign.source == Origin::Object);
    let has_begun = signs.iter().any(|sign| sign.kind == Kind::PressureBegan);
    let (end, state) = match (ended, stated.and(check.cluster.state.snapshot)) {
        (Some(ended), _) => (ended.time.min(last + TRANSITION), State::Recovered),
        (None, Some(snapshot)) => (snapshot.max(last), State::Ongoing),
        // A whole journal would tell of the end.
        (None, None) => match check
            .cluster
            .node(id)
            .watched_from(last)
            .filter(|_| has_begun && !check.cluster.may_lack_lines(Some(id)))
        {
            Some(end) => (end, State::Ongoing),
            None => (last, check.repeats_to_end(Some(id), last, SILENCE)),
        },
    };
    let window = Window::new(first.time, end);
    // One round of reclaiming is told by its victim.
    if !has_begun && window.length() < check.thresholds.brief {
        return None;
    }
    let draft = check
        .about_node(RULE.id, id, window)
        .cause(resource)
        .summary(format!(
            "{} {} under {resource} pressure{}",
            check.host(Some(id)),
            has_been(state),
            window.for_how_long()
        ))
        .with(signs.iter().find(|sign| sign.kind == Kind::EvictionPressure), |draft, sign| {
            draft.say(format!("Its kubelet tried to reclaim {}.", sign.part().name()))
        })
        .fact("seconds", window.length().seconds())
        .cite(first, format!("{resource} pressure began"))
        .cite(stated.filter(|stated| stated.line != first.line), "the Node object reports the pressure")
        .cite(ended, "the pressure ended")
        .impairs(NodeFunction::Headroom)
        .impairs(Resource::EveryNode)
        .when(resource == "disk", |draft| draft.impairs(NodeFunction::Disk));
    Some(check.grade_harm(draft, state))
}
