//! Kubernetes' own terms, as events carry them.

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Phase {
    Pending,
    Running,
    Succeeded,
    Failed,
    Unknown,
}

impl Phase {
    pub fn named(name: &str) -> Option<Phase> {
        [Phase::Pending, Phase::Running, Phase::Succeeded, Phase::Failed, Phase::Unknown]
            .into_iter()
            .find(|phase| phase.name() == name)
    }

    pub fn name(self) -> &'static str {
        match self {
            Phase::Pending => "Pending",
            Phase::Running => "Running",
            Phase::Succeeded => "Succeeded",
            Phase::Failed => "Failed",
            Phase::Unknown => "Unknown",
        }
    }

    pub fn is_terminal(self) -> bool {
        matches!(self, Phase::Succeeded | Phase::Failed)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Probe {
    Liveness,
    Readiness,
    Startup,
}

impl Probe {
    pub fn named(name: &str) -> Option<Probe> {
        [Probe::Liveness, Probe::Readiness, Probe::Startup]
            .into_iter()
            .find(|probe| probe.name().eq_ignore_ascii_case(name))
    }

    pub fn name(self) -> &'static str {
        match self {
            Probe::Liveness => "liveness",
            Probe::Readiness => "readiness",
            Probe::Startup => "startup",
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum PodSource {
    Api,
    /// A manifest on the node.
    File,
}

/// What the kubelet says that a deletion waits for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Blocker {
    Containers,
    Volumes,
    Cgroup,
    Status,
}

/// What an operator says that a node's rollout waits for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Wait {
    /// The installer is done; the static pod is missing or of this other revision.
    StaticPod {
        found: Option<u32>,
    },
    Readiness,
    InstallerPending,
    InstallerRunning,
    Unstated,
}

/// What the kubelet tried to do to a mirror pod.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum MirrorAction {
    Create,
    Delete,
}

impl MirrorAction {
    pub fn verb(self) -> &'static str {
        match self {
            MirrorAction::Create => "create",
            MirrorAction::Delete => "delete",
        }
    }
}

/// The exit code of a process that SIGKILL ended.
pub const KILLED: i32 = 137;

/// How a kernel shows that something makes no progress.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Stall {
    HungTask,
    Lockup,
    Crash,
}

/// What the kernel says of a device.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum DiskFault {
    Errors,
    /// Its file system takes no more writes until it is mounted again.
    Shutdown,
    /// It is a file server that does not answer.
    Remote,
}

/// A kubelet's two certificates.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Certificate {
    /// With this it calls the API server.
    Client,
    /// With this it serves logs, exec and metrics.
    Serving,
}

impl Certificate {
    pub fn name(self) -> &'static str {
        match self {
            Certificate::Client => "client",
            Certificate::Serving => "serving",
        }
    }
}

/// Who asked for a reboot. Earlier variants say more.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Rebooter {
    MachineConfig,
    /// Someone told systemd to shut down.
    Shutdown,
}

/// The stages of `bootkube`, in order.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum BootstrapStage {
    Rendering,
    Etcd,
    Api,
    ControlPlane,
    /// From 4.18 it waits for that control plane to run on two masters.
    TwoMasters,
    LastManifests,
    EtcdOperator,
    Done,
}

impl BootstrapStage {
    /// Each before `Done`, with its name as a cause and what bootkube does in it.
    pub const ALL: [(BootstrapStage, &str, &str); 7] = [
        (BootstrapStage::Rendering, "manifests", "rendering manifests"),
        (BootstrapStage::Etcd, "etcd", "waiting for etcd"),
        (BootstrapStage::Api, "api", "waiting for the bootstrap API server"),
        (BootstrapStage::ControlPlane, "control-plane", "waiting for the control plane on the masters"),
        (BootstrapStage::TwoMasters, "two-masters", "waiting for the control plane to run on two masters"),
        (BootstrapStage::LastManifests, "last-manifests", "creating the remaining manifests"),
        (BootstrapStage::EtcdOperator, "etcd-operator", "waiting for the etcd operator to take over"),
    ];
}

/// Why a drain does not end. Earlier variants say more.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum DrainHold {
    Budget,
    /// The pod was evicted, and does not go.
    Termination,
    Unstated,
}

/// Who deleted a pod, where no owner did.
pub const PREEMPTION: &str = "preemption";
pub const TAINT_MANAGER: &str = "the taint manager";
