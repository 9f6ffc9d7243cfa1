use crate::model::{Duration, Kind, Phase, Resource, Severity, State, list};
use crate::rules::check::Check;
use crate::rules::draft::Draft;
use crate::rules::requires::Requires;
use crate::rules::rule::{Causes, Rule};
use crate::timeline::Age;

pub static RULE: Rule = Rule {
    id: "workers-cordoned",
    title: "Every node that can run ordinary pods is cordoned",
    meaning: "Every node that has no taint of its own is cordoned (SchedulingDisabled). Existing pods keep running, but new ones cannot be scheduled.",
    usual_causes: "Nodes that nobody uncordoned after maintenance; drains that never finished.",
    look_alikes: "A cluster's only worker is cordoned while it applies a new MachineConfig. drain-blocked and pool-stalled cover that case.",
    next: "List the cordoned nodes with `oc get nodes`, find out who cordoned them and why, and then run `oc adm uncordon <node>` for each.",
    facts: &["nodes"],
    causes: Causes::NONE,
    resembles: None,
    requires: Requires::Objects,
    check,
};

const GRACE: Duration = Duration::mins(15);

/// Kubernetes sets the taints under this prefix itself, by a node's conditions.
const CONDITION_TAINTS: &str = "node.kubernetes.io/";

fn check(check: &Check<'_>) -> Vec<Draft> {
    let nodes = check.graph.of_kind("Node", "").map(|(_, node)| &*node.record);
    let is_reserved = |taint: &crate::model::Taint| {
        taint.effect != "PreferNoSchedule" && !taint.key.starts_with(CONDITION_TAINTS)
    };
    let open: Vec<_> = nodes
        .filter(|node| node.condition("Ready").is_some() && !node.spec.taints.iter().any(is_reserved))
        .collect();
    let is_updating = check.cluster.objects.pools.iter().any(|pool| pool.updating.is_some());
    let is_whole = !check.cluster.state.is_excerpt || check.graph.is_listed("Node", "");
    // Where most workers have a taint, that is what keeps pods off them.
    let workers = check.cluster.objects.nodes.iter().filter(|node| !node.is_control_plane).count();
    if open.len() * 2 <= workers
        || open.is_empty()
        || is_updating
        || !is_whole
        || !open.iter().all(|node| node.spec.is_cordoned)
    {
        return Vec::new();
    }
    let known = open.iter().filter_map(|node| check.cluster.node_named(&node.name.name));
    let since = known
        .filter_map(|id| check.cluster.node(id).all(|kind| kind == Kind::Cordoned).next_back())
        .map(|event| event.time)
        .max();
    let window = check.until_gathered(since);
    let unplaced =
        check.cluster.pods.iter().filter(|pod| pod.node.is_none() && pod.phase() == Some(Phase::Pending));
    let waiting = Some(list(unplaced.map(|pod| check.title(pod)), 2)).filter(|names| !names.is_empty());
    let waiting = waiting.map(|names| format!(", so {names} cannot be scheduled")).unwrap_or_default();
    let draft =
        Draft { objects: open.iter().map(|node| node.name.clone()).collect(), ..Draft::new(RULE.id, window) }
            .summary(format!("every node that can run ordinary pods is cordoned{waiting}"))
            .say(format!("Cordoned nodes: {}.", list(open.iter().map(|node| &node.name.name), 6)))
            .by_someone()
            .fact("nodes", open.len())
            .impairs(Resource::Cordons);
    let draft = open
        .iter()
        .take(4)
        .fold(draft, |draft, node| draft.proof(&node.name.name, None, node.line, "cordoned"));
    let is_young = since.is_some() && check.age(window, GRACE) == Age::Young;
    vec![if is_young { draft.too_young() } else { draft.graded(State::Ongoing, Severity::Warning) }]
}
