use crate::model::{Duration, Kind, NodeFunction, NodeId, State, Window};
use crate::rules::causes::claims::Fit;
use crate::rules::rule::Causes;
use crate::rules::{Check, Draft, Requires, Rule};
use crate::timeline::{Event, Node};

pub static RULE: Rule = Rule {
    id: "kubelet-restart-loop",
    title: "A kubelet keeps restarting",
    meaning: "A kubelet started five times within twenty minutes. Its containers keep running, but pods start and stop late and the node's status flaps.",
    usual_causes: "A config, certificate or checkpoint file that it cannot load; a container runtime that is not running; a panic.",
    look_alikes: "One or two restarts at boot or for a new config are normal. On each start the kubelet logs all its pods again, which is not counted as pod activity.",
    next: "Read the kubelet's last lines before an exit with `oc adm node-logs <node> -u kubelet`, or with `journalctl -u kubelet` on the node. `mustread logs INPUT --node <node> --since TIME --until TIME` shows the gathered lines.",
    facts: &["starts", "error"],
    causes: Causes::NONE,
    resembles: None,
    requires: Requires::JournalsOrObjects,
    check,
};

/// The lines of one start are this far apart.
const FIRST_LINES: Duration = Duration::secs(5);
/// How long after its last start the loop's last exit is sought.
const LAST_RUN: Duration = Duration::mins(2);
/// A kubelet that has run this long is out of the loop.
const STABLE: Duration = Duration::mins(5);

fn check(check: &Check<'_>) -> Vec<Draft> {
    let (needed, span) =
        (check.thresholds.kubelet_restarts.max(2) as usize, check.thresholds.kubelet_restart_window);
    let mut drafts = Vec::new();
    for (id, node) in check.cluster.each_node().filter(|(_, node)| !node.is_several()) {
        // A kubelet that dies before it logs anything shows only in systemd's lines.
        let exits: Vec<_> = node.all(|kind| kind == Kind::KubeletExited).map(|event| event.time).collect();
        let times = if exits.len() > node.kubelet_starts.len() { &exits } else { &node.kubelet_starts };
        let bursts = times
            .windows(needed)
            .map(|burst| Window::new(burst[0], burst[needed - 1]))
            .filter(|burst| burst.length() <= span);
        for window in Window::merged(bursts, Duration::ZERO) {
            drafts.extend(report(
                check,
                id,
                node,
                window,
                times.iter().filter(|time| window.contains(**time)).count(),
            ));
        }
    }
    drafts
}

fn report(check: &Check<'_>, id: NodeId, node: &Node<'_>, window: Window, starts: usize) -> Option<Draft> {
    let events = node.during(Window::new(window.from - FIRST_LINES, window.to + LAST_RUN));
    let of_kind = |kind: Kind| events.iter().filter(move |event| event.kind == kind);
    let (exit, fatal) = (of_kind(Kind::KubeletExited).next_back(), of_kind(Kind::KubeletFatal).next_back());
    let error = fatal.map_or("", |fatal| fatal.detail());
    let state = state(check, id, window, exit);
    let mut draft = check
        .about_node(RULE.id, id, window)
        .summary(format!(
            "the kubelet on {} started {starts} times in {}",
            check.host(Some(id)),
            window.length()
        ))
        .say(
            exit.map(|exit| format!("systemd reports its last exit as: {}.", exit.detail()))
                .unwrap_or_default(),
        )
        .quote("Its last error", error)
        .say_if(
            fatal.is_none(),
            if node.watched.is_empty() {
                "The input has no kubelet log line that says why."
            } else {
                "It logged no reason."
            },
        )
        .say_if(state == State::Recovered, "It then kept running.")
        .fact("starts", starts)
        .repeats(starts)
        .cite(of_kind(Kind::KubeletStarted).next(), "the kubelet started")
        .cite(of_kind(Kind::KubeletStarted).skip(1).last(), "started again")
        .cite(fatal, "logged a fatal error")
        .cite(exit, "exited")
        .impairs(NodeFunction::PodSync)
        .needs(NodeFunction::Runtime, Fit::Onset);
    if draft.evidence.is_empty() {
        draft = draft
            .cite(events.first().or(node.events.first())?, "logged by one of these kubelet processes")
            .inferred_if(true);
    }
    // The first of these starts would count as a boot, and excuse the rest.
    let graded = check.grade_harm(Draft { node: None, ..check.sign_with(draft, error) }, state);
    Some(Draft { node: Some(id), ..graded })
}

fn state(check: &Check<'_>, id: NodeId, window: Window, exit: Option<&Event<'_>>) -> State {
    let node = check.cluster.node(id);
    // With systemd's lines alone, the loop lasts if they end with an exit.
    let ends_dead = check.cluster.state.snapshot.is_none()
        && node.watched.is_empty()
        && exit
            .zip(node.all(|kind| !matches!(kind, Kind::UnitRestarting | Kind::UnitFailed)).next_back())
            .is_some_and(|(exit, last)| exit.time == last.time);
    let last = exit.map_or(window.to, |exit| exit.time.max(window.to));
    if ends_dead { State::Ongoing } else { check.repeats_to_end(Some(id), last, STABLE) }
}
