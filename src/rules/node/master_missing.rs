use std::collections::BTreeMap;

use crate::model::{BOOTSTRAP, LineRef, ObjectName, Severity, State, list};
use crate::rules::check::Check;
use crate::rules::draft::Draft;
use crate::rules::requires::Requires;
use crate::rules::rule::{Causes, Rule};
use crate::timeline::Stage;

pub static RULE: Rule = Rule {
    id: "master-missing",
    title: "A control-plane node has no Node object",
    meaning: "etcd's member list, a static-pod operator or a Machine refers to a control-plane node that is not among the gathered Nodes. The control plane has less redundancy than it expects.",
    usual_causes: "A master that was deleted or lost, and not replaced; a replacement that has not joined.",
    look_alikes: "The bootstrap machine is an etcd member but never has a Node. If all or most Nodes are missing from the must-gather, the result is inconclusive instead.",
    next: "Compare `oc get nodes` with `oc get machines -n openshift-machine-api`, then replace the master and remove its old etcd member.",
    facts: &[],
    causes: Causes::NONE,
    resembles: None,
    requires: Requires::Objects,
    check,
};

const ROLE_LABEL: &str = "machine.openshift.io/cluster-api-machine-role";

fn check(check: &Check<'_>) -> Vec<Draft> {
    let (objects, state) = (check.cluster.objects, &check.cluster.state);
    let has_masters = objects.nodes.iter().any(|node| node.is_control_plane);
    if !has_masters || state.is_excerpt || state.stage == Stage::Installing {
        return Vec::new();
    }
    let members =
        objects.etcd.members.iter().map(|member| (member.name.value.as_str(), "etcd", member.name.line));
    let of_operators = objects.operands.iter().flat_map(|operand| &operand.nodes);
    let of_operators =
        of_operators.map(|node| (node.node.as_str(), "a static-pod operator", node.current.line));
    let is_master = |record: &&crate::model::Record| {
        record.is("Machine")
            && record.labels.iter().flatten().any(|(key, role)| key == ROLE_LABEL && role == "master")
    };
    let machines = objects.records.iter().filter(is_master);
    let of_machines = machines.filter_map(|machine| {
        Some((
            machine.references.iter().find(|to| to.to.kind == "Node")?.to.name.as_str(),
            "its Machine",
            machine.line,
        ))
    });
    let mut missing: BTreeMap<&str, BTreeMap<&str, Vec<LineRef>>> = BTreeMap::new();
    for (name, witness, line) in members.chain(of_operators).chain(of_machines) {
        let is_node =
            check.cluster.node_named(name).is_some_and(|node| check.cluster.node(node).object.is_some());
        if !is_node && !name.is_empty() && !name.contains(BOOTSTRAP) {
            missing.entry(name).or_default().entry(witness).or_default().push(line);
        }
    }
    missing.into_iter().map(|(name, witnesses)| report(check, name, witnesses)).collect()
}

fn report(check: &Check<'_>, name: &str, witnesses: BTreeMap<&str, Vec<LineRef>>) -> Draft {
    let draft = Draft {
        label: name.to_owned(),
        fold_key: name.to_owned(),
        ..Draft::new(RULE.id, check.until_gathered(None))
    }
    .about(ObjectName::new("Node", "", name))
    .summary(format!("the master {name} has no Node object"))
    .say(format!("It is still listed by {}.", list(witnesses.keys(), 3)))
    .graded(State::Ongoing, Severity::Warning);
    witnesses.into_iter().fold(draft, |draft, (witness, lines)| {
        draft.field(check.cluster.first_line(lines.into_iter()), format!("{witness} still lists it"))
    })
}
