//! A Service held against the pods that it selects, or was meant to.

use itertools::Itertools;

use super::callees::is_near;
use crate::graph::{Health, Object};
use crate::model::{ContainerPort, LineRef, ObjectId, ServicePort, is_listed, labels_text, list, workload};
use crate::rules::check::Check;

const SET_BY_CONTROLLERS: &str = "pod-template-hash controller-revision-hash";

/// How a Service and its pods disagree.
pub struct Mismatch<'c> {
    pub cause: &'static str,
    /// What follows the Service's name in a sentence.
    pub what: String,
    /// A sentence about the pods' side.
    pub other_side: String,
    pub line: LineRef,
    pub pod: &'c Object<'c>,
    /// A container need not declare the port that it listens on.
    pub is_inferred: bool,
}

pub fn mismatch<'c>(check: &Check<'c>, id: ObjectId) -> Option<Mismatch<'c>> {
    let (service, selected) =
        (check.graph.object(id), check.graph.needs_of(id).map(|(_, object)| object).collect_vec());
    let pods = selected.iter().copied().filter(|object| object.pod.is_some()).collect_vec();
    match pods.is_empty() {
        true if selected.is_empty() && service.health != Health::Well => near_miss(check, service),
        true => None,
        false => service
            .record
            .spec
            .ports
            .iter()
            .find_map(|port| wrong_port(check, service, &pods, &port.value, port.line)),
    }
}

/// Healthy clusters have Services with no pods. One counts if a running pod is plainly the one that was meant.
fn near_miss<'c>(check: &Check<'c>, service: &Object<'_>) -> Option<Mismatch<'c>> {
    let (selector, name) = (service.record.spec.selector.as_ref()?, service.name());
    let pods = || check.graph.of_kind("Pod", &name.namespace).map(|(_, pod)| pod);
    if pods().any(|pod| pod.record.labels.is_none()) {
        return None;
    }
    let nearness = |pod: &'c Object<'c>| {
        let labels = pod.record.labels.as_ref().filter(|_| pod.record.phase() == "Running")?;
        let equal = selector.value.iter().filter(|(key, value)| labels.get(*key) == Some(value)).count();
        let is_alike = |(key, value): (&String, &String)| {
            labels
                .iter()
                .any(|(own, its)| (own == key && is_near(its, value)) || (its == value && is_near(own, key)))
        };
        let is_unserved = !pod.users.iter().any(|user| check.graph.object(*user).record.is("Service"));
        let is_namesake = workload(&pod.name().name, "") == name.name;
        let is_close =
            (equal > 0 && equal + 1 == selector.value.len()) || selector.value.iter().all(is_alike);
        (is_namesake || (is_unserved && is_close)).then_some(((is_namesake, equal), pod, labels))
    };
    let (_, pod, labels) = pods().filter_map(nearness).max_by_key(|(nearness, ..)| *nearness)?;
    let own = labels.iter().filter(|(key, _)| !is_listed(SET_BY_CONTROLLERS, key));
    Some(Mismatch {
        cause: "selector",
        what: format!("selects {}, which matches no pod", labels_text(&selector.value)),
        other_side: format!(
            "The closest match is pod {}, which has the labels {}.",
            pod.name().name,
            labels_text(own)
        ),
        line: selector.line,
        pod,
        is_inferred: false,
    })
}

fn ports<'c>(pod: &'c Object<'c>) -> impl Iterator<Item = &'c ContainerPort> {
    pod.record.spec.containers.iter().flat_map(|container| &container.ports)
}

fn is_target(port: &ContainerPort, target: &str) -> bool {
    port.number == target || port.name.as_deref() == Some(target)
}

fn wrong_port<'c>(
    check: &Check<'c>,
    service: &Object<'_>,
    pods: &[&'c Object<'c>],
    ServicePort { port, target, protocol }: &ServicePort,
    line: LineRef,
) -> Option<Mismatch<'c>> {
    let (pod, declared) = (*pods.first()?, pods.iter().flat_map(|pod| ports(pod)).collect_vec());
    let matching = declared.iter().filter(|own| is_target(own, target)).collect_vec();
    if target.is_empty()
        || pod.record.spec.containers.is_empty()
        || matching.iter().any(|own| own.protocol == *protocol)
    {
        return None;
    }
    let has_other_port =
        |holds: &dyn Fn(&ServicePort) -> bool| service.record.spec.ports.iter().any(|own| holds(&own.value));
    let is_number = target.parse::<u16>().is_ok();
    let cause = match matching.first() {
        // DNS has both protocols on one port, and may declare only one.
        Some(own) if has_other_port(&|other| other.target == *target && other.protocol == own.protocol) => {
            return None;
        }
        Some(_) => "protocol",
        None if !is_number
            && (service.record.spec.has_backends || has_other_port(&|other| other.target != *target)) =>
        {
            return None;
        }
        None if !is_number && declared.iter().any(|own| own.name.is_none()) && pod.health != Health::Well => {
            return None;
        }
        None if is_number && !declared.iter().any(|own| was_meant(check, pod, own, port, target)) => {
            return None;
        }
        None => "target-port",
    };
    let text = |own: &&ContainerPort| match own.name.as_deref().filter(|name| !name.is_empty()) {
        Some(name) => format!("{}/{} ({name})", own.number, own.protocol),
        None => format!("{}/{}", own.number, own.protocol),
    };
    let all =
        if declared.is_empty() { "no port".to_owned() } else { list(declared.iter().map(text).unique(), 5) };
    let what = match cause {
        "protocol" => {
            format!("uses {protocol} for port {port}, but its pods use {}", matching.first()?.protocol)
        }
        _ => format!("sends port {port} to targetPort {target}, which no container declares"),
    };
    let other_side = format!("Pod {} declares {all}.", pod.name().name);
    Some(Mismatch { cause, what, other_side, line, pod, is_inferred: is_number })
}

/// A declared port was meant if no Service uses it, and the Service's numbers come near it.
fn was_meant(check: &Check<'_>, pod: &Object<'_>, own: &ContainerPort, port: &str, target: &str) -> bool {
    let services = pod.users.iter().flat_map(|user| &check.graph.object(*user).record.spec.ports);
    let is_unused = !services.into_iter().any(|other| is_target(own, &other.value.target));
    let is_only = ports(pod).count() == 1 && pod.record.spec.containers.len() == 1;
    let is_slip = strsim::damerau_levenshtein(&own.number, target) <= 1;
    (is_unused && own.number == port) || (is_only && check.cluster.state.is_excerpt && (is_unused || is_slip))
}
