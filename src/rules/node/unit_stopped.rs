use crate::model::{Kind, NodeFunction, NodeId, Resource, Severity, State, Window};
use crate::rules::check::Check;
use crate::rules::draft::Draft;
use crate::rules::requires::Requires;
use crate::rules::rule::{Causes, Rule};
use crate::timeline::Event;

pub static RULE: Rule = Rule {
    id: "unit-stopped",
    title: "A service that a node needs is not running",
    meaning: "`systemctl status` shows the kubelet, the container runtime, kube-proxy or a control-plane component as inactive. It did not fail, so systemd will not restart it. The pods that are stuck because of it are listed under it.",
    usual_causes: "Someone or something stopped it; it was never enabled; a unit that it requires did not start.",
    look_alikes: "A one-shot service is inactive when it is done, and a disabled one is not meant to run. A service that exits with an error is reported as unit-failing, kubelet-down or runtime-down.",
    next: "Start it with `systemctl start <unit>` on the node, and read its journal to see who stopped it.",
    facts: &["unit"],
    causes: Causes::NONE,
    resembles: None,
    requires: Requires::Journals,
    check,
};

/// What stops with a unit.
#[derive(Clone, Copy)]
enum Loses {
    Node(&'static [NodeFunction]),
    Scheduler,
    Nothing,
}

const UNITS: [(&str, Loses, &str); 6] = [
    (
        "kubelet",
        Loses::Node(&[NodeFunction::PodSync]),
        "No pod on the node starts, stops or reports its status.",
    ),
    (
        "crio containerd docker",
        Loses::Node(&[NodeFunction::Runtime, NodeFunction::PodSync]),
        "No container on the node can start or stop.",
    ),
    ("kube-proxy", Loses::Nothing, "Changes to Services no longer reach the node."),
    ("kube-scheduler", Loses::Scheduler, "No new pod is scheduled unless another scheduler is running."),
    ("kube-apiserver kube-controller-manager etcd", Loses::Nothing, "It is part of the control plane."),
    ("microshift k3s rke2-server rke2-agent", Loses::Nothing, "It runs Kubernetes on this node."),
];

fn check(check: &Check<'_>) -> Vec<Draft> {
    let stops = check
        .cluster
        .each_node()
        .flat_map(|(id, node)| node.all(|kind| kind == Kind::UnitInactive).map(move |stop| (id, stop)));
    stops.filter_map(|(id, stop)| report(check, id, stop)).collect()
}

fn report(check: &Check<'_>, id: NodeId, stop: &Event<'_>) -> Option<Draft> {
    let unit = stop.part().name();
    let (_, loses, harm) = UNITS.into_iter().find(|(units, ..)| crate::model::is_listed(units, unit))?;
    let window = Window::new(stop.time, check.cluster.state.pasted_at.unwrap_or(stop.time));
    let draft = Draft { scope: vec![unit.to_owned()], ..check.about_node(RULE.id, id, window) }
        .summary(format!("{unit}.service on {} is inactive (dead)", check.host(Some(id))))
        .say(harm)
        .fact("unit", unit)
        .cite(stop, "not running")
        .graded(State::Ongoing, Severity::Error);
    Some(match loses {
        Loses::Node(functions) => functions.iter().copied().fold(draft, Draft::impairs),
        Loses::Scheduler => draft.impairs(Resource::Scheduler),
        Loses::Nothing => draft,
    })
}
