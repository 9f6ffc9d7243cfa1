use std::collections::BTreeMap;

use crate::model::{
    Duration, Kind, NodeId, OperandObject, PodFunction, Resource, Severity, State, Time, Wait, Window,
};
use crate::rules::causes::claims::Fit;
use crate::rules::rule::Causes;
use crate::rules::{Check, Draft, Requires, Rule};
use crate::timeline::{Event, Rollout};

pub static RULE: Rule = Rule {
    id: "revision-stalled",
    title: "A static-pod rollout is stuck on a node",
    meaning: "The operator has waited ten minutes or more for a node to reach a revision. Nodes are updated one at a time, so the others wait too. Nodes that stay at revision 0 with no installer pod are also reported.",
    usual_causes: "An older installer overwrote the manifest; the installer keeps failing; the new static pod does not become ready; the revision's ConfigMaps cannot be created.",
    look_alikes: "An API server takes over four minutes to shut down gracefully, and the operator sees the old revision during that time. It is normal for nodes to skip revisions.",
    next: "Check the installer and static pods with `oc get pods -n <namespace> -o wide` to see what the operator is waiting for. `mustread revisions INPUT` shows each installer and manifest write on that node.",
    facts: &["wanted_revision", "found_revision", "seconds"],
    causes: Causes::Own(&["static-pod", "readiness", "installer", "no-installer", "unknown"]),
    resembles: Some(2_028_595),
    requires: Requires::RolloutStatus,
    check,
};

/// An operator that is still waiting says so at least this often.
const OPERATOR_SILENCE: Duration = Duration::mins(10);

fn check(check: &Check<'_>) -> Vec<Draft> {
    let mut drafts = Vec::new();
    for rollout in &check.cluster.rollouts {
        let mut by_revision: BTreeMap<u32, Vec<&Event<'_>>> = BTreeMap::new();
        for note in &rollout.notes {
            if let Kind::RevisionTargeted { revision } | Kind::RevisionWaiting { revision, .. } = note.kind {
                by_revision.entry(revision).or_default().push(note);
            }
        }
        if let Some((_, status)) = rollout.status.filter(|(_, status)| status.target > status.current.value) {
            by_revision.entry(status.target).or_default();
        }
        let superseded = |revision: u32| {
            by_revision
                .range(revision.saturating_add(1)..)
                .find_map(|(_, notes)| notes.first())
                .map(|note| note.time)
        };
        drafts.extend(by_revision.iter().filter_map(|(revision, notes)| {
            waiting(check, rollout, *revision, notes, superseded(*revision))
        }));
        drafts.extend(never_begun(check, rollout));
    }
    drafts.extend(of_unknown_operand(check));
    drafts
}

fn wait_of(note: &Event<'_>) -> Option<Wait> {
    if let Kind::RevisionWaiting { on, .. } = note.kind { Some(on) } else { None }
}

fn describe(wait: Option<Wait>) -> (&'static str, &'static str) {
    match wait {
        Some(Wait::StaticPod { .. }) => {
            ("static-pod", "The installer succeeded, but the static pod of that revision did not appear.")
        }
        Some(Wait::Readiness) => ("readiness", "The new static pod did not become ready."),
        Some(Wait::InstallerPending | Wait::InstallerRunning) => {
            ("installer", "Its installer did not finish.")
        }
        Some(Wait::Unstated) | None => ("unknown", ""),
    }
}

/// The words and figures that every stall has.
fn stall(draft: Draft, what: &str, wanted: u32, found: Option<u32>) -> Draft {
    let (length, at) = (
        draft.window().length(),
        found.map(|found| format!(" while at revision {found}")).unwrap_or_default(),
    );
    let draft = draft.summary(format!("{what} waited {length} for revision {wanted}{at}"));
    draft.fact("wanted_revision", wanted).fact("found_revision", found).fact("seconds", length.seconds())
}

fn about(check: &Check<'_>, rollout: &Rollout<'_>, window: Window, wanted: u32, found: Option<u32>) -> Draft {
    let name = rollout.operand.static_pod(check.node_name(Some(rollout.node)));
    let mut draft = check.about_named(RULE.id, rollout, &name, window);
    draft.pods = vec![check.subject(rollout.operand.namespace(), &name, window.to)];
    draft.fold_key = format!("{wanted} {found:?}");
    let draft = draft
        .impairs(Resource::Progress(rollout.operand))
        .needs(Resource::Manifest(rollout.operand, rollout.node), Fit::OVERLAP)
        .needs(Resource::Rollout(rollout.operand, rollout.node), Fit::OVERLAP)
        .needs(PodFunction::Service, Fit::OVERLAP)
        .needs_working_node();
    stall(draft, &format!("{} on {}", rollout.operand.name(), check.host(Some(rollout.node))), wanted, found)
}

fn waiting(
    check: &Check<'_>,
    rollout: &Rollout<'_>,
    wanted: u32,
    notes: &[&Event<'_>],
    superseded: Option<Time>,
) -> Option<Draft> {
    let requested = rollout
        .installers
        .iter()
        .filter(|installer| installer.revision == wanted)
        .map(|installer| installer.requested)
        .min();
    let target =
        rollout.status.filter(|(_, status)| status.target == wanted && status.current.value < wanted);
    let seen = notes.first().map(|note| note.time).or(requested);
    let began = seen.or_else(|| estimated_start(check, rollout, target?.0))?;
    let last = notes.iter().map(|note| note.last).max().unwrap_or(began);
    let reached = rollout.reached(wanted);
    let (end, state) = match reached.map(|reached| reached.time).into_iter().chain(superseded).min() {
        Some(end) => (end, State::Recovered),
        None if rollout.is_at(wanted) => (last, State::Recovered),
        None => open_end(check, last, target.is_some()),
    };
    let window = Window::new(began, end);
    if window.length() < check.thresholds.revision_stalled {
        return None;
    }
    let latest = notes.iter().rev().find(|note| wait_of(note).is_some()).copied();
    let wait = latest.and_then(wait_of);
    let stated = notes
        .iter()
        .rev()
        .find_map(|note| if let Some(Wait::StaticPod { found }) = wait_of(note) { found } else { None });
    let found = stated.or(target.map(|(_, status)| status.current.value));
    let (cause, why) = describe(wait);
    let mut draft = about(check, rollout, window, wanted, found)
        .cause(cause)
        .say(why)
        .say(if seen.is_some() {
            ""
        } else {
            "The start of the wait is estimated from the start of the rollout."
        })
        .inferred_if(seen.is_none())
        .beside("operator", notes.first().map(|note| note.mark()), format!("waiting for revision {wanted}"))
        .beside("operator", latest.filter(|latest| latest.time > began).map(Event::mark), "still waiting")
        .beside("operator", reached.map(Event::mark), "the node reached the revision");
    if let Some((_, status)) = target {
        draft = draft.proof(
            "operator",
            None,
            status.current.line,
            format!("at revision {} at gather time", status.current.value),
        );
    }
    Some(check.grade_harm(draft, state))
}

/// The object alone tells only when the whole rollout began, so each other node is allowed its turn.
fn estimated_start(check: &Check<'_>, rollout: &Rollout<'_>, object: &OperandObject) -> Option<Time> {
    let others = object.nodes.len().saturating_sub(1) as u32;
    Some(object.progressing_since? + check.thresholds.revision_stalled.times(others))
        .max(last_activity(check, rollout))
}

/// How a wait ends that nothing shows to be over. With `is_stated`, the operator's object has it too.
fn open_end(check: &Check<'_>, last: Time, is_stated: bool) -> (Time, State) {
    match check.cluster.state.snapshot {
        Some(snapshot) if is_stated => (snapshot.max(last), State::Ongoing),
        Some(snapshot) if snapshot - last >= OPERATOR_SILENCE => (last, State::Unknown),
        _ => (last, State::Ongoing),
    }
}

/// When the operator was last seen at work on any node of the operand.
fn last_activity(check: &Check<'_>, rollout: &Rollout<'_>) -> Option<Time> {
    let of_operand = check.cluster.rollouts.iter().filter(|other| other.operand == rollout.operand);
    of_operand
        .flat_map(|other| {
            let requests = other.installers.iter().map(|installer| installer.requested);
            other.notes.iter().map(|note| note.last).chain(requests)
        })
        .max()
}

/// A newer revision exists, yet no node of the operand is being rolled.
fn never_begun(check: &Check<'_>, rollout: &Rollout<'_>) -> Option<Draft> {
    let (object, status) = rollout.status?;
    let wanted = object.latest_revision.value.max(1);
    let is_idle = status.current.value < wanted && object.nodes.iter().all(|node| node.target == 0);
    // Between two nodes' turns the operator is idle for a moment.
    let busy = last_activity(check, rollout);
    let window =
        Window::new(object.progressing_since.max(busy).filter(|_| is_idle)?, check.cluster.state.snapshot?);
    let draft = about(check, rollout, window, wanted, Some(status.current.value))
        .cause("no-installer")
        .say("No installer pod was started for that revision.")
        .proof(
            "operator",
            None,
            status.current.line,
            format!("at revision {} at gather time", status.current.value),
        )
        .proof(
            "operator",
            None,
            object.latest_revision.line,
            format!("the latest revision is {}", object.latest_revision.value),
        );
    let runs_nowhere = object.nodes.iter().all(|node| node.current.value == 0);
    (window.length() >= check.thresholds.revision_stalled).then(|| {
        draft.graded(State::Ongoing, if runs_nowhere { Severity::Critical } else { Severity::Error })
    })
}

/// Pasted lines of an operator's log do not say which operator wrote them.
fn of_unknown_operand(check: &Check<'_>) -> Vec<Draft> {
    let mut waits: BTreeMap<(NodeId, u32), Vec<&Event<'_>>> = BTreeMap::new();
    for said in check.cluster.operand_events.iter().filter(|said| said.operand.is_none()) {
        if let (Kind::RevisionWaiting { revision, .. }, Some(node)) = (said.event.kind, said.node) {
            waits.entry((node, revision)).or_default().push(&said.event);
        }
    }
    let report = |((node, wanted), notes): ((NodeId, u32), Vec<&Event<'_>>)| {
        let (first, last) = (notes.first()?, notes.last()?);
        let found = if let Some(Wait::StaticPod { found }) = wait_of(last) { found } else { None };
        let (cause, why) = describe(wait_of(last));
        let draft = stall(
            check.about_node(RULE.id, node, Window::new(first.time, last.last)),
            &format!("a static pod on {}", check.host(Some(node))),
            wanted,
            found,
        );
        let draft = draft.cause(cause).say(why).say("The log lines do not say which operator wrote them.");
        let draft = draft.beside("operator", first.mark(), format!("waiting for revision {wanted}")).beside(
            "operator",
            last.mark(),
            "still waiting",
        );
        (draft.window().length() >= check.thresholds.revision_stalled)
            .then(|| draft.graded(State::Unknown, Severity::Warning))
    };
    waits.into_iter().filter_map(report).collect()
}
