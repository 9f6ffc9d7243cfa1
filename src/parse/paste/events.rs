//! Events, as `oc describe` ends with them and as `oc get events` and `oc events` list them.

use std::sync::LazyLock;

use regex::Regex;

use super::build::{NOW, Object};
use super::collected::{Collected, Subject};
use super::command::is_command;
use super::row::{Row, cell, pattern};
use super::table::{Cells, Header, is_rule};
use crate::model::{Shown, is_cluster_scoped, kind_named};

static DESCRIBED: LazyLock<Header> = LazyLock::new(|| Header::usual("TYPE,REASON,AGE,FROM?,MESSAGE"));
static AGES: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"^(?<last>\d\w+)(?: \(x(?<count>\d+) over (?<first>\d\w+)\))?"));
static FIELD_PATH: LazyLock<Regex> = LazyLock::new(|| pattern(r"^spec\.\w+\{\S+\}: "));
/// A table has no field for the container, but the kubelet's messages name it.
static CONTAINER: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"^(?:(?:Created|Started|Stopping|Back-off restarting failed) container:? (?<is>{name})|Container (?<was>{name}) failed )",
    )
});
static POD: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"assigned (?:(?<namespace>{name})/)?(?<name>{name}) to|(?:k8s_|in pod )(?<of>{name})_(?<in>{name})[(_]",
    )
});
static NODE: LazyLock<Regex> = LazyLock::new(|| pattern(r"^Node (?<name>{name}) (?:status is now|event:)"));
/// A message may take this many more rows.
const LONGEST_MESSAGE: usize = 8;
/// No terminal is narrower.
const NARROWEST: usize = 72;

/// One Event's row and cells, with its whole message.
type Told<'r> = (&'r Row<'r>, Cells, String);

fn is_event(cells: &Cells) -> bool {
    matches!(cells.get("TYPE"), "Normal" | "Warning")
}

pub fn read_described(rows: &[Row<'_>], collected: &mut Collected) -> Option<usize> {
    let is_header = |row: &Row<'_>| {
        ["Type", "FirstSeen"].iter().any(|start| row.words().starts_with(start))
            && row.words().contains("Reason")
    };
    let headings = rows
        .iter()
        .take(3)
        .take_while(|row| row.words() == "Events:" || is_header(row) || is_rule(row))
        .count();
    if headings == 0 && !["Normal", "Warning"].iter().any(|start| rows[0].words().starts_with(start)) {
        return None;
    }
    let written = rows[..headings].iter().find(|row| is_header(row)).map(Header::of);
    let cells = |row: &Row<'_>| {
        written.iter().chain([&*DESCRIBED]).find_map(|header| header.cells(row).filter(is_event))
    };
    let (mut table, mut next): (Vec<Told<'_>>, _) = (Vec::new(), headings);
    while let Some((row, own)) = rows.get(next).and_then(|row| Some((row, cells(row)?))) {
        let (message, length) = whole_message(&rows[next..], &own, |row| cells(row).is_some());
        table.push((row, own, message));
        next += length;
    }
    let last = rows.get(next.checked_sub(1)?).filter(|_| !table.is_empty())?;
    let subject = subject(&table, &rows[0], collected);
    for (row, cells, message) in &table {
        collected.add(Shown::Part, event(row, cells, message, &subject));
        collected.has_ages(row);
    }
    if let Some(pod) = unscheduled(&table, &subject) {
        collected.add(Shown::Name, pod);
    }
    collected.is_about(subject, last);
    Some(next)
}

/// The message of the first row, and how many rows it takes. A terminal breaks it in mid-word, and it may have
/// line ends of its own. Rows that no Event follows are its own only if a terminal broke it.
fn whole_message(rows: &[Row<'_>], cells: &Cells, is_next: impl Fn(&Row<'_>) -> bool) -> (String, usize) {
    let ends = |row: &Row<'_>| {
        row.is_fence()
            || row.is_log()
            || is_command(row)
            || ["Name:", "Events:"].iter().any(|key| row.words().starts_with(key))
    };
    let further =
        rows[1..].iter().take(LONGEST_MESSAGE).take_while(|row| !is_next(row) && !ends(row)).count();
    let width = rows[0].plain.chars().count();
    let is_broken =
        |row: &Row<'_>| width >= NARROWEST && width.is_multiple_of(4) && row.plain.chars().count() == width;
    let is_within = rows.get(further + 1).is_some_and(&is_next);
    let (mut message, mut length) = (cells.get("MESSAGE").to_owned(), 1);
    for pair in rows[..=further].windows(2) {
        let is_cut = is_broken(&pair[0]) && pair[1].plain.chars().count() <= width && !pair[1].is_blank();
        if !is_cut && !is_within {
            break;
        }
        let is_apart = !is_cut || pair[0].plain.ends_with(' ') || pair[1].plain.starts_with(' ');
        message.extend([if is_apart { " " } else { "" }, pair[1].words()]);
        length += 1;
    }
    (message.trim_end().to_owned(), length)
}

/// Whose Events they are: by the description above them, or else by their own words, or else by the command.
fn subject(table: &[Told<'_>], first: &Row<'_>, collected: &Collected) -> Subject {
    let messages = || table.iter().map(|(.., message)| message);
    let pod = || {
        let found = messages().find_map(|message| POD.captures(message))?;
        let either = |one: &str, other: &str| [cell(&found, one), cell(&found, other)].concat();
        let namespace = Some(either("namespace", "in"))
            .filter(|own| !own.is_empty())
            .unwrap_or(collected.prompt.namespace.clone());
        Some(Subject { kind: "Pod".to_owned(), namespace, name: either("name", "of"), node: String::new() })
    };
    let node = || {
        let name = cell(&messages().find_map(|message| NODE.captures(message))?, "name").to_owned();
        Some(Subject { kind: "Node".to_owned(), name, ..Subject::default() })
    };
    let by_command = || collected.guess_subject(collected.prompt.kind().unwrap_or("Pod"), first);
    collected
        .subject_before(first)
        .or_else(pod)
        .or_else(node)
        .or_else(|| collected.only_unready_pod())
        .unwrap_or_else(by_command)
}

/// A pod that was described exists, and one that the scheduler has only turned down is Pending.
fn unscheduled(table: &[Told<'_>], subject: &Subject) -> Option<Object> {
    let (row, ..) = table.last()?;
    let is_refusal =
        |(_, cells, _): &Told<'_>| matches!(cells.get("REASON"), "FailedScheduling" | "NotTriggerScaleUp");
    table.iter().all(is_refusal).then(|| pending(row, subject))
}

fn pending(row: &Row<'_>, subject: &Subject) -> Object {
    Object::of_kind("Pod", row)
        .with("metadata name", row, &subject.name)
        .with("metadata namespace", row, &subject.namespace)
        .with("status phase", row, "Pending")
}

/// Says how many rows the Event takes.
pub fn add_listed(rows: &[Row<'_>], cells: &Cells, collected: &mut Collected) -> Option<usize> {
    let (kind, name) = cells.get("OBJECT").split_once('/').unwrap_or((cells.get("KIND"), cells.get("NAME")));
    // Up to 1.11 the table named the Event, which is its object's name and an id.
    let name = name.rsplit_once('.').filter(|(_, id)| id.len() == 16).map_or(name, |(name, _)| name);
    let (kind, stated) = (kind_named(kind), Some(cells.get("NAMESPACE")).filter(|own| !own.is_empty()));
    let namespace = if is_cluster_scoped(&kind) { "" } else { stated.unwrap_or(&collected.prompt.namespace) };
    let subject =
        Subject { namespace: namespace.to_owned(), kind, name: name.to_owned(), node: String::new() };
    let header = collected.table.as_ref().map(|(_, header, _)| header);
    let is_next =
        |row: &Row<'_>| header.and_then(|header| header.cells(row)).is_some_and(|cells| is_event(&cells));
    let (message, length) = whole_message(rows, cells, is_next);
    is_event(cells).then(|| collected.add(Shown::Part, event(&rows[0], cells, &message, &subject)))?;
    if cells.get("REASON") == "FailedScheduling" {
        collected.unscheduled.push(pending(&rows[0], &subject));
    }
    Some(length)
}

fn event(row: &Row<'_>, cells: &Cells, written: &str, subject: &Subject) -> Object {
    let ages = AGES.captures(cells.get("AGE|LAST SEEN|LASTSEEN"));
    let age = |name: &str| ages.as_ref().map(|ages| cell(ages, name)).filter(|age| !age.is_empty());
    let stated = |names: &str| {
        Some(cells.get(names)).filter(|cell| cell.starts_with(|first: char| first.is_ascii_digit()))
    };
    // From kubectl 1.35 a description puts the field's path before the message.
    let (path, message) = FIELD_PATH.find(written).map_or(("", written), |path| written.split_at(path.end()));
    let path = [path.trim_end_matches([':', ' ']), cells.get("SUBOBJECT|SUBOBJECTPATH")].concat();
    let named = || {
        CONTAINER.captures(message).map(|found| format!("{{{}{}}}", cell(&found, "is"), cell(&found, "was")))
    };
    let (last, host) =
        (age("last").unwrap_or(NOW), cells.get("FROM|SOURCE").split_once(' ').unwrap_or_default().1);
    Object::of_kind("Event", row)
        .with("type", row, cells.get("TYPE"))
        .with("reason", row, cells.get("REASON"))
        .with("message", row, message)
        .with("firstTimestamp", row, age("first").or(stated("FIRST SEEN|FIRSTSEEN")).unwrap_or(last))
        .with("lastTimestamp", row, last)
        .with("count", row, age("count").unwrap_or(cells.get("COUNT")))
        .with("source host", row, &subject.node)
        .with("source host", row, host.trim_end_matches('}').trim())
        .with("metadata namespace", row, &subject.namespace)
        .with("involvedObject kind", row, &subject.kind)
        .with("involvedObject namespace", row, &subject.namespace)
        .with("involvedObject name", row, &subject.name)
        .with(
            "involvedObject fieldPath",
            row,
            &Some(path).filter(|path| !path.is_empty()).or_else(named).unwrap_or_default(),
        )
}
