use std::collections::{BTreeMap, BTreeSet};

use super::repeats::draft;
use crate::model::{Call, Duration, Load, State, Time, Window, count, list};
use crate::rules::check::Check;
use crate::rules::draft::Draft;
use crate::rules::requires::Requires;
use crate::rules::rule::{Causes, Rule};

pub static RULE: Rule = Rule {
    id: "api-flooded",
    title: "One client floods the API server while others are throttled",
    meaning: "For two minutes or more, the API server answered other users with 429 Too Many Requests, while one user made at least a third of all calls.",
    usual_causes: "A client that lists in a loop instead of watching; a retry without back-off.",
    look_alikes: "A PodDisruptionBudget also refuses evictions with 429; those are not counted. The busiest user of a healthy cluster makes about a tenth of the calls.",
    next: "Slow that client down, or give it its own FlowSchema and priority level (`oc get flowschemas` lists the current ones).",
    facts: &["user", "share"],
    causes: Causes::NONE,
    resembles: None,
    requires: Requires::AuditLogs,
    check,
};

const FEWEST_MINUTES: usize = 2;
const SMALLEST_SHARE: f64 = 1.0 / 3.0;

fn check(check: &Check<'_>) -> Vec<Draft> {
    let load = &check.cluster.objects.audit.load;
    let throttled = load.iter().filter(|(call, _)| call.was_throttled()).flat_map(|(_, load)| &load.minutes);
    let spells = Window::merged(throttled.map(|(minute, _)| Window::at(*minute)), Duration::mins(2));
    spells.into_iter().filter_map(|spell| report(check, spell)).collect()
}

fn calls_in(load: &Load, spell: Window) -> u64 {
    load.minutes
        .iter()
        .filter(|(minute, _)| spell.contains(*minute))
        .map(|(_, calls)| u64::from(*calls))
        .sum()
}

fn report(check: &Check<'_>, spell: Window) -> Option<Draft> {
    let audit = &check.cluster.objects.audit;
    let all: BTreeMap<&Call, &Load> =
        audit.load.iter().filter(|(_, load)| calls_in(load, spell) > 0).collect();
    let mut by_user: BTreeMap<&str, u64> = BTreeMap::new();
    all.iter().for_each(|(call, load)| *by_user.entry(&call.user).or_default() += calls_in(load, spell));
    let (&user, &calls) = by_user.iter().max_by_key(|(_, calls)| **calls)?;
    let share = calls as f64 / by_user.values().sum::<u64>() as f64;
    let victims = || all.iter().filter(|(call, _)| call.was_throttled() && &*call.user != user);
    let minutes = victims().flat_map(|(_, load)| &load.minutes).map(|(minute, _)| *minute);
    let minutes: BTreeSet<Time> = minutes.filter(|minute| spell.contains(*minute)).collect();
    let (busiest, _) =
        all.iter().filter(|(call, _)| &*call.user == user).max_by_key(|(_, load)| calls_in(load, spell))?;
    if share < SMALLEST_SHARE || minutes.len() < FEWEST_MINUTES {
        return None;
    }
    let (names, end): (BTreeSet<&str>, _) =
        (victims().map(|(call, _)| &*call.user).collect(), audit.span?.to);
    let window = Window::new(spell.from, (spell.to + Duration::MINUTE).min(end));
    let found = draft(RULE.id, window, vec![user.rsplit(':').next()?.to_owned()])
        .summary(format!(
            "{user} flooded the API, and {} got 429 Too Many Requests",
            count(names.len(), "other user")
        ))
        .say(format!(
            "It made {:.0}% of all calls{}, mostly to {} {}.",
            share * 100.0,
            window.for_how_long(),
            busiest.verb,
            busiest.resource
        ))
        .say(format!("The throttled users were {}.", list(&names, 3)))
        .fact("user", user)
        .fact("share", (share * 100.0).round() / 100.0);
    let own = all
        .iter()
        .filter(|(call, _)| &*call.user == user)
        .filter_map(|(call, load)| Some((call, load.rejected?)))
        .take(1);
    let rejected = own.chain(victims().filter_map(|(call, load)| Some((call, load.rejected?))).take(2));
    let found = rejected.fold(found, |found, (call, (time, line))| {
        found.proof(&call.user, Some(time), line, "first 429 response")
    });
    Some(Draft {
        state: if end - window.to > Duration::mins(2) { State::Recovered } else { State::Ongoing },
        ..found
    })
}
