use itertools::Itertools;

use super::repeats::{cite, draft, lasts, pace, sum};
use crate::model::{Duration, ObjectName, Tally, stable_namespace, times, workload};
use crate::rules::check::Check;
use crate::rules::draft::Draft;
use crate::rules::requires::Requires;
use crate::rules::rule::{Causes, Rule};

pub static RULE: Rule = Rule {
    id: "pods-deleted-repeatedly",
    title: "Someone keeps deleting a workload's pods",
    meaning: "One user deleted or evicted a workload's pods at least five times, and more than twice per replica, and was still doing so when the audit logs end. Each replacement pod starts normally, so nothing else shows the problem.",
    usual_causes: "A clean-up job or a descheduler whose rule matches too much; an operator that keeps restarting pods for a change that never finishes.",
    look_alikes: "Kubernetes' own controllers and the kubelet delete pods all the time. If the objects were gathered, only the pods of a Deployment, a StatefulSet or a DaemonSet count.",
    next: "Read that user's log or configuration to see why it picks these pods.",
    facts: &["user", "deletions"],
    causes: Causes::NONE,
    resembles: None,
    requires: Requires::AuditLogs,
    check,
};

const SLOWEST: Duration = Duration::mins(10);

fn check(check: &Check<'_>) -> Vec<Draft> {
    let deletions = check.cluster.changes.all().iter().filter(|(call, _)| {
        &*call.resource == "pods" && call.removes() && call.took_effect() && !call.is_of_kubernetes()
    });
    let groups =
        deletions.into_group_map_by(|(call, _)| (&*call.user, &*call.namespace, workload(&call.name, "")));
    let judge =
        |((user, namespace, name), own): ((&str, &str, String), Vec<&crate::timeline::Change<'_>>)| {
            let tally =
                sum(own.iter().map(|(_, tally)| *tally)).filter(|tally| lasts(check, tally, SLOWEST))?;
            let owner = ["Deployment", "StatefulSet", "DaemonSet"]
                .iter()
                .find_map(|kind| check.graph.id_of(kind, namespace, &name));
            let record = owner.map(|owner| &check.graph.object(owner).record);
            let wanted = record
                .and_then(|record| record.replicas.as_ref())
                .map_or(1, |replicas| replicas.value.wanted);
            let may_be_jobs =
                owner.is_none() && (own[0].0.is_routine() || check.graph.is_listed("Pod", namespace));
            let subject = record
                .map_or(ObjectName::new("Pod", namespace, &own[0].0.name), |record| record.name.clone());
            (!may_be_jobs && tally.count > 2 * u64::from(wanted))
                .then(|| report(user, &name, subject, &tally))
        };
    groups.into_iter().sorted_by(|(one, _), (other, _)| one.cmp(other)).filter_map(judge).collect()
}

fn report(user: &str, name: &str, subject: ObjectName, tally: &Tally) -> Draft {
    let found =
        draft(RULE.id, tally.window, vec![stable_namespace(&subject.namespace).to_owned(), name.to_owned()])
            .summary(format!("{user} deleted a pod of {}/{name} {}", subject.namespace, times(tally.count)))
            .say(format!("This happens about every {}, and has not stopped.", pace(tally)))
            .fact("user", user)
            .fact("deletions", tally.count)
            .repeats(tally.count)
            .about(subject);
    cite(found, user, tally, "deletion")
}
