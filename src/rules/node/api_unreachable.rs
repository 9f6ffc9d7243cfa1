use crate::model::{Cause, Duration, Kind, NodeFunction, NodeId, Resource};
use crate::rules::causes::claims::Fit;
use crate::rules::episode::{Episode, SILENCE, episodes};
use crate::rules::rule::Causes;
use crate::rules::{Check, Draft, Requires, Rule};

pub static RULE: Rule = Rule {
    id: "api-unreachable",
    title: "A kubelet cannot reach the API server",
    meaning: "The kubelet's calls to the API server fail. While this lasts, it sees no new pods, cannot report status, and cannot finish deleting pods.",
    usual_causes: "The node's network, DNS or load balancer; a dead connection that the kubelet keeps using; an expired certificate on either side; an API server outage.",
    look_alikes: "A few failed calls while an API server restarts are not reported. When several nodes are cut off at once, this finding is listed under api-outage.",
    next: "Run `oc get nodes` to see whether other nodes are affected, and if not, check this node's route to the internal API load balancer (api-int).",
    facts: &["seconds", "error"],
    causes: Causes::Own(&["api-unreachable", "etcd-unready", "certificate", "unauthorized"]),
    resembles: None,
    requires: Requires::Journals,
    check,
};

/// One failed call, or one burst of them, is a dropped connection.
const BLIP: Duration = Duration::secs(20);
/// A kubelet renews its lease every ten seconds, so in a whole journal this long a silence is success.
const QUIET: Duration = Duration::MINUTE;

fn check(check: &Check<'_>) -> Vec<Draft> {
    let mut drafts = Vec::new();
    for (id, node) in check.cluster.each_node() {
        let failures = node.all(|kind| matches!(kind, Kind::ApiUnreachable(_)));
        let episodes = episodes(failures, if node.is_excerpt { SILENCE } else { QUIET });
        let lasting = episodes
            .iter()
            .filter(|episode| episode.window.length() >= BLIP || check.cluster.is_each_line_meant(id));
        drafts.extend(lasting.map(|episode| report(check, id, episode)));
    }
    drafts
}

fn report(check: &Check<'_>, id: NodeId, episode: &Episode<'_>) -> Draft {
    let first = episode.first();
    let cause = match first.kind {
        Kind::ApiUnreachable(cause) if episode.events.iter().all(|event| event.kind == first.kind) => cause,
        _ => Cause::ApiUnreachable,
    };
    let (draft, state) = episode.draft(check, RULE.id, id, "a call to the API server failed");
    let draft = draft
        .cause(cause.name())
        .impairs(NodeFunction::ApiLink)
        .when(cause == Cause::Unauthorized, |draft| draft.needs(NodeFunction::Credentials, Fit::OVERLAP))
        .needs(Resource::Api, Fit::Within(BLIP))
        .needs(NodeFunction::ApiServer, Fit::Onset)
        .summary(format!(
            "calls from the kubelet on {} to the API server failed{}",
            check.host(Some(id)),
            episode.window.for_how_long()
        ))
        .say_if(cause == Cause::Certificate, "The kubelet did not accept the server's certificate.")
        .say_if(
            cause == Cause::Unauthorized,
            "The API server responded, but it rejected the kubelet's credentials or denied it access.",
        )
        .quote("The first error", first.detail());
    check.grade_by_length(draft, state)
}
