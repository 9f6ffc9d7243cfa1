use std::collections::BTreeSet;

use crate::model::{DiskFault, Duration, Kind, NodeFunction, NodeId, Severity, State, count, list};
use crate::rules::check::Check;
use crate::rules::draft::Draft;
use crate::rules::episode::{Episode, episodes};
use crate::rules::requires::Requires;
use crate::rules::rule::{Causes, Rule};
use crate::timeline::occurrences;

pub static RULE: Rule = Rule {
    id: "disk-failing",
    title: "A node's disk or file system is failing",
    meaning: "The kernel reports I/O errors, timeouts or corruption on a block device or a file system, or an NFS server that is not responding. Anything that uses it hangs or fails, including the container runtime.",
    usual_causes: "A failing disk; a lost path to network storage; a volume that was detached while it was mounted.",
    look_alikes: "Errors from empty floppy and CD drives and from loop devices are not reported. One short burst, such as when a volume is detached or a path fails over, is routine.",
    next: "See what the device is used for with `oc debug node/<node> -- chroot /host lsblk`, and check the storage behind it and the paths to it.",
    facts: &["device", "errors", "seconds", "error"],
    causes: Causes::NONE,
    resembles: None,
    requires: Requires::KernelLog,
    check,
};

/// A request can take three minutes to time out, and is tried again.
const SILENCE: Duration = Duration::mins(10);

fn check(check: &Check<'_>) -> Vec<Draft> {
    let mut drafts = Vec::new();
    for (id, node) in check.cluster.each_node() {
        for is_remote in [false, true] {
            let is_wanted = |kind: Kind| matches!(kind, Kind::DiskError(fault) if (fault == DiskFault::Remote) == is_remote);
            drafts
                .extend(episodes(node.all(is_wanted), SILENCE).iter().map(|spell| report(check, id, spell)));
        }
    }
    drafts
}

fn report(check: &Check<'_>, id: NodeId, spell: &Episode<'_>) -> Draft {
    let (first, errors) = (spell.first(), occurrences(spell.events.iter().copied()));
    let devices: BTreeSet<&str> = spell.events.iter().map(|event| event.part().name()).collect();
    let (draft, _) = spell.draft(check, RULE.id, id, "the device reported an error");
    let (host, names, length) = (check.host(Some(id)), list(&devices, 3), spell.window.for_how_long());
    let is_remote = first.kind == Kind::DiskError(DiskFault::Remote);
    let shutdown =
        spell.events.iter().copied().find(|event| event.kind == Kind::DiskError(DiskFault::Shutdown));
    let draft = draft
        .summary(match is_remote {
            true => format!("the NFS server {names} did not respond to {host}{length}"),
            false => format!("device {names} on {host} failed{length}"),
        })
        .say(format!("The kernel logged {}.", count(errors, "error")))
        .quote("The first error", first.detail())
        .with(shutdown.filter(|event| event.line != first.line), |draft, event| {
            draft.quote("Then", event.detail()).cite(event, "its file system shut down")
        })
        .fact("device", first.part().name())
        .fact("errors", errors)
        .repeats(errors)
        .when(!is_remote, |draft| draft.impairs(NodeFunction::Disk));
    let draft = draft.when(is_remote, |draft| draft.impairs(NodeFunction::Shares));
    let state = match check.lasts_to_end(spell.window.to, SILENCE) {
        State::Recovered => State::Unknown,
        state => state,
    };
    let is_burst = spell.window.length() < check.thresholds.brief && check.cluster.state.snapshot.is_some();
    check.unless_history(if shutdown.is_some() {
        check.grade_harm(draft, State::Unknown).at_least(Severity::Warning)
    } else if is_burst {
        draft.graded(State::Unknown, Severity::Info)
    } else {
        check.grade_by_length(draft, state)
    })
}
