use std::collections::{BTreeMap, BTreeSet};

use super::obstacle::{Obstacle, registry_needed};
use crate::model::{Cause, Duration, NodeId, Resource, Window, count};
use crate::rules::check::Check;
use crate::rules::draft::Draft;
use crate::rules::requires::Requires;
use crate::rules::rule::{Causes, Rule};
use crate::timeline::PULL;

pub static RULE: Rule = Rule {
    id: "registry-failing",
    title: "Many workloads cannot pull images from one registry",
    meaning: "Three or more workloads cannot pull from one registry, all for the same reason: it is unreachable, its certificate is not trusted, it rejects the credentials, or it is rate limiting. For any other reason, such as a missing image, ten workloads must be affected. Their findings are listed under this one.",
    usual_causes: "A registry, mirror or proxy that is down; a renewed certificate; an expired global pull secret.",
    look_alikes: "A missing image is a problem of that one workload, unless many images are missing, as with an incomplete mirror.",
    next: "Try to pull an image from that registry on a node, and check the registry, the proxy (`oc get proxy cluster -o yaml`) and the global pull secret.",
    facts: &["registry", "workloads", "seconds", "error"],
    causes: Causes::Own(&[
        "registry-unreachable",
        "certificate",
        "unauthorized",
        "rate-limited",
        "image-not-found",
        "unknown",
    ]),
    resembles: None,
    requires: Requires::JournalsOrObjects,
    check,
};

static PULLS: Obstacle = Obstacle {
    rule: RULE.id,
    step: &PULL,
    shortest: Duration::ZERO,
    event: "",
    could_not: |_| String::new(),
};

const FEWEST_WORKLOADS: usize = 3;
/// For a reason that may be each workload's own.
const FEWEST_BY_CHANCE: usize = 10;
const OF_REGISTRY: [Cause; 4] =
    [Cause::RegistryUnreachable, Cause::Certificate, Cause::Unauthorized, Cause::RateLimited];

/// Pulls back off for at most five minutes.
const ONE_OUTAGE: Duration = Duration::mins(6);

fn check(check: &Check<'_>) -> Vec<Draft> {
    let failures = PULLS.check(check);
    let mut by_registry: BTreeMap<_, Vec<&Draft>> = BTreeMap::new();
    for failure in &failures {
        if let Some((registry, cause)) = registry_needed(failure).zip(failure.cause) {
            let cause = if RULE.causes.names().contains(&cause) { cause } else { Cause::Unknown.name() };
            by_registry.entry((registry, cause)).or_default().push(failure);
        }
    }
    let mut drafts = Vec::new();
    for ((registry, cause), failures) in by_registry {
        for window in Window::merged(failures.iter().map(|failure| failure.window()), ONE_OUTAGE) {
            let within =
                failures.iter().copied().filter(|failure| failure.window().overlaps(window)).collect();
            drafts.extend(report(registry, window, within, cause));
        }
    }
    drafts
}

fn report(registry: &str, window: Window, mut failures: Vec<&Draft>, cause: &'static str) -> Option<Draft> {
    const CITED: usize = 3;
    failures.sort_by_key(|failure| failure.window());
    let nodes: BTreeSet<NodeId> = failures.iter().filter_map(|failure| failure.node).collect();
    let (state, severity) = (
        failures.iter().map(|failure| failure.state).min()?,
        failures.iter().map(|failure| failure.severity).max()?,
    );
    let mut workloads = BTreeSet::new();
    failures.retain(|failure| workloads.insert(&failure.scope));
    let fewest =
        if OF_REGISTRY.iter().any(|own| own.name() == cause) { FEWEST_WORKLOADS } else { FEWEST_BY_CHANCE };
    let first = failures.first().filter(|_| failures.len() >= fewest)?;
    let draft = Draft {
        quotes: first.quotes.clone(),
        evidence: failures
            .iter()
            .take(CITED)
            .filter_map(|failure| failure.evidence.first().cloned())
            .collect(),
        facts: first
            .facts
            .iter()
            .filter(|(key, _)| *key == "error")
            .map(|(key, value)| (*key, value.clone()))
            .collect(),
        node: nodes.first().copied().filter(|_| nodes.len() == 1),
        ..Draft::new(RULE.id, window)
    };
    let draft = draft
        .summary(format!(
            "image pulls from {registry} failed for {}{}",
            count(failures.len(), "workload"),
            window.for_how_long().replacen(' ', ", ", 1)
        ))
        .say_if(nodes.len() > 1, format!("Their pods are on {}.", count(nodes.len(), "node")))
        .cause(cause)
        .fact("registry", registry)
        .fact("workloads", failures.len())
        .fact("seconds", window.length().seconds())
        .repeats(failures.len())
        .impairs(Resource::Registry(registry.to_owned()));
    Some(Draft { nodes, ..draft }.graded(state, severity))
}
