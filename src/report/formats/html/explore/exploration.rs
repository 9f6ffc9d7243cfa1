//! The document that a page or an interval file draws.

use serde::{Deserialize, Serialize};

use super::findings::{self, Placement};
use super::history;
use super::item::Item;
use super::reboots;
use super::rollouts::{self, Write};
use super::scope::Scope;
use crate::model::{Duration, Kind, Time};
use crate::report::documents::report::{Citation, Period};
use crate::report::documents::timeline::Timeline;
use crate::report::{Case, Filter};
use crate::timeline::{Pod, Run};

/// This much of a UID or an id tells it from any other.
const ID_DIGITS: usize = 16;

#[derive(Serialize, Deserialize)]
pub struct Exploration {
    pub timeline: Timeline,
    /// One for each pod of the timeline.
    pub pods: Vec<PodFacts>,
    pub nodes: Vec<NodeFacts>,
    pub span: Period,
    /// What the ages in pasted output count back from.
    pub pasted_at: Time,
    /// That moment is a stand-in, so a line with a true date lies nowhere near it.
    pub is_undated: bool,
    /// All but the pods' own spans and events, which the timeline has.
    pub items: Vec<Item>,
    pub writes: Vec<Write>,
    pub findings: Vec<Placement>,
    pub pods_left_out: usize,
    pub items_left_out: usize,
}

#[derive(Serialize, Deserialize)]
pub struct PodFacts {
    /// The starts of its UIDs and of its containers' and sandboxes' ids, as bare hex.
    pub ids: Vec<String>,
    pub failed_runs: Vec<FailedRun>,
    /// When its node went down under it.
    pub went_down: Vec<Time>,
}

#[derive(Serialize, Deserialize)]
pub struct FailedRun {
    pub container: String,
    pub from: Time,
    pub code: Option<i32>,
}

#[derive(Serialize, Deserialize)]
pub struct NodeFacts {
    pub name: String,
    /// When its kubelet's journal was running.
    pub watched: Vec<Period>,
    /// False if the filters leave it out, so that only a pin can give it a lane.
    pub is_chosen: bool,
}

impl Case<'_> {
    pub fn exploration(&self, filter: &Filter) -> Exploration {
        let scope = Scope::new(self, filter);
        let mut timeline = self.timeline(&scope.pods, filter.window());
        let mut interrupted = reboots::interrupt(&scope, &mut timeline);
        let placed = findings::place(&scope, &interrupted);
        let (mut items, events_left_out) = history::items(&scope);
        let (revisions, writes) = rollouts::items(&scope);
        items.extend(revisions.into_iter().chain(placed.episodes));
        items.retain(|item| filter.window().overlaps(item.window()));

        let steps = placed.findings.iter().flat_map(|finding| &finding.steps).map(|step| step.line);
        let cited =
            self.resolve(items.iter().filter_map(|item| item.line).chain(steps).map(|(_, line)| line));
        let nodes = self.cluster.each_node().map(|(id, node)| NodeFacts {
            name: node.name.clone(),
            watched: node.watched.iter().copied().map(Period::from).collect(),
            is_chosen: scope.nodes.contains(&id),
        });
        let pods = scope.pods.iter().enumerate().map(|(index, id)| {
            pod_facts(self.cluster.pod(*id), interrupted.cuts.remove(&index).unwrap_or_default())
        });
        Exploration {
            timeline,
            pods: pods.collect(),
            nodes: nodes.collect(),
            span: scope.span.into(),
            pasted_at: self.cluster.calendar.end,
            is_undated: self.cluster.calendar.is_undated,
            items: items.into_iter().map(|item| item.resolved(&cited)).collect(),
            writes,
            findings: placed.findings.into_iter().map(|finding| finding.resolved(&cited)).collect(),
            pods_left_out: scope.pods_left_out,
            items_left_out: events_left_out + placed.episodes_left_out,
        }
    }
}

impl Exploration {
    /// Where a line stands on the axis, also if it gives only an age.
    pub fn time_of(&self, line: &Citation) -> Option<Time> {
        let time = line.time.filter(|time| !self.is_undated || *time <= self.pasted_at);
        time.or_else(|| Some(self.pasted_at - Duration::from_seconds(line.age_seconds?)))
    }
}

fn pod_facts(pod: &Pod<'_>, went_down: Vec<Time>) -> PodFacts {
    let ids = pod.uid.iter().chain(&pod.mirror_uids).chain(&pod.ids);
    let failed = |run: &Run<'_>| {
        Some(FailedRun { container: run.name.to_owned(), from: run.start?.time, code: run.exit_code() })
    };
    PodFacts {
        ids: ids.map(|id| id.chars().filter(|digit| *digit != '-').take(ID_DIGITS).collect()).collect(),
        failed_runs: pod.runs.iter().filter(|run| has_failed(pod, run)).filter_map(failed).collect(),
        went_down,
    }
}

/// Whatever its code, a container that ends as its pod is stopped has not failed.
fn has_failed(pod: &Pod<'_>, run: &Run<'_>) -> bool {
    let was_stopped =
        pod.stop_request().is_some_and(|asked| run.exit.is_none_or(|exit| asked.time <= exit.time));
    match run.exit_code() {
        Some(code) => code != 0 && !was_stopped,
        None => pod.runs.len() == 1 && pod.has(|kind| matches!(kind, Kind::InstallerFailed(_))),
    }
}
