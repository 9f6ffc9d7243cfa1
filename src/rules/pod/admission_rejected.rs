use crate::model::{Kind, PodFunction, State, Step};
use crate::rules::rule::Causes;
use crate::rules::{Check, Draft, Requires, Rule};

pub static RULE: Rule = Rule {
    id: "admission-rejected",
    title: "The kubelet rejected a pod",
    meaning: "The pod was scheduled to the node, but the kubelet refused to run it. The pod goes straight to Failed.",
    usual_causes: "Disk or memory pressure; a scheduler that counted the node's resources differently; node labels that were not yet known after a restart; a node that is shutting down.",
    look_alikes: "A pod that is rejected because of node pressure has the reason Evicted, even though it never ran.",
    next: "Check the node's conditions and allocatable resources with `oc describe node <node>`. A DaemonSet retries immediately, so one cause can fail many pods.",
    facts: &["resource", "error"],
    causes: Causes::Of(Step::Admission),
    resembles: Some(1_997_478),
    requires: Requires::JournalsOrObjects,
    check,
};

fn check(check: &Check<'_>) -> Vec<Draft> {
    check.each_pod(|id, pod| {
        let event = pod.first(|kind| matches!(kind, Kind::AdmissionRejected(_)))?;
        let Kind::AdmissionRejected(cause) = event.kind else { return None };
        let draft = check
            .about_pod(RULE.id, id, event.window())
            .summary(format!("the kubelet rejected {}", check.title(pod)))
            .quote("The reason", event.detail())
            .named_fact("resource", event.part().name())
            .cite(event, "refused")
            .leaves_impaired(PodFunction::Admission)
            .leaves_impaired(PodFunction::Service);
        Some(check.grade_harm(check.blame(draft, cause, event.detail()), State::Recovered))
    })
}
