use crate::model::{
    BOOTKUBE, BootstrapStage, Duration, Kind, NodeFunction, NodeId, Severity, State, Window, times,
};
use crate::rules::check::Check;
use crate::rules::draft::Draft;
use crate::rules::requires::Requires;
use crate::rules::rule::{Causes, Rule};
use crate::timeline::{FailingUnit, Node, failing_units};

pub static RULE: Rule = Rule {
    id: "unit-failing",
    title: "A systemd service is failing on a node",
    meaning: "A service other than the kubelet, the container runtime or bootkube failed, and has not succeeded since. The kubelet waits for some services, such as those that set up the network or pull the release image.",
    usual_causes: "A registry, DNS server or time server that it cannot reach; a bad MachineConfig.",
    look_alikes: "It is routine for a service to fail once on a node whose kubelet is running, or to be killed by a reboot.",
    next: "Read the service's log with `oc adm node-logs <node> -u <unit>`, or with `journalctl -u UNIT` on the node if its kubelet is down.",
    facts: &["unit", "failures", "error"],
    causes: Causes::NONE,
    resembles: None,
    requires: Requires::Journals,
    check,
};

/// Their failures have rules that know more.
const JUDGED_ELSEWHERE: [&str; 4] = ["kubelet", "crio", "containerd", BOOTKUBE];

const NETWORK_UNITS: [&str; 4] = ["NetworkManager", "openvswitch", "ovs", "nodeip-configuration"];

const FEWEST_FOR_LOOP: u64 = 3;

/// A service that has run this long is out of its loop.
const STABLE: Duration = Duration::mins(10);

fn check(check: &Check<'_>) -> Vec<Draft> {
    let mut drafts = Vec::new();
    for (id, node) in check.cluster.each_node() {
        let units = failing_units(node).into_iter().filter(|unit| !JUDGED_ELSEWHERE.contains(&unit.name));
        drafts.extend(units.filter_map(|unit| report(check, id, node, &unit)));
    }
    drafts
}

fn report(check: &Check<'_>, id: NodeId, node: &Node<'_>, unit: &FailingUnit<'_, '_>) -> Option<Draft> {
    let (window, failures, last) = (unit.window(), unit.count(), *unit.failures.last()?);
    let is_loop = failures >= FEWEST_FOR_LOOP;
    let has_kubelet_run =
        node.journals.iter().any(|journal| journal.is_kubelet && journal.window.to > window.to);
    let is_shutdown = node.during(Window::at(last.time).widened(STABLE)).iter().any(|event| {
        matches!(event.kind, Kind::RebootRequested(_) | Kind::Rebooted)
            && (event.kind != Kind::Rebooted || event.time > last.time)
    });
    if !is_loop && (unit.success.is_some() || is_shutdown) {
        return None;
    }
    // `systemctl status` adds the exit status to the journal's word.
    let fullest = unit
        .failures
        .iter()
        .map(|failure| failure.detail())
        .filter(|result| result.starts_with(last.detail()))
        .max_by_key(|result| result.len());
    let error = unit.error.map_or("", |error| error.detail());
    let mut draft = check
        .about_node(RULE.id, id, window)
        .summary(format!("{}.service on {} failed {}", unit.name, check.host(Some(id)), times(failures)))
        .say(format!("systemd reports the result '{}'.", fullest.unwrap_or_default()))
        .quote("Logged just before the failure", error)
        .fact("unit", unit.name)
        .fact("failures", failures)
        .repeats(failures)
        .cite(unit.failures[0], "failed")
        .cite(unit.error, "the error before its last failure")
        .cite(Some(last).filter(|_| unit.failures.len() > 1), "failed again")
        .cite(unit.restart, "systemd's restart count")
        .cite(unit.success, "succeeded")
        .impairs(NodeFunction::Services);
    draft.scope = vec![unit.name.to_owned()];
    let is_of_network = NETWORK_UNITS.iter().any(|start| unit.name.starts_with(start));
    let has_run_beside = node
        .journals
        .iter()
        .any(|journal| journal.is_kubelet && journal.window.to > window.from + Duration::MINUTE)
        || node
            .all(|kind| matches!(kind, Kind::NodeNotReady(_)))
            .next()
            .is_some_and(|down| down.time > window.from + STABLE);
    let draft = draft.when(is_of_network || !has_run_beside, |draft| draft.impairs(NodeFunction::Startup));
    let is_at_end = node.logged.is_some_and(|logged| logged.to - window.to <= STABLE);
    let is_done_with = check
        .bootstrap
        .as_ref()
        .is_some_and(|bootstrap| bootstrap.node == id && bootstrap.has_reached(BootstrapStage::Done));
    let is_stated_ready = node.object.is_some_and(|object| object.is_ready == Some(true));
    Some(match (is_loop, has_kubelet_run || is_stated_ready) {
        _ if is_done_with => draft.graded(State::Unknown, Severity::Info),
        _ if unit.success.is_some() => check.grade_by_length(draft, State::Recovered),
        (true, true) if is_at_end => draft.graded(State::Ongoing, Severity::Warning),
        (true, false) if is_at_end => draft.graded(State::Ongoing, Severity::Error),
        (false, true) => draft.graded(State::Unknown, Severity::Info),
        (true, true) => check.grade_harm(draft, State::Unknown),
        (_, false) => draft.graded(State::Unknown, Severity::Warning),
    })
}
