//! The sentences that every format for people shares.

use std::collections::BTreeMap;

use crate::model::{Confidence, Duration, Severity, State, Time, count, first_label, list};
use crate::report::documents::report::{
    Citation, ClusterInfo, ClusterState, Evidence, Finding, Gap, Progress, Report, Verdict, Warning,
};

/// `OpenShift 4.10.0, installing · 6 nodes · 241 pods · gathered …`
pub fn headline(report: &Report) -> String {
    cluster_headline(&report.cluster)
}

pub fn cluster_headline(cluster: &ClusterInfo) -> String {
    let state = match cluster.state {
        ClusterState::Installing => "installing",
        ClusterState::Upgrading => "upgrading",
        ClusterState::Progressing => "operators progressing",
        ClusterState::Settled => "settled",
        ClusterState::Unknown => "state unknown",
    };
    let what = match (&cluster.version, cluster.state) {
        (Some(version), _) => format!("OpenShift {version}, {state}"),
        (None, ClusterState::Unknown) => "Cluster version and state unknown".to_owned(),
        (None, _) => format!("Cluster {state}"),
    };
    let gathered = cluster
        .gathered_at
        .map(|time| format!(" · gathered {}", time.format("%F %T UTC")))
        .unwrap_or_default();
    let pods = match cluster.pods_present {
        Some(present) if present < cluster.pods => {
            format!("{} present, {} seen in total", count(present, "pod"), cluster.pods)
        }
        Some(present) => count(present, "pod"),
        None if cluster.pods == 0 => count(0, "pod"),
        None => format!("{} seen", count(cluster.pods, "pod")),
    };
    format!("{what} · {} · {pods}{gathered}", count(cluster.nodes, "node"))
}

pub fn day(time: Time, year_known: bool) -> String {
    time.format(if year_known { "%F" } else { "%b %d" })
}

/// `2021-12-02 08:40 to 09:10`, with the second day only if it differs.
pub fn period(from: Time, to: Time, year_known: bool) -> String {
    let (first, last) = (day(from, year_known), day(to, year_known));
    let last = if first == last { String::new() } else { last + " " };
    format!("{first} {} to {last}{}", from.format("%R"), to.format("%R"))
}

pub fn coverage(report: &Report) -> String {
    let coverage = &report.coverage;
    let journals = || coverage.nodes.iter().flat_map(|node| &node.journals);
    let covered = coverage.nodes.iter().filter(|node| !node.journals.is_empty()).count();
    let Some((from, to)) =
        journals().map(|journal| journal.from).min().zip(journals().map(|journal| journal.to).max())
    else {
        return if coverage.objects > 0 {
            "No node journal was found, so only API objects were checked."
        } else {
            "No kubelet journal and no API objects were found."
        }
        .to_owned();
    };
    let has = |source: &str| journals().any(|journal| journal.source == source);
    let units = match (has("kubelet"), has("crio")) {
        (true, true) => "Journals",
        (true, false) => "Kubelet journals (no CRI-O)",
        _ => "CRI-O journals (no kubelet)",
    };
    let rest = match (coverage.objects, covered < coverage.nodes.len()) {
        (0, _) => " The input has no API objects.",
        (_, true) => " The other nodes were checked using API objects only.",
        _ => "",
    };
    format!(
        "{units} cover {covered} of {}, {} UTC.{rest}",
        count(coverage.nodes.len(), "node"),
        period(from, to, coverage.year_known)
    )
}

pub fn alerts(report: &Report) -> Option<String> {
    let alerts = &report.cluster.alerts;
    let named = alerts.iter().map(|alert| format!("{} ({})", alert.name, alert.severity));
    (!alerts.is_empty()).then(|| format!("Alerts firing: {}.", list(named, 6)))
}

pub fn progress(progress: Option<&Progress>) -> Option<String> {
    let Progress { reached, waits_for, .. } = progress?;
    let reached = reached.iter().map(|words| format!("Progress: {}.", words.trim_end_matches('.')));
    let waits = (!waits_for.is_empty()).then(|| format!("Waiting for: {}.", waits_for.join("; ")));
    Some(reached.chain(waits).collect::<Vec<_>>().join(" "))
}

pub const INCOMPLETE: &str =
    "This result is incomplete: part of the input could not be read, so faults may be missing.";

pub fn warning(warning: &Warning) -> String {
    warning
        .path
        .as_ref()
        .map_or_else(|| warning.message.clone(), |path| format!("{path}: {}", warning.message))
}

pub fn is_problem(finding: &Finding) -> bool {
    finding.severity > Severity::Info
}

/// `2 problems.`, or what can honestly be said when there are none.
pub fn verdict(report: &Report) -> String {
    let problems = report.leads().filter(|lead| is_problem(lead)).count();
    let within = if report.filters == Default::default() { "" } else { " matching the filters" };
    match (problems, report.verdict) {
        (1.., _) => format!("{}{within}.", count(problems, "problem")),
        (0, Verdict::Problems) => {
            "No problem matches the filters, but there are problems outside them.".to_owned()
        }
        (0, Verdict::Inconclusive) => {
            "Inconclusive: no problem was found, but the input does not show that the cluster is healthy."
                .to_owned()
        }
        (0, Verdict::Clear) => "No problems found.".to_owned(),
    }
}

/// What could not be seen, each with what to do about it.
pub fn gaps(report: &Report, wanted: impl Fn(&Gap) -> bool) -> impl Iterator<Item = String> {
    report
        .coverage
        .gaps
        .iter()
        .filter(move |gap| wanted(gap))
        .map(|gap| format!("{} {}", gap.what, gap.remedy))
}

pub fn suppressed(report: &Report) -> Option<String> {
    let total: usize = report.suppressed.iter().map(|entry| entry.count).sum();
    let reasons = report.suppressed.iter().map(|entry| format!("{} ({})", entry.reason, entry.count));
    (total > 0)
        .then(|| format!("The config file suppressed {}: {}.", count(total, "finding"), list(reasons, 4)))
}

pub fn redacted(report: &Report) -> Option<String> {
    report.redacted.then(|| "Addresses and host names are replaced with placeholders.".to_owned())
}

/// What the summary does not say of a finding's state and confidence.
pub fn tags(finding: &Finding) -> String {
    let state = Some(finding.state.to_string())
        .filter(|_| finding.state != State::Ongoing || finding.severity < Severity::Error);
    let tags: Vec<String> = state
        .into_iter()
        .chain((finding.confidence == Confidence::Inferred).then(|| "inferred".to_owned()))
        .collect();
    if tags.is_empty() { String::new() } else { format!(" [{}]", tags.join(", ")) }
}

/// The detail, and the node if the finding's own words leave it out.
pub fn detail(finding: &Finding) -> String {
    let is_named = |node: &&String| {
        let host = first_label(node);
        finding.summary.contains(host) || finding.detail.contains(host)
    };
    match finding.node.as_ref().filter(|node| !is_named(node)) {
        Some(node) => format!("{} The node is {node}.", finding.detail).trim_start().to_owned(),
        None => finding.detail.clone(),
    }
}

/// `9 installer-failed and 3 crash-loop`, most first.
pub fn tally<'f>(findings: impl IntoIterator<Item = &'f Finding>, most: usize) -> String {
    let mut counts: BTreeMap<&str, usize> = BTreeMap::new();
    findings.into_iter().for_each(|finding| *counts.entry(&finding.rule).or_default() += 1);
    let mut counts: Vec<_> = counts.into_iter().collect();
    counts.sort_by_key(|(_, count)| std::cmp::Reverse(*count));
    let rest: usize = counts.iter().skip(most).map(|(_, count)| count).sum();
    let named = counts.iter().take(most).map(|(rule, count)| format!("{count} {rule}"));
    list(named.chain((rest > 0).then(|| format!("{rest} more"))), most + 1)
}

pub fn like_bug(finding: &Finding) -> Option<String> {
    finding.like_bug.map(|bug| format!("This looks like bug {bug}."))
}

/// A finding's lines as rows of time, subject and note. The day is given where it changes.
pub fn story<'f>(evidence: impl Iterator<Item = &'f Evidence> + Clone, year_known: bool) -> Vec<[String; 3]> {
    let days: std::collections::BTreeSet<String> =
        evidence.clone().filter_map(|line| line.citation.time).map(|time| day(time, year_known)).collect();
    let pattern = if days.len() > 1 { "%b %d %T%.3f" } else { "%T%.3f" };
    evidence.map(|line| [when(&line.citation, pattern), line.subject.clone(), line.note.clone()]).collect()
}

/// A line's time, or its age.
pub fn when(citation: &Citation, pattern: &str) -> String {
    match (citation.time, citation.age_seconds.map(Duration::from_seconds)) {
        (Some(time), _) => time.format(pattern),
        (None, Some(age)) if age > Duration::ZERO => format!("{age} ago"),
        (None, Some(_)) => "at paste time".to_owned(),
        (None, None) => String::new(),
    }
}
