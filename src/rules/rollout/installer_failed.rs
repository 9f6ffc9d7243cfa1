use std::collections::BTreeMap;
use std::ops::Bound::{Excluded, Unbounded};

use crate::model::{Cause, Duration, Kind, Phase, PodFunction, Resource, State, Step, Time, Window};
use crate::rules::causes::claims::Fit;
use crate::rules::rule::Causes;
use crate::rules::{Check, Draft, Requires, Rule};
use crate::timeline::{Event, InstallerRun, Pod, Rollout, RunError};

pub static RULE: Rule = Rule {
    id: "installer-failed",
    title: "An installer pod fails, or cannot be created",
    meaning: "An installer pod exited with an error, or the operator could not create it. The operator retries with a growing delay. The finding says whether the node reached the revision later.",
    usual_causes: "The API server or etcd was unavailable; one of the revision's ConfigMaps or Secrets is missing; the node's disk is full.",
    look_alikes: "An installer pod that was deleted for a newer revision, or that exited because it found one, did not fail. \"timed out waiting for the condition\" is never the cause, so the error before it is quoted.",
    next: "Read the installer's log before the quoted error with `oc logs <pod> -n <namespace>`. `mustread revisions INPUT` shows the retries.",
    facts: &["revision", "exit_code", "error"],
    causes: Causes::Of(Step::Exit),
    resembles: None,
    requires: Requires::Installers,
    check,
};

fn check(check: &Check<'_>) -> Vec<Draft> {
    let mut drafts = Vec::new();
    for rollout in &check.cluster.rollouts {
        let record = Record::of(check, rollout);
        drafts.extend(rollout.installers.iter().filter_map(|installer| exited(check, &record, installer)));
        // An Event and the operator's log tell of the same attempt.
        let mut uncreated: Vec<&Event<'_>> = rollout
            .notes
            .iter()
            .filter(|note| matches!(note.kind, Kind::InstallerNotCreated { .. }))
            .collect();
        uncreated.dedup_by(|next, kept| next.kind == kept.kind && next.time - kept.last < Duration::MINUTE);
        drafts.extend(uncreated.into_iter().filter_map(|note| not_created(check, &record, note)));
    }
    drafts
}

/// The operator reads a failed installer's log within this time.
const RELAY: Duration = Duration::mins(5);
/// This many failures of one revision are no bad luck.
const PERSISTENT: usize = 3;

/// One rollout. Each failure is judged against all of its installers, so they are summed up once.
struct Record<'c> {
    rollout: &'c Rollout<'c>,
    revisions: BTreeMap<u32, Attempts>,
    /// When each installer succeeded, in order, and its revision. One whose end went unseen comes last.
    successes: Vec<(Time, u32)>,
    newest_installed: Option<u32>,
}

/// What the installers of one revision came to.
struct Attempts {
    first_requested: Time,
    failures: usize,
    /// When the last was requested that may yet succeed.
    retrying: Option<Time>,
}

impl<'c> Record<'c> {
    fn of(check: &Check<'_>, rollout: &'c Rollout<'c>) -> Record<'c> {
        let (mut revisions, mut successes) = (BTreeMap::new(), Vec::new());
        for run in &rollout.installers {
            let none = Attempts { first_requested: run.requested, failures: 0, retrying: None };
            let attempts = revisions.entry(run.revision).or_insert(none);
            let is_young = check.cluster.pod(run.pod).seen_until - run.requested < check.thresholds.lasting;
            let finished = run.finished().map_or(Time(i64::MAX), |finished| finished.time);
            attempts.first_requested = attempts.first_requested.min(run.requested);
            attempts.failures += usize::from(run.has_failed());
            attempts.retrying =
                attempts.retrying.max((run.exit.is_none() && is_young).then_some(run.requested));
            successes.extend(run.has_succeeded().then_some((finished, run.revision)));
        }
        successes.sort_unstable();
        let newest_installed = successes.iter().map(|(_, revision)| *revision).max();
        Record { rollout, revisions, successes, newest_installed }
    }

    fn newer_than(&self, revision: u32) -> impl Iterator<Item = &Attempts> {
        self.revisions.range((Excluded(revision), Unbounded)).map(|(_, attempts)| attempts)
    }
}

fn exited<'c>(check: &Check<'c>, record: &Record<'_>, installer: &InstallerRun) -> Option<Draft> {
    let (rollout, pod) = (record.rollout, check.cluster.pod(installer.pod));
    let when = failed_at(installer, pod)?;
    let error = last_error(check, rollout, pod, when);
    // From 4.10 an installer that finds a newer one exits with an error, and only its own log says why.
    let has_successor = record.newer_than(installer.revision).any(|newer| newer.first_requested < when);
    if error.is_none() && has_successor {
        return None;
    }
    let code = installer.code.filter(|code| *code != 0);
    let draft = check
        .about_pod(RULE.id, installer.pod, Window::at(when))
        .summary(format!(
            "{} of {} failed on {}",
            check.label(pod),
            rollout.operand.name(),
            check.host(Some(rollout.node))
        ))
        .with(code, |draft, code| draft.say(format!("It exited with code {code}.")))
        .fact("exit_code", code)
        .exited()
        .at(installer.exit, code.map_or("exited".to_owned(), |code| format!("exited with code {code}")))
        .field(
            pod.phase_line().filter(|_| pod.phase() == Some(Phase::Failed) && installer.exit.is_none()),
            "Failed",
        )
        .with(error, |draft, error| draft.proof(check.label(pod), error.time, error.line, "its last error"))
        .needs(PodFunction::Service, Fit::OVERLAP);
    Some(conclude(
        check,
        record,
        draft,
        installer.revision,
        error.map_or(("", Cause::Unknown), |error| (error.text, error.cause)),
    ))
}

/// None if it did not fail, or was stopped or stood back.
fn failed_at(installer: &InstallerRun, pod: &Pod<'_>) -> Option<Time> {
    let own_event = pod.first(|kind| matches!(kind, Kind::InstallerFailed(_)));
    let is_failed = pod.phase() == Some(Phase::Failed);
    let when = installer
        .exit
        .map(|exit| exit.time)
        .or(own_event.map(|event| event.time))
        .or(is_failed.then(|| pod.first_seen()))?;
    let was_stopped = !pod.is_wanted_at(when + Duration::SECOND)
        || pod.runs.iter().any(|run| run.signal.is_some())
        || own_event.is_some_and(|event| event.kind == Kind::InstallerFailed(Cause::Cancelled));
    let has_failed = installer.has_failed() || own_event.is_some() || is_failed;
    (has_failed && installer.yielded.is_none() && !was_stopped).then_some(when)
}

/// From its log or its Event, or else from the operator, which passes on the end of the log.
fn last_error<'c>(
    check: &Check<'c>,
    rollout: &Rollout<'_>,
    pod: &Pod<'c>,
    when: Time,
) -> Option<RunError<'c>> {
    let error_of = |event: &Event<'c>| match event.kind {
        Kind::InstallerFailed(cause) | Kind::InstallerErrors(cause) => {
            Some(RunError { text: event.detail(), cause, time: Some(event.time), line: event.line })
        }
        _ => None,
    };
    let relayed = check
        .cluster
        .said_of(rollout.operand)
        .filter(|event| Window::new(when, when + RELAY).contains(event.time));
    pod.runs
        .iter()
        .find_map(|run| run.error())
        .or_else(|| pod.events.iter().chain(relayed).find_map(error_of))
}

fn not_created(check: &Check<'_>, record: &Record<'_>, note: &Event<'_>) -> Option<Draft> {
    let rollout = record.rollout;
    let Kind::InstallerNotCreated { revision, cause } = note.kind else { return None };
    let draft = check
        .about_named(
            RULE.id,
            rollout,
            &format!("installer-{revision}-{}", check.node_name(Some(rollout.node))),
            note.window(),
        )
        .summary(format!(
            "installer-{revision} of {} could not be created on {}",
            rollout.operand.name(),
            check.host(Some(rollout.node))
        ))
        .beside("operator", note.mark(), "could not create the installer pod");
    Some(conclude(
        check,
        record,
        Draft { fold_key: "not created".to_owned(), ..draft },
        revision,
        (note.detail(), cause),
    ))
}

fn conclude(
    check: &Check<'_>,
    record: &Record<'_>,
    draft: Draft,
    revision: u32,
    (error, cause): (&str, Cause),
) -> Draft {
    let (rollout, (state, outcome)) = (record.rollout, outcome(check, record, revision, draft.window().to));
    let fold_key = format!("{} {:?} {revision}", draft.fold_key, rollout.node);
    let draft = Draft { fold_key, ..draft }
        .say(outcome)
        .quote("The error", error)
        .say_if(error.is_empty(), "The data does not show why the installer failed.")
        .fact("revision", revision)
        .beside(
            "operator",
            rollout.reached(revision).map(Event::mark),
            "the node reached this revision or a later one",
        )
        .impairs(Resource::Installers(rollout.operand))
        .impairs(Resource::Rollout(rollout.operand, rollout.node));
    check.grade_harm(check.blame(draft, cause, error), state)
}

/// Whether the node got to `revision` after the failure at `when`.
fn outcome(check: &Check<'_>, record: &Record<'_>, revision: u32, when: Time) -> (State, String) {
    let is_overtaken = record.newest_installed > Some(revision);
    let later = &record.successes[record.successes.partition_point(|(finished, _)| *finished <= when)..];
    match later.iter().find(|(_, next)| *next >= revision) {
        Some((_, next)) if *next > revision => {
            (State::Recovered, format!("Revision {next} was installed on the node later."))
        }
        success if success.is_some() || record.rollout.is_at(revision) => {
            (State::Recovered, "The node reached the revision later.".to_owned())
        }
        _ if is_overtaken => {
            (State::Recovered, "A newer revision was already installed on the node.".to_owned())
        }
        _ if is_stuck(check, record, revision, when) => {
            (State::Ongoing, format!("The node has not reached revision {revision}."))
        }
        _ => (State::Unknown, "The data ends before a retry succeeds.".to_owned()),
    }
}

fn is_stuck(check: &Check<'_>, record: &Record<'_>, revision: u32, when: Time) -> bool {
    let rollout = record.rollout;
    let is_retrying = record.revisions.range(revision..).any(|(_, attempts)| attempts.retrying > Some(when));
    let end = check.cluster.state.snapshot.max(check.cluster.node(rollout.node).watched_from(when));
    let failures = record.revisions.get(&revision).map_or(0, |attempts| attempts.failures);
    let has_lasted = end.is_some_and(|end| end - when >= check.thresholds.lasting) || failures >= PERSISTENT;
    has_lasted && !is_retrying && !check.cluster.may_lack_lines(Some(rollout.node))
}
