use crate::model::{Duration, Kind, NodeFunction, Origin, PodFunction, PodId, Severity, State, Window};
use crate::rules::causes::claims::Fit;
use crate::rules::rule::Causes;
use crate::rules::{Check, Draft, Requires, Rule};
use crate::timeline::{Event, Mark, Pod};

pub static RULE: Rule = Rule {
    id: "sandbox-slow",
    title: "Creating a pod's sandbox takes 20 seconds or more",
    meaning: "One attempt to create the sandbox was slow, nearly always in the CNI plugin. On its own this is routine. It matters when the delay changes the order in which pods run, as it can for installer pods.",
    usual_causes: "The network plugin is waiting for the API server, for its own startup, or for a pod annotation.",
    look_alikes: "Time spent waiting for volumes or between failed attempts is not counted. Without CRI-O's journal the time is inferred from the kubelet's lines.",
    next: "Find the node's network pods with `oc get pods -A --field-selector spec.nodeName=<node>`, and read their logs for that time.",
    facts: &["seconds", "cni_seconds"],
    causes: Causes::NONE,
    resembles: Some(2_028_595),
    requires: Requires::Journals,
    check,
};

fn check(check: &Check<'_>) -> Vec<Draft> {
    check.each_pod(|id, pod| {
        let mut attempts = by_runtime(pod);
        if attempts.is_empty() {
            attempts.extend(pod.sandbox_by_kubelet());
        }
        attempts.retain(|(asked, ready)| ready.time - asked.time >= check.thresholds.sandbox_slow);
        attempts.into_iter().map(move |(asked, ready)| report(check, id, asked, ready))
    })
}

/// Each sandbox that became ready, with the request that CRI-O's request id pairs it with.
fn by_runtime(pod: &Pod<'_>) -> Vec<(Mark, Mark)> {
    let (mut asked, mut pairs) = (Vec::<(u32, &Event<'_>)>::new(), Vec::new());
    for event in &pod.events {
        match event.kind {
            Kind::SandboxRequested { request } => asked.push((request, event)),
            Kind::SandboxReady { request } => {
                let own = asked
                    .iter()
                    .rfind(|(other, _)| *other == request)
                    .or(asked.last().filter(|(other, _)| request == 0 || *other == 0));
                pairs.extend(own.map(|(_, asked)| (asked.mark(), event.mark())));
                asked.clear();
            }
            _ => {}
        }
    }
    pairs
}

fn report(check: &Check<'_>, id: PodId, asked: Mark, ready: Mark) -> Draft {
    let (pod, window) = (check.cluster.pod(id), Window::new(asked.time, ready.time));
    let within = |kind: Kind| {
        pod.after(asked.time)
            .iter()
            .take_while(|event| event.time <= ready.time)
            .find(|event| event.kind == kind)
    };
    let cni = within(Kind::NetworkRequested)
        .map(|start| within(Kind::NetworkReady).map_or(ready.time, |end| end.time) - start.time);
    let is_inferred = asked.source != Origin::Runtime;
    let requested = pod.until(asked.time).iter().rfind(|event| event.line == asked.line).map(Event::mark);
    let draft = check
        .about_pod(RULE.id, id, window)
        .summary(format!("creating the sandbox for {} took {}", check.title(pod), window.length()))
        .say(cni.map(|cni| format!("{cni} of that was spent in the CNI plugin.")).unwrap_or_default())
        .say_if(
            is_inferred,
            "There is no CRI-O journal, so this is estimated from the kubelet's log: from its last wait until it saw the sandbox.",
        )
        .fact("seconds", window.length().seconds())
        .at(ready, format!("sandbox ready after {}", window.length()))
        .at(requested, "sandbox requested");
    let draft = draft
        .with(cni, |draft, cni| draft.fact("cni_seconds", cni.seconds()))
        .impairs(PodFunction::Pace)
        .needs(NodeFunction::PodSync, Fit::Onset)
        .needs(PodFunction::Start, Fit::Within(Duration::ZERO));
    draft.inferred_if(is_inferred).graded(State::Recovered, Severity::Info)
}
