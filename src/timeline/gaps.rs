//! What could not be seen, how to get it, and whether health can be shown without it.

use std::collections::BTreeSet;

use super::machines::node::Node;
use super::missing;
use super::state::ClusterState;
use crate::model::{Duration, Kind, Loss, PodObject, Problem, Role, count, list};
use crate::parse::{File, Parsed};

/// Nothing is called stuck in less time, so a shorter journal shows no health.
const SHORTEST_PROOF: Duration = Duration::mins(5);
const LISTED: usize = 3;

#[derive(Clone, Debug)]
pub struct Gap {
    pub what: String,
    pub remedy: String,
    /// Nothing stands in for it.
    pub prevents_clear: bool,
}

pub struct Survey<'s, 'a> {
    pub parsed: &'a Parsed,
    pub state: &'s ClusterState<'a>,
    pub nodes: &'s [Node<'a>],
}

impl Survey<'_, '_> {
    /// Those that prevent an all-clear come first.
    pub fn gaps(&self) -> Vec<Gap> {
        let questions = [
            Self::damaged,
            Self::empty,
            Self::not_understood,
            Self::cut_early,
            Self::suppressed,
            Self::skipped,
            Self::withheld,
            Self::undated,
            Self::unwatched,
            Self::too_little,
            Self::lacking,
            Self::no_objects,
        ];
        let mut gaps: Vec<Gap> = questions.iter().filter_map(|question| question(self)).collect();
        gaps.sort_by_key(|gap| !gap.prevents_clear);
        gaps
    }

    fn has_pods(&self) -> bool {
        let is_whole =
            |pod: &PodObject| self.parsed.file(self.parsed.text.position(pod.name.line).0).stats.pasted == 0;
        self.parsed.extras.objects.pods.iter().any(is_whole)
    }

    fn is_watched(&self, name: &str) -> bool {
        self.nodes.iter().any(|node| node.name == name && !node.watched.is_empty())
    }

    fn problems(&self, wanted: impl Fn(&Problem) -> bool) -> impl Iterator<Item = &str> {
        self.parsed
            .problems
            .iter()
            .filter(move |problem| wanted(problem))
            .map(|problem| problem.path.as_str())
    }

    fn files(&self, wanted: impl Fn(&File) -> bool) -> impl Iterator<Item = &str> {
        self.parsed.files.iter().filter(move |file| wanted(file)).map(|file| file.member.path.as_str())
    }

    fn damaged(&self) -> Option<Gap> {
        let paths = named(self.problems(|problem| problem.loss.is_damage()).chain(self.files(is_garbled)))?;
        Some(blocking(format!("{paths} could not be read completely"), "Download or gather it again."))
    }

    fn empty(&self) -> Option<Gap> {
        let is_alone = |node: Option<&str>| node.is_none_or(|node| !self.is_watched(node));
        let empty = self.problems(|problem| problem.loss == Loss::Empty && is_alone(problem.node.as_deref()));
        let silent = self.files(|file| {
            is_silent(file) && is_alone(file.member.machine.as_ref().map(|folder| folder.name.as_str()))
        });
        Some(blocking(
            format!("Nothing could be read in {}", named(empty.chain(silent))?),
            "Gather it again.",
        ))
    }

    fn withheld(&self) -> Option<Gap> {
        let paths = named(self.problems(|problem| problem.loss == Loss::Withheld))?;
        let gap =
            blocking(format!("CI withheld {paths}"), "Run the job again, or gather from a live cluster.");
        Some(Gap { prevents_clear: !self.has_pods() || self.parsed.extras.conditions.is_empty(), ..gap })
    }

    /// Without it, what has long been stuck looks as if it had only just begun.
    fn undated(&self) -> Option<Gap> {
        let paths = named(self.files(|file| file.member.role == Role::Timestamp))
            .filter(|_| self.state.gathered_at.is_none())?;
        Some(blocking(
            format!("{paths} does not say when the must-gather was taken"),
            "Download or gather it again.",
        ))
    }

    fn not_understood(&self) -> Option<Gap> {
        Some(blocking(
            format!("Most lines about pods in {} were not understood", named(self.files(is_mostly_unread))?),
            "Provide the journal exactly as journalctl printed it, with nothing cut off. If you already did, a newer mustread may understand it.",
        ))
    }

    fn cut_early(&self) -> Option<Gap> {
        let is_short = |node: &&Node<'_>| {
            self.state
                .gathered_at
                .zip(node.watched.last())
                .is_some_and(|(gathered, last)| gathered - last.to > LONGEST_SILENCE)
        };
        let what = match named(self.files(|file| {
            (file.member.is_promised || file.member.container_log().is_some()) && file.stats.ends_mid_line
        })) {
            Some(paths) => format!("{paths} may be truncated: the last line is incomplete"),
            None => format!(
                "The journal of {} ends long before the must-gather was taken",
                hosts(self.nodes.iter().filter(is_short))?
            ),
        };
        Some(blocking(
            what,
            "Gather it again. `oc adm node-logs` stops after 30 s, so narrow it with `--since`.",
        ))
    }

    fn skipped(&self) -> Option<Gap> {
        let paths = named(self.problems(|problem| problem.loss == Loss::Skipped))?;
        let gap = blocking(
            format!("{paths} may hold evidence, but could not be used"),
            "Pass it as a separate input, in plain text.",
        );
        Some(Gap { prevents_clear: !self.has_pods(), ..gap })
    }

    fn suppressed(&self) -> Option<Gap> {
        let lost = || self.nodes.iter().flat_map(|node| node.all(|kind| kind == Kind::LinesSuppressed));
        let nodes = hosts(
            self.nodes.iter().filter(|node| node.all(|kind| kind == Kind::LinesSuppressed).next().is_some()),
        )?;
        let units: BTreeSet<&str> = lost().map(|event| event.part().name()).collect();
        let lines = count(lost().map(|event| event.figure).sum::<f64>() as u64, "line");
        let gap = blocking(
            format!("journald on {nodes} dropped {lines} from {}", list(&units, LISTED)),
            "Raise RateLimitBurst in journald.conf, or lower the unit's verbosity.",
        );
        Some(Gap {
            prevents_clear: !self.has_pods() && (units.contains("kubelet") || units.contains("crio")),
            ..gap
        })
    }

    fn unwatched(&self) -> Option<Gap> {
        let nodes = hosts(self.nodes.iter().filter(|node| node.watched.is_empty()))?;
        let known = if self.has_pods() { ", so the pods there are known only from API objects" } else { "" };
        let gap = blocking(
            format!("There is no kubelet journal for {nodes}{known}"),
            "Get one with `oc adm node-logs NODE -u kubelet -u crio`.",
        );
        Some(Gap { prevents_clear: !self.has_pods(), ..gap })
    }

    fn too_little(&self) -> Option<Gap> {
        let has_lives = self.parsed.files.iter().any(|file| file.stats.lifecycle_read > 0);
        let is_long = |node: &Node<'_>| node.watched.iter().any(|window| window.length() >= SHORTEST_PROOF);
        let what = match () {
            _ if self.has_pods() => return None,
            _ if self.parsed.has_pastes() => "Pasted output shows only what someone chose to paste",
            _ if self.nodes.iter().any(|node| node.is_excerpt) => {
                "The log lines are mixed with other text and may be only an excerpt"
            }
            _ if !has_lives => "The input has no Pod object and no log line about a pod's lifecycle",
            _ if !self.nodes.iter().any(is_long) => "The journal covers less than five minutes",
            _ => return None,
        };
        Some(blocking(
            format!("{what}, which is not enough to show that the cluster is healthy"),
            "Provide a complete journal, or the output of `oc adm must-gather`.",
        ))
    }

    fn lacking(&self) -> Option<Gap> {
        let parts = Some(missing::parts(self.parsed)).filter(|parts| !parts.is_empty())?;
        Some(blocking(
            format!("The must-gather is missing {}", list(parts, LISTED)),
            "Run `oc adm must-gather` again, and let it finish.",
        ))
    }

    fn no_objects(&self) -> Option<Gap> {
        let has_operators = !self.parsed.extras.conditions.is_empty();
        let has_some_pods = !self.parsed.extras.objects.pods.is_empty();
        let (what, kinds) = match (self.has_pods(), has_operators) {
            (true, true) => return None,
            (false, true) if has_some_pods => ("Only the pods that were pasted are known", "pods,events -A"),
            (false, false) if has_some_pods => (
                "Only the pasted pods are known, and the input has no ClusterOperators",
                "pods,events,clusteroperators -A",
            ),
            (true, false) => {
                ("The input has no ClusterOperators, so their health is unknown", "clusteroperators")
            }
            (false, true) => (
                "The input has no Pod objects, so pods that appear in no journal are unknown",
                "pods,events -A",
            ),
            (false, false) => (
                "The input has no Pods or ClusterOperators, so unscheduled pods and operator health are unknown",
                "pods,events,clusteroperators -A",
            ),
        };
        Some(Gap {
            prevents_clear: false,
            ..blocking(what.to_owned(), &format!("Add the output of `oc get {kinds} -o yaml`."))
        })
    }
}

fn blocking(what: String, remedy: &str) -> Gap {
    Gap { what: what + ".", remedy: remedy.to_owned(), prevents_clear: true }
}

/// Each path by its last folder and its name. The notes have it whole.
fn named<'p>(paths: impl Iterator<Item = &'p str>) -> Option<String> {
    let short = |path: &'p str| path.rmatch_indices('/').nth(1).map_or(path, |(at, _)| &path[at + 1..]);
    let paths: BTreeSet<&str> = paths.collect();
    (!paths.is_empty()).then(|| list(paths.into_iter().map(short), LISTED))
}

fn hosts<'n, 'a: 'n>(nodes: impl Iterator<Item = &'n Node<'a>>) -> Option<String> {
    let names = nodes.map(|node| if node.name.is_empty() { "an unnamed node" } else { node.name.as_str() });
    Some(list(names, LISTED)).filter(|names| !names.is_empty())
}

/// In a paste, such bytes may be anything.
pub fn is_garbled(file: &File) -> bool {
    file.member.is_promised && file.stats.garbled > 0
}

fn is_silent(file: &File) -> bool {
    file.member.is_promised && file.member.role == Role::Journal && file.stats.entries == 0
}

pub fn is_mostly_unread(file: &File) -> bool {
    let stats = &file.stats;
    stats.lifecycle_unread + stats.damaged > stats.lifecycle_read
        || (stats.lifecycle_read == 0 && stats.pod_lines_unread >= 5)
}

/// A kubelet's journal that ends longer than this before the gather was cut.
pub const LONGEST_SILENCE: Duration = Duration::mins(15);
