use std::collections::{BTreeMap, BTreeSet};

use crate::model::{Duration, Kind, NodeId, Resource, State, times};
use crate::rules::causes::claims::Fit;
use crate::rules::check::Check;
use crate::rules::draft::Draft;
use crate::rules::episode::{Episode, episodes};
use crate::rules::requires::Requires;
use crate::rules::rule::{Causes, Rule};
use crate::timeline::{Event, Note, occurrences};

pub static RULE: Rule = Rule {
    id: "etcd-leader-lost",
    title: "etcd keeps changing its leader, or has none",
    meaning: "etcd elected a leader three times, each less than five minutes after the last, or a member could not find a leader for 30 seconds. No write succeeds without a leader. A member that finds no leader has lost quorum, or is cut off from the other members.",
    usual_causes: "A slow disk on the leader; packet loss between the masters; two of three members being down.",
    look_alikes: "A leader that is stopped for a new revision or a reboot hands over to another member. That election is not counted.",
    next: "Check the members with `oc get pods -n openshift-etcd -o wide`, and the network between their nodes. `mustread timeline INPUT --namespace openshift-etcd` shows which were up at the time.",
    facts: &["elections", "seconds"],
    causes: Causes::Own(&["elections", "no-quorum"]),
    resembles: None,
    requires: Requires::EtcdLogs,
    check,
};

const CALM: Duration = Duration::mins(5);
const FEWEST_ELECTIONS: usize = 3;

/// A member with no leader campaigns every few seconds.
const CAMPAIGN: Duration = Duration::secs(30);

fn check(check: &Check<'_>) -> Vec<Draft> {
    let mut drafts = Vec::new();
    for (node, events) in check.notes_by_node(|kind| kind == Kind::EtcdCampaigning) {
        let spells = episodes(events.into_iter(), CAMPAIGN);
        drafts.extend(
            spells
                .iter()
                .filter(|spell| is_leaderless(spell))
                .map(|spell| without_leader(check, node, spell)),
        );
    }
    let spells = episodes(unplanned_elections(check).into_iter(), CALM);
    drafts.extend(
        spells
            .iter()
            .filter(|spell| spell.events.len() >= FEWEST_ELECTIONS)
            .map(|spell| of_elections(check, spell)),
    );
    drafts
}

/// One for each term. A leader that is stopped hands over, and a member that starts only joins a leader.
fn unplanned_elections<'c>(check: &Check<'c>) -> Vec<&'c Event<'c>> {
    const JOINING: Duration = Duration::secs(30);
    let of_kind = |kind: Kind| check.cluster.notes.iter().filter(move |note| note.event.kind == kind);
    let mut terms: BTreeSet<u64> =
        of_kind(Kind::EtcdHandover).map(|note| note.event.figure as u64 + 1).collect();
    let (mut starts, mut elections) = (BTreeMap::new(), Vec::new());
    for Note { event, node, .. } in &check.cluster.notes {
        if event.kind == Kind::EtcdStarted {
            starts.insert(node, event.time);
        } else if event.kind == Kind::EtcdElected
            && starts.remove(node).is_none_or(|start| event.time - start > JOINING)
            && terms.insert(event.figure as u64)
        {
            elections.push(event);
        }
    }
    elections
}

/// A minute's lines are folded, so two brief elections in one minute must not pass for one long one.
fn is_leaderless(spell: &Episode<'_>) -> bool {
    const FEWEST_CAMPAIGNS: u64 = 8;
    spell.window.length() >= CAMPAIGN && occurrences(spell.events.iter().copied()) >= FEWEST_CAMPAIGNS
}

fn with_claims(draft: Draft) -> Draft {
    let seconds = draft.window().length().seconds();
    draft
        .fact("seconds", seconds)
        .needs(Resource::EtcdDisks, Fit::OVERLAP)
        .needs(Resource::EtcdNodes, Fit::Onset)
        .impairs(Resource::Etcd)
}

fn without_leader(check: &Check<'_>, node: Option<NodeId>, spell: &Episode<'_>) -> Draft {
    let draft = check
        .about_place(RULE.id, node, spell.window)
        .cause("no-quorum")
        .summary(format!("etcd on {} had no leader{}", check.host(node), spell.window.for_how_long()))
        .cite(spell.first(), "has no leader")
        .cite(spell.events[1..].last().copied(), "still has no leader")
        .shares_its_cause();
    check.unless_history(check.grade_by_length(with_claims(draft), check.lasts_to_end(spell.window.to, CALM)))
}

fn of_elections(check: &Check<'_>, spell: &Episode<'_>) -> Draft {
    const CITED: usize = 5;
    let draft = Draft { label: "etcd".to_owned(), ..Draft::new(RULE.id, spell.window) }
        .cause("elections")
        .summary(format!("etcd elected a leader {} in {}", times(spell.events.len()), spell.window.length()))
        .fact("elections", spell.events.len())
        .repeats(spell.events.len());
    let draft =
        spell.events.iter().take(CITED).fold(draft, |draft, event| {
            draft.cite(*event, format!("leader elected for term {}", event.figure))
        });
    check.unless_history(check.grade_harm(with_claims(draft), State::Recovered))
}
