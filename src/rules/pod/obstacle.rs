//! What the rules about a held-up start share.

use crate::model::{
    Cause, Duration, Kind, NodeFunction, Part, PodFunction, PodId, Resource, Severity, State, Step, Time,
    Window, count, times, workload,
};
use crate::rules::causes::claims::Fit;
use crate::rules::check::Check;
use crate::rules::draft::Draft;
use crate::timeline::{Age, Event, Fate, HoldUp, Pod, RETRY_PERIOD, StartStep, occurrences};

pub struct Obstacle {
    pub rule: &'static str,
    pub step: &'static StartStep,
    /// What recovers sooner than this is no finding.
    pub shortest: Duration,
    /// What the pod could not do, given the name of the volume or container, which may be empty.
    pub could_not: fn(&str) -> String,
    /// The reason of its Events, where no container's status has one.
    pub event: &'static str,
}

/// One hold-up of one pod.
struct Attempts<'c> {
    step: &'static StartStep,
    pod: &'c Pod<'c>,
    hold_up: HoldUp<'c>,
    began: Time,
}

impl Obstacle {
    pub fn check<'c>(&self, check: &Check<'c>) -> Vec<Draft> {
        check.each_pod(|id, pod| {
            self.step.hold_ups(pod).into_iter().filter_map(move |hold_up| {
                // A row gives the pod's age, which is not the fault's.
                let is_row = pod.object.is_some_and(|object| object.is_row);
                let first = hold_up.events.first().copied().or(pod.arrival().filter(|_| !is_row));
                let began = first.map(|event| event.time).or(pod.snapshot)?;
                self.report(check, id, &Attempts { step: self.step, pod, hold_up, began })
            })
        })
    }

    fn report(&self, check: &Check<'_>, id: PodId, case: &Attempts<'_>) -> Option<Draft> {
        let (HoldUp { part, events, passed, status }, (end, state)) = (&case.hold_up, case.end(check));
        // A pod that is replaced by one that fails too has not recovered.
        let streak =
            check.cluster.failing_streaks.iter().find(|streak| passed.is_none() && streak.pods.contains(&id));
        let state = if streak.is_some() { State::Ongoing } else { state };
        let window = Window::new(case.began, end);
        if state == State::Recovered && window.length() < self.shortest {
            return None;
        }
        let ((cause, error), attempts) = (case.error(), occurrences(case.failures().map(|(event, _)| event)));
        let draft = check
            .about_pod(self.rule, id, window)
            .summary(format!(
                "{} {} {}{}{}",
                check.title(case.pod),
                match (state, window.length() < Duration::SECOND) {
                    (State::Ongoing, true) => "cannot",
                    (State::Ongoing, false) => "has been unable to",
                    _ => "could not",
                },
                (self.could_not)(part.name()),
                window.for_how_long(),
                Some(case.reason().unwrap_or(self.event))
                    .filter(|reason| !reason.is_empty())
                    .map(|reason| format!(" ({reason})"))
                    .unwrap_or_default(),
            ))
            .say_if(attempts > 0, format!("It failed {}.", times(attempts)))
            .say(case.outcome(state))
            .quote("The error", error)
            .say_if(error.is_empty(), "The data does not show the error.")
            .named_fact(if let Part::Volume(_) = part { "volume" } else { "container" }, part.name())
            .fact("seconds", window.length().seconds())
            .fact("attempts", attempts)
            .repeats(attempts)
            .cite(
                events.first().copied(),
                if case.failures().next().is_none() { "blocked" } else { "first failure" },
            )
            .cite(
                case.telling_failure().map(|(event, _)| event).filter(|event| event.time > case.began),
                "failed with this error",
            )
            .cite(*passed, "no longer blocked")
            .cite(case.given_up(), "deletion requested")
            .field(status.map(|(_, why)| why.line), "still waiting at gather time")
            .impairs(PodFunction::Start)
            .impairs(PodFunction::Service);
        // Mounts do not go through the runtime, so their timeouts are the storage's.
        let is_storage = self.step.step == Step::Mount && cause == Cause::Timeout;
        let draft =
            if is_storage { check.name_cause(draft, cause, error) } else { check.blame(draft, cause, error) };
        let draft = draft.when(cause == Cause::Unknown && self.step.step != Step::Mount, |draft| {
            draft.needs(NodeFunction::Runtime, Fit::Onset)
        });
        let image = (self.step.step == Step::Pull).then(|| case.image(check)).flatten();
        let host =
            check.cluster.registry_in(error).or(image.and_then(|image| Some(image.split_once('/')?.0)));
        let draft = draft
            .with(image.filter(|image| !error.contains(image)), |draft, image| {
                draft.say(format!("The image is {image}."))
            })
            .with(host.filter(|_| self.step.step == Step::Pull), |draft, host| {
                draft.needs(Resource::Registry(host.to_owned()), Fit::OVERLAP)
            });
        if let Some(streak) = streak {
            let failed = count(streak.pods.len(), "pod");
            let draft = draft.say(format!(
                "The last {failed} of its workload all failed, and this has gone on{}.",
                streak.window.for_how_long()
            ));
            return Some(check.grade_harm(draft, state));
        }
        let graded = case.grade(check, draft, cause, state);
        // A pod that is still there and never got past the step has not recovered.
        let state =
            if case.given_up().is_some() && case.pod.fate != Fate::Gone { State::Unknown } else { state };
        Some(
            Draft { state, ..graded }
                .when(case.is_moot(check, window), |draft| draft.at_most(Severity::Info)),
        )
    }
}

impl<'c> Attempts<'c> {
    fn failures(&self) -> impl Iterator<Item = (&'c Event<'c>, Cause)> {
        self.hold_up.events.iter().filter_map(|event| Some((*event, (self.step.failure)(event.kind)?)))
    }

    /// Later attempts often fail only because the first is still in the way.
    fn telling_failure(&self) -> Option<(&'c Event<'c>, Cause)> {
        let is_telling =
            |cause: Cause| !matches!(cause, Cause::NameReserved | Cause::Timeout | Cause::CacheNotSynced);
        self.failures().max_by_key(|(event, cause)| (is_telling(*cause), event.last))
    }

    fn error(&self) -> (Cause, &'c str) {
        let logged = self.telling_failure().map(|(event, cause)| (cause, event.detail()));
        let recalled = self.hold_up.events.iter().rev().find_map(|event| match event.kind {
            Kind::PullBackOff(cause) => Some((cause?, event.detail())),
            _ => None,
        });
        logged
            .or(recalled)
            .or(self.hold_up.status.map(|(cause, why)| (cause, why.value.as_str())))
            .unwrap_or((Cause::Unknown, ""))
    }

    /// What Kubernetes calls it, which people search for.
    fn reason(&self) -> Option<&'c str> {
        let status = self.pod.containers().iter().find(|status| status.name == self.hold_up.part.container());
        let stated = status.filter(|_| self.hold_up.status.is_some()).map(|status| status.reason.as_str());
        let has_backed_off =
            self.hold_up.events.iter().any(|event| matches!(event.kind, Kind::PullBackOff(_)));
        stated.or(has_backed_off.then_some("ImagePullBackOff"))
    }

    fn image(&self, check: &Check<'c>) -> Option<&'c str> {
        let backed_off = self.hold_up.events.iter().find(|event| event.kind == Kind::PullBackOff(None));
        let stated =
            check.container_spec(self.pod, self.hold_up.part.container()).map(|spec| spec.image.as_str());
        stated.into_iter().chain(backed_off.map(|event| event.detail())).find(|image| !image.is_empty())
    }

    /// The request to stop a pod that never got past the step.
    fn given_up(&self) -> Option<&'c Event<'c>> {
        self.pod.stop_request().filter(|_| self.hold_up.passed.is_none())
    }

    /// The kubelet mounts Secrets and ConfigMaps again for as long as the pod runs.
    fn is_remount(&self) -> bool {
        self.step.step == Step::Mount
            && self.hold_up.passed.is_none()
            && self.pod.first_start().is_some_and(|start| start.time < self.began)
    }

    fn end(&self, check: &Check<'_>) -> (Time, State) {
        let (pod, last) =
            (self.pod, self.hold_up.events.iter().map(|event| event.last).max().unwrap_or(self.began));
        if let Some(event) = self.hold_up.passed.or(self.given_up()) {
            return (event.time, State::Recovered);
        }
        if pod.fate == Fate::Gone {
            return (last, State::Recovered);
        }
        if self.hold_up.status.is_some() || (pod.object.is_some() && !pod.has_run()) {
            return (pod.seen_until, State::Ongoing);
        }
        let state = match (check.repeats_to_end(pod.node, last, RETRY_PERIOD), self.is_remount()) {
            (_, false) if pod.is_ready() || pod.has_finished() => State::Recovered,
            // A pod runs on without its remount, and one that falls silent has not been seen to start.
            (State::Ongoing, true) | (State::Recovered, false) => State::Unknown,
            (state, _) => state,
        };
        (last, state)
    }

    /// A failure that is young by its own lines is still a problem if the pod has long waited, or retries cannot help.
    fn grade(&self, check: &Check<'_>, draft: Draft, cause: Cause, state: State) -> Draft {
        let accepted = self.pod.object.and_then(|object| object.accepted.or(object.created));
        let wait =
            accepted.filter(|_| !self.pod.has_run()).map(|since| Window::new(since, self.pod.seen_until));
        let is_old = |window: Window| check.age(window, check.thresholds.lasting) == Age::Old;
        let draft = check.grade_by_length(draft, state);
        match wait.filter(|wait| is_old(*wait)) {
            _ if state != State::Ongoing || draft.severity > Severity::Info => draft,
            Some(wait) => draft
                .say(format!("The pod has been waiting to start for {}.", wait.length()))
                .at_least(Severity::Warning),
            None if cause.needs_repair() && !check.is_routine(draft.window(), draft.node) => {
                draft.say("Retries will not fix this error.").at_least(Severity::Warning)
            }
            None => draft,
        }
    }

    fn outcome(&self, state: State) -> &'static str {
        match state {
            _ if self.is_remount() => "The pod was already running.",
            _ if self.given_up().is_some() => "The pod was deleted before a retry succeeded.",
            State::Recovered if self.hold_up.passed.is_some() => "A later attempt succeeded.",
            State::Ongoing => "It was still failing at the end of the data.",
            _ => "",
        }
    }

    /// Only Events are left of it, and a pod of its workload that came after it is ready.
    fn was_replaced(&self, check: &Check<'_>) -> bool {
        let is_successor = |other: &Pod<'_>| {
            other.is_ready()
                && other.first_seen() > self.began
                && workload(other.name, "") == workload(self.pod.name, "")
        };
        check.cluster.state.is_excerpt
            && self.pod.fate == Fate::Gone
            && check.cluster.pods_in(self.pod.namespace).any(|(_, other)| is_successor(other))
    }

    /// Its owner had given up on it, or it failed briefly and then no more, or it never needed the step to work.
    fn is_moot(&self, check: &Check<'_>, window: Window) -> bool {
        let has_ceased = check.repeats_to_end(self.pod.node, window.to, RETRY_PERIOD) == State::Recovered;
        let was_blip = has_ceased
            && window.length() < check.thresholds.brief
            && self.hold_up.status.is_none()
            && !check.cluster.may_lack_lines(self.pod.node);
        self.given_up().is_some_and(|asked| asked.time <= self.began)
            || was_blip
            || self.was_replaced(check)
            || (self.is_remount() && self.end(check).1 == State::Recovered)
    }
}

pub fn registry_needed(draft: &Draft) -> Option<&str> {
    draft.claims.needs.iter().find_map(|need| match &need.resource {
        Resource::Registry(host) => Some(host.as_str()),
        _ => None,
    })
}
