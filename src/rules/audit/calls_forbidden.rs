use itertools::Itertools;

use super::repeats::{cite, draft, lasts};
use crate::model::{Call, Duration, ObjectName, Tally, list, stable_namespace, times};
use crate::rules::check::Check;
use crate::rules::draft::Draft;
use crate::rules::requires::Requires;
use crate::rules::rule::{Causes, Rule};

pub static RULE: Rule = Rule {
    id: "calls-forbidden",
    title: "A service account keeps getting 403 Forbidden",
    meaning: "RBAC denies a service account the same kind of call at least every two minutes, for three minutes or more, and is still denying it when the audit logs end. Its pod may be Running and Ready without doing its job.",
    usual_causes: "A Role that lacks a resource that a new version needs; a RoleBinding that names the wrong account or namespace.",
    look_alikes: "An operator is often denied in its first seconds, until its Role is created. Requests that admission denies are not counted.",
    next: "Check the account's permissions with `oc auth can-i --list -n <namespace> --as=system:serviceaccount:<namespace>:<name>`. Grant the missing permission, or stop the program from making that call.",
    facts: &["user", "refusals"],
    causes: Causes::NONE,
    resembles: None,
    requires: Requires::AuditLogs,
    check,
};

/// An informer retries within a minute.
const SLOWEST: Duration = Duration::mins(2);

fn check(check: &Check<'_>) -> Vec<Draft> {
    let refusals = check.cluster.objects.audit.refusals.iter();
    let lasting =
        refusals.filter(|(call, tally)| call.is_of_service_account() && lasts(check, tally, SLOWEST));
    let lasting = lasting.sorted_by_key(|(call, _)| *call).collect_vec();
    lasting.chunk_by(|(one, _), (other, _)| one.user == other.user).filter_map(report).collect()
}

fn report(refused: &[(&Call, &Tally)]) -> Option<Draft> {
    let (call, tally) = refused.first()?;
    let (name, namespace) = call.user.rsplit(':').next_tuple()?;
    let what = |(call, _): &(&Call, &Tally)| {
        let place = if call.namespace.is_empty() { String::new() } else { format!(" in {}", call.namespace) };
        format!(
            "{} {}{place}",
            call.verb,
            if call.resource.is_empty() { "a non-resource URL" } else { &call.resource }
        )
    };
    let total: u64 = refused.iter().map(|(_, tally)| tally.count).sum();
    let found = draft(RULE.id, tally.window, vec![stable_namespace(namespace).to_owned(), name.to_owned()])
        .summary(format!(
            "ServiceAccount {namespace}/{name} is forbidden to {}",
            list(refused.iter().map(what), 3)
        ))
        .say(format!(
            "It was denied {} in {}, and was still trying at the end of the audit logs.",
            times(total),
            tally.window.length()
        ))
        .fact("user", &*call.user)
        .fact("refusals", total)
        .repeats(total)
        .about(ObjectName::new("ServiceAccount", namespace, name));
    Some(cite(found, name, tally, "refusal"))
}
