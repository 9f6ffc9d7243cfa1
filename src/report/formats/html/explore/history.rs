//! What the cluster and its nodes did, whether or not it was trouble: installs, upgrades, boots and drains.

use std::collections::HashSet;

use super::item::{Handle, Item, Lane, Look, Topic};
use super::scope::Scope;
use crate::model::{BootstrapStage, Kind, LineRef, NodeId, Pool, Window, count};
use crate::timeline::{Drain, Event, Node, Stage, drains, occurrences, reboots};

/// The latest are kept, for a unit that restarts without end.
const MOST_EVENTS_OF_NODE: usize = 300;

/// The items, and how many were left out.
pub fn items(scope: &Scope<'_>) -> (Vec<Item<Handle>>, usize) {
    let cluster = scope.case.cluster;
    let (mut items, mut left_out) = (changes(scope), 0);
    items.extend(cluster.objects.pools.iter().filter_map(|pool| pool_update(scope, pool)));
    for drain in drains(&cluster.notes).iter().filter(|drain| scope.has_place(drain.node)) {
        items.extend(drain_bar(scope, drain));
    }
    for id in &scope.nodes {
        let events = without_repeated_boots(cluster.node(*id));
        let events = events.filter(|event| scope.filter.window().contains(event.time));
        let mut newest_first = events.rev().filter_map(|event| node_event(scope, *id, event));
        items.extend(newest_first.by_ref().take(MOST_EVENTS_OF_NODE));
        left_out += newest_first.count();
    }
    (items, left_out)
}

/// The kernel, the units and the kubelet each tell of one boot. Only the first to do so is kept.
fn without_repeated_boots<'n>(node: &'n Node<'n>) -> impl DoubleEndedIterator<Item = &'n Event<'n>> {
    let first = node.all(|kind| kind == Kind::Rebooted).next();
    let boots: HashSet<LineRef> =
        reboots(node).iter().map(|reboot| reboot.boot).chain(first).map(|boot| boot.line).collect();
    node.events.iter().filter(move |event| event.kind != Kind::Rebooted || boots.contains(&event.line))
}

fn history(scope: &Scope<'_>, node: Option<NodeId>, name: &str) -> Lane {
    scope.topic_lane(node, Topic::History(name.to_owned()))
}

fn node_event(scope: &Scope<'_>, node: NodeId, event: &Event<'_>) -> Option<Item<Handle>> {
    const BOOTS: &str = "boots and restarts";
    let (topic, look) = match event.kind {
        Kind::Rebooted | Kind::RebootRequested(_) => (BOOTS, Look::Milestone),
        Kind::KubeletStarted | Kind::RuntimeStarted | Kind::KubeletStopping => (BOOTS, Look::Turn),
        Kind::KubeletExited | Kind::RuntimeExited | Kind::FoundUnclean => (BOOTS, Look::Alarm),
        Kind::BootstrapReached(_) => ("bootstrap", Look::Milestone),
        _ => return None,
    };
    let name = match event.kind {
        Kind::BootstrapReached(stage) => stage_name(stage),
        Kind::Rebooted => "booted",
        kind => kind.name(),
    };
    let name = name.replace('-', " ");
    let item = Item::new(history(scope, Some(node), topic), look, Window::at(event.time), name);
    Some(Item { detail: event.detail().to_owned(), ..item.citing(event.mark()) })
}

fn stage_name(stage: BootstrapStage) -> &'static str {
    match stage {
        BootstrapStage::Rendering => "renders manifests",
        BootstrapStage::Etcd => "waits for etcd",
        BootstrapStage::Api => "waits for its API server",
        BootstrapStage::ControlPlane => "waits for the control plane",
        BootstrapStage::EtcdOperator => "waits for the etcd operator",
        BootstrapStage::TwoMasters => "two masters",
        BootstrapStage::LastManifests => "last manifests",
        BootstrapStage::Done => "done",
    }
}

fn drain_bar(scope: &Scope<'_>, drain: &Drain<'_, '_>) -> Option<Item<Handle>> {
    let first = &drain.first()?.event;
    // Its end may only be unlogged, so it lasts no longer than it is seen to.
    let last_seen = drain.holds.iter().map(|hold| hold.event.last).max().unwrap_or(first.last);
    let window = Window::new(first.time, drain.end.map_or(last_seen, |end| end.event.time));
    let detail = match occurrences(drain.holds.iter().map(|hold| &hold.event)) {
        0 => String::new(),
        lines => format!("{} said that something blocked it.", count(lines, "line")),
    };
    let item = Item::new(history(scope, drain.node, "drains"), Look::Change, window, "drain");
    Some(Item { detail, is_open: drain.end.is_none(), ..item.citing(first.mark()) })
}

fn pool_update(scope: &Scope<'_>, pool: &Pool) -> Option<Item<Handle>> {
    let name =
        format!("updating; {} of {} had been updated", pool.updated.value, count(pool.machines, "node"));
    let lane = history(scope, None, &format!("pool {}", pool.name));
    let item = Item::new(lane, Look::Change, scope.since(pool.updating.as_ref()?.since), name);
    Some(Item { is_open: true, line: Some((None, pool.updated.line)), ..item })
}

/// The install and the upgrades that reach into the data. Only the newest has a known version and progress.
fn changes(scope: &Scope<'_>) -> Vec<Item<Handle>> {
    let state = &scope.case.cluster.state;
    let change = |(index, (stage, window)): (usize, &(Stage, Window))| {
        let recorded = state.version.and_then(|version| version.history.get(index));
        let from = recorded.map_or(window.from.max(scope.span.from), |update| update.started);
        let is_open = index == 0 && state.stage == *stage;
        let newest = state.version.filter(|version| index == 0 && !version.version.is_empty());
        let name = match (stage, newest) {
            (Stage::Installing, Some(newest)) => format!("install of {}", newest.version),
            (Stage::Installing, None) => "install".to_owned(),
            (_, Some(newest)) => format!("upgrade to {}", newest.version),
            (_, None) => "upgrade".to_owned(),
        };
        let progress = newest.and_then(|newest| newest.progress.as_ref()).filter(|_| is_open);
        let window = if is_open { scope.since(from) } else { Window::new(from, window.to.max(from)) };
        Item {
            detail: progress.map(|progress| progress.message.value.clone()).unwrap_or_default(),
            is_open,
            line: progress.map(|progress| (None, progress.message.line)),
            ..Item::new(history(scope, None, "install and upgrades"), Look::Change, window, name)
        }
    };
    state.changes.iter().enumerate().map(change).filter(|item| item.window().overlaps(scope.span)).collect()
}
