use super::against_spec::with_probe;
use crate::model::{
    Cause, ContainerStatus, Duration, Kind, PodFunction, PodId, Resource, State, Time, Window, times,
};
use crate::rules::rule::Causes;
use crate::rules::{Check, Draft, Requires, Rule};
use crate::timeline::{Event, Fate, Pod, ProbeKills, probe_kills};

pub static RULE: Rule = Rule {
    id: "probe-kill",
    title: "The kubelet killed a container that failed its liveness or startup probe",
    meaning: "A liveness or startup probe failed often enough for the kubelet to restart the container.",
    usual_causes: "A process that hangs or starts slowly; a probe with too short a timeout on a busy node; a probe that depends on another service.",
    look_alikes: "A single failed probe does not kill a container, and readiness probes never do. It is normal for probes to fail while a pod stops.",
    next: "Read the log up to the kill with `oc logs <pod> -n <namespace> -c <container> --previous`, and check whether the probe's timeout is too short for the node's load.",
    facts: &["container", "kills", "error"],
    causes: Causes::Own(&["liveness", "startup"]),
    resembles: None,
    requires: Requires::JournalsOrObjects,
    check,
};

/// The kubelet's longest back-off: a container killed since then has not shown that it stays up.
const RECENT: Duration = Duration::mins(5);

fn check(check: &Check<'_>) -> Vec<Draft> {
    check.each_pod(|id, pod| probe_kills(pod).into_iter().filter_map(move |kills| report(check, id, &kills)))
}

fn report(check: &Check<'_>, id: PodId, kills: &ProbeKills<'_>) -> Option<Draft> {
    let (pod, last, total) = (check.cluster.pod(id), *kills.events.last()?, kills.count());
    let (container, probe, window) =
        (kills.container, kills.probe, Window::new(kills.events.first()?.time, last.last));
    let failure = pod
        .all(|kind| matches!(kind, Kind::ProbeFailed(failed, _) if failed == probe))
        // An Event in a table does not name its container.
        .rfind(|event| [container, ""].contains(&event.container()) && event.time <= window.to);
    let draft = check
        .about_pod(RULE.id, id, window)
        .cause(probe.name())
        .summary(format!(
            "{} was killed {} for failing its {} probe",
            check.container_title(pod, container),
            times(total),
            probe.name()
        ))
        .quote("The probe's output", failure.map_or("", |failure| failure.detail()))
        .named_fact("container", container)
        .fact("kills", total)
        .repeats(total)
        .inferred_if(kills.is_inferred);
    let draft = with_proof(with_probe(check, draft, pod, container, probe), pod, kills, last)
        .cite(failure, "the probe failed");
    let cause = if let Some(Kind::ProbeFailed(_, cause)) = failure.map(|failure| failure.kind) {
        cause
    } else {
        Cause::Unknown
    };
    let state = state(check, pod, kills, window.to);
    let draft = draft.impairs(Resource::Container(id, container.to_owned())).impairs(PodFunction::Service);
    Some(check.grade_harm(draft.needs_culprit(cause, None), state))
}

fn with_proof(draft: Draft, pod: &Pod<'_>, kills: &ProbeKills<'_>, last: &Event<'_>) -> Draft {
    match pod.container(kills.container).filter(|_| kills.restarts.is_some()) {
        Some(status) => draft
            .say(format!(
                "No Event about a kill remains, but the probe failed {} around the time of the restarts.",
                times(last.count)
            ))
            .field(status.restarts.line, format!("restarted {}", times(status.restarts.value))),
        None if kills.is_inferred => draft
            .say("The kubelet stopped it just after the probe failed. The kubelet logs no reason when it stops a sidecar.")
            .cite(last, "told to stop"),
        None => draft.cite(last, "killed after its probe failed"),
    }
}

/// That it runs just now is no recovery, if it has been killed again and again.
fn state(check: &Check<'_>, pod: &Pod<'_>, kills: &ProbeKills<'_>, last_kill: Time) -> State {
    let is_recent = |time: Time| pod.seen_until - time < RECENT;
    let failures = pod.all(|kind| matches!(kind, Kind::ProbeFailed(probe, _) if probe == kills.probe));
    let fails_still = failures
        .filter(|event| [kills.container, ""].contains(&event.container()))
        .any(|event| event.last > last_kill + Duration::secs(30) && is_recent(event.last));
    let restarts = pod.container(kills.container).map_or(0, |status| status.restarts.value);
    let is_habit = kills.count().max(restarts) >= check.thresholds.crash_loop_exits;
    let is_down = pod.container(kills.container).is_some_and(ContainerStatus::is_backing_off);
    let lasts = (is_habit && (is_recent(last_kill) || fails_still))
        || (is_recent(last_kill) && (fails_still || is_down || kills.count() > 1));
    if pod.fate == Fate::Present && pod.deletion().is_none() && lasts {
        State::Ongoing
    } else {
        State::Recovered
    }
}
