use crate::model::{Duration, Kind, NodeId, Severity, State};
use crate::rules::check::Check;
use crate::rules::draft::Draft;
use crate::rules::requires::Requires;
use crate::rules::rule::{Causes, Rule};
use crate::timeline::Event;

pub static RULE: Rule = Rule {
    id: "clock-jumped",
    title: "A node's clock jumped",
    meaning: "chrony stepped the clock by a minute or more, or journald saw time go backwards. Certificates and tokens may have looked expired or not yet valid, and the node's timestamps from before and after the jump cannot be compared.",
    usual_causes: "A hardware clock set to local time; a hypervisor that sets the clock; a machine that was paused.",
    look_alikes: "A clock step while a node boots is routine.",
    next: "Check the node's time sources with `oc debug node/<node> -- chroot /host chronyc sources`. `chronyc tracking` shows the current offset.",
    facts: &["seconds", "error"],
    causes: Causes::NONE,
    resembles: None,
    requires: Requires::Journals,
    check,
};

fn check(check: &Check<'_>) -> Vec<Draft> {
    let mut drafts = Vec::new();
    for (id, node) in check.cluster.each_node() {
        drafts.extend(node.all(|kind| kind == Kind::ClockJumped).filter_map(|jump| report(check, id, jump)));
    }
    drafts
}

fn report(check: &Check<'_>, id: NodeId, jump: &Event<'_>) -> Option<Draft> {
    let size = Some(Duration::from_seconds(jump.figure.abs())).filter(|size| *size > Duration::ZERO);
    if size.is_some_and(|size| size < Duration::MINUTE) {
        return None;
    }
    let (direction, by) =
        (if jump.figure > 0.0 { "forward" } else { "back" }, size.map(|size| format!(" by {size}")));
    let draft = check
        .about_node(RULE.id, id, jump.window())
        .summary(format!(
            "the clock on {} jumped {direction}{}",
            check.host(Some(id)),
            by.unwrap_or_default()
        ))
        .quote("The log says", jump.detail())
        .with(size, |draft, _| draft.fact("seconds", jump.figure))
        .cite(jump, "the clock jumped");
    // With no size, it may be a step of a millisecond.
    Some(
        check.grade_harm(draft, State::Recovered).when(size.is_none(), |draft| draft.at_most(Severity::Info)),
    )
}
