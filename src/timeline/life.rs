//! Finishes each life: chooses between sources, folds repeats, and settles its grace period and its fate.

use std::mem::discriminant;

use foldhash::{HashMap, HashSet};

use super::event::{self, Sighting};
use super::identity::Name;
use super::lives::{self, Life};
use super::machines::Machines;
use super::pod::RunError;
use super::{Calendar, ClusterState, Event, Fate, Grace, GraceSource, Node, NodeId, Pod, Run, containers};
use crate::operand::Installer;
use crate::parse::{Kind, LastError, Parsed, PodObject, PodSource, Source};
use crate::time::{Duration, Time};

/// Repeats further apart than this are separate events. The longest back-off is five minutes.
const FOLD_GAP: Duration = Duration::mins(10);
const DEFAULT_GRACE: Duration = Duration::secs(30);

pub struct Context<'c, 'a> {
    parsed: &'a Parsed,
    calendar: &'c Calendar<'a>,
    state: &'c ClusterState<'a>,
    machines: &'c Machines,
    nodes: &'c [Node<'a>],
    owners: HashMap<(&'a str, &'a str), u32>,
    listed: HashSet<&'a str>,
    /// When each node's kubelet last added a pod from each source.
    last_added: HashMap<(NodeId, PodSource), Time>,
}

impl<'c, 'a> Context<'c, 'a> {
    pub fn new(
        parsed: &'a Parsed,
        calendar: &'c Calendar<'a>,
        state: &'c ClusterState<'a>,
        machines: &'c Machines,
        nodes: &'c [Node<'a>],
        additions: &[Sighting<'a>],
    ) -> Self {
        let objects = &parsed.extras.objects;
        let mut owners: HashMap<_, u32> = HashMap::default();
        for owner in &objects.owners {
            let grace = owners.entry((owner.namespace.as_str(), owner.name.as_str())).or_default();
            *grace = owner.grace.max(*grace);
        }
        let mut last_added: HashMap<_, Time> = HashMap::default();
        for sighting in additions {
            if let (Kind::Added { source, .. }, Some(node)) = (sighting.seen.kind, sighting.node) {
                let last = last_added.entry((node, source)).or_insert(sighting.time);
                *last = sighting.time.max(*last);
            }
        }
        let listed = objects.listed_namespaces.iter().map(String::as_str).collect();
        Context { parsed, calendar, state, machines, nodes, owners, listed, last_added }
    }
}

pub fn pods_of<'a>(name: &Name<'a>, sightings: Vec<Sighting<'a>>, context: &Context<'_, 'a>) -> Vec<Pod<'a>> {
    let events = event::merge(context.parsed, &sightings);
    drop(sightings);
    let mut objects = name.objects.clone();
    objects.sort_by_key(|object| context.parsed.line_order(object.name.line));
    let is_static = lives::is_static(&events, &objects);
    let lives = lives::split(events, &objects, is_static);
    let mut pods = Vec::with_capacity(lives.len());
    pods.extend(lives.into_iter().filter_map(|life| finish(name, life, is_static, context)));
    for index in 0..pods.len() {
        let successor = pods.get(index + 1).map(Pod::first_seen);
        settle_fate(&mut pods[index], successor, context);
    }
    // A container's log is fetched by its pod's name, so it is the newest life's.
    if let Some(pod) = pods.iter().rposition(|pod| pod.object.is_some()).or(pods.len().checked_sub(1)) {
        attach_errors(&mut pods[pod], &name.last_errors, context);
    }
    pods
}

fn finish<'a>(
    name: &Name<'a>,
    life: Life<'a>,
    is_static: bool,
    context: &Context<'_, 'a>,
) -> Option<Pod<'a>> {
    let Life { uid, node, mut mirror_uids, mut events, object, .. } = life;
    let named_node = || {
        object
            .map(|object| object.node.as_str())
            .or(Installer::named(name.namespace, name.name).map(|(_, installer)| installer.node))
    };
    let node = node.or_else(|| context.machines.named(named_node()?));
    let order =
        |event: &Event<'a>| (event.time, event.kind, event.source, event.id, event.part, event.detail);
    events.sort_by_key(order);
    let ids = distinct(events.iter().map(|event| event.id).filter(|id| !id.is_empty()));
    let (mut events, runs) =
        containers::settle(events, node.map_or(&[], |node| &context.nodes[node.0 as usize].kubelet_starts));
    events.retain(|event| !event.kind.is_link() && event.kind != Kind::Admitted);
    events.sort_by_key(order);
    prefer_journal(&mut events);
    count_twins_once(&mut events);
    // A copy leaves the heap whole, where shrinking would leave a hole after every pod.
    let events = fold(events).to_vec();
    if events.is_empty() && object.is_none() && uid.is_none() {
        return None;
    }
    mirror_uids.sort_unstable();
    mirror_uids.dedup();
    let snapshot = object.and_then(|object| context.state.snapshot_of(context.parsed, object.name.line));
    let grace = Grace { length: DEFAULT_GRACE, source: GraceSource::Assumed };
    let (namespace, name, fate, seen_until) = (name.namespace, name.name, Fate::Unknown, Time::default());
    let kinds = distinct(events.iter().map(|event| event.kind));
    let mut pod = Pod {
        kinds,
        ids,
        namespace,
        name,
        uid,
        mirror_uids,
        is_static,
        node,
        events,
        runs,
        object,
        snapshot,
        grace,
        fate,
        seen_until,
        watched_until: None,
    };
    pod.grace = known_grace(&pod, context).unwrap_or(grace);
    Some(pod)
}

/// In order, and with no room to spare.
fn distinct<T: Copy + Ord>(items: impl Iterator<Item = T>) -> Vec<T> {
    let mut all = Vec::with_capacity(items.size_hint().1.unwrap_or_default());
    all.extend(items);
    all.dedup();
    all.sort_unstable();
    all.dedup();
    all.to_vec()
}

/// Drops the API's word on what the journal tells better.
fn prefer_journal<'a>(events: &mut Vec<Event<'a>>) {
    if events.iter().all(|event| event.source.is_journal()) {
        return;
    }
    let key = |event: &Event<'a>| (discriminant(&event.kind), event.part);
    let mut logged = HashMap::default();
    for event in events.iter().filter(|event| event.source.is_journal()) {
        logged.entry(key(event)).or_insert(event.time);
    }
    let has =
        |kind: Kind, source: Source| events.iter().any(|event| event.kind == kind && event.source == source);
    let (has_pull_events, has_eviction_event) =
        (has(Kind::PullStarted, Source::Event), has(Kind::Evicted, Source::Event));
    let has_named_stop =
        events.iter().any(|event| matches!(event.kind, Kind::Stopping { .. }) && event.source.is_journal());
    events.retain(|event| match (event.kind, event.source) {
        // Events give each container's pull; the kubelet gives only the first start and the last end.
        (Kind::PullStarted | Kind::Pulled, source) => source == Source::Event || !has_pull_events,
        (Kind::Evicted, Source::Object) if has_eviction_event => false,
        (Kind::Stopping { .. }, Source::Event) if has_named_stop => false,
        (
            Kind::Ready
            | Kind::Unready
            | Kind::OomKilled
            | Kind::ContainerStarted
            | Kind::ContainerExited { .. },
            _,
        ) => true,
        // The journal may begin after the API's first sighting.
        (_, Source::Event | Source::Object) => {
            logged.get(&key(event)).is_none_or(|first| event.time + Duration::secs(5) < *first)
        }
        _ => true,
    });
}

/// The kubelet logs one failure in several lines, of which only some give the UID. Each minute's copies were
/// merged by UID, so within a life a minute's second event about the same failure is the first one again.
fn count_twins_once(events: &mut [Event<'_>]) {
    let mut counted: HashMap<_, u32> = HashMap::default();
    for event in events.iter_mut().filter(|event| {
        event.source == Source::Kubelet && matches!(event.kind, Kind::SandboxFailed(_) | Kind::MountTimedOut)
    }) {
        let minute = event.time.0.div_euclid(Duration::MINUTE.0);
        let before = counted.entry((minute, event.kind, event.shape)).or_default();
        event.count = event.count.saturating_sub(*before);
        *before += event.count;
    }
}

fn fold<'a>(events: Vec<Event<'a>>) -> Vec<Event<'a>> {
    // Volumes are told apart only where one went wrong or never finished.
    let mut notable: HashSet<&str> = HashSet::default();
    let mut unmounting: HashSet<&str> = HashSet::default();
    for event in &events {
        match event.kind {
            Kind::MountFailed(_) | Kind::UnmountFailed => _ = notable.insert(event.part),
            Kind::UnmountStarted => _ = unmounting.insert(event.part),
            Kind::Unmounted => _ = unmounting.remove(event.part),
            _ => {}
        }
    }
    let (mut folded, mut open): (Vec<Event<'a>>, HashMap<_, usize>) =
        (Vec::with_capacity(events.len()), HashMap::default());
    // Where in `folded` the pod last made progress, and was last removed.
    let (mut is_ready, mut progressed, mut removed) = (false, 0, 0);
    for mut event in events {
        let is_volume = matches!(event.kind, Kind::VolumeMounted | Kind::UnmountStarted | Kind::Unmounted);
        if is_volume && !notable.contains(event.part) && !unmounting.contains(event.part) {
            // Not `""`, which is slow to compare: see `Symbols::range`.
            event.part = &event.part[..0];
        }
        let (kind, gap) = match event.kind {
            Kind::Ready | Kind::Unready if is_ready == (event.kind == Kind::Ready) => continue,
            Kind::Added { source, .. } => (Kind::Added { source, in_batch: false }, Duration(i64::MAX)),
            Kind::DeleteRequested
            | Kind::Created
            | Kind::Evicted
            | Kind::InstallerYielded { .. }
            | Kind::ContainerRemoved => (event.kind, Duration(i64::MAX)),
            Kind::SandboxStopping | Kind::NetworkTeardown | Kind::MirrorDeleted | Kind::OomKilled => {
                (event.kind, FOLD_GAP)
            }
            kind if kind.repeats() || is_volume => (kind, FOLD_GAP),
            kind => {
                is_ready = kind == Kind::Ready || (is_ready && kind != Kind::Unready);
                // What repeats after progress is a new episode.
                match kind {
                    Kind::SandboxReady { .. } | Kind::ContainerStarted => progressed = folded.len(),
                    Kind::Removed { .. } => removed = folded.len(),
                    _ => {}
                }
                folded.push(event);
                continue;
            }
        };
        // A user's rule counts within windows of minutes, so its minutes stay apart.
        let oldest = match kind {
            Kind::Custom(_) => usize::MAX,
            Kind::Added { .. } => removed,
            _ if is_startup(kind) => progressed,
            _ => 0,
        };
        let earlier = open.get(&(kind, event.id, event.part, event.shape)).filter(|&&index| index >= oldest);
        match earlier.map(|&index| &mut folded[index]).filter(|earlier| event.time - earlier.last <= gap) {
            Some(earlier) => earlier.absorb(&event),
            None => {
                open.insert((kind, event.id, event.part, event.shape), folded.len());
                folded.push(event);
            }
        }
    }
    folded
}

fn is_startup(kind: Kind) -> bool {
    (Kind::VolumeRequested..=Kind::ContainerCreated).contains(&kind)
        || matches!(kind, Kind::BackOff | Kind::ProbeFailed(..))
}

fn known_grace(pod: &Pod<'_>, context: &Context<'_, '_>) -> Option<Grace> {
    let grace = |seconds: u32, source: GraceSource| Grace { length: Duration::secs(seconds.into()), source };
    let of_object =
        pod.object.and_then(|object| object.grace).map(|seconds| grace(seconds, GraceSource::Object));
    // The kubelet logs what the preStop hook left of the grace period.
    let logged = pod.stop_request().and_then(|asked| {
        let left = |event: &Event<'_>| {
            if let Kind::Stopping { grace } = event.kind {
                Some((event.time - asked.time, grace?))
            } else {
                None
            }
        };
        pod.after(asked.time - Duration::SECOND).iter().find_map(left)
    });
    let exact = logged
        .filter(|(delay, _)| *delay < Duration::secs(2))
        .map(|(_, seconds)| grace(seconds, GraceSource::Kubelet));
    let of_owner = || {
        let mut owners = pod.name.rmatch_indices('-').take(2).map(|(at, _)| &pod.name[..at]);
        owners
            .find_map(|owner| context.owners.get(&(pod.namespace, owner)))
            .filter(|_| !pod.is_static)
            .map(|seconds| grace(*seconds, GraceSource::OwnerTemplate))
    };
    let with_hook = logged
        .map(|(delay, seconds)| grace(seconds.saturating_add(delay.seconds() as u32), GraceSource::Kubelet));
    of_object.or(exact).or_else(of_owner).or(with_hook)
}

fn settle_fate(pod: &mut Pod<'_>, successor: Option<Time>, context: &Context<'_, '_>) {
    let last_event = pod.events.iter().map(|event| event.last).max().or(pod.snapshot).unwrap_or_default();
    let last_logged =
        pod.events.iter().filter(|event| event.source.is_journal()).map(|event| event.last).max();
    let node = pod.node.map(|node| (node, &context.nodes[node.0 as usize]));
    pod.watched_until = node.zip(last_logged).and_then(|((_, node), last)| node.watched_from(last));
    // A new kubelet adds every pod that it still has.
    let forgotten = node.zip(last_logged).and_then(|((id, node), last)| {
        let restart =
            *node.kubelet_starts.get(node.kubelet_starts.partition_point(|start| *start <= last))?;
        let source = if pod.is_static { PodSource::File } else { PodSource::Api };
        (*context.last_added.get(&(id, source))? > restart).then_some(restart)
    });
    let listed_at = context
        .state
        .snapshot
        .filter(|listed| context.listed.contains(pod.namespace) && !pod.is_static && last_event < *listed);
    (pod.fate, pod.seen_until) = if let Some(removal) = pod.removal() {
        (Fate::Gone, removal.time)
    } else if pod.object.is_some() && (successor.is_none() || pod.snapshot < successor) {
        (
            if successor.is_some() { Fate::Gone } else { Fate::Present },
            last_event
                .max(pod.snapshot.max(pod.watched_until.filter(|_| successor.is_none())).unwrap_or_default()),
        )
    } else if successor.is_some() || pod.last(|kind| kind == Kind::CleanedUp).is_some() {
        (Fate::Gone, last_event)
    } else if let Some(restart) = forgotten {
        (
            Fate::Gone,
            node.and_then(|(_, node)| node.last_line_before(restart)).unwrap_or(last_event).max(last_event),
        )
    } else if let Some(listed) = listed_at {
        (Fate::Gone, pod.watched_until.filter(|watched| *watched < listed).unwrap_or(last_event))
    } else {
        pod.watched_until.map_or((Fate::Unknown, last_event), |watched| (Fate::Present, watched))
    };
}

/// Gives each ended run its last error: from the termination message, or else from the tail of its log.
fn attach_errors<'a>(pod: &mut Pod<'a>, logs: &[&'a LastError], context: &Context<'_, 'a>) {
    let exits = |object: &'a PodObject| object.containers.iter().flat_map(|status| &status.exits);
    for exit in pod.object.into_iter().flat_map(exits) {
        if let (Some(error), Some(run)) =
            (&exit.error, pod.runs.iter_mut().rev().find(|run| run.id == exit.id))
        {
            run.error = Some(RunError {
                text: &error.value.0,
                cause: error.value.1,
                time: exit.finished,
                line: error.line,
            });
        }
    }
    let mut logs = logs.to_vec();
    logs.sort_by_key(|error| context.parsed.line_order(error.line));
    let is_single = pod.runs.len() == 1;
    for error in logs {
        let time = error.stamp.map(|stamp| context.calendar.settle(error.stream, stamp));
        let mut runs = pod
            .runs
            .iter_mut()
            .rev()
            .filter(|run| run.name == error.log.container || (is_single && run.name.is_empty()));
        // An error long before the exit is not why the container ended.
        let reach = if error.fatal { Duration::mins(5) } else { Duration::MINUTE };
        let ends_with = |run: &&mut Run<'a>, time: Time| {
            run.exit.is_some_and(|exit| (Duration::secs(-2)..=reach).contains(&(exit.time - time)))
                && run.start.is_none_or(|start| start.time <= time + Duration::secs(2))
        };
        let run = match time {
            Some(time) => runs.find(|run| ends_with(run, time)),
            None => runs.nth(usize::from(error.log.previous)).filter(|run| run.exit.is_some()),
        };
        // A termination message is cut to 2 KiB, so the log's fatal line may be missing from it.
        if let Some(run) = run.filter(|run| run.error.is_none() || error.fatal) {
            run.error = Some(RunError { text: &error.text, cause: error.cause, time, line: error.line });
        }
    }
}
