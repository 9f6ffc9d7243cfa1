use std::collections::BTreeMap;

use crate::model::{
    BootstrapStage, Duration, NodeFunction, Operand, PodFunction, Resource, Severity, State, Subject, Window,
    list, times,
};
use crate::rules::causes::claims::Fit;
use crate::rules::check::Check;
use crate::rules::draft::Draft;
use crate::rules::requires::Requires;
use crate::rules::rule::{Causes, Rule};
use crate::timeline::{Bootstrap, FailingUnit, Fate, Pod, Stage};

pub static RULE: Rule = Rule {
    id: "bootstrap-stalled",
    title: "The bootstrap phase of an install has not finished",
    meaning: "bootkube, which brings up the first control plane, has failed or has not logged that it is complete. The finding says which stage it reached and what it is waiting for.",
    usual_causes: "A release image that cannot be pulled; a manifest that is rejected; masters that do not boot, cannot fetch their config or cannot reach api-int; etcd or the pod network that does not come up.",
    look_alikes: "The log bundle of a successful install ends with \"bootkube.service complete\". Errors before that line are normal.",
    next: "Check what bootstrap is waiting for, on the machine that should provide it. If the bundle has no journal from a master, look at the masters' consoles.",
    facts: &["failures", "awaited", "seconds", "error"],
    causes: Causes::Own(&[
        "start",
        "manifests",
        "etcd",
        "api",
        "control-plane",
        "two-masters",
        "last-manifests",
        "etcd-operator",
    ]),
    resembles: None,
    requires: Requires::Bootstrap,
    check,
};

/// bootkube itself gives a stage this long.
const PATIENCE: Duration = Duration::mins(20);

/// The cause, and where that leaves it.
fn words(stage: Option<BootstrapStage>) -> (&'static str, &'static str) {
    let row = BootstrapStage::ALL.into_iter().find(|(own, ..)| Some(*own) == stage);
    row.map_or(("start", "before its first logged stage"), |(_, cause, words)| (cause, words))
}

fn check(check: &Check<'_>) -> Vec<Draft> {
    let unfinished = check.bootstrap.iter().filter(|bootstrap| !bootstrap.has_reached(BootstrapStage::Done));
    // A gather of the cluster that the install made shows that it got through.
    let is_over = !matches!(check.cluster.state.stage, Stage::Installing | Stage::Unknown);
    let told = unfinished.filter(|_| !is_over).map(|bootstrap| report(check, bootstrap));
    told.chain(check.bootstrap.is_none().then(|| by_objects(check)).flatten()).collect()
}

/// Without bootkube's journal: etcd keeps the bootstrap's member until the masters run the whole control plane.
fn by_objects(check: &Check<'_>) -> Option<Draft> {
    let (state, etcd) = (&check.cluster.state, check.graph.object(check.graph.id_of("Etcd", "", "cluster")?));
    let kept = etcd
        .record
        .condition("EtcdRunningInCluster")
        .filter(|own| own.reason != "BootstrapAlreadyRemoved")?;
    let window = check.until_gathered(Some(state.version?.history.first()?.started));
    let operands = check.cluster.objects.operands.iter();
    let awaited: BTreeMap<_, _> = operands
        .filter(|own| own.nodes.iter().all(|node| node.current.value == 0))
        .map(|own| (own.operand.name(), own))
        .collect();
    if state.stage != Stage::Installing || window.length() < PATIENCE || awaited.is_empty() {
        return None;
    }
    let draft = Draft { label: "etcd".to_owned(), ..Draft::new(RULE.id, window) }
        .cause("control-plane")
        .summary(format!("bootstrap has not finished after {}, and is waiting for {}", window.length(), list(awaited.keys(), 4)))
        .say("It cannot finish until the masters run the control plane. The bootstrap machine is still an etcd member.")
        .fact("awaited", awaited.keys().copied().collect::<Vec<_>>())
        .fact("seconds", window.length().seconds())
        .field(kept.line, format!("the reason is {}, and not yet BootstrapAlreadyRemoved", kept.reason))
        .impairs(Resource::Bootstrap);
    let draft = awaited.iter().fold(draft, |draft, (name, own)| {
        let line = own.nodes.first().map_or(own.latest_revision.line, |node| node.current.line);
        draft
            .proof(name, None, line, "not running on any master")
            .needs(Resource::Operator((*name).to_owned()), Fit::OVERLAP)
    });
    Some(draft.graded(State::Ongoing, Severity::Error))
}

fn report(check: &Check<'_>, bootstrap: &Bootstrap<'_, '_>) -> Draft {
    let (id, unit, stage) =
        (bootstrap.node, bootstrap.unit.as_ref(), bootstrap.stage.map(|(stage, _)| stage));
    let window = Window::new(
        bootstrap.began.time,
        check.cluster.node(id).logged.map_or(bootstrap.began.time, |logged| logged.to),
    );
    let ((cause, place), failures) = (words(stage), unit.map_or(0, FailingUnit::count));
    let awaited: Vec<&str> = bootstrap.awaited.iter().map(|event| event.part().name()).collect();
    let error = unit.and_then(|unit| unit.error);
    let mut draft = check
        .about_node(RULE.id, id, window)
        .cause(cause)
        .summary(format!("bootkube on {} has not finished, and is stuck {place}", check.host(Some(id))))
        .say(format!("Its log covers {}.", window.length()))
        .say_if(failures > 0, format!("It has failed {}.", times(failures)))
        .say_if(
            stage >= Some(BootstrapStage::ControlPlane) && check.cluster.nodes.len() == 1,
            "No master appears in any journal or API object.",
        )
        .quote("Its last error", error.map_or("", |error| error.detail()))
        .fact("failures", failures)
        .fact("awaited", awaited)
        .fact("seconds", window.length().seconds())
        .cite(bootstrap.stage.map(|(_, reached)| reached), "reached this stage")
        .cite(error, "its last error")
        .cite(unit.and_then(|unit| unit.failures.last().copied()), "failed")
        .cite(unit.and_then(|unit| unit.restart), "systemd's restart count");
    for event in &bootstrap.awaited {
        draft.quotes.push(format!("It is waiting for {}: {}", event.part().name(), event.detail()));
        draft = draft.cite(*event, "not ready");
    }
    let draft = if draft.evidence.is_empty() { draft.cite(bootstrap.began, "its first line") } else { draft };
    let is_stuck = failures > 1 || window.length() >= PATIENCE;
    with_claims(check, draft, stage)
        .graded(State::Ongoing, if is_stuck { Severity::Error } else { Severity::Warning })
}

/// Each stage needs what those before it brought up.
fn with_claims(check: &Check<'_>, draft: Draft, stage: Option<BootstrapStage>) -> Draft {
    let (node, end, is_past_api) =
        (draft.node, draft.window().to, stage >= Some(BootstrapStage::ControlPlane));
    let mut draft = draft.needs(NodeFunction::Services, Fit::OVERLAP).impairs(Resource::Bootstrap);
    if stage < Some(BootstrapStage::Etcd) {
        return draft;
    }
    let is_needed = |pod: &Pod<'_>| match Operand::of_namespace(pod.namespace) {
        Some(Operand::Etcd) => true,
        Some(_) => is_past_api || pod.node == node,
        None => pod.node == node && pod.is_static,
    };
    for (id, _) in check.cluster.each_pod().filter(|(_, pod)| is_needed(pod) && pod.fate != Fate::Gone) {
        draft = draft.needs(Resource::Pod(Subject::Life(id), PodFunction::Service), Fit::At(end));
    }
    let functions = [NodeFunction::PodSync, NodeFunction::ApiLink, NodeFunction::PodNetwork];
    let masters = || check.cluster.each_node().map(|(id, _)| id).filter(|id| Some(*id) != node);
    let needed = functions.into_iter().take(if is_past_api { functions.len() } else { 1 });
    needed
        .flat_map(|function| masters().map(move |id| Resource::Node(id, function)))
        .fold(draft, |draft, resource| draft.needs(resource, Fit::At(end)))
}
