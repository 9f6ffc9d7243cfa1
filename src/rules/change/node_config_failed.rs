use crate::model::{Duration, Kind, NodeFunction, NodeId, Origin, Severity, State, Window};
use crate::rules::check::Check;
use crate::rules::draft::Draft;
use crate::rules::episode::{Episode, episodes};
use crate::rules::requires::Requires;
use crate::rules::rule::{Causes, Rule};
use crate::timeline::Event;

pub static RULE: Rule = Rule {
    id: "node-config-failed",
    title: "A node cannot apply its MachineConfig",
    meaning: "The machine-config daemon has marked its node Degraded or Unreconcilable, for a reason other than a drain. The node's pool and any upgrade wait for it.",
    usual_causes: "A file that was changed by hand on the node; a rendered config that was deleted; an OS image that cannot be pulled; a change that cannot be made in place.",
    look_alikes: "The daemon marks its node Degraded after a single failed call, and clears that as soon as a call succeeds.",
    next: "Find the node's machine-config-daemon pod with `oc get pods -n openshift-machine-config-operator --field-selector spec.nodeName=<node>`, and read its log before the quoted error.",
    facts: &["error"],
    causes: Causes::NONE,
    resembles: None,
    requires: Requires::MachineConfig,
    check,
};

/// The daemon tries again at least once a minute.
const SILENCE: Duration = Duration::mins(5);

fn check(check: &Check<'_>) -> Vec<Draft> {
    let mut said = check.notes_by_node(|kind| kind == Kind::ConfigFailed);
    for (id, _) in check.cluster.each_node() {
        said.entry(Some(id)).or_default();
    }
    said.into_iter().filter_map(|(node, events)| report(check, node, &events)).collect()
}

fn report(check: &Check<'_>, node: Option<NodeId>, events: &[&Event<'_>]) -> Option<Draft> {
    let config = node.and_then(|node| check.cluster.node(node).object?.config.as_ref());
    let stated = config.filter(|config| !config.failed_to_drain).and_then(|config| config.failure.as_ref());
    let of_pool = events.iter().copied().find(|event| event.source == Origin::Object);
    let logged =
        episodes(events.iter().copied().filter(|event| event.source != Origin::Object), SILENCE).pop();
    let logged = logged.filter(|spell| check.lasts_to_end(spell.window.to, SILENCE) == State::Ongoing);
    let first = logged.as_ref().map(Episode::first).into_iter().chain(of_pool).min_by_key(|event| event.time);
    let is_lasting = logged
        .as_ref()
        .is_some_and(|spell| spell.window.length() >= SILENCE || check.cluster.state.snapshot.is_none());
    if stated.is_none() && (config.is_some() || (of_pool.is_none() && !is_lasting)) {
        return None;
    }
    let (end, error) =
        (check.end()?, stated.map(|stated| stated.value.as_str()).or(first.map(|first| first.detail()))?);
    let window = Window::new(first.map_or(end, |first| first.time.min(end)), end);
    let draft = Draft { fold_key: String::new(), ..check.about_place(RULE.id, node, window) }
        .summary(format!(
            "{} has not been able to apply its MachineConfig{}",
            check.host(node),
            window.for_how_long()
        ))
        .quote("The error", error)
        .cite(first, "marked Degraded")
        .field(stated.map(|stated| stated.line), "the Node object reports the error")
        .impairs(NodeFunction::Update);
    Some(check.sign_with(draft, error).graded(State::Ongoing, Severity::Error))
}
