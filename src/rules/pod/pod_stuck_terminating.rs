use crate::model::{
    Cause, Confidence, Duration, NodeFunction, PodFunction, PodId, Severity, State, Stated, Time, Window,
    list,
};
use crate::rules::causes::claims::Fit;
use crate::rules::rule::Causes;
use crate::rules::{Check, Draft, Requires, Rule};
use crate::timeline::{Event, Fate, GraceSource, HeldBy, Hold, Pod, TEARDOWN};

pub static RULE: Rule = Rule {
    id: "pod-stuck-terminating",
    title: "A pod is stuck in Terminating",
    meaning: "A deleted pod still exists five minutes after its grace period ended. If the data ends sooner, but the pod is past its grace period and a cause is visible, it is reported as an inferred warning. An unknown grace period is assumed to be 30 s, which also makes the finding inferred.",
    usual_causes: "A container that survives SIGKILL, a CNI teardown or an unmount that keeps failing, a busy cgroup, a finalizer that nobody removes, a kubelet that cannot reach the API server, or a deletion that raced with the creation of the sandbox.",
    look_alikes: "A long grace period, such as a router's one hour. `deletionTimestamp` is the deadline, not the time of the request. A journal says nothing about what happened after it ends.",
    next: "Check the pod with `oc get pod <pod> -n <namespace> -o yaml`, and fix the cause first: a forced deletion leaves the problem behind on the node. `mustread timeline INPUT --pod <pod>` shows how far the termination got.",
    facts: &["overdue_seconds", "grace_seconds", "container", "volume", "finalizer", "error"],
    causes: Causes::Own(&[
        "volume-unmount",
        "network-teardown",
        "container-stop",
        "cgroup-cleanup",
        "finalizer",
        "sandbox-never-ready",
        "api-unreachable",
        "kubelet-silent",
        "unknown",
    ]),
    resembles: Some(2_009_646),
    requires: Requires::JournalsOrObjects,
    check,
};

fn check(check: &Check<'_>) -> Vec<Draft> {
    check.each_pod(|id, pod| report(check, id, pod))
}

/// A pod's deletion, measured against its deadline.
struct Deletion<'c> {
    pod: &'c Pod<'c>,
    request: &'c Event<'c>,
    /// The deadline in its object.
    stated: Option<&'c Stated<Time>>,
    deadline: Time,
}

impl<'c> Deletion<'c> {
    fn of(pod: &'c Pod<'c>) -> Option<Deletion<'c>> {
        let (request, stated) =
            (pod.deletion()?, pod.object.and_then(|object| object.deletion_deadline.as_ref()));
        Some(Deletion {
            pod,
            request,
            stated,
            deadline: stated.map_or(request.time + pod.grace.length, |stated| stated.value),
        })
    }

    fn overdue(&self) -> Duration {
        self.pod.seen_until - self.deadline
    }

    fn is_grace_assumed(&self) -> bool {
        self.stated.is_none() && self.pod.grace.source == GraceSource::Assumed
    }

    fn is_deadline_inferred(&self, check: &Check<'_>) -> bool {
        let is_guess = matches!(self.pod.grace.source, GraceSource::Assumed | GraceSource::OwnerTemplate);
        self.stated.is_none() && (is_guess || check.cluster.may_lack_lines(self.pod.node))
    }
}

fn report<'c>(check: &Check<'c>, id: PodId, pod: &'c Pod<'c>) -> Option<Draft> {
    let deletion = Deletion::of(pod)?;
    let (window, overdue) = (Window::new(deletion.request.time, pod.seen_until), deletion.overdue());
    if pod.object.is_some_and(|object| object.is_row) && check.cluster.is_undated(window.from) {
        return Some(of_unknown_length(check, id, &deletion, window));
    }

    /// A table's row says that a pod is Terminating, but not since when.
    fn of_unknown_length(check: &Check<'_>, id: PodId, deletion: &Deletion<'_>, window: Window) -> Draft {
        let hold = check.cluster.deletion_hold(deletion.pod, deletion.request, deletion.deadline);
        let draft = check
            .about_pod(RULE.id, id, window)
            .summary(format!("{} is listed as Terminating", check.title(deletion.pod)))
            .say("The pasted list does not say for how long; `oc describe pod` shows that.")
            .cite(deletion.request, "Terminating");
        with_hold(draft, hold.as_ref())
            .inferred_if(true)
            .impairs(PodFunction::Service)
            .graded(State::Unknown, Severity::Warning)
    }
    let is_stuck = overdue >= check.thresholds.stuck_terminating;
    if !is_stuck && (overdue < TEARDOWN || pod.fate != Fate::Present) {
        return None;
    }
    let hold = check.cluster.deletion_hold(pod, deletion.request, deletion.deadline);
    if !is_stuck && hold.is_none() {
        return None;
    }
    let draft = check.about_pod(RULE.id, id, window).summary(match pod.fate {
        Fate::Gone => {
            format!("{} took {} to terminate after it was deleted", check.title(pod), window.length())
        }
        _ => format!("{} is still Terminating {} after it was deleted", check.title(pod), window.length()),
    });
    let assumed = if deletion.is_grace_assumed() { " (assumed)" } else { "" };
    let still_there =
        deletion.stated.filter(|stated| pod.fate == Fate::Present && stated.line != deletion.request.line);
    let draft = draft
        .cite(deletion.request, "deletion requested")
        .cite(pod.removal(), "finally removed")
        .field(still_there.map(|stated| stated.line), "still in the API at gather time");
    let draft = with_hold(draft, hold.as_ref())
        .say(format!("Its grace period of {}{assumed} was exceeded by {overdue}.", pod.grace.length))
        .say_if(!is_stuck, "The data ends too soon to tell whether it is stuck.")
        .fact("overdue_seconds", overdue.seconds())
        .fact("grace_seconds", pod.grace.length.seconds())
        .inferred_if(!is_stuck || deletion.is_deadline_inferred(check))
        .impairs(PodFunction::Service)
        .includes(PodFunction::Stop);
    let is_proven = is_stuck
        && (draft.confidence == Confidence::Observed
            || (hold.is_some() && !check.cluster.may_lack_lines(pod.node)));
    Some(match pod.fate {
        Fate::Gone => check.grade_harm(draft, State::Recovered),
        Fate::Present => {
            draft.graded(State::Ongoing, if is_proven { Severity::Error } else { Severity::Warning })
        }
        Fate::Unknown => draft.graded(State::Unknown, Severity::Warning),
    })
}

fn with_hold(draft: Draft, hold: Option<&Hold<'_>>) -> Draft {
    let Some(hold) = hold else {
        let draft = draft
            .cause(Cause::Unknown.name())
            .say("The gathered data does not show what delayed its termination.");
        return draft.needs_working_node().needs(PodFunction::Status, Fit::OVERLAP);
    };
    let ((cause, why, note), who) = (words(hold.by), draft.label.clone());
    let draft = draft.cause(cause).say(why).quote("The error", hold.error);
    let draft = draft.with(hold.proof, |draft, (time, line)| draft.proof(&who, time, line, note));
    match hold.by {
        HeldBy::Container(name) | HeldBy::ContainerRemoval(name) => {
            draft.named_fact("container", name).needs_working_node()
        }
        HeldBy::SandboxStop(cause) => {
            draft.needs_culprit(cause.unwrap_or(Cause::Unknown), None).needs_working_node()
        }
        HeldBy::Volume(name) => draft.named_fact("volume", name).needs(NodeFunction::Readiness, Fit::Onset),
        HeldBy::SilentKubelet => draft.needs(NodeFunction::Readiness, Fit::OVERLAP),
        HeldBy::Cgroup => draft.needs(NodeFunction::Readiness, Fit::Onset),
        HeldBy::Api => draft.needs_culprit(Cause::ApiUnreachable, None),
        HeldBy::Finalizers(names) => {
            draft.with(names.first(), |draft, first| draft.fact("finalizer", first.value.as_str()))
        }
        HeldBy::SandboxStart { .. } => {
            draft.like_bug_if(true).includes(PodFunction::Start).needs_working_node()
        }
    }
}

/// The cause's name, a sentence, and what its line shows.
fn words(held_by: HeldBy<'_>) -> (&'static str, String, &'static str) {
    let container =
        |name: &str| if name.is_empty() { "A container".to_owned() } else { format!("Container {name}") };
    match held_by {
        HeldBy::Container(name) => ("container-stop", format!("{} did not stop.", container(name)), "the container did not stop"),
        HeldBy::ContainerRemoval(name) => ("container-stop", format!("{} could not be removed.", container(name)), "the container did not stop"),
        HeldBy::SandboxStop(failure) => (
            "network-teardown",
            "Its sandbox and network could not be torn down.".to_owned(),
            if failure.is_some() { "stopping the sandbox failed" } else { "started stopping the sandbox" },
        ),
        HeldBy::SilentKubelet => ("kubelet-silent", "Its node has stopped reporting, and nothing shows that the kubelet saw the deletion.".to_owned(), "its node stopped reporting"),
HeldBy::Volume("") => ("volume-unmount", "Its volumes were not unmounted.".to_owned(), "volume not unmounted"),
        HeldBy::Volume(name) => ("volume-unmount", format!("Volume {name} could not be unmounted."), "volume not unmounted"),
        HeldBy::Cgroup => ("cgroup-cleanup", "Its cgroup could not be removed.".to_owned(), "the cgroup is still there"),
        HeldBy::Api => ("api-unreachable", "The kubelet could not reach the API server to finish the deletion.".to_owned(), "calls to the API server failed"),
        HeldBy::Finalizers([]) => (
            "finalizer",
            "The kubelet finished its cleanup but the Pod still exists, which points to a finalizer. The Pod object is needed to tell which one.".to_owned(),
            "the kubelet finished its cleanup",
        ),
        HeldBy::Finalizers(names) => ("finalizer", format!("Its deletion is blocked by finalizer {}.", list(names.iter().map(|name| &name.value), 3)), "has a finalizer"),
        HeldBy::SandboxStart { failed } => (
            "sandbox-never-ready",
            "It was deleted while its sandbox was being created, and the sandbox never became ready.".to_owned(),
            if failed { "the sandbox failed" } else { "sandbox requested" },
        ),
    }
}
