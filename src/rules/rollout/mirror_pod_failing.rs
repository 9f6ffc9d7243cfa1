use crate::model::{Duration, Kind, PodFunction, Resource, State, Step};
use crate::rules::causes::claims::Fit;
use crate::rules::check::SYNC_SILENCE;
use crate::rules::episode::{Episode, episodes};
use crate::rules::rule::Causes;
use crate::rules::{Check, Draft, Requires, Rule};
use crate::timeline::Pod;

pub static RULE: Rule = Rule {
    id: "mirror-pod-failing",
    title: "The kubelet keeps failing to create or delete a mirror pod",
    meaning: "A static pod is visible in the API only through its mirror pod. When calls to create or delete the mirror pod fail for two minutes or more, the API shows the wrong revision or none, and the operator waits.",
    usual_causes: "The API server is unavailable; an admission webhook or policy rejects the mirror pod; its namespace does not exist.",
    look_alikes: "Each rollout deletes the outdated mirror pod, and \"already exists\" is harmless. Neither stops a container.",
    next: "If the error is \"connection refused\", find out why the API server is down; otherwise the error says what rejected the pod.",
    facts: &["seconds", "error"],
    causes: Causes::Of(Step::ApiCall),
    resembles: Some(1_917_133),
    requires: Requires::Journals,
    check,
};

/// A mirror is retried on each sync of its pod, and a paste leaves most of those out.
const SILENCE: Duration = Duration::mins(10);

fn is_change(kind: Kind) -> bool {
    matches!(kind, Kind::MirrorAdded | Kind::MirrorRemoved)
}

/// A pod is synced at least this often.
const SYNC: Duration = Duration::secs(90);

/// Failures too few for steady retries, with a call that succeeded between them, are not one spell.
fn is_sporadic(pod: &Pod<'_>, episode: &Episode<'_>) -> bool {
    let failures: i64 = episode.events.iter().map(|event| i64::from(event.count)).sum();
    failures <= episode.window.length().0 / SYNC.0
        && pod.all(is_change).any(|change| episode.window.contains(change.time))
}

fn check(check: &Check<'_>) -> Vec<Draft> {
    check.each_pod(|id, pod| {
        let lasting =
            episodes(pod.all(|kind| matches!(kind, Kind::MirrorFailed(..))), SILENCE).into_iter().filter(
                |episode| episode.window.length() >= check.thresholds.brief && !is_sporadic(pod, episode),
            );
        lasting.filter_map(move |episode| {
            let last = episode.events.iter().max_by_key(|event| event.last)?;
            let Kind::MirrorFailed(action, cause) = last.kind else { return None };
            let Kind::MirrorFailed(first_action, _) = episode.first().kind else { return None };
            let settled = pod.after(episode.window.to).iter().find(|event| is_change(event.kind));
            let draft = check
                .about_pod(RULE.id, id, episode.window)
                .summary(format!(
                    "the kubelet could not {} the mirror pod of {}{}",
                    action.verb(),
                    check.title(pod),
                    episode.window.for_how_long()
                ))
                .quote("The error", last.detail())
                .fact("seconds", episode.window.length().seconds())
                .cite(episode.first(), format!("could not {} the mirror pod", first_action.verb()))
                .cite(settled, "the mirror pod changed")
                .impairs(PodFunction::Service)
                .with(pod.node, |draft, node| {
                    draft.needs(Resource::StaticPod(node, pod.name.to_owned()), Fit::Onset)
                });
            let state = if settled.is_some() {
                State::Recovered
            } else {
                check.repeats_to_end(pod.node, episode.window.to, SYNC_SILENCE)
            };
            Some(check.grade_by_length(check.blame(draft, cause, last.detail()), state))
        })
    })
}
