use super::obstacle::Obstacle;
use crate::model::{Duration, Step};
use crate::rules::rule::Causes;
use crate::rules::{Requires, Rule};
use crate::timeline::PULL;

pub static RULE: Rule = Rule {
    id: "image-pull-failed",
    title: "A container's image cannot be pulled (ErrImagePull, ImagePullBackOff)",
    meaning: "An image pull fails, and the kubelet backs off and retries. The container cannot start until the pull succeeds.",
    usual_causes: "A tag or digest that the registry does not have; a missing or wrong pull secret; a registry, mirror or proxy that cannot be reached.",
    look_alikes: "\"Image not found\" in CRI-O's journal only means that the node has not pulled the image yet. Back-off messages repeat on every sync and are not counted as attempts.",
    next: "Check the image name and the pull error with `oc describe pod <pod> -n <namespace>`, then try the pull by hand on that node, with the pod's pull secret.",
    facts: &["container", "seconds", "attempts", "error"],
    causes: Causes::Of(Step::Pull),
    resembles: None,
    requires: Requires::JournalsOrObjects,
    check: |check| OBSTACLE.check(check),
};

static OBSTACLE: Obstacle = Obstacle {
    rule: RULE.id,
    step: &PULL,
    shortest: Duration::ZERO,
    event: "",
    could_not: |container| {
        format!("pull the image for {}", if container.is_empty() { "a container" } else { container })
    },
};
