use super::obstacle::Obstacle;
use crate::model::{Duration, Step};
use crate::rules::rule::Causes;
use crate::rules::{Requires, Rule};
use crate::timeline::SANDBOX;

pub static RULE: Rule = Rule {
    id: "sandbox-failed",
    title: "A pod's sandbox cannot be created (FailedCreatePodSandBox)",
    meaning: "The container runtime cannot create the pod's sandbox, which holds the pod's network. No container can start without it.",
    usual_causes: "No free IP address in the node's range; a CNI plugin that is down or cannot reach the API server; damaged container storage; a node so slow that a retry collides with the first attempt.",
    look_alikes: "\"No ready sandbox for pod can be found\" is also logged for pods that have finished, and is not a failure.",
    next: "Read the end of the FailedCreatePodSandBox error in `oc describe pod <pod> -n <namespace>`, which says what failed. If it comes from a CNI plugin, check that node's network pods; otherwise check CRI-O's journal and the node's storage.",
    facts: &["seconds", "attempts", "error"],
    causes: Causes::Of(Step::Sandbox),
    resembles: None,
    requires: Requires::JournalsOrObjects,
    check: |check| OBSTACLE.check(check),
};

static OBSTACLE: Obstacle = Obstacle {
    rule: RULE.id,
    step: &SANDBOX,
    shortest: Duration::ZERO,
    could_not: |_| "set up its pod sandbox".to_owned(),
    event: "FailedCreatePodSandBox",
};
