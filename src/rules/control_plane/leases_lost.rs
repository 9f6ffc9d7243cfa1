use std::collections::BTreeSet;

use crate::model::{
    ContainerStatus, Duration, Kind, NodeId, PodFunction, Resource, State, Subject, Window, count,
};
use crate::rules::causes::claims::Fit;
use crate::rules::check::Check;
use crate::rules::draft::Draft;
use crate::rules::requires::Requires;
use crate::rules::rule::{Causes, Rule};
use crate::timeline::Note;

pub static RULE: Rule = Rule {
    id: "leases-lost",
    title: "Several controllers lose their leader election leases at once",
    meaning: "The logs of three or more pods end with a failure to renew a lease, each within a minute of another. A controller exits by design when that happens, so the controllers are not at fault: the API server was not accepting writes.",
    usual_causes: "An etcd that is slow or has no leader; an API server outage; a network problem on the node that they share.",
    look_alikes: "A leader that is told to stop releases its lease without a failed call, and is not counted. Only each container's last exit is recorded.",
    next: "Check etcd and the API servers in the two minutes before the first exit, starting with `oc get events -n openshift-etcd --sort-by=.lastTimestamp`.",
    facts: &["containers", "error"],
    causes: Causes::NONE,
    resembles: None,
    requires: Requires::PodObjects,
    check,
};

const FEWEST: usize = 3;
const CITED: usize = 4;

/// OpenShift's controllers try to renew for 107 s before they give up.
const RENEW_DEADLINE: Duration = Duration::mins(2);

/// The longest back-off, and a wait for the lease.
const LONGEST_TURN: Duration = Duration::mins(10);

fn check(check: &Check<'_>) -> Vec<Draft> {
    let lost: Vec<&Note<'_>> =
        check.cluster.notes.iter().filter(|note| note.event.kind == Kind::LeaseLost).collect();
    lost.chunk_by(|one, next| next.event.time - one.event.time <= Duration::MINUTE)
        .filter_map(|lost| report(check, lost))
        .collect()
}

fn report(check: &Check<'_>, lost: &[&Note<'_>]) -> Option<Draft> {
    // The log and the termination message tell of the same exit.
    let mut seen = BTreeSet::new();
    let lost: Vec<(&Subject, &Note<'_>)> = lost
        .iter()
        .filter_map(|note| Some((note.pod.as_ref()?, *note)))
        .filter(|(pod, _)| seen.insert(*pod))
        .collect();
    let (first, last) = (&lost.first()?.1.event, &lost.last().filter(|_| lost.len() >= FEWEST)?.1.event);
    let nodes: BTreeSet<NodeId> = lost.iter().filter_map(|(_, note)| note.node).collect();
    let only = nodes.first().copied().filter(|_| nodes.len() == 1);
    let draft = Draft {
        pods: lost.iter().map(|(pod, _)| (*pod).clone()).collect(),
        ..check.about_place(RULE.id, only, Window::new(first.time, last.time))
    }
    .summary(format!(
        "{} lost their leader election leases and exited within {}",
        count(lost.len(), "controller"),
        last.time - first.time
    ))
    .say_if(nodes.len() > 1, format!("They ran on {}.", count(nodes.len(), "node")))
    .quote("The first one logged", first.detail())
    .fact("containers", lost.len())
    .repeats(lost.len())
    .needs(Resource::Api, Fit::Within(RENEW_DEADLINE))
    .needs(Resource::Etcd, Fit::Within(RENEW_DEADLINE));
    let draft = lost.iter().fold(Draft { nodes, ..draft }, |draft, (pod, _)| {
        draft.impairs(Resource::Pod((*pod).clone(), PodFunction::Lease))
    });
    let draft = lost.iter().take(CITED).fold(draft, |draft, (_, note)| {
        draft.beside(note.event.container(), note.event.mark(), "lost its lease")
    });
    // Each turn of their loops ends the same way, and only the last is on record.
    let is_down = |pod: &Subject| matches!(pod, Subject::Life(id) if check.cluster.pod(*id).containers().iter().any(ContainerStatus::is_backing_off));
    let state = if lost.iter().any(|(pod, _)| is_down(pod)) {
        check.lasts_to_end(last.time, LONGEST_TURN)
    } else {
        State::Recovered
    };
    Some(check.unless_history(check.grade_harm(draft, state)))
}
