use super::trouble::{each_episode, halted_kubelet_explains};
use crate::parse::Kind;
use crate::rules::{Check, Draft, Leads, Needs, Rule};
use crate::time::{Duration, Window};
use crate::words::{count, list};

pub static RULE: Rule = Rule {
    id: "pleg-unhealthy",
    title: "The kubelet has not been able to list containers for three minutes",
    meaning: "The pod lifecycle event generator (PLEG) lists all containers once a second. When one pass takes over three minutes, the kubelet stops syncing pods and the node goes not ready.",
    usual_causes: "Runtime calls that hang on a stuck mount, a hung CNI plugin or a starved disk; far too many dead containers; a runtime that is down.",
    look_alikes: "\"pleg has yet to be successful\" is said by every kubelet as it starts, and is ignored.",
    next: "Find the runtime call that timed out first, and the pod that it was for. Check the node's load and disk latency.",
    facts: &["seconds", "timed_out_calls"],
    causes: &[],
    resembles: None,
    needs: Needs::Journals,
    check,
    leads: Leads::OnNode(halted_kubelet_explains),
};

/// The kubelet complains only once PLEG has been stuck this long.
const PATIENCE: Duration = Duration::mins(3);

/// The time in `pleg was last seen active 1h3m0.5s ago`.
fn stuck_for(complaint: &str) -> Option<Duration> {
    let written = complaint.split_once("active ")?.1.split_once(" ago")?.0;
    let seconds = written.split_inclusive(['h', 'm', 's']).map(|part| {
        let in_unit =
            |(unit, seconds): (char, f64)| Some(part.strip_suffix(unit)?.parse::<f64>().ok()? * seconds);
        [('h', 3600.0), ('m', 60.0), ('s', 1.0)].into_iter().find_map(in_unit)
    });
    // Old kubelets count from the year 1 until the first pass.
    seconds
        .sum::<Option<f64>>()
        .map(Duration::from_seconds)
        .filter(|stuck| (PATIENCE..Duration::mins(365 * 24 * 60)).contains(stuck))
}

fn check(check: &Check<'_>) -> Vec<Draft> {
    each_episode(
        check,
        |kind| kind == Kind::PlegUnhealthy,
        |id, node, episode| {
            let stuck = stuck_for(episode.first().detail).unwrap_or(PATIENCE);
            let window = Window::new(episode.window.from - stuck, episode.window.to);
            let timeouts: Vec<_> =
                node.during(window).iter().filter(|event| event.kind == Kind::RuntimeTimeout).collect();
            let calls: std::collections::BTreeSet<&str> = timeouts.iter().map(|event| event.part).collect();
            let total: u64 = timeouts.iter().map(|event| u64::from(event.count)).sum();
            let (draft, state) = episode.draft(check, &RULE, id, "PLEG has not finished a pass for 3 min");
            let draft = Draft { windows: vec![window], ..draft }
                .summary(format!(
                    "the kubelet on {} could not list its containers for {}",
                    check.host(Some(id)),
                    window.length()
                ))
                .fact("seconds", window.length().seconds())
                .fact("timed_out_calls", total)
                .say_if(
                    total > 0,
                    format!(
                        "Meanwhile {} to the runtime timed out: {}.",
                        count(total, "call"),
                        list(calls, 3)
                    ),
                )
                .say("It starts and stops no pod while this lasts.")
                .cite(timeouts.first().copied(), "a runtime call timed out");
            Some(check.grade_harm(draft, state))
        },
    )
}
