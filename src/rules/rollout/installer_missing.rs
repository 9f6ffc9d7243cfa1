use std::collections::BTreeMap;

use crate::model::{EventRole, Kind, Origin, PodFunction, Resource, Severity, State, Window};
use crate::rules::causes::claims::Fit;
use crate::rules::rule::Causes;
use crate::rules::{Check, Draft, Requires, Rule};
use crate::timeline::{Event, Fate, InstallerRun, Rollout};

pub static RULE: Rule = Rule {
    id: "installer-missing",
    title: "An installer pod is missing or stuck in Pending",
    meaning: "The operator is waiting for an installer pod that no longer exists, or that has not started after five minutes. That component's rollout stops at this node.",
    usual_causes: "Something deleted the pod; the node is down or cannot start pods; an old installer pod is stuck in Terminating.",
    look_alikes: "In OpenShift 4.0 the message begins \"0 nodes are failing\", and the real problem is in its second line. An installer pod that disappears once and is recreated is routine.",
    next: "Check that the node is Ready and can start other pods with `oc describe node <node>`. `mustread timeline INPUT --pod <pod>` shows how far the installer got.",
    facts: &["revision", "error"],
    causes: Causes::Own(&["not-found", "pending"]),
    resembles: None,
    requires: Requires::RolloutStatus,
    check,
};

fn check(check: &Check<'_>) -> Vec<Draft> {
    let mut drafts = Vec::new();
    for rollout in &check.cluster.rollouts {
        let mut complaints: BTreeMap<(&str, Kind), Vec<&Event<'_>>> = BTreeMap::new();
        for note in rollout
            .notes
            .iter()
            .filter(|note| matches!(note.kind, Kind::InstallerMissing { .. } | Kind::InstallerPending { .. }))
        {
            complaints.entry((note.part().name(), note.kind)).or_default().push(note);
        }
        let is_named = |installer: &&InstallerRun| {
            complaints.keys().any(|(name, _)| *name == check.cluster.pod(installer.pod).name)
        };
        let unnamed = rollout.installers.iter().filter(|installer| !is_named(installer));
        let found = unnamed
            .filter_map(|installer| pending(check, rollout, installer))
            .chain(complaints.values().filter_map(|notes| complained_of(check, rollout, notes)));
        drafts.extend(found.map(|draft| with_claims(draft, rollout)));
    }
    drafts
}

fn with_claims(draft: Draft, rollout: &Rollout<'_>) -> Draft {
    draft
        .impairs(PodFunction::Service)
        .impairs(Resource::Installers(rollout.operand))
        .impairs(Resource::Rollout(rollout.operand, rollout.node))
        .needs_working_node()
        .needs(PodFunction::Service, Fit::OVERLAP)
}

fn place(check: &Check<'_>, rollout: &Rollout<'_>) -> String {
    format!("{} on {}", rollout.operand.name(), check.host(Some(rollout.node)))
}

fn complained_of(check: &Check<'_>, rollout: &Rollout<'_>, notes: &[&Event<'_>]) -> Option<Draft> {
    let first = notes.first()?;
    let (revision, cause, what) = match first.kind {
        Kind::InstallerMissing { revision } => (revision, "not-found", "cannot be found"),
        Kind::InstallerPending { revision } => (revision, "pending", "is stuck in Pending"),
        _ => return None,
    };
    let current = notes.iter().find(|note| note.source == Origin::Object);
    let last = notes.iter().map(|note| note.last).max()?;
    let went_on = rollout.is_at(revision)
        || rollout
            .installers
            .iter()
            .any(|next| next.revision >= revision && next.ran().is_some_and(|ran| ran.time > first.time));
    let (state, end) = match current {
        Some(_) if cause == "pending" || !went_on => {
            (State::Ongoing, check.cluster.state.snapshot.unwrap_or(last))
        }
        _ => (if went_on { State::Recovered } else { State::Unknown }, last),
    };
    let draft = check.about_named(RULE.id, rollout, first.part().name(), Window::new(first.time, end));
    let label = draft.label.clone();
    let draft = draft
        .cause(cause)
        .summary(format!("{label} of {} {what}", place(check, rollout)))
        .say(if state == State::Recovered {
            "The rollout continued."
        } else {
            "The operator is waiting for it."
        })
        .quote("The reason", first.detail())
        .fact("revision", revision)
        .beside("operator", current.unwrap_or(first).mark(), format!("{label} {what}"));
    Some(if state == State::Recovered {
        check.grade_by_length(draft, state)
    } else {
        check.grade_harm(draft, state)
    })
}

fn pending(check: &Check<'_>, rollout: &Rollout<'_>, installer: &InstallerRun) -> Option<Draft> {
    let pod = check.cluster.pod(installer.pod);
    let arrival = pod.arrival().filter(|_| {
        !pod.has_run()
            && installer.ran().is_none()
            && pod.fate == Fate::Present
            && pod.stop_request().is_none()
    })?;
    let window = Window::new(arrival.time, pod.seen_until);
    // A new kubelet is told of finished installers too, and does nothing with them.
    let was_tried =
        pod.first(|kind| kind.role() == EventRole::Preparation && kind != Kind::SandboxNeeded).is_some();
    let is_stated = pod.phase().is_some_and(|phase| !phase.is_terminal());
    if window.length() < check.thresholds.stuck_pending || !(is_stated || (was_tried && pod.object.is_none()))
    {
        return None;
    }
    let draft = check
        .about_pod(RULE.id, installer.pod, window)
        .cause("pending")
        .summary(format!(
            "{} of {} has been Pending for {}",
            check.label(pod),
            place(check, rollout),
            window.length()
        ))
        .fact("revision", installer.revision)
        .cite(arrival, "added")
        .field(pod.phase_line(), "Pending at gather time");
    Some(
        draft
            .inferred_if(!is_stated)
            .graded(State::Ongoing, if is_stated { Severity::Error } else { Severity::Warning }),
    )
}
