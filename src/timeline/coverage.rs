//! What could not be seen, and what was assumed.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use super::gaps::{Gap, LONGEST_SILENCE, Survey, is_garbled, is_mostly_unread};
use super::{Calendar, ClusterState, Node};
use crate::model::{Kind, Operand, Role};
use crate::parse::{File, Parsed};

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Notice {
    pub input: Option<usize>,
    pub path: Option<String>,
    pub message: String,
}

pub struct Coverage {
    /// No member or archive was damaged, and no limit was reached.
    pub complete: bool,
    pub warnings: Vec<Notice>,
    pub assumptions: Vec<String>,
    /// A member could not be read, or a journal ends early or was mostly not understood.
    pub has_gaps: bool,
    pub gaps: Vec<Gap>,
    pub objects: u64,
    pub has_pod_objects: bool,
    pub has_events: bool,
    pub has_conditions: bool,
    pub has_operator_logs: bool,
    pub has_etcd_logs: bool,
    pub has_alerts: bool,
    pub kernel_logs: usize,
}

impl Coverage {
    pub fn new(
        parsed: &Parsed,
        calendar: &Calendar<'_>,
        state: &ClusterState<'_>,
        nodes: &[Node<'_>],
    ) -> Coverage {
        let about = |input: usize, path: &str, message: String| Notice {
            input: Some(input),
            path: Some(path.to_owned()),
            message,
        };
        let mut problems: Vec<_> = parsed.problems.iter().collect();
        problems.sort_by_key(|problem| Reverse(problem.loss));
        let mut warnings: Vec<Notice> = problems
            .iter()
            .map(|problem| about(problem.input, &problem.path, problem.message.clone()))
            .collect();
        let mut of_files: Vec<Notice> = (parsed.files.iter())
            .flat_map(|file| {
                file_warnings(file)
                    .into_iter()
                    .map(|message| about(file.member.input, &file.member.path, message))
            })
            .collect();
        of_files.sort();
        warnings.append(&mut of_files);
        let general = mixed_clusters(parsed, nodes)
            .into_iter()
            .chain(short_journals(state, nodes))
            .chain(merged_nodes(nodes));
        warnings.extend(general.map(|message| Notice { input: None, path: None, message }));

        let mut assumptions: Vec<String> = calendar.assumptions.iter().cloned().collect();
        if let (None, Some(snapshot), true) = (
            state.gathered_at,
            state.snapshot,
            parsed.files.iter().any(|file| file.stats.objects > 0) && state.pasted_at.is_none(),
        ) {
            assumptions.push(format!(
                "Nothing records when the objects were gathered, so their newest timestamp, {}, is used.",
                snapshot.format("%F %T UTC")
            ));
        }
        if parsed.superseded.iter().any(|member| member.is_of_bundle) {
            assumptions.push("The log bundle's objects are from the end of bootstrap, so the newer objects in the input are used instead.".to_owned());
        }
        if nodes.iter().any(|node| node.is_excerpt) {
            assumptions.push(
                "The log lines are mixed with other text and may be only an excerpt, so a missing line proves little."
                    .to_owned(),
            );
        }
        Coverage {
            complete: !parsed.problems.iter().any(|problem| problem.loss.is_damage())
                && !parsed.files.iter().any(is_garbled),
            gaps: Survey { parsed, state, nodes }.gaps(),
            warnings,
            assumptions,
            has_gaps: !parsed.problems.is_empty()
                || parsed.files.iter().any(is_mostly_unread)
                || short_journals(state, nodes).is_some(),
            objects: parsed.files.iter().map(|file| file.stats.objects).sum(),
            has_pod_objects: !parsed.extras.objects.pods.is_empty(),
            has_events: parsed.has_events(),
            has_conditions: !parsed.extras.conditions.is_empty(),
            has_alerts: parsed.files.iter().any(|file| file.stats.has_alerts),
            has_etcd_logs: parsed.files.iter().any(|file| {
                file.member.container_log().is_some_and(|log| log.container == Operand::Etcd.name())
            }),
            kernel_logs: parsed.files.iter().filter(|file| file.member.role == Role::KernelLog).count(),
            has_operator_logs: parsed
                .files
                .iter()
                .any(|file| file.member.operator_of().is_some() && file.stats.entries > 0),
        }
    }
}

fn file_warnings(file: &File) -> Vec<String> {
    let stats = &file.stats;
    let lines = |count: u64| if count == 1 { "1 line".to_owned() } else { format!("{count} lines") };
    let is_idle_unit = file.member.is_in_utc && !file.member.is_promised;
    let unread = stats.lifecycle_unread + if stats.lifecycle_read == 0 { stats.pod_lines_unread } else { 0 };
    [
        is_garbled(file).then(|| format!("corrupt: {} with bytes that are not text", lines(stats.garbled))),
(is_mostly_unread(file) && unread > 0).then(|| format!("{unread} of {} lifecycle lines were not recognised, so pods and faults may be missing; the wording may have changed upstream", unread + stats.lifecycle_read)),
        stats.first_unread_call.map(|first| format!("{} of this audit log could not be read (truncated or not JSON); the first is line {first}", lines(stats.unread_calls))),
(stats.damaged > 0).then(|| format!("{} about pods could not be read reliably (truncated or with no timestamp)", lines(stats.damaged))),
        (stats.pasted_objects > 0).then(|| format!("{} of pasted conditions, status or events could not be read (truncated or rearranged); `oc get -o yaml` prints them in full", lines(stats.pasted_objects))),
        (stats.entries == 0 && stats.prose > 0 && stats.pasted_objects + stats.objects == 0 && !is_idle_unit).then(|| format!("has no log entry in a known format in its {}", lines(stats.prose))),
    ]
    .into_iter()
    .flatten()
    .collect()
}

/// journalctl is killed after 30 s without a word, and what it loses is the newest lines.
fn short_journals(state: &ClusterState<'_>, nodes: &[Node<'_>]) -> Option<String> {
    let gathered = state.gathered_at?;
    let ends = nodes.iter().filter_map(|node| Some((gathered - node.watched.last()?.to, node.name.as_str())));
    let short: Vec<_> = ends.filter(|(missing, _)| *missing > LONGEST_SILENCE).collect();
    let (missing, name) = short.iter().max()?;
    let others =
        if short.len() > 1 { format!(", and {} more end early too", short.len() - 1) } else { String::new() };
    Some(format!(
        "the kubelet journal of {name} ends {missing} before the must-gather was taken{others}; a journal says nothing about what happened after it ends"
    ))
}

fn merged_nodes(nodes: &[Node<'_>]) -> Option<String> {
    let node = nodes.iter().find(|node| node.is_several())?;
    Some(format!(
        "several nodes may share the obfuscated name {}, so installer order and kubelet restarts are not checked for it",
        node.name
    ))
}

fn mixed_clusters(parsed: &Parsed, nodes: &[Node<'_>]) -> Option<String> {
    let objects = &parsed.extras.objects;
    let ids: BTreeSet<&str> =
        objects.versions.iter().map(|version| version.id.as_str()).filter(|id| !id.is_empty()).collect();
    // The Nodes of each input that lists any, and each input's name for the API server.
    let mut listed: BTreeMap<usize, BTreeSet<(&str, &str)>> = BTreeMap::new();
    let mut servers: BTreeMap<usize, BTreeSet<&str>> = BTreeMap::new();
    for node in &objects.nodes {
        listed.entry(parsed.line_order(node.name.line).0).or_default().insert((&node.name.value, &node.uid));
    }
    for event in nodes
        .iter()
        .flat_map(|node| node.all(|kind| matches!(kind, Kind::ApiUnreachable(_))))
        .filter(|event| event.part().name().starts_with("api-int."))
    {
        servers.entry(parsed.line_order(event.line).0).or_default().insert(event.part().name());
    }
    fn are_disjoint<T: Ord>(sets: &BTreeMap<usize, BTreeSet<T>>) -> bool {
        sets.values().zip(sets.values().skip(1)).any(|(a, b)| a.is_disjoint(b))
    }
    listed.retain(|_, nodes| nodes.len() > 1);
    let is_stranger = |node: &&Node<'_>| {
        node.object.is_none()
            && !node.name.is_empty()
            && !node.name.contains("bootstrap")
            && !node.name.starts_with("localhost")
            && !node.journals.is_empty()
            && node.journals.iter().all(|journal| !listed.contains_key(&journal.input))
    };
    let sign = if ids.len() > 1 {
        format!("they have {} cluster ids", ids.len())
    } else if are_disjoint(&listed) {
        "they have no Node in common".to_owned()
    } else if are_disjoint(&servers) {
        "their kubelets call different API servers".to_owned()
    } else {
        format!(
            "{} is not a Node in the must-gather",
            nodes.iter().find(is_stranger).filter(|_| !listed.is_empty())?.name
        )
    };
    Some(format!(
        "the inputs seem to come from different clusters: {sign}. They were read as one; use `sweep` or `diff` for several"
    ))
}
