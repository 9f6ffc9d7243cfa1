use std::collections::BTreeMap;

use crate::model::{Kind, Severity};
use crate::rules::episode::{SILENCE, episodes};
use crate::rules::rule::Causes;
use crate::rules::{Check, Draft, Requires, Rule};
use crate::timeline::Event;

pub static RULE: Rule = Rule {
    id: "orphaned-volumes",
    title: "The kubelet cannot clean up an orphaned pod's volumes",
    meaning: "The kubelet cannot clean up a removed pod's directory under /var/lib/kubelet/pods, and retries every two seconds. No workload fails because of this, so it is at most a warning.",
    usual_causes: "Files or mounts left by a hard reboot, or by a CSI driver that did not finish.",
    look_alikes: "\"Cleaned up orphaned pod volumes dir\" is logged at the normal end of every pod. An error that stops within two minutes is not reported.",
    next: "Look at what is left in the pod's directory under /var/lib/kubelet/pods on the node, and check that nothing is mounted there before you remove it.",
    facts: &["uid", "seconds", "error"],
    causes: Causes::NONE,
    resembles: None,
    requires: Requires::Journals,
    check,
};

fn check(check: &Check<'_>) -> Vec<Draft> {
    let mut drafts = Vec::new();
    for (id, node) in check.cluster.each_node() {
        let mut by_uid: BTreeMap<&str, Vec<&Event<'_>>> = BTreeMap::new();
        node.all(|kind| kind == Kind::OrphanedVolumes)
            .for_each(|event| by_uid.entry(event.part().name()).or_default().push(event));
        for (uid, events) in by_uid {
            for episode in episodes(events.into_iter(), SILENCE)
                .iter()
                .filter(|episode| episode.window.length() >= check.thresholds.brief)
            {
                let (draft, state) =
                    episode.draft(check, RULE.id, id, "cannot clean up an orphaned pod's volumes");
                let draft = draft
                    .summary(format!(
                        "{} could not clean up the volumes of an orphaned pod{}",
                        check.host(Some(id)),
                        episode.window.for_how_long()
                    ))
                    .say(format!("The pod's UID is {uid}."))
                    .quote("The kubelet says", episode.first().detail())
                    .fact("uid", uid);
                drafts.push(check.grade_by_length(draft, state).at_most(Severity::Warning));
            }
        }
    }
    drafts
}
