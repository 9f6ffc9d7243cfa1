//! Whether the data that a rule needs was there.

use crate::timeline::{Cluster, Node, bootstrap};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Requires {
    /// Each node's kubelet journal.
    Journals,
    /// The same, though Pod and Event objects show some of it.
    JournalsOrObjects,
    JournalsAndPods,
    PodObjects,
    Objects,
    /// The history of installers, from the journals of the nodes that run them.
    Installers,
    /// The operators' logs or their own objects.
    RolloutStatus,
    Conditions,
    KernelLog,
    EtcdLogs,
    EtcdInfo,
    Alerts,
    AuditLogs,
    Bootstrap,
    MachineConfig,
    SigningRequests,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Examined {
    NoData,
    Partly,
    Fully,
}

impl Requires {
    pub fn describe(self) -> &'static str {
        match self {
            Requires::Journals => "the node's kubelet journal",
            Requires::JournalsOrObjects => "the node's journals, or else Pod, Node and Event objects",
            Requires::JournalsAndPods => "Pod objects, and the node's journals or Events",
            Requires::PodObjects => "Pod objects, or a whole-node journal with the kernel's lines",
            Requires::Objects => {
                "objects of any kind, as YAML, JSON, or the output of `oc get` or `oc describe`"
            }
            Requires::Installers => {
                "the control-plane nodes' journals, or else installer Pods, logs and Events"
            }
            Requires::RolloutStatus => "the static-pod operators' logs, objects or Events",
            Requires::Conditions => "ClusterOperator objects, or the operators' Events or logs",
            Requires::KernelLog => "the node's dmesg, or its whole journal",
            Requires::EtcdLogs => "the etcd containers' logs",
            Requires::EtcdInfo => "the etcd_info directory of a must-gather",
            Requires::AuditLogs => "the API servers' audit logs",
            Requires::Alerts => "Prometheus's alerting rules, from a must-gather",
            Requires::Bootstrap => "bootkube's journal, as in an install's log bundle",
            Requires::MachineConfig => {
                "MachineConfigPool and Node objects, or the machine-config logs or Events"
            }
            Requires::SigningRequests => "CertificateSigningRequest objects",
        }
    }

    pub fn met_by(self, cluster: &Cluster<'_>) -> Examined {
        let coverage = &cluster.coverage;
        let some = |has: bool| if has { Examined::Partly } else { Examined::NoData };
        let all = |has: bool| if has { Examined::Fully } else { Examined::NoData };
        let journals_of = |nodes: &mut dyn Iterator<Item = &Node<'_>>| {
            let each: Vec<Examined> = nodes
                .map(|node| {
                    all(!node.watched.is_empty()).min(if node.is_excerpt || node.is_several() {
                        Examined::Partly
                    } else {
                        Examined::Fully
                    })
                })
                .collect();
            let (worst, best) = (each.iter().min().copied(), each.iter().max().copied());
            if worst == best { worst.unwrap_or(Examined::NoData) } else { Examined::Partly }
        };
        let journals = journals_of(&mut cluster.nodes.iter());
        let has_runtime = cluster.nodes.iter().any(|node| !node.journals.is_empty());
        let has_status = cluster.rollouts.iter().any(|rollout| rollout.status.is_some());
        let examined = match self {
            Requires::Journals => journals,
            Requires::JournalsOrObjects => {
                journals.max(some(coverage.has_pod_objects || coverage.has_events || has_runtime))
            }
            Requires::JournalsAndPods => {
                journals.max(some(coverage.has_events)).min(all(coverage.has_pod_objects))
            }
            Requires::PodObjects => all(coverage.has_pod_objects),
            Requires::Objects => {
                some(!cluster.objects.records.is_empty())
                    .max(all(cluster.state.gathered_at.is_some() && coverage.has_pod_objects))
            }
            Requires::KernelLog => {
                some(coverage.kernel_logs > 0).max(all(coverage.kernel_logs >= cluster.nodes.len().max(1)))
            }
            Requires::EtcdLogs => all(coverage.has_etcd_logs),
            Requires::EtcdInfo => all(!cluster.objects.etcd.checks.is_empty()),
            Requires::AuditLogs => all(cluster.objects.audit.span.is_some()),
            Requires::Alerts => all(coverage.has_alerts),
            Requires::Bootstrap => all(bootstrap(&cluster.nodes).is_some()),
            Requires::MachineConfig => all(!cluster.objects.pools.is_empty()).max(some(coverage.has_events)),
            Requires::SigningRequests => all(!cluster.objects.requests.is_empty()),
            Requires::Installers => {
                let has_installers = cluster.rollouts.iter().any(|rollout| !rollout.installers.is_empty());
                journals_of(&mut cluster.rollouts.iter().map(|rollout| cluster.node(rollout.node)))
                    .max(some(has_installers))
            }
            Requires::RolloutStatus => {
                let has_notes = cluster.rollouts.iter().any(|rollout| !rollout.notes.is_empty());
                all(coverage.has_operator_logs && has_status)
                    .max(some(coverage.has_operator_logs || has_status || has_notes))
            }
            Requires::Conditions => all(coverage.has_conditions && cluster.state.version.is_some())
                .max(some(coverage.has_conditions)),
        };
        if coverage.complete && !coverage.has_gaps { examined } else { examined.min(Examined::Partly) }
    }
}
