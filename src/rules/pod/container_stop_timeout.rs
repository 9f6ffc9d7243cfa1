use crate::model::{
    Duration, KILLED, Kind, NodeFunction, PodFunction, PodId, Resource, Severity, State, Time, Window,
};
use crate::rules::causes::claims::Fit;
use crate::rules::rule::Causes;
use crate::rules::{Check, Draft, Requires, Rule};
use crate::timeline::{Event, Fate, Mark, Pod, Run};

pub static RULE: Rule = Rule {
    id: "container-stop-timeout",
    title: "A container does not stop within its grace period",
    meaning: "The container was still running when its termination grace period ended, so the runtime sent SIGKILL. This is routine if the container then stops, and an error if it does not.",
    usual_causes: "A process that ignores SIGTERM, such as a shell as pid 1. One that survives SIGKILL is stuck in the kernel, usually on a mount.",
    look_alikes: "Exit code 137 alone may also be an OOM kill. Without CRI-O's journal, this finding is inferred from exit code 137 at the end of the grace period.",
    next: "If it never stopped, look for processes in state D with `oc debug node/<node> -- chroot /host ps -eo pid,stat,wchan,cmd`; otherwise make the container handle SIGTERM.",
    facts: &["container", "seconds", "error"],
    causes: Causes::NONE,
    resembles: Some(1_997_478),
    requires: Requires::Journals,
    check,
};

/// The kubelet gives every container this long, even one that is to be killed at once.
const SHORTEST_GRACE: Duration = Duration::secs(2);

fn check(check: &Check<'_>) -> Vec<Draft> {
    check.each_pod(|id, pod| {
        let mut by_run: foldhash::HashMap<&str, Vec<&Event<'_>>> = Default::default();
        for event in pod
            .all(|kind| matches!(kind, Kind::Stopping { .. } | Kind::StopTimedOut | Kind::StopFailed))
            .filter(|event| !event.id().is_empty())
        {
            by_run.entry(event.id()).or_default().push(event);
        }
        // A timeout can be the only line about a container.
        let unseen = pod
            .all(|kind| kind == Kind::StopTimedOut)
            .take(8)
            .filter(|event| !pod.runs.iter().any(|run| run.id == event.id()));
        let unseen: Vec<Run<'_>> =
            unseen.map(|event| Run { id: event.id(), name: event.part().name(), ..Run::default() }).collect();
        pod.runs
            .iter()
            .chain(&unseen)
            .filter_map(|run| report(check, id, run, by_run.get(run.id)?))
            .collect::<Vec<_>>()
    })
}

/// One run's stop.
struct Stop<'c> {
    run: &'c Run<'c>,
    asked: Time,
    grace: Option<Duration>,
    timed_out: Option<&'c Event<'c>>,
    failed: Option<&'c Event<'c>>,
}

impl<'c> Stop<'c> {
    fn of(run: &'c Run<'c>, events: &[&'c Event<'c>]) -> Option<Stop<'c>> {
        let find = |kind: Kind| events.iter().copied().find(|event| event.kind == kind);
        let (timed_out, failed) = (find(Kind::StopTimedOut), find(Kind::StopFailed));
        let grace = events
            .iter()
            .find_map(|event| if let Kind::Stopping { grace } = event.kind { grace } else { None });
        let grace = grace.map(|seconds| Duration::secs(seconds.into()));
        let asked = run.signal.map(|signal| signal.time).or(timed_out.or(failed).map(|event| event.time))?;
        // A call that failed at once says that the runtime is down, not that the container holds out.
        let failed = failed.filter(|failed| {
            failed.last - asked >= grace.unwrap_or_default()
                && run.exit.is_none_or(|exit| exit.time >= failed.time)
        });
        Some(Stop { run, asked, grace, timed_out, failed })
    }

    fn is_logged_as_late(&self) -> bool {
        self.timed_out.or(self.failed).is_some()
    }

    fn was_killed_at_deadline(&self) -> bool {
        let is_at_deadline = |(exit, grace): (Mark, Duration)| {
            grace > SHORTEST_GRACE && exit.time - self.asked >= grace - Duration::SECOND
        };
        self.run.exit_code() == Some(KILLED) && self.run.exit.zip(self.grace).is_some_and(is_at_deadline)
    }
}

fn report(check: &Check<'_>, id: PodId, run: &Run<'_>, events: &[&Event<'_>]) -> Option<Draft> {
    let pod = check.cluster.pod(id);
    let stop =
        Stop::of(run, events).filter(|stop| stop.is_logged_as_late() || stop.was_killed_at_deadline())?;
    let window = Window::new(stop.asked, run.exit.map_or(pod.seen_until, |exit| exit.time));
    let title = check.container_title(pod, run.name);
    let draft = check
        .about_pod(RULE.id, id, window)
        .summary(match run.exit {
            Some(_) => format!("{title} did not stop in time and was killed after {}", window.length()),
            None => format!("{title} was still running {} after it was told to stop", window.length()),
        })
        .with(stop.grace, |draft, grace| draft.say(format!("Its grace period was {grace}.")))
        .quote("The stop call failed", stop.failed.map_or("", |failed| failed.detail()))
        .named_fact("container", run.name)
        .fact("seconds", window.length().seconds())
        .cite(stop.timed_out, "did not stop in time; SIGKILL follows")
        .cite(stop.failed, "the stop call failed")
        .at(run.signal, "told to stop")
        .at(run.exit, run.exit_code().map_or("stopped".to_owned(), |code| format!("exited with code {code}")))
        .inferred_if(!stop.is_logged_as_late())
        .impairs(PodFunction::Stop)
        .needs(NodeFunction::PodSync, Fit::Onset)
        .needs(PodFunction::Tenancy, Fit::OVERLAP)
        .needs(Resource::Container(id, run.name.to_owned()), Fit::OVERLAP);
    Some(grade(check, draft, pod, &stop))
}

fn grade(check: &Check<'_>, draft: Draft, pod: &Pod<'_>, stop: &Stop<'_>) -> Draft {
    let is_long = draft.window().length() - stop.grace.unwrap_or_default() >= check.thresholds.brief;
    match (stop.run.exit, pod.fate) {
        (Some(_), _) if is_long => check.grade_harm(draft, State::Recovered),
        (Some(_), _) | (_, Fate::Gone) => draft.graded(State::Recovered, Severity::Info),
        (None, Fate::Present)
            if is_long && (stop.failed.is_some() || !check.cluster.may_lack_lines(pod.node)) =>
        {
            draft.graded(State::Ongoing, Severity::Error)
        }
        _ => draft.graded(State::Unknown, Severity::Info),
    }
}
