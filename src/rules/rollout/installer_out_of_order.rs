use crate::model::{
    Duration, Kind, PodFunction, PodObject, PodSource, Resource, Severity, State, Stated, Subject, Time,
    Wait, Window,
};
use crate::rules::check::IMPRECISION;
use crate::rules::rule::Causes;
use crate::rules::{Check, Draft, Requires, Rule};
use crate::timeline::{InstallerRun, Mark, Pod, Rollout};

pub static RULE: Rule = Rule {
    id: "installer-out-of-order",
    title: "An older revision's installer runs after a newer one's",
    meaning: "Two installer pods of one component ran on a node in the wrong order. The last one to write the manifest wins, so the node goes back to the older revision, and the operator waits forever for the newer one. The finding counts as recovered if the older installer wrote nothing, or a later revision replaced it.",
    usual_causes: "Since OpenShift 4.8, the operator deletes an unfinished installer pod and starts the next one without waiting. If the first one's sandbox is slow to be created, the kubelet still runs it afterwards.",
    look_alikes: "These are not reported: retries of one revision, installers of other nodes or components, pods that a restarted kubelet logs again, and the startup monitor's fallback. Since OpenShift 4.10, a late installer should exit with \"more recent revision present on node\", which is harmless.",
    next: "Force a new revision: set a new spec.forceRedeploymentReason with `oc edit <operand> cluster`. `mustread revisions INPUT` shows every manifest write.",
    facts: &["older_revision", "newer_revision", "late_by_seconds"],
    causes: Causes::NONE,
    resembles: Some(2_028_595),
    requires: Requires::Installers,
    check,
};

fn check(check: &Check<'_>) -> Vec<Draft> {
    let mut drafts = Vec::new();
    for rollout in
        check.cluster.rollouts.iter().filter(|rollout| !check.cluster.node(rollout.node).is_several())
    {
        let before = drafts.len();
        drafts.extend(
            rollout
                .installers
                .iter()
                .zip(rollout.inversions())
                .filter_map(|(older, newer)| report(check, rollout, older, newer?)),
        );
        if drafts.len() == before {
            drafts.extend(by_mirror(check, rollout));
        }
    }
    drafts
}

/// The static pod's object, with its revision and the time at which the kubelet read its manifest.
fn mirror<'c>(check: &Check<'c>, rollout: &Rollout<'_>) -> Option<(&'c PodObject, &'c Stated<u32>, Time)> {
    let object = rollout.static_pods.iter().rev().find_map(|pod| check.cluster.pod(*pod).object)?;
    Some((object, object.revision.as_ref()?, object.manifest_seen.or(object.created)?))
}

/// The kubelet notices a new manifest at once, and at worst when it next lists the folder.
const MANIFEST_POLL: Duration = Duration::secs(20);
/// A mirror or an operator's view that stays this long after a write is not about to change.
const SETTLED: Duration = Duration::mins(5);
/// A sandbox that took this long is worth citing.
const SLOW_SANDBOX: Duration = Duration::secs(10);

/// An older installer that ran after a newer one.
struct Race<'r, 'c> {
    check: &'r Check<'c>,
    rollout: &'r Rollout<'c>,
    older: &'r InstallerRun,
    newer: &'r InstallerRun,
    /// When each is first known to have run.
    late: Mark,
    early: Mark,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Aftermath {
    Harmless,
    PutRight,
    Reverted,
    Unknown,
}

impl<'r, 'c> Race<'r, 'c> {
    fn pod(&self) -> &'c Pod<'c> {
        self.check.cluster.pod(self.older.pod)
    }

    fn ended(&self) -> Time {
        self.older.finished().unwrap_or(self.late).time
    }

    fn late_by(&self) -> Duration {
        if self.late.time > self.early.time {
            self.late.time - self.early.time
        } else {
            self.ended() - self.newer.finished().unwrap_or(self.early).time
        }
    }

    /// Its own log is there, and shows an error and no write.
    fn failed_before_writing(&self) -> bool {
        let pod = self.pod();
        self.older.wrote.is_none()
            && self.older.has_failed()
            && pod.deletion().is_none()
            && pod.runs.iter().any(|run| run.error().is_some())
    }

    /// A deleted installer leaves no log to say that it stood back. It did if it exited with an error, and a
    /// journal that shows the newer one's manifest arrive shows no change while it ran.
    fn left_manifest_alone(&self) -> bool {
        let Some((start, exit)) = self.older.start.zip(self.older.exit) else { return false };
        let is_change = |kind: Kind| {
            matches!(
                kind,
                Kind::Added { source: PodSource::File, .. } | Kind::Removed { source: PodSource::File }
            )
        };
        let changed = |window: Window| {
            self.rollout
                .lives(&self.check.cluster.pods)
                .flat_map(|pod| pod.all(is_change))
                .any(|event| window.contains(event.time))
        };
        let run = Window::new(start.time - IMPRECISION, exit.time + MANIFEST_POLL);
        let node = self.check.cluster.node(self.rollout.node);
        let is_watched = !node.is_excerpt && node.watched_from(start.time) >= Some(run.to);
        let failed = self.older.wrote.is_none() && self.older.has_failed();
        failed
            && is_watched
            && changed(Window::new(self.early.time - IMPRECISION, start.time))
            && !changed(run)
    }

    /// The end of a later installer of the newer revision, or of one newer still.
    fn rewritten(&self) -> Option<Mark> {
        let may_have_written =
            |next: &InstallerRun| next.has_succeeded() || (next.exit.is_some() && next.code.is_none());
        let later = self
            .rollout
            .installers
            .iter()
            .filter(|next| next.revision >= self.newer.revision && may_have_written(next));
        later.filter_map(InstallerRun::finished).find(|finished| finished.time > self.ended())
    }

    fn later_mirror(&self) -> Option<(&'c PodObject, &'c Stated<u32>, Time)> {
        mirror(self.check, self.rollout).filter(|_| self.check.cluster.state.snapshot > Some(self.ended()))
    }

    fn mirror_is_current(&self) -> bool {
        let has_settled = self.check.cluster.state.snapshot > Some(self.ended() + SETTLED);
        self.later_mirror().is_some_and(|(_, revision, seen)| {
            revision.value >= self.newer.revision && (seen > self.ended() || has_settled)
        })
    }

    fn reverted_mirror(&self) -> Option<&'c Stated<u32>> {
        self.later_mirror()
            .map(|(_, revision, _)| revision)
            .filter(|revision| revision.value == self.older.revision)
    }

    /// The operator's first complaint that it finds the older revision, and for how long it says so.
    fn complaints(&self) -> Option<(Mark, Window)> {
        let finds_older = |kind: Kind| matches!(kind, Kind::RevisionWaiting { on: Wait::StaticPod { found }, .. } if found == Some(self.older.revision));
        let mut notes =
            self.rollout.notes.iter().filter(|note| note.last > self.late.time && finds_older(note.kind));
        let first = notes.next()?;
        Some((first.mark(), Window::new(first.time, notes.next_back().unwrap_or(first).last)))
    }

    fn aftermath(&self) -> Aftermath {
        if self.older.wrote_nothing() || self.failed_before_writing() || self.left_manifest_alone() {
            Aftermath::Harmless
        } else if self.mirror_is_current() || (self.rewritten().is_some() && self.reverted_mirror().is_none())
        {
            Aftermath::PutRight
        } else if self.reverted_mirror().is_some()
            || self.complaints().is_some_and(|(_, window)| window.length() >= SETTLED)
        {
            Aftermath::Reverted
        } else {
            Aftermath::Unknown
        }
    }

    fn cite_older(&self, draft: Draft) -> Draft {
        let (pod, older, late) = (self.pod(), self.older, self.late);
        let started = match (older.start, pod.deletion().filter(|deletion| deletion.time < late.time)) {
            (None, _) => "ran".to_owned(),
            (_, None) => "started".to_owned(),
            (_, Some(deletion)) => format!("started {} after it was deleted", late.time - deletion.time),
        };
        let sandbox = pod
            .first(|kind| matches!(kind, Kind::SandboxRequested { .. }))
            .zip(pod.first(|kind| matches!(kind, Kind::SandboxReady { .. })));
        let slow = sandbox
            .map(|(asked, ready)| (ready, ready.time - asked.time))
            .filter(|(_, took)| *took >= SLOW_SANDBOX);
        draft
            .at(late, started)
            .cite(pod.arrival(), "added")
            .cite(pod.deletion(), "deletion requested")
            .with(slow, |draft, (ready, took)| draft.cite(ready, format!("sandbox ready after {took}")))
            .at(older.wrote.filter(|wrote| *wrote != late), format!("wrote revision {}", older.revision))
            .at(older.yielded.filter(|yielded| *yielded != late), "found a newer revision, and wrote nothing")
    }

    fn cite_others(&self, draft: Draft) -> Draft {
        let (newer, who) = (self.newer, self.check.label(self.check.cluster.pod(self.newer.pod)));
        let finds = format!("expected revision {} but found {}", newer.revision, self.older.revision);
        draft
            .beside(who, self.early, if newer.start.is_some() { "started" } else { "ran" })
            .beside(
                who,
                newer.wrote.filter(|wrote| *wrote != self.early),
                format!("wrote revision {}", newer.revision),
            )
            .with(self.complaints(), |draft, (first, window)| {
                draft.beside("operator", first, format!("{finds} (for {})", window.length()))
            })
            .with(self.reverted_mirror(), cite_mirror)
    }
}

fn cite_mirror(draft: Draft, revision: &Stated<u32>) -> Draft {
    draft.proof("static pod", None, revision.line, format!("at revision {} at gather time", revision.value))
}

fn report<'c>(
    check: &Check<'c>,
    rollout: &Rollout<'c>,
    older: &InstallerRun,
    newer: &InstallerRun,
) -> Option<Draft> {
    let race = Race { check, rollout, older, newer, late: older.ran()?, early: newer.ran()? };
    let aftermath = race.aftermath();
    let (state, severity, outcome) = match aftermath {
        Aftermath::Harmless => (State::Recovered, Severity::Info, "wrote nothing."),
        Aftermath::PutRight => (
            State::Recovered,
            Severity::Warning,
            "may have overwritten the newer manifest. The node is now on a newer revision again.",
        ),
        Aftermath::Reverted => (
            State::Ongoing,
            Severity::Critical,
            "overwrote the newer manifest. The node was still on the old revision at the end of the data.",
        ),
        Aftermath::Unknown if older.wrote.is_some() => (
            State::Unknown,
            Severity::Error,
            "overwrote the newer manifest. Nothing shows that this was fixed.",
        ),
        Aftermath::Unknown => (
            State::Unknown,
            Severity::Error,
            "probably overwrote the newer manifest. Nothing in the data rules that out.",
        ),
    };
    let rewritten = race.rewritten().filter(|_| aftermath != Aftermath::Harmless);
    let end = match aftermath {
        Aftermath::Reverted => {
            race.complaints().map(|(_, window)| window.to).max(check.cluster.state.snapshot)
        }
        _ => rewritten.map(|rewritten| rewritten.time),
    };
    let verb = if race.late.time > race.early.time && older.start.is_some() { "started" } else { "finished" };
    let (who, other) = (check.label(race.pod()), check.label(check.cluster.pod(newer.pod)));
    let draft = check
        .about_pod(RULE.id, older.pod, Window::new(race.late.time, end.unwrap_or(race.ended())))
        .graded(state, severity);
    let draft = with_revisions(check, draft, rollout, older.revision, newer)
        .say(format!("{who} {verb} {} after {other} and {outcome}", race.late_by()))
        .fact("late_by_seconds", race.late_by().seconds())
        .beside("installer", rewritten, "a newer revision was written again")
        .inferred_if(older.start.is_none() && older.wrote.is_none() && older.yielded.is_none());
    Some(Draft { fold_key: format!("{:?}", older.pod), ..race.cite_others(race.cite_older(draft)) })
}

/// What every such finding has, once it is graded.
fn with_revisions(
    check: &Check<'_>,
    mut draft: Draft,
    rollout: &Rollout<'_>,
    older: u32,
    newer: &InstallerRun,
) -> Draft {
    let place = format!("{} on {}", rollout.operand.name(), check.host(Some(rollout.node)));
    let summary = match draft.state {
        State::Ongoing => format!("{place} went back from revision {} to {older}", newer.revision),
        _ => format!(
            "{place} ran the installer for revision {older} after the one for revision {}",
            newer.revision
        ),
    };
    let did_harm = draft.severity > Severity::Info;
    draft.pods.push(Subject::Life(newer.pod));
    draft
        .summary(summary)
        .fact("older_revision", older)
        .fact("newer_revision", newer.revision)
        .like_bug_if(did_harm)
        .when(did_harm, |draft| {
            draft
                .impairs(Resource::Manifest(rollout.operand, rollout.node))
                .impairs(Resource::Operand(rollout.operand))
        })
        .includes(PodFunction::Start)
        .includes(PodFunction::Pace)
        .includes(PodFunction::Stop)
}

/// The culprit's pod is deleted, so with no journal only its work shows: an older manifest, read after a newer was written.
fn by_mirror(check: &Check<'_>, rollout: &Rollout<'_>) -> Option<Draft> {
    let (_, revision, seen) = mirror(check, rollout)
        .filter(|(object, ..)| !object.is_fallback && object.manifest_seen.is_some())?;
    let newer = rollout
        .installers
        .iter()
        .filter(|installer| installer.has_succeeded())
        .max_by_key(|installer| installer.revision)?;
    let wrote = newer
        .finished()
        .filter(|wrote| newer.revision > revision.value && seen - wrote.time > Duration::SECOND)?;
    let (name, late_by) =
        (format!("installer-{}-{}", revision.value, check.node_name(Some(rollout.node))), seen - wrote.time);
    let window = Window::new(seen, check.cluster.state.snapshot.unwrap_or(seen));
    let draft = check.about_named(RULE.id, rollout, &name, window).graded(State::Ongoing, Severity::Critical);
    let draft = with_revisions(check, draft, rollout, revision.value, newer)
        .say(format!(
            "The kubelet read a manifest of revision {} on the node {late_by} after revision {} was written.",
            revision.value, newer.revision
        ))
        .say("The data has no trace of the installer that wrote it.")
        .fact("late_by_seconds", late_by.seconds())
        .beside(
            check.label(check.cluster.pod(newer.pod)),
            wrote,
            format!("wrote revision {}", newer.revision),
        );
    Some(cite_mirror(draft, revision).inferred_if(true))
}
