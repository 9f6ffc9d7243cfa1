use crate::model::{
    Cause, Duration, PodFunction, PodId, Resource, Severity, State, Step, Time, Window, count, times,
};
use crate::rules::causes::claims::Fit;
use crate::rules::rule::Causes;
use crate::rules::{Check, Draft, Requires, Rule};
use crate::timeline::{Crashes, crashes};

pub static RULE: Rule = Rule {
    id: "crash-loop",
    title: "A container keeps exiting (CrashLoopBackOff)",
    meaning: "A container exited by itself three times or more, or is in CrashLoopBackOff when the data ends. Crash loops that have ended are reported too. The finding quotes the error from its last exit, and says how many exits have no recorded cause, because the API and the logs keep only the last one.",
    usual_causes: "A bad config or a missing file; a dependency that is not up yet; a lost leader election while the API server is unavailable.",
    look_alikes: "Back-off messages repeat on every sync and are not restarts. Restarts caused by reboots, and stops that the kubelet requested, are not counted.",
    next: "Read the log of the container's previous run with `oc logs <pod> -n <namespace> -c <container> --previous`. In a must-gather, that is its previous.log.",
    facts: &["container", "exits", "exits_without_record", "exit_code", "error"],
    causes: Causes::Of(Step::Exit),
    resembles: None,
    requires: Requires::JournalsOrObjects,
    check,
};

/// A restart count also holds every reboot, so on its own it shows a loop only at this pace or faster.
const SLOWEST_PACE: Duration = Duration::mins(20);

fn check(check: &Check<'_>) -> Vec<Draft> {
    check.each_pod(|id, pod| crashes(pod).into_iter().filter_map(move |crashes| report(check, id, &crashes)))
}

fn report(check: &Check<'_>, id: PodId, crashes: &Crashes<'_>) -> Option<Draft> {
    let (pod, seen, exits) = (crashes.pod, crashes.window()?, crashes.count());
    let state = crashes.state();
    if !is_loop(check, crashes, seen, state) {
        return None;
    }
    let last = crashes.runs.last();
    let (code, exit) = (last.and_then(|run| run.exit_code()), last.and_then(|run| run.exit));
    let end = exit.filter(|_| state == State::Recovered).map_or(seen.to, |exit| exit.time);
    let title = check.container_title(pod, crashes.container);
    let draft = check
        .about_pod(RULE.id, id, Window::new(seen.from, end))
        .summary(match (exits, state == State::Ongoing && crashes.has_backed_off()) {
            (0, _) => format!("{title} is in CrashLoopBackOff"),
            (_, true) => format!("{title} is in CrashLoopBackOff, and has exited {}", times(exits)),
            (_, false) => format!("{title} exited {} in a crash loop", times(exits)),
        })
        .with(code, |draft, code| draft.say(format!("Its last exit code was {code}.")))
        .named_fact("container", crashes.container)
        .fact("exits", exits)
        .fact("exit_code", code)
        .repeats(exits)
        .at(exit, code.map_or("exited again".to_owned(), |code| format!("exited with code {code}")))
        .at(
            crashes.runs.first().filter(|_| crashes.runs.len() > 1).and_then(|run| run.exit),
            "first recorded exit",
        )
        .cite(crashes.back_offs.last().copied(), "in CrashLoopBackOff")
        .with(crashes.status, |draft, status| {
            draft.field(status.restarts.line, format!("restarted {}", times(status.restarts.value)))
        })
        .impairs(PodFunction::Service)
        .needs(Resource::Container(id, crashes.container.to_owned()), Fit::OVERLAP)
        .needs(PodFunction::Lease, Fit::At(exit.map_or(end, |exit| exit.time)));
    let graded = check.grade_harm(with_last_error(check, draft, crashes), state);
    Some(graded.at_most(ceiling(check, crashes, seen)))
}

fn with_last_error(check: &Check<'_>, draft: Draft, crashes: &Crashes<'_>) -> Draft {
    let (with_error, oom_kills) =
        (crashes.runs.iter().filter(|run| run.error().is_some()).count(), crashes.oom_kills());
    let unrecorded = crashes.count().saturating_sub(with_error.max(oom_kills) as u32);
    let draft = draft
        .fact("exits_without_record", unrecorded)
        .say_if(oom_kills > 0, format!("It was OOMKilled {}.", times(oom_kills)));
    // A table has no exits for a log's error to belong to.
    let pasted = crashes
        .pod
        .last_error
        .as_deref()
        .filter(|_| check.cluster.state.pasted_at.is_some())
        .map(|error| (0, *error));
    let Some((later_runs, error)) =
        crashes.runs.iter().rev().enumerate().find_map(|(index, run)| Some((index, run.error()?))).or(pasted)
    else {
        let variant = crashes.runs.last().and_then(|run| run.exit_code()).map(|code| format!("exit-{code}"));
        return Draft { variant, ..draft }
            .cause(Cause::Unknown.name())
            .say_if(oom_kills == 0, "The data does not show why it exited.");
    };
    let moment = error.time.unwrap_or(draft.window().to);
    let draft = draft
        .say_if(
            unrecorded > 0,
            format!("The cause of the other {} is not recorded.", count(unrecorded, "exit")),
        )
        .quote(if later_runs == 0 { "Its last error" } else { "The error from an earlier run" }, error.text)
        .proof(check.label(crashes.pod), error.time, error.line, "its last error");
    check.name_cause(draft, error.cause, error.text).needs_culprit(error.cause, Some(moment))
}

fn is_loop(check: &Check<'_>, crashes: &Crashes<'_>, seen: Window, state: State) -> bool {
    let (needed, exits) = (check.thresholds.crash_loop_exits, crashes.count());
    if crashes.has_backed_off() {
        return exits >= needed || state == State::Ongoing || seen.length() >= check.thresholds.lasting;
    }
    let times: Vec<Time> = crashes.exit_times().collect();
    let has_burst = times
        .windows(needed.max(1) as usize)
        .any(|burst| burst[burst.len() - 1] - burst[0] <= Duration::HOUR);
    // The kubelet also stops a container whose crash took its sandbox along.
    let restarts =
        crashes.status.filter(|_| crashes.runs.len() > 1).map_or(0, |status| status.restarts.value);
    let exits = exits.max(restarts);
    exits >= needed && (has_burst || seen.to - crashes.pod.first_seen() <= SLOWEST_PACE.times(exits))
}

/// A loop that has only just begun may yet end by itself.
fn ceiling(check: &Check<'_>, crashes: &Crashes<'_>, seen: Window) -> Severity {
    if crashes.count() >= check.thresholds.crash_loop_exits || seen.length() >= check.thresholds.lasting {
        Severity::Error
    } else if check.is_routine(seen, crashes.pod.node) {
        Severity::Info
    } else {
        Severity::Warning
    }
}
