//! The interval file that Sippy charts: every finding, and the spans of the pods in the problems.

use std::collections::{BTreeMap, HashSet};

use serde::Serialize;

use super::prose;
use crate::model::{ConditionKind, Duration, Severity, Time};
use crate::report::documents::report::{Finding, PodName, Report};
use crate::report::documents::timeline::Timeline;

#[derive(Serialize)]
pub struct Intervals {
    items: Vec<Interval>,
}

#[derive(Serialize)]
struct Interval {
    level: &'static str,
    source: &'static str,
    display: bool,
    locator: Locator,
    message: Message,
    from: String,
    to: String,
}

#[derive(Clone, Serialize)]
struct Locator {
    r#type: &'static str,
    keys: BTreeMap<&'static str, String>,
}

#[derive(Clone, Serialize)]
#[serde(rename_all = "camelCase")]
struct Message {
    reason: String,
    cause: String,
    human_message: String,
    annotations: BTreeMap<&'static str, String>,
}

pub fn file_name(report: &Report) -> String {
    let time = report.cluster.gathered_at.or(report.coverage.span.map(|span| span.to)).unwrap_or_default();
    format!("e2e-timelines_mustread_{}.json", time.format("%Y%m%d-%H%M%S"))
}

pub fn build(report: &Report, timeline: &Timeline) -> Intervals {
    let mut items: Vec<Interval> = report.findings.iter().flat_map(of_finding).collect();
    let in_problems: HashSet<&PodName> = report
        .findings
        .iter()
        .filter(|finding| prose::is_problem(finding))
        .flat_map(|finding| &finding.pods)
        .collect();
    for life in &timeline.pods {
        let name = life.pod.pod_name();
        for span in life.spans.iter().filter(|_| in_problems.contains(&name)) {
            let mut locator = pod_locator(&name, life.pod.node.as_ref());
            if let Some(container) = &span.container {
                locator.r#type = "Container";
                locator.keys.insert("container", container.clone());
            }
            let text =
                format!("{}{}", span.kind, if span.end_inferred { "; the end time is inferred" } else { "" });
            items.push(interval(
                "Info",
                "MustreadPods",
                locator,
                message(&span.kind.to_string(), "", text),
                span.from,
                span.to,
            ));
        }
    }
    if items.is_empty() {
        items.push(of_verdict(report));
    }
    items.sort_by(|a, b| (&a.from, &a.to).cmp(&(&b.from, &b.to)));
    Intervals { items }
}

/// Sippy's chart reads the first item without asking if there is one.
fn of_verdict(report: &Report) -> Interval {
    let gathered = report.cluster.gathered_at.unwrap_or_default();
    let (from, to) = report.coverage.span.map_or((gathered, gathered), |span| (span.from, span.to));
    let locator = Locator { r#type: "Node", keys: [("node", "all".to_owned())].into() };
    interval("Info", "KubeletLog", locator, message("no-findings", "", prose::verdict(report)), from, to)
}

fn of_finding(finding: &Finding) -> Vec<Interval> {
    let level = match finding.severity {
        Severity::Info => "Info",
        Severity::Warning => "Warning",
        Severity::Error | Severity::Critical => "Error",
    };
    let mut message =
        message(&finding.rule, finding.cause.as_deref().unwrap_or_default(), finding.summary.clone());
    message.annotations.insert("signature", finding.signature.clone());
    // Sippy shows these two sources without a click.
    let (source, locator) = match (finding.operator(), finding.pods.first()) {
        (Some((operator, conditions)), _) => {
            let is_unavailable = conditions.first() == Some(&ConditionKind::Available);
            message
                .annotations
                .insert("condition", if is_unavailable { "Available" } else { "Degraded" }.to_owned());
            (
                "OperatorState",
                Locator {
                    r#type: "ClusterOperator",
                    keys: [("clusteroperator", operator.to_owned())].into(),
                },
            )
        }
        (None, Some(pod)) => ("KubeletLog", pod_locator(pod, finding.node.as_ref())),
        (None, None) => (
            "KubeletLog",
            Locator {
                r#type: "Node",
                keys: [("node", finding.node.clone().unwrap_or("several".to_owned()))].into(),
            },
        ),
    };
    finding
        .periods()
        .into_iter()
        .map(|period| interval(level, source, locator.clone(), message.clone(), period.from, period.to))
        .collect()
}

fn pod_locator(pod: &PodName, node: Option<&String>) -> Locator {
    let keys = [
        ("namespace", pod.namespace.as_ref()),
        ("node", node),
        ("pod", Some(&pod.name)),
        ("uid", pod.uid.as_ref()),
    ];
    Locator {
        r#type: "Pod",
        keys: keys.into_iter().filter_map(|(key, value)| Some((key, value?.clone()))).collect(),
    }
}

fn message(name: &str, cause: &str, human_message: String) -> Message {
    let capitalised =
        |word: &str| word.get(..1).unwrap_or_default().to_uppercase() + word.get(1..).unwrap_or_default();
    let reason: String = name.split('-').map(capitalised).collect();
    let annotations = [("reason", reason.clone()), ("cause", cause.to_owned())]
        .into_iter()
        .filter(|(_, value)| !value.is_empty())
        .collect();
    Message { reason, cause: cause.to_owned(), human_message, annotations }
}

/// Times are whole seconds, and the chart drops an interval of no length.
fn interval(
    level: &'static str,
    source: &'static str,
    locator: Locator,
    message: Message,
    from: Time,
    to: Time,
) -> Interval {
    let [from, to] = [from, to.max(from + Duration::SECOND)].map(|time| time.format("%FT%TZ"));
    Interval { level, source, display: true, locator, message, from, to }
}
