use super::placement::with_placement;
use crate::model::{
    Cause, ContainerRole, ContainerState, ContainerStatus, Duration, EventRole, Installer, Kind, LineRef,
    NodeFunction, Origin, Phase, PodFunction, PodId, Resource, Severity, State, Stated, Waiting, Window,
    provides_network,
};
use crate::rules::causes::claims::Fit;
use crate::rules::check::is_or_was;
use crate::rules::rule::Causes;
use crate::rules::{Check, Draft, Requires, Rule};
use crate::timeline::{Age, Event, Fate, Mark, Pod, START_STEPS};

pub static RULE: Rule = Rule {
    id: "pod-stuck-pending",
    title: "A pod is still Pending after five minutes",
    meaning: "None of the pod's containers started within five minutes, and no failed mount, sandbox, image pull or container creation explains it. This includes pods that cannot be scheduled (FailedScheduling).",
    usual_causes: "Resource requests, tolerations or affinity that no node satisfies; a node with no pod network; a slow image pull; an init container that never finishes.",
    look_alikes: "A restarted kubelet adds finished pods again without running them. Pods that are being deleted are covered by pod-stuck-terminating, and installer pods by installer-missing.",
    next: "Read the pod's Events, and the scheduler's reason if there is one, with `oc describe pod <pod> -n <namespace>`. `mustread timeline INPUT --pod <pod>` shows the last step that it reached.",
    facts: &["seconds", "scheduler_cause", "error"],
    causes: Causes::Own(&[
        "unschedulable",
        "network-not-ready",
        "slow-image-pull",
        "init-container",
        "scheduling-gated",
        "unknown",
    ]),
    resembles: None,
    requires: Requires::JournalsOrObjects,
    check,
};

fn check(check: &Check<'_>) -> Vec<Draft> {
    let is_none_ready = !check.cluster.pods.iter().any(Pod::is_ready);
    check.each_pod(|id, pod| report(check, id, pod, is_none_ready))
}

/// A kubelet adds the pods that it finds within this time of its start.
const REPLAY: Duration = Duration::mins(2);

/// A failed step says why, and is reported as that.
fn is_explained(check: &Check<'_>, pod: &Pod<'_>) -> bool {
    // Mounts fail while a node has no network, as its kubelet does not yet watch the pod's Secrets.
    let follows_network = |kind: Kind| {
        kind == Kind::MountFailed(Cause::CacheNotSynced) && pod.has(|kind| kind == Kind::WaitingForNetwork)
    };
    let has_reason = |status: &ContainerStatus| matches!(status.state, ContainerState::Waiting(waiting, _) if !matches!(waiting, Waiting::Starting | Waiting::Other));
    // A failure that soon passed does not account for the wait.
    START_STEPS.iter().any(|step| step.holds_up(pod, check.thresholds.brief, |kind| !follows_network(kind)))
        || pod.has(|kind| {
            matches!(kind, Kind::BackOff | Kind::AdmissionRejected(_) | Kind::Evicted | Kind::Replayed { .. })
        })
        || pod.containers().iter().any(has_reason)
        || Installer::named(pod.namespace, pod.name).is_some()
}

/// The time before a pod's first container started.
struct Wait<'c> {
    pod: &'c Pod<'c>,
    began: &'c Event<'c>,
    window: Window,
    state: State,
    start: Option<Mark>,
    /// Its object says that it is Pending.
    is_stated: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Why {
    Unschedulable,
    NoNetwork,
    SlowPull,
    InitContainer,
    Gated,
    Unknown,
}

impl Why {
    /// The cause's name, a sentence, and what its line shows.
    fn words(self) -> [&'static str; 3] {
        match self {
            Why::Unschedulable => [
                "unschedulable",
                "The scheduler could not find a node for it (FailedScheduling).",
                "cannot be scheduled",
            ],
            Why::NoNetwork => {
                ["network-not-ready", "Its node had no pod network.", "waiting for the network"]
            }
            Why::SlowPull => ["slow-image-pull", "An image was still being pulled.", "pulling an image"],
            Why::InitContainer => {
                ["init-container", "An init container had not finished.", "an init container started"]
            }
            Why::Gated => [
                "scheduling-gated",
                "It is held by a scheduling gate, which is normal for a queued workload.",
                "has a scheduling gate",
            ],
            Why::Unknown => ["unknown", "Its log lines and status do not say why.", "last seen"],
        }
    }
}

impl<'c> Wait<'c> {
    fn of(pod: &'c Pod<'c>) -> Option<Wait<'c>> {
        let began = pod.first(|kind| kind.role() == EventRole::Arrival)?;
        let is_stated = pod.phase() == Some(Phase::Pending)
            && pod.stop_request().is_none()
            && pod.runs.iter().all(|run| pod.role_of(run.name) != ContainerRole::Main || run.name.is_empty());
        let start = pod
            .runs
            .first()
            .and_then(|run| run.start.or(run.exit))
            .filter(|_| !is_stated && pod.start_duration().is_some());
        let may_have_started =
            pod.has_run() || pod.is_static || (pod.object.is_some() && pod.phase() != Some(Phase::Pending));
        let (end, state) = match (start, pod.stop_request()) {
            _ if is_stated => (pod.snapshot?, State::Ongoing),
            (Some(start), _) => (start.time, State::Recovered),
            _ if may_have_started => return None,
            (None, Some(asked)) => (asked.time, State::Recovered),
            (None, None) if pod.fate == Fate::Present => (pod.seen_until, State::Ongoing),
            (None, None) => return None,
        };
        Some(Wait { pod, began, window: Window::new(began.time, end), state, start, is_stated })
    }

    fn last(&self, kind: Kind) -> Option<&'c Event<'c>> {
        self.pod.all(|other| other == kind).rfind(|event| event.time <= self.window.to)
    }

    fn gate(&self) -> Option<LineRef> {
        self.pod.object?.gate
    }

    /// A container's reason for waiting that is not known here.
    fn unknown_reason(&self) -> Option<&'c Stated<String>> {
        self.pod.containers().iter().find_map(|status| match &status.state {
            ContainerState::Waiting(Waiting::Other, why) => Some(why),
            _ => None,
        })
    }

    fn is_creating(&self) -> bool {
        let is_creating = |status: &ContainerStatus| matches!(&status.state, ContainerState::Waiting(_, why) if why.value == "ContainerCreating");
        self.pod.containers().iter().any(is_creating)
    }

    fn mostly_unscheduled(&self) -> Option<&'c Event<'c>> {
        let placed = self.pod.first(|kind| matches!(kind, Kind::Scheduled | Kind::Added { .. }));
        let is_most =
            placed.is_some_and(|placed| (placed.time - self.window.from).is_most_of(self.window.length()));
        self.pod
            .all(|kind| matches!(kind, Kind::Unschedulable(_)))
            .rfind(|event| event.time <= self.window.to)
            .filter(|_| self.pod.node.is_none() || is_most)
    }

    fn mostly_pulling(&self) -> Option<&'c Event<'c>> {
        let pull = self.last(Kind::PullStarted)?;
        let pulled = self.pod.after(pull.time).iter().find(|event| event.kind == Kind::Pulled);
        (pulled.map_or(self.window.to, |pulled| pulled.time) - pull.time)
            .is_most_of(self.window.length())
            .then_some(pull)
    }

    fn why(&self) -> (Why, Option<&'c Event<'c>>) {
        if self.gate().is_some() {
            return (Why::Gated, None);
        }
        let shown = [
            (Why::Unschedulable, self.mostly_unscheduled()),
            (Why::NoNetwork, self.last(Kind::WaitingForNetwork)),
            (Why::SlowPull, self.mostly_pulling()),
        ];
        shown.into_iter().find(|(_, event)| event.is_some()).unwrap_or_else(|| {
            match self.is_stated && self.pod.has_run() {
                true => (Why::InitContainer, self.last(Kind::ContainerStarted)),
                false => (
                    Why::Unknown,
                    self.pod.after(self.began.time).iter().rfind(|event| event.time <= self.window.to),
                ),
            }
        })
    }

    /// Only the lack of any start shows that it lasts.
    fn is_by_silence(&self) -> bool {
        self.state == State::Ongoing && !self.is_stated
    }

    /// With only an ADD to go by, this may be a finished pod that a new kubelet was told about.
    fn may_be_replay(&self, check: &Check<'_>) -> bool {
        let was_tried = self.pod.has(|kind| {
            matches!(
                kind,
                Kind::VolumeRequested
                    | Kind::SandboxRequested { .. }
                    | Kind::WaitingForNetwork
                    | Kind::Unschedulable(_)
            )
        });
        let starts = self.pod.node.map_or(&[][..], |node| &check.cluster.node(node).kubelet_starts);
        let follows_restart =
            starts.iter().any(|start| Window::new(*start, *start + REPLAY).contains(self.began.time));
        let is_in_batch = matches!(self.began.kind, Kind::Added { in_batch: true, .. });
        !was_tried
            && (follows_restart
                || is_in_batch
                || self.began.source != Origin::Kubelet
                || check.cluster.may_lack_lines(self.pod.node))
    }

    /// Events expire and are dropped, so a late start that only they tell needs a reason.
    fn is_hearsay(&self) -> bool {
        let is_logged =
            self.began.source == Origin::Kubelet && self.start.is_some_and(|start| start.source.is_journal());
        self.state == State::Recovered && !is_logged
    }
}

fn report<'c>(check: &Check<'c>, id: PodId, pod: &'c Pod<'c>, is_none_ready: bool) -> Option<Draft> {
    let age = |wait: &Wait<'_>| check.age(wait.window, check.thresholds.stuck_pending);
    let is_long = |wait: &Wait<'_>| age(wait) == Age::Old;
    // Any cluster has a young pod among its others. With none that is ready, it was shown on purpose.
    let is_shown = |wait: &Wait<'_>| {
        age(wait) == Age::Unknown && wait.is_stated && (wait.mostly_unscheduled().is_some() || is_none_ready)
    };
    let wait = Wait::of(pod).filter(|wait| is_long(wait) || is_shown(wait))?;
    let (why, event) = wait.why();
    if is_explained(check, pod)
        || (wait.is_by_silence() && wait.may_be_replay(check))
        || (why == Why::Unknown && wait.is_hearsay())
    {
        return None;
    }
    let ([cause, sentence, note], length) = (why.words(), wait.window.length());
    let tense = is_or_was(wait.state, wait.window);
    let draft = check
        .about_pod(RULE.id, id, wait.window)
        .cause(cause)
        .summary(format!("{} {tense} Pending{}", check.title(pod), wait.window.for_how_long()))
        .say_if(why != Why::Unknown || wait.unknown_reason().is_none(), sentence)
        .say_if(why == Why::Unknown && wait.is_creating(), "Its containers are in ContainerCreating.")
        .with(wait.unknown_reason(), |draft, reason| {
            draft.quote("A container is waiting with the reason", &reason.value).field(reason.line, "waiting")
        })
        .field(wait.gate(), note)
        .quote(
            "The scheduler says",
            event.filter(|_| why == Why::Unschedulable).map_or("", |event| event.detail()),
        )
        .fact("seconds", length.seconds())
        .cite(event, note)
        .cite(
            Some(wait.began).filter(|began| event.is_none_or(|event| event.line != began.line)),
            "first seen",
        )
        .at(wait.start, "started")
        .field(pod.phase_line().filter(|_| wait.is_stated), "Pending at gather time")
        .impairs(PodFunction::Service)
        .with(event.map(|event| event.kind), |draft, kind| match kind {
            Kind::Unschedulable(cause) if why == Why::Unschedulable => with_placement(
                check,
                with_scheduler_cause(draft, cause),
                pod,
                event.map_or("", Event::detail),
            ),
            _ => draft,
        })
        .when(why == Why::NoNetwork, |draft| draft.needs(NodeFunction::PodNetwork, Fit::Onset))
        .when(why == Why::Unknown && pod.node.is_none(), |draft| {
            draft.needs(Resource::Scheduler, Fit::OVERLAP)
        })
        .when(
            why == Why::Unknown && pod.node.is_none() && !provides_network(pod.namespace, pod.name),
            |draft| check.needs_network_pods(draft),
        )
        .when(why == Why::Unknown, Draft::needs_working_node);
    let is_unproven = wait.is_by_silence() && why == Why::Unknown;
    Some(
        check
            .grade_harm(draft, wait.state)
            .when(why == Why::Gated, |draft| draft.at_most(Severity::Info))
            .when(!is_long(&wait), |draft| draft.at_most(Severity::Warning))
            .when(is_unproven, |draft| draft.inferred_if(true).at_most(Severity::Warning)),
    )
}

/// The scheduler gives a reason for each node. The cause is that of the nodes that came nearest to fitting.
fn with_scheduler_cause(mut draft: Draft, cause: Cause) -> Draft {
    let is_of_cluster = !matches!(
        cause,
        Cause::Unknown
            | Cause::VolumeUnbound
            | Cause::VolumePlacement
            | Cause::PodAffinity
            | Cause::PortsTaken
            | Cause::NodeAffinity
    );
    draft.claims.shares = is_of_cluster.then(|| cause.name().to_owned());
    // A finding that the pod's claim does not exist is about the pod too.
    draft
        .when(cause == Cause::VolumeUnbound, |draft| draft.needs(PodFunction::Service, Fit::OVERLAP))
        .when(cause == Cause::NodesCordoned, |draft| draft.needs(Resource::Cordons, Fit::OVERLAP))
        .fact("scheduler_cause", cause.name())
        .needs_culprit(cause, None)
}
