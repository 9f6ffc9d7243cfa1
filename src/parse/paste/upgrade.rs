//! What `oc adm upgrade` prints of the ClusterVersion. It gives no times.

use std::sync::LazyLock;

use regex::Regex;

use super::build::{NOW, Object, condition};
use super::collected::Collected;
use super::row::{Row, cell, pattern};
use crate::model::Shown;

static CONDITION: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"^(?<type>Failing|Upgradeable|ReleaseAccepted)=(?<status>{truth}):?$"));
static PROGRESS: LazyLock<Regex> = LazyLock::new(|| {
    pattern(concat!(
        r"^(?:(?<moving>info: An upgrade is in progress\.) _ |Cluster version is (?<at>\d\S*)$)",
        r"(?<message>(?:Unable to apply|Working towards) (?<to>\d[^: ]*).*|.*)",
    ))
});

pub fn read(rows: &[Row<'_>], collected: &mut Collected) -> Option<usize> {
    let (mut version, mut next, mut length) = (Object::named("ClusterVersion", "version", rows[0].at), 0, 0);
    while let Some(row) = rows.get(next) {
        if let Some(cells) = CONDITION.captures(row.words()) {
            let below = rows[next + 1..].iter().take_while(|below| below.is_blank() || is_field(below, row));
            let mut found = condition(row, cell(&cells, "type"), cell(&cells, "status"), NOW);
            for (field, (key, value)) in
                below.clone().filter_map(|field| Some((field, field.words().split_once(": ")?)))
            {
                if matches!(key, "Reason" | "Message") {
                    found.set(&key.to_lowercase(), field, value);
                    collected.has_ages(field);
                }
            }
            version.push("status conditions", found);
            next += below.count();
        } else if let Some(cells) = PROGRESS.captures(row.words()) {
            let status = if cells.name("moving").is_some() { "True" } else { "False" };
            version.set("status desired version", row, &[cell(&cells, "at"), cell(&cells, "to")].concat());
            version.push("status conditions", condition(row, "Available", "True", NOW));
            let progress =
                condition(row, "Progressing", status, NOW).with("message", row, cell(&cells, "message"));
            version.push("status conditions", progress);
        } else if row.is_blank() {
            next += 1;
            continue;
        } else {
            break;
        }
        collected.has_ages(row);
        next += 1;
        length = next;
    }
    (length > 0).then(|| collected.add(Shown::Part, version)).map(|()| length)
}

fn is_field(row: &Row<'_>, heading: &Row<'_>) -> bool {
    row.indent() > heading.indent()
        || ["Reason: ", "Message: "].iter().any(|key| row.words().starts_with(key))
}
