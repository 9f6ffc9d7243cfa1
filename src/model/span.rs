//! The stretches that a pod's time is divided into.

use std::fmt;

use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum SpanKind {
    Scheduling,
    WaitingForVolumes,
    WaitingForNetwork,
    Sandbox,
    Cni,
    ImagePull,
    Running,
    BackOff,
    Ready,
    Unready,
    Terminating,
    /// The kubelet ends a mount, sandbox or pull that is under way before it looks at a deletion.
    FinishingStart,
    PreStop,
    SignalToExit,
    NetworkTeardown,
    Unmount,
    ContainerRemoval,
    ApiRemoval,
}

impl SpanKind {
    pub fn in_words(self) -> &'static str {
        use SpanKind::*;
        match self {
            Scheduling => "scheduling",
            WaitingForVolumes => "waiting for volumes",
            WaitingForNetwork => "waiting for the pod network",
            Sandbox => "creating the sandbox",
            Cni => "CNI setup",
            ImagePull => "pulling images",
            Running => "running",
            BackOff => "in back-off",
            Ready => "ready",
            Unready => "not ready",
            Terminating => "terminating",
            FinishingStart => "finishing a start that was under way",
            PreStop => "preStop hook",
            SignalToExit => "from SIGTERM to exit",
            NetworkTeardown => "network teardown",
            Unmount => "unmounting volumes",
            ContainerRemoval => "removing containers",
            ApiRemoval => "removal from the API",
        }
    }

    pub fn is_part_of_start(self) -> bool {
        use SpanKind::*;
        matches!(self, Scheduling | WaitingForVolumes | WaitingForNetwork | Sandbox | Cni | ImagePull)
    }

    pub fn is_part_of_stop(self) -> bool {
        use SpanKind::*;
        matches!(
            self,
            FinishingStart
                | PreStop
                | SignalToExit
                | NetworkTeardown
                | Unmount
                | ContainerRemoval
                | ApiRemoval
        )
    }
}

/// Its name in the JSON.
impl fmt::Display for SpanKind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(f)
    }
}
