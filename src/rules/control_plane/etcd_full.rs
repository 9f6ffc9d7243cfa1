use super::etcd_alarm::AlarmRule;
use crate::model::Alarm;
use crate::rules::requires::Requires;
use crate::rules::rule::{Causes, Rule};

pub static RULE: Rule = Rule {
    id: "etcd-full",
    title: "etcd's database has reached its quota",
    meaning: "etcd raised its NOSPACE alarm. It then accepts only reads and deletes until the alarm is disarmed. etcd 3.6 does not log the disarming, so there only the must-gather's alarm list shows it.",
    usual_causes: "A controller that keeps creating objects; a database that has not been defragmented.",
    look_alikes: "A full disk under etcd is a different problem, and its error is \"no space left on device\".",
    next: "Delete the objects that fill the database, run `etcdctl compact`, defragment each member, and run `etcdctl alarm disarm`. The API server cannot compact while the alarm is active.",
    facts: &["error"],
    causes: Causes::NONE,
    resembles: None,
    requires: Requires::EtcdLogs,
    check: |check| AlarmRule { rule: RULE.id, alarm: Alarm::NoSpace, fault: "full" }.check(check),
};
