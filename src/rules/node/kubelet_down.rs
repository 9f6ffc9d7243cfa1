use crate::model::{Duration, Kind, NodeFunction, NodeId, Severity, State, Window, times};
use crate::rules::causes::claims::Fit;
use crate::rules::check::{Check, IMPRECISION};
use crate::rules::draft::Draft;
use crate::rules::requires::Requires;
use crate::rules::rule::{Causes, Rule};
use crate::timeline::{Journal, Node};

pub static RULE: Rule = Rule {
    id: "kubelet-down",
    title: "A kubelet exited and has not come back",
    meaning: "The kubelet logged a fatal error or exited with an error, and nothing shows that it ran again. Containers keep running, but no pod on the node starts, stops or reports its status. A paste of a single crash from a restart loop looks the same.",
    usual_causes: "A config, certificate or checkpoint file that it cannot load; swap being enabled; a container runtime that is not running.",
    look_alikes: "A kubelet that is stopped for a reboot exits without an error. Five starts in a row are reported by kubelet-restart-loop.",
    next: "Fix the problem in its last error, then run `systemctl restart kubelet` on the node.",
    facts: &["restarts", "error"],
    causes: Causes::NONE,
    resembles: None,
    requires: Requires::Journals,
    check,
};

/// The lines of one death are this close together.
const ONE_DEATH: Duration = Duration::secs(20);

fn check(check: &Check<'_>) -> Vec<Draft> {
    check.cluster.each_node().filter_map(|(id, node)| report(check, id, node)).collect()
}

fn report(check: &Check<'_>, id: NodeId, node: &Node<'_>) -> Option<Draft> {
    let death = node.all(|kind| matches!(kind, Kind::KubeletFatal | Kind::KubeletExited)).next_back()?;
    let has_run_since =
        |journal: &Journal<'_>| journal.is_kubelet && journal.window.to > death.time + IMPRECISION;
    let is_ready_since = node.object.is_some_and(|object| object.is_ready == Some(true))
        && check.cluster.state.snapshot > Some(death.time + Duration::MINUTE);
    if node.is_several() || is_ready_since || node.journals.iter().any(has_run_since) {
        return None;
    }
    let around = node.during(Window::at(death.time).widened(ONE_DEATH));
    let last = |kind: Kind| around.iter().rfind(|event| event.kind == kind);
    // `systemctl status` may give only a result, where the journal has the exit status.
    let exits = around.iter().filter(|event| event.kind == Kind::KubeletExited);
    let (fatal, exit) = (last(Kind::KubeletFatal), exits.max_by_key(|exit| exit.detail().len()));
    let restart =
        around.iter().rfind(|event| event.kind == Kind::UnitRestarting && event.part().name() == "kubelet");
    let (error, end) =
        (fatal.map_or("", |fatal| fatal.detail()), node.logged.map_or(death.time, |logged| logged.to));
    let draft = check
        .about_node(RULE.id, id, Window::new(fatal.unwrap_or(death).time, end))
        .summary(format!(
            "the kubelet on {} died and was still down at the end of the data",
            check.host(Some(id))
        ))
        .with(exit, |draft, exit| draft.say(format!("systemd reports its exit as: {}.", exit.detail())))
        .with(restart, |draft, restart| {
            let restarts = restart.figure as u64;
            draft.say(format!("systemd has restarted it {}.", times(restarts))).fact("restarts", restarts)
        })
        .quote("Its last error", error)
        .cite(fatal, "logged a fatal error")
        .cite(exit, "exited")
        .cite(restart, "systemd's restart count")
        .impairs(NodeFunction::PodSync)
        .needs(NodeFunction::Runtime, Fit::Onset)
        .unless_explained(fatal.or(exit).map(|event| event.line).into_iter().collect());
    Some(check.sign_with(draft, error).graded(State::Ongoing, Severity::Error))
}
