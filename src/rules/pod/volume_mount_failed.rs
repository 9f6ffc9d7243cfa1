use foldhash::HashSet;

use super::obstacle::Obstacle;
use crate::model::{Cause, Duration, Step, Subject};
use crate::rules::rule::Causes;
use crate::rules::{Check, Draft, Requires, Rule};
use crate::timeline::MOUNT;

pub static RULE: Rule = Rule {
    id: "volume-mount-failed",
    title: "A pod cannot start because a volume does not mount (FailedMount)",
    meaning: "One of the pod's volumes cannot be attached or mounted, and the kubelet starts none of the pod's containers until it can.",
    usual_causes: "A Secret or ConfigMap that does not exist yet; a volume still attached to another node; a CSI driver that is not running.",
    look_alikes: "A mount that succeeds within a minute is not reported: during an install, most serving certificates are created shortly after their pods.",
    next: "Read the pod's Events with `oc describe pod <pod> -n <namespace>`, and check that the Secret, ConfigMap or volume in the error exists. If it does not, find out what should have created it. For a disk, read the CSI driver's log.",
    facts: &["volume", "seconds", "attempts", "error"],
    causes: Causes::Of(Step::Mount),
    resembles: Some(1_997_478),
    requires: Requires::JournalsOrObjects,
    check,
};

static OBSTACLE: Obstacle = Obstacle {
    rule: RULE.id,
    step: &MOUNT,
    shortest: Duration::MINUTE,
    event: "FailedMount",
    could_not: |volume| {
        if volume.is_empty() { "mount its volumes".to_owned() } else { format!("mount volume {volume}") }
    },
};

fn check(check: &Check<'_>) -> Vec<Draft> {
    let (mut drafts, bare): (Vec<_>, Vec<_>) =
        OBSTACLE.check(check).into_iter().partition(|draft| !draft.quotes.is_empty());
    // The kubelet's bare timeout adds nothing where a failure of the same pod gives the reason.
    let explained: HashSet<Subject> = drafts.iter().flat_map(|draft| draft.pods.clone()).collect();
    let alone = bare.into_iter().filter(|draft| !draft.pods.iter().any(|pod| explained.contains(pod)));
    drafts.extend(alone.map(|draft| check.name_cause(draft, Cause::Timeout, "")));
    drafts
}
