use crate::model::{ClusterVersion, Duration, ObjectName, Resource, Severity, State, Time, Window};
use crate::rules::causes::claims::Fit;
use crate::rules::check::Check;
use crate::rules::draft::Draft;
use crate::rules::requires::Requires;
use crate::rules::rule::{Causes, Rule};
use crate::timeline::{Age, Stage};

pub static RULE: Rule = Rule {
    id: "cluster-version-failing",
    title: "An install or an upgrade is failing or stuck",
    meaning: "The ClusterVersion is Failing, has waited for an operator longer than expected, rejects the requested release, or has been applying a release for six hours. The finding quotes its progress message, and is listed under the operator that it is waiting for.",
    usual_causes: "Nearly always an operator that is Degraded or not Available; otherwise a release that cannot be verified or fetched, or a manifest that is rejected.",
    look_alikes: "It is normal for the ClusterVersion to be Failing for much of an install's first hour, and for minutes at a time during an upgrade.",
    next: "Run `oc adm upgrade` and `oc get clusteroperators`, and start with the operator or manifest that the message names.",
    facts: &["version", "seconds", "error"],
    causes: Causes::Own(&["install", "upgrade", "release-refused", "reconcile"]),
    resembles: None,
    requires: Requires::Conditions,
    check,
};

/// The installer gives the bootstrap 30 minutes, and the cluster 40 more.
const LONGEST_INSTALL: Duration = Duration::mins(70);
const LONGEST_UPGRADE: Duration = Duration::mins(6 * 60);

fn check(check: &Check<'_>) -> Vec<Draft> {
    let state = &check.cluster.state;
    state
        .version
        .zip(state.snapshot)
        .and_then(|(version, now)| report(check, version, now))
        .into_iter()
        .collect()
}

fn report(check: &Check<'_>, version: &ClusterVersion, now: Time) -> Option<Draft> {
    let (stage, number) = (check.cluster.state.stage, version.version.as_str());
    let began = version.history.first().map(|update| update.started).or(version.progressing_since);
    let running = began.map_or(Duration::ZERO, |began| now - began);
    let overdue = version
        .progress
        .as_ref()
        .filter(|_| matches!(stage, Stage::Installing | Stage::Upgrading) && running >= LONGEST_UPGRADE);
    let standing =
        version.failing.as_ref().or(version.refusal.as_ref()).or(version.delay.as_ref()).or(overdue)?;
    let window = Window::new(standing.since, now.max(standing.since));
    let how = match (&version.failing, &version.delay) {
        (Some(_), _) => "failing",
        (_, Some(_)) => "slower than expected",
        _ => "in progress",
    };
    let (cause, what) = match stage {
        _ if version.failing.is_none() && version.refusal.is_some() => {
            ("release-refused", "the requested release has been rejected".to_owned())
        }
        Stage::Installing => ("install", format!("the install of {number} has been {how}")),
        Stage::Upgrading => ("upgrade", format!("the upgrade to {number} has been {how}")),
        _ => ("reconcile", format!("the ClusterVersion ({number}) has been {how}")),
    };
    let progress =
        version.progress.as_ref().filter(|progress| progress.message.line != standing.message.line);
    let draft = Draft { label: "ClusterVersion".to_owned(), ..Draft::new(RULE.id, window) }
        .cause(cause)
        .summary(what + &window.for_how_long())
        .with(progress, |draft, progress| {
            draft.quote("Its Progressing condition says", &progress.message.value).proof(
                "ClusterVersion",
                Some(progress.since),
                progress.message.line,
                "Progressing",
            )
        })
        .quote("The ClusterVersion says", &standing.message.value)
        .fact("version", number)
        .fact("seconds", window.length().seconds())
        .proof("ClusterVersion", Some(standing.since), standing.message.line, "gives the reason");
    let draft = version
        .names
        .iter()
        .fold(draft, |draft, name| draft.needs(Resource::Operator(name.clone()), Fit::At(now)));
    let draft = draft.needs(Resource::Bootstrap, Fit::OVERLAP).about(ObjectName::new(
        "ClusterVersion",
        "",
        "version",
    ));
    let operators = check
        .graph
        .of_kind("ClusterOperator", "")
        .filter(|(_, operator)| stage == Stage::Installing && !operator.record.holds("Degraded"));
    let draft = operators
        .fold(draft, |draft, (_, waiting)| draft.includes(Resource::Operator(waiting.name().name.clone())));
    let is_young = check.age(window, check.thresholds.lasting) == Age::Young;
    let severity = match stage {
        Stage::Installing if running < LONGEST_INSTALL => Severity::Info,
        Stage::Upgrading if is_young => Severity::Info,
        _ if version.failing.is_none() || is_young => Severity::Warning,
        _ => Severity::Error,
    };
    Some(draft.graded(State::Ongoing, severity).when(severity == Severity::Info, Draft::too_young))
}
