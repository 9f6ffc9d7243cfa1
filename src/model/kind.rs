//! The vocabulary into which every release's wording is turned.

use std::mem::discriminant;

use super::terms::{Blocker, MirrorAction, Phase, PodSource, Probe, Wait};
use super::{Alarm, Cause};
use crate::model::{BootstrapStage, Certificate, DiskFault, DrainHold, Duration, Rebooter, Stall, Time};

/// What an observation says. `Kind::info` declares all else about each; their order here means nothing.
#[derive(Clone, Copy, Debug, Eq, PartialOrd, Ord, Hash)]
#[expect(clippy::derived_hash_with_manual_eq, reason = "`eq` is the derived order's")]
pub enum Kind {
    Created,
    Unschedulable(Cause),
    Scheduled,
    /// `in_batch`: the line lists several pods, as when a kubelet has just started.
    Added {
        source: PodSource,
        in_batch: bool,
    },
    /// Ties a name to a UID when the kubelet takes the pod on.
    Admitted,
    AdmissionRejected(Cause),
    VolumeRequested,
    MountFailed(Cause),
    MountTimedOut,
    VolumeMounted,
    WaitingForNetwork,
    /// The kubelet found no sandbox. It says so for finished pods too.
    SandboxNeeded,
    /// `request` is a hash of CRI-O's request id, or 0.
    SandboxRequested {
        request: u32,
    },
    NetworkRequested,
    NetworkReady,
    /// Its detail lists the addresses.
    AddressAssigned,
    SandboxFailed(Cause),
    SandboxReady {
        request: u32,
    },
    PullStarted,
    PullFailed(Cause),
    /// With a cause, its detail is the last pull's error, and otherwise the image.
    PullBackOff(Option<Cause>),
    Pulled,
    ContainerCreateFailed(Cause),
    ContainerCreated,
    /// From PLEG, which does not say whether the id is a container's or a sandbox's.
    SeenStarted,
    ContainerStarted,
    /// The kubelet has seen every container of the pod start.
    AllStarted,
    /// The node has no room for a running pod's new size.
    ResizeRefused,
    ManifestWritten,
    InstallerYielded {
        newer: u32,
    },
    InstallerCompleted,
    InstallerFailed(Cause),
    Ready,
    ProbeFailed(Probe, Cause),
    Unready,
    ProbeKill(Probe),
    DeletedBy,
    DeleteRequested,
    Evicted,
    EvictionFailed,
    PreStopFailed,
    Stopping {
        grace: Option<u32>,
    },
    StopTimedOut,
    StopFailed,
    OomKilled,
    ContainerExited {
        code: Option<i32>,
    },
    SeenDied,
    /// A restarted kubelet reported a container that was there already.
    Replayed {
        running: bool,
    },
    BackOff,
    SandboxStopping,
    NetworkTeardown,
    SandboxStopFailed(Cause),
    SandboxStopped,
    UnmountStarted,
    UnmountFailed,
    Unmounted,
    ContainerRemoveFailed,
    ContainerRemoved,
    CgroupRemoveFailed,
    DeletionBlocked(Blocker),
    IllegalPhase {
        from: Phase,
        to: Phase,
    },
    IllegalContainerState,
    FinalDeleteFailed,
    FinalDeleteAccepted,
    Removed {
        source: PodSource,
    },
    CleanedUp,
    MirrorOutdated,
    MirrorFailed(MirrorAction, Cause),
    MirrorDeleted,
    MirrorRemoved,
    MirrorAdded,
    /// Ties names and ids together, and says nothing else.
    Mention,
    /// The same, for an id that is a sandbox's.
    SandboxMention,
    /// The same, for an id that is a container's.
    ContainerMention,
    /// A match of the user's pattern with this index.
    Custom(u16),
    /// An error that no wording matches. Its detail is the message, and its part says whose it is.
    Unrecognised {
        is_fatal: bool,
    },

    /// An error of a known wording, which nearly always follows from a fault that other lines tell better.
    SecondaryError,

    Rebooted,
    KubeletStarted,
    KubeletStopping,
    KubeletFatal,
    KubeletExited,
    Registered,
    RuntimeStarted,
    RuntimeFatal,
    RuntimeExited,
    RuntimeDown,
    RuntimeTimeout,
    /// PLEG has not finished its first pass. Every kubelet says so as it starts.
    PlegNotStarted,
    /// Its figure is the seconds since PLEG was last active.
    PlegUnhealthy,
    NetworkNotReady,
    /// From an Event that counts several spells, the first has their number as its figure.
    NodeNotReady(Cause),
    /// Not ready only as every kubelet is, until it has had its first look at the runtime.
    NodeStarting,
    NodeReady,
    Cordoned,
    Uncordoned,
    ApiUnreachable(Cause),
    /// An API server on the node answered a probe with a failed check of etcd.
    EtcdCheckFailed,
    OrphanedVolumes,
    EvictionPressure,
    /// The node's condition for the resource turned True.
    PressureBegan,
    PressureEnded,
    /// systemd is about to start the unit again. Its figure is how often it has.
    UnitRestarting,
    /// systemd says that the unit failed. Its detail says how.
    UnitFailed,
    /// `systemctl status` shows that an enabled unit does not run.
    UnitInactive,
    /// The unit ended without an error.
    UnitSucceeded,
    SystemOom,
    /// The kernel killed a process at its cgroup's limit.
    CgroupOom,
    ManifestInvalid,
    /// A block device or a file system failed.
    DiskError(DiskFault),
    KernelStalled(Stall),
    /// Its figure is the seconds, where the line gives them.
    ClockJumped,
    /// journald dropped lines of the unit. Its figure is how many.
    LinesSuppressed,
    CertificateLacking(Certificate),
    /// Its request for one went unanswered. It asks for a new one long before the old runs out.
    CertificateUnsigned(Certificate),
    RebootRequested(Rebooter),
    /// A program found at its start that it had not been stopped in good order.
    FoundUnclean,
    BootstrapReached(BootstrapStage),
    /// What the bootstrap says of one thing that it waits for. Its detail is the status.
    BootstrapAwaits {
        is_ready: bool,
    },

    DrainStarted,
    /// A drain could not get rid of a pod, or failed for a reason of its own.
    DrainHeld(DrainHold),
    /// A drain asks for the pod's eviction.
    DrainEvicts,
    DrainEnded,
    /// A Deployment resized the ReplicaSet that stands as its pod. Its figure is the new size.
    Scaled {
        is_up: bool,
    },
    /// An operator changed a workload, which stands as its pod.
    WorkloadUpdated,
    /// The machine-config daemon cannot apply its node's config.
    ConfigFailed,
    /// Its figure is the seconds that one sync took.
    EtcdSlowSync,
    EtcdLateHeartbeat,
    /// Its figure is the term.
    EtcdElected,
    EtcdCampaigning,
    /// The alarm was raised, or refused a request.
    EtcdAlarm(Alarm),
    EtcdDisarmed(Alarm),
    /// A member starts, and so learns of a leader that was elected before.
    EtcdStarted,
    /// A leader that is being stopped asks this member to take over. Its figure is the term that ends.
    EtcdHandover,
    /// The operator's count of members. Its detail names those that are unhealthy.
    EtcdMembers {
        available: u8,
        total: u8,
    },
    /// A container gave up, as it could not renew its lease.
    LeaseLost,
    /// An API server found that the one before it had been killed.
    ApiServerKilled,

    RevisionTriggered {
        revision: u32,
    },
    RevisionTargeted {
        revision: u32,
    },
    RevisionWaiting {
        revision: u32,
        on: Wait,
    },
    InstallerNotCreated {
        revision: u32,
        cause: Cause,
    },
    InstallerErrors(Cause),
    InstallerMissing {
        revision: u32,
    },
    InstallerPending {
        revision: u32,
    },
    StaticPodMissing {
        revision: u32,
    },
    RevisionReached {
        revision: u32,
    },
    ApiServerStopping,
    ApiServerReady,
}

/// The derived `eq` is too large to be inlined, and nearly every comparison ends at the variant.
impl PartialEq for Kind {
    #[inline(always)]
    fn eq(&self, other: &Kind) -> bool {
        discriminant(self) == discriminant(other) && self.cmp(other).is_eq()
    }
}

/// Whom an observation is about.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Scope {
    Pod,
    Node,
    Rollout,
    /// What a controller says of the pod or node that it names, wherever the controller runs.
    Cluster,
}

/// The part that a kind of event plays.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum EventRole {
    /// The pod is made, and comes to a node.
    Arrival,
    Admission,
    /// Volumes, sandbox, image and container are made ready.
    Preparation,
    Start,
    Running,
    Teardown,
    /// About a static pod's mirror in the API, and not about its containers.
    Mirror,
    /// Only ties names and ids together, so it is no event and its line is never cited.
    Link,
    /// Anything else that is said of a pod, a node or a rollout.
    Report,
}

/// What an event's `id` is the id of.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum IdOf {
    Container,
    Sandbox,
    Either,
}

/// All that is declared about one kind.
#[derive(Clone, Copy)]
pub struct KindInfo {
    /// As the JSON of `timeline` has it.
    pub name: &'static str,
    pub scope: Scope,
    pub role: EventRole,
    /// Sorts the events of one instant into the order in which such things happen.
    pub order: u16,
    pub id_of: IdOf,
    /// It is said again on every retry or sync, so its lines fold.
    pub repeats: bool,
    pub is_trouble: bool,
}

impl KindInfo {
    const fn new(name: &'static str, scope: Scope, role: EventRole, order: u16) -> KindInfo {
        KindInfo { name, scope, role, order, id_of: IdOf::Container, repeats: false, is_trouble: false }
    }

    const fn repeats(self) -> KindInfo {
        KindInfo { repeats: true, ..self }
    }

    const fn trouble(self) -> KindInfo {
        KindInfo { is_trouble: true, ..self }
    }

    const fn id_of(self, id_of: IdOf) -> KindInfo {
        KindInfo { id_of, ..self }
    }
}

const fn pod(name: &'static str, role: EventRole, order: u16) -> KindInfo {
    KindInfo::new(name, Scope::Pod, role, order)
}

const fn node(name: &'static str, order: u16) -> KindInfo {
    KindInfo::new(name, Scope::Node, EventRole::Report, order)
}

const fn rollout(name: &'static str, order: u16) -> KindInfo {
    KindInfo::new(name, Scope::Rollout, EventRole::Report, order)
}

const fn cluster(name: &'static str, order: u16) -> KindInfo {
    KindInfo::new(name, Scope::Cluster, EventRole::Report, order)
}

impl Kind {
    #[inline(always)]
    pub const fn info(self) -> KindInfo {
        use EventRole::*;
        use IdOf::{Either, Sandbox};
        match self {
            Kind::Created => pod("created", Arrival, 10),
            Kind::Unschedulable(_) => pod("unschedulable", Arrival, 20).repeats().trouble(),
            Kind::Scheduled => pod("scheduled", Arrival, 30),
            Kind::Added { .. } => pod("added", Arrival, 40),
            Kind::Admitted => pod("admitted", Admission, 50),
            Kind::AdmissionRejected(_) => pod("admission-rejected", Admission, 60).repeats().trouble(),
            Kind::VolumeRequested => pod("volumes-requested", Preparation, 100).repeats(),
            Kind::MountFailed(_) => pod("mount-failed", Preparation, 110).repeats().trouble(),
            Kind::MountTimedOut => pod("mount-timed-out", Preparation, 120).repeats().trouble(),
            Kind::VolumeMounted => pod("volume-mounted", Preparation, 130),
            Kind::WaitingForNetwork => pod("waiting-for-network", Preparation, 140).repeats(),
            Kind::SandboxNeeded => pod("sandbox-needed", Preparation, 150).repeats().id_of(Sandbox),
            Kind::SandboxRequested { .. } => pod("sandbox-requested", Preparation, 160).id_of(Sandbox),
            Kind::NetworkRequested => pod("network-requested", Preparation, 170),
            Kind::NetworkReady => pod("network-ready", Preparation, 180),
            Kind::AddressAssigned => pod("address-assigned", Report, 185),
            Kind::SandboxFailed(_) => {
                pod("sandbox-failed", Preparation, 190).repeats().trouble().id_of(Sandbox)
            }
            Kind::SandboxReady { .. } => pod("sandbox-ready", Preparation, 200).id_of(Sandbox),
            Kind::PullStarted => pod("pull-started", Preparation, 210),
            Kind::PullFailed(_) => pod("pull-failed", Preparation, 220).repeats().trouble(),
            Kind::PullBackOff(_) => pod("pull-back-off", Preparation, 230).repeats().trouble(),
            Kind::Pulled => pod("pulled", Preparation, 240),
            Kind::ContainerCreateFailed(_) => {
                pod("container-create-failed", Preparation, 250).repeats().trouble()
            }
            Kind::ContainerCreated => pod("container-created", Preparation, 260),
            Kind::SeenStarted => pod("seen-started", Start, 270).id_of(Either),
            Kind::ContainerStarted => pod("container-started", Start, 280),
            Kind::AllStarted => pod("all-started", Running, 285),
            Kind::ResizeRefused => pod("resize-refused", Running, 290).repeats(),
            Kind::ManifestWritten => pod("manifest-written", Running, 300),
            Kind::InstallerYielded { .. } => pod("installer-yielded", Running, 310),
            Kind::InstallerCompleted => pod("installer-completed", Running, 320),
            Kind::InstallerFailed(_) => pod("installer-failed", Running, 330).trouble(),
            Kind::Ready => pod("ready", Running, 340),
            Kind::ProbeFailed(..) => pod("probe-failed", Running, 350).repeats().trouble(),
            Kind::Unready => pod("unready", Running, 360),
            Kind::ProbeKill(_) => pod("probe-kill", Running, 370).trouble(),
            Kind::DeletedBy => pod("deleted-by", Teardown, 400),
            Kind::DeleteRequested => pod("delete-requested", Teardown, 410),
            Kind::Evicted => pod("evicted", Teardown, 420).trouble(),
            Kind::EvictionFailed => pod("eviction-failed", Teardown, 430).repeats().trouble(),
            Kind::PreStopFailed => pod("pre-stop-failed", Teardown, 440).repeats().trouble(),
            Kind::Stopping { .. } => pod("stop-requested", Teardown, 450),
            Kind::StopTimedOut => pod("stop-timed-out", Teardown, 460).repeats().trouble(),
            Kind::StopFailed => pod("stop-failed", Teardown, 470).repeats().trouble(),
            Kind::OomKilled => pod("oom-killed", Running, 480).trouble(),
            Kind::ContainerExited { .. } => pod("container-exited", Running, 490),
            Kind::SeenDied => pod("seen-died", Running, 500).id_of(Either),
            Kind::Replayed { running: false } => pod("found-exited", Running, 510),
            Kind::Replayed { running: true } => pod("found-running", Running, 520),
            Kind::BackOff => pod("back-off", Running, 530).repeats().trouble(),
            Kind::SandboxStopping => pod("sandbox-stopping", Teardown, 540).id_of(Sandbox),
            Kind::NetworkTeardown => pod("network-teardown", Teardown, 550),
            Kind::SandboxStopFailed(_) => {
                pod("sandbox-stop-failed", Teardown, 560).repeats().trouble().id_of(Sandbox)
            }
            Kind::SandboxStopped => pod("sandbox-stopped", Teardown, 570).id_of(Sandbox),
            Kind::UnmountStarted => pod("unmount-started", Teardown, 580).repeats(),
            Kind::UnmountFailed => pod("unmount-failed", Teardown, 590).repeats().trouble(),
            Kind::Unmounted => pod("unmounted", Teardown, 600),
            Kind::ContainerRemoveFailed => pod("container-remove-failed", Teardown, 610).repeats().trouble(),
            Kind::ContainerRemoved => pod("container-removed", Teardown, 620),
            Kind::CgroupRemoveFailed => pod("cgroup-remove-failed", Teardown, 630).repeats().trouble(),
            Kind::DeletionBlocked(_) => pod("deletion-blocked", Teardown, 640).repeats(),
            Kind::IllegalPhase { .. } => pod("illegal-phase", Report, 650).repeats().trouble(),
            Kind::IllegalContainerState => pod("illegal-container-state", Report, 660).repeats().trouble(),
            Kind::FinalDeleteFailed => pod("final-delete-failed", Teardown, 670).repeats().trouble(),
            Kind::FinalDeleteAccepted => pod("final-delete-accepted", Teardown, 680).repeats(),
            Kind::Removed { .. } => pod("removed", Teardown, 690),
            Kind::CleanedUp => pod("cleaned-up", Teardown, 700),
            Kind::MirrorOutdated => pod("mirror-outdated", Mirror, 710).repeats(),
            Kind::MirrorFailed(..) => pod("mirror-failed", Mirror, 720).repeats().trouble(),
            Kind::MirrorDeleted => pod("mirror-delete-requested", Mirror, 730),
            Kind::MirrorRemoved => pod("mirror-removed", Mirror, 740),
            Kind::MirrorAdded => pod("mirror-added", Mirror, 750),
            Kind::Mention => pod("mention", Link, 800).repeats(),
            Kind::SandboxMention => pod("sandbox-mention", Link, 810).repeats().id_of(Sandbox),
            Kind::ContainerMention => pod("container-mention", Link, 820).repeats(),
            Kind::Custom(_) => pod("custom-match", Report, 830).repeats().id_of(Either),
            Kind::Unrecognised { .. } => {
                pod("unrecognised-error", Report, 840).repeats().trouble().id_of(Either)
            }
            Kind::SecondaryError => node("secondary-error", 850).repeats(),
            Kind::Rebooted => node("rebooted", 1000),
            Kind::KubeletStarted => node("kubelet-started", 1010),
            Kind::KubeletStopping => node("kubelet-stopping", 1020),
            Kind::KubeletFatal => node("kubelet-fatal", 1030).trouble(),
            Kind::KubeletExited => node("kubelet-exited", 1040).trouble(),
            Kind::Registered => KindInfo::new("registered", Scope::Node, Link, 1050).repeats(),
            Kind::RuntimeStarted => node("runtime-started", 1060),
            Kind::RuntimeFatal => node("runtime-fatal", 1070).trouble(),
            Kind::RuntimeExited => node("runtime-exited", 1080).trouble(),
            Kind::RuntimeDown => node("runtime-down", 1090).repeats().trouble(),
            Kind::RuntimeTimeout => node("runtime-timeout", 1100).repeats().trouble(),
            Kind::PlegNotStarted => node("pleg-not-started", 1110).repeats(),
            Kind::PlegUnhealthy => node("pleg-unhealthy", 1120).repeats().trouble(),
            Kind::NetworkNotReady => node("network-not-ready", 1130).repeats().trouble(),
            Kind::NodeNotReady(_) => node("node-not-ready", 1140).trouble(),
            Kind::NodeStarting => node("node-starting", 1140),
            Kind::NodeReady => node("node-ready", 1150),
            Kind::Cordoned => node("cordoned", 1152),
            Kind::Uncordoned => node("uncordoned", 1154),
            Kind::ApiUnreachable(_) => node("api-unreachable", 1160).repeats().trouble(),
            Kind::EtcdCheckFailed => node("etcd-check-failed", 1170).repeats(),
            Kind::OrphanedVolumes => node("orphaned-volumes", 1180).repeats().trouble(),
            Kind::EvictionPressure => node("eviction-pressure", 1190).repeats().trouble(),
            Kind::PressureBegan => node("pressure-began", 1192).trouble(),
            Kind::PressureEnded => node("pressure-ended", 1194),
            Kind::UnitRestarting => node("unit-restarting", 1196).repeats(),
            Kind::UnitFailed => node("unit-failed", 1194),
            Kind::UnitInactive => node("unit-inactive", 1197),
            Kind::UnitSucceeded => node("unit-succeeded", 1198),
            Kind::SystemOom => node("system-oom", 1200).trouble(),
            Kind::CgroupOom => node("cgroup-oom", 1202),
            Kind::DiskError(_) => node("disk-error", 1220).repeats().trouble(),
            Kind::KernelStalled(_) => node("kernel-stalled", 1230).repeats().trouble(),
            Kind::ClockJumped => node("clock-jumped", 1240),
            Kind::LinesSuppressed => node("lines-suppressed", 1250),
            Kind::CertificateLacking(_) => node("certificate-lacking", 1260).repeats().trouble(),
            Kind::CertificateUnsigned(_) => node("certificate-unsigned", 1262).repeats().trouble(),
            Kind::RebootRequested(_) => node("reboot-requested", 990),
            Kind::FoundUnclean => node("found-unclean", 1005),
            Kind::BootstrapReached(_) => node("bootstrap-reached", 1300),
            Kind::BootstrapAwaits { .. } => node("bootstrap-awaits", 1310),
            Kind::ManifestInvalid => node("manifest-invalid", 1210).repeats().trouble(),
            Kind::RevisionTriggered { .. } => rollout("revision-triggered", 2000),
            Kind::RevisionTargeted { .. } => rollout("revision-targeted", 2010),
            Kind::RevisionWaiting { .. } => rollout("revision-waiting", 2020).repeats(),
            Kind::InstallerNotCreated { .. } => rollout("installer-not-created", 2030).repeats().trouble(),
            Kind::InstallerErrors(_) => rollout("installer-errors", 2040).trouble(),
            Kind::InstallerMissing { .. } => rollout("installer-missing", 2050).repeats().trouble(),
            Kind::InstallerPending { .. } => rollout("installer-pending", 2060).repeats().trouble(),
            Kind::StaticPodMissing { .. } => rollout("static-pod-missing", 2070).repeats().trouble(),
            Kind::RevisionReached { .. } => rollout("revision-reached", 2080),
            Kind::ApiServerStopping => rollout("api-server-stopping", 2090),
            Kind::ApiServerReady => rollout("api-server-ready", 2100),

            Kind::DrainStarted => cluster("drain-started", 3000),
            Kind::DrainHeld(_) => cluster("drain-held", 3010).repeats(),
            Kind::DrainEvicts => cluster("drain-evicts", 3015).repeats(),
            Kind::DrainEnded => cluster("drain-ended", 3020),
            Kind::Scaled { .. } => cluster("scaled", 3040),
            Kind::WorkloadUpdated => cluster("workload-updated", 3050),
            Kind::ConfigFailed => cluster("config-failed", 3030).repeats(),
            Kind::EtcdSlowSync => cluster("etcd-slow-sync", 3100),
            Kind::EtcdLateHeartbeat => cluster("etcd-late-heartbeat", 3110).repeats(),
            Kind::EtcdCampaigning => cluster("etcd-campaigning", 3120).repeats(),
            Kind::EtcdElected => cluster("etcd-elected", 3130),
            Kind::EtcdStarted => cluster("etcd-started", 3090),
            Kind::EtcdHandover => cluster("etcd-handover", 3115),
            Kind::EtcdAlarm(Alarm::NoSpace) => cluster("etcd-full", 3140).repeats(),
            Kind::EtcdAlarm(Alarm::Corrupt) => cluster("etcd-corrupt", 3150).repeats(),
            Kind::EtcdDisarmed(_) => cluster("etcd-alarm-disarmed", 3160),
            Kind::EtcdMembers { .. } => cluster("etcd-members", 3170).repeats(),
            Kind::LeaseLost => cluster("lease-lost", 3200),
            Kind::ApiServerKilled => cluster("api-server-killed", 3210),
        }
    }

    pub fn name(self) -> &'static str {
        self.info().name
    }

    pub fn scope(self) -> Scope {
        self.info().scope
    }

    pub fn role(self) -> EventRole {
        self.info().role
    }

    pub fn repeats(self) -> bool {
        self.info().repeats
    }

    /// A key that sorts the events of one instant.
    pub fn order(self) -> (u16, Kind) {
        (self.info().order, self)
    }

    /// Observations fold within this: a minute of repeats, or the instant of a one-off event and its copies.
    #[inline(always)]
    pub fn period(self, time: Time) -> Time {
        if self.repeats() { time.floor(Duration::MINUTE) } else { time }
    }

    /// Shows that a log is worth reading, whoever wrote it.
    pub fn is_evidence_alone(self) -> bool {
        self.scope() != Scope::Pod
            && !matches!(
                self,
                Kind::KubeletStarted
                    | Kind::KubeletFatal
                    | Kind::ApiUnreachable(_)
                    | Kind::Rebooted
                    | Kind::UnitSucceeded
                    | Kind::EtcdStarted
            )
            || matches!(self, Kind::Custom(_) | Kind::Unrecognised { .. })
    }

    /// Its writer gave up.
    pub fn is_fatal(self) -> bool {
        matches!(self, Kind::KubeletFatal | Kind::RuntimeFatal | Kind::Unrecognised { is_fatal: true })
    }

    pub fn is_unrecognised(self) -> bool {
        matches!(self, Kind::Unrecognised { .. })
    }

    /// All that is known of it is its own words.
    pub fn is_bare_error(self) -> bool {
        self.is_unrecognised() || self == Kind::SecondaryError
    }

    pub fn is_link(self) -> bool {
        self.role() == EventRole::Link
    }

    /// Happens only to a pod that is starting or running, never to one that is being torn down.
    pub fn is_part_of_start(self) -> bool {
        matches!(self.role(), EventRole::Admission | EventRole::Preparation | EventRole::Start)
    }
}
