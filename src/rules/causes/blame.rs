//! Names who changed an object of a story just before its trouble began.

use super::forest::Forest;
use crate::graph::{Object, not_found_in};
use crate::model::{Duration, GATHER_AUDIT_LOGS, ObjectName, Severity, State, Time};
use crate::rules::check::Check;
use crate::rules::draft::Draft;
use crate::timeline::Deed;

/// A change that is older than this when the trouble begins may have nothing to do with it.
const JUST_BEFORE: Duration = Duration::mins(15);
/// A pod, its ReplicaSet and its Deployment.
const GENERATIONS: usize = 3;

pub fn name_authors(drafts: &mut [Draft], forest: &Forest, check: &Check<'_>) {
    // A root may not know when it began, and then its first effect does.
    let mut onsets: Vec<Option<Time>> = vec![None; drafts.len()];
    for (index, draft) in drafts.iter().enumerate() {
        if let Some(root) =
            forest.ancestors(index).last().filter(|root| drafts[*root].window().from < draft.window().from)
        {
            onsets[root] = onsets[root].into_iter().chain([draft.window().from]).min();
        }
    }
    for (index, draft) in drafts.iter_mut().enumerate() {
        if forest.0[index].is_none()
            && draft.state != State::Recovered
            && draft.severity > Severity::Info
            && !draft.is_of_audit
        {
            let onset = onsets[index].filter(|_| draft.was_someones_doing).unwrap_or(draft.window().from);
            let name = if check.cluster.objects.audit.span.is_some() { with_user } else { with_manager };
            *draft = name(draft.clone(), check, onset);
        }
    }
}

/// Its subject, and that one's owners.
fn lineage<'c>(draft: &Draft, check: &Check<'c>) -> impl Iterator<Item = &'c Object<'c>> + use<'c> {
    let graph = check.graph;
    let subject = draft.objects.first().and_then(|subject| graph.named(subject));
    std::iter::successors(subject, |id| graph.object(*id).owner).take(GENERATIONS).map(|id| graph.object(id))
}

/// By `managedFields`, which name only a program.
fn with_manager(draft: Draft, check: &Check<'_>, onset: Time) -> Draft {
    let writes =
        lineage(&draft, check).filter_map(|object| Some((object, object.record.last_write.as_ref()?)));
    let edits = writes.filter(|(object, write)| {
        object.record.created.is_some_and(|created| write.value.time - created > Duration::MINUTE)
            && is_just_before(write.value.time, onset)
            && !["kube-controller-manager", "kubelet"].contains(&write.value.manager.as_str())
    });
    let edit = edits.last();
    let asks = draft.was_someones_doing || edit.is_some();
    let draft = draft.with(edit, |draft, (object, write)| {
        let (name, manager, time) = (object.name(), &write.value.manager, write.value.time);
        draft
            .say(format!(
                "{name} was last changed at {} by {manager} (the name of a program, not of a user).",
                time.clock()
            ))
            .proof(&name.name, Some(time), write.line, format!("changed by {manager}"))
    });
    draft.say_if(asks, format!("Audit logs would show who did it: `{GATHER_AUDIT_LOGS}`."))
}

/// By the audit logs.
fn with_user(draft: Draft, check: &Check<'_>, onset: Time) -> Draft {
    // What is needed and absent was deleted at any time before. kubectl's dry run looks the same, so the last counts.
    let (changes, end) = (&check.cluster.changes, draft.window().to);
    let absent = absent(&draft, check);
    let deleted = absent.iter().flat_map(|name| changes.deeds(name, end)).filter(|deed| deed.call.removes());
    let changed = lineage(&draft, check).flat_map(|object| {
        let is_real = |deed: &Deed<'_>| {
            if deed.call.removes() { object.record.deletion.is_some() } else { &*deed.call.verb != "create" }
        };
        changes.deeds(object.name(), if draft.was_someones_doing { end } else { onset }).filter(is_real)
    });
    let changed = changed.filter(|deed| draft.was_someones_doing || is_just_before(deed.time, onset));
    let deed = deleted.max_by_key(|deed| deed.time).or(changed.max_by_key(|deed| deed.time));
    draft.with(deed, |draft, Deed { call, time, line }| {
        let object = call.object();
        draft.say(format!("{} {} {object} at {}.", call.who(), call.deed(), time.clock())).proof(
            &call.user,
            Some(time),
            line,
            format!("{} {}", call.deed(), object.name),
        )
    })
}

fn is_just_before(time: Time, onset: Time) -> bool {
    (Duration::secs(-2)..=JUST_BEFORE).contains(&(onset - time))
}

fn absent(draft: &Draft, check: &Check<'_>) -> Vec<ObjectName> {
    let Some(subject) = draft.objects.first() else { return Vec::new() };
    let references =
        check.graph.named(subject).into_iter().flat_map(|id| &check.graph.object(id).record.references);
    let stated = references.map(|reference| reference.to.clone()).filter(|name| check.graph.lacks(name));
    stated.chain(draft.quotes.iter().flat_map(|quote| not_found_in(quote, &subject.namespace))).collect()
}
