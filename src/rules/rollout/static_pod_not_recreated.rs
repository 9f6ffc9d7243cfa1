use crate::model::{
    Duration, Kind, NodeFunction, Operand, Origin, PodId, PodSource, Resource, Severity, State, StaticPod,
    Window,
};
use crate::rules::causes::claims::Fit;
use crate::rules::rule::Causes;
use crate::rules::{Check, Draft, Requires, Rule};
use crate::timeline::{Event, GraceSource, Node, Pod, Rollout};

pub static RULE: Rule = Rule {
    id: "static-pod-not-recreated",
    title: "A static pod is removed or replaced, and no new pod starts",
    meaning: "A static pod's manifest was removed or rewritten, and 150 s after the old pod's grace period ended, no pod with that name is running. This is also reported when the operator itself says that a static pod did not show up.",
    usual_causes: "A manifest that comes back unchanged keeps its UID, and some kubelet versions treat that pod as finished; the old pod never stops; the new manifest is invalid.",
    look_alikes: "The bootstrap control plane and the startup monitor are removed permanently, which is normal as long as the API stays up. An API server takes minutes to shut down before its replacement starts.",
    next: "Check that the manifest is on the node with `oc debug node/<node> -- ls -l /host/etc/kubernetes/manifests`. If it is, restarting the kubelet starts the pod.",
    facts: &["seconds", "revision", "error"],
    causes: Causes::Own(&["not-replaced", "not-started"]),
    resembles: Some(1_917_133),
    requires: Requires::Journals,
    check,
};

/// The longest grace period that an API server has been given.
const API_SERVER_GRACE: Duration = Duration::secs(275);

/// A kubelet that is cut off fails a call at least this often.
const API_SILENCE: Duration = Duration::mins(2);

/// A manifest's removal, and what came of it.
struct Absence<'c> {
    id: PodId,
    removal: &'c Event<'c>,
    added: Option<&'c Event<'c>>,
    /// The first sign of a successor.
    start: Option<&'c Event<'c>>,
}

fn check(check: &Check<'_>) -> Vec<Draft> {
    let pods: Vec<(PodId, &Pod<'_>)> = check.cluster.each_pod().filter(|(_, pod)| pod.is_static).collect();
    let by_name = pods.chunk_by(|(_, a), (_, b)| {
        (a.namespace, a.name) == (b.namespace, b.name) && a.node.zip(b.node).is_none_or(|(a, b)| a == b)
    });
    let mut drafts: Vec<Draft> =
        by_name.flat_map(absences).filter_map(|absence| removed(check, &absence)).collect();
    for rollout in &check.cluster.rollouts {
        let rolled = Resource::Rollout(rollout.operand, rollout.node);
        let is_same = |seen: &Draft, complaint: &Draft| {
            seen.claims.impairs.iter().any(|impaired| impaired.resource == rolled)
                && Fit::OVERLAP.holds(&seen.windows, false, complaint.window())
        };
        let mut complaints = missed_by_operator(check, rollout);
        complaints.retain(|complaint| !drafts.iter().any(|seen| is_same(seen, complaint)));
        drafts.append(&mut complaints);
    }
    drafts
}

/// `lives` have one name.
fn absences<'c>(lives: &[(PodId, &'c Pod<'c>)]) -> Vec<Absence<'c>> {
    let in_order = |wanted: fn(Kind) -> bool| {
        let mut events: Vec<_> =
            lives.iter().flat_map(|(id, pod)| pod.all(wanted).map(move |event| (*id, event))).collect();
        events.sort_by_key(|(id, event)| (event.time, *id));
        events
    };
    let (signs, mut found) = (in_order(is_sign_of_life), Vec::<Absence<'c>>::new());
    for (id, removal) in in_order(|kind| kind == Kind::Removed { source: PodSource::File }) {
        if found.last().is_some_and(|earlier| earlier.start.is_none_or(|start| removal.time < start.time)) {
            continue;
        }
        let later = &signs[signs.partition_point(|(_, event)| event.time <= removal.time)..];
        let is_added = |event: &Event<'_>| matches!(event.kind, Kind::Added { .. });
        // The old pod's own replay and exits are no successor.
        let is_successor = |(other, event): &&(PodId, &Event<'_>)| {
            (*other > id && !is_added(event))
                || matches!(event.kind, Kind::ContainerStarted | Kind::SandboxReady { .. })
        };
        let added = later.iter().map(|(_, event)| *event).find(|event| is_added(event));
        found.push(Absence {
            id,
            removal,
            added,
            start: later.iter().find(is_successor).map(|(_, event)| *event),
        });
    }
    found
}

fn removed(check: &Check<'_>, absence: &Absence<'_>) -> Option<Draft> {
    let (&Absence { id, removal, added, start }, pod) = (absence, check.cluster.pod(absence.id));
    let node = check.cluster.node(pod.node?);
    let kind = StaticPod::named(pod.name, &node.name);
    let grace = if kind.is_api_server && pod.grace.source == GraceSource::Assumed {
        API_SERVER_GRACE
    } else {
        pod.grace.length
    };
    let watched = node.watched_from(removal.time)?;
    let window = Window::new(removal.time, start.map_or(watched, |start| start.time.min(watched)));
    let api_failure = failing_api_call(node, window);
    let took_the_api = kind.is_api_server && api_failure.is_some();
    let is_temporary = kind.is_temporary
        || (Operand::of_namespace(pod.namespace).is_none() && is_bootstrap_machine(check, node));
    let is_normal = is_temporary && added.is_none() && !took_the_api;
    if window.length() < grace + check.thresholds.static_pod_missing || is_normal {
        return None;
    }
    let invalid = node.during(window).iter().find(|event| event.kind == Kind::ManifestInvalid);
    let operand = Operand::of_namespace(pod.namespace).or(kind.is_api_server.then_some(Operand::ApiServer));
    let draft = with_claims(check.about_pod(RULE.id, id, window), pod.name, operand)
        .cause(if added.is_some() { "not-started" } else { "not-replaced" })
        .summary(format!("static pod {} was missing for {}", check.title(pod), window.length()))
        .say(absence.sentence())
        .say_if(took_the_api, "The API server was unreachable at the end of that time.")
        .quote("A manifest could not be read", invalid.map_or("", |invalid| invalid.detail()))
        .fact("seconds", window.length().seconds())
        .cite(removal, "manifest removed")
        .cite(added, "manifest added")
        .cite(start, "the new pod started")
        .beside(
            "kubelet",
            api_failure.filter(|_| took_the_api).map(Event::mark),
            "could not reach the API server",
        )
        .like_bug_if(took_the_api)
        .inferred_if(node.is_excerpt);
    Some(match start {
        Some(_) => check.grade_harm(draft, State::Recovered),
        None if check.repeats_to_end(pod.node, watched, Duration::ZERO) == State::Unknown => {
            draft.graded(State::Unknown, Severity::Warning)
        }
        None => draft.graded(State::Ongoing, absence.severity(operand, node, api_failure.is_some())),
    })
}

/// Every static pod goes when the bootstrap machine's work is done.
fn is_bootstrap_machine(check: &Check<'_>, node: &Node<'_>) -> bool {
    let static_pods = node.pods.iter().map(|id| check.cluster.pod(*id)).filter(|pod| pod.is_static);
    static_pods
        .map(|pod| StaticPod::named(pod.name, &node.name))
        .any(|kind| kind.is_temporary && kind.is_api_server)
}

impl Absence<'_> {
    fn sentence(&self) -> &'static str {
        match (self.added, self.start) {
            (_, Some(_)) => "Only then did a new pod start.",
            (Some(_), None) => "A manifest was added again, but the kubelet never started the pod.",
            (None, None) => "Its manifest was removed, and no new one replaced it.",
        }
    }

    /// Anyone may remove a static pod of their own on purpose.
    fn severity(&self, operand: Option<Operand>, node: &Node<'_>, is_api_failing: bool) -> Severity {
        match (operand, self.added) {
            (Some(_), _) if !node.is_excerpt => Severity::Critical,
            (Some(_), _) if is_api_failing => Severity::Error,
            (None, Some(_)) if !node.is_excerpt => Severity::Error,
            _ => Severity::Warning,
        }
    }
}

/// A call that failed at about the end of `window`.
fn failing_api_call<'n, 'c>(node: &'n Node<'c>, window: Window) -> Option<&'n Event<'c>> {
    let last = node.during(window).iter().rfind(|event| matches!(event.kind, Kind::ApiUnreachable(_)))?;
    (window.to - last.last < API_SILENCE).then_some(last)
}

fn with_claims(draft: Draft, name: &str, operand: Option<Operand>) -> Draft {
    let Some(node) = draft.node else { return draft };
    draft
        .impairs(Resource::StaticPod(node, name.to_owned()))
        .when(operand == Some(Operand::ApiServer), |draft| {
            draft.impairs(Resource::ApiServers).impairs(NodeFunction::ApiServer)
        })
        .with(operand, |draft, operand| {
            draft
                .impairs(Resource::Operand(operand))
                .impairs(Resource::Rollout(operand, node))
                .needs(Resource::Manifest(operand, node), Fit::OVERLAP)
        })
        .needs(NodeFunction::PodSync, Fit::Onset)
}

fn is_sign_of_life(kind: Kind) -> bool {
    matches!(
        kind,
        Kind::Added { .. }
            | Kind::SandboxReady { .. }
            | Kind::ContainerStarted
            | Kind::ContainerExited { .. }
            | Kind::Replayed { running: true }
            | Kind::BackOff
            | Kind::Ready
    )
}

fn missed_by_operator(check: &Check<'_>, rollout: &Rollout<'_>) -> Vec<Draft> {
    let notes: Vec<&Event<'_>> =
        rollout.notes.iter().filter(|note| matches!(note.kind, Kind::StaticPodMissing { .. })).collect();
    let report = |notes: &[&Event<'_>]| {
        let Kind::StaticPodMissing { revision } = notes[0].kind else { return None };
        let is_current = notes.iter().any(|note| note.source == Origin::Object) || rollout.status.is_some();
        let state = if rollout.is_at(revision) {
            State::Recovered
        } else if is_current {
            State::Ongoing
        } else {
            State::Unknown
        };
        let last = notes
            .iter()
            .map(|note| note.last)
            .max()
            .max(check.cluster.state.snapshot.filter(|_| state == State::Ongoing))?;
        let name = rollout.operand.static_pod(check.node_name(Some(rollout.node)));
        let draft = check.about_named(RULE.id, rollout, &name, Window::new(notes[0].time, last));
        let draft = with_claims(draft, &name, Some(rollout.operand))
            .cause("not-started")
            .summary(format!(
                "revision {revision} of {} did not show up on {}",
                rollout.operand.name(),
                check.host(Some(rollout.node))
            ))
            .say("Its installer succeeded, but the operator timed out waiting for a static pod of that revision.")
            .fact("revision", revision)
            .beside("operator", notes[0].mark(), "the static pod did not show up")
            .beside("operator", rollout.reached(revision).map(Event::mark), "the node reached the revision");
        Some(check.grade_harm(draft, state))
    };
    notes.chunk_by(|a, b| a.kind == b.kind).filter_map(report).collect()
}
