use crate::model::{
    ContainerRole, ContainerState, Kind, NodeFunction, Phase, PodFunction, Severity, State, Window,
};
use crate::rules::causes::claims::Fit;
use crate::rules::rule::Causes;
use crate::rules::{Check, Draft, Requires, Rule};
use crate::timeline::{Mark, Pod};

pub static RULE: Rule = Rule {
    id: "stale-pod-status",
    title: "The API shows a stale phase for a pod",
    meaning: "At least five minutes before the must-gather, the pod was evicted, was rejected, finished, or started all its containers, but its Pod object still shows the earlier phase. Controllers act on the Pod object, so they do not replace or count the pod.",
    usual_causes: "A kubelet bug that drops the final status; a kubelet that cannot reach the API server.",
    look_alikes: "The Pod object is gathered a little before the journal ends, so only what happened well before the must-gather counts. Pods that are being deleted are covered by pod-stuck-terminating.",
    next: "Look for rejected or failed status updates in `oc adm node-logs <node> -u kubelet`. `mustread logs INPUT --pod <pod> --grep status` shows the gathered ones.",
    facts: &["api_phase", "expected_phase", "seconds"],
    causes: Causes::NONE,
    resembles: Some(1_997_478),
    requires: Requires::JournalsAndPods,
    check,
};

fn check(check: &Check<'_>) -> Vec<Draft> {
    check.each_pod(|id, pod| {
        let (object, snapshot) = (pod.object?, pod.snapshot?);
        let shown = object.phase.as_ref().filter(|phase| {
            matches!(phase.value, Phase::Pending | Phase::Running)
                && pod.stop_request().is_none()
                && !pod.is_static
        })?;
        let (expected, since, how) = refused(pod)
            .or_else(|| finished(pod))
            .or_else(|| running(pod).filter(|_| shown.value == Phase::Pending))?;
        let window = Window::new(since.time, snapshot);
        let draft = check
            .about_pod(RULE.id, id, window)
            .summary(format!(
                "the API still shows {} as {}, {} after it {how}",
                check.title(pod),
                shown.value.name(),
                window.length()
            ))
            .say(format!("According to what happened on its node, it should be {}.", expected.name()))
            .fact("api_phase", shown.value.name())
            .fact("expected_phase", expected.name())
            .fact("seconds", window.length().seconds())
            .field(shown.line, format!("{} at gather time", shown.value.name()))
            .at(since, how)
            .needs(NodeFunction::ApiLink, Fit::Onset)
            .needs_working_node()
            .needs(PodFunction::Status, Fit::OVERLAP);
        let variant = Some(format!("{}-not-{}", shown.value.name(), expected.name()).to_lowercase());
        (window.length() >= check.thresholds.stale_status)
            .then(|| Draft { variant, ..draft }.graded(State::Ongoing, Severity::Error))
    })
}

fn refused(pod: &Pod<'_>) -> Option<(Phase, Mark, &'static str)> {
    let event =
        pod.last(|kind| matches!(kind, Kind::Evicted | Kind::EvictionFailed | Kind::AdmissionRejected(_)))?;
    let is_alive = pod
        .runs
        .iter()
        .any(|run| run.start.is_some_and(|start| start.time > event.time || run.exit.is_none()));
    let how = if matches!(event.kind, Kind::AdmissionRejected(_)) { "was rejected" } else { "was evicted" };
    (!is_alive || event.kind == Kind::Evicted).then_some((Phase::Failed, event.mark(), how))
}

fn finished(pod: &Pod<'_>) -> Option<(Phase, Mark, &'static str)> {
    let (phase, exit) =
        pod.completion().filter(|_| pod.runs.iter().all(|run| run.exit.is_some() || run.id.is_empty()))?;
    Some((phase, exit, "finished"))
}

/// Every container that the object says is waiting has long been running.
fn running(pod: &Pod<'_>) -> Option<(Phase, Mark, &'static str)> {
    let containers = pod.object?.containers.iter().filter(|status| status.role == ContainerRole::Main);
    let start = |name: &str| {
        pod.runs
            .iter()
            .rfind(|run| run.name == name && run.exit.is_none())?
            .start
            .filter(|start| start.source.is_journal())
    };
    let starts = containers
        .map(|status| start(&status.name).filter(|_| matches!(status.state, ContainerState::Waiting(..))))
        .collect::<Option<Vec<Mark>>>()?;
    Some((Phase::Running, starts.into_iter().max_by_key(|start| start.time)?, "started"))
}
