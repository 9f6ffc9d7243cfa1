use super::trouble::{counts, graded, has_lasted, how_long, speaks_for_owner, statements, with_statements};
use crate::graph::{Health, Object};
use crate::model::{Duration, ObjectId, PodFunction, Resource, Subject};
use crate::rules::check::Check;
use crate::rules::draft::Draft;
use crate::rules::requires::Requires;
use crate::rules::rule::{Causes, Rule};

pub static RULE: Rule = Rule {
    id: "object-unhealthy",
    title: "An object of any kind is unhealthy",
    meaning: "An object's conditions, phase, ready count or finalizers have shown a problem for longer than is normal, and no other rule explains it. Custom resources are checked in the same way. The finding quotes the object's own reason and message, and its latest Warning Event.",
    usual_causes: "See the quoted message. When a workload has too few ready pods, the cause is usually in those pods, and the workload is then listed under their finding.",
    look_alikes: "These are not problems: a rollout in progress, a claim that is waiting for its first pod, a failed Job that was followed by a successful one, and a Deployment that its owner scaled to zero.",
    next: "Read the object's status and Events with `oc describe <kind> <name> -n <namespace>`, and then the log of its controller.",
    facts: &["sign", "seconds", "error"],
    causes: Causes::NONE,
    resembles: None,
    requires: Requires::Objects,
    check,
};

fn check(check: &Check<'_>) -> Vec<Draft> {
    let judge = |(id, object): (ObjectId, &Object<'_>)| match object.health {
        Health::Idle => stopped_platform(check, id, object),
        _ if object.signs.is_empty() || speaks_for_owner(check, object) => None,
        _ => report(check, id, object),
    };
    check.graph.each().filter_map(judge).collect()
}

fn report(check: &Check<'_>, id: ObjectId, object: &Object<'_>) -> Option<Draft> {
    let counting = || object.signs.iter().filter(|sign| counts(check, object, sign));
    let lasts = counting().next().is_some();
    // The count or the phase says what users feel, and a condition says why.
    let felt = object.signs.iter().find(|sign| sign.name == "Replicas" || sign.name == object.record.phase());
    let (main, said) = (counting().next().or(object.signs.first())?, statements(check, id));
    let (felt, window) = (felt.unwrap_or(main), check.until_gathered(main.since));
    // Operators are Progressing many times a day. An excerpt does not say for how long, so there it counts only alone.
    let is_beside_worse =
        main.name == "Progressing" && window.length() < main.grace && !check.cluster.operators.is_empty();
    if (!lasts || is_beside_worse) && object.record.is("ClusterOperator") {
        return None;
    }
    let error = said.first().filter(|_| main.is_failure).map(|first| first.text.clone()).unwrap_or_default();
    let draft = check
        .about_object(RULE.id, id, window)
        .summary(format!("{} {}", object.name(), felt.what))
        .say(how_long(window))
        .fact("sign", main.name.as_str())
        .fact("seconds", window.length().seconds());
    let is_cited = said.iter().any(|said| said.line == felt.line);
    let draft = with_statements(draft, said).field((!is_cited).then_some(felt.line), felt.what.as_str());
    let words = check.cluster.signature_words(&error, &object.name().name, None);
    let draft = match words.is_empty() {
        true => Draft { variant: Some(main.name.to_lowercase()), ..draft },
        false => Draft { variant: Some(words), ..draft }.shares_its_cause(),
    };
    Some(graded(with_failed_pods(check, draft, id).unless_explained(Vec::new()), lasts))
}

/// A Job's pods are its attempts, so the newest says why it failed.
fn with_failed_pods(check: &Check<'_>, draft: Draft, id: ObjectId) -> Draft {
    let own = check
        .graph
        .needs_of(id)
        .filter(|(_, object)| object.owner == Some(id) && draft.objects[0].kind == "Job");
    let failed: Vec<_> =
        own.filter_map(|(_, object)| Some((object, check.cluster.pod(object.pod?).fatal_exit()?))).collect();
    let newest = failed.iter().max_by_key(|(_, run)| run.exit.map(|exit| exit.time));
    let attempts = failed.iter().filter_map(|(object, _)| object.pod);
    let draft = attempts
        .fold(draft, |draft, pod| draft.includes(Resource::Pod(Subject::Life(pod), PodFunction::Service)));
    draft.with(newest.and_then(|(pod, run)| Some((pod, run.error()?))), |draft, (pod, error)| {
        draft.quote("Its last pod failed with", error.text).proof(
            &pod.name().name,
            error.time,
            error.line,
            "its last error",
        )
    })
}

/// OpenShift scales none of its own Deployments to zero, and a user's is idle by choice.
fn stopped_platform(check: &Check<'_>, id: ObjectId, object: &Object<'_>) -> Option<Draft> {
    let (name, replicas) = (object.name(), object.record.replicas.as_ref()?);
    let is_platform = name.namespace == "openshift-cluster-version"
        || check.graph.of_kind("ClusterOperator", "").any(|(_, operator)| {
            crate::graph::related_namespaces(operator).any(|namespace| namespace == name.namespace)
        });
    let since = object.record.last_write.as_ref().map(|write| write.value.time);
    let since = since.or(object.record.conditions.iter().filter_map(|condition| condition.since).max());
    let draft = Draft {
        variant: Some("scaled-to-zero".to_owned()),
        ..check.about_object(RULE.id, id, check.until_gathered(since))
    }
    .summary(format!("{name} is scaled to zero"))
    .by_someone()
    .say("It is part of OpenShift, and is running no pods.")
    .field(replicas.line, "replicas is 0")
    .unless_explained(Vec::new());
    (is_platform && object.record.is("Deployment"))
        .then(|| graded(draft, has_lasted(check, object, since, Duration::ZERO)))
}
