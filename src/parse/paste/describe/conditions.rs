//! The conditions in a description: a table for a built-in kind, and keys for a custom one.

use std::sync::LazyLock;

use super::fields::{Field, first};
use crate::parse::paste::build::Object;
use crate::parse::paste::collected::Collected;
use crate::parse::paste::row::Row;
use crate::parse::paste::table::{Cells, Header};

static OF_NODE: LazyLock<Header> =
    LazyLock::new(|| Header::usual("TYPE,STATUS,LASTHEARTBEATTIME,LASTTRANSITIONTIME,REASON?,MESSAGE?"));
/// Each key of a description, its column, and its field.
const PARTS: [(&str, &str, &str); 6] = [
    ("Last Transition Time", "LASTTRANSITIONTIME", "lastTransitionTime"),
    ("Last Heartbeat Time", "LASTHEARTBEATTIME", "lastHeartbeatTime"),
    ("Message", "MESSAGE", "message"),
    ("Reason", "REASON", "reason"),
    ("Status", "STATUS", "status"),
    ("Type", "TYPE", "type"),
];

fn is_condition(cells: &Cells) -> bool {
    matches!(cells.get("STATUS"), "True" | "False" | "Unknown")
}

/// A node's rows are known without their header.
pub fn is_of_node(row: &Row<'_>) -> bool {
    row.words().contains(", ") && OF_NODE.cells(row).is_some_and(|cells| is_condition(&cells))
}

pub fn add(fields: &[Field<'_>], rows: &[Row<'_>], object: &mut Object, collected: &mut Collected) {
    let mut written = None;
    for row in rows {
        if row.words().split_whitespace().take(2).eq(["Type", "Status"]) {
            written = Some(Header::of(row));
        } else if let Some(cells) =
            written.iter().chain([&*OF_NODE]).find_map(|header| header.cells(row).filter(is_condition))
        {
            let found = PARTS
                .iter()
                .fold(Object::at(row), |found, (_, column, path)| found.with(path, row, cells.get(column)));
            if cells.get("LASTTRANSITIONTIME").is_empty() {
                collected.has_ages(row);
            }
            object.push("status conditions", found);
        }
    }
    // Keys are printed in the order of the alphabet, so `Type` ends a condition.
    for own in fields.split_inclusive(|field| field.key == "Type") {
        let start = own.iter().rposition(|field| field.key == "Last Transition Time");
        let start = start.or(own.iter().rposition(|field| field.key == "Conditions"));
        if let Some(own) = start
            .map(|start| &own[start..])
            .filter(|own| first(own, "Type").and(first(own, "Status")).is_some())
        {
            let stated = PARTS.into_iter().filter_map(|(key, _, path)| Some((path, first(own, key)?)));
            let found = stated.fold(Object::at(own[0].row), |found, (path, field)| {
                found.with(path, field.row, &field.value)
            });
            object.push("status conditions", found);
        }
    }
}
