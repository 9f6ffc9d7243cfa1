use crate::model::{Duration, Kind, NodeFunction, NodeId, Rebooter, Severity, State, Window};
use crate::rules::causes::claims::Fit;
use crate::rules::check::Check;
use crate::rules::draft::Draft;
use crate::rules::requires::Requires;
use crate::rules::rule::{Causes, Rule};
use crate::timeline::{Ending, Node, Reboot, reboots};

pub static RULE: Rule = Rule {
    id: "node-rebooted",
    title: "A node rebooted",
    meaning: "The node rebooted, and every container on it restarted. This is a problem if the reboot was not requested: the journal stops with no shutdown, or a program found on startup that it had not been stopped cleanly.",
    usual_causes: "A kernel panic, a watchdog, a loss of power, or a reset by the hypervisor or by fencing.",
    look_alikes: "A reboot to apply a MachineConfig, or after a clean shutdown, is routine. The restarts that follow are listed under it.",
    next: "Read the end of the previous boot's journal with `oc adm node-logs <node> --boot=-1 --tail=200`, and check the machine's console and management log.",
    facts: &["seconds"],
    causes: Causes::Own(&["unclean", "unexplained", "machine-config", "shutdown"]),
    resembles: None,
    requires: Requires::JournalsOrObjects,
    check,
};

/// The node controller marks a silent node as not ready within this time.
const NOTICED: Duration = Duration::mins(15);

fn check(check: &Check<'_>) -> Vec<Draft> {
    let nodes = check.cluster.each_node().filter(|(_, node)| !node.is_several());
    nodes
        .flat_map(|(id, node)| reboots(node).into_iter().map(move |reboot| report(check, id, node, &reboot)))
        .collect()
}

fn report(check: &Check<'_>, id: NodeId, node: &Node<'_>, reboot: &Reboot<'_, '_>) -> Draft {
    let (booted, host) = (reboot.boot.time, check.host(Some(id)));
    let went_dark = node
        .during(Window::new(booted - NOTICED, booted))
        .iter()
        .rfind(|event| matches!(event.kind, Kind::NodeNotReady(_)));
    let asked = reboot.request().map(|request| request.time);
    let window = Window::new(
        asked.or(reboot.last_seen).or(went_dark.map(|event| event.time)).unwrap_or(booted),
        booted,
    );
    let draft = check
        .about_node(RULE.id, id, window)
        .fact("seconds", window.length().seconds())
        .cite(reboot.boot, "booted")
        .with(reboot.last_seen, |draft, last| {
            draft.say(format!("The kubelet's last log line was {} before the boot.", booted - last))
        })
        .impairs(NodeFunction::Machine);
    // Whoever chose where the journal begins has left the boot out.
    let is_before_journal =
        node.watched.first().is_some_and(|watched| booted + Duration::MINUTE < watched.from);
    check.unless_history(match reboot.ending {
        Ending::Asked(who, request) => {
            let (cause, why) = match who {
                Rebooter::MachineConfig => ("machine-config", "to apply a MachineConfig"),
                Rebooter::Shutdown => ("shutdown", "after a clean shutdown"),
            };
            draft.cause(cause).summary(format!("{host} rebooted {why}")).cite(request, "told to shut down")
        }
        Ending::Unclean(found) => draft
            .cause("unclean")
            .summary(format!("{host} rebooted without a clean shutdown"))
            .say("No log line shows that the reboot was requested.")
            .cite(found, "found that it had not been stopped cleanly")
            .inferred_if(found.is_none())
            .needs(NodeFunction::Machine, Fit::OVERLAP)
            .graded(State::Recovered, Severity::Warning),
        Ending::Unseen => draft
            .cause("unexplained")
            .summary(format!("{host} rebooted for an unknown reason"))
            .say("No machine-config Event requested the reboot, and no journal shows how the node went down.")
            .when(!check.is_routine(window, None) && !is_before_journal, |draft| {
                draft.at_least(Severity::Warning)
            }),
    })
}
