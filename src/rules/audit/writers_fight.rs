use itertools::Itertools;

use super::repeats::{cite, draft, lasts, pace, sum};
use crate::model::{Duration, Tally, list, stable_namespace, times, workload};
use crate::rules::check::Check;
use crate::rules::draft::Draft;
use crate::rules::requires::Requires;
use crate::rules::rule::{Causes, Rule};
use crate::timeline::Change;

pub static RULE: Rule = Rule {
    id: "writers-fight",
    title: "Two clients keep changing the same object",
    meaning: "Two users write the same object about equally often, at least every 30 seconds, for three minutes or more, and are still doing so when the audit logs end. Each probably undoes the other's change. This is inferred, because the audit log has no request bodies.",
    usual_causes: "A GitOps tool and an operator or an autoscaler that both own a field; two copies of one controller.",
    look_alikes: "Leases, Events and status updates are not counted. Controllers that each write their own field of a Node do so far more slowly.",
    next: "See which fields each client manages with `oc get <kind> <name> -n <namespace> -o yaml --show-managed-fields`. Decide which one owns the field, and make the other leave it alone.",
    facts: &["users"],
    causes: Causes::NONE,
    resembles: None,
    requires: Requires::AuditLogs,
    check,
};

const SLOWEST: Duration = Duration::secs(30);

fn check(check: &Check<'_>) -> Vec<Draft> {
    let writes = check.cluster.changes.all().iter().filter(|(call, _)| {
        call.took_effect() && matches!(&*call.verb, "update" | "patch") && !call.name.is_empty()
    });
    let by_object = writes.into_group_map_by(|(call, _)| (&call.resource, &call.namespace, &call.name));
    let contested =
        by_object.into_iter().filter(|(_, writes)| writes.len() > 1).sorted_by_key(|(key, _)| *key);
    contested.filter_map(|(_, writes)| report(check, &writes)).collect()
}

fn report(check: &Check<'_>, writes: &[&Change<'_>]) -> Option<Draft> {
    let by_user = writes.iter().into_group_map_by(|(call, _)| &*call.user).into_iter();
    let writers = by_user.filter_map(|(user, own)| Some((user, sum(own.iter().map(|(_, tally)| *tally))?)));
    let writers = writers.filter(|(_, tally)| lasts(check, tally, SLOWEST));
    let [one, other]: [(&str, Tally); 2] =
        writers.sorted_by_key(|(user, tally)| (pace(tally), *user)).next_array()?;
    // Each write of a fight answers one of the other's.
    if pace(&other.1) > pace(&one.1).times(2) {
        return None;
    }
    let (object, users) = (writes.first()?.0.object(), [one.0, other.0].into_iter().sorted().collect_vec());
    let scope =
        vec![object.kind.clone(), stable_namespace(&object.namespace).to_owned(), workload(&object.name, "")];
    let window = one.1.window.union(other.1.window);
    let found = draft(RULE.id, window, scope)
        .summary(format!("{} keep changing {object}", list(&users, 2)))
        .say(format!(
            "They wrote it {} and {} in {}.",
            times(one.1.count),
            times(other.1.count),
            window.length()
        ))
        .fact("users", users)
        .about(object)
        .inferred_if(true);
    Some([one, other].iter().fold(found, |found, (user, tally)| cite(found, user, tally, "write")))
}
