use super::obstacle::Obstacle;
use crate::model::{Duration, Step};
use crate::rules::rule::Causes;
use crate::rules::{Requires, Rule};
use crate::timeline::CREATE;

pub static RULE: Rule = Rule {
    id: "container-create-failed",
    title: "A container cannot be created or started",
    meaning: "The image is on the node, but the kubelet cannot build the container's config (CreateContainerConfigError), the runtime cannot create or start the container (CreateContainerError, RunContainerError), or its postStart hook fails.",
    usual_causes: "A Secret, ConfigMap or key that its environment needs is missing; its command is not in the image; a security setting that the image cannot meet; an overloaded runtime.",
    look_alikes: "A container that starts and then exits is reported as crash-loop.",
    next: "Compare the error with the container's spec in `oc get pod <pod> -n <namespace> -o yaml`. For \"name is reserved\", check the node's load.",
    facts: &["container", "seconds", "attempts", "error"],
    causes: Causes::Of(Step::Create),
    resembles: None,
    requires: Requires::JournalsOrObjects,
    check: |check| OBSTACLE.check(check),
};

static OBSTACLE: Obstacle = Obstacle {
    rule: RULE.id,
    step: &CREATE,
    shortest: Duration::ZERO,
    event: "",
    could_not: |container| {
        format!(
            "start {}",
            if container.is_empty() { "a container".to_owned() } else { format!("container {container}") }
        )
    },
};
