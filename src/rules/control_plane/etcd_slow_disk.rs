use crate::model::{Duration, Kind, NodeFunction, NodeId, Resource, State, count};
use crate::rules::causes::claims::Fit;
use crate::rules::check::Check;
use crate::rules::draft::Draft;
use crate::rules::episode::{Episode, episodes};
use crate::rules::requires::Requires;
use crate::rules::rule::{Causes, Rule};
use crate::timeline::Note;

pub static RULE: Rule = Rule {
    id: "etcd-slow-disk",
    title: "An etcd member's disk is too slow",
    meaning: "etcd took over a second to sync its write-ahead log (fdatasync) three times, each less than five minutes after the last, or took five seconds once. A sync should take about ten milliseconds. While the disk is slow, requests time out, the leader may change, and controllers lose their leases.",
    usual_causes: "A disk with too few IOPS, or one that is shared with image pulls or other machines.",
    look_alikes: "One or two slow syncs are not reported. Neither are slow requests alone, which have many causes. Slow syncs during an install or an upgrade are routine unless they caused another problem.",
    next: "Check the latency and the IOPS limit of the disk under /var/lib/etcd on that node (`oc debug node/<node> -- chroot /host findmnt -T /var/lib/etcd` shows which disk it is).",
    facts: &["slow_syncs", "slowest_seconds", "error"],
    causes: Causes::NONE,
    resembles: None,
    requires: Requires::EtcdLogs,
    check,
};

const SILENCE: Duration = Duration::mins(5);
const FEWEST: usize = 3;

/// A request's own timeout is about this long.
const TOO_SLOW_ONCE: f64 = 5.0;

fn check(check: &Check<'_>) -> Vec<Draft> {
    let mut drafts = Vec::new();
    for (node, events) in check.notes_by_node(|kind| kind == Kind::EtcdSlowSync) {
        drafts.extend(
            episodes(events.into_iter(), SILENCE).iter().filter_map(|spell| report(check, node, spell)),
        );
    }
    drafts
}

fn report(check: &Check<'_>, node: Option<NodeId>, spell: &Episode<'_>) -> Option<Draft> {
    let slowest = spell.events.iter().copied().max_by(|a, b| a.figure.total_cmp(&b.figure))?;
    if spell.events.len() < FEWEST && slowest.figure < TOO_SLOW_ONCE {
        return None;
    }
    let is_late = |note: &&Note<'_>| {
        note.node == node
            && note.event.kind == Kind::EtcdLateHeartbeat
            && spell.window.contains(note.event.time)
    };
    let draft = check
        .about_place(RULE.id, node, spell.window)
        .summary(format!("the etcd disk on {} was slow{}", check.host(node), spell.window.for_how_long()))
        .say(format!(
            "{} to disk took over a second; about 10 ms is normal.",
            count(spell.events.len(), "sync")
        ))
        .quote("The slowest sync", slowest.detail())
        .fact("slow_syncs", spell.events.len())
        .fact("slowest_seconds", slowest.figure)
        .repeats(spell.events.len())
        .cite(Some(spell.first()).filter(|first| first.line != slowest.line), "the first slow sync")
        .cite(slowest, "the slowest sync")
        .cite(
            check.cluster.notes.iter().find(is_late).map(|note| &note.event),
            "the leader's heartbeat was late",
        )
        .needs(NodeFunction::Disk, Fit::Onset)
        .impairs(Resource::EtcdDisks)
        .impairs(Resource::Etcd);
    let is_lasting = spell.window.length() >= check.thresholds.lasting;
    let state = match check.lasts_to_end(spell.window.to, SILENCE) {
        State::Ongoing if !is_lasting => State::Unknown,
        state => state,
    };
    Some(check.unless_history(check.grade_harm(draft, state)))
}
