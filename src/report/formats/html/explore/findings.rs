//! Where findings stand in the chart. A folded finding is unfolded, so that each bar cites its own episode.

use itertools::Itertools;
use serde::{Deserialize, Serialize};

use super::item::{Handle, Item, Lane, Look, Topic};
use super::owners::{Owner, Owners};
use super::reboots::Interrupted;
use super::scope::{MOST_PODS_OF_FINDING, Scope};
use crate::model::{Severity, State, Subject, Window, short_name};
use crate::report::case::Cited;
use crate::report::documents::report::Citation;
use crate::rules::{Draft, Judgement, Proof};

/// These keep the page to a few megabytes.
pub const MOST_FINDINGS: usize = 400;
const MOST_EPISODES_OF_FINDING: usize = 200;
const MOST_MEMBERS: usize = 2000;

/// One finding of the report.
#[derive(Serialize, Deserialize)]
pub struct Placement<Line = Citation> {
    pub id: String,
    pub members: Vec<Member>,
    /// The timeline's pods that were running at a reboot which it cites.
    pub interrupted: Vec<usize>,
    pub steps: Vec<Step<Line>>,
}

/// One of the like cases that a finding folds, or else the finding itself. The filter matches each apart.
#[derive(Serialize, Deserialize)]
pub struct Member {
    pub summary: String,
    /// That of its bar comes first.
    pub lanes: Vec<Lane>,
    pub nodes: Vec<String>,
    /// What it is about that has no lane: pods, and the namespaces of other objects.
    pub others: Vec<Named>,
}

#[derive(Serialize, Deserialize)]
pub struct Named {
    namespace: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pod: Option<String>,
}

/// A line of evidence.
#[derive(Serialize, Deserialize)]
pub struct Step<Line = Citation> {
    pub line: Line,
    pub subject: String,
    pub note: String,
    /// Where its pin stands. None if it is of a pod or a node that the filters leave out.
    pub lane: Option<Lane>,
}

#[derive(Default)]
pub struct Placed {
    pub findings: Vec<Placement<Handle>>,
    pub episodes: Vec<Item<Handle>>,
    pub episodes_left_out: usize,
}

pub fn place(scope: &Scope<'_>, interrupted: &Interrupted) -> Placed {
    let (case, filter) = (scope.case, scope.filter);
    let all = case.judged.findings.iter().zip(case.ids());
    let (shown, hidden): (Vec<_>, Vec<_>) =
        all.partition(|(finding, _)| filter.has_finding(case.cluster, &finding.draft));
    let proofs = case.judged.findings.iter().flat_map(members).flat_map(|member| &member.evidence);
    let owners = Owners::find(case.cluster, proofs.map(|proof| proof.line));
    let placer = Placer { scope, owners, interrupted };
    let mut placed = Placed::default();
    for (rank, (finding, id)) in shown.into_iter().enumerate() {
        let has_card = rank < MOST_FINDINGS;
        let is_drawn = |member: &&Draft| (has_card && placer.is_chosen(member)) || placer.is_context(member);
        placed.add_episodes(&placer, members(finding).iter().filter(is_drawn), &id);
        placed.findings.extend(has_card.then(|| placer.placement(finding, id)));
    }
    for (finding, id) in hidden {
        placed.add_episodes(&placer, members(finding).iter().filter(|member| placer.is_context(member)), &id);
    }
    placed
}

fn members(finding: &Judgement) -> &[Draft] {
    if finding.folded.is_empty() { std::slice::from_ref(&finding.draft) } else { &finding.folded }
}

impl Placed {
    fn add_episodes<'d>(&mut self, placer: &Placer<'_>, members: impl Iterator<Item = &'d Draft>, id: &str) {
        let mut episodes = members.flat_map(|member| placer.episodes(member, id));
        self.episodes.extend(episodes.by_ref().take(MOST_EPISODES_OF_FINDING));
        self.episodes_left_out += episodes.count();
    }
}

impl Placement<Handle> {
    pub fn resolved(self, cited: &Cited<'_>) -> Placement {
        let step = |Step { line: (time, line), subject, note, lane }| {
            Some(Step { line: cited.cite(time, line)?, subject, note, lane })
        };
        let steps = self.steps.into_iter().filter_map(step).collect();
        Placement { id: self.id, members: self.members, interrupted: self.interrupted, steps }
    }
}

struct Placer<'s> {
    scope: &'s Scope<'s>,
    owners: Owners,
    interrupted: &'s Interrupted,
}

impl Placer<'_> {
    fn is_chosen(&self, member: &Draft) -> bool {
        self.scope.filter.has_finding(self.scope.case.cluster, member)
    }

    /// A node's trouble is drawn beside its pods, even where the filters hide its finding.
    fn is_context(&self, member: &Draft) -> bool {
        member.pods.is_empty()
            && member.nodes.iter().any(|node| self.scope.nodes.contains(node))
            && self.scope.filter.window().overlaps(member.window())
    }

    /// The lane of its bar. Every finding has one, also where its pod left no trace.
    fn home(&self, member: &Draft) -> Lane {
        let operator = member.stated("operator").and_then(|name| name.as_str());
        (operator.map(|name| Lane::Operator(name.to_owned())))
            .or_else(|| self.scope.subject_lane(member.pods.first()?))
            .unwrap_or_else(|| self.scope.topic_lane(member.node, Topic::Rule(member.rule.clone())))
    }

    fn episodes(&self, member: &Draft, id: &str) -> Vec<Item<Handle>> {
        let lane = self.home(member);
        let look = match (&lane, member.severity > Severity::Info) {
            (Lane::Pod(_), false) => return Vec::new(),
            (Lane::Pod(_), true) => Look::Finding,
            (_, true) => Look::Trouble,
            (_, false) => Look::Routine,
        };
        let episode = |window: &Window| {
            let item = Item::new(lane.clone(), look, *window, bar_name(member));
            let own = member
                .evidence
                .iter()
                .filter(|proof| item.holds(proof.time) && !self.is_foreign(member, proof));
            let first = own
                .min_by_key(|proof| (self.pin_lane(member, proof) != lane, proof.time.is_none(), proof.time));
            Item {
                detail: member.summary.clone(),
                is_open: member.state != State::Recovered && member.windows.last() == Some(window),
                finding: Some(id.to_owned()),
                line: first.map(|proof| (proof.time, proof.line)),
                ..item
            }
        };
        member.windows.iter().map(episode).collect()
    }

    /// Whether the line is known to be of another node than the member's.
    fn is_foreign(&self, member: &Draft, proof: &Proof) -> bool {
        let nodes =
            || self.owners.of(proof.line).iter().filter_map(|owner| owner.node(self.scope.case.cluster));
        member.node.is_some_and(|own| nodes().next().is_some() && nodes().all(|node| node != own))
    }

    fn placement(&self, finding: &Judgement, id: String) -> Placement<Handle> {
        let chosen = || members(finding).iter().filter(|member| self.is_chosen(member)).take(MOST_MEMBERS);
        let step = |proof: &Proof| {
            let is_same =
                |own: &Proof| (own.line, own.time, &own.who) == (proof.line, proof.time, &proof.who);
            let member = members(finding).iter().find(|member| member.evidence.iter().any(is_same));
            Step {
                line: (proof.time, proof.line),
                subject: proof.who.clone(),
                note: proof.note.clone(),
                lane: member
                    .filter(|member| self.is_chosen(member))
                    .map(|member| self.pin_lane(member, proof)),
            }
        };
        Placement {
            id,
            members: chosen().map(|member| self.member(member)).collect(),
            interrupted: chosen().flat_map(|member| self.interrupted(member)).unique().collect(),
            steps: finding.draft.evidence.iter().map(step).collect(),
        }
    }

    fn member(&self, member: &Draft) -> Member {
        let has_no_lane = |(index, pod): &(usize, &Subject)| {
            *index >= MOST_PODS_OF_FINDING || self.scope.subject_lane(pod).is_none()
        };
        let pods = member.pods.iter().enumerate().filter(has_no_lane);
        let pods =
            pods.map(|(_, pod)| self.scope.case.cluster.names_of(pod)).map(|(of, pod)| (of, Some(pod)));
        let others = pods.chain(member.namespaces().map(|namespace| (namespace, None))).unique();
        Member {
            summary: member.summary.clone(),
            lanes: self.lanes(member),
            nodes: member.nodes.iter().map(|node| self.scope.node_name(*node)).collect(),
            others: others
                .map(|(of, pod)| Named { namespace: of.to_owned(), pod: pod.map(str::to_owned) })
                .collect(),
        }
    }

    /// A finding that has pods of its own may cite a boot too, and is not about the node's other pods.
    fn interrupted(&self, member: &Draft) -> impl Iterator<Item = usize> {
        let proofs = member.evidence.iter().filter(|_| member.pods.is_empty());
        proofs.filter_map(|proof| self.interrupted.pods.get(&proof.line)).flatten().copied()
    }

    /// Its own lane, its pods', and that of the rollout that its subject is part of.
    fn lanes(&self, member: &Draft) -> Vec<Lane> {
        let (scope, cluster) = (self.scope, self.scope.case.cluster);
        let namespace = member.pods.first().map(|subject| cluster.names_of(subject).0);
        let rollout = cluster.rollouts.iter().find(|rollout| {
            (Some(rollout.operand.namespace()), Some(rollout.node)) == (namespace, member.node)
                && !rollout.installers.is_empty()
        });
        let pods = member.pods.iter().take(MOST_PODS_OF_FINDING).filter_map(|pod| scope.subject_lane(pod));
        [self.home(member)]
            .into_iter()
            .chain(pods)
            .chain(self.interrupted(member).map(Lane::Pod))
            .chain(rollout.map(|rollout| scope.rollout_lane(rollout)))
            .collect()
    }

    fn pin_lane(&self, member: &Draft, proof: &Proof) -> Lane {
        let (scope, cluster) = (self.scope, self.scope.case.cluster);
        let owners = self.owners.of(proof.line);
        let owner_lane = |owner: &Owner| match *owner {
            Owner::Pod(id) if member.pods.contains(&Subject::Life(id)) => scope.pod_lane(id),
            _ => None,
        };
        let other_lane = |owner: &Owner| match *owner {
            Owner::Rollout(index) => Some(scope.rollout_lane(cluster.rollouts.get(index)?)),
            _ if owner.node(cluster) == member.node && member.pods.is_empty() => None,
            Owner::Pod(id) => {
                scope.pod_lane(id).or_else(|| Some(Lane::Node(scope.node_name(owner.node(cluster)?))))
            }
            Owner::Node(id) => Some(Lane::Node(scope.node_name(id))),
        };
        (owners.iter().find_map(owner_lane))
            .or_else(|| self.named_pod_lane(member, proof))
            .or_else(|| {
                other_lane(owners.first().filter(|_| owners.len() == 1 || self.is_foreign(member, proof))?)
            })
            .unwrap_or_else(|| self.home(member))
    }

    /// For a line that is no event, such as a container's last error: the one pod of the member with that name.
    fn named_pod_lane(&self, member: &Draft, proof: &Proof) -> Option<Lane> {
        let cluster = self.scope.case.cluster;
        let mut named = member.pods.iter().filter(|subject| {
            let Subject::Life(id) = subject else { return false };
            let pod = cluster.pod(*id);
            short_name(pod.name, cluster.node_name(pod.node).unwrap_or_default()) == proof.who
        });
        let only = named.next().filter(|_| named.next().is_none() && !self.is_foreign(member, proof))?;
        self.scope.subject_lane(only)
    }
}

/// An operator's bar is named for its conditions, and any other for its rule.
fn bar_name(member: &Draft) -> String {
    match member.stated("conditions").and_then(|conditions| conditions.as_array()) {
        Some(conditions) => {
            conditions.iter().filter_map(|name| name.as_str()).collect::<Vec<_>>().join(" or ")
        }
        None => member.rule.clone(),
    }
}
