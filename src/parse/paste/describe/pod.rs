//! The description of a pod.

use super::containers;
use super::fields::{Field, add_annotations, first};
use crate::parse::paste::build::{NOW, Object, condition};
use crate::parse::paste::collected::Collected;
use crate::parse::paste::row::Row;

const LISTS: [(&str, &str); 2] =
    [("Init Containers", "status initContainerStatuses"), ("Containers", "status containerStatuses")];
const OF_POD: [(&str, &str); 5] = [
    ("IP", "status podIP"),
    // A description has no time of creation, and the kubelet takes a pod on just after it.
    ("Start Time", "metadata creationTimestamp"),
    ("Status", "status phase"),
    ("Reason", "status reason"),
    ("Message", "status message"),
];
const OF_STATE: [(&str, &str); 5] = [
    ("Reason", "reason"),
    ("Message", "message"),
    ("Exit Code", "exitCode"),
    ("Started", "startedAt"),
    ("Finished", "finishedAt"),
];

/// A Deployment's description has containers too, in its template.
pub fn is_described(fields: &[Field<'_>]) -> bool {
    let has = |key: &str| first(fields, key).is_some();
    !has("Pod Template")
        && (has("Restart Count")
            || has("Last State")
            || has("QoS Class")
            || (has("Node") && has("Status"))
            || fields.first().is_some_and(|field| field.key == "State"))
}

pub fn read(fields: &[Field<'_>], rows: &[Row<'_>], collected: &mut Collected) -> Object {
    let begins_containers =
        |field: &Field<'_>| field.key == "State" || LISTS.iter().any(|(key, _)| field.key == *key);
    let (head, rest) = fields.split_at(fields.iter().position(begins_containers).unwrap_or(fields.len()));
    let mut pod = Object::of_kind("Pod", &rows[0]);
    for (path, field) in OF_POD.into_iter().filter_map(|(key, path)| Some((path, first(head, key)?))) {
        pod.set(path, field.row, &field.value);
    }
    if let Some(node) = first(head, "Node").filter(|node| !node.value.starts_with('<')) {
        pod.set("spec nodeName", node.row, node.value.split('/').next().unwrap_or_default());
    }
    add_annotations(head, &mut pod);
    add_deletion(head, &mut pod, collected);
    let end =
        rest.iter().position(|field| matches!(field.key, "Conditions" | "Volumes" | "Ephemeral Containers"));
    add_containers(&rest[..end.unwrap_or(rest.len())], &mut pod);
    add_readiness(rows, &mut pod, collected);
    pod
}

/// `lasts` counts from the deadline. Until then it is `<invalid>`, and the deletion is no later than now.
fn add_deletion(head: &[Field<'_>], pod: &mut Object, collected: &mut Collected) {
    let Some(status) = first(head, "Status") else { return };
    let Some(lasts) =
        status.value.strip_prefix("Terminating (lasts ").map(|lasts| lasts.trim_end_matches(')'))
    else {
        return;
    };
    let grace = first(head, "Termination Grace Period").map_or("30s", |grace| &grace.value);
    pod.set("metadata deletionGracePeriodSeconds", status.row, grace.trim_end_matches('s'));
    let deadline = if lasts.starts_with('<') { format!("-{grace}") } else { lasts.to_owned() };
    pod.set("metadata deletionTimestamp", status.row, &deadline);
    collected.has_ages(status.row);
}

/// A container begins with its name, as a key with no value, before its id or its image.
fn add_containers(fields: &[Field<'_>], pod: &mut Object) {
    let is_name = |index: &usize| {
        fields[*index].value.is_empty()
            && fields[*index].key.starts_with(|first: char| !first.is_uppercase())
            && fields.get(index + 1).is_some_and(|next| matches!(next.key, "Container ID" | "Image"))
    };
    let named: Vec<usize> = (0..fields.len()).filter(is_name).collect();
    let starts = if named.is_empty() && !fields.is_empty() { vec![0] } else { named.clone() };
    let first_main = fields.iter().position(|field| field.key == LISTS[1].0);
    let has_init = first(fields, LISTS[0].0).is_some();
    for (index, start) in starts.iter().enumerate() {
        let own = &fields[*start..starts.get(index + 1).map_or(fields.len(), |next| *next)];
        let is_init = has_init && first_main.is_none_or(|main| *start < main);
        let name = if named.is_empty() { "" } else { own[0].key };
        pod.push(
            if is_init { "spec initContainers" } else { "spec containers" },
            containers::spec(own).with("name", own[0].row, name),
        );
        pod.push(LISTS[usize::from(!is_init)].1, container(own).with("name", own[0].row, name));
    }
}

fn container(fields: &[Field<'_>]) -> Object {
    let (mut container, mut state) = (Object::at(fields[0].row), None);
    for Field { key, value, row, .. } in fields {
        match *key {
            "Container ID" => container.set("containerID", row, value),
            "Restart Count" => container.set("restartCount", row, value),
            "State" | "Last State" => {
                let path = format!(
                    "{} {}",
                    if *key == "State" { "state" } else { "lastState" },
                    value.to_lowercase()
                );
                container.set(&format!("{path} type"), row, value);
                state = Some(path);
            }
            "Ready" | "Environment" | "Mounts" => state = None,
            _ => {
                if let Some((state, (_, name))) =
                    state.as_ref().zip(OF_STATE.iter().find(|(own, _)| own == key))
                {
                    container.set(&format!("{state} {name}"), row, value);
                }
            }
        }
    }
    // The id is that of the newest run, which has ended unless one is running.
    let newest =
        ["state", "lastState"].into_iter().find(|state| container.get(state).get("terminated").exists());
    if let Some((state, id)) =
        newest.zip(first(fields, "Container ID")).filter(|_| !container.get("state").get("running").exists())
    {
        container.set(&format!("{state} terminated containerID"), id.row, &id.value);
    }
    container
}

/// The conditions have no times.
fn add_readiness(rows: &[Row<'_>], pod: &mut Object, collected: &mut Collected) {
    let says = |row: &Row<'_>, status: &str| row.words().split_whitespace().eq(["Ready", status]);
    if let Some(row) = rows.iter().find(|row| says(row, "True")) {
        pod.push("status conditions", condition(row, "Ready", "True", ""));
    } else if let Some(row) = rows.iter().find(|row| says(row, "False")) {
        pod.push("status conditions", condition(row, "Ready", "False", NOW));
        collected.has_ages(row);
    }
}
