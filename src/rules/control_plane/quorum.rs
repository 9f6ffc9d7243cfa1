//! Whether etcd had its quorum during an outage, by the operator's count and the members that were stopped.

use crate::model::{Duration, Kind, NodeId, Operand, Time, Window, list};
use crate::rules::check::Check;
use crate::rules::draft::Draft;
use crate::timeline::{Event, Mark};

/// The operator's health check waits half a minute for each member, so its count is that much behind.
const COUNT_LAG: Duration = Duration::mins(2);
/// Calls fail within this time of a member's stop, once its connections have closed.
const STOP_TO_FAILURE: Duration = Duration::MINUTE;

pub struct Quorum<'c> {
    stopped: Vec<(NodeId, Mark)>,
    count: Option<&'c Event<'c>>,
    /// How many members were up, and how many etcd counted.
    members: Option<(usize, usize)>,
}

impl<'c> Quorum<'c> {
    pub fn at(check: &Check<'c>, began: Time) -> Quorum<'c> {
        let stopped = stopped_members(check, Window::new(began - STOP_TO_FAILURE, began));
        let counts = check
            .cluster
            .notes
            .iter()
            .map(|note| &note.event)
            .filter(|event| matches!(event.kind, Kind::EtcdMembers { .. }));
        let count = counts
            .filter(|event| event.window().widened(COUNT_LAG).contains(began))
            .min_by_key(|event| event.time.distance(began));
        let members = count.and_then(|count| {
            let Kind::EtcdMembers { available, total } = count.kind else { return None };
            let uncounted =
                stopped.iter().filter(|(node, _)| !count.detail().contains(check.host(Some(*node)))).count();
            Some((usize::from(available).saturating_sub(uncounted), total.into()))
        });
        Quorum { stopped, count, members }
    }

    pub fn was_lost(&self) -> bool {
        self.members.is_some_and(|(up, total)| up * 2 <= total)
    }

    pub fn tell(&self, check: &Check<'_>, draft: Draft) -> Draft {
        let hosts = list(self.stopped.iter().map(|(node, _)| check.host(Some(*node))), 3);
        let draft =
            draft.say_if(!hosts.is_empty(), format!("The etcd member on {hosts} had just been stopped."));
        let draft = draft.with(
            self.members.zip(self.count).filter(|_| self.was_lost()),
            |draft, ((up, total), count)| {
                let lost = format!(
                    "etcd had lost its quorum: {up} of {total} members were up, and it needs {}.",
                    total / 2 + 1
                );
                let is_miscounted =
                    matches!(count.kind, Kind::EtcdMembers { available, .. } if usize::from(available) > up);
                Draft { detail: [vec![lost], draft.detail].concat(), ..draft }
                    .say_if(
                        is_miscounted,
                        "The etcd operator's own count still includes the member that was stopped.",
                    )
                    .quote("The etcd operator says", count.detail())
                    .beside("etcd operator", count.mark(), format!("reports {total} members"))
            },
        );
        self.stopped.iter().fold(draft, |draft, (node, stop)| {
            draft.beside(check.host(Some(*node)), *stop, "its etcd member was stopped")
        })
    }
}

fn stopped_members(check: &Check<'_>, within: Window) -> Vec<(NodeId, Mark)> {
    let members = check.cluster.rollouts.iter().filter(|rollout| rollout.operand == Operand::Etcd);
    let stop = |rollout: &crate::timeline::Rollout<'_>| {
        let runs = rollout.static_pods.iter().flat_map(|pod| &check.cluster.pod(*pod).runs);
        let stops = runs.filter(|run| run.name == "etcd").filter_map(|run| run.signal);
        Some((rollout.node, stops.filter(|stop| within.contains(stop.time)).max_by_key(|stop| stop.time)?))
    };
    members.filter_map(stop).collect()
}
