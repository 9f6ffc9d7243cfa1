use crate::model::{Duration, Kind, NodeFunction, NodeId, Window, count, list};
use crate::rules::causes::claims::Fit;
use crate::rules::episode::{Episode, SILENCE, episodes};
use crate::rules::rule::Causes;
use crate::rules::{Check, Draft, Requires, Rule};
use crate::timeline::{Event, Node};

pub static RULE: Rule = Rule {
    id: "pleg-unhealthy",
    title: "PLEG is not healthy: the kubelet has not listed containers for three minutes",
    meaning: "The pod lifecycle event generator (PLEG) lists all containers once a second. When one relist takes over three minutes, the kubelet stops syncing pods and the node goes NotReady.",
    usual_causes: "Container runtime calls that hang on a stuck mount, a hung CNI plugin or an overloaded disk; far too many dead containers; a container runtime that is down.",
    look_alikes: "Every kubelet logs \"pleg has yet to be successful\" when it starts. It counts only if one kubelet keeps logging it for three minutes.",
    next: "In `oc adm node-logs <node> -u kubelet -u crio`, find the first runtime call that timed out and the pod that it was for. Check the node's load and disk latency.",
    facts: &["seconds", "timed_out_calls"],
    causes: Causes::NONE,
    resembles: None,
    requires: Requires::Journals,
    check,
};

/// The kubelet complains only once PLEG has been stuck this long.
const PATIENCE: Duration = Duration::mins(3);

/// Old kubelets count from the year 1 until the first pass, so a longer time means nothing.
const LONGEST: Duration = Duration::mins(365 * 24 * 60);

fn check(check: &Check<'_>) -> Vec<Draft> {
    let mut drafts = Vec::new();
    for (id, node) in check.cluster.each_node() {
        for episode in episodes(node.all(|kind| kind == Kind::PlegUnhealthy), SILENCE) {
            let stuck = Some(Duration::from_seconds(episode.first().figure))
                .filter(|stuck| (PATIENCE..LONGEST).contains(stuck))
                .unwrap_or(PATIENCE);
            drafts.push(report(check, id, &episode, stuck, "PLEG has not finished a relist for 3 min"));
        }
        for episode in slow_first_passes(node) {
            drafts.push(report(
                check,
                id,
                &episode,
                Duration::ZERO,
                "PLEG has not finished its first relist",
            ));
        }
    }
    drafts
}

/// Each kubelet is judged alone, as in a restart loop every one says it once.
fn slow_first_passes<'c>(node: &'c Node<'c>) -> Vec<Episode<'c>> {
    let complaints: Vec<&Event<'_>> = node.all(|kind| kind == Kind::PlegNotStarted).collect();
    let kubelet = |event: &Event<'_>| node.kubelet_starts.partition_point(|start| *start <= event.time);
    complaints
        .chunk_by(|one, next| kubelet(one) == kubelet(next))
        .flat_map(|of_one| episodes(of_one.iter().copied(), SILENCE))
        .filter(|episode| episode.window.length() >= PATIENCE)
        .collect()
}

/// PLEG had been `stuck` for so long before the first complaint.
fn report(check: &Check<'_>, id: NodeId, episode: &Episode<'_>, stuck: Duration, note: &str) -> Draft {
    let window = Window::new(episode.window.from - stuck, episode.window.to);
    let during = check.cluster.node(id).during(window);
    let timeouts: Vec<_> = during.iter().filter(|event| event.kind == Kind::RuntimeTimeout).collect();
    let calls: std::collections::BTreeSet<&str> = timeouts.iter().map(|event| event.part().name()).collect();
    let total: u64 = timeouts.iter().map(|event| u64::from(event.count)).sum();
    let (draft, state) = episode.draft(check, RULE.id, id, note);
    let draft = Draft { windows: vec![window], ..draft }
        .summary(format!(
            "PLEG was not healthy on {}: the kubelet could not list containers for {}",
            check.host(Some(id)),
            window.length()
        ))
        .fact("seconds", window.length().seconds())
        .fact("timed_out_calls", total)
        .say_if(
            total > 0,
            format!(
                "In that time, {} to the container runtime timed out: {}.",
                count(total, "call"),
                list(calls, 3)
            ),
        )
        .say("The kubelet cannot start or stop pods while this lasts.")
        .cite(timeouts.first().copied(), "a runtime call timed out")
        .impairs(NodeFunction::PodSync)
        .needs(NodeFunction::Runtime, Fit::Onset)
        .needs(NodeFunction::Machine, Fit::Onset)
        .needs(NodeFunction::Disk, Fit::Onset);
    check.grade_harm(draft, state)
}
