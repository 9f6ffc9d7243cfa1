//! The Services that pods name in their environment, held against those that exist.

use itertools::Itertools;

use crate::graph::Object;
use crate::model::{Callee, LineRef, ObjectId, ObjectName, Stated, list};
use crate::rules::check::Check;

/// Where an address in a pod's environment leads nowhere.
pub struct BadAddress<'c> {
    pub callee: &'c Stated<Callee>,
    /// A sentence that says what there is instead.
    pub instead: String,
}

fn callees<'c>(pod: &'c Object<'c>) -> impl Iterator<Item = (ObjectName, &'c Stated<Callee>)> {
    pod.record.spec.containers.iter().flat_map(|container| &container.callees).map(|callee| {
        let Callee { service, namespace, .. } = &callee.value;
        (
            ObjectName::new(
                "Service",
                if namespace.is_empty() { &pod.name().namespace } else { namespace },
                service,
            ),
            callee,
        )
    })
}

/// Many a pod names an optional Service that was never made, so a name counts only if it is nearly that of one.
pub fn bad_address<'c>(check: &Check<'c>, pod: &'c Object<'c>) -> Option<BadAddress<'c>> {
    callees(pod).find_map(|(name, callee)| {
        let instead = match check.graph.named(&name) {
            Some(service) => other_ports(check.graph.object(service), &callee.value.port)?,
            None if check.graph.lacks(&name) => {
                let services =
                    check.graph.of_kind("Service", &name.namespace).map(|(_, service)| &service.name().name);
                let near = services
                    .filter(|own| is_near(own, &name.name))
                    .min_by_key(|own| strsim::levenshtein(own, &name.name))?;
                format!("No such Service exists. The closest name is {near}.")
            }
            None => return None,
        };
        Some(BadAddress { callee, instead })
    })
}

/// A headless Service gives the pods' own addresses, where any port may answer.
fn other_ports(service: &Object<'_>, port: &str) -> Option<String> {
    let spec = &service.record.spec;
    let ports = || spec.ports.iter().map(|own| own.value.port.as_str());
    let is_wrong = ports().next().is_some()
        && !ports().contains(port)
        && !spec.addresses.iter().any(|own| own == "None");
    is_wrong.then(|| format!("That Service has no port {port}. It has port {}.", list(ports(), 4)))
}

/// Whether one name may be a slip for the other.
pub fn is_near(one: &str, other: &str) -> bool {
    let (shorter, longer) = if one.len() < other.len() { (one, other) } else { (other, one) };
    shorter.len() >= 4 && (longer.contains(shorter) || strsim::damerau_levenshtein(one, other) <= 2)
}

/// The objects of a kind that pods name and that do not exist, each with one such pod and its line.
pub fn missing_objects(
    check: &Check<'_>,
    kind: &str,
    namespace: &str,
) -> Vec<(ObjectName, ObjectId, LineRef)> {
    let named = check.graph.of_kind("Pod", namespace).flat_map(|(id, pod)| {
        let stated = pod
            .record
            .references
            .iter()
            .filter_map(|reference| Some((reference.to.clone(), reference.line?)));
        callees(pod)
            .map(|(name, callee)| (name, callee.line))
            .chain(stated)
            .map(move |(name, line)| (name, id, line))
    });
    let is_missing = |name: &ObjectName| {
        name.kind == kind && name.namespace == namespace && check.graph.named(name).is_none()
    };
    // Without a list, that the pod is Pending has to show that its claim is absent.
    let is_sure = |name: &ObjectName, pod: ObjectId| {
        check.graph.lacks(name) || (kind != "Service" && check.graph.object(pod).record.phase() == "Pending")
    };
    named
        .filter(|(name, pod, _)| is_missing(name) && is_sure(name, *pod))
        .unique_by(|(name, ..)| name.clone())
        .collect()
}
