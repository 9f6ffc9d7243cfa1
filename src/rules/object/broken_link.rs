use super::callees::{BadAddress, bad_address};
use super::services::{Mismatch, mismatch};
use super::trouble::{graded, has_lasted, speaks_for_owner, statements, with_statements};
use crate::graph::{Health, Object};
use crate::model::{Callee, Duration, Kind, LinkKind, ObjectId, Reference, Time, labels_text, list};
use crate::rules::check::Check;
use crate::rules::draft::Draft;
use crate::rules::requires::Requires;
use crate::rules::rule::{Causes, Rule};

pub static RULE: Rule = Rule {
    id: "broken-link",
    title: "An object refers to something that is missing or does not match",
    meaning: "Both sides of a reference were gathered, and they do not match: a Service's selector, targetPort or protocol matches no pod; a claim, a class, a Service or a scale target does not exist; a webhook, an APIService or a Route has no ready pod behind it; an address in a pod's environment matches no Service. The finding shows both sides.",
    usual_causes: "A typo in a label, a name or a port; a rename on one side only; a backend that was removed or scaled to zero while something still refers to it.",
    look_alikes: "Healthy clusters have Services with no pods, so such a Service is reported only if it nearly matches a running pod, or if something needs it. A container does not have to declare its ports, so a finding about a port number is inferred.",
    next: "Check the reference with `oc get <kind> <name> -n <namespace> -o yaml`, then change one side to match the other, or remove the reference.",
    facts: &["error"],
    causes: Causes::Own(&[
        "selector",
        "target-port",
        "protocol",
        "missing",
        "no-backend",
        "scaled-to-zero",
        "address",
    ]),
    resembles: None,
    requires: Requires::Objects,
    check,
};

/// The two ends of a link are often made a few minutes apart.
const GRACE: Duration = Duration::mins(10);

fn check(check: &Check<'_>) -> Vec<Draft> {
    let judge = |(id, object): (ObjectId, &Object<'_>)| {
        let broken =
            || object.record.references.iter().find_map(|reference| broken_reference(check, id, reference));
        match object.name().kind.as_str() {
            "Service" => mismatch(check, id)
                .map(|found| of_mismatch(check, id, found))
                .or_else(|| without_pods(check, id)),
            "Pod" => {
                broken().or_else(|| Some(of_address(check, id, bad_address(check, check.graph.object(id))?)))
            }
            _ => broken(),
        }
    };
    check.graph.each().filter_map(judge).collect()
}

/// `since` is the earliest that the link can have broken.
fn draft(check: &Check<'_>, id: ObjectId, cause: &'static str, since: Option<Time>, what: &str) -> Draft {
    let object = check.graph.object(id);
    let since = since.max(object.record.created);
    let draft = check.about_object(RULE.id, id, check.until_gathered(since)).cause(cause);
    let draft = with_statements(draft.summary(format!("{} {what}", object.name())), statements(check, id));
    // Waiting mends no slip, and an excerpt was saved because something is wrong.
    graded(draft, check.cluster.state.is_excerpt || has_lasted(check, object, since, GRACE))
}

fn of_mismatch(check: &Check<'_>, id: ObjectId, found: Mismatch<'_>) -> Draft {
    draft(check, id, found.cause, None, &found.what)
        .say(found.other_side)
        .field(found.line, "what the Service asks for")
        .proof(&found.pod.name().name, None, found.pod.record.line, "the pod that comes closest")
        .about(found.pod.name().clone())
        .inferred_if(found.is_inferred)
}

fn of_address(check: &Check<'_>, id: ObjectId, BadAddress { callee, instead }: BadAddress<'_>) -> Draft {
    let Callee { variable, service, port, .. } = &callee.value;
    draft(
        check,
        id,
        "address",
        None,
        &format!("has {variable} set to {service}:{port}, which no Service serves"),
    )
    .say(instead)
    .field(callee.line, "the address")
    .inferred_if(true)
}

fn broken_reference(check: &Check<'_>, id: ObjectId, reference: &Reference) -> Option<Draft> {
    let (graph, to) = (check.graph, &reference.to);
    let object = graph.object(id);
    let is_done = object.record.phase() == "Failed" || object.record.deletion.is_some();
    if reference.row.link != LinkKind::Requires
        || is_done
        || (object.health == Health::Well && !object.record.is("Route"))
    {
        return None;
    }
    if graph.lacks(to) {
        let others = graph.of_kind(&to.kind, &to.namespace).map(|(_, other)| &other.name().name);
        let others = list(others, 4);
        let found = draft(check, id, "missing", None, &format!("needs {to}, which does not exist"));
        return Some(
            found
                .say_if(!others.is_empty(), format!("These objects of that kind do exist: {others}."))
                .field(reference.line, "refers to it"),
        );
    }
    let service = graph
        .named(to)
        .filter(|service| to.kind == "Service" && graph.object(*service).health == Health::Unwell)?;
    let pods = graph.needs_of(service).filter_map(|(_, pod)| Some(check.cluster.pod(pod.pod?)));
    let since = pods
        .map(|pod| pod.last(|kind| kind == Kind::Unready).map_or(pod.first_seen(), |event| event.time))
        .max();
    let found = draft(check, id, "no-backend", since, &format!("has no ready pod behind its {to}"));
    Some(found.field(reference.line, "refers to the Service"))
}

/// A Service that selects no pod, and that something needs.
fn without_pods(check: &Check<'_>, id: ObjectId) -> Option<Draft> {
    let (graph, service) = (check.graph, check.graph.object(id));
    let selector = service.record.spec.selector.as_ref().filter(|_| service.health == Health::Unwell)?;
    let users =
        service.users.iter().filter(|user| service.owner != Some(**user)).map(|user| graph.object(*user));
    let users = list(
        users
            .filter(|user| !user.record.is("ClusterOperator") && !speaks_for_owner(check, user))
            .map(Object::name),
        2,
    );
    if users.is_empty() || graph.needs_of(id).any(|(_, object)| object.health != Health::Idle) {
        return None;
    }
    let needed = format!("It is needed by {users}.");
    Some(match graph.needs_of(id).next() {
        Some((idle, workload)) => draft(
            check,
            idle,
            "scaled-to-zero",
            None,
            &format!("is scaled to zero, so Service {} has no endpoints", service.name().name),
        )
        .by_someone()
        .say(needed.replace("It is", "That Service is"))
        .field(workload.record.replicas.as_ref().map(|replicas| replicas.line), "replicas is 0"),
        None => draft(
            check,
            id,
            "no-backend",
            None,
            &format!("selects {}, which matches no pod", labels_text(&selector.value)),
        )
        .say(needed)
        .field(selector.line, "its selector"),
    })
}
