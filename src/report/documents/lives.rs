//! Makes the documents of `timeline` and `pods` out of the pods' lives.

use std::collections::HashSet;

use foldhash::HashMap;
use rayon::prelude::*;

use super::explanation::Why;
use super::report::{Period, SCHEMA_VERSION};
use super::timeline::{
    GracePeriod, NodeTimeline, NodeTrouble, PodEvent, PodList, PodSpan, PodSummary, PodTimeline, SlowStop,
    Timeline,
};
use crate::model::{Confidence, Duration, IdOf, Kind, LineRef, NodeId, Phase, PodId, PodSource, Window};
use crate::report::case::{Case, Cited, non_empty};
use crate::report::filter::Filter;
use crate::timeline::{
    Deleters, Event, Fate, GraceSource, OverdueStop, Pod, Reboot, Run, crashes, exit_reasons, reboots, spans,
};

/// What is worked out about a life before its lines are resolved.
struct Account<'a> {
    id: PodId,
    slow_stop: Option<OverdueStop<'a>>,
    deletion: Option<Why>,
}

/// The container and the reason of each exit, by its id and its line.
type Exits<'a> = HashMap<(&'a str, LineRef), (&'a str, Why)>;

impl Account<'_> {
    fn lines(&self) -> impl Iterator<Item = LineRef> {
        let timeout = self.slow_stop.as_ref().and_then(|slow| slow.timeout).map(|timeout| timeout.line);
        timeout.into_iter().chain(self.deletion.as_ref().and_then(Why::line))
    }
}

impl<'a> Case<'a> {
    pub fn chosen_pods(&self, filter: &Filter) -> Vec<PodId> {
        self.cluster.each_pod().filter(|(id, pod)| filter.has_pod(*id, pod)).map(|(id, _)| id).collect()
    }

    pub fn pod_list(&self, filter: &Filter) -> PodList {
        let accounts = self.accounts(&self.chosen_pods(filter));
        let cited = self.resolve(accounts.iter().flat_map(Account::lines));
        let pods: Vec<_> = accounts.into_par_iter().map(|account| self.summary(account, &cited)).collect();
        PodList {
            total: pods.len(),
            schema_version: SCHEMA_VERSION,
            complete: self.is_complete(),
            pods,
            identified: filter.identified.clone(),
        }
    }

    /// The timelines of `pods`, as far as they lie in `window`.
    pub fn timeline(&self, pods: &[PodId], window: Window) -> Timeline {
        let (cluster, accounts) = (self.cluster, self.accounts(pods));
        let reboots: Vec<_> = cluster.nodes.iter().map(reboots).collect();
        let exits_of = |id: &PodId| {
            exits(cluster.pod(*id), cluster.pod(*id).node.map_or(&[], |node| &reboots[node.0 as usize]))
        };
        let exits: Vec<Exits<'_>> = pods.par_iter().map(exits_of).collect();
        let of_events = pods.iter().flat_map(|id| shown(cluster.pod(*id), window)).map(|event| event.line);
        let of_exits = exits.iter().flat_map(HashMap::values).filter_map(|(_, why)| why.line());
        let cited = self.resolve(of_events.chain(of_exits).chain(accounts.iter().flat_map(Account::lines)));
        let used: HashSet<NodeId> = pods.iter().filter_map(|id| cluster.pod(*id).node).collect();
        let nodes =
            cluster.each_node().filter(|(id, _)| pods.len() == cluster.pods.len() || used.contains(id));
        Timeline {
            schema_version: SCHEMA_VERSION,
            complete: self.is_complete(),
            year_known: cluster.calendar.year_is_known,
            nodes: nodes.map(|(id, _)| self.node_timeline(id, window)).collect(),
            total: pods.len(),
            objects: self.owner_timelines(pods, window),
            pods: accounts
                .into_par_iter()
                .zip(exits)
                .map(|(account, exits)| self.life(account, &exits, window, &cited))
                .collect(),
            identified: Vec::new(),
            since: None,
            until: None,
        }
    }

    fn accounts(&self, pods: &[PodId]) -> Vec<Account<'a>> {
        let (cluster, deleters) = (self.cluster, Deleters::new(self.cluster));
        let account = |&id: &PodId| {
            let deletion = deleters.of(id).map(|deleter| Why::of_deletion(cluster, cluster.pod(id), deleter));
            Account { id, slow_stop: cluster.slow_stop(cluster.pod(id)), deletion }
        };
        pods.par_iter().map(account).collect()
    }

    fn life(
        &self,
        account: Account<'_>,
        exits: &Exits<'_>,
        window: Window,
        cited: &Cited<'_>,
    ) -> PodTimeline {
        let pod = self.cluster.pod(account.id);
        let told = shown(pod, window).filter_map(|event| Some((event.line, pod_event(event, exits, cited)?)));
        let (lines, events): (Vec<_>, Vec<_>) = told.unzip();
        let index: HashMap<_, usize> =
            lines.into_iter().enumerate().rev().map(|(index, line)| (line, index)).collect();
        let spans = spans(pod).into_iter().filter(|span| window.overlaps(span.window)).map(|span| PodSpan {
            kind: span.kind,
            container: non_empty(span.container),
            from: span.window.from,
            to: span.window.to,
            seconds: span.window.length().seconds(),
            end_inferred: span.end_is_inferred,
            event: index.get(&span.line).copied(),
        });
        PodTimeline { pod: self.summary(account, cited), events, spans: spans.collect() }
    }

    pub(super) fn node_timeline(&self, id: NodeId, window: Window) -> NodeTimeline {
        let of_node =
            self.judged.node_trouble.iter().filter(|trouble| {
                trouble.node.is_none_or(|node| node == id) && window.overlaps(trouble.window)
            });
        let trouble = of_node.map(|trouble| NodeTrouble {
            rule: trouble.rule.clone(),
            severity: trouble.severity,
            from: trouble.window.from,
            to: trouble.window.to,
        });
        let node = self.cluster.node(id);
        let covered = node.watched.iter().copied().map(Period::from).collect();
        NodeTimeline { name: non_empty(&node.name), covered, trouble: trouble.collect(), events: Vec::new() }
    }

    fn summary(&self, Account { id, slow_stop, deletion }: Account<'_>, cited: &Cited<'_>) -> PodSummary {
        let (pod, name) = (self.cluster.pod(id), self.pod_name(id));
        let deleted_by = pod.first(|kind| kind == Kind::DeletedBy).map(|event| event.detail().to_owned());
        let restarts =
            pod.containers().iter().fold(0, |sum: u32, status| sum.saturating_add(status.restarts.value));
        PodSummary {
            namespace: name.namespace,
            name: name.name,
            uid: name.uid,
            mirror_uids: pod.mirror_uids.iter().map(|uid| (*uid).to_owned()).collect(),
            node: self.cluster.node_name(pod.node).map(str::to_owned),
            r#static: pod.is_static,
            status: status(pod),
            first_seen: pod.events.first().map(|event| event.time),
            start_seconds: pod.start_duration().map(Duration::seconds),
            stop_seconds: pod.stop().map(|(asked, ended)| (ended - asked).seconds()),
            restarts: pod.object.map(|_| restarts),
            grace: (pod.stop_request().is_some() || deleted_by.is_some()).then(|| grace(pod)),
            deleted_by,
            deleted_because: deletion.map(|why| why.cited(cited)),
            slow_stop: slow_stop.map(|OverdueStop { longest, timeout }| SlowStop {
                longest_part: longest.kind,
                longest_seconds: longest.window.length().seconds(),
                timed_out_call: timeout.map(|timeout| timeout.part().name().to_owned()),
                evidence: timeout.and_then(|timeout| cited.cite(Some(timeout.time), timeout.line)),
            }),
        }
    }
}

fn shown<'p, 'a>(pod: &'p Pod<'a>, window: Window) -> impl Iterator<Item = &'p Event<'a>> {
    pod.events.iter().filter(move |event| window.overlaps(event.window()))
}

/// PLEG names no container, but the back-off after a crash does.
fn exits<'a>(pod: &'a Pod<'a>, reboots: &[Reboot<'a, 'a>]) -> Exits<'a> {
    let crashes = if pod.runs.iter().any(|run| run.name.is_empty()) { crashes(pod) } else { Vec::new() };
    let names: HashMap<&str, &str> =
        crashes.iter().flat_map(|of_one| of_one.runs.iter().map(|run| (run.id, of_one.container))).collect();
    let told = |(run, reason): (&Run<'a>, _)| {
        let name =
            if run.name.is_empty() { names.get(run.id).copied().unwrap_or_default() } else { run.name };
        Some(((run.id, run.exit?.line), (name, Why::of_exit(pod, run, reason))))
    };
    exit_reasons(pod, reboots).into_iter().filter_map(told).collect()
}

fn status(pod: &Pod<'_>) -> String {
    match (pod.fate, pod.phase()) {
        (Fate::Gone, _) if pod.removal().is_some() => "removed".to_owned(),
        (Fate::Gone, _) => "gone".to_owned(),
        _ if pod.deletion().is_some() => "terminating".to_owned(),
        (_, Some(Phase::Running)) => trouble_of(pod).unwrap_or("running").to_owned(),
        (_, Some(phase)) => phase.name().to_lowercase(),
        (Fate::Present, None) => "present".to_owned(),
        (Fate::Unknown, None) => "unknown".to_owned(),
    }
}

/// The phase stays Running whatever becomes of the containers, so kubectl shows their reason in its place.
fn trouble_of<'a>(pod: &Pod<'a>) -> Option<&'a str> {
    let mut reasons = pod.containers().iter().map(|status| status.reason.as_str());
    reasons.find(|reason| !matches!(*reason, "" | "Completed"))
}

fn grace(pod: &Pod<'_>) -> GracePeriod {
    let is_stated = matches!(pod.grace.source, GraceSource::Object | GraceSource::Kubelet);
    let confidence = if is_stated { Confidence::Observed } else { Confidence::Inferred };
    GracePeriod { seconds: pod.grace.length.seconds(), source: pod.grace.source, confidence }
}

fn pod_event(event: &Event<'_>, exits: &Exits<'_>, cited: &Cited<'_>) -> Option<PodEvent> {
    let info = event.kind.info();
    let is_sandbox = info.id_of == IdOf::Sandbox;
    let (exit_code, exit) = match event.kind {
        Kind::ContainerExited { code } => (code, exits.get(&(event.id(), event.line))),
        _ => (None, None),
    };
    Some(PodEvent {
        kind: info.name.to_owned(),
        is_trouble: info.is_trouble,
        citation: cited.cite(Some(event.time), event.line)?,
        container: non_empty(exit.map_or(event.container(), |(name, _)| name)),
        container_id: non_empty(event.id()).filter(|_| !is_sandbox),
        sandbox_id: non_empty(event.id()).filter(|_| is_sandbox),
        detail: non_empty(&event_detail(event)),
        exit_code,
        reason: exit.map(|(_, why)| why.cited(cited)),
        count: event.count,
        last_time: (event.last > event.time).then_some(event.last),
    })
}

/// What an event adds to its kind and its container.
fn event_detail(event: &Event<'_>) -> String {
    let (lead, rest) = match event.kind {
        Kind::Added { source: PodSource::File, .. } | Kind::Removed { source: PodSource::File } => {
            ("manifest".to_owned(), "")
        }
        Kind::ContainerExited { code: Some(code) } => (format!("exit code {code}"), ""),
        Kind::Stopping { grace: Some(seconds) } => (format!("grace period {seconds} s"), ""),
        Kind::ProbeFailed(probe, _) | Kind::ProbeKill(probe) => (probe.name().to_owned(), event.detail()),
        Kind::MirrorFailed(action, _) => (action.verb().to_owned(), event.detail()),
        Kind::IllegalPhase { from, to } => (format!("{} to {}", from.name(), to.name()), ""),
        Kind::InstallerYielded { newer } => (format!("to revision {newer}"), ""),
        Kind::DeletedBy => (event.detail().to_owned(), event.part().name()),
        _ if event.container().is_empty() => (event.part().name().to_owned(), event.detail()),
        _ => (String::new(), event.detail()),
    };
    [lead.as_str(), rest].into_iter().filter(|part| !part.is_empty()).collect::<Vec<_>>().join(": ")
}
