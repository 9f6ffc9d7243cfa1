use crate::model::{
    Duration, NodeFunction, Resource, Severity, SigningRequest, State, Window, count, without_domain,
};
use crate::rules::check::Check;
use crate::rules::draft::Draft;
use crate::rules::requires::Requires;
use crate::rules::rule::{Causes, Rule};

pub static RULE: Rule = Rule {
    id: "csr-pending",
    title: "A kubelet's certificate signing request (CSR) is not approved",
    meaning: "A kubelet requested a certificate at least ten minutes before the must-gather, and neither that CSR nor a later one was approved. A new node cannot join without its client certificate.",
    usual_causes: "Nodes that have no Machine, whose CSRs must be approved by hand; a machine approver that is down, or finds that the node's name or address does not match its Machine.",
    look_alikes: "A CSR that stays Pending after a later one was approved is not reported.",
    next: "List the CSRs with `oc get csr`, check that the node is yours, and approve its CSR with `oc adm certificate approve CSR_NAME`. The machine approver's log says why it did not approve it.",
    facts: &["requests", "seconds"],
    causes: Causes::Own(&["client", "serving"]),
    resembles: None,
    requires: Requires::SigningRequests,
    check,
};

const PATIENCE: Duration = Duration::mins(10);

fn check(check: &Check<'_>) -> Vec<Draft> {
    let mut requests: Vec<&SigningRequest> = check.cluster.objects.requests.iter().collect();
    requests
        .sort_by_key(|request| (request.certificate, &request.node, request.created, &request.name.value));
    requests.dedup_by_key(|request| &request.name.value);
    let of_one =
        requests.chunk_by(|one, next| (one.certificate, &one.node) == (next.certificate, &next.node));
    of_one
        .filter_map(|requests| report(check, requests.rsplit(|request| !request.is_pending).next()?))
        .collect()
}

fn report(check: &Check<'_>, pending: &[&SigningRequest]) -> Option<Draft> {
    let first = pending.first()?;
    let window = Some(Window::new(first.created, check.cluster.state.snapshot?))
        .filter(|window| window.length() >= PATIENCE)?;
    let who = if first.node.is_empty() { "a node that is joining" } else { without_domain(&first.node) };
    let draft = check
        .about_place(RULE.id, check.cluster.node_named(&first.node), window)
        .cause(first.certificate.name())
        .summary(format!(
            "the CSR from {who} for a {} certificate has been Pending for {}",
            first.certificate.name(),
            window.length()
        ))
        .say(format!("It has {} pending, and no later one was approved.", count(pending.len(), "request")))
        .fact("requests", pending.len())
        .fact("seconds", window.length().seconds())
        .proof(who, Some(first.created), first.name.line, "CSR created, not approved")
        .shares_its_cause();
    // A joining node's request does not say which node it is. One that still waits asks every 15 minutes.
    let is_asking = window.to - pending.last()?.created <= Duration::HOUR;
    let nodes = check
        .cluster
        .each_node()
        .filter(|(_, node)| (first.node.is_empty() && is_asking) || node.name == first.node);
    let draft = nodes.fold(draft, |draft, (id, _)| {
        draft.impairs(Resource::Node(id, NodeFunction::Approval(first.certificate)))
    });
    Some(draft.graded(State::Ongoing, Severity::Warning))
}
