use itertools::Itertools;

use crate::model::{
    HealthCheck, NodeFunction, Operand, PodFunction, Resource, Severity, State, Window, count, without_domain,
};
use crate::rules::causes::claims::Fit;
use crate::rules::check::Check;
use crate::rules::draft::Draft;
use crate::rules::requires::Requires;
use crate::rules::rule::{Causes, Rule};

pub static RULE: Rule = Rule {
    id: "etcd-member-down",
    title: "An etcd member is not responding",
    meaning: "The health check that must-gather ran against this member failed. etcd needs more than half of its members for a quorum.",
    usual_causes: "A master that is down; an etcd pod that does not start; a machine that was removed without removing its etcd member.",
    look_alikes: "A member is down for a minute while its new revision is installed. A learner fails the check by design.",
    next: "Check that member's node, and read its log with `oc logs etcd-<node> -n openshift-etcd -c etcd`.",
    facts: &["member", "members", "healthy", "error"],
    causes: Causes::NONE,
    resembles: None,
    requires: Requires::EtcdInfo,
    check,
};

fn check(check: &Check<'_>) -> Vec<Draft> {
    let etcd = &check.cluster.objects.etcd;
    let named = etcd.checks.iter().filter_map(|health| {
        let member = etcd.members.iter().find(|member| member.urls.contains(&health.endpoint.value));
        let name = member.map_or(&health.endpoint.value, |member| &member.name.value);
        member.is_none_or(|member| !member.is_learner).then_some((name.as_str(), health))
    });
    // A member that answers at one address is up.
    let voters: Vec<(&str, &HealthCheck)> = named
        .sorted_by_key(|(name, health)| (*name, &health.error, &health.endpoint.value))
        .dedup_by(|(one, _), (other, _)| one == other)
        .collect();
    let down: Vec<_> = voters.iter().filter(|(_, health)| health.error.is_some()).collect();
    down.iter()
        .map(|(name, health)| report(check, name, health, voters.len() - down.len(), voters.len()))
        .collect()
}

fn report(check: &Check<'_>, name: &str, health: &HealthCheck, healthy: usize, members: usize) -> Draft {
    let (node, now) = (check.cluster.node_named(name), check.end().unwrap_or(check.cluster.calendar.end));
    let (quorum, shown) = (members / 2 + 1, if node.is_some() { without_domain(name) } else { name });
    let pod = check.subject(Operand::Etcd.namespace(), &Operand::Etcd.static_pod(name), now);
    let draft = Draft { label: "etcd".to_owned(), ..check.about_place(RULE.id, node, Window::at(now)) }
        .summary(format!("the etcd member {shown} is not responding"))
        .say(format!("{healthy} of {} responded, and a quorum needs {quorum}.", count(members, "member")))
        .quote("The health check failed", health.error.as_deref().unwrap_or_default())
        .field(health.endpoint.line, "unhealthy at gather time")
        .fact("member", name)
        .fact("members", members)
        .fact("healthy", healthy)
        .needs(Resource::Pod(pod, PodFunction::Service), Fit::OVERLAP)
        .needs(NodeFunction::Readiness, Fit::OVERLAP)
        .impairs(Resource::Namespace(Operand::Etcd.namespace().to_owned()))
        .when(healthy < quorum, |draft| draft.impairs(Resource::Etcd));
    let is_replaced = check.cluster.rollouts.iter().any(|rollout| {
        (rollout.operand, Some(rollout.node)) == (Operand::Etcd, node)
            && rollout.status.is_some_and(|(_, status)| status.target > status.current.value)
    });
    match healthy < quorum {
        true => draft.graded(State::Ongoing, Severity::Critical),
        false if is_replaced => draft.say("A new revision is being installed on that node.").too_young(),
        false => draft.graded(State::Ongoing, Severity::Error),
    }
}
