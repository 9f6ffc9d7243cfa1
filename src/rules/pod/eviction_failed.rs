use crate::model::{Kind, NodeFunction, PodFunction, State, Window};
use crate::rules::causes::claims::Fit;
use crate::rules::rule::Causes;
use crate::rules::{Check, Draft, Requires, Rule};
use crate::timeline::Fate;

pub static RULE: Rule = Rule {
    id: "eviction-failed",
    title: "An evicted pod was not killed in time",
    meaning: "The kubelet's eviction manager timed out waiting for an evicted pod to stop. The kubelet keeps trying to kill it, but the node stays short of resources until then, and some kubelet versions never mark the pod Failed.",
    usual_causes: "A container that ignores SIGTERM and uses its whole grace period; a node that is too overloaded to kill it.",
    look_alikes: "A critical pod that the kubelet refuses to evict is not counted.",
    next: "Check that the pod ended as Failed with `oc get pod <pod> -n <namespace>`. If it did not, stale-pod-status reports that.",
    facts: &["resource", "error"],
    causes: Causes::NONE,
    resembles: Some(1_997_478),
    requires: Requires::JournalsOrObjects,
    check,
};

fn check(check: &Check<'_>) -> Vec<Draft> {
    check.each_pod(|id, pod| {
        let event = pod.first(|kind| kind == Kind::EvictionFailed)?;
        let (resource, _) = check.cluster.evicted_for(pod, event.time);
        let is_dead =
            !pod.runs.is_empty() && pod.runs.iter().all(|run| run.exit.is_some() || run.id.is_empty());
        let exit =
            pod.runs.iter().filter_map(|run| run.exit).max_by_key(|exit| exit.time).filter(|_| is_dead);
        let state = if is_dead || pod.fate == Fate::Gone { State::Recovered } else { State::Unknown };
        let draft = Draft {
            variant: Some(resource.to_owned()),
            ..check.about_pod(RULE.id, id, Window::new(event.time, exit.map_or(event.last, |exit| exit.time)))
        }
        .summary(format!("the eviction of {} timed out", check.title(pod)))
        .quote("The kubelet says", event.detail())
        .named_fact("resource", resource)
        .cite(event, "not killed in time")
        .at(exit, "its last container exited")
        .leaves_impaired(PodFunction::Status)
        .needs(NodeFunction::PodSync, Fit::Onset)
        .needs(PodFunction::Tenancy, Fit::OVERLAP);
        Some(check.grade_harm(draft, state))
    })
}
