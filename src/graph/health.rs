//! One test of health for every kind. What it knows of particular kinds stands in its tables.

use foldhash::HashMap;

use super::objects::{Graph, Health, Object, Sign};
use crate::model::{
    Duration, Kind, LinkKind, ObjectCondition, ObjectId, Record, Replicas, Shown, Time, is_listed, words,
    workload,
};
use crate::timeline::{Cluster, Pod, Stage};

/// The API's conventions give conditions no polarity, so the end of the type has to tell. These are tried first.
const BAD_IF_TRUE: &str = "Degraded Failed Failing Failure Error Errors Pressure Unavailable Unhealthy Stalled \
    Missing Invalid NotReady Denied Dangling";
const BAD_UNLESS_TRUE: &str = "Ready Available Healthy Established Accepted Admitted Installed Succeeded Succeeding \
    Valid Scheduled Reconciled Applied Reachable Exists Synced";
/// A condition or a phase that ends so needs no time to count.
const FAILURES: &str = "Failed Failure Error Errors Lost Denied Invalid Unhealthy";
/// Phases that are trouble once they last.
const WAITS: &str = "Pending Installing Provisioning Provisioned Terminating Deleting Replacing UpgradePending \
    CONNECTING TRANSIENT_FAILURE Unknown Degraded NotReady";

/// A kind, a condition that its name does not give away, its bad status, and the start of the reason.
const SPECIAL: [[&str; 4]; 10] = [
    ["Deployment", "Progressing", "False", ""],
    ["DeploymentConfig", "Progressing", "False", ""],
    ["HorizontalPodAutoscaler", "AbleToScale", "False", "Failed"],
    ["HorizontalPodAutoscaler", "ScalingActive", "False", "Failed"],
    ["Namespace", "NamespaceFinalizersRemaining", "True", ""],
    ["Namespace", "NamespaceContentRemaining", "True", ""],
    ["ClusterOperator", "Progressing", "True", ""],
    ["ClusterOperator", "Degraded", "Unknown", ""],
    ["Machine", "Drained", "False", ""],
    ["MachineHealthCheck", "RemediationAllowed", "False", ""],
];

/// From the `for` of OpenShift's own alerts. Any other kind has `GRACE`.
const GRACES: [(&str, i64); 5] = [
    ("CatalogSource", 10),
    ("ClusterOperator", 10),
    ("DaemonSet", 30),
    ("ClusterServiceVersion", 30),
    ("Machine", 60),
];
const GRACE: Duration = Duration::mins(15);
/// A controller retries a failure, and what it lacks may be made a moment later.
const RETRIES: Duration = Duration::mins(2);
const LONGEST_PROGRESS: Duration = Duration::mins(120);

/// Kinds, or `*`, and a test of the object and the sign's name.
type SignRow = (&'static str, fn(&Record, &str) -> bool);

/// Signs that healthy clusters show.
const EXCEPTIONS: [SignRow; 7] = [
    // Every namespace has a copy.
    ("ClusterServiceVersion", |record, _| record.reason == "Copied"),
    // The resource that it would migrate is not served.
    ("StorageVersionMigration", |_, _| true),
    // tuned logs an error for a setting that it finds already made.
    ("Profile", |record, _| record.holds("Applied")),
    ("ClusterOperator", |_, sign| !is_listed("Available Degraded Progressing NoStatus", sign)),
    // Its ClusterOperator says the same.
    ("*", |record, _| record.group == "operator.openshift.io" && record.name.namespace.is_empty()),
    // Its ClusterOperator sums them up, and says which matter.
    ("IngressController", |_, sign| !is_listed("Available Degraded Admitted", sign)),
    // A subscription lists every catalog, also those that it does not use.
    ("Subscription", |_, sign| sign == "CatalogSourcesUnhealthy"),
];
/// Signs that a rule of their own judges, by the same tests.
const JUDGED_ELSEWHERE: [SignRow; 3] = [
    ("ClusterVersion MachineConfigPool CertificateSigningRequest", |_, _| true),
    ("Node", |_, sign| sign == "Ready" || sign.ends_with("Pressure") || sign == "NetworkUnavailable"),
    ("ClusterOperator", |record, sign| {
        record.condition(sign).is_some_and(|own| own.status != "Unknown") && sign != "Progressing"
    }),
];
/// One of these that failed is history once a later one of the same owner is well.
const RUNS: &str = "Job InstallPlan Pod ReplicaSet ReplicationController";

fn ends_in(endings: &str, word: &str) -> bool {
    endings.split_ascii_whitespace().any(|ending| word.ends_with(ending) || word.eq_ignore_ascii_case(ending))
}

fn is_in(rows: &[SignRow], record: &Record, sign: &Sign) -> bool {
    rows.iter().any(|(kinds, holds)| {
        (*kinds == "*" || is_listed(kinds, &record.name.kind)) && holds(record, &sign.name)
    })
}

pub fn judge(graph: &mut Graph<'_>, cluster: &Cluster<'_>) {
    let verdicts: Vec<(Health, Vec<Sign>)> =
        graph.each().map(|(id, _)| verdict(graph, cluster, id)).collect();
    for (object, (health, signs)) in graph.objects.iter_mut().zip(verdicts) {
        (object.health, object.signs) = (health, signs);
    }
    for id in superseded(graph) {
        let object = &mut graph.objects[id.0 as usize];
        (object.health, object.signs) = (Health::Well, Vec::new());
    }
}

fn verdict(graph: &Graph<'_>, cluster: &Cluster<'_>, id: ObjectId) -> (Health, Vec<Sign>) {
    let (object, record) = (graph.object(id), &*graph.object(id).record);
    if let Some(pod) = object.pod {
        return of_pod(cluster, cluster.pod(pod), record);
    }
    let mut signs = signs(record);
    let is_changing = matches!(cluster.state.stage, Stage::Installing | Stage::Upgrading);
    signs.retain(|sign| {
        !(is_in(&EXCEPTIONS, record, sign) || (is_changing && sign.grace == LONGEST_PROGRESS))
    });
    let health = match () {
        _ if waits_for_consumer(graph, cluster, object) => return (Health::Well, Vec::new()),
        _ if !signs.is_empty() => Health::Unwell,
        _ if record.is("Service") => of_service(graph, cluster, id),
        _ if record.replicas.as_ref().is_some_and(|replicas| replicas.value.wanted == 0) => {
            if is_listed(RUNS, &record.name.kind) { Health::Well } else { Health::Idle }
        }
        _ if record.conditions.is_empty() && record.phase.is_none() && record.replicas.is_none() => {
            Health::Silent
        }
        _ => Health::Well,
    };
    signs.retain(|sign| !is_in(&JUDGED_ELSEWHERE, record, sign));
    let of_pods = (!signs.is_empty()).then(|| unready_since(graph, cluster, id, 0)).flatten();
    let changed = record.conditions.iter().filter_map(|condition| condition.since).max();
    // A table gives the object's age, which is not the fault's.
    let stated = record.changed.or(changed).or(record.created.filter(|_| record.shown == Shown::Whole));
    signs.iter_mut().for_each(|sign| sign.since = sign.since.or(of_pods).or(stated));
    signs.sort_by_key(|sign| (!sign.is_failure, sign.words.is_empty()));
    (health, signs)
}

fn signs(record: &Record) -> Vec<Sign> {
    let grace = GRACES
        .iter()
        .find(|(kind, _)| record.is(kind))
        .map_or(GRACE, |(_, minutes)| Duration::mins(*minutes));
    let sign = |name: &str, what: String, line| Sign {
        what,
        name: name.to_owned(),
        words: String::new(),
        since: None,
        line,
        grace,
        is_failure: false,
    };
    let deleted = record.deletion.as_ref();
    let phase = record.phase.as_ref().and_then(|phase| {
        let is_failure = ends_in(FAILURES, &phase.value);
        (is_failure || is_listed(WAITS, &phase.value)).then(|| Sign {
            words: record.words(),
            since: deleted.map(|deletion| deletion.value),
            grace: if is_failure { Duration::ZERO } else { grace },
            is_failure,
            ..sign(&phase.value, format!("is {}", phase.value), record.message.as_ref().unwrap_or(phase).line)
        })
    });
    let short = record.replicas.as_ref().filter(|replicas| replicas.value.ready < replicas.value.wanted).map(
        |replicas| {
            let (what, Replicas { ready, wanted, .. }) =
                (if record.is("MachineSet") { "machines" } else { "pods" }, &replicas.value);
            sign("Replicas", format!("has {ready}/{wanted} {what} ready"), replicas.line)
        },
    );
    let held = deleted.filter(|_| !record.finalizers.is_empty()).map(|deletion| Sign {
        words: format!("finalizers: {}", record.finalizers.join(", ")),
        since: Some(deletion.value),
        ..sign("Finalizers", "was deleted, but finalizers block its removal".to_owned(), deletion.line)
    });
    let behind = record.unobserved.map(|line| Sign {
        since: record.last_write.as_ref().map(|write| write.value.time),
        ..sign("Unobserved", "has a spec change that its controller has not observed".to_owned(), line)
    });
    let is_mute =
        record.is("ClusterOperator") && record.shown == Shown::Whole && record.conditions.is_empty();
    let mute = is_mute.then(|| sign("NoStatus", "reports no status".to_owned(), record.line));
    let conditions = record.conditions.iter().filter(|condition| is_bad(record, condition));
    let conditions = conditions.map(|condition| of_condition(record, condition, grace));
    [phase, short]
        .into_iter()
        .flatten()
        .chain(conditions)
        .chain([held, behind, mute].into_iter().flatten())
        .collect()
}

fn is_bad(record: &Record, ObjectCondition { name, status, reason, .. }: &ObjectCondition) -> bool {
    let is_special = |[kind, own, bad, start]: &[&str; 4]| {
        record.is(kind) && own == name && bad == status && reason.starts_with(start)
    };
    SPECIAL.iter().any(is_special)
        || if ends_in(BAD_IF_TRUE, name) {
            status == "True"
        } else {
            ends_in(BAD_UNLESS_TRUE, name) && matches!(status.as_str(), "False" | "Unknown")
        }
}

fn of_condition(record: &Record, condition: &ObjectCondition, grace: Duration) -> Sign {
    let ObjectCondition { name, status, reason, message, since, line } = condition;
    let is_failure = ends_in(FAILURES, name) || reason.starts_with("Failed") || reason.ends_with("Exceeded");
    let grace = match name.as_str() {
        "Progressing" if record.is("ClusterOperator") => LONGEST_PROGRESS,
        "Failed" => Duration::ZERO,
        _ if is_failure => RETRIES,
        _ => grace,
    };
    let what = match (name.as_str(), status.as_str()) {
        ("Degraded" | "Failed" | "Progressing", "True") => format!("is {name}"),
        ("Ready" | "Available", "False") => format!("is not {name}"),
        _ => format!("has {name}={status}"),
    };
    Sign {
        what,
        name: name.clone(),
        words: words(reason, message),
        since: *since,
        line: *line,
        grace,
        is_failure,
    }
}

/// A whole cluster has failed pods lying about, which its pod rules judge. One in an excerpt was shown on purpose.
fn of_pod(cluster: &Cluster<'_>, pod: &Pod<'_>, record: &Record) -> (Health, Vec<Sign>) {
    let status = if record.reason.is_empty() { record.phase() } else { &record.reason };
    let has_ended = matches!(record.phase(), "Failed" | "Unknown")
        || (record.shown == Shown::Row && !record.reason.is_empty());
    if has_ended && cluster.state.is_excerpt && (record.shown < Shown::Whole || cluster.pods.len() == 1) {
        let sign = Sign {
            what: format!("has the status {status}"),
            name: status.to_owned(),
            words: record.message.as_ref().map(|message| message.value.clone()).unwrap_or_default(),
            since: None,
            line: record.phase.as_ref().map_or(record.line, |phase| phase.line),
            grace: Duration::ZERO,
            is_failure: true,
        };
        return (Health::Unwell, vec![sign]);
    }
    (if pod.is_ready() || record.phase() == "Succeeded" { Health::Well } else { Health::Unwell }, Vec::new())
}

fn of_service(graph: &Graph<'_>, cluster: &Cluster<'_>, id: ObjectId) -> Health {
    let (service, name) = (&graph.object(id).record, graph.object(id).name());
    let pods: Vec<&Pod<'_>> =
        graph.needs_of(id).filter_map(|(_, object)| Some(cluster.pod(object.pod?))).collect();
    let endpoints = graph.id_of("Endpoints", &name.namespace, &name.name).map(|id| &graph.object(id).record);
    let has_backends =
        service.spec.has_backends || endpoints.is_some_and(|endpoints| endpoints.spec.has_backends);
    let are_labelled = || graph.of_kind("Pod", &name.namespace).all(|(_, pod)| pod.record.labels.is_some());
    match () {
        _ if pods.iter().any(|pod| pod.is_ready()) || (pods.is_empty() && has_backends) => Health::Well,
        _ if !pods.is_empty() => Health::Unwell,
        _ if service.spec.selector.is_none() => Health::Silent,
        _ if endpoints.is_some() || (graph.is_listed("Pod", &name.namespace) && are_labelled()) => {
            Health::Unwell
        }
        _ => Health::Silent,
    }
}

/// Whether it is a Pending claim of a class that waits for a pod with a node, and has no such pod.
fn waits_for_consumer(graph: &Graph<'_>, cluster: &Cluster<'_>, claim: &Object<'_>) -> bool {
    let mut pods = claim.users.iter().filter_map(|user| graph.object(*user).pod);
    let fits_no_node = |pod| {
        let verdict = cluster.pod(pod).last(|kind| matches!(kind, Kind::Unschedulable(_)));
        claim.warnings.is_empty() && verdict.is_some_and(|verdict| verdict.detail().starts_with("0/"))
    };
    claim.record.is("PersistentVolumeClaim")
        && claim.record.phase() == "Pending"
        && pods.all(fits_no_node)
        && claim.needs.iter().any(|edge| graph.object(edge.to).record.spec.binds_late)
}

/// When the first of the pods below it that are not ready stopped being so.
fn unready_since(graph: &Graph<'_>, cluster: &Cluster<'_>, id: ObjectId, depth: usize) -> Option<Time> {
    const DEEPEST: usize = 3;
    let of_owned = |(own, object): (ObjectId, &Object<'_>)| match object.pod.map(|pod| cluster.pod(pod)) {
        Some(pod) if pod.is_ready() || pod.has_finished() || object.record.shown < Shown::Whole => None,
        Some(pod) => {
            Some(pod.last(|kind| kind == Kind::Unready).map_or(pod.first_seen(), |event| event.time))
        }
        None => unready_since(graph, cluster, own, depth + 1),
    };
    graph
        .needs_of(id)
        .filter(|(_, object)| object.owner == Some(id) && depth < DEEPEST)
        .filter_map(of_owned)
        .min()
}

fn superseded(graph: &Graph<'_>) -> Vec<ObjectId> {
    let runs = || graph.each().filter(|(_, object)| is_listed(RUNS, &object.name().kind));
    let series = |object: &Object<'_>| {
        let name = object.name();
        (name.namespace.clone(), name.kind.clone(), object.owner.ok_or_else(|| workload(&name.name, "")))
    };
    let has_failed = |object: &Object<'_>| object.record.phase() == "Failed" || object.record.holds("Failed");
    let mut newest_well: HashMap<_, Option<Time>> =
        runs().filter(|(_, object)| has_failed(object)).map(|(_, object)| (series(object), None)).collect();
    if newest_well.is_empty() {
        return Vec::new();
    }
    // A row of an evicted pod is all that shows the eviction.
    let has_succeeded = |object: &Object<'_>| {
        object.health == Health::Well && (object.pod.is_none() || object.record.phase() == "Succeeded")
    };
    for (_, object) in runs().filter(|(_, object)| has_succeeded(object)) {
        newest_well.entry(series(object)).and_modify(|newest| *newest = object.record.created.max(*newest));
    }
    // A Job that has failed stands for its attempts.
    let is_attempt = |object: &Object<'_>| {
        object
            .owner
            .map(|owner| graph.object(owner))
            .is_some_and(|owner| owner.record.is("Job") && has_failed(owner))
    };
    let is_in_use = |object: &Object<'_>| {
        let references = object.users.iter().flat_map(|user| &graph.object(*user).record.references);
        references
            .into_iter()
            .any(|reference| reference.row.link == LinkKind::Uses && reference.to == *object.name())
    };
    let is_history = |object: &Object<'_>| {
        (newest_well[&series(object)] > object.record.created && !is_in_use(object)) || is_attempt(object)
    };
    runs().filter(|(_, object)| has_failed(object) && is_history(object)).map(|(id, _)| id).collect()
}
