use super::trouble::each_episode;
use crate::parse::{Cause, Kind};
use crate::rules::{Check, Draft, Leads, Needs, Rule};
use crate::time::Duration;

pub static RULE: Rule = Rule {
    id: "api-unreachable",
    title: "A kubelet cannot reach the API server",
    meaning: "The kubelet's calls to the API server fail. Meanwhile it hears of no new pod, no status reaches the API, and no deletion can finish.",
    usual_causes: "The node's network, DNS or load balancer; a connection that the kubelet keeps using after it died; an outage of the API servers.",
    look_alikes: "A few failed calls as an API server restarts are not reported. When several nodes are cut off at once, api-outage leads this finding.",
    next: "See whether other nodes failed at the same time. If not, check this node's route to the internal API load balancer.",
    facts: &["seconds", "error"],
    causes: &["api-unreachable", "etcd-unready"],
    resembles: None,
    needs: Needs::Journals,
    check,
    leads: Leads::OnNode(explains),
};

/// One failed call, or one burst of them, is a dropped connection.
const BLIP: Duration = Duration::secs(20);

fn explains(lead: &Draft, part: &Draft) -> bool {
    let is_symptom = part.mechanism.is_api()
        || part.is(&["stale-pod-status"])
        || (part.is(&["node-not-ready"]) && matches!(part.mechanism, Cause::StatusUnknown | Cause::Unknown));
    is_symptom && lead.brings_on(part)
}

fn check(check: &Check<'_>) -> Vec<Draft> {
    each_episode(
        check,
        |kind| matches!(kind, Kind::ApiUnreachable(_)),
        |id, _, episode| {
            let first = episode.first();
            let is_etcd =
                episode.events.iter().all(|event| event.kind == Kind::ApiUnreachable(Cause::EtcdUnready));
            let cause = if is_etcd { Cause::EtcdUnready } else { Cause::ApiUnreachable };
            let (draft, state) = episode.draft(check, &RULE, id, "a call to the API server failed");
            let draft = Draft { mechanism: cause, ..draft.cause(cause.name()) }
                .summary(format!(
                    "calls from the kubelet on {} to the API server failed{}",
                    check.host(Some(id)),
                    episode.length()
                ))
                .quote("The first error", first.detail);
            (episode.window.length() >= BLIP).then(|| check.grade_by_length(draft, state))
        },
    )
}
