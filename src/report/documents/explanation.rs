//! Puts into words why a container ended, and why a pod was deleted.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::report::Citation;
use crate::model::{Confidence, Kind, LineRef, Time, without_domain};
use crate::report::case::Cited;
use crate::timeline::{Cluster, Deed, Deleter, Event, ExitReason, Fate, Pod, Run};

/// Why something happened.
#[derive(Serialize, Deserialize, JsonSchema)]
pub struct Explanation {
    /// Of an exit: `out-of-memory`, `probe`, `eviction`, `pod-stopped`, `reboot`, `completed`, `error`, `stopped`
    /// or `unknown`. Of a deletion: `rollout`, `scale-down`, `drain`, `eviction`, `preemption`, `taint` or a user's `call`.
    pub kind: String,
    pub text: String,
    pub confidence: Confidence,
    /// The line that shows it.
    pub evidence: Option<Citation>,
}

/// An explanation whose line is not yet resolved.
pub struct Why {
    kind: &'static str,
    text: String,
    confidence: Confidence,
    proof: Option<(Option<Time>, LineRef)>,
}

/// What a shell's exit codes mean. Above 128 they are a signal's.
const SIGNALS: &[(i32, &str)] =
    &[(130, "SIGINT"), (134, "SIGABRT"), (137, "SIGKILL"), (139, "SIGSEGV"), (143, "SIGTERM")];

impl Why {
    fn new(kind: &'static str, text: impl Into<String>, event: Option<&Event<'_>>) -> Why {
        let proof = event.map(|event| (Some(event.time), event.line));
        Why { kind, text: text.into(), confidence: Confidence::Observed, proof }
    }

    fn inferred_if(self, is_inferred: bool) -> Why {
        Why { confidence: if is_inferred { Confidence::Inferred } else { Confidence::Observed }, ..self }
    }

    pub fn line(&self) -> Option<LineRef> {
        self.proof.map(|(_, line)| line)
    }

    pub fn cited(&self, cited: &Cited<'_>) -> Explanation {
        let evidence = self.proof.and_then(|(time, line)| cited.cite(time, line));
        Explanation {
            kind: self.kind.to_owned(),
            text: self.text.clone(),
            confidence: self.confidence,
            evidence,
        }
    }

    pub fn of_exit(pod: &Pod<'_>, run: &Run<'_>, reason: ExitReason<'_, '_>) -> Why {
        match reason {
            ExitReason::OutOfMemory(kill) => Why::new("out-of-memory", "it was OOMKilled", Some(kill)),
            ExitReason::Probe { probe, kill, failure } => {
                let output = failure.map(|failure| failure.detail()).filter(|detail| !detail.is_empty());
                let text = format!(
                    "it was killed after its {} probe failed{}",
                    probe.name(),
                    output.map(|output| format!(": {output}")).unwrap_or_default()
                );
                Why::new("probe", text, Some(kill)).inferred_if(!matches!(kill.kind, Kind::ProbeKill(_)))
            }
            ExitReason::Evicted(event) => Why::new("eviction", "its pod was evicted", Some(event)),
            ExitReason::PodStopped(event) if pod.is_static => {
                Why::new("pod-stopped", "its manifest changed", Some(event))
            }
            ExitReason::PodStopped(event) => Why::new("pod-stopped", "its pod was deleted", Some(event)),
            ExitReason::Reboot(boot) => Why::new("reboot", "its node rebooted", Some(boot)).inferred_if(true),
            ExitReason::Completed => Why::new("completed", "it exited by itself", None),
            ExitReason::Error(error) => Why {
                proof: Some((error.time, error.line)),
                ..Why::new("error", format!("its last error was: {}", error.text), None)
            },
            ExitReason::Stopped => {
                let proof = run.signal.map(|signal| (Some(signal.time), signal.line));
                Why { proof, ..Why::new("stopped", "the kubelet stopped it, and no log line says why", None) }
            }
            ExitReason::Unknown => {
                let signal = SIGNALS.iter().find(|(code, _)| run.exit_code() == Some(*code));
                let lead = signal.map(|(_, name)| format!("it was ended by {name}; ")).unwrap_or_default();
                Why::new(
                    "unknown",
                    format!("{lead}the reason is unknown because {}", fate_of_log(pod, run)),
                    None,
                )
            }
        }
    }

    pub fn of_deletion(cluster: &Cluster<'_>, pod: &Pod<'_>, deleter: Deleter<'_, '_>) -> Why {
        let node = cluster.node_name(pod.node).map_or("its node", without_domain);
        match deleter {
            Deleter::Eviction { resource: "", event } => {
                Why::new("eviction", "the kubelet evicted it", Some(event))
            }
            Deleter::Eviction { resource, event } => {
                Why::new("eviction", format!("the kubelet evicted it to free {resource}"), Some(event))
            }
            Deleter::Preemption { rival, event } => {
                let rival = rival.unwrap_or_else(|| "a higher-priority pod".to_owned());
                Why::new("preemption", format!("it was preempted by {rival}"), Some(event))
            }
            Deleter::Taint(event) => {
                Why::new("taint", format!("{node} had a taint that it does not tolerate"), Some(event))
            }
            Deleter::Rollout { scaled, successor, updated } => {
                let by = updated
                    .map(|event| format!(", after {} changed it", event.part().name()))
                    .unwrap_or_default();
                Why::new(
                    "rollout",
                    format!("Deployment {} rolled out ReplicaSet {successor}{by}", scaled.part().name()),
                    Some(scaled),
                )
            }
            Deleter::Succession { successor, event } => {
                Why::new("rollout", format!("ReplicaSet {successor} replaced its ReplicaSet"), Some(event))
                    .inferred_if(true)
            }
            Deleter::ScaleDown(scaled) => {
                let text = format!(
                    "Deployment {} scaled its ReplicaSet down to {}",
                    scaled.part().name(),
                    scaled.figure
                );
                Why::new("scale-down", text, Some(scaled))
            }
            Deleter::Update(event) => {
                Why::new("rollout", format!("{} had changed its DaemonSet", event.part().name()), Some(event))
                    .inferred_if(true)
            }
            Deleter::Replacement { successor, event } => {
                let text =
                    format!("its StatefulSet replaced it at {}", cluster.pod(successor).first_seen().clock());
                Why::new("rollout", text, Some(event)).inferred_if(true)
            }
            Deleter::Drain { event, is_named } => {
                Why::new("drain", format!("{node} was being drained"), Some(event)).inferred_if(!is_named)
            }
            Deleter::EvictionCall(event) => Why::new(
                "eviction",
                "it was evicted through the Eviction API, for example by a drain or the descheduler",
                Some(event),
            ),
            Deleter::Call(Deed { call, time, line }) => Why {
                proof: Some((Some(time), line)),
                ..Why::new("call", format!("{} {} it", call.who(), call.deed()), None)
            },
            Deleter::Cordon(event) => Why::new(
                "drain",
                format!("{node} was cordoned at that time, which suggests a drain"),
                Some(event),
            )
            .inferred_if(true),
            Deleter::Installer { revision, wrote } => {
                let why = Why::new(
                    "rollout",
                    format!("the installer of revision {revision} replaced its manifest"),
                    None,
                );
                Why { proof: Some((Some(wrote.time), wrote.line)), ..why }.inferred_if(true)
            }
        }
    }
}

/// A node keeps the logs of a container's last two runs, for as long as it has the pod.
fn fate_of_log(pod: &Pod<'_>, run: &Run<'_>) -> &'static str {
    let is_kept = pod.containers().iter().flat_map(|status| &status.exits).any(|exit| exit.id == run.id);
    match pod.object {
        Some(_) if !is_kept => "later runs have replaced its log",
        None if pod.fate == Fate::Gone => "its log was deleted with the pod",
        _ => "its log shows no error or was not gathered",
    }
}
