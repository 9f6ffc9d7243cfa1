use crate::model::{Cause, Kind, NodeFunction, Origin, PodId, Resource, Severity, State, Window, count};
use crate::rules::causes::claims::{Claims, Fit};
use crate::rules::check::SYNC_SILENCE;
use crate::rules::episode::{each_episode, episodes};
use crate::rules::rule::Causes;
use crate::rules::{Check, Draft, Requires, Rule};
use crate::timeline::{Event, Node};

pub static RULE: Rule = Rule {
    id: "network-not-ready",
    title: "A node has no pod network",
    meaning: "The container runtime finds no working CNI config (NetworkPluginNotReady), so only host-network pods can start on the node.",
    usual_causes: "The node's OVN-Kubernetes, SDN or Multus pod is not running, or cannot reach the API server.",
    look_alikes: "Every node reports this from boot until its network pods are up, which is routine.",
    next: "Check the node's OVN-Kubernetes, SDN and Multus pods with `oc get pods -A --field-selector spec.nodeName=<node>`. `mustread pods INPUT --node <node> --namespace openshift-multus` lists some of them from the gathered data.",
    facts: &["seconds", "waiting_pods", "error"],
    causes: Causes::NONE,
    resembles: None,
    requires: Requires::JournalsOrObjects,
    check,
};

fn check(check: &Check<'_>) -> Vec<Draft> {
    let mut drafts = each_episode(
        check,
        |kind| kind == Kind::NetworkNotReady,
        |id, node, episode| {
            let waits = |pod: &&PodId| {
                check
                    .cluster
                    .pod(**pod)
                    .all(|kind| kind == Kind::WaitingForNetwork)
                    .any(|event| event.window().overlaps(episode.window))
            };
            let waiting = node.pods.iter().filter(waits).count();
            let (draft, state) = episode.draft(check, RULE.id, id, "the pod network is not ready");
            let draft = draft
                .summary(format!(
                    "{} had no pod network{}",
                    check.host(Some(id)),
                    episode.window.for_how_long()
                ))
                .say_if(waiting > 0, format!("{} waited for it.", count(waiting, "pod")))
                .quote("The runtime says", episode.first().detail())
                .fact("waiting_pods", waiting)
                .impairs(NodeFunction::PodNetwork);
            Some(check.grade_by_length(draft, state))
        },
    );
    drafts.extend(from_node_objects(check));
    drafts.extend(from_pods(check));
    drafts.into_iter().map(|draft| in_context(check, draft)).collect()
}

fn in_context(check: &Check<'_>, draft: Draft) -> Draft {
    if draft.node.is_some_and(|node| check.is_too_early_for_network(node, draft.window().to)) {
        return Draft { claims: Claims::default(), ..draft }
            .say("That is normal at this stage of an install.")
            .at_most(Severity::Info);
    }
    let draft =
        draft.needs(NodeFunction::Machine, Fit::Onset).impairs(Resource::EveryNode).shares_its_cause();
    check.needs_network_pods(draft)
}

/// Without a journal, the Node's own condition still says it.
fn from_node_objects<'c>(check: &'c Check<'c>) -> impl Iterator<Item = Draft> + 'c {
    check.cluster.each_node().filter(|(_, node)| node.watched.is_empty()).filter_map(|(id, node)| {
        let condition = node
            .all(|kind| matches!(kind, Kind::NodeNotReady(_) | Kind::NodeStarting | Kind::NodeReady))
            .rfind(|event| event.source == Origin::Object)?;
        let window = Window::new(condition.time, check.cluster.state.snapshot.unwrap_or(condition.time));
        (condition.kind == Kind::NodeNotReady(Cause::NetworkPlugin)).then(|| {
            let draft = check.about_node(RULE.id, id, window).summary(format!(
                "{} had no pod network for {}",
                check.host(Some(id)),
                window.length()
            ));
            let draft = draft
                .quote("Its Ready condition says", condition.detail())
                .fact("seconds", window.length().seconds())
                .cite(condition, "NotReady: no pod network")
                .impairs(NodeFunction::PodNetwork);
            check.grade_by_length(draft, State::Ongoing)
        })
    })
}

/// In the lines of one pod, its own sync errors still say it.
fn from_pods(check: &Check<'_>) -> Vec<Draft> {
    let is_silent = |node: &Node<'_>| {
        node.all(|kind| matches!(kind, Kind::NetworkNotReady | Kind::NodeNotReady(Cause::NetworkPlugin)))
            .next()
            .is_none()
    };
    let mut drafts = Vec::new();
    for (id, node) in check.cluster.each_node().filter(|(_, node)| is_silent(node)) {
        let waits = node
            .pods
            .iter()
            .flat_map(|pod| check.cluster.pod(*pod).all(|kind| kind == Kind::WaitingForNetwork));
        let mut waits: Vec<&Event<'_>> = waits.filter(|event| event.source.is_journal()).collect();
        waits.sort_by_key(|event| event.time);
        for episode in episodes(waits.into_iter(), SYNC_SILENCE) {
            let (draft, state) = episode.draft(check, RULE.id, id, "a pod is waiting for the network");
            let draft = draft
                .summary(format!(
                    "{} had no pod network{}",
                    check.host(Some(id)),
                    episode.window.for_how_long()
                ))
                .quote("The kubelet says", episode.first().detail())
                .impairs(NodeFunction::PodNetwork);
            drafts.push(check.grade_by_length(draft, state));
        }
    }
    drafts
}
