use crate::model::{Kind, NodeFunction, PodFunction, State, Window};
use crate::rules::causes::claims::Fit;
use crate::rules::rule::Causes;
use crate::rules::{Check, Draft, Requires, Rule};
use crate::timeline::Event;

pub static RULE: Rule = Rule {
    id: "pod-evicted",
    title: "The kubelet evicted a pod",
    meaning: "The node ran short of memory, disk or PIDs, or the pod exceeded its own storage limit, and the kubelet evicted the pod. Only evicted pods are reported, including those whose eviction timed out.",
    usual_causes: "A pod that fills the disk or uses far more memory than it requests. The evicted pod is often not the one that caused the shortage.",
    look_alikes: "\"pods ranked for eviction\" lists every pod on the node, and \"cannot evict a critical pod\" names one that was not evicted. Pods that a drain removes are not reported here.",
    next: "Find what used up the resource, starting with `oc describe node <node>`. The best guess is the last pod that was evicted before the pressure ended.",
    facts: &["resource", "error"],
    causes: Causes::NONE,
    resembles: Some(1_997_478),
    requires: Requires::JournalsOrObjects,
    check,
};

fn check(check: &Check<'_>) -> Vec<Draft> {
    check.each_pod(|id, pod| {
        let event = pod.first(|kind| matches!(kind, Kind::Evicted | Kind::EvictionFailed))?;
        let (resource, pressure) = check.cluster.evicted_for(pod, event.time);
        let reason = if resource.is_empty() { String::new() } else { format!(" to free {resource}") };
        let draft = Draft {
            variant: Some(resource.to_owned()),
            ..check.about_pod(RULE.id, id, Window::at(event.time))
        }
        .summary(format!("{} was evicted{reason}", check.title(pod)))
        .quote("The kubelet says", if event.kind == Kind::Evicted { event.detail() } else { "" })
        .named_fact("resource", resource)
        .cite(event, if event.kind == Kind::Evicted { "evicted" } else { "evicted, but the kill timed out" })
        .beside(check.host(pod.node), pressure.map(Event::mark), format!("needed to reclaim {resource}"))
        .when(!resource.is_empty(), |draft| draft.needs(NodeFunction::Headroom, Fit::OVERLAP))
        .leaves_impaired(PodFunction::Tenancy)
        .impairs(PodFunction::Service);
        Some(check.grade_harm(draft, State::Recovered))
    })
}
