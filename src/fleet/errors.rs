//! The error lines of one run, by workload and template, and how near each is to the run's trouble.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::model::{Duration, ErrorTally, NodeId, Severity, Stamp, Time, Window, stable_namespace, workload};
use crate::parse::{Mask, Parsed};
use crate::report::Case;
use crate::report::documents::report::Citation;

/// An error that began this long before or after a problem began with it.
const ONSET: Duration = Duration::mins(2);
/// One that was logged this long before the data ends is still going on.
const STILL: Duration = Duration::mins(2);
/// It has to have gone on for this long.
const PERSISTENT: Duration = Duration::mins(5);

/// The error lines that one workload wrote in one template.
#[derive(Clone, Serialize, Deserialize, JsonSchema)]
pub struct ErrorTemplate {
    /// The message's first words, with `*` for what varies.
    #[serde(rename = "wording")]
    pub template: String,
    /// `namespace/workload/container`; or a journal's unit, with the workload that its lines are about.
    pub workload: String,
    pub count: u64,
    pub first_time: Option<Time>,
    pub last_time: Option<Time>,
    pub nearness: Nearness,
    /// The first line's message.
    pub message: String,
    /// The first line.
    pub example: Citation,
}

/// How near an error is to its run's problems, nearest first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Nearness {
    /// It is of a pod that has a problem, during that problem.
    SamePod,
    /// It is of such a pod's namespace, or of the journal of a node that has a problem, and began with or during it.
    SamePlace,
    /// It began when a problem did.
    SameStart,
    /// It has gone on for five minutes, and to the end of the data.
    Lasting,
    /// Nothing ties it to a problem.
    Unrelated,
}

/// One piece's lines, with whose they are and when.
type Placed<'a> = (&'a ErrorTally, Writer<'a>, Option<Window>);

/// Whom one piece's lines are of.
struct Writer<'a> {
    pod: Option<(&'a str, &'a str)>,
    /// Of a journal's line.
    node: Option<NodeId>,
    workload: String,
}

pub fn of_run(case: &Case<'_>, parsed: &Parsed) -> Vec<ErrorTemplate> {
    let (cluster, mut groups) = (case.cluster, BTreeMap::<(String, &str), Vec<_>>::new());
    let settle = |tally: &ErrorTally, stamp: Option<Stamp>| {
        stamp.map(|stamp| cluster.calendar.settle(tally.stream, stamp))
    };
    for tally in &parsed.extras.error_tallies {
        let (writer, times) =
            (writer(tally, case, parsed), settle(tally, tally.first).zip(settle(tally, tally.last)));
        let window = times.map(|(first, last)| Window::new(first, last));
        groups.entry((writer.workload.clone(), &tally.template)).or_default().push((tally, writer, window));
    }
    groups.values_mut().for_each(|group| {
        group.sort_by_key(|(tally, _, window)| (window.is_none(), *window, parsed.line_order(tally.line)))
    });
    let cited = case.resolve(groups.values().map(|group| group[0].0.line));
    let problems = Problems::of(case);
    let end = cluster.state.gathered_at.or(cluster.span().map(|span| span.to));
    let template = |((workload, template), group): ((String, &str), Vec<Placed<'_>>)| {
        let (first, whole) =
            (group[0].0, group.iter().filter_map(|(.., window)| *window).reduce(Window::union));
        let by_place = group.iter().filter_map(|(_, writer, _)| problems.by_place(writer, whole));
        Some(ErrorTemplate {
            template: template.to_owned(),
            workload,
            count: group.iter().map(|(tally, ..)| tally.count).sum(),
            first_time: whole.map(|whole| whole.from),
            last_time: whole.map(|whole| whole.to),
            nearness: by_place.min().unwrap_or_else(|| problems.by_time(whole, end)),
            message: first.message.clone(),
            example: cited.cite(whole.map(|whole| whole.from), first.line)?,
        })
    };
    groups.into_iter().filter_map(template).collect()
}

fn writer<'a>(tally: &'a ErrorTally, case: &Case<'_>, parsed: &'a Parsed) -> Writer<'a> {
    let (cluster, member) = (case.cluster, &parsed.file(parsed.stream(tally.stream).file).member);
    let (log, node) = (member.container_log(), cluster.node_of(tally.stream));
    let own = log.filter(|log| !log.pod.is_empty()).map(|log| (log.namespace.as_str(), log.pod.as_str()));
    let pod = own.or(tally.pod.as_ref().map(|(namespace, name)| (namespace.as_str(), name.as_str())));
    let of_pod = pod.map(|(namespace, name)| {
        let home = cluster.lives(namespace, name).next_back().and_then(|id| cluster.pod(id).node).or(node);
        format!(
            "{}/{}",
            stable_namespace(namespace),
            workload(name, cluster.node_name(home).unwrap_or_default())
        )
    });
    let workload = match (log, of_pod) {
        (Some(log), Some(pod)) => format!("{pod}/{}", log.container),
        (Some(log), None) => log.container.clone(),
        (None, Some(pod)) => format!("{} on {pod}", tally.unit),
        (None, None) if tally.unit.is_empty() => {
            let parts = member.path.rsplit('/').next().unwrap_or_default().split_inclusive(['-', '_', '.']);
            parts.filter(|part| !Mask::Counters.hides(part)).collect()
        }
        (None, None) => tally.unit.clone(),
    };
    Writer { pod, node: node.filter(|_| log.is_none()), workload }
}

/// A run's problems, by what they are of.
#[derive(Default)]
struct Problems<'a> {
    of_pod: HashMap<(&'a str, &'a str), Vec<Window>>,
    of_namespace: HashMap<&'a str, Vec<Window>>,
    of_node: HashMap<NodeId, Vec<Window>>,
    onsets: BTreeSet<Time>,
}

impl<'a> Problems<'a> {
    fn of(case: &'a Case<'_>) -> Problems<'a> {
        let mut all = Problems::default();
        let drafts = case.judged.findings.iter().map(|finding| &finding.draft);
        for draft in drafts.filter(|draft| draft.severity > Severity::Info) {
            all.onsets.insert(draft.window().from);
            let windows = Window::merged(draft.windows.iter().map(|own| own.widened(ONSET)), Duration::ZERO);
            for pod in draft.pods.iter().map(|subject| case.cluster.names_of(subject)) {
                all.of_pod.entry(pod).or_default().extend(&windows);
                all.of_namespace.entry(pod.0).or_default().extend(&windows);
            }
            for node in draft.nodes.iter().filter(|_| draft.pods.is_empty()) {
                all.of_node.entry(*node).or_default().extend(&windows);
            }
        }
        for windows in all.of_namespace.values_mut() {
            *windows = Window::merged(windows.iter().copied(), Duration::ZERO);
        }
        all
    }

    fn by_place(&self, writer: &Writer<'a>, window: Option<Window>) -> Option<Nearness> {
        let meets = |own: Option<&Vec<Window>>, window: Option<Window>| {
            own.into_iter().flatten().any(|own| window.is_none_or(|window| own.overlaps(window)))
        };
        if meets(writer.pod.and_then(|pod| self.of_pod.get(&pod)), window) {
            return Some(Nearness::SamePod);
        }
        let start = window.map(|window| Window::at(window.from));
        let places = [
            writer.node.and_then(|node| self.of_node.get(&node)),
            writer.pod.and_then(|(namespace, _)| self.of_namespace.get(namespace)),
        ];
        places.into_iter().any(|own| meets(own, start)).then_some(Nearness::SamePlace)
    }

    fn by_time(&self, window: Option<Window>, end: Option<Time>) -> Nearness {
        match window.zip(end) {
            Some((window, _))
                if self.onsets.range(window.from - ONSET..=window.from + ONSET).next().is_some() =>
            {
                Nearness::SameStart
            }
            Some((window, end)) if window.length() >= PERSISTENT && end - window.to <= STILL => {
                Nearness::Lasting
            }
            _ => Nearness::Unrelated,
        }
    }
}
