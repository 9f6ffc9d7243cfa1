use std::collections::BTreeSet;

use crate::model::{Duration, Kind, NodeFunction, NodeId, Severity, Stall, State, Window, list};
use crate::rules::causes::claims::Fit;
use crate::rules::check::Check;
use crate::rules::draft::Draft;
use crate::rules::episode::{Episode, episodes};
use crate::rules::requires::Requires;
use crate::rules::rule::{Causes, Rule};

pub static RULE: Rule = Rule {
    id: "kernel-stalled",
    title: "A node's kernel reports a hang or a crash",
    meaning: "A task has been in uninterruptible sleep (state D) for two minutes or more, a CPU is locked up, or the kernel hit a bug. Such a task cannot be killed, and container runtime calls that wait for it time out.",
    usual_causes: "Storage that is not responding; a virtual machine that gets no CPU time from its host; a driver bug.",
    look_alikes: "The kernel reports only the first ten hung tasks after a boot, so the hang may continue after the messages stop.",
    next: "Read the call trace after the cited line, which shows what the task is waiting for.",
    facts: &["seconds", "tasks", "error"],
    causes: Causes::Own(&["hung-task", "lockup", "crash"]),
    resembles: None,
    requires: Requires::KernelLog,
    check,
};

/// The kernel looks for hung tasks every two minutes.
const SILENCE: Duration = Duration::mins(5);

/// Each stall with its cause, and what the node's kernel did.
const STALLS: [(Stall, &str, &str); 3] = [
    (Stall::HungTask, "hung-task", "had hung tasks"),
    (Stall::Lockup, "lockup", "had a CPU lockup"),
    (Stall::Crash, "crash", "hit a kernel bug"),
];

fn check(check: &Check<'_>) -> Vec<Draft> {
    let mut drafts = Vec::new();
    for (id, node) in check.cluster.each_node() {
        for (stall, cause, what) in STALLS {
            let spells = episodes(node.all(|kind| kind == Kind::KernelStalled(stall)), SILENCE);
            drafts.extend(spells.iter().map(|spell| report(check, id, spell, what).cause(cause)));
        }
    }
    drafts
}

fn report(check: &Check<'_>, id: NodeId, spell: &Episode<'_>, what: &str) -> Draft {
    let first = spell.first();
    let window = Window::new(spell.window.from - Duration::from_seconds(first.figure), spell.window.to);
    let tasks: BTreeSet<&str> =
        spell.events.iter().map(|event| event.part().name()).filter(|name| !name.is_empty()).collect();
    let draft =
        Draft { windows: vec![window], ..spell.draft(check, RULE.id, id, "the kernel reported it").0 }
            .summary(format!("{} {what}{}", check.host(Some(id)), window.for_how_long()))
            .say_if(!tasks.is_empty(), format!("The kernel's messages mention {}.", list(&tasks, 5)))
            .quote("The kernel says", first.detail())
            .fact("seconds", window.length().seconds())
            .fact("tasks", tasks.len())
            .needs(NodeFunction::Disk, Fit::Within(SILENCE))
            .needs(NodeFunction::Shares, Fit::Within(SILENCE))
            .impairs(NodeFunction::Machine);
    let is_lasting = window.length() >= check.thresholds.lasting
        && check.lasts_to_end(window.to, SILENCE) == State::Ongoing;
    let draft = check.grade_harm(draft, if is_lasting { State::Ongoing } else { State::Unknown });
    // No boot and no upgrade makes a crash routine.
    check.unless_history(
        draft
            .when(first.kind == Kind::KernelStalled(Stall::Crash), |draft| draft.at_least(Severity::Warning)),
    )
}
