use super::against_spec::with_probe;
use crate::model::{Duration, Kind, Phase, PodFunction, PodId, Probe, Severity, State, Window, times};
use crate::rules::check::Check;
use crate::rules::draft::Draft;
use crate::rules::requires::Requires;
use crate::rules::rule::{Causes, Rule};
use crate::timeline::{Age, ErrorRun, Event, Fate, Pod, error_runs};

pub static RULE: Rule = Rule {
    id: "pod-not-ready",
    title: "A running pod does not become Ready",
    meaning: "A pod is running, but has failed its readiness probe or has had Ready=False for ten minutes, and is still not ready when the data ends. It gets no traffic, and blocks its rollout.",
    usual_causes: "A failing dependency that the probe checks; a probe with the wrong port or path; a readiness gate that nothing sets.",
    look_alikes: "Readiness probes fail while a pod starts and while it stops. A pod that crashes or is killed is reported by the rule for that.",
    next: "Check the probe and its failures with `oc describe pod <pod> -n <namespace>`, and read the log with `oc logs <pod> -n <namespace> --all-containers`.",
    facts: &["seconds", "container", "error"],
    causes: Causes::NONE,
    resembles: None,
    requires: Requires::JournalsOrObjects,
    check,
};

const SHORTEST: Duration = Duration::mins(10);
/// A probe's default `failureThreshold`.
const FEWEST_FAILURES: u64 = 3;

fn check(check: &Check<'_>) -> Vec<Draft> {
    check.each_pod(|id, pod| report(check, id, pod))
}

fn report<'c>(check: &Check<'c>, id: PodId, pod: &'c Pod<'c>) -> Option<Draft> {
    if pod.fate != Fate::Present || pod.stop_request().is_some() || pod.is_ready() || pod.has_finished() {
        return None;
    }
    // A row whose status is that of an exit does not run.
    if check
        .graph
        .id_of("Pod", pod.namespace, pod.name)
        .is_some_and(|id| !check.graph.object(id).signs.is_empty())
    {
        return None;
    }
    let stated = pod.last(|kind| kind == Kind::Unready).filter(|_| pod.phase() == Some(Phase::Running));
    let failures = pod.all(|kind| matches!(kind, Kind::ProbeFailed(Probe::Readiness | Probe::Startup, _)));
    let failing = failing_to_end(pod, failures, stated.is_some() && check.cluster.state.is_excerpt);
    // Pasted output does not say since when, so the pod's age has to do.
    let is_timeless = stated.is_some_and(|event| check.cluster.is_undated(event.time));
    let probed = failing.as_ref().map(|run| run.window.from);
    let began = stated.map(|event| event.time).filter(|_| !is_timeless || probed.is_none()).or(probed)?;
    let window = Window::new(began, pod.seen_until);
    let is_known_to_be_young = match check.age(window, SHORTEST) {
        _ if is_timeless && failing.is_some() => false,
        _ if is_timeless => pod.seen_until - pod.first_seen() < SHORTEST,
        Age::Old => false,
        Age::Unknown => stated.is_none(),
        Age::Young => true,
    };
    if is_known_to_be_young {
        return None;
    }
    let last = failing.as_ref().map(ErrorRun::last);
    let draft = check
        .about_pod(RULE.id, id, window)
        .summary(match window.length() {
            length if length < SHORTEST => format!("{} is running but not ready", check.title(pod)),
            length => format!("{} is running but has not been ready for {length}", check.title(pod)),
        })
        .fact("seconds", window.length().seconds())
        .cite(stated, if is_timeless { "not ready" } else { "not ready from this time" })
        .with(failing, |draft, run| {
            let probe =
                if let Kind::ProbeFailed(probe, _) = run.last().kind { probe } else { Probe::Readiness };
            let draft = draft.say(format!("Its {} probe failed {}.", probe.name(), times(run.count())));
            with_probe(check, draft, pod, run.last().container(), probe)
                .quote("The probe's output", run.last().detail())
                .named_fact("container", run.last().container())
                .cite(run.first(), "the probe failed")
                .cite(run.last(), "the probe was still failing")
        })
        .say_if(last.is_none(), "The data shows no failed probe.")
        .with(pod.last_error.as_deref(), |draft, error| {
            draft.quote("The last error in its log", error.text).proof(
                check.label(pod),
                error.time,
                error.line,
                "its last error",
            )
        })
        .impairs(PodFunction::Service)
        .with(last.map(|event| event.kind), |draft, kind| match kind {
            Kind::ProbeFailed(_, cause) => draft.needs_culprit(cause, None),
            _ => draft,
        })
        .needs_working_node()
        .unless_explained(Vec::new());
    Some(draft.graded(State::Ongoing, Severity::Warning))
}

/// In an excerpt that shows the pod as not ready, a few failures say why.
fn failing_to_end<'c>(
    pod: &Pod<'c>,
    failures: impl Iterator<Item = &'c Event<'c>>,
    is_shown: bool,
) -> Option<ErrorRun<'c>> {
    let recovered = pod.last(|kind| kind == Kind::Ready).map(|ready| ready.time);
    let since = failures.filter(|event| Some(event.last) > recovered).map(|event| (None, event));
    error_runs(since)
        .into_iter()
        .filter(|run| run.lasts_until(pod.seen_until) || (is_shown && run.count() >= FEWEST_FAILURES))
        .max_by_key(ErrorRun::count)
}
