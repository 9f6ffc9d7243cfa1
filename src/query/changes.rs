//! `changes`: who changed what, and when.

use itertools::Itertools;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Paging, Wanted};
use crate::model::{
    Call, GATHER_AUDIT_LOGS, LineRef, ObjectName, Tally, Time, Window, count, is_name_of_kind,
};
use crate::report::Filter;
use crate::report::documents::report::SCHEMA_VERSION;
use crate::report::formats::text::{DIM, Page};
use crate::report::{Case, non_empty};

/// What `changes` prints.
#[derive(Serialize, Deserialize, JsonSchema)]
pub struct Changes {
    pub schema_version: u32,
    /// False if there is no audit log. Each `user` is then a program that `managedFields` names.
    pub has_audit_logs: bool,
    /// How many match, whatever `--limit` and `--offset` leave.
    pub total: usize,
    /// How many more `--all` would list.
    pub routine: usize,
    /// In order of time.
    pub changes: Vec<Change>,
}

#[derive(Serialize, Deserialize, JsonSchema)]
pub struct Change {
    /// Of the first call that it folds.
    pub time: Time,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub last_time: Option<Time>,
    pub user: String,
    /// Whom the user impersonated.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub acting_as: Option<String>,
    pub verb: String,
    pub resource: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub subresource: Option<String>,
    pub namespace: Option<String>,
    pub name: Option<String>,
    /// Null without an audit log.
    pub code: Option<u16>,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub dry_run: bool,
    /// A deletion after which someone deleted the same object. kubectl's dry run is logged so.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub object_stayed: bool,
    pub count: u64,
    pub path: String,
    pub line: u64,
}

pub struct Query<'a> {
    pub filter: &'a Filter,
    pub object: Option<Wanted>,
    pub user: Option<&'a str>,
    pub all: bool,
}

/// The programs that write objects as a matter of course.
const ROUTINE_MANAGERS: [&str; 4] = ["kube-", "kubelet", "cluster-", "openshift-"];

pub fn changes(case: &Case<'_>, query: &Query<'_>, paging: Paging) -> Changes {
    let has_audit_logs = case.cluster.objects.audit.span.is_some();
    let written = if has_audit_logs { Vec::new() } else { last_writes(case) };
    let all =
        case.cluster.changes.all().iter().copied().chain(written.iter().map(|(call, tally)| (call, tally)));
    let is_routine = |call: &Call| {
        call.is_routine()
            || (!has_audit_logs
                && (ROUTINE_MANAGERS.iter().any(|start| call.user.starts_with(start))
                    || call.user.ends_with("operator")))
    };
    // Whoever names a user wants that user's changes, routine or not.
    let (shown, routine): (Vec<_>, Vec<_>) = all
        .filter(|(call, tally)| query.has(call, tally))
        .partition(|(call, _)| query.all || query.user.is_some() || !is_routine(call));
    let total = shown.len();
    let shown = paging.of(shown.into_iter().sorted_by_key(|(call, tally)| (tally.window, *call)));
    let changes = shown.map(|(call, tally)| change(case, call, tally)).collect();
    Changes { schema_version: SCHEMA_VERSION, has_audit_logs, total, routine: routine.len(), changes }
}

fn last_writes(case: &Case<'_>) -> Vec<(Call, Tally)> {
    let write =
        |ObjectName { kind, namespace, name }: &ObjectName, manager: &str, time: Time, line: LineRef| {
            let [user, verb, resource, namespace, name] =
                [manager, "write", &kind.to_lowercase(), namespace, name].map(Box::from);
            (
                Call { user, verb, resource, namespace, name, ..Call::default() },
                Tally { count: 1, window: Window::at(time), first: line, last: line },
            )
        };
    let written =
        case.graph.each().filter_map(|(_, object)| Some((object.name(), object.record.last_write.as_ref()?)));
    written.map(|(name, last)| write(name, &last.value.manager, last.value.time, last.line)).collect()
}

impl Query<'_> {
    fn has(&self, call: &Call, tally: &Tally) -> bool {
        let (filter, object) = (self.filter, call.object());
        let is_wanted = |wanted: &Wanted| {
            (wanted.has_kind(&object.kind, "") || is_name_of_kind(&call.resource, &wanted.kind))
                && wanted.has(&object, None)
        };
        filter.window().overlaps(tally.window)
            && filter.has_namespace(&call.namespace)
            && (filter.given.pod.is_empty()
                || (object.kind == "Pod" && filter.names_unknown_pod(&call.namespace, &call.name)))
            && self.user.is_none_or(|user| call.user.contains(user) || call.acting_as.contains(user))
            && self.object.as_ref().is_none_or(is_wanted)
    }
}

fn change(case: &Case<'_>, call: &Call, tally: &Tally) -> Change {
    let (_, path, line) = case.cluster.line_order(tally.first);
    Change {
        time: tally.window.from,
        last_time: (tally.count > 1).then_some(tally.window.to),
        user: call.user.to_string(),
        acting_as: non_empty(&call.acting_as),
        verb: call.verb.to_string(),
        resource: call.resource.to_string(),
        subresource: non_empty(&call.subresource),
        namespace: non_empty(&call.namespace),
        name: non_empty(&call.name),
        code: Some(call.code).filter(|code| *code > 0),
        dry_run: call.is_dry_run,
        object_stayed: has_stayed(case, call, tally),
        count: tally.count,
        path: path.to_owned(),
        line,
    }
}

fn has_stayed(case: &Case<'_>, call: &Call, tally: &Tally) -> bool {
    // A pod goes in two deletions, and its controller's creation of the next has no name.
    if !call.removes() || !call.took_effect() || &*call.resource == "pods" {
        return false;
    }
    let object = call.object();
    let later = case.cluster.changes.of(&object);
    let later =
        later.filter(|(other, own)| other.took_effect() && own.window.to > tally.window.to).collect_vec();
    later.iter().any(|(other, _)| other.removes()) && later.iter().all(|(other, _)| &*other.verb != "create")
}

impl Changes {
    pub fn text(&self, paging: Paging) -> String {
        let mut page = Page::citing(self.changes.iter().map(|change| change.path.as_str()));
        let row = |change: &Change| {
            let acting = change.acting_as.as_ref().map(|other| format!(" (as {other})")).unwrap_or_default();
            let result = change
                .code
                .map(|code| code.to_string())
                .into_iter()
                .chain(change.dry_run.then(|| "dry run".to_owned()))
                .chain(
                    change.object_stayed.then(|| "(the object still exists, as after a dry run)".to_owned()),
                );
            let repeats = change.last_time.map(|last| format!("×{} until {}", change.count, last.clock()));
            vec![
                change.time.format("%m-%d %T"),
                format!("{}{acting}", change.user),
                change.verb.clone(),
                [Some(&change.resource), change.subresource.as_ref()].into_iter().flatten().join("/"),
                [&change.namespace, &change.name].into_iter().flatten().join("/"),
                result.chain(repeats).join(" "),
                page.path_and_line(&change.path, change.line),
            ]
        };
        let (rows, who) = (
            self.changes.iter().map(row).collect_vec(),
            if self.has_audit_logs { "USER" } else { "PROGRAM" },
        );
        if !rows.is_empty() {
            page.table(0, &["TIME (UTC)", who, "VERB", "RESOURCE", "OBJECT", "RESULT", "WHERE"], rows);
        }
        page.blank();
        let total = paging.rest(self.total).unwrap_or(format!("{} in total.", count(self.total, "change")));
        let routine = if self.routine > 0 {
            format!(" --all adds {} made by the cluster's own components.", self.routine)
        } else {
            String::new()
        };
        page.styled(0, DIM, &(total + &routine));
        if !self.has_audit_logs {
            page.paragraph(0, &format!("The input has no audit log, so this shows only the program that last changed each object, not the user. `{GATHER_AUDIT_LOGS}` collects audit logs."));
        }
        page.finish()
    }
}
