//! Holds a container's symptom against its spec, and says both.

use crate::model::{ContainerSpec, Probe, ProbeSpec, Stated, count, list};
use crate::rules::check::Check;
use crate::rules::draft::Draft;
use crate::timeline::Pod;

/// Few servers listen sooner than this after their container starts.
const SHORTEST_START: u32 = 10;

fn probe_spec(container: &ContainerSpec, probe: Probe) -> Option<&Stated<ProbeSpec>> {
    container.probes.iter().find(|spec| spec.value.probe == probe)
}

/// The container with that probe. An Event in a table does not name it, so then only one may have such a probe.
fn probed<'c>(check: &Check<'c>, pod: &Pod<'_>, name: &str, probe: Probe) -> Option<&'c ContainerSpec> {
    let mut having = check
        .spec_of(pod)?
        .containers
        .iter()
        .filter(|own| (name.is_empty() || own.name == name) && probe_spec(own, probe).is_some());
    having.next().filter(|_| having.next().is_none())
}

/// Whether the probe asks a port that the container does not declare, though it declares others.
pub fn asks_other_port(check: &Check<'_>, pod: &Pod<'_>, name: &str, probe: Probe) -> bool {
    probed(check, pod, name, probe).is_some_and(|container| {
        let port = probe_spec(container, probe).map_or("", |spec| &spec.value.port);
        port.parse::<u16>().is_ok()
            && !container.ports.is_empty()
            && container.ports.iter().all(|own| own.number != port)
    })
}

pub fn with_probe(check: &Check<'_>, draft: Draft, pod: &Pod<'_>, name: &str, probe: Probe) -> Draft {
    let Some((container, stated)) =
        probed(check, pod, name, probe).and_then(|own| Some((own, probe_spec(own, probe)?)))
    else {
        return draft;
    };
    let ProbeSpec { protocol, port, delay, period, failures, .. } = &stated.value;
    let others = container.probes.iter().map(|other| &other.value);
    let other_protocol = others
        .into_iter()
        .find(|other| other.port == *port && other.protocol != *protocol && other.protocol != "TCP");
    let patience = delay.saturating_add(period.saturating_mul(failures.saturating_sub(1)));
    let is_hasty = probe == Probe::Liveness
        && patience < SHORTEST_START
        && probe_spec(container, Probe::Startup).is_none();
    let sentence = if asks_other_port(check, pod, name, probe) {
        let declared = list(container.ports.iter().map(|own| &own.number), 4);
        format!("The probe checks port {port}, but the container declares port {declared}.")
    } else if let Some(other) = other_protocol.filter(|_| *protocol != "TCP") {
        format!(
            "The probe uses {protocol}, but the container's other probe uses {} on the same port.",
            other.protocol
        )
    } else if is_hasty {
        let failures = count(*failures, "failure");
        format!(
            "The container has only {patience} s to start: the probe has an initial delay of {delay} s and a threshold of {failures}, and there is no startup probe."
        )
    } else {
        return draft;
    };
    draft.say(sentence).field(stated.line, "the probe's spec")
}

pub fn with_memory_limit(check: &Check<'_>, draft: Draft, pod: &Pod<'_>, name: &str) -> Draft {
    draft.with(check.container_spec(pod, name).and_then(|spec| spec.memory_limit.as_ref()), |draft, limit| {
        draft.say(format!("Its memory limit is {}.", limit.value)).field(limit.line, "its memory limit")
    })
}
