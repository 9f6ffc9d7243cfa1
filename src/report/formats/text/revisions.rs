//! `revisions` as text.

use super::{BOLD, DIM, Page};
use crate::model::Time;
use crate::report::documents::revisions::{Installer, NodeRevisions, Revisions};
use crate::report::formats::prose;

pub fn render(revisions: &Revisions) -> String {
    let mut page = Page::default();
    page.paragraph(0, &prose::progress(revisions.progress.as_ref()).unwrap_or_default());
    if revisions.operands.is_empty() {
        page.paragraph(0, "The input shows no installer or static pod of etcd, the API server, the controller manager or the scheduler.");
    }
    for operand in &revisions.operands {
        page.blank();
        page.heading(&operand.operand);
        for trigger in &operand.triggers {
            let label = format!("revision {:<3} {}  ", trigger.revision, clock(trigger.citation.time));
            page.labelled(2, &label, DIM, &trigger.reason);
        }
        for node in &operand.nodes {
            page.blank();
            page.labelled(2, &node.node, BOLD, &state(node));
            if !node.installers.is_empty() {
                page.table(
                    4,
                    &["REV", "REQUESTED", "STARTED", "WROTE", "EXITED", "READY", "OUTCOME"],
                    node.installers.iter().map(row),
                );
            }
        }
    }
    page.finish()
}

fn clock(time: Option<Time>) -> String {
    time.map_or("-".to_owned(), Time::clock)
}

fn state(node: &NodeRevisions) -> String {
    let in_force = node.in_force.map_or("the active revision is unknown".to_owned(), |revision| {
        format!("revision {revision} is active")
    });
    let seen = node
        .current_revision
        .filter(|current| Some(*current) != node.in_force)
        .map(|current| format!("; the operator reports revision {current}"));
    format!(
        ": {in_force}{}{}",
        seen.unwrap_or_default(),
        node.target_revision.map(|target| format!("; the target is revision {target}")).unwrap_or_default()
    )
}

fn row(installer: &Installer) -> Vec<String> {
    let code = installer
        .exit_code
        .filter(|code| *code != 0)
        .map(|code| format!(", exit code {code}"))
        .unwrap_or_default();
    let outcome = match installer.out_of_order_after {
        Some(newer) => format!("{}, OUT OF ORDER after revision {newer}", installer.outcome),
        None => format!("{}{code}", installer.outcome),
    };
    let times = [installer.started, installer.wrote, installer.exited, installer.ready].map(clock);
    [installer.revision.to_string(), installer.requested.format("%m-%d %T")]
        .into_iter()
        .chain(times)
        .chain([outcome])
        .collect()
}
