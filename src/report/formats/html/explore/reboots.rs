//! What each reboot ended. No line shows a container's end as its node goes down, so its span would run on.

use foldhash::HashMap;

use super::scope::Scope;
use crate::model::{Duration, LineRef, SpanKind, Time};
use crate::report::documents::timeline::{PodSpan, Timeline};
use crate::timeline::{Reboot, reboots};

/// Where only an Event tells of a boot, containers of the new boot can be this much older than it.
const LATE_EVENT: Duration = Duration::mins(4);

/// Pods are indices into the timeline's.
#[derive(Default)]
pub struct Interrupted {
    /// By the line of a boot: the pods that were running when the node began to go down.
    pub pods: HashMap<LineRef, Vec<usize>>,
    /// For each pod, the times at which a span of it was cut.
    pub cuts: HashMap<usize, Vec<Time>>,
}

/// Ends the spans that no reboot can leave going.
pub fn interrupt(scope: &Scope<'_>, timeline: &mut Timeline) -> Interrupted {
    let cluster = scope.case.cluster;
    let of_nodes: Vec<_> = cluster.nodes.iter().map(reboots).collect();
    let mut interrupted = Interrupted::default();
    for (index, (id, life)) in scope.pods.iter().zip(&mut timeline.pods).enumerate() {
        let node = cluster.pod(*id).node.filter(|node| !cluster.node(*node).is_several());
        for reboot in node.into_iter().flat_map(|node| &of_nodes[node.0 as usize]) {
            if life.spans.iter().any(|span| was_running(span, reboot)) {
                interrupted.pods.entry(reboot.boot.line).or_default().push(index);
            }
            let down = last_alive(reboot);
            for span in life.spans.iter_mut().filter(|span| outlasts(span, reboot)) {
                (span.to, span.seconds, span.end_inferred) = (down, (down - span.from).seconds(), true);
                interrupted.cuts.entry(index).or_default().push(down);
            }
        }
    }
    interrupted
}

fn last_alive(reboot: &Reboot<'_, '_>) -> Time {
    reboot
        .last_seen
        .max(reboot.request().map(|request| request.time))
        .unwrap_or(reboot.boot.time - LATE_EVENT)
}

fn was_running(span: &PodSpan, reboot: &Reboot<'_, '_>) -> bool {
    let began = reboot.request().map_or(last_alive(reboot), |request| request.time);
    span.kind == SpanKind::Running && span.from <= last_alive(reboot) && span.to >= began
}

/// What the API holds of a pod, such as that it is not Ready or is Terminating, does outlast a reboot.
fn outlasts(span: &PodSpan, reboot: &Reboot<'_, '_>) -> bool {
    use SpanKind::*;
    let down = last_alive(reboot);
    matches!(span.kind, Running | Sandbox | ImagePull | BackOff | PreStop | SignalToExit)
        && span.from <= down
        && span.to >= if span.end_inferred { down } else { reboot.boot.time }
}
