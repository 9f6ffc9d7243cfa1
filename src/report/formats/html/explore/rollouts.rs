//! Which revision of each static pod was on each node, and which installer put it there.

use serde::{Deserialize, Serialize};

use super::item::{Handle, Item, Lane, Look};
use super::scope::Scope;
use crate::model::{Time, Window};
use crate::timeline::{InstallerOutcome, InstallerRun, Mark, Rollout};

/// An arrow from an installer to the revision that it wrote.
#[derive(Serialize, Deserialize)]
pub struct Write {
    pub time: Time,
    pub installer: Lane,
    pub rollout: Lane,
    pub is_out_of_order: bool,
}

/// A revision's start.
struct Installed<'r> {
    mark: Mark,
    installer: &'r InstallerRun,
    /// The newer revision that it replaced.
    replaced: Option<u32>,
}

/// A rollout with one chosen installer is drawn whole, or else its revision would seem to outlast the next.
pub fn items(scope: &Scope<'_>) -> (Vec<Item<Handle>>, Vec<Write>) {
    let (cluster, filter) = (scope.case.cluster, scope.filter);
    let is_chosen = |rollout: &&Rollout<'_>| {
        filter.has_node(Some(rollout.node))
            && rollout.installers.iter().any(|run| filter.names_pod(run.pod, cluster.pod(run.pod)))
    };
    let (mut items, mut writes) = (Vec::new(), Vec::new());
    for rollout in cluster.rollouts.iter().filter(is_chosen) {
        let (lane, revisions) = (scope.rollout_lane(rollout), installed(scope, rollout));
        for (index, revision) in revisions.iter().enumerate() {
            items.push(bar(scope, &lane, revision, revisions.get(index + 1)));
            writes.extend(scope.pod_lane(revision.installer.pod).map(|installer| Write {
                time: revision.mark.time,
                installer,
                rollout: lane.clone(),
                is_out_of_order: revision.replaced.is_some(),
            }));
        }
        items.extend(rollout.installers.iter().filter_map(|installer| failure(scope, &lane, installer)));
    }
    (items, writes)
}

/// Each revision starts at its installer's write, or else at its end.
fn installed<'r>(scope: &Scope<'_>, rollout: &'r Rollout<'_>) -> Vec<Installed<'r>> {
    let revision = |(installer, newer): (&'r InstallerRun, Option<&InstallerRun>)| {
        let outcome = installer.outcome(scope.case.cluster.pod(installer.pod));
        let mark = installer.finished().or(installer.start)?;
        matches!(outcome, InstallerOutcome::Wrote | InstallerOutcome::Ran).then(|| Installed {
            mark,
            installer,
            replaced: newer.map(|newer| newer.revision),
        })
    };
    let mut revisions: Vec<_> =
        rollout.installers.iter().zip(rollout.inversions()).filter_map(revision).collect();
    revisions.sort_by_key(|revision| revision.mark.time);
    revisions
}

fn bar(
    scope: &Scope<'_>,
    lane: &Lane,
    revision: &Installed<'_>,
    next: Option<&Installed<'_>>,
) -> Item<Handle> {
    let (number, from) = (revision.installer.revision, revision.mark.time);
    let (name, look) = match revision.replaced {
        Some(newer) => (format!("back to revision {number}, from {newer}"), Look::Trouble),
        None => (format!("revision {number}"), Look::Revision),
    };
    let window = next.map_or(scope.since(from), |next| Window::new(from, next.mark.time));
    let detail = if revision.installer.wrote.is_some() {
        ""
    } else {
        "Its installer pod ran, but no line shows that it wrote the manifest."
    };
    let item = Item::new(lane.clone(), look, window, name).citing(revision.mark);
    Item { detail: detail.to_owned(), is_open: next.is_none(), ..item }
}

fn failure(scope: &Scope<'_>, lane: &Lane, installer: &InstallerRun) -> Option<Item<Handle>> {
    let has_failed = installer.outcome(scope.case.cluster.pod(installer.pod)) == InstallerOutcome::Failed;
    let exit = installer.exit.filter(|_| has_failed)?;
    let name = format!("the installer of revision {} failed", installer.revision);
    Some(Item::new(lane.clone(), Look::Alarm, Window::at(exit.time), name).citing(exit))
}
