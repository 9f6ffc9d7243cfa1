use crate::model::{Duration, Origin, PodFunction, Severity, State, Window};
use crate::rules::check::IMPRECISION;
use crate::rules::rule::Causes;
use crate::rules::{Check, Draft, Requires, Rule};
use crate::timeline::Fate;

pub static RULE: Rule = Rule {
    id: "started-after-delete",
    title: "A container starts after its pod's deletion was requested",
    meaning: "The kubelet finishes starting a pod before it handles the pod's deletion, so a deleted pod can still run. On its own this is routine. It is harmful when the container does something that must not happen late.",
    usual_causes: "A slow sandbox or image pull, during which the pod was deleted.",
    look_alikes: "A new pod with the same name has its own timeline. A start that the kubelet noticed up to a second late is not counted.",
    next: "Find out what the container did before it was stopped. `mustread timeline INPUT --pod <pod>` shows how long it ran.",
    facts: &["after_seconds", "container"],
    causes: Causes::NONE,
    resembles: Some(2_028_595),
    requires: Requires::JournalsOrObjects,
    check,
};

fn check(check: &Check<'_>) -> Vec<Draft> {
    check.each_pod(|id, pod| {
        let deletion = pod.deletion()?;
        // Only CRI-O and the kubelet's own line give both times exactly.
        let margin = |source: Origin| {
            if source == Origin::Runtime && deletion.source.is_journal() {
                Duration::ZERO
            } else {
                IMPRECISION
            }
        };
        let (run, start) = pod.runs.iter().find_map(|run| {
            Some((run, run.start.filter(|start| start.time - deletion.time > margin(start.source))?))
        })?;
        let window = Window::new(deletion.time, start.time);
        let draft = check
            .about_pod(RULE.id, id, window)
            .summary(format!(
                "{} started {} after the pod was deleted",
                check.container_title(pod, run.name),
                window.length()
            ))
            .say(run.exit.map(|exit| format!("It ran for {}.", exit.time - start.time)).unwrap_or_default())
            .fact("after_seconds", window.length().seconds())
            .named_fact("container", run.name)
            .at(start, format!("started {} after the pod was deleted", window.length()))
            .cite(deletion, "deletion requested")
            .impairs(PodFunction::Stop);
        let is_over = run.exit.is_some() || pod.fate == Fate::Gone;
        Some(draft.graded(if is_over { State::Recovered } else { State::Unknown }, Severity::Info))
    })
}
