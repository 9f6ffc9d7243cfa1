use crate::model::{Cause, Certificate, Duration, Kind, NodeFunction, NodeId, Severity, State};
use crate::rules::causes::claims::Fit;
use crate::rules::check::{Check, SYNC_SILENCE};
use crate::rules::draft::Draft;
use crate::rules::episode::{Episode, episodes};
use crate::rules::requires::Requires;
use crate::rules::rule::{Causes, Rule};

pub static RULE: Rule = Rule {
    id: "kubelet-certificate",
    title: "A kubelet has no valid certificate",
    meaning: "Without a client certificate, the API server treats the kubelet as anonymous, and the node cannot register or report its status. Without a serving certificate, the node stays Ready, but `oc logs`, `oc exec` and metrics fail for it.",
    usual_causes: "A certificate signing request (CSR) that nobody approved; a cluster that was powered off when its certificates expired; a node whose name or address does not match its Machine.",
    look_alikes: "Every new node lacks both certificates for a short time. A renewal request that is not signed is only a warning, because the old certificate may still be valid.",
    next: "List the CSRs with `oc get csr`, and approve this node's with `oc adm certificate approve CSR_NAME`.",
    facts: &["seconds", "error"],
    causes: Causes::Own(&["client", "serving"]),
    resembles: None,
    requires: Requires::Journals,
    check,
};

fn check(check: &Check<'_>) -> Vec<Draft> {
    let mut drafts = Vec::new();
    for (id, node) in check.cluster.each_node() {
        let lacks =
            |certificate: Certificate| node.all(move |kind| kind == Kind::CertificateLacking(certificate));
        drafts.extend(
            episodes(lacks(Certificate::Serving), SYNC_SILENCE)
                .iter()
                .filter_map(|spell| of_serving(check, id, spell)),
        );
        let refusals =
            episodes(node.all(|kind| kind == Kind::ApiUnreachable(Cause::Unauthorized)), SYNC_SILENCE);
        let of_own = node.all(|kind| {
            matches!(
                kind,
                Kind::CertificateLacking(Certificate::Client)
                    | Kind::CertificateUnsigned(Certificate::Client)
            )
        });
        drafts.extend(
            episodes(of_own, REQUEST_TIMEOUT).iter().map(|spell| of_client(check, id, &refusals, spell)),
        );
        let requests = episodes(
            node.all(|kind| kind == Kind::CertificateUnsigned(Certificate::Serving)),
            REQUEST_TIMEOUT,
        );
        let is_renewal = |spell: &&Episode<'_>| {
            !lacks(Certificate::Serving)
                .any(|event| spell.window.widened(REQUEST_TIMEOUT).overlaps(event.window()))
        };
        drafts.extend(
            requests
                .iter()
                .filter(is_renewal)
                .map(|spell| of_renewal(check, id, spell, Certificate::Serving)),
        );
    }
    drafts
}

/// A kubelet waits 15 minutes for an approval before it complains again.
const REQUEST_TIMEOUT: Duration = Duration::mins(17);

fn describe(check: &Check<'_>, id: NodeId, spell: &Episode<'_>, certificate: Certificate) -> (Draft, State) {
    let (draft, state) = spell.draft(check, RULE.id, id, "has no valid certificate");
    let (host, name) = (check.host(Some(id)), certificate.name());
    let draft = draft
        .cause(name)
        .summary(format!(
            "the kubelet on {host} {} no valid {name} certificate{}",
            if state == State::Ongoing { "has had" } else { "had" },
            spell.window.for_how_long()
        ))
        .quote("The kubelet says", spell.first().detail())
        .needs(NodeFunction::Approval(certificate), Fit::Within(REQUEST_TIMEOUT))
        .shares_its_cause();
    (draft, state)
}

fn of_renewal(check: &Check<'_>, id: NodeId, spell: &Episode<'_>, certificate: Certificate) -> Draft {
    let (draft, _) = spell.draft(check, RULE.id, id, "its CSR is not signed");
    let (host, name) = (check.host(Some(id)), certificate.name());
    let draft = draft
        .cause(name)
        .summary(format!(
            "the kubelet on {host} requested a new {name} certificate, but its CSR was not signed"
        ))
        .say("Nothing shows that its old certificate has expired yet.")
        .quote("The kubelet says", spell.first().detail())
        .needs(NodeFunction::Approval(certificate), Fit::Within(REQUEST_TIMEOUT))
        .shares_its_cause();
    check
        .grade_harm(draft, check.repeats_to_end(Some(id), spell.window.to, REQUEST_TIMEOUT))
        .at_most(Severity::Warning)
}

fn of_serving(check: &Check<'_>, id: NodeId, spell: &Episode<'_>) -> Option<Draft> {
    let (draft, state) = describe(check, id, spell, Certificate::Serving);
    let is_first_boot = state == State::Recovered && check.is_routine(spell.window, Some(id));
    (!is_first_boot).then(|| {
        check.grade_by_length(
            draft.say("While this lasts, container logs, exec and metrics do not work for this node."),
            state,
        )
    })
}

/// It says so seldom, but its calls are refused for as long as it lacks one.
fn of_client(check: &Check<'_>, id: NodeId, refusals: &[Episode<'_>], spell: &Episode<'_>) -> Draft {
    let near = spell.window.widened(SYNC_SILENCE);
    let begun = &refusals[..refusals.partition_point(|refused| refused.window.from <= near.to)];
    let refused = begun.last().filter(|refused| refused.window.overlaps(near));
    if refused.is_none()
        && spell.events.iter().all(|event| matches!(event.kind, Kind::CertificateUnsigned(_)))
    {
        return of_renewal(check, id, spell, Certificate::Client);
    }
    let spell = Episode {
        window: refused.map_or(spell.window, |refused| refused.window.union(spell.window)),
        events: spell.events.clone(),
    };
    let (draft, state) = describe(check, id, &spell, Certificate::Client);
    check.grade_by_length(
        draft
            .cite(refused.map(Episode::first), "rejected by the API server")
            .impairs(NodeFunction::Credentials),
        state,
    )
}
