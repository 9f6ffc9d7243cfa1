//! Tells a table's kind, and reads its rows.

use std::sync::LazyLock;

use super::header::{Cells, Header, is_rule};
use super::{columns, pods};
use crate::model::{Shown, WholeList, is_cluster_scoped, kind_named};
use crate::parse::paste::build::Object;
use crate::parse::paste::collected::{Collected, UNKNOWN_KIND};
use crate::parse::paste::row::Row;
use crate::parse::paste::{events, installer};

/// Each kind with columns that tell it, the more particular first.
const SIGNATURES: [(&str, &str); 21] = [
    ("Event", "TYPE,REASON,MESSAGE"),
    ("Container", "STATE,ATTEMPT"),
    ("Pod", "STATUS,RESTARTS"),
    ("Node", "STATUS,ROLES"),
    ("MachineConfigPool", "UPDATED,UPDATING"),
    ("ClusterVersion", "AVAILABLE,PROGRESSING,STATUS"),
    ("ClusterOperator", "AVAILABLE,PROGRESSING"),
    ("DaemonSet", "DESIRED,NODE SELECTOR"),
    ("Deployment", "UP-TO-DATE"),
    ("MachineSet", "DESIRED,READY,AVAILABLE"),
    ("ReplicaSet", "DESIRED,READY"),
    ("Job", "COMPLETIONS"),
    ("PersistentVolumeClaim", "STATUS,VOLUME"),
    ("PersistentVolume", "STATUS,CLAIM"),
    ("Service", "CLUSTER-IP"),
    ("Endpoints", "ENDPOINTS"),
    ("Machine", "PHASE,REGION"),
    ("ClusterServiceVersion", "DISPLAY,PHASE"),
    ("CertificateSigningRequest", "REQUESTOR"),
    ("APIService", "SERVICE,AVAILABLE"),
    ("ComponentStatus", "STATUS,MESSAGE,ERROR"),
];

/// `grep` leaves no header, so the rows of these kinds are known by their shape.
const USUAL: [(&str, &str); 8] = [
    ("Event", "NAMESPACE?,LAST SEEN,TYPE,REASON,OBJECT,MESSAGE"),
    ("Pod", "NAMESPACE?,NAME,READY,STATUS,RESTARTS,AGE?,IP?,NODE?,REST?"),
    ("Node", "NAME,STATUS,ROLES?,AGE,VERSION?,REST?"),
    (
        "MachineConfigPool",
        "NAME,CONFIG?,UPDATED,UPDATING,DEGRADED,MACHINECOUNT,READYMACHINECOUNT,UPDATEDMACHINECOUNT,REST?",
    ),
    ("ClusterOperator", "NAME,VERSION?,AVAILABLE,PROGRESSING,DEGRADED,SINCE?,MESSAGE?"),
    ("ClusterVersion", "NAME,VERSION?,AVAILABLE,PROGRESSING,SINCE,STATUS"),
    ("CertificateSigningRequest", "NAME,AGE,SIGNERNAME,REQUESTOR,REQUESTEDDURATION,CONDITION"),
    ("CertificateSigningRequest", "NAME,AGE,SIGNERNAME,REQUESTOR,CONDITION"),
];
static USUAL_HEADERS: LazyLock<[Header; 8]> = LazyLock::new(|| USUAL.map(|(_, names)| Header::usual(names)));

pub fn read(rows: &[Row<'_>], collected: &mut Collected) -> Option<usize> {
    let row = &rows[0];
    if let Some(header) = header(row) {
        let by_columns = SIGNATURES.iter().find(|(_, names)| names.split(',').all(|name| header.has(name)));
        // Only the first table under a command is sure to be of the kind that it asked for.
        let asked =
            collected.prompt.kind().filter(|_| collected.table.is_none() && collected.prompt.verb == "get");
        let kind = asked.or(by_columns.map(|(kind, _)| *kind)).unwrap_or(UNKNOWN_KIND).to_owned();
        collected.table = Some((kind, header, row.number));
        return Some(1);
    }
    if row.words().starts_with("No resources found") {
        let kind = collected.prompt.kind()?.to_owned();
        note_list(&kind, &collected.prompt.namespace.clone(), collected);
        return Some(1);
    }
    // A blank row or an elision may stand between two rows, and prose may not.
    let open = collected.table.as_mut().filter(|(.., last)| row.number <= *last + 2);
    let under_header = match open {
        Some((.., last)) if is_rule(row) || row.is_elision() => {
            *last = row.number;
            collected.prompt.is_filtered |= row.is_elision();
            return Some(1);
        }
        Some((kind, header, last)) => {
            header.cells(row).inspect(|_| *last = row.number).map(|cells| (kind.clone(), cells))
        }
        None => None,
    };
    let (kind, mut cells) = under_header.or_else(|| without_header(row))?;
    let length = match kind.as_str() {
        "Event" => events::add_listed(rows, &cells, collected)?,
        _ => {
            let further = join_message(&rows[1..], &mut cells);
            add(row, &kind, &cells, collected).map(|()| 1 + further)?
        }
    };
    collected
        .table
        .iter_mut()
        .for_each(|(.., last)| *last += if *last == row.number { length as u32 - 1 } else { 0 });
    collected.has_ages(row);
    Some(length)
}

/// `oc` prints the line ends of an operator's message as they are. Says how many rows that adds.
fn join_message(below: &[Row<'_>], cells: &mut Cells) -> usize {
    let Some((_, message)) = cells.0.iter_mut().find(|(column, _)| column == "MESSAGE") else { return 0 };
    let further = below.iter().take_while(|row| installer::FURTHER.is_match(row.words()));
    further.map(|row| message.extend(["\n", row.words()])).count()
}

fn header(row: &Row<'_>) -> Option<Header> {
    let words = row.words();
    if !words.contains(char::is_lowercase) && ["NAME", "REASON"].iter().any(|name| words.contains(name)) {
        return Some(Header::of(row))
            .filter(|header| header.width() > 1 && (header.has("NAME") || header.has("MESSAGE")));
    }
    // Someone typed it, or a console printed it.
    let start = words
        .trim_start_matches(['|', '*', '"', ' '])
        .get(..4)
        .filter(|start| start.eq_ignore_ascii_case("name"));
    start.map(|_| Header::of(row)).filter(|header| header.has("NAME") && header.known() >= 3)
}

fn without_header(row: &Row<'_>) -> Option<(String, Cells)> {
    let is_plausible = |kind: &str, cells: &Cells| match kind {
        "Event" => matches!(cells.get("TYPE"), "Normal" | "Warning") && cells.get("OBJECT").contains('/'),
        "Pod" => cells.get("READY").contains('/'),
        "Node" => {
            ["Ready", "NotReady", "Unknown"].iter().any(|status| cells.get("STATUS").starts_with(status))
                && (cells.get("REST").is_empty() || !cells.get("VERSION").is_empty())
        }
        "ClusterVersion" => cells.get("NAME").ends_with("version"),
        "CertificateSigningRequest" => cells.get("REQUESTOR").starts_with("system:"),
        _ => true,
    };
    // Every usual row begins in lower case or with a digit, and a log's line seldom does.
    let first = row
        .words()
        .trim_start_matches(['*', '`'])
        .chars()
        .next()
        .filter(|first| !first.is_uppercase() && *first != '-');
    let mut each = USUAL.iter().zip(&*USUAL_HEADERS).filter(|_| first.is_some());
    each.find_map(|((kind, _), header)| {
        Some(((*kind).to_owned(), header.cells(row).filter(|cells| is_plausible(kind, cells))?))
    })
}

fn add(row: &Row<'_>, kind: &str, cells: &Cells, collected: &mut Collected) -> Option<()> {
    let written = Some(cells.get("NAME")).filter(|name| !name.is_empty())?;
    let (kind, name) =
        written.split_once('/').map_or((kind.to_owned(), written), |(kind, name)| (kind_named(kind), name));
    let stated =
        Some(cells.get("NAMESPACE")).filter(|own| !own.is_empty()).unwrap_or(&collected.prompt.namespace);
    let namespace = if is_cluster_scoped(&kind) { String::new() } else { stated.to_owned() };
    let object = Object::of_kind(&kind, row).with("metadata name", row, name).with(
        "metadata namespace",
        row,
        &namespace,
    );
    let object = match kind.as_str() {
        "Pod" => pods::pod(columns::fill(object, row, cells), row, cells),
        "Container" => pods::container(object, row, cells),
        _ => columns::finish(&kind, columns::fill(object, row, cells), row, cells),
    };
    note_list(&kind, &namespace, collected);
    collected.add(Shown::Row, object);
    Some(())
}

fn note_list(kind: &str, namespace: &str, collected: &mut Collected) {
    let namespace = if is_cluster_scoped(kind) { "" } else { namespace };
    if collected.prompt.verb == "get" && (is_cluster_scoped(kind) || !namespace.is_empty()) {
        collected.lists.insert(WholeList { kind: kind.to_owned(), namespace: namespace.to_owned() });
    }
}
