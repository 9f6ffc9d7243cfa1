use crate::model::{PodFunction, PodId, Severity, State, Subject, count};
use crate::rules::check::Check;
use crate::rules::draft::Draft;
use crate::rules::requires::Requires;
use crate::rules::rule::{Causes, Rule};
use crate::timeline::{Run, Streak};

pub static RULE: Rule = Rule {
    id: "pods-keep-failing",
    title: "Every pod of a workload fails and is replaced",
    meaning: "The last three or more pods of a Job, a CronJob or another workload each ended with an error, and this is still happening when the data ends. No container restarts, so this is not a CrashLoopBackOff.",
    usual_causes: "The same as for a crash loop: a bad config, or a dependency that is down.",
    look_alikes: "A Job that fails and then succeeds is not reported. Pods that never start are reported by the rule for the step that fails.",
    next: "Read the log of the newest failed pod with `oc logs <pod> -n <namespace> --all-containers`.",
    facts: &["pods", "exit_code", "error"],
    causes: Causes::NONE,
    resembles: None,
    requires: Requires::JournalsOrObjects,
    check,
};

fn check(check: &Check<'_>) -> Vec<Draft> {
    check.cluster.failing_streaks.iter().filter_map(|streak| report(check, streak)).collect()
}

fn report(check: &Check<'_>, streak: &Streak) -> Option<Draft> {
    let exits: Vec<(PodId, &Run<'_>)> =
        streak.pods.iter().filter_map(|id| Some((*id, check.cluster.pod(*id).fatal_exit()?))).collect();
    let (&(first_id, first), &(id, last)) = (exits.first()?, exits.last().filter(|_| exits.len() > 1)?);
    let (pod, code) = (check.cluster.pod(id), last.exit_code()?);
    let mut draft = check
        .about_pod(RULE.id, id, streak.window)
        .summary(format!(
            "{} failed, as did the {} before it",
            check.title(pod),
            count(streak.pods.len() - 1, "pod")
        ))
        .say(format!("It exited with code {code}."))
        .impairs(PodFunction::Service)
        .fact("pods", streak.pods.len())
        .fact("exit_code", code)
        .repeats(streak.pods.len())
        .beside(check.label(check.cluster.pod(first_id)), first.exit, "the first pod that failed")
        .at(last.exit, format!("exited with code {code}"))
        .with(last.error(), |draft, error| {
            let draft = draft.quote("Its last error", error.text).proof(
                check.label(pod),
                error.time,
                error.line,
                "its last error",
            );
            check.sign_with(draft, error.text).needs_culprit(error.cause, error.time)
        });
    draft.pods.extend(exits.iter().rev().skip(1).map(|(id, _)| Subject::Life(*id)));
    // Failed Jobs lie about in many a working cluster, so this alone is no error.
    Some(draft.graded(State::Ongoing, Severity::Warning))
}
