use std::cmp::Reverse;
use std::collections::BTreeSet;

use crate::model::{
    DrainHold, Duration, Kind, NodeConfig, NodeFunction, NodeId, Origin, PodFunction, PodId, Resource,
    Severity, State, Subject, Time, Window, list, workload,
};
use crate::rules::causes::claims::Fit;
use crate::rules::check::{Check, has_been};
use crate::rules::draft::Draft;
use crate::rules::requires::Requires;
use crate::rules::rule::{Causes, Rule};
use crate::timeline::{Drain, Fate, Node, Note, Pod, drains};

pub static RULE: Rule = Rule {
    id: "drain-blocked",
    title: "A node cannot be drained",
    meaning: "The Machine Config Operator has been trying to drain a node for ten minutes or more. Until the drain finishes, the node gets no new config, and its pool and any upgrade wait for it.",
    usual_causes: "A PodDisruptionBudget that allows no eviction, by design or because the other replicas are not ready; a pod that is stuck in Terminating.",
    look_alikes: "In every upgrade, a PodDisruptionBudget blocks evictions for a few minutes while a replica moves. A long drain that finished during an upgrade is routine.",
    next: "Check the PodDisruptionBudgets of the pod that blocks the drain with `oc get pdb -A`. The drain's progress is in `oc logs -n openshift-machine-config-operator deployment/machine-config-controller -c machine-config-controller`.",
    facts: &["seconds", "error"],
    causes: Causes::Own(&["disruption-budget", "pod-terminating", "unknown"]),
    resembles: None,
    requires: Requires::MachineConfig,
    check,
};

const PATIENCE: Duration = Duration::mins(10);

/// A drain that has long been failing waits five minutes, and then tries for a minute and a half.
const RETRY_PERIOD: Duration = Duration::mins(15);

fn check(check: &Check<'_>) -> Vec<Draft> {
    let drains = drains(&check.cluster.notes);
    let is_told = |id: NodeId| {
        drains.iter().any(|drain| drain.node == Some(id) && drain.end.is_none() && !drain.holds.is_empty())
    };
    let stated = check
        .cluster
        .each_node()
        .filter(|(id, _)| !is_told(*id))
        .filter_map(|(id, node)| from_object(check, id, node));
    drains.iter().filter_map(|drain| report(check, drain)).chain(stated).collect()
}

fn config<'c>(check: &Check<'c>, node: Option<NodeId>) -> Option<&'c NodeConfig> {
    check.cluster.node(node?).object?.config.as_ref()
}

fn end(check: &Check<'_>, drain: &Drain<'_, '_>, last: &Note<'_>) -> (Time, State) {
    let is_stated = drain.holds.iter().any(|hold| hold.event.source == Origin::Object);
    let is_draining = config(check, drain.node).map(|config| config.is_draining || config.failed_to_drain);
    match (drain.end, is_draining, check.cluster.state.snapshot) {
        (Some(end), ..) => (end.event.time, State::Recovered),
        (None, Some(false), _) => (last.event.last, State::Recovered),
        (None, _, Some(snapshot)) if is_stated || is_draining.is_some() => {
            (snapshot.max(last.event.last), State::Ongoing)
        }
        _ => (last.event.last, check.lasts_to_end(last.event.last, RETRY_PERIOD)),
    }
}

/// The last word on each pod that held the drain at its end.
fn holders<'n, 'a>(drain: &Drain<'n, 'a>) -> Vec<(DrainHold, &'n Subject, &'n Note<'a>)> {
    let named = drain.holds.iter().filter_map(|note| match note.event.kind {
        Kind::DrainHeld(hold) => Some((hold, note.pod.as_ref()?, *note)),
        _ => None,
    });
    let mut holders: Vec<_> = named.collect();
    let last = holders.iter().map(|(.., note)| note.event.last).max().unwrap_or_default();
    holders.retain(|(.., note)| last - note.event.last <= Duration::MINUTE.times(2));
    holders.sort_by_key(|(hold, _, note)| (*hold, Reverse(note.event.time)));
    let mut seen = BTreeSet::new();
    holders.retain(|(_, pod, _)| seen.insert(*pod));
    holders
}

fn report(check: &Check<'_>, drain: &Drain<'_, '_>) -> Option<Draft> {
    let (first, last) = (drain.first()?, *drain.holds.iter().max_by_key(|note| note.event.last)?);
    let ((end, state), holders) = (end(check, drain, last), holders(drain));
    let (window, has_given_up) =
        (Window::new(first.event.time, end), drain.holds.iter().any(|hold| hold.event.source.is_api()));
    if window.length() < PATIENCE && !has_given_up {
        return None;
    }
    let (hold, telling) =
        holders.first().map_or((DrainHold::Unstated, last), |(hold, _, note)| (*hold, *note));
    let names = list(holders.iter().map(|(_, pod, _)| check.title_of(pod)), 3);
    let (cause, why) = match hold {
        DrainHold::Budget => (
            "disruption-budget",
            format!("A pod disruption budget (PDB) does not allow the eviction of {names}."),
        ),
        DrainHold::Termination => {
            ("pod-terminating", format!("It is waiting for {names} to finish terminating."))
        }
        DrainHold::Unstated if holders.is_empty() => {
            ("unknown", "The gathered data does not show which pod blocks it.".to_owned())
        }
        DrainHold::Unstated => ("unknown", format!("It cannot evict {names}.")),
    };
    let at_least = if drain.start.is_some() { "" } else { "at least " };
    let mut draft = check
        .about_place(RULE.id, drain.node, window)
        .cause(cause)
        .summary(format!(
            "the drain of {} {} blocked for {at_least}{}",
            check.host(drain.node),
            has_been(state),
            window.length()
        ))
        .say(why)
        .quote("The error", telling.event.detail())
        .fact("seconds", window.length().seconds())
        .cite(drain.start.map(|note| &note.event), "drain started")
        .cite(&telling.event, "drain failed")
        .cite(drain.end.map(|note| &note.event), "drain ended")
        .impairs(NodeFunction::Update);
    draft.pods = holders.iter().map(|(_, pod, _)| (*pod).clone()).collect();
    // With no pod to tell them apart, the nodes read better as one finding.
    draft.fold_key.retain(|_| !holders.is_empty());
    Some(check.grade_harm(with_needs(check, draft, hold), state))
}

fn with_needs(check: &Check<'_>, draft: Draft, hold: DrainHold) -> Draft {
    let own = draft.node.map_or(&[][..], |node| &check.cluster.node(node).pods);
    let is_leaving = |id: &&PodId| {
        check.cluster.pod(**id).fate == Fate::Present && check.cluster.pod(**id).deletion().is_some()
    };
    let pods: Vec<Subject> = match (hold, draft.pods.first()) {
        // A budget is used up by the replicas that are not ready.
        (DrainHold::Budget, Some(Subject::Life(id))) => {
            replicas(check, check.cluster.pod(*id)).map(Subject::Life).collect()
        }
        (_, Some(_)) => draft.pods.clone(),
        (_, None) => own.iter().filter(is_leaving).copied().map(Subject::Life).collect(),
    };
    let end = draft.window().to;
    pods.into_iter()
        .fold(draft, |draft, pod| draft.needs(Resource::Pod(pod, PodFunction::Service), Fit::At(end)))
}

fn replicas<'c>(check: &'c Check<'c>, pod: &'c Pod<'c>) -> impl Iterator<Item = PodId> + 'c {
    let workload_of = |pod: &Pod<'_>| workload(pod.name, check.node_name(pod.node));
    let own = workload_of(pod);
    check.cluster.pods_in(pod.namespace).filter(move |(_, other)| workload_of(other) == own).map(|(id, _)| id)
}

/// A Node's annotations have no time.
fn from_object(check: &Check<'_>, id: NodeId, node: &Node<'_>) -> Option<Draft> {
    let failure = node.object?.config.as_ref().filter(|config| config.failed_to_drain)?.failure.as_ref()?;
    let draft = Draft {
        fold_key: String::new(),
        ..check.about_node(RULE.id, id, Window::at(check.cluster.state.snapshot?))
    }
    .cause("unknown")
    .summary(format!("the drain of {} is blocked", check.host(Some(id))))
    .quote("The Node object says", &failure.value)
    .field(failure.line, "Degraded")
    .impairs(NodeFunction::Update);
    Some(with_needs(check, draft, DrainHold::Unstated).graded(State::Ongoing, Severity::Error))
}
