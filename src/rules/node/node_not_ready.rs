use crate::model::{
    Cause, Duration, Kind, NodeFunction, NodeId, Operand, Origin, Resource, Severity, State, Step, Time,
    Window,
};
use crate::rules::causes::claims::Fit;
use crate::rules::check::is_or_was;
use crate::rules::episode::SILENCE;
use crate::rules::rule::Causes;
use crate::rules::{Check, Draft, Requires, Rule};
use crate::timeline::{Event, Node};

pub static RULE: Rule = Rule {
    id: "node-not-ready",
    title: "A node is NotReady",
    meaning: "The node's Ready condition is False, or Unknown because its kubelet stopped reporting. No pod is scheduled to it, and after five minutes its pods are evicted.",
    usual_causes: "A container runtime that is down or hung, no pod network, a lost connection to the API server, or a machine that is off.",
    look_alikes: "Every node is NotReady for a while at boot and during a reboot, which is routine.",
    next: "Read the reason in the Ready condition with `oc describe node <node>`. If the kubelet stopped reporting, check the machine's console and journal.",
    facts: &["seconds", "error"],
    causes: Causes::Of(Step::NodeReadiness),
    resembles: None,
    requires: Requires::JournalsOrObjects,
    check,
};

/// The lines, Events and condition that tell of one change are this close together.
const ONE_CHANGE: Duration = Duration::secs(5);

fn check(check: &Check<'_>) -> Vec<Draft> {
    let mut drafts = Vec::new();
    for (id, node) in check.cluster.each_node() {
        let mut spell: Vec<&Event<'_>> = Vec::new();
        for event in
            node.all(|kind| matches!(kind, Kind::NodeNotReady(_) | Kind::NodeStarting | Kind::NodeReady))
        {
            // Of three spells or more, those between the first and the last have no time, and this may end any.
            if event.kind == Kind::NodeReady && spell.iter().all(|earlier| earlier.figure > 2.0) {
                drafts.extend(of_unknown_length(check, id, &std::mem::take(&mut spell), event.time));
                continue;
            }
            if event.kind == Kind::NodeReady {
                drafts.extend(
                    report(check, id, &std::mem::take(&mut spell), event.time, State::Recovered)
                        .map(|draft| draft.cite(event, "Ready again")),
                );
                continue;
            }
            // An Event that counts several spells gives the start of the first and of the last, and no end between.
            if event.source == Origin::Event && spell.iter().any(|earlier| earlier.line == event.line) {
                let ended: Vec<_> =
                    spell.extract_if(.., |earlier| event.time - earlier.time > ONE_CHANGE).collect();
                drafts.extend(of_unknown_length(check, id, &ended, event.time));
            }
            spell.push(event);
        }
        if let Some((end, state)) = spell.last().map(|last| open_end(check, id, node, last)) {
            drafts.extend(report(check, id, &spell, end, state));
        }
    }
    drafts
}

fn of_unknown_length(check: &Check<'_>, id: NodeId, spell: &[&Event<'_>], next: Time) -> Option<Draft> {
    let end = end_of_reasons(check.cluster.node(id), spell.last()?.time).min(next);
    Some(
        report(check, id, spell, end, State::Recovered)?
            .say("It became Ready again before it next went NotReady, but the data does not show when."),
    )
}

/// The kubelet repeats its reason for as long as the node is not ready.
fn end_of_reasons(node: &Node<'_>, since: Time) -> Time {
    let reasons =
        node.all(|kind| matches!(kind, Kind::RuntimeDown | Kind::PlegUnhealthy | Kind::NetworkNotReady));
    reasons.fold(since, |end, event| if event.time - end <= SILENCE { end.max(event.last) } else { end })
}

/// How a spell ends when nothing says that the node became ready.
fn open_end(check: &Check<'_>, id: NodeId, node: &Node<'_>, last: &Event<'_>) -> (Time, State) {
    let snapshot = check.cluster.state.snapshot.filter(|snapshot| *snapshot >= last.time);
    match (node.object.and_then(|object| object.is_ready), snapshot) {
        (Some(false), Some(snapshot)) => (snapshot, State::Ongoing),
        // An operator's object repeats the Node's condition.
        (None, Some(snapshot)) if last.source == Origin::Object => (snapshot, State::Ongoing),
        (Some(true), Some(_)) => (last.time, State::Recovered),
        _ if last.source.is_api() => (last.time, State::Unknown),
        // The line that says so may have been filtered out. The spell lasts for as long as its reason does.
        _ => {
            let end = end_of_reasons(node, last.time);
            (end, check.repeats_to_end(Some(id), end, SILENCE))
        }
    }
}

fn report(check: &Check<'_>, id: NodeId, events: &[&Event<'_>], end: Time, state: State) -> Option<Draft> {
    let telling = events.iter().find(|event| !event.detail().is_empty()).or(events.first())?;
    let cause = if let Kind::NodeNotReady(cause) = telling.kind { cause } else { Cause::Unknown };
    let window = Window::new(events[0].time, end);
    let draft = with_claims(check.about_node(RULE.id, id, window), cause)
        .when(cause != Cause::NetworkPlugin && may_run_etcd(check, id), |draft| {
            draft.impairs(Resource::EtcdNodes)
        })
        .cause(cause.name())
        .summary(format!(
            "{} {} NotReady{}",
            check.host(Some(id)),
            is_or_was(state, window),
            window.for_how_long()
        ))
        // A table's STATUS column gives no reason.
        .when(telling.detail() != "NotReady", |draft| {
            draft.quote("Its Ready condition says", telling.detail())
        })
        .fact("seconds", window.length().seconds())
        .cite(*telling, "NotReady");
    let is_starting = telling.kind == Kind::NodeStarting;
    let is_early = cause == Cause::NetworkPlugin && check.is_too_early_for_network(id, end);
    if is_early || (is_starting && window.length() < check.thresholds.brief) {
        return Some(draft.graded(state, Severity::Info));
    }
    Some(check.grade_by_length(draft, state))
}

fn with_claims(draft: Draft, cause: Cause) -> Draft {
    match cause {
        // The kubelet is at work, and runs the pods that need no network.
        Cause::NetworkPlugin => return draft.needs(NodeFunction::PodNetwork, Fit::Onset),
        Cause::StatusUnknown => {
            draft.needs(NodeFunction::ApiLink, Fit::Onset).needs(Resource::Api, Fit::Onset)
        }
        Cause::Unknown => draft.needs(NodeFunction::ApiLink, Fit::Onset),
        Cause::RuntimeDown => draft.needs(NodeFunction::Runtime, Fit::Onset),
        _ => draft,
    }
    .needs(NodeFunction::PodSync, Fit::Onset)
    .needs(NodeFunction::Machine, Fit::Onset)
    .needs(NodeFunction::Startup, Fit::Onset)
    .impairs(NodeFunction::Readiness)
    .impairs(Resource::EveryNode)
}

fn may_run_etcd(check: &Check<'_>, id: NodeId) -> bool {
    let node = check.cluster.node(id);
    node.pods.iter().any(|pod| check.cluster.pod(*pod).namespace == Operand::Etcd.namespace())
        || node.object.is_some_and(|object| object.is_control_plane)
}
