use itertools::Itertools;

use super::check::Check;
use super::draft::Draft;
use super::requires::Requires;
use super::rule::{Causes, Rule};
use crate::model::{FiringAlert, Resource, Severity, State, Window, is_listed, stable_namespace};

pub static RULE: Rule = Rule {
    id: "alert-firing",
    title: "A critical alert is firing",
    meaning: "A critical Prometheus alert was firing when the must-gather was taken. The finding quotes the alert's description.",
    usual_causes: "They depend on the alert. Alerts can catch problems that only metrics show, such as a volume that is nearly full.",
    look_alikes: "Healthy clusters also have pending alerts and alerts of lower severity. The top of the report lists the alerts that are firing.",
    next: "Follow the runbook in the alert's runbook_url annotation.",
    facts: &["alert", "seconds", "error"],
    causes: Causes::NONE,
    resembles: None,
    requires: Requires::Alerts,
    check,
};

/// These labels name where the metric was scraped, and not what it is about.
const OF_SCRAPE: &str = "job service namespace endpoint";

fn check(check: &Check<'_>) -> Vec<Draft> {
    let alerts =
        check.cluster.objects.alerts.iter().sorted_by_key(|alert| (&alert.name, &alert.labels, alert.since));
    let distinct = alerts.dedup_by(|one, other| (&one.name, &one.labels) == (&other.name, &other.labels));
    distinct.filter_map(|alert| report(check, alert)).collect()
}

fn report(check: &Check<'_>, alert: &FiringAlert) -> Option<Draft> {
    let (description, now) = (alert.description.as_ref()?, check.end().or(alert.since).unwrap_or_default());
    let window = Window::new(alert.since.unwrap_or(now), now);
    let namespace = alert.labels.get("namespace").map_or("", String::as_str);
    let draft = Draft {
        variant: Some(alert.name.clone()),
        scope: vec![stable_namespace(namespace).to_owned()],
        ..Draft::new(RULE.id, window)
    };
    let labelled = alert.labels.iter().filter(|(key, _)| !is_listed(OF_SCRAPE, key));
    let labelled = labelled
        .filter_map(|(key, name)| check.graph.find_loosely(key.trim_end_matches("_name"), namespace, name));
    let operator = alert.labels.get("name").and_then(|name| check.graph.id_of("ClusterOperator", "", name));
    let join = |draft: Draft, id| {
        draft.about(check.graph.object(id).name().clone()).accompanies(check.resource_of(id))
    };
    let draft = operator
        .into_iter()
        .chain(labelled)
        .fold(draft, join)
        .summary(format!("the critical alert {} has been firing{}", alert.name, window.for_how_long()))
        .quote("The alert says", &description.value)
        .fact("alert", alert.name.as_str())
        .fact("seconds", window.length().seconds())
        .proof("Prometheus", alert.since, description.line, "firing")
        .accompanies(Resource::Namespace(namespace.to_owned()));
    Some(draft.graded(State::Ongoing, Severity::Warning))
}
