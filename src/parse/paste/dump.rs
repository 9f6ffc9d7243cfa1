//! Logs within other text: containers' in `kubectl cluster-info dump` and under `oc logs`, and the kernel's.

use std::sync::LazyLock;

use regex::Regex;

use super::collected::Collected;
use super::command::output_length;
use super::row::{Row, cell, pattern};
use crate::model::ContainerLog;
use crate::parse::paste::collected::DumpedLog;
use crate::parse::sources::{kernel, last_error};
use crate::parse::store::batch::Batch;

static START: LazyLock<Regex> = LazyLock::new(|| {
    pattern(r"^==== START logs for container (?<container>\S+) of pod (?<namespace>{name})/(?<pod>\S+) ====")
});

pub fn read(rows: &[Row<'_>], collected: &mut Collected) -> Option<usize> {
    let names = START.captures(rows[0].words())?;
    // A log whose last line has no ending has the mark on that line.
    let end = rows
        .iter()
        .position(|row| row.written.contains("==== END logs for container "))
        .unwrap_or(rows.len() - 1);
    let [namespace, pod, container] =
        ["namespace", "pod", "container"].map(|name| cell(&names, name).to_owned());
    collected.logs.push(DumpedLog {
        log: Some(ContainerLog { namespace, pod, container, ..ContainerLog::default() }),
        range: rows[end.min(1)].at..rows[end].at,
        lines_before: rows[0].number,
    });
    Some(end + 1)
}

/// A log alone makes no finding about a pod that is well. So its lines are read as others are only if nothing else
/// can tell of its pod.
pub fn read_logs(rows: &[Row<'_>], collected: &mut Collected) -> Option<usize> {
    if collected.prompt.verb != "logs" || collected.commands == collected.logged_command {
        return None;
    }
    collected.logged_command = collected.commands;
    let (own, prompt) = (&rows[..output_length(rows)], &collected.prompt);

    let log = ContainerLog {
        namespace: prompt.namespace.clone(),
        pod: prompt.name.clone(),
        container: prompt.container.clone(),
        previous: prompt.is_previous,
        ..ContainerLog::default()
    };
    let is_told = collected.is_among_others || collected.shows_pod(&log.pod);
    if !log.pod.is_empty() {
        collected.logs.extend(dumped(Some(log), own));
    }
    is_told.then_some(own.len())
}

/// `dmesg`
pub fn read_kernel(rows: &[Row<'_>], collected: &mut Collected) -> Option<usize> {
    let is_of_kernel = |row: &&Row<'_>| {
        kernel::uptime(row.written).is_some()
            && !row.has_entries()
            && row.written.split(']').next().is_some_and(|time| time.contains('.'))
    };
    let length = rows.iter().take_while(is_of_kernel).count();
    collected.logs.push(dumped(None, &rows[..length])?);
    Some(length)
}

/// Rows that came out of one line of JSON are no lines of the text, and cannot be cited as a log's.
fn dumped(log: Option<ContainerLog>, rows: &[Row<'_>]) -> Option<DumpedLog> {
    let (first, last) = (rows.first()?, rows.last()?);
    let range = first.at..last.at + last.written.len();
    ((last.number - first.number) as usize + 1 == rows.len()).then_some(DumpedLog {
        log,
        range,
        lines_before: first.number - 1,
    })
}

pub fn record(logs: &[DumpedLog], text: &str, batch: &mut Batch) {
    for DumpedLog { log, range, lines_before } in logs {
        match log {
            Some(log) => last_error::read(&text[range.clone()], *lines_before, log, batch),
            None => kernel::read_dmesg(&text[range.clone()], *lines_before, batch),
        }
    }
}
