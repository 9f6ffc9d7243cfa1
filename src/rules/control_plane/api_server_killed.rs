use crate::model::{Duration, Kind, NodeFunction, Severity, State};
use crate::rules::causes::claims::Fit;
use crate::rules::check::Check;
use crate::rules::draft::Draft;
use crate::rules::requires::Requires;
use crate::rules::rule::{Causes, Rule};
use crate::timeline::Note;

pub static RULE: Rule = Rule {
    id: "api-server-killed",
    title: "An API server did not shut down gracefully",
    meaning: "On startup, a kube-apiserver found that its previous instance had been killed. That instance had no time to leave the load balancer, so its clients' calls failed.",
    usual_causes: "A node that lost power or was reset; an OOM kill or a failed liveness probe; a node shutdown that did not wait for the API server.",
    look_alikes: "An API server that is replaced by a new revision shuts down gracefully, and causes no such Event.",
    next: "Check the container's last state with `oc describe pod kube-apiserver-<node> -n openshift-kube-apiserver`. `mustread timeline INPUT --pod 'kube-apiserver-*' --node <node>` shows how the previous instance ended.",
    facts: &["error"],
    causes: Causes::NONE,
    resembles: None,
    requires: Requires::JournalsOrObjects,
    check,
};

/// From a node's boot to its API server's start.
const RESTART: Duration = Duration::mins(5);

fn check(check: &Check<'_>) -> Vec<Draft> {
    check
        .cluster
        .notes
        .iter()
        .filter(|note| note.event.kind == Kind::ApiServerKilled)
        .map(|note| report(check, note))
        .collect()
}

fn report(check: &Check<'_>, note: &Note<'_>) -> Draft {
    check
        .about_place(RULE.id, note.node, note.event.window())
        .summary(format!("the API server on {} did not shut down gracefully", check.host(note.node)))
        .quote("The next instance reported", note.event.detail())
        .cite(&note.event, "found that the previous instance was killed")
        .needs(NodeFunction::Machine, Fit::Within(RESTART))
        .graded(State::Recovered, Severity::Warning)
}
