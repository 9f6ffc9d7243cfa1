use super::callees::missing_objects;
use super::trouble::{counts, graded, statements};
use crate::graph::{Health, Object};
use crate::model::{ObjectId, Usage, count, list};
use crate::rules::check::Check;
use crate::rules::draft::Draft;
use crate::rules::requires::Requires;
use crate::rules::rule::{Causes, Rule};

pub static RULE: Rule = Rule {
    id: "quota-exceeded",
    title: "A ResourceQuota blocks pods or other objects that a namespace needs",
    meaning: "The API server refused to create pods or other objects because of a quota, and they are still missing. The finding shows the requested amount, the used amount and the limit. The workloads that are waiting are listed under it.",
    usual_causes: "More replicas or larger requests than the quota was sized for; a rollout that needs room for its extra pod; pods that set no request for a resource that the quota counts.",
    look_alikes: "A full quota that blocks nothing is not a problem. If a quota is full, and an object of a kind that it counts is needed but missing, the finding is inferred.",
    next: "Check the usage with `oc describe resourcequota <name> -n <namespace>`, then raise the quota, or lower the requests or the replicas.",
    facts: &["error"],
    causes: Causes::Own(&["refused", "full"]),
    resembles: None,
    requires: Requires::Objects,
    check,
};

/// What a quota counts, and the kind that it then refuses.
const COUNTED: [(&str, &str); 3] = [
    ("services", "Service"),
    ("persistentvolumeclaims", "PersistentVolumeClaim"),
    ("requests.storage", "PersistentVolumeClaim"),
];

fn check(check: &Check<'_>) -> Vec<Draft> {
    let quotas = check.graph.each().filter(|(_, object)| object.record.is("ResourceQuota"));
    quotas.filter_map(|(id, quota)| refusing(check, id, quota).or_else(|| full(check, id, quota))).collect()
}

fn refusing(check: &Check<'_>, id: ObjectId, quota: &Object<'_>) -> Option<Draft> {
    let graph = check.graph;
    let is_waiting = |user: &&ObjectId| {
        let user = graph.object(**user);
        user.health == Health::Unwell
            || user.owner.is_none_or(|owner| graph.object(owner).health != Health::Well)
    };
    let users: Vec<ObjectId> = quota.users.iter().filter(is_waiting).copied().collect();
    let name = &quota.name().name;
    let (user, said) = users.iter().find_map(|user| {
        let names_it =
            |text: &str| crate::graph::named_in(graph, text, &quota.name().namespace).contains(&id);
        Some((graph.object(*user), statements(check, *user).into_iter().find(|said| names_it(&said.text))?))
    })?;
    let owner = |user: &ObjectId| graph.object(graph.object(*user).owner.unwrap_or(*user));
    let waiting: std::collections::BTreeSet<&str> =
        users.iter().map(|user| owner(user).name().name.as_str()).collect();
    let mut all = users.iter().flat_map(|user| [graph.object(*user), owner(user)]);
    let lasts = check.cluster.state.is_excerpt
        || all.any(|object| object.signs.iter().any(|sign| counts(check, object, sign)));
    let since = users.iter().flat_map(|user| &graph.object(*user).signs).filter_map(|sign| sign.since).min();
    if !lasts && since.is_none() {
        return None;
    }
    let draft = check
        .about_object(RULE.id, id, check.until_gathered(since))
        .cause("refused")
        .summary(format!("ResourceQuota {} is blocking the pods of {}", qualified(quota), list(&waiting, 3)))
        .say_if(waiting.len() > 3, format!("{} are blocked by it.", count(waiting.len(), "workload")))
        .quote("The API server says", &said.text)
        .proof(&user.name().name, said.time, said.line, format!("blocked by {name}"));
    let full = quota.record.spec.quota.iter().filter(|usage| usage.value.is_full());
    Some(graded(full.fold(draft, |draft, usage| draft.field(usage.line, figures(&usage.value))), lasts))
}

/// Whoever was refused got the error, and the cluster keeps no trace of it.
fn full(check: &Check<'_>, id: ObjectId, quota: &Object<'_>) -> Option<Draft> {
    let (usage, missing) = quota.record.spec.quota.iter().find_map(|usage| {
        let (_, kind) = COUNTED.iter().find(|(resource, _)| *resource == usage.value.resource)?;
        // A claim may ask for more than is left, however little is used.
        let may_refuse = usage.value.is_full() || usage.value.resource == "requests.storage";
        let missing = may_refuse.then(|| missing_objects(check, kind, &quota.name().namespace))?;
        (!missing.is_empty()).then_some((usage, missing))
    })?;
    let names = list(missing.iter().map(|(name, ..)| &name.name), 3);
    let draft = check
        .about_object(RULE.id, id, check.until_gathered(None))
        .cause("full")
        .summary(format!(
            "ResourceQuota {} may have blocked the creation of {} {names}",
            qualified(quota),
            missing[0].0.kind
        ))
        .say(format!(
            "Pods refer to objects that were never created, and the quota's usage is {}.",
            figures(&usage.value)
        ))
        .say("The data has no record of a rejected request, so this is inferred.")
        .field(usage.line, figures(&usage.value))
        .inferred_if(true);
    let cite = |draft: Draft, (name, user, line): &(crate::model::ObjectName, ObjectId, _)| {
        draft
            .proof(&check.graph.object(*user).name().name, None, *line, format!("needs {}", name.name))
            .about(name.clone())
    };
    Some(graded(missing.iter().take(3).fold(draft, cite), true))
}

fn qualified(quota: &Object<'_>) -> String {
    quota.name().to_string().replace("ResourceQuota ", "")
}

fn figures(Usage { resource, used, hard }: &Usage) -> String {
    format!("{resource}: {used} of {hard}")
}
