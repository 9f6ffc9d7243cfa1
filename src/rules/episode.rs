//! A complaint that is repeated for as long as something is wrong.

use crate::model::{Duration, Kind, NodeId, State, Window};
use crate::rules::{Check, Draft};
use crate::timeline::{Event, Node};

/// The kubelet repeats these within seconds, so a silence this long ends an episode.
pub const SILENCE: Duration = Duration::mins(2);

/// A later complaint shows more than the first only if it is this much later.
const WORTH_CITING: Duration = Duration::secs(10);

/// A run of complaints.
pub struct Episode<'c> {
    pub window: Window,
    pub events: Vec<&'c Event<'c>>,
}

pub fn episodes<'c>(events: impl Iterator<Item = &'c Event<'c>>, silence: Duration) -> Vec<Episode<'c>> {
    let mut episodes: Vec<Episode<'c>> = Vec::new();
    for event in events {
        match episodes.last_mut().filter(|episode| event.time - episode.window.to <= silence) {
            Some(episode) => {
                episode.window = episode.window.union(event.window());
                episode.events.push(event);
            }
            None => episodes.push(Episode { window: event.window(), events: vec![event] }),
        }
    }
    episodes
}

impl<'c> Episode<'c> {
    pub fn first(&self) -> &'c Event<'c> {
        self.events[0]
    }

    /// A finding that cites the first complaint and the last, not yet graded.
    pub fn draft(&self, check: &Check<'_>, rule: &str, node: NodeId, note: &str) -> (Draft, State) {
        let draft = check
            .about_node(rule, node, self.window)
            .fact("seconds", self.window.length().seconds())
            .cite(self.first(), note);
        let last = self.events[1..].last().filter(|last| last.time - self.window.from > WORTH_CITING);
        (
            draft.cite(last.copied(), "still happening"),
            check.repeats_to_end(Some(node), self.window.to, SILENCE),
        )
    }
}

/// Runs `judge` on each episode of each node.
pub fn each_episode<'c>(
    check: &Check<'c>,
    wanted: fn(Kind) -> bool,
    judge: impl Fn(NodeId, &'c Node<'c>, &Episode<'c>) -> Option<Draft>,
) -> Vec<Draft> {
    let of_node = |(id, node): (NodeId, &'c Node<'c>)| {
        episodes(node.all(wanted), SILENCE)
            .iter()
            .filter_map(|episode| judge(id, node, episode))
            .collect::<Vec<_>>()
    };
    check.cluster.each_node().flat_map(of_node).collect()
}
