use std::collections::{BTreeMap, BTreeSet};

use itertools::Itertools;

use super::quorum::Quorum;
use crate::model::{
    Cause, Duration, Kind, NodeId, Operand, Resource, Severity, State, Time, Window, count, first_label,
    list, times,
};
use crate::rules::causes::claims::Fit;
use crate::rules::rule::Causes;
use crate::rules::{Check, Draft, Requires, Rule};
use crate::timeline::Event;

pub static RULE: Rule = Rule {
    id: "api-outage",
    title: "Several nodes lose the API server at once",
    meaning: "At least two nodes, and at least half of those that have a journal, cannot reach the API server at the same time; or no API server is ready and a client's calls fail. The failures that it caused on any node are listed under it. It is at least a warning if installer pods failed because of it.",
    usual_causes: "The only ready API server is restarted for a new revision, as can happen just after bootstrap; etcd has no quorum or is slow; the load balancer is down.",
    look_alikes: "If only one node is affected, that is reported as api-unreachable. It is normal for nodes that boot before the first API server is up to wait for it.",
    next: "Check when the API servers stopped and became ready with `oc get events -n openshift-kube-apiserver --sort-by=.lastTimestamp`. `mustread revisions INPUT --namespace openshift-kube-apiserver` shows each rollout.",
    facts: &["outages", "seconds", "nodes", "ready_api_servers", "failed_installers", "error"],
    causes: Causes::Own(&["only-apiserver-restarted", "etcd-unready", "unknown"]),
    resembles: None,
    requires: Requires::JournalsOrObjects,
    check,
};

/// A kubelet renews its lease every ten seconds, so this long without a failure means that calls succeed.
const QUIET: Duration = Duration::secs(40);
/// A call times out after ten seconds, so a shorter spell may be one dropped connection.
const BLIP: Duration = Duration::secs(15);

/// Outages that are closer than one renewal of a lease cannot be told apart.
const RESPITE: Duration = Duration::secs(10);
/// An API server that has run this long has become ready, and one that is replaced is back within it.
const SERVER_START: Duration = Duration::mins(5);
const CITED_OUTAGES: usize = 8;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Why {
    EtcdUnready,
    OnlyServerRestarted,
    Unknown,
}

impl Why {
    fn name(self) -> &'static str {
        match self {
            Why::EtcdUnready => Cause::EtcdUnready.name(),
            Why::OnlyServerRestarted => "only-apiserver-restarted",
            Why::Unknown => Cause::Unknown.name(),
        }
    }
}

/// Installers are not retried at once, so an outage that kills them delays the install.
fn count_victims(outage: Draft, effects: &[&Draft]) -> Draft {
    let stops_install = |effect: &Draft| {
        effect.claims.impairs.iter().any(|impaired| matches!(impaired.resource, Resource::Installers(_)))
    };
    let died = effects.iter().filter(|effect| stops_install(effect) && effect.claims.is_exit).count();
    outage.when(died > 0, |mut outage| {
        outage.detail.insert(
            outage.detail.len().min(1),
            format!("{} failed because of it.", count(died, "installer pod")),
        );
        outage.fact("failed_installers", died).at_least(Severity::Warning)
    })
}

/// A time in which no API server was ready.
struct Gap<'c> {
    window: Window,
    stopped: &'c Event<'c>,
    ready: Option<&'c Event<'c>>,
}

struct Outage<'g, 'c> {
    window: Window,
    gaps: Vec<&'g Gap<'c>>,
    /// Each node's first failed call.
    witnesses: Vec<(NodeId, &'c Event<'c>)>,
    etcd: Option<(&'c str, &'c Event<'c>)>,
}

impl Outage<'_, '_> {
    fn why(&self) -> Why {
        match (&self.gaps[..], self.etcd) {
            ([_, ..], _) => Why::OnlyServerRestarted,
            (_, Some(_)) => Why::EtcdUnready,
            _ => Why::Unknown,
        }
    }

    fn state(&self, check: &Check<'_>) -> State {
        // Objects come from the API server, so it was up when they were gathered.
        // Kubelets that fail up to then reach it by another way, which is still down.
        let is_past = |snapshot: Time| snapshot - self.window.to > QUIET || self.witnesses.is_empty();
        if check.cluster.coverage.has_pod_objects && check.cluster.state.snapshot.is_some_and(is_past) {
            return State::Recovered;
        }
        let states =
            self.witnesses.iter().map(|(node, _)| check.repeats_to_end(Some(*node), self.window.to, QUIET));
        states.max().unwrap_or(State::Unknown)
    }

    fn is_routine(&self, check: &Check<'_>) -> bool {
        let is_booting = |(node, _): &(NodeId, _)| check.is_routine(self.window, Some(*node));
        // An install restarts API servers by design. It never means etcd to stall.
        let is_stall = self.why() == Why::EtcdUnready && self.window.length() >= Duration::MINUTE;
        !is_stall
            && (check.is_routine(self.window, None)
                || (!self.witnesses.is_empty() && self.witnesses.iter().all(is_booting)))
    }
}

fn check(check: &Check<'_>) -> Vec<Draft> {
    let gaps = gaps(check);
    let witnessed =
        gaps.iter().filter_map(|gap| Some(Window::new(first_failure_in(check, gap.window)?, gap.window.to)));
    let mut alike: BTreeMap<_, Vec<Outage<'_, '_>>> = BTreeMap::new();
    let merged = Window::merged(shared_failures(check).into_iter().chain(witnessed), RESPITE);
    for window in merged.into_iter().flat_map(|window| split_at_recovery(check, &gaps, window)) {
        let gaps = gaps.iter().filter(|gap| gap.window.overlaps(window)).collect();
        let outage =
            Outage { window, gaps, witnesses: witnesses(check, window), etcd: etcd_complaint(check, window) };
        let lost_quorum = outage.why() == Why::EtcdUnready && Quorum::at(check, window.from).was_lost();
        alike
            .entry((outage.why(), lost_quorum, outage.state(check), outage.is_routine(check)))
            .or_default()
            .push(outage);
    }
    alike
        .into_iter()
        .map(|((_, lost_quorum, state, is_routine), outages)| Draft {
            fold_key: lost_quorum.to_string(),
            ..grade(check, report(check, &outages), state, is_routine)
        })
        .collect()
}

/// A server that turns a kubelet's credentials down is up.
fn is_unanswered(kind: Kind) -> bool {
    matches!(kind, Kind::ApiUnreachable(cause) if cause != Cause::Unauthorized)
}

/// The times at which enough nodes were failing together.
fn shared_failures(check: &Check<'_>) -> Vec<Window> {
    let mut edges: Vec<(Time, i32)> = Vec::new();
    for node in &check.cluster.nodes {
        let failures = node.all(is_unanswered).map(Event::window);
        edges.extend(
            Window::merged(failures, QUIET)
                .into_iter()
                .flat_map(|window| [(window.from, 1), (window.to + Duration(1), -1)]),
        );
    }
    edges.sort_unstable();
    let watched = watched_nodes(check);
    let (mut failing, mut windows) = (0, Vec::new());
    for pair in edges.windows(2) {
        failing += pair[0].1;
        if failing >= 2 && failing as usize * 2 >= watched(pair[0].0) {
            windows.push(Window::new(pair[0].0, pair[1].0));
        }
    }
    Window::merged(windows, QUIET).into_iter().filter(|window| window.length() >= BLIP).collect()
}

/// Counts the nodes whose journal covers a time. One node's windows never overlap.
fn watched_nodes(check: &Check<'_>) -> impl Fn(Time) -> usize {
    let edges = |edge: fn(&Window) -> Time| -> Vec<Time> {
        check.cluster.nodes.iter().flat_map(|node| &node.watched).map(edge).sorted_unstable().collect()
    };
    let (starts, ends) = (edges(|window| window.from), edges(|window| window.to));
    move |time| starts.partition_point(|start| *start <= time) - ends.partition_point(|end| *end < time)
}

fn witnesses<'c>(check: &Check<'c>, window: Window) -> Vec<(NodeId, &'c Event<'c>)> {
    let first_failure = |(id, node): (NodeId, &'c crate::timeline::Node<'c>)| {
        let near = node.during(Window::new(window.from - Duration::MINUTE, window.to));
        Some((id, near.iter().find(|event| is_unanswered(event.kind) && event.last >= window.from)?))
    };
    let mut witnesses: Vec<_> = check.cluster.each_node().filter_map(first_failure).collect();
    witnesses.sort_by_key(|(id, event)| (event.time, *id));
    witnesses
}

/// An API server goes on serving for a minute or more after it is told to stop, so a gap is an outage only from
/// the first call that fails.
fn first_failure_in(check: &Check<'_>, gap: Window) -> Option<Time> {
    let installers = check.cluster.rollouts.iter().flat_map(|rollout| &rollout.installers);
    let runs = installers.flat_map(|installer| &check.cluster.pod(installer.pod).runs);
    let died = runs.filter_map(|run| {
        let (error, exit) = run
            .error()
            .zip(run.exit)
            .filter(|(error, exit)| error.cause.is_api() && gap.widened(BLIP).contains(exit.time))?;
        Some(error.time.unwrap_or(exit.time))
    });
    let calls = witnesses(check, gap).into_iter().map(|(_, failure)| failure.time);
    Some(calls.chain(died).min()?.clamp(gap.from, gap.to))
}

/// The servers that were ready at `time`. Events expire, so one that has sent none counts if it was running.
fn ready_servers<'c>(check: &Check<'c>, time: Time) -> BTreeSet<&'c str> {
    let mut is_ready: BTreeMap<&str, bool> = BTreeMap::new();
    for rollout in check.cluster.rollouts.iter().filter(|rollout| rollout.operand == Operand::ApiServer) {
        let runs = rollout.static_pods.iter().flat_map(|pod| &check.cluster.pod(*pod).runs);
        let was_running = runs.into_iter().any(|run| {
            run.start.is_some_and(|start| start.time + SERVER_START < time)
                && run.exit.is_none_or(|exit| exit.time > time)
        });
        let name = check.node_name(Some(rollout.node));
        let next =
            check.cluster.api_servers.iter().find(|event| event.part().name() == name && event.time > time);
        is_ready.insert(name, next.map_or(was_running, |next| next.kind == Kind::ApiServerStopping));
    }
    let past = check.cluster.api_servers.iter().take_while(|event| event.time <= time);
    is_ready.extend(past.map(|event| (event.part().name(), event.kind == Kind::ApiServerReady)));
    is_ready.into_iter().filter(|(_, is_ready)| *is_ready).map(|(name, _)| name).collect()
}

fn gaps<'c>(check: &Check<'c>) -> Vec<Gap<'c>> {
    let (servers, mut gaps) = (&check.cluster.api_servers, Vec::<Gap<'c>>::new());
    for (index, stopped) in
        servers.iter().enumerate().filter(|(_, event)| event.kind == Kind::ApiServerStopping)
    {
        if gaps.last().is_none_or(|gap| gap.window.to < stopped.time)
            && ready_servers(check, stopped.time).is_empty()
        {
            let ready = servers[index..].iter().find(|event| event.kind == Kind::ApiServerReady);
            gaps.push(Gap {
                window: Window::new(
                    stopped.time,
                    ready.map_or(stopped.time + SERVER_START, |ready| ready.time),
                ),
                stopped,
                ready,
            });
        }
    }
    gaps
}

/// An API server's readiness probe that blames etcd, or a call that etcd failed.
fn etcd_complaint<'c>(check: &Check<'c>, window: Window) -> Option<(&'c str, &'c Event<'c>)> {
    let window = window.widened(BLIP);
    let probes = check.cluster.pods_in(Operand::ApiServer.namespace()).flat_map(|(_, pod)| {
        pod.all(|kind| matches!(kind, Kind::ProbeFailed(_, Cause::EtcdUnready)))
            .map(move |event| (check.label(pod), event))
    });
    let calls = check.cluster.each_node().flat_map(|(id, node)| {
        node.during(window)
            .iter()
            .filter(|event| {
                matches!(event.kind, Kind::ApiUnreachable(Cause::EtcdUnready) | Kind::EtcdCheckFailed)
            })
            .map(move |event| (check.host(Some(id)), event))
    });
    probes
        .filter(|(_, event)| window.contains(event.time) || window.contains(event.last))
        .chain(calls)
        .min_by_key(|(_, event)| event.time.distance(window.from))
}

/// Calls that fail long after a server is ready again fail for another reason, so that is another outage.
fn split_at_recovery(check: &Check<'_>, gaps: &[Gap<'_>], window: Window) -> Vec<Window> {
    let back = gaps.iter().filter(|gap| gap.window.overlaps(window)).map(|gap| gap.window.to).max();
    let resumed = back.and_then(|back| {
        let later =
            check.cluster.nodes.iter().flat_map(|node| node.during(Window::new(back + QUIET, window.to)));
        let first = later
            .filter(|event| is_unanswered(event.kind) && event.time > back + QUIET)
            .map(|event| event.time)
            .min()?;
        (window.to - first >= BLIP).then_some((back, first))
    });
    resumed.map_or(vec![window], |(back, first)| {
        vec![Window::new(window.from, back), Window::new(first, window.to)]
    })
}

/// The revisions whose installers had just been asked for, and that had not been reached.
fn rolling_out(check: &Check<'_>, time: Time) -> String {
    let each = check.cluster.rollouts.iter().filter_map(|rollout| {
        let installer =
            rollout.installers.iter().filter(|run| run.requested <= time).max_by_key(|run| run.requested)?;
        let is_reached = |note: &Event<'_>| {
            note.time <= time
                && matches!(note.kind, Kind::RevisionReached { revision } if revision >= installer.revision)
        };
        let revision = Some(installer.revision).filter(|_| {
            time - installer.requested <= SERVER_START && !rollout.notes.iter().any(is_reached)
        })?;
        Some(format!("{} {revision} on {}", rollout.operand.name(), check.host(Some(rollout.node))))
    });
    Some(list(each, 4))
        .filter(|all| !all.is_empty())
        .map(|all| format!("These revisions were rolling out: {all}."))
        .unwrap_or_default()
}

/// Calls can fail while another server is ready, if the load balancer has yet to take that one in. So it is
/// when the bootstrap's server stops.
fn earlier_stop<'c>(check: &Check<'c>, outage: &Outage<'_, '_>) -> Option<&'c Event<'c>> {
    let began = outage.window.from;
    let mut stops = check.cluster.api_servers.iter().filter(|event| event.kind == Kind::ApiServerStopping);
    let stop =
        stops.rfind(|stop| Window::new(began - Duration::MINUTE.times(2), began).contains(stop.time))?;
    outage.gaps.first().is_some_and(|gap| gap.stopped.time > began).then_some(stop)
}

/// `outages` are alike, and there is at least one.
fn report(check: &Check<'_>, outages: &[Outage<'_, '_>]) -> Draft {
    let (first, windows) = (&outages[0], outages.iter().map(|outage| outage.window).collect::<Vec<_>>());
    let total = windows.iter().fold(Duration::ZERO, |total, window| total + window.length());
    let nodes: BTreeSet<NodeId> =
        outages.iter().flat_map(|outage| &outage.witnesses).map(|(node, _)| *node).collect();
    let gaps: Vec<&Gap<'_>> = outages.iter().flat_map(|outage| outage.gaps.iter().copied()).collect();
    let ready = (!check.cluster.api_servers.is_empty())
        .then(|| if gaps.is_empty() { ready_servers(check, first.window.from).len() } else { 0 });
    let how_long = match outages.len() {
        1 => format!("for {total}"),
        several => format!("{}, for {total} in total", times(several)),
    };
    let draft = Draft { windows, weigh: Some(count_victims), ..Draft::new(RULE.id, first.window) }
        .cause(first.why().name())
        .summary(format!("the API server was unreachable {how_long}"))
        .say(if gaps.is_empty() { despite_servers(ready, first) } else { for_want_of_servers(&gaps) })
        .say(match nodes.len() {
            0 => String::new(),
            1 => "The kubelet on 1 node could not reach it.".to_owned(),
            several => format!("The kubelets on {several} nodes could not reach it."),
        })
        .say_if(outages.len() == 1, format!("The outage was under way by {}.", first.window.from.clock()))
        .say(rolling_out(check, first.window.from))
        .fact("outages", outages.len())
        .fact("seconds", total.seconds())
        .fact("nodes", nodes.len())
        .fact("ready_api_servers", ready)
        .repeats(outages.len())
        .impairs(Resource::Api)
        .needs(Resource::ApiServers, Fit::Onset)
        .when(gaps.is_empty(), |draft| draft.needs(Resource::Etcd, Fit::Onset));
    let draft = Draft { nodes, ..draft }.when(gaps.is_empty(), |draft| cite_etcd(check, draft, first));
    let draft =
        outages.iter().take(CITED_OUTAGES).fold(draft, |draft, outage| cite_outage(check, draft, outage));
    draft.beside("API server", gaps.last().and_then(|gap| gap.ready).map(Event::mark), "ready again")
}

fn for_want_of_servers(gaps: &[&Gap<'_>]) -> String {
    let stopped: BTreeSet<&str> = gaps.iter().map(|gap| first_label(gap.stopped.part().name())).collect();
    format!(
        "The only ready API server, on {}, was stopped {}, so none was ready.",
        list(stopped, 3),
        times(gaps.len())
    )
}

fn despite_servers(ready: Option<usize>, outage: &Outage<'_, '_>) -> String {
    let servers = |ready: usize| {
        if ready == 1 { "One API server was".to_owned() } else { format!("{ready} API servers were") }
    };
    match (ready.map(servers), outage.etcd.is_some()) {
        (Some(servers), true) => format!("{servers} ready, but etcd was failing."),
        (Some(servers), false) => {
            format!("{servers} ready, and the data does not show why the calls failed.")
        }
        (None, true) => "etcd was failing.".to_owned(),
        (None, false) => {
            "The data does not show why the calls failed, or whether an API server was ready.".to_owned()
        }
    }
}

/// Each outage states its length once, so that the rows add up to the summary.
fn cite_outage(check: &Check<'_>, draft: Draft, outage: &Outage<'_, '_>) -> Draft {
    let length = outage.window.length();
    let Some((node, failure)) = outage.witnesses.first() else {
        return draft.beside(
            "API server",
            outage.gaps.first().map(|gap| gap.stopped.mark()),
            format!("the only one stopped; down for {length}"),
        );
    };
    let draft = draft.with(earlier_stop(check, outage), |draft, stop| {
        let (server, lead) = (first_label(stop.part().name()), outage.window.from - stop.time);
        draft
            .say(format!(
                "The calls began to fail {lead} after the API server on {server} started shutting down."
            ))
            .beside("API server", stop.mark(), format!("started shutting down on {server}"))
    });
    let draft = outage.gaps.iter().fold(draft, |draft, gap| {
        draft.beside("API server", gap.stopped.mark(), "the only ready one started shutting down")
    });
    draft.beside(check.host(Some(*node)), failure.mark(), format!("API calls failed for {length}"))
}

fn cite_etcd(check: &Check<'_>, draft: Draft, outage: &Outage<'_, '_>) -> Draft {
    let Some((who, complaint)) = outage.etcd else { return draft };
    let draft =
        draft.beside(who, complaint.mark(), "etcd was failing").quote("The error", complaint.detail());
    Quorum::at(check, outage.window.from).tell(check, draft)
}

fn grade(check: &Check<'_>, draft: Draft, state: State, is_routine: bool) -> Draft {
    let longest = draft.windows.iter().map(|window| window.length()).max().unwrap_or_default();
    let severity = match state {
        State::Ongoing if longest >= check.thresholds.lasting => Severity::Critical,
        _ if is_routine => Severity::Info,
        _ => Severity::Warning,
    };
    draft.graded(state, severity)
}
