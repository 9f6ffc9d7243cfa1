//! The objects that an error names.

use std::sync::LazyLock;

use regex::{Captures, Regex};

use super::links::{Need, firm};
use super::objects::{Graph, Health};
use crate::model::{LineRef, ObjectId, ObjectName, built_in, known_kind};
use crate::timeline::Cluster;

/// A way to name an object, and how to find it from the namespace of whoever complains.
type Mention = (&'static str, fn(&Graph<'_>, &Captures<'_>, &str) -> Option<ObjectId>);

const QUOTA: &str = r"(?:exceeded|failed) quota: ([a-z0-9.-]+)";
const SERVICE: &str = r"([a-z][a-z0-9-]*)\.([a-z0-9-]+)\.svc(?-u:\b)";
const MENTIONS: [Mention; 8] = [
    (QUOTA, |graph, found, home| graph.id_of("ResourceQuota", home, &found[1])),
    (r#"webhook "([a-z0-9.-]+)""#, |graph, found, _| graph.aliases.get(&found[1]).copied()),
    (SERVICE, |graph, found, _| graph.id_of("Service", &found[2], &found[1])),
    (r"(?:[ /]|^)([a-z][a-z0-9-]*):[0-9]{2,5}(?-u:\b)", |graph, found, home| {
        graph.id_of("Service", home, &found[1])
    }),
    (r"([0-9]+\.[0-9]+\.[0-9]+\.[0-9]+):[0-9]", |graph, found, _| graph.aliases.get(&found[1]).copied()),
    (r"([a-z0-9-]+(?:\.[a-z0-9-]+)+)/(v[0-9][a-z0-9]*): ", |graph, found, _| {
        graph.id_of("APIService", "", &format!("{}.{}", &found[2], &found[1]))
    }),
    (r#"([A-Za-z]+)(?:\.[a-z0-9.]+)?[ /]"?/?([a-z0-9-]+)/([a-z0-9.-]*[a-z0-9])"#, |graph, found, _| {
        graph.find_loosely(&found[1], &found[2], &found[3])
    }),
    (r#"([A-Za-z]+)(?:\.[a-z0-9.]+)? "([a-z0-9.-]+)""#, |graph, found, home| {
        graph.find_loosely(&found[1], home, &found[2])
    }),
];
static PATTERNS: LazyLock<[Regex; 8]> = LazyLock::new(|| MENTIONS.map(|(pattern, _)| built_in(pattern)));

pub fn named_in(graph: &Graph<'_>, text: &str, home: &str) -> Vec<ObjectId> {
    let each = MENTIONS.iter().zip(&*PATTERNS).flat_map(|((_, find), pattern)| {
        pattern.captures_iter(text).filter_map(|found| find(graph, &found, home))
    });
    each.collect()
}

/// A Service that the error names, and that the whole list of its namespace lacks.
pub fn missing_service_in(graph: &Graph<'_>, text: &str, home: &str) -> Option<ObjectName> {
    static UNRESOLVED: LazyLock<Regex> =
        LazyLock::new(|| built_in(r"lookup ([a-z][a-z0-9-]*)(?: on [^ ]+)?: no such host"));
    let whole = PATTERNS[2].captures_iter(text).map(|found| ObjectName::new("Service", &found[2], &found[1]));
    let short = UNRESOLVED.captures_iter(text).map(|found| ObjectName::new("Service", home, &found[1]));
    whole.chain(short).find(|service| graph.lacks(service))
}

/// What an error says was not found, with its kind as written. A Secret or a ConfigMap is known in no other way.
pub fn not_found_in(text: &str, home: &str) -> Vec<ObjectName> {
    let named = PATTERNS[7].captures_iter(text).filter(|_| text.contains("not found"));
    named.map(|found| ObjectName::new(known_kind(&found[1]).unwrap_or(&found[1]), home, &found[2])).collect()
}

/// What is not well needs whatever its own words name.
pub fn edges(graph: &Graph<'_>) -> Vec<Need> {
    let mut needs = Vec::new();
    for (id, object) in graph.each().filter(|(_, object)| object.health != Health::Well) {
        let stated = object.signs.iter().map(|sign| sign.words.as_str());
        for text in stated.chain(object.warnings.last().map(|warning| warning.detail())) {
            needs.extend(named_in(graph, text, &object.name().namespace).into_iter().map(|to| firm(id, to)));
        }
    }
    needs
}

/// A gather has a quota only if an operator lists it, but a refusal gives its name and its figures.
pub fn quotas_named(cluster: &Cluster<'_>) -> impl Iterator<Item = (ObjectName, LineRef)> {
    let stated = cluster.objects.records.iter().flat_map(|record| {
        record
            .conditions
            .iter()
            .map(|condition| (record.name.namespace.as_str(), condition.message.as_str(), condition.line))
    });
    let told = cluster
        .unplaced_errors
        .iter()
        .map(|unplaced| (unplaced.namespace, unplaced.event.detail(), unplaced.event.line));
    stated.chain(told).filter(|(_, text, _)| text.contains(" quota: ")).filter_map(
        |(namespace, text, line)| {
            Some((ObjectName::new("ResourceQuota", namespace, &PATTERNS[0].captures(text)?[1]), line))
        },
    )
}
