use super::etcd_alarm::AlarmRule;
use crate::model::Alarm;
use crate::rules::requires::Requires;
use crate::rules::rule::{Causes, Rule};

pub static RULE: Rule = Rule {
    id: "etcd-corrupt",
    title: "An etcd member's data differs from the leader's",
    meaning: "etcd raised its CORRUPT alarm. It then refuses reads and writes, until the alarm is disarmed.",
    usual_causes: "A failing disk; a member that lost power during a write; a member that was restored from a different backup.",
    look_alikes: "A member that cannot open its own files exits on startup, and is reported as crash-loop.",
    next: "Find the member with `etcdctl alarm list`, replace it, and run `etcdctl alarm disarm`.",
    facts: &["error"],
    causes: Causes::NONE,
    resembles: None,
    requires: Requires::EtcdLogs,
    check: |check| AlarmRule { rule: RULE.id, alarm: Alarm::Corrupt, fault: "corrupt" }.check(check),
};
