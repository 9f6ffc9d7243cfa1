use foldhash::HashMap;

use crate::model::{Kind, PodFunction, PodId, Severity, State, Window};
use crate::rules::causes::claims::Fit;
use crate::rules::check::SYNC_SILENCE;
use crate::rules::rule::Causes;
use crate::rules::{Check, Draft, Requires, Rule};
use crate::timeline::{Event, Fate, Pod, Run};

pub static RULE: Rule = Rule {
    id: "illegal-container-transition",
    title: "A terminated container comes back although its restartPolicy forbids it",
    meaning: "With restartPolicy Never, or OnFailure after exit code 0, a terminated container must stay terminated. Either it ran again, or the kubelet lost its record of the container and now rejects its own status updates, which leaves a stale status in the API.",
    usual_causes: "A kubelet bug, triggered when a dead container is removed before the pod's status is final.",
    look_alikes: "Init containers run again in a new sandbox, and sidecars and containers with their own restart rules may restart. These are not reported.",
    next: "Report a kubelet bug, and include the log lines about the container's removal. `mustread logs INPUT --pod <pod>` shows them.",
    facts: &["container", "error"],
    causes: Causes::NONE,
    resembles: None,
    requires: Requires::JournalsOrObjects,
    check,
};

fn check(check: &Check<'_>) -> Vec<Draft> {
    check.each_pod(|id, pod| {
        let draft = stated(check, id, pod).or_else(|| by_timeline(check, id, pod))?;
        Some(draft.impairs(PodFunction::Status).needs(PodFunction::Phase, Fit::OVERLAP))
    })
}

fn stated(check: &Check<'_>, id: PodId, pod: &Pod<'_>) -> Option<Draft> {
    let refusals = || pod.all(|kind| kind == Kind::IllegalContainerState);
    let (first, window) = (refusals().next()?, refusals().map(Event::window).reduce(Window::union)?);
    let before = |kind: fn(Kind) -> bool| {
        pod.all(kind).rfind(|event| event.part().name() == first.part().name() && event.time <= first.time)
    };
    let draft = check
        .about_pod(RULE.id, id, window)
        .summary(format!(
            "the kubelet tried to move {} out of the Terminated state",
            check.container_title(pod, first.part().name())
        ))
        .say("The kubelet rejects its own status updates for the pod, so the pod's status in the API is not updated.")
        .quote("The kubelet says", first.detail())
        .named_fact("container", first.part().name())
        .cite(first, "status update rejected")
        .cite(before(|kind| matches!(kind, Kind::ContainerExited { .. })), "the container exited")
        .cite(before(|kind| kind == Kind::ContainerRemoved), "the container was removed");
    let state = if pod.fate == Fate::Gone {
        State::Recovered
    } else {
        check.repeats_to_end(pod.node, window.to, SYNC_SILENCE)
    };
    Some(draft.graded(state, Severity::Error))
}

fn by_timeline(check: &Check<'_>, id: PodId, pod: &Pod<'_>) -> Option<Draft> {
    pod.uid.and(pod.restart_policy())?;
    let mut ended: HashMap<&str, &Run<'_>> = HashMap::default();
    let (run, exit, start) = pod
        .runs
        .iter()
        .filter(|run| !run.name.is_empty() && !run.id.is_empty() && !pod.is_init(run.name))
        .find_map(|run| {
            let earlier = ended
                .insert(run.name, run)
                .filter(|earlier| !pod.may_restart(earlier) && earlier.start.is_some())?;
            Some((run, earlier.exit?, run.start?))
        })?;
    let draft = check
        .about_pod(RULE.id, id, Window::new(exit.time, start.time))
        .summary(format!(
            "{} ran again, which its restartPolicy forbids",
            check.container_title(pod, run.name)
        ))
        .fact("container", run.name)
        .at(exit, "exited, and must not restart")
        .at(start, "started again");
    Some(
        draft.graded(if pod.fate == Fate::Gone { State::Recovered } else { State::Unknown }, Severity::Error),
    )
}
