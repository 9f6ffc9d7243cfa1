use std::cell::LazyCell;

use crate::model::{Duration, Kind, NodeFunction, NodeId, Severity, State, Time, Window};
use crate::rules::check::is_or_was;
use crate::rules::episode::{Episode, each_episode};
use crate::rules::rule::Causes;
use crate::rules::{Check, Draft, Requires, Rule};
use crate::timeline::{Event, Node, occurrences};

pub static RULE: Rule = Rule {
    id: "runtime-down",
    title: "The container runtime is not responding to the kubelet",
    meaning: "CRI-O exited, or its socket refuses the kubelet's calls. Containers keep running, but no pod on the node starts, stops or reports its status.",
    usual_causes: "A CRI-O crash, a config that CRI-O rejects on startup, or a full disk under its storage.",
    look_alikes: "A few seconds of refused calls while CRI-O restarts for a new config are routine. Calls that time out instead of being refused lead to pleg-unhealthy.",
    next: "Read CRI-O's last lines before the first refused call with `oc adm node-logs <node> -u crio`. `mustread logs INPUT --node <node> --since TIME --until TIME` shows the gathered lines.",
    facts: &["seconds", "error"],
    causes: Causes::NONE,
    resembles: None,
    requires: Requires::Journals,
    check,
};

const RECONNECT: Duration = Duration::secs(15);

fn check(check: &Check<'_>) -> Vec<Draft> {
    let last_worked = LazyCell::new(|| -> Vec<Option<Time>> {
        check.cluster.nodes.iter().map(|node| last_worked(check, node)).collect()
    });
    each_episode(
        check,
        |kind| matches!(kind, Kind::RuntimeDown | Kind::RuntimeExited | Kind::RuntimeFatal),
        |id, node, episode| Some(report(check, id, node, episode, last_worked[id.0 as usize])),
    )
}

fn report(
    check: &Check<'_>,
    id: NodeId,
    node: &Node<'_>,
    episode: &Episode<'_>,
    last_worked: Option<Time>,
) -> Draft {
    let of_kind = |kind: Kind| episode.events.iter().filter(move |event| event.kind == kind);
    let (crash, restart) = (crash(node, episode), restart(node, episode));
    let note = match episode.first().kind {
        Kind::RuntimeExited => "the runtime exited",
        Kind::RuntimeFatal => "the runtime crashed",
        _ => "the runtime did not respond",
    };
    let (draft, state) = episode.draft(check, RULE.id, id, note);
    let draft = draft
        .summary(format!(
            "the container runtime on {} {} down{}",
            check.host(Some(id)),
            is_or_was(state, episode.window),
            episode.window.for_how_long()
        ))
        .with(of_kind(Kind::RuntimeExited).next(), |draft, exit| {
            draft.say(format!("systemd reports its exit as: {}.", exit.detail()))
        })
        .cite(crash, "the runtime crashed")
        .cite(restart, "the runtime started again")
        .impairs(NodeFunction::Runtime)
        .impairs(NodeFunction::PodSync);
    let draft = match crash {
        Some(crash) => check.sign_with(draft.quote("Its last error", crash.detail()), crash.detail()),
        None => draft.quote(
            "The kubelet says",
            of_kind(Kind::RuntimeDown).next().map_or("", |refusal| refusal.detail()),
        ),
    };
    // A runtime that keeps exiting is not mended by one more start.
    let keeps_exiting = occurrences(of_kind(Kind::RuntimeExited).copied()) > 1;
    let is_back = (restart.is_some() && !keeps_exiting) || last_worked > Some(episode.window.to);
    // Without a kubelet's lines, a death with no start after it is all that there is to see.
    let stays_dead = crash.is_some() && node.watched.is_empty() && check.cluster.state.snapshot.is_none();
    let state = if is_back {
        State::Recovered
    } else if stays_dead {
        State::Ongoing
    } else {
        state
    };
    // A crash is never routine, however soon systemd mends it.
    check
        .grade_by_length(draft, state)
        .when(crash.is_some() || of_kind(Kind::RuntimeExited).next().is_some(), |draft| {
            draft.at_least(Severity::Warning)
        })
}

fn crash<'n, 'c>(node: &'n Node<'c>, episode: &Episode<'_>) -> Option<&'n Event<'c>> {
    let around = node.during(Window::new(episode.window.from - Duration::MINUTE, episode.window.to));
    around.iter().find(|event| event.kind == Kind::RuntimeFatal)
}

/// The kubelet backs off, so its calls can go on failing for a little while after the start.
fn restart<'n, 'c>(node: &'n Node<'c>, episode: &Episode<'_>) -> Option<&'n Event<'c>> {
    let exit = episode
        .events
        .iter()
        .rfind(|event| event.kind == Kind::RuntimeExited)
        .map_or(episode.window.from, |exit| exit.time);
    let around = node
        .during(Window::new(exit.max(episode.window.to - RECONNECT), episode.window.to + Duration::MINUTE));
    around.iter().find(|event| event.kind == Kind::RuntimeStarted)
}

/// No node becomes ready, and nothing starts, without a runtime.
fn last_worked(check: &Check<'_>, node: &Node<'_>) -> Option<Time> {
    let runs = node.pods.iter().flat_map(|pod| &check.cluster.pod(*pod).runs);
    let readiness = node.all(|kind| kind == Kind::NodeReady).map(|ready| ready.time);
    runs.filter_map(|run| Some(run.start?.time)).chain(readiness).max()
}
